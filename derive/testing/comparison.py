"""A function beside its formula, at one point."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from derive.evaluate.failures import NoValue
from derive.terms import build as b
from derive.terms.stack import deep_stack
from derive.terms.walk import free_symbols, label_of
from derive.testing.calls import Callee
from derive.testing.drawing import Drawing
from derive.testing.layout import Floats, Layout, Point, Variable
from derive.testing.matching import match
from derive.testing.oracle import Quantity
from derive.testing.sources import Source
from derive.testing.tolerance import IllConditioned, Tolerance


@dataclass(frozen=True)
class Mismatch:
    point: Point
    arguments: dict[str, Any]
    returned: Any  # or raised
    got: Floats | None  # None unless the function returned real numbers
    expected: Floats


class Problem:
    """A formula, with what each parameter is given."""

    @deep_stack
    def __init__(
        self, source: Source, callee: Callee | None, names: Mapping[str, str], pinned: Mapping[str, Any]
    ) -> None:
        self.match = found = match(source, callee, names, pinned)
        self.layout = layout = Layout(found.resolved, source, found.taken)
        self.drawing = Drawing(layout, found.pinned)
        self.variables = {variable.name: variable for variable in (*layout.sizes, *layout.variables)}
        result, *derived = found.resolved.terms
        self.result = Quantity(result, layout.indices_of(result, source.indices))
        quantities = [Quantity(term, layout.indices_of(term, label_of(term).args)) for term in derived]
        self.derived = dict(zip(found.derived, quantities, strict=True))

    def value(self, variable: Variable, point: Point) -> Any:
        """Sizes, counts and indices are ints, other numbers floats, and the rest arrays."""
        array, domain = point.values[variable.name], variable.domain
        if array.ndim:
            return array.astype(np.intp if variable.is_index else float)
        is_label = bool(domain.values) and not variable.is_index and variable not in self.layout.sizes
        return int(array) if domain.whole and not is_label else float(array)

    def arguments(self, point: Point) -> dict[str, Any]:
        """Raises NoValue if one of them is undefined."""
        given = {
            name: self.value(self.variables[symbol], point) for name, symbol in self.match.direct.items()
        }
        for name, quantity in self.derived.items():
            array = quantity.exactly(point)
            is_whole = all(self.layout.space.domain(s.name).whole for s in free_symbols(quantity.term))
            given[name] = array if array.ndim else int(array) if is_whole and array % 1 == 0 else float(array)
        return given | self.match.passed


class Comparison:
    def __init__(self, callee: Callee, problem: Problem, rtol: float, atol: float) -> None:
        self.callee, self.problem = callee, problem
        self.tolerance = Tolerance(problem.result, problem.layout, rtol, atol)
        # Notes that declare an n × 1 or 1 × n matrix leave open whether a result keeps its axes of length 1.
        self._keeps_axes = any(b.ONE in v.symbol.shape and not v.is_flat for v in problem.layout.variables)

    def mismatch(self, point: Point, *, screen: bool = False, coarse: bool = False) -> Mismatch | None:
        """Raises NoValue where there is nothing to compare.

        With `screen`, agreement with the formula in floats is enough. That is sound only on ordinary inputs:
        on extreme ones, code that follows the formula to the letter would share its rounding errors.
        """
        result = self.problem.result
        expected = None
        if screen:
            with suppress(NoValue):
                expected = result.roughly(point)
        is_rough = expected is not None
        expected = result.exactly(point) if expected is None else expected
        arguments = self.problem.arguments(point)
        returned = self.callee(arguments)
        got = self._numbers(returned, expected.shape)
        with np.errstate(all="ignore"):
            fits = got is not None and got.shape == expected.shape
            if got is not None and fits and self.tolerance.excess(got, expected).max() <= 0:
                return None
            expected = result.exactly(point) if is_rough else expected
            failed = got if got is not None and fits else np.full(expected.shape, np.nan)
            is_numeric = fits or isinstance(returned, Exception)
            if is_numeric and self.tolerance.admits(failed, expected, point, coarse=coarse):
                return None
        if any(self._underflows(quantity, point) for quantity in self.problem.derived.values()):
            raise IllConditioned
        return Mismatch(point, arguments, returned, got, expected)

    def _underflows(self, quantity: Quantity, point: Point) -> bool:
        """Whether an argument that was worked out has lost its digits on the way to a float."""
        sizes = abs(quantity.exactly(point))
        signs = Quantity(b.apply("sign", quantity.term), quantity.indices).exactly(point)
        return bool(np.any((sizes < np.finfo(float).tiny) & (signs != 0)))

    def _numbers(self, returned: Any, shape: tuple[int, ...]) -> Floats | None:
        try:
            array = np.asarray(returned)
            if array.dtype.kind == "c" and not array.imag.any():
                array = array.real
            if array.dtype.kind not in "biufO" or returned is None:
                return None
            got = array.astype(float)
        except (TypeError, ValueError, OverflowError):
            return None
        return got.reshape(shape) if got.shape in self._other_shapes(shape) else got

    def _other_shapes(self, shape: tuple[int, ...]) -> list[tuple[int, ...]]:
        own = self.problem.result.term.shape
        if not self._keeps_axes or len(shape) > 1:
            return []
        if not shape:
            return [(1,), (1, 1)]
        return [(1, *shape), (*shape, 1)] if not own else [(1, *shape) if own[0] is b.ONE else (*shape, 1)]
