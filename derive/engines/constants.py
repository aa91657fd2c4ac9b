"""Links that hold only up to a constant: antiderivatives, and "∝"."""

from __future__ import annotations

from dataclasses import replace

from derive.engines.findings import Fails, Finding, Holds, Open
from derive.engines.identities import equation, exactly
from derive.terms.build import ZERO, diff, div, matmul, mul, sub, trace, transpose
from derive.terms.claims import Assumptions, Claim
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, substitute, subterms, unnamed


class _NotLinear(Exception):
    """An antiderivative stands where differentiating would not remove it."""


def differentiated(claim: Claim) -> Claim | None:
    """The claim about the derivatives of both sides, taken until no antiderivative is left."""
    while integrals := [t for t in subterms(claim.left, claim.right) if t.op == "antiderivative"]:
        try:
            left, right = (_under_diff(side, integrals[0].args[1]) for side in (claim.left, claim.right))
        except _NotLinear:
            return None
        claim = replace(claim, left=left, right=right)
    return claim


def _under_diff(term: Term, variable: Term) -> Term:
    """Moves `diff` inside by linearity alone, and leaves each back end to differentiate for itself."""
    if not contains(term, "antiderivative"):
        return diff(term, variable)
    term = unnamed(term)
    if term.op == "antiderivative" and term.args[1] is variable:
        return term.args[0]
    if term.op in ("add", "neg"):
        return term.with_args(tuple(_under_diff(arg, variable) for arg in term.args))
    moving = [
        place
        for place, arg in enumerate(term.args)
        if variable.name in free_names(arg) or contains(arg, "antiderivative")
    ]
    if (term.op == "mul" and len(moving) == 1) or (term.op in ("div", "sum") and moving == [0]):
        args = (_under_diff(arg, variable) if place in moving else arg for place, arg in enumerate(term.args))
        return term.with_args(tuple(args))
    raise _NotLinear


def antiderivatives(claim: Claim, quick: bool = False) -> Finding:
    unlimited = Open("unstated-limits", "an integral with no limits may run over the whole range; state them")
    integrals = [t for t in subterms(claim.left, claim.right) if t.op == "antiderivative"]
    slopes = differentiated(claim)
    if slopes is None or claim.sign not in "=≈" or any(t.args[1].shape for t in integrals):
        return unlimited
    finding = equation(slopes, quick)
    if isinstance(finding, Holds):
        return replace(finding, code="antiderivative", message="both sides have the same derivative")
    outside = [substitute(side, dict.fromkeys(integrals, ZERO)) for side in (claim.left, claim.right)]
    indefinite = any(integrals[0].args[1].name in free_names(side) for side in outside)
    if isinstance(finding, Fails) and indefinite and claim.sign == "=":
        return replace(finding, code="derivatives-differ", message="the derivatives of the two sides differ")
    return finding if isinstance(finding, Open) else unlimited


def proportional(claim: Claim, quick: bool = False) -> Finding:
    left, right = claim.left, claim.right
    stated = frozenset().union(*(free_names(symbol) for symbol in claim.varying))
    sizes = frozenset().union(*(free_names(size) for t in subterms(left, right) for size in t.shape))
    names = (stated or free_names(left) & free_names(right)) - sizes
    if not names & free_names(left) or not names & free_names(right):
        return Open("unstated-variable", "it is not clear which quantity varies on both sides")
    if not all(
        isinstance(exactly(Claim(side, "=", ZERO, claim.assumptions), True), Fails) for side in (left, right)
    ):
        return Open("vanishing-ratio", "a side is zero, or has no value, wherever it was tried")
    assumptions = _doubled(claim.assumptions, names)
    moved_left, moved_right = _copied(left, names), _copied(right, names)
    if left.shape or right.shape:
        if left.shape != right.shape:
            return Open("vanishing-ratio", "the sides have different shapes, so they have no ratio")
        ratio = div(
            trace(matmul(transpose(moved_left), moved_right)),
            trace(matmul(transpose(moved_right), moved_right)),
        )
        if not stated:
            ratio = div(trace(matmul(transpose(left), right)), trace(matmul(transpose(right), right)))
        finding = exactly(Claim(left, "=", mul(ratio, right), assumptions), quick)
    else:
        finding = exactly(Claim(mul(left, moved_right), "=", mul(moved_left, right), assumptions), quick)
    varying = ", ".join(map(latex, claim.varying)) or "the symbols that the sides share"
    if isinstance(finding, Holds):
        return Holds(finding.proof, "proportional", f"the ratio of the sides does not depend on {varying}")
    if isinstance(finding, Open):
        return finding
    if not stated:
        return Open("unstated-variable", "the ratio of the sides is not constant; say which quantity varies")
    if isinstance(
        exactly(Claim(sub(left, right), "=", sub(moved_left, moved_right), assumptions), True), Holds
    ):
        return Open("additive-constant", "the sides differ by an added constant, and not by a factor")
    return replace(finding, code="ratio-varies", message=f"the ratio of the sides depends on {varying}")


def _copy_of(name: str) -> str:
    return rf"\check{{{name}}}"


def _copied(term: Term, names: frozenset[str]) -> Term:
    """The term at a second, independent value of each of the names."""

    def copy(part: Term) -> Term:
        renamed = part.op == "sym" and part.name in names
        return Term("sym", part.args, _copy_of(part.name), part.shape) if renamed else part

    return rewrite(term, copy)


def _doubled(assumptions: Assumptions, names: frozenset[str]) -> Assumptions:
    domains, properties = assumptions.domains, assumptions.properties
    conditions = (
        *assumptions.conditions,
        *(_copied(condition, names) for condition in assumptions.conditions),
    )
    return replace(
        assumptions,
        domains={**domains, **{_copy_of(name): domains[name] for name in domains if name in names}},
        properties={
            **properties,
            **{_copy_of(name): properties[name] for name in properties if name in names},
        },
        conditions=tuple(dict.fromkeys(conditions)),
    )
