"""Identities and inequalities, exact or to the digits shown. Only the numbers can make one fail."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.engines.decimals import is_rounded
from derive.engines.findings import Fails, Finding, Holds, Open
from derive.engines.numbers import is_closed
from derive.engines.rounding import Fit, Rounding
from derive.evaluate.compare import compare, compare_at
from derive.evaluate.outcomes import Agrees, Differs, Outcome, Undecided
from derive.evaluate.points import sample
from derive.terms.claims import Claim
from derive.terms.walk import contains

# Points at which rounded coefficients must fit: enough for small and large values of each sign.
ROUNDING_POINTS = 16

# The second argument asks for a quick look, with few points and no proof.
Decider = Callable[[Claim, bool], Finding]

# A quick comparison searches as hard for its first point as a thorough one.
_NO_POINT = ("nowhere-real", "unsampled-condition")
_KINKS = ("abs", "max", "min", "relu", "cases", "sign", "floor", "ceil")
_ROUNDING_UNCLEAR = Open(
    "rounding-unclear", "the sides differ by a little more than rounding explains; show another digit"
)


def exactly(claim: Claim, quick: bool = False) -> Finding:
    equation = claim.sign == "="
    outcome = compare(claim, thorough=False)
    code = "identity" if equation else "inequality"
    if isinstance(outcome, Agrees) and outcome.exact:
        return Holds(True, "arithmetic" if equation else code, "exact arithmetic")
    proof = None
    if not quick:
        outcome, proof = _pursued(claim, outcome)
    if isinstance(outcome, Undecided):
        return Open(outcome.code, outcome.message)
    if isinstance(outcome, Agrees):
        tested = f"holds at {outcome.points} points" if outcome.points > 1 else "holds in high precision"
        return Holds(bool(proof), code, proof or tested)
    if proof:
        return Open("back-ends-disagree", "a proof was found, yet the numbers differ; please report this")
    if equation:
        return Fails("sides-differ", "the two sides differ")
    return Fails("inequality-fails", "the inequality does not hold")


def _pursued(claim: Claim, first: Outcome) -> tuple[Outcome, str | None]:
    """A proof confirms only what the numbers agree with, and without one they must be thorough."""
    if isinstance(first, Differs) or (isinstance(first, Undecided) and first.code in _NO_POINT):
        return first, None
    from derive.symbolic.prove import prove

    if isinstance(first, Agrees):
        proof = prove(claim)
        return (first if proof else compare(claim, thorough=True)), proof
    outcome = compare(claim, thorough=True)
    return outcome, None if isinstance(outcome, Undecided) else prove(claim)


def equation(claim: Claim, quick: bool = False) -> Finding:
    """A link with "=" or "≈", whose numbers may be rounded."""
    exact = replace(claim, sign="=")
    rounded = is_rounded(claim.left) or is_rounded(claim.right)
    if is_closed(claim.left, claim.right):
        return _arithmetic(claim, exactly(exact, quick or rounded), rounded)
    finding = exactly(exact, quick)
    return _with_rounded_coefficients(exact, finding) if rounded and isinstance(finding, Fails) else finding


def _arithmetic(claim: Claim, finding: Finding, rounded: bool) -> Finding:
    if isinstance(finding, Open) or (isinstance(finding, Holds) and not rounded):
        return finding
    fit = Fit.RIGHT if isinstance(finding, Holds) else Rounding(claim).fit()
    if fit == Fit.RIGHT:
        return Holds(True, "arithmetic", "right to the digits shown")
    return _ROUNDING_UNCLEAR if fit == Fit.UNCLEAR else Fails("wrong-number", "the two sides differ")


def _with_rounded_coefficients(claim: Claim, fails: Fails) -> Finding:
    rounding, fits = Rounding(claim), []
    for count in (1, ROUNDING_POINTS):  # most links are plainly apart at the first point
        points = sample((claim.left, claim.right), claim.assumptions, count)
        fits += [fit for point in points if (fit := rounding.fit(point)) is not None]
        if not fits or Fit.APART in fits:
            return fails
    if all(isinstance(compare_at(claim, point), Agrees) for point in points):
        return fails  # the sides differ somewhere else
    # A fault may lie past a kink, where these points do not reach.
    smooth = not any(contains(side, *_KINKS) for side in (claim.left, claim.right))
    if min(fits) == Fit.RIGHT and smooth:
        return Holds(False, "rounded-coefficients", "holds to the digits shown")
    return _ROUNDING_UNCLEAR


def inequality(claim: Claim, quick: bool = False) -> Finding:
    finding = exactly(claim, quick)
    may_be_rounded = claim.sign in "≤≥" and (is_rounded(claim.left) or is_rounded(claim.right))
    if isinstance(finding, Fails) and may_be_rounded and not isinstance(equation(claim, True), Fails):
        return _ROUNDING_UNCLEAR
    return finding


def unequal(claim: Claim, quick: bool = False) -> Finding:
    """With symbols, "≠" means "not equal in general"."""
    outcome = compare(replace(claim, sign="="), thorough=not quick)
    closed = is_closed(claim.left, claim.right)
    if isinstance(outcome, Undecided):
        return Open(outcome.code, outcome.message)
    if isinstance(outcome, Differs):
        return Holds(closed, "sides-unequal", "the sides differ" + ("" if closed else " in general"))
    if closed:
        return Fails("sides-equal", "the two sides are equal")
    return Open("sides-equal", "the two sides were equal at every point that was tried")
