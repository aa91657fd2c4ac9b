"""The matrix ops and unspecified functions, lowered one entry at a time, which makes the size a symbol."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

from derive.symbolic.binders import Variables
from derive.symbolic.lowering import Lowering, Place
from derive.symbolic.matrices import determinant, inverse_entry, table, written_determinant, written_inverse
from derive.symbolic.quotients import power, reduced
from derive.symbolic.ring import GiveUp, Poly
from derive.symbolic.spans import ABOVE, NIL, span_of
from derive.symbolic.steps import holds, nil
from derive.symbolic.substitution import index
from derive.symbolic.sums import positions
from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.claims import Property
from derive.terms.domains import REAL
from derive.terms.term import Term
from derive.terms.walk import unnamed

# A position on an axis, and the variables that it runs over.
Stretch = tuple[Poly, Variables]


def matrix_factors(term: Term) -> list[Term]:
    term = unnamed(term)
    return [factor for arg in term.args for factor in matrix_factors(arg)] if term.op == "matmul" else [term]


class Entries(Lowering):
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
