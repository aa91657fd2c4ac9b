"""The odds ratio of a step in one symbol of a logistic model."""

from __future__ import annotations

from dataclasses import replace

from derive.derivations import proposals
from derive.derivations.forms import Forms
from derive.derivations.numbers import finish
from derive.derivations.plain import written_out
from derive.derivations.posing import Question
from derive.derivations.surface import Stuck, depends, unfolded, visible
from derive.derivations.working import Worked, Working
from derive.reading.definitions import meanings
from derive.reading.statistics.odds import step_for
from derive.terms import build as b
from derive.terms.domains import BINARY
from derive.terms.term import Term
from derive.terms.walk import substitute


def is_odds_ratio(question: Question) -> bool:
    return bool(question.context and step_for(question.context)) and not meanings(
        question.scope, question.asked
    )


def odds_ratio(question: Question) -> Worked:
    step = question.context and step_for(question.context)
    assert step
    return odds_ratio_of(question, *step)


def odds_ratio_of(question: Question, logit: Term, written: Term, step: Term) -> Worked:
    """The odds after a step in one symbol of the logit, over the odds before it."""
    choices = replace(question.choices, uses=lambda found: not found.solved and found.head is not written)
    forms, (logit, variable, step) = question.posed(logit, written, step, choices=choices)
    formula = unfolded(logit, lambda name: depends(name, variable))
    if variable.op != "sym" or variable.shape or formula.shape or not depends(formula, variable):
        raise Stuck("the logit must be a number that depends on the symbol, which must be a number too")
    forms = forms.without(lambda name: depends(name, variable))
    formula = _as_logit(forms, formula, variable)
    is_binary = forms.assumptions.domains.get(variable.name) == BINARY and step is b.ONE
    ends = (b.ONE, b.ZERO) if is_binary else (b.add(variable, step), variable)
    after, before = (substitute(formula, {variable: end}) for end in ends)
    exp = forms.style.exp
    result = proposals.simplified(b.div(exp(after), exp(before)), forms.assumptions)
    working = Working(forms)
    ratio = b.named(b.sym(r"\mathrm{OR}"), b.div(exp(after), exp(before)))
    working.chain(
        ratio,
        (ratio.args[1], "the odds are the exponential of the logit"),
        (exp(b.sub(after, before)), "subtract the exponents"),
        (exact := forms.short(result), "cancel"),
    )
    return finish(working, exact)


def _as_logit(forms: Forms, formula: Term, variable: Term) -> Term:
    """A model is often given by its probability, whose odds are one exponential. No logit has that form."""
    opened = written_out(formula)
    if not any(part.op == "exp" or b.E in part.args[:1] for part in visible(opened)):
        return formula
    bare = forms.without(lambda name: True)
    odds = proposals.simplified(b.div(opened, b.sub(b.ONE, opened)), forms.assumptions)
    scale, powers = bare.split(bare.tidy(odds))
    is_probability = scale == 1 and [base for base, _ in powers] == [b.E] and depends(powers[0][1], variable)
    if is_probability and Working(forms).check(formula, "=", b.apply("sigmoid", powers[0][1])):
        return powers[0][1]
    return formula
