import doctest
from pathlib import Path

import numpy as np
import pytest
import sympy

import derive
from tests.sheets.cases import CASES

LOGISTIC = "z = w*x + b\na = 1/(1 + exp(-z))\nL = -y*log(a) - (1 - y)*log(1 - a)"
RANDOM = np.random.default_rng(0)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def test_the_result_is_exact_and_in_the_base_symbols():
    w, x, b, y = sympy.symbols("w x b y")
    result = derive.gradient(LOGISTIC, of="L", wrt="w").result
    assert sympy.simplify(result - (1 / (1 + sympy.exp(-w * x - b)) - y) * x) == 0


def test_scalars_broadcast_and_do_not_overflow():
    slope = derive.gradient(LOGISTIC, of="L", wrt="w").to_numpy()
    x = np.array([-1000.0, 0.5, 2.0])
    np.testing.assert_allclose(slope(w=2, x=x, b=1, y=1), [1000, *((sigmoid(2 * x[1:] + 1) - 1) * x[1:])])
    with pytest.raises(TypeError, match="y"):
        slope(w=1, x=1, b=1)


def test_a_constant_slope_has_a_value_for_each_input():
    slope = derive.gradient(LOGISTIC, of="z", wrt="b").to_numpy()
    assert slope(w=1, x=np.zeros(3), b=0, y=1).tolist() == [1, 1, 1]


def test_matrices_keep_their_shapes():
    slope = derive.gradient(CASES["logistic-vectorised"]["text"], of="J", wrt="W").to_numpy()
    X, W, Y = RANDOM.normal(size=(3, 5)), RANDOM.normal(size=(3, 1)), np.array([[0, 1, 1, 0, 1]])
    np.testing.assert_allclose(slope(X=X, W=W, Y=Y, b=0.3), X @ (sigmoid(W.T @ X + 0.3) - Y).T / 5)


def test_flat_vectors_give_a_flat_vector():
    slope = derive.gradient(CASES["ridge-gradient"]["text"], of="J", wrt="beta").to_numpy()
    X, beta, y = RANDOM.normal(size=(5, 3)), RANDOM.normal(size=3), RANDOM.normal(size=5)
    np.testing.assert_allclose(slope(X=X, beta=beta, y=y, lambda_=2), X.T @ (X @ beta - y) + 2 * beta)


def test_softmax_and_families_are_vectorised():
    slope = derive.gradient(CASES["softmax-regression-weights"]["text"], of="L", wrt="W").to_numpy()
    W, x, y = RANDOM.normal(size=(3, 2)), RANDOM.normal(size=2), np.array([0, 1, 0])
    np.testing.assert_allclose(slope(W=W, x=x, y=y), np.outer(np.exp(W @ x) / np.exp(W @ x).sum() - y, x))
    slope = derive.gradient(CASES["bold-family"]["text"], of="E", wrt="w").to_numpy()
    np.testing.assert_allclose(slope(w=x, x=W, t=y), W.T @ (sigmoid(W @ x) - y))


def test_sympy_expressions_keep_their_symbols():
    p, rate = sympy.symbols("p rate", positive=True)
    assert derive.gradient(rate * sympy.log(p), of="L", wrt=p).result == rate / p
    assert derive.mle(p**55 * (1 - p) ** 45, wrt="p").result == sympy.Rational(11, 20)


def test_an_estimate_takes_its_sample_as_an_array():
    estimate = derive.mle(CASES["normal-variance"]["text"], wrt="v").to_numpy()
    assert estimate(x=[1, 2, 6], mu=3) == pytest.approx(14 / 3)


def test_several_parameters():
    notes = (
        r"$L = \prod_{i=1}^n \frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(-\frac{(x_i-\mu)^2}{2\sigma^2}\right)$"
    )
    estimate = derive.mle(notes, wrt=["mu", "sigma^2"]).to_numpy()
    np.testing.assert_allclose(estimate(x=[1, 2, 6]), [3, 14 / 3])


def test_no_closed_form():
    estimate = derive.mle(r"$\ell = \sum_{i=1}^n (y_i w x_i - \ln(1 + e^{w x_i}))$", wrt="w")
    assert not estimate.closed_form
    with pytest.raises(derive.FormulaError, match="no closed form"):
        estimate.to_numpy()


@pytest.mark.parametrize(
    ("notes", "wrt", "by", "exponent"),
    [
        ("z = -0.77 + 0.23*H - 1.18*E", "E", 1, sympy.Rational(-118, 100)),
        ("z = -0.77 + 0.23*H - 1.18*E", "H", 2.5, sympy.Rational(575, 1000)),
        (
            r"$\log\frac{p}{1-p} = a + b x + c x v$",
            "x",
            1,
            sympy.Symbol("b") + sympy.Symbol("c") * sympy.Symbol("v"),
        ),
        (r"$\beta_0 + \beta_1 x$", "x", "d", sympy.Symbol("beta_1") * sympy.Symbol("d")),
    ],
)
def test_odds_ratios(notes, wrt, by, exponent):
    assert derive.odds_ratio(notes, wrt=wrt, by=by).result == sympy.exp(exponent)


@pytest.mark.parametrize(
    ("notes", "wrt", "message"),
    [
        (LOGISTIC, "q", "no symbol is named 'q'"),
        ("$L = (w + $", "w", "not read|cannot be read"),
        ("", "w", "no symbol"),
    ],
)
def test_bad_requests(notes, wrt, message):
    with pytest.raises(derive.FormulaError, match=message):
        derive.gradient(notes, of="L", wrt=wrt)


def test_jupyter_gets_every_step():
    derivation = derive.gradient(LOGISTIC, of="L", wrt="w")
    assert all(step.right in derivation._repr_latex_() for step in derivation.steps)


def test_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "deriving.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, "deriving.md", None, 0)
    outcome = doctest.DocTestRunner().run(examples)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("notes", ["p = 1/(1 + exp(-(a + 2*x)))", r"$p = \frac{e^{a + 2x}}{1 + e^{a + 2x}}$"])
def test_a_probability_is_not_taken_for_a_logit(notes):
    assert derive.odds_ratio(notes, wrt="x").result == sympy.exp(2)


def test_a_sigmoid_in_sympy_does_not_overflow():
    w, y = sympy.symbols("w y")
    p = 1 / (1 + sympy.exp(-w))
    slope = derive.gradient(-y * sympy.log(p) - (1 - y) * sympy.log(1 - p), wrt=w).to_numpy()
    assert list(slope(w=[-800, 0, 800], y=1)) == [-1, -0.5, 0]


def test_a_sample_may_be_counted_from_zero():
    w, i, n, x = *sympy.symbols("w i n"), sympy.IndexedBase("x")
    slope = derive.gradient(sympy.Sum(w * i * x[i], (i, 0, n - 1)), wrt=w).to_numpy()
    assert slope(x=[1, 10, 100]) == 210
