"""What a document keeps from its latest versions."""

from __future__ import annotations

from collections import OrderedDict
from typing import Generic, TypeVar

Value = TypeVar("Value")

# Entries for each that is needed. The spare ones make it cheap to undo an edit, or to close a bracket.
VERSIONS = 3


class Recent(Generic[Value]):
    def __init__(self) -> None:
        self._entries: OrderedDict[bytes, Value] = OrderedDict()
        self._most_needed = 0

    def get(self, key: bytes) -> Value | None:
        if key in self._entries:
            self._entries.move_to_end(key)
        return self._entries.get(key)

    def __setitem__(self, key: bytes, value: Value) -> None:
        self._entries[key] = value
        self._entries.move_to_end(key)

    def __len__(self) -> int:
        return len(self._entries)

    def trim(self, needed: int) -> None:
        """Drops those that were used longest ago."""
        self._most_needed = max(self._most_needed, needed)
        while len(self._entries) > VERSIONS * self._most_needed:
            self._entries.popitem(last=False)
