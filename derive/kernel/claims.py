"""The rules for one claim. The symbolic back end is imported only once the numbers have no objection."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from derive.evaluate.compare import at_any_size, compare, compare_at
from derive.evaluate.matrices import entries
from derive.evaluate.numbers import is_closed, paired
from derive.evaluate.outcomes import Agrees, Differs, Undecided
from derive.evaluate.point import Point
from derive.evaluate.points import enclose
from derive.evaluate.space import is_estimated
from derive.kernel.arguments import entailed
from derive.kernel.certificates import Proof, Witness
from derive.kernel.conditions import claim_of
from derive.kernel.rounding import Fit, Rounding
from derive.kernel.seal import SEAL
from derive.terms.build import SIGNS, sub
from derive.terms.claims import Assumptions, Claim
from derive.terms.work import Exhausted, share

Checked = Proof | Witness | Agrees | Undecided

# Most false bounds show within this much work, which spares the search for a proof.
GLANCE_STEPS = 3_000
# After "≈", where no digits say how near is meant, numbers within this share of each other are near.
NEAR_SHARE = Fraction(1, 100)
EXACT_ARITHMETIC = "exact arithmetic"
# A quick comparison searches as hard for its first point as a thorough one.
_NO_POINT = ("nowhere-real", "unsampled-condition")
_DISAGREE = Undecided("back-ends-disagree", "a proof was found, yet the numbers differ; please report this")


def sampled(claim: Claim, *, thorough: bool) -> Checked:
    """By numbers alone, which prove only what has no symbols and is rational."""
    outcome = compare(claim, thorough=thorough)
    if isinstance(outcome, Differs):
        return Witness(claim, outcome, {}, SEAL)
    return Proof(claim, EXACT_ARITHMETIC, SEAL) if isinstance(outcome, Agrees) and outcome.exact else outcome


def checked(claim: Claim) -> Checked:
    """A normal form proves only what the numbers agree with. Without one they must be thorough."""
    general = at_any_size(claim) if claim.sign != "=" else None
    if general and isinstance(found := checked(general), Proof | Agrees):
        return Proof(claim, found.method, SEAL) if isinstance(found, Proof) else found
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
        return _DISAGREE if isinstance(second, Witness) else Proof(claim, method, SEAL)
    if method := by_normal_form(claim):
        return Proof(claim, method, SEAL)
    if claim.sign != "=":
        with suppress(Exhausted), share(GLANCE_STEPS):
            if isinstance(glance := sampled(claim, thorough=True), Witness):
                return glance
        if method := _by_arithmetic(claim) or by_reduction(claim):
            return Proof(claim, method, SEAL)
    return sampled(claim, thorough=True)


def proved(claim: Claim) -> Proof | None:
    """For a lemma, where agreement without a proof is worth nothing."""
    first = sampled(claim, thorough=False)
    if not isinstance(first, Agrees):
        return first if isinstance(first, Proof) else None
    from derive.symbolic.prove import prove

    if proof := _by_enclosure(claim):
        return proof
    return Proof(claim, method, SEAL) if (method := prove(claim) or _by_arithmetic(claim)) else None


def _by_arithmetic(claim: Claim) -> str | None:
    is_bound = claim.sign in "<≤>≥" and not (claim.left.shape or claim.right.shape)
    found = entailed(claim, ()) if is_bound else None
    return found and (" and ".join(found.lemmas) or found.proof.method)


def by_rounding(claim: Claim) -> Proof | None:
    """That two numbers agree to the digits shown."""
    fits = claim.sign in "=≈" and _is_rigorous(claim) and Rounding(claim).fit() == Fit.RIGHT
    return Proof(claim, "right to the digits shown", SEAL) if fits else None


def share_apart(claim: Claim) -> Fraction | None:
    """The widest gap between the entries of closed sides, as a share of their size."""
    left, right = ([low for low, _ in enclose(side)] for side in (claim.left, claim.right))
    pairs = paired(left, right) if left and right else []
    return max((abs(a - b) / max(abs(a), abs(b)) for a, b in pairs if a or b), default=None)


def by_nearness(claim: Claim) -> Proof | None:
    gap = share_apart(claim) if claim.sign == "≈" and _is_rigorous(claim) else None
    return Proof(claim, "interval arithmetic", SEAL) if gap is not None and gap <= NEAR_SHARE else None


def _is_rigorous(claim: Claim) -> bool:
    """Whether the sides are numbers with certain bounds. A series, an integral or a limit has none."""
    return is_closed(claim.left, claim.right) and not is_estimated(claim.left, claim.right)


def _by_enclosure(claim: Claim) -> Proof | None:
    gaps = enclose(sub(claim.left, claim.right)) if claim.sign != "=" and _is_rigorous(claim) else []
    above, below = [low > 0 for low, _ in gaps], [high < 0 for _, high in gaps]
    holds = any(above + below) if claim.sign == "≠" else all(above if claim.sign in ">≥" else below)
    return Proof(claim, "interval arithmetic", SEAL) if gaps and holds else None


def counterexample(claim: Claim, distribution: Mapping[str, str] | None = None) -> Witness | None:
    for thorough in (False, True):
        if isinstance(outcome := compare(claim, thorough=thorough), Differs):
            return Witness(claim, outcome, distribution or {}, SEAL)
    if claim.sign == "≠" and is_closed(claim.left, claim.right) and proved(replace(claim, sign="=")):
        return Witness(claim, None, distribution or {}, SEAL)
    return None


def witness_at(claim: Claim, point: Point) -> Witness | None:
    """Checks a point that an engine found."""
    outcome = compare_at(claim, point)
    return Witness(claim, outcome, {}, SEAL) if isinstance(outcome, Differs) and admits(point) else None


def admits(point: Point) -> bool:
    """Whether the point breaks none of the assumptions that it was drawn under."""
    comparisons = [c.term for c in point.space.conditions if c.term.op in SIGNS and not c.indices]
    claims = (claim_of(term, Assumptions()) for term in comparisons)
    return not any(isinstance(compare_at(claim, point), Differs) for claim in claims) and all(
        point.admits((slot, 0), x) for slot, value in point.values.items() for x in entries(value)
    )
