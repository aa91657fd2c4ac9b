from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.reading.formula import read_term
from derive.terms import build
from derive.terms.build import ONE, TWO, add, apply, div, mul, neg, num, power, sub, sym
from derive.terms.printer import latex, plain
from derive.terms.term import Term
from derive.terms.walk import rewrite

X, Y, Z, M, N, J = map(sym, "xyzmnj")
ROW = sym("Y", shape=(ONE, M))


@pytest.mark.parametrize(
    "text",
    [
        r"(\hat{y} - y) x_1",
        r"\sigma(z) (1 - \sigma(z))",
        r"x_{ij} + x_{i,j+1} + x_j^{(i)} + W^{[2]}",
        r"\frac{\partial^2 L}{\partial w^2} + \frac{\partial^2 L}{\partial a \partial b}",
        r"\nabla_w L + \nabla^2 f(x) + f''(x) + \sigma'(z)",
        r"0.690 + 16.2\% + 3.66 \times 10^{-5}",
        r"\left(\sum_i x_i\right) \sum_{j=1}^n y_j - \sum_{i \in B} x_i",
        r"\int_0^\infty x e^{-x} \, dx + \lim_{x \to 0^+} x \log x",
        r"\log_2 p + \ln(x) \ln y + (\log x)^2",
        r"\|x - y\|^2 + \|x\|_1 + \|A\|_F^2 + \langle x, y \rangle",
        r"\operatorname{tr}(A B) + (A B)_{ij} + A_{:,j} + A^\top + a \odot b",
        r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}",
        r"\mathbf{1}[x > 0] y + \delta_{ij} + \binom{n}{k} + (n - k)!",
        r"-(a + b) - (c - d) + (-a)^2 + x^{1/2}",
    ],
)
def test_textbook_latex_comes_back_as_written(text):
    assert latex(read_term(text)) == text


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (mul(TWO, ROW, ROW), r"2Y \odot Y"),
        (mul(sym("f"), add(X, Y)), r"f \cdot (x + y)"),
        (mul(sym("h"), sub(ONE, sym("h"))), "h(1 - h)"),
        (mul(TWO, div(ONE, num(3))), r"2 \cdot \frac{1}{3}"),
        (add(X, mul(num(-2), Y)), "x - 2y"),
        (
            mul(Y, mul(div(X, Z, "/"), build.over("sum", J, J, ONE, N), spelling="·")),
            r"y\left(x/z \cdot \sum_{j=1}^n j\right)",
        ),
        (build.named(Z, add(X, Y)), "z"),
        (num(Fraction(366, 10**7), Fraction(1, 10**7)), r"3.66 \times 10^{-5}"),
        (apply("sigmoid", Z, spelling=r"\operatorname{sigm}"), r"\operatorname{sigm}(z)"),
        (Term("novel", (X, Y), r"D(# \| #)"), r"D(x \| y)"),
        (build.entry(ROW, ONE, J), "Y_j"),
        (
            build.cases((X, build.compare(X, ">", ONE)), (Y, ONE)),
            r"\begin{cases} x & x > 1 \\ y & \text{otherwise} \end{cases}",
        ),
    ],
)
def test_latex(term, expected):
    assert latex(term) == expected


def test_the_authors_spelling_replaces_whole_stems_only():
    term = add(sym(r"\mathbf{x}_{#}", J), sym(r"\xi"), X)
    assert latex(term, {r"\mathbf{x}": r"\vec{x}", "x": "X"}) == r"\vec{x}_j + \xi + X"


def test_a_letter_before_a_bracketed_base_is_no_call():
    assert latex(mul(Z, power(power(X, Y), TWO))) == r"z \cdot (x^y)^2"
    assert latex(mul(Z, power(apply("factorial", X), TWO))) == r"z \cdot (x!)^2"


def test_plain():
    assert plain(div(apply("exp", neg(Z)), power(add(ONE, X), TWO))) == "exp(-z)/(1 + x)^2"
    assert plain(sub(sym(r"\hat{y}"), mul(TWO, sym(r"\alpha"), X))) == "ŷ - 2α*x"


def grown(terms):
    return st.one_of(
        *(st.builds(join, terms, terms) for join in (add, sub, mul, div, power)),
        st.builds(div, terms, terms, st.just("/")),
        st.builds(mul, terms, terms, spelling=st.just("·")),
        st.builds(neg, terms),
        st.builds(apply, st.sampled_from(["exp", "ln", "sin", "sqrt", "abs", "tanh", "factorial"]), terms),
        terms.map(lambda body: build.over("sum", mul(sym("w_{#}", J), body), J, ONE, N)),
    )


LEAVES = st.sampled_from(
    [X, Y, sym(r"\alpha"), sym("b_{#}", ONE), TWO, num(10), num(Fraction(1, 2), Fraction(1, 100))]
)


def normal(term):
    """Without spellings, and with the grouping that the printer may drop put one way."""

    def rule(part):
        op, args = part.op, part.args
        if op in ("sym", "num"):
            return part
        for place, arg in enumerate(args):
            if op == "mul" and arg.op == "neg":
                return neg(rule(mul(*args[:place], arg.args[0], *args[place + 1 :])))
        if op == "mul":
            args = tuple(factor for arg in args for factor in (arg.args if arg.op == "mul" else (arg,)))
        if op == "add" and args[0].op == "add":
            args = args[0].args + args[1:]
        return Term(op, args)

    return rewrite(term, rule)


@pytest.mark.parametrize("printer", [latex, plain])
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.recursive(LEAVES, grown, max_leaves=8))
def test_printing_then_reading_returns_the_same_term(printer, term):
    text = printer(term)
    assert normal(read_term(text, typed=printer is plain)) is normal(term), text
