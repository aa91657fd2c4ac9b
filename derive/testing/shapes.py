"""Shapes that are given as code gives them: "x: inputs of shape (B, T, d)"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.prose import cues
from derive.terms.identifiers import latex_name
from derive.testing.passage import Passage
from derive.testing.spellings import spelt

_SIZE = r"(?:\*|\.\.\.|\w+(?:\{[\w\\{}]+\})?)"
_SHAPE = rf"(?::math:)?[`$]*[(\[](?P<sizes>{_SIZE}(?:,\s*{_SIZE})*),?[)\]]"
_RANGE = r"\[0, ?\w+(?: ?- ?1)?[)\]]"
_SHAPED = re.compile(
    rf"^[ \t]*(?::param |[-*] )?(?P<listed>\w+)(?: \([^)\n]*\))? ?:"
    rf"(?P<about>(?:{_RANGE}|[^\n()\[])*?)(?!{_RANGE}|[(\[]0,){_SHAPE}(?P<after>.*)"
    rf"|(?P<called>\w+ )?(?::math:)?[`$]+(?P<name>\\?\w+)[`$]+ {cues.source('code.of-shape')} "
    + _SHAPE.replace("sizes", "own"),
    re.M,
)
_SYMBOL = re.compile(r"(?:\\hat ?)?\\?[A-Za-z]+(?:_\w)?")
_ENTRIES = {"code.flags": r"\{0,1\}", "code.shares": "[0,1]", "code.positive": r"\mathbb{R}_{>0}"}


class _Array(NamedTuple):
    symbol: str
    sizes: list[str]
    about: str
    offset: int


def declarations(passage: Passage) -> Iterator[tuple[int, str]]:
    """Where each stands, and LaTeX for it."""
    arrays = [array for array in _arrays(passage) if array.symbol not in passage.declared]
    for symbol, sizes, about, offset in arrays:
        entries = next((own for cue, own in _ENTRIES.items() if cues.has(cue, about)), r"\mathbb{R}")
        if cues.has("code.labels", about) and not cues.has("code.coded-labels", about):
            # They pick from the last axis of the array that has one more.
            counts = [other.sizes[-1] for other in arrays if other.sizes[:-1] == sizes]
            if not counts:
                continue
            entries = rf"\{{0, \dots, {counts[0]} - 1\}}"
        yield offset, rf"{symbol} \in {entries}^{{" + r" \times ".join(sizes) + "}"


def _arrays(passage: Passage) -> Iterator[_Array]:
    """Each has the symbol that stands beside it, or else the one that its name is known for."""
    formulas = " ".join(m.text.chars for m in passage.maths.values() if m.display or "=" in m.text.chars)
    words = {word.lstrip("\\") for word in re.findall(r"\\?[A-Za-z]+", formulas)}
    letters = words | set(re.sub(r"\\[A-Za-z]+(?:\{[A-Za-z]{2,}\})?|[^A-Za-z]", "", formulas))
    # Brackets further inside a formula hold no shape.
    others = {k for at, m in passage.maths.items() if m.text.chars[:1] not in "([" for k in range(*at)}
    shapes = (found for found in _SHAPED.finditer(passage.text) if found.start("sizes") not in others)
    matches = [(found["listed"] or found["name"].lstrip("\\"), found) for found in shapes]
    inputs = [(name, found) for name, found in matches if not cues.is_only("code.not-an-input", name)]
    if r"\hat" in formulas:
        letters.add("y_hat")
    unknown = [name for name, _ in inputs if name not in letters and latex_name(name) not in formulas]
    sizes = {size for _, found in inputs for size in re.findall(r"[A-Za-z]+", found["sizes"] or found["own"])}
    symbols = spelt(unknown, letters - {name for name, _ in inputs} - sizes, ())
    for name, found in inputs:
        about = range(*found.span("about")) if name in unknown else ()
        beside = [maths.text.chars for extent, maths in passage.maths.items() if extent.start in about]
        listed = re.findall(_SIZE, found["sizes"] or found["own"])
        yield _Array(
            next(filter(_SYMBOL.fullmatch, beside), latex_name(symbols.get(name, name))),
            ["B" if size in ("*", "...") else size if "{" in size else latex_name(size) for size in listed],
            f"{name} {found['about'] or found['called'] or ''} {found['after'] or ''}",
            found.start(),
        )
