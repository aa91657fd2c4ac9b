"""The deciders for any link: those about probability are decided here, and all others as ever.

The modules that do the work are imported by the first link that needs them.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from derive.engines import decide as ordinary
from derive.engines.budget import decided, quickly
from derive.engines.findings import Fails, Finding, Holds, Repair
from derive.terms.claims import Assumptions, Claim
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.work import Meter, meter

if TYPE_CHECKING:
    from derive.engines.probability.examination import Examined


def _examined(claim: Claim, *, quick: bool) -> Examined | None:
    if not operators(claim.left, claim.right):
        return None
    return _remembered(_Question(claim, quick, meter()))


@dataclass(frozen=True)
class _Question:
    claim: Claim
    quick: bool
    link: Meter  # an answer depends on the work that was left, so no other link may use it

    def __hash__(self) -> int:
        return hash((self.claim.left, self.claim.right))


# A link that fails is decided, asked whether it was understood, mended and explained, one after the other.
@lru_cache(maxsize=16)
def _remembered(question: _Question) -> Examined | None:
    from derive.engines.probability.examination import examine

    return examine(question.claim, question.quick)


def decide(claim: Claim) -> Finding:
    def decision() -> Finding:
        examined = _examined(claim, quick=False)
        return examined.finding if examined else ordinary.decide(claim)

    return decided(decision)


def holds_numerically(claim: Claim) -> bool:
    def check() -> bool:
        examined = _examined(claim, quick=True)
        return isinstance(examined.finding, Holds) if examined else ordinary.holds_numerically(claim)

    return quickly(check, False)


def diagnose(claim: Claim, fails: Fails) -> Fails:
    if not (examined := _examined(claim, quick=False)):
        return ordinary.diagnose(claim, fails)
    from derive.engines.probability.explanation import explained

    return explained(examined, fails)


def find_repairs(claim: Claim) -> tuple[Repair, ...]:
    if not (examined := _examined(claim, quick=False)):
        from derive.engines.repairs import search as repairs

        return repairs.find_repairs(claim)
    from derive.engines.repairs.probability import find_mendings

    return find_mendings(claim, examined)


def is_understood(claim: Claim) -> bool:
    """Whether the laws fix both sides, or both speak of the same variables. Such a link defines nothing."""
    if not (examined := _examined(claim, quick=False)):
        return False
    from derive.engines.probability import explanation

    return explanation.is_understood(examined)


def closed_form(term: Term, assumptions: Assumptions) -> Term | None:
    """An ordinary term with the same value, if a table, stated probabilities or named distributions fix it.

    It is not simplified. An entropy is in the stated unit, or else in bits.
    """
    from derive.engines.probability.examination import fixed_value

    return fixed_value(term, assumptions)
