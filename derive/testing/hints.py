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
from derive.testing.drawing import Recipe
from derive.testing.layout import Floats, Point
from derive.testing.regimes import Regime, holds

# A hint holds at this many points, found within that many tries.
POINTS, TRIES = 8, 60
_CLOSE = 1e-7
_CONSTANTS = {"ln 2": math.log(2), "ln 10": math.log(10), "π": math.pi, "√2": math.sqrt(2)}

Change = Callable[[Point], Point]


def hint(comparison: Comparison) -> str | None:
    failures = [found for found in islice(_tried(comparison), 2 * POINTS) if found]
    with np.errstate(all="ignore"):
        clues = [_factor(failures), _rearranged(failures)] if len(failures) >= POINTS // 2 else []
        found = [*filter(None, clues), *_special_cases(comparison)]
    indices = [v for v in comparison.problem.layout.variables if v.is_index and not v.ends]
    found += [f"{v.name} counts from 1, as in the formula" for v in indices if v.domain.low != 0]
    return "; ".join(found) or None


def _tried(
    comparison: Comparison,
    resize: Callable[[list[int]], None] | None = None,
    change: Change | None = None,
    regime: Regime | None = None,
) -> Iterator[Mismatch | None]:
    drawing, random = comparison.problem.drawing, Random(0)
    for turn in range(TRIES):
        # A size of 1 hides most faults.
        sizes = [random.choice(options[1:] or options) for options in drawing.options]
        if resize:
            resize(sizes)
        regimes = (regime or (Regime.MIXED if turn < TRIES // 2 else Regime.FRACTIONS),) * len(drawing.loose)
        with suppress(NoValue):
            point = drawing.point(Recipe(tuple(sizes), regimes, (turn,) * len(regimes)))
            yield comparison.mismatch(change(point) if change else point, screen=True, coarse=True)


def _factor(failures: Sequence[Mismatch]) -> str | None:
    ratios = []
    for failure in failures:
        got, expected = failure.got, failure.expected
        if got is None or got.shape != expected.shape:
            return None
        ratios.append(float(np.sum(got * expected) / np.sum(expected**2)))
        if not ratios[-1] or not np.allclose(got, ratios[-1] * expected, _CLOSE, 0):
            return None
    for name, values in _factors([failure.point for failure in failures]):
        rest = np.array(ratios) / values
        if np.allclose(rest, rest[0], _CLOSE, 0):
            constant = _constant(float(rest[0]))
            if not name and constant == "-1":
                return "the sign is flipped"
            factor = name if constant == "1" and name else f"{constant} {name}".strip()
            return f"off by a factor {factor} (got = {factor} × expected)"
    return None


def _factors(points: Sequence[Point]) -> Iterator[tuple[str, Floats]]:
    scalars = {
        name: np.array([p.values[name] for p in points]) for name, v in points[0].values.items() if not v.ndim
    }
    sizes = [size.name for size in points[0].layout.sizes]
    yield "", np.ones(len(points))
    for name, x in scalars.items():
        yield from {name: x, f"1/{name}": 1 / x, f"√{name}": x**0.5, f"1/√{name}": x**-0.5}.items()
    for name in sizes:
        x = scalars[name]
        yield from {f"{name}/({name} - 1)": x / (x - 1), f"({name} - 1)/{name}": (x - 1) / x}.items()
    for first, second in permutations(sizes, 2):
        yield f"{first}/{second}", scalars[first] / scalars[second]


def _constant(x: float) -> str:
    for name, value in _CONSTANTS.items():
        for text, candidate in ((name, value), (f"1/{name}", 1 / value)):
            if math.isclose(x, candidate, rel_tol=_CLOSE):
                return text
    return f"{x:.6g}"


def _rearranged(failures: Sequence[Mismatch]) -> str | None:
    pairs = [(failure.got, failure.expected) for failure in failures if failure.got is not None]
    if len(pairs) < len(failures):
        return None
    if all(
        got.T.shape == expected.shape and np.allclose(got.T, expected, _CLOSE, 0) for got, expected in pairs
    ):
        return "the result is transposed"
    if all(
        got.size == want.size and np.allclose(got.ravel(), want.ravel(), _CLOSE, 0) for got, want in pairs
    ):
        return "the values are right, but not the shape"
    return None


def _special_cases(comparison: Comparison) -> Iterator[str]:
    def agrees(tried: Iterator[Mismatch | None]) -> bool:
        return sum(1 for _ in takewhile(lambda found: found is None, islice(tried, POINTS))) == POINTS

    if agrees(_tried(comparison)):
        return
    drawing = comparison.problem.drawing
    sizes = [(k, size.name) for k, size in enumerate(drawing.layout.sizes) if len(drawing.options[k]) > 1]
    cases = [
        (f"{a} = {c}", _tried(comparison, partial(_equal, i, j))) for (i, a), (j, c) in combinations(sizes, 2)
    ]
    if agrees(_tried(comparison, regime=Regime.POSITIVE)):
        yield "agrees when the inputs are positive"
        return
    for variable in drawing.loose:
        name, shape = variable.name, variable.symbol.shape
        if shape and shape[0] is shape[1] and not variable.properties:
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
