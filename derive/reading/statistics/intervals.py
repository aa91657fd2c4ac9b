"""What a sentence says of an interval: whether it has one end only, and what it is for."""

from __future__ import annotations

import re

from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.names import spelling

# Parameters, and differences of two, whose customary interval is worked out
_USUAL = r"(-?(mu|p|pi|theta|beta|delta|Delta)(_\w+)?){1,2}|OR|RR|psi"


def interval_in(
    sentence: Sentence, text: str, reader_for: ReaderFor, *, was_bound: bool
) -> dict[str, object]:
    """Its settings. `text` has the formulas that are plain numbers put into the words."""
    found: dict[str, object] = {}
    if cues.has("statistics.one-bound", text):
        found = {"tail": "one-sided", "one-bound": True}
    elif was_bound and cues.has("statistics.new-interval", text):
        found = {"tail": "two-sided", "one-bound": False}
    words = sentence.text
    is_other, subjects = (
        cues.has("statistics.other-interval", words),
        cues.find("statistics.interval-for", words),
    )
    for cue in (cue for cue in subjects if words[cue.end() :].lstrip().startswith(cues.FORMULA)):
        chain = sentence.chains[words.count(cues.FORMULA, 0, cue.end())]
        is_other |= not re.fullmatch(_USUAL, spelling(next(terms_in(chain, reader_for))))
    return found | ({"other-interval": is_other} if is_other or subjects else {})
