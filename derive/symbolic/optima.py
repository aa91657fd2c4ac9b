"""Proofs that a value maximises an objective, and that two objectives rank all values alike."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive.symbolic.bounds import JUMPS
from derive.symbolic.calculus import Line, is_smooth
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.inequalities import has_sign
from derive.symbolic.prove import positive_multiple, safely
from derive.symbolic.search import Search, equal
from derive.terms import build as b
from derive.terms.build import ZERO
from derive.terms.claims import Assumptions
from derive.terms.domains import REAL
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, rewrite, substitute, subterms, unnamed

_PRODUCTS = ("mul", "div", "prod", "pow", "exp", "sqrt")


def prove_maximum(
    objective: Term, variables: Sequence[Term], values: Sequence[Term], assumptions: Assumptions
) -> str | None:
    """Over the domains of the variables, on which no condition may bear."""
    if any(variable.name in assumptions.properties for variable in variables):
        return None
    if not safely(
        lambda: "allowed" if all(map(partial(_is_allowed, assumptions), variables, values)) else None
    ):
        return None
    forms = dict.fromkeys([simplest(objective, variables, assumptions), without_derivatives(objective)])
    attempts = (partial(_maximum, form, variables, values, assumptions) for form in forms)
    return next(filter(None, map(safely, attempts)), None)


def simplest(objective: Term, variables: Sequence[Term], assumptions: Assumptions) -> Term:
    """An objective that ranks values as this one does, with a positive product made a sum of logarithms.

    It may have no value at a closed end of a range, where the objective is the limit of its values inside.
    """
    objective = without_derivatives(objective)
    domains = {str(x.name): assumptions.domains.get(x.name, REAL) for x in variables}
    opened = {name: replace(domain, low_open=True, high_open=True) for name, domain in domains.items()}
    # What is assumed of a free index says nothing of a bound one.
    bound = {index.name for part in subterms(objective) for index in bound_by(part)}
    inside = replace(
        assumptions,
        domains={name: d for name, d in {**assumptions.domains, **opened}.items() if name not in bound},
        conditions=tuple(c for c in assumptions.conditions if bound.isdisjoint(free_names(c))),
    )

    def spread(term: Term) -> Term:
        if term.op not in ("ln", "log") or not (logarithm := _logarithm(term.args[0], inside)):
            return term
        return logarithm if term.op == "ln" else b.div(logarithm, b.apply("ln", term.args[1]))

    def attempt() -> Term:
        negated = unnamed(objective).op == "neg"
        size = unnamed(unnamed(objective).args[0] if negated else objective)
        if negated and size.op == "sqrt":
            return b.neg(size.args[0])
        if size.op in _PRODUCTS and (logarithm := _logarithm(size, inside)):
            return b.neg(logarithm) if negated else logarithm
        return rewrite(objective, spread)

    return objective if contains(objective, *JUMPS) else safely(attempt) or objective


def _logarithm(term: Term, assumptions: Assumptions) -> Term | None:
    """None unless every factor is positive."""
    term = unnamed(term)
    if term is b.E or term.op == "exp":
        return term.args[0] if term.args else b.ONE
    if term.op not in _PRODUCTS:
        return b.apply("ln", term) if not term.shape and has_sign(term, ">", assumptions) else None
    if term.op == "prod":
        each = _logarithm(term.args[0], assumptions)
        return each and b.over("sum", each, *term.args[1:])
    factors = term.args if term.op in ("mul", "div") else term.args[:1]
    logs = [log for factor in factors if (log := _logarithm(factor, assumptions))]
    if len(logs) < len(factors):
        return b.apply("ln", term) if not free_names(term) and has_sign(term, ">", assumptions) else None
    if term.op in ("mul", "div"):
        return b.add(*logs) if term.op == "mul" else b.sub(*logs)
    exponent = term.args[1] if term.op == "pow" else b.num(Fraction(1, 2))
    return ZERO if exponent is ZERO else b.mul(exponent, logs[0])


def _maximum(
    objective: Term, variables: Sequence[Term], values: Sequence[Term], assumptions: Assumptions
) -> str | None:
    objective = without_derivatives(objective)
    if len(variables) == 1 and not variables[0].shape and not variables[0].args:
        (x,), (value,) = variables, values
        line = Line(b.sub(b.at(objective, x, value), objective), x, assumptions)
        if line.is_smooth() and (line.is_least_at(value) or line.rises_from(value, level=True)):
            return "it rises up to that value, and falls after it"
        return "no other value does better" if has_sign(line.body, "≥", assumptions) else None
    if is_concave(objective, variables, assumptions) and all(
        Search((_at(b.diff(objective, x), variables, values), ZERO), assumptions).run(equal)
        for x in variables
    ):
        return "it is stationary, and the objective curves one way throughout"
    for k, (x, value) in enumerate(zip(variables, values, strict=True)) if len(variables) > 1 else ():
        rest = ([*variables[:k], *variables[k + 1 :]], [*values[:k], *values[k + 1 :]])
        if _maximum(objective, [x], [value], assumptions) and _maximum(
            b.at(objective, x, value), *rest, assumptions
        ):
            return "one variable after the other"
    return None


def _at(term: Term, variables: Sequence[Term], values: Sequence[Term]) -> Term:
    for variable, value in zip(variables, values, strict=True):
        term = b.at(term, variable, value)
    return term


def _is_allowed(assumptions: Assumptions, variable: Term, value: Term) -> bool:
    domain = assumptions.domains.get(variable.name, REAL)
    ends = ((domain.low, ">" if domain.low_open else "≥"), (domain.high, "<" if domain.high_open else "≤"))
    return all(end is None or has_sign(b.sub(value, b.num(end)), sign, assumptions) for end, sign in ends)


def is_concave(objective: Term, variables: Sequence[Term], assumptions: Assumptions) -> bool:
    if any(variable.args for variable in variables):
        return False
    step = b.sym("step along")
    moved = {
        x: b.add(x, b.mul(step, b.sym(f"direction {k}", shape=x.shape))) for k, x in enumerate(variables)
    }
    curvature = b.at(b.diff(b.diff(substitute(objective, moved), step), step), step, ZERO)
    return is_smooth(objective, {x.name for x in variables}, assumptions) and has_sign(
        curvature, "≤", assumptions
    )


def prove_same_order(
    first: Term, second: Term, copies: Mapping[Term, Term], assumptions: Assumptions
) -> str | None:
    """One is a positive multiple of the other, plus a constant, perhaps after taking logarithms.

    Each variable has a copy, which stands for a second value of it.
    """
    names = frozenset(symbol.name for pair in copies.items() for symbol in pair)
    if any(variable.args for variable in copies):
        return None

    def changes(objective: Term, other: Term) -> Iterator[Term]:
        forms = [simplest(objective, list(copies), assumptions), objective]
        if contains(other, "ln", "log") and not contains(objective, "ln", "log"):
            forms.append(b.apply("ln", objective))  # the text takes it too, and so has it positive
        return (b.sub(form, substitute(form, copies)) for form in dict.fromkeys(forms))

    pairs = ((one, two) for one in changes(first, second) for two in changes(second, first))
    same = any(positive_multiple(one, two, names, assumptions) for one, two in pairs)
    return "one objective is a rising function of the other" if same else None
