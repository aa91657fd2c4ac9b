"""Positions in a file as it was saved, and text that remembers them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

LINE_END = re.compile(r"\r\n?|\n")


class Span(NamedTuple):
    """Character offsets into `Source.text`, the end excluded."""

    start: int
    end: int

    def through(self, other: Span) -> Span:
        return Span(min(self.start, other.start), max(self.end, other.end))


class Place(NamedTuple):
    """Counted from 1, in characters. Only a notebook has cells."""

    line: int
    column: int
    cell: int | None = None


class Edit(NamedTuple):
    span: Span
    text: str


@dataclass(frozen=True)
class Source:
    """A decoded file, with its line ends as saved and without its byte order mark."""

    path: str
    text: str
    cell_starts: tuple[int, ...] = ()

    @cached_property
    def line_starts(self) -> tuple[int, ...]:
        return (0, *(found.end() for found in LINE_END.finditer(self.text)))

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        cell = bisect_right(self.cell_starts, offset) or None
        return Place(line, offset - self.line_starts[line - 1] + 1, cell)

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = LINE_END.search(self.text, start)
        return self.text[start : end.start() if end else None]

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]


@dataclass(frozen=True, slots=True)
class Text:
    """Characters, each with the stretch of the source that it stands for.

    A JSON escape makes one character of several, and a macro many of its call.
    """

    chars: str
    starts: Sequence[int]
    ends: Sequence[int]

    @staticmethod
    def at(chars: str, offset: int = 0) -> Text:
        """Characters that stand in the source as they are."""
        return Text(chars, range(offset, offset + len(chars)), range(offset + 1, offset + len(chars) + 1))

    @staticmethod
    def standing_for(chars: str, span: Span) -> Text:
        return Text(chars, (span.start,) * len(chars), (span.end,) * len(chars))

    @staticmethod
    def join(parts: Iterable[Text]) -> Text:
        texts = list(parts)
        return Text(
            "".join(text.chars for text in texts),
            tuple(chain.from_iterable(text.starts for text in texts)),
            tuple(chain.from_iterable(text.ends for text in texts)),
        )

    def __len__(self) -> int:
        return len(self.chars)

    def __getitem__(self, part: slice) -> Text:
        return Text(self.chars[part], self.starts[part], self.ends[part])

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """Where `chars[start:end]`, which must not be empty, came from."""
        last = (len(self.chars) if end is None else end) - 1
        return Span(min(self.starts[start], self.starts[last]), max(self.ends[start], self.ends[last]))
