"""Small dense matrices over any kind of number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import lcm
from operator import add, mul
from typing import Any

from derive.evaluate.arithmetic import Arithmetic, Number, rough
from derive.evaluate.failures import OverLimit, Singular, Unsupported

# A Number or a Matrix.
Value = Any

# A larger matrix would take seconds to multiply.
MAX_ENTRIES = 20_000


class Matrix:
    __slots__ = ("columns", "entries", "rows")

    def __init__(self, rows: int, columns: int, entries: list[Number]) -> None:
        self.rows, self.columns, self.entries = rows, columns, entries

    def lists(self) -> list[list[Number]]:
        return [self.entries[row * self.columns : (row + 1) * self.columns] for row in range(self.rows)]

    def transposed(self) -> Matrix:
        step = self.columns
        return Matrix(step, self.rows, [x for column in range(step) for x in self.entries[column::step]])

    def __matmul__(self, other: Matrix) -> Matrix:
        if self.columns != other.rows:
            raise Unsupported
        kinds = {*map(type, self.entries), *map(type, other.entries)}
        if Fraction in kinds and kinds <= {int, Fraction}:  # one reduction for each entry, not each product
            (first, below), (second, under) = cleared(self), cleared(other)
            whole = first @ second
            return Matrix(whole.rows, whole.columns, [Fraction(x, below * under) for x in whole.entries])
        columns = other.transposed().lists()
        products = [reduce(add, map(mul, row, column)) for row in self.lists() for column in columns]
        return Matrix(self.rows, other.columns, products)


def cleared(matrix: Matrix) -> tuple[Matrix, int]:
    """A rational matrix as whole numbers over one denominator."""
    ratios = [x.as_integer_ratio() for x in matrix.entries]
    common = lcm(*[bottom for _, bottom in ratios])
    return Matrix(matrix.rows, matrix.columns, [top * (common // bottom) for top, bottom in ratios]), common


def tabulated(rows: int, columns: int, entry: Callable[[int, int], Number]) -> Matrix:
    """Rows and columns count from 0."""
    if rows * columns > MAX_ENTRIES:
        raise OverLimit
    return Matrix(rows, columns, [entry(row, column) for row in range(rows) for column in range(columns)])


def from_lists(rows: Sequence[Sequence[Number]]) -> Matrix:
    return Matrix(len(rows), len(rows[0]), [x for row in rows for x in row])


def as_matrix(value: Value) -> Matrix:
    return value if type(value) is Matrix else Matrix(1, 1, [value])


def entries(value: Value) -> list[Number]:
    return value.entries if type(value) is Matrix else [value]


def floats(value: Value) -> list[float]:
    return [rough(x) for x in entries(value)]


def like(value: Value, numbers: list[Number]) -> Value:
    """Those entries, in the shape of the value."""
    return Matrix(value.rows, value.columns, numbers) if type(value) is Matrix else numbers[0]


def mapped(function: Callable[[Number], Number], value: Value) -> Value:
    return like(value, list(map(function, value.entries))) if type(value) is Matrix else function(value)


def entrywise(function: Callable[[Sequence[Number]], Number], values: Sequence[Value]) -> Value:
    """A scalar, a row or a column is repeated to fit the others."""
    shaped = [value for value in values if type(value) is Matrix]
    if not shaped:
        return function(values)
    rows, columns = max([m.rows for m in shaped]), max([m.columns for m in shaped])
    spread = [_broadcast(as_matrix(value), rows, columns) for value in values]
    return Matrix(rows, columns, list(map(function, zip(*spread, strict=True))))


def _broadcast(matrix: Matrix, rows: int, columns: int) -> list[Number]:
    if matrix.rows not in (1, rows) or matrix.columns not in (1, columns):
        raise Unsupported
    across = (
        matrix.entries if matrix.columns == columns else [x for x in matrix.entries for _ in range(columns)]
    )
    return across if matrix.rows == rows else across * rows


def joined(blocks: Sequence[Sequence[Matrix]]) -> Matrix:
    if any(block.rows != band[0].rows for band in blocks for block in band):
        raise Unsupported
    rows = [
        [x for part in parts for x in part]
        for band in blocks
        for parts in zip(*[block.lists() for block in band], strict=True)
    ]
    if any(len(row) != len(rows[0]) for row in rows):
        raise Unsupported
    return from_lists(rows)


def square(value: Value) -> list[list[Number]]:
    matrix = as_matrix(value)
    if matrix.rows != matrix.columns:
        raise Unsupported
    return matrix.lists()


def inverse(value: Value, arithmetic: Arithmetic) -> Matrix:
    rows = square(value)
    size = len(rows)
    rows = [row + [int(place == column) for column in range(size)] for place, row in enumerate(rows)]
    _eliminate(rows, arithmetic, upwards=True)
    return from_lists([row[size:] for row in rows])


def determinant(value: Value, arithmetic: Arithmetic) -> Number:
    """By Bird's method, which never divides: a singular matrix has a determinant, and that has a slope."""
    rows = square(value)
    size = len(rows)
    if size > _MAX_DIVISION_FREE:
        return _eliminate(rows, arithmetic, upwards=False)
    current = rows
    for _ in range(size - 1):
        below: Number = 0
        following = []
        for i in reversed(range(size)):
            weights = [-below, *current[i][i + 1 :]]
            following.append([reduce(add, map(mul, weights, c)) for c in zip(*rows[i:], strict=True)])
            below = below + current[i][i]
        current = following[::-1]
    return current[0][0] if size % 2 else -current[0][0]


# Bird's method takes size^4 steps.
_MAX_DIVISION_FREE = 8


def _eliminate(rows: list[list[Number]], arithmetic: Arithmetic, *, upwards: bool) -> Number:
    """Gaussian elimination in place. It returns the determinant."""
    product: Number = 1
    for place in range(len(rows)):
        best = max(range(place, len(rows)), key=lambda row: abs(rough(rows[row][place])))
        if arithmetic.is_zero(pivot := rows[best][place]):
            if upwards:
                raise Singular
            return 0
        rows[place], rows[best] = rows[best], rows[place]
        product = product * (pivot if best == place else -pivot)
        scale = arithmetic.reciprocal(pivot)
        lead = rows[place][place + 1 :] = [arithmetic.bounded(x * scale) for x in rows[place][place + 1 :]]
        for row in rows[:place] * upwards + rows[place + 1 :]:
            factor = -row[place]
            row[place + 1 :] = [
                arithmetic.bounded(x + factor * y) for x, y in zip(row[place + 1 :], lead, strict=True)
            ]
    return product


# A coefficient for each unknown, and then the value of that weighted sum.
Row = list[Fraction]


class Echelon:
    """Exact linear equations, kept in reduced row echelon form."""

    def __init__(self) -> None:
        self.rows: dict[int, Row] = {}  # by the column that each one settles

    def reduced(self, row: Row) -> Row:
        for column, known in self.rows.items():
            if scale := row[column]:
                row = [own - scale * other if other else own for own, other in zip(row, known, strict=True)]
        return row

    def add(self, row: Row) -> Fraction:
        """Returns by how much the equation contradicts the earlier ones, in which case it is left out."""
        row = self.reduced(row)
        column = next((place for place, weight in enumerate(row[:-1]) if weight), None)
        if column is None:
            return row[-1]
        row = [weight / row[column] for weight in row]
        for place, known in self.rows.items():
            if scale := known[column]:
                self.rows[place] = [own - scale * other for own, other in zip(known, row, strict=True)]
        self.rows[column] = row
        return Fraction(0)
