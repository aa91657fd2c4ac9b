"""Parses one document after each edit, and only the paragraphs that are new."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from derive.checker.fingerprints import Fingerprints, fields_of
from derive.checker.spelling import Manuscript
from derive.documents.model import Piece, flattened
from derive.notation.stream import parse_pieces, starts_afresh
from derive.notation.syntax import Item
from derive.reading.written.nodes import Unread
from derive.reading.written.reader import Reader
from derive.source import Span
from derive.terms.term import Term

T = TypeVar("T")


class _Parsed(NamedTuple):
    start: int
    items: tuple[Item, ...]


class Reparser:
    def __init__(self) -> None:
        self._parsed: dict[bytes, _Parsed] = {}

    def items(self, manuscript: Manuscript, fingerprints: Fingerprints) -> list[Item]:
        """As `parse_document`. It tells `fingerprints` their names, which saves going through each tree."""
        old, self._parsed, items = self._parsed, {}, list[Item]()
        for pieces in _paragraphs(manuscript.document.pieces):
            start = next((piece.text.starts[0] for piece in flattened(pieces) if piece.text), 0)
            key = Fingerprints().of((pieces, manuscript.decimal_comma), start)
            if known := old.get(key):
                own = moved(known.items, start - known.start)
            else:
                own = parse_pieces(pieces, decimal_comma=manuscript.decimal_comma)
            self._parsed[key] = _Parsed(start, own)
            fingerprints.name_each(own, key)
            items += own
        return items


def _paragraphs(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    starts = (index for index in range(1, len(pieces)) if starts_afresh(pieces, index))
    return (pieces[first:after] for first, after in pairwise([0, *starts, len(pieces)]))


def hull(spans: Iterable[Span]) -> Span:
    starts, ends = [*zip(*spans, strict=True)] or ((0,), (0,))
    return Span(min(starts), max(ends))


def moved(value: T, by: int) -> T:
    """With every span in it that much further on."""

    def move(part: Any) -> Any:
        kind: type = type(part)
        if kind is Span:
            return Span(part.start + by, part.end + by)
        if kind is tuple:
            return tuple(map(move, part))
        if kind is not Term and (names := fields_of(kind)):
            return kind(*[move(getattr(part, name)) for name in names])
        if kind is Reader:
            part = copy(part)
            part.origins = list(map(move, part.origins))
        elif kind is Unread:
            part = Unread(move(part.span), part.message, part.code)
        return part

    return move(value) if by else value
