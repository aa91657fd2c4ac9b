"""Turn what callers pass into arrays, or raise a ValueError that names the cause."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Admits the rounding of single precision, but not a table of probabilities cut to four decimals.
SUM_TOLERANCE = 1e-6


def as_floats(values: ArrayLike, name: str, ndim: int | None = None, *, infinite: bool = False) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {'text' if array.dtype.kind in 'US' else array.dtype}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    check_shape(array, name, ndim)
    if not np.isfinite(array).all():
        if np.isnan(array).any():
            raise ValueError(f"{name} contains NaN")
        if not infinite:
            raise ValueError(f"{name} contains infinity")
    return array


def as_probabilities(values: ArrayLike, name: str, ndim: int | None = None) -> Floats:
    array = as_floats(values, name, ndim)
    outside = array[(array < 0) | (array > 1 + SUM_TOLERANCE)]
    if outside.size:
        cause = "a negative value" if outside[0] < 0 else "a value above 1"
        raise ValueError(f"{name} must hold probabilities between 0 and 1, but has {cause}: {outside[0]}")
    return np.asarray(np.minimum(array, 1))


def as_distribution(values: ArrayLike, name: str, ndim: int | None = None, axis: int | None = None) -> Floats:
    array = as_floats(values, name, ndim)
    totals = np.atleast_1d(array.sum(axis=axis))
    wrong = totals[np.abs(totals - 1) > SUM_TOLERANCE]
    if wrong.size:
        raise ValueError(f"the probabilities in {name} must sum to 1, but sum to {wrong[0]:.10g}")
    return np.atleast_1d(as_probabilities(array, name))


def as_labels(values: ArrayLike, name: str) -> NDArray[Any]:
    """One label for each sample. A single column counts as a vector."""
    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    check_shape(array, name, 1)
    if array.dtype.kind in "fc":
        as_floats(array, name)
    elif array.dtype.kind in "OU":
        # NumPy would turn a NaN among strings into the label "nan", so look at the originals.
        check_present(np.asarray(values, dtype=object).ravel(), name)
    return array


def encode_labels(values: ArrayLike, name: str) -> tuple[NDArray[Any], Indices]:
    """The sorted distinct labels, and each sample's position among them."""
    labels = as_labels(values, name)
    try:
        classes = np.unique(labels)
        return classes, np.searchsorted(classes, labels)
    except TypeError:
        raise ValueError(f"{name} mixes labels that cannot be ordered, such as text and numbers") from None


def check_present(cells: NDArray[Any], name: str) -> None:
    try:
        missing = any(cell is None or cell != cell for cell in cells)
    except TypeError:  # pandas' NA has no truth value
        missing = True
    if missing:
        raise ValueError(f"{name} contains NaN or a missing value")


def check_shape(array: NDArray[Any], name: str, ndim: int | None) -> None:
    if ndim is not None and array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but has shape {array.shape}")
    if ndim is not None and array.size == 0:
        raise ValueError(f"{name} is empty: it has shape {array.shape}")


def check_same_shape(**arrays: NDArray[Any]) -> None:
    if len({array.shape for array in arrays.values()}) > 1:
        raise _mismatch(arrays, "the shapes must be equal")


def check_same_length(**arrays: NDArray[Any]) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        raise _mismatch(arrays, "the numbers of samples (rows) must be equal")


def _mismatch(arrays: dict[str, NDArray[Any]], rule: str) -> ValueError:
    shapes = " and ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
    return ValueError(f"{shapes}, but {rule}")


def check_count(value: object, name: str, least: int = 1, most: float = math.inf) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be an integer {limits}, not {value!r}")


def check_between(value: object, name: str, low: float, high: float = math.inf, ends: str = "()") -> None:
    """`ends` holds the interval's brackets: "(]" admits `high` but not `low`."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (low < number < high or (number, ends[0]) == (low, "[") or (number, ends[1]) == (high, "]")):
        raise ValueError(f"{name} must be a number in {ends[0]}{low}, {high}{ends[1]}, not {value!r}")


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
