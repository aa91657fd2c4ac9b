"""The lines of a text, once maths and fences are set aside: headings, lists, tables and code.

Maths may be typed without delimiters, so a line that opens with `-`, `+` or `>` may carry on a formula.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from derive.documents.code import indent_of, unfenced_code
from derive.documents.draft import BLOCK, HIDDEN, INLINE, Draft, Mark, trimmed
from derive.documents.model import ITEM, Gap, Maths, Piece, Prose
from derive.source import Span, Text

FULL_LINE = 60  # characters; editors wrap at about this width or more

QUOTE = re.compile(r"(?:[ \t]*>(?!=))+ ?")
BULLET = re.compile(
    r"\s*+(?:(?P<sign>[-+*–—·])\s++(?:\[[ xX]\] )?|[•▪▫◦‣●○■□◆◇►▶➢➤✓✔①-⑳\ue000-\uf8ff]\s*+"
    r"|(?:\d{1,3}[.)]|#\.|[a-z]\)|\((?:\d{1,2}|[a-h]|[ivx]{2,4})\)|[ivx]{2,4}[.)])\s++(?![=≈*/×·^]|[-+] )"
    r"|(?:\d{1,3}[、）]|（\d{1,2}）)\s*+)"
)
HEADING = re.compile(r"\s{0,3}#{1,6}(?:\s+|$)")
HEADING_END = re.compile(r" (?:#+|\{[#.-][^{}]*\})\s*$")
RULE = re.compile(r"\s*+(?:([-=*_~^\"#+`])(?: ?\1){2,}+)\s*")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
RELATION = re.compile(r"[=≈<>≤≥≠＝→⇒⇔]")
OPENS_WITH_RELATION = re.compile(r"\s*[=≈≤≥＝⇒⇔]")
WORDS = re.compile(r"[^\W\d_]{2,} [^\W\d_]{2,}|[^\W\d_]{5}(?![\w(])|[\u4e00-\u9fff]")
UNFINISHED_SUM = re.compile(r"[\d(][\d.,()*/×·^]*+(?: ?[-+*/×·] ?[\d.,()*/×·^]++)++")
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
    indent: int = 0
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
        self.markup = markup
        shown = draft.view().split("\n")
        starts = accumulate((len(line) + 1 for line in shown), initial=0)
        self.lines = [Line(start, line) for start, line in zip(starts, shown, strict=False)]
        self._hide_quote_marks()
        self._find_code(indented)
        self._find_tables()
        # In reStructuredText, headings rank in the order in which their underlines first occur.
        self.underlines = [] if markup == "rst" else ["=", "-"]
        for previous, line in pairwise([Line(0, ""), *self.lines]):
            line.indent = indent_of(line.shown)
            if not line.code and not line.rows:
                self._classify(previous, line)
        self._note_items()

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

    def _hide_quote_marks(self) -> None:
        after_formula = False
        for line in self.lines:
            marks = QUOTE.match(line.shown)
            rest = line.shown[marks.end() :] if marks else ""
            is_relation = after_formula and rest.strip() and not (WORDS.search(rest) or RELATION.search(rest))
            if marks and not is_relation and not line.shown.lstrip().startswith(">>>"):
                self._cut(line, marks.end())
                after_formula = False
            else:
                after_formula = RELATION.search(line.shown) is not None

    def _find_code(self, indented: Iterable[Span]) -> None:
        for line, code in zip(self.lines, unfenced_code([line.shown for line in self.lines]), strict=True):
            line.code = code
        for start, end in indented:
            first, after = (bisect_left(self.lines, at, key=lambda line: line.start) for at in (start, end))
            for line in self.lines[first:after]:
                has_maths = any(isinstance(part, Maths) for part in self.draft.parts(line.start, line.end))
                line.code |= not (line.blank or has_maths or OPENS_WITH_RELATION.match(line.shown))

    def _find_tables(self) -> None:
        kept: list[Line] = []
        rows: list[Line] | None = None
        for line in self.lines:
            if rows and "|" in line.shown:
                rows.append(line)
            elif kept and "|" in kept[-1].shown and not kept[-1].code and TABLE_RULE.fullmatch(line.shown):
                rows = kept[-1].rows = [Line(kept[-1].start, kept[-1].shown)]
            else:
                rows = None
                kept.append(line)
        self.lines = kept

    @staticmethod
    def _cells(row: Line) -> list[tuple[int, int]]:
        bars = [-1, *(found.start() for found in re.finditer(r"\|", row.shown)), len(row.shown)]
        cells = [(row.start + left + 1, row.start + right) for left, right in pairwise(bars)]
        text = row.shown.replace(HIDDEN, "").strip()
        return cells[text.startswith("|") : len(cells) - text.endswith("|")]

    def _classify(self, previous: Line, line: Line) -> None:
        heading = HEADING.match(line.shown)
        if not line.shown.strip():
            line.gap = Gap.PARAGRAPH
        elif rule := RULE.fullmatch(line.shown):
            if (rule[1] in "=-" or self.markup == "rst") and _may_be_heading(previous):
                previous.gap = Gap.SECTION
                self.underlines += [] if rule[1] in self.underlines else [rule[1]]
                self.draft.note_heading(previous.start, self.underlines.index(rule[1]) + 1)
            self._cut(line, len(line.shown))
            line.gap = Gap.PARAGRAPH
        elif heading and (self.markup == "markdown" or not RELATION.search(line.shown)):
            self.draft.note_heading(line.start, heading[0].count("#"))
            self._cut(line, heading.end())
            if end := HEADING_END.search(line.shown):
                line.shown = line.shown[: end.start()]
            line.gap = Gap.SECTION
        elif (bullet := BULLET.match(line.shown)) and not _continues_formula(previous, bullet):
            self._cut(line, bullet.end())
            line.gap, line.bullet = Gap.ITEM, bullet[0].strip()
            if inner := BULLET.match(line.shown):
                if inner["sign"] in ("-", "–"):  # a list in a list, or the cell of a list table
                    line.bullet = inner["sign"]
                self._cut(line, 0 if inner["sign"] not in (None, "-", "–") else inner.end())
            elif self.markup == "markdown" and (
                inner := QUOTE.match(line.shown) or HEADING.match(line.shown)
            ):
                self._cut(line, inner.end())
        elif self.markup != "text" and _is_wrapped(previous, line):
            line.gap = None

    def _note_items(self) -> None:
        """An item holds what is indented under it, and the lines and displays that follow it straight on."""
        items: list[Line] = []
        end, after_blank = 0, False
        for line in self.lines:
            if not line.blank:
                is_apart = after_blank and line.shown.strip(f"{BLOCK}{HIDDEN} \t")
                may_close = line.bullet or is_apart or line.gap is Gap.SECTION
                while may_close and items and line.indent <= items[-1].indent:
                    self.draft.note_block(ITEM, items.pop().start, end)
                items += [line] if line.bullet else []
                end = line.end
            after_blank = line.blank
        for item in items:
            self.draft.note_block(ITEM, item.start, end)


def _may_be_heading(line: Line) -> bool:
    is_formula = RELATION.search(line.shown) or BLOCK in line.shown or not re.search(r"[^\W\d]", line.shown)
    return line.gap is Gap.LINE and not line.code and not line.rows and not is_formula


def _continues_formula(previous: Line, bullet: re.Match[str]) -> bool:
    """Whether what looks like a bullet is the operator that carries on the line above."""
    sign, rest, above = bullet["sign"], bullet.string[bullet.end() :], previous.shown.strip()
    if not sign or sign == previous.bullet or above.endswith((":", "：", ".")) or WORDS.match(rest):
        return False
    if UNFINISHED_SUM.fullmatch(above) and not previous.bullet:
        return True
    if not RELATION.search(above) and not above.startswith(("+ ", "- ")):
        return False
    return sign == "+" or not (RELATION.search(rest) or WORDS.search(rest) or INLINE in rest)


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
