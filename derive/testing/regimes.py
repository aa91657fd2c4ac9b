"""The values of one array, ordinary or extreme."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from random import Random

import numpy as np

from derive.evaluate.structure import structured
from derive.terms.claims import Property
from derive.terms.domains import PROBABILITY, REAL, Domain
from derive.testing.layout import Floats, Variable
from derive.testing.precision import Precision

# Enough for any float.
ALL_DIGITS = 17
LARGEST = 1e3
# Counts of ordinary size stay within this of their lower end.
ORDINARY_COUNT = 8
# A random definite matrix can be nearly singular, which is not ordinary.
LEAST_EIGENVALUE = 0.25
# An input beside a threshold is off by this share of it.
BESIDE = (1e-3, 1e-2, 1e-1)
_LANDMARKS = (0.0, 0.0, 1e-12, 1.0, LARGEST)
_HALVES = (-2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 0.5, 1.0, 1.0, 1.5, 2.0, 2.5, 3.0)
_BY_ENTRY = frozenset({Property.SYMMETRIC, Property.SKEW, Property.DIAGONAL, Property.LOWER, Property.UPPER})
DEFINITE = {Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE}
_SCALABLE = _BY_ENTRY | DEFINITE | {Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK}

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
    THRESHOLDS = auto()
    CONSTANTS = auto()
    SCALED = auto()
    HALVES = auto()  # they make exact ties, as in `x + y ≥ 1`


@dataclass(frozen=True)
class Manner:
    """How the entries of one array are drawn."""

    regime: Regime
    digits: int
    precision: Precision
    marks: Sequence[float] = ()  # the thresholds or the constants that its regime is about


# Signs are mostly mixed. The others reach formulas that are real only for some signs, and faults of one sign.
ORDINARY = (Regime.MIXED,) * 5 + (Regime.POSITIVE, Regime.POSITIVE, Regime.NEGATIVE, Regime.FRACTIONS)
# Independent entries, like ordinary ones, but on the scales that the formula names and on larger ones.
WIDE = (Regime.MIXED, *[Regime.THRESHOLDS] * 3, Regime.CONSTANTS, Regime.SCALED)
EXTREME = (
    Regime.MIXED,
    *(Regime.LANDMARKS, Regime.LARGE, Regime.ANY_MAGNITUDE, Regime.CLUSTER, Regime.NEAR_COPY) * 2,
    Regime.TINY,
)


def drawn(
    variable: Variable, shape: tuple[int, ...], manner: Manner, random: Random, like: Floats | None
) -> Floats:
    """`like` is an earlier array of this shape, for a near copy. Raises NoValue if the shape does not fit."""
    domain, properties = variable.domain, variable.properties
    if Property.SIMPLEX in properties:
        domain = replace(PROBABILITY, low_open=domain.low_open, high_open=False)
    elif properties and variable.symbol.shape:
        return _structured(variable, shape, manner, random)
    if manner.regime is Regime.NEAR_COPY and like is not None and not domain.whole:
        gap = 10 ** random.uniform(-12, -3) * (manner.precision.close / 1e-8) ** 0.6
        values = [_inside(x * (1 + gap * random.uniform(-1, 1)), domain, random) for x in like.flat]
    else:
        draw = _entries(domain, manner, random)
        values = [draw() for _ in range(math.prod(shape))]
    values = values if domain.whole else _merged(values, manner.precision.close)
    array = np.array(values, dtype=float).reshape(shape)
    if Property.SIMPLEX in properties:
        array /= array.sum(axis=-1 if shape[-1:] > (1,) else None, keepdims=True)
    return array


def _entries(domain: Domain, manner: Manner, random: Random) -> Draw:
    regime, digits = manner.regime, manner.digits
    if domain.values:
        return lambda: float(random.choice(domain.values))
    if regime is Regime.HALVES:
        halves = [x for x in (*_HALVES, *manner.marks) if holds(domain, x)]
        if halves:
            return lambda: random.choice(halves)
        return _entries(domain, replace(manner, regime=Regime.MIXED), random)
    if regime in WIDE and regime not in ORDINARY:
        return _around(domain, manner, random)
    if domain.whole:
        return lambda: _whole(domain, regime, random)
    low, high = ends(domain)
    if regime in ORDINARY:
        return lambda: _ordinary((low, high), regime, digits, random)
    sign = random.choice((0, 0, 1, -1))
    if regime in (Regime.CLUSTER, Regime.NEAR_COPY):
        centre = random.uniform(low, high) if high - low < LARGEST else random.uniform(100, LARGEST)
        least = math.log10(manner.precision.close) - 1
        centre, gap = _rounded(centre * (sign or 1), digits), 10 ** random.uniform(least, least / 3)
        places = digits if digits == ALL_DIGITS else digits - math.floor(math.log10(gap))
        return lambda: _inside(_rounded(centre * (1 + gap * random.uniform(-1, 1)), places), domain, random)
    if regime is Regime.LANDMARKS:
        return lambda: _placed(random.choice(_LANDMARKS + manner.precision.landmarks), sign, domain, random)
    magnitude = _MAGNITUDES[regime]
    return lambda: _placed(_rounded(magnitude(random), digits), sign, domain, random)


def _around(domain: Domain, manner: Manner, random: Random) -> Draw:
    """Entries at a mark, just beside it, and well to each side of it."""
    low, high = ends(domain)
    is_bounded = high - low < math.inf
    mark = random.choice(manner.marks) if manner.marks else 10 ** random.uniform(0.5, math.log10(LARGEST))
    is_threshold = bool(manner.marks) and manner.regime is Regime.THRESHOLDS

    def draw() -> float:
        kind, sign = random.random(), random.choice((1, -1))
        if is_threshold and kind < 0.3:
            x = mark
        elif is_threshold and kind < 0.5:
            x = mark + sign * (1 if domain.whole else (abs(mark) or 1) * random.choice(BESIDE))
        elif is_threshold:
            x = _rounded(mark + sign * (abs(mark) or 3) * random.uniform(0.1, 1.5), manner.digits)
        elif manner.marks and kind < 0.1:
            x = sign * mark
        elif is_bounded and not manner.marks:
            x = _rounded(low + (high - low) * random.uniform(0.01, 0.99), manner.digits)
        else:
            x = _rounded(sign * mark * random.uniform(0.05, 2 if manner.marks else 1), manner.digits)
        x = float(round(x)) if domain.whole else x
        for candidate in (x, -x):
            if holds(domain, candidate):
                return candidate
        if domain.whole:
            return _whole(domain, Regime.MIXED, random)
        return _ordinary((low, high), Regime.MIXED, manner.digits, random)

    return draw


_MAGNITUDES: dict[Regime, Callable[[Random], float]] = {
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


def _ordinary(limits: tuple[float, float], regime: Regime, digits: int, random: Random) -> float:
    low, high = limits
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
    return x if holds(domain, x) else _ordinary((low, high), Regime.MIXED, ALL_DIGITS, random)


def _whole(domain: Domain, regime: Regime, random: Random) -> float:
    low, high = ends(domain)
    reach = int(LARGEST) if regime in (Regime.LARGE, Regime.CLUSTER) else ORDINARY_COUNT
    start = low if low > -math.inf else min(high, reach) - 2 * reach
    return float(random.randint(int(start), int(min(high, max(start, 0) + reach))))


def _merged(values: list[float], close: float) -> list[float]:
    kept: dict[float, float] = {}
    last = math.inf
    for x in sorted(values):
        kept[x] = last = last if abs(x - last) <= close * abs(x) else x
    return [kept[x] for x in values]


def _structured(variable: Variable, shape: tuple[int, ...], manner: Manner, random: Random) -> Floats:
    """Where entries depend on each other, an extreme matrix is an ordinary one at another scale."""
    wanted, axes = variable.properties, len(variable.ends) + max(0, len(variable.symbol.shape) - 2)
    scale = 1.0
    if manner.regime not in ORDINARY and not wanted <= _BY_ENTRY:
        is_free = wanted <= _SCALABLE and variable.domain == REAL and manner.regime not in WIDE
        manner = replace(manner, regime=Regime.MIXED)
        scale = 2.0 ** random.randint(-30, 6) if is_free else 1.0
    draw = _entries(variable.domain, manner, random)
    sizes = (*shape[axes:], 1)[:2]
    count = math.prod(shape[:axes])
    matrices = [structured(sizes, wanted, variable.domain, draw, random) for _ in range(count)]
    array = np.array([[float(x) for x in matrix.entries] for matrix in matrices]).reshape(shape)
    if wanted & DEFINITE and wanted <= _SCALABLE and variable.domain.high is None:
        array += LEAST_EIGENVALUE * np.eye(sizes[0])
    return np.asarray(array * scale)
