"""How a derivation goes into a file: the result in the hole, and the steps in a block after it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derive.checker.escaping import escaped
from derive.derivations.steps import Step, aligned, typed_rows
from derive.documents.model import Document, Grid, Maths, Piece, Prose
from derive.source import LINE_END, Edit, Span

# GitHub refuses `\operatorname`. Markdown eats a backslash before punctuation, and a bar splits a table.
_FOR_GITHUB = {
    r"\operatorname": r"\mathrm",
    **dict.fromkeys((r"\,", r"\:", r"\;"), " "),
    r"\!": "",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    "\\\\ ": r"\cr ",  # at the end of a line it is safe
    "*": r"\ast ",
    r"\|": r"\Vert ",
    "|": r"\vert ",
    r"\%": r"\text{ percent}",
}
_GITHUB_TRAPS = re.compile("|".join(map(re.escape, _FOR_GITHUB)))
_CLOSER = re.compile(r"\s*(?:>\s*)*(?:\$\$|`?\$|\\\]|\\\)|\\end\{\w+\*?\}|`{3,}|~{3,})?")
_MARGIN = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?")
_NEW_BLOCK = re.compile(
    r"[ \t>]*(?:$|#{1,6}\s|[-*+]\s|\d{1,9}[.)]\s|```|~~~|:::|\\(?:item|end|\w*section)\b)"
)
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    text: str
    rows: tuple[Span, ...]  # of each step, within the text


def leaves(pieces: Sequence[Piece]) -> list[Prose | Maths]:
    found: list[Prose | Maths] = []
    for piece in pieces:
        cells = (
            [part for row in piece.rows for cell in row for part in cell]
            if isinstance(piece, Grid)
            else [piece]
        )
        found += [cell for cell in cells if isinstance(cell, Prose | Maths) and len(cell.text)]
    return found


class Site:
    """The surroundings of one hole."""

    def __init__(self, document: Document, pieces: Sequence[Prose | Maths], hole: Span) -> None:
        self.text, self.markup, self.hole = document.source.text, document.markup, hole
        self.source = document.source
        self.maths = [piece.text.span() for piece in pieces if isinstance(piece, Maths)]
        self.piece = next(
            piece for piece in pieces if piece.text.span().start <= hole.start < piece.text.span().end
        )
        self.typed = isinstance(self.piece, Prose)
        found = LINE_END.search(self.text, hole.end) or LINE_END.search(self.text)
        self.newline = found[0] if found else "\n"

    @property
    def takes_block(self) -> bool:
        """In a notebook's JSON or a docstring, only the result goes in."""
        return self.markup not in ("notebook", "python")

    @property
    def typed_block(self) -> bool:
        return self.typed and self.markup == "text"

    def spelt(self, maths: str, typed: bool) -> str:
        if self.markup in ("markdown", "notebook"):
            maths = (
                maths.replace("*", "·") if typed else _GITHUB_TRAPS.sub(lambda m: _FOR_GITHUB[m[0]], maths)
            )
        # A raw string cannot hold its own quote, which in maths is a prime. No space may precede a `$`.
        forms = (maths, re.sub("'+", lambda primes: "^{" + r"\prime" * len(primes[0]) + "}", maths))
        spellings = (escaped(Edit(self.hole, form.rstrip()), self.source, self.markup) for form in forms)
        return next(filter(None, spellings), "?")

    def equals_sign(self) -> Span | None:
        """The plain `=` just before the hole."""
        before = self.text[: self.hole.start].rstrip(" \t")
        is_plain = before.endswith("=") and not before.endswith((":=", "==", r"\="))
        return Span(len(before) - 1, len(before)) if is_plain else None

    def about(self, sign: Span) -> str:
        """What replaces that sign before a rounded result."""
        spelt = self.spelt("≈" if self.typed else r"\approx", self.typed)
        return "=" if spelt == "?" else spelt + " " * (sign.end == self.hole.start)

    def _line(self, offset: int) -> str:
        start = max(self.text.rfind(end, 0, offset) for end in "\r\n") + 1
        return self.text[start : self._line_end(offset)]

    def _line_end(self, offset: int) -> int:
        found = LINE_END.search(self.text, offset)
        return found.start() if found else len(self.text)

    def _next_line(self, end: int) -> int | None:
        found = LINE_END.match(self.text, end)
        return found.end() if found else None

    def _closed(self, end: int) -> int:
        """Past the delimiter of the maths that ends here."""
        return ((found := _CLOSER.match(self.text, end)) and found[0].strip() and found.end()) or end

    def insertion(self) -> int:
        """The end of the first line after which a display breaks neither a sentence nor a formula."""
        start = self.hole.end if self.typed else self._closed(self.piece.text.span().end)
        end = self._line_end(start)
        ends_display = isinstance(self.piece, Maths) and self.piece.display
        is_free = (ends_display or self.typed) and not self.text[start:end].strip(" \t.,;")
        while (following := self._next_line(end)) is not None:
            line = self._line(following)
            inside = [span for span in self.maths if span.start <= end < self._closed(span.end)]
            fenced = self.typed and len(_FENCE.findall(self.text, 0, end)) % 2
            in_table = line.lstrip().startswith("|")
            is_free = is_free and not (self.markup == "rst" and line.strip())
            if not (inside or fenced or in_table) and (is_free or _NEW_BLOCK.match(line)):
                break
            end = self._line_end(following)
        return end

    def _margin(self) -> str:
        """What keeps the block inside a list item or a quotation."""
        if self.markup != "markdown":
            return ""
        found = _MARGIN.match(self._line(self.piece.text.span().start))
        margin = found[0] if found else ""
        is_nested = bool(margin.strip()) or (not self.typed and self._follows_item())
        return re.sub(r"[^>\t]", " ", margin) if is_nested else ""

    def _follows_item(self) -> bool:
        lines = self.text[: self.piece.text.span().start].splitlines()[:-1]
        outer = next((line for line in reversed(lines) if line[:1].strip()), "")
        return bool(re.match(r"(?:[-*+]|\d{1,9}[.)])\s", outer))

    def block(self, steps: Sequence[Step]) -> Block:
        """What is inserted at `insertion`."""
        before, after = self._delimiters()
        if self.typed_block:
            rows = typed_rows(steps)
        else:
            rows = ["   " * (self.markup == "rst") + self.spelt(row, False) for row in aligned(steps)]
        following = self._next_line(self.insertion())
        if following is not None and self._line(following).strip(" \t>") and self.markup != "tex":
            after = [*after, ""]
        text, spans, margin = "", [], self._margin()
        for place, line in enumerate([*before, *rows, *after], -len(before)):
            text += self.newline + (margin + line).rstrip()
            spans += [Span(len(text) - len(line), len(text))] * (0 <= place < len(rows))
        return Block(text, tuple(spans))

    def _delimiters(self) -> tuple[list[str], list[str]]:
        if self.typed_block:
            return [""], []
        if self.markup == "rst":
            return ["", ".. math::", "", r"   \begin{aligned}"], [r"   \end{aligned}"]
        if self.markup == "tex":
            return [r"\[", r"\begin{aligned}"], [r"\end{aligned}", r"\]"]
        return ["", "$$", r"\begin{aligned}"], [r"\end{aligned}", "$$"]
