"""File names as git and code hosts know them."""

from __future__ import annotations

from pathlib import Path

from derive.checker.ignoring import repository_of
from derive.checker.results import Task


def in_repository(task: Task) -> Path:
    """From the root of the current repository, or else of the file's own, or else from the current folder."""
    if task.content is not None:
        return Path(task.path)
    here, file = Path.cwd(), Path(task.path).resolve()
    roots = (repository_of(here), repository_of(file), here)
    return next(
        (file.relative_to(root) for root in roots if root and file.is_relative_to(root)), Path(task.path)
    )
