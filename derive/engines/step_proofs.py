"""What the symbolic back end can show about a step. It is asked only once the numbers have no objection."""

from __future__ import annotations

from derive.engines.conditions import Step, atoms, branches, residual
from derive.engines.findings import Holds
from derive.engines.identities import equation
from derive.terms.build import ZERO, at, div, neg
from derive.terms.claims import Assumptions, Claim
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, substitute

_STRICT = ("lt", "gt")


def by_factor(step: Step) -> str | None:
    """The reason why two comparisons are equivalent, if their residuals differ by a fitting factor."""
    from derive.symbolic.prove import nonzero_ratio, prove

    first, second = step.premise, step.conclusion
    top, bottom = [neg(residual(a)) if a.op in ("lt", "le") else residual(a) for a in (first, second)]
    if top.shape != bottom.shape or not nonzero_ratio(top, bottom, step.assumptions):
        return None
    if first.op in ("eq", "ne") or second.op in ("eq", "ne"):
        return "the same equation, up to a factor that is never 0" if first.op == second.op else None
    if (first.op in _STRICT) != (second.op in _STRICT):
        return None
    positive = prove(Claim(div(top, bottom), ">", ZERO, step.assumptions))
    return "the same inequality, up to a positive factor" if positive else None


def by_exact_solutions(step: Step, unknown: Term, finding: Holds) -> bool:
    """Whether what the numbers found follows from solving the equations exactly."""
    conditions = (step.premise, step.conclusion)
    if any(atom.op != "eq" for atom in step.atoms) or any(
        len(b) > 1 for c in conditions for b in branches(c)
    ):
        return False
    if finding.code == "loses-solution":
        return _all_roots_satisfy(step.conclusion, step.premise, unknown, step.assumptions)
    directions = [conditions, conditions[::-1]][: 1 + step.both_ways]
    return all(_all_roots_satisfy(first, second, unknown, step.assumptions) for first, second in directions)


def _all_roots_satisfy(first: Term, second: Term, unknown: Term, assumptions: Assumptions) -> bool:
    from derive.symbolic.solve import solve

    def satisfies(value: Term, atom: Term) -> bool:
        left, right = (_at(side, unknown, value) for side in atom.args)
        finding = equation(Claim(left, "=", right, assumptions))
        return isinstance(finding, Holds) and finding.proved

    solved = [solve(atom.args[0], atom.args[1], unknown, assumptions) for atom in atoms(first)]
    values = [value for solutions in solved for value in solutions.values]
    if not values or not all(solutions.complete for solutions in solved):
        return False
    return all(any(satisfies(value, atom) for atom in atoms(second)) for value in values)


def _at(term: Term, unknown: Term, value: Term) -> Term:
    if unknown.name not in free_names(term):
        return term
    is_plain = not unknown.args and not contains(term, "diff")
    return substitute(term, {unknown: value}) if is_plain else at(term, unknown, value)
