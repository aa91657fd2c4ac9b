"""Classifiers made of many trees."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.models.checks import Floats, Indices, check_between, check_choice, check_count
from derive.models.tree import Tree, TreeModel, tree_values

FEATURE_COUNTS = {"sqrt": math.sqrt, "log2": math.log2}
# Where probabilities have saturated, a leaf's curvature vanishes and its Newton step would be unbounded.
MIN_CURVATURE = 1e-12


@dataclass(eq=False, kw_only=True)
class RandomForest(TreeModel):
    """The mean of trees grown on bootstrap samples, trying `max_features` random features at each node."""

    n_estimators: int = 100
    criterion: str = "gini"
    max_features: str | float | None = "sqrt"

    def _fit(self, table: NDArray[Any], codes: Indices) -> None:
        check_count(self.n_estimators, "n_estimators")
        columns, rng = self._prepare(table, self.criterion)
        targets, size, tried = self._indicators(codes), len(codes), max(1, self._features_tried())
        self.trees_ = [
            self._grow(columns, targets, rng.integers(size, size=size), lambda f: rng.permutation(f)[:tried])
            for _ in range(self.n_estimators)
        ]

    def _features_tried(self) -> int:
        wanted, total = self.max_features, self.n_features_in_
        if wanted is None:
            return total
        if isinstance(wanted, str):
            check_choice(wanted, "max_features", FEATURE_COUNTS)
            return int(FEATURE_COUNTS[wanted](total))
        if isinstance(wanted, Integral):
            check_count(wanted, "max_features", 1, total)
            return int(wanted)
        check_between(wanted, "max_features", 0, 1, "(]")
        return int(wanted * total)

    def _probabilities(self, table: NDArray[Any]) -> Floats:
        columns = self._encoding.columns(table)
        return np.asarray(sum(tree_values(tree, columns) for tree in self.trees_) / len(self.trees_))


@dataclass(eq=False, kw_only=True)
class GradientBoosting(TreeModel):
    """Each round fits a tree to each class's residuals, with a Newton step on the log loss at each leaf."""

    max_depth: int | None = 3
    n_estimators: int = 100
    learning_rate: float = 0.1
    subsample: float = 1.0

    def _fit(self, table: NDArray[Any], codes: Indices) -> None:
        check_count(self.n_estimators, "n_estimators")
        check_between(self.learning_rate, "learning_rate", 0)
        check_between(self.subsample, "subsample", 0, 1, "(]")
        columns, rng = self._prepare(table, "gini")
        indicators, size = self._indicators(codes), len(codes)
        self._log_prior: Floats = np.log(indicators.mean(axis=1, keepdims=True))
        scores = self._log_prior.repeat(size, axis=1)
        # Of two classes only the second needs trees: the softmax is then the sigmoid.
        boosted = range(len(self.classes_)) if len(self.classes_) > 2 else range(1, len(self.classes_))
        self.trees_: list[tuple[int, Tree]] = []
        for _ in range(self.n_estimators):
            rows = np.sort(rng.permutation(size)[: math.ceil(self.subsample * size)])
            probabilities = _softmax(scores)
            for code in boosted:
                tree = self._residual_tree(columns, indicators[code], probabilities[code], rows, rng)
                scores[code] += tree_values(tree, columns)[:, 0]
                self.trees_.append((code, tree))

    def _residual_tree(
        self, columns: Floats, y: Floats, p: Floats, rows: Indices, rng: np.random.Generator
    ) -> Tree:
        residuals, curvatures, classes = y - p, p * (1 - p), len(self.classes_)
        # When all the scores move at once, one of them is redundant.
        rate = self.learning_rate * ((classes - 1) / classes if classes > 2 else 1)

        def newton_step(rows: Indices) -> Floats:
            return np.array([rate * residuals[rows].sum() / max(curvatures[rows].sum(), MIN_CURVATURE)])

        return self._grow(columns, residuals[None], rows, rng.permutation, newton_step)

    def _probabilities(self, table: NDArray[Any]) -> Floats:
        columns = self._encoding.columns(table)
        scores = self._log_prior.repeat(len(table), axis=1)
        for code, tree in self.trees_:
            scores[code] += tree_values(tree, columns)[:, 0]
        return _softmax(scores).T


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=0))
    probabilities: Floats = powers / powers.sum(axis=0)
    return probabilities
