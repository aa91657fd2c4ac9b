"""Decides a claim in which every function is an ordinary one, and nothing is random."""

from __future__ import annotations

from derive.engines.approximations import approximately, by_orders
from derive.engines.budget import decided, quickly
from derive.engines.constants import antiderivatives, proportional
from derive.engines.domains import undefined_part
from derive.engines.findings import Finding, Holds, about
from derive.engines.identities import Decider, equation, inequality, unequal
from derive.engines.optimum import has_optimum, optimum
from derive.engines.questions import question
from derive.kernel.orders import remainders
from derive.terms.claims import Claim
from derive.terms.walk import contains

_DECIDERS: dict[str, Decider] = {
    "=": equation,
    "≈": approximately,
    "≠": unequal,
    "∝": proportional,
    **dict.fromkeys("<≤>≥", inequality),
}


@question
def decide(claim: Claim) -> Finding:
    return decided(lambda: finding(claim, False))


@question
def holds_numerically(claim: Claim) -> bool:
    return quickly(lambda: isinstance(finding(claim, True), Holds), False)


def finding(claim: Claim, quick: bool) -> Finding:
    return about(claim, _by_kind(claim, quick))


def _by_kind(claim: Claim, quick: bool) -> Finding:
    if has_optimum(claim):
        return optimum(claim, quick)
    if contains(claim.left, "antiderivative") or contains(claim.right, "antiderivative"):
        return antiderivatives(claim, quick)
    if remainders(claim):
        return by_orders(claim, quick)
    found = _DECIDERS[claim.sign](claim, quick)
    everywhere = isinstance(found, Holds) and not quick and claim.sign in "=<≤>≥"
    return (undefined_part(claim) or found) if everywhere else found
