"""Marks the costly questions that the policy puts to the engines, so that a cache can answer them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Answerer = Callable[["partial[Any]"], object]

_ANSWERER: ContextVar[Answerer | None] = ContextVar("answerer", default=None)


def question(engine: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Nobody may change its answer, which rests on its arguments, the meter and earlier questions alone."""

    @wraps(engine)
    def asked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if (answerer := _ANSWERER.get()) is None:
            return engine(*args, **kwargs)
        with answered_by(None):  # what one engine asks of another is part of its answer
            return cast(Answer, answerer(partial(engine, *args, **kwargs)))

    return asked


@contextmanager
def answered_by(answerer: Answerer | None) -> Iterator[None]:
    token = _ANSWERER.set(answerer)
    try:
        yield
    finally:
        _ANSWERER.reset(token)
