"""The value of each matrix op."""

from __future__ import annotations

from functools import reduce
from math import prod
from operator import add, matmul

from derive.evaluate import matrices
from derive.evaluate.arithmetic import Number
from derive.evaluate.failures import OutOfRange, Unsupported
from derive.evaluate.frames import Frame, Rules
from derive.evaluate.matrices import Matrix, Value, as_matrix, mapped
from derive.terms.build import rows_of
from derive.terms.term import Term


def fitted(term: Term, matrix: Matrix) -> Value:
    if term.shape:
        return matrix
    if len(matrix.entries) != 1:
        raise Unsupported
    return matrix.entries[0]


def flat_shape(frame: Frame, term: Term) -> tuple[int, int]:
    """An array with more axes is held as a matrix, with a row for each index of its first axis."""
    rows, *rest = frame.shape(term) or (1, 1)
    return rows, prod(rest)


def filled(frame: Frame, term: Term, value: Number) -> Value:
    rows, columns = flat_shape(frame, term)
    return fitted(term, matrices.tabulated(rows, columns, lambda i, j: value))


def _identity(frame: Frame, term: Term) -> Value:
    rows, columns = frame.shape(term)
    return matrices.tabulated(rows, columns, lambda i, j: int(i == j))


def place_of(frame: Frame, entry: Term, matrix: Matrix) -> int:
    if len(entry.args) > 3:
        place = 0
        for index, size in zip(map(frame.whole, entry.args[1:]), frame.shape(entry.args[0]), strict=True):
            if not 1 <= index <= size:
                raise OutOfRange
            place = place * size + index - 1
        return place
    row, column = frame.whole(entry.args[1]), frame.whole(entry.args[2])
    if not (1 <= row <= matrix.rows and 1 <= column <= matrix.columns):
        raise OutOfRange(max(row - matrix.rows, column - matrix.columns, 1 - row, 1 - column))
    return (row - 1) * matrix.columns + column - 1


def _entry(frame: Frame, term: Term) -> Value:
    matrix = as_matrix(frame.value(term.args[0]))
    return matrix.entries[place_of(frame, term, matrix)]


def _matmul(frame: Frame, term: Term) -> Value:
    factors = [as_matrix(frame.value(arg)) for arg in term.args]
    frame.run.charge(sum([len(m.entries) for m in factors]) * factors[-1].columns // 4)
    if factors[-1].columns < factors[0].rows:
        product = reduce(lambda right, left: left @ right, reversed(factors))
    else:
        product = reduce(matmul, factors)
    return mapped(frame.arithmetic.bounded, fitted(term, product))


def _written(frame: Frame, term: Term) -> Value:
    blocks = [[as_matrix(frame.value(part)) for part in row] for row in rows_of(term)]
    return fitted(term, matrices.joined(blocks))


def _operand(frame: Frame, term: Term) -> Matrix:
    """The one matrix that a term acts on, if elimination on it is within the budget."""
    matrix = as_matrix(frame.value(term.args[0]))
    frame.run.charge(matrix.rows**3 // 2)
    return matrix


def _trace(frame: Frame, term: Term) -> Value:
    return reduce(add, [row[place] for place, row in enumerate(matrices.square(frame.value(term.args[0])))])


MATRIX_RULES: Rules = {
    "matmul": _matmul,
    "transpose": lambda frame, term: fitted(term, as_matrix(frame.value(term.args[0])).transposed()),
    "inverse": lambda frame, term: fitted(term, matrices.inverse(_operand(frame, term), frame.arithmetic)),
    "det": lambda frame, term: matrices.determinant(_operand(frame, term), frame.arithmetic),
    "trace": _trace,
    "entry": _entry,
    "identity": _identity,
    "filled": lambda frame, term: filled(frame, term, frame.scalar(term.args[0])),
    "matrix": _written,
}
