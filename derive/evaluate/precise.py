"""Arithmetic with guaranteed error bounds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add

from derive.evaluate import special
from derive.evaluate.arithmetic import MAX_FACTORS, MAX_ORDER, Arithmetic, Number, rough
from derive.evaluate.failures import Imprecise, NoValue, OutOfRange, OverLimit, Singular
from derive.evaluate.floats import FLOATS
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.tape import Traced
from derive.terms.work import spend

# A rational longer than this (about 5,000 digits) goes on as an interval.
MAX_EXACT_BITS = 16_384
# Arithmetic on long rationals takes about a step for this many bits of the result.
_BITS_IN_A_STEP = 2000
# From this precision on, a value that cannot be told from a boundary is on it, as in floor(log2(8)).
SNAPPING_BITS = 640

_EXACT_VALUES = {
    **{(name, 0): 0 for name in ("sin", "asin", "atan", "sinh", "tanh", "erf", "sqrt")},
    **{(name, 0): 1 for name in ("exp", "cos", "erfc")},
    ("ln", 1): 0,
}


def magnitude(x: Number) -> float | None:
    """The binary logarithm of a precise number, roughly. None if the number may be 0."""
    if type(x) is Interval:
        return None if x.low <= 0 <= x.high else x.high.bit_length() + x.exponent
    if type(x) is Traced:
        return magnitude(x.value)
    if type(x) is float or not x:
        return None
    top, bottom = x.as_integer_ratio()
    size: int = top.bit_length() - bottom.bit_length() + 1
    return size


class Precise(Arithmetic):
    """Rationals for as long as they stay short, and intervals otherwise. The only float is an infinity."""

    def __init__(self, bits: int) -> None:
        self.bits, self.cost = bits, 1 + bits // 1000
        self.span: float = 0  # the most bits by which one term of a sum fell short of another
        self.work = 0  # the cost of the functions worked out, in plain operations
        self._known: dict[tuple[str, Number], Number] = {}

    def number(self, value: Number) -> Number:
        if type(value) is int or type(value) is Traced:
            return value
        if type(value) is Fraction:
            return value.numerator if value.denominator == 1 else self.bounded(value)
        return interval(value, self.bits)

    def constant(self, name: str) -> Number:
        return math.inf if name == "infinity" else special.constant(name, self.bits)

    def bounded(self, x: Number) -> Number:
        if type(x) is int or type(x) is Fraction:
            top, bottom = x.as_integer_ratio()
            if (length := top.bit_length() + bottom.bit_length()) > _BITS_IN_A_STEP:
                spend(length // _BITS_IN_A_STEP)
                if max(top.bit_length(), bottom.bit_length()) > MAX_EXACT_BITS:
                    return interval(x, self.bits)
        elif type(x) is Traced:
            x.value = self.bounded(x.value)
        return x

    def total(self, terms: Sequence[Number]) -> Number:
        largest, least = -math.inf, math.inf
        for size in map(magnitude, terms):  # this runs for every sum, so it makes no list
            if size is not None:
                largest, least = size if size > largest else largest, size if size < least else least
        if largest - least > self.span:
            self.span = largest - least
        return self.bounded(reduce(add, terms))

    def _is_snapped(self, x: Interval) -> bool:
        return self.bits - self.span >= SNAPPING_BITS and x.holds_zero() and x.width() < -SNAPPING_BITS // 2

    def sign(self, x: Number) -> int:
        if type(x) is Interval:
            return 0 if self._is_snapped(x) else x.sign()
        if x != x:
            raise NoValue
        return 1 if x > 0 else -1 if x < 0 else 0

    def rational(self, x: Number) -> int | Fraction | None:
        if type(x) is int or type(x) is Fraction:
            return x
        if type(x) is not Interval or x.size() > MAX_EXACT_BITS:
            return None
        if x.low == x.high:
            if x.exponent >= 0 or not x.low:
                return x.low << max(0, x.exponent)
            # Only a whole number matters here: no other binary fraction has an odd denominator.
            return x.low >> -x.exponent if (x.low & -x.low).bit_length() > -x.exponent else None
        if self.bits >= SNAPPING_BITS and x.size() < 50 and self._is_snapped(x - (near := round(float(x)))):
            return near
        return None

    def whole(self, x: Number) -> int:
        if type(x) is Interval and x.low != x.high and self.rational(x) is None:
            raise OutOfRange if x.size() < 50 and not (x - round(float(x))).holds_zero() else Imprecise
        return super().whole(x)

    def power(self, base: Number, exponent: Number) -> Number:
        if base is self.constant("e"):
            return self.function("exp", exponent)
        if type(base) is float or type(exponent) is float:
            return self._at_infinity(FLOATS.power(rough(base), rough(exponent)), base != 1)
        return super().power(base, exponent)

    def _at_infinity(self, value: float, is_defined: bool = True) -> Number:
        if not is_defined or value != value:
            raise NoValue
        if math.isinf(value):
            return value
        return int(value) if value == int(value) else interval(value, self.bits).widened(abs(value) * 1e-15)

    def larger(self, first: Number, second: Number) -> Number:
        kinds = (type(first), type(second))
        if Interval in kinds and Traced not in kinds and float not in kinds:
            return interval(first, self.bits).larger(interval(second, self.bits))
        return super().larger(first, second)

    def _reciprocal(self, x: Number) -> Number:
        if type(x) is Interval:
            return x.reciprocal()
        return 0 if type(x) is float else Fraction(x.denominator, x.numerator)

    def _whole_power(self, base: Number, count: int) -> Number:
        if type(base) is not Interval:
            length = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
            if length * count <= MAX_EXACT_BITS:
                return self.bounded(base**count)
        spend(count.bit_length() // 3 * self.cost)
        return interval(base, self.bits).power(count)

    def _positive_power(self, base: Number, exponent: Number) -> Number:
        if type(exponent) is Fraction and 1 < exponent.denominator <= MAX_ORDER:
            root = None if type(base) is Interval else _exact_root(base, exponent.denominator)
            if root is None and exponent.denominator == 2:
                root = self.function("sqrt", base)
            if root is not None:
                return self.power(root, exponent.numerator)
        return self.function("exp", exponent * self.function("ln", base))

    def _native(self, name: str, x: Number) -> Number | None:
        if type(x) is float:
            return self._at_infinity(FLOATS.function(name, x))
        if name == "abs":
            return abs(x)
        if name in ("floor", "ceil"):
            return self._floor(x) if name == "floor" else -self._floor(-x)
        if name not in special.ENCLOSURES:
            return None
        if (name, x) not in self._known:
            self._known[name, x] = self._transcendental(name, x)
        return self._known[name, x]

    def _transcendental(self, name: str, x: Number) -> Number:
        ratio = self.rational(x)
        if ratio is not None:
            if (name, ratio) in _EXACT_VALUES:
                return _EXACT_VALUES[name, int(ratio)]
            if name == "sqrt" and (root := _exact_root(ratio, 2)) is not None:
                return root
            if name == "gammafn" and ratio.denominator == 1 and ratio <= MAX_FACTORS:
                if ratio <= 0:
                    raise Singular
                spend(int(ratio) // 100)
                return math.factorial(int(ratio) - 1)
        argument = interval(x, self.bits)
        work = self.bits**2 // (1000 if name in ("gammafn", "erf", "erfc", "normcdf") else 8000)
        self.work += work
        spend(4 + work // 5)
        size = magnitude(argument) or 0
        if size < 0 and name not in ("ln", "sqrt"):  # a power series is a sum too
            self.span = max(self.span, -2 * size)
        elif size > 2 and name in ("tanh", "erf", "erfc", "normcdf"):  # and so is 1 less a tiny tail
            self.span = max(self.span, 3 * 2 ** min(size * (1 if name == "tanh" else 2), 60))
        return special.ENCLOSURES[name](argument)

    def _floor(self, x: Number) -> Number:
        if type(x) is not Interval:
            return math.floor(x)
        if (ratio := self.rational(x)) is not None:
            return ratio
        if x.exponent >= 0:
            raise OverLimit
        shift = min(-x.exponent, x.bits + 2)
        if x.low >> shift != x.high >> shift:
            raise Imprecise
        return x.low >> shift


def _exact_root(x: int | Fraction, order: int) -> int | Fraction | None:
    roots = []
    for part in (x.numerator, x.denominator):
        if order > 2 and part.bit_length() > 1000:
            return None
        roots.append(math.isqrt(part) if order == 2 else round(part ** (1 / order)))
        if roots[-1] ** order != part:
            return None
    return roots[0] if roots[1] == 1 else Fraction(*roots)
