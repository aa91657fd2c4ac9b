"""Quotients of polynomials, on `sympy.polys`: cancelling, factoring, and solving for one atom.

An atom is anything that is not a sum, a product or a whole power. `e^{a + 2b}` is a product of two.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from math import floor, gcd
from typing import Any

from derive.derivations.algebra import addends
from derive.derivations.expansion import Expander
from derive.derivations.surface import Stuck, TooLarge
from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.domains import REAL
from derive.terms.term import Term

# Past these, cancelling and factoring take longer than a shorter form is worth.
MAX_ATOMS, MAX_TERMS, MAX_DEGREE = 14, 120, 8
MAX_FACTORED_ATOMS, MAX_FACTORED_TERMS = 8, 32

Quotient = Any  # a `sympy.polys.fields.FracElement`
Polynomial = Any  # and its numerator or denominator


@lru_cache(maxsize=MAX_ATOMS + 1)
def _field(count: int) -> Any:
    from sympy.polys.domains import ZZ
    from sympy.polys.fields import FracField

    return FracField([f"x{place}" for place in range(count)], ZZ)


class Quotients:
    """The field over the atoms of some tidy terms."""

    def __init__(self, algebra: Expander, *terms: Term) -> None:
        self.algebra = algebra
        self.places: dict[Hashable, int] = {}
        self.atoms: list[Term] = []
        for term in terms:
            self._collect(term)
        if len(self.atoms) > MAX_ATOMS:
            raise TooLarge
        self.field = _field(max(len(self.atoms), 1))

    def _collect(self, term: Term) -> None:
        for part in addends(term):
            for piece, _, is_atom in self._pieces(part):
                if not is_atom:
                    self._collect(piece)
                elif self.places.setdefault(self.algebra.key(piece), len(self.atoms)) == len(self.atoms):
                    self.atoms.append(piece)

    def _pieces(self, product: Term) -> list[tuple[Term, int, bool]]:
        """Each sum and each atom of a product, with its whole power and whether it is an atom."""
        if product not in self.algebra.pieces:
            self.algebra.pieces[product] = list(self._taken_apart(product))
        return self.algebra.pieces[product]

    def _taken_apart(self, product: Term) -> Iterator[tuple[Term, int, bool]]:
        algebra = self.algebra
        for base, exponent in algebra.split(product)[1]:
            for part in addends(algebra.expanded(exponent, sums=False)):
                scale, powers = algebra.split(part)
                if not powers and base.op not in ("num", "const", "mul", "div", "pow", "neg"):
                    whole = floor(scale) if abs(scale) <= MAX_DEGREE else 0
                    if whole:
                        yield base, whole, base.op != "add"
                    scale -= whole
                if scale:
                    count = scale.numerator if abs(scale.numerator) <= MAX_DEGREE else 1 if scale > 0 else -1
                    unit = algebra.product(scale / count, powers)
                    yield algebra.product(Fraction(1), [(base, unit)]), count, True

    def of(self, term: Term, values: Mapping[int, tuple[int, Quotient]] | None = None) -> Quotient:
        """`values` stand in for a power of the atoms at some places."""
        total = self.field.zero
        for part in addends(term):
            scale = self.algebra.split(part)[0]
            top, bottom = self.field.ring(scale.numerator), self.field.ring(scale.denominator)
            for piece, count, is_atom in self._pieces(part):
                if is_atom:
                    place = self.places[self.algebra.key(piece)]
                    power, value = (values or {}).get(place, (1, self.field.gens[place]))
                    count, left_over = divmod(count, power)
                    if left_over:
                        raise Stuck("a power is left that has no value")
                else:
                    value = self.of(piece, values)
                above, below = (value.numer, value.denom) if count > 0 else (value.denom, value.numer)
                if not below:
                    raise Stuck("it divides by zero")
                if max(len(above), len(below)) ** min(abs(count), 3) * len(top * bottom) > MAX_TERMS**2:
                    raise TooLarge
                top, bottom = top * above ** abs(count), bottom * below ** abs(count)
            if len(top) + len(bottom) + len(total.numer) + len(total.denom) > MAX_TERMS:
                raise TooLarge
            total += self.field.raw_new(top, bottom)
        return (
            total if len(total.denom) == 1 == len(total.numer) else self.field.new(total.numer, total.denom)
        )

    def term(self, value: Quotient) -> Term:
        """In factors."""
        return self.algebra.over(self._factored(value.numer), self._factored(value.denom))

    def _factored(self, polynomial: Polynomial) -> Term:
        if len(polynomial) < 2:
            return self.written(polynomial)
        content, rest = polynomial.primitive()
        common = tuple(map(min, zip(*rest, strict=True)))
        rest = rest.quo_term((common, 1))
        scale, factors = (1, [(rest, 1)]) if _is_left_whole(rest) else rest.factor_list()
        front = self.written(polynomial.ring({common: content * scale}))
        raised = [self.algebra.raised(self.written(factor), b.num(count)) for factor, count in factors]
        return self.algebra.times(*raised, front)

    def written(self, polynomial: Polynomial) -> Term:
        """Multiplied out, with `1 - p` and `1 + e^z` in their usual order."""
        algebra, terms = self.algebra, polynomial.terms()
        products = [
            algebra.times(
                b.num(int(scale)),
                *[algebra.raised(atom, b.num(e)) for atom, e in zip(self.atoms, powers, strict=False) if e],
            )
            for powers, scale in terms
        ]
        if len(products) == 2 and abs(products[1].number) == 1 and not self._is_plain(products[0]):
            if products[1] is ONE or algebra.split(products[0])[0] < 0:
                return algebra.plus(*products[::-1])
            return b.neg(algebra.minus(ONE, products[0]))
        return algebra.plus(*products)

    def _is_plain(self, product: Term) -> bool:
        """Made of symbols that are no probabilities, so that `n + 1` and `x - 1` keep that order."""
        bases = [base for base, _ in self.algebra.split(product)[1]]
        domains = self.algebra.assumptions.domains
        return all(base.op == "sym" and domains.get(base.name, REAL).high != 1 for base in bases)


def coefficients(polynomial: Polynomial, place: int) -> list[Polynomial]:
    """Of the powers of one atom, from the constant up."""
    return [polynomial.coeff_wrt(place, power) for power in range(max(polynomial.degree(place), 0) + 1)]


def _is_left_whole(polynomial: Polynomial) -> bool:
    """Whether a polynomial with no common factor plainly has no factors, or is too large to search."""
    columns = [column for column in zip(*polynomial, strict=True) if any(column)]
    if len(columns) > MAX_FACTORED_ATOMS or len(polynomial) > MAX_FACTORED_TERMS:
        return True
    if len(polynomial) == 2:
        return gcd(*map(max, columns)) == 1
    return any(sum(column) == 1 for column in columns)
