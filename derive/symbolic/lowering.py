"""From a term to the normal form of one of its entries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from derive.symbolic import special
from derive.symbolic.binders import Variables, bind, infinity, never_empty
from derive.symbolic.derivatives import CHAIN, KINK, derivative
from derive.symbolic.exponentials import exp, ln_of, product_to
from derive.symbolic.integrals import integrated
from derive.symbolic.matrices import determinant, inverse_entry, table, written_determinant, written_inverse
from derive.symbolic.quotients import Product, divide, factored, meaning, power, reduced
from derive.symbolic.ring import Atom, GiveUp, LogOfZero, Poly, Undefined
from derive.symbolic.series import limit_at_zero
from derive.symbolic.signs import assume, is_zero, jumps, nonzero, signs
from derive.symbolic.spans import ABOVE, BELOW, NIL, span_of
from derive.symbolic.steps import holds, larger, nil, side, side_of, sign
from derive.symbolic.substitution import index
from derive.symbolic.sums import multiplied_over, positions, summed
from derive.symbolic.symbols import Symbols
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, apply, neg, sym
from derive.terms.claims import Property
from derive.terms.domains import REAL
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


# A position on an axis, and the variables that it runs over.
Stretch = tuple[Poly, Variables]


def matrix_factors(term: Term) -> list[Term]:
    term = unnamed(term)
    return [factor for arg in term.args for factor in matrix_factors(arg)] if term.op == "matmul" else [term]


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
        self.ring.spend(len(values or ()))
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

    # Matrices, one entry at a time, which makes the size a symbol

    def stretches(self, size: Term, name: Hashable, place: Place) -> list[Stretch]:
        """Positions that cover an axis: all, if there are few, and one for each part of a size like n + m."""
        ring, start = self.ring, self.ring.zero
        found: list[Stretch] = []
        blocks = (
            size.args if size.op == "add" and all(arg.op in ("sym", "num") for arg in size.args) else (size,)
        )
        for length in self.values(blocks, place):
            if len(blocks) > 1 and not holds(length, NIL | ABOVE).constant:
                raise GiveUp
            if (values := positions(ring.one, length)) is None:
                variable = index(name, ring.one, length)
                found.append((start + ring.of(variable), (variable,)))
            else:
                found += [(start + value, ()) for value in values]
            start += length
        return found

    def _over(self, size: Term, term: Term, place: Place, body: Callable[[Poly], Poly]) -> Poly:
        stretches = self.stretches(size, term, place)
        return self.ring.sum([self.total(body(position), variables) for position, variables in stretches])

    def conform(self, first: Term, second: Term, place: Place) -> None:
        if first is not second and self.value(first, place) != self.value(second, place):
            raise GiveUp

    def op_matmul(self, term: Term, place: Place) -> Poly:
        first, rest = term.args[0], b.matmul(*term.args[1:])
        size = b.sizes(first)[1]
        self.conform(size, b.sizes(rest)[0], place)
        return self._over(
            size,
            term,
            place,
            lambda k: self.value(first, place.at(place.row, k)) * self.value(rest, place.at(k, place.column)),
        )

    def op_transpose(self, term: Term, place: Place) -> Poly:
        return self.value(term.args[0], place.at(place.column, place.row))

    def op_trace(self, term: Term, place: Place) -> Poly:
        (matrix,) = term.args
        return self._over(
            self._side(matrix, place), term, place, lambda k: self.value(matrix, place.at(k, k))
        )

    def _side(self, matrix: Term, place: Place) -> Term:
        rows, columns = b.sizes(matrix)
        self.conform(rows, columns, place)
        return rows

    def op_entry(self, term: Term, place: Place) -> Poly:
        position = self.values(term.args[1:], place)
        for value, size in zip(position, self.values(b.sizes(term.args[0]), place), strict=True):
            if size == self.ring.one and value != size:
                raise GiveUp
            if not (atom := value.atom) or atom.op != "index" or atom.args != (self.ring.one, size):
                self.require(value - 1, NIL | ABOVE)
                self.require(size - value, NIL | ABOVE)
        return self.value(term.args[0], place.at(*position))

    def op_identity(self, term: Term, place: Place) -> Poly:
        return nil(place.row - place.column)

    def op_filled(self, term: Term, place: Place) -> Poly:
        return self.value(term.args[0], place)

    def op_tabulate(self, term: Term, place: Place) -> Poly:
        body, row, column = term.args
        return self.value(body, place.binding(row, place.row).binding(column, place.column))

    def op_matrix(self, term: Term, place: Place) -> Poly:
        total, top = self.ring.zero, self.ring.zero
        for row in b.rows_of(term):
            left, height = self.ring.zero, self.value(b.sizes(row[0])[0], place)
            in_row = self._between(place.row - top, height)
            for cell in row if in_row else ():
                self.conform(b.sizes(cell)[0], b.sizes(row[0])[0], place)
                width = self.value(b.sizes(cell)[1], place)
                if inside := in_row * self._between(place.column - left, width):
                    with self.guarded(inside != self.ring.one):
                        total += inside * self.value(cell, place.at(place.row - top, place.column - left))
                left += width
            if in_row and left != self.value(b.sizes(term)[1], place):
                raise GiveUp
            top += height
        if top != self.value(b.sizes(term)[0], place):
            raise GiveUp
        return total

    def _between(self, position: Poly, size: Poly) -> Poly:
        if size == self.ring.one:
            return nil(position - 1)
        return holds(position, ABOVE) * holds(size - position, NIL | ABOVE)

    def _rows(self, matrix: Term, place: Place) -> list[list[Poly]] | None:
        rows, columns = (positions(self.ring.one, size) for size in self.values(b.sizes(matrix), place))
        if not rows or not columns:
            return None
        return [[self.value(matrix, place.at(i, j)) for j in columns] for i in rows]

    def table(self, matrix: Term, place: Place) -> Poly:
        sizes = self.values(b.sizes(matrix), place)
        row, column = (index((matrix, axis), self.ring.one, size) for axis, size in enumerate(sizes))
        body = self.value(matrix, place.at(self.ring.of(row), self.ring.of(column)))
        return table(body, (row, column))

    def _square_factors(self, matrix: Term) -> tuple[Term, ...]:
        square = matrix.op == "matmul" and all(factor.shape == matrix.shape for factor in matrix.args)
        return matrix.args if square else ()

    def op_inverse(self, term: Term, place: Place) -> Poly:
        matrix = unnamed(term.args[0])
        self._side(matrix, place)
        if factors := self._square_factors(matrix):
            return self.value(b.matmul(*map(b.inverse, factors[::-1])), place)
        if matrix.op == "inverse":
            return self.value(matrix.args[0], place)
        if matrix.op == "transpose":
            return self.value(b.transpose(b.inverse(matrix.args[0])), place)
        if self.symbols.has(matrix, Property.ORTHOGONAL):
            return self.value(b.transpose(matrix), place)
        if (rows := self._rows(matrix, place)) is None:
            return inverse_entry(self.table(matrix, place), place.row, place.column)
        key = (written_inverse, *map(tuple, rows))
        if key not in self.ring.case.memo:
            self.ring.case.memo[key] = written_inverse(rows)
        cells = [
            (i, j, cell) for i, row in enumerate(self.ring.case.memo[key], 1) for j, cell in enumerate(row, 1)
        ]
        return self.ring.sum([nil(place.row - i) * nil(place.column - j) * cell for i, j, cell in cells])

    def op_det(self, term: Term, place: Place) -> Poly:
        matrix = unnamed(term.args[0])
        self._side(matrix, place)
        if factors := self._square_factors(matrix):
            return self.ring.product([self.value(b.det(factor), place) for factor in factors])
        if matrix.op == "inverse":
            return power(self.value(b.det(matrix.args[0]), place), -1)
        if matrix.op == "transpose":
            return self.value(b.det(matrix.args[0]), place)
        rows = self._rows(matrix, place)
        value = determinant(self.table(matrix, place)) if rows is None else written_determinant(rows)
        if self.symbols.has(matrix, Property.POSITIVE_DEFINITE, Property.POSITIVE_DETERMINANT):
            self.require(value, ABOVE)
        return value

    # Unspecified functions

    def _arguments(self, call: Term, place: Place) -> list[Poly]:
        return [self.table(arg, place) if arg.shape else self.value(arg, place) for arg in call.args]

    def op_call(self, term: Term, place: Place) -> Poly:
        return self._unspecified(term, (), *self._arguments(term, place), *self.axes(term, place))

    def op_slope(self, term: Term, place: Place) -> Poly:
        call, *rows = term.args
        slots = sorted(rows, key=lambda slot: slot.args[0].number)
        order = tuple(int(slot.args[0].number) for slot in slots)
        entries = [
            self.value(position, place) for slot in slots for position in slot.args[1:] if position is not ONE
        ]
        return self._unspecified(
            call, order, *self._arguments(call, place), *self.axes(call, place), *entries
        )

    def _unspecified(self, call: Term, order: tuple[int, ...], *args: Poly) -> Poly:
        """A value of the function or, if `order` lists arguments, of its derivative by them."""
        domain = REAL if order else self.symbols.domains.get(call.name, REAL)
        atom = self.ring.atom(
            "call",
            f"{call.name} {order}",
            tuple([reduced(arg) for arg in args]),
            make=partial(self._unspecified, call, order),
            span=partial(span_of, domain),
            slope=lambda slots, point: self._unspecified(call, tuple(sorted(order + slots)), *point),
        )
        return self.ring.of(atom)


def _extreme(op: str, values: list[Poly]) -> Poly:
    return reduce(lambda first, second: larger(first, second, 1 if op == "max" else -1), values)


def _largest(body: Poly, variables: Variables) -> Poly:
    moving = body.ring.sum([part * scale for part, scale in body.parts() if variables[0] in part.free])
    return body - moving + (bind("max", moving, variables, _largest) if moving else 0)
