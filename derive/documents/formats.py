"""Which reader a file gets."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath

from derive.documents.draft import Context
from derive.documents.model import DocumentError, Piece
from derive.source import Text

FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".qmd", ".rmd", ".myst"), "markdown"),
    **dict.fromkeys((".tex", ".ltx"), "tex"),
    ".txt": "text",
    ".rst": "rst",
    ".ipynb": "notebook",
    ".py": "python",
}
# Each markup's module, imported when it is needed.
READERS = {
    "markdown": "markdown",
    "text": "plain",
    "tex": "tex",
    "rst": "rst",
    "notebook": "notebook",
    "python": "docstrings",
}


def markup_of(name: str) -> str:
    return FORMATS.get(PurePath(name).suffix.lower(), "markdown")


def reader_of(markup: str) -> Callable[[Text, Context], list[Piece]]:
    if markup not in READERS:
        raise DocumentError(f"unknown markup {markup!r}; choose from {', '.join(READERS)}")
    read: Callable[[Text, Context], list[Piece]] = import_module(f"derive.documents.{READERS[markup]}").read
    return read
