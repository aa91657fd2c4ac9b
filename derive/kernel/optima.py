"""The rules for an optimum: the numbers find no better value, and calculus shows that there is none."""

from __future__ import annotations

from dataclasses import replace

from derive.evaluate.outcomes import Agrees
from derive.kernel.certificates import Proof
from derive.kernel.claims import by_rounding, proved, sampled
from derive.kernel.lemmas import copied, doubled
from derive.kernel.objectives import OPTIMA, Goal, posed
from derive.kernel.seal import SEAL
from derive.terms import build as b
from derive.terms.build import ZERO
from derive.terms.claims import Assumptions, Claim
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, unnamed


def by_best_value(claim: Claim, best: Term) -> Proof | None:
    """Each side is an optimum that is reached at this value, or else is the value to the digits shown."""
    from derive.symbolic.optima import prove_maximum

    def method_for(goal: Goal) -> str | None:
        values = values_of(goal, best)
        if not values or not _agrees(bound := none_better(goal, values)):
            return None
        return prove_maximum(goal.objective, goal.variables, values, bound.assumptions)

    goals, value = compared(claim)
    equal = Claim(best, "=", value)
    if not goals or not (goals[1:] or value is best or proved(equal) or by_rounding(equal)):
        return None
    first, *others = map(method_for, goals)
    return Proof(claim, first, SEAL) if first and all(others) else None


def by_same_order(claim: Claim) -> Proof | None:
    """Two objectives that rise and fall together are best at the same values."""
    from derive.symbolic.optima import prove_same_order

    goals = compared(claim)[0]
    if len(goals) < 2 or not _agrees(alike := rise_together(*goals)):
        return None
    copies = {x: copied(x, frozenset([x.name])) for x in goals[0].variables}
    method = prove_same_order(goals[0].objective, goals[1].objective, copies, alike.assumptions)
    return Proof(claim, method, SEAL) if method else None


def _agrees(claim: Claim) -> bool:
    return isinstance(sampled(claim, thorough=False), Agrees)


def compared(claim: Claim) -> tuple[list[Goal], Term]:
    """What each optimum among the sides maximises, and the last side. No goal if they cannot be compared."""
    first, second = sorted(map(unnamed, (claim.left, claim.right)), key=lambda side: side.op not in OPTIMA)
    goal = _goal(first, claim.assumptions) if claim.sign in "=≈" else None
    if goal and (other := _goal(second, goal.assumptions)) and other.variables == goal.variables:
        return [replace(goal, assumptions=other.assumptions), other], second
    return [goal] if goal and not contains(second, *OPTIMA) else [], second


def none_better(goal: Goal, values: list[Term]) -> Claim:
    return Claim(goal.objective, "≤", goal.at(goal.objective, values), _with_value_inside(goal, values))


def rise_together(first: Goal, second: Goal) -> Claim:
    names = frozenset(variable.name for variable in first.variables)
    changes = (b.sub(goal.objective, copied(goal.objective, names)) for goal in (first, second))
    return Claim(b.mul(*changes), "≥", ZERO, doubled(first.assumptions, names))


def _goal(term: Term, assumptions: Assumptions) -> Goal | None:
    goal = posed(term, assumptions) if term.op in OPTIMA and not contains(term.args[0], *OPTIMA) else None
    if not goal or any(
        goal.domain(variable).whole or goal.domain(variable).values for variable in goal.variables
    ):
        return None
    if any(v.name in free_names(condition) for v in goal.variables for condition in assumptions.conditions):
        return None
    return goal if term.op == "argmax" else replace(goal, objective=b.neg(goal.objective))


def values_of(goal: Goal, value: Term) -> list[Term] | None:
    """One for each variable, if the value fits them."""
    if any(variable.name in free_names(value) for variable in goal.variables):
        return None
    if len(goal.variables) == 1:
        fits = value.shape == goal.variables[0].shape
        return [value] if fits else [b.filled(value, goal.variables[0].shape)] if value is ZERO else None
    cells = [cell for row in b.rows_of(value) for cell in row] if value.op == "matrix" else []
    return cells if [cell.shape for cell in cells] == [v.shape for v in goal.variables] else None


def _with_value_inside(goal: Goal, values: list[Term]) -> Assumptions:
    """Data that put an estimate at an end of its range, or past an open one, are not what is meant."""
    conditions = [
        b.compare(value, inward if end not in goal.domain(variable) else "≠", b.num(end))
        for variable, value in zip(goal.variables, values, strict=True)
        if free_names(value) and not value.shape
        for end, inward in ((goal.domain(variable).low, ">"), (goal.domain(variable).high, "<"))
        if end is not None
    ]
    return goal.assumptions.supposing(*conditions)
