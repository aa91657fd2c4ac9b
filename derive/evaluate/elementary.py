"""What the evaluator knows of each function of one argument: how to work it out, and its slope.

`derive.terms.functions` states the same for proofs. The numbers check those proofs, so nothing here may be
taken from there: a slip in either table then shows as a disagreement.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

# Given an `Arithmetic` and a number of it.
Formula = Callable[[Any, Any], Any]

_HALF = Fraction(1, 2)


def _reciprocal_of(name: str) -> Formula:
    return lambda a, x: a.reciprocal(a.function(name, x))


def _at_reciprocal(name: str) -> Formula:
    return lambda a, x: a.function(name, a.reciprocal(x))


def _over_root(a: Any, x: Any) -> Any:
    return a.reciprocal(a.function("sqrt", x))


# For the functions that an arithmetic has no routine for.
VALUES: dict[str, Formula] = {
    "log1p": lambda a, x: a.function("ln", a.total([1, x])),
    "expm1": lambda a, x: a.total([a.function("exp", x), -1]),
    "cbrt": lambda a, x: a.function("sign", x) * a.power(a.function("abs", x), a.number(Fraction(1, 3))),
    "tan": lambda a, x: a.divide(a.function("sin", x), a.function("cos", x)),
    "cot": lambda a, x: a.divide(a.function("cos", x), a.function("sin", x)),
    "sec": _reciprocal_of("cos"),
    "csc": _reciprocal_of("sin"),
    "acos": lambda a, x: a.total([a.constant("pi") * a.number(_HALF), -a.function("asin", x)]),
    "acot": _at_reciprocal("atan"),
    "asec": _at_reciprocal("acos"),
    "acsc": _at_reciprocal("asin"),
    "cosh": lambda a, x: a.total([a.function("exp", x), a.function("exp", -x)]) * a.number(_HALF),
    "coth": _reciprocal_of("tanh"),
    "sech": _reciprocal_of("cosh"),
    "csch": _reciprocal_of("sinh"),
    "asinh": lambda a, x: a.function("ln", a.total([x, a.function("sqrt", a.total([a.power(x, 2), 1]))])),
    "acosh": lambda a, x: a.function("ln", a.total([x, a.function("sqrt", a.total([a.power(x, 2), -1]))])),
    "atanh": lambda a, x: a.function("ln", a.divide(a.total([1, x]), a.total([1, -x]))) * a.number(_HALF),
    "acoth": _at_reciprocal("atanh"),
    "sigmoid": lambda a, x: a.reciprocal(a.total([1, a.function("exp", -x)])),
    "logit": lambda a, x: a.function("ln", a.divide(x, a.total([1, -x]))),
    "softplus": lambda a, x: a.function("log1p", a.function("exp", x)),
    "relu": lambda a, x: a.larger(a.number(0), x),
    "lgamma": lambda a, x: a.function("ln", a.function("gammafn", x)),
    "digamma": lambda a, x: a.polygamma(0, x),
    "factorial": lambda a, x: a.function("gammafn", a.total([x, 1])),
    "erfc": lambda a, x: a.total([1, -a.function("erf", x)]),
    "normcdf": lambda a, x: a.function("erfc", -x * _over_root(a, a.number(2))) * a.number(_HALF),
}

# Any other function is differentiated through its entry above.
SLOPES: dict[str, Formula] = {
    "exp": lambda a, x: a.function("exp", x),
    "ln": lambda a, x: a.reciprocal(x),
    "sqrt": lambda a, x: _over_root(a, x) * a.number(_HALF),
    "abs": lambda a, x: a.function("sign", x),
    **dict.fromkeys(("sign", "floor", "ceil"), lambda a, x: 0),
    "sin": lambda a, x: a.function("cos", x),
    "cos": lambda a, x: -a.function("sin", x),
    "asin": lambda a, x: _over_root(a, a.total([1, -a.power(x, 2)])),
    "atan": lambda a, x: a.reciprocal(a.total([1, a.power(x, 2)])),
    "sinh": lambda a, x: a.function("cosh", x),
    "cosh": lambda a, x: a.function("sinh", x),
    "tanh": lambda a, x: a.total([1, -a.power(a.function("tanh", x), 2)]),
    "asinh": lambda a, x: _over_root(a, a.total([1, a.power(x, 2)])),
    "sigmoid": lambda a, x: a.function("sigmoid", x) * a.function("sigmoid", -x),
    "softplus": lambda a, x: a.function("sigmoid", x),
    "gammafn": lambda a, x: a.function("gammafn", x) * a.polygamma(0, x),
    "erf": lambda a, x: 2 * _over_root(a, a.constant("pi")) * a.function("exp", -a.power(x, 2)),
}
