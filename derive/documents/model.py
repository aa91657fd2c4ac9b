"""What every reader produces, whatever the format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum

from derive.source import Source, Span, Text


class DocumentError(Exception):
    """A file that cannot be read. The message is one line that names the cause."""


@dataclass(frozen=True, slots=True)
class Prose:
    """One line, or part of one, outside maths delimiters. It may hold typed maths.

    Markup is gone: bullets, emphasis marks, link targets and TeX commands around words.
    """

    text: Text
    code: bool = False  # a code span, an indented block, or a line or comment of unfenced code
    dashed: bool = False  # the bullet before it may be a minus sign


@dataclass(frozen=True, slots=True)
class Maths:
    """LaTeX without its outer delimiters, its comments dropped and its macros expanded."""

    text: Text
    display: bool
    problem: str | None = None  # why the macros could not be expanded
    extent: Span | None = field(default=None, compare=False)  # with its delimiters and its label
    of_code: bool = False  # it says what array code computes, and may borrow that code's notation


class Gap(Enum):
    """What separates two pieces, from weakest to strongest."""

    LINE = 1  # a line end that is a break to the reader; in wrapped prose it is only a space
    ITEM = 2  # a new list item or table cell
    PARAGRAPH = 3
    SECTION = 4  # the heading's words follow, and then a PARAGRAPH


@dataclass(frozen=True, slots=True)
class Grid:
    """A Markdown or LaTeX table, the header row first. A cell is a run of pieces."""

    rows: tuple[tuple[tuple[Prose | Maths, ...], ...], ...]
    span: Span


Piece = Prose | Maths | Gap | Grid


def flattened(pieces: Iterable[Piece]) -> Iterator[Prose | Maths]:
    for piece in pieces:
        if isinstance(piece, Grid):
            yield from (part for row in piece.rows for cell in row for part in cell)
        elif not isinstance(piece, Gap):
            yield piece


SECTION, ITEM = "section", "item"


@dataclass(frozen=True, slots=True)
class Block:
    """A stretch that the markup sets apart. Blocks nest by their spans."""

    kind: str  # SECTION, ITEM, or the title of an environment in lower case, such as "theorem"
    span: Span
    level: int = 0  # of a section's heading; a subsection has a higher one


@dataclass(frozen=True)
class Document:
    source: Source
    pieces: tuple[Piece, ...]
    silenced: tuple[Span, ...] = ()  # stretches that a `derive: ignore` comment covers
    markup: str = "markdown"  # or "text", "tex", "rst", "notebook", "python"
    blocks: tuple[Block, ...] = ()  # in order, each before those inside it
