"""One member of a chain, read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from derive.notation.syntax import Chain, Node, Unreadable
from derive.notation.trees import descendants
from derive.reading.scope import OPEN
from derive.reading.written.nodes import Unread, undefined_in
from derive.reading.written.opaque import MAX_NODES, Parts
from derive.reading.written.reader import Reader
from derive.terms.term import Term, TooDeep

ReaderFor = Callable[[Chain], Reader]


@dataclass(frozen=True)
class Side:
    node: Node
    reader: Reader
    term: Term | None
    problem: Unread | None = None
    unit: str = ""
    rivals: tuple[Node, ...] = ()  # other ways to parse the same text, which save a link from being refuted

    def reread(self, flips: frozenset[str], node: Node | None = None) -> Term | None:
        if node is None and not flips & self.reader.doubts.keys():
            return self.term
        node = node or next((tree for n, tree in enumerate(self.rivals) if f"rival:{n}" in flips), None)
        old = self.reader
        reader = Reader(old.lexicon, old.scope, typed=old.typed, flips=flips)
        reader.integrated = old.integrated
        return _read(reader, node or self.node).term

    def with_parts_named(self, parts: Parts) -> Side:
        """With an unspecified function in the place of each part that has no meaning for us."""
        if not self.problem or sum(1 for _ in descendants(self.node)) > MAX_NODES:
            return self
        reader = Reader(self.reader.lexicon, self.reader.scope, typed=self.reader.typed)
        reader.guesses = self.reader.guesses
        return replace(_read(reader, parts.named(self.node)), unit=self.unit)

    @property
    def is_unreadable(self) -> bool:
        """Whether reading stopped short, as against reaching a construct that is not compared."""
        return isinstance(self.node, Unreadable) or bool(
            self.problem and self.problem.code not in ("unsupported", "listing", "unknown-command")
        )


def read_sides(reader_for: ReaderFor, chain: Chain, earlier: Side | None = None) -> list[Side | None]:
    """A chain that opens with its sign goes on from the `earlier` side."""
    sides: list[Side | None] = []
    units = chain.units or ("",) * len(chain.members)
    rivals = chain.rivals or ((),) * len(chain.members)
    for node, unit, others in zip(chain.members, units, rivals, strict=True):
        if node is None:
            sides.append(None if sides else earlier)
            continue
        reader = reader_for(chain)
        last = sides[-1] if sides else earlier
        reader.integrated = last.reader.integrated if last else None
        reader.guesses = len(sides) in chain.guessed
        reader.doubts = {f"rival:{n}": False for n in range(len(others))}
        sides.append(replace(_read(reader, node), unit=unit, rivals=others))
    return sides


def terms_in(chain: Chain, reader_for: ReaderFor) -> Iterator[Term]:
    """Its members, each read only once it is wanted. `OPEN` stands for one that is missing or unreadable."""
    return ((node and _read(reader_for(chain), node).term) or OPEN for node in chain.members)


def _read(reader: Reader, node: Node) -> Side:
    try:
        return Side(node, reader, reader.term(node))
    except Unread as problem:
        if problem.code == "unsupported" and (undefined := undefined_in(node)):
            return Side(node, reader, None, Unread(problem.span, undefined, "unknown-command"))
        # A fresh one, since a traceback would keep the whole document alive for as long as the side.
        return Side(node, reader, None, Unread(problem.span, problem.message, problem.code))
    except (TooDeep, RecursionError):
        return Side(node, reader, None, Unread(node.span, "this formula nests too deeply", "over-limit"))
