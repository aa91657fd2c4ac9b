"""A filled document as Markdown tokens, with its maths and its derivations held apart from the prose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

from derive.documents.definitions import DEFINERS
from derive.documents.model import Gap, Grid, Maths, Piece, Prose
from derive.sheets.filling import Hole, Placed, Sheet
from derive.sheets.placing import leaves
from derive.source import Span

# An item's number stands in the prose between two private characters.
MARK = re.compile("\ue000(\\d+)\ue001")
_OPENER = re.compile(r"(?:\$\$|\$`?|\\\[|\\\(|(?:`{3,}|~{3,})[ {]*math\}?)[\s>]*$")
_CLOSER = re.compile(r"[\s>]*(?:\$\$|`?\$|\\\]|\\\)|`{3,}|~{3,})")
_FRONT_MATTER = re.compile(r"---\r?\n(?:\w[^\n]*:[^\n]*\n)(?:[^\n]*\n)*?---\r?\n")
_DEFINITIONS = rf"\$\$?\s*+\\(?:{'|'.join(DEFINERS)})\b[^$\ue000]*+"
# Maths that only defines macros shows nothing. Code that quotes it stays.
_UNSHOWN = re.compile(rf"(?P<code>(`++)[^`]*+\2)|{_DEFINITIONS}(?:\$\$?|(?=\ue000)(?P<mark>[^\ue001]++.)\$*)")
_BREAKS = {Gap.LINE: "  \n", Gap.ITEM: "\n\n", Gap.PARAGRAPH: "\n\n", Gap.SECTION: "\n\n## "}
_LONGEST_OPENER = 40


@dataclass(frozen=True)
class Steps:
    hole: Hole
    placed: Placed


Item = Maths | Steps


def markdown() -> MarkdownIt:
    """Raw HTML stays text."""
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@dataclass
class Content:
    sheet: Sheet
    items: list[Item] = field(default_factory=list)

    def tokens(self) -> list[Token]:
        is_markdown = self.sheet.original.markup == "markdown"
        text = (
            self._marked_source() if is_markdown else "".join(self._from_pieces(self.sheet.document.pieces))
        )
        worked = [pair for pair in self._derivations() if not pair.placed.block]
        return markdown().parse(text + "".join(f"\n\n{self._mark(steps)}" for steps in worked))

    def _derivations(self) -> list[Steps]:
        pairs = zip(self.sheet.holes, self.sheet.placed, strict=True)
        return [Steps(hole, placed) for hole, placed in pairs if hole.worked]

    def _mark(self, item: Item) -> str:
        self.items.append(item)
        return f"\ue000{len(self.items) - 1}\ue001"

    def _steps_at(self, span: Span) -> Steps | None:
        found = (
            s
            for s in self._derivations()
            if s.placed.block and s.placed.block.start <= span.start < s.placed.block.end
        )
        return next(found, None)

    def _marked_source(self) -> str:
        text, parts = _without_marks(self.sheet.text), []
        done = found.end() if (found := _FRONT_MATTER.match(text)) else 0
        for piece in leaves(self.sheet.document.pieces):
            if not isinstance(piece, Maths) or piece.text.span().start < done:
                continue
            # A macro's call reaches further than the argument that its body starts or ends with.
            span = Span(max(min(piece.text.starts), done), max(piece.text.ends))
            opener = _OPENER.search(text, max(done, span.start - _LONGEST_OPENER), span.start)
            closer = opener and _CLOSER.match(text, span.end)
            parts += [
                text[done : opener.start() if opener else span.start],
                self._mark(self._steps_at(span) or piece),
            ]
            done = closer.end() if closer else span.end
        shown = _UNSHOWN.sub(r"\g<code>\g<mark>", "".join([*parts, text[done:]]))
        return re.sub(r"<!--.*?-->", "", shown, flags=re.DOTALL)

    def _from_pieces(self, pieces: tuple[Piece, ...]) -> Iterator[str]:
        for piece in pieces:
            if isinstance(piece, Gap):
                yield _BREAKS[piece]
            elif isinstance(piece, Grid):
                rows = ["|".join("".join(self._from_pieces(cell)) for cell in row) for row in piece.rows]
                rule = "|".join("-" * len(piece.rows[0]))
                yield "\n\n" + "".join(f"|{row}|\n" for row in (rows[0], rule, *rows[1:])) + "\n"
            elif len(piece.text) and (steps := self._steps_at(piece.text.span())):
                yield f"\n\n{self._mark(steps)}\n\n" if steps not in self.items else ""
            elif isinstance(piece, Prose):
                yield re.sub(
                    r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r"\s+", " ", _without_marks(piece.text.chars))
                )
            else:
                yield self._mark(piece)


def _without_marks(text: str) -> str:
    return text.replace("\ue000", "\ufffd")
