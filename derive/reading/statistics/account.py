"""Whether words after data or a law are accounted for. Any others may change what a later line is about.

The ways to change data have no end, so it is the harmless sentences that are listed.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.data import Sample
from derive.reading.statistics.names import spelling
from derive.reading.statistics.relevance import subject_of

MAX_CAPTION_WORDS = 8
_OF_THE_FIELD = (
    "regression", "mle", "log-likelihood", "likelihood", "sides", "unpooled", "information", "modelled",
    "posterior", "reference", "working",
)  # fmt: skip
_HARMLESS = (
    *(f"statistics.{cue}" for cue in _OF_THE_FIELD),
    "probability.family",
    "determiner",
    "preposition",
)


def has_unknown_words(text: str, samples: Sequence[Sample] = ()) -> bool:
    """Other than those of the field, and those with which the data were listed."""
    listed = subject_of(" ".join(sample.words for sample in samples))
    return not subject_of(text, *_HARMLESS) <= listed


def is_unaccounted(sentence: Sentence, samples: Sequence[Sample] = ()) -> bool:
    """Whether it tells of something unknown, and is no result, task, conclusion or law."""
    text = sentence.text.strip()
    if sentence.heading or any(chain.signs for chain in sentence.chains) or text.endswith("?"):
        return False
    is_harmless = cues.find(
        ("statistics.harmless-opening", "statistics.concludes", "probability.family"), text
    )
    return not is_harmless and has_unknown_words(text, samples)


def is_a_caption(sentence: Sentence) -> bool:
    """It opens like one, or is a few words that make no sentence."""
    text = sentence.text.strip()
    is_short = len(text.split()) <= MAX_CAPTION_WORDS and not any(map(str.isdigit, text))
    is_a_title = is_short and not (sentence.chains or cues.find(("is", "statistics.clause"), text))
    return is_a_title or cues.has("statistics.caption", text)


def has_a_reservation(text: str) -> bool:
    """As in "…, but we see only the signs". "Where θ is the lifetime" only explains a letter."""
    clause = cues.first("statistics.reservation", text)
    return bool(clause and has_unknown_words(text[clause.end() :].partition(cues.FORMULA)[0]))


def turns_the_regression_round(sentence: Sentence, samples: Sequence[Sample], reader_for: ReaderFor) -> bool:
    """Custom takes x, or else the first list, for the predictor."""
    if not (cue := cues.first("statistics.regressed-on", sentence.text)):
        return cues.has("statistics.turned", sentence.text)
    chain = sentence.chains[sentence.text.count(cues.FORMULA, 0, cue.start())]
    response = spelling(next(terms_in(chain, reader_for))).lower()
    names = [sample.name.lower() for sample in samples]
    return bool(response) and response == ("x" if "x" in names or not names else names[0])
