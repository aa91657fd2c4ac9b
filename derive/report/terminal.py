"""What a terminal can show: colour, cell widths, and a document's characters made harmless."""

from __future__ import annotations

import os
import re
import unicodedata
from typing import NamedTuple, TextIO

# Control characters, line separators, marks that reorder text, and halves of surrogate pairs.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
TAB = "    "
STYLES = {
    "proved": "32",
    "tested": "36",
    "refuted": "1;31",
    "given": "2",
    "unknown": "1;33",
    "heading": "1",
    "margin": "34",
    "added": "32",
    "removed": "31",
}


class Terminal(NamedTuple):
    interactive: bool = False
    colour: bool = False
    encoding: str = "utf-8"

    @staticmethod
    def of(stream: TextIO) -> Terminal:
        interactive = stream.isatty()
        colour = interactive and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return Terminal(interactive, colour, stream.encoding or "utf-8")

    def show(self, text: str) -> str:
        """Exactly the characters that will appear, so that their width can be measured."""
        return harmless(text).encode(self.encoding, "backslashreplace").decode(self.encoding)

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if self.colour else text


def harmless(text: str) -> str:
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", TAB))


def one_line(text: str) -> str:
    return " ".join(text.split())


def cell_width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
