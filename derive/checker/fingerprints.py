"""A short name for all that a value holds, wherever in its file it stands."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from hashlib import blake2b
from typing import Any

from derive.reading.sides import Side
from derive.reading.written.nodes import Unread
from derive.reading.written.reader import Reader
from derive.source import Span
from derive.terms.term import Term


class Fingerprints:
    """Goes through every field, so that a new kind of fact needs no change here.

    Each object is read once, and so must not change while this lives. A type that it cannot see into
    raises TypeError.
    """

    def __init__(self) -> None:
        self._known: dict[int, bytes] = {}
        self._alive: list[object] = []  # so that no other object takes the id of one that is known
        self._origin = 0  # of the side at hand

    def of(self, value: object) -> bytes:
        if (found := self._known.get(id(value))) is None:
            found = blake2b(
                f"{type(value).__name__}:".encode() + self._content(value), digest_size=16
            ).digest()
            if not isinstance(value, Span):
                self._known[id(value)] = found
                self._alive.append(value)
        return found

    def _each(self, values: Collection[object]) -> list[bytes]:
        # The facts of one link are nearly all those of the link before, so this loop is kept out of Python.
        found = list(map(self._known.get, map(id, values)))
        if None not in found:
            return found  # type: ignore[return-value]
        return [known or self.of(value) for known, value in zip(found, values, strict=True)]

    def _content(self, value: Any) -> bytes:
        parts: Collection[object]
        kind: type = type(value)
        if names := _fields_of(kind):
            if isinstance(value, Side):
                self._origin = value.node.span.start
            parts = [getattr(value, name) for name in names]
        elif isinstance(value, Span):
            return b"%d %d" % (value.start - self._origin, value.end - self._origin)
        elif isinstance(value, tuple | list):
            parts = value
        elif isinstance(value, Enum | type):
            return repr(value).encode()
        elif isinstance(value, str):
            return value.encode(errors="surrogatepass")
        elif isinstance(value, int | Fraction):
            return b"%x/%x" % value.as_integer_ratio()  # Python refuses long numbers in base 10
        elif value is None or isinstance(value, float):
            return repr(value).encode()
        elif isinstance(value, Mapping):
            parts = (*value, *value.values())  # in order, since the latest fact comes last
        elif isinstance(value, set | frozenset):
            return b"".join(sorted(self._each(value)))
        elif isinstance(value, Reader | Unread):
            # Where each term came from serves only to place an edit, which is never cached.
            parts = [part for name, part in vars(value).items() if name != "origins"] + [
                *getattr(value, "args", ())
            ]
        else:
            raise TypeError(f"a {type(value).__name__} has no fingerprint")
        return b"".join(self._each(parts))


@cache
def _fields_of(kind: type) -> tuple[str, ...]:
    if kind is Term:  # its digest is too short to be trusted with a verdict
        return "op", "args", "name", "shape", "number", "unit"
    # The views of the facts are worked out from the other fields.
    return tuple(field.name for field in fields(kind) if field.name != "views") if is_dataclass(kind) else ()
