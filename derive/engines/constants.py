"""Links that hold only up to a constant: antiderivatives, and "∝"."""

from __future__ import annotations

from dataclasses import replace

from derive.engines.findings import Fails, Finding, Holds, Open
from derive.engines.identities import equation, exactly
from derive.kernel.lemmas import copied, cross_multiplied, differentiated, from_lemma, varying_names
from derive.terms.build import ZERO, sub
from derive.terms.claims import Claim
from derive.terms.printer import latex
from derive.terms.walk import free_names, substitute, subterms


def antiderivatives(claim: Claim, quick: bool = False) -> Finding:
    unlimited = Open("unstated-limits", "an integral with no limits may run over the whole range; state them")
    integrals = [t for t in subterms(claim.left, claim.right) if t.op == "antiderivative"]
    slopes = differentiated(claim)
    if slopes is None or claim.sign not in "=≈" or any(t.args[1].shape for t in integrals):
        return unlimited
    finding = equation(slopes, quick)
    if isinstance(finding, Holds):
        return Holds(
            from_lemma(claim, finding.proof), "antiderivative", "both sides have the same derivative"
        )
    outside = [substitute(side, dict.fromkeys(integrals, ZERO)) for side in (claim.left, claim.right)]
    indefinite = any(integrals[0].args[1].name in free_names(side) for side in outside)
    if isinstance(finding, Fails) and indefinite and claim.sign == "=":
        return replace(finding, code="derivatives-differ", message="the derivatives of the two sides differ")
    return finding if isinstance(finding, Open) else unlimited


def proportional(claim: Claim, quick: bool = False) -> Finding:
    left, right, names = claim.left, claim.right, varying_names(claim)
    if not names & free_names(left) or not names & free_names(right):
        return Open("unstated-variable", "it is not clear which quantity varies on both sides")
    if not all(
        isinstance(exactly(Claim(side, "=", ZERO, claim.assumptions), True), Fails) for side in (left, right)
    ):
        return Open("vanishing-ratio", "a side is zero, or has no value, wherever it was tried")
    if not (lemma := cross_multiplied(claim)):
        return Open("vanishing-ratio", "the sides have different shapes, so they have no ratio")
    finding = exactly(lemma, quick)
    varying = ", ".join(map(latex, claim.varying)) or "the symbols that the sides share"
    if isinstance(finding, Holds):
        return Holds(
            from_lemma(claim, finding.proof),
            "proportional",
            f"the ratio of the sides does not depend on {varying}",
        )
    if isinstance(finding, Open):
        return finding
    if not claim.varying:
        return Open("unstated-variable", "the ratio of the sides is not constant; say which quantity varies")
    gap = sub(left, right)
    if isinstance(exactly(Claim(gap, "=", copied(gap, names), lemma.assumptions), True), Holds):
        return Open("additive-constant", "the sides differ by an added constant, and not by a factor")
    return replace(finding, code="ratio-varies", message=f"the ratio of the sides depends on {varying}")
