"""Matrix shorthand, spelt out in the ops that both back ends know. Arguments are typed terms."""

from __future__ import annotations

from derive.reading.resolve.matching import parts_of, shifted, whole_number
from derive.reading.resolve.record import Refusal
from derive.terms import build
from derive.terms.build import (
    INFINITY,
    ONE,
    TWO,
    apply,
    div,
    entry,
    matmul,
    mul,
    named,
    over,
    sizes,
    transpose,
)
from derive.terms.term import Term
from derive.terms.walk import substitute

ROW_INDEX, COLUMN_INDEX = build.sym(r"\imath"), build.sym(r"\jmath")
# Beyond this a power of a matrix is no longer written out as a product.
MAX_POWER = 16
# These wait for `spectra.py` to spell them out.
SPECTRAL = ("matpow", "matexp", "eigenvalues", "singular values")


def labelled(op: str, args: tuple[Term, ...], body: Term, spelling: str = "") -> Term:
    return named(Term(op, args, spelling, body.shape), body)


def is_vector(term: Term) -> bool:
    return ONE in term.shape


def is_matrix(term: Term) -> bool:
    return bool(term.shape) and ONE not in term.shape


def is_column(term: Term) -> bool:
    return bool(term.shape) and term.shape[1] is ONE


def as_column(vector: Term) -> Term:
    return vector if is_column(vector) else transpose(vector)


def component(vector: Term, index: Term) -> Term:
    return entry(vector, index) if is_column(vector) else entry(vector, ONE, index)


def acts_on_entries(body: Term, argument: Term) -> bool:
    """Whether each entry of the body depends on the same entry of the argument alone."""
    seen = {argument}
    stack = [body]
    while stack:
        term = stack.pop()
        if term.op == "tabulate" and term not in seen:
            own = [part for part in parts_of(term.args[0]) if _is_own_entry(part, term)]
            if argument in parts_of(substitute(term.args[0], dict.fromkeys(own, ONE))):
                return False
            stack.extend(part.args[0] for part in own)
        elif term not in seen and argument in parts_of(term):
            if not term.shape or term.op in ("matmul", "transpose", "inverse", "matrix", "call"):
                return False
            seen.add(term)
            stack.extend(term.args[term.op == "named" :])
    return True


def _is_own_entry(part: Term, table: Term) -> bool:
    return part.op == "entry" and part.args[0].shape == table.shape and part is each_entry(part.args[0])


def each_entry(term: Term) -> Term:
    """What the term gives to one entry of a table over ROW_INDEX and COLUMN_INDEX."""
    return entry(term, *entry_places(term)) if term.shape else term


def entry_places(term: Term) -> tuple[Term, Term]:
    return ONE if term.shape[0] is ONE else ROW_INDEX, ONE if term.shape[1] is ONE else COLUMN_INDEX


def table_of(body: Term, like: Term) -> Term:
    return build.tabulate(body, ROW_INDEX, COLUMN_INDEX, like.shape)


def across(op: str, term: Term) -> Term:
    """The "sum" or the "maxover" of all entries."""
    if not term.shape:
        return term
    if is_vector(term):
        return over(op, component(term, ROW_INDEX), ROW_INDEX, ONE, build.length(term))
    row = over(op, entry(term, ROW_INDEX, COLUMN_INDEX), COLUMN_INDEX, ONE, term.shape[1])
    return over(op, row, ROW_INDEX, ONE, term.shape[0])


def mean(term: Term) -> Term:
    return div(across("sum", term), mul(*(size for size in term.shape if size is not ONE)))


def inner(first: Term, second: Term) -> Term:
    if is_matrix(first):
        return build.trace(matmul(transpose(first), second))
    return matmul(transpose(as_column(first)), as_column(second)) if first.shape else mul(first, second)


def norm(term: Term, order: Term) -> Term:
    size = apply("abs", term)
    if not term.shape:
        return size
    if order is TWO:
        return apply("sqrt", inner(term, term))
    if is_matrix(term) or whole_number(order) == 0:
        raise Refusal("unsupported", "this norm is not one that can be checked")
    if order is INFINITY or order is ONE:
        return across("sum" if order is ONE else "maxover", size)
    return build.power(across("sum", build.power(size, order)), div(ONE, order))


def spectral_norm(matrix: Term) -> Term:
    """The larger singular value of a matrix with two columns."""
    gram = matmul(transpose(matrix), matrix)
    gap = build.sub(entry(gram, ONE, ONE), entry(gram, TWO, TWO))
    spread = build.add(build.power(gap, TWO), build.power(mul(TWO, entry(gram, ONE, TWO)), TWO))
    return apply("sqrt", div(build.add(build.trace(gram), apply("sqrt", spread)), TWO))


def diag(term: Term) -> Term:
    if is_vector(term):
        return mul(build.identity(build.length(term)), as_column(term))
    if not term.shape:
        return term
    return build.tabulate(entry(term, ROW_INDEX, ROW_INDEX), ROW_INDEX, COLUMN_INDEX, (term.shape[0], ONE))


def softmax(term: Term, by_columns: bool) -> Term:
    if not term.shape:
        raise Refusal("shape-unclear", "softmax is applied to what reads as a single number")
    powers = apply("exp", term)
    if is_vector(term):
        return div(powers, across("sum", powers))
    if by_columns:
        return div(powers, matmul(build.filled(ONE, (ONE, term.shape[0])), powers))
    return div(powers, matmul(powers, build.filled(ONE, (term.shape[1], ONE))))


def line(matrix: Term, index: Term, direction: str) -> Term:
    """A "row" or a "column" of a matrix, as a column vector, or one of its diagonal or of its spectrum."""
    rows, columns = sizes(matrix)
    if direction in SPECTRAL:
        return entry(Term(direction, (matrix,), shape=(columns, ONE)), index)
    if direction == "diagonal":
        return entry(matrix, index, index)
    place, size = ((index, ROW_INDEX), columns) if direction == "row" else ((ROW_INDEX, index), rows)
    if size is ONE:
        return component(matrix, index)
    return build.tabulate(entry(matrix, *place), ROW_INDEX, COLUMN_INDEX, (size, ONE))


def matrix_power(base: Term, exponent: Term) -> Term:
    count = whole_number(exponent)
    if count is None:
        return Term("matpow", (base, exponent), shape=base.shape)
    if abs(count) > MAX_POWER:
        raise Refusal("unsupported", f"a matrix is raised to a power above {MAX_POWER}")
    if count == -1:
        return build.inverse(base)
    factors = [base if count > 0 else build.inverse(base)] * abs(count)
    return labelled("matpow", (base, exponent), matmul(*factors) if count else build.identity(base.shape[0]))


def kron(first: Term, second: Term) -> Term:
    def places(index: Term, size: Term) -> tuple[Term, Term]:
        before = apply("floor", div(build.sub(index, ONE), size))
        return build.add(before, ONE), build.sub(index, mul(before, size))

    if not first.shape or not second.shape:
        return mul(first, second)
    rows, columns = map(places, (ROW_INDEX, COLUMN_INDEX), second.shape)
    body = mul(entry(first, rows[0], columns[0]), entry(second, rows[1], columns[1]))
    pairs = zip(first.shape, second.shape, strict=True)
    shape = tuple(shifted(mul(*(size for size in pair if size is not ONE))) for pair in pairs)
    return build.tabulate(body, ROW_INDEX, COLUMN_INDEX, shape)
