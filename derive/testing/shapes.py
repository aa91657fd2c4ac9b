"""Shapes that are given as code gives them: "x: inputs of shape (B, T, d)"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.terms.identifiers import latex_name
from derive.testing.prose import declared
from derive.testing.spellings import spelt

_SIZE = r"(?:\*|\.\.\.|\w+(?:\{[\w\\{}]+\})?)"
_SHAPE = rf"(?::math:)?[`$]*[(\[](?P<sizes>{_SIZE}(?:,\s*{_SIZE})*),?[)\]]"
_RANGE = r"\[0, ?\w+(?: ?- ?1)?[)\]]"
_SHAPED = re.compile(
    rf"^[ \t]*(?::param |[-*] )?(?P<listed>\w+)(?: \([^)\n]*\))? ?:"
    rf"(?P<about>(?:{_RANGE}|[^\n()\[])*?)(?!{_RANGE}|[(\[]0,){_SHAPE}(?P<after>.*)"
    rf"|(?P<called>\w+ )?(?::math:)?[`$]+(?P<name>\\?\w+)[`$]+ (?:of|has|with) (?:the )?shape "
    + _SHAPE.replace("sizes", "own"),
    re.M,
)
_OWN_SYMBOL = re.compile(r"(?:\$|:math:`)((?:\\hat ?)?\\?[A-Za-z]+(?:_\w)?)[$`]")
_FORMULAS = re.compile(r"\$+[^$]*=[^$]*\$|:math:`[^`]*=[^`]*`|\.\. math::.*?\S.*?(?:\n\s*\n|\Z)", re.S)
_NO_INPUTS = ("returns", "return", "output", "shape", "default")


class _Array(NamedTuple):
    symbol: str
    sizes: list[str]
    about: str


def declarations(text: str) -> Iterator[str]:
    """LaTeX for each of them."""
    known = declared(text)
    arrays = [array for array in _arrays(text) if array.symbol not in known]
    for symbol, sizes, about in arrays:
        if re.search(r"label|ind(?:ex|ices)|integer|\bids", about) and not re.search(
            r"one-hot|binary", about
        ):
            # They pick from the last axis of the array that has one more.
            counts = [other.sizes[-1] for other in arrays if other.sizes[:-1] == sizes]
            if not counts:
                continue
            entries = rf"\{{0, \dots, {counts[0]} - 1\}}"
        elif re.search(r"mask|binary|bool|one-hot", about):
            entries = r"\{0,1\}"
        elif re.search(r"(?<!log)(?<!log.)probabilit|\[0, ?1\]", about):
            entries = "[0,1]"
        else:
            entries = r"\mathbb{R}_{>0}" if re.search(r"\bpositive(?:,|\s*$|\.)", about) else r"\mathbb{R}"
        yield rf"{symbol} \in {entries}^{{" + r" \times ".join(sizes) + "}"


def _arrays(text: str) -> Iterator[_Array]:
    """Each has the symbol that stands beside it, or else the one that its name is known for."""
    formulas = " ".join(_FORMULAS.findall(text))
    words = {word.lstrip("\\") for word in re.findall(r"\\?[A-Za-z]+", formulas)}
    letters = words | set(re.sub(r"\\[A-Za-z]+(?:\{[A-Za-z]{2,}\})?|[^A-Za-z]", "", formulas))
    matches = [(found["listed"] or found["name"].lstrip("\\"), found) for found in _SHAPED.finditer(text)]
    inputs = [(name, found) for name, found in matches if name.lower() not in _NO_INPUTS]
    if r"\hat" in formulas:
        letters.add("y_hat")
    unknown = [name for name, _ in inputs if name not in letters and latex_name(name) not in formulas]
    sizes = {size for _, found in inputs for size in re.findall(r"\w+", found["sizes"] or found["own"])}
    symbols = spelt(unknown, letters - {name for name, _ in inputs} - sizes, ())
    for name, found in inputs:
        about = found["about"] or found["called"] or ""
        own = _OWN_SYMBOL.search(about) if name in unknown else None
        listed = re.findall(_SIZE, found["sizes"] or found["own"])
        yield _Array(
            own[1] if own else latex_name(symbols.get(name, name)),
            ["B" if size in ("*", "...") else size if "{" in size else latex_name(size) for size in listed],
            f"{name} {about} {found['after'] or ''}".lower(),
        )
