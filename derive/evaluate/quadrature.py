"""Definite integrals in floats, by double exponential rules, which crowd nodes at the ends of a piece."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from derive.evaluate.failures import Divergent, NoConvergence

# The integrand at `anchor + offset`, given apart so that a tiny offset is not lost.
Integrand = Callable[[float, float], float]

# Nodes reach to 1e-61 of the end of a finite piece, and from 1e-50 to 1e50 on an infinite one.
_REACH = 9
_FIRST_STEP = 0.5
_MAX_LEVEL = 5
# Each halving of the step doubles the digits, so two levels this close leave an error near 1e-15.
_SETTLED = 2e-8
_NEGLIGIBLE = 1e-18
# An integral diverges if the outermost node adds this many times as much as its neighbour.
_RUNAWAY = 1e3
# Pieces that may be cut in two before giving up: enough to corner a few kinks.
_MAX_CUTS = 40
# Where the second splitting cuts each piece: nowhere special.
_ODD_SHARE = 0.381966


class Area(NamedTuple):
    value: float
    mass: float  # the integral of the absolute value
    error: float


def integrate(f: Integrand, cuts: list[float], *, twice: bool) -> Area:
    """From the first cut to the last. With `twice`, the error is the gap between two splittings."""
    first = _over_pieces(f, cuts)
    if not twice:
        return first._replace(error=first.error + first.mass * _SETTLED / 100)
    second = _over_pieces(f, sorted({*cuts, *[inside(a, b, _ODD_SHARE) for a, b in pairwise(cuts)]}))
    return Area(second.value, second.mass, abs(first.value - second.value) + second.error)


def inside(low: float, high: float, share: float) -> float:
    if math.isinf(high):
        return low + share * (3 + abs(low))
    return high - share * (3 + abs(high)) if math.isinf(low) else low + share * (high - low)


def _over_pieces(f: Integrand, cuts: list[float]) -> Area:
    pieces = [(low, high, *_piece(f, low, high)) for low, high in pairwise(cuts)]
    for _ in range(_MAX_CUTS):
        mass = sum(piece[2].mass for piece in pieces)
        worst = max(pieces, key=lambda piece: piece[3])
        if worst[3] <= _SETTLED * mass:
            return Area(*map(math.fsum, zip(*[piece[2] for piece in pieces], strict=True)))
        pieces.remove(worst)
        low, high = worst[:2]
        if math.isinf(high - low) and min(abs(low), abs(high)) > 1e4:
            break
        middle = inside(low, high, 2 if math.isinf(high - low) else 0.5)
        pieces += [(a, b, *_piece(f, a, b)) for a, b in ((low, middle), (middle, high))]
    raise NoConvergence


@cache
def _node(t: float, is_infinite: bool) -> tuple[float, float]:
    """The distance from the nearer end, and the weight."""
    if is_infinite:
        distance = math.exp(math.pi * math.sinh(t) / 2)
        return distance, distance * math.pi * math.cosh(t) / 2
    distance = 1 / (1 + math.exp(math.pi * math.sinh(abs(t))))
    return distance, distance * (1 - distance) * math.pi * math.cosh(t)


def _piece(f: Integrand, low: float, high: float) -> tuple[Area, float]:
    """The area, whose error is what lies beyond the last nodes, and the change at the last level."""
    is_infinite = math.isinf(high - low)

    def weighted(t: float) -> float:
        distance, weight = _node(t, is_infinite)
        if is_infinite:
            return weight * (f(low, distance) if math.isinf(high) else f(high, -distance))
        width = high - low
        return weight * width * (f(low, distance * width) if t < 0 else f(high, -distance * width))

    reach = _REACH + is_infinite
    terms = [weighted(k * _FIRST_STEP) for k in range(-reach, reach + 1)]
    largest, beyond = max(map(abs, terms)), abs(terms[0]) + abs(terms[-1])
    if any(abs(terms[end]) >= _RUNAWAY * abs(terms[inner]) > 0 for end, inner in ((0, 1), (-1, -2))):
        raise Divergent
    if not math.isfinite(sum(terms)) or beyond > 1e-6 * largest:
        raise NoConvergence
    live = [k for k, term in enumerate(terms, -reach) if abs(term) >= _NEGLIGIBLE * largest]
    first, last = max(-reach, live[0] - 1), min(reach, live[-1] + 1)
    value, change, step = sum(terms) * _FIRST_STEP, math.inf, _FIRST_STEP
    for level in range(1, _MAX_LEVEL + 1):
        step /= 2
        terms += [weighted(k * step) for k in range((first << level) + 1, last << level, 2)]
        if not math.isfinite(sum(terms)):
            raise NoConvergence
        change, value = abs(math.fsum(terms) * step - value), math.fsum(terms) * step
        mass = sum(map(abs, terms)) * step
        if level >= 2 and change <= _SETTLED * mass:
            break
    return Area(value, mass, beyond), change
