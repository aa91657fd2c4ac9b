"""What words say of the bare letters in a sentence: which parameters are known, and what estimates what."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.quantities import placeholder
from derive.terms.term import Term

# Among the known parameters, a mean that words name without its letter
THE_MEAN = placeholder("mean")


class Mention(NamedTuple):
    """The first side of a formula, with the words as far as the formulas beside it."""

    before: str
    term: Term
    after: str
    is_bare: bool


def _mentions(sentence: Sentence, reader_for: ReaderFor) -> list[Mention]:
    words = sentence.text.split(cues.FORMULA)
    return [
        Mention(before, next(terms_in(chain, reader_for)), after, not chain.signs)
        for before, chain, after in zip(words, sentence.chains, words[1:], strict=False)
    ]


def known_after(sentence: Sentence, known: frozenset[Term], reader_for: ReaderFor) -> frozenset[Term]:
    """A parameter is known until words speak of it again, or of estimating more."""
    if not (known or cues.has("statistics.known", sentence.text)):
        return known
    bare = [one for one in _mentions(sentence, reader_for) if one.is_bare and one.term.op == "sym"]
    said = {
        one.term
        for one in bare
        if cues.at("statistics.is-known", one.after, 0) or cues.ends_with("statistics.known-one", one.before)
    }
    said |= {THE_MEAN} if cues.has("statistics.known-mean", sentence.text) else set()
    kept = () if cues.has("statistics.not-known", sentence.text) else known - {one.term for one in bare}
    return frozenset({*kept, *said})


def aims_in(sentence: Sentence, reader_for: ReaderFor) -> Iterator[tuple[Term, Term]]:
    """Each estimator with its target, as in "we estimate θ by X̄" and "S² as an estimator of σ"."""
    mentions = _mentions(sentence, reader_for) if cues.has("statistics.estimates", sentence.text) else []
    for at, (before, target, after, is_bare) in enumerate(mentions):
        if not (is_bare and cues.ends_with("statistics.estimates", before)):
            continue
        if at and cues.is_all("statistics.as-an-estimator", before):
            yield mentions[at - 1].term, target
        elif mentions[at + 1 :] and cues.is_all("statistics.estimated-by", after):
            following = mentions[at + 1].term  # the estimator, or its bias
            yield following.args[0] if following.op == "call" else following, target
