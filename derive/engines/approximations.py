"""Links with "≈" or with a remainder such as O(x^3). With free symbols they are confirmed or left open."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive.engines.decimals import figures, is_rounded
from derive.engines.findings import Fails, Finding, Holds, Open
from derive.engines.identities import equation
from derive.engines.numbers import entries, is_closed, paired, shown
from derive.evaluate.points import sample
from derive.terms.build import ZERO, div, num, power, sub
from derive.terms.claims import Claim
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms, unnamed

# Where no digits say how near is meant: a gap within the first share holds, and one past the second fails.
NEAR_SHARE, FAR_SHARE = Fraction(1, 100), Fraction(1, 2)
# A remainder is measured at this scale and at its square, in enough digits for a twentieth power.
SCALE, DIGITS = Fraction(1, 10**8), 400
POINTS = 3
# From one scale to the next a logarithm doubles, so these tell it from a constant.
_BOUNDED, _VANISHING = Fraction(5, 4), Fraction(3, 5)
_NEGLIGIBLE = Fraction(1, 10**30)

_ORDERS = {"O(#)": _BOUNDED, r"\mathcal{O}(#)": _BOUNDED, "o(#)": _VANISHING, r"\mathcal{o}(#)": _VANISHING}
_COUNTS = frozenset("nNmMkKdDT")
_SMALL = ("h", r"\epsilon", r"\varepsilon", r"\delta", r"\Delta", r"\eta")
_UNCONFIRMED = Open("approximation", "an approximation, with no order of error that could be confirmed")


def remainders(claim: Claim) -> list[Term]:
    return [part for part in subterms(claim.left, claim.right) if part.op == "call" and part.name in _ORDERS]


def approximately(claim: Claim, quick: bool = False) -> Finding:
    finding = equation(claim, quick)
    if is_closed(claim.left, claim.right):
        has_digits = figures(claim.right) or is_rounded(claim.right)
        return _nearly(claim, finding) if isinstance(finding, Fails) and not has_digits else finding
    if isinstance(finding, Holds):
        return finding
    for variable in _scalars(claim.right):
        degree = _degree(claim.right, variable)
        if degree and _shrinks(claim, power(variable, num(degree)), variable, SCALE, _VANISHING):
            return Holds(None, "expansion", f"right to order {degree} as {latex(variable)} → 0")
    return _UNCONFIRMED


def _nearly(claim: Claim, fails: Fails) -> Finding:
    left, right = entries(claim.left), entries(claim.right)
    if not left or not right:
        return _UNCONFIRMED
    share = max(abs(a - b) / max(abs(a), abs(b)) for a, b in paired(left, right) if a or b)
    if share <= NEAR_SHARE:
        return Holds(None, "near", f"the sides differ by {shown(100 * share, 2)}%")
    return fails if share > FAR_SHARE else _UNCONFIRMED


def with_remainder(claim: Claim, quick: bool = False) -> Finding:
    (remainder, *others) = remainders(claim)
    order, variables = remainder.args[0], _scalars(remainder.args[0])
    summands = claim.right.args if claim.right.op == "add" else (claim.right,)
    if others or len(variables) != 1 or remainder not in summands or remainders(replace(claim, right=ZERO)):
        return _UNCONFIRMED
    variable = variables[0]
    small = variable.name.startswith(_SMALL) or (len(summands) > 1 and variable.name not in _COUNTS)
    near_zero = entries(substitute(order, {variable: num(SCALE)})) if small else None
    scale = SCALE if near_zero and abs(near_zero[0]) < 1 else 1 / SCALE
    bare = replace(claim, right=substitute(claim.right, {remainder: ZERO}))
    if not _shrinks(bare, order, variable, scale, _ORDERS[remainder.name]):
        return _UNCONFIRMED
    return Holds(
        None, "expansion", f"the remainder has that order as {latex(variable)} → {'0' if scale < 1 else '∞'}"
    )


def _scalars(term: Term) -> list[Term]:
    return [symbol for symbol in free_symbols(term) if not symbol.shape and not symbol.args]


def _shrinks(claim: Claim, order: Term, variable: Term, scale: Fraction, growth: Fraction) -> bool:
    """Whether the gap, over the order, changes by no more than `growth` from one scale to the next."""
    ratio = div(sub(claim.left, claim.right), order)
    points = sample((claim.left, claim.right), claim.assumptions, POINTS)
    for point in points:
        coarse, fine = (entries(ratio, point.with_value(variable, at), DIGITS) for at in (scale, scale**2))
        if not coarse or not fine or max(map(abs, fine)) > growth * max(map(abs, coarse)) + _NEGLIGIBLE:
            return False
    return bool(points)


def _degree(term: Term, variable: Term) -> int | None:
    """As a polynomial in the variable, or None if it is not written as one."""
    term = unnamed(term)
    if term is variable or variable.name not in free_names(term):
        return int(term is variable)
    found = [_degree(arg, variable) for arg in term.args]
    degrees = [degree for degree in found if degree is not None]
    if len(degrees) < len(found):
        return None
    if term.op in ("add", "neg"):
        return max(degrees)
    if term.op in ("mul", "matmul") or (term.op == "div" and not degrees[1]):
        return sum(degrees)
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].number in range(1, 21):
        return degrees[0] * int(term.args[1].number)
    return None
