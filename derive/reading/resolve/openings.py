"""The definitions that are being put in, one inside another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from derive.reading.scope import Definition
from derive.terms.term import Term


class Openings:
    """Counted, so that no question costs more at the end of a long chain."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[int | None, Term | None]]()

    def count(self, definition: Definition | None = None, head: Term | None = None) -> int:
        """How many are of this definition, at this head, or both."""
        return self._counts.get((id(definition) if definition else None, head), 0)

    @contextmanager
    def of(self, definition: Definition, head: Term) -> Iterator[None]:
        keys = (id(definition), head), (id(definition), None), (None, head)
        self._counts.update(keys)
        try:
            yield
        finally:
            self._counts.subtract(keys)
