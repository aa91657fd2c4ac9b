"""The mean log loss, in nats, and its derivatives for a linear model."""

import math

import numpy as np
from numpy.typing import ArrayLike

from derive.models.checks import (
    Floats,
    Indices,
    as_distribution,
    as_floats,
    as_labels,
    as_probabilities,
    check_same_length,
    encode_labels,
)

# The sigmoid of a large logit rounds to 0 or 1. The loss reads those as the nearest floats, to stay finite.
ABOVE_ZERO, BELOW_ONE = math.nextafter(0, 1), math.nextafter(1, 0)
# Samples weighted at a time for the Hessian, so that the weighted copy stays in the processor's cache.
BLOCK_ROWS = 2048


def log_loss(y_true: ArrayLike, y_prob: ArrayLike) -> float:
    """The mean of -y log p - (1 - y) log(1 - p).

    `y_prob` is the probability of the greater label, or has a column for each class as `predict_proba` does.
    """
    p = as_probabilities(y_prob, "y_prob")
    if p.ndim == 2 and p.shape[1] > 1:
        p, codes = as_distribution(p, "each row of y_prob", 2, axis=1), _class_codes(y_true, p.shape[1])
        check_same_length(y_true=codes, y_prob=p)
        return float(np.mean(0 - np.log(np.maximum(p[np.arange(len(p)), codes], ABOVE_ZERO))))
    y, p = _targets(y_true, "y_true"), as_labels(p, "y_prob")
    check_same_length(y_true=y, y_prob=p)
    likelihood = y * np.log(np.maximum(p, ABOVE_ZERO)) + (1 - y) * np.log1p(-np.minimum(p, BELOW_ONE))
    return float(0 - likelihood.mean())


def log_loss_from_logits(y_true: ArrayLike, logits: ArrayLike) -> float:
    """The log loss of sigmoid(logits), accurate even where the probabilities would round to 0 or 1."""
    y, z = _targets(y_true, "y_true"), as_floats(logits, "logits", 1)
    check_same_length(y_true=y, logits=z)
    return mean_loss(y, z)


def log_loss_gradient(X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float | None = None) -> Floats:
    """X^T (sigmoid(Xw + b) - y) / m. With an intercept b, its derivative is one more entry, the last."""
    design, logits = _linear_model(X, w, b)
    y = _targets(y, "y")
    check_same_length(X=design, y=y)
    return mean_gradient(design, y, logits)


def log_loss_hessian(X: ArrayLike, w: ArrayLike, b: float | None = None) -> Floats:
    """X^T diag(p (1 - p)) X / m. With an intercept b, it has one more row and column, the last."""
    return mean_hessian(*_linear_model(X, w, b))


def mean_loss(y: Floats, logits: Floats) -> float:
    # No term is negative, so none cancels another.
    linear = ((logits > 0) - y) * logits
    return float(np.mean(linear + np.log1p(np.exp(-np.abs(logits)))))


def residuals(y: Floats, logits: Floats) -> Floats:
    """sigmoid(logits) - y, from the smaller of p and 1 - p, which keeps its digits."""
    smaller_odds = np.exp(-np.abs(logits))
    errors: Floats = (~np.signbit(logits) - y) - np.copysign(smaller_odds / (1 + smaller_odds), logits)
    return errors


def mean_gradient(design: Floats, y: Floats, logits: Floats) -> Floats:
    return design.T @ residuals(y, logits) / len(y)


def mean_hessian(design: Floats, logits: Floats) -> Floats:
    root = np.exp(-np.abs(logits) / 2)
    deviation = root / (1 + root**2)  # the square root of p (1 - p)
    total = np.zeros((design.shape[1], design.shape[1]))
    for start in range(0, len(design), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        weighted = design[block].T * deviation[block]
        total += weighted @ weighted.T
    return total / len(design)


def _linear_model(X: ArrayLike, w: ArrayLike, b: float | None) -> tuple[Floats, Floats]:
    """The design matrix, with a column of ones for an intercept, and the logits."""
    X, w = as_floats(X, "X", 2), as_floats(w, "w", 1)
    if X.shape[1] != len(w):
        raise ValueError(f"X has shape {X.shape} and w has shape {w.shape}, but each column needs one weight")
    if b is None:
        return X, X @ w
    return np.column_stack([X, np.ones(len(X))]), X @ w + as_floats(b, "b", 0)


def _targets(values: ArrayLike, name: str) -> Floats:
    """Numbers from 0 to 1 stay as they are; any other two labels become 0 and 1."""
    classes, codes = encode_labels(values, name)
    if classes.dtype.kind in "biuf" and classes[0] >= 0 and classes[-1] <= 1:
        return classes[codes].astype(np.float64)
    if len(classes) != 2:
        raise ValueError(f"{name} must lie between 0 and 1 or hold two labels, but has {len(classes)} labels")
    return codes.astype(np.float64)


def _class_codes(y_true: ArrayLike, columns: int) -> Indices:
    classes, codes = encode_labels(y_true, "y_true")
    if len(classes) == columns:
        return codes
    raise ValueError(
        f"y_prob has {columns} columns, one for each class, but y_true has {len(classes)} labels"
    )
