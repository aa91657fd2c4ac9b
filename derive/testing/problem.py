"""A formula made ready for a function: its layout, its draws, and the value of each parameter."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from derive.errors import FormulaError
from derive.terms import build as b
from derive.terms.stack import deep_stack
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, label_of
from derive.testing.calls import Callee
from derive.testing.drawing import Drawing
from derive.testing.layout import Layout, Point, Variable
from derive.testing.matching import match
from derive.testing.oracle import Quantity
from derive.testing.reductions import own_indices, reduced, summed
from derive.testing.regimes import holds
from derive.testing.source import Source


class Problem:
    @deep_stack
    def __init__(
        self, source: Source, callee: Callee | None, names: Mapping[str, str], pinned: Mapping[str, Any]
    ) -> None:
        self.match = found = match(source, callee, names, pinned)
        source = found.source
        self.layout = layout = Layout(found.resolved, source, found.taken)
        self.variables = {variable.name: variable for variable in (*layout.sizes, *layout.variables)}
        tied = frozenset().union(*(free_names(c) for c in layout.conditions if c.op == "eq"))
        for name, symbol in found.held.items():
            variable = self.variables.get(symbol)
            if callee and variable and not variable.properties and variable.symbol.name not in tied:
                callee.vary(name, partial(holds, variable.domain))
        self.source = source
        self.drawing = Drawing(layout, found.pinned)
        result, *derived = found.resolved.terms
        self.result = Quantity(result, layout.indices_of(result, source.indices))
        if source.reduction:
            self.result = reduced(self.result, source.reduction)
        quantities = [Quantity(term, layout.indices_of(term, label_of(term).args)) for term in derived]
        self.derived = dict(zip(found.derived, quantities, strict=True))
        # For a backward pass: the parameter, and the gradient that comes down to the result.
        self.by: tuple[str, Quantity] | None = None

    @property
    def labels_from_one(self) -> dict[str, str]:
        """For each array of labels that the formula counts from 1, the same from 0."""
        variables = {name: self.variables[symbol] for name, symbol in self.match.direct.items()}
        labels = {k: v for k, v in variables.items() if v.is_index and (v.symbol.shape or v.ends)}
        return {name: f"{variable.name} - 1" for name, variable in labels.items() if variable.domain.low == 1}

    def value(self, variable: Variable, point: Point) -> Any:
        """Sizes, counts and indices are ints, and other numbers floats.

        An array of whole numbers that index nothing is int32, which stands for the type that the code takes.
        """
        array, domain = point.values[variable.name], variable.domain
        if array.ndim:
            is_small = domain.whole and abs(array).max() < 2**31
            return array.astype(np.int64 if variable.is_index else np.int32 if is_small else float)
        is_label = bool(domain.values) and not variable.is_index and variable not in self.layout.sizes
        return int(array) if domain.whole and not is_label else float(array)

    def arguments(self, point: Point, *, extreme: bool = False) -> dict[str, Any]:
        """Those that are not pinned. Raises NoValue if one of them is undefined."""
        given = {k: self.value(self.variables[symbol], point) for k, symbol in self.match.direct.items()}
        for name, quantity in self.derived.items():
            is_quick = not extreme and quantity.is_vectorised(point)
            array = quantity.quickly(point) if is_quick else quantity.exactly(point)
            symbols = free_symbols(quantity.term)
            is_whole = all(self.layout.space.domain(s.name).whole for s in symbols)
            if array.ndim:
                is_index = any(v.is_index and v.symbol in symbols for v in self.layout.variables)
                given[name] = array.astype(np.int64) if is_whole and is_index else array
            else:
                given[name] = int(array) if is_whole and array % 1 == 0 else float(array)
        return given

    def backward(self, parameter: str) -> Problem:
        """The same, with the result's derivative by one parameter, weighted by an upstream gradient."""
        variable, term = self.variables[self.match.direct[parameter]], self.result.term
        if variable.ends:
            raise FormulaError(f"declare the shape of {variable.name}, to take a gradient by it")
        kept, own = () if self.result.is_summed else self.result.indices, own_indices(term)
        upstream = _weight([*map(b.sym, kept), *own])
        weighted = summed(term, upstream)
        other = copy(self)
        other.result = replace(self.result, term=b.diff(weighted, variable.symbol), is_summed=True)
        table = Term("tabulate", (upstream, *own), shape=term.shape) if own else upstream
        other.by = parameter, Quantity(table, kept)
        return other


def _weight(indices: list[Term]) -> Term:
    """Differs from entry to entry, takes both signs, is never 0, and is exact in any float format."""
    phase = b.add(b.ONE, *(b.mul(b.num(axis + 2), index, index) for axis, index in enumerate(indices)))
    steps = b.apply("floor", b.mul(b.num(4), b.apply("sin", phase)))
    return b.div(b.add(steps, b.num(Fraction(1, 2))), b.TWO)
