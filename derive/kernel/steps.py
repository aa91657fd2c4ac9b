"""The rules for a step from one condition to another."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import starmap

from derive.evaluate.compare import compare_at
from derive.evaluate.outcomes import Agrees, Differs
from derive.evaluate.point import Point
from derive.evaluate.points import evaluate
from derive.kernel.arguments import entailed
from derive.kernel.certificates import Proof, Witness
from derive.kernel.claims import admits, by_rounding, proved
from derive.kernel.conditions import Step, atoms, branches, claim_of
from derive.kernel.seal import SEAL
from derive.terms.build import ONE, ZERO, at, div, neg, sub
from derive.terms.claims import Assumptions, Claim, Hypothesis
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, substitute

_STRICT = ("lt", "gt")


def by_factor(step: Step, points: Callable[[], Iterable[Point]]) -> Proof | None:
    """Two comparisons are equivalent if, with all terms on one side, they differ by a fitting factor.

    The conclusion must also be true at the points, which satisfy the premise.
    """
    method = _factor(step.premise, step.conclusion, step.assumptions)
    conclusion = claim_of(step.conclusion, step.assumptions)
    kinds = {type(compare_at(conclusion, point)) for point in (points() if method else ())}
    return Proof(step, method, SEAL) if method and Agrees in kinds and Differs not in kinds else None


def _factor(first: Term, second: Term, assumptions: Assumptions) -> str | None:
    from derive.symbolic.prove import nonzero_ratio, prove

    top, bottom = [neg(sub(*a.args)) if a.op in ("lt", "le") else sub(*a.args) for a in (first, second)]
    if top.shape != bottom.shape or not nonzero_ratio(top, bottom, assumptions):
        return None
    if first.op in ("eq", "ne") or second.op in ("eq", "ne"):
        return "the same equation, up to a factor that is never 0" if first.op == second.op else None
    if (first.op in _STRICT) != (second.op in _STRICT):
        return None
    positive = prove(Claim(div(top, bottom), ">", ZERO, assumptions))
    return "the same inequality, up to a positive factor" if positive else None


def by_roots(step: Step, unknown: Term) -> Proof | None:
    """Every root of any of the premises, found exactly, is proved to satisfy one of the conclusions."""
    from derive.symbolic.solve import solve

    def satisfies(value: Term, equation: Term) -> bool:
        left, right = (_at(side, unknown, value) for side in equation.args)
        claim = Claim(left, "=", right, step.assumptions)
        return bool(proved(claim) or by_rounding(claim))

    def implies(first: Term, second: Term) -> bool:
        solved = [solve(one.args[0], one.args[1], unknown, step.assumptions) for one in atoms(first)]
        values = [value for solutions in solved for value in solutions.values]
        complete = bool(values) and all(solutions.complete for solutions in solved)
        return complete and all(any(satisfies(value, one) for one in atoms(second)) for value in values)

    alternatives = branches(step.premise) + branches(step.conclusion)
    single = all([one.op for one in alternative] == ["eq"] for alternative in alternatives)
    return Proof(step, "exact solutions", SEAL) if single and all(starmap(implies, step.directions)) else None


def by_arithmetic(step: Step) -> Proof | None:
    """Wherever both are real. A conclusion that needs no premise is no step."""

    def implies(first: Term, second: Term) -> bool:
        found = entailed(Claim(second, "=", ONE, step.assumptions), [Hypothesis(first)])
        return found is not None and bool(found.hypotheses)

    return Proof(step, "real arithmetic", SEAL) if all(starmap(implies, step.directions)) else None


def _at(term: Term, unknown: Term, value: Term) -> Term:
    if unknown.name not in free_names(term):
        return term
    is_plain = not unknown.args and not contains(term, "diff")
    return substitute(term, {unknown: value}) if is_plain else at(term, unknown, value)


def separating(met: Term, unmet: Term, assumptions: Assumptions, point: Point) -> Witness | None:
    """Checks that the point satisfies one condition, and that the other is false or has no value there."""
    if truth_at(met, point) and not truth_at(unmet, point) and admits(point):
        claim = Claim(unmet, "≠", ZERO, assumptions)  # as a value, a condition is 0 where it is false
        point = point.changed({})
        for condition in (met, unmet):
            evaluate(condition, point)  # a point shows the values that were read
        return Witness(claim, None, point.shown(), SEAL)
    return None


def truth_at(condition: Term, point: Point) -> bool | None:
    """None where it turns on a comparison that has no value."""
    return truth(condition, lambda comparison: _holds_at(comparison, point))


def truth(condition: Term, of_comparison: Callable[[Term], bool | None]) -> bool | None:
    if condition.op not in ("and", "or", "not"):
        return of_comparison(condition)
    truths = [truth(part, of_comparison) for part in condition.args]
    deciding = condition.op == "or"
    value = deciding if deciding in truths else None if None in truths else not deciding
    return not value if condition.op == "not" and value is not None else value


def _holds_at(comparison: Term, point: Point) -> bool | None:
    equal = compare_at(Claim(comparison.args[0], "=", comparison.args[1]), point)
    if isinstance(equal, Agrees):
        return comparison.op in ("eq", "le", "ge")
    if not isinstance(equal, Differs):
        return None
    if comparison.op in ("eq", "ne"):
        return comparison.op == "ne"
    return isinstance(compare_at(claim_of(comparison, Assumptions()), point), Agrees)
