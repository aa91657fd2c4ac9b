"""The rules for one claim. The symbolic back end is imported only once the numbers have no objection."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from derive.evaluate.compare import compare, compare_at
from derive.evaluate.enclosure import Bounds, enclose
from derive.evaluate.matrices import entries
from derive.evaluate.outcomes import Agrees, Differs, Undecided
from derive.evaluate.point import Point
from derive.evaluate.space import Space
from derive.kernel.certificates import Proof, Witness
from derive.kernel.seal import SEAL
from derive.terms.build import COMPARISONS, sub
from derive.terms.claims import Claim
from derive.terms.work import Exhausted, share

Checked = Proof | Witness | Agrees | Undecided

# Most false bounds show within this much work, which spares the search for a proof.
GLANCE_STEPS = 3_000
EXACT_ARITHMETIC = "exact arithmetic"
SIGNS = {op: sign for sign, op in COMPARISONS.items()}
# A quick comparison searches as hard for its first point as a thorough one.
_NO_POINT = ("nowhere-real", "unsampled-condition")
_DISAGREE = Undecided("back-ends-disagree", "a proof was found, yet the numbers differ; please report this")


def sampled(claim: Claim, *, thorough: bool) -> Checked:
    """By numbers alone, which prove only what has no symbols and is rational."""
    outcome = compare(claim, thorough=thorough)
    if isinstance(outcome, Differs):
        return Witness(claim, outcome, {}, SEAL)
    return Proof(EXACT_ARITHMETIC, SEAL) if isinstance(outcome, Agrees) and outcome.exact else outcome


def checked(claim: Claim) -> Checked:
    """A normal form proves only what the numbers agree with. Without one they must be thorough."""
    first = sampled(claim, thorough=False)
    if isinstance(first, Proof | Witness) or (isinstance(first, Undecided) and first.code in _NO_POINT):
        return first
    if proof := _by_enclosure(claim):
        return proof
    from derive.symbolic.prove import by_normal_form, by_reduction, prove

    if isinstance(first, Undecided):
        second = sampled(claim, thorough=True)
        if isinstance(second, Undecided) or not (method := prove(claim)):
            return second
        return _DISAGREE if isinstance(second, Witness) else Proof(method, SEAL)
    if method := by_normal_form(claim):
        return Proof(method, SEAL)
    if claim.sign != "=":
        with suppress(Exhausted), share(GLANCE_STEPS):
            if isinstance(glance := sampled(claim, thorough=True), Witness):
                return glance
        if method := by_reduction(claim):
            return Proof(method, SEAL)
    return sampled(claim, thorough=True)


def proved(claim: Claim) -> Proof | None:
    """For a lemma, where agreement without a proof is worth nothing."""
    first = sampled(claim, thorough=False)
    if not isinstance(first, Agrees):
        return first if isinstance(first, Proof) else None
    from derive.symbolic.prove import prove

    return _by_enclosure(claim) or (Proof(method, SEAL) if (method := prove(claim)) else None)


def within(claim: Claim, tolerance: Fraction) -> Proof | None:
    """That two numbers are no further apart than rounding allows."""
    gaps = _gaps(claim)
    close = gaps and all(-tolerance <= gap.low and gap.high <= tolerance for gap in gaps)
    return Proof("right to the digits shown", SEAL) if close else None


def _by_enclosure(claim: Claim) -> Proof | None:
    gaps = _gaps(claim) if claim.sign != "=" else ()
    above, below = [gap.low > 0 for gap in gaps], [gap.high < 0 for gap in gaps]
    holds = any(above + below) if claim.sign == "≠" else all(above if claim.sign in ">≥" else below)
    return Proof("interval arithmetic", SEAL) if gaps and holds else None


def _gaps(claim: Claim) -> tuple[Bounds, ...]:
    """Rigorous bounds on left less right, for each entry. A series, an integral or a limit has none."""
    space = Space((claim.left, claim.right), claim.assumptions)
    if not space.is_closed or space.is_estimated:
        return ()
    enclosure = enclose(sub(claim.left, claim.right))
    return () if isinstance(enclosure, Undecided) else enclosure.entries


def counterexample(claim: Claim, distribution: Mapping[str, str] | None = None) -> Witness | None:
    for thorough in (False, True):
        if isinstance(outcome := compare(claim, thorough=thorough), Differs):
            return Witness(claim, outcome, distribution or {}, SEAL)
    closed = Space((claim.left, claim.right), claim.assumptions).is_closed
    if claim.sign == "≠" and closed and proved(replace(claim, sign="=")):
        return Witness(claim, None, distribution or {}, SEAL)
    return None


def witness_at(claim: Claim, point: Point) -> Witness | None:
    """Checks a point that an engine found."""
    outcome = compare_at(claim, point)
    return Witness(claim, outcome, {}, SEAL) if isinstance(outcome, Differs) and admits(point) else None


def admits(point: Point) -> bool:
    """Whether the point breaks none of the assumptions that it was drawn under."""
    comparisons = [c.term for c in point.space.conditions if c.term.op in SIGNS and not c.indices]
    claims = (Claim(term.args[0], SIGNS[term.op], term.args[1]) for term in comparisons)
    return not any(isinstance(compare_at(claim, point), Differs) for claim in claims) and all(
        point.admits((slot, 0), x) for slot, value in point.values.items() for x in entries(value)
    )
