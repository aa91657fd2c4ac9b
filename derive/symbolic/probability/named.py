"""What the table of distributions adds to the normal form."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derive.symbolic.probability import polynomials as p
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.probability import free_values
from derive.terms.probability_model import Model
from derive.terms.term import Term

# `density(value, *parameters)`, named by its row.
DENSITY = "probability.density"


def factored(point: Mapping[Term, Term], model: Model) -> Term | None:
    """A mass as one variable's density, at the values of its parameters, times the mass of the rest."""
    for variable, value in point.items():
        if variable not in model.follows:
            continue
        row, parameters = model.follows[variable]
        parents = {found.args[0]: found for parameter in parameters for found in free_values(parameter)}
        rest = {other: point[other] for other in point if other is not variable}
        apart = [
            other
            for law in model.independences
            if set(law.given) <= parents.keys() and any(variable in group for group in law.groups)
            for group in law.groups
            if variable not in group
            for other in group
        ]
        if variable in parents or not rest.keys() <= {*parents, *apart}:
            continue
        missing = {other: c.value(other, b.sym(f"{other.name}''")) for other in parents if other not in point}
        if not missing.keys() <= model.follows.keys():
            continue
        values = {found: (rest | missing)[other] for other, found in parents.items()}
        density = Term(DENSITY, (value, *(c.with_values(one, values) for one in parameters)), row.name)
        return c.total(b.mul(density, c.mass("p", rest | missing)), missing.values())
    return None


def mean_of(
    density: Term,
    value: Term,
    factors: list[tuple[Term, int]],
    normal: Callable[[Term], p.Polynomial],
    needs: list[Term],
) -> Term | None:
    """The mean of a product, if the row has a formula for it. What it needs to exist is added to `needs`."""
    row, (own, *parameters) = DISTRIBUTIONS[density.name], density.args
    if own is not value or any(value in free_values(parameter) for parameter in parameters):
        return None
    if not factors:
        return b.ONE
    (term, exponent), *others = factors
    if others or exponent < 1:
        return None
    if term is value and row.moment:
        if row.moments_below:
            needs.append(b.compare(b.num(exponent), "<", row.moments_below(*parameters)))
        return row.moment(exponent, *parameters)
    if term is b.apply("ln", density) and exponent == 1 and row.entropy:
        return b.neg(row.entropy(*parameters))
    if term.op == "exp" and row.generating and (line := as_line(normal(term.args[0]), value)):
        slope, offset = (p.term_of(p.scaled(part, exponent)) for part in line)
        if row.generating_below:
            needs.append(b.compare(slope, "<", row.generating_below(*parameters)))
        scale = [] if offset is b.ZERO else [b.apply("exp", offset)]
        return b.mul(*scale, row.generating(slope, *parameters))
    return None


def as_line(polynomial: p.Polynomial, value: Term) -> tuple[p.Polynomial, p.Polynomial] | None:
    """The slope and the offset."""
    slope = {
        tuple(f for f in key if f != (value, 1)): x for key, x in polynomial.items() if (value, 1) in key
    }
    offset = {key: x for key, x in polynomial.items() if (value, 1) not in key}
    curved = any(value in free_values(term) for key in (*slope, *offset) for term, _ in key)
    return None if curved or not slope else (slope, offset)
