"""Room on Python's stack for the deepest term, and rarer collections, for no longer than they are needed."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import ParamSpec, TypeVar

from derive.terms.term import MAX_DEPTH, Term, TooDeep

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# Walks over a term take a few frames for each of its levels. Pure Python frames cost no C stack.
RECURSION_LIMIT = 10 * MAX_DEPTH
# For walks that recurse through C, as with a generator or `__call__`, and would overflow its stack.
MAX_NATIVE_DEPTH = 1200
# Terms hold no cycles. At Python's default of 700, collecting takes a fifth of a check's time.
ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000
# CPython maps and unmaps a 16 KB chunk of its frame stack at each call across a chunk's end (its gh-142183).
# A frame of this many slots gets a chunk with as much room again, which saves up to a fifth of a check.
FRAME_SLOTS = 1 << 15


def shallow(term: Term) -> Term:
    if term.depth > MAX_NATIVE_DEPTH:
        raise TooDeep
    return term


class _DeepStack:
    """All threads share the limit, so the last to leave puts it back. Hypothesis warns if nobody does."""

    def __init__(self) -> None:
        self._lock, self._users, self._before = Lock(), 0, 0
        self._threshold = 0

    def __call__(self, job: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
        def with_room(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
            with self:
                return job(*args, **kwargs)

        with_room.__code__ = with_room.__code__.replace(co_stacksize=FRAME_SLOTS)
        return wraps(job)(with_room)

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._before, RECURSION_LIMIT))
                self._threshold = gc.get_threshold()[0]  # 0 switches collection off
                gc.set_threshold(self._threshold and max(self._threshold, ALLOCATIONS_BETWEEN_COLLECTIONS))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                sys.setrecursionlimit(self._before)
                gc.set_threshold(self._threshold)


deep_stack = _DeepStack()
