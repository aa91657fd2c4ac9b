"""Counts the work done for one link, in steps of a few microseconds. Both back ends charge the same meter."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar


class Exhausted(Exception):
    """The work has run out. That says nothing of a claim or of a point, so no search may pass over it."""


class Meter:
    __slots__ = ("cut_short", "limit", "spent")

    def __init__(self, limit: float = math.inf) -> None:
        self.limit, self.spent = limit, 0
        self.cut_short = False  # whether a check was given up that might have excused a failure

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise Exhausted


_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


def meter() -> Meter:
    """The meter of the link at hand. Outside a link, each call has only its own limits."""
    return _METER.get() or Meter()


def spend(steps: int) -> None:
    if steps and (current := _METER.get()):
        current.spend(steps)


@contextmanager
def metered(limit: float) -> Iterator[Meter]:
    token = _METER.set(fresh := Meter(limit))
    try:
        yield fresh
    finally:
        _METER.reset(token)


def counting() -> AbstractContextManager[Meter]:
    """A meter that adds up the work of a block, inside a link or not."""
    current = _METER.get()
    return nullcontext(current) if current else metered(math.inf)


@contextmanager
def share(steps: float) -> Iterator[None]:
    """Lets the block spend at most this much of what is left."""
    current = meter()
    whole = current.limit
    current.limit = min(whole, current.spent + steps)
    try:
        yield
    finally:
        current.limit = whole
