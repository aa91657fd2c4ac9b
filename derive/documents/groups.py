"""TeX's groups, each of which ends the definitions that were made in it."""

from __future__ import annotations

import re

from derive.documents.definitions import DEFINERS
from derive.documents.scanning import Arguments

# With the spaces and options that may stand before an argument.
EDGE = re.compile(
    r"(?:\\(?P<edge>begin|end)(?P<name>group\b|\s*+\{(?!document\})[^{}]*+\})"
    rf"|(?P<harmless>\\(?:{'|'.join(DEFINERS)})\b\*?(?:\s*+\\[A-Za-z@]++)?+(?:#\d)*+|\\(?:begin|end)\{{document\}}"
    r"|\\(?:text[a-z]*|emph|footnote|mbox|chapter|(?:sub)*section|paragraph|label|item|par|noindent)\b)"
    r"|(?P<command>\\[A-Za-z@]++)|(?<![A-Za-z])\\(?P<maths>[(\[])|\\(?P<end_maths>[)\]])|\\.|(?P<closer>\}))"
    r"(?:[ \t*]|\n(?![ \t]*\n)|#\d|\[[^\[\]{}\\]*+\]|<[^<>{}\\]*+>)*+|\{",
    re.S,
)
MATHS_OPENERS = {")": "(", "]": "["}


def _spans(arguments: Arguments) -> list[tuple[int, int]]:
    r"""Braces after an unknown command make no group: it may run them as code, as `\AtBeginDocument` does."""
    spans = []
    opened: list[tuple[str, int]] = []  # the name and the start of each
    closers_of_code: set[int] = set()
    next_argument = -1
    for found in EDGE.finditer(arguments.chars):
        start, name = found.start(), (found["name"] or "").strip()
        if found[0] == "{":
            opened.append(("{", start))
            if (closer := arguments.closers.get(start)) and start == next_argument:
                closers_of_code.add(closer)
            elif closer:
                spans.append((start, closer))
        elif found["command"] or start in closers_of_code:
            next_argument = found.end()
        if found["closer"]:
            while opened and opened.pop()[0] != "{":  # as in `\def\be{\begin{equation}}`
                pass
        elif found["edge"] == "begin" or found["maths"]:
            opened.append((name or found["maths"], start))
        elif opened and opened[-1][0] == (name or MATHS_OPENERS.get(found["end_maths"])):
            spans.append((opened.pop()[1], start))
    return spans


class Groups:
    """Those of one text, asked about from left to right."""

    def __init__(self, arguments: Arguments) -> None:
        self._ahead = sorted(_spans(arguments), reverse=True)
        self._ends: list[int] = []

    def end_at(self, position: int) -> int | None:
        """Where the innermost group around `position` ends."""
        while self._ahead and self._ahead[-1][0] < position:
            self._ends.append(self._ahead.pop()[1])
        while self._ends and self._ends[-1] < position:
            self._ends.pop()
        return self._ends[-1] if self._ends else None
