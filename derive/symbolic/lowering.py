"""From a term to the normal form of one entry. Here are the scalar ops; `entries` adds the matrix ops."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from derive.symbolic import special
from derive.symbolic.binders import Variables, bind, infinity, never_empty
from derive.symbolic.derivatives import CHAIN, KINK, derivative
from derive.symbolic.exponentials import exp, ln_of, product_to
from derive.symbolic.integrals import integrated
from derive.symbolic.quotients import Product, divide, factored, meaning
from derive.symbolic.ring import Atom, GiveUp, LogOfZero, Poly, Undefined
from derive.symbolic.series import limit_at_zero
from derive.symbolic.signs import assume, is_zero, jumps, nonzero, signs
from derive.symbolic.spans import ABOVE, BELOW, NIL
from derive.symbolic.steps import holds, larger, nil, side, side_of, sign
from derive.symbolic.substitution import index
from derive.symbolic.sums import multiplied_over, positions, summed
from derive.symbolic.symbols import Symbols
from derive.terms.build import INFINITY, ONE, apply, neg, sym
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import free_names, unnamed

ALLOWED = {"eq": NIL, "ne": BELOW | ABOVE, "lt": BELOW, "le": BELOW | NIL, "gt": ABOVE, "ge": NIL | ABOVE}

_NATIVE: dict[str, Callable[[Poly], Poly]] = {
    "neg": Poly.__neg__,
    "not": nil,
    "exp": exp,
    "floor": special.floor,
    "ceil": lambda u: -special.floor(-u),
    "sin": special.sin,
    "cos": special.cos,
    "asin": special.asin,
    "atan": special.atan,
    "erf": special.erf,
    "gammafn": special.gamma,
}


_SMOOTH = {"gamma": "gammafn", **{op: op for op in ("sin", "cos", "asin", "atan", "erf")}}
# A limit depends only on what happens this near to its point, where more signs are settled.
SMALL = Fraction(1, 2**20)


class Place(NamedTuple):
    """Which entry is wanted, and the values of the bound symbols there."""

    row: Poly
    column: Poly
    bound: Mapping[str, Poly]

    def binding(self, symbol: Term, value: Poly) -> Place:
        return Place(self.row, self.column, {**self.bound, symbol.name: value})

    def at(self, row: Poly, column: Poly) -> Place:
        return Place(row, column, self.bound)


class Lowering:
    """Each op has a method of its name. What a side needs in order to be real is learnt on the way."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols, self.ring = symbols, symbols.ring
        self.top = Place(self.ring.one, self.ring.one, {})
        self.guards = 0  # how many enclosing parts may never be evaluated, and so teach nothing
        self.closed = 0

    def value(self, term: Term, place: Place) -> Poly:
        if term.op == "num":
            return self.ring.number(term.number)
        one, memo = self.ring.one, self.ring.case.memo
        row = place.row if term.shape and term.shape[0] is not ONE else one
        column = place.column if term.shape and term.shape[1] is not ONE else one
        key = (term, row, column, *self._visible(term, place))
        known: Poly | None = memo.get(key)
        if known is None:
            known = memo[key] = self._lowered(term, Place(row, column, place.bound))
        return known

    def _visible(self, term: Term, place: Place) -> list[tuple[str, Poly]]:
        if not place.bound:
            return []
        names = free_names(term)
        return [item for item in place.bound.items() if item[0] in names]

    def _lowered(self, term: Term, place: Place) -> Poly:
        op = term.op
        if method := getattr(self, f"op_{op}", None):
            result: Poly = method(term, place)
            return result
        if op in _NATIVE:
            return _NATIVE[op](self.value(term.args[0], place))
        if op in ALLOWED:
            return holds(self.value(term.args[0], place) - self.value(term.args[1], place), ALLOWED[op])
        if op in FUNCTIONS and (spelt_out := FUNCTIONS[op].meaning):
            return self.value(spelt_out(term.args[0]), place)
        raise GiveUp

    def values(self, terms: tuple[Term, ...], place: Place) -> list[Poly]:
        return [self.value(term, place) for term in terms]

    # What definedness teaches

    def require(self, poly: Poly, allowed: int) -> None:
        if not self.guards:
            assume(poly, allowed)
        elif not signs(poly) & allowed:
            raise Undefined

    @contextmanager
    def guarded(self, active: bool = True) -> Iterator[None]:
        self.guards += active
        try:
            yield
        except Undefined as error:
            raise GiveUp if active else error from None
        finally:
            self.guards -= active

    def _require_sign(self, product: Product, *, may_vanish: bool) -> None:
        """The product is not negative. Factors known to be positive say nothing, and are left out."""
        ring = self.ring
        ((sides, scale),) = side_of(ring, product).terms.items()
        if (sides or scale < 0) and all(atom.op == "side" for atom, _ in sides):
            signed = [atom.args[0] for atom, _ in sides]
            others = [meaning(ring, atom) for atom, exponent in product.factors if exponent > 0]
            zeros = [f**2 for f in others if f not in signed and (may_vanish or jumps(f)) and not nonzero(f)]
            self.require(ring.product(signed + zeros) * scale, NIL | ABOVE)

    def _reciprocal(self, product: Product) -> Product:
        case = self.ring.case
        for atom, exponent in () if self.guards else product.factors:
            if (
                exponent > 0
                and (divisor := meaning(self.ring, atom)) not in case.nonzero
                and not jumps(divisor)
            ):
                case.nonzero.add(divisor)
                case.signs.clear()
        return product.to(-1)

    # Arithmetic

    def factors(self, term: Term, place: Place) -> Product:
        """The value as a product. What is written as one is never multiplied out."""
        key = (Product, term, *self.axes(term, place), *self._visible(term, place))
        known: Product | None = self.ring.case.memo.get(key)
        if known is None:
            known = self.ring.case.memo[key] = self._factors(term, place)
        return known

    def _factors(self, term: Term, place: Place) -> Product:
        op, args = term.op, term.args
        if op == "named" and term.depth >= self.closed:
            return self.factors(args[1], place)
        if op == "mul":
            self.ring.spend(len(args) ** 2 // 16)
            try:
                return reduce(Product.times, [self.factors(arg, place) for arg in args])
            except Undefined:
                return factored(self.value(term, place))
        if op == "div":
            return self.factors(args[0], place).times(self._reciprocal(self.factors(args[1], place)))
        if op == "pow" and (exponent := self.value(args[1], place).integer) is not None:
            base = self.factors(args[0], place)
            return base.to(exponent) if exponent >= 0 else self._reciprocal(base).to(-exponent)
        return factored(self.value(term, place))

    def op_const(self, term: Term, place: Place) -> Poly:
        if term is INFINITY:
            raise GiveUp
        return special.pi(self.ring) if term.name == "pi" else exp(self.ring.one)

    def op_sym(self, term: Term, place: Place) -> Poly:
        if term.name in place.bound:
            if term.args or term.shape:
                raise GiveUp
            return place.bound[term.name]
        return self.symbols.entry(term, *self.values(term.args, place), *self.axes(term, place))

    def axes(self, term: Term, place: Place) -> list[Poly]:
        return [position for size, position in zip(term.shape, place[:2], strict=False) if size is not ONE]

    def op_named(self, term: Term, place: Place) -> Poly:
        if term.depth >= self.closed:
            return self.value(term.args[1], place)
        bound = dict(sorted(self._visible(term, place)))
        return self.ring.opaque("named", (term, *bound), place.row, place.column, *bound.values())

    def op_carried(self, term: Term, place: Place) -> Poly:
        return self.value(term.args[0], place)

    def op_add(self, term: Term, place: Place) -> Poly:
        return self.ring.sum(self.values(term.args, place))

    def op_mul(self, term: Term, place: Place) -> Poly:
        factors, excused = [], Undefined if term.name == CHAIN else LogOfZero
        for arg in term.args:
            try:
                factors.append(self.value(arg, place))
            except excused:
                continue
        product = self.ring.product(factors)
        if len(factors) == len(term.args):
            return product
        # 0 log 0 is 0, and so is the derivative of anything whose argument does not move.
        if nonzero(product):
            raise LogOfZero
        return (1 - nil(product)) * self.ring.opaque("undefined", "")

    def op_div(self, term: Term, place: Place) -> Poly:
        top, bottom = term.args
        return self.value(top, place) * self._reciprocal(self.factors(bottom, place)).expanded(self.ring)

    def op_pow(self, term: Term, place: Place) -> Poly:
        exponent = self.value(term.args[1], place)
        if (whole := exponent.integer) is not None:
            return (
                self.value(term.args[0], place) ** whole
                if whole >= 0
                else self.factors(term, place).expanded(self.ring)
            )
        base = self.factors(term.args[0], place)
        if (fraction := exponent.constant) is not None:
            if fraction.denominator % 2 == 0:
                self._require_sign(base, may_vanish=True)
            if fraction < 0:
                self._reciprocal(base)
        return product_to(base, exponent)

    def op_ln(self, term: Term, place: Place) -> Poly:
        argument = self.factors(term.args[0], place)
        self._require_sign(argument, may_vanish=False)
        return ln_of(self.ring, argument)

    def op_log(self, term: Term, place: Place) -> Poly:
        top, bottom = (self.value(Term("ln", (arg,), shape=arg.shape), place) for arg in term.args)
        return divide(top, bottom)

    def op_abs(self, term: Term, place: Place) -> Poly:
        value = self.value(term.args[0], place)
        return value * side(value)

    def op_sign(self, term: Term, place: Place) -> Poly:
        kink = self.value(term.args[0], place)
        discrete = kink.whole or all(any(atom.whole for atom, _ in monomial) for monomial in kink.terms)
        if term.name == KINK and not discrete and (atom := nil(kink).atom):
            self.ring.kinks.add(self.ring.outline(atom.args[0]))
            self.ring.case.memo.clear()
        return sign(kink)

    def op_max(self, term: Term, place: Place) -> Poly:
        return _extreme(term.op, self.values(term.args, place))

    op_min = op_max

    def op_binomial(self, term: Term, place: Place) -> Poly:
        return special.binomial(*self.values(term.args, place))

    def op_polygamma(self, term: Term, place: Place) -> Poly:
        return special.polygamma(*self.values(term.args, place))

    # Conditions

    def truth(self, term: Term, place: Place) -> Poly:
        value = self.value(term, place)
        return value if unnamed(term).op in (*ALLOWED, "and", "or", "not") else 1 - nil(value)

    def op_and(self, term: Term, place: Place) -> Poly:
        with self.guarded():
            return self.ring.product([self.truth(arg, place) for arg in term.args])

    def op_or(self, term: Term, place: Place) -> Poly:
        with self.guarded():
            return 1 - self.ring.product([1 - self.truth(arg, place) for arg in term.args])

    def op_cases(self, term: Term, place: Place) -> Poly:
        ring = self.ring
        total, left = ring.zero, ring.one
        for branch, condition in zip(term.args[::2], term.args[1::2], strict=True):
            with self.guarded(left != ring.one):
                chosen = left * self.truth(condition, place)
            if chosen == ring.one:
                return self.value(branch, place)
            if chosen:
                with self.guarded():
                    try:
                        total += chosen * self.value(branch, place)
                    except Undefined:
                        total += chosen * ring.opaque("undefined", "")
            if not (left := left - chosen):
                return total
        if left == ring.one:
            raise Undefined
        return total + left * ring.opaque("undefined", "")

    # Binders

    def end(self, term: Term, place: Place) -> Poly:
        if term in (INFINITY, neg(INFINITY)):
            return infinity(self.ring) * (1 if term is INFINITY else -1)
        return self.value(term, place)

    def _range(self, term: Term, place: Place) -> tuple[Atom, Place]:
        """A binder's variable is named after it, so that what is inside is lowered only once."""
        variable = index(
            term, self.end(term.args[2], place), self.end(term.args[3], place), whole=term.op != "integral"
        )
        fractional = any(end.constant is not None and end.integer is None for end in variable.args)
        if variable.whole and (fractional or infinity(self.ring).atom in variable.args[0].atoms()):
            raise GiveUp
        return variable, place.binding(term.args[1], self.ring.of(variable))

    def _written_out(self, term: Term, variable: Atom, place: Place) -> list[Poly] | None:
        values = positions(*variable.args)
        return (
            None
            if values is None
            else [self.value(term.args[0], place.binding(term.args[1], v)) for v in values]
        )

    def op_sum(self, term: Term, place: Place) -> Poly:
        variable, inside = self._range(term, place)
        if (parts := self._written_out(term, variable, place)) is not None:
            return self.ring.sum(parts)
        with self.guarded(not never_empty(variable)):
            body = self.value(term.args[0], inside)
        return self.total(body, (variable,))

    def total(self, body: Poly, variables: Variables) -> Poly:
        with self.guarded():
            return summed(body, variables)

    def op_prod(self, term: Term, place: Place) -> Poly:
        variable, inside = self._range(term, place)
        if (parts := self._written_out(term, variable, place)) is not None:
            return self.ring.product(parts)
        with self.guarded():
            return multiplied_over(self.factors(term.args[0], inside), variable)

    def op_maxover(self, term: Term, place: Place) -> Poly:
        op, (variable, inside) = term.op[:3], self._range(term, place)
        if parts := self._written_out(term, variable, place):
            return _extreme(op, parts)
        with self.guarded():
            direction = 1 if op == "max" else -1
            return _largest(self.value(term.args[0], inside) * direction, (variable,)) * direction

    op_minover = op_maxover

    def op_integral(self, term: Term, place: Place) -> Poly:
        variable, inside = self._range(term, place)
        with self.guarded():
            return integrated(self.value(term.args[0], inside), (variable,))

    def op_limit(self, term: Term, place: Place) -> Poly:
        body, symbol, point, approach = term.args
        ring = self.ring
        variable = index(term, ring.zero, ring.number(SMALL), whole=False)
        if point in (INFINITY, neg(INFINITY)):
            paths = [ring.monomial([(variable, -1)], 1 if point is INFINITY else -1)]
        else:
            ways = [int(approach.number)] if approach.number else [1, -1]
            paths = [self.value(point, place) + ring.of(variable) * way for way in ways]
        limits = []
        with self.guarded():
            for path in paths:
                try:
                    near = self.value(body, place.binding(symbol, path))
                except Undefined:
                    continue  # the point is an end of the domain
                limits.append(limit_at_zero(near, variable, self._slope))
        if not limits or not is_zero(limits[0] - limits[-1]):
            raise GiveUp
        return limits[0]

    def _slope(self, atom: Atom, slot: int, order: int, point: list[Poly]) -> Poly:
        if atom.slope and not any(part.op == "table" for arg in point for part in arg.atoms()):
            return atom.slope((slot,) * order, point)
        if atom.op not in _SMOOTH:
            raise GiveUp
        symbol = sym("point")
        term = apply(_SMOOTH[atom.op], symbol)
        for _ in range(order):
            term = derivative(term, symbol)
        return self.value(term, self.top.binding(symbol, point[slot]))


def _extreme(op: str, values: list[Poly]) -> Poly:
    return reduce(lambda first, second: larger(first, second, 1 if op == "max" else -1), values)


def _largest(body: Poly, variables: Variables) -> Poly:
    moving = body.ring.sum([part * scale for part, scale in body.parts() if variables[0] in part.free])
    return body - moving + (bind("max", moving, variables, _largest) if moving else 0)
