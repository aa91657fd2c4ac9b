"""`derive.docs`."""

from __future__ import annotations

import os
from importlib import import_module

from derive.checker.discovery import Finder
from derive.documents.model import DocumentError
from derive.report.pages import FORMATS
from derive.sheets.filling import fill
from derive.terms.stack import deep_stack


@deep_stack
def docs(
    path: str | os.PathLike[str],
    *,
    format: str = "markdown",
    questions: bool = False,
    encoding: str = "utf-8",
) -> str:
    """What `derive docs` prints for a file or a folder. With `questions`, the holes are left open.

    Raises ValueError for an unknown format, or a file that cannot be read.
    """
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    finder = Finder(encoding)
    finder.add_path(path)
    if finder.found.errors or not finder.found.tasks:
        raise ValueError("\n".join(finder.found.errors) or "no documents were found")
    try:
        sheets = [fill(task, questions=questions) for task in finder.found.tasks]
        page: str = import_module(f"derive.report.pages.{format}").render(sheets)
    except DocumentError as error:
        raise ValueError(str(error)) from None
    return page
