"""The axes that words name for a softmax, a mean or a norm, as in "the mean is over the last axis"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.resolution import NamedAxes

# A number is a place, and a string holds the letters that are usual for the size of the axis.
_PLACES: dict[str, tuple[int | str, ...]] = {
    r"first|leading|batch|mini-?batch|samples|examples|(?:each|every|per)(?: \w+)? column|column-?\s?wise": (
        0,
    ),
    "third": (2,),
    "fourth": (3,),
    r"second[- ](?:to[- ])?last|queries|query": (-2,),
    "second": (1,),
    "last two": (-2, -1),
    r"last|final|trailing|features?|hidden|embedding|keys?|(?:each|every|per)(?: \w+)? row|row-?\s?wise": (
        -1,
    ),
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
_LINES = r"(?:each|every|per)(?: \w+)? (?:row|column)\b|(?:row|column)[- ]?wise"
_START = re.compile(
    rf"\b(?:over|along|across|down|within)\s+|\b(?={_LINES}|{_AXIS}\s*=\s*[-(\d])"
    rf"|\b(?:on|in|to|w\.?r\.?t\.?)\s+(?=(?:the|its)\s+(?!same)(?:[\w-]+ ){{1,2}}{_AXIS}\b|{_AXIS} -?\d)"
    r"|\b(?:applied to|on)\s+(?=(?:the|its) (?:rows|columns)\b)",
    re.I,
)
# What each of these keeps apart. A token is one of a sequence, so the batch before it is kept too.
_KEPT: dict[str, tuple[int | str, ...]] = {
    "sample|example|instance|image|batch element": (0,),
    "feature": (-1,),
    "channel": ("CO",),
    "token|position|time step": (0, -2),
}
_UNITS = "|".join(_KEPT)
_EACH = re.compile(
    rf"\b(?:per[- ]|(?:for|of|within|in) (?:each|every) )(?:output |input )?({_UNITS})\b|\b({_UNITS})-?wise",
    re.I,
)
_MARKS = r"(?::math:|[$`(])*"
_ITEM = re.compile(
    rf"(?:(?:the|its|their)\s+)?{_MARKS}(?:{_AXIS}[\s=]+{_MARKS})?"
    rf"(?P<item>-?\d|{'|'.join(_PLACES)}|(?-i:[A-Zb-z]))(?![\w-])[$`)]*(?:\s+{_AXIS}\b)?",
    re.I,
)
_THE_LINES = re.compile(r"(?:the|its) (rows|columns)\b")
_AND = re.compile(r",?\s+and\s+|,\s*")
# What follows shows that the phrase says more than was read.
_MORE = re.compile(rf"\s*[\\=^_<>]|\s+(?:rows|columns|(?:and\s+)?\S+\s+{_AXIS})\b", re.I)
_UNREAD = re.compile(r"[\w-]+(?: [\w-]+){0,2}|\S*")


def named_axes(text: str) -> Iterator[NamedAxes]:
    """Each phrase is about the operators that its own clause names, or else about all."""
    yield from _kept_axes(text)
    end = 0
    while phrase := _START.search(text, end):
        clause = re.split(r"[.;]\s", re.sub(_MATHS, " ", text[end : phrase.start()]))[-1]
        kinds = _kinds(clause)
        places, end = _listed(text, phrase.end())
        if _EACH.match(text, phrase.start()):
            continue
        if phrase[0].lower().startswith(("applied", "on")) and (
            lines := _THE_LINES.match(text, phrase.end())
        ):
            places, end = (-1 if lines[1] == "rows" else 0,), lines.end()
        if re.search(r"\b(?:not|never|rather than|instead of)\s*$", clause):
            places = None
        yield NamedAxes(text[phrase.start() : end], kinds, places, range(phrase.start(), end))


def _kinds(clause: str) -> frozenset[str]:
    return frozenset(
        kind for kind, words in _OPERATORS.items() if re.search(rf"\b(?:{words})\b", clause, re.I)
    )


def _kept_axes(text: str) -> Iterator[NamedAxes]:
    """One phrase for each sentence, unless that only describes an array: "a label for each sample"."""
    for sentence in re.finditer(r"(?:(?![.;]\s|\n\s*\n).)+", text, re.S):
        found, kinds = list(_EACH.finditer(text, *sentence.span())), _kinds(re.sub(_MATHS, " ", sentence[0]))
        is_about_formula = re.search(_MATHS, sentence[0]) and not re.search(r"\\in\b|∈|shape", sentence[0])
        if found and (kinds or is_about_formula):
            units = [one[1] or one[2] for one in found]
            places = [
                k
                for words, own in _KEPT.items()
                for k in own
                if any(re.fullmatch(words, u, re.I) for u in units)
            ]
            start, end = found[0].start(), found[-1].end()
            yield NamedAxes(text[start:end], kinds, tuple(places), range(start, start), are_kept=True)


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
