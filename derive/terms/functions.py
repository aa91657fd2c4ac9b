"""The table of functions of one real argument. A new function is a new row.

`log(x, base)`, `binomial(n, k)`, `polygamma(n, x)`, `max` and `min` take several, and are built with `apply`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from derive.terms.build import ONE, PI, TWO, ZERO, add, apply, div, mul, neg, num, power, sub
from derive.terms.domains import NON_NEGATIVE, POSITIVE, PROBABILITY, REAL, Domain
from derive.terms.term import Term

Rule = Callable[[Term], Term]


@dataclass(frozen=True)
class Function:
    """A function has a `slope`, or a `meaning` in terms of other rows, or both."""

    name: str
    latex: str  # a command, or a template with # for the argument
    native: str = ""  # its name in mpmath, and in `math` where that has it
    sympy: str = ""
    domain: Domain = REAL
    slope: Rule | None = None
    meaning: Rule | None = None


exp, ln, sqrt, sin, cos, tan, sinh, cosh, tanh, sigmoid, gamma, erf, sign = (
    partial(apply, name)
    for name in (
        *("exp", "ln", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"),
        *("sigmoid", "gammafn", "erf", "sign"),
    )
)


def _square(u: Term) -> Term:
    return power(u, TWO)


def _over(u: Term) -> Term:
    return div(ONE, u)


def _operator(name: str) -> str:
    return rf"\operatorname{{{name}}}"


def _reciprocal(name: str, latex: str, of: str) -> Function:
    return Function(name, latex, sympy=name, meaning=lambda u: _over(apply(of, u)))


def _of_reciprocal(name: str, of: str) -> Function:
    return Function(name, _operator(f"arc{name[1:]}"), sympy=name, meaning=lambda u: apply(of, _over(u)))


_WITHIN_ONE = Domain(Fraction(-1), Fraction(1))
_INSIDE_ONE = Domain(Fraction(-1), Fraction(1), low_open=True, high_open=True)
_ABOVE_MINUS_ONE = Domain(Fraction(-1), low_open=True)

# fmt: off
_ROWS = (
    Function("exp", r"\exp", "exp", "exp", slope=exp),
    Function("ln", r"\ln", "log", "log", POSITIVE, slope=_over),
    Function("log1p", _operator("log1p"), "log1p", domain=_ABOVE_MINUS_ONE,
             meaning=lambda u: ln(add(ONE, u))),
    Function("expm1", _operator("expm1"), "expm1", meaning=lambda u: sub(exp(u), ONE)),
    Function("sqrt", r"\sqrt{#}", "sqrt", "sqrt", NON_NEGATIVE, slope=lambda u: _over(mul(TWO, sqrt(u))),
             meaning=lambda u: power(u, div(ONE, TWO))),
    Function("cbrt", r"\sqrt[3]{#}",
             meaning=lambda u: mul(sign(u), power(apply("abs", u), div(ONE, num(3))))),
    Function("abs", r"\left|#\right|", "fabs", "Abs", slope=sign),
    Function("sign", _operator("sign"), "sign", "sign", slope=lambda u: ZERO),
    Function("floor", r"\lfloor # \rfloor", "floor", "floor", slope=lambda u: ZERO),
    Function("ceil", r"\lceil # \rceil", "ceil", "ceiling", slope=lambda u: ZERO),
    Function("sin", r"\sin", "sin", "sin", slope=cos),
    Function("cos", r"\cos", "cos", "cos", slope=lambda u: neg(sin(u))),
    Function("tan", r"\tan", "tan", "tan", slope=lambda u: add(ONE, _square(tan(u))),
             meaning=lambda u: div(sin(u), cos(u))),
    Function("cot", r"\cot", sympy="cot", meaning=lambda u: div(cos(u), sin(u))),
    _reciprocal("sec", r"\sec", "cos"),
    _reciprocal("csc", r"\csc", "sin"),
    Function("asin", r"\arcsin", "asin", "asin", _WITHIN_ONE,
             slope=lambda u: _over(sqrt(sub(ONE, _square(u))))),
    Function("acos", r"\arccos", "acos", "acos", _WITHIN_ONE,
             slope=lambda u: neg(_over(sqrt(sub(ONE, _square(u))))),
             meaning=lambda u: sub(div(PI, TWO), apply("asin", u))),
    Function("atan", r"\arctan", "atan", "atan", slope=lambda u: _over(add(ONE, _square(u)))),
    _of_reciprocal("acot", "atan"),
    _of_reciprocal("asec", "acos"),
    _of_reciprocal("acsc", "asin"),
    Function("sinh", r"\sinh", "sinh", "sinh", slope=cosh,
             meaning=lambda u: div(sub(exp(u), exp(neg(u))), TWO)),
    Function("cosh", r"\cosh", "cosh", "cosh", slope=sinh,
             meaning=lambda u: div(add(exp(u), exp(neg(u))), TWO)),
    Function("tanh", r"\tanh", "tanh", "tanh", slope=lambda u: sub(ONE, _square(tanh(u))),
             meaning=lambda u: sub(ONE, div(TWO, add(ONE, exp(mul(TWO, u)))))),
    _reciprocal("coth", r"\coth", "tanh"),
    _reciprocal("sech", _operator("sech"), "cosh"),
    _reciprocal("csch", _operator("csch"), "sinh"),
    Function("asinh", _operator("arsinh"), "asinh", "asinh",
             slope=lambda u: _over(sqrt(add(_square(u), ONE))),
             meaning=lambda u: ln(add(u, sqrt(add(_square(u), ONE))))),
    Function("acosh", _operator("arcosh"), "acosh", "acosh", Domain(Fraction(1)),
             slope=lambda u: _over(sqrt(sub(_square(u), ONE))),
             meaning=lambda u: ln(add(u, sqrt(sub(_square(u), ONE))))),
    Function("atanh", _operator("artanh"), "atanh", "atanh", _INSIDE_ONE,
             slope=lambda u: _over(sub(ONE, _square(u))),
             meaning=lambda u: div(ln(div(add(ONE, u), sub(ONE, u))), TWO)),
    _of_reciprocal("acoth", "atanh"),
    Function("sigmoid", r"\sigma", slope=lambda u: mul(sigmoid(u), sub(ONE, sigmoid(u))),
             meaning=lambda u: _over(add(ONE, exp(neg(u))))),
    Function("logit", _operator("logit"), domain=PROBABILITY, meaning=lambda u: ln(div(u, sub(ONE, u)))),
    Function("softplus", _operator("softplus"), slope=sigmoid, meaning=lambda u: ln(add(ONE, exp(u)))),
    Function("relu", _operator("ReLU"), meaning=lambda u: apply("max", ZERO, u)),
    Function("gammafn", r"\Gamma", "gamma", "gamma",
             slope=lambda u: mul(gamma(u), apply("polygamma", ZERO, u))),
    Function("lgamma", _operator("lgamma"), domain=POSITIVE, meaning=lambda u: ln(gamma(u))),
    Function("digamma", _operator("digamma"), meaning=lambda u: apply("polygamma", ZERO, u)),
    Function("factorial", "#!", sympy="factorial", meaning=lambda u: gamma(add(u, ONE))),
    Function("erf", _operator("erf"), "erf", "erf",
             slope=lambda u: mul(div(TWO, sqrt(PI)), exp(neg(_square(u))))),
    Function("erfc", _operator("erfc"), "erfc", "erfc", meaning=lambda u: sub(ONE, erf(u))),
    Function("normcdf", r"\Phi", meaning=lambda u: div(add(ONE, erf(div(u, sqrt(TWO)))), TWO)),
)
# fmt: on

FUNCTIONS = {row.name: row for row in _ROWS}
