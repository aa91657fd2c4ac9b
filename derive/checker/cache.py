"""Checks documents again and again, and does only the work that an edit has changed."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from derive.checker.discovery import Found
from derive.checker.judgements import Judging
from derive.checker.results import Report, Task
from derive.checker.rewalking import Rewalker
from derive.checker.running import Outcome, check_all, check_task

MAX_DOCUMENTS = 64


class Cache:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._documents: OrderedDict[str, Rewalker] = OrderedDict()
        self.read = 0  # links that had to be read under their facts
        self.decided = 0  # and of those, the ones for which an engine had to work

    def check(self, found: Found, is_stale: Callable[[], bool] = lambda: False) -> Report:
        """As `check_all`. It raises `Cancelled` at the first link after `is_stale()`, and keeps its work."""
        return check_all(found, check=partial(self._check, is_stale))

    def forget(self, path: str) -> None:
        self._documents.pop(path, None)

    def __len__(self) -> int:
        return sum(len(kept.judgements.entries) for kept in self._documents.values())

    @contextmanager
    def judging(self, path: str, is_stale: Callable[[], bool] = lambda: False) -> Iterator[Judging]:
        """What stands in for `judge` while that document is walked."""
        kept = self._documents[path] = self._documents.pop(path, Rewalker())
        if len(self._documents) > MAX_DOCUMENTS:
            self._documents.popitem(last=False)
        judging = Judging(kept.judgements, is_stale)
        try:
            yield judging
        finally:
            kept.judgements.entries.trim(len(judging.links))
            self.read, self.decided = self.read + judging.read, self.decided + judging.decided

    def _check(self, is_stale: Callable[[], bool], task: Task) -> Outcome:
        with self.judging(task.path, is_stale) as judging:
            return check_task(task, partial(self._documents[task.path].check, judging))
