"""Points that meet the assumptions, and a search for those at which the terms are real."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice, product
from random import Random

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.conditions import Instance, check, index_values, indices_read, instances
from derive.evaluate.draws import Style, tidy, within
from derive.evaluate.equations import solved
from derive.evaluate.failures import (
    Imprecise,
    NoConvergence,
    NoValue,
    OutOfRange,
    OverLimit,
    Unmet,
    Unsupported,
)
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Slot
from derive.evaluate.matrices import floats
from derive.evaluate.point import Cell, Point
from derive.evaluate.precise import Precise
from derive.evaluate.smooth import POSITIVE_VARIETIES, SIMPLE_FORMS
from derive.evaluate.space import Role, Space
from derive.terms.work import counting, spend

# Sizes and limits take these in turn, each starting at another place, so that they are unequal.
_LIMITS = (3, 2, 4, 1, 5, 7, 6)
_SIZES = (3, 2, 4, 5)
# A search raises a size or a limit no further than this above what the literals call for.
MAX_COUNT = 9
# A whole-number domain with more values than this is sampled, not listed.
MAX_LISTED = 40
# The work that all searches for one claim may do, and that one may do for each gain that it makes.
SEARCH_STEPS, STEPS_PER_GAIN = 30_000, 2_500
# Searching stops once this much work has found nothing. A search with more moves holds out longer.
FRUITLESS_STEPS, FRUITLESS_PER_MOVE = 2_000, 15
# Moves after which a search makes the unspecified functions positive.
_MOVES_OF_NUMBERS = 4
# Moves after which a search also tries other sizes and limits.
_PATIENCE = 150
# At these a discounted series ends within a few dozen terms.
_SMALL_DISCOUNTS = (0.02, 0.1)
_MOVES = [style for style in Style if style is not Style.ALTERNATING]


class Sampler:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.random = Random(hash(tuple([term.digest for term in space.terms])))
        self.steps = 0
        self.fruitless = 0  # the work of the searches and solvings that failed
        self.is_solvable = False  # whether a point has met the equations

    def fresh(self, style: Style, turn: int) -> Point:
        """A point within the domains. It may not meet the conditions yet."""
        point = Point(self.space, style, self.random, len(SIMPLE_FORMS) + turn % 16)
        if self.space.roles:
            point.values.update(self._counts(turn))
        for name in self.space.discounts:
            if within(small := self.random.uniform(*_SMALL_DISCOUNTS), self.space.domain(name)):
                point.values[Slot(name)] = small
        return point

    def _counts(self, turn: int) -> dict[Slot, Number]:
        names = [name for name in self.space.with_role(Role.SIZE, Role.LIMIT) if "#" not in name]
        if turn >= len(_LIMITS):
            self.random.shuffle(names)
        chosen: dict[Slot, Number] = {}
        for place, name in enumerate(names):
            domain = self.space.domain(name)
            cycle = _SIZES[: max(3, len(names), turn)] if self.space.roles[name] is Role.SIZE else _LIMITS
            shift = max(0, int(domain.low or 0) - min(cycle))
            options = [cycle[(turn + place + k) % len(cycle)] + shift for k in range(len(cycle))]
            options = [value for value in options if within(value, domain)]
            if options:
                chosen[Slot(name)] = next((v for v in options if v not in chosen.values()), options[0])
        return chosen

    def settled(self, point: Point) -> Point:
        """The point, moved onto the equations. Raises Unmet unless all the conditions then hold."""
        if not self.space.conditions:
            return point
        self.steps += 20 * len(self.space.conditions)
        wanted: list[Instance] = []
        read: list[int] = []
        for is_range in (True, False):  # ranges come first, since they settle how many instances there are
            group = [c for c in self.space.conditions if self.space.is_range(c.term) == is_range]
            if any(condition.indices for condition in group):
                read = indices_read(point)
            new = [instance for condition in group for instance in instances(point, condition, read)]
            self.steps += 5 * len(new)
            if equations := [instance for instance in new if instance.term.op == "eq"]:
                point = self._solved(point, equations)
            wanted += new
            if new:
                check(point, wanted, FLOATS if is_range else Precise(128))
        return point

    def _solved(self, point: Point, equations: list[Instance]) -> Point:
        if self.fruitless > 2 * FRUITLESS_STEPS and not self.is_solvable:
            raise Unmet(math.inf)
        self.steps += 20 * len(equations)
        with self._counted():
            point = solved(point, equations)
        self.is_solvable = True
        return point

    @contextmanager
    def _counted(self, tries: int = 0) -> Iterator[Callable[[int], bool]]:
        """Books the work of a block. It may ask for room to go on, and has more for each gain."""
        with counting() as meter:
            start, steps, fruitless = meter.spent, self.steps, self.fruitless
            room = min(FRUITLESS_STEPS + FRUITLESS_PER_MOVE * tries - fruitless, STEPS_PER_GAIN)
            try:
                yield lambda gains: meter.spent - start < min(room * (1 + gains), SEARCH_STEPS - steps)
            except NoValue as failure:
                is_hopeless = isinstance(failure, Unmet) and failure.shortfall == math.inf
                self.fruitless = fruitless + meter.spent - start + FRUITLESS_STEPS * is_hopeless
                raise
            else:
                self.fruitless = fruitless // 2 if tries else fruitless
            finally:
                self.steps = steps + meter.spent - start

    def searched(self, point: Point, tries: int) -> Point:
        """A point near this one where the conditions hold and floats find the terms real."""
        with self._counted(tries) as has_room:
            return self._search(point, tries, has_room)

    def _search(self, point: Point, tries: int, has_room: Callable[[int], bool]) -> Point:
        best, rank, failure = self._tried(point)
        gains = 0
        for attempt in range(tries):
            if failure is None or not has_room(gains) or not best.used:
                break
            if isinstance(failure, (OverLimit, NoConvergence, Unsupported)) or failure.shortfall == math.inf:
                break
            moved, resized = self.moved(best, self._suspects(best, failure, attempt))
            if attempt == _MOVES_OF_NUMBERS and best.functions:
                moved, resized = best.changed({}), False
                moved.variety += POSITIVE_VARIETIES
            candidate, new_rank, new_failure = self._tried(moved)
            # More terms take more steps before failing, which is no progress.
            if (new_rank[::2] > rank[::2]) if resized else (new_rank >= rank):
                gains += new_rank[:2] > rank[:2]
                best, rank, failure = candidate, new_rank, new_failure
        if failure is not None and not isinstance(failure, Imprecise):
            raise failure
        return best

    def _suspects(self, point: Point, failure: NoValue, attempt: int) -> list[Slot]:
        """Fewer terms make most conditions easier, and hide faults. So sizes move only if they must."""
        slots: list[Slot] = [slot for slot in failure.suspects if slot in point.values] or list(point.used)
        whole = [
            slot for slot in slots if self.space.roles.get(slot.name) in (Role.SIZE, Role.LIMIT, Role.INDEX)
        ]
        if isinstance(failure, OutOfRange):
            return whole or slots
        counts = [slot for slot in whole if self.space.roles[slot.name] is not Role.INDEX]
        others = [slot for slot in slots if slot not in counts]
        return slots if attempt > _PATIENCE or all(slot in whole for slot in others) else others

    def _tried(self, point: Point) -> tuple[Point, tuple[float, float, float], NoValue | None]:
        """A failure that kept its traceback would keep every value worked out, until a collection."""
        try:
            point = self.settled(point)
        except NoValue as failure:
            point.used.update(dict.fromkeys(point.values))
            return point, (0, 0, -failure.shortfall), failure.with_traceback(None)
        frame = point.frame(FLOATS)
        try:
            for term in self.space.terms:
                if any(map(math.isnan, floats(frame.value(term)))):
                    raise Imprecise
        except NoValue as failure:
            return point, (1, frame.run.steps, -failure.shortfall), failure.with_traceback(None)
        return point, (2, 0, 0), None

    def moved(self, point: Point, slots: list[Slot]) -> tuple[Point, bool]:
        """A random neighbour, and whether a size or a limit is what changed."""
        random = self.random
        spend(5)
        slot = random.choice(
            slots[-2:] if random.random() < 0.4 else slots
        )  # the last read is often at fault
        role = self.space.roles.get(slot.name)
        if role in (Role.SIZE, Role.LIMIT, Role.INDEX) and not slot.shape:
            return point.changed({slot: self._recounted(point, slot)}), role is not Role.INDEX
        style = random.choice(_MOVES)
        if point.is_structured(slot) or random.random() < 0.3:
            kin = [other for other in slots if other.name == slot.name or random.random() < 0.3]
            kin = [other for other in kin if other.name not in self.space.roles or other == slot]
            try:
                return point.changed({other: point.drawn(other, style) for other in kin}), False
            except NoValue:
                return point.changed({}), False
        cell = (slot, random.randrange(math.prod(slot.shape)))
        number = self._shifted(point, cell)
        return point.with_cells(
            {cell: number if point.admits(cell, number) else point.draw(slot.name, style)}
        ), False

    def _recounted(self, point: Point, slot: Slot) -> Number:
        role, random = self.space.roles[slot.name], self.random
        marks = [int(mark) for mark in self.space.landmarks if 0 < mark < 1000 and role is not Role.SIZE]
        options = [random.randint(0, MAX_COUNT), point.values[slot] + random.choice((-1, 1))]
        number = random.choice(options + [mark + random.randint(0, 3) for mark in marks[:2]])
        least = 2 if role is Role.SIZE else -MAX_COUNT
        fits = least <= number <= MAX_COUNT + max(marks, default=0)
        return number if fits and point.admits((slot, 0), number) else point.values[slot]

    def _shifted(self, point: Point, cell: Cell) -> Number:
        random = self.random
        x = rough(point.number(cell))
        jitter = random.gauss(0, 1) * 10 ** random.uniform(-3, 0.5)
        kind = random.randrange(5)
        if kind == 0 and self.space.landmarks:
            x = rough(random.choice(self.space.landmarks)) * random.choice((1, 1, -1)) + jitter
        elif kind == 1:
            x *= random.choice((-1, 0.1, 0.5, 2, 10, 1000))
        elif kind == 2:
            x = rough(point.number(random.choice(point.cells()))) + jitter
        else:
            x += jitter * (abs(x) if kind == 3 else 1)
        return round(x) if self.space.domain(cell[0].name).whole and math.isfinite(x) else x

    def variants(self, point: Point, most: int) -> Iterator[Point]:
        """The point at the other values of its free indices and of its finite domains."""
        options = {cell: values for cell in point.cells() if len(values := self._listed(point, cell)) > 1}
        if options:
            yield from islice(self._admitted(point, options, most), most)

    def _admitted(self, point: Point, options: dict[Cell, list[Number]], most: int) -> Iterator[Point]:
        lists = list(options.values())
        if math.prod(map(len, lists)) <= most:
            choices = list(product(*lists))
        else:  # the ends and the diagonal, then any
            places = [0, -1, *range(1, max(map(len, lists)))][:most]
            choices = [tuple(values[place % len(values)] for values in lists) for place in places]
            choices[2:2] = [
                tuple(values[-((k + side) % 2)] for k, values in enumerate(lists)) for side in (0, 1)
            ]
            choices += [tuple(map(self.random.choice, lists)) for _ in range(3 * most)]
        present = tuple(map(point.number, options))
        for choice in dict.fromkeys(choices):
            if choice != present:
                try:
                    yield self.settled(point.with_cells(dict(zip(options, choice, strict=True))))
                except NoValue:
                    continue

    def _listed(self, point: Point, cell: Cell) -> list[Number]:
        name = cell[0].name
        domain, role = self.space.domain(name), self.space.roles.get(name)
        if domain.values:
            return list(map(tidy, domain.values))
        if role is Role.INDEX:
            return self._in_own_range(point, cell[0])
        if role in (Role.SIZE, Role.LIMIT) or not domain.whole or domain.low is None or domain.high is None:
            return []
        return (
            list(range(int(domain.low), int(domain.high) + 1))
            if domain.high - domain.low < MAX_LISTED
            else []
        )

    def _in_own_range(self, point: Point, slot: Slot) -> list[Number]:
        values = index_values(point, slot.name)
        ranges = [Instance(term) for term in self.space.own_ranges(slot.name)]
        kept = []
        for value in values:
            try:
                check(point.changed({slot: value}), ranges, FLOATS)
            except Unmet:
                continue
            kept.append(value)
        return kept
