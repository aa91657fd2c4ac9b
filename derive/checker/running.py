"""Checks tasks, in this process or in several, with the same report either way."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from derive.checker.discovery import Found
from derive.checker.results import CheckedFile, Report, Result, Task
from derive.documents import load
from derive.documents.model import Document, DocumentError
from derive.documents.runs import part_of

if TYPE_CHECKING:
    from derive.policy.judge import Judge

# Less text than this, beside the largest file, is checked sooner than workers can start.
BYTES_WORTH_A_POOL = 8_000

Outcome = CheckedFile | str  # or the line that says why it could not be checked
Checker = Callable[[Task, Document], Sequence[Result]]  # `results_in`, or a cache in front of it


def check_all(
    found: Found,
    jobs: int | None = 1,
    advance: Callable[[], None] = lambda: None,
    check: Callable[[Task], Outcome] | None = None,
    *,
    preload: bool = True,
) -> Report:
    """`jobs=None` uses every core. `advance` is called as each task ends.

    With `preload`, workers share one import of the engines. That is wasted if they need none.
    """
    outcomes: dict[int, Outcome] = {}
    for index, outcome in _outcomes(found.tasks, jobs or _cores(), check or check_task, preload):
        outcomes[index] = outcome
        advance()
    ordered = [outcomes[index] for index in sorted(outcomes)]
    return Report(
        tuple(outcome for outcome in ordered if isinstance(outcome, CheckedFile)),
        (*found.errors, *(outcome for outcome in ordered if isinstance(outcome, str))),
    )


def check_task(task: Task, checker: Checker | None = None) -> Outcome:
    try:
        return check_read(task, read_task(task), checker)
    except DocumentError as error:
        message = str(error)
        return message if message.startswith(f"{task.path}:") else f"{task.path}: {message}"
    except Exception as error:  # a fault of ours in one file must not cost the verdicts on the others
        return f"{task.path}: internal error, not checked: {type(error).__name__}: {error}"


def read_task(task: Task) -> Document:
    macros = task.settings.macros
    if task.content is None:
        return load.read_file(
            Path(task.path), encoding=task.encoding, macros=macros, name=task.path, edited=task.edited
        )
    if isinstance(task.content, bytes):
        return load.read_bytes(task.content, task.path, encoding=task.encoding, macros=macros)
    return load.read_text(task.content, task.path, macros=macros)


def results_in(task: Task, document: Document, judge: Judge | None = None) -> Sequence[Result]:
    from derive.checker.document import check_document

    return check_document(document, task.settings, judge, explain=task.explain)


def check_read(task: Task, document: Document, checker: Checker | None = None) -> CheckedFile:
    shown = (
        result
        for result in (checker or results_in)(task, document)
        if not any(span.start <= result.sign.start < span.end for span in document.silenced)
    )
    return CheckedFile(task, document.source, document.markup, tuple(sorted(shown, key=lambda r: r.sign)))


def _check_in_run(run: bytes, check: Callable[[Task], Outcome], task: Task) -> Outcome:
    with part_of(run):
        return check(task)


def _outcomes(
    tasks: Sequence[Task], jobs: int, check: Callable[[Task], Outcome], preload: bool
) -> Iterable[tuple[int, Outcome]]:
    sizes = [_size(task) for task in tasks]
    check = partial(_check_in_run, os.urandom(16), check)  # a name for this run that workers can be sent
    if jobs == 1 or sum(sizes) - max(sizes, default=0) < BYTES_WORTH_A_POOL:
        return enumerate(map(check, tasks))
    from derive.checker.workers import in_workers

    largest_first = sorted(enumerate(tasks), key=lambda numbered: -sizes[numbered[0]])
    return in_workers(check, dict(largest_first), jobs, preload=_import_core if preload else None, lost=_lost)


def _import_core() -> None:
    import_module("derive.checker.document")


def _lost(task: Task) -> Outcome:
    return f"{task.path}: not checked: its worker process died, perhaps for lack of memory"


def _size(task: Task) -> int:
    try:
        return os.path.getsize(task.path) if task.content is None else len(task.content)
    except OSError:
        return 0  # reading it will say why


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
