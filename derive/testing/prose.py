"""What the words around a formula say of its symbols: what they are called, and what they are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.reading.formula import read_term
from derive.reading.written.nodes import Unread
from derive.terms.term import Term

MATHS = re.compile(r"\$+([^$]+)\$+|:math:`([^`]+)`|\\\((.+?)\\\)", re.S)
_RELATION = re.compile(r"\\(?:in|[lg]eq?)(?![A-Za-z])|[∈<>≤≥=]")
_STATISTICS = {"mean": "mean", "variance": "Var", "standard deviation": "std"}
_STATISTIC = rf"(?:the\s+)?({'|'.join(_STATISTICS)})"
_ARE_STATISTICS = re.compile(
    rf"§(\d+)(?:(?:,| and)\s+§(\d+))?\s+(?:is|are)\s+{_STATISTIC}(?:\s+and\s+{_STATISTIC})?\s+of\s+§(\d+)"
)
_INLINE = r"(?:\$|:math:`){}[$`]"
_CASES = re.compile(
    rf"(?P<open>\$|:math:`)(?P<head>[^$`=]+)=(?P<first>[^$`=]+)(?P<close>[$`]),?\s+(?:if|for|when)\s+"
    rf"{_INLINE.format('(?P<test>[^$`]+)')}[,;]?\s+(?:and\s+)?(?P<before>(?:else|otherwise),?\s+)?"
    rf"{_INLINE.format('(?:(?P=head)=)?(?P<second>[^$`=]+)')}"
    rf"(?(before)|,?\s+(?:otherwise|else|(?:if|for|when)\s+{_INLINE.format('(?P<other>[^$`]+)')}))"
)
_PADDED = re.compile(
    r"\bzero[- ]padd(?:ed|ing)|\bpadded with zeros|(?:\bzero|\b0\$?) (?:outside|out of (?:range|bounds))"
    r"|\b(?:outside|out[- ]of[- ](?:range|bounds))\b[^.$]{0,40}\b(?:are|is|as|be) \$?(?:0|zeros?)\b",
    re.I,
)
# A line of a docstring that lists a parameter, and names one symbol.
_ARGUMENT = re.compile(
    r"^[ \t]+(?P<name>\w+)(?: \([^)\n]*\))? ?: "
    r"[^$`\n]*?(?<!of )(?:\$|:math:`)(?P<maths>\\?\w+)[$`](?!.*(?:\$|:math:))",
    re.M,
)
_BEYOND = r"[a-z]\s*(?:<\s*[01]|\\leq?\s*0|>\s*[A-Za-z]|\\notin[^$`]+)"
_ZERO_BEFORE = re.compile(
    _INLINE.format(r"(?P<array>\\?[A-Za-z]+)_(?:0|\{(?:\w,\s*)*0(?:,\s*\w)*\})\s*=\s*0")
)
_ZERO_OUTSIDE = re.compile(
    _INLINE.format(r"(?P<array>\\?[A-Za-z]+)_(?:\w|\{[^$`=]+\})\s*=\s*0")
    + rf",?\s+(?:for|if|when|whenever)\s+{_INLINE.format(_BEYOND)}"
    + rf"(?:\s+(?:or|and)\s+{_INLINE.format(_BEYOND)})?"
)
_SUMS_TO_ONE = re.compile(r"§(\d+)[^§.]*?\b(row|column)s? sums? to (?:1|one)\b")


def _apart(text: str) -> tuple[str, list[str]]:
    """The words, with § and a number for each formula, and the formulas."""
    formulas: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        formulas.append(found[found.lastindex or 0])
        return f"§{len(formulas) - 1}"

    return " ".join(MATHS.sub(numbered, text).split()), formulas


def descriptions(text: str) -> Iterator[tuple[str, Term]]:
    """The words just before a symbol, as in "learning rate η", or after it, as in "z are the logits"."""
    for entry in _ARGUMENT.finditer(text):
        with suppress(Unread):
            if (symbol := read_term(entry["maths"])).op == "sym":
                yield entry["name"].replace("_", " "), symbol
    words, formulas = _apart(
        re.sub(r"(?m)^([ \t]*)(\w+): (?=\$|:math:)", lambda m: m[1] + m[2].replace("_", " ") + " ", text)
    )
    pattern = r"(?P<before>(?:[A-Za-z-]+ )*)§(?P<number>\d+)(?= (?:is|are) (?P<after>(?:[a-z-]+ ?){1,3})|)"
    for found in re.finditer(pattern, words):
        with suppress(Unread):
            symbol = read_term(_RELATION.split(formulas[int(found["number"])])[0])
            before = re.sub(r" (?:is|are|be) $", "", found["before"])
            after = re.split(r" (?:and|of|for|with|in)\b", found["after"] or "")[0]
            yield from ((said.strip().lower(), symbol) for said in (before, after) if symbol.op == "sym")


def is_learnt(description: str) -> bool:
    return bool(re.search(r"(?<!non-)(?<!not )\b(?:learn(?:able|ed|t)|trainable)\b", description))


def declared(text: str) -> set[str]:
    """The symbols that stand before a ∈, as they are written."""
    subjects = (_RELATION.split(maths)[0] for maths in _apart(text)[1] if re.search(r"\\in\b|∈", maths))
    return {symbol for listed in subjects for symbol in re.split(r"[\s,]+", listed) if symbol}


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


def speaks_of_padding(text: str) -> bool:
    return bool(_PADDED.search(text))


def with_padding(text: str) -> str:
    """With words for "x_t = 0 for t < 1", which would be read as a value of all of a declared x."""
    arrays = declared(text)

    def before_first(found: re.Match[str]) -> str:
        uses = re.findall(rf"{re.escape(found['array'])}_(?:\w|\{{[^$`={{}}]+\}})\s*=", text)
        is_read = re.search(rf"{re.escape(found['array'])}_\{{[^{{}}]*-\s*1\b", text)
        return "zero padding" if found["array"] in arrays and len(uses) == 1 and is_read else found[0]

    text = _ZERO_BEFORE.sub(before_first, text)
    return _ZERO_OUTSIDE.sub(lambda found: "zero padding" if found["array"] in arrays else found[0], text)


def with_cases(text: str) -> str:
    """With one formula for "z = 1 if i = j, and -1 otherwise"."""

    def joined(found: re.Match[str]) -> str:
        other = found["other"] or r"\text{otherwise}"
        rows = rf"{found['first']} & {found['test']} \\ {found['second']} & {other}"
        return rf"{found['open']}{found['head']}= \begin{{cases}}{rows}\end{{cases}}{found['close']}"

    return _CASES.sub(joined, text)
