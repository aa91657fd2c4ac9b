"""The real roots of a term in one unknown, with the other symbols fixed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.draws import tidy, within
from derive.evaluate.equations import SOLVING_BITS, TRUSTED_BITS
from derive.evaluate.failures import NoValue
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import MAX_STEPS
from derive.evaluate.integrand import Program
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.kinks import bisected
from derive.evaluate.matrices import entries
from derive.evaluate.point import Cell, Point
from derive.evaluate.precise import Precise, magnitude
from derive.evaluate.tape import Tape
from derive.terms.build import sym
from derive.terms.domains import REAL, Domain
from derive.terms.term import Term
from derive.terms.walk import subterms
from derive.terms.work import spend

# A periodic term has no end of roots. These many, nearest to 0, are enough to show.
MAX_ROOTS = 12
# Whole numbers tried on each side of 0, besides those beside a real root.
_WHOLE_REACH = 40
# Newton's method doubles the digits at each step, and at a multiple root once its order is known.
_POLISHING_STEPS = 14
# Irrational, so that the grid misses the poles and kinks at round numbers.
_SKEW = 1 + math.pi / 1000
_FINE = [0.125 * k for k in range(1, 49)] + [6 + 0.5 * k for k in range(1, 29)]
_FINE += (
    [10 ** (k / 2) for k in range(-24, -2)]
    + [20 * 1.35**k for k in range(1, 16)]
    + [10 ** (k / 2) for k in range(7, 31)]
)
_COARSE = [1e-6, 1e-3, 0.1, 0.3, 0.6, 1, 1.5, 2, 3, 4, 6, 10, 30, 100, 1e3, 1e6]


class Root(NamedTuple):
    value: Fraction  # to about 90 digits, unless it is exact
    exact: bool
    point: Point  # with the unknown at the root, or in an interval that holds it


def roots(residual: Term, unknown: Term, point: Point, domain: Domain = REAL) -> list[Root]:
    """In increasing order. A residual that is 0 on a whole stretch has a few roots there."""
    try:
        slot = point.slot(unknown)
        point.read(slot[:2], slot.shape)
    except NoValue:
        return []
    return Line(residual, point, (slot, 0), domain).roots()


class Line:
    """The first entry of a term, as one number of a point varies."""

    def __init__(
        self, term: Term, point: Point, cell: Cell, domain: Domain, allowance: int = MAX_STEPS
    ) -> None:
        self.term, self.point, self.cell, self.domain = term, point.changed({}), cell, domain
        self.steps, self.allowance = 0, allowance
        self._heights: dict[float, float] = {}

    def at(self, x: Number) -> Point:
        return self.point.with_cells({self.cell: x})

    def height(self, x: float) -> float:
        """In floats; nan where there is no value, or no work is left."""
        if x not in self._heights:
            if self.steps > self.allowance:
                return math.nan
            if (height := self._quickly(x)) is not None:
                return self._heights.setdefault(x, height)
            point = self.at(x)
            frame = point.frame(FLOATS)
            try:
                self._heights[x] = rough(entries(frame.value(self.term))[0])
            except NoValue:
                self._heights[x] = math.nan
            self.point = point  # keeps what was drawn on the way
            self.steps += frame.run.steps + 5
        return self._heights[x]

    @cached_property
    def _program(self) -> Program | None:
        slot = self.cell[0]
        if slot.shape or self.term.shape or slot.indices:
            return None
        try:
            program = Program(self.point.frame(FLOATS), self.term, sym(slot.name), is_traced=False)
        except NoValue:
            return None
        return program if program.is_flat else None

    def _quickly(self, x: float) -> float | None:
        """None where only the tree can tell an overflow or a limit from a lack of value."""
        if self._program is None:
            return None
        self.steps += (steps := 1 + len(self._program.steps) // 4)
        spend(steps)
        try:
            return rough(self._program(float(x)))
        except (NoValue, ArithmeticError, ValueError):
            return None

    def roots(self) -> list[Root]:
        domain = self.domain
        if domain.values:
            return [self._root(x, True) for x in domain.values if self._vanishes(tidy(x))]
        guesses = sorted(set(self.guesses(fine=True)), key=abs)[: 4 * MAX_ROOTS]
        if domain.whole:
            near = [round(x) for x in guesses] + list(range(-_WHOLE_REACH, _WHOLE_REACH + 1))
            wholes = [x for x in sorted(set(near), key=abs) if within(x, domain) and self._vanishes(x)]
            return [self._root(x, True) for x in sorted(wholes[:MAX_ROOTS])]
        found: list[Root] = []
        for guess in guesses:
            if len(found) == MAX_ROOTS:
                break
            root = self._polished(guess)
            if (
                root
                and root.value in domain
                and all(abs(root.value - r.value) > abs(r.value) / 10**30 for r in found)
            ):
                found.append(root)
        return sorted(found, key=lambda root: root.value)

    def guesses(self, *, fine: bool) -> Iterator[float]:
        """Where floats see a change of sign, a dip towards 0, or the edge of the real values."""
        grid = self._grid(fine)
        for low, high in list(pairwise(grid)):
            if math.isnan(self.height(low)) != math.isnan(self.height(high)):
                ends = bisected(low, high, lambda x: math.isnan(self.height(x)))
                grid.append(edge := ends[math.isnan(self.height(low))])
                yield edge
        grid = sorted(set(grid))
        bottoms = []
        for before, middle, after in zip(grid, grid[1:], grid[2:], strict=False):
            left, centre, right = map(self.height, (before, middle, after))
            if left * centre > 0 < centre * right and 0.999999 * abs(left) > abs(centre) <= abs(right):
                bottom = self._lowest(before, after, math.copysign(1, centre))
                bottoms.append(bottom)
                if abs(self.height(bottom) / centre) < 1e-6:
                    yield bottom
        grid = sorted(grid + bottoms)
        zeros = [x for x in grid if self.height(x) == 0]
        yield from sorted(zeros, key=abs)[:MAX_ROOTS]
        signs = {x: math.copysign(1, h) for x in grid if (h := self.height(x)) and not math.isnan(h)}
        changes = [(a, b) for a, b in pairwise(grid) if signs.get(a, 0) * signs.get(b, 0) < 0]
        for low, high in sorted(changes, key=lambda pair: abs(pair[0]))[: 3 * MAX_ROOTS]:
            yield bisected(low, high, lambda x: self.height(x) > 0)[0]

    def _grid(self, fine: bool) -> list[float]:
        offsets = [x * _SKEW for x in (_FINE if fine else _COARSE)]
        grid = [0.0, *offsets, *[-x for x in offsets]]
        marks = [rough(part.number) for part in subterms(self.term) if part.op == "num"][: 12 if fine else 4]
        grid += [side * mark * scale for mark in marks for side in (1, -1) for scale in (0.999, 1.001)]
        ends = [rough(end) for end in (self.domain.low, self.domain.high) if end is not None]
        grid += ends + [end + side * x for end in ends for side in (1, -1) for x in (1e-12, *_COARSE[:7])]
        if len(ends) == 2:
            count = 40 if fine else 8
            grid += [ends[0] + (ends[1] - ends[0]) * k / (count * _SKEW) for k in range(1, count + 1)]
        span = Domain(self.domain.low, self.domain.high, self.domain.low_open, self.domain.high_open)
        return sorted({x for x in grid if (within(x, span) if ends else math.isfinite(x))})

    def _lowest(self, low: float, high: float, sign: float) -> float:
        """By golden sections."""
        share = (math.sqrt(5) - 1) / 2
        first, second = high - share * (high - low), low + share * (high - low)
        for _ in range(45):
            if sign * self.height(first) < sign * self.height(second):
                high, second, first = second, first, second - share * (second - low)
            else:
                low, first, second = first, second, first + share * (high - first)
        return first

    def _root(self, x: Number, exact: bool) -> Root:
        if exact:
            return Root(Fraction(x), True, self.at(tidy(x)))
        return Root(x.ends()[0], False, self.at(x.widened(abs(x) * Fraction(1, 2 ** (TRUSTED_BITS - 60)))))

    def _vanishes(self, x: Number) -> bool:
        arithmetic = Precise(2 * SOLVING_BITS)
        frame = self.at(x).frame(arithmetic)
        try:
            value = entries(frame.value(self.term))[0]
        except NoValue:
            return False
        if type(value) is not Interval:
            return bool(value == 0)
        is_sharp = value.width() < -TRUSTED_BITS // 2 and arithmetic.span < SOLVING_BITS
        return value.holds_zero() and (is_sharp or value.low == value.high)

    def _polished(self, guess: float) -> Root | None:
        """A short rational if one is a root, else the root that Newton's method settles on."""
        for reach, slack in ((1, 1e-3), (1000, 1e-6), (10**6, 1e-11)):
            simple = Fraction(guess).limit_denominator(reach)
            miss = abs(simple - guess) / max(abs(guess), slack**2)
            if miss <= slack and self._vanishes(tidy(simple)) and (miss < 1e-13 or not self._crosses(guess)):
                return self._root(simple, True)
        x = self._by_newton(guess)
        if x is None:
            return None
        simple = x.ends()[0].limit_denominator(10**30)
        if abs(simple - x.ends()[0]) <= abs(simple) / 10**75 and self._vanishes(tidy(simple)):
            return self._root(simple, True)
        return self._root(x, False)

    def _crosses(self, x: float) -> bool:
        """Whether there is surely a root closer to x than floats can see."""
        try:
            sides = [
                self.at(x * scale).frame(Precise(200)).value(self.term) for scale in (1 - 1e-14, 1 + 1e-14)
            ]
            return Precise(200).sign(entries(sides[0])[0] * entries(sides[1])[0]) < 0
        except NoValue:
            return False

    def _by_newton(self, guess: float) -> Interval | None:
        bits = 3 * SOLVING_BITS
        x = interval(guess, bits)
        order, previous = 1, None
        for _ in range(_POLISHING_STEPS):
            arithmetic, tape = Precise(bits if order > 1 else SOLVING_BITS), Tape(0)
            frame = self.at(tape.leaf() + interval(x, arithmetic.bits)).frame(arithmetic)
            frame.run.tapes.append(tape)
            try:
                result = entries(frame.value(self.term))[0]
                if frame.run.estimated or type(tape.value(result)) is float:
                    return None
                step = interval(arithmetic.divide(tape.value(result), tape.slopes(result)[0]), bits)
            except NoValue:
                return None
            if step.size() < x.size() - TRUSTED_BITS:
                return x if previous is not None or magnitude(step) is None else None
            ratio = float(step) / previous if previous else 0.0
            if order == 1 and 0.45 < ratio < 0.9:  # at a root of order m, steps shrink by 1 - 1/m
                order = round(1 / (1 - ratio))
            x, previous = (x - order * step).middle(), float(step)
            if not abs(float(x) - guess) <= 1e-2 * abs(guess):
                return None
        return None
