"""The sides of a claim, where the probabilities, moments or entropies that the text states fix them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive.evaluate.probability.grounding import Grounding
from derive.evaluate.probability.known import worlds_with
from derive.reading.probability.laws import Laws, events_of
from derive.reading.probability.lifting import Lifter
from derive.reading.probability.meanings import MEANINGS
from derive.reading.probability.slots import NeedsSize
from derive.symbolic.probability.stated import fixed_by
from derive.terms import probability as c
from derive.terms.claims import Claim
from derive.terms.fold import folded
from derive.terms.probability import Operator, Unmodelled
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, label_of, rewrite, subterms, unnamed


class Fixed(NamedTuple):
    sides: Sequence[Term]
    loose: bool  # it rests on a guess, so a failure shows no fault


class _Fact(NamedTuple):
    call: Term
    operator: Operator
    value: Term
    earlier: bool


def by_probabilities(written: Claim, own: Lifter) -> Fixed | None:
    stated = [fact._replace(value=folded(rewrite(fact.value, unnamed))) for fact in _numbers(own.laws)]
    stated = [fact for fact in reversed(stated) if fact.operator.kind == "mass" and fact.value.op == "num"]
    if not stated:
        return None
    lift = _lifter(written, own, stated)
    lift.notation.events.update(c.variable_of(s) for s, owner in lift.values.items() if s is owner)
    sides = [lift(written.left), lift(written.right)]
    facts = _bearing_on(sides, stated, lift)
    foreign = any(part.op == c.MASS and part.name != "p" for part in subterms(*sides))
    if not facts or foreign or any(map(c.free_values, sides)):
        return None
    variables = c.variables_in(*sides, *facts)
    model = own.laws.model({v: v for v in variables}, frozenset(lift.found.events), False)
    numbers = [(probability, fact.value.number) for probability, fact in facts.items()]
    for binary in (False, True):
        with suppress(Unmodelled):
            worlds = worlds_with(numbers, sides, model, binary=binary)
            first, second = ([Grounding(world).term(side, {}) for side in sides] for world in worlds)
            if first == second:
                # After P(X = 0), a value for P(X = 1) may be the next of a longer list.
                listing = binary and any(_are_alike(label_of(written.left), fact.call) for fact in stated)
                return Fixed(first, listing or any(fact.earlier for fact in facts.values()))
    return None


def by_values(written: Claim, own: Lifter, model: Model) -> Fixed | None:
    stated = [fact for fact in _numbers(own.laws) if fact.operator.kind != "mass"]
    sides = [own(written.left), own(written.right)]
    if not stated or written.sign == "∝" or any(part.shape for part in subterms(*sides)):
        return None
    if not (facts := _bearing_on(sides, stated, _lifter(written, own, stated))):
        return None
    wider = own.laws.model({v: v for v in c.variables_in(*sides, *facts)}, model.events, model.continuous)
    values = [(quantity, fact.value) for quantity, fact in facts.items()]
    fixed = fixed_by(values, sides, replace(wider, follows=model.follows))
    return Fixed(fixed, any(fact.earlier for fact in facts.values()))


def _numbers(laws: Laws) -> list[_Fact]:
    """The quantities whose values are plain arithmetic, the latest first."""
    facts: dict[Term, _Fact] = {}
    for law in laws.of("fact"):
        call, value = label_of(law.args[0]), rewrite(law.args[1], _without_label)
        if (operator := c.operator_of(call)) and not free_names(value) and not contains(value, "call"):
            facts.setdefault(call, _Fact(call, operator, value, law.name == "earlier"))
    return list(facts.values())


def _without_label(term: Term) -> Term:
    return term.args[1] if term.op == "named" else term


def _lifter(written: Claim, own: Lifter, facts: list[_Fact]) -> Lifter:
    calls = {**own.calls, **{fact.call: fact.operator for fact in facts}}
    return Lifter(MEANINGS, (written.left, written.right), calls, own.laws, own.base, defined=False)


def _bearing_on(sides: list[Term], facts: list[_Fact], lift: Lifter) -> dict[Term, _Fact]:
    """By their lifted quantities, those at most two steps away from the variables of the sides."""
    lifted: dict[Term, _Fact] = {}
    for fact in facts:
        with suppress(Unmodelled, NeedsSize):
            lifted.setdefault(lift(fact.call), fact)
    variables = set(c.variables_in(*sides))
    for events in map(events_of, lift.laws.of("exclusive")):
        variables.update(events if variables.intersection(events) else ())
    for _ in range(2):
        tied = {term: fact for term, fact in lifted.items() if variables.intersection(c.variables_in(term))}
        variables.update(c.variables_in(*tied))
    return tied


def _are_alike(first: Term, second: Term) -> bool:
    """Whether two probabilities differ in nothing but one argument."""
    same_form = first.name == second.name and len(first.args) == len(second.args)
    return same_form and sum(a is not z for a, z in zip(first.args, second.args, strict=True)) == 1
