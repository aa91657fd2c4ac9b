"""Indices and slices of any form, spelt as calls, whose arguments the reader takes as plain expressions.

In a subscript it would take them for labels, as it must in a document.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from derive.reading.resolve import names
from derive.reading.resolve.operations import CLOSED, HALF_OPEN, SLICED, SLICED_LAST
from derive.reading.scope import ALL
from derive.terms import build as b
from derive.terms.names import GREEK, Name
from derive.terms.term import Term

AMONG = "among"  # a factor that picks the terms of a maximum or a minimum
_LOOKUP, _LOOKUP_LAST = "lookup", "lookuplast"
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.S)
_OPENERS = ("(", "[", "{", r"\{", r"\lfloor", r"\lceil")
_CLOSERS = (")", "]", "}", r"\}", r"\rfloor", r"\rceil")
_LETTER = rf"(?:\\(?:{'|'.join(sorted(GREEK))})(?![a-z])|[A-Za-z])"
# Any other command is passed over, so that its last letter is not taken for an array.
_INDEXED = re.compile(
    rf"(?P<name>\\(?:hat|tilde|bar)\s*(?:{_LETTER}|\{{{_LETTER}\}})|{_LETTER})(?P<open>_\{{|\[)|\\[A-Za-z]+"
)
_COMPUTED = re.compile(
    r"\\lfloor|\\lceil|\{mod\}|\\m(?:ax|in)\s*\(|\\[dt]?frac|_\{[^{}]*,|\^\{?(?:\*|\\ast|\\star)\}?_"
)
_LAST_STEP = re.compile(r"(?<![A-Za-z\\])([A-Za-z])_([A-Z])(?!\s*(?:=|\\in))")
_RUN = re.compile(r"(?<![A-Za-z\\])(\\?[A-Za-z]+)_\{([a-z]{2,})\}(\s*=)?")
_DOTS = re.compile(r"\\[lc]?dots|\.\.\.|…")
_MODULO = re.compile(r"\\[bp]?mod(?![a-z])|\\%|\\(?:text|mathrm|operatorname)\{\s*mod\s*\}(?!\s*\()")
_ENDS_OPERAND = re.compile(r"[-+,;:=<>&$`]|\\\\|\\(?:[lgn]eq?|end|begin|text|quad|right|wedge|land)")
_PYTHON_SLICE = re.compile(r"[\[{,]\s*(?:0\s*:|:\s*[^\s,\]}])|[^\s,\[{]\s*:\s*[\]},]|\w\[[^\[\]]*\w\s*:")


def _level(text: str, start: int, step: int = 1) -> Iterator[re.Match[str]]:
    """The tokens from a place on that are in no bracket, and last the one that closes the bracket around."""
    tokens = _TOKEN.finditer(text, start) if step > 0 else reversed(list(_TOKEN.finditer(text, 0, start)))
    depth = 0
    for token in tokens:
        change = ((token[0] in _OPENERS) - (token[0] in _CLOSERS)) * step
        if depth == 0 and change <= 0:
            yield token
        if (depth := depth + change) < 0:
            return


def split(text: str, separator: str) -> list[str]:
    """At the separators that are in no bracket."""
    cuts = [token.start() for token in _level(text, 0) if token[0] == separator]
    return [text[low + 1 : high].strip() for low, high in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def closing(text: str, start: int) -> int:
    """The place of the bracket that closes the one before `start`, or -1."""
    return next((token.start() for token in _level(text, start) if token[0] in _CLOSERS), -1)


def with_modulo(maths: str) -> str:
    """`a mod n` binds as a product does, and `a + b (mod n)` takes the whole sum."""
    while sign := _MODULO.search(maths):
        is_loose = "pmod" in sign[0]
        before = (t for t in _level(maths, sign.start(), -1) if not (is_loose and t[0] in "+-"))
        start = next((t.end() for t in before if t[0] in _OPENERS or _ENDS_OPERAND.fullmatch(t[0])), 0)
        after = (t for t in _level(maths, sign.end()) if t[0] in _CLOSERS or _ENDS_OPERAND.fullmatch(t[0]))
        end = next((token.start() for token in after), len(maths))
        left, right = maths[start : sign.start()], maths[sign.end() : end].rstrip(" .\n")
        maths = rf"{maths[:start]} \mathrm{{mod}}({left}, {right}){maths[sign.end() + len(right) :]}"
    return maths


def with_lookups(maths: str, text: str) -> str:
    """Slices are Python's if any in the whole `text` is written as only Python's are."""
    functions = set(re.findall(r"(?<![A-Za-z\\])([a-z])\([a-z]\)\s*=", text))
    maths = _LAST_STEP.sub(lambda found: _last_step(found, text), maths)
    start = 0
    while found := _INDEXED.search(maths, start):
        start = found.end()
        if not found["name"] or (end := closing(maths, start)) < 0:
            continue
        places = split(maths[start:end], ",")
        has_slice = any(place != ":" and len(split(place, ":")) == 2 for place in places)
        is_applied = any(f"{name}(" in place for name in functions for place in places)
        is_entry = found["open"] != "[" and (is_applied or _COMPUTED.search(maths, start, end))
        if has_slice or is_entry:
            call = _lookup(found["name"], places, HALF_OPEN if _PYTHON_SLICE.search(text) else CLOSED)
            maths, start = maths[: found.start()] + call + maths[end + 1 :], found.start() + call.index(",")
    return maths


def _last_step(found: re.Match[str], text: str) -> str:
    """`h_T` after `h_t = …`, for an axis of length T."""
    name, size = found.groups()
    is_step = re.search(rf"\b{name}_{size.lower()}\s*=", text) and re.search(rf"\^\{{?{size}\b", text)
    return _lookup(name, [size], CLOSED) if is_step else found[0]


def _lookup(name: str, places: list[str], kind: str) -> str:
    def spelt(place: str) -> str:
        if len(ends := split(place, ":")) != 2:
            return place
        low, high = ends[0] or str(int(kind == CLOSED)), ends[1] or r"\infty"
        return rf"\mathrm{{{kind}}}({low}, {high})"

    word = _LOOKUP_LAST if _DOTS.fullmatch(places[0]) else _LOOKUP
    listed = ", ".join(spelt(place) for place in places if not _DOTS.fullmatch(place))
    return rf" {{\mathrm{{{word}}}({name}, {listed})}}"


def index_letters(text: str) -> list[str]:
    """Letters that the reader would take for labels, though a lookup shows them to be indices."""
    calls = re.finditer(rf"{_LOOKUP}(?:last)?\}}\([^,]*", text)
    inside = " ".join(text[call.end() : closing(text, call.end())] for call in calls)
    inside = re.sub(r"\\[A-Za-z]+(?:\{[a-z]{2,}\})?|[a-z](?=_)", "", inside)
    runs = _RUN.findall(text)
    for (name, defined, sign), (other, used, _) in product(runs, runs):  # as `K_{bhsi}` after `K_{bhti} = …`
        if (
            sign
            and name == other
            and len(used) == len(defined) > 2
            and sum(map(str.__ne__, used, defined)) == 1
        ):
            inside += defined + used
    # The b of a batch is an index on any symbol, though no declared array bears it.
    is_batch = re.search(r"\^\{B ?\\times", text) and not re.search(r"_b[^$=]*\\in", text) and "_b" in text
    return sorted({*re.findall(r"[a-z]", inside), *(["b"] if is_batch else [])})


def looked_up(call: Term) -> Term | None:
    """The entry or the slice that a written call stands for, if it is a lookup."""
    if call.name.letter not in (_LOOKUP, _LOOKUP_LAST) or call.args[0].op != "sym" or call.args[0].args:
        return None
    array, *places = call.args
    ranges = [place for place in places if place.name.letter in (CLOSED, HALF_OPEN)]
    if len(ranges) < len(places):
        if call.name.letter == _LOOKUP_LAST:
            return None
        indices = (ALL if place in ranges else place for place in places)
        array = b.sym(names.with_subscript(array.name, len(places)), *indices)
    word = SLICED if call.name.letter == _LOOKUP else SLICED_LAST
    name = Name.of(word, "mathrm", brackets=f"(#{',#' * len(ranges)})")
    return b.call(name, array, *ranges) if ranges else array
