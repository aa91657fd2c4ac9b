import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import metrics

from derive.models import log_loss, log_loss_from_logits, log_loss_gradient, log_loss_hessian, sigmoid


@pytest.mark.parametrize("labels", [[0, 1], [-1, 1], ["no", "yes"], [False, True], ["a", "b", "c"]])
def test_log_loss_matches_scikit_learn(labels):
    rng = np.random.default_rng(0)
    y, p = rng.choice(labels, 30), rng.dirichlet(np.ones(len(labels)), 30)
    assert log_loss(y, p) == pytest.approx(metrics.log_loss(y, p))
    if len(labels) == 2:
        assert log_loss(y, p[:, 1]) == pytest.approx(metrics.log_loss(y, p))


@pytest.mark.parametrize("samples", [1, 7, 5000])
def test_derivatives_match_finite_differences(samples):
    rng = np.random.default_rng(samples)
    X, y, point = rng.normal(size=(samples, 3)), rng.random(samples), rng.normal(size=4)
    w, b = point[:3], point[3]
    slope = approx_fprime(point, lambda v: log_loss(y, sigmoid(X @ v[:3] + v[3])))
    curvature = approx_fprime(point, lambda v: log_loss_gradient(X, y, v[:3], v[3]))
    assert log_loss_gradient(X, y, w, b) == pytest.approx(slope, abs=1e-6)
    assert log_loss_hessian(X, w, b) == pytest.approx(curvature, abs=1e-6)
    assert log_loss_gradient(X, y, w) == pytest.approx(log_loss_gradient(X, y, w, 0)[:3])
    assert log_loss_from_logits(y, X @ w) == pytest.approx(log_loss(y, sigmoid(X @ w)))


def test_tiny_results_keep_their_digits():
    tiny = pytest.approx(math.exp(-50), rel=1e-12, abs=0)
    assert log_loss_from_logits([1], [50]) == tiny
    assert log_loss([0], [math.exp(-50)]) == tiny
    assert -log_loss_gradient([[1]], [1], [50])[0] == tiny
    assert log_loss_hessian([[1]], [50])[0, 0] == tiny
