"""The scalar operations, as far as they are the same in floats and in intervals. They take traced numbers."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from operator import add, mul, neg
from typing import Any

from derive.evaluate import distributions, special
from derive.evaluate.elementary import SLOPES, VALUES
from derive.evaluate.failures import LogOfZero, NoValue, OutOfRange, Singular, Unsupported
from derive.evaluate.intervals import interval
from derive.evaluate.tape import Traced, plain
from derive.terms.functions import FUNCTIONS
from derive.terms.work import spend

# A float, int, Fraction, Interval or Traced. All of them mix under +, - and *.
Number = Any

# The largest factorial, and the most factors of a binomial, that are multiplied out.
MAX_FACTORS = 1500
# Higher whole powers go through the logarithm.
MAX_POWER_BITS = 64
# The highest order of a polygamma function or of an exact root.
MAX_ORDER = 64
# The work of one value of a polygamma function at low precision.
POLYGAMMA_STEPS = 60
# The signs of left less right at which each comparison holds.
SIGNS = {"eq": (0,), "ne": (-1, 1), "lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1)}
_STEPS = ("sign", "floor", "ceil")
_DOMAIN_ENDS = {
    name: [
        (int(end), side, is_open)
        for end, side, is_open in ((d.low, 1, d.low_open), (d.high, -1, d.high_open))
        if end is not None
    ]
    for name, row in FUNCTIONS.items()
    for d in [row.domain]
}


def rough(number: Number) -> float:
    """The nearest float, or an infinite one."""
    try:
        return number.numerator / number.denominator if type(number) is Fraction else float(number)
    except OverflowError:
        return math.inf if plain(number) > 0 else -math.inf


class Arithmetic(ABC):
    bits: int
    cost = 1  # of one operation, in steps

    @abstractmethod
    def number(self, value: Number) -> Number:
        """A literal or the value of a symbol, in this arithmetic."""

    @abstractmethod
    def constant(self, name: str) -> Number: ...

    @abstractmethod
    def sign(self, x: Number) -> int: ...

    @abstractmethod
    def rational(self, x: Number) -> int | Fraction | None:
        """The value of an untraced number, if it is known to be a simple ratio."""

    @abstractmethod
    def _reciprocal(self, x: Number) -> Number: ...

    @abstractmethod
    def _whole_power(self, base: Number, count: int) -> Number: ...

    @abstractmethod
    def _positive_power(self, base: Number, exponent: Number) -> Number: ...

    @abstractmethod
    def _native(self, name: str, x: Number) -> Number | None:
        """The value of a function within its domain, or None if there is no routine for it."""

    def bounded(self, x: Number) -> Number:
        """The same number, in a form whose length cannot run away."""
        return x

    def total(self, terms: Sequence[Number]) -> Number:
        return reduce(add, terms)

    def whole(self, x: Number) -> int:
        if type(x) is int:
            return x
        value = self.rational(x)
        if value is None or value.denominator != 1:
            raise OutOfRange
        return int(value)

    def is_zero(self, x: Number) -> bool:
        return type(x) is not Traced and self.rational(x) == 0

    def order(self, first: Number, second: Number) -> int:
        """The sign of the difference. There is no derivative where a moving value meets a boundary."""
        sign = 0 if first == second else self.sign(plain(first) - plain(second))
        if not sign and first is not second and Traced in (type(first), type(second)):
            raise NoValue
        return sign

    def apply(self, op: str, args: Sequence[Number]) -> Number:
        if op == "mul":  # the commonest come first, and take the fewest calls
            return self.bounded(reduce(mul, args))
        if op == "add":
            return self.total(args)
        if op in FUNCTIONS:
            return self.function(op, args[0])
        return OPERATIONS[op](self, *args)

    def divide(self, top: Number, bottom: Number) -> Number:
        return self.bounded(top * self.reciprocal(bottom))

    def reciprocal(self, x: Number) -> Number:
        if type(x) is Traced:
            value = self.reciprocal(x.value)
            return x.then(value, -(value * value))
        if not self.sign(x):
            raise Singular
        return self._reciprocal(x)

    def power(self, base: Number, exponent: Number) -> Number:
        if type(exponent) is Traced:
            return self.function("exp", exponent * self.function("ln", base))
        ratio = self.rational(exponent)
        if ratio == 0:
            return 1
        if type(base) is Traced:
            return base.then(
                self.power(base.value, exponent), exponent * self.power(base.value, exponent - 1)
            )
        if ratio is not None and ratio.denominator == 1 and ratio.numerator.bit_length() <= MAX_POWER_BITS:
            return self._whole_power(base if ratio > 0 else self.reciprocal(base), abs(int(ratio)))
        sign = self.sign(base)
        if sign > 0:
            return self._positive_power(base, exponent)
        if sign == 0:
            if self.sign(exponent) < 0:
                raise Singular
            return 0
        if ratio is None or ratio.denominator % 2 == 0:
            raise NoValue(-rough(base))
        return self._positive_power(-base, exponent) * (-1 if ratio.numerator % 2 else 1)

    def function(self, name: str, x: Number) -> Number:
        if type(x) is Traced:
            if name not in SLOPES:
                return VALUES[name](self, x)
            if name in _STEPS or name == "abs":
                self.order(x, self.function(name, plain(x)) if name in ("floor", "ceil") else 0)
            return x.then(self.function(name, x.value), SLOPES[name](self, x.value))
        for end, side, is_open in _DOMAIN_ENDS[name]:
            inside = side * self.sign(x - end if end else x)
            if inside < 0:
                raise NoValue(abs(rough(x) - end))
            if inside == 0:
                if is_open:
                    raise LogOfZero(0)
                x = self.number(end)
        if name == "sign":
            return self.sign(x)
        value = self._native(name, x)
        return VALUES[name](self, x) if value is None else value

    def log(self, x: Number, base: Number) -> Number:
        if base is self.constant("e"):
            return self.function("ln", x)
        return self.divide(self.function("ln", x), self.function("ln", base))

    def larger(self, first: Number, second: Number) -> Number:
        return first if self.order(first, second) >= 0 else second

    def smaller(self, first: Number, second: Number) -> Number:
        return -self.larger(-first, -second)

    def binomial(self, n: Number, k: Number) -> Number:
        top, count = self.rational(n), self.rational(k)
        if count is not None and count.denominator == 1:
            if top is not None and top.denominator == 1 and top >= 0:
                count = min(count, top - count)
            if count < 0:
                if top is not None and top < 0:  # books disagree here
                    raise NoValue
                return 0
            if count <= MAX_FACTORS:
                spend(int(count) // 4)
                if type(n) is int and n >= 0 and n.bit_length() < MAX_POWER_BITS:
                    return self.number(math.comb(n, int(count)))
                spend(int(count) // 2)
                result = 1
                for place in range(int(count)):
                    result = self.divide(result * (n - place), self.number(place + 1))
                return result
        whole, part, rest = (self.function("factorial", x) for x in (n, k, n - k))
        return self.divide(whole, part * rest)

    def polygamma(self, order: Number, x: Number) -> Number:
        count = self.whole(order)
        if not 0 <= count <= MAX_ORDER:
            raise Unsupported
        if type(x) is Traced:
            return x.then(self.polygamma(count, x.value), self.polygamma(count + 1, x.value))
        spend(POLYGAMMA_STEPS + self.bits**2 // 600)
        return self.number(special.polygamma(count, interval(x, self.bits)))

    def of_distribution(self, name: str, *args: Number) -> Number:
        if any(type(x) is Traced for x in args):
            raise Unsupported
        return self.number(distributions.enclosure(name, [interval(x, self.bits) for x in args]))


def _of_distribution(name: str, arithmetic: Arithmetic, *args: Number) -> Number:
    return arithmetic.of_distribution(name, *args)


OPERATIONS: dict[str, Callable[..., Number]] = {
    "add": lambda arithmetic, *terms: arithmetic.total(terms),
    "mul": lambda arithmetic, *factors: arithmetic.bounded(reduce(mul, factors)),
    "neg": lambda arithmetic, *args: neg(*args),
    "div": lambda arithmetic, *args: arithmetic.divide(*args),
    "pow": lambda arithmetic, *args: arithmetic.power(*args),
    "log": lambda arithmetic, *args: arithmetic.log(*args),
    "max": lambda arithmetic, *args: reduce(arithmetic.larger, args),
    "min": lambda arithmetic, *args: reduce(arithmetic.smaller, args),
    "binomial": lambda arithmetic, *args: arithmetic.binomial(*args),
    "polygamma": lambda arithmetic, *args: arithmetic.polygamma(*args),
    **{name: partial(_of_distribution, name) for name in distributions.NAMES},
}
