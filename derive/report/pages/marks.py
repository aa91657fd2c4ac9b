"""One character stands for each formula while the prose is parsed, so that no parser looks into maths."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from derive.documents.model import Document, DocumentError, Maths, flattened
from derive.report.pages.formulas import Formula, numbered
from derive.source import Span, Text

_FIRST, _LAST = 0xF0000, 0x10FFFF  # Unicode's planes for private use
MARK = re.compile(f"([{chr(_FIRST)}-{chr(_LAST)}])")
PADDING = "\ue000"  # keeps the width of a line, on which the tables and titles of reStructuredText rest


class Inset(NamedTuple):
    """A block of the caller's, for after the paragraph that holds an offset."""

    offset: int


class Sign(NamedTuple):
    """A sign in typed maths, which has no delimiters."""

    span: Span
    text: str


Item = Formula | Inset | Sign


class Marks:
    def __init__(self, document: Document, insets: Collection[int], signs: Collection[Span]) -> None:
        self.items: dict[str, Item] = {}
        self._formulas: dict[int, str] = {}  # the marks, by the identity of the piece
        edits: list[tuple[Span, str]] = []
        waiting, numbers = sorted(insets, reverse=True), count(1)
        for piece in flattened(document.pieces):
            if not isinstance(piece, Maths) or not len(piece.text):
                continue
            extent, marks = piece.extent or piece.text.span(), self._mark(numbered(piece, numbers))
            while waiting and waiting[-1] <= extent.end:
                mark = self._mark(Inset(at := waiting.pop()))
                if at > extent.start:
                    marks += mark
                else:
                    edits.append((Span(at, at), mark))
            self._formulas[id(piece)] = marks
            edits.append((extent, marks))
        edits += [(Span(at, at), self._mark(Inset(at))) for at in waiting]
        edits.sort(key=lambda edit: edit[0])
        starts = [span.start for span, _ in edits]
        for span in signs:
            place = bisect_right(starts, span.start)
            if not place or edits[place - 1][0].end <= span.start:
                edits.append((span, self._mark(Sign(span, document.source[span]))))
        self.edits = sorted(edits, key=lambda edit: edit[0])
        self._unused = {mark for _, mark in edits}

    def _mark(self, item: Item) -> str:
        if _FIRST + len(self.items) > _LAST:
            raise DocumentError(f"more than {_LAST - _FIRST:,} formulas are too many for one page")
        self.items[mark := chr(_FIRST + len(self.items))] = item
        return mark

    def take(self, maths: Maths) -> str:
        return self._formulas.get(id(maths), "")

    def put_in(self, text: Text, *, padded: bool = False) -> str:
        """The text with a mark in place of each item."""
        if not len(text):
            return ""
        chars, parts, done = plain(text.chars), [], 0
        place = max(bisect_left(self.edits, text.starts[0], key=lambda edit: edit[0].start) - 1, 0)
        while place < len(self.edits) and self.edits[place][0].start <= text.ends[-1]:
            (span, marks), place = self.edits[place], place + 1
            start, end = (max(done, bisect_left(text.starts, at)) for at in span)
            overlaps = span.start < text.ends[-1] and span.end > text.starts[0]
            if overlaps or text.starts[0] <= span.start == span.end:
                width = end - start if padded and "\n" not in chars[start:end] else 0
                parts += [chars[done:start], (marks if marks in self._unused else "").ljust(width, PADDING)]
                self._unused.discard(marks)
                done = end
        return "".join([*parts, chars[done:]])


def plain(text: str) -> str:
    """No character of the author's passes for a mark."""
    return MARK.sub("\ufffd", text)
