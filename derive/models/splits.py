"""Find the best split of a node's samples.

`columns` has a row for each feature, and `targets` a row for each output: a class's indicator, or a residual.
The Gini impurity is the squared error of the indicators, so one search serves classes and residuals.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from derive.models.checks import Floats, Indices
from derive.models.probability import LARGEST

# Values scanned at a time: enough to hide NumPy's cost per call, few enough to stay in the cache.
BLOCK_VALUES = 2**17
# Gains per sample that differ by less than this are equal but for rounding.
GAIN_ROUNDING = 1e-12


def _xlogx(counts: Floats) -> Floats:
    return counts * np.log(np.maximum(counts, 1))


def _square_purity(sums: Floats, sizes: Floats) -> Floats:
    purity: Floats = np.einsum("k...,k...->...", sums, sums) / sizes
    return purity


def _entropy_purity(sums: Floats, sizes: Floats) -> Floats:
    purity: Floats = _xlogx(sums).sum(axis=0) - _xlogx(sizes)
    return purity


class Criterion(NamedTuple):
    # Minus a group's size times its impurity, up to terms that no split changes.
    purity: Callable[[Floats, Floats], Floats]
    branch_per_category: bool
    by_ratio: bool


CRITERIA = {
    "gini": Criterion(_square_purity, branch_per_category=False, by_ratio=False),  # CART
    "entropy": Criterion(_entropy_purity, branch_per_category=True, by_ratio=False),  # ID3
    "information_gain": Criterion(_entropy_purity, branch_per_category=True, by_ratio=False),
    "gain_ratio": Criterion(_entropy_purity, branch_per_category=True, by_ratio=True),  # C4.5
}


@dataclass(frozen=True)
class Split:
    """A threshold on a number, or a group of category codes for each branch."""

    feature: int
    threshold: float = 0.0
    groups: tuple[Indices, ...] = ()

    def partition(self, columns: Floats, rows: Indices) -> list[Indices]:
        """The rows that take each branch. A category in no group takes none."""
        values = columns[self.feature, rows]
        if self.groups:
            return [rows[np.isin(values, group)] for group in self.groups]
        return [rows[values <= self.threshold], rows[values > self.threshold]]


class Candidate(NamedTuple):
    purity: float
    sizes: Collection[float]
    split: Split
    # The share of the feature's range that lies empty around the threshold. The widest wins a tie.
    margin: float = 1.0


@dataclass(frozen=True)
class Splitter:
    criterion: Criterion
    categorical: Collection[int]
    min_samples_leaf: int

    def best(self, columns: Floats, features: list[int], targets: Floats) -> Split | None:
        """Row i of `columns` holds feature `features[i]`. A split with no gain counts, as XOR needs one."""
        numeric = [row for row, feature in enumerate(features) if feature not in self.categorical]
        candidates = []
        width = max(1, BLOCK_VALUES // targets.size)
        for start in range(0, len(numeric), width):
            block = numeric[start : start + width]
            candidates += self._thresholds(columns[block], [features[row] for row in block], targets)
        for row, feature in enumerate(features):
            if feature in self.categorical:
                candidates += self._groupings(columns[row], feature, targets)
        if not candidates:
            return None
        candidates.sort(key=lambda candidate: -candidate.margin)
        if self.criterion.by_ratio:
            return self._best_ratio(candidates, targets)
        return max(candidates, key=lambda candidate: candidate.purity).split

    def _best_ratio(self, candidates: list[Candidate], targets: Floats) -> Split:
        """Only gains of at least the average compete, or a lopsided split would win by its tiny divisor."""
        size = np.array(float(targets.shape[1]))
        gains = np.array([c.purity for c in candidates]) - self.criterion.purity(targets.sum(axis=1), size)
        split_entropies = [-_entropy_purity(np.array(c.sizes, dtype=np.float64), size) for c in candidates]
        eligible = gains >= gains.mean() - GAIN_ROUNDING * size
        return candidates[int(np.where(eligible, gains / split_entropies, -np.inf).argmax())].split

    def _cut_purities(self, running_sums: Floats, running_sizes: Floats) -> Floats:
        """The purity of cutting after each position but the last, along the last axis."""
        left, left_sizes = running_sums[..., :-1], running_sizes[..., :-1]
        right, right_sizes = running_sums[..., -1:] - left, running_sizes[..., -1:] - left_sizes
        purities = self.criterion.purity(left, left_sizes) + self.criterion.purity(right, right_sizes)
        return np.where(np.minimum(left_sizes, right_sizes) < self.min_samples_leaf, -np.inf, purities)

    def _thresholds(self, columns: Floats, features: list[int], targets: Floats) -> list[Candidate]:
        size = columns.shape[1]
        order = columns.argsort(axis=1)
        values = np.take_along_axis(columns, order, axis=1)
        purities = self._cut_purities(targets.take(order, axis=1).cumsum(axis=2), np.arange(1.0, size + 1))
        purities[values[:, :-1] == values[:, 1:]] = -np.inf
        return [
            _cut(feature, row, cut, purity[cut])
            for feature, row, purity, cut in zip(
                features, values, purities, purities.argmax(axis=1), strict=True
            )
            if purity[cut] > -np.inf
        ]

    def _groupings(self, column: Floats, feature: int, targets: Floats) -> list[Candidate]:
        codes, position, counts = np.unique(column.astype(np.intp), return_inverse=True, return_counts=True)
        sums = np.array([np.bincount(position, target) for target in targets], dtype=np.float64)
        sizes = counts.astype(np.float64)
        if self.criterion.branch_per_category:
            if sizes.min() < self.min_samples_leaf:
                return []
            split = Split(feature, groups=tuple(codes[:, None]))
            return [Candidate(self.criterion.purity(sums, sizes).sum(), sizes, split)]
        # With two classes or one residual, the best subset is a prefix of the categories in order of their
        # mean. With more classes, each class proposes an order.
        orders = (sums / sizes).argsort(axis=1, kind="stable")
        purities = self._cut_purities(sums[:, orders].cumsum(axis=2), sizes[orders].cumsum(axis=1))
        output, cut = np.unravel_index(purities.argmax(), purities.shape)
        if purities[output, cut] == -np.inf:
            return []
        halves = sorted((np.sort(half) for half in np.split(orders[output], [cut + 1])), key=lambda h: h[0])
        split = Split(feature, groups=tuple(codes[half] for half in halves))
        return [Candidate(purities[output, cut], [sizes[half].sum() for half in halves], split)]


def _cut(feature: int, values: Floats, position: int, purity: float) -> Candidate:
    """The threshold midway between sorted `values` at `position` and the next."""
    low, high = float(values[position]), float(values[position + 1])
    # Halving first cannot overflow. Between neighbouring floats the middle may round up to `high`.
    middle = low / 2 + high / 2
    split = Split(feature, middle if low <= middle < high else low)
    span = min(float(values[-1]) - float(values[0]), LARGEST)
    return Candidate(purity, (position + 1, len(values) - position - 1), split, (high - low) / span)
