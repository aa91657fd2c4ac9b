"""Inequalities: the sign of the difference, helped by tangent bounds and Cauchy-Schwarz."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from derive.symbolic.binders import Variables, never_empty
from derive.symbolic.exponentials import exp
from derive.symbolic.lowering import ALLOWED, Lowering, Place, matrix_factors
from derive.symbolic.quotients import divide, power
from derive.symbolic.ring import GiveUp, Poly, size
from derive.symbolic.search import Search, equal
from derive.symbolic.signs import assume, not_negative, positive, signs
from derive.symbolic.spans import ABOVE, BELOW, NIL
from derive.symbolic.steps import side
from derive.symbolic.substitution import opened
from derive.symbolic.sums import summed
from derive.terms.build import COMPARISONS, ZERO, E
from derive.terms.claims import Assumptions, Property
from derive.terms.term import Term
from derive.terms.walk import unnamed
from derive.terms.work import Exhausted, share, spend

# A tangent bound is tried for this many logarithms and exponentials.
MAX_BOUNDS = 8
# Sign analysis mostly succeeds at once or not at all, and one proof asks for many signs.
LEMMA_STEPS = 2_500


class Bounding(Lowering):
    """Notes the signs of parts as they are written, before multiplying out hides them."""

    @property
    def bounds(self) -> dict[Poly, Poly]:
        """Values that are never negative, each with the logarithm or exponential that it bounds."""
        found: dict[Poly, Poly] = self.ring.case.rules.setdefault("bounds", {})
        return found

    def op_ln(self, term: Term, place: Place) -> Poly:
        value, argument = super().op_ln(term, place), self.value(term.args[0], place)
        if not self.guards or positive(argument):
            self.bounds[argument - 1 - value] = self.bounds[value - 1 + power(argument, -1)] = value
        return value

    def op_exp(self, term: Term, place: Place) -> Poly:
        return self._above_tangent(self.value(term.args[0], place))

    def op_pow(self, term: Term, place: Place) -> Poly:
        if term.args[0] is E:
            return self._above_tangent(self.value(term.args[1], place))
        value, exponent = super().op_pow(term, place), self.value(term.args[1], place).integer
        if exponent is not None and exponent % 2 == 0 and not self.guards:
            assume(value, NIL | ABOVE)
        return value

    def _above_tangent(self, exponent: Poly) -> Poly:
        value = exp(exponent)
        if not self.guards:
            self.bounds[value - 1 - exponent] = value
        return value

    def op_matmul(self, term: Term, place: Place) -> Poly:
        value, factors = super().op_matmul(term, place), matrix_factors(term)
        if not term.shape and len(factors) == 3 and not self.guards:
            left, middle, right = factors
            middle = unnamed(middle.args[0]) if middle.op == "inverse" else middle
            mirrored = unnamed(left).op == "transpose" and unnamed(unnamed(left).args[0]) is right
            if mirrored and self.symbols.has(
                middle, Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE
            ):
                assume(value, NIL | ABOVE)
        return value

    def total(self, body: Poly, variables: Variables) -> Poly:
        value = super().total(body, variables)
        if variables and not self.guards:
            possible = signs(body)
            if possible & (BELOW | ABOVE) != BELOW | ABOVE:
                assume(value, possible if all(map(never_empty, variables)) else possible | NIL)
            for bound in self.weighted_bounds(body):
                assume(super().total(bound, variables), NIL | ABOVE)
        return value

    def weighted_bounds(self, poly: Poly) -> Iterator[Poly]:
        """The bounds, each scaled as the polynomial scales what it bounds."""
        for bound, value in list(self.bounds.items())[: 2 * MAX_BOUNDS]:
            for atom in [atom for atom in value.atoms() if atom.op in ("ln", "exp")][-1:]:
                ours, theirs = poly.by_power(atom), value.by_power(atom)
                if (exponent := max(theirs, key=size)) in ours:
                    weight = (
                        divide(ours[exponent], theirs[exponent])
                        if theirs[exponent].constant
                        else ours[exponent]
                    )
                    yield bound * weight * side(weight)
            yield bound


def has_sign(term: Term, sign: str, assumptions: Assumptions, steps: int = LEMMA_STEPS) -> bool:
    """Whether `term sign 0` by sign analysis, wherever the term is real. It must be real somewhere."""
    search = Search((term, ZERO), assumptions)
    try:
        with share(steps):
            if sign == "=":
                return bool(search.run(equal))
            return bool(search.run(partial(ordered, ALLOWED[COMPARISONS[sign]]), Bounding))
    except Exhausted:
        spend(0)  # raises again unless it was only this lemma's share that ran out
        return False


def ordered(allowed: int, lowering: Lowering, sides: Sequence[Term]) -> Poly | None:
    """What stands in the way of showing that the difference of the sides has an allowed sign."""
    if any(term.shape for term in sides) or not isinstance(lowering, Bounding):
        raise GiveUp
    left, right = lowering.values(tuple(sides), lowering.top)
    gap = left - right
    if not signs(gap) & ~allowed:
        return None
    for fact in [*lowering.weighted_bounds(gap), *_about_sums(gap)]:
        assume(fact, NIL | ABOVE)
    return gap if signs(gap) & ~allowed else None


def _about_sums(gap: Poly) -> Iterator[Poly]:
    """Sums of squares that were multiplied out, `Σ a² ≤ (Σ a)²` if `a ≥ 0`, and Cauchy-Schwarz."""
    ring = gap.ring
    for atom in gap.atoms():
        if atom.op != "sum" or len(atom.args[0].terms) > 1:
            continue
        body, variables = opened(atom, {})
        for outer in variables if len(variables) > 1 else ():
            if not_negative(summed(body, tuple(v for v in variables if v != outer))):
                yield ring.of(atom)
        if side(body) == ring.one:
            yield ring.of(atom)
            yield ring.of(atom) ** 2 - summed(body**2, variables)
        (monomial,) = body.terms
        if len(monomial) <= 2:
            first, second = (ring.monomial(factors) ** 2 for factors in (monomial[:1], monomial[1:]))
            yield summed(first, variables) * summed(second, variables) - ring.of(atom) ** 2
