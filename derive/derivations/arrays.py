"""Tidying for vectors and matrices, and the ways between an array and its entries."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction

from derive.derivations.algebra import Algebra, addends
from derive.derivations.surface import Stuck, is_shorthand, new_index, parts, uses, with_parts
from derive.reading.resolve import shorthand
from derive.symbolic.derivatives import BY_ENTRIES, shaped
from derive.terms import build as b
from derive.terms.build import ONE, ZERO
from derive.terms.claims import Property
from derive.terms.term import Term
from derive.terms.walk import label_of, substitute

_SYMMETRIC = frozenset(
    {Property.SYMMETRIC, Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE, Property.DIAGONAL}
)
_NO_MATRIX_FORM = "no matrix form was found; ask for one entry"


def chain_of(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "matmul" else (term,)


class ArrayAlgebra(Algebra):
    def _key(self, term: Term) -> Hashable:
        if term.op == "matmul" and not term.shape:  # a number is its own transpose
            turned = [self.transposed(factor) for factor in reversed(term.args)]
            return frozenset(tuple(map(self.key, factors)) for factors in (term.args, turned))
        return super()._key(term)

    def scalar_and_array(self, term: Term) -> tuple[Term, Term]:
        scale, powers = self.split(term)
        arrays = [power for power in powers if power[0].shape or power[1].shape]
        scalars = [power for power in powers if power not in arrays]
        return self.product(scale, scalars), self.product(Fraction(1), arrays)

    def dot(self, *factors: Term) -> Term:
        """The matrix product. Scalars among the factors go in front."""
        if ZERO in factors:
            return ZERO
        scalars: list[Term] = []
        chain: list[Term] = []
        for factor in factors:
            scalar, array = self.scalar_and_array(factor)
            scalars.append(scalar)
            for link in chain_of(array) if array.shape else ():
                if chain and self._undoes(chain[-1], link):
                    chain[-1] = b.identity(link.shape[1])
                else:
                    chain.append(link)
        chain = [link for link in chain if link.op != "identity"] or chain[:1]
        return self.times(*scalars, *([b.matmul(*chain)] if chain else []))

    def _undoes(self, first: Term, second: Term) -> bool:
        pairs = ((first, second), (second, first))
        return any(one.op == "inverse" and self.key(one.args[0]) == self.key(other) for one, other in pairs)

    def transposed(self, term: Term) -> Term:
        scalar, array = self.scalar_and_array(term)
        if not array.shape or self._is_symmetric(array):
            return term
        if array.op == "transpose":
            turned = array.args[0]
        elif array.op == "matmul":
            turned = self.dot(*map(self.transposed, reversed(array.args)))
        elif array.op == "filled":
            turned = b.filled(array.args[0], array.shape[::-1])
        elif array.op == "add" and any(chain_of(part)[0].op == "transpose" for part in array.args):
            turned = self.plus(*map(self.transposed, array.args))
        else:
            turned = b.transpose(array, self.style.transpose)
        return self.times(scalar, turned)

    def _is_symmetric(self, term: Term) -> bool:
        if term.shape[0] is not term.shape[1]:
            return False
        if term.op == "inverse":
            return self.key(self.transposed(term.args[0])) == self.key(term.args[0])
        if term.op == "named" and label_of(term).op != "diag":
            inner = self.tidy(term.args[1])
            return self.key(self.transposed(inner)) == self.key(inner)
        stated = self.assumptions.properties.get(term.name, frozenset()) if term.op == "sym" else ()
        return label_of(term).op in ("identity", "diag") or not _SYMMETRIC.isdisjoint(stated)

    def diagonal(self, vector: Term, size: Term) -> Term:
        scalar, array = self.scalar_and_array(vector)
        if not array.shape or array.op == "filled":
            return self.times(scalar, b.identity(size))
        array = array.args[0] if array.op == "transpose" else array
        return self.times(scalar, shorthand.labelled("diag", (array,), shorthand.diag(array)))

    def reduced(self, term: Term, full: tuple[Term, ...], shape: tuple[Term, ...]) -> Term:
        """Add up an array of the `full` shape along the axes that `shape` lacks."""
        if full == shape or not full or term is ZERO:
            return term
        if shape:
            ones = b.filled(ONE, (full[1], ONE) if shape[1] is ONE else (ONE, full[0]))
            whole = shaped(term, full)
            return self.dot(whole, ones) if shape[1] is ONE else self.dot(ones, whole)
        first = new_index(term)
        indices = (first, new_index(term, first)) if ONE not in full else (first, first)
        body = self.entry(term, *indices)
        for index, size in zip(indices[::-1], full[::-1], strict=True):
            body = body if size is ONE else self.summed(body, index, ONE, size)
        return body

    def entry(self, term: Term, row: Term, column: Term) -> Term:
        if not term.shape:
            return term
        row, column = (ONE if size is ONE else at for size, at in zip(term.shape, (row, column), strict=True))
        if term.op in BY_ENTRIES:
            inside = [self.entry(arg, row, column) for arg in term.args]
            return self.tidy(b.apply(term.op, *inside, spelling="" if term.op == "mul" else term.name))
        if term.op == "transpose":
            return self.entry(term.args[0], column, row)
        if term.op in ("identity", "filled"):
            return term.args[0] if term.args else self.tidy(b.delta(row, column))
        if term.op == "tabulate":
            return self.tidy(substitute(term.args[0], {term.args[1]: row, term.args[2]: column}))
        if term.op == "sum" and not uses(row, term.args[1]) and not uses(column, term.args[1]):
            return self.summed(self.entry(term.args[0], row, column), *term.args[1:])
        if term.op == "matmul":
            left, right = b.matmul(*term.args[:-1]), term.args[-1]
            inner, size = new_index(term, row, column), right.shape[0]
            body = self.times(self.entry(left, row, inner), self.entry(right, inner, column))
            return self.summed(body, inner, ONE, size)
        if term.op == "matrix" and row.op == column.op == "num":
            return b.rows_of(term)[int(row.number) - 1][int(column.number) - 1]
        return b.entry(term, row, column)

    def lifted(self, term: Term, row: Term | None, column: Term | None, shape: tuple[Term, Term]) -> Term:
        """The array whose entries the term gives. Along an index that it does not use, it broadcasts."""
        used = [index if index and uses(term, index) else None for index in (row, column)]
        if used == [None, None]:
            return term
        if term.op == "entry" and not any(index and uses(term.args[0], index) for index in used):
            place = [None if index is ONE else index for index in term.args[1:]]
            if used in (place, place[::-1]):
                return term.args[0] if place == used else self.transposed(term.args[0])
        if term.op == "eq" and set(term.args) == {row, column}:
            return b.identity(shape[0])
        if term.op in BY_ENTRIES and term.op != "eq":
            inside = [self.lifted(arg, row, column, shape) for arg in term.args]
            return self.tidy(b.apply(term.op, *inside, spelling=term.name))
        if term.op == "sum" and term.args[2] is ONE:
            return self.plus(*[self._contracted(p, term, row, column, shape) for p in addends(term.args[0])])
        raise Stuck(_NO_MATRIX_FORM)

    def _contracted(
        self, body: Term, total: Term, row: Term | None, column: Term | None, shape: tuple[Term, Term]
    ) -> Term:
        index, size = total.args[1], total.args[3]
        scale, powers = self.split(body)
        outer = column or row
        right = [p for p in powers if outer and uses(b.power(*p), outer) == bool(column)]
        left = self.product(scale, [power for power in powers if power not in right])
        first = self.lifted(left, row, index, (shape[0], size))
        second = self.lifted(self.product(Fraction(1), right), index, column, (size, shape[1]))
        if row and any(uses(b.power(*power), row) for power in right):
            raise Stuck(_NO_MATRIX_FORM)
        return self.dot(
            shaped(first, b.shape_of(b.sizes(first)[0], size)),
            shaped(second, b.shape_of(size, b.sizes(second)[1])),
        )

    # One rule for each op

    def tidy_matmul(self, term: Term) -> Term:
        tidied = [(self.tidy(arg), arg.shape) for arg in term.args]
        if any(factor is ZERO for factor, _ in tidied):
            return ZERO
        return self.dot(*[f if f.shape == shape else self.tidy(shaped(f, shape)) for f, shape in tidied])

    def tidy_transpose(self, term: Term) -> Term:
        return self.transposed(self.tidy(term.args[0]))

    def tidy_inverse(self, term: Term) -> Term:
        scalar, array = self.scalar_and_array(self.tidy(term.args[0]))
        inverse = (
            array.args[0] if array.op == "inverse" else array if array.op == "identity" else b.inverse(array)
        )
        return self.over(inverse, scalar)

    def tidy_filled(self, term: Term) -> Term:
        return self.times(self.tidy(term.args[0]), b.filled(ONE, term.shape))

    def tidy_entry(self, term: Term) -> Term:
        return self.entry(self.tidy(term.args[0]), *term.args[1:])

    def tidy_named(self, term: Term) -> Term:
        if not is_shorthand(term):
            return term
        if label_of(term).op == "diag" and len(parts(term)) == 1 and ONE in parts(term)[0].shape:
            return self.diagonal(self.tidy(parts(term)[0]), term.shape[0])
        return with_parts(term, self.tidy)
