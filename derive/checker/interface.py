"""`derive.check` and `derive.check_text`."""

from __future__ import annotations

import os

from derive.checker.baseline import set_aside
from derive.checker.discovery import Finder, Found
from derive.checker.results import Report, Task
from derive.checker.running import check_all


def check(*paths: str | os.PathLike[str], encoding: str = "utf-8", jobs: int = 1) -> Report:
    """Check files and folders as `derive check` does, with their configuration and baseline.

    With no path, the current folder. A file that cannot be read is named in `errors`, and the report
    is then not `ok`. Everything runs in this process unless `jobs` is above 1.
    """
    if jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    finder = Finder(encoding)
    for path in paths or (".",):
        finder.add_path(path)
    return set_aside(check_all(finder.found, jobs))


def check_text(notes: object) -> Report:
    """Check text in the notation of a document, or a SymPy relation. No configuration is read."""
    return check_all(Found([Task("<text>", _as_text(notes))]))


def _as_text(notes: object) -> str:
    if isinstance(notes, str):
        return notes
    import sympy

    if not isinstance(notes, sympy.Basic):
        raise TypeError(f"notes must be text or a SymPy expression, not {type(notes).__name__}")
    return f"${sympy.latex(notes, ln_notation=True)}$"
