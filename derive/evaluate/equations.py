"""Moving a point onto the equations that it must meet: exactly if that is easy, else by Newton's method."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from operator import mul

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.conditions import Instance
from derive.evaluate.draws import tidy
from derive.evaluate.failures import NoValue, Unmet
from derive.evaluate.floats import FLOATS
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.point import Cell, Point
from derive.evaluate.precise import Precise, magnitude
from derive.evaluate.space import Role
from derive.evaluate.tape import Tape
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms
from derive.terms.work import spend

# The precision of a solution, and the fewer bits of it that are relied on.
SOLVING_BITS, TRUSTED_BITS = 420, 300
# Newton's method takes about six steps from a fair start, and gains 40 bits a step after that.
MAX_NEWTON_STEPS = 30
# Equations that contradict each other show it by a residual that stops falling.
MAX_IDLE_STEPS, _GAIN = 4, 0.9
# Trying more unknowns of one equation, each alone, rarely helps.
MAX_PIVOTS = 6
# Elimination takes rows² × columns steps.
MAX_ELIMINATION = 3_000_000
# Below this a float residual is rounding error, and a row depends on the rows before it.
_NEGLIGIBLE = 1e-11


def solved(point: Point, equations: list[Instance]) -> Point:
    """The point itself is not changed. Raises Unmet."""
    fixed: set[Cell] = set()
    held = held_names(list(dict.fromkeys(equation.term for equation in equations)))
    hard = False
    for equation in equations:
        probe = point.changed({})
        gaps = _gaps(probe, [equation])
        cells = probe.cells()
        point = probe
        if not all(map(_vanishes, gaps)):
            loose = [cell for cell in cells if cell not in fixed and cell[0].name not in held]
            moved = _directly(probe, equation, loose, gaps[0]) if len(gaps) == 1 else None
            point, hard = moved or probe, hard or moved is None
        fixed.update(cells)
    return _by_newton(point, equations, held) if hard else point


def held_names(terms: list[Term]) -> frozenset[str]:
    """An equation about f(x) is a fact about f, which no choice of x stands in for."""
    return frozenset().union(*[free_names(part) for part in subterms(*terms) if part.op == "call"])


def _gaps(point: Point, equations: list[Instance], *tapes: Tape) -> list[Number]:
    frame = point.frame(Precise(SOLVING_BITS))
    frame.run.tapes += tapes
    try:
        return [gap for equation in equations for gap in equation.gaps(frame)]
    except NoValue:
        raise Unmet(1e6) from None
    finally:
        point.space.work += frame.run.steps


def _vanishes(gap: Number) -> bool:
    return gap.holds_zero() and gap.width() < -TRUSTED_BITS // 2 if type(gap) is Interval else bool(gap == 0)


def _exact(x: Number) -> Number:
    """A rational wherever the number is one."""
    if type(x) is Interval and x.low == x.high:
        return x.ends()[0]
    if type(x) is float and not math.isfinite(x):
        raise Unmet
    return x if type(x) is Interval else Fraction(x)


def _directly(point: Point, equation: Instance, loose: list[Cell], gap: Number) -> Point | None:
    """Solve along a line on which the equation is linear: scaling a whole family, or moving one number."""
    arithmetic = Precise(SOLVING_BITS)
    for direction in _directions(point, loose):
        try:
            start = {cell: _exact(point.number(cell)) for cell in direction}
            here = (
                _exact(gap)
                if type(gap) is not Interval
                else _exact(_gaps(point.with_cells(start), [equation])[0])
            )
            there = _gaps(
                point.with_cells({c: start[c] + step for c, step in direction.items()}), [equation]
            )[0]
            reach = arithmetic.divide(here, here - _exact(there))
            ends = {cell: start[cell] + reach * step for cell, step in direction.items()}
            if all(point.admits(cell, x) for cell, x in ends.items()):
                moved = point.with_cells({c: x if type(x) is Interval else tidy(x) for c, x in ends.items()})
                if _vanishes(_gaps(moved, [equation])[0]):
                    return moved
        except NoValue:
            continue
    return None


def _directions(point: Point, loose: list[Cell]) -> Iterator[dict[Cell, Number]]:
    space = point.space
    real = [cell for cell in loose if not space.domain(cell[0].name).whole]
    if len(real) > 1 and all(space.domain(cell[0].name).low == 0 for cell in real):
        yield {cell: -_exact(point.number(cell)) * Fraction(1, 2) for cell in real}
    counts = [cell for cell in loose if space.roles.get(cell[0].name) in (Role.LIMIT, Role.SIZE)]
    others = [cell for cell in loose if cell not in counts]
    pivots = real or others + counts * all(not slot.indices and not slot.shape for slot, _ in others)
    for cell in point.random.sample(pivots, min(len(pivots), MAX_PIVOTS)):
        yield {cell: 1}


def _by_newton(point: Point, equations: list[Instance], held: frozenset[str]) -> Point:
    """Take the shortest step each time, measured so that a number near the end of its domain moves little."""
    point = point.changed({})
    _gaps(point, equations)
    domains = {cell: point.space.domain(cell[0].name) for cell in point.cells() if cell[0].name not in held}
    cells = [cell for cell, domain in domains.items() if not domain.whole and not domain.values]
    if not cells and point.functions:
        raise Unmet(math.inf)  # it is about an unspecified function, so no search can help
    if not cells:
        raise Unmet(1e3 + sum(abs(rough(gap)) for gap in _gaps(point, equations)))
    values = [rough(point.number(cell)) for cell in cells]
    start, least, idle = list(values), math.inf, 0
    try:
        for _ in range(MAX_NEWTON_STEPS):
            gaps, system = _linearised(point, equations, dict(zip(cells, values, strict=True)))
            step, residual = system.step(gaps), math.hypot(*gaps)
            least, idle = (residual, 0) if residual < _GAIN * least else (least, idle + 1)
            if idle > MAX_IDLE_STEPS:
                break
            if all(
                abs(move) <= _NEGLIGIBLE * (abs(x) + _NEGLIGIBLE)
                for x, move in zip(values, step, strict=True)
            ):
                _refuse_collapse(cells, start, values)
                return _refined(point, equations, dict(zip(cells, values, strict=True)), system)
            values = _stepped(point, cells, values, step)
    except Unmet:
        raise
    except NoValue:
        pass
    raise Unmet(1e3)


def _refuse_collapse(cells: list[Cell], start: list[float], values: list[float]) -> None:
    """A vector that has shrunk to 0 meets Av = λv, and says nothing about it."""
    alive = {
        slot for (slot, _), old, new in zip(cells, start, values, strict=True) if abs(new) > 1e-7 * abs(old)
    }
    shaped = {slot for slot, _ in cells if slot.shape}
    if alive and shaped - alive:
        raise Unmet(1e3)


def _stepped(point: Point, cells: list[Cell], values: list[float], step: list[float]) -> list[float]:
    longest = max(abs(move) / (1 + abs(x)) for x, move in zip(values, step, strict=True))
    share = min(1.0, 2 / longest)
    for _ in range(MAX_NEWTON_STEPS):
        moved = [x + share * move for x, move in zip(values, step, strict=True)]
        if all(map(point.admits, cells, moved)):
            return moved
        share /= 2
    raise Unmet(1e3)


class _System:
    """Linear equations with their rows made orthonormal, for the shortest solution."""

    def __init__(self, rows: list[list[float]], scales: list[float]) -> None:
        if len(rows) ** 2 * len(scales) > MAX_ELIMINATION or not all(math.isfinite(sum(row)) for row in rows):
            raise Unmet(1e3)
        spend(len(rows) ** 2 * (len(scales) + 10) // 100)
        self.scales = scales
        self.basis: list[tuple[int, list[float], list[float], float]] = []
        for place, given in enumerate(rows):
            row = list(map(mul, given, scales))
            before, overlaps = math.hypot(*row), []
            for _, unit, _, _ in self.basis:
                overlaps.append(overlap := sum(map(mul, row, unit)))
                if overlap:
                    row = [x - overlap * u for x, u in zip(row, unit, strict=True)]
            if (length := math.hypot(*row)) > _NEGLIGIBLE * 100 * before:
                self.basis.append((place, [x / length for x in row], overlaps, length))

    def step(self, gaps: list[float]) -> list[float]:
        weights: list[float] = []
        step = [0.0] * len(self.scales)
        for place, unit, overlaps, length in self.basis:
            weights.append((-gaps[place] - sum(map(mul, overlaps, weights))) / length)
            step = [x + weights[-1] * u for x, u in zip(step, unit, strict=True)]
        if not math.isfinite(sum(step)):
            raise Unmet(1e3)
        return list(map(mul, step, self.scales))


def _linearised(
    point: Point, equations: list[Instance], values: dict[Cell, float]
) -> tuple[list[float], _System]:
    tape = Tape(0)
    frame = point.with_cells({cell: tape.leaf() + x for cell, x in values.items()}).frame(FLOATS)
    frame.run.tapes.append(tape)
    gaps = [gap for equation in equations for gap in equation.gaps(frame)]
    scales = []
    for (slot, _), x in values.items():
        domain = point.space.domain(slot.name)
        room = [abs(x - rough(end)) for end in (domain.low, domain.high) if end is not None]
        scales.append(min([1 + abs(x), *room]))
    return list(map(rough, gaps)), _System([list(map(rough, tape.slopes(gap))) for gap in gaps], scales)


def _refined(point: Point, equations: list[Instance], start: dict[Cell, float], system: _System) -> Point:
    """Polish a float solution, and widen it into intervals that hold the true one."""
    values = [interval(x, SOLVING_BITS) for x in start.values()]
    for _ in range(MAX_NEWTON_STEPS // 2):
        gaps = _gaps(point.with_cells(dict(zip(start, values, strict=True))), equations)
        if all(_vanishes(gap) or (magnitude(gap) or 0) < -TRUSTED_BITS - 40 for gap in gaps):
            boxes = [x.widened((1 + abs(x)) * Fraction(1, 2**TRUSTED_BITS)) for x in values]
            return point.with_cells(dict(zip(start, boxes, strict=True)))
        step = system.step(list(map(rough, gaps)))
        if not any(step):
            break
        values = [(x + move).middle() for x, move in zip(values, step, strict=True)]
    raise Unmet(1e3)
