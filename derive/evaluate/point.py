"""A point: values for the free symbols, each drawn when it is first read."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random

from derive.evaluate.arithmetic import Arithmetic, Number
from derive.evaluate.draws import Style, draw, within
from derive.evaluate.evaluator import start_run
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Frame, Key, Slot
from derive.evaluate.matrices import Value, entries, like, tabulated
from derive.evaluate.smooth import SIMPLE_FORMS, stand_in
from derive.evaluate.space import Role, Space
from derive.evaluate.structure import structured
from derive.terms.term import Term
from derive.terms.work import spend

# One number of a point: a slot and a place among its entries.
Cell = tuple[Slot, int]


class Point:
    def __init__(self, space: Space, style: Style, random: Random, variety: int = len(SIMPLE_FORMS)) -> None:
        self.space, self.style, self.random = space, style, random
        self.variety = variety  # which functions stand for the unspecified ones
        self.values: dict[Slot, Value] = {}
        self.ordinals: dict[tuple[str, int], int] = {}
        self.used: dict[Slot, None] = {}  # what has been read since this point was made, in order
        self.functions: dict[tuple[str, int, int], Term] = {}
        self._turn = 0

    def changed(self, values: Mapping[Slot, Value]) -> Point:
        spend(len(self.values) // 256)
        point = Point(self.space, self.style, self.random, self.variety)
        point.values, point.ordinals = {**self.values, **values}, self.ordinals
        return point

    def with_cells(self, numbers: Mapping[Cell, Number]) -> Point:
        changes: dict[Slot, list[Number]] = {}
        for (slot, place), number in numbers.items():
            if slot not in changes:
                changes[slot] = list(entries(self.values[slot]))
                spend(len(changes[slot]) // 256)
            changes[slot][place] = number
        spend(len(numbers) // 4)
        return self.changed({slot: like(self.values[slot], new) for slot, new in changes.items()})

    def with_value(self, symbol: Term, value: Number) -> Point:
        return self.changed({self.slot(symbol): value})

    def slot(self, symbol: Term) -> Slot:
        frame = self.frame(FLOATS)
        return Slot(*frame.key(symbol), frame.shape(symbol))

    def frame(self, arithmetic: Arithmetic) -> Frame:
        return start_run(self, arithmetic).frame()

    def shown(self) -> dict[str, str]:
        """The values that have been read, as a reader would write them."""
        from derive.evaluate.display import shown  # it loads the printer, which few claims need

        return shown({slot: self.values[slot] for slot in self.used}, self.functions)

    def cells(self) -> list[Cell]:
        """The numbers that have been read and can be changed one at a time."""
        loose = [slot for slot in self.used if not self.is_structured(slot)]
        cells = [(slot, place) for slot in loose for place in range(len(entries(self.values[slot])))]
        spend(len(cells) // 16)
        return cells

    def number(self, cell: Cell) -> Number:
        return entries(self.values[cell[0]])[cell[1]]

    def admits(self, cell: Cell, number: Number) -> bool:
        return within(number, self.space.domain(cell[0].name))

    def is_structured(self, slot: Slot) -> bool:
        return bool(slot.shape and self.space.assumptions.properties.get(slot.name))

    def read(self, key: Key, shape: tuple[int, ...]) -> Value:
        slot = Slot(key[0], key[1], shape)
        value = self.values.get(slot)
        if value is None:
            value = self.values[slot] = self.drawn(slot, self.style)
        self.used[slot] = None
        return value

    def drawn(self, slot: Slot, style: Style) -> Value:
        if not slot.shape:
            return self.draw(slot.name, style)
        if self.is_structured(slot):
            wanted, domain = self.space.assumptions.properties[slot.name], self.space.domain(slot.name)
            return structured(slot.shape, wanted, domain, lambda: self.draw(slot.name, style), self.random)
        spend(slot.shape[0] * slot.shape[1] // 4)
        return tabulated(slot.shape[0], slot.shape[1], lambda i, j: self.draw(slot.name, style))

    def draw(self, name: str, style: Style) -> Number:
        domain, role = self.space.domain(name), self.space.roles.get(name)
        if role is not None and role is not Role.COUNT:
            small = self.random.randint(1, 2) + (role is not Role.INDEX)
            if within(small, domain):
                return small
            style = Style.POSITIVE
        self._turn += 1
        return draw(domain, style, self.random, self._turn - 1)

    def function(self, name: str, place: int, count: int) -> Term:
        if (name, place, count) not in self.functions:
            ordinal = self.ordinals.setdefault((name, place), len(self.ordinals))
            domain, decays = self.space.domain(name), name in self.space.decaying
            self.functions[name, place, count] = stand_in(self.variety, ordinal, count, domain, decays)
        return self.functions[name, place, count]
