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
    "second": (1,),
    "third": (2,),
    "fourth": (3,),
    r"second[- ](?:to[- ])?last|queries|query": (-2,),
    r"last|final|trailing|features?|hidden|embedding|keys?|(?:each|every) row|row-?\s?wise|per row": (-1,),
    "last two": (-2, -1),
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
_NUMBERS = r"-?\d(?:(?:,| and |, and )\s*-?\d)*"
_SIZE = r"(?:\$|:math:`|`)?(?-i:([A-Za-z]))[$`]?"
_PHRASE = re.compile(
    rf"""\b(?:(?:over|along|across|down|within)\s+(?:the\s+|its\s+|their\s+)?(?:
        [`$]*{_AXIS}[\s=$`(]+(?P<numbers>{_NUMBERS.replace(" ", "[ ]")})\b[)`$]*
      | (?:{_AXIS}\s+)?(?P<size>{_SIZE})(?![\w\\ ]*[\\=^_])(?:\s+{_AXIS})?(?=[\s,.;]|$)
      | (?P<words>[\w-]+(?:[ ][\w-]+){{0,3}})
    ) | (?P<lines>(?:each|every|per)[ ](?:row|column)|(?:row|column)[- ]?wise)\b)""",
    re.I | re.X,
)


def named_axes(text: str) -> Iterator[NamedAxes]:
    """Each phrase is about the operators that its own clause names, or else about all."""
    start = 0
    while phrase := _PHRASE.search(text, start):
        places, end = _places(phrase)
        clause = re.split(r"[.;]\s", re.sub(_MATHS, " ", text[start : phrase.start()]))[-1]
        kinds = [kind for kind, words in _OPERATORS.items() if re.search(rf"\b(?:{words})\b", clause, re.I)]
        if re.search(r"\b(?:not|never|rather than|instead of)\s*$", clause):
            places = None
        yield NamedAxes(text[phrase.start() : end], frozenset(kinds), places, range(phrase.start(), end))
        start = end


def _places(phrase: re.Match[str]) -> tuple[tuple[int | str, ...] | None, int]:
    """And where the phrase ends."""
    if phrase["numbers"]:
        return tuple(map(int, re.findall(r"-?\d", phrase["numbers"]))), phrase.end()
    if phrase["size"]:
        return (re.findall("[A-Za-z]", phrase["size"])[-1],), phrase.end()
    group = "words" if phrase["words"] else "lines"
    # More of the same list, as in "over the batch and time axes", is not read.
    ending = rf"\b(?:\s+{_AXIS})?+(?!\s+(?:rows|columns|(?:and\s+)?\S+\s+{_AXIS})\b|-)"
    for words, places in _PLACES.items():
        if found := re.match(rf"(?:{words}){ending}", phrase.string[phrase.start(group) :], re.I):
            return places, phrase.start(group) + found.end()
    return None, phrase.end()
