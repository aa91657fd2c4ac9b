"""Searches that stay linear however many brackets are left open."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from derive.source import Text

BRACE = re.compile(r"\\.|[{}]", re.S)
SPACES = re.compile(r"[ \t]*\n?[ \t]*")
TOKEN = re.compile(r"\\(?:[A-Za-z@]+|.)|[^}\s]", re.S)
OPTION = re.compile(r"\[((?:[^\[\]{}]|\{(?:[^{}]|\{[^{}]*+\})*+\}|\[[^\[\]]*+\])*+)\]")
INLINE_DATA = re.compile(r";base64,[A-Za-z0-9+/]++=*")
CARRIAGE_RETURN = re.compile(r"\r(?=\n)")


def skip(pattern: re.Pattern[str], chars: str, position: int) -> int:
    """The position after `pattern`, if it stands here."""
    found = pattern.match(chars, position)
    return found.end() if found else position


def splice(text: Text, edits: Iterable[tuple[int, int, str]]) -> Text:
    """Replace stretches, which come in order. New characters stand for the whole stretch."""
    pending = iter(edits)
    first = next(pending, None)
    return packed(_spliced(text, chain([first], pending))) if first else text


def _spliced(text: Text, edits: Iterable[tuple[int, int, str]]) -> Iterator[Text]:
    position = 0
    for start, end, chars in edits:
        yield text[position:start]
        if chars:
            yield Text.standing_for(chars, text.span(start, end))
        position = end
    yield text[position:]


def packed(parts: Iterable[Text]) -> Text:
    """Long texts joined, with their positions in a tenth of the room that tuples take."""
    chars, starts, ends = [], array("i"), array("i")
    for part in parts:
        chars.append(part.chars)
        starts.extend(part.starts)
        ends.extend(part.ends)
    return Text("".join(chars), starts, ends)


def without(text: Text, pattern: re.Pattern[str]) -> Text:
    return splice(text, ((*found.span(), "") for found in pattern.finditer(text.chars)))


def readable(text: Text) -> Text:
    """With plain line ends, and without the data of inline images."""
    text = without(without(text, INLINE_DATA), CARRIAGE_RETURN)
    return Text(text.chars.replace("\r", "\n"), text.starts, text.ends)


def closing_braces(chars: str) -> dict[int, int]:
    """The position of each, by that of the brace that it closes."""
    closers, opened = {}, []
    for found in BRACE.finditer(chars):
        if found[0] == "{":
            opened.append(found.start())
        elif found[0] == "}" and opened:
            closers[opened.pop()] = found.start()
    return closers


class Lookahead:
    """Remembers each pattern's next match, so that a missing closer is looked for once."""

    def __init__(self, chars: str) -> None:
        self.chars = chars
        self.known: dict[str, tuple[int, re.Match[str] | None]] = {}

    def find(self, pattern: str, position: int) -> re.Match[str] | None:
        if pattern in self.known:
            searched_from, found = self.known[pattern]
            if searched_from <= position and (found is None or position <= found.start()):
                return found
        found = re.compile(pattern, re.M).search(self.chars, position)
        self.known[pattern] = (position, found)
        return found

    def comes_before(self, pattern: str, position: int, limit: int) -> bool:
        found = self.find(pattern, position)
        return found is not None and found.start() < limit


class Arguments:
    """The arguments of TeX commands. Each is returned as its inside and the position after it."""

    def __init__(self, chars: str) -> None:
        self.chars = chars
        self.ahead = Lookahead(chars)

    @cached_property
    def closers(self) -> dict[int, int]:
        return closing_braces(self.chars)

    @cached_property
    def _outer_braces(self) -> list[int]:
        braces = [-1]
        for start in sorted(self.closers):
            braces += (start, self.closers[start]) if start > braces[-1] else ()
        return braces[1:]

    def in_group(self, position: int) -> bool:
        return bisect_right(self._outer_braces, position) % 2 == 1

    def group(self, position: int) -> tuple[slice, int] | None:
        start = skip(SPACES, self.chars, position)
        end = self.closers.get(start)
        return None if end is None else (slice(start + 1, end), end + 1)

    def required(self, position: int) -> tuple[slice, int] | None:
        """A group, or else a single token."""
        token = TOKEN.match(self.chars, skip(SPACES, self.chars, position))
        if token is None or token[0] == "{":
            return self.group(position)
        return slice(*token.span()), token.end()

    def several(self, position: int, count: int) -> tuple[list[str], int]:
        """So many required arguments, or none if one is missing."""
        values, end = [], position
        for _ in range(count):
            if (argument := self.required(end)) is None:
                return [], position
            values.append(self.chars[argument[0]])
            end = argument[1]
        return values, end

    def until(
        self, closer: str, position: int, opener: str = "", count: Callable[[int], object] = int
    ) -> int | None:
        """Where `closer` stands outside groups and inner pairs. `count` is told of the work done."""
        ending = re.escape(closer) + "(?![A-Za-z])" * bool(re.search(r"\\[A-Za-z]+$", closer))
        if not self.ahead.find(ending, position):
            return None
        marks, depth = re.compile(rf"({ending})|\\.|[{{}}(\[]", re.S), 0
        while (mark := marks.search(self.chars, position)) and mark[0] != "}":
            count(mark.end() - position)
            if mark[1] and not depth:
                return mark.start()
            depth += -1 if mark[1] else mark[0] == opener
            position = self.closers.get(mark.start(), mark.end() - 1) + 1
        return None

    def optional(self, position: int) -> tuple[slice, int] | None:
        found = OPTION.match(self.chars, skip(SPACES, self.chars, position))
        return (slice(*found.span(1)), found.end()) if found else None

    def after(self, position: int, groups: int) -> int:
        """The position after any options and so many groups."""
        for remaining in range(groups, -1, -1):
            while (remaining or not groups) and (option := self.optional(position)):
                position = option[1]
            if remaining and (group := self.group(position)):
                position = group[1]
        return position
