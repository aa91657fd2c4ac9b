"""What the words around a formula say of its symbols: what they are called, and which shapes they have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.reading.formula import read_term
from derive.reading.written.nodes import Unread
from derive.terms.identifiers import latex_name
from derive.terms.term import Term

_MATHS = re.compile(r"\$+([^$]+)\$+|:math:`([^`]+)`|\\\((.+?)\\\)", re.S)
_RELATION = re.compile(r"\\(?:in|[lg]eq?)(?![A-Za-z])|[∈<>≤≥=]")
_STATISTICS = {"mean": "mean", "variance": "Var", "standard deviation": "std"}
_STATISTIC = rf"(?:the\s+)?({'|'.join(_STATISTICS)})"
_ARE_STATISTICS = re.compile(
    rf"§(\d+)(?:(?:,| and)\s+§(\d+))?\s+(?:is|are)\s+{_STATISTIC}(?:\s+and\s+{_STATISTIC})?\s+of\s+§(\d+)"
)
_SHAPE = r"(?::math:)?[`$]*[(\[](?P<sizes>\w+(?:,\s*\w+)*),?[)\]]"
_SHAPED = re.compile(
    rf"^[ \t]*(?::param )?(?P<listed>\w+)(?: \([^)\n]*\))? ?:(?P<about>[^\n()\[]*?){_SHAPE}"
    rf"|(?P<called>\w+ )?(?::math:)?[`$]+(?P<name>\\?\w+)[`$]+ (?:of|has|with) (?:the )?shape "
    + _SHAPE.replace("sizes", "own"),
    re.M,
)
_INLINE = r"(?:\$|:math:`){}[$`]"
_CASES = re.compile(
    rf"(?P<open>\$|:math:`)(?P<head>[^$`=]+)=(?P<first>[^$`=]+)(?P<close>[$`]),?\s+(?:if|for|when)\s+"
    rf"{_INLINE.format('(?P<test>[^$`]+)')}[,;]?\s+(?:and\s+)?(?P<before>(?:else|otherwise),?\s+)?"
    rf"{_INLINE.format('(?:(?P=head)=)?(?P<second>[^$`=]+)')}"
    rf"(?(before)|,?\s+(?:otherwise|else|(?:if|for|when)\s+{_INLINE.format('(?P<other>[^$`]+)')}))"
)
_SQUARE_INDICES = re.compile(r"(?<![\\A-Za-z_^])(?!E)([A-Za-z])\[([\w\s+-]+(?:,[\w\s+-]+)+)\]")
_ROUND_INDICES = re.compile(r"_\{\(([\w\s+-]+(?:,[\w\s+-]+)+)\)\}")
_DOUBLED = re.compile(r"(?:(?<=_\{)|(?<=,)) ?2([a-z])(?=\})")
_POSITION = re.compile(r"(?<![A-Za-z\\])(?<!rm\{)(?<!text\{)pos\b")
_SUMS_TO_ONE = re.compile(r"§(\d+)[^§.]*?\b(row|column)s? sums? to (?:1|one)\b")
_NO_INPUTS = ("returns", "return", "output", "shape", "default")


def _apart(text: str) -> tuple[str, list[str]]:
    """The words, with § and a number for each formula, and the formulas."""
    formulas: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        formulas.append(found[found.lastindex or 0])
        return f"§{len(formulas) - 1}"

    return " ".join(_MATHS.sub(numbered, text).split()), formulas


def descriptions(text: str) -> Iterator[tuple[str, Term]]:
    """The words just before a symbol, as in "learning rate η", or after it, as in "z are the logits"."""
    words, formulas = _apart(text)
    pattern = r"(?P<before>(?:[A-Za-z-]+ )*)§(?P<number>\d+)(?= (?:is|are) (?P<after>(?:[a-z-]+ ?){1,3})|)"
    for found in re.finditer(pattern, words):
        with suppress(Unread):
            symbol = read_term(_RELATION.split(formulas[int(found["number"])])[0])
            before = re.sub(r" (?:is|are|be) $", "", found["before"])
            after = re.split(r" (?:and|of|for|with|in)\b", found["after"] or "")[0]
            yield from ((said.strip().lower(), symbol) for said in (before, after) if symbol.op == "sym")


def described_statistics(text: str) -> Iterator[tuple[Term, str, Term]]:
    """Each symbol that is said to be a statistic, the name of that, and its array."""
    words, formulas = _apart(text)
    for first, second, one, other, array in _ARE_STATISTICS.findall(words):
        for head, statistic in ((first, one), (second, other)) if bool(second) == bool(other) else ():
            with suppress(Unread):
                if head:
                    symbol, of = (read_term(formulas[int(number)]) for number in (head, array))
                    yield symbol, _STATISTICS[statistic], of


def normalised(text: str) -> Iterator[tuple[Term, int]]:
    """Each array whose rows or columns are said to sum to 1, and the axis of that sum."""
    words, formulas = _apart(text)
    for number, line in _SUMS_TO_ONE.findall(words):
        for subject in _RELATION.split(formulas[int(number)])[0].split(","):
            with suppress(Unread):
                yield read_term(subject), -1 if line == "row" else 0


def with_cases(text: str) -> str:
    """With one formula for "z = 1 if i = j, and -1 otherwise"."""

    def joined(found: re.Match[str]) -> str:
        other = found["other"] or r"\text{otherwise}"
        rows = rf"{found['first']} & {found['test']} \\ {found['second']} & {other}"
        return rf"{found['open']}{found['head']}= \begin{{cases}}{rows}\end{{cases}}{found['close']}"

    return _CASES.sub(joined, text)


def with_subscripts(text: str) -> str:
    """With `x_{b,t}` for `x[b,t]` and `x_{(b,t)}`, and with `pos` and the `2i` of `x_{t,2i}` as one index each."""

    def rewritten(maths: re.Match[str]) -> str:
        listed = _ROUND_INDICES.sub(r"_{\1}", _SQUARE_INDICES.sub(r"\1_{\2}", maths[0]))
        listed = _DOUBLED.sub(r"2\\cdot \1", listed) if re.search(r"2\s*[a-z]\s*[+-]\s*1\)?\}", text) else listed
        return _POSITION.sub(r"\\mathrm{pos}", listed) if re.search(r"[{(]pos,", text) else listed

    return _MATHS.sub(rewritten, text)


def declarations(text: str) -> Iterator[str]:
    """LaTeX for each shape that is given as code gives it: "x: inputs of shape (B, T, d)"."""
    declared = [_RELATION.split(maths)[0] for maths in _apart(text)[1] if re.search(r"\\in\b|∈", maths)]
    for found in _SHAPED.finditer(text):
        name, about = found["listed"] or found["name"].lstrip("\\"), found["about"] or found["called"] or ""
        symbol, about = latex_name(name), f"{name} {about}".lower()
        is_declared = any(symbol in re.split(r"[\s,]+", subjects) for subjects in declared)
        # The range of an index is no part of its shape.
        if (
            is_declared
            or name.lower() in _NO_INPUTS
            or re.search(r"label|ind(?:ex|ices)|integer|\bids", about)
        ):
            continue
        entries = r"\{0,1\}" if re.search(r"mask|binary|bool", about) else r"\mathbb{R}"
        sizes = r" \times ".join(map(latex_name, re.findall(r"\w+", found["sizes"] or found["own"])))
        yield rf"{symbol} \in {entries}^{{{sizes}}}"
