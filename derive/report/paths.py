"""File names as git and code hosts know them."""

from __future__ import annotations

import os
from pathlib import Path

from derive.checker.results import Task


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


def in_repository(task: Task) -> Path:
    """From the root of the current repository, or else of the file's own, or else from the current folder."""
    if task.content is not None:
        return Path(task.path)
    here, file = Path.cwd(), Path(task.path).resolve()
    roots = (repository_of(here), repository_of(file), here)
    return next(
        (file.relative_to(root) for root in roots if root and file.is_relative_to(root)), Path(task.path)
    )
