"""Trigonometric functions, gamma and its kin, erf and floor, each brought to a few atoms."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from derive.symbolic.exponentials import square_root
from derive.symbolic.quotients import divide, power, reduced
from derive.symbolic.ring import Atom, GiveUp, OverBudget, Poly, Ring, Undefined, remembered, size
from derive.symbolic.signs import is_zero, positive, signs, span
from derive.symbolic.spans import ABOVE, BELOW, EVERYTHING, POSITIVE, WITHIN_ONE, Span
from derive.symbolic.steps import HALF

# A larger multiple of an angle is an angle of its own.
MAX_MULTIPLE = 12
# Gamma moves by at most this many steps: 1000! has 2,568 digits.
MAX_SHIFT = 1500

_BELOW_PI, _ABOVE_PI = Fraction(314159265358, 10**11), Fraction(314159265359, 10**11)
# 4 cos(k π / 12) for k from 0 to 6, as multiples of square roots.
_COSINES: tuple[dict[int, int], ...] = ({1: 4}, {6: 1, 2: 1}, {3: 2}, {2: 2}, {1: 2}, {6: 1, 2: -1}, {})
Turn = tuple[Poly, Poly]  # the cosine and the sine of an angle


def pi(ring: Ring) -> Poly:
    return ring.opaque("pi", "", span=lambda: Span(_BELOW_PI, _ABOVE_PI))


@remembered
def turn(angle: Poly) -> Turn:
    ring = angle.ring
    result = ring.one, ring.zero
    for part, scale in reduced(angle).parts():
        if part == pi(ring) and (scale * 12).denominator == 1:
            twelfths, count = int(scale * 12), 1
            unit = _cosine_of_twelfths(ring, twelfths), _cosine_of_twelfths(ring, 6 - twelfths)
        else:
            pieces = ring.angles[part] = math.lcm(ring.angles.get(part, 1), scale.denominator)
            count = int(scale * pieces)
            if abs(count) > MAX_MULTIPLE:
                unit, count = _unit_turn(part * size(scale)), 1 if count > 0 else -1
            else:
                unit = _unit_turn(part * Fraction(1, pieces))
        cosine, sine = unit[0], unit[1] * (1 if count > 0 else -1)
        for _ in range(abs(count)):
            result = result[0] * cosine - result[1] * sine, result[1] * cosine + result[0] * sine
    return result


def _cosine_of_twelfths(ring: Ring, count: int) -> Poly:
    count = abs((count + 12) % 24 - 12)
    if count > 6:
        return -_cosine_of_twelfths(ring, 12 - count)
    return ring.sum(square_root(ring.number(n)) * Fraction(k, 4) for n, k in _COSINES[count].items())


def _unit_turn(angle: Poly) -> Turn:
    ring, atom = angle.ring, angle.atom
    if atom and atom.op == "asin":
        return square_root(1 - atom.args[0] ** 2), atom.args[0]
    if atom and atom.op == "atan":
        cosine = power(square_root(atom.args[0] ** 2 + 1), -1)
        return cosine, cosine * atom.args[0]
    sine = ring.of(ring.atom("sin", "", (angle,), make=sin, span=lambda: _wave(angle, 0)))
    cosine_atom: Atom = ring.atom(
        "cos",
        "",
        (angle,),
        make=cos,
        span=lambda: _wave(angle, HALF),
        wrap=lambda e: (
            (1 - sine**2) ** int(e // 2) * ring.monomial([(cosine_atom, e % 2)]) if e > 1 else None
        ),
    )
    return ring.of(cosine_atom), sine


def _wave(angle: Poly, lead: Fraction | int) -> Span:
    """The range of sin(angle + lead π), which is not negative in the first half turn."""
    half_turn = pi(angle.ring)
    moved = angle + half_turn * lead
    possible = signs(moved) | signs(half_turn - moved)
    return WITHIN_ONE if possible & BELOW else Span(0, 1, possible == ABOVE)


def sin(angle: Poly) -> Poly:
    return turn(angle)[1]


def cos(angle: Poly) -> Poly:
    return turn(angle)[0]


def _odd(
    op: str, value: Poly, make: Callable[[Poly], Poly], rising: Callable[[float], float], top: Fraction
) -> Poly:
    """An odd, rising function whose values stay below `top`."""
    ring, value = value.ring, reduced(value)
    if not value:
        return value
    if value.terms[ring.leading(value)] < 0:
        return -_odd(op, -value, make, rising, top)
    limits = Span(-top, top, True, True)
    return ring.of(
        ring.atom(op, "", (value,), make=make, span=lambda: span(value).through(rising).meet(limits))
    )


def _known_angle(value: Poly, twelfths: int, fits: Callable[[Turn], Poly]) -> Poly | None:
    if value.free:
        return None
    angles = (pi(value.ring) * Fraction(count, 12) for count in range(-twelfths, twelfths + 1))
    return next((angle for angle in angles if is_zero(fits(turn(angle)))), None)


def asin(value: Poly) -> Poly:
    known = _known_angle(value, 6, lambda at: at[1] - value)
    return _odd("asin", value, asin, math.asin, _ABOVE_PI * HALF) if known is None else known


def atan(value: Poly) -> Poly:
    known = _known_angle(value, 5, lambda at: at[1] - value * at[0])
    return _odd("atan", value, atan, math.atan, _ABOVE_PI * HALF) if known is None else known


def erf(value: Poly) -> Poly:
    return _odd("erf", value, erf, math.erf, Fraction(1))


def _shifted(value: Poly) -> tuple[Poly, list[Poly], int]:
    """The value moved by whole steps to a constant in (0, 1], the values passed, and the direction."""
    steps = math.ceil(value.offset) - 1
    if abs(steps) > MAX_SHIFT:
        raise OverBudget
    start = value - steps
    return start, [start + k for k in range(min(steps, 0), max(steps, 0))], 1 if steps > 0 else -1


def gamma(value: Poly, exponent: int = 1) -> Poly:
    """Gamma or, with exponent -1, its reciprocal, which is 0 at the poles."""
    ring = value.ring
    start, passed, direction = _shifted(reduced(value))
    if start == ring.one:
        core = ring.one
    elif start.constant == HALF:
        core = square_root(pi(ring))
    else:
        core = ring.of(
            ring.atom(
                "gamma", "", (start,), make=gamma, span=lambda: POSITIVE if positive(start) else EVERYTHING
            )
        )
    return ring.product([power(core, exponent), *(power(step, direction * exponent) for step in passed)])


def binomial(top: Poly, bottom: Poly) -> Poly:
    ring, count = top.ring, bottom.integer
    if count is None and not signs(top) & BELOW:
        count = (top - bottom).integer
    if count is None:
        if top.integer is not None and top.integer < 0:
            raise GiveUp
        return gamma(top + 1) * gamma(bottom + 1, -1) * gamma(top - bottom + 1, -1)
    if count > MAX_SHIFT:
        raise OverBudget
    return ring.product((top - k) * Fraction(1, k + 1) for k in range(count)) if count >= 0 else ring.zero


def polygamma(order: Poly, value: Poly) -> Poly:
    ring, count = value.ring, order.integer
    if count is None or not 0 <= count <= MAX_MULTIPLE:
        raise GiveUp
    start, passed, direction = _shifted(reduced(value))
    if not all(passed):
        raise Undefined
    steps = ring.sum(divide(ring.one, step ** (count + 1)) for step in passed)
    core = ring.of(ring.atom("polygamma", "", (order, start), make=polygamma))
    return core + steps * (direction * (-1 if count % 2 else 1) * math.factorial(count))


def floor(value: Poly) -> Poly:
    ring = value.ring
    whole = ring.sum(part * math.floor(scale) for part, scale in value.parts() if part.whole)
    rest = reduced(value - whole)
    low, high, _, high_open = span(rest)
    if math.isfinite(low) and (high, not high_open) <= (math.floor(low) + 1, False):
        return whole + math.floor(low)
    return whole + ring.of(ring.atom("floor", "", (rest,), make=floor, whole=True))
