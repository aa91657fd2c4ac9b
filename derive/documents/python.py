"""Finds the docstrings and comments of Python source.

`ast` and `tokenize` know only the syntax of the interpreter that runs them. Strings, brackets and
indentation are all that matter here, and those are read as every version writes them.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from derive.documents.model import DocumentError

TOKEN = re.compile(
    r"""(?P<comment>#.*)|(?P<prefix>(?i:[rbuft]{0,2}))(?P<quote>\"\"\"|'''|"|')"""
    r"|(?P<opens>[(\[{])|(?P<closes>[)\]}])|\\\n|[\n;:]|\w++|\S"
)
HEADER = re.compile(r"(?:async\s+)?(?:def|class)[\s\\]+(\w+)")
MAX_FIELD_DEPTH = 150  # of f-strings within f-strings, as in Python itself


class Literal(NamedTuple):
    start: int
    end: int
    prefix: str
    body: slice


@cache
def _marks(quote: str, prefix: str) -> re.Pattern[str]:
    """What ends a string or opens a field in it, and what only looks as if it did."""
    escape, line_end = r"\\[^{}]", r"|(?P<broken>\n)" * (len(quote) == 1)
    fields = r"|(?P<field>\{++)" + r"|\\N\{" * ("r" not in prefix) if {"f", "t"} & set(prefix) else ""
    return re.compile(f"(?P<end>{quote}){fields}|{escape}{line_end}")


class Program:
    def __init__(self, chars: str) -> None:
        self.chars = chars
        self.comments: list[tuple[int, int]] = []
        # Each string that stands as a statement, with the name of what holds it.
        self.docstrings: list[tuple[list[Literal], str]] = []
        self._blocks = [(-1, "module")]  # the indentation and the name of each open header
        self._indent = 0
        position = 0
        while position < len(chars):
            position = self._statement(position)

    def _statement(self, position: int) -> int:
        """Read up to a line end, a semicolon or a colon that stands outside brackets."""
        literals: list[Literal] = []
        opened: list[int] = []
        first, is_text, ending, line_start = None, True, "", position
        while token := TOKEN.search(self.chars, position):
            position = token.end()
            if token["comment"]:
                self.comments.append(token.span())
            elif token[0] in "\n;:" and not opened:
                ending = token[0]
                break
            elif token[0][-1] != "\n":
                first = token.start() if first is None else first
                if token["quote"]:
                    literals.append(self._literal(token, 0))
                    position = literals[-1].end
                elif token["opens"]:
                    opened.append(token.start())
                elif token["closes"] and opened:
                    opened.pop()
                is_text &= token[0] in "()" or token["prefix"] in ("", "r", "R", "u", "U")
        if opened:
            raise self._unclosed("a bracket", opened[-1])
        if first is not None:
            if line_start == 0 or self.chars[line_start - 1] == "\n":
                self._indent = len(self.chars[line_start:first].rpartition("\f")[2].expandtabs())
                while self._blocks[-1][0] >= self._indent:
                    self._blocks.pop()
            if ending == ":":
                header = HEADER.match(self.chars, first)
                self._blocks.append((self._indent, header[1] if header else ""))
            elif literals and is_text and self._blocks[-1][1]:
                self.docstrings.append((literals, self._blocks[-1][1]))
        return position if ending else len(self.chars)

    def _literal(self, opener: re.Match[str], depth: int) -> Literal:
        prefix, position = opener["prefix"].lower(), opener.end()
        while (
            mark := _marks(opener["quote"], prefix).search(self.chars, position)
        ) and depth < MAX_FIELD_DEPTH:
            if mark.lastgroup == "end":
                return Literal(opener.start(), mark.end(), prefix, slice(opener.end(), mark.start()))
            if mark.lastgroup == "broken":
                break
            is_field = mark.lastgroup == "field" and len(mark[0]) % 2
            position = self._expression_end(mark.end(), depth) if is_field else mark.end()
        raise self._unclosed("a string", opener.start())

    def _expression_end(self, position: int, depth: int) -> int:
        """The format that may follow the expression of a field reads like the rest of the string."""
        brackets = 0
        while token := TOKEN.search(self.chars, position):
            position = self._literal(token, depth + 1).end if token["quote"] else token.end()
            if not brackets and token[0] in ":}":
                break
            brackets += bool(token["opens"]) - bool(token["closes"])
        return position

    def _unclosed(self, thing: str, start: int) -> DocumentError:
        line = self.chars.count("\n", 0, start) + 1
        return DocumentError(f"Python that does not parse: {thing} is never closed (line {line})")
