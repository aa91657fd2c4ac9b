import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from derive import models

seeded = settings(derandomize=True, deadline=None, max_examples=60)


@seeded
@given(st.floats(-700, 700))
def test_sigmoid_matches_scipy(z):
    assert models.sigmoid(z) == pytest.approx(special.expit(z), rel=1e-14, abs=0)


@seeded
@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_logit_is_the_log_of_the_odds(p):
    assert models.logit(p) == pytest.approx(special.logit(p), rel=1e-12)
    assert math.log(models.odds(p)) == pytest.approx(special.logit(p), rel=1e-12)


def test_logit_keeps_its_digits_near_one_half():
    assert models.logit(0.5 + 2**-40) == pytest.approx(2**-38, rel=1e-14, abs=0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("z", [-1000.0, 1000.0])
def test_everything_is_finite_at_extreme_logits(z):
    p = models.sigmoid(z)
    results = [
        models.odds_ratio_from_coefficient(z),
        models.log_loss([0, 1], [p, p]),
        *models.log_loss_gradient([[1], [1]], [0, 1], [z]),
        *models.log_loss_hessian([[1], [1]], [z])[0],
    ]
    assert p == (z > 0)
    assert np.isfinite(results).all()
    assert models.log_loss_from_logits([0, 1], [z, z]) == 500


@pytest.mark.filterwarnings("error")
def test_certainty_has_infinite_odds():
    assert models.odds([0, 0.5, 1]).tolist() == [0, 1, math.inf]
    assert models.logit([0, 0.5, 1]).tolist() == [-math.inf, 0, math.inf]
    assert models.odds(1) == models.logit(1) == math.inf
    ratios = models.odds_ratio([1, 0.5, 0.5, 1, 0, 0.5], [0.5, 0, -0.0, 0, 1, 1])
    assert ratios.tolist() == [math.inf] * 4 + [0, 0]


def test_odds_ratio_of_a_step_in_a_logistic_model():
    before, after = models.sigmoid([-0.4, -0.4 + 0.7 * 3])
    assert models.odds_ratio(after, before) == pytest.approx(math.exp(2.1))
    assert models.odds_ratio_from_coefficient(0.7, by=3) == pytest.approx(math.exp(2.1))


def test_bernoulli_mle_maximises_the_likelihood():
    grid = np.linspace(0, 1, 101)
    assert models.bernoulli_mle(7, 20) == pytest.approx(grid[stats.binom.pmf(7, 20, grid).argmax()])
    assert models.bernoulli_mle([1, 0, 0, 0]) == 0.25


@pytest.mark.parametrize(
    ("predictors", "rate", "samples"),
    [(5, 0.1, 500), (5, 0.9, 500), (1, 1 / 3, 30), (1, 2 / 3, 30), (2, 0.3, 67)],
)
def test_rule_of_ten_counts_the_rarer_outcome(predictors, rate, samples):
    assert models.rule_of_ten(predictors, rate) == samples
