import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from derive.models import DecisionTree

CRITERIA = ["gini", "entropy", "gain_ratio"]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_grows_the_same_tree_as_scikit_learn(criterion):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 4)).astype(np.float32)
    y = (X[:, :3] + rng.normal(size=(2000, 3))).argmax(axis=1)
    options = {"criterion": criterion, "max_depth": 4, "min_samples_leaf": 20, "random_state": 0}
    expected = DecisionTreeClassifier(**options).fit(X, y).predict_proba(X)
    assert DecisionTree(**options).fit(X, y).predict_proba(X) == pytest.approx(expected)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.dictionaries(
        st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from("abcd")),
        st.sampled_from("xyz"),
        min_size=1,
    ),
    st.sampled_from(CRITERIA),
)
def test_a_full_tree_recalls_distinct_samples(samples, criterion):
    X, y = list(samples), list(samples.values())
    assert DecisionTree(criterion=criterion).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("criterion", CRITERIA)
def test_learns_xor_and_neighbouring_floats(criterion):
    low, high = math.nextafter(1, 0), 1.0
    X, y = [[low, low], [low, high], [high, low], [high, high]], [0, 1, 1, 0]
    assert DecisionTree(criterion=criterion).fit(X, y).score(X, y) == 1


def test_gain_ratio_is_not_lured_by_an_identifier():
    X = [[f"id{i}", "ab"[i < 9], "cd"[i % 2]] for i in range(20)]
    y = [i < 10 for i in range(20)]
    assert DecisionTree(criterion="entropy").fit(X, y).to_text().startswith("x0 = ")
    assert DecisionTree(criterion="gain_ratio").fit(X, y).to_text().startswith("x1 = ")


def test_gini_groups_categories_and_an_unseen_one_stops_at_the_node():
    model = DecisionTree(categorical_features=[0]).fit([[1], [2], [3], [4], [4]], list("ababb"))
    assert model.to_text(["shop"]) == "shop = 1 or 3: a (2/2)\nshop = 2 or 4: b (3/3)"
    assert model.predict_proba([[9]])[0] == pytest.approx([0.4, 0.6])


def test_a_very_deep_tree_needs_no_recursion():
    X, y = np.c_[np.arange(1200)], np.arange(1200) % 2
    model = pickle.loads(pickle.dumps(DecisionTree().fit(X, y)))
    assert model.score(X, y) == 1
    assert "|   " * 1100 in model.to_text()


@pytest.mark.parametrize("seed", range(4))
def test_the_widest_margin_wins_a_tie(seed):
    X = [[0, 0], [49, 1], [51, 9], [100, 10]]
    assert DecisionTree(random_state=seed).fit(X, [0, 0, 1, 1]).to_text().startswith("x1 <= 5:")
