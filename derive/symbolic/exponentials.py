"""Exponentials, logarithms and powers.

The `ln` atom is the logarithm of an absolute value, so it splits over products whatever their signs. A power
is `exp(e ln|u|)` times a `phase`, which is (-1)^e where u is negative and 1 elsewhere.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from derive.symbolic.quotients import Product, factored, meaning, power, reduced
from derive.symbolic.ring import Atom, GiveUp, LogOfZero, Number, Poly, Ring, remembered, within
from derive.symbolic.signs import jumps, nonzero, not_negative, positive, span
from derive.symbolic.spans import NOT_NEGATIVE, POSITIVE, WITHIN_ONE, Span
from derive.symbolic.steps import SIGNS, absolute, nil, side_of

# Trial division stops here; a larger cofactor is treated as one prime, which is sound.
MAX_PRIME = 2000


@remembered
def exp(poly: Poly) -> Poly:
    return poly.ring.monomial([(_exp_atom(part), scale) for part, scale in reduced(poly).parts()])


def _exp_atom(part: Poly) -> Atom:
    ring, inner = part.ring, part.atom
    if inner is None or inner.op != "ln":
        return ring.atom("exp", "", (part,), make=exp, span=lambda: _exp_span(part))
    radicand = inner.args[0]

    def wrap(exponent: Number) -> Poly | None:
        whole = math.floor(exponent)
        return power(absolute(radicand), whole) * ring.monomial([(root, exponent - whole)]) if whole else None

    root = ring.atom("exp", "", (part,), make=exp, wrap=wrap, span=lambda: _root_span(radicand))
    return root


def _root_span(radicand: Poly) -> Span:
    return span(radicand).size().meet(POSITIVE if nonzero(radicand) else NOT_NEGATIVE)


def _exp_span(exponent: Poly) -> Span:
    finite = all(nonzero(atom.args[0]) for atom in within(exponent) if atom.op == "ln")
    return span(exponent).through(math.exp).meet(POSITIVE) if finite else NOT_NEGATIVE


def ln(poly: Poly) -> Poly:
    return ln_of(poly.ring, factored(poly))


def ln_of(ring: Ring, product: Product) -> Poly:
    if not product.scale:
        raise LogOfZero
    top, bottom = product.scale.as_integer_ratio()
    parts = [_ln_atom(ring.number(prime)) * count for prime, count in _primes(abs(top))]
    parts += [_ln_atom(ring.number(prime)) * -count for prime, count in _primes(bottom)]
    for atom, exponent in product.factors:
        if atom.op == "exp":
            parts.append(atom.args[0] * exponent)
        elif atom.op not in SIGNS:
            parts.append(_ln_atom(meaning(ring, atom)) * exponent)
    return ring.sum(parts)


def _ln_atom(poly: Poly) -> Poly:
    return poly.ring.of(
        poly.ring.atom("ln", "", (poly,), make=ln, span=lambda: span(poly).size().through(math.log))
    )


def _primes(number: int) -> Iterator[tuple[int, int]]:
    for prime in range(2, MAX_PRIME):
        if prime * prime > number:
            break
        count = 0
        while number % prime == 0:
            number, count = number // prime, count + 1
        if count:
            yield prime, count
    if number > 1:
        root = math.isqrt(number)
        yield (root, 2) if root * root == number else (number, 1)


def raise_to(base: Poly, exponent: Poly) -> Poly:
    return product_to(factored(base), exponent)


def product_to(base: Product, exponent: Poly) -> Poly:
    """A power. An odd root keeps the sign; an even one is real only if the base is not negative."""
    ring = exponent.ring
    if (whole := exponent.integer) is not None:
        return base.to(whole).expanded(ring)
    if not base.scale:
        return ring.zero if positive(exponent) else nil(exponent)
    if (fraction := exponent.constant) is not None:
        odd = fraction.numerator % 2 and fraction.denominator % 2
        return exp(exponent * ln_of(ring, base)) * (side_of(ring, base) if odd else 1)
    whole = math.floor(exponent.offset)
    rest = exponent - whole
    if whole and vanishes_somewhere(ring, base) and not positive(exponent) and not not_negative(rest):
        raise GiveUp  # 0^0 is 1, which 0^1 0^-1 is not
    return base.to(whole).expanded(ring) * exp(rest * ln_of(ring, base)) * phase(side_of(ring, base), rest)


def vanishes_somewhere(ring: Ring, product: Product) -> bool:
    """Whether a factor, such as a delta, may be 0 on a whole region."""
    factors = (meaning(ring, atom) for atom, _ in product.factors)
    return any(jumps(factor) and not nonzero(factor) for factor in factors)


def square_root(poly: Poly) -> Poly:
    return raise_to(poly, poly.ring.one * Fraction(1, 2))


def phase(unit: Poly, exponent: Poly) -> Poly:
    """(-1)^exponent where `unit`, a product of sides and phases, is -1."""
    ring = unit.ring
    if unit == ring.one:
        return unit
    if len(unit.terms) != 1:
        raise GiveUp
    return whole_phase(unit, exponent) if exponent.whole else _plain_phase(unit, exponent)


def whole_phase(unit: Poly, exponent: Poly) -> Poly:
    """Under a whole exponent, each factor can be raised by itself."""
    ring, ((monomial, scale),) = unit.ring, unit.terms.items()
    parts = [_plain_phase(-ring.one, exponent)] if scale < 0 else []
    for atom, count in monomial:
        inner, before = atom.args if atom.op == "phase" else (ring.of(atom), ring.one)
        parts.append(_plain_phase(inner, before * exponent * count))
    return ring.product(parts)


def _plain_phase(unit: Poly, exponent: Poly) -> Poly:
    ring = unit.ring
    return ring.monomial([(_phase_atom(unit, part), count) for part, count in exponent.parts()])


def _phase_atom(unit: Poly, part: Poly) -> Atom:
    ring = unit.ring

    def wrap(exponent: Number) -> Poly | None:
        if part == ring.one and (whole := math.floor(exponent)):
            return unit ** (whole % 2) * ring.monomial([(atom, exponent - whole)])
        return None if 0 < exponent < 2 else ring.monomial([(atom, exponent % 2)])

    # Only a whole exponent makes it a real number for certain, and repeats after two steps.
    real = {"wrap": wrap, "span": lambda: WITHIN_ONE} if part.whole else {}
    atom = ring.atom("phase", "", (unit, part), make=phase, **real)
    return atom
