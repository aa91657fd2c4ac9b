"""Decides one reading of a link. A failure is cheap: `diagnose` explains the few that a user will see.

The modules for probability are imported by the first claim that needs them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.engines import algebra, diagnosis
from derive.engines.budget import decided, quickly
from derive.engines.findings import Fails, Finding, Holds
from derive.engines.questions import question
from derive.terms.claims import Claim
from derive.terms.probability import operators

if TYPE_CHECKING:
    from derive.engines.probability.examination import Examined


@question
def decide(claim: Claim) -> Finding:
    return decided(lambda: _finding(claim, quick=False))


@question
def holds_numerically(claim: Claim) -> bool:
    """At a few points, with no proof: enough to choose between readings, never to confirm one."""
    return quickly(lambda: isinstance(_finding(claim, quick=True), Holds), False)


@question
def diagnose(claim: Claim, fails: Fails) -> Fails:
    """The failure with a simple counterexample, and with the unstated fact that would excuse it, if any."""
    if not (examined := as_probability(claim)):
        return diagnosis.diagnose(claim, fails)
    from derive.engines.probability.explanation import explained

    return explained(examined, fails)


@question
def is_understood(claim: Claim) -> bool:
    """Whether the laws of probability fix both sides, or both speak of the same random variables."""
    if not (examined := as_probability(claim)):
        return False
    from derive.engines.probability import explanation

    return explanation.is_understood(examined)


def as_probability(claim: Claim, *, quick: bool = False) -> Examined | None:
    """None if the claim holds no probability."""
    if not operators(claim.left, claim.right):
        return None
    from derive.engines.probability.examination import remembered

    return remembered(claim, quick)


def _finding(claim: Claim, *, quick: bool) -> Finding:
    examined = as_probability(claim, quick=quick)
    return examined.finding if examined else algebra.finding(claim, quick)
