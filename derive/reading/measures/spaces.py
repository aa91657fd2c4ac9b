"""The finite sets that variables run through, and the symbols that a spelling adds to a scope."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.reading.measures.draws import is_over_a_space
from derive.reading.measures.variables import is_customary, is_probability, letter_of, parted, variable_of
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.record import Record
from derive.reading.scope import OPEN, Declaration, Scope
from derive.terms import build as b
from derive.terms.domains import POSITIVE, REAL, SIZE, Domain
from derive.terms.names import PLACE, Name
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, label_of

_INVENTED = re.compile(r"(weight|outcomes?)\d+|share")
DRAWN = "⟨{}#⟩"  # the superscript of a quantity at one outcome, with the letter of its space


def is_invented(term: Term) -> bool:
    return term.op in ("sym", "call") and bool(_INVENTED.fullmatch(term.name.letter))


class Spaces:
    """Letters that fill the same place of a function share a space.

    A variable that is only ever an argument is its own index. Any other stands for unspecified values.
    """

    def __init__(self, record: Record, terms: Sequence[Term]) -> None:
        self.record = record
        self.domains: dict[str, Domain] = {}
        self.families: dict[Name, Term] = {}  # each name with an outcome, and the symbol that it came from
        self._invented: dict[tuple[str, object], int] = {}
        self._joined: dict[Name, Name] = {}
        parts = parts_of(*terms)
        binders = [part for part in parts if is_over_a_space(part)]
        self.bound = {letter_of(part.args[1]) for part in binders}
        self._join_by_places(parts)
        counted = (part for part in binders if part.op != "integral" and not part.name)
        self._counted = {self.kind(part.args[1]) for part in counted if part.op == "sum"}
        self._valued = {self.kind(s) for part in parts for s in _operands(part) if s.op == "sym"}
        self._valued |= {self.kind(s) for s in parts if s.op == "sym" and record.looks_like_array(s)}

    def _join_by_places(self, parts: list[Term]) -> None:
        first: dict[tuple[str, int], Term] = {}
        for call in (part for part in parts if part.op == "call" and not is_probability(part)):
            density = parted(call)
            for place, argument in enumerate(call.args):
                if argument.op == "sym" and not (density and is_customary(density) and density.is_lettered):
                    one, other = (
                        self.kind(first.setdefault((call.name, place), argument)),
                        self.kind(argument),
                    )
                    if one != other:
                        self._joined[other] = one

    def kind(self, symbol: Term) -> Name:
        letter = letter_of(symbol)
        while letter in self._joined:
            letter = self._joined[letter]
        return letter

    def is_valued(self, symbol: Term) -> bool:
        return self.kind(symbol) in self._valued

    def is_counted(self, symbol: Term) -> bool:
        """Whether the link sums over it, so that its densities are masses."""
        return self.kind(symbol) in self._counted

    def invented(self, word: str, key: object) -> Name:
        """A name that no text uses, the same for the same key."""
        number = self._invented.setdefault((word, key), len(self._invented) + 1)
        return Name.of(f"{word}{number}", "mathrm")

    def size(self, key: object) -> Term:
        self.domains[name := self.invented("outcomes", key)] = SIZE
        return b.sym(name)

    def positive(self, key: object, indices: Sequence[Term], values: Sequence[Term] = ()) -> Term:
        """An unspecified positive function of these."""
        name, count = self.invented("weight", key), len(indices) + len(values)
        name = (
            name.but(brackets=f"({','.join(PLACE * count)})")
            if values
            else name.but(subscript=(PLACE,) * count)
        )
        self.domains[name] = POSITIVE
        return (b.call if values else b.sym)(name, *indices, *values)

    def drawn(self, term: Term, outcomes: Sequence[tuple[str, Term]]) -> Term:
        """A symbol or a call at an outcome of each of some spaces."""
        if not outcomes:
            return term
        marks = "".join(DRAWN.format(letter) for letter, _ in outcomes)
        name, start = term.name.but(superscript=term.name.superscript + marks), term.name.indices
        self.families[name] = term
        return Term(
            term.op, (*term.args[:start], *(index for _, index in outcomes), *term.args[start:]), name
        )

    def value(self, variable: Term, index: Term, within: str = "") -> Term:
        """The value of the variable that an index picks, from its whole space or from a part."""
        if not (within or self.is_valued(variable)):
            return index
        own = variable_of(variable)
        plain = b.sym(own.name.stem)
        declared = self.record.declaration(variable) or self.record.declaration(own)
        term = self.drawn(plain, [(self.invented("set", within).letter if within else "", index)])
        self.domains[term.name] = REAL  # what is said of a free x is not said of a bound one
        if declared:
            self.families[term.name] = declared.symbol
        return term

    def memberships(self, terms: Sequence[Term]) -> list[Term]:
        """A free argument is one of the values that an extremum runs through in its place."""
        parts, free = parts_of(*terms), frozenset().union(*map(free_names, terms))
        extrema = (part for part in parts if part.op in ("maxover", "minover") and part.args[2] is OPEN)
        kinds = {self.kind(part.args[1]) for part in extrema}
        arguments = (arg for part in parts if part.op == "call" for arg in part.args[part.name.indices :])
        found = []
        for symbol in dict.fromkeys(a for a in arguments if a.op == "sym" and a.name in free):
            kind = self.kind(symbol)
            if kind in kinds and not self.is_valued(symbol) and symbol.name not in self.record.scope.domains:
                self.domains[symbol.name] = SIZE
                found.append(b.compare(symbol, "≤", self.size((kind, ""))))
        return found

    def widened(self, scope: Scope) -> Scope:
        """What is said of a symbol is said of it at each outcome."""
        domains, declarations = {**scope.domains, **self.domains}, dict(scope.declarations)
        properties, transposed = dict(scope.properties), set(scope.transposed)
        for name, source in self.families.items():
            if source.name in domains and name not in self.domains:
                domains[name] = domains[source.name]
            if source.name in properties:
                properties[name] = properties[source.name]
            if source.name in transposed:
                transposed.add(name)
            if declared := self.record.declaration(source):
                declarations[name] = (Declaration(b.sym(name), declared.sizes, declared.line),)
        return replace(
            scope,
            domains=domains,
            declarations=declarations,
            properties=properties,
            transposed=frozenset(transposed),
        )


def _operands(term: Term) -> tuple[Term, ...]:
    """The arguments that are used as numbers."""
    operator = operator_of(term)
    if operator and operator.kind == "expect":
        return term.args[term.name.indices :][:1]
    if term.op in ("call", "sym"):
        return ()
    if term.op == "diff":
        return term.args[0], label_of(term.args[1])
    return term.args[:1] if bound_by(term) or term.op == "entry" else term.args[term.op == "named" :]
