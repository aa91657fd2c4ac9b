"""Moving a point onto the stated equations, and checking the other conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np

from derive.evaluate.evaluator import start_run
from derive.evaluate.failures import NoValue, Unmet
from derive.evaluate.floats import FLOATS
from derive.evaluate.matrices import floats
from derive.terms.term import Term
from derive.terms.walk import free_names
from derive.testing.layout import Floats, Point, Variable, at
from derive.testing.regimes import holds

# An equation is met if its sides differ by a few roundings.
ROUNDING = 4e-15
_SECANT_STEPS = 12


def settled(point: Point, pinned: Collection[str]) -> Point:
    """Raises NoValue unless every condition then holds."""
    conditions = point.layout.conditions
    for equation in conditions:
        if equation.op == "eq" and not meets(point, equation):
            point = _moved(point, equation, pinned)
    if not all(meets(point, condition) for condition in conditions):
        raise Unmet
    return point


def _sides(point: Point, equation: Term) -> tuple[Floats, Floats]:
    run = start_run(point, FLOATS)
    frames = [at(run, place) for place in point.places(point.layout.indices_of(equation))]
    left, right = (np.array([floats(frame.value(side)) for frame in frames]) for side in equation.args)
    return left, right


def meets(point: Point, condition: Term) -> bool:
    try:
        if condition.op == "eq":
            left, right = _sides(point, condition)
            return bool(np.all(abs(left - right) <= ROUNDING * np.maximum(1, abs(right))))
        run = start_run(point, FLOATS)
        places = point.places(point.layout.indices_of(condition))
        return all(at(run, place).holds(condition) for place in places)
    except NoValue:
        return False


def _moved(point: Point, equation: Term, pinned: Collection[str]) -> Point:
    for variable in reversed(point.layout.variables):
        if variable.symbol.name in free_names(equation) and variable.name not in pinned:
            for array in _projections(point, variable, equation):
                moved = point.changed(variable.name, np.asarray(array))
                if all(holds(variable.domain, x) for x in array.ravel().tolist()) and meets(moved, equation):
                    return moved
    raise Unmet


def _projections(point: Point, variable: Variable, equation: Term) -> Iterator[Floats]:
    """The usual ways to normalise an array, and then any multiple of it that solves the equation."""
    array = point.values[variable.name]
    for axis in (None, *range(array.ndim)) if array.ndim else ():
        if variable.domain.whole:
            ranks = array + np.arange(array.size).reshape(array.shape) / array.size
            yield 1.0 * (ranks == ranks.max(axis, keepdims=True))
            continue
        yield array / array.sum(axis, keepdims=True)
        yield array / np.sqrt((array**2).sum(axis, keepdims=True))
        yield array - array.mean(axis, keepdims=True)
    if array.ndim == 2 and array.shape[0] == array.shape[1]:
        yield np.triu(array) + np.triu(array, 1).T

    def gap(scale: float) -> float:
        left, right = _sides(point.changed(variable.name, np.asarray(array * scale)), equation)
        return float(np.sum(left - right))

    before, now = 0.5, 1.0
    for _ in range(_SECANT_STEPS):
        if not (rise := gap(now) - gap(before)):
            break
        before, now = now, now - gap(now) * (now - before) / rise
    yield np.round(array * now) if variable.domain.whole else array * now
