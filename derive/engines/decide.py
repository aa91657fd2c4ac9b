"""Decides one reading of a link. A failure is cheap: `diagnose` explains the few that a user will see."""

from __future__ import annotations

from derive.engines.approximations import approximately, remainders, with_remainder
from derive.engines.budget import decided, quickly
from derive.engines.constants import antiderivatives, proportional
from derive.engines.diagnosis import diagnose
from derive.engines.findings import Finding, Holds
from derive.engines.identities import Decider, equation, inequality, unequal
from derive.engines.optimum import has_optimum, optimum
from derive.terms.claims import Claim
from derive.terms.walk import contains

__all__ = ["decide", "diagnose", "holds_numerically"]

_DECIDERS: dict[str, Decider] = {
    "=": equation,
    "≈": approximately,
    "≠": unequal,
    "∝": proportional,
    **dict.fromkeys("<≤>≥", inequality),
}


def decide(claim: Claim) -> Finding:
    return decided(lambda: _decider(claim)(claim, False))


def holds_numerically(claim: Claim) -> bool:
    """At a few points, with no proof: enough to choose between readings, never to confirm one."""
    return quickly(lambda: isinstance(_decider(claim)(claim, True), Holds), False)


def _decider(claim: Claim) -> Decider:
    if has_optimum(claim):
        return optimum
    if contains(claim.left, "antiderivative") or contains(claim.right, "antiderivative"):
        return antiderivatives
    return with_remainder if remainders(claim) else _DECIDERS[claim.sign]
