"""Factoring by `sympy.polys`. SymPy is imported only when a proof has failed without it."""

from __future__ import annotations

from fractions import Fraction
from math import lcm

from derive.symbolic.ring import Poly, exact

# SymPy factors polynomials of this size in milliseconds; its cost grows steeply beyond.
MAX_TERMS, MAX_ATOMS, MAX_DEGREE, MAX_DIGITS = 40, 6, 12, 30


def irreducible_factors(poly: Poly) -> list[tuple[Poly, int]]:
    """The factors up to a constant, with their powers, of a polynomial that no atom divides."""
    atoms = poly.atoms()
    rows = [dict(monomial) for monomial in poly.terms]
    units = [lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in atoms]
    powers = [tuple(int(row.get(a, 0) * unit) for a, unit in zip(atoms, units, strict=True)) for row in rows]
    degree = max(map(sum, powers))
    longest = max(abs(part) for scale in poly.terms.values() for part in scale.as_integer_ratio())
    if (
        not 1 < degree <= MAX_DEGREE
        or len(rows) > MAX_TERMS
        or len(atoms) > MAX_ATOMS
        or longest > 10**MAX_DIGITS
    ):
        return [(poly, 1)]
    if any(sum(column) == 1 and sum(powers[column.index(1)]) == 1 for column in zip(*powers, strict=True)):
        return [(poly, 1)]  # an atom stands alone, and nowhere else

    from sympy import QQ
    from sympy.polys.rings import PolyRing

    poly.ring.spend(len(rows) * degree * len(atoms))
    scales = [QQ(*scale.as_integer_ratio()) for scale in poly.terms.values()]
    element = PolyRing(f"x:{len(atoms)}", QQ).from_dict(dict(zip(powers, scales, strict=True)))
    found = []
    for factor, count in element.factor_list()[1]:
        terms = {
            tuple(
                (a, exact(Fraction(e, unit))) for a, e, unit in zip(atoms, row, units, strict=True) if e
            ): exact(Fraction(int(scale.numerator), int(scale.denominator)))
            for row, scale in factor.terms()
        }
        found.append((Poly(poly.ring, terms), count))
    return found
