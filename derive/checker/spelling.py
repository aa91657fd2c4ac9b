"""Maths as it was written, which an edit reuses, and as it was read, on which the edit is tried."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from derive.documents.macros import runs_into_a_command
from derive.documents.model import Document, flattened
from derive.notation.numerals import uses_decimal_comma
from derive.source import Span, Text

Part = str | Span  # new characters, or a stretch of the source that is copied

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[0-9]+(?:\.[0-9]+)?|\S")
_SILENT = re.compile(r"\\(?:left|right|[Bb]igg?[lr]?|cdot|times|odot|[ ,;:!])|[*×·]")
_GROUP = re.compile(r"\{([^{}]*)\}")
_ONE_TOKEN = r"(?:\\[A-Za-z]+ *□?|\w|□)"
_NEEDS_BRACES = r"(?:[-+(\[]|\\(?:[dtc]?frac|binom|sqrt|left)\b)"
# What a lenient reader lets pass, and TeX refuses or sets otherwise. A □ stands for a group in braces.
_BAD_TEX = re.compile(
    rf"[\^_] *(?:{_NEEDS_BRACES}|[0-9]\.?[0-9]|$)"
    rf"|([\^_]) *{_ONE_TOKEN} *(?:[\^_] *{_ONE_TOKEN} *)?\1"
    rf"|\\(?:[dtc]?frac|binom) *{_ONE_TOKEN}? *(?:{_NEEDS_BRACES}|[0-9]{{3}})"
    rf"|\\sqrt *(?!\[){_NEEDS_BRACES}"
    r"|[{}]"
)
_STRAY_SIGN = re.compile(r"[-+−](?:[\s&]|\\\\|\\q?quad)*[-+−]|(?:^|[{(\[]) *\+")


class Token(NamedTuple):
    key: str
    start: int
    end: int


def tokens(chars: str) -> list[Token]:
    """Without spacing, the sizes of brackets and the signs of multiplication, in which authors differ."""
    found = (token for token in _TOKEN.finditer(chars) if not _SILENT.fullmatch(token[0]))
    return [Token(token[0].replace("−", "-"), *token.span()) for token in found]


def keys(found: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.key for token in found)


def joined(parts: Iterable[str]) -> str:
    """With a space wherever a letter would run into the name of a command."""
    text = ""
    for part in parts:
        text += " " * runs_into_a_command(text, part) + part
    return text


def flaws(chars: str, *, typed: bool) -> int:
    """How often it has a stray sign, or is not the LaTeX that it seems to be."""
    count = len(_STRAY_SIGN.findall(chars))
    if typed:
        return count
    chars, groups = re.sub(r"\\[\\{}_^]", ".", chars), list[str]()
    while inner := _GROUP.findall(chars):
        chars, groups = _GROUP.sub("□", chars), groups + inner
    for group in (chars, *groups):
        sized = re.findall(r"\\(left|right)(?![A-Za-z])", group)
        count += len(_BAD_TEX.findall(group)) + abs(sized.count("left") - sized.count("right"))
    return count


class Manuscript:
    """A document's text by position. Nothing is indexed until a link needs an edit."""

    def __init__(self, document: Document) -> None:
        self.document, self.source = document, document.source
        self._orders: dict[int, list[int]] = {}

    @cached_property
    def _pieces(self) -> list[Text]:
        texts = (piece.text for piece in flattened(self.document.pieces))
        return sorted(filter(None, texts), key=lambda text: text.starts[0])

    def _by_position(self, piece: int) -> list[int]:
        """The indices of a piece's characters, in the order of the source, which a macro need not keep."""
        if piece not in self._orders:
            starts = self._pieces[piece].starts
            self._orders[piece] = sorted(range(len(starts)), key=starts.__getitem__)
        return self._orders[piece]

    @cached_property
    def decimal_comma(self) -> bool:
        return uses_decimal_comma(piece.text.chars for piece in flattened(self.document.pieces))

    def read(self, span: Span) -> Text:
        """What was read there: macros are expanded, and escapes and margins are gone."""
        first, last = (bisect_right(self._pieces, at, key=lambda text: text.starts[0]) for at in span)
        parts: list[Text] = []
        for piece in range(max(first - 1, 0), last):
            text, order = self._pieces[piece], self._by_position(piece)
            low, high = (bisect_left(order, at, key=text.starts.__getitem__) for at in span)
            kept = [k for k in sorted(order[low:high]) if text.ends[k] <= span.end]
            is_unbroken = kept and kept[-1] - kept[0] < len(kept)
            parts += [text[kept[0] : kept[-1] + 1]] if is_unbroken else [text[k : k + 1] for k in kept]
        return Text.join(parts)

    def written(self, span: Span) -> str:
        """With its macros, and without the escapes of a JSON or Python string."""
        if self.document.markup == "notebook":
            try:
                return "".join(json.loads(f'["{self.source[span]}"]'))  # a list, if it has several lines
            except (ValueError, TypeError):  # it runs over several cells
                return self.read(span).chars
        return self.read(span).chars if self.document.markup == "python" else self.source[span]

    def as_written(self, parts: Sequence[Part]) -> str:
        return joined(part if isinstance(part, str) else self.written(part) for part in parts)

    def as_read(self, parts: Sequence[Part]) -> str:
        return joined(part if isinstance(part, str) else self.read(part).chars for part in parts)
