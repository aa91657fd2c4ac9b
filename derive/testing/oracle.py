"""The value of a term at a point, as an array, at whatever precision the point needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.evaluator import start_run
from derive.evaluate.failures import Imprecise, NoValue
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Run
from derive.evaluate.intervals import Interval
from derive.evaluate.matrices import entries
from derive.evaluate.precise import Precise
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import free_names
from derive.testing.layout import Floats, Point, at

# The last is enough for a literal 1 - σ(2000).
PRECISIONS = (128, 800, 3600)
# A value is known once it has the bits of a float, or is pinned down to within 2^-this.
FLOAT_BITS, ABSOLUTE_BITS = 54, 100
# A series, limit or integral has only the digits of its estimate.
ESTIMATE_BITS = 32
# Larger values leave a correct function no room for its intermediate results.
LARGEST_VALUE = 1e300


class _TooLarge(NoValue):
    message = f"the formula's value is above {LARGEST_VALUE}"


@dataclass(frozen=True)
class Quantity:
    """A term with an axis for each free index. An entry that a range such as `i ≠ j` leaves out is nan."""

    term: Term
    indices: Sequence[str] = ()

    def roughly(self, point: Point) -> Floats:
        """In floats, which may have lost any number of digits. Raises NoValue."""
        return self._array(point, start_run(point, FLOATS))

    def exactly(self, point: Point) -> Floats:
        """Raises NoValue."""
        for bits in PRECISIONS[:-1]:
            try:
                return self._array(point, start_run(point, Precise(bits)))
            except Imprecise:
                continue
        return self._array(point, start_run(point, Precise(PRECISIONS[-1])))

    def _array(self, point: Point, run: Run) -> Floats:
        shape = run.frame().shape(self.term)
        ties = [c for c in point.layout.ranges if len(free_names(c).intersection(self.indices)) > 1]
        values: list[float] = []
        for place in point.places(self.indices):
            frame = at(run, place)
            if all(map(frame.holds, ties)):
                numbers = entries(frame.value(self.term))
                values += [_float(x, run.estimated) for x in numbers]
            else:
                values += [math.nan] * math.prod(shape)
        own = [length for length, size in zip(shape, self.term.shape, strict=True) if size is not b.ONE]
        return np.array(values).reshape([len(point.extent.indices[name]) for name in self.indices] + own)


def _float(x: Number, estimated: bool) -> float:
    if type(x) is Interval and x.low != x.high:
        wanted = (
            max(x.size(), -8) - ESTIMATE_BITS if estimated else max(x.size() - FLOAT_BITS, -ABSOLUTE_BITS)
        )
        if x.width() > wanted:
            raise NoValue if estimated else Imprecise
        if x.holds_zero():
            return 0.0
    value = rough(x)
    if not abs(value) <= LARGEST_VALUE:
        raise _TooLarge
    return value
