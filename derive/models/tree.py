"""The one tree that every tree model grows, and the classifier that is a single such tree."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.models.checks import Floats, Indices, check_choice, check_count
from derive.models.estimator import Classifier
from derive.models.splits import CRITERIA, Split, Splitter
from derive.models.table import Encoding


@dataclass
class Node:
    value: Floats
    size: int
    split: Split | None = None
    children: list[int] = field(default_factory=list)


# The root comes first. The list is flat, so that no depth of tree overflows the stack, in pickle either.
Tree = list[Node]


def tree_values(tree: Tree, columns: Floats) -> Floats:
    """Each sample's leaf value. A category that a node never saw stops there, and takes that node's."""
    values = np.empty((columns.shape[1], len(tree[0].value)))
    pending = [(0, np.arange(columns.shape[1]))]
    while pending:
        index, rows = pending.pop()
        node = tree[index]
        if node.split is None or node.split.groups:
            values[rows] = node.value
        if node.split and len(rows):
            pending += zip(node.children, node.split.partition(columns, rows), strict=True)
    return values


@dataclass(eq=False, kw_only=True)
class TreeModel(Classifier):
    """The parameters and the growth that a tree, a forest and boosting share."""

    max_depth: int | None = None
    min_samples_leaf: int = 1
    categorical_features: Sequence[int] | None = None
    random_state: int | None = 0

    def _prepare(self, table: NDArray[Any], criterion: str) -> tuple[Floats, np.random.Generator]:
        """Check the parameters and learn the categories; give the columns and the source of randomness."""
        check_choice(criterion, "criterion", CRITERIA)
        check_count(self.min_samples_leaf, "min_samples_leaf")
        for name in ("max_depth", "random_state"):
            if getattr(self, name) is not None:
                check_count(getattr(self, name), name, 0)
        self._encoding = Encoding.learn(table, self.categorical_features)
        self._splitter = Splitter(CRITERIA[criterion], self._encoding.categories, self.min_samples_leaf)
        return self._encoding.columns(table), np.random.default_rng(self.random_state)

    def _indicators(self, codes: Indices) -> Floats:
        return np.equal.outer(np.arange(len(self.classes_)), codes).astype(np.float64)

    def _grow(
        self,
        columns: Floats,
        targets: Floats,
        rows: Indices,
        choose: Callable[[Indices], Indices],
        value: Callable[[Indices], Floats] | None = None,
    ) -> Tree:
        """`choose` picks the features to try from those that vary. A node's `value` defaults to its mean."""

        def node(rows: Indices) -> Node:
            return Node(value(rows) if value else targets.take(rows, axis=1).mean(axis=1), len(rows))

        tree = [node(rows)]
        pending = [(tree[0], rows, 0)]
        while pending:
            parent, rows, depth = pending.pop()
            if depth != self.max_depth:
                parent.split = self._split(columns, targets, rows, choose)
            for branch in parent.split.partition(columns, rows) if parent.split else ():
                parent.children.append(len(tree))
                tree.append(node(branch))
                pending.append((tree[-1], branch, depth + 1))
        return tree

    def _split(
        self, columns: Floats, targets: Floats, rows: Indices, choose: Callable[[Indices], Indices]
    ) -> Split | None:
        targets = targets.take(rows, axis=1)
        outputs = _varying(targets)
        if not len(outputs):
            return None
        columns = columns.take(rows, axis=1)
        features = choose(_varying(columns))
        return self._splitter.best(columns[features], features.tolist(), targets[outputs])


def _varying(matrix: Floats) -> Indices:
    return np.flatnonzero((matrix != matrix[:, :1]).any(axis=1))


@dataclass(eq=False, kw_only=True)
class DecisionTree(TreeModel):
    """A tree grown by "gini" (CART), "entropy" or "information_gain" (ID3), or "gain_ratio" (C4.5).

    Of equally good features, the one with the widest margin wins, and then `random_state` decides.
    """

    criterion: str = "gini"

    def _fit(self, table: NDArray[Any], codes: Indices) -> None:
        columns, rng = self._prepare(table, self.criterion)
        self.tree_ = self._grow(columns, self._indicators(codes), np.arange(len(codes)), rng.permutation)

    def _probabilities(self, table: NDArray[Any]) -> Floats:
        return tree_values(self.tree_, self._encoding.columns(table))

    def to_text(self, feature_names: Sequence[str] | None = None) -> str:
        """A line for each branch. A leaf shows its label, and how many of its samples have that label."""
        self._check_fitted()
        if feature_names is None:
            feature_names = self._column_names or [f"x{index}" for index in range(self.n_features_in_)]
        if len(feature_names) != self.n_features_in_:
            raise ValueError(f"got {len(feature_names)} feature_names for {self.n_features_in_} features")
        return "\n".join(self._lines(list(feature_names)))

    def _lines(self, names: list[str]) -> Iterator[str]:
        pending = [(0, "all samples", -1)]
        while pending:
            index, condition, depth = pending.pop()
            node, line = self.tree_[index], "|   " * depth + condition
            if node.split is None:
                label, count = self.classes_[node.value.argmax()], round(node.value.max() * node.size)
                yield f"{line}: {label} ({count}/{node.size})"
                continue
            if index:
                yield line
            branches = zip(node.children, self._conditions(node.split, names), strict=True)
            pending += reversed([(child, text, depth + 1) for child, text in branches])

    def _conditions(self, split: Split, names: list[str]) -> list[str]:
        name = names[split.feature]
        if not split.groups:
            return [f"{name} {sign} {split.threshold:.12g}" for sign in ("<=", ">")]
        labels = list(self._encoding.categories[split.feature])
        groups = [[str(labels[code]) for code in group] for group in split.groups]
        return [f"{name} = {' or '.join(group)}" for group in groups]
