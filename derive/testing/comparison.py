"""A function beside its formula, at one point."""

from __future__ import annotations

import math
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from derive.evaluate.failures import NoValue, OverLimit
from derive.terms import build as b
from derive.testing.calls import Callee
from derive.testing.layout import Floats, Point
from derive.testing.libraries import as_numbers, as_source
from derive.testing.oracle import Quantity, TooLarge
from derive.testing.precision import DOUBLE
from derive.testing.problem import Problem
from derive.testing.thresholds import as_stored
from derive.testing.tolerance import IllConditioned, Tolerance
from derive.testing.vectorised import EXTRA_BITS

# After this many steps of the evaluator, a finite result is let be where the quick value overflows.
MAX_EXACT_WORK = 20_000
# Without a quick value, a point with more entries than this is too slow to be worth drawing.
MAX_EXACT_ENTRIES = 150


@dataclass(frozen=True)
class Mismatch:
    point: Point
    arguments: dict[str, Any]  # in NumPy's types
    returned: Any  # or raised
    got: Floats | None  # None unless the function returned real numbers
    expected: Floats

    @property
    def is_finite(self) -> bool:
        return _is_finite(self.got)

    @property
    def is_one_number_for_many(self) -> bool:
        return self.got is not None and not self.got.ndim and bool(self.expected.ndim)

    @property
    def fits(self) -> bool:
        return self.got is not None and self.got.shape == self.expected.shape


class Comparison:
    def __init__(self, callee: Callee, problem: Problem, rtol: float | None, atol: float | None) -> None:
        self.callee, self.problem = callee, problem
        self.precision = problem.drawing.precision
        self.result = replace(problem.result, term=as_stored(problem.result.term, problem.drawing.stored))
        self.tolerance = Tolerance(self.result, problem.drawing, self.precision, rtol, atol)
        self._is_default = rtol is None and atol is None
        # Notes that declare an n × 1 or 1 × n matrix leave open whether a result keeps its axes of length 1.
        self._keeps_axes = any(b.ONE in v.symbol.shape and not v.is_flat for v in problem.layout.variables)
        self._start = problem.layout.space.work

    def as_usual(self) -> Comparison | None:
        """With the narrower tolerance that most points meet, if the precision has one."""
        if not (self._is_default and (usual := self.precision.usual)):
            return None
        other = copy(self)
        other.tolerance = Tolerance(self.result, self.problem.drawing, usual, None, None)
        return other

    def mismatch(self, point: Point, *, extreme: bool = False, sure: bool = True) -> Mismatch | None:
        """Raises NoValue where there is nothing to compare.

        Agreement with the formula in floats is enough, unless the inputs are `extreme` and the floats no
        wider than the code's, which would then share their errors. A `sure` mismatch rests on exact values.
        """
        quick, overflows = None, False
        if not extreme or EXTRA_BITS or self.precision is not DOUBLE:
            with suppress(NoValue):
                quick = self.result.quickly(point)
                quick, overflows = (quick, False) if np.isfinite(quick).all() else (None, True)
        if quick is None and not extreme:
            entries = math.prod(len(point.extent.indices[name]) for name in self.result.indices)
            if not sure and max(point.size, entries) > MAX_EXACT_ENTRIES:
                raise OverLimit
            with suppress(NoValue):
                quick = self.result.roughly(point)
        is_spent = overflows and self.problem.layout.space.work - self._start > MAX_EXACT_WORK
        expected = self.result.exactly(point) if quick is None and not is_spent else quick
        arguments = self.problem.arguments(point, extreme=extreme)
        returned = self._returned(arguments, point)
        if expected is None:
            if _is_finite(as_numbers(returned)):
                raise OverLimit
            expected = self.result.exactly(point)
        got = self._fitted(as_numbers(returned), expected.shape)
        found = Mismatch(point, arguments, returned, got, expected)
        if self._is_admitted(found, exact=quick is None):
            return None
        if quick is not None and (sure or not self.result.is_vectorised(point)):
            try:
                found = replace(found, expected=self.result.exactly(point))
            except OverLimit:  # a point that is too large for the evaluator
                if extreme or not self.tolerance.is_gross(found.got, quick):
                    raise
            if not self.tolerance.is_same(quick, found.expected) and self._is_admitted(found, exact=True):
                return None
        if any(self._underflows(quantity, point) for quantity in self.problem.derived.values()):
            raise IllConditioned
        return found

    def exact_mismatch(self, point: Point) -> Mismatch | None:
        """With no quick value, so that a pass never rests on that alone. Raises NoValue."""
        arguments, expected = self.problem.arguments(point), self.result.exactly(point)
        returned = self._returned(arguments, point)
        got = self._fitted(as_numbers(returned), expected.shape)
        found = Mismatch(point, arguments, returned, got, expected)
        return None if self._is_admitted(found, exact=True) else found

    def _is_admitted(self, found: Mismatch, *, exact: bool) -> bool:
        got, expected = found.got, found.expected
        if np.nanmax(abs(expected), initial=0) > self.precision.largest:
            raise TooLarge
        if isinstance(found.returned, Exception):
            got = np.full(expected.shape, np.nan)
        with np.errstate(all="ignore"):
            fits = got is not None and got.shape == expected.shape
            return got is not None and fits and self.tolerance.admits(got, expected, found.point, exact=exact)

    def given(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = self.callee.given(arguments, self.problem.match.passed)
        if self.problem.by:
            name = self.problem.by[0]
            given[name] = self.callee.converted(np.asarray(arguments[name], dtype=float))
        return given

    def _returned(self, arguments: dict[str, Any], point: Point) -> Any:
        if self.problem.by is None:
            return self.callee(self.given(arguments))
        return self.callee.backward(self.given(arguments), self.problem.by[0], self._upstream(point))

    def _upstream(self, point: Point) -> Any:
        assert self.problem.by
        return self.callee.converted(self.problem.by[1].roughly(point))

    def written(self, found: Mismatch) -> str:
        """Python source that gives the result again."""
        given = self.given(found.arguments)
        if self.problem.by is None:
            return self.callee.written(given)
        name = self.problem.by[0]
        function = f"lambda {name}: {self.callee.written(given, name)}"
        upstream = as_source(self._upstream(found.point))
        source = self.callee.convention.library.pullback_source
        return source.format(function, as_source(given[name]), upstream)

    def _underflows(self, quantity: Quantity, point: Point) -> bool:
        """Whether an argument that was worked out has lost its digits on the way to a float."""
        sizes = abs(quantity.exactly(point))
        signs = Quantity(b.apply("sign", quantity.term), quantity.indices).exactly(point)
        return bool(np.any((sizes < self.precision.tiny) & (signs != 0)))

    def _fitted(self, got: Floats | None, shape: tuple[int, ...]) -> Floats | None:
        return got.reshape(shape) if got is not None and got.shape in self._other_shapes(shape) else got

    def _other_shapes(self, shape: tuple[int, ...]) -> list[tuple[int, ...]]:
        own = self.result.term.shape
        if len(own) > 2 and not self.result.indices:
            lengths = iter(shape)
            return [tuple(1 if size is b.ONE else next(lengths) for size in own)]
        is_reduced = bool(own) and not self.result.indices and self.problem.source.axes
        if not (self._keeps_axes or is_reduced) or len(shape) > 1:
            return []
        if not shape:
            return [(1,), (1, 1)]
        return [(1, *shape), (*shape, 1)] if not own else [(1, *shape) if own[0] is b.ONE else (*shape, 1)]


def _is_finite(array: Floats | None) -> bool:
    return array is not None and bool(np.isfinite(array).all())
