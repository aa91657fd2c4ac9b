"""New text as its place allows it: inside a JSON or Python string, or in a table drawn in columns."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from functools import lru_cache

from derive.documents.python import Program
from derive.documents.scanning import readable
from derive.source import Edit, Source, Text

_OPENING = re.compile(r"""([A-Za-z]*)("{3}|'{3}|"|')""")
_BORDER = r"[ \t]*+=++(?: ++=++)++[ \t\r]*+$"
# Markup that is laid out by counting characters.
_ALIGNED = re.compile(
    r"^[ \t>]*+\+[-=:][-=:+]*+[ \t\r]*+(?:\n[ \t>]*+[|+].*+)++"  # a grid table
    rf"|^{_BORDER}(?:\n(?!{_BORDER}\n[ \t\r]*+$).*+)*+(?:\n{_BORDER})?"  # a simple one, to its last border
    r"|^(?:.++\n)?[ \t]*+-{2,}+(?: ++-{2,}+)++[ \t\r]*+(?:\n[ \t]*+\S.*+)++",  # Pandoc's simple table
    re.M,
)
_UNDERLINE = re.compile(r"(.*+)\n([ \t]*+([-=~^\"#*+`])\3{2,}+[ \t\r]*+)$", re.M)


def escaped(edit: Edit, source: Source, markup: str) -> str | None:
    """What stands for the edit's text at its place in the file, if anything can."""
    if _misaligns(edit, source, markup):
        return None
    if markup == "notebook":
        return json.dumps(edit.text, ensure_ascii=source.text.isascii())[1:-1]
    if markup != "python":
        return edit.text
    starts = _string_starts(source)
    passed = bisect_right(starts, edit.span.start)
    opening = _OPENING.match(source.text, starts[passed - 1]) if passed else None
    if opening is None:
        return None
    prefix, quote = opening.groups()
    following = source.text[edit.span.end : edit.span.end + 2]
    closes = quote in edit.text + following[: len(quote) - 1] or edit.text.endswith("\\")
    if "r" in prefix.lower():
        return None if closes else edit.text
    doubled = edit.text.replace("\\", "\\\\")
    return doubled.replace(quote[0], "\\" + quote[0]) if closes else doubled


def _misaligns(edit: Edit, source: Source, markup: str) -> bool:
    """Whether it moves the columns of a table, or makes a title longer than its underline."""
    growth = len(edit.text) - (edit.span.end - edit.span.start)
    if not growth or markup in ("tex", "notebook"):
        return False
    if bisect_right(_table_edges(source), edit.span.start) % 2:
        return True
    title = _UNDERLINE.match(source.text, source.text.rfind("\n", 0, edit.span.start) + 1)
    return bool(markup == "rst" and title and len(title[1].rstrip()) + growth > len(title[2].rstrip()))


@lru_cache(maxsize=1)
def _table_edges(source: Source) -> list[int]:
    return [edge for table in _ALIGNED.finditer(source.text) for edge in table.span()]


@lru_cache(maxsize=1)
def _string_starts(source: Source) -> list[int]:
    text = readable(Text.at(source.text))
    return [
        text.starts[literal.start] for literals, _ in Program(text.chars).docstrings for literal in literals
    ]
