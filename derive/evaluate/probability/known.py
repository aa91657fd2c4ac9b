"""The distributions that a table, or some stated probabilities, leave possible."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import prod

from derive.evaluate.matrices import Echelon, Row
from derive.evaluate.probability.worlds import World, literals
from derive.terms import build as b
from derive.terms.probability import MASS, TOTAL, Unmodelled, mass, numeric_variables, point_of, variable_of
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import contains

# Five events. Each equation has a number for every cell.
MAX_CELLS = 36
_ZERO, _ONE = Fraction(0), Fraction(1)
# A stated probability that earlier ones already fix may be rounded this much; more is a contradiction.
ROUNDING = Fraction(1, 100)


def table_world(table: Term) -> World:
    variables = tuple(map(variable_of, table.args[0].args))
    cells = [cell.args for cell in table.args[1:]]
    supports = {v: list(dict.fromkeys(cell[place] for cell in cells)) for place, v in enumerate(variables)}
    joint = {
        tuple(supports[v].index(value) for v, value in zip(variables, cell, strict=False)): cell[-1].number
        for cell in cells
    }
    return World(variables, supports, {"p": joint})


def worlds_with(
    facts: Sequence[tuple[Term, Fraction]], terms: Sequence[Term], model: Model, *, binary: bool
) -> list[World]:
    """Two unlike solutions of the facts, with weights of any sign. What is the same in both is fixed.

    With `binary`, a variable that is only ever 0 or 1, or ±1, takes no other value.
    """
    system = _System(model, literals([*terms, *(probability for probability, _ in facts)]), binary)
    for probability, number in facts:
        if contains(probability, TOTAL):  # a tail is no sum of the cells here, and may be done without
            continue
        top, bottom = probability.args if probability.op == "div" else (probability, b.ONE)
        system.state(system.weights(b.sub(top, b.mul(b.num(number), bottom))), Fraction(0))
    for cell in system.cells:
        if not model.allows([event for event, value in cell.items() if value is b.ONE]):
            system.state(system.weights(mass("p", cell)), _ZERO)
    system.factorise()
    for variable in numeric_variables(*terms):
        if variable in system.others and system.fixed(mass("p", {variable: system.others[variable]})) != 0:
            raise Unmodelled("the stated probabilities leave some values of a variable open")
    return [system.solution(turn) for turn in (1, 2)]


class _System(Echelon):
    """The unknowns are the probabilities of the cells."""

    def __init__(self, model: Model, named: dict[Term, list[Fraction]], binary: bool) -> None:
        super().__init__()
        self.model, self.supports = model, {}
        self.others: dict[Term, Term] = {}  # the one value that stands for all that are not named
        for variable in model.variables:
            values = named.get(variable, [Fraction(0)])
            if variable in model.events:
                values = [Fraction(0), Fraction(1)]
            elif not (binary and values in ([0, 1], [-1, 1])):
                values = [*values, max(values) + Fraction(22, 7)]
                self.others[variable] = b.num(values[-1])
            self.supports[variable] = list(map(b.num, values))
        if prod(map(len, self.supports.values())) > MAX_CELLS:
            raise Unmodelled("the stated probabilities speak of too many events")
        self.cells = [
            dict(zip(self.supports, cell, strict=True)) for cell in product(*self.supports.values())
        ]
        self.state(self.weights(b.ONE), Fraction(1))

    def weights(self, term: Term) -> Row:
        if term.op == "num":
            return [term.number] * len(self.cells)
        if term.op == MASS and term.name == "p" and all(value.op == "num" for value in term.args[1::2]):
            point = point_of(term).items()
            return [_ONE if point <= cell.items() else _ZERO for cell in self.cells]
        if term.op == "add":
            return [sum(column, Fraction(0)) for column in zip(*map(self.weights, term.args), strict=True)]
        if term.op == "neg" or (term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num"):
            scale = term.args[0].number if term.op == "mul" else -1
            return [scale * weight for weight in self.weights(term.args[-1])]
        raise Unmodelled("a stated probability is not of an event")

    def state(self, weights: Row, value: Fraction) -> None:
        if abs(self.add([*weights, value])) > ROUNDING:
            raise Unmodelled("the stated probabilities contradict each other")

    def fixed(self, term: Term) -> Fraction | None:
        *weights, value = self.reduced([*self.weights(term), Fraction(0)])
        return None if any(weights) else -value

    def factorise(self) -> None:
        """Independence is a linear equation once the probability of one of its two parts is known."""
        for law in self.model.independences * 2:
            for group in law.groups:
                rest = [variable for other in law.groups if other is not group for variable in other]
                for cell in self.cells:
                    given, own, others, both = (
                        mass("p", {variable: cell[variable] for variable in (*law.given, *variables)})
                        for variables in ((), group, rest, (*group, *rest))
                    )
                    if (whole := self.fixed(given)) and (part := self.fixed(own)) is not None:
                        self.state(self.weights(b.sub(both, b.mul(b.num(part / whole), others))), Fraction(0))

    def solution(self, turn: int) -> World:
        count = len(self.cells)
        free = {
            k: Fraction(pow(7 * turn + 4, k + 3, 1009), 1009 * count)
            for k in range(count)
            if k not in self.rows
        }
        settled = {k: row[-1] - sum(row[j] * x for j, x in free.items()) for k, row in self.rows.items()}
        places = product(*(range(len(support)) for support in self.supports.values()))
        joint = {cell: (free | settled)[k] for k, cell in enumerate(places)}
        return World(tuple(self.supports), self.supports, {"p": joint})
