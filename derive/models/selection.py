"""Greedy feature selection by mutual information."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from derive.models.checks import Floats, Indices, check_between, check_count, check_same_length, encode_labels
from derive.models.information import shared_nats
from derive.models.table import Encoding, as_table

# Scores in nats that differ by less than this are equal but for rounding.
SCORE_ROUNDING = 1e-12


def select_features(
    X: ArrayLike,
    y: ArrayLike,
    k: int,
    beta: float = 0.5,
    *,
    bins: int = 10,
    categorical_features: Sequence[int] | None = None,
) -> list[int]:
    """The indices of k columns, in the order chosen; on a tie, the first.

    Each maximises I(column; y) - beta * (the sum of I(column; s) over the columns s already chosen).
    A numeric column with more than `bins` values is cut into that many bins of about equal count.
    """
    table, labels = as_table(X), encode_labels(y, "y")[1]
    check_same_length(X=table, y=labels)
    check_count(k, "k", 0, table.shape[1])
    check_between(beta, "beta", 0, ends="[)")
    check_count(bins, "bins", 2)
    encoding = Encoding.learn(table, categorical_features)
    features = [
        column.astype(np.intp) if index in encoding.categories else _binned(column, bins)
        for index, column in enumerate(encoding.columns(table))
    ]
    scores = np.array([shared_nats(feature, labels) for feature in features])
    chosen = []
    for _ in range(k):
        best = int(np.argmax(scores >= scores.max() - SCORE_ROUNDING))
        chosen.append(best)
        scores[best] = -np.inf
        scores -= [beta * shared_nats(feature, features[best]) for feature in features]
    return chosen


def _binned(column: Floats, bins: int) -> Indices:
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) <= bins:
        return codes
    # A value is placed by the middle of its ranks, so that a very common one does not swallow its neighbours.
    middles = counts.cumsum() - counts / 2
    return np.asarray(middles[codes] * bins / len(column), dtype=np.intp)
