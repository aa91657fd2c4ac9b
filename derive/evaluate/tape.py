"""Reverse-mode differentiation over any kind of number. Tapes nest, which gives derivatives of any order."""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any

from derive.terms.work import spend


class Tape:
    """One derivative being taken. One that starts later has a higher level, and wraps the others' numbers."""

    __slots__ = ("leaves", "length", "level")

    def __init__(self, level: int) -> None:
        self.level = level
        self.length = 0
        self.leaves: list[Traced] = []

    def leaf(self) -> Traced:
        """A nudge of size 0, to be added to a variable."""
        self.leaves.append(Traced(0, self, ()))
        return self.leaves[-1]

    def owns(self, number: Any) -> bool:
        return type(number) is Traced and number.tape is self

    def value(self, number: Any) -> Any:
        return number.value if self.owns(number) else number

    def slopes(self, result: Any) -> list[Any]:
        """The derivative of a result by each leaf."""
        if not self.owns(result):
            return [0] * len(self.leaves)
        totals: dict[Traced, Any] = {result: 1}
        waiting = [(-result.place, result)]
        while waiting:
            node = heappop(waiting)[1]
            total = totals[node]
            for source, slope in node.sources:
                share = total if slope is _UNIT else total * slope
                if source in totals:
                    totals[source] += share
                else:
                    totals[source] = share
                    heappush(waiting, (-source.place, source))
        spend(len(totals) // 4 + len(self.leaves) // 64)
        return [totals.get(leaf, 0) for leaf in self.leaves]


_UNIT = 1


class Traced:
    """A value with the slope by each number that it was made from."""

    __slots__ = ("place", "sources", "tape", "value")

    def __init__(self, value: Any, tape: Tape, sources: Sequence[tuple[Traced, Any]]) -> None:
        self.value, self.tape, self.sources = value, tape, sources
        self.place = tape.length = tape.length + 1

    def then(self, value: Any, slope: Any) -> Traced:
        """A function of this number, given its value and slope."""
        return Traced(value, self.tape, ((self, slope),))

    def __neg__(self) -> Traced:
        return self.then(-self.value, -1)

    def __add__(self, other: Any) -> Traced:
        if type(other) is Traced:
            if other.tape is self.tape:
                return Traced(self.value + other.value, self.tape, ((self, _UNIT), (other, _UNIT)))
            if other.tape.level > self.tape.level:
                return other + self
        return Traced(self.value + other, self.tape, ((self, _UNIT),))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Traced:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> Traced:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Traced:
        if type(other) is Traced:
            if other.tape is self.tape:
                return Traced(self.value * other.value, self.tape, ((self, other.value), (other, self.value)))
            if other.tape.level > self.tape.level:
                return other * self
        return Traced(self.value * other, self.tape, ((self, other),))

    __rmul__ = __mul__

    def __float__(self) -> float:
        return float(self.value)


def plain(number: Any) -> Any:
    while type(number) is Traced:
        number = number.value
    return number
