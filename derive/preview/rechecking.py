"""Checks the same documents again and again, with the report that `derive check` would give."""

from __future__ import annotations

from contextlib import suppress
from uuid import uuid4

from derive.checker.baseline import set_aside
from derive.checker.cache import Cache
from derive.checker.discovery import Found
from derive.checker.results import CheckedFile, Report, Task
from derive.checker.running import check_all, read_task
from derive.documents.model import Document
from derive.documents.runs import part_of

# With more changed documents than this, as at the start, every core helps more than the cache would.
MOST_FOR_THE_CACHE = 8


class Rechecker:
    """A document that reads as before keeps its results. In the others, the cache keeps what it can."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs, self._cache = jobs, Cache()
        self._files: dict[str, CheckedFile] = {}
        self._documents: dict[str, Document] = {}

    def check(self, found: Found) -> Report:
        documents = _read(found)
        tasks = [task for task in found.tasks if not self._is_as_before(task, documents.get(task.path))]
        changed = Found(tasks, found.errors)
        new = (
            self._cache.check(changed) if len(tasks) <= MOST_FOR_THE_CACHE else check_all(changed, self._jobs)
        )
        for task in tasks:
            self._files.pop(task.path, None)
        files = self._files | {file.task.path: file for file in new.files}
        self._files = {task.path: files[task.path] for task in found.tasks if task.path in files}
        self._documents = documents
        return set_aside(Report(tuple(self._files.values()), new.errors))

    def _is_as_before(self, task: Task, document: Document | None) -> bool:
        """Its macros are expanded, so a change to them in another file shows too."""
        if not document or not (file := self._files.get(task.path)):
            return False
        return (task, document.source, document) == (file.task, file.source, self._documents.get(task.path))


def _read(found: Found) -> dict[str, Document]:
    documents = {}
    with part_of(uuid4()):
        for task in found.tasks:
            with suppress(Exception):  # checking it says why
                documents[task.path] = read_task(task)
    return documents
