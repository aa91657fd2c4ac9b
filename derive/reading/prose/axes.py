"""The axes that words name for a softmax, a mean or a norm, as in "the mean is over the last axis"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.resolution import NamedAxes

# A number is a place, and a string holds the letters that are usual for the size of the axis.
_PLACES: dict[str, tuple[int | str, ...]] = {
    r"first|leading|batch|mini-?batch|samples|examples|(?:each|every) column|column-?\s?wise|per column": (
        0,
    ),
    "third": (2,),
    "fourth": (3,),
    r"second[- ](?:to[- ])?last|queries|query": (-2,),
    "second": (1,),
    "last two": (-2, -1),
    r"last|final|trailing|features?|hidden|embedding|keys?|(?:each|every) row|row-?\s?wise|per row": (-1,),
    r"class(?:es)?|vocabulary|actions?": ("CKVA",),
    r"channels?": ("C",),
    r"time(?: steps)?|sequence|tokens?|positions?": ("TLS",),
    r"heads?": ("Hh",),
    r"spatial|space|pixels|height and width": ("H", "W"),
    r"all(?: entries| elements)?|every (?:entry|element)": (),
}
_OPERATORS = {
    "softmax": r"soft-?max|log-?sum-?exp",
    "mean": r"means?|averag\w+|variances?|expectations?|deviations?|statistics",
    "norm": r"norms?",
    "sum": r"sum(?:s|med)?|products?",
    "extreme": r"m(?:ax|in)(?:imum)?",
}
_AXIS = r"(?:ax[ie]s|dim(?:ension)?s?)"
_MATHS = r"\$[^$]*\$|:math:`[^`]*`"
_LINES = r"(?:each|every|per) (?:row|column)|(?:row|column)[- ]?wise"
_START = re.compile(rf"\b(?:over|along|across|down|within)\s+|\b(?={_LINES})", re.I)
_MARKS = r"(?::math:|[$`(])*"
_ITEM = re.compile(
    rf"(?:(?:the|its|their)\s+)?{_MARKS}(?:{_AXIS}[\s=]+{_MARKS})?"
    rf"(?P<item>-?\d|{'|'.join(_PLACES)}|(?-i:[A-Zb-z]))(?![\w-])[$`)]*(?:\s+{_AXIS}\b)?",
    re.I,
)
_AND = re.compile(r",?\s+and\s+|,\s*")
# What follows shows that the phrase says more than was read.
_MORE = re.compile(rf"\s*[\\=^_<>]|\s+(?:rows|columns|(?:and\s+)?\S+\s+{_AXIS})\b", re.I)
_UNREAD = re.compile(r"[\w-]+(?: [\w-]+){0,2}|\S*")


def named_axes(text: str) -> Iterator[NamedAxes]:
    """Each phrase is about the operators that its own clause names, or else about all."""
    end = 0
    while phrase := _START.search(text, end):
        clause = re.split(r"[.;]\s", re.sub(_MATHS, " ", text[end : phrase.start()]))[-1]
        kinds = [kind for kind, words in _OPERATORS.items() if re.search(rf"\b(?:{words})\b", clause, re.I)]
        places, end = _listed(text, phrase.end())
        if re.search(r"\b(?:not|never|rather than|instead of)\s*$", clause):
            places = None
        yield NamedAxes(text[phrase.start() : end], frozenset(kinds), places, range(phrase.start(), end))


def _listed(text: str, start: int) -> tuple[tuple[int | str, ...] | None, int]:
    """The axes that are listed from here on, or None, and where the list ends."""
    places: list[int | str] = []
    item, end = _ITEM.match(text, start), start
    while item and not (places and text[item.end() :].lstrip().startswith(("\\", "=", "^", "_", "is "))):
        words, end = item["item"], item.end()
        known = (found for pattern, found in _PLACES.items() if re.fullmatch(pattern, words, re.I))
        places += (int(words),) if words[-1].isdigit() else next(known, (words,))
        item = (joint := _AND.match(text, end)) and _ITEM.match(text, joint.end())
    if end == start or _MORE.match(text, end):
        unread = _UNREAD.match(text, start)
        return None, max(end, unread.end() if unread else start + 1)
    return tuple(places), end
