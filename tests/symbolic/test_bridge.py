import pytest
import sympy

from derive.symbolic.bridge import Untranslatable, from_sympy, to_sympy
from derive.symbolic.prove import prove
from derive.terms import build
from derive.terms.claims import Claim
from derive.terms.functions import FUNCTIONS
from derive.terms.identifiers import latex_name, python_name
from tests.symbolic.shorthand import (
    D,
    Int,
    Sum,
    T,
    cases,
    delta,
    det,
    exp,
    eye,
    fact,
    family,
    inv,
    lim,
    matrix,
    named,
    rel,
    sigmoid,
    sin,
    symbols,
    term,
    tr,
    unspecified,
    written,
)  # fmt: skip

x, y, i, j, n, m = symbols("x y i j n m")
ws, f = family("w"), unspecified("f")
A, X, u, r = matrix("A", n, n), matrix("X", m, n), matrix("u", n), matrix("r", m)


@pytest.mark.parametrize(
    ("latex", "python"),
    [
        (r"\alpha", "alpha"),
        (r"\lambda", "lambda_"),
        (r"\hat{y}", "y_hat"),
        ("w_1", "w_1"),
        (r"\hat{\beta}_{0}", "beta_hat_0"),
        (r"\mathbf{W}^{[2]}", "W_2"),
        (r"\mu_{\text{ML}}", "mu_ML"),
        (r"\varepsilon", "epsilon"),
        ("x_{#}^{(#)}", "x"),
        ("x^*", "x_star"),
        ("f(#)", "f"),
    ],
)
def test_python_names(latex, python):
    assert python_name(latex) == python
    assert python_name(latex_name(python)) == python


def test_symbols_match_by_name():
    rate, estimate = T(build.sym(r"\lambda")), named(r"\hat{y}", ws(1) * x)
    expected = sympy.Mul(*sympy.symbols("lambda_ w_1 x"))
    assert to_sympy(term(rate * estimate)) == expected


def test_a_name_is_never_run_as_code():
    assert isinstance(to_sympy(build.sym("__import__('os').getcwd()")), sympy.Symbol)


def test_a_huge_number_is_not_worked_out():
    ten = T(build.num(10))
    assert to_sympy(term(ten ** (ten**10))).is_Pow
    assert to_sympy(term(fact(ten**9))).func is sympy.factorial


ROUND_TRIPS = [
    (x + 1) ** 2 / (3 * y) - 2 / x,
    Sum(ws(i) * delta(i, j), i, 1, n),
    Int(f(x), x, 0, y),
    lim(sin(x) / x, x, 0),
    D(f(x**2), x),
    cases((x, rel(x, ">", 0)), (0, 1)),
    X.T @ (sigmoid(X @ u + y) - r) * u / m,
    tr(inv(A + eye(n)) @ A) * det(A) + u.T @ u + A[i, j],
    exp(X) / (r + 1),
    D(u.T @ A @ u, u),
    written([[x, 1], [2, y]]),
    *(T(build.apply(name, x.term)) for name in FUNCTIONS if name != "cbrt"),
]


@pytest.mark.parametrize("value", ROUND_TRIPS, ids=lambda value: repr(value.term)[:60])
def test_a_term_keeps_its_value_there_and_back(value):
    assert prove(Claim(from_sympy(to_sympy(value.term)), "=", value.term))


@pytest.mark.parametrize("foreign", ["x + 1", sympy.I, sympy.besselj(0, sympy.Symbol("x"))])
def test_what_has_no_term_is_refused(foreign):
    with pytest.raises(Untranslatable):
        from_sympy(foreign)
