"""What the symbolic back end can show about a step. It is asked only once the numbers have no objection."""

from __future__ import annotations

from derive.terms.build import ZERO, div, neg
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.verify.conditions import Step, residual
from derive.verify.findings import Holds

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
    return False
