"""The models against the packaged sheets, and against results that are derived here."""

from functools import cache, wraps

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import derive
from derive import models
from derive.testing import Disagreement, assert_agrees
from tests.testing.profiles import few_examples, profile  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_examples")

LOGISTIC = "logistic-regression.md#"


def loss(X, Y, W, b):
    return models.log_loss_from_logits(Y[0], (W.T @ X + b)[0])


def loss_of_probability(y, y_hat):
    return models.log_loss([y], [y_hat])


def weight_gradient(X, Y, W, b):
    return models.log_loss_gradient(X.T, Y[0], W[:, 0], b)[:-1]


def hessian(X, W, b):
    return models.log_loss_hessian(X.T, W[:, 0], b)[:-1, :-1]


def gain_from_counts(N):
    branches, classes = np.indices(N.shape).reshape(2, -1).repeat(N.astype(int).ravel(), axis=1)
    return models.information_gain(branches, classes)


def selection_score(u, R, beta):
    return u - beta * R.sum(axis=1)


FORMULAS = [
    (selection_score, "feature-selection.md#selection-score", {}),
    (models.sigmoid, LOGISTIC + r"\sigma(t)", {"z": "t"}),
    (loss, LOGISTIC + "J", {}),
    (loss_of_probability, LOGISTIC + "L", {}),
    (weight_gradient, LOGISTIC + r"\frac{\partial J}{\partial W}", {}),
    (hessian, LOGISTIC + r"\nabla_W^2 J", {}),
    (models.logit, r"odds.md#\ln\frac{r}{1-r}", {"p": "r"}),
    (
        models.odds_ratio_from_coefficient,
        r"odds.md#\frac{O(v + \Delta)}{O(v)}",
        {"coefficient": "beta_1", "by": "Delta"},
    ),
    (models.self_information, "information.md#self-information", {"p": "r"}),
    (models.entropy, "information.md#entropy", {}),
    (models.cross_entropy, "information.md#cross-entropy", {}),
    (models.kl_divergence, "information.md#kl-divergence", {}),
    (models.js_divergence, "information.md#js-divergence", {}),
    (models.joint_entropy, "information.md#joint-entropy", {"joint": "P"}),
    (models.conditional_entropy, "information.md#conditional-entropy", {"joint": "P"}),
    (models.mutual_information, "information.md#mutual-information", {"joint": "P"}),
    (models.gini, "tree-splits.md#gini", {}),
    (gain_from_counts, "tree-splits.md#information-gain", {}),
    (models.rule_of_ten, "feature-selection.md#rule-of-ten", {"predictors": "k", "rate": "r"}),
    (models.odds, r"odds.md#\mathrm{odds}(q)", {"p": "q"}),
]


@pytest.mark.parametrize(
    ("function", "formula", "names"), FORMULAS, ids=[row[0].__name__ for row in FORMULAS]
)
def test_a_function_agrees_with_its_sheet(function, formula, names):
    assert_agrees(function, formula, names=names)

    @wraps(function)
    def slightly_off(**arguments):
        return function(**arguments) * 1.0001

    with profile(phases=[Phase.generate]), pytest.raises(Disagreement, match=r"off by a factor 1\.0001"):
        assert_agrees(slightly_off, formula, names=names)


@given(arrays(int, (12, 5), elements=st.integers(0, 2), fill=st.nothing()), st.floats(0, 2))
@settings(max_examples=25)
def test_each_selected_feature_has_the_highest_score(table, beta):
    *columns, y = table.T
    chosen = models.select_features(table[:, :-1], y, 3, beta)
    relevance = np.array([models.information_gain(column, y) for column in columns])
    shared = np.array([[models.information_gain(one, other) for other in columns] for one in columns])
    for count, index in enumerate(chosen):
        scores = selection_score(relevance, shared[:, chosen[:count]], beta)
        assert scores[index] >= np.delete(scores, chosen[:count]).max() - 1e-9


CROSS_ENTROPY = r"""
$X \in \mathbb{R}^{m \times n}$, $w \in \mathbb{R}^n$, $b \in \mathbb{R}$, $y \in \{0,1\}^m$,
$p = \sigma(Xw + b)$.
$$L = -\frac{1}{m}\sum_{i=1}^{m}\left[y_i \log p_i + (1 - y_i)\log(1 - p_i)\right]$$
"""


@pytest.mark.parametrize(("wrt", "part"), [("w", slice(-1)), ("b", -1)])
def test_the_gradient_is_the_derived_one(wrt, part):
    derived = derive.gradient(CROSS_ENTROPY, of="L", wrt=wrt)

    def gradient(X, y, w, b):
        return models.log_loss_gradient(X, y, w, b)[part]

    assert_agrees(gradient, derived)


@cache
def sample_gradient():
    notes = r"$p = \sigma(w x + b)$. $L = -y \log p - (1 - y)\log(1 - p)$"
    return [derive.gradient(notes, of="L", wrt=wrt).result for wrt in "wb"]


@cache
def compiled(expression):
    symbols = sorted(expression.free_symbols, key=str)
    return [symbol.name for symbol in symbols], sympy.lambdify(symbols, expression, "mpmath")


def value(expression, **values):
    """In 60 digits, as the derived formula is exact but need not be stable."""
    names, function = compiled(expression)
    with mpmath.workdps(60):
        return float(function(*(mpmath.mpf(values[name]) for name in names)))


@given(*[st.floats(-30, 30)] * 3, st.integers(0, 1))
@settings(max_examples=25)
def test_the_gradient_of_one_sample_is_the_sympy_result(x, w, b, y):
    expected = [value(slope, x=x, w=w, b=b, y=y) for slope in sample_gradient()]
    assert models.log_loss_gradient([[x]], [y], [w], b) == pytest.approx(expected)


def test_bernoulli_mle_is_the_derived_estimate():
    estimate = derive.mle(r"$0 < p < 1$, $0 < k < n$. $L = \binom{n}{k} p^k (1-p)^{n-k}$", wrt="p").result

    @given(st.integers(1, 10**6), st.integers(1, 10**6))
    @settings(max_examples=25)
    def check(k, failures):
        assert models.bernoulli_mle(k, k + failures) == pytest.approx(value(estimate, k=k, n=k + failures))

    check()


def test_the_odds_ratio_is_the_derived_one():
    ratio = derive.odds_ratio(r"$g = \beta_0 + \beta_1 x$", wrt="x", by="d").result

    @given(*[st.floats(-2.5, 2.5)] * 4)
    @settings(max_examples=25)
    def check(beta_0, beta_1, x, d):
        expected = pytest.approx(value(ratio, beta_0=beta_0, beta_1=beta_1, x=x, d=d))
        after, before = models.sigmoid([beta_0 + beta_1 * (x + d), beta_0 + beta_1 * x])
        assert models.odds_ratio(after, before) == expected
        assert models.odds_ratio_from_coefficient(beta_1, d) == expected

    check()
