"""Identities and inequalities, exact or to the digits shown. Only the numbers can make one fail."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open
from derive.engines.habits import explaining
from derive.evaluate.compare import compare_at
from derive.evaluate.numbers import is_closed
from derive.evaluate.outcomes import Agrees, Undecided
from derive.evaluate.points import sample
from derive.kernel.certificates import Proof, Witness
from derive.kernel.claims import EXACT_ARITHMETIC, by_rounding, checked, counterexample, proved, sampled
from derive.kernel.rounding import Fit, Rounding
from derive.terms.claims import Claim
from derive.terms.decimals import is_rounded
from derive.terms.walk import contains, free_names, free_symbols

# Points at which rounded coefficients must fit: enough for small and large values of each sign.
ROUNDING_POINTS = 16

# The second argument asks for a quick look, with few points and no proof.
Decider = Callable[[Claim, bool], Finding]

_KINKS = ("abs", "max", "min", "relu", "cases", "sign", "floor", "ceil")
_ROUNDING_UNCLEAR = Open(
    "rounding-unclear", "the sides differ by a little more than rounding explains; show another digit"
)


def exactly(claim: Claim, quick: bool = False) -> Finding:
    equation = claim.sign == "="
    code = "identity" if equation else "inequality"
    outcome = sampled(claim, thorough=False) if quick else checked(claim)
    if isinstance(outcome, Proof):
        is_arithmetic = equation and outcome.method == EXACT_ARITHMETIC
        return Holds(outcome, "arithmetic" if is_arithmetic else code, outcome.method)
    if isinstance(outcome, Undecided):
        return Open(outcome.code, outcome.message)
    if isinstance(outcome, Agrees) and not (equation or quick):
        return UNPROVED
    if isinstance(outcome, Agrees):
        return Holds(
            None,
            code,
            f"holds at {outcome.points} points" if outcome.points > 1 else "holds in high precision",
        )
    if equation:
        return Fails("sides-differ", "the two sides differ", witness=outcome)
    return Fails("inequality-fails", "the inequality does not hold", witness=outcome)


def equation(claim: Claim, quick: bool = False) -> Finding:
    """A link with "=" or "≈", whose numbers may be rounded."""
    exact = replace(claim, sign="=")
    rounded = is_rounded(claim.left) or is_rounded(claim.right)
    if is_closed(claim.left, claim.right):
        return _arithmetic(claim, quick, rounded)
    finding = exactly(exact, quick)
    return _with_rounded_coefficients(exact, finding) if rounded and isinstance(finding, Fails) else finding


def _arithmetic(claim: Claim, quick: bool, rounded: bool) -> Finding:
    exact = replace(claim, sign="=")
    finding = exactly(exact, quick or rounded)
    if isinstance(finding, Open) or (isinstance(finding, Holds) and not rounded):
        return finding
    if isinstance(finding, Holds):
        proof = finding.proof or (None if quick else by_rounding(claim) or proved(exact))
        return Holds(proof, "arithmetic", "right to the digits shown")
    fit = Rounding(claim).fit()
    if fit == Fit.RIGHT:
        return Holds(None if quick else by_rounding(claim), "arithmetic", "right to the digits shown")
    if not quick and (habit := explaining(claim, lambda meant: isinstance(equation(meant, True), Holds))):
        return Open(habit.code, habit.message)
    return _ROUNDING_UNCLEAR if fit == Fit.UNCLEAR else replace(finding, code="wrong-number")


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
        return Holds(None, "rounded-coefficients", "holds to the digits shown")
    return _ROUNDING_UNCLEAR


def inequality(claim: Claim, quick: bool = False) -> Finding:
    finding = exactly(claim, quick)
    may_be_rounded = claim.sign in "≤≥" and (is_rounded(claim.left) or is_rounded(claim.right))
    if isinstance(finding, Fails) and may_be_rounded and not isinstance(equation(claim, True), Fails):
        return _ROUNDING_UNCLEAR
    return finding


def unequal(claim: Claim, quick: bool = False) -> Finding:
    outcome = sampled(replace(claim, sign="="), thorough=not quick)
    closed = is_closed(claim.left, claim.right)
    if isinstance(outcome, Undecided):
        return Open(outcome.code, outcome.message)
    if not isinstance(outcome, Witness):
        if not closed:
            return Open("sides-equal", "the two sides were equal at every point that was tried")
        witness = None if quick else counterexample(claim)
        return Fails("sides-equal", "the two sides are equal", witness=witness)
    if proof := None if quick else proved(claim):
        return Holds(proof, "sides-unequal", "the sides differ" if closed else "the sides are never equal")
    if quick or _denies_an_identity(claim):
        return Holds(None, "sides-unequal", "the sides differ in general")
    return (
        UNPROVED if closed else Open("sides-meet", "the sides differ in general, but may be equal somewhere")
    )


def _denies_an_identity(claim: Claim) -> bool:
    """As `AB ≠ BA` does, for which one example is enough. Over a stated range, "≠" means "never equal"."""
    names = free_names(claim.left)
    sizes = {size.name for symbol in free_symbols(claim.left) for size in symbol.shape}
    scalars = {symbol.name for symbol in free_symbols(claim.left) if not symbol.shape} - sizes
    return bool(names) and names == free_names(claim.right) and scalars.isdisjoint(claim.assumptions.domains)
