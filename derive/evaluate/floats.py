"""Arithmetic in floats, for searching and screening."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from derive.evaluate.arithmetic import Arithmetic, Number, rough
from derive.evaluate.failures import Imprecise, Singular
from derive.evaluate.tape import Traced
from derive.terms.functions import FUNCTIONS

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
        if type(base) is type(exponent) is float and base > 0 and exponent > 0:
            return self._positive_power(base, exponent)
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
