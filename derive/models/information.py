"""Information measures of discrete distributions: in bits unless `base` says otherwise, with 0 log 0 = 0."""

import math

import numpy as np
from numpy.typing import ArrayLike

from derive.models.checks import (
    Floats,
    Indices,
    as_distribution,
    as_probabilities,
    check_between,
    check_count,
    check_same_shape,
    encode_labels,
)


def self_information(p: ArrayLike, base: float = 2) -> Floats:
    """-log p, element by element. It is infinite for an impossible event."""
    with np.errstate(divide="ignore"):
        nats: Floats = 0 - np.log(as_probabilities(p, "p"))
    return nats / _nats_per_unit(base)


def entropy(p: ArrayLike, base: float = 2) -> float:
    """H(p) = -sum p log p."""
    return cross_entropy(p, p, base)


def joint_entropy(joint: ArrayLike, base: float = 2) -> float:
    """H(X, Y) of the table joint[x, y]."""
    return entropy(as_distribution(joint, "joint", 2), base)


def conditional_entropy(joint: ArrayLike, base: float = 2, *, given: int = 0) -> float:
    """H(Y | X) of the table joint[x, y]. `given` is the axis that is known, so 1 gives H(X | Y)."""
    joint = as_distribution(joint, "joint", 2)
    check_count(given, "given", 0, 1)
    marginal = joint.sum(axis=1 - given, keepdims=True)
    return _in_units(-_expected_log_ratio(joint, joint, marginal), base)


def cross_entropy(p: ArrayLike, q: ArrayLike, base: float = 2) -> float:
    """H(p, q) = -sum p log q. It is infinite if q rules out an outcome that p allows."""
    p, q = _pair(p, q)
    return _in_units(-_expected_log_ratio(p, q, np.ones_like(q)), base)


def kl_divergence(p: ArrayLike, q: ArrayLike, base: float = 2) -> float:
    """D(p || q) = sum p log(p / q). It is infinite if q rules out an outcome that p allows."""
    p, q = _pair(p, q)
    return _in_units(_expected_log_ratio(p, p, q), base)


def js_divergence(p: ArrayLike, q: ArrayLike, base: float = 2) -> float:
    """The mean of D(p || m) and D(q || m), where m = (p + q) / 2."""
    p, q = _pair(p, q)
    # Doubling p, rather than halving p + q, cannot underflow.
    return _in_units((_expected_log_ratio(p, 2 * p, p + q) + _expected_log_ratio(q, 2 * q, p + q)) / 2, base)


def mutual_information(joint: ArrayLike, base: float = 2) -> float:
    """I(X; Y) of the table joint[x, y]."""
    joint = as_distribution(joint, "joint", 2)
    joint = joint[joint.any(axis=1)]
    # p(y | x) / p(y) avoids the product of the marginals, which can underflow.
    conditional = joint / joint.sum(axis=1, keepdims=True)
    return _in_units(_expected_log_ratio(joint, conditional, joint.sum(axis=0)), base)


def gini(p: ArrayLike) -> float:
    """The Gini impurity, 1 - sum p^2."""
    p = as_distribution(p, "p")
    return float(np.sum(p * (1 - p)))


def information_gain(x: ArrayLike, y: ArrayLike, base: float = 2) -> float:
    """H(y) - H(y | x) for paired samples of a discrete feature and a label, in either order."""
    x, y = encode_labels(x, "x")[1], encode_labels(y, "y")[1]
    check_same_shape(x=x, y=y)
    return _in_units(shared_nats(x, y), base)


def shared_nats(x: Indices, y: Indices) -> float:
    """The mutual information of two vectors of codes. Only the pairs that occur take any memory."""
    width = y.max() + 1
    pairs, counts = np.unique(x * width + y, return_counts=True)
    expected = np.bincount(x)[pairs // width] * np.bincount(y)[pairs % width] / len(x)
    return _expected_log_ratio(counts / len(x), counts.astype(np.float64), expected)


def _expected_log_ratio(weights: Floats, top: Floats, bottom: Floats) -> float:
    """The sum of weights * log(top / bottom) over the positive weights."""
    weights, top, bottom = (array[weights > 0] for array in np.broadcast_arrays(weights, top, bottom))
    # Two logarithms cancel when the ratio is near 1, and the ratio itself can overflow when it is not.
    with np.errstate(divide="ignore", over="ignore"):
        excess = (top - bottom) / bottom
        return float(weights @ np.where(np.abs(excess) < 0.5, np.log1p(excess), np.log(top) - np.log(bottom)))


def _pair(p: ArrayLike, q: ArrayLike) -> tuple[Floats, Floats]:
    p, q = as_distribution(p, "p"), as_distribution(q, "q")
    check_same_shape(p=p, q=q)
    return p, q


def _in_units(nats: float, base: float) -> float:
    """No measure here is negative, except by rounding."""
    return max(0.0, nats) / _nats_per_unit(base)


def _nats_per_unit(base: float) -> float:
    check_between(base, "base", 1)
    return math.log(base)
