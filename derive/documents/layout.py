"""The lines of a text, once maths and fences are set aside, as prose, code and tables."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from derive.documents.code import unfenced_code
from derive.documents.draft import BLOCK, HIDDEN, INLINE, Draft, Mark, trimmed
from derive.documents.marks import RELATION, may_open_block
from derive.documents.model import ITEM, Gap, Maths, Piece, Prose
from derive.source import Span, Text

if TYPE_CHECKING:
    from derive.documents.outline import Outline

FULL_LINE = 60  # characters; editors wrap at about this width or more

HEADING_END = re.compile(r" (?:#+|\{[#.-][^{}]*\})\s*$")
OPENS_WITH_RELATION = re.compile(r"\s*[=≈≤≥＝⇒⇔]")
OUTPUT_IN_WORDS = re.compile(r"[\s(\[']*+[A-Za-z][^=]*+")
ENDS_IN_WORD = re.compile(r"(?:[^\W\d_]{2}[*_]*[,)]?|\ba|[，、]) ?$")
ENDS_IN_OPERATOR = re.compile(r" [+=≈×·−] ?$")
OPENS_WITH_WORD = re.compile(r"[\s\0*_(]*(?:[a-zà-ÿа-я]{2,}\b(?!\()|a [a-z]{2})")


@dataclass(slots=True)
class Line:
    start: int
    shown: str  # from the draft's view, without the marks of a quote, list or heading
    gap: Gap | None = Gap.LINE  # before it; None in wrapped prose
    code: bool = False
    bullet: str = ""
    rows: list[Line] | None = None  # of the table that it heads

    @property
    def end(self) -> int:
        return self.start + len(self.shown)

    @property
    def blank(self) -> bool:
        return not self.shown.replace(HIDDEN, "").strip()


class Layout:
    """Hides the marks that open lines when it is made, and gives the parts once inline markup is gone too."""

    def __init__(self, draft: Draft, markup: str, indented: Iterable[Span] = ()) -> None:
        self.draft = draft
        shown = draft.view().split("\n")
        starts = accumulate((len(line) + 1 for line in shown), initial=0)
        self.lines = [Line(start, line) for start, line in zip(starts, shown, strict=False)]
        outline = None
        if any(map(may_open_block, shown)):  # loading the parser takes longer than reading a short note
            from derive.documents.outline import Outline

            outline = Outline(shown, markup)
            for number, length in outline.quote_marks.items():
                self._cut(self.lines[number], length)
        self._find_code(indented)
        if outline:
            self._take_blocks(outline)
        for previous, line in pairwise([Line(0, ""), *self.lines]):
            if line.gap is Gap.LINE and not line.code and not line.rows:
                if not line.shown.strip():
                    line.gap = Gap.PARAGRAPH
                elif markup != "text" and _is_wrapped(previous, line):
                    line.gap = None

    def parts(self) -> Iterator[Piece | Text | Mark]:
        in_doctest = False
        for line in self.lines:
            in_doctest = line.code and (in_doctest or line.shown.lstrip().startswith(">>>"))
            yield line.gap or self.draft.text[(newline := self._newline_before(line)) : newline + 1]
            if line.rows:
                grid = self.draft.grid(map(self._cells, line.rows), line.start, line.rows[-1].end)
                yield from (Gap.PARAGRAPH, grid, Gap.PARAGRAPH)
            elif in_doctest and OUTPUT_IN_WORDS.fullmatch(line.shown):
                continue  # output such as `False` says nothing of the formula before it
            elif line.code:
                yield from self._code(line)
            else:
                if line.bullet in ("-", "–"):
                    yield Mark.DASH
                yield from self.draft.parts(line.start, line.end)
            if line.gap is Gap.SECTION:
                yield Gap.PARAGRAPH

    def _newline_before(self, line: Line) -> int:
        return self.draft.chars.rfind("\n", 0, line.start)

    def _code(self, line: Line) -> Iterator[Piece]:
        if BLOCK in line.shown:
            parts = self.draft.parts(line.start, line.end)
            yield from (Prose(part, code=True) if isinstance(part, Text) else part for part in parts)
        else:
            yield Prose(trimmed(self.draft.text[line.start : line.end]), code=True)

    def _cut(self, line: Line, length: int) -> None:
        line.start, line.shown = line.start + length, line.shown[length:]
        self.draft.hide(line.start - length, line.start)

    def _find_code(self, indented: Iterable[Span]) -> None:
        for line, code in zip(self.lines, unfenced_code([line.shown for line in self.lines]), strict=True):
            line.code = code
        for start, end in indented:
            first, after = (bisect_left(self.lines, at, key=lambda line: line.start) for at in (start, end))
            for line in self.lines[first:after]:
                has_maths = any(isinstance(part, Maths) for part in self.draft.parts(line.start, line.end))
                line.code |= not (line.blank or has_maths or OPENS_WITH_RELATION.match(line.shown))

    def _take_blocks(self, outline: Outline) -> None:
        """Code that was pasted without a fence opens no block."""
        lines = self.lines
        for number, length in outline.marks.items():
            if not (line := lines[number]).code:
                self._cut(line, max(0, length - outline.quote_marks.get(number, 0)))
                line.bullet = outline.bullets.get(number, "")
                line.gap = Gap.ITEM if line.bullet else Gap.LINE
        table_bodies: set[int] = set()
        for kind, first, after, level in outline.blocks():
            line = lines[first]
            if line.code:
                continue
            if kind == "list_item_open":
                last = next((last for last in range(after - 1, first, -1) if not lines[last].blank), first)
                self.draft.note_block(ITEM, line.start, lines[last].end)
            elif kind == "table_open":
                line.rows = [Line(line.start, line.shown), *lines[first + 2 : after]]
                table_bodies.update(range(first + 1, after))
            elif not (first and after - first > 1 and _is_wrapped(lines[first - 1], line)):
                self.draft.note_heading(self._newline_before(line) + 1, level)
                line.gap = Gap.SECTION
                if end := HEADING_END.search(line.shown):
                    line.shown = line.shown[: end.start()]
        self.lines = [line for number, line in enumerate(lines) if number not in table_bodies]

    @staticmethod
    def _cells(row: Line) -> list[tuple[int, int]]:
        bars = [-1, *(found.start() for found in re.finditer(r"\|", row.shown)), len(row.shown)]
        cells = [(row.start + left + 1, row.start + right) for left, right in pairwise(bars)]
        text = row.shown.replace(HIDDEN, "").strip()
        return cells[text.startswith("|") : len(cells) - text.endswith("|")]


def _is_wrapped(previous: Line, line: Line) -> bool:
    above, below = previous.shown, line.shown
    if previous.code or previous.rows or previous.gap is Gap.SECTION or previous.blank or line.blank:
        return False
    if ENDS_IN_OPERATOR.search(above[-3:]) and BLOCK not in below:
        return True
    if above.endswith("  ") or BLOCK in above + below or RELATION.search(above[-FULL_LINE // 2 :] + below):
        return False
    if ENDS_IN_WORD.search(above[-8:]):
        return bool(OPENS_WITH_WORD.match(below)) or below.lstrip()[0] == INLINE or len(above) >= FULL_LINE
    return above.rstrip(" ,").endswith(INLINE) and bool(OPENS_WITH_WORD.match(below))
