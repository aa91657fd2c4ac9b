import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import mutual_info_score

from derive import models

seeded = settings(derandomize=True, deadline=None, max_examples=50)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def distributions(shape):
    return arrays(int, shape, elements=st.integers(0, 50)).filter(np.any).map(lambda c: c / c.sum())


@seeded
@given(distributions(4), distributions(4), st.sampled_from([2, math.e, 10]))
def test_measures_match_scipy(p, q, base):
    assert models.entropy(p, base) == pytest.approx(stats.entropy(p, base=base))
    assert models.kl_divergence(p, q, base) == pytest.approx(stats.entropy(p, q, base))
    assert models.cross_entropy(p, q, base) == pytest.approx(
        stats.entropy(p, base=base) + stats.entropy(p, q, base)
    )
    assert models.js_divergence(p, q, base) == pytest.approx(jensenshannon(p, q, base) ** 2)
    assert models.gini(p) == pytest.approx(1 - p @ p)


@seeded
@given(distributions(array_shapes(min_dims=2, max_dims=2)))
def test_chain_rules(joint):
    both, x, y = (stats.entropy(p, base=2) for p in (joint.ravel(), joint.sum(axis=1), joint.sum(axis=0)))
    assert models.joint_entropy(joint) == pytest.approx(both)
    assert models.conditional_entropy(joint) == pytest.approx(both - x)
    assert models.conditional_entropy(joint, given=1) == pytest.approx(both - y)
    assert models.mutual_information(joint) == pytest.approx(x + y - both)


@seeded
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-2, 2)), min_size=1))
def test_information_gain_matches_scikit_learn(pairs):
    x, y = zip(*pairs, strict=True)
    assert models.information_gain(x, y, math.e) == pytest.approx(mutual_info_score(x, y))


def test_extreme_probabilities():
    assert models.self_information([1, 0.125, 0]) == pytest.approx([0, 3, math.inf])
    assert models.kl_divergence([1, 0], [5e-324, 1]) == pytest.approx(1074)
    assert models.js_divergence([5e-324, 1], [0, 1]) == pytest.approx(0)
    tiny = models.mutual_information([[1e-200, 0], [0, 1]])
    assert tiny == pytest.approx(1e-200 * math.log2(1e200), rel=1e-12, abs=0)
