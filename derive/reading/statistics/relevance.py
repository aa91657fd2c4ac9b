"""Whether a line speaks of the numbers that prose has listed, and of their customary summary."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from derive.notation.quantities import has_prefix
from derive.reading.prose import cues
from derive.reading.statistics.data import Sample
from derive.reading.statistics.quantities import QUANTITIES

_SUMMARIES = tuple(
    f"statistics.{key}"
    for key in ("mean", "median", "range", "variance", "standard_deviation", "correlation")
)
_OWN_WORDS = (
    *(
        f"statistics.{cue}"
        for cue in (*QUANTITIES, "data", "sample", "pooled", "paired", "ours", "plain", "inference")
    ),
    *("derive", "ask", "is", "and"),
)
# Words that start with the same so many letters count as one, as "score" and "scores" do.
STEM_LENGTH = 4


def subject_of(text: str, *others: str) -> set[str]:
    """The stems of the words that are not the field's own, needed to make a sentence, or among other cues."""
    for cue in cues.find((*_OWN_WORDS, *others), text):
        text = text[: cue.start()] + " " * len(cue[0]) + text[cue.end() :]
    return {word.removesuffix("s")[:STEM_LENGTH] for word in re.findall("[a-zäöüß]{3,}", text.lower())}


def is_modified(lead: str) -> bool:
    """Whether a word that we do not know stands between a summary and its article: "the spline median"."""
    summaries = cues.find(_SUMMARIES, lead)
    articles = cues.find("statistics.article", lead, 0, summaries[-1].start()) if summaries else []
    between = lead[articles[-1].end() : summaries[-1].start()] if articles else ""
    return len(between.split()) <= 2 and bool(subject_of(between))


def names_another_method(lead: str) -> bool:
    """Whether it has a proper name that is not the field's own, or a phrase such as "the sign test"."""
    marks_names = cues.has("statistics.capitals-mark-names", lead)  # German gives every noun one
    names = re.findall(r"(?<=[a-z%,] )[A-Z][\w-]+", lead) if marks_names else []
    phrases = (lead[: found.start()].split()[-1:] for found in cues.find("statistics.method", lead))
    usual = ("statistics.usual-names", "statistics.usual-methods", "determiner", "preposition")
    return bool(subject_of(" ".join(chain(names, *phrases)), *usual))


def may_be_converted(samples: Sequence[Sample], units: Sequence[str]) -> bool:
    """Whether the claim is in a unit such as kg, and the sentence that lists the data is not."""
    listings = [re.findall(r"\w+", sample.words) for sample in samples if sample.words]
    return any(has_prefix(unit) and unit not in words for unit in units for words in listings)


def is_in_another_unit(samples: Sequence[Sample], units: Sequence[str]) -> bool:
    """Whether the data are in grams and the claim in kg, so that a number that fits them is the slip."""
    listed = [
        unit for one in samples for unit in re.findall(r"(?:\bin |\()(\w+)|\d ?([^\W\d]+)\D*$", one.words)
    ]
    for kind in ("mass", "length", "time", "volume"):
        spellings = cues.alternatives(f"statistics.{kind}-unit")
        own, claimed = (
            {one for one in spellings for word in words if re.fullmatch(one, word.lower())}
            for words in ([*chain(*listed)], units)
        )
        if own and claimed and own.isdisjoint(claimed):
            return True
    return False


def is_meant(sample: Sample, lead: str, centre: Fraction | None, *, is_used: bool) -> bool:
    """Prose also lists doses, years and page numbers, so it takes two of three signs that these are the data.

    `lead` is the words before the claim, and `centre` the mean or median that it states. `is_used` if an
    earlier line was worked out from them.
    """
    if not sample.words:
        return True
    subject, sizes = subject_of(lead), [abs(value) for value in sample.values]
    own, group = subject_of(sample.words), cues.first("statistics.group", lead)
    if group and own and (others := subject_of(group[0])) and others.isdisjoint(own):
        return False  # "the girls had", after the scores of the boys
    has_its_subject = not subject or bool(subject & own)
    least = min(sizes) if min(sample.values) > 0 else 0
    has_its_size = centre is None or least <= 2 * abs(centre) <= 4 * max(sizes)
    return (sample.is_announced or is_used) + has_its_subject + has_its_size >= 2
