"""Quotients of polynomials, which SymPy cancels, factors and solves for one atom.

An atom is anything that is not a sum, a product or a whole power. `e^{a + 2b}` is a product of two.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import comb, floor, prod

import sympy

from derive.derivations.algebra import addends
from derive.derivations.expansion import Expander
from derive.derivations.surface import Stuck, TooLarge
from derive.symbolic.bridge import Expression
from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.domains import REAL
from derive.terms.term import Term

# Past these, cancelling and factoring take longer than a shorter form is worth.
MAX_ATOMS, MAX_TERMS, MAX_DEGREE = 14, 120, 8
MAX_FACTORED_ATOMS, MAX_FACTORED_TERMS = 8, 32


class Quotients:
    """Tidy terms as expressions in their atoms, and back."""

    def __init__(self, algebra: Expander) -> None:
        self.algebra = algebra
        self.symbols: dict[Hashable, Expression] = {}
        self.atoms: dict[Expression, Term] = {}

    def of(self, term: Term) -> Expression:
        parts = ((self.algebra.split(part)[0], self._powers(part)) for part in addends(term))
        return sympy.Add(*[sympy.Mul(sympy.Rational(scale), *powers) for scale, powers in parts])

    def _powers(self, product: Term) -> Iterator[Expression]:
        algebra = self.algebra
        for base, exponent in algebra.split(product)[1]:
            for part in addends(algebra.expanded(exponent, sums=False)):
                scale, powers = algebra.split(part)
                if not powers and base.op not in ("num", "const", "mul", "div", "pow", "neg"):
                    if whole := floor(scale) if abs(scale) <= MAX_DEGREE else 0:
                        yield (self.of(base) if base.op == "add" else self._symbol(base)) ** whole
                    scale -= whole
                if scale:
                    count = scale.numerator if abs(scale.numerator) <= MAX_DEGREE else 1 if scale > 0 else -1
                    unit = algebra.product(scale / count, powers)
                    yield self._symbol(algebra.product(Fraction(1), [(base, unit)])) ** count

    def _symbol(self, atom: Term) -> Expression:
        symbol = self.symbols.setdefault(self.algebra.key(atom), sympy.Symbol(f"x{len(self.symbols)}"))
        self.atoms.setdefault(symbol, atom)
        return symbol

    def eliminated(self, atom: Expression, gap: Expression, value: Expression) -> Expression | None:
        """The value without the atom, where the gap is 0 and holds just one power of that."""
        leading, *rest = _cancelled(gap, *self.atoms)[0].as_expr().as_poly(atom).all_coeffs()
        if not rest or any(rest[:-1]):
            return None
        found = value.subs(atom ** len(rest), -rest[-1] / leading)
        return None if found.has(atom) else found

    def term(self, value: Expression) -> Term:
        """As one fraction in lowest terms, in factors."""
        return self.algebra.over(*map(self._factored, _cancelled(value, *self.atoms or [sympy.Dummy()])))

    def _factored(self, polynomial: Expression) -> Term:
        if polynomial.is_monomial:
            return self._written(polynomial)
        common, rest = polynomial.terms_gcd()
        is_small = len(rest.free_symbols) <= MAX_FACTORED_ATOMS and rest.length() <= MAX_FACTORED_TERMS
        scale, factors = rest.factor_list() if is_small else (1, [(rest, 1)])
        raised = [self.algebra.raised(self._written(factor), b.num(count)) for factor, count in factors]
        return self.algebra.times(*raised, self._monomial(common, scale))

    def _monomial(self, powers: tuple[int, ...], scale: Expression) -> Term:
        raised = [
            self.algebra.raised(x, b.num(e)) for x, e in zip(self.atoms.values(), powers, strict=False) if e
        ]
        return self.algebra.times(b.num(int(scale)), *raised)

    def _written(self, polynomial: Expression) -> Term:
        """Multiplied out, with `1 - p` and `1 + e^z` in their usual order."""
        algebra, products = self.algebra, [self._monomial(*term) for term in polynomial.terms()]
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


@lru_cache(maxsize=1 << 10)
def _cancelled(value: Expression, *atoms: Expression) -> Expression:
    """Its numerator and denominator, as polynomials."""
    if value.has(sympy.zoo, sympy.nan):
        raise Stuck("it divides by zero")
    top, bottom = sympy.together(value).as_numer_denom()
    if len(value.free_symbols) > MAX_ATOMS or max(_terms(top), _terms(bottom)) > MAX_TERMS:
        raise TooLarge
    return top.as_poly(*atoms).cancel(bottom.as_poly(*atoms), include=True)


def _terms(polynomial: Expression) -> int:
    """At most, once it is multiplied out."""
    if polynomial.is_Pow:
        return comb(_terms(polynomial.base) + int(polynomial.exp) - 1, int(polynomial.exp))
    return (sum if polynomial.is_Add else prod)(map(_terms, polynomial.args))
