"""The axes that words name for a softmax, a mean or a norm, as in "the mean is over the last axis"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from derive.reading.prose import cues
from derive.reading.resolution import NamedAxes

# The cues for each: a number is a place, and a string holds the letters that are usual for the axis's size.
_PLACES: dict[str, tuple[int | str, ...]] = {
    "first": (0,),
    "third": (2,),
    "fourth": (3,),
    "second-to-last": (-2,),
    "second": (1,),
    "last-two": (-2, -1),
    "last": (-1,),
    "classes": ("CKVA",),
    "channels": ("C",),
    "time": ("TLS",),
    "heads": ("Hh",),
    "space": ("H", "W"),
    "all": (),
}
# What each of these keeps apart. A token is one of a sequence, so the batch before it is kept too.
_KEPT: dict[str, tuple[int | str, ...]] = {
    "one-sample": (0,),
    "one-feature": (-1,),
    "one-channel": ("CO",),
    "one-token": (0, -2),
}
_OPERATORS = ("softmax", "mean", "norm", "sum", "extreme", "order", "join")
_MATHS = r"\$[^$]*\$|:math:`[^`]*`"
_MARKS = r"(?::math:|[$`(])*"
_UNREAD = re.compile(r"[\w-]+(?: [\w-]+){0,2}|\S*")
# A cue's name stands in angle brackets.
_START = (
    r"\b<along>\s+|\b(?=<each-line>|<axis>\s*=\s*[-(\d])"
    r"|\b<on>\s+(?=<the>\s+(?!<same>)(?:[\w-]+ ){1,2}<axis>\b|<axis> -?\d)"
    r"|\b(?P<applied><applied-to>)\s+(?=<the> (?:<rows>|<columns>)\b)"
)
_UNIT = "|".join(f"<{unit}>" for unit in _KEPT)
_EACH = rf"\b<for-each>({_UNIT})\b|\b({_UNIT})<wise>"
_ITEM = (
    rf"(?:<the>\s+)?{_MARKS}(?:<axis>[\s=]+{_MARKS})?"
    rf"(?P<item>-?\d|{'|'.join(f'<{place}>' for place in _PLACES)}|(?-i:[A-Zb-z]))"
    r"(?![\w-])[$`)]*(?:\s+<axis>\b)?"
)
_THE_LINES = r"<the> (?:(?P<rows><rows>)|<columns>)\b"
_AND = r",?\s+<and>\s+|,\s*"
# What follows shows that the phrase says more than was read.
_MORE = r"\s*[\\=^_<>]|\s+(?:<rows>|<columns>|(?:<and>\s+)?\S+\s+<axis>)\b"


@cache
def _pattern(template: str) -> re.Pattern[str]:
    def words(cue: re.Match[str]) -> str:
        return f"(?:{cues.phrases(f'axes.{cue[1]}', spaced=True)})"

    return re.compile(re.sub(r"(?<!\?P)<([a-z-]+)>", words, template), re.I)


def named_axes(text: str) -> Iterator[NamedAxes]:
    """Each phrase is about the operators that its own clause names, or else about all."""
    yield from _kept_axes(text)
    end = 0
    while phrase := _pattern(_START).search(text, end):
        clause = re.split(r"[.;]\s", re.sub(_MATHS, " ", text[end : phrase.start()]))[-1]
        kinds = operators_in(clause)
        places, end = _listed(text, phrase.end())
        if _pattern(_EACH).match(text, phrase.start()):
            continue
        if phrase["applied"] and (lines := _pattern(_THE_LINES).match(text, phrase.end())):
            places, end = (-1 if lines["rows"] else 0,), lines.end()
        if _pattern(r"\b<not>\s*$").search(clause):
            places = None
        yield NamedAxes(text[phrase.start() : end], kinds, places, range(phrase.start(), end))


def operators_in(clause: str) -> frozenset[str]:
    return frozenset(kind for kind in _OPERATORS if _pattern(rf"\b<{kind}>\b").search(clause))


def _kept_axes(text: str) -> Iterator[NamedAxes]:
    """One phrase for each sentence, unless that only describes an array: "a label for each sample"."""
    for sentence in re.finditer(r"(?:(?![.;]\s|\n\s*\n).)+", text, re.S):
        found, kinds = (
            list(_pattern(_EACH).finditer(text, *sentence.span())),
            operators_in(re.sub(_MATHS, " ", sentence[0])),
        )
        is_about_formula = re.search(_MATHS, sentence[0]) and not _pattern(r"\\in\b|∈|<shape>").search(
            sentence[0]
        )
        if found and (kinds or is_about_formula):
            units = [one[1] or one[2] for one in found]
            places = [
                k
                for unit, own in _KEPT.items()
                for k in own
                if any(_pattern(f"<{unit}>").fullmatch(u) for u in units)
            ]
            start, end = found[0].start(), found[-1].end()
            yield NamedAxes(text[start:end], kinds, tuple(places), range(start, start), are_kept=True)


def _listed(text: str, start: int) -> tuple[tuple[int | str, ...] | None, int]:
    """The axes that are listed from here on, or None, and where the list ends."""
    places: list[int | str] = []
    item, end = _pattern(_ITEM).match(text, start), start
    while item and not (places and _pattern(r"\s*(?:[\\=^_]|<is> )").match(text, item.end())):
        words, end = item["item"], item.end()
        known = (found for cue, found in _PLACES.items() if _pattern(f"<{cue}>").fullmatch(words))
        places += (int(words),) if words[-1].isdigit() else next(known, (words,))
        item = (joint := _pattern(_AND).match(text, end)) and _pattern(_ITEM).match(text, joint.end())
    if end == start or _pattern(_MORE).match(text, end):
        unread = _UNREAD.match(text, start)
        return None, max(end, unread.end() if unread else start + 1)
    return tuple(places), end
