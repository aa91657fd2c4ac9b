"""What words say of the bare letters in a sentence: which parameters are known, and what estimates what."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.scope import OPEN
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


def known_after(
    sentence: Sentence, known: frozenset[Term] | None, reader_for: ReaderFor
) -> frozenset[Term] | None:
    """A parameter is known until words speak of it again, or of estimating more. None if nothing was said."""
    cue = cues.first("statistics.known", sentence.text)
    if not (known or cue):
        return known
    if cue and cues.has("statistics.denies", sentence.text[: cue.start()]):
        return frozenset()
    bare = [one for one in _mentions(sentence, reader_for) if one.is_bare and one.term.op == "sym"]
    said = {
        one.term
        for one in bare
        if cues.at("statistics.is-known", one.after, 0) or cues.ends_with("statistics.known-one", one.before)
    }
    said |= {THE_MEAN} if cues.has("statistics.known-mean", sentence.text) else set()
    kept = known if known and not cues.has("statistics.not-known", sentence.text) else frozenset()
    return frozenset(kept - {one.term for one in bare} | said) or (None if cue else frozenset())


def aims_in(sentence: Sentence, reader_for: ReaderFor) -> Iterator[tuple[Term, Term]]:
    """Each target after its estimator, as in "we estimate θ by X̄", or after OPEN if that is not named."""
    is_said = cues.find(("statistics.estimates", "statistics.is-estimated-by"), sentence.text)
    mentions = _mentions(sentence, reader_for) if is_said else []
    for at, (before, target, after, is_bare) in enumerate(mentions):
        following = mentions[at + 1].term if mentions[at + 1 :] else OPEN
        if is_bare and cues.is_only("statistics.is-estimated-by", after):
            yield following, target
        elif not (is_bare and cues.ends_with("statistics.estimates", before)):
            continue
        elif at and cues.is_all("statistics.as-an-estimator", before):
            yield mentions[at - 1].term, target
        elif cues.is_all("statistics.estimated-by", after):  # the estimator follows, or its bias
            yield following.args[0] if following.op == "call" else following, target
        else:
            yield OPEN, target
