import math

import numpy as np
import pytest
from sklearn import linear_model

from derive.models import ConvergenceWarning, LogisticRegression, SeparationWarning, log_loss, sigmoid
from tests.benchmarks.models import OVERLAPPING, coefficient_gap

pytestmark = pytest.mark.filterwarnings("error")


def sample(size=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, 3))
    return X, rng.random(size) < sigmoid(X @ [1, -2, 0.5] + 0.3)


@pytest.mark.parametrize("subset", OVERLAPPING, ids=lambda subset: subset[0])
def test_coefficients_match_scikit_learn_on_its_data(subset):
    assert coefficient_gap(*subset) < 1e-6


@pytest.mark.parametrize("size", [200, 50_000])
@pytest.mark.parametrize("options", [{"C": math.inf}, {"C": 0.01}, {"C": math.inf, "fit_intercept": False}])
def test_options_match_scikit_learn(size, options):
    X, y = sample(size)
    theirs = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12, **options).fit(X, y)
    ours = LogisticRegression(**options).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-7)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-7)


@pytest.mark.parametrize("solver", ["newton", "gradient_descent"])
def test_the_loss_falls_to_the_optimum(solver):
    X, y = sample()
    model = LogisticRegression(solver=solver).fit(X, y)
    assert model.loss_curve_[0] == pytest.approx(math.log(2))
    assert np.diff(model.loss_curve_).max() < 1e-14
    assert model.loss_curve_[-1] == pytest.approx(
        log_loss(y, LogisticRegression().fit(X, y).predict_proba(X))
    )


def test_units_offsets_and_redundant_columns_change_no_prediction():
    X, y = sample()
    awkward = np.column_stack([X * [1e-200, 1e200, 1] + [0, 0, 1e6], X[:, 0], np.full(len(X), 0.1)])
    expected = LogisticRegression().fit(X, y).predict_proba(X)
    assert LogisticRegression().fit(awkward, y).predict_proba(awkward) == pytest.approx(expected)


@pytest.mark.parametrize("solver", ["newton", "gradient_descent"])
@pytest.mark.parametrize("x", [[-2, -1, 1, 2], [-1, 0, 0, 1]], ids=["apart", "touching"])
def test_separable_data_warns(solver, x):
    with pytest.warns(SeparationWarning, match="separable"):
        model = LogisticRegression(solver=solver, max_iter=100).fit(np.c_[x], [0, 0, 1, 1])
    assert model.predict([[-1], [1]]).tolist() == [0, 1]


@pytest.mark.parametrize("size", [200, 20_000])
def test_a_rare_feature_that_decides_the_class_warns(size):
    X, y = sample(size)
    with pytest.warns(SeparationWarning):
        LogisticRegression().fit(np.c_[X, y & (np.arange(size) < 10)], y)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 steps"):
        LogisticRegression(max_iter=2).fit(*sample())


@pytest.mark.parametrize("outlier", [1e4, 1e8, 1e10])
def test_a_far_sample_on_its_own_side_changes_nothing(outlier):
    X, y = sample()
    model = LogisticRegression().fit(np.r_[X, [[outlier, 0, 0]]], np.r_[y, True])
    assert model.coef_ == pytest.approx(LogisticRegression().fit(X, y).coef_)
