"""The scalar operations, in floats or with guaranteed error bounds. Both also take traced numbers."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul, neg
from typing import Any

from derive.evaluate import special
from derive.evaluate.failures import Imprecise, LogOfZero, NoValue, OverLimit, Singular, Unsupported
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.tape import Traced, plain
from derive.terms.build import sym
from derive.terms.functions import FUNCTIONS, Rule
from derive.terms.term import Term

# A float, int, Fraction, Interval or Traced. All of them mix under +, - and *.
Number = Any

# A rational longer than this (about 5,000 digits) goes on as an interval.
MAX_EXACT_BITS = 16_384
# The largest factorial, and the most factors of a binomial, that are multiplied out.
MAX_FACTORS = 1500
# Higher whole powers go through the logarithm.
MAX_POWER_BITS = 64
# The highest order of a polygamma function or of an exact root.
MAX_ORDER = 64
# From this precision on, a value that cannot be told from a boundary is on it, as in floor(log2(8)).
SNAPPING_BITS = 640

_ARGUMENT = sym("u")
_STEPS = ("sign", "floor", "ceil")
_EXACT_VALUES = {
    **{(name, 0): 0 for name in ("sin", "asin", "atan", "sinh", "tanh", "erf", "sqrt")},
    **{(name, 0): 1 for name in ("exp", "cos", "erfc")},
    ("ln", 1): 0,
}
_DOMAIN_ENDS = {
    name: [
        (int(end), side, is_open)
        for end, side, is_open in ((d.low, 1, d.low_open), (d.high, -1, d.high_open))
        if end is not None
    ]
    for name, row in FUNCTIONS.items()
    for d in [row.domain]
}


@cache
def _template(rule: Rule) -> Term:
    return rule(_ARGUMENT)


def rough(number: Number) -> float:
    """The nearest float, or an infinite one."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if plain(number) > 0 else -math.inf


def magnitude(x: Number) -> float | None:
    """The binary logarithm of a precise number, roughly. None if the number may be 0."""
    if type(x) is Interval:
        return None if x.low <= 0 <= x.high else x.high.bit_length() + x.exponent
    if type(x) is Traced:
        return magnitude(x.value)
    if type(x) is float or not x:
        return None
    size: int = x.numerator.bit_length() - x.denominator.bit_length() + 1
    return size


class Arithmetic(ABC):
    bits: int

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
        """The value of a function within its domain, or None to go by its meaning."""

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
            raise NoValue
        return int(value)

    def is_zero(self, x: Number) -> bool:
        return type(x) is not Traced and self.rational(x) == 0

    def order(self, first: Number, second: Number) -> int:
        """The sign of the difference. There is no derivative where a moving value meets a boundary."""
        sign = 0 if first == second else self.sign(plain(first) - plain(second))
        if not sign and first is not second and Traced in (type(first), type(second)):
            raise NoValue
        return sign

    def apply(self, op: str, args: list[Number]) -> Number:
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
        row = FUNCTIONS[name]
        if type(x) is Traced:
            if row.slope is None:
                assert row.meaning
                return self._formula(_template(row.meaning), x)
            if name in _STEPS or name == "abs":
                self.order(x, self.function(name, plain(x)) if name in ("floor", "ceil") else 0)
            return x.then(self.function(name, x.value), self._formula(_template(row.slope), x.value))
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
        if value is None:
            assert row.meaning
            return self._formula(_template(row.meaning), x)
        return value

    def _formula(self, term: Term, x: Number) -> Number:
        if term is _ARGUMENT:
            return x
        if term.op == "num":
            return self.number(term.number)
        if term.op == "const":
            return self.constant(term.name)
        return self.apply(term.op, [self._formula(arg, x) for arg in term.args])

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
        return self.number(special.polygamma(count, interval(x, self.bits)))


_FLOAT_FUNCTIONS: dict[str, Callable[[float], float]] = {
    name: getattr(math, row.native) for name, row in FUNCTIONS.items() if hasattr(math, row.native)
} | {
    "softplus": lambda x: max(x, 0.0) + math.log1p(math.exp(-abs(x))),
    "normcdf": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "lgamma": math.lgamma,
}
_FLOAT_CONSTANTS = {"pi": math.pi, "e": math.e, "infinity": math.inf}
# A float this close to a ratio with a denominator below 100 stands for it, so that (-8)^(1/3) is real.
_RATIO_TOLERANCE = 1e-14


class Floats(Arithmetic):
    """Quick and unguaranteed. Overflow gives an infinity."""

    bits = 53

    def number(self, value: Number) -> Number:
        return value if type(value) is float or type(value) is Traced else rough(value)

    def constant(self, name: str) -> Number:
        return _FLOAT_CONSTANTS[name]

    def sign(self, x: Number) -> int:
        if x != x:
            raise Imprecise
        return 1 if x > 0 else -1 if x < 0 else 0

    def rational(self, x: Number) -> int | Fraction | None:
        if type(x) is Traced or not math.isfinite(x):
            return None
        return int(x) if x == int(x) else None

    def power(self, base: Number, exponent: Number) -> Number:
        if type(base) is float and base < 0 and type(exponent) is float and exponent % 1 > 0:
            for root in range(3, 100, 2):
                if abs(exponent * root - (top := round(exponent * root))) < _RATIO_TOLERANCE * root:
                    return self._positive_power(-base, exponent) * (-1 if top % 2 else 1)
        return super().power(base, exponent)

    def _reciprocal(self, x: Number) -> Number:
        return 1 / x

    def _whole_power(self, base: Number, count: int) -> Number:
        try:
            return float(base) ** count
        except OverflowError:
            return -math.inf if base < 0 and count % 2 else math.inf

    def _positive_power(self, base: Number, exponent: Number) -> Number:
        try:
            return float(base) ** exponent
        except OverflowError:
            return math.inf

    def _native(self, name: str, x: Number) -> Number | None:
        native = _FLOAT_FUNCTIONS.get(name)
        try:
            return None if native is None else float(native(x))
        except OverflowError:
            return -math.inf if name == "sinh" and x < 0 else math.inf
        except ValueError:
            raise Singular from None


FLOATS = Floats()


class Precise(Arithmetic):
    """Rationals for as long as they stay short, and intervals otherwise. The only float is an infinity."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.span: float = 0  # the most bits by which one term of a sum fell short of another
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
            if x.numerator.bit_length() > MAX_EXACT_BITS or x.denominator.bit_length() > MAX_EXACT_BITS:
                return interval(x, self.bits)
        elif type(x) is Traced:
            x.value = self.bounded(x.value)
        return x

    def total(self, terms: Sequence[Number]) -> Number:
        sizes = [size for x in terms if (size := magnitude(x)) is not None]
        if sizes:
            self.span = max(self.span, max(sizes) - min(sizes))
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
            raise Imprecise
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
                return math.factorial(int(ratio) - 1)
        argument = interval(x, self.bits)
        size = magnitude(argument) or 0
        if size < 0 and name not in ("ln", "sqrt"):  # a power series is a sum too
            self.span = max(self.span, -2 * size)
        elif size > 2 and name in ("tanh", "erf", "erfc"):  # and so is 1 less a tiny tail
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


OPERATIONS: dict[str, Callable[..., Number]] = {
    "add": lambda a, *terms: a.total(terms),
    "mul": lambda a, *factors: a.bounded(reduce(mul, factors)),
    "neg": lambda a, x: neg(x),
    "div": lambda a, top, bottom: a.divide(top, bottom),
    "pow": lambda a, base, exponent: a.power(base, exponent),
    "log": lambda a, x, base: a.log(x, base),
    "max": lambda a, *args: reduce(a.larger, args),
    "min": lambda a, *args: reduce(a.smaller, args),
    "binomial": lambda a, n, k: a.binomial(n, k),
    "polygamma": lambda a, order, x: a.polygamma(order, x),
}
