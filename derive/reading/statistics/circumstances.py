"""A law that is stated for one circumstance says nothing of a line that its words put in another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.facts import Extent, Facts, Law, Said, Setting
from derive.reading.probability.spots import states_a_law
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.figures import in_digits
from derive.reading.statistics.names import spelling
from derive.terms.probability import operator_of
from derive.terms.walk import free_names

# By variable, the words before and after its law
Stated = dict[str, tuple[str, str]]
# The cue in the sentence of a law, and the one that leaves it
_OPPOSITES = {"prior": "posterior", "under-null": "under-alternative"}


def circumstances_in(sentence: Sentence, stated: Stated, facts: Facts, read: ReaderFor) -> Iterator[Said]:
    """The words with which each variable got its law, and the laws that this sentence leaves behind."""
    is_named = cues.has("probability.family", sentence.text)
    if not (stated or is_named or any(map(states_a_law, sentence.chains))):
        return
    heads = [(one, next(terms_in(one.chain, read))) for one in sentence.statements()]
    anew: Stated = {}
    words = _words(sentence, read)
    for place, (one, head) in enumerate(heads, 1):
        if head.op == "sym" and (states_a_law(one.chain) or (is_named and not one.chain.signs)):
            anew[head.name] = "".join(words[:place]), "".join(words[place:])
        elif one.chain.signs and operator_of(head) and "|" not in head.name + head.args[0].name:
            kept = {name: stated[name] for name in free_names(head) if name in stated and name not in anew}
            yield from _doubts(kept, one.lead, facts)
    if anew:
        yield Said(Setting("circumstances", stated | anew))


def _words(sentence: Sentence, read: ReaderFor) -> list[str]:
    """Up to each formula, and after the last. The H_0 of "under H_0" counts as a word."""
    names = [("" if x.signs else spelling(next(terms_in(x, read)))) + cues.FORMULA for x in sentence.chains]
    return [text + name for text, name in zip(sentence.text.split(cues.FORMULA), [*names, ""], strict=True)]


def null_in(sentence: Sentence, read: ReaderFor) -> bool | None:
    """Whether what follows is under the null hypothesis, if the sentence says."""
    if not cues.has("statistics.may-be-under", sentence.text):
        return None
    text = "".join(_words(sentence, read))
    is_under = cues.has("statistics.null-holds", text)
    return is_under if is_under or cues.has("statistics.null-is-lifted", text) else None


def _doubts(stated: Stated, lead: str, facts: Facts) -> Iterator[Said]:
    for law in (one for one in facts.sure.laws if one.op == "probability.follows"):
        words = stated.get(law.args[0].name, ("", ""))
        left = [cue for cue in _OPPOSITES if _leaves(cue, words, lead)]
        if left or (law.name == "Poisson" and _is_another_period(" ".join(words), lead)):
            yield Said(Law(law), Extent.SENTENCE, sure=False)
            yield Said(Setting("updated", "prior" in left), Extent.SENTENCE)


def _leaves(cue: str, stated: tuple[str, str], lead: str) -> bool:
    """Of two opposite cues, the nearer counts."""
    own, other = f"statistics.{cue}", f"statistics.{_OPPOSITES[cue]}"
    before, after, here = (cues.find((own, other), text) for text in (*stated, lead))
    first, last = before[-1:] or after[:1], here[-1:]
    return bool(first and last) and cues.has(own, first[0][0]) and cues.has(other, last[0][0])


def _is_another_period(stated: str, lead: str) -> bool:
    """A count in two hours is not that in one."""
    own, named = ({*_periods(text)} for text in (stated, lead))
    return bool(own and named) and own.isdisjoint(named)


def _periods(text: str) -> Iterator[tuple[str, str]]:
    for found in cues.find("statistics.period", in_digits(text)):
        yield "".join(re.findall(r"[\d.]+", found[0])) or "1", re.split("[ -]", found[0])[-1].rstrip("s")
