"""Limits, by expanding a normal form in a small positive `t`, with ln t and exponentials of poles."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import factorial
from typing import NamedTuple

from derive.symbolic.exponentials import exp, ln
from derive.symbolic.quotients import power
from derive.symbolic.ring import Atom, GiveUp, Number, Poly
from derive.symbolic.signs import is_zero, nonzero, positive
from derive.symbolic.special import pi
from derive.symbolic.steps import HALF, side

# Orders to expand to. The first settles most limits; the last outlasts the cancellation in any textbook one.
ORDERS = (3, 8)
# The n-th derivative of an atom by one of its arguments, at the given arguments.
Slope = Callable[[Atom, int, int, list[Poly]], Poly]


class Series(NamedTuple):
    """exp(growth) (terms + O(t^order)). The growth holds negative powers of t alone."""

    terms: Poly
    order: Number
    growth: Poly


def limit_at_zero(body: Poly, variable: Atom, slope: Slope) -> Poly:
    for order in ORDERS[:-1]:
        try:
            return _Expansion(body, variable, order, slope).limit(body)
        except _TooShort:
            continue
    return _Expansion(body, variable, ORDERS[-1], slope).limit(body)


class _TooShort(GiveUp):
    """Everything that was expanded has cancelled."""


class _Expansion:
    def __init__(self, body: Poly, variable: Atom, order: int, slope: Slope) -> None:
        self.ring, self.variable, self.order, self.slope = body.ring, variable, order, slope
        self.t, self.log = (self.ring.atom("small", (name, variable)) for name in ("t", "ln t"))

    def limit(self, body: Poly) -> Poly:
        series = self.of(body)
        if series.growth:
            if self._rises(series.growth):
                raise GiveUp
            return self.ring.zero
        if series.order <= 0:
            raise _TooShort
        groups = self._groups(series.terms)
        constant = groups.get(0, self.ring.zero).by_power(self.log)
        if min(groups, default=0) < 0 or max(constant, default=0) > 0:
            raise GiveUp
        return constant.get(0, self.ring.zero)

    def _groups(self, terms: Poly) -> dict[Number, Poly]:
        return {k: scale for k, scale in terms.by_power(self.t).items() if not is_zero(scale)}

    def _series(self, terms: Poly, order: Number | None = None, growth: Poly | None = None) -> Series:
        order = self.order if order is None else order
        kept = [scale * self._t(k) for k, scale in self._groups(terms).items() if k < order]
        return Series(self.ring.sum(kept), order, growth or self.ring.zero)

    def _t(self, exponent: Number) -> Poly:
        return self.ring.monomial([(self.t, exponent)])

    def _lowest(self, series: Series) -> Number:
        return min(series.terms.by_power(self.t), default=series.order)

    def _lead(self, terms: Poly) -> tuple[Number, Poly]:
        """The lowest power of t, and its coefficient, which must not be 0 for any value of the symbols."""
        if not (groups := self._groups(terms)):
            raise _TooShort
        lowest = min(groups)
        logs = groups[lowest].by_power(self.log)
        if not nonzero(logs[max(logs)]):
            raise GiveUp
        return lowest, groups[lowest]

    def _side(self, terms: Poly) -> Poly:
        logs = self._lead(terms)[1].by_power(self.log)
        return side(logs[max(logs)]) * (-1 if max(logs) % 2 else 1)

    def _rises(self, growth: Poly) -> bool:
        direction = self._side(growth)
        if direction.constant is None:
            raise GiveUp
        return positive(direction)

    def _plus(self, first: Series, second: Series) -> Series:
        if not is_zero(gap := first.growth - second.growth):
            return first if self._rises(gap) else second
        return self._series(first.terms + second.terms, min(first.order, second.order), first.growth)

    def _times(self, first: Series, second: Series) -> Series:
        order = min(first.order + self._lowest(second), second.order + self._lowest(first))
        return self._series(first.terms * second.terms, order, first.growth + second.growth)

    def _composed(self, coefficient: Callable[[int], Poly], small: Series) -> Series:
        """A power series in something that tends to 0."""
        if small.order <= 0:
            raise _TooShort
        order = min(small.order, self.order)
        total, step, k = self.ring.zero, self.ring.one, 0
        while step:
            total, k = total + coefficient(k) * step, k + 1
            step = self._series(step * small.terms, order).terms
        return self._series(total, order)

    def of(self, poly: Poly) -> Series:
        total = None
        for monomial, scale in poly.terms.items():
            series = self._monomial(monomial, scale)
            total = series if total is None else self._plus(total, series)
        return self._series(poly) if total is None else total

    def _monomial(self, factors: Iterable[tuple[Atom, Number]], scale: Number) -> Series:
        ring = self.ring
        series, exponent = self._series(ring.number(scale)), ring.zero
        for atom, count in factors:
            if self.variable not in atom.free:
                series = series._replace(terms=series.terms * ring.monomial([(atom, count)]))
            elif atom == self.variable:
                series = Series(series.terms * self._t(count), series.order + count, series.growth)
            elif atom.op == "exp":
                exponent += atom.args[0] * count
            else:
                factor = self._atom(atom) if count > 0 else self._reciprocal(self._atom(atom))
                for _ in range(abs(int(count))):
                    series = self._times(series, factor)
        return self._times(series, self._exp(self._plain(self.of(exponent)))) if exponent else series

    def _plain(self, series: Series) -> Series:
        """With no growth: what decays exponentially is smaller than every power."""
        if series.growth and self._rises(series.growth):
            raise GiveUp
        return self._series(self.ring.zero) if series.growth else series

    def _normalised(self, series: Series) -> tuple[Number, Poly, Series]:
        """v, c and u, where the terms are c t^v (1 + u)."""
        lowest, scale = self._lead(series.terms)
        if len(scale.by_power(self.log)) > 1:
            raise GiveUp
        rest = series.terms * power(scale, -1) * self._t(-lowest) - 1
        return lowest, scale, self._series(rest, series.order - lowest)

    def _reciprocal(self, series: Series) -> Series:
        lowest, scale, small = self._normalised(series)
        unit = self._composed(lambda k: self.ring.number((-1) ** k), small)
        return Series(unit.terms * power(scale, -1) * self._t(-lowest), unit.order - lowest, -series.growth)

    def _ln(self, series: Series) -> Series:
        lowest, scale, small = self._normalised(series)
        if self.log in scale.atoms():
            raise GiveUp
        rest = self._composed(lambda k: self.ring.number(k and Fraction(-((-1) ** k), k)), small)
        return self._series(
            rest.terms + ln(scale) + self.ring.of(self.log) * lowest + series.growth, rest.order
        )

    def _parts(self, series: Series) -> tuple[Poly, Poly, Series]:
        """The poles, the constant, and what tends to 0."""
        groups = series.terms.by_power(self.t)
        poles = self.ring.sum([scale * self._t(k) for k, scale in groups.items() if k < 0])
        constant = groups.get(0, self.ring.zero)
        return poles, constant, series._replace(terms=series.terms - poles - constant)

    def _exp(self, series: Series) -> Series:
        poles, constant, small = self._parts(series)
        logs = constant.by_power(self.log)
        shift = logs.get(1, self.ring.zero).constant
        if shift is None or not logs.keys() <= {0, 1}:
            raise GiveUp
        rest = self._composed(lambda k: self.ring.number(Fraction(1, factorial(k))), small)
        return Series(
            rest.terms * exp(logs.get(0, self.ring.zero)) * self._t(shift), rest.order + shift, poles
        )

    def _atom(self, atom: Atom) -> Series:
        moving = [slot for slot, arg in enumerate(atom.args) if self.variable in arg.free]
        if atom.bound or len(moving) != 1:
            raise GiveUp
        (slot,), ring = moving, self.ring
        inner = self.of(atom.args[slot])
        if atom.op in ("base", "ln"):
            return inner if atom.op == "base" else self._ln(inner)
        if atom.op in ("side", "nil"):
            return self._series(self._side(inner.terms) * int(atom.op == "side"))
        inner = self._plain(inner)
        poles, constant, small = self._parts(inner)
        if self.log in constant.atoms():
            raise GiveUp
        if not poles:
            point = [*atom.args[:slot], constant, *atom.args[slot + 1 :]]
            return self._composed(
                lambda k: self.slope(atom, slot, k, point) * Fraction(1, factorial(k)), small
            )
        if atom.op in ("sin", "cos"):
            return self._series(ring.zero, 0)
        if atom.op == "atan":
            return self._series(self._side(poles) * pi(ring) * HALF, -self._lowest(inner))
        if atom.op == "erf":
            return self._series(self._side(poles))
        raise GiveUp
