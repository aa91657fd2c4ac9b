"""A probability term in one distribution is an ordinary term."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from math import prod

from derive.evaluate.probability.worlds import World
from derive.terms import build as b
from derive.terms.probability import MASS, TOTAL, VALUE, Unmodelled, free_values, is_lifted, variables_in
from derive.terms.term import Term
from derive.terms.walk import substitute
from derive.terms.work import spend

Ground = Fraction | Term
Places = Mapping[Term, int]  # which of its variable's values each value is
# Parts worked out for one claim in one distribution; real claims take a few hundred.
MAX_STEPS = 60_000
MAX_EXPONENT = MAX_TERMS = 64
_COMPARISONS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    name: getattr(operator, name) for name in b.COMPARISONS.values()
}
_ZERO, _ONE = Fraction(0), Fraction(1)


def as_term(value: Ground) -> Term:
    return value if isinstance(value, Term) else b.num(value)


class Grounding:
    """Exact arithmetic is done at once, and all else is left for the ordinary evaluator."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._done: dict[tuple[Term, tuple[int, ...]], Ground] = {}

    def term(self, term: Term, places: Places) -> Term:
        return as_term(self._value(term, places)) if is_lifted(term) else term

    def _value(self, term: Term, places: Places) -> Ground:
        if not is_lifted(term):
            return term.number if term.op == "num" and not term.unit else term
        key = (term, tuple([places[value] for value in free_values(term)]))
        if (known := self._done.get(key)) is None:
            if len(self._done) > MAX_STEPS:
                raise Unmodelled("the sums are nested too deeply to work out")
            spend(1)
            known = self._done[key] = self._worked_out(term, places)
        return known

    def _worked_out(self, term: Term, places: Places) -> Ground:
        if term.op == VALUE:
            return self._value(self.world.supports[term.args[0]][places[term]], places)
        if term.op == MASS:
            return self._mass(term, places)
        if term.op == TOTAL:
            return self._total(term, places)
        if term.op in ("sum", "prod", "integral"):
            written = _written_out(term)
            if not self.world.supports.keys() >= set(variables_in(written)) or any(
                value not in places for value in free_values(written)
            ):
                raise Unmodelled("a sum runs over the names of random variables")
            return self._value(written, places)
        if term.op == "mul" and not term.shape and self._is_impossible(term.args[0], places):
            return _ZERO  # what cannot happen adds nothing, though its logarithm has no value
        return _combined(term, [self._value(arg, places) for arg in term.args])

    def _is_impossible(self, factor: Term, places: Places) -> bool:
        return factor.op in (MASS, "div") and self._value(factor, places) == _ZERO

    def _mass(self, term: Term, places: Places) -> Fraction:
        variables, cell = term.args[::2], []
        for variable, value in zip(variables, term.args[1::2], strict=True):
            if value.op == VALUE and value.args[0] is variable:
                cell.append(places[value])
                continue
            support = self.world.supports[variable]
            if value.op != "num" or any(known.op != "num" for known in support):
                raise Unmodelled("a variable is set equal to an expression")
            if value not in support:
                return _ZERO
            cell.append(support.index(value))
        weight = self.world.marginal(term.name, variables).get(tuple(cell), _ZERO)
        return weight / self._volume(variables) if self.world.widths else weight

    def _volume(self, variables: tuple[Term, ...]) -> Fraction:
        return prod((self.world.widths.get(variable, _ONE) for variable in variables), start=_ONE)

    def _total(self, term: Term, places: Places) -> Ground:
        body, *bound = term.args
        cells = product(*(range(len(self.world.supports[value.args[0]])) for value in bound))
        parts = [self._value(body, {**places, **dict(zip(bound, cell, strict=True))}) for cell in cells]
        result, volume = _sum(parts), self._volume(tuple(value.args[0] for value in bound))
        return result if volume == 1 else _product([volume, result])


def _written_out(binder: Term) -> Term:
    body, index, low, high = binder.args
    if binder.op == "integral" or {low.op, high.op} != {"num"} or high.number - low.number > MAX_TERMS:
        raise Unmodelled("a sum of probabilities has no fixed number of terms")
    parts = [substitute(body, {index: b.num(k)}) for k in range(int(low.number), int(high.number) + 1)]
    return b.add(*parts) if binder.op == "sum" else b.mul(*parts)


def _sum(parts: list[Ground]) -> Ground:
    number = sum((part for part in parts if isinstance(part, Fraction)), _ZERO)
    terms = [part for part in parts if isinstance(part, Term)]
    return b.add(*terms, *[b.num(number)] * bool(number)) if terms else number


def _product(parts: list[Ground]) -> Ground:
    number = prod((part for part in parts if isinstance(part, Fraction)), start=_ONE)
    terms = [part for part in parts if isinstance(part, Term)]
    return b.mul(*[b.num(number)] * (number != 1), *terms) if terms else number


def _combined(term: Term, args: list[Ground]) -> Ground:
    if term.op in ("add", "mul"):
        return _sum(args) if term.op == "add" else _product(args)
    numbers = [arg for arg in args if isinstance(arg, Fraction)]
    if len(numbers) == len(args):
        first, last = numbers[0], numbers[-1]
        if term.op == "neg":
            return -first
        if term.op == "div" and last:
            return first / last
        if term.op == "pow" and first and last.denominator == 1 and abs(last) <= MAX_EXPONENT:
            return first ** int(last)
        if term.op in _COMPARISONS:
            return Fraction(_COMPARISONS[term.op](first, last))
    return term.with_args(tuple(map(as_term, args)))
