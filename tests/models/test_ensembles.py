import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import cross_val_score

from derive.models import GradientBoosting, RandomForest
from tests.benchmarks.models import load


@pytest.mark.parametrize("classes", [2, 3])
def test_boosting_gives_scikit_learns_probabilities(classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3)).astype(np.float32)
    y = (X + rng.normal(size=X.shape))[:, :classes].argmax(axis=1)
    options = {"n_estimators": 8, "max_depth": 2, "min_samples_leaf": 10, "random_state": 0}
    expected = GradientBoostingClassifier(**options).fit(X, y).predict_proba(X)
    assert GradientBoosting(**options).fit(X, y).predict_proba(X) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["wine", "breast_cancer"])
def test_the_forest_is_within_three_points_of_scikit_learn(name):
    ours, theirs = (
        cross_val_score(forest(n_estimators=40, random_state=0), *load(name), cv=3).mean()
        for forest in (RandomForest, RandomForestClassifier)
    )
    assert ours > theirs - 0.03


def test_the_seed_changes_the_forest():
    X, y = load("iris")
    first, second = (RandomForest(n_estimators=3, random_state=s).fit(X, y).predict_proba(X) for s in (1, 2))
    assert not np.array_equal(first, second)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", [RandomForest(), GradientBoosting(learning_rate=50, subsample=0.8)])
def test_categories_and_a_single_class(model):
    X, y = [["red", 1], ["green", 1], ["blue", 1]] * 10, ["stop", "go", "wait"] * 10
    assert model.fit(X, y).score(X, y) == 1
    assert model.fit(X, ["go"] * 30).predict_proba([["pink", 2]]).tolist() == [[1]]
