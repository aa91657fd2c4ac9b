"""Rational functions. A denominator is a power of a `base`: an atom that stands for a sum of monomials."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable
from typing import NamedTuple

from derive.symbolic.factoring import irreducible_factors
from derive.symbolic.ring import (
    Atom,
    Monomial,
    Number,
    Poly,
    Ring,
    accumulate,
    exact,
    merged,
    raised,
    ratio,
    remembered,
)

# Atoms that may be divided by at will.
UNITS = ("exp", "phase")


class Product(NamedTuple):
    """A factored polynomial: here a base may have a positive power."""

    scale: Number
    factors: Monomial = ()

    def times(self, other: Product) -> Product:
        return Product(exact(self.scale * other.scale), merged(self.factors, other.factors))

    def to(self, exponent: int) -> Product:
        factors = tuple([(atom, exact(power * exponent)) for atom, power in self.factors if exponent])
        return Product(raised(self.scale, exponent), factors)

    def expanded(self, ring: Ring) -> Poly:
        return ring.monomial(self.factors, self.scale)


def meaning(ring: Ring, atom: Atom) -> Poly:
    return atom.args[0] if atom.op == "base" else ring.of(atom)


def power(poly: Poly, exponent: int) -> Poly:
    return poly**exponent if exponent >= 0 else factored(poly).to(exponent).expanded(poly.ring)


def divide(top: Poly, bottom: Poly) -> Poly:
    return top * power(bottom, -1)


def cleared(poly: Poly) -> tuple[Poly, Monomial]:
    """The numerator, and the negative powers that were multiplied away: those of bases and of cosines."""
    removed: Monomial = ()
    while True:
        lowest = [
            (atom, -e)
            for monomial in poly.terms
            for atom, e in monomial
            if e < 0 and atom.op in ("base", "cos")
        ]
        if not lowest:
            return poly, removed
        atom, depth = max(lowest)
        ring = poly.ring
        poly = ring.sum(
            [rest * ring.monomial([(atom, e + depth)]) for e, rest in poly.by_power(atom).items()]
        )
        removed = merged(removed, ((atom, -depth),))


def content(poly: Poly) -> Monomial:
    rows, atoms = [dict(monomial) for monomial in poly.terms], poly.atoms()
    poly.ring.spend(len(rows) * len(atoms) // 16)
    return tuple([(atom, e) for atom in atoms if (e := min([row.get(atom, 0) for row in rows]))])


def inverted(monomial: Iterable[tuple[Atom, Number]]) -> Monomial:
    return tuple([(atom, -exponent) for atom, exponent in monomial])


@remembered
def factored(poly: Poly) -> Product:
    ring = poly.ring
    if len(poly.terms) < 2:
        return next((Product(scale, monomial) for monomial, scale in poly.terms.items()), Product(0))
    ring.spend(4 * len(poly.terms) + len(ring.bases))
    poly, factors = cleared(poly)
    if not poly:
        return Product(0)
    if common := content(poly):
        factors, away = merged(factors, common), inverted(common)
        poly = Poly(ring, {merged(monomial, away): scale for monomial, scale in poly.terms.items()})
    if ring.effort.factoring and len(poly.terms) > 1:
        candidates = [_base(factor) for factor, _ in irreducible_factors(poly)]
    else:
        present = set(poly.atoms())
        candidates = [base for base in ring.bases if present.issuperset(base.args[0].atoms())]
    for base in candidates:
        while len(poly.terms) > 1 and (quotient := exact_quotient(poly, base.args[0])) is not None:
            poly, factors = quotient, merged(factors, ((base, 1),))
    if len(poly.terms) > 1:
        return Product(poly.terms[ring.leading(poly)], merged(factors, ((_base(poly), 1),)))
    return factored(poly).times(Product(1, factors))


def _base(poly: Poly) -> Atom:
    ring = poly.ring
    monic = poly * ratio(1, poly.terms[ring.leading(poly)])
    base = ring.atom(
        "base", "", (monic,), make=lambda new: new, wrap=lambda e: monic ** int(e) if e > 0 else None
    )
    if base not in ring.bases:
        insort(ring.bases, base, key=lambda atom: (len(atom.args[0].terms), _degree(atom.args[0])))
    return base


def _degree(poly: Poly) -> Number:
    return max(sum(exponent for _, exponent in monomial) for monomial in poly.terms)


def _lexical(monomial: Monomial) -> Monomial:
    return monomial[::-1]


def exact_quotient(top: Poly, bottom: Poly) -> Poly | None:
    """Long division of polynomials with no negative powers; None if it leaves a remainder."""
    lead = max(bottom.terms, key=_lexical)
    away, rest, quotient = inverted(lead), top.terms.copy(), {}
    while rest:
        top.ring.spend(len(bottom.terms) + len(rest) // 8)
        highest = max(rest, key=_lexical)
        step = merged(highest, away)
        if any(exponent < 0 for _, exponent in step):
            return None
        scale = quotient[step] = ratio(rest[highest], bottom.terms[lead])
        accumulate(rest, [(merged(step, monomial), -scale * c) for monomial, c in bottom.terms.items()])
    return Poly(top.ring, quotient)


@remembered
def reduced(poly: Poly) -> Poly:
    """Partial fractions, so that equal rational functions mostly have the same monomials."""
    for base in reversed([atom for atom in poly.atoms() if atom.op == "base"]):
        done: list[Poly] = []
        while poly:
            steps = [(part, scale, _lowered(part, base)) for part, scale in poly.parts()]
            done += [part * scale for part, scale, step in steps if step is None]
            poly = poly.ring.sum([step * scale for _, scale, step in steps if step is not None])
        poly = poly.ring.sum(done)
    return poly


@remembered
def _ends(poly: Poly) -> tuple[Atom, Monomial, Monomial | None]:
    """The atom that a base is a polynomial in, its highest monomial, and the lowest if that is alone."""
    ring = poly.ring
    main = max(poly.atoms(), key=lambda atom: (atom.op == "exp" and not atom.wrap, _rank(ring, atom)))
    order = sorted(poly.atoms(), key=lambda atom: (atom == main, _rank(ring, atom)), reverse=True)
    highest = max(poly.terms, key=lambda monomial: [dict(monomial).get(atom, 0) for atom in order])
    lowest = [monomial for monomial in poly.terms if main not in dict(monomial)]
    return main, highest, lowest[0] if len(lowest) == 1 else None


def _rank(ring: Ring, atom: Atom) -> tuple[bool, bool, int, int]:
    indexed = any(variable.op == "index" for variable in atom.free)
    return not atom.wrap, indexed, ring.sketch(((atom, 1),)), atom


def _lowered(part: Poly, base: Atom) -> Poly | None:
    """One step of dividing a monomial by a base that is in its denominator."""
    ring, (monomial,), divisor = part.ring, part.terms, base.args[0]
    powers = dict(monomial)
    if base not in powers:
        return None
    main, highest, lowest = _ends(divisor)
    if main.wrap and main.op == "exp":
        return None  # its powers go round in a circle
    end = lowest if powers.get(main, 0) < 0 else highest
    if end is None:
        return None
    alone = (
        len(divisor.terms) == 2 or sum(dict(m).get(main) == dict(end).get(main) for m in divisor.terms) == 1
    )
    for atom, exponent in end:
        free_to_divide = (
            atom != main and alone and (powers.get(atom, 0) < 0 or (atom.op in UNITS and not atom.wrap))
        )
        if powers.get(atom, 0) < exponent and not free_to_divide:
            return None
    rest, scale = merged(monomial, inverted(end)), ratio(1, divisor.terms[end])
    others = Poly(ring, {m: c for m, c in divisor.terms.items() if m != end})
    return ring.monomial(merged(rest, ((base, 1),)), scale) - ring.monomial(rest, scale) * others
