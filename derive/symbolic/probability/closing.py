"""Closed forms: where named distributions and stated moments fix a term, it becomes an ordinary one."""

from __future__ import annotations

from math import ceil, floor

from derive.symbolic.probability import polynomials as p
from derive.symbolic.probability.named import DENSITY, as_line
from derive.symbolic.probability.normal import Normaliser
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.distributions import DISTRIBUTIONS, Distribution
from derive.terms.domains import INTEGER, Domain
from derive.terms.fold import folded
from derive.terms.probability import MASS, TOTAL, VALUE, Unmodelled, free_values
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, fresh, substitute, unnamed

# A sum over this many values or fewer is written out.
MAX_WRITTEN_OUT = 12
_FLIPPED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


class Closing:
    """Raises Unmodelled where the laws leave a term open. It gathers what the forms take for granted."""

    def __init__(self, model: Model) -> None:
        self.normal = Normaliser(model)
        self.conditions: list[Term] = []
        self.domains: dict[str, Domain] = {}
        self._done: dict[Term, Term] = {}
        self._ranges: dict[Term, tuple[Term, ...]] = {}

    def __call__(self, term: Term) -> Term:
        """What is no probability keeps the form that it has."""
        if term not in self._done:  # definitions share their parts
            self._done[term] = self._closed(term)
        return self._done[term]

    def _closed(self, term: Term) -> Term:
        if not c.is_lifted(term):
            return term
        if term.op in (MASS, TOTAL) or (term.op == "div" and term.args[1].op in (MASS, TOTAL)):
            return self._plain(p.term_of(self.normal(term)))
        if term.op == VALUE:
            return self._plain(term)
        self._ranges.update(dict.fromkeys(bound_by(term), term.args[2:]))
        return term.with_args(tuple(map(self, term.args)))

    def kernel(self, term: Term, values: list[Term]) -> Term:
        """The closed form, less the factors that do not change with the values."""
        polynomial = self.normal(term) if c.is_lifted(term) else {}
        if len(polynomial) != 1:
            return self(term)
        names = {value.args[1].name for value in values}
        factors = next(iter(polynomial))
        kept = [
            f for f in factors if f[0].op not in (MASS, TOTAL) or names & set(map(_name, free_values(f[0])))
        ]
        return self._plain(p.product_of(kept))

    def _plain(self, term: Term) -> Term:
        if term.op == MASS:
            raise Unmodelled("the text does not fix a distribution")
        if term.op == VALUE:
            if c.is_capital(term.args[1]):
                raise Unmodelled("a random variable stands outside any expectation")
            return term.args[1]
        if term.op == TOTAL:
            return self._total(term)
        args = tuple(map(self._plain, term.args))
        return self._density(DISTRIBUTIONS[term.name], *args) if term.op == DENSITY else term.with_args(args)

    def _density(self, row: Distribution, at: Term, *parameters: Term) -> Term:
        low, high = (_number(end) for end in row.support(*parameters))
        formula, at = row.density(at, *parameters), _number(at)
        if at.op == "num":
            is_gap = row.discrete and at.number.denominator != 1
            if is_gap or _is_below(at, low) or _is_below(high, at):
                return b.ZERO
        first, last = self._ranges.get(at, (None, None))[:2]
        if first is None or last is None:
            self._within(row, at, low, high)
            return formula
        pairs = ((low, _number(first)), (_number(last), high))
        tests = [b.compare(x, "≤", y) for x, y in ((low, at), (at, high)) if _is_finite(x) and _is_finite(y)]
        covered = all(
            x is y or _is_below(x, y) or x is b.neg(b.INFINITY) or y is b.INFINITY for x, y in pairs
        )
        return formula if covered else b.cases((formula, Term("and", tuple(tests))), (b.ZERO, b.ONE))

    def _within(self, row: Distribution, at: Term, low: Term, high: Term) -> None:
        """A formula for a density or a distribution function is meant inside the support."""
        if row.discrete:
            self.domains.update(dict.fromkeys(sorted(free_names(at)), INTEGER))
        for first, second in ((low, at), (at, high)):
            if _is_finite(first) and _is_finite(second) and free_names(first) | free_names(second):
                self.conditions.append(b.compare(first, "≤" if row.discrete else "<", second))

    def _total(self, term: Term) -> Term:
        body, *bound = term.args
        factors = list(body.args if body.op == "mul" else (body,))
        densities = [f for f in factors if f.op == DENSITY and f.args[0] in bound]
        density = next((d for d in densities if not set(bound) & set(free_values(b.mul(*d.args[1:])))), None)
        if density is None:
            raise Unmodelled("the text does not fix a distribution")
        row, value = DISTRIBUTIONS[density.name], density.args[0]
        parameters = [self._plain(parameter) for parameter in density.args[1:]]
        rest = [factor for factor in factors if factor is not density]
        if len(bound) == 1 and (mass := self._interval(row, parameters, value, rest)):
            return mass
        index = fresh("u", term, *self._ranges)
        low, high = self._ranges[index] = tuple(map(_number, row.support(*parameters)))
        inner = c.total(c.with_values(body, {value: index}), [other for other in bound if other is not value])
        if row.discrete and low.op == high.op == "num" and high.number - low.number < MAX_WRITTEN_OUT:
            places = range(int(low.number), int(high.number) + 1)
            return b.add(*(self._plain(substitute(inner, {index: b.num(place)})) for place in places))
        return b.over("sum" if row.discrete else "integral", self._plain(inner), index, low, high)

    def _interval(
        self, row: Distribution, parameters: list[Term], value: Term, tests: list[Term]
    ) -> Term | None:
        """The probability that all the comparisons hold, if they only bound the value."""
        if len(tests) == 1 and tests[0].op in ("gt", "ge") and tests[0].args[0].op == "abs":
            opposite = Term("le" if tests[0].op == "gt" else "lt", tests[0].args)
            within = self._interval(row, parameters, value, [opposite])
            return within and b.sub(b.ONE, within)
        ends: dict[bool, list[Term]] = {False: [], True: []}
        for test in (part for whole in tests for part in _without_bars(whole)):
            if not (found := self._end(row, value, test)):
                return None
            ends[found[0]].append(found[1])
        low, high = (
            b.apply(op, *e) if e[1:] else e[0] if e else None
            for op, e in zip(("max", "min"), ends.values(), strict=True)
        )
        if low and high and free_names(low) | free_names(high):
            self.conditions.append(b.compare(low, "≤", high))
        elif low and high and _is_below(high, low):
            return b.ZERO
        upper = self._cumulative(row, parameters, high) if high else b.ONE
        return b.sub(upper, self._cumulative(row, parameters, low)) if low else upper

    def _end(self, row: Distribution, value: Term, test: Term) -> tuple[bool, Term] | None:
        """Whether the comparison is `value ≤ end`, as against `value > end`, and that end."""
        line = as_line(self.normal(b.sub(*test.args)), value) if test.op in _FLIPPED else None
        if not line or list(line[0]) != [()]:
            return None
        slope = line[0][()]
        op = test.op if slope > 0 else _FLIPPED[test.op]
        end = self._plain(p.term_of(p.scaled(line[1], -1 / slope)))
        if row.discrete and end.op == "num":
            end = b.num(floor(end.number) if op in ("le", "gt") else ceil(end.number) - 1)
        elif row.discrete and abs(slope) != 1:
            return None
        elif row.discrete and op in ("lt", "ge"):
            end = b.sub(end, b.ONE)
        return op in ("lt", "le"), end

    def _cumulative(self, row: Distribution, parameters: list[Term], at: Term) -> Term:
        low, high = map(_number, row.support(*parameters))
        if _is_below(at, low) or _is_below(high, at):
            return b.ZERO if _is_below(at, low) else b.ONE
        self._within(row, at, low, high)
        if row.cumulative:
            return row.cumulative(at, *parameters)
        if row.discrete and at is low:
            return row.density(at, *parameters)
        index = fresh("u", at, *parameters)
        return b.over("sum" if row.discrete else "integral", row.density(index, *parameters), index, low, at)


def _name(value: Term) -> str:
    return value.args[1].name


def _without_bars(test: Term) -> list[Term]:
    if test.op in ("lt", "le") and test.args[0].op == "abs":
        inside = test.args[0].args[0]
        return [test.with_args((side, test.args[1])) for side in (inside, b.neg(inside))]
    return [test]


def _number(term: Term) -> Term:
    plain = folded(unnamed(term))
    return plain if plain.op == "num" else term


def _is_finite(term: Term) -> bool:
    return term not in (b.INFINITY, b.neg(b.INFINITY))


def _is_below(first: Term, second: Term) -> bool:
    return first.op == second.op == "num" and first.number < second.number
