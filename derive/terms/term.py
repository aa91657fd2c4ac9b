r"""Immutable terms with shapes. Equal terms are the same object, so definitions share and never blow up.

A term is an `op` with `args`; `derive.terms.build` has a constructor for each op and says what it means.
`name` identifies a symbol, constant or unspecified function. On any other op it only records the author's
spelling (`\top` or `T`, `d` or `\partial`), and never changes the value.
"""

from __future__ import annotations

from collections import deque
from fractions import Fraction
from functools import lru_cache
from threading import RLock
from typing import Any, NoReturn
from weakref import ref
from zlib import crc32

from derive.terms.names import Name

# A whole-number term for each axis: () for a scalar, and (rows, columns) for a vector or a matrix.
# A vector is a column, and 1 × 1 is a scalar. Terms with more axes never reach the prover.
Shape = tuple["Term", ...]

# Deeper terms are refused, which keeps every recursive walk inside Python's stack.
MAX_DEPTH = 4200
_ZERO = Fraction(0)
_FIELDS = ("op", "args", "name", "shape", "number", "unit", "depth", "digest", "free", "mentioned")


class TooDeep(Exception):
    """A term nests more than MAX_DEPTH levels."""


class _Fields:
    """A term while it is being made. Plain assignment is several times as fast as any way round a ban."""

    __slots__ = ("__weakref__", *_FIELDS)

    op: str
    args: tuple[Term, ...]
    name: Name
    number: Fraction
    unit: Fraction  # one in a decimal's last written digit; 0 if it is exact
    shape: Shape
    depth: int
    digest: int  # the same in every process: use it for seeds and for ordering
    free: frozenset[str] | None  # kept here by `walk.free_names`, once it has been asked
    mentioned: frozenset[str] | None  # and by `walk.mentioned_names`


class Term(_Fields):
    __slots__ = ()

    def __new__(
        cls,
        op: str,
        args: tuple[Term, ...] = (),
        name: str = "",
        shape: Shape = (),
        number: Fraction = _ZERO,
        unit: Fraction = _ZERO,
    ) -> Term:
        digits = (*number.as_integer_ratio(), *unit.as_integer_ratio()) if op == "num" else ()
        key = (op, args, name, shape, digits)
        if (entry := _TERMS.get(key)) is not None and (known := entry()) is not None:
            return known
        name, digest = _spelt(op, name)
        depth, digests = 1, [digest, *digits]
        for arg in args:
            digests.append(arg.digest)
            if arg.depth >= depth:
                depth = arg.depth + 1
        if depth > MAX_DEPTH:
            raise TooDeep
        for size in shape:
            digests.append(size.digest)
        term: Any = _Fields()
        term.op, term.args, term.name = op, args, name
        term.shape, term.number, term.unit = shape, number, unit
        term.depth, term.digest = depth, hash(tuple(digests))
        term.free = term.mentioned = None
        term.__class__ = Term
        entry = _Entry(term, _forget)
        entry.key = key
        with _LOCK:
            if (rival := _TERMS.setdefault(key, entry)) is not entry:
                if (known := rival()) is not None:
                    return known
                _TERMS[key] = entry
        _RECENT.append(term)
        return term  # type: ignore[no-any-return]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.op, self.args, self.name, self.shape, self.number, self.unit)

    def __repr__(self) -> str:
        if self.op == "num":
            return str(self.number)
        if self.op == "named":
            return f"<{self.args[0]!r}>"
        head: str = self.name if self.op in ("sym", "const", "call") else self.op
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def with_args(self, args: tuple[Term, ...]) -> Term:
        return self if args == self.args else Term(self.op, args, self.name, self.shape)


class _Entry(ref[Term]):
    """As in a `WeakValueDictionary`, whose methods took a twentieth of all the time."""

    __slots__ = ("key",)

    key: tuple[object, ...]


@lru_cache(maxsize=1 << 12)
def _spelt(op: str, name: str) -> tuple[Name, int]:
    return Name(name), crc32(f"{op} {name}".encode("utf-8", "replace"))


_TERMS: dict[tuple[object, ...], _Entry] = {}
# The readings and edits of one link build much the same terms, so the latest are kept alive.
_RECENT: deque[Term] = deque(maxlen=1 << 14)
_LOCK = RLock()  # a term may die while another is being entered


def _forget(entry: _Entry, terms: dict[tuple[object, ...], _Entry] = _TERMS, lock: RLock = _LOCK) -> None:
    """The defaults outlast the module's names when Python exits."""
    with lock:
        if terms.get(entry.key) is entry:
            del terms[entry.key]
