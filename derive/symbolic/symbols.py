"""Free symbols as atoms, with their domains and the properties that rewrite a single entry."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from derive.evaluate.space import FOLDS
from derive.symbolic.matrices import ordered
from derive.symbolic.ring import Atom, Poly, Ring
from derive.symbolic.rules import unified
from derive.symbolic.spans import ABOVE, EVERYTHING, NIL, POSITIVE, span_of
from derive.symbolic.steps import holds, nil
from derive.symbolic.substitution import put
from derive.terms.build import ONE
from derive.terms.claims import Assumptions, Property
from derive.terms.domains import BINARY, COUNT, INTEGER, REAL, SIZE, Domain
from derive.terms.term import Term

_ENTRIES = {
    Property.ONE_HOT: BINARY,
    Property.ONE_HOT_COLUMNS: BINARY,
    Property.SIMPLEX: Domain(Fraction(0), Fraction(1)),
}
_SYMMETRIC = {Property.SYMMETRIC, Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE}


def domains_of(parts: list[Term], assumptions: Assumptions) -> dict[str, Domain]:
    """The stated domains, narrowed by use: sizes, limits of sums and indices are whole numbers."""
    uses: list[tuple[Term, Domain]] = []
    for part in parts:
        uses += [(size, SIZE) for size in part.shape]
        if part.op == "sym" or part.name == "delta":
            uses += [(position, INTEGER) for position in part.args]
        elif part.op == "entry":
            uses += [(position, INTEGER) for position in part.args[1:]]
        elif part.op in FOLDS:
            low, high = part.args[2:]
            stated = high.op != "sym" or assumptions.domains.get(high.name, REAL).low is not None
            uses += [(low, INTEGER), (high, (COUNT if high.op != "sym" else INTEGER) if stated else SIZE)]
    domains = dict(assumptions.domains)
    for term, domain in dict.fromkeys(uses):
        for symbol in _whole_symbols(term):
            known = domains.get(symbol.name, REAL)
            implied = (
                domain
                if symbol is term or (domain is COUNT and known.low is None and _rises(term, symbol))
                else INTEGER
            )
            domains[symbol.name] = known.meet(implied) or known
    for name, properties in assumptions.properties.items():
        for domain in [domain for key, domain in _ENTRIES.items() if key in properties]:
            domains[name] = domains.get(name, REAL).meet(domain) or domain
    return domains


def _whole_symbols(term: Term) -> list[Term]:
    if term.op in ("add", "neg"):
        return [symbol for arg in term.args for symbol in _whole_symbols(arg)]
    return [term] if term.op == "sym" else []


def _rises(term: Term, symbol: Term) -> bool:
    """Whether a limit is the symbol, give or take a number."""
    return term.op == "add" and all(arg is symbol or (arg.args or (arg,))[0].op == "num" for arg in term.args)


class Symbols:
    def __init__(self, ring: Ring, domains: dict[str, Domain], assumptions: Assumptions) -> None:
        self.ring, self.domains, self.properties = ring, domains, assumptions.properties

    def has(self, term: Term, *properties: Property) -> bool:
        return term.op == "sym" and not self.properties.get(term.name, frozenset()).isdisjoint(properties)

    def entry(self, term: Term, *args: Poly) -> Poly:
        """The symbol at its indices, which end with a row and a column where it has more than one."""
        if (
            term.name not in self.properties
            or not term.shape
            or term.shape[0] is not term.shape[1]
            or ONE in term.shape
        ):
            return self._atom(term, args)
        family, (i, j) = args[:-2], args[-2:]
        first, second = ordered(i, j)
        if self.has(term, Property.DIAGONAL):
            return nil(i - j) * self._atom(term, (*family, first, first))
        if self.has(term, *_SYMMETRIC):
            return self._atom(term, (*family, first, second), symmetry=1)
        if self.has(term, Property.SKEW):
            return self._atom(term, (*family, first, second), symmetry=-1) * (
                0 if i == j else 1 if i == first else -1
            )
        gaps = [gap for key, gap in ((Property.LOWER, i - j), (Property.UPPER, j - i)) if self.has(term, key)]
        return self._atom(term, args) if all(holds(gap, NIL | ABOVE) for gap in gaps) else self.ring.zero

    def _atom(self, term: Term, args: tuple[Poly, ...], *, symmetry: int = 0) -> Poly:
        ring = self.ring
        atom = ring.known.get(("symbol", term.name, args)) or self._new(term, args, symmetry)
        if atom in ring.case.pins:
            return ring.case.pins[atom]
        if rule := ring.case.rules.get(("symbol", term.name)):
            for binding in unified(rule, rule.pattern[0][0], atom, {}):
                return put(rule.value, binding)
        return ring.of(atom)

    def _new(self, term: Term, args: tuple[Poly, ...], symmetry: int) -> Atom:
        ring, domain = self.ring, self.domains.get(term.name, REAL)
        limits = EVERYTHING if domain is REAL else span_of(domain)
        if self.has(term, Property.POSITIVE_DEFINITE) and len(args) > 1 and args[-1] == args[-2]:
            limits = limits.meet(POSITIVE)
        make = partial(self.entry, term)
        atom = ring.atom(
            "symbol",
            term.name,
            args,
            make=make,
            whole=domain.whole,
            span=lambda: limits,
            symmetry=symmetry,
            source=term,
        )
        if len(domain.values) == 2:
            first, second = domain.values
            square = ring.of(atom) * (first + second) - first * second
            atom.wrap = lambda e: square ** int(e // 2) * ring.monomial([(atom, e % 2)]) if e > 1 else None
            atom.jumps = True
        return atom
