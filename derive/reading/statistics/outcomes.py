"""Whether a tally counts the outcome whose chance is the parameter: "3 tails", where θ is that of heads."""

from __future__ import annotations

import re

from derive.reading.prose import cues
from derive.reading.statistics.figures import in_digits
from derive.reading.statistics.relevance import subject_of


def counted_in(text: str) -> str:
    """The words of a tally to the end of their clause, without the "tosses" of "in 10 tosses"."""
    if not (tally := cues.first("statistics.tally", text := in_digits(text))):
        return ""
    rest = re.split(rf"[,.;:{cues.FORMULA}]|{cues.source('and')}", text[tally.end() :])[0]
    return re.sub(cues.source("statistics.trials"), " ", tally[0] + rest)


def relation(outcome: str, counted: str) -> str:
    """ "same", "opposite", or empty if the words do not show. An unnamed outcome is a success."""
    both = (outcome, counted)
    is_flipped = len({bool(cues.find(("not", "statistics.lacking"), words)) for words in both}) > 1
    own, other = map(_side, both)
    if own and other and own[0] == other[0]:
        return "same" if (own == other) != is_flipped else "opposite"
    words = subject_of(counted, "preposition", "not", "statistics.turned-out")
    if words and words <= subject_of(outcome):
        return "opposite" if is_flipped else "same"
    if not outcome or cues.has("statistics.success", outcome):
        return "" if is_flipped or cues.has("statistics.failure", counted) else "same"
    is_bare = cues.has("statistics.success", counted) or not (words or is_flipped)
    return "same" if is_bare else ""


def _side(words: str) -> tuple[str, int] | None:
    """The pair of opposites that the words name just one of, and which."""
    pairs = cues.alternatives("statistics.opposites")
    sides = ((pair, place, one) for pair in pairs for place, one in enumerate(pair.split(" / ")))
    found = [(pair, place) for pair, place, one in sides if re.search(rf"\b(?:non-?)?(?:{one})\b", words)]
    return found[0] if len(found) == 1 else None
