"""Formulas that replace the customary ones where the text has another model, design or interval in mind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Variant(NamedTuple):
    cue: str  # for `Context.says`
    cause: str  # why a hole stays open
    formulas: Mapping[
        str, str
    ]  # by the key of a quantity, as in `quantities.py`; empty if it is not worked out


def _without(*keys: str) -> dict[str, str]:
    return dict.fromkeys(keys, "")


_OF_THE_LINE = _without(
    "slope", "intercept", "determination", "total_sum_of_squares", "explained_sum_of_squares",
    "residual_sum_of_squares", "residual_variance", "slope_error", "student_freedom",
)  # fmt: skip

# The first that applies counts.
VARIANTS = (
    Variant(
        "through-origin",
        "of a line through the origin, only the slope is worked out",
        _OF_THE_LINE
        | {"slope": "total(x[1] * x[2]) / total(x[1]**2); ?unnamed: total(x[1] * x[2]) / total(x[2]**2)"},
    ),
    Variant(
        "other-line",
        "the model is not a straight line in the data as they are listed",
        _OF_THE_LINE | _without("correlation", "covariance", "sum_of_products"),
    ),
)
