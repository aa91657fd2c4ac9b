"""A run looks at a project's files once, however many of its chapters it reads."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_run: ContextVar[Hashable] = ContextVar("run", default=None)


@contextmanager
def part_of(run: Hashable) -> Iterator[None]:
    """Files are taken not to change between the readings that name the same `run`."""
    token = _run.set(run)
    try:
        yield
    finally:
        _run.reset(token)


@lru_cache(maxsize=1)
def _answers(run: Hashable) -> dict[Hashable, Any]:
    return {}


def once_a_run(look: Callable[[Path, str], Answer]) -> Callable[[Path, str], Answer]:
    """Outside a run, it looks every time."""

    @wraps(look)
    def remembered(path: Path, encoding: str) -> Answer:
        answers: dict[Hashable, Answer] = {} if _run.get() is None else _answers(_run.get())
        if (look, path, encoding) not in answers:
            answers[look, path, encoding] = look(path, encoding)
        return answers[look, path, encoding]

    return remembered
