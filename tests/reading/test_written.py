"""How far each function and operator reaches, and what a bracket after a name means."""

import pytest

from derive.reading.formula import read_term
from derive.reading.written.nodes import Unread


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a(1-a)", "mul(a, add(1, neg(a)))"),
        ("f(a+b)", "f(#)(add(a, b))"),
        (r"\sin 2x \cos y", "mul(sin(mul(2, x)), cos(y))"),
        (r"\ln (1-p)^k", "ln(pow(add(1, neg(p)), k))"),
        (r"\sum_{i=1}^n x_i - n", "add(sum(x_{#}(i), i, 1, n), neg(n))"),
        (r"\sum_{i=1}^n x_i - y_i", "sum(add(x_{#}(i), neg(y_{#}(i))), i, 1, n)"),
        (r"\int_0^1 x + 1 \, dx", "integral(add(x, 1), x, 0, 1)"),
        (r"\frac{\partial^2 f}{\partial x \partial y}", "diff(diff(f, y), x)"),
        (r"\frac{\partial f}{\partial \sigma^2}", r"diff(f, pow(\sigma, 2))"),
        ("x_j^{(i)}", "x_{#}^{(#)}(j, i)"),
        ("s_{xy}", "s_{xy}"),
        ("W^{[1]T}", "transpose(W^{[1]})"),
        (r"\left[ x^2 \right]_0^1", "add(at(pow(x, 2), x, 1), neg(at(pow(x, 2), x, 0)))"),
    ],
)
def test_latex(text, term):
    assert repr(read_term(text)) == term


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a/1-p", "div(a, add(1, neg(p)))"),
        ("1/2 x", "mul(div(1, 2), x)"),
        ("x/2y", "div(x, mul(2, y))"),
        ("2 * dy/dx", "mul(2, diff(y, x))"),
        ("0.8*late", r"mul(4/5, \mathrm{late})"),
        ("C_10^3", "binomial(10, 3)"),
    ],
)
def test_typed(text, term):
    assert repr(read_term(text, typed=True)) == term


@pytest.mark.parametrize("text", [r"1 + 4 + \dots + q^3", r"\int x", r"\{1, 2\}"])
def test_what_has_no_meaning_is_refused(text):
    with pytest.raises(Unread):
        read_term(text)
