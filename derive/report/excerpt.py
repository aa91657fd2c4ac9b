"""Lines of a source, with marks under them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.report.terminal import Terminal, cell_width
from derive.source import Source, Span

# Characters shown of a long line: with the margin, they fit a terminal of 120 columns.
WINDOW = 100
CUT = "..."


class Mark(NamedTuple):
    span: Span
    symbol: str
    style: str
    label: str = ""


class Excerpt:
    def __init__(self, source: Source, marks: Sequence[Mark], terminal: Terminal) -> None:
        self._source = source
        self._marks = sorted(marks)
        self._terminal = terminal
        self._digits = len(str(self._line_of(self._marks[-1])))

    def margin(self, rule: str = "|", number: int | str = "") -> str:
        return self._terminal.paint(f"{number:>{self._digits}} {rule}", "margin")

    def lines(self) -> Iterator[str]:
        yield self.margin()
        for group in self._groups():
            yield from self._marked_line(group)

    def _line_of(self, mark: Mark) -> int:
        return self._source.place(mark.span.start).line

    def _groups(self) -> list[list[Mark]]:
        """Marks that one window on one line can show."""
        groups = [self._marks[:1]]
        for mark in self._marks[1:]:
            first = groups[-1][0]
            if self._line_of(mark) == self._line_of(first) and mark.span.end - first.span.start <= WINDOW:
                groups[-1].append(mark)
            else:
                groups.append([mark])
        return groups

    def _marked_line(self, marks: list[Mark]) -> Iterator[str]:
        number = self._line_of(marks[0])
        start = self._source.line_starts[number - 1]
        line = Span(start, start + len(self._source.line(number)))
        window = _window(line, Span(marks[0].span.start, max(mark.span.end for mark in marks)))
        before = CUT if window.start > line.start else ""
        after = CUT if window.end < line.end else ""
        yield f"{self.margin(number=number)} {before}{self._terminal.show(self._source[window])}{after}"
        for row in self._rows(marks, window):
            yield f"{self.margin()} {' ' * len(before)}{row}"

    def _rows(self, marks: list[Mark], window: Span) -> Iterator[str]:
        """A mark starts a new row when the one before it, or its label, is in the way."""
        row, used, labelled = "", 0, False
        for mark in marks:
            left = self._width(Span(window.start, mark.span.start))
            width = max(self._width(Span(mark.span.start, min(mark.span.end, window.end))), 1)
            if labelled or left < used:
                yield row
                row, used = "", 0
            drawn = f"{mark.symbol * width} {self._terminal.show(mark.label)}".rstrip()
            row += " " * (left - used) + self._terminal.paint(drawn, mark.style)
            used, labelled = left + width, bool(mark.label)
        yield row

    def _width(self, span: Span) -> int:
        return cell_width(self._terminal.show(self._source[span]))


def _window(line: Span, marked: Span) -> Span:
    spare = max(WINDOW - (marked.end - marked.start), 0)
    start = max(line.start, min(marked.start - spare // 2, line.end - WINDOW))
    return Span(start, min(start + WINDOW, line.end))
