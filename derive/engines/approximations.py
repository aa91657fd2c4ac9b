"""Links with "≈" or with a remainder such as O(x^3). With free symbols they are confirmed or left open."""

from __future__ import annotations

from fractions import Fraction

from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open
from derive.engines.identities import equation
from derive.evaluate.numbers import is_closed, shown
from derive.kernel.claims import NEAR_SHARE, by_nearness, share_apart
from derive.kernel.orders import expansions, order_proof, seems_right
from derive.terms.claims import Claim
from derive.terms.decimals import figures, is_rounded

# Where no digits say how near is meant, a gap past this share fails.
FAR_SHARE = Fraction(1, 2)

_UNCONFIRMED = Open("approximation", "an approximation, with no order of error that could be confirmed")


def approximately(claim: Claim, quick: bool = False) -> Finding:
    finding = equation(claim, quick)
    if is_closed(claim.left, claim.right):
        has_digits = figures(claim.right) or is_rounded(claim.right)
        return _nearly(claim, finding) if isinstance(finding, Fails) and not has_digits else finding
    return finding if isinstance(finding, Holds) else by_orders(claim, quick)


def by_orders(claim: Claim, quick: bool = False) -> Finding:
    for expansion in expansions(claim):
        if all(map(seems_right, expansion.orders)):
            proof = None if quick else order_proof(claim, expansion)
            return Holds(proof, "expansion", expansion.words) if proof or quick else UNPROVED
    return _UNCONFIRMED


def _nearly(claim: Claim, fails: Fails) -> Finding:
    share = share_apart(claim)
    if share is not None and share <= NEAR_SHARE:
        return Holds(by_nearness(claim), "near", f"the sides differ by {shown(100 * share, 2)}%")
    return fails if share and share > FAR_SHARE else _UNCONFIRMED
