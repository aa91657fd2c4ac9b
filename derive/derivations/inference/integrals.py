"""A moment or a probability under a written density, or of the largest or smallest of a sample."""

from __future__ import annotations

from dataclasses import replace

from derive.derivations.algebra import without_units
from derive.derivations.numbers import finish
from derive.derivations.plain import closed_form
from derive.derivations.posing import Question
from derive.derivations.surface import Stuck, unfolded
from derive.derivations.working import Line, Worked, Working
from derive.policy.verdicts import Verdict
from derive.reading.scope import OPEN
from derive.reading.statistics.integrals import Integrated, integrated
from derive.reading.statistics.models import Problem
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.domains import POSITIVE
from derive.terms.walk import free_names, rewrite


def as_integral(question: Question) -> Integrated | None:
    context = question.context
    return integrated(Problem(Values(context), OPEN), question.asked) if context else None


def integrate(question: Question) -> Worked:
    found = as_integral(question)
    assert found
    if not found.density.is_current:
        raise Stuck("the text has turned to something else since it gave the density; give it again")
    whole, scope = found.density.over(b.ONE), question.scope
    # A parameter with no stated range is a rate, a scale or a count.
    domains = dict.fromkeys(free_names(whole) - {"e", r"\pi"}, POSITIVE)
    inner = replace(
        question, scope=replace(scope, domains={**domains, **scope.domains}, conditions=(), laws=())
    )
    forms, (term, whole) = inner.posed(found.term, whole)
    working, term = Working(forms.without(lambda name: True)), unfolded(term)
    if not working.check(whole, "=", b.ONE):
        raise Stuck("the density could not be shown to add up to 1")
    term = rewrite(
        term, lambda t: t.with_args((forms.tidy(t.args[0]), *t.args[1:])) if t.op == "integral" else t
    )
    result = working.forms.short(
        rewrite(term, lambda part: closed_form(working, part) if part.op in ("integral", "sum") else part)
    )
    if not (verdict := working.check(term, "=", result)):
        raise Stuck("the integral could not be confirmed")
    working.lines.append(Line(question.asked, "=", without_units(term), found.reason, Verdict.GIVEN))
    working.lines.append(Line(None, "=", result, "work it out", verdict))
    return finish(working, result)
