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

_WELCH = (
    "(variance[1]/size[1] + variance[2]/size[2])**2"
    "/ ((variance[1]/size[1])**2 / (size[1] - 1) + (variance[2]/size[2])**2 / (size[2] - 1))"
)
_SMALLER = "min(size[1], size[2]) - 1"

UNDER_THE_NULL = "an estimate under the null hypothesis needs the likelihood under it to be written out"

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
    Variant(
        "other-interval",
        "only an interval for a mean, a proportion, a slope or a ratio of risks or odds is worked out",
        _without("interval", "margin_of_error"),
    ),
    Variant("one-sided", "a one-sided interval is not worked out", _without("interval")),
    Variant(
        "one-sided-test",
        "the test is one-sided, and the interval may not be; give the formula",
        _without("margin_of_error"),
    ),
    Variant(
        "counts-the-opposite",
        "the outcome that is counted is not the one whose chance is the parameter",
        _without("proportion"),
    ),
    Variant("restricted-estimate", UNDER_THE_NULL, _without("proportion", "population_variance")),
    Variant(
        "two-groups",
        "the degrees of freedom of two groups need the size of each",
        {
            "freedom": "table_freedom; categories - 1; pooled: size[1] + size[2] - 2;"
            "~!by-table: student_freedom",
            "student_freedom": "reported_freedom; freedom; !unpooled: size[1] + size[2] - 2;"
            f"?size[1] + size[2] - 2; unpooled: {_WELCH}; unpooled: floor({_WELCH}); unpooled: {_SMALLER};"
            f"~!pooled: {_WELCH}; ?!pooled: floor({_WELCH}); ?!pooled: floor({_WELCH}) + 1;"
            f"?!pooled: {_SMALLER}",
        },
    ),
    Variant(
        "in-pairs",
        "a paired test needs the differences, or their mean, deviation and number",
        {
            "student_freedom": "reported_freedom; freedom; size - 1; count[3] - 1",
            "t_statistic": "!listed: (mean - null) / (standard_deviation / sqrt(size));"
            "~!of-a-mean: mean[3] / sqrt(variance[3] / count[3]);"
            "~(mean[3] - null) / sqrt(variance[3] / count[3])",
        },
    ),
)
