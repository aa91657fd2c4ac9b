"""Entropies of named laws, and divergences between them."""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.links import Link
from derive.reading.probability.conventions import follows
from derive.reading.prose import cues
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


def entropy(problem: Problem, link: Link) -> Iterator[Sides]:
    law = None if operator_of(link.left.args[0]) else named_law(problem.context, link.left.args[0])
    for row, likely in rows_of(law) if law else ():
        if law and (formula := DISTRIBUTIONS[row].entropy):
            nats = formula(*law.args[1:])
            sure = problem.is_closed_world(problem.right, *law.args[1:], names=set())
            yield from _in_its_unit(nats, link, likely=likely, sure=sure)


def divergence(problem: Problem, link: Link) -> Iterator[Sides]:
    first, second = (named_law(problem.context, arg) for arg in link.left.args)
    if not first or not second or first.name != second.name:
        return
    parameters = dict(zip(map(placeholder, "pq"), first.args[1:], strict=False))
    parameters |= dict(zip(map(placeholder, "ab"), second.args[1:], strict=False))
    sure = problem.is_closed_world(problem.right, *parameters.values(), names=set())
    for row, likely in rows_of(first):
        for formula in formulas(DIVERGENCES.get(row, "")):
            nats = substitute(formula.term, parameters)
            yield from _in_its_unit(nats, link, likely=likely, sure=sure)


def _in_its_unit(nats: Term, link: Link, *, likely: bool, sure: bool) -> Iterator[Sides]:
    """That of the line, or of the stated base, or else nats. The other usual one stops a refutation."""
    scope, after = link.facts.sure, link.words.rpartition(cues.FORMULA)[2]
    base = link.log_base or (None if scope.base_is_inferred else scope.log_base) or b.E
    is_on_the_line = link.log_base or any(cues.at(f"unit-{name}", after, 0) for name in ("e", "2", "10"))
    for one in dict.fromkeys([base] if is_on_the_line else [base, b.E, b.TWO]):
        value = nats if one is b.E else b.div(nats, b.apply("ln", one))
        yield Sides(value, link.right, likely and one is base, sure)
