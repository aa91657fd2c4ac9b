"""The values that one symbol may take."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Domain:
    """An interval of reals or of whole numbers, or a finite set. None is an end at infinity."""

    low: Fraction | None = None
    high: Fraction | None = None
    low_open: bool = False
    high_open: bool = False
    whole: bool = False
    values: tuple[Fraction, ...] = ()

    def __contains__(self, value: Fraction) -> bool:
        if self.values and value not in self.values:
            return False
        above = self.low is None or value > self.low or (value == self.low and not self.low_open)
        below = self.high is None or value < self.high or (value == self.high and not self.high_open)
        return above and below and (not self.whole or value.denominator == 1)

    def meet(self, other: Domain) -> Domain | None:
        """The values in both, or None if there are none."""
        if self.values or other.values:
            return finite(*(v for v in self.values or other.values if v in self and v in other))
        pair = (self, other)
        low, low_open = max(((d.low, d.low_open) for d in pair if d.low is not None), default=(None, False))
        high, closed = min(
            ((d.high, not d.high_open) for d in pair if d.high is not None), default=(None, True)
        )
        if (
            low is not None
            and high is not None
            and (low > high or (low == high and (low_open or not closed)))
        ):
            return None
        return Domain(low, high, low_open, not closed, self.whole or other.whole)


def finite(*values: Fraction) -> Domain | None:
    if not values:
        return None
    whole = all(value.denominator == 1 for value in values)
    return Domain(min(values), max(values), whole=whole, values=tuple(sorted(set(values))))


REAL = Domain()
POSITIVE = Domain(Fraction(0), low_open=True)
NON_NEGATIVE = Domain(Fraction(0))
PROBABILITY = Domain(Fraction(0), Fraction(1), low_open=True, high_open=True)
INTEGER = Domain(whole=True)
COUNT = Domain(Fraction(0), whole=True)
SIZE = Domain(Fraction(1), whole=True)
BINARY = Domain(Fraction(0), Fraction(1), whole=True, values=(Fraction(0), Fraction(1)))
