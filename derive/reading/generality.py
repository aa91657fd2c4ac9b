"""For which values of its symbols a stated comparison holds."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from derive.notation.trees import listed
from derive.reading.definitions import meanings
from derive.reading.facts import Facts, Premise
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.resolve.assumptions import within
from derive.reading.resolve.matching import offset
from derive.reading.written.stems import stem_of
from derive.terms import build as b
from derive.terms.names import letters_in
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms

_FAR = 10**100
_LIST = re.compile(rf"(?:\s*(?:\w+ ){{0,2}}{cues.FORMULA}\s*,?)+")


@dataclass(frozen=True)
class Reach:
    """What the words of a sentence say of all its comparisons."""

    for_all: frozenset[str] = frozenset()  # the names after "for all"
    is_limited: bool = False  # to some values, or to those that words describe
    is_certain: bool = True  # as against "with high probability"


def reach_of(sentence: Sentence) -> Reach:
    text, names = sentence.text, set[str]()
    for cue in cues.find("for-all", text):
        formulas = _LIST.match(text, cue.end())
        first = text.count(cues.FORMULA, 0, cue.end())
        for chain in sentence.chains[first : first + (formulas[0].count(cues.FORMULA) if formulas else 0)]:
            subjects = (item for member in chain.members[:2] if member for item in listed(member))
            names.update(
                filter(None, map(stem_of, subjects))
                if not chain.display or not chain.signs or chain.signs[0].text == "∈"
                else ()
            )
    is_limited = cues.has("for-certain", text) or (cues.has("for-some", text) and not names)
    return Reach(frozenset(names), is_limited, not cues.has("with-probability", text))


def free_indices(facts: Facts, term: Term) -> frozenset[Term]:
    """The indices of its families, less those that the text has singled out. A capital is a last index."""
    indices = [index for part in subterms(term) if part.op == "sym" for index in free_symbols(*part.args)]
    return frozenset(
        index
        for index in indices
        if index.name in free_names(term)
        and index.name.letter == index.name
        and not (index.name.is_capital or meanings(facts.sure, index) or index.name in facts.described_here)
    )


def premise_of(facts: Facts, term: Term, reach: Reach, *, at_any_index: bool = True) -> Premise:
    named = (symbol for symbol in free_symbols(term) if symbol.name in reach.for_all and not symbol.args)
    general = frozenset(named).union(free_indices(facts, term) if at_any_index else ())
    # The k of `E_{s ∼ d_k}` is a part of that name, and would not move with the others.
    scripts = (script for part in subterms(term) for script in (*part.name.subscript, part.name.superscript))
    fixed = letters_in(" ".join(scripts))
    general = frozenset(one for one in general if not reach.is_limited and one.name not in fixed)
    limits = (limit for symbol in sorted(general, key=lambda s: s.name) for limit in _limits(facts, symbol))
    return Premise(term, general, 0, limits=tuple(dict.fromkeys(limits)), is_certain=reach.is_certain)


def _limits(facts: Facts, symbol: Term) -> Iterator[Term]:
    scope = facts.sure
    if domain := scope.domains.get(symbol.name):
        yield from within(symbol, domain)
    if ends := scope.ranges.get(symbol.name):
        yield from (b.compare(symbol, "≥", ends[0]), b.compare(symbol, "≤", ends[1]))
    yield from (
        term
        for term in scope.conditions
        if symbol in term.args
        and not any(p.op == "call" or (p.op == "sym" and p.args) for p in subterms(term))
    )


def unmet_limits(premise: Premise, values: Mapping[Term, Term], ranges: Mapping[Term, Term]) -> list[Term]:
    """Those that do not plainly hold at these values. `ranges` has the sum that binds each index."""
    unmet = []
    for limit in premise.limits:
        there = substitute(limit, values)
        folds = [fold for index, fold in ranges.items() if index.name in free_names(there)]
        ends = [substitute(there, {fold.args[1]: end}) for fold in folds[:1] for end in fold.args[2:]]
        if not (all(map(_is_plain, ends)) if ends else there is limit or _is_plain(there)):
            unmet.append(there)
    return unmet


def holds_from(
    premise: Premise, values: Mapping[Term, Term], index: Term, first: Term, last: Fraction | None
) -> bool:
    """Whether an instance holds at the first value of an index, and at each step up to the last."""
    limits = [substitute(limit, values) for limit in premise.limits]
    numeric = [limit for limit in limits if free_names(limit) == {index.name}]
    final = b.num(_FAR if last is None else last - 1)
    ends = [(limit, first) for limit in limits] + [(limit, final) for limit in numeric]
    return all(_is_plain(substitute(limit, {index: end})) for limit, end in ends)


def _is_plain(limit: Term) -> bool:
    """By its numbers, or by custom: a step comes at or after the first, and no later than the last."""
    if limit.op not in ("lt", "le", "gt", "ge"):
        return False
    small, large = limit.args if limit.op in ("lt", "le") else limit.args[::-1]
    (low, below), (high, above) = offset(small), offset(large)
    if low is high:
        return below < above or (below == above and limit.op in ("le", "ge"))
    is_step = [
        side.op == "sym" and len(side.name) == 1 and side.name.lower() in "hijklmnst" for side in (low, high)
    ]
    if high is b.ZERO:
        return low.op == "const"
    if low is b.ZERO:
        return (is_step[1] or high.op == "const") and below <= 1
    return (is_step[0] and low.name.islower() and low.name not in "mn" and is_step[1]) or "const" in (
        low.op,
        high.op,
    )
