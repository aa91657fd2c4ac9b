"""Absolute values and conditions, through two atoms: the `side` of 0 that a value is on, and `nil`.

A side is 1 or -1. As an atom it is 1 at 0. `side()` may give either there, so its result is only ever
multiplied by something that vanishes at 0.
"""

from __future__ import annotations

from fractions import Fraction

from derive.symbolic.quotients import Product, factored, meaning
from derive.symbolic.ring import Atom, Poly, Ring, remembered
from derive.symbolic.signs import monic, signs
from derive.symbolic.spans import ABOVE, BELOW, NIL, WITHIN_ONE, Span

HALF = Fraction(1, 2)
# Atoms whose absolute value is 1. What is left of a product as `prod` is its sign.
SIGNS = ("side", "phase", "prod")


def side(poly: Poly) -> Poly:
    possible = signs(poly)
    if not possible & BELOW:
        return poly.ring.one
    return side_of(poly.ring, factored(poly)) if possible & ABOVE else -poly.ring.one


def side_of(ring: Ring, product: Product) -> Poly:
    sides = [_atom_side(ring, atom, e) for atom, e in product.factors if atom.op in SIGNS or e % 2 == 1]
    return ring.product(sides) * (-1 if product.scale < 0 else 1)


def _atom_side(ring: Ring, atom: Atom, exponent: int | Fraction) -> Poly:
    if atom.op in SIGNS:
        return ring.monomial([(atom, exponent)])
    value = meaning(ring, atom)
    possible = signs(value)
    if not possible & BELOW or not possible & ABOVE:
        return -ring.one if possible & BELOW else ring.one
    unknown: Atom = ring.atom(
        "side",
        "",
        (value,),
        make=_exact_side,
        whole=True,
        span=lambda: WITHIN_ONE,
        wrap=lambda e: None if e == 1 else ring.of(unknown) ** int(e % 2),
    )
    return ring.of(unknown)


def _exact_side(poly: Poly) -> Poly:
    """The atom's own value, 1 at 0 too: the terms of a sum are rebuilt one by one, and must agree."""
    rough = side(poly)
    return rough if (atom := rough.atom) and atom.args == (poly,) else sign(poly) + nil(poly)


def absolute(poly: Poly) -> Poly:
    return poly * side(poly)


@remembered
def nil(poly: Poly) -> Poly:
    """1 where the value is 0, and 0 elsewhere."""
    ring, possible = poly.ring, signs(poly)
    if possible == NIL:
        return ring.one
    poly = monic(poly)
    if not possible & NIL or (ring.kinks and ring.outline(poly) in ring.kinks):
        return ring.zero
    atom: Atom = ring.atom(
        "nil",
        "",
        (poly,),
        make=nil,
        whole=True,
        span=lambda: Span(0, 1),
        wrap=lambda e: ring.of(atom) if e > 1 else None,
    )
    return ring.of(atom)


def sign(poly: Poly) -> Poly:
    return side(poly) * (1 - nil(poly))


def holds(poly: Poly, allowed: int) -> Poly:
    """1 where the sign is one of those allowed, and 0 elsewhere."""
    ring, possible = poly.ring, signs(poly)
    if not possible & allowed:
        return ring.zero
    if not possible & ~allowed:
        return ring.one
    zero = nil(poly)
    result = zero if allowed & NIL else ring.zero
    if allowed & BELOW and allowed & ABOVE:
        return result + 1 - zero
    if allowed & (BELOW | ABOVE):
        result += (side(poly) * (HALF if allowed & ABOVE else -HALF) + HALF) * (1 - zero)
    return result


def larger(first: Poly, second: Poly, direction: int = 1) -> Poly:
    """The maximum, or with direction -1 the minimum."""
    return (first + second + absolute(first - second) * direction) * HALF
