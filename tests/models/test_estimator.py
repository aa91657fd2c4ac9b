import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from derive.models import DecisionTree, GradientBoosting, LogisticRegression, RandomForest
from tests.benchmarks.models import load

MODELS = [
    LogisticRegression(C=1),
    DecisionTree(),
    RandomForest(n_estimators=5),
    GradientBoosting(n_estimators=5),
]


@pytest.fixture(params=MODELS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param)


@pytest.fixture
def data():
    X, y = load("iris")
    return X[50:], np.where(y[50:] == 1, "versicolor", "virginica")


def test_works_inside_scikit_learn(model, data):
    pipeline = make_pipeline(StandardScaler(), model)
    assert is_classifier(model)
    assert cross_val_score(pipeline, *data, cv=3, scoring="roc_auc").mean() > 0.85
    name = "max_iter" if isinstance(model, LogisticRegression) else "max_depth"
    search = GridSearchCV(model, {name: [20]}, cv=2).fit(*data)
    assert search.best_estimator_.get_params()[name] == 20


def test_is_repeatable_and_survives_pickling(model, data):
    X, y = data
    chances = model.fit(X, y).predict_proba(X + 0.2)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert model.classes_.tolist() == ["versicolor", "virginica"]
    assert np.array_equal(pickle.loads(pickle.dumps(clone(model).fit(X, y))).predict_proba(X + 0.2), chances)


def test_refuses_what_it_was_not_fitted_on(model, data):
    X, y = data
    with pytest.raises(ValueError, match="has 2 features"):
        model.fit(X, y).predict(X[:, :2])
    with pytest.raises(ValueError, match="text and numbers"):
        model.score(X, np.zeros(len(X)))
    with pytest.raises(ValueError, match="not 'depth'"):
        model.set_params(depth=1)
