r"""`I(\theta)`: minus the expected curvature of the log-likelihood."""

from __future__ import annotations

from dataclasses import replace

from derive.derivations.inference.models import Sampled, laws_in, model_of, with_log_likelihood
from derive.derivations.plain import simplify
from derive.derivations.posing import Question
from derive.derivations.probability.writing import work_out
from derive.derivations.slopes import Forward
from derive.derivations.surface import Stuck, as_written, definition, unfolded
from derive.derivations.working import Line, Worked, Working
from derive.policy.verdicts import Verdict
from derive.reading.definitions import define, meanings, reached
from derive.reading.scope import Definition
from derive.reading.statistics.likelihoods import as_information, bound_on, is_a_bound, size_in
from derive.reading.statistics.models import Problem
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms

_LETTERS = ("I", "J")


def informations(question: Question) -> list[Term]:
    """The calls in the question that mean Fisher information, and that have no formula."""
    subjects = {law.args[0] for law in laws_in(question.scope)}
    calls = [
        part
        for part in subterms(question.asked)
        if part.op == "call" and part.name.letter in _LETTERS and part.name.brackets == "(#)"
        if part.args[-1] not in subjects and not meanings(question.scope, part)
    ]
    return [call for call in calls if question.says("information") and model_of(question, call.args[-1])]


def by_its_name(question: Question) -> Question | None:
    """With `I(θ)` for its definition, unless the text gives both a named law and the formula to work on."""
    if (asked := as_information(question.asked)) is question.asked:
        return None
    named = replace(
        question, members=(asked,), words=("Fisher information in one observation", *question.words)
    )
    is_written = any(found and found.parameters for _, found in reached(question.scope, question.asked))
    return named if informations(named) and not (is_written and laws_in(question.scope)) else None


def _expected(question: Question, model: Sampled, term: Term) -> Worked:
    if model.subject not in subterms(term):
        return Worked((), term)
    if model.row.name:
        return work_out(replace(question, members=(b.call("E(#)", term),)))
    forms, (mean,) = question.posed(model.over_the_support(term))
    return simplify(forms, mean)


def is_bound(question: Question) -> bool:
    return is_a_bound(question.asked) and not meanings(question.scope, question.asked)


def as_a_bound(question: Question) -> Question:
    context = question.context
    if not (found := context and bound_on(Problem(Values(context), question.asked), question.asked)):
        raise Stuck("the bound is worked out for a function of the only unknown parameter of a named law")
    return replace(question, members=found[:1], words=("Fisher information", *question.words))


def information(question: Question, call: Term) -> Worked:
    parameter = call.args[-1]
    model = model_of(question, parameter)
    assert model
    subject = model.subject
    if any(x in subterms(*model.row.support(*model.parameters)) for x in free_symbols(parameter)):
        raise Stuck(f"the support depends on {plain(parameter)}, so the information is not defined")
    inner, _, line = with_log_likelihood(question, replace(model, observed=subject, count=None), [parameter])
    forms, (name,) = inner.posed(line.left or b.ZERO)
    forms = forms.without(lambda name: True)
    is_square = parameter.op == "pow"
    variable = parameter.args[0] if is_square else parameter
    working, left, value = Working(forms, [line]), name, forms.tidy(unfolded(definition(name)))
    for reason in ("the score", "differentiate again"):
        slope = Forward(forms, variable).slope(value)
        if is_square:  # by σ², which moves 2σ times as fast as σ
            slope = forms.over(slope, forms.times(b.TWO, variable))
        before, left, value = value, b.diff(left, parameter), forms.expanded(slope, only=variable)
        exact = b.div(b.diff(before, variable), b.mul(b.TWO, variable) if is_square else b.ONE)
        working.lines.append(Line(left, "=", value, reason, working.require(exact, value)))
    worked = _expected(inner, model, forms.negated(value))
    count = size_in(call)
    if not count and question.says("one-observation", "whole-sample") == "whole-sample":
        count = model.count or (b.ONE if b.sym("n") in subterms(*model.parameters) else b.sym("n"))
    elif count and count in subterms(*model.parameters):  # the trials of one binomial count
        count = model.count or b.ONE
    whole = b.mul(count or b.ONE, worked.exact)
    working.require(whole, result := forms.short(whole))
    where = "one observation" if count in (None, b.ONE) else "the whole sample"
    last = Line(call, "=", result, f"minus the expected curvature, in {where}", Verdict.GIVEN)
    return Worked((*working.lines, *worked.lines, last), result)


def with_information(question: Question, call: Term, value: Term) -> Question:
    return replace(question, scope=define(question.scope, Definition(call, as_written(value))))
