"""The fitted line `ŷ = 0.9 + 1.7x`, as a claim about its two coefficients."""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.statistics.context import Context
from derive.reading.statistics.models import Problem, Sides
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import placeholder
from derive.reading.statistics.value import Value, combined
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.term import Term


def is_fitted(context: Context) -> bool:
    return spelling(context.head) in ("haty", "hatY", "y") and context.says_here("fitted-line")


def coefficients(context: Context) -> list[Value]:
    """The intercept above the slope, from each way to read the data."""
    both = [_coefficient(context, key) for key in ("intercept", "slope")]
    return combined(lambda *terms: b.matrix([[term] for term in terms]), *both)


def _coefficient(context: Context, key: str) -> list[Value]:
    values = Values(context)
    return [one.but(sure=values.is_sure(one)) for one in values.of(placeholder(key))]


def claims(problem: Problem) -> Iterator[Sides]:
    right, is_rough = problem.right, problem.context.says_here("by-eye")
    for intercept, rise in (
        (right.args, right.args[::-1]) if right.op == "add" and len(right.args) == 2 else ()
    ):
        if figure(intercept) and (slope := _slope(rise)):
            for one in coefficients(problem.context):
                yield Sides(one.term, b.matrix([[intercept], [slope]]), one.likely, one.sure and not is_rough)


def _slope(rise: Term) -> Term | None:
    if rise.op == "neg":
        return (slope := _slope(rise.args[0])) and b.neg(slope)
    is_plain = rise.op == "mul" and len(rise.args) == 2 and spelling(rise.args[1]) in ("x", "X")
    return rise.args[0] if is_plain and figure(rise.args[0]) else None
