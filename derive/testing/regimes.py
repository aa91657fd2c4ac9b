"""The values of one array, ordinary or extreme."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from random import Random

import numpy as np

from derive.evaluate.structure import structured
from derive.terms.claims import Property
from derive.terms.domains import PROBABILITY, REAL, Domain
from derive.testing.layout import Floats, Variable

# Enough for any float.
ALL_DIGITS = 17
LARGEST = 1e3
# Counts of ordinary size stay within this of their lower end.
ORDINARY_COUNT = 8
# Entries this close are made equal, since no code can tell their spread from rounding.
CLOSE = 1e-8
# A random definite matrix can be nearly singular, which is not ordinary.
LEAST_EIGENVALUE = 0.25
# e^-37 is lost beside 1, e^710 overflows, and e^-745 underflows.
_LANDMARKS = (0.0, 0.0, 1e-12, 1.0, 37.0, 710.0, 745.0, LARGEST)
_BY_ENTRY = frozenset({Property.SYMMETRIC, Property.SKEW, Property.DIAGONAL, Property.LOWER, Property.UPPER})
_DEFINITE = {Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE}
_SCALABLE = _BY_ENTRY | _DEFINITE | {Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK}

Draw = Callable[[], float]


class Regime(Enum):
    MIXED = auto()
    POSITIVE = auto()
    NEGATIVE = auto()
    FRACTIONS = auto()
    LANDMARKS = auto()
    LARGE = auto()
    ANY_MAGNITUDE = auto()
    TINY = auto()
    CLUSTER = auto()
    NEAR_COPY = auto()


# Signs are mostly mixed. The others reach formulas that are real only for some signs, and faults of one sign.
ORDINARY = (Regime.MIXED,) * 5 + (Regime.POSITIVE, Regime.POSITIVE, Regime.NEGATIVE, Regime.FRACTIONS)
EXTREME = (
    Regime.MIXED,
    *(Regime.LANDMARKS, Regime.LARGE, Regime.ANY_MAGNITUDE, Regime.CLUSTER, Regime.NEAR_COPY) * 2,
    Regime.TINY,
)


def drawn(
    variable: Variable,
    shape: tuple[int, ...],
    regime: Regime,
    digits: int,
    random: Random,
    like: Floats | None,
) -> Floats:
    """`like` is an earlier array of this shape, for a near copy. Raises NoValue if the shape does not fit."""
    domain, properties = variable.domain, variable.properties
    if Property.SIMPLEX in properties:
        domain = replace(PROBABILITY, low_open=domain.low_open, high_open=False)
    elif properties and variable.symbol.shape:
        return _structured(variable, shape, regime, digits, random)
    if regime is Regime.NEAR_COPY and like is not None and not domain.whole:
        gap = 10 ** random.uniform(-12, -3)
        values = [_inside(x * (1 + gap * random.uniform(-1, 1)), domain, random) for x in like.flat]
    else:
        draw = _entries(domain, regime, digits, random)
        values = [draw() for _ in range(math.prod(shape))]
    array = np.array(values if domain.whole else _merged(values), dtype=float).reshape(shape)
    if Property.SIMPLEX in properties:
        array /= array.sum(axis=-1 if shape[-1:] > (1,) else None, keepdims=True)
    return array


def _entries(domain: Domain, regime: Regime, digits: int, random: Random) -> Draw:
    if domain.values:
        return lambda: float(random.choice(domain.values))
    if domain.whole:
        return lambda: _whole(domain, regime, random)
    low, high = ends(domain)
    if regime in ORDINARY:
        return lambda: _ordinary(domain, regime, digits, random)
    sign = random.choice((0, 0, 1, -1))
    if regime in (Regime.CLUSTER, Regime.NEAR_COPY):
        centre = random.uniform(low, high) if high - low < LARGEST else random.uniform(100, LARGEST)
        centre, gap = _rounded(centre * (sign or 1), digits), 10 ** random.uniform(-9, -3)
        places = digits if digits == ALL_DIGITS else digits - math.floor(math.log10(gap))
        return lambda: _inside(_rounded(centre * (1 + gap * random.uniform(-1, 1)), places), domain, random)
    magnitude = _MAGNITUDES[regime]
    return lambda: _placed(_rounded(magnitude(random), digits), sign, domain, random)


_MAGNITUDES: dict[Regime, Callable[[Random], float]] = {
    Regime.LANDMARKS: lambda random: random.choice(_LANDMARKS),
    Regime.LARGE: lambda random: random.uniform(0, LARGEST),
    Regime.ANY_MAGNITUDE: lambda random: 10 ** random.uniform(-12, 3),
    Regime.TINY: lambda random: 10 ** random.uniform(-12, -5),
}


def ends(domain: Domain) -> tuple[float, float]:
    return (
        -math.inf if domain.low is None else float(domain.low),
        math.inf if domain.high is None else float(domain.high),
    )


def holds(domain: Domain, x: float) -> bool:
    low, high = ends(domain)
    is_inside = low < x < high or (x == low and not domain.low_open) or (x == high and not domain.high_open)
    return is_inside and (not domain.whole or x.is_integer()) and (not domain.values or x in domain.values)


def _rounded(x: float, digits: int) -> float:
    return x if digits >= ALL_DIGITS else float(f"{x:.{digits}g}")


def _ordinary(domain: Domain, regime: Regime, digits: int, random: Random) -> float:
    low, high = ends(domain)
    share = random.uniform(0.05, 0.95)
    size = share if regime is Regime.FRACTIONS else random.uniform(1 if digits == 1 else 0.1, 3)
    sign = random.choice((1, -1)) if regime is Regime.MIXED else -1 if regime is Regime.NEGATIVE else 1
    if high - low < math.inf:
        x = low + share * (high - low)
    else:
        x = low + size if low > -math.inf else high - size if high < math.inf else sign * size
    short = _rounded(x, digits)
    return short if low < short < high else x


def _placed(size: float, sign: int, domain: Domain, random: Random) -> float:
    """A value that is this far from 0, or from an end of the domain."""
    low, high = ends(domain)
    if low == -math.inf and high == math.inf:
        return (sign or random.choice((1, -1))) * size + 0.0
    if size > high - low:
        size = (high - low) * size / LARGEST
    from_low = high == math.inf or (low > -math.inf and random.random() < 0.6)
    return _inside(low + size if from_low else high - size, domain, random)


def _inside(x: float, domain: Domain, random: Random) -> float:
    if holds(domain, x):
        return x
    low, high = ends(domain)
    if low < -x < high:
        return -x
    end, direction = (low, 1) if x <= low else (high, -1)
    x = end + direction * max(1, abs(end)) * 1e-12
    return x if holds(domain, x) else _ordinary(domain, Regime.MIXED, ALL_DIGITS, random)


def _whole(domain: Domain, regime: Regime, random: Random) -> float:
    low, high = ends(domain)
    reach = int(LARGEST) if regime in (Regime.LARGE, Regime.CLUSTER) else ORDINARY_COUNT
    start = low if low > -math.inf else min(high, reach) - 2 * reach
    return float(random.randint(int(start), int(min(high, max(start, 0) + reach))))


def _merged(values: list[float]) -> list[float]:
    kept: list[float] = []
    for x in values:
        kept.append(next((y for y in kept if abs(x - y) <= CLOSE * abs(x)), x))
    return kept


def _structured(
    variable: Variable, shape: tuple[int, ...], regime: Regime, digits: int, random: Random
) -> Floats:
    """Where entries depend on each other, an extreme matrix is an ordinary one at another scale."""
    wanted, axes = variable.properties, len(variable.ends)
    scale = 1.0
    if regime not in ORDINARY and not wanted <= _BY_ENTRY:
        is_free = wanted <= _SCALABLE and variable.domain == REAL
        regime, scale = Regime.MIXED, 2.0 ** random.randint(-30, 6) if is_free else 1.0
    draw = _entries(variable.domain, regime, digits, random)
    sizes = (*shape[axes:], 1)[:2]
    matrices = [
        structured(sizes, wanted, variable.domain, draw, random) for _ in range(math.prod(shape[:axes]))
    ]
    array = np.array([[float(x) for x in matrix.entries] for matrix in matrices]).reshape(shape)
    if wanted & _DEFINITE and wanted <= _SCALABLE and variable.domain.high is None:
        array += LEAST_EIGENVALUE * np.eye(sizes[0])
    return np.asarray(array * scale)
