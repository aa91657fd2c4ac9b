"""Numbers that custom works out from the data of an exercise: summaries, quantiles, tests and tables."""

from __future__ import annotations

from derive.derivations.numbers import figure_of
from derive.derivations.posing import Question
from derive.derivations.surface import Stuck, length
from derive.derivations.working import Line, Worked, Working
from derive.evaluate.distributions import NAMES
from derive.evaluate.numbers import entries
from derive.reading.statistics import regression
from derive.reading.statistics.claims import numbers_for
from derive.reading.statistics.context import Context
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import quantities_spelt
from derive.reading.statistics.value import SAME_SHARE, Value
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.decimals import figures
from derive.terms.printer import plain
from derive.terms.walk import contains

# Arithmetic of more terms than this is left out of the working.
MAX_SHOWN = 45


def is_statistic(question: Question) -> bool:
    return bool(question.context and numbers_for(question.context))


def work_out(question: Question) -> Worked:
    assert question.context
    first, *others = numbers_for(question.context)
    forms, (term,) = question.posed(first.term)
    value, rounded = figure_of(term)
    if any(_differ(first, other) for other in others):
        choices = " or ".join(
            plain(figure_of(question.read(one.term).terms[0])[0]) for one in (first, *others[:2])
        )
        raise Stuck(f"by one convention or another it is {choices}; say which is meant, or give its formula")
    is_short = length(term) <= MAX_SHOWN and not contains(term, *NAMES, "floor") and not figures(term)
    steps = [("=", term, f"by {first.custom}")] * is_short
    steps.append(("≈" if rounded else "=", value, "work it out" if steps else f"by {first.custom}"))
    lines: list[Line] = []
    for sign, member, reason in steps:
        if not (verdict := Working(forms).check(term, sign, member)):
            raise Stuck("its value could not be confirmed")
        lines.append(Line(None if lines else question.asked, sign, member, reason, verdict))
    return Worked(tuple(lines), term, value, rounded)


def why_withheld(question: Question) -> str:
    """Why custom gives no number for a name that it knows."""
    context = question.context
    if not (context and spelling(question.asked)) or context.in_force(question.asked):
        return ""
    values = Values(context)
    found = [one for one in values.of(context.head) if one.custom]
    if question.asked.op in ("sym", "pow") and any(map(context.is_ruled_out, found)):
        return "words that were not read may change the data; list the data as they are meant"
    return values.withheld if not found and quantities_spelt(spelling(question.asked)) else ""


def refuse(question: Question) -> Worked:
    raise Stuck(why_withheld(question))


def is_fitted_line(question: Question) -> bool:
    context = question.context
    return bool(
        context and regression.is_fitted(context) and not context.in_force(question.asked) and _line(context)
    )


def _line(context: Context) -> list[Value]:
    return [one for one in regression.coefficients(context) if one.likely and one.sure]


def fitted_line(question: Question) -> Worked:
    assert question.context
    forms, (pair,) = question.posed(_line(question.context)[0].term)
    shown, rounded = figure_of(pair)
    sign = "≈" if rounded else "="
    if not (verdict := Working(forms).check(pair, sign, shown)):
        raise Stuck("its coefficients could not be confirmed")
    (intercept,), (slope,) = b.rows_of(shown)
    rise = b.mul(b.num(abs(slope.number), slope.unit), b.sym("x"))
    line = b.add(intercept, b.neg(rise) if slope.number < 0 else rise)
    return Worked((Line(question.asked, sign, line, "by least squares", verdict),), line)


def _differ(first: Value, second: Value) -> bool:
    """The upper and the lower point of a symmetric law count as one, and tables print the positive one."""
    sides = [b.apply("abs", one.term) if one.term.op in NAMES else one.term for one in (first, second)]
    pairs = zip(*(entries(side) or () for side in sides), strict=False)
    return any(abs(x - y) > SAME_SHARE * abs(x) for x, y in pairs)
