"""The delta method: the variance of a smooth function of one estimate, to first order."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from derive.derivations.posing import Question
from derive.derivations.slopes import Forward
from derive.derivations.surface import Stuck, as_written, unfolded
from derive.derivations.working import Line, Worked, Working
from derive.policy.verdicts import Verdict
from derive.reading.definitions import meanings
from derive.reading.statistics.models import unhatted
from derive.terms import build as b
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, fresh, substitute


def _estimate_in(question: Question) -> Term | None:
    """The one symbol under the variance that has a hat or a bar, or else is a capital."""
    symbols = free_symbols(*question.asked.args)
    found = [x for x in symbols if x.name.accents] or [x for x in symbols if x.name.is_capital]
    return found[0] if len(found) == 1 else None


def is_delta(question: Question) -> bool:
    operator = operator_of(question.asked)
    if not operator or operator.kind != "variance" or meanings(question.scope, question.asked):
        return False
    estimate = _estimate_in(question)
    # "≈" may also ask for the exact variance, rounded.
    is_meant = estimate and (estimate.name.accents or question.says("delta"))
    return question.sign == "≈" and bool(is_meant) and question.asked.args[-1] is not estimate


def by_delta_method(question: Question, answer: Callable[[Question], Worked]) -> Worked:
    estimate = _estimate_in(question) or b.ZERO
    centre, lines = unhatted(estimate), tuple[Line, ...]()
    expected = b.call("E(#)", estimate)
    if stated := meanings(question.scope, expected) or meanings(
        question.scope, b.call(r"\mathbb{E}(#)", estimate)
    ):
        centre = stated[0].body
    else:
        with suppress(Stuck):
            mean = answer(replace(question, members=(expected,), sign="="))
            centre, lines = as_written(mean.exact), mean.lines
    if centre is estimate:
        raise Stuck("nothing says where the estimate is centred; give its mean")
    place = fresh("u", question.asked, centre)
    forms, (function,) = question.posed(substitute(question.asked.args[-1], {estimate: place}))
    forms = forms.without(lambda name: True)
    function = unfolded(function)
    slope = forms.short(Forward(forms, place).slope(forms.tidy(function)))
    if not Working(forms).check(b.diff(function, place), "=", slope):
        raise Stuck("the slope could not be confirmed")
    there = as_written(forms.short(substitute(slope, {place: centre})))
    if there is b.ZERO:
        raise Stuck("the slope is 0 at the centre, so the first order says nothing")
    linear = b.mul(b.power(there, b.TWO), question.asked.with_args((estimate,)))
    rest = answer(replace(question, members=(linear,), sign="="))
    first = Line(question.asked, "≈", question.read(linear).terms[0], "the delta method", Verdict.GIVEN)
    return replace(rest, lines=(*lines, first, *rest.lines))
