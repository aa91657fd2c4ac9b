"""The exact real solutions of one equation in one unknown. Each is proved before it is listed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import lcm

from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.exponentials import exp, ln, square_root
from derive.symbolic.inequalities import Bounding, ordered
from derive.symbolic.lowering import Lowering
from derive.symbolic.quotients import divide, factored, meaning
from derive.symbolic.raising import term_of
from derive.symbolic.ring import Atom, GiveUp, Poly, Undefined
from derive.symbolic.search import FAILURES, Search, equal
from derive.symbolic.signs import assume, nonzero, signs
from derive.symbolic.spans import ABOVE, BELOW, NIL
from derive.symbolic.special import asin, cos, pi, sin
from derive.symbolic.steps import HALF, side
from derive.terms import build as b
from derive.terms.claims import Assumptions
from derive.terms.domains import REAL
from derive.terms.term import Term
from derive.terms.walk import free_names, label_of

# Each inversion or squaring is one level; an equation that needs more is going round in circles.
MAX_LEVELS = 8


@dataclass(frozen=True)
class Solutions:
    """With other symbols about, each value solves the equation wherever it is real and in the domain.

    `complete` says that there is no other solution, unless those symbols make a coefficient vanish.
    """

    values: tuple[Term, ...]
    complete: bool


def solve(left: Term, right: Term, unknown: Term, assumptions: Assumptions | None = None) -> Solutions:
    """Never raises. The unknown is a scalar symbol, or a quantity named by one."""
    assumptions = assumptions or Assumptions()
    symbol = label_of(unknown)
    try:
        sides = [without_derivatives(b.at(term, symbol, symbol)) for term in (left, right)]
        found = _candidates(sides, symbol, assumptions)
        checked = [(value, _solves(sides, symbol, value, assumptions)) for value in found.values]
    except FAILURES:
        return Solutions((), False)
    complete = found.complete and all(verdict is not None for _, verdict in checked)
    return Solutions(tuple(value for value, verdict in checked if verdict), complete)


def _candidates(sides: list[Term], symbol: Term, assumptions: Assumptions) -> Solutions:
    found = [Solutions((), False)]

    def goal(lowering: Lowering, terms: Sequence[Term]) -> Poly | None:
        left, right, unknown = lowering.values((*terms, symbol), lowering.top)
        if unknown.atom is None or any(term.shape for term in terms):
            raise GiveUp
        isolation = _Isolation(unknown.atom)
        values = tuple(dict.fromkeys(map(term_of, isolation.roots(left - right, 0))))
        found.append(Solutions(values, isolation.complete))
        return None if isolation.complete else left

    # An equation among the conditions might be solved for the unknown, and so hide it.
    inequalities = tuple(condition for condition in assumptions.conditions if condition.op != "eq")
    Search(sides, replace(assumptions, conditions=inequalities)).run(goal, uniform=True)
    return found[-1]


def _solves(sides: list[Term], symbol: Term, value: Term, assumptions: Assumptions) -> bool | None:
    domain = assumptions.domains.get(symbol.name, REAL)
    conditions = [b.at(condition, symbol, value) for condition in assumptions.conditions]
    if domain.low is not None:
        conditions.append(b.compare(value, ">" if domain.low_open else "≥", b.num(domain.low)))
    if domain.high is not None:
        conditions.append(b.compare(value, "<" if domain.high_open else "≤", b.num(domain.high)))
    if not free_names(value) and domain.whole:
        conditions.append(b.compare(value, "=", b.apply("floor", value)))
    if domain.values:
        conditions.append(Term("or", tuple(b.compare(value, "=", b.num(one)) for one in domain.values)))
    search = Search(
        [b.at(term, symbol, value) for term in sides], replace(assumptions, conditions=tuple(conditions))
    )
    if search.run(equal):
        return True
    return False if search.empty or search.run(partial(ordered, BELOW | ABOVE), Bounding) else None


class _Isolation:
    """Finds every root, and perhaps some values that are none."""

    def __init__(self, unknown: Atom) -> None:
        self.unknown, self.complete = unknown, True

    def roots(self, poly: Poly, level: int) -> Iterator[Poly]:
        scale, factors = factored(poly)
        if not scale or level > MAX_LEVELS:
            self.complete = False
            return
        for atom, exponent in factors:
            if exponent > 0 and self._moves(atom) and not nonzero(factor := meaning(poly.ring, atom)):
                if atom == self.unknown:
                    yield poly.ring.zero
                elif (line := factor.polynomial_in(self.unknown, 1)) and len(self._moving(factor)) == 1:
                    yield divide(-line[0], line[1])
                else:
                    for simpler in self._simpler(factor):
                        yield from self.roots(simpler, level + 1)

    def _moves(self, atom: Atom) -> bool:
        """Whether it holds the unknown, or a member of its family that may be the unknown."""
        family = (other for other in atom.free if other.op == "symbol" and other.name == self.unknown.name)
        return any(other == self.unknown or other.free - {other} for other in family)

    def _moving(self, poly: Poly) -> list[Atom]:
        return [atom for atom in poly.atoms() if self._moves(atom)]

    def _simpler(self, poly: Poly) -> list[Poly]:
        """Polynomials that have all its roots between them."""
        for method in (self._both_sides, self._two_terms, self._squared, self._quadratic, self._without_logs):
            try:
                if (found := method(poly)) is not None:
                    return found
            except Undefined:
                break
        self.complete = False
        return []

    def _both_sides(self, poly: Poly) -> list[Poly] | None:
        for atom in self._moving(poly):
            if atom.op == "side":
                groups = poly.by_power(atom)
                return [groups.get(0, poly.ring.zero) + groups[1] * way for way in (1, -1)]
        return None

    def _two_terms(self, poly: Poly) -> list[Poly] | None:
        """c m + d n = 0, where m and n are monomials in what moves: invert it, or take logarithms."""
        ring, moving = poly.ring, self._moving(poly)
        groups: dict[Poly, Poly] = {}
        for monomial, scale in poly.terms.items():
            key = ring.monomial([factor for factor in monomial if factor[0] in moving])
            groups[key] = groups.get(key, ring.zero) + ring.monomial(
                [f for f in monomial if f[0] not in moving], scale
            )
        if len(groups) == 1:
            return self._inverted(moving[0], ring.zero)
        if len(groups) > 2:
            return None
        (first, c), (second, d) = sorted(groups.items(), key=lambda item: item[0] == ring.one)
        target = divide(-d, c)
        if second == ring.one and len(moving) == 1 and moving[0].op != "exp":
            (degree,) = first.by_power(moving[0])
            if degree % 2 == 0 and signs(target) == BELOW:
                return []
            size = target if degree == 1 else exp(ln(target) * Fraction(1, degree))
            if degree % 2 == 0:
                assume(target, NIL | ABOVE)
            values = [size] if degree == 1 else [size * side(target)] if degree % 2 else [size, -size]
            return [simpler for value in values for simpler in self._inverted(moving[0], value)]
        if not all(atom.op == "exp" for atom in moving):
            return None
        if not signs(target) & ABOVE:
            return []
        assume(target, ABOVE)
        return [ln(first) - ln(second) - ln(target)]

    def _inverted(self, atom: Atom, value: Poly) -> list[Poly]:
        ring = value.ring
        if atom == self.unknown:
            return [ring.of(atom) - value]
        if atom.op == "ln":
            return [atom.args[0] - exp(value), atom.args[0] + exp(value)]
        if atom.op == "exp" and atom.wrap:
            return [atom.args[0].atoms()[0].args[0]]
        if atom.op in ("asin", "atan"):
            return [atom.args[0] - (sin(value) if atom.op == "asin" else divide(sin(value), cos(value)))]
        self.complete = False
        if atom.op == "sin":
            return [atom.args[0] - asin(value)]
        return [atom.args[0] - pi(ring) * HALF + asin(value)] if atom.op == "cos" else []

    def _squared(self, poly: Poly) -> list[Poly] | None:
        """Multiply by the conjugate of a square root."""
        for atom in self._moving(poly):
            if atom.op == "exp" and atom.wrap and (groups := poly.by_power(atom)).keys() == {0, HALF}:
                return [poly * (groups[0] * 2 - poly)]
        return None

    def _quadratic(self, poly: Poly) -> list[Poly] | None:
        ring, moving = poly.ring, self._moving(poly)
        groups = poly.by_power(moving[0])
        step = max(groups) * HALF
        if len(moving) > 1 or groups.keys() != {0, step, step * 2}:
            return None
        a, middle, c = groups[step * 2], groups[step], groups[0]
        if signs(discriminant := middle**2 - a * c * 4) == BELOW:
            return []
        assume(discriminant, NIL | ABOVE)
        inner = ring.monomial([(moving[0], step)]) * a * 2 + middle
        return [inner + square_root(discriminant) * way for way in (1, -1)]

    def _without_logs(self, poly: Poly) -> list[Poly] | None:
        """A sum of whole multiples of logarithms is the logarithm of a product."""
        moving = self._moving(poly)
        scales = [poly.by_power(atom).get(1, poly.ring.zero) for atom in moving]
        if not all(atom.op == "ln" and scale for atom, scale in zip(moving, scales, strict=True)):
            return None
        shares = [divide(scale, scales[0]).constant for scale in scales]
        if None in shares:
            return None
        return [exp(divide(poly, scales[0]) * lcm(*(share.denominator for share in shares if share))) - 1]
