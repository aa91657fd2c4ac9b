"""What a wrong function does compute, found by trying it at a few more points."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations, takewhile
from random import Random

import numpy as np

from derive.evaluate.failures import NoValue
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.drawing import TRIES, Stage
from derive.testing.layout import Floats, Point, Variable
from derive.testing.regimes import Regime, holds

# A hint holds at this many points.
POINTS = 8
_CONSTANTS = {"ln 2": math.log(2), "ln 10": math.log(10), "π": math.pi, "√2": math.sqrt(2)}

Change = Callable[[Point], Point]


def hint(comparison: Comparison, stage: Stage, mismatch: Mismatch) -> str | None:
    drawing = comparison.problem.drawing
    if stage is Stage.LARGE:
        return f"agrees at sizes up to {max(options[-1] for options in drawing.options)}"
    if stage is Stage.WIDE:
        return "; ".join(["agrees on ordinary inputs", *_thresholds(comparison, mismatch)])
    failures = [found for found in islice(_tried(comparison), 2 * POINTS) if found]
    close = comparison.precision.rtol
    with np.errstate(all="ignore"):
        is_usual = len(failures) >= POINTS // 2
        clues = [clue(failures, close) for clue in (_factor, _rearranged, _offset) if is_usual]
        found = list(filter(None, clues)) or list(islice(_swapped_axes(comparison), 1))
        if not (found and drawing.keeps_to_pool):
            found += _special_cases(comparison)
    indices = [v for v in comparison.problem.layout.variables if v.is_index and not v.ends]
    shifted = [v for v in indices if v.domain.low != 0 and _counts_from_zero(comparison, v.name)]
    found += [f"{v.name} counts from 1, as in the formula" for v in shifted]
    return "; ".join(found) or None


def _counts_from_zero(comparison: Comparison, name: str) -> bool:
    """Whether the code gives what the formula does for the next index."""
    fits = []
    for found in islice(filter(None, _tried(comparison)), 2 * POINTS):
        with suppress(NoValue):
            if found.got is not None and found.fits:
                value = comparison.result.roughly(found.point.changed(name, found.point.values[name] + 1))
                fits.append(_is_near(found.got, value, comparison.precision.rtol))
    return bool(fits) and all(fits)


def _fails_around(comparison: Comparison, point: Point, variable: Variable, mark: float) -> list[bool]:
    """Just below the mark, at it and just above it."""
    step = 1 if variable.domain.whole else 0.02 * (abs(mark) or 1)
    failures = []
    for x in (x for x in (mark - step, mark, mark + step) if holds(variable.domain, x)):
        with suppress(NoValue):
            moved = point.changed(variable.name, np.full_like(point.values[variable.name], x))
            failures.append(bool(comparison.mismatch(moved, sure=False)))
    return failures


def _thresholds(comparison: Comparison, mismatch: Mismatch) -> Iterator[str]:
    """Those at which the code starts or stops to fail."""
    for name, marks in comparison.problem.drawing.thresholds.items():
        variable = comparison.problem.variables[name]
        # One that moves with the other inputs is no round number.
        for mark in (x for x in marks if float(f"{x:.4g}") == x):
            if len(set(_fails_around(comparison, mismatch.point, variable, mark))) > 1:
                yield f"the formula switches at {name} = {mark:g}"


def _tried(
    comparison: Comparison,
    resize: Callable[[list[int]], None] | None = None,
    change: Change | None = None,
    regime: Regime | None = None,
) -> Iterator[Mismatch | None]:
    drawing, random = comparison.problem.drawing, Random(0)
    # A size of 1 hides most faults.
    layouts = [[random.choice(options[1:] or options) for options in drawing.options] for _ in range(TRIES)]
    if drawing.keeps_to_pool:
        layouts = [list(sizes) for sizes in drawing.pool[: 1 if resize else 2]]
    if resize:
        for sizes in layouts:
            resize(sizes)
    for point in drawing.samples([tuple(sizes) for sizes in layouts], regime):
        with suppress(NoValue):
            yield comparison.mismatch(change(point) if change else point, sure=False)


def _swapped_axes(comparison: Comparison) -> Iterator[str]:
    """With all sizes equal, the code may give what the formula does for an array with two axes exchanged."""
    drawing, close = comparison.problem.drawing, comparison.precision.rtol
    arrays = (v for v in drawing.loose if not v.is_flat)
    pairs = [(v.name, axes) for v in arrays for axes in combinations(range(len(v.symbol.shape)), 2)]
    failures = []
    for point in islice(drawing.samples([drawing.equal_sizes()]), POINTS // 2 if pairs else 0):
        with suppress(NoValue):
            failures.append(comparison.mismatch(point, sure=False))

    def explains(found: Mismatch | None, name: str, axes: tuple[int, int], turns: bool) -> bool:
        if found is None or found.got is None or (turns and found.expected.ndim <= axes[1]):
            return False
        array = found.point.values[name]
        with suppress(NoValue):
            if array.shape == (swapped := array.swapaxes(*axes)).shape:
                value = comparison.result.roughly(found.point.changed(name, swapped))
                value = value.swapaxes(*axes) if turns else value
                return value.shape == found.got.shape and _is_near(found.got, value, close)
        return False

    for name, axes in pairs if failures else ():
        if any(all(explains(found, name, axes, turns) for found in failures) for turns in (False, True)):
            yield f"a wrong axis or a transpose: axes {axes[0]} and {axes[1]} of {name} have changed places"


def _is_near(got: Floats, expected: Floats, close: float) -> bool:
    return bool(np.allclose(got, expected, close, close * np.max(abs(expected)) / 100))


def _offset(failures: Sequence[Mismatch], close: float) -> str | None:
    pairs = [(f.got, f.expected) for f in failures if f.got is not None and f.got.shape == f.expected.shape]
    gap = float((pairs[0][0] - pairs[0][1]).flat[0]) if len(pairs) == len(failures) else 0
    if abs(gap) > 1000 * close and all(np.allclose(x - y, gap, 100 * close, 0) for x, y in pairs):
        return f"off by a constant (got = expected {'+' if gap > 0 else '-'} {abs(gap):.4g})"
    return None


def _factor(failures: Sequence[Mismatch], close: float) -> str | None:
    ratios = []
    for failure in failures:
        got, expected = failure.got, failure.expected
        if got is None or got.shape != expected.shape:
            return None
        ratios.append(float(np.sum(got * expected) / np.sum(expected**2)))
        if not ratios[-1] or not _is_near(got, ratios[-1] * expected, close):
            return None
    for name, values in _factors([failure.point for failure in failures]):
        rest = np.array(ratios) / values
        if np.allclose(rest, rest[0], close, 0):
            constant = _constant(float(rest[0]), close)
            if not name and constant == "-1":
                return "the sign is flipped"
            factor = name if constant == "1" and name else f"{constant} {name}".strip()
            return f"off by a factor {factor} (got = {factor} × expected)"
    return None


def _factors(points: Sequence[Point]) -> Iterator[tuple[str, Floats]]:
    scalars = {k: np.array([p.values[k] for p in points]) for k, v in points[0].values.items() if not v.ndim}
    sizes = [size.name for size in points[0].layout.sizes]
    yield "", np.ones(len(points))
    for name, x in scalars.items():
        yield from {name: x, f"1/{name}": 1 / x, f"√{name}": x**0.5, f"1/√{name}": x**-0.5}.items()
    for name in sizes:
        x = scalars[name]
        yield from {f"{name}/({name} - 1)": x / (x - 1), f"({name} - 1)/{name}": (x - 1) / x}.items()
    for first, second in permutations(sizes, 2):
        yield f"{first}/{second}", scalars[first] / scalars[second]
    for group in (*combinations(sizes, 2), *combinations(sizes, 3)):
        x = np.prod([scalars[name] for name in group], axis=0)
        yield from {" ".join(group): x, f"1/({' '.join(group)})": 1 / x}.items()


def _constant(x: float, close: float) -> str:
    for name, value in _CONSTANTS.items():
        for text, candidate in ((name, value), (f"1/{name}", 1 / value)):
            if math.isclose(x, candidate, rel_tol=close):
                return text
    return f"{x:.{min(6, round(-math.log10(close)))}g}"


def _rearranged(failures: Sequence[Mismatch], close: float) -> str | None:
    pairs = [(failure.got, failure.expected) for failure in failures if failure.got is not None]
    if len(pairs) < len(failures):
        return None
    if all(got.T.shape == want.shape and np.allclose(got.T, want, close, 0) for got, want in pairs):
        return "the result is transposed"
    if all(got.size == want.size and np.allclose(got.ravel(), want.ravel(), close, 0) for got, want in pairs):
        return "the values are right, but not the shape"
    return None


def _special_cases(comparison: Comparison) -> Iterator[str]:
    def agrees(tried: Iterator[Mismatch | None]) -> bool:
        return sum(1 for _ in takewhile(lambda found: found is None, islice(tried, POINTS))) == POINTS

    if agrees(_tried(comparison)):
        return
    drawing = comparison.problem.drawing
    sizes = [(k, size.name) for k, size in enumerate(drawing.layout.sizes) if len(drawing.options[k]) > 1]
    pairs = combinations(sizes, 2)
    cases = [(f"{a} = {c}", _tried(comparison, partial(_equal, i, j))) for (i, a), (j, c) in pairs]
    cases = [] if drawing.keeps_to_pool and len(cases) > 1 else cases
    if agrees(_tried(comparison, regime=Regime.POSITIVE)):
        yield "agrees when the inputs are positive"
        return
    if 2 * sum(found is None for found in islice(_tried(comparison), POINTS)) > POINTS:
        return  # the fault is rare, so any case may agree by luck
    for variable in drawing.loose:
        name, shape = variable.name, variable.symbol.shape
        if len(shape) == 2 and shape[0] is shape[1] and not variable.properties:
            cases.append((f"{name} is symmetric", _tried(comparison, change=partial(_symmetric, name))))
        for x in (0.0, 1.0):
            if not shape and not variable.ends and len(drawing.loose) > 1 and holds(variable.domain, x):
                cases.append((f"{name} = {x:g}", _tried(comparison, change=partial(_set, name, x))))
    cases += [(f"{name} = 1", _tried(comparison, partial(_single, k))) for k, name in sizes]
    if found := [text for text, tried in cases if agrees(tried)]:
        yield f"agrees only when {' or '.join(found)}"


def _equal(first: int, second: int, sizes: list[int]) -> None:
    sizes[second] = sizes[first]


def _single(place: int, sizes: list[int]) -> None:
    sizes[place] = 1


def _symmetric(name: str, point: Point) -> Point:
    matrix = point.values[name]
    return point.changed(name, (matrix + matrix.swapaxes(-1, -2)) / 2)


def _set(name: str, value: float, point: Point) -> Point:
    return point.changed(name, np.array(value))
