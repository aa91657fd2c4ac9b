"""The fitted line `ŷ = 0.9 + 1.7x`, as a claim about its two coefficients."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.prose import cues
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.context import Context
from derive.reading.statistics.models import Problem, Sides
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import placeholder
from derive.reading.statistics.value import Value, combined
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols

_AGREED = ("slope", "intercept", "correlation")
_SUMMARIES = r"S?S_(xx|xy|yy)|s_[xy]|r|bar[xy]|(b|hatbeta)_1"


def is_fitted(context: Context) -> bool:
    return spelling(context.head) in ("haty", "hatY", "y") and context.says_here("fitted-line")


def is_a_textbook_formula(context: Context) -> bool:
    """ "The slope is b = S_xy / S_yy" is a claim: books agree on it, and it has only the usual summaries."""
    is_named = any(cues.ends_with(f"statistics.{key}", context.lead, slack=2) for key in _AGREED)
    names = [spelling(one) for one in free_symbols(context.claimed)]
    is_usual = all(re.fullmatch(_SUMMARIES, name) for name in names) and not contains(context.claimed, "call")
    return is_named and is_usual and not (cues.FORMULA in context.lead or has_unknown_words(context.lead))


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
