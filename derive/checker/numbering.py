"""Numbers for lines and sentences that an edit elsewhere does not change.

Facts say where they were stated and where they end. The readers only ask which of two such numbers comes
first, so any rising numbers give the same verdicts.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import eq

# The first number, which is longer than any that a text gives for a line, and the room after each.
FIRST, ROOM = 10**14, 2**30
# Of that room, what an inserted item takes at most, since more will follow it.
STEP = 2**16
# So that "just after a line" is before the next one.
LEAST_STEP = 2


class Numbering:
    def __init__(self) -> None:
        self._items: Sequence[str] = ()
        self._numbers: list[int] = []

    def of(self, items: Sequence[str]) -> list[int]:
        """Rising numbers. An item keeps its number from the last call, also if it was edited in place."""
        old, both = self._numbers, min(len(items), len(self._items))
        before = _leading(map(eq, items, self._items))
        after = min(_leading(map(eq, reversed(items), reversed(self._items))), both - before)
        head, tail, added = old[: both - after], old[len(old) - after :], len(items) - both
        low = head[-1] if head else FIRST
        step = min(STEP, (tail[0] - low) // (added + 1)) if tail else ROOM
        numbers = [*head, *(low + step * (n + 1) for n in range(added)), *tail]
        if added and step < LEAST_STEP:
            numbers = [FIRST + ROOM * (n + 1) for n in range(len(items))]
        self._items, self._numbers = items, numbers
        return numbers


def _leading(matches: Iterable[bool]) -> int:
    return [*matches, False].index(False)
