"""Random numbers within a domain, in several styles."""

from __future__ import annotations

import math
from collections.abc import Callable
from enum import Enum, auto
from fractions import Fraction
from random import Random

from derive.evaluate.arithmetic import Number, rough
from derive.terms.domains import Domain


class Style(Enum):
    POSITIVE = auto()
    ALTERNATING = auto()  # negative first
    ORDINARY = auto()
    NEGATIVE = auto()
    UNIT = auto()
    ABOVE_ONE = auto()
    WIDE = auto()
    TINY = auto()
    LARGE = auto()
    MIXED = auto()  # any magnitude, for each number anew
    SIMPLE = auto()  # exact small integers and halves, zero and closed ends among them


# The least and the greatest magnitude, and the chance of a minus sign.
_RANGES = {
    Style.POSITIVE: (0.2, 2.5, 0.0),
    Style.ALTERNATING: (0.2, 2.5, 0.0),
    Style.ORDINARY: (0.1, 3.0, 0.5),
    Style.NEGATIVE: (0.1, 3.0, 1.0),
    Style.UNIT: (0.05, 0.95, 0.0),
    Style.ABOVE_ONE: (1.05, 10.0, 0.0),
    Style.WIDE: (1.0, 30.0, 0.5),
    Style.TINY: (1e-6, 1e-2, 0.5),
    Style.LARGE: (30.0, 1e3, 0.5),
    Style.MIXED: (1e-6, 1e3, 0.5),
}
EXTREME = (Style.WIDE, Style.TINY, Style.LARGE, Style.MIXED)

# In order of simplicity.
SIMPLE: tuple[int | Fraction, ...] = (
    *(1, 0, 2, -1, Fraction(1, 2), 3, -2, Fraction(1, 4), Fraction(3, 4), Fraction(-1, 2), 4, -3, 5),
)


def within(value: Number, domain: Domain) -> bool:
    if type(value) not in (int, Fraction):
        nearest = rough(value)
        if not math.isfinite(nearest):
            return False
        value = Fraction(nearest)
    return value in domain


def tidy(value: Fraction | int) -> Fraction | int:
    return value.numerator if value.denominator == 1 else value


def simple_values(domain: Domain) -> list[int | Fraction]:
    """The simplest members first."""
    candidates: list[int | Fraction] = [*SIMPLE, *domain.values]
    if domain.low is not None and domain.high is not None:
        candidates += [domain.low, domain.high, (domain.low + domain.high) / 2]
    for end, side in ((domain.low, 1), (domain.high, -1)):
        if end is not None:
            candidates += [end + side * step for step in range(3)]
    return [tidy(value) for value in dict.fromkeys(candidates) if within(value, domain)]


def draw(domain: Domain, style: Style, random: Random, turn: int = 0) -> Number:
    """`turn` counts the numbers drawn before this one."""
    if domain.values:
        return tidy(random.choice(domain.values))
    if style is Style.SIMPLE:
        return random.choice(simple_values(domain)[:7])
    least, most, minus = _RANGES[style]
    size = least * (most / least) ** random.random()
    negative = turn % 2 == 0 if style is Style.ALTERNATING else random.random() < minus
    if domain.whole:
        return _whole(domain, int(size * 3) if most <= 3 else int(size), negative, random.randint)
    low, high = domain.low, domain.high
    if low is None:
        return (-size if negative else size) if high is None else _beyond(high, -size)
    if high is None:
        return _beyond(low, size)
    share = min(size, 1 / size) if style in EXTREME else random.uniform(0.05, 0.95)
    if style in (Style.POSITIVE, Style.ALTERNATING):  # so that the first two points lie in both halves
        share /= 2
    value = rough(low) + rough(high - low) * (1 - share if negative else share)
    return value if rough(low) < value < rough(high) else tidy(low + (high - low) * Fraction(share))


def _beyond(end: Fraction, distance: float) -> Number:
    start = rough(end)
    return start + distance if abs(start) < 1e6 else end + Fraction(distance)


def _whole(domain: Domain, size: int, negative: bool, between: Callable[[int, int], int]) -> int:
    low, high = domain.low, domain.high
    if low is not None and high is not None:
        return between(int(low), int(high))
    if low is not None:
        return int(low) + size
    if high is not None:
        return int(high) - size
    return -size if negative else size
