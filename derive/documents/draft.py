"""A text on its way to becoming pieces. Every reader marks one up."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain

from derive.documents.macros import Macros
from derive.documents.model import SECTION, Block, Gap, Grid, Maths, Piece, Prose
from derive.documents.scanning import packed
from derive.documents.silence import Silence, silence_of
from derive.source import Span, Text

# What a draft's view shows in place of each character that has been dealt with.
HIDDEN, INLINE, BLOCK, LITERAL = "\0\1\2\3"
MARKS_AS_SPACES = str.maketrans("\0\1\2\3", "    ")
# The view is held at a fixed width, since a list of characters takes twenty times the room.
WIDE, WIDTH = ("utf-32-le", "surrogatepass"), 4
RUN = re.compile("[^\0-\3]+|\0+|[\1-\3]")


class Mark(Enum):
    DASH = 1  # the prose that follows had a dash for its bullet


@dataclass
class Context:
    """What the parts of one document share, such as the cells of a notebook."""

    macros: Macros
    silences: list[Silence] = field(default_factory=list)
    cell_starts: tuple[int, ...] = ()
    blocks: list[Block] = field(default_factory=list)  # other than sections
    headings: list[tuple[int, int]] = field(default_factory=list)  # the start and the level of each

    def note_comment(self, text: Text, start: int, end: int) -> None:
        if silence := silence_of(text, start, end):
            self.silences.append(silence)

    def all_blocks(self, length: int) -> tuple[Block, ...]:
        """With the sections, each of which runs up to the next heading that is not below its own."""
        blocks = list(self.blocks)
        later: list[tuple[int, int]] = []
        for start, level in sorted(self.headings, reverse=True):
            while later and later[-1][1] > level:
                later.pop()
            blocks.append(Block(SECTION, Span(start, later[-1][0] if later else length), level))
            later.append((start, level))
        return tuple(sorted(blocks, key=lambda block: (block.span.start, -block.span.end)))


class Draft:
    """Stretches are masked in place, so offsets never move and later passes cannot see into them."""

    def __init__(self, text: Text, context: Context) -> None:
        self.chars = text.chars.translate(MARKS_AS_SPACES)
        self.text = Text(self.chars, text.starts, text.ends)
        self.context = context
        self._shown = bytearray(self.chars, *WIDE)
        self._placed: dict[int, tuple[int, tuple[Piece | Text, ...]]] = {}

    def view(self, start: int = 0, end: int | None = None) -> str:
        return self._shown[WIDTH * start : None if end is None else WIDTH * end].decode(*WIDE)

    def hide(self, start: int, end: int) -> None:
        self._mask(start, end, HIDDEN)

    def _mask(self, start: int, end: int, mark: str) -> None:
        self._shown[WIDTH * start : WIDTH * end] = mark.encode(*WIDE) * (end - start)

    def put(self, start: int, end: int, *pieces: Piece | Text, mark: str = INLINE) -> None:
        self._mask(start, end, mark)
        self._placed[start] = (end, pieces)

    def replace(self, start: int, end: int, chars: str) -> None:
        self.put(start, end, Text.standing_for(chars, self.text.span(start, end)), mark=LITERAL)

    def put_code(self, start: int, end: int, body: slice) -> None:
        self.put(start, end, Prose(self.text[body], code=True))

    def put_script(self, found: re.Match[str], group: str, sign: str) -> None:
        """Turn the markup around a raised or lowered group into `^` or `_`."""
        opener, closer = ("", "") if len(found[group]) == 1 else ("{", "}")
        self.replace(found.start(), found.start(group), sign + opener)
        self.replace(found.end(group), found.end(), closer)

    def scan(
        self, tokens: re.Pattern[str], scanner: object, position: int = 0, end: int = sys.maxsize
    ) -> int:
        """Hand each token to the method named like its group, which may return where to go on."""
        while found := tokens.search(self.chars, position, end):
            position = getattr(scanner, str(found.lastgroup))(found) or found.end()
        return position

    def comment(self, start: int, end: int) -> None:
        self.context.note_comment(self.text, start, end)
        self.hide(start, end)

    def note_block(self, kind: str, start: int, end: int) -> None:
        if kind and start < end:
            self.context.blocks.append(Block(kind.lower(), self.text.span(start, end)))

    def note_heading(self, start: int, level: int) -> None:
        self.context.headings.append((self.text.span(start, start + 1).start, level))

    def unwrap(self, found: re.Match[str], group: int | str) -> None:
        """Hide all of a match but one group."""
        self.hide(found.start(), found.start(group))
        self.hide(found.end(group), found.end())

    def parts(self, start: int = 0, end: int | None = None) -> Iterator[Piece | Text]:
        """What a stretch has become. Bare text is prose that `assemble` has yet to join."""
        view, position = self.view(start, end), 0
        while found := RUN.match(view, position):
            position, first = found.end(), found[0][0]
            if first > LITERAL:
                yield self.text[start + found.start() : start + position]
            elif first != HIDDEN and (placed := self._placed.get(start + found.start())):
                position = placed[0] - start
                yield from placed[1]

    def grid(self, rows: Iterable[Iterable[tuple[int, int]]], start: int, end: int) -> Grid:
        """A table from the bounds of its cells. Empty rows are left out."""
        cells = (tuple(self._cell(*bounds) for bounds in row) for row in rows)
        return Grid(tuple(row for row in cells if any(row)), self.text.span(start, end))

    def _cell(self, start: int, end: int) -> tuple[Prose | Maths, ...]:
        return tuple(piece for piece in assemble(self.parts(start, end)) if isinstance(piece, Prose | Maths))


def trimmed(text: Text, *, left: bool = True, right: bool = True) -> Text:
    start = len(text) - len(text.chars.lstrip()) if left else 0
    return text[start : len(text.chars.rstrip()) if right else None]


def assemble(parts: Iterable[Piece | Text | Mark]) -> list[Piece]:
    """Join neighbouring prose, drop blank pieces, and keep the strongest of neighbouring gaps."""
    pieces: list[Piece] = []
    waiting: list[Text] = []
    dashed = False
    for part in chain(parts, [Gap.LINE]):
        if isinstance(part, Mark):
            dashed = True
            continue
        if isinstance(part, Text):
            waiting.append(part)
            continue
        if any(text.chars.strip() for text in waiting):
            text = waiting[0] if len(waiting) == 1 else packed(waiting)
            text = Text(text.chars.replace("\n", " "), text.starts, text.ends)
            opens_line = not pieces or isinstance(pieces[-1], Gap)
            pieces.append(Prose(trimmed(text, left=opens_line, right=isinstance(part, Gap)), dashed=dashed))
        waiting, dashed = [], False
        if isinstance(part, Gap) and pieces and isinstance(pieces[-1], Gap):
            pieces[-1] = part if part.value > pieces[-1].value else pieces[-1]
        elif not isinstance(part, Prose | Maths) or part.text.chars.strip():
            pieces.append(part)
    return pieces[0 if pieces[0] is Gap.SECTION or not isinstance(pieces[0], Gap) else 1 : -1]
