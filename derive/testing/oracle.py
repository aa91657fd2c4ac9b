"""The value of a term at a point, as an array, at whatever precision the point needs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.evaluator import RULES
from derive.evaluate.failures import Imprecise, NoValue, OverLimit, Unsupported
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Frame, Run
from derive.evaluate.intervals import Interval
from derive.evaluate.matrices import Value, entries
from derive.evaluate.matrix_rules import filled
from derive.evaluate.precise import Precise
from derive.reading.resolve.operations import SETTLED
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms
from derive.testing.layout import Floats, Point, at
from derive.testing.precision import DOUBLE
from derive.testing.vectorised import Sweep

# The last is enough for a literal 1 - σ(2000).
PRECISIONS = (128, 800, 3600)
# A value is known once it has the bits of a float, or is pinned down to within 2^-this.
FLOAT_BITS, ABSOLUTE_BITS = 54, 100
# A series, limit or integral has only the digits of its estimate.
ESTIMATE_BITS = 32
# The entries that the rounds of a recurrence may work out.
MAX_STEP_ENTRIES = 1500


class TooLarge(NoValue):
    message = "the formula's value is too large for a float"


def _at(frame: Frame, term: Term) -> Value:
    """Each round settles one more step of a recurrence."""
    if term.name != SETTLED:
        return RULES["at"](frame, term)
    steps, state, axis = term.args
    value, shape = filled(frame, state, 1), frame.shape(state)
    rounds, depth = shape[int(axis.number)], 1 + any(part.name == SETTLED for part in subterms(steps))
    if rounds**depth * math.prod(shape) > MAX_STEP_ENTRIES:
        raise OverLimit
    for _ in range(rounds):
        value = frame.bind(state, value).value(steps)
    return value


_RULES = {**RULES, "at": _at}


@dataclass(frozen=True)
class Quantity:
    """A term with an axis for each free index. An entry that a range such as `i ≠ j` leaves out is nan."""

    term: Term
    indices: Sequence[str] = ()
    is_summed: bool = False  # over its free indices
    averaged: Sequence[str] = ()  # of those, the ones whose lengths divide the sum

    def quickly(self, point: Point) -> Floats:
        """In wide floats, with nan where it is undefined or overflows. Some terms raise NoValue."""
        return np.asarray(self._swept(Sweep(point))[0])

    def is_vectorised(self, point: Point) -> bool:
        with suppress(NoValue):
            return bool(np.isfinite(self.quickly(point)).all())
        return False

    def steepness(self, point: Point) -> float:
        """The largest exponent on the way to the value."""
        with suppress(NoValue):
            self._swept(sweep := Sweep(point))
            return sweep.steepest
        return math.inf

    def at_each(self, point: Point, batch: Mapping[str, Floats], *, exact: bool) -> Floats:
        """A value for each point that differs from this one as in the batch, or nan."""
        if not exact:
            with suppress(NoValue):
                return self._swept(Sweep(point, batch))
        values = []
        for place in range(max(map(len, batch.values()), default=1)):
            other = replace(point, values=point.values | {k: np.asarray(v[place]) for k, v in batch.items()})
            with suppress(NoValue):
                values.append(self.exactly(other))
        return np.array(values) if values else np.full(1, math.nan)

    def roughly(self, point: Point) -> Floats:
        """In floats, which may have lost any number of digits. Raises NoValue."""
        with suppress(NoValue):
            if np.isfinite(value := self.quickly(point)).all():
                return value
        return self._array(point, Run(point, FLOATS, _RULES))

    def exactly(self, point: Point) -> Floats:
        """Raises NoValue."""
        for bits in PRECISIONS[:-1]:
            try:
                return self._array(point, Run(point, Precise(bits), _RULES))
            except Imprecise:
                continue
        return self._array(point, Run(point, Precise(PRECISIONS[-1]), _RULES))

    def _ties(self, point: Point) -> list[Term]:
        return [c for c in point.layout.ranges if len(free_names(c).intersection(self.indices)) > 1]

    def _swept(self, sweep: Sweep) -> Floats:
        if self._ties(sweep.point):
            raise Unsupported
        array, lead = sweep.array(self.term, self.indices), 1 + len(self.indices)
        array = array.squeeze(tuple(lead + k for k, size in enumerate(self.term.shape) if size is b.ONE))
        with np.errstate(all="ignore"):
            array = array.sum(tuple(range(1, lead))) / self._count(sweep.point) if self.is_summed else array
            return np.asarray(array, dtype=float)

    def _count(self, point: Point) -> int:
        return math.prod(len(point.extent.indices[name]) for name in self.averaged)

    def _array(self, point: Point, run: Run) -> Floats:
        shape = run.frame().shape(self.term)
        ties = self._ties(point)
        values: list[float] = []
        try:
            for place in point.places(self.indices):
                frame = at(run, place)
                if all(map(frame.holds, ties)):
                    numbers = entries(frame.value(self.term))
                    values += [_float(x, run.estimated) for x in numbers]
                else:
                    values += [math.nan] * math.prod(shape)
        finally:
            point.layout.space.work += run.steps
        own = [length for length, size in zip(shape, self.term.shape, strict=True) if size is not b.ONE]
        array = np.array(values).reshape([len(point.extent.indices[name]) for name in self.indices] + own)
        if not self.is_summed:
            return array
        return np.asarray(np.nansum(array, tuple(range(len(self.indices)))) / self._count(point))


def _float(x: Number, estimated: bool) -> float:
    if type(x) is Interval and x.low != x.high:
        least, bits = (-8 - ESTIMATE_BITS, ESTIMATE_BITS) if estimated else (-ABSOLUTE_BITS, FLOAT_BITS)
        wanted = max(x.size() - bits, least)
        if x.width() > wanted:
            raise NoValue if estimated else Imprecise
        if x.holds_zero():
            return 0.0
    value = rough(x)
    if not abs(value) <= DOUBLE.largest:
        raise TooLarge
    return value
