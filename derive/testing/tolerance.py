"""When a result is as near to the formula as float64 allows.

Entry by entry, the error may be `rtol |t| + atol`, plus what the formula itself moves by when each input and
each named quantity is nudged by a few roundings, plus a little for terms that saturate.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from derive.evaluate.failures import NoValue
from derive.terms import build as b
from derive.terms.claims import Property
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, subterms
from derive.testing.layout import Floats, Layout, Point, Variable
from derive.testing.oracle import Quantity

# 256 roundings.
NUDGE = 2.0**-44
# While shrinking, a whole array is nudged at once, and by more to make up for entries that cancel.
COARSE_NUDGE = 2.0**-38
# The most that is excused because a factor such as 1 - σ rounds to 0.
MAX_SATURATION = 1e-6
# Where a nudge moves the value by this share, the point says nothing about the code.
ILL_CONDITIONED = 1e-3
# Inverting a matrix whose condition number is above this costs any code over six digits.
MAX_CONDITION = 1e6
# A zero is moved by this to find the kinks, where a derivative is a matter of convention.
_OFF_ZERO = 1e-100
_JUMPS = ("eq", "ne", "floor", "ceil")

# The two sides of one nudge.
Trial = list[tuple[Quantity, Point]]


class IllConditioned(NoValue):
    message = "rounding the inputs alone changes the formula's value too much"


class Tolerance:
    def __init__(self, result: Quantity, layout: Layout, rtol: float, atol: float) -> None:
        self.result, self.layout, self.rtol, self.atol = result, layout, rtol, atol
        self._parts = list(subterms(result.term))
        self._has_slopes = contains(result.term, "diff")
        inverted = [part.args[0] for part in self._parts if part.op in ("inverse", "det")]
        self._inverted = [Quantity(term, layout.indices_of(term)) for term in inverted if term.shape]

    def excess(self, got: Floats, expected: Floats) -> Floats:
        """By how much each entry misses the plain tolerance."""
        error = np.where(np.isfinite(got), abs(got - expected), np.inf)
        return np.where(np.isnan(expected), 0, error - self.rtol * abs(expected) - self.atol)

    def admits(self, got: Floats, expected: Floats, point: Point, *, coarse: bool = False) -> bool:
        """Raises IllConditioned where no code could do better."""
        excess = self.excess(got, expected)
        if excess.max() <= 0:
            return True
        expected = np.nan_to_num(expected)
        excess = excess - NUDGE * self._condition(point) * abs(expected).max()
        slack, saturation = np.zeros_like(expected), None
        for trial in self._trials(point, coarse):
            change = self._change(trial, expected)
            slack = slack + change
            is_lost = change > ILL_CONDITIONED * np.maximum(1, abs(expected))
            if np.isinf(excess).any() and is_lost.any():
                raise IllConditioned
            shortfall = (excess - slack).max()
            if 0 < shortfall <= MAX_SATURATION and saturation is None:
                saturation = self._saturation(point)
            if shortfall <= (saturation or 0):
                if is_lost.any():
                    raise IllConditioned
                return True
        return False

    def _condition(self, point: Point) -> float:
        """The worst condition number among the matrices that are inverted or said to be definite."""
        definite = [
            v
            for v in self.layout.variables
            if v.properties & {Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE} and not v.is_flat
        ]
        matrices = [point.values[variable.name] for variable in definite]
        for quantity in self._inverted:
            with suppress(NoValue):  # it depends on the index of a sum
                matrices.append(quantity.roughly(point))
        worst = max((float(np.max(np.linalg.cond(matrix))) for matrix in matrices), default=0.0)
        if not worst <= MAX_CONDITION:
            raise IllConditioned
        return worst

    def _change(self, trial: Trial, expected: Floats) -> Floats:
        change = np.zeros_like(expected)
        for quantity, point in trial:
            with suppress(NoValue):
                change = np.fmax(change, abs(quantity.exactly(point) - expected))
        return change

    def _saturation(self, point: Point) -> float:
        zeroed = [point.changed(v.name, np.zeros_like(point.values[v.name])) for v in self._nudged]
        largest = self._change([(self.result, other) for other in zeroed], np.zeros(())).max()
        return min(NUDGE * float(largest), MAX_SATURATION)

    def _trials(self, point: Point, coarse: bool) -> Iterator[Trial]:
        yield []
        for variable in self._nudged:
            array = point.values[variable.name]
            for step in self._steps(array, coarse):
                moved = [np.asarray(array + step), np.asarray(array - step)]
                yield [(self.result, point.changed(variable.name, other)) for other in moved]
        for pair in self._rescaled:
            yield [(quantity, point) for quantity in pair]

    def _steps(self, array: Floats, coarse: bool) -> Iterator[Any]:
        # Solvers are stable beside the largest entry of a matrix, not beside each.
        sizes = np.full(array.shape, abs(array).max()) if self._inverted else abs(array)
        if self._has_slopes:
            sizes = np.where(sizes == 0, _OFF_ZERO, sizes)
        places = np.arange(array.size).reshape(array.shape)
        if coarse:
            yield COARSE_NUDGE * sizes * np.cos(places**2)
        else:
            yield from (NUDGE * sizes * (places == place) for place in np.flatnonzero(sizes))

    @cached_property
    def _nudged(self) -> list[Variable]:
        """Real inputs and labels, but no count, nor a label that chooses a case."""
        tests = [part for part in self._parts if part.op in b.CONDITIONS or part.op in _JUMPS]
        tested = frozenset().union(*map(free_names, tests))
        return [
            variable
            for variable in self.layout.variables
            if not variable.domain.whole or (variable.domain.values and variable.symbol.name not in tested)
        ]

    @cached_property
    def _rescaled(self) -> list[list[Quantity]]:
        """The result with one named quantity scaled up, and down."""
        exact = set(subterms(*(part for part in self._parts if part.op in _JUMPS)))
        named = [part for part in self._parts if part.op == "named" and part not in exact]
        names = dict.fromkeys(_name(part) for part in named if part.args[0].op in ("sym", "call", "pow"))
        return [[self._scaled(name, 1 + sign * Fraction(NUDGE)) for sign in (1, -1)] for name in names]

    def _scaled(self, name: str, factor: Fraction) -> Quantity:
        def scale(part: Term) -> Term:
            if part.op != "named" or _name(part) != name:
                return part
            return b.named(part.args[0], b.mul(b.num(factor), part.args[1]))

        return replace(self.result, term=rewrite(self.result.term, scale))


def _name(named: Term) -> str:
    return named.args[0].name or named.args[0].op
