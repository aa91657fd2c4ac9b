"""Whether data came twice since the prior. A posterior then rests on both batches, or perhaps on the last."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.account import is_unaccounted
from derive.reading.statistics.figures import in_digits
from derive.reading.statistics.laws import Distributed
from derive.reading.statistics.names import spelling
from derive.terms.decimals import figure

_CONJUGATE = ("beta", "gamma", "normal", "uniform")


class Batches(NamedTuple):
    seen: Mapping[str, object] = {}  # the data since the prior, by their kind or letter
    outdated: tuple[Distributed, ...] | None = None  # the laws that were stated before the latest of several


def is_a_prior(stated: Distributed) -> bool:
    subject = stated.law.args[0]
    is_a_parameter = not subject.args and subject.name.letter not in ("X", "Y", "x", "y")
    return is_a_parameter and not stated.given and stated.law.name.startswith(_CONJUGATE)


def batches_after(
    sentence: Sentence,
    read: Mapping[str, object],
    known: Batches,
    laws: tuple[Distributed, ...],
    reader_for: ReaderFor,
) -> Batches:
    """`read` are the lists and tallies of this sentence, and `laws` those before it."""
    new = {**read, **dict(_values(sentence, reader_for))}
    is_unread = not new and re.search(r"\d", in_digits(sentence.text)) and is_unaccounted(sentence)
    is_further = known.seen and (is_unread or cues.has("statistics.further-data", sentence.text))
    is_other = any(known.seen.get(key, value) != value for key, value in new.items())
    return Batches({**known.seen, **new}, laws if is_further or is_other else known.outdated)


def _values(sentence: Sentence, reader_for: ReaderFor) -> Iterator[tuple[str, object]]:
    """`y = 3` and `x̄ = 4`. A later `y_2` is more of `y_1`."""
    for chain in (chain for chain in sentence.chains if [sign.text for sign in chain.signs] == ["="]):
        name, value = terms_in(chain, reader_for)
        if figure(value) and (found := re.fullmatch(r"((?:bar)?[xyk])(_\d)?", spelling(name).lower())):
            yield found[1], (found[2], value)
