"""Intervals that always hold the true value. Each carries its own precision, so nothing is global."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from derive.evaluate.failures import Imprecise, NoValue, OverLimit, Singular

# An end becomes a Fraction only below this many bits, which is about 60,000 digits.
MAX_FRACTION_BITS = 200_000


class Interval:
    """From `low · 2^exponent` to `high · 2^exponent`. It mixes with int and Fraction."""

    __slots__ = ("bits", "exponent", "high", "low")

    def __init__(self, low: int, high: int, exponent: int, bits: int) -> None:
        excess = (high if high > -low else low).bit_length() - bits
        if excess > 0:
            low, high, exponent = low >> excess, -(-high >> excess), exponent + excess
        self.low, self.high, self.exponent, self.bits = low, high, exponent, bits

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low, self.exponent, self.bits)

    def __abs__(self) -> Interval:
        if self.low >= 0:
            return self
        return Interval(max(0, -self.high), max(self.high, -self.low), self.exponent, self.bits)

    def __add__(self, other: Any) -> Any:
        if type(other) is not Interval:
            if type(other) not in _PLAIN:
                return NotImplemented
            if type(other) is float and not math.isfinite(other):
                return other
            other = interval(other, self.bits)
        first, second = (self, other) if self.exponent >= other.exponent else (other, self)
        if (gap := first.exponent - second.exponent) <= self.bits:  # the usual case, without a call
            low, high = (first.low << gap) + second.low, (first.high << gap) + second.high
            return Interval(low, high, second.exponent, self.bits)
        a, b, c, d, exponent = _aligned(self, other)
        return Interval(a + c, b + d, exponent, self.bits)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if type(other) is int and other:  # the commonest plain factor needs no interval of its own
            low, high = (self.low, self.high) if other > 0 else (self.high, self.low)
            return Interval(low * other, high * other, self.exponent, self.bits)
        if type(other) is not Interval:
            if type(other) not in _PLAIN:
                return NotImplemented
            if type(other) is float and not math.isfinite(other):
                return other * self.sign()
            if not other:
                return 0
            other = interval(other, self.bits)
        a, b, c, d = self.low, self.high, other.low, other.high
        if a >= 0:
            low, high = (a if c >= 0 else b) * c, (b if d >= 0 else a) * d
        elif b <= 0:
            low, high = (a if d >= 0 else b) * d, (b if c >= 0 else a) * c
        else:
            low, high = min(a * d, b * c), max(a * c, b * d)
        return Interval(low, high, self.exponent + other.exponent, self.bits)

    __rmul__ = __mul__

    def __float__(self) -> float:
        middle = self.low + self.high
        spare = max(0, middle.bit_length() - 60)
        try:
            return math.ldexp(middle >> spare, self.exponent + spare - 1)
        except OverflowError:
            return math.inf if middle > 0 else -math.inf

    def reciprocal(self) -> Interval:
        if not self.sign():
            raise Singular
        shift = self.bits + max(self.low.bit_length(), self.high.bit_length())
        one = 1 << shift
        return Interval(one // self.high, -(-one // self.low), -shift - self.exponent, self.bits)

    def power(self, count: int) -> Interval:
        """To a positive whole power."""
        result = base = self if count % 2 else abs(self)
        for bit in bin(count)[3:]:
            result = result * result * base if bit == "1" else result * result
        return result

    def sign(self) -> int:
        if self.low > 0:
            return 1
        if self.high < 0:
            return -1
        if self.low == self.high:
            return 0
        raise Imprecise

    def holds_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def size(self) -> float:
        """A power of two above every value."""
        top = max(self.high, -self.low)
        return top.bit_length() + self.exponent if top else -math.inf

    def width(self) -> float:
        """A power of two above the distance between the ends."""
        return (self.high - self.low).bit_length() + self.exponent if self.high > self.low else -math.inf

    def middle(self) -> Interval:
        centre = (self.low + self.high) >> 1
        return Interval(centre, centre, self.exponent, self.bits)

    def ends(self) -> tuple[Fraction, Fraction]:
        if abs(self.exponent) > MAX_FRACTION_BITS:
            raise OverLimit
        scale = Fraction(2) ** self.exponent
        return self.low * scale, self.high * scale

    def hull(self, other: Interval) -> Interval:
        a, b, c, d, exponent = _aligned(self, other)
        return Interval(min(a, c), max(b, d), exponent, self.bits)

    def larger(self, other: Interval) -> Interval:
        a, b, c, d, exponent = _aligned(self, other)
        if a >= d or c >= b:
            return self if a >= d else other
        return Interval(max(a, c), max(b, d), exponent, self.bits)

    def widened(self, radius: Any) -> Interval:
        reach = interval(radius, self.bits)
        result: Interval = self + reach.hull(-reach)
        return result


_PLAIN = (int, Fraction, float)


def interval(value: Any, bits: int) -> Interval:
    """The narrowest interval of that precision around a number."""
    if type(value) is Interval:
        return value if value.bits == bits else Interval(value.low, value.high, value.exponent, bits)
    if type(value) is int:
        return Interval(value, value, 0, bits)
    if type(value) is float and not math.isfinite(value):
        raise NoValue
    top, bottom = value.as_integer_ratio()
    if not bottom & (bottom - 1):
        return Interval(top, top, 1 - bottom.bit_length(), bits)
    shift = max(0, bits + bottom.bit_length() - top.bit_length())
    low = (top << shift) // bottom
    return Interval(low, low + 1, -shift, bits)


def _aligned(first: Interval, second: Interval) -> tuple[int, int, int, int, int]:
    """The ends of both at one exponent. One that is negligible beside the other is rounded outwards."""
    gap = first.exponent - second.exponent
    if gap < 0:
        c, d, a, b, exponent = _aligned(second, first)
        return a, b, c, d, exponent
    reach = 2 * first.bits + second.bits
    if gap <= reach:
        return first.low << gap, first.high << gap, second.low, second.high, second.exponent
    if not (first.low or first.high):
        return 0, 0, second.low, second.high, second.exponent
    lost = min(gap - reach, second.bits + 2)
    low, high = second.low >> lost, -(-second.high >> lost)
    return first.low << reach, first.high << reach, low, high, first.exponent - reach
