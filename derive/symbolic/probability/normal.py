"""A normal form for totals of masses: sums are spread, marginals taken, logarithms split and laws applied.

Entropies, moments and divergences all end as atoms. Equal forms prove an identity for every distribution.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from derive.symbolic.probability import named
from derive.symbolic.probability import polynomials as p
from derive.symbolic.probability.polynomials import Monomial, Polynomial
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.probability import MASS, TOTAL, VALUE, free_values
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import subterms

# Higher powers stay as they are written.
MAX_EXPONENT = 12


class Normaliser:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.needs: list[Term] = []  # what must hold for the moments that were used to exist
        self._done: dict[Term, Polynomial] = {}
        self._fresh = count()

    def __call__(self, term: Term) -> Polynomial:
        if term not in self._done:
            self._done[term] = self._normal(term)
        return self._done[term]

    def _normal(self, term: Term) -> Polynomial:
        args = term.args
        match term.op:
            case "num":
                return p.constant(term.number)
            case "named" | "carried":
                return self(args[term.op == "named"])
            case "add":
                return p.plus(*map(self, args))
            case "neg":
                return p.scaled(self(args[0]), -1)
            case "mul":
                return p.times(*map(self, args))
            case "div":
                return p.times(self(args[0]), p.raised(self(args[1]), -1))
            case "pow":
                return self._power(term)
            case "ln":
                return self._logarithm(self(args[0]))
            case "log":
                return p.times(self._logarithm(self(args[0])), p.raised(self._logarithm(self(args[1])), -1))
            case "probability.mass":
                return self._mass(term)
            case "probability.total":
                return p.plus(*(p.scaled(self._total(key, args[1:]), x) for key, x in self(args[0]).items()))
        return p.atom(term) if term.op in (VALUE, "sym") else self._other(term)

    def _other(self, term: Term) -> Polynomial:
        name = term.name if term.op in ("call", "const", named.DENSITY) else ""
        return p.atom(Term(term.op, tuple(p.term_of(self(arg)) for arg in term.args), name, term.shape))

    def _power(self, term: Term) -> Polynomial:
        if term.args[0] is b.E:
            return self(b.apply("exp", term.args[1]))
        exponent = p.term_of(self(term.args[1]))
        if exponent.op == "num" and exponent.number in range(-MAX_EXPONENT, MAX_EXPONENT + 1):
            return p.raised(self(term.args[0]), int(exponent.number))
        return self._other(term)

    def _logarithm(self, argument: Polynomial) -> Polynomial:
        """Masses are positive, so they come out of a product."""
        if len(argument) != 1:
            return p.atom(b.apply("ln", p.term_of(argument)))
        ((key, number),) = argument.items()
        masses = [(term, exponent) for term, exponent in key if term.op in (MASS, named.DENSITY)]
        rest = p.term_of({tuple(factor for factor in key if factor not in masses): number})
        parts = [p.scaled(p.atom(b.apply("ln", term)), exponent) for term, exponent in masses]
        if rest is b.ONE or rest is b.E:
            return p.plus(*parts, p.constant(rest is b.E))
        return p.plus(*parts, p.atom(b.apply("ln", rest)))

    def _mass(self, term: Term) -> Polynomial:
        point, model = c.point_of(term), self.model
        if any(sum(point.get(event) is b.ONE for event in events) > 1 for events in model.exclusive):
            return {}
        for *others, last in model.partitions:
            if point.get(last) is b.ONE:
                rest = {variable: value for variable, value in point.items() if variable is not last}
                taken = (c.mass(term.name, {**rest, event: b.ONE}) for event in others)
                return self(b.sub(c.mass(term.name, rest), b.add(*taken)))
        if term.name != "p":
            return p.atom(term)
        for groups, given in model.independences:
            parts = [[variable for variable in group if variable in point] for group in groups]
            parts = [part for part in parts if part]
            if (
                len(parts) > 1
                and set(given) <= point.keys()
                and sum(map(len, parts)) + len(given) == len(point)
            ):
                known, *masses = (
                    self(c.mass("p", {v: point[v] for v in (*given, *part)})) for part in ((), *parts)
                )
                return p.times(*masses, p.raised(known, 1 - len(parts)))
        factored = named.factored(point, model)
        return self(factored) if factored else p.atom(term)

    def _total(self, key: Monomial, values: Sequence[Term]) -> Polynomial:
        factors, bound = self._merged(key, list(values))
        for value in bound:
            inside = [factor for factor in factors if value in free_values(factor[0])]
            if (summed := self._summed_out(value, inside)) is not None:
                rest = p.times({tuple(f for f in factors if f not in inside): p.constant(1)[()]}, summed)
                others = [other for other in bound if other is not value]
                return p.plus(*(p.scaled(self._total(part, others), x) for part, x in rest.items()))
        parts = []
        while bound:
            tied, inside = _connected(bound[0], bound, factors)
            parts.append(self._atom(inside, tied))
            bound = [value for value in bound if value not in tied]
            factors = tuple(factor for factor in factors if factor not in inside)
        return p.times(*parts, *(p.atom(*factor) for factor in factors))

    def _merged(self, key: Monomial, bound: list[Term]) -> tuple[Monomial, list[Term]]:
        """Inner totals join the outer one, so that the order of summation does not count."""
        factors: list[tuple[Term, int]] = []
        for term, exponent in key:
            if term.op == TOTAL and exponent == 1 and any(value in bound for value in free_values(term)):
                names = {value: _renamed(value, f"?{next(self._fresh)}") for value in term.args[1:]}
                body = self(c.with_values(term.args[0], names))
                if list(body.values()) == [1]:
                    bound += names.values()
                    factors += next(iter(body))
                    continue
            factors.append((term, exponent))
        return p.monomial(factors), bound

    def _summed_out(self, value: Term, inside: list[tuple[Term, int]]) -> Polynomial | None:
        variable = value.args[0]
        weight = next((t for t, exponent in inside if exponent == 1 and t.op in (MASS, named.DENSITY)), None)
        if weight is None:
            return None
        rest = [factor for factor in inside if factor[0] is not weight]
        if weight.op == named.DENSITY:
            known = named.mean_of(weight, value, rest, self, self.needs)
            return None if known is None else self(known)
        point = c.point_of(weight)
        if point.pop(variable, None) is not value or any(
            value in free_values(other) for other in point.values()
        ):
            return None
        if not rest:
            return self(c.mass(weight.name, point))
        if weight.name != "p":
            return None
        if not point and rest == [(value, 1)] and variable in self.model.means:
            return self(self.model.means[variable])
        if not point and rest == [(value, 2)] and variable in self.model.variances:
            mean = self(c.total(b.mul(weight, value), [value]))
            return p.plus(self(self.model.variances[variable]), p.raised(mean, 2))
        return None

    def _atom(self, factors: list[tuple[Term, int]], bound: list[Term]) -> Polynomial:
        """A total that goes no further, with its values named by how deeply totals nest in it."""
        body = p.product_of(factors)
        if (means := self._uncorrelated(factors, bound)) is not None:
            return means
        if (
            len(bound) == 1
            and c.variables_in(body) == [bound[0].args[0]]
            and free_values(body) == (bound[0],)
        ):
            original = self.model.copies.get(bound[0].args[0], bound[0].args[0])
            body, bound = _of_variable(body, original), [c.value(original, bound[0].args[1])]
        height = sum(part.op == TOTAL for part in subterms(body))
        ordered = sorted(bound, key=lambda value: value.args[0].digest)
        names = {value: _renamed(value, f"!{height}.{place}") for place, value in enumerate(ordered)}
        return p.atom(c.total(p.term_of(self(c.with_values(body, names))), names.values()))

    def _uncorrelated(self, factors: list[tuple[Term, int]], bound: list[Term]) -> Polynomial | None:
        if len(bound) != 2:
            return None
        first, second = (value.args[0] for value in bound)
        plain = {(c.mass("p", {v.args[0]: v for v in bound}), 1), *((value, 1) for value in bound)}
        for law in self.model.uncorrelated if set(factors) == plain else ():
            if not law.given and sum((first in group) != (second in group) for group in law.groups) == 2:
                return p.times(*(self(c.total(b.mul(c.mass("p", {v.args[0]: v}), v), [v])) for v in bound))
        return None


def _renamed(value: Term, name: str) -> Term:
    return c.value(value.args[0], b.sym(name))


def _of_variable(term: Term, variable: Term) -> Term:
    args = tuple(_of_variable(arg, variable) for arg in term.args)
    return term.with_args((variable, *args[1:]) if term.op in (MASS, VALUE) else args)


def _connected(
    first: Term, bound: list[Term], factors: Monomial
) -> tuple[list[Term], list[tuple[Term, int]]]:
    tied = [first]
    for value in tied:
        together = [other for term, _ in factors if value in free_values(term) for other in free_values(term)]
        tied += [other for other in bound if other in together and other not in tied]
    return tied, [factor for factor in factors if any(value in free_values(factor[0]) for value in tied)]
