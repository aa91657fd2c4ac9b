"""What the passes share: the text's statements by symbol, and a record of how the link was read."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from operator import itemgetter

from derive.reading.resolution import Choices
from derive.reading.resolve import names
from derive.reading.resolve.matching import offset
from derive.reading.scope import Declaration, Definition, Scope
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import substitute
from derive.terms.work import spend


class Refusal(Exception):
    """The terms cannot be resolved. The code is one of `Unresolved`'s."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class CountsFromZero(Refusal):
    """An index picks entry 0 along an axis of this size, which was read as starting at 1."""

    def __init__(self, size: Term) -> None:
        super().__init__("shape-unclear", "the entries of a vector are counted from 0")
        self.size = size


@dataclass
class Record:
    scope: Scope
    choices: Choices
    used: dict[int, Definition] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    open_choices: set[str] = field(default_factory=set)
    layouts: dict[str, str] = field(default_factory=dict)
    guessed: bool = False
    tentative: bool = False
    unlinked: list[Term] = field(default_factory=list)
    conditions: list[Term] = field(default_factory=list)  # typed ones that the reading itself needs
    _families: dict[str, dict[Fraction | None, list[tuple[int, Definition]]]] = field(default_factory=dict)

    def definitions(self, key: str) -> list[Definition]:
        return [found for found in self.scope.definitions.get(key, ()) if self.choices.uses(found)]

    def fitting(self, key: str, term: Term) -> list[Definition]:
        """Those of a family, without the ones that are for another number than the term's first index."""
        if key not in self._families:
            family = self._families[key] = {}
            spend(len(known := self.definitions(key)) // 8)
            for place, one in enumerate(known):
                first = one.head.args[0] if one.head.args else one.head
                family.setdefault(first.number if first.op == "num" else None, []).append((place, one))
        family = self._families[key]
        own = family.get(offset(term.args[0])[1], []) if term.args else []
        return [one for _, one in sorted([*family.get(None, ()), *own], key=itemgetter(0))]

    def is_known(self, name: str) -> bool:
        return name in self.scope.declarations or name in self.scope.definitions

    def known_twin(self, name: str) -> str:
        """Bold and plain are one symbol when the text introduces only one of them."""
        if self.choices.scalars and not Name(name).is_bold:
            return name
        return name if self.is_known(name) or not self.is_known(names.twin(name)) else names.twin(name)

    def declaration(self, symbol: Term) -> Declaration | None:
        """The latest one for this symbol or for its whole family."""
        family = self.scope.declarations.get(symbol.name, ())
        spend(len(family) // 8)
        for found in family:
            pairs = [
                pair for pair in zip(found.symbol.args, symbol.args, strict=False) if pair[0] is not pair[1]
            ]
            if all(written.op == "sym" for written, _ in pairs):
                sizes = tuple(substitute(size, dict(pairs)) for size in found.sizes)
                return Declaration(symbol, sizes, found.line) if pairs else found
        return None

    def is_transposed(self, name: str) -> bool:
        r"""`\gamma^T` elsewhere in the text may well have been a power."""
        return name in self.scope.transposed and not names.is_rate(name)

    def looks_like_array(self, symbol: Term) -> bool:
        """Whether the text, apart from this link, makes the symbol a vector or a matrix."""
        if symbol.name in self.scope.declarations and (declared := self.declaration(symbol)):
            return bool(declared.sizes)
        name, scope = symbol.name, self.scope
        return name.is_bold or self.is_transposed(name) or name in scope.properties or name in scope.rows
