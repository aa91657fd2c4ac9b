r"""What an `\arg\max` or `\arg\min` ranges over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.claims import Assumptions
from derive.terms.domains import POSITIVE, PROBABILITY, REAL, Domain
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute, subterms, unnamed

OPTIMA = ("argmax", "argmin")


@dataclass(frozen=True)
class Goal:
    """An objective over plain symbols that each have a domain."""

    objective: Term
    variables: tuple[Term, ...]
    assumptions: Assumptions

    def domain(self, variable: Term) -> Domain:
        return self.assumptions.domains.get(variable.name, REAL)

    def at(self, term: Term, values: Sequence[Term]) -> Term:
        for variable, value in zip(self.variables, values, strict=True):
            term = b.at(term, variable, value)
        return term


def posed(term: Term, assumptions: Assumptions) -> Goal | None:
    """The objective keeps its sign. A variable such as `σ²` becomes one positive symbol."""
    body, (written, bounds) = term.args[0], variables_and_bounds(term)
    domains, variables = dict(assumptions.domains), []
    for bound in bounds:
        if not (narrowed := _narrowed(bound, domains)):
            return None
        domains |= narrowed
    for variable in written:
        if variable.op == "pow" and variable.args[1] is b.TWO and variable.args[0].op == "sym":
            square = b.sym(f"{variable.args[0].name}^2")
            body = substitute(body, {variable: square, variable.args[0]: b.apply("sqrt", square)})
            domains[square.name], variable = POSITIVE, square
        elif variable.op == "named":
            body, variable = substitute(body, {variable: variable.args[0]}), variable.args[0]
        if variable.op != "sym" or variable.name not in free_names(body):
            return None
        if variable.name not in domains and not variable.shape:
            domains[variable.name] = _natural_domain(body, variable, term.op == "argmax")
        variables.append(variable)
    return Goal(body, tuple(variables), replace(assumptions, domains=domains))


def variables_and_bounds(term: Term) -> tuple[list[Term], list[Term]]:
    """What an optimum is taken over, and the comparisons that are written under it."""
    below = [part for arg in term.args[1:] for part in (arg.args if arg.op == "and" else (arg,))]
    return [t for t in below if t.op not in b.CONDITIONS], [t for t in below if t.op in b.CONDITIONS]


def _narrowed(bound: Term, domains: dict[str, Domain]) -> dict[str, Domain] | None:
    """The domain of the symbol that a comparison with a number leaves."""
    if bound.op not in ("lt", "le", "gt", "ge"):
        return None
    low, high = map(folded, bound.args if bound.op in ("lt", "le") else bound.args[::-1])
    symbol, end = (high, low) if high.op == "sym" else (low, high)
    if symbol.op != "sym" or (end.op != "num" and b.INFINITY not in subterms(end)):
        return None
    number, is_open = end.number if end.op == "num" else None, bound.op in ("lt", "gt")
    allowed = Domain(low=number, low_open=is_open) if end is low else Domain(high=number, high_open=is_open)
    both = domains.get(symbol.name, REAL).meet(allowed)
    return {symbol.name: both} if both else None


def is_likelihood(term: Term) -> bool:
    """Whether the term is a product with a factor that is raised, exponentiated or repeated."""
    term = unnamed(term)
    if term.op in ("mul", "div"):
        return any(map(is_likelihood, term.args)) and not any(map(_is_negated, term.args))
    return term.op in ("prod", "pow", "exp")


def _is_negated(term: Term) -> bool:
    return unnamed(term).op == "neg"


def _natural_domain(body: Term, variable: Term, largest: bool) -> Domain:
    """Where the text is silent: the values at which logarithms and a likelihood make sense."""
    ops = ("ln", "log", "sqrt", *(("pow", "div") if largest and is_likelihood(body) else ()))
    bases = [part.args[part.op == "div"] for part in subterms(body) if part.op in ops]
    factors = {folded(f) for base in bases for f in (base.args if base.op == "mul" else (base,))}
    if largest and is_likelihood(body) and unnamed(body).op == "mul":
        factors.update(map(folded, unnamed(body).args))
    if folded(b.sub(ONE, variable)) in factors:
        return PROBABILITY
    return POSITIVE if variable in factors else REAL
