"""New text for a place inside a JSON or Python string."""

from __future__ import annotations

import io
import json
import re
import tokenize
from bisect import bisect_right
from contextlib import suppress
from functools import lru_cache

from derive.source import Edit, Source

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
    starts = []
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source.text, newline=None).readline):
            if token.type == tokenize.STRING:
                starts.append(source.line_starts[token.start[0] - 1] + token.start[1])
    return starts
