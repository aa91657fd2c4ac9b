"""A short name for all that a value holds, wherever in its file it stands."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from hashlib import blake2b
from itertools import chain
from typing import Any

from derive.checker.chains import Checked
from derive.reading.facts import Facts
from derive.reading.sides import Side
from derive.reading.written.nodes import Unread
from derive.reading.written.reader import Reader
from derive.source import Span, Text
from derive.terms.term import Term


class Fingerprints:
    """Goes through every field, so that a new kind of fact needs no change here.

    Each object is read once, and so must not change while this lives. A type that it cannot see into
    raises TypeError.
    """

    def __init__(self) -> None:
        self._known: dict[int, bytes] = {}
        self._alive: list[object] = []  # so that no other object takes the id of one that is known

    def of(self, value: object, origin: int = 0) -> bytes:
        """Offsets count from `origin`, or inside a side of a link, from the start of that."""
        if (found := self._known.get(id(value))) is None:
            content = self._content(value, origin)
            found = blake2b(f"{type(value).__name__}:".encode() + content, digest_size=16).digest()
            if not isinstance(value, Span):
                self._known[id(value)] = found
                self._alive.append(value)
        return found

    def name_each(self, values: Sequence[object], key: bytes) -> None:
        """For values that were made from what has that fingerprint, and from nothing else."""
        self._alive.append(values)
        self._known.update(
            (id(value), blake2b(key + b"%d" % index, digest_size=16).digest())
            for index, value in enumerate(values)
            if not isinstance(value, Enum)
        )

    def _each(self, values: Collection[object], origin: int) -> list[bytes]:
        # The facts of one link are nearly all those of the link before, so this loop is kept out of Python.
        found = list(map(self._known.get, map(id, values)))
        if None not in found:
            return found  # type: ignore[return-value]
        return [known or self.of(value, origin) for known, value in zip(found, values, strict=True)]

    def _content(self, value: Any, origin: int) -> bytes:
        parts: Collection[object]
        kind: type = type(value)
        if kind is Span:
            return b"%d %d" % (value.start - origin, value.end - origin)
        if kind is Text:
            offsets = array("q", map(origin.__rsub__, chain(value.starts, value.ends)))
            return self.of(value.chars) + offsets.tobytes()
        if kind is Checked:  # its judgement follows from its link
            parts = [value.link]
        elif names := fields_of(kind):
            origin = value.node.span.start if kind is Side else origin
            parts = [getattr(value, name) for name in names]
        elif isinstance(value, tuple | list):
            parts = value
        elif isinstance(value, Enum | type):
            return repr(value).encode()
        elif isinstance(value, str):
            return value.encode(errors="surrogatepass")
        elif isinstance(value, int | Fraction):
            return b"%x/%x" % value.as_integer_ratio()  # Python refuses long numbers in base 10
        elif value is None or isinstance(value, float | bytes):
            return repr(value).encode()
        elif isinstance(value, Mapping):
            parts = (*value, *value.values())  # in order, since the latest fact comes last
        elif isinstance(value, set | frozenset):
            return b"".join(sorted(self._each(value, origin)))
        elif kind is Reader:
            # Where each term came from serves only to place an edit, which is never cached.
            parts = [part for name, part in vars(value).items() if name != "origins"]
        elif isinstance(value, Unread):
            parts = [*vars(value).values(), *value.args]
        else:
            raise TypeError(f"a {kind.__name__} has no fingerprint")
        return b"".join(self._each(parts, origin))


@cache
def fields_of(kind: type) -> tuple[str, ...]:
    """Those that make up a value of a record's type."""
    if kind is Term:  # its digest is too short to be trusted with a verdict
        return "op", "args", "name", "shape", "number", "unit"
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else getattr(kind, "_fields", ())
    # The views of the facts are worked out from the other fields.
    return tuple(name for name in names if (kind, name) != (Facts, "views"))
