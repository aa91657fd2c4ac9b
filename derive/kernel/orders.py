"""The rule for an order of growth: a limit of the normal form, and numbers that head for it."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from derive.evaluate.points import Point, evaluate, sample
from derive.kernel.certificates import Proof
from derive.kernel.seal import SEAL
from derive.terms import build as b
from derive.terms.claims import Assumptions
from derive.terms.term import Term
from derive.terms.walk import fresh

# A ratio is measured at a distance and at its square. The second distance is for what overflows at the first.
DISTANCES = (Fraction(1, 10**8), Fraction(1, 25))
DIGITS, POINTS = 400, 3  # enough digits for a twentieth power
# From one distance to the next a logarithm doubles, so these tell it from a constant.
_BOUNDED, _VANISHING = Fraction(5, 4), Fraction(3, 5)
_NEGLIGIBLE = Fraction(1, 10**30)


class Order(NamedTuple):
    """That the ratio stays bounded, or tends to 0, as the variable tends to the point."""

    ratio: Term
    variable: Term
    point: Term
    vanishes: bool
    assumptions: Assumptions


def order_proof(order: Order) -> Proof | None:
    from derive.symbolic.prove import has_limit

    domain = order.assumptions.domains.get(order.variable.name)
    from_above = domain is not None and order.point.op == "num" and domain.low == order.point.number
    limit = b.limit(order.ratio, order.variable, order.point, int(from_above))
    found = seems_right(order) and has_limit(limit, order.assumptions, zero=order.vanishes)
    return Proof("series expansion", SEAL) if found else None


def seems_right(order: Order) -> bool:
    points = sample((order.ratio,), order.assumptions, POINTS)
    return bool(points) and all(_shrinks(order, point) for point in points)


def _shrinks(order: Order, point: Point) -> bool:
    gap = fresh("t", order.ratio, order.point)
    far = {b.INFINITY: b.div(b.ONE, gap), b.neg(b.INFINITY): b.div(b.num(-1), gap)}
    near = b.at(order.ratio, order.variable, far.get(order.point) or b.add(order.point, gap))
    for distance in DISTANCES:
        coarse, fine = (
            _size(evaluate(near, point.with_value(gap, x), DIGITS)) for x in (distance, distance**2)
        )
        if coarse is not None and fine is not None:
            return fine <= (_VANISHING if order.vanishes else _BOUNDED) * coarse + _NEGLIGIBLE
    return False


def _size(value: Fraction | float | list[list[Fraction | float]] | None) -> Fraction | None:
    flat = [x for row in value for x in row] if isinstance(value, list) else [value]
    sizes = [abs(x) for x in flat if isinstance(x, Fraction)]
    return max(sizes) if len(sizes) == len(flat) else None
