"""A law that is stated for one circumstance says nothing of a line that its words put in another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.notation.syntax import Chain
from derive.reading.facts import Extent, Facts, Law, Said, Setting
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor
from derive.reading.statistics.figures import in_digits
from derive.reading.statistics.names import spelling
from derive.reading.written.nodes import Unread
from derive.terms.build import ZERO
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import free_names

# By variable, the words before and after its law
Stated = dict[str, tuple[str, str]]
# The cue in the sentence of a law, and the one that leaves it
_OPPOSITES = {"prior": "posterior", "under-null": "under-alternative"}


def circumstances_in(
    sentence: Sentence, stated: Stated, facts: Facts, reader_for: ReaderFor
) -> Iterator[Said]:
    """The words with which each variable got its law, and the laws that this sentence leaves behind."""
    signs = {sign.text for chain in sentence.chains for sign in chain.signs}
    states_a_law = "∼" in signs or cues.has("probability.family", sentence.text)
    if not (states_a_law or stated):
        return
    heads = [(one, _head(one.chain, reader_for)) for one in sentence.statements()]
    # The H_0 of "under H_0" counts as a word.
    names = ((not one.chain.signs and spelling(head)) or cues.FORMULA for one, head in heads)
    words, anew = (
        [
            next(names) if part == cues.FORMULA else part
            for part in re.split(f"({cues.FORMULA})", sentence.text)
        ],
        {},
    )
    for place, (one, head) in enumerate(heads):
        if states_a_law and head.op == "sym" and [sign.text for sign in one.chain.signs] in ([], ["∼"]):
            anew[head.name] = "".join(words[: 2 * place + 1]), "".join(words[2 * place + 2 :])
        elif one.chain.signs and operator_of(head) and "|" not in head.name + head.args[0].name:
            kept = {name: stated[name] for name in free_names(head) if name in stated and name not in anew}
            yield from _doubts(kept, one.lead, facts)
    yield from [Said(Setting("circumstances", stated | anew))] * bool(anew)


def _head(chain: Chain, reader_for: ReaderFor) -> Term:
    with suppress(Unread):
        if first := chain.members[0]:
            return reader_for(chain).term(first)
    return ZERO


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
    own, named = (
        {
            (*(re.findall(r"[\d.]+|half", found[0]) or ["1"]), re.split("[ -]", found[0])[-1].rstrip("s"))
            for found in cues.find("statistics.period", in_digits(text))
        }
        for text in (stated, lead)
    )
    return bool(own and named) and own.isdisjoint(named)
