"""One version of an open document, checked as `derive check` would check it once it is saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from derive.checker.baseline import set_aside
from derive.checker.cache import Cache
from derive.checker.discovery import Finder, Found
from derive.checker.results import CheckedFile, Result
from derive.source import Span

# For a buffer that is no file. Any other language is read as Markdown.
_SUFFIXES = {"latex": ".tex", "tex": ".tex", "python": ".py", "rst": ".rst", "restructuredtext": ".rst"}


@dataclass(frozen=True)
class Buffer:
    uri: str
    version: int
    text: str
    language: str
    codec: PositionCodec  # UTF-16, unless the editor prefers another

    @property
    def path(self) -> str:
        return to_fs_path(self.uri) or self.uri + _SUFFIXES.get(self.language, ".md")

    def found(self) -> Found:
        """The configuration is read afresh. A file that it excludes has no task."""
        finder = Finder()
        if to_fs_path(self.uri):
            finder.add_file(Path(self.path))
        else:
            finder.add_content(self.path, self.text)
        tasks = [replace(task, edited=self.text, explain=True) for task in finder.found.tasks]
        return Found(tasks, finder.found.errors)


@dataclass(frozen=True)
class Revision:
    buffer: Buffer
    file: CheckedFile
    findings: tuple[Result, ...]  # without those in the baseline

    def position(self, offset: int) -> lsp.Position:
        source = self.file.source
        line, column, _ = source.place(offset)
        return lsp.Position(
            line - 1, self.buffer.codec.client_num_units(source.text[offset - column + 1 : offset])
        )

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def touches(self, span: Span, selection: lsp.Range) -> bool:
        return self.position(span.start) <= selection.end and selection.start <= self.position(span.end)


def check(
    buffer: Buffer, cache: Cache, is_stale: Callable[[], bool]
) -> tuple[Revision | None, tuple[str, ...]]:
    """With the errors that `derive check` would print."""
    whole = cache.check(buffer.found(), is_stale)
    new = set_aside(whole)
    findings = tuple(result for result in new.results if result.is_finding())
    return Revision(buffer, whole.files[0], findings) if whole.files else None, new.errors
