"""Speed and accuracy of `derive.models` beside scikit-learn. Run: python -m tests.benchmarks.models"""

import math
import time

import numpy as np
from sklearn import datasets, ensemble, linear_model, tree
from sklearn.model_selection import StratifiedKFold, cross_val_score
from threadpoolctl import threadpool_limits

from derive.models import DecisionTree, GradientBoosting, LogisticRegression, RandomForest

SAMPLES, FEATURES = 100_000, 20
DATA_SETS = ("iris", "wine", "breast_cancer", "digits")
# Name, ours, theirs, and the runs of which the fastest counts.
TIMED = (
    ("logistic regression", LogisticRegression(), linear_model.LogisticRegression(C=math.inf), 7),
    ("depth-8 tree", DecisionTree(max_depth=8), tree.DecisionTreeClassifier(max_depth=8, random_state=0), 2),
)
SCORED = (
    ("tree", DecisionTree(), tree.DecisionTreeClassifier(random_state=0)),
    ("forest", RandomForest(), ensemble.RandomForestClassifier(random_state=0)),
    ("boosting", GradientBoosting(), ensemble.GradientBoostingClassifier(random_state=0)),
)
# Data set, two classes, and as many leading columns as leave them overlapping.
OVERLAPPING = (("iris", (1, 2), 4), ("wine", (0, 1), 4), ("breast_cancer", (0, 1), 10))


def load(name):
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def coefficient_gap(name, classes, columns):
    """The largest difference from scikit-learn's unpenalised coefficients and intercept."""
    X, y = load(name)
    X, y = X[np.isin(y, classes), :columns], y[np.isin(y, classes)]
    ours = LogisticRegression().fit(X, y)
    theirs = linear_model.LogisticRegression(C=math.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    return np.abs(np.append(ours.coef_ - theirs.coef_, ours.intercept_ - theirs.intercept_)).max()


def fit_seconds(model, X, y):
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def speed_rows():
    X, y = datasets.make_classification(SAMPLES, FEATURES, random_state=0)
    for name, *models, runs in TIMED:
        ours, theirs = np.min([[fit_seconds(model, X, y) for model in models] for _ in range(runs)], axis=0)
        yield (
            f"{name}: fit at {SAMPLES:,} × {FEATURES}, one thread",
            f"{ours:.3f} s, scikit-learn {theirs:.3f} s ({ours / theirs:.2f}x)",
        )


def accuracy_rows():
    for name, classes, columns in OVERLAPPING:
        gap = coefficient_gap(name, classes, columns)
        yield f"logistic regression: largest coefficient gap to scikit-learn on {name}", f"{gap:.1e}"
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    for data_set in DATA_SETS:
        X, y = load(data_set)
        for name, *models in SCORED:
            ours, theirs = (cross_val_score(model, X, y, cv=folds).mean() for model in models)
            yield f"{name}: 3-fold accuracy on {data_set}", f"{ours:.1%}, scikit-learn {theirs:.1%}"


def run() -> list[tuple[str, str]]:
    with threadpool_limits(1):
        return [*speed_rows(), *accuracy_rows()]


if __name__ == "__main__":
    for measure, value in run():
        print(f"{measure}: {value}")
