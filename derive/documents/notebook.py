"""Jupyter notebooks: the Markdown cells, with positions in the JSON as it was saved."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from derive.documents import markdown
from derive.documents.draft import Context, assemble
from derive.documents.files import check_length
from derive.documents.model import DocumentError, Gap, Piece
from derive.documents.scanning import packed, readable, splice
from derive.source import Text

TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[{}\[\]]')
ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
CELL_PATHS = (["cells", ""], ["worksheets", "", "cells", ""])  # versions 4 and 3 of the format


@dataclass
class Cell:
    start: int
    kind: str = ""
    lines: list[slice] = field(default_factory=list)


def read(text: Text, context: Context) -> list[Piece]:
    _validate(text.chars)
    cells = _cells(text.chars)
    context.cell_starts = tuple(cell.start for cell in cells)
    written = [cell for cell in cells if cell.kind == "markdown"]
    check_length("".join(text.chars[line] for cell in written for line in cell.lines).replace(r"\n", "\n"))
    pieces: list[Piece] = []
    for cell in written:
        pieces += [*markdown.read(_typed(text, cell), context), Gap.PARAGRAPH]
    return assemble(pieces)


@lru_cache(maxsize=1)
def markdown_cells(chars: str) -> dict[int, Text]:
    """By number, as their author typed them."""
    text, cells = Text.at(chars), enumerate(_cells(chars), 1)
    return {number: _typed(text, cell) for number, cell in cells if cell.kind == "markdown"}


def _typed(text: Text, cell: Cell) -> Text:
    return readable(packed(splice(text[line], _escapes(text.chars[line])) for line in cell.lines))


def _validate(chars: str) -> None:
    try:
        notebook = json.loads(chars, parse_int=float)
    except json.JSONDecodeError as error:
        raise DocumentError(f"a broken notebook: {error}") from None
    except RecursionError:
        raise DocumentError("a broken notebook: its JSON nests too deeply") from None
    cells = notebook.get("cells", notebook.get("worksheets")) if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise DocumentError("a broken notebook: it has no list of cells")
    for number, cell in enumerate(cells, 1):
        source = cell.get("source", "")
        if not all(isinstance(line, str) for line in (source if isinstance(source, list) else [source])):
            raise DocumentError(f"a broken notebook: the source of cell {number} is not text")


def _cells(chars: str) -> list[Cell]:
    """Walk valid JSON for the offsets that `json` does not give."""
    cells: list[Cell] = []
    path: list[str] = []  # the key at each level, empty in a list
    for token in TOKEN.finditer(chars):
        if token[2]:
            path[-1] = json.loads(token[1])
        elif token[0] in "{[":
            if path in CELL_PATHS:
                cells.append(Cell(token.start()))
            path.append("")
        elif token[0] in "}]":
            path.pop()
        elif cells and path[-1] == "cell_type" and path[:-1] in CELL_PATHS:
            cells[-1].kind = json.loads(token[1])
        elif cells and any(path in ([*cell, "source"], [*cell, "source", ""]) for cell in CELL_PATHS):
            cells[-1].lines.append(slice(token.start() + 1, token.end() - 1))
    return cells


def _escapes(chars: str) -> Iterator[tuple[int, int, str]]:
    for escape in ESCAPE.finditer(chars):
        # Half of a surrogate pair could not be printed.
        yield *escape.span(), json.loads(f'"{escape[0]}"').encode(errors="replace").decode()
