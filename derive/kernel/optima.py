"""The rules for an optimum. The engine has looked for a better value already, and found none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.evaluate.outcomes import Agrees
from derive.kernel.certificates import Proof
from derive.kernel.claims import sampled
from derive.kernel.seal import SEAL
from derive.terms import build as b
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import REAL
from derive.terms.term import Term
from derive.terms.walk import substitute


def maximum_proof(
    objective: Term, variables: Sequence[Term], values: Sequence[Term], assumptions: Assumptions
) -> Proof | None:
    from derive.symbolic.optima import prove_maximum

    best = objective
    for variable, value in zip(variables, values, strict=True):
        best = b.at(best, variable, value)
    agrees = isinstance(sampled(Claim(objective, "≤", best, assumptions), thorough=False), Agrees)
    method = prove_maximum(objective, variables, values, assumptions) if agrees else None
    return Proof(method, SEAL) if method else None


def same_order_proof(
    first: Term, second: Term, variables: Sequence[Term], assumptions: Assumptions
) -> Proof | None:
    """That two objectives rise and fall together, and so are best at the same values."""
    from derive.symbolic.optima import prove_same_order

    copies = {x: b.sym(f"other {x.name}", *x.args, shape=x.shape) for x in variables}
    domains = {str(copy.name): assumptions.domains.get(x.name, REAL) for x, copy in copies.items()}
    doubled = replace(assumptions, domains={**assumptions.domains, **domains})
    together = b.mul(*(b.sub(objective, substitute(objective, copies)) for objective in (first, second)))
    agrees = isinstance(sampled(Claim(together, "≥", b.ZERO, doubled), thorough=False), Agrees)
    method = prove_same_order(first, second, copies, doubled) if agrees else None
    return Proof(method, SEAL) if method else None
