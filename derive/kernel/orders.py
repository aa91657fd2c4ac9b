"""The rule for an approximation: its error has an order, by a limit and by numbers that head for it."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import starmap
from typing import NamedTuple

from derive.evaluate.numbers import entries, listed
from derive.evaluate.points import Point, sample
from derive.kernel.certificates import Proof
from derive.kernel.seal import SEAL
from derive.terms.build import INFINITY, ONE, ZERO, add, at, diff, div, limit, mul, neg, num, power, sub
from derive.terms.claims import REMAINDERS, Assumptions, Claim
from derive.terms.domains import REAL
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, fresh, substitute, subterms, unnamed

# A ratio is measured at a distance and at its square. The second distance is for what overflows at the first.
DISTANCES = (Fraction(1, 10**8), Fraction(1, 25))
DIGITS, POINTS = 400, 3  # enough digits for a twentieth power
# From one distance to the next a logarithm doubles, so these tell it from a constant.
_BOUNDED, _VANISHING = Fraction(5, 4), Fraction(3, 5)
_NEGLIGIBLE = Fraction(1, 10**30)
# Terms of an approximation, each of which must outweigh its error.
MAX_TERMS = 8


class Order(NamedTuple):
    """That the ratio stays bounded, or tends to 0, as the variable tends to the point."""

    ratio: Term
    variable: Term
    point: Term
    vanishes: bool
    assumptions: Assumptions


class Expansion(NamedTuple):
    """One thing that an approximation may mean."""

    orders: list[Order]
    words: str


def order_proof(claim: Claim, expansion: Expansion) -> Proof | None:
    from derive.symbolic.prove import has_limit

    def holds(order: Order) -> bool:
        domain = order.assumptions.domains.get(order.variable.name)
        from_above = domain is not None and order.point.op == "num" and domain.low == order.point.number
        tending = limit(order.ratio, order.variable, order.point, int(from_above))
        return seems_right(order) and has_limit(tending, order.assumptions, zero=order.vanishes)

    found = expansion in expansions(claim) and all(map(holds, expansion.orders))
    return Proof(claim, "series expansion", SEAL) if found else None


def seems_right(order: Order) -> bool:
    points = sample((order.ratio,), order.assumptions, POINTS)
    return bool(points) and all(_shrinks(order, point) for point in points)


def _shrinks(order: Order, point: Point) -> bool:
    gap = fresh("t", order.ratio, order.point)
    far = {INFINITY: div(ONE, gap), neg(INFINITY): div(num(-1), gap)}
    near = at(order.ratio, order.variable, far.get(order.point) or add(order.point, gap))
    for distance in DISTANCES:
        coarse, fine = (entries(near, point.with_value(gap, x), DIGITS) for x in (distance, distance**2))
        if coarse and fine:
            share = _VANISHING if order.vanishes else _BOUNDED
            return max(map(abs, fine)) <= share * max(map(abs, coarse)) + _NEGLIGIBLE
    return False


def expansions(claim: Claim) -> Iterator[Expansion]:
    """What a link with a remainder or with "≈" may say of its error, the likeliest first."""
    gap, regime, assumptions = sub(claim.left, claim.right), _regime(claim), claim.assumptions
    if remainders(claim):
        yield from _with_remainder(claim, regime)
    elif claim.sign == "≈" and regime:
        words = "the error is smaller than each term as " + listed(starmap(_heading, regime.items()))
        for side in (claim.right, claim.left):
            ratios = [(div(gap, s), v, p) for v, p in regime.items() for s in _scales(side, v, p)]
            yield Expansion([Order(*ratio, True, assumptions) for ratio in ratios], words)
    elif claim.sign == "≈":
        for v in _scalars(claim.right):
            if (degree := _degree(claim.right, v)) and _reaches(claim, v, ZERO):
                order = Order(div(gap, power(v, num(degree))), v, ZERO, True, assumptions)
                yield Expansion([order], f"right to order {degree} as {_heading(v, ZERO)}")


def _with_remainder(claim: Claim, regime: dict[Term, Term]) -> Iterator[Expansion]:
    remainder, *others = remainders(claim)
    order, summands = remainder.args[0], claim.right.args if claim.right.op == "add" else (claim.right,)
    if others or remainder not in summands or remainder in subterms(claim.left):
        return
    if regime and all(_reaches(claim, *pair) for pair in regime.items() if pair[1] in (ZERO, INFINITY)):
        ratio = div(sub(claim.left, substitute(claim.right, {remainder: ZERO})), order)
        orders = [
            Order(ratio, *pair, REMAINDERS[remainder.name], claim.assumptions) for pair in regime.items()
        ]
        yield Expansion(
            orders, f"the remainder has that order as {listed(starmap(_heading, regime.items()))}"
        )


def remainders(claim: Claim) -> list[Term]:
    return [
        part for part in subterms(claim.left, claim.right) if part.op == "call" and part.name in REMAINDERS
    ]


def _regime(claim: Claim) -> dict[Term, Term]:
    """Where the text says that the claim's symbols go."""
    tends = claim.assumptions.tends
    return {
        symbol: tends[symbol.name]
        for symbol in _scalars(sub(claim.left, claim.right))
        if symbol.name in tends
    }


def _reaches(claim: Claim, variable: Term, point: Term) -> bool:
    """Whether the stated range lets the variable tend to 0, or to infinity."""
    domain = claim.assumptions.domains.get(variable.name, REAL)
    if point is INFINITY:
        return domain.high is None
    return not domain.whole and (Fraction(0) in domain or 0 in (domain.low, domain.high))


def _scales(side: Term, variable: Term, point: Term) -> list[Term]:
    """What the error of an approximation must be small beside: its size, its change, and each of its terms.

    A ratio that tends to 1 is too little, since `1 - 1/n ≈ 1 + 1/n` has that.
    """
    if side is ZERO:
        return [ONE]
    sums = [part for part in subterms(side) if part.op == "add" and free_names(part) <= free_names(side)]
    shorter = [
        substitute(side, {part: add(*part.args[:k], *part.args[k + 1 :])})
        for part in sums
        if variable.name in free_names(part)
        for k in range(len(part.args))
    ]
    distance = variable if INFINITY in subterms(point) else sub(variable, point)
    change = [mul(distance, diff(side, variable))] if variable.name in free_names(side) else []
    return [side, *change, *(sub(side, rest) for rest in shorter)] if len(shorter) <= MAX_TERMS else [ZERO]


def _heading(variable: Term, point: Term) -> str:
    return f"{latex(variable)} → {'∞' if point is INFINITY else latex(point)}"


def _scalars(term: Term) -> list[Term]:
    return [symbol for symbol in free_symbols(term) if not symbol.shape and not symbol.args]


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
