"""Exact intervals with open or closed ends, from which signs are read."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import NamedTuple

from derive.terms.domains import Domain

End = int | Fraction | float  # a float is always infinite

# A set of possible signs is a sum of these bits.
BELOW, NIL, ABOVE = 1, 2, 4
ANY = BELOW | NIL | ABOVE

# Far more than the rounding error of the `math` functions.
_MARGIN = Fraction(1, 10**12)
# Past these, a float overflows or an exact power grows long, so the end is loosened.
_LARGE, _HIGH_POWER = 500, 64


class Span(NamedTuple):
    low: End = -inf
    high: End = inf
    low_open: bool = False
    high_open: bool = False

    @property
    def signs(self) -> int:
        low, high = self.low, self.high
        nil = (low < 0 or (low == 0 and not self.low_open)) and (
            high > 0 or (high == 0 and not self.high_open)
        )
        return BELOW * (low < 0) | NIL * nil | ABOVE * (high > 0)

    def plus(self, other: Span) -> Span:
        return Span(
            -inf if -inf in (self.low, other.low) else self.low + other.low,
            inf if inf in (self.high, other.high) else self.high + other.high,
            self.low_open or other.low_open,
            self.high_open or other.high_open,
        )

    def times(self, other: Span) -> Span:
        corners = [
            (_product(a, b), a_open or b_open)
            if a and b
            else (0, (a_open or bool(a)) and (b_open or bool(b)))
            for a, a_open in ((self.low, self.low_open), (self.high, self.high_open))
            for b, b_open in ((other.low, other.low_open), (other.high, other.high_open))
        ]
        low, low_open = min(corners)
        high, closed = max([(value, not is_open) for value, is_open in corners])
        return Span(low, high, low_open, not closed)

    def meet(self, other: Span) -> Span:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Span(low, high, low_open, not closed)

    def size(self) -> Span:
        if self.low >= 0:
            return self
        if self.high <= 0:
            return Span(-self.high, -self.low, self.high_open, self.low_open)
        return Span(0, max(-self.low, self.high))

    def to(self, exponent: int | Fraction) -> Span:
        """A power. A fractional one is of the absolute value."""
        if exponent == 1:
            return self
        if exponent < 0:
            return self.to(-exponent).reciprocal()
        odd = exponent % 2 == 1
        base = self if odd else self.size()
        if exponent.denominator == 1 and exponent <= _HIGH_POWER:
            return base._replace(low=base.low ** int(exponent), high=base.high ** int(exponent))
        if base.low < 0:
            return EVERYTHING
        positive = Span(0, inf, not base.signs & NIL)
        return (
            base.through(lambda x: float(x**exponent)).meet(positive) if exponent < _HIGH_POWER else positive
        )

    def reciprocal(self) -> Span:
        if self.low < 0 < self.high or self.low == self.high == 0:
            return EVERYTHING
        low = 0 if self.high == inf else 1 / Fraction(self.high) if self.high else -inf
        high = 0 if self.low == -inf else 1 / Fraction(self.low) if self.low else inf
        return Span(low, high, self.high_open or not low, self.low_open or not high)

    def through(self, rising: Callable[[float], float]) -> Span:
        """The image under a rising function, whose values at 0 and 1 are exact if they are 0 or 1."""

        def image(end: End, outward: int) -> End:
            if end * outward > _LARGE or (end and -_MARGIN < end < _MARGIN):
                return outward * inf
            try:
                value = Fraction(rising(float(max(-_LARGE, min(end, _LARGE)))))
            except (ValueError, OverflowError):
                return outward * inf
            return (
                value if end in (0, 1) and value in (0, 1) else value + outward * _MARGIN * (1 + abs(value))
            )

        return self._replace(low=image(self.low, -1), high=image(self.high, 1))


def _product(first: End, second: End) -> End:
    """Of ends that are not 0. A tiny fraction must not become the float 0 beside an infinity."""
    if isinstance(first, float) or isinstance(second, float):
        return inf if (first > 0) == (second > 0) else -inf
    return first * second


EVERYTHING = Span()
POSITIVE = Span(0, inf, low_open=True)
NOT_NEGATIVE = Span(0, inf)
WITHIN_ONE = Span(-1, 1)


def span_of(domain: Domain) -> Span:
    low, high = (
        default if end is None else end.numerator if end.denominator == 1 else end
        for end, default in ((domain.low, -inf), (domain.high, inf))
    )
    return Span(low, high, domain.low_open, domain.high_open)


def flipped(signs: int) -> int:
    return signs & NIL | ABOVE * bool(signs & BELOW) | BELOW * bool(signs & ABOVE)


def multiplied(first: int, second: int) -> int:
    result = (first | second) & NIL
    if first & ABOVE:
        result |= second
    return result | flipped(second) if first & BELOW else result
