"""New text for a place inside a JSON or Python string."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from functools import lru_cache

from derive.documents.python import Program
from derive.documents.scanning import readable
from derive.source import Edit, Source, Text

_OPENING = re.compile(r"""([A-Za-z]*)("{3}|'{3}|"|')""")


def escaped(edit: Edit, source: Source, markup: str) -> str | None:
    """What stands for the edit's text at its place in the file, if anything can."""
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


@lru_cache(maxsize=1)
def _string_starts(source: Source) -> list[int]:
    text = readable(Text.at(source.text))
    return [
        text.starts[literal.start] for literals, _ in Program(text.chars).docstrings for literal in literals
    ]
