"""How often `assert_agrees` gives the labelled outcome, and what a reshape for a transpose costs."""

import statistics
import time
import warnings
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

from derive.models import LogisticRegression
from derive.testing import Disagreement, FormulaError, assert_agrees
from tests.testing import functions, notations
from tests.testing.profiles import profile

RUNS = 10


def outcome(function, formula):
    try:
        assert_agrees(function, formula)
    except Disagreement as disagreement:
        return disagreement.kind
    except FormulaError as error:
        return str(error)
    return "agrees"


def _scored(title, cases):
    results, seconds = [], []
    with profile(derandomize=False, max_examples=100):
        for _, formula, function, label in cases * RUNS:
            started = time.process_time()
            results.append((label, outcome(function, formula)))
            seconds.append(time.process_time() - started)
    right = sum(label == got for label, got in results)
    alarms = sum(label == "agrees" and got in ("wrong", "unstable") for label, got in results)
    return [
        (f"{len(cases)} {title}, {RUNS} runs each", f"{right}/{len(results)} right, {alarms} false alarms"),
        (
            f"One call on the {title}",
            f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s",
        ),
    ]


def accuracy(into_columns):
    """The mean test accuracy over ten seeds, when samples are put into columns in this way."""
    scores = []
    for seed in range(10):
        X, y = make_classification(n_samples=500, n_features=4, random_state=seed)
        train, test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=seed)
        model = LogisticRegression(solver="gradient_descent", learning_rate=0.01, max_iter=3000)
        with warnings.catch_warnings(action="ignore"):  # the steps run out before the descent converges
            model.fit(into_columns(train).T, y_train)
        scores.append(model.score(into_columns(test).T, y_test))
    return statistics.mean(scores)


def run() -> list[tuple[str, str]]:
    has_frameworks = find_spec("torch") and find_spec("jax")
    layers = import_module("tests.testing.layers").CASES if has_frameworks else []
    return [
        *(_scored("layers and losses", layers) if layers else ()),
        *_scored("common functions", functions.CASES),
        *_scored("functions in other notations", notations.CASES),
        ("Accuracy with a reshape", f"{accuracy(lambda X: X.reshape(-1, len(X))):.1%}"),
        ("Accuracy with a transpose", f"{accuracy(np.transpose):.1%}"),
    ]


if __name__ == "__main__":
    for measure, value in run():
        print(f"{measure}: {value}")
