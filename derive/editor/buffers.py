"""What an editor has open: a file's text, or the cells of a notebook, with positions as it counts them."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from derive.checker.discovery import Finder, Found
from derive.source import Source, Span

BOM = "\ufeff"
# For a buffer that is no file. Any other language is read as Markdown.
_SUFFIXES = {"latex": ".tex", "tex": ".tex", "python": ".py", "rst": ".rst", "restructuredtext": ".rst"}


@dataclass(frozen=True)
class Pane:
    """One text that the editor shows."""

    uri: str
    version: int
    text: str
    language: str
    codec: PositionCodec  # UTF-16, unless the editor prefers another

    @cached_property
    def source(self) -> Source:
        return Source(self.uri, self.text)

    def position(self, index: int) -> lsp.Position:
        line, column, _ = self.source.place(index)
        return lsp.Position(line - 1, self.codec.client_num_units(self.text[index - column + 1 : index]))

    def index(self, position: lsp.Position) -> int:
        """A position past the end of its line stands for that end."""
        if position.line >= len(self.source.line_starts):
            return len(self.text)
        widths = map(self.codec.client_num_units, self.source.line(position.line + 1))
        within = sum(end <= position.character for end in accumulate(widths))
        return self.source.line_starts[position.line] + within

    def after(self, changes: Iterable[lsp.TextDocumentContentChangeEvent], version: int) -> Pane:
        pane = self
        for change in changes:
            text = change.text
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                start, end = pane.index(change.range.start), pane.index(change.range.end)
                text = pane.text[:start] + text + pane.text[end:]
            pane = replace(pane, text=text, version=version)
        return pane


@dataclass(frozen=True)
class Buffer:
    """A document as it would be saved."""

    uri: str
    panes: Sequence[Pane]
    is_notebook: bool = False

    @property
    def path(self) -> str:
        suffix = ".ipynb" if self.is_notebook else _SUFFIXES.get(self.panes[0].language, ".md")
        return to_fs_path(self.uri) or self.uri + suffix

    @property
    def text(self) -> str:
        return self._saved[0]

    @cached_property
    def _saved(self) -> tuple[str, list[Sequence[int]]]:
        """With the offset there of each character of each pane, and of the pane's end."""
        if self.is_notebook:
            return _as_notebook(self.panes)
        whole = self.panes[0].text
        text = whole.removeprefix(BOM)
        return text, [range(len(text) - len(whole), len(text) + 1)]

    def found(self) -> Found:
        """The configuration is read afresh. A file that it excludes has no task."""
        finder = Finder()
        if to_fs_path(self.uri):
            finder.add_file(Path(self.path))
        else:
            finder.add_content(self.path, self.text)
        tasks = [replace(task, edited=self.text, explain=True) for task in finder.found.tasks]
        return Found(tasks, finder.found.errors)

    def locate(self, span: Span) -> tuple[Pane, lsp.Range]:
        """In the pane where it starts."""
        number = bisect_left(self._saved[1], span.start, key=lambda offsets: offsets[-1])
        pane, offsets = self.panes[number], self._saved[1][number]
        start, end = (pane.position(min(bisect_left(offsets, at), len(pane.text))) for at in span)
        return pane, lsp.Range(start, end)

    def span(self, uri: str, start: lsp.Position, end: lsp.Position) -> Span:
        pane, offsets = next(
            pair for pair in zip(self.panes, self._saved[1], strict=True) if pair[0].uri == uri
        )
        return Span(offsets[pane.index(start)], offsets[pane.index(end)])

    def as_typed(self, saved: str) -> str:
        return "".join(json.loads(f'["{saved}"]')) if self.is_notebook else saved


def _as_notebook(cells: Sequence[Pane]) -> tuple[str, list[Sequence[int]]]:
    """With a string for each line, as Jupyter saves it: a baseline knows a finding by its saved text."""
    parts, offsets = ['{"cells": ['], list[Sequence[int]]()
    size = len(parts[0])
    for cell in cells:
        kind = "markdown" if cell.language == "markdown" else "code"
        opening = "," * bool(offsets) + f'\n{{"cell_type": "{kind}", "source": [\n"'
        chars = [json.dumps(char, ensure_ascii=False)[1:-1] + '",\n"' * (char == "\n") for char in cell.text]
        offsets.append(list(accumulate(map(len, chars), initial=size + len(opening))))
        parts.append(opening + "".join(chars) + '"\n]}')
        size += len(parts[-1])
    return "".join(parts) + "]}", offsets
