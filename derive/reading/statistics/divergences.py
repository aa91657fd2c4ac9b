"""Entropies of named laws, and divergences between them."""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.probability.conventions import follows
from derive.reading.statistics.context import Context
from derive.reading.statistics.models import Problem, Sides
from derive.reading.statistics.quantities import formulas, placeholder
from derive.reading.statistics.setting import setting
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.probability import operator_of, rows_of
from derive.terms.term import Term
from derive.terms.walk import substitute

# In the notation of `quantities.py`. Of a law with the parameters p and q from one with a and b, in nats
DIVERGENCES = {
    "Bernoulli": "p * ln(p / a) + (1 - p) * ln((1 - p) / (1 - a))",
    "Poisson": "p * ln(p / a) + a - p",
    "geometric, counting trials": "ln(p / a) + (1 - p) / p * ln((1 - p) / (1 - a))",
    "geometric, counting failures": "ln(p / a) + (1 - p) / p * ln((1 - p) / (1 - a))",
    "exponential": "ln(p / a) + a / p - 1",
    "exponential, by its mean": "ln(a / p) + p / a - 1",
    "normal": "(ln(b / q) + (q + (p - a)**2) / b - 1) / 2",
}


def named_law(context: Context, term: Term) -> Term | None:
    """Of `N(0, 1)`, and of `P` after `P = N(0, 1)`."""
    stated = (one.law for one in setting(context.facts, "named") or () if one.law.args[0] is term)
    return next(stated, None) or follows(term, term, context.words)


def entropy(problem: Problem, call: Term) -> Iterator[Sides]:
    law = None if operator_of(call.args[0]) else named_law(problem.context, call.args[0])
    for row, likely in rows_of(law) if law else ():
        if law and (formula := DISTRIBUTIONS[row].entropy):
            nats = formula(*law.args[1:])
            sure = problem.is_closed_world(problem.right, *law.args[1:], names=set())
            yield from _in_either_unit(nats, problem.right, likely=likely, sure=sure)


def divergence(problem: Problem, call: Term) -> Iterator[Sides]:
    first, second = (named_law(problem.context, arg) for arg in call.args)
    if not first or not second or first.name != second.name:
        return
    parameters = dict(zip(map(placeholder, "pq"), first.args[1:], strict=False))
    parameters |= dict(zip(map(placeholder, "ab"), second.args[1:], strict=False))
    sure = problem.is_closed_world(problem.right, *parameters.values(), names=set())
    for row, likely in rows_of(first):
        for formula in formulas(DIVERGENCES.get(row, "")):
            nats = substitute(formula.term, parameters)
            yield from _in_either_unit(nats, problem.right, likely=likely, sure=sure)


def _in_either_unit(nats: Term, claimed: Term, *, likely: bool, sure: bool) -> Iterator[Sides]:
    """A value in bits only stops a refutation."""
    yield Sides(nats, claimed, likely, sure)
    yield Sides(b.div(nats, b.apply("ln", b.TWO)), claimed, likely=False)
