"""Functions of a matrix, and its eigenvalues and singular values, spelt out through a decomposition.

A matrix that the text has not decomposed is given eigenvectors and eigenvalues of its own, which take its
place throughout the link. Almost every matrix is of that form, so an identity for these is general.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.reading.resolve import names, shorthand
from derive.reading.resolve.matching import parts_of, rewrite_values
from derive.reading.resolve.record import Record, Refusal
from derive.reading.resolve.shorthand import COLUMN_INDEX, ROW_INDEX, SPECTRAL
from derive.terms import build as b
from derive.terms.claims import Property
from derive.terms.domains import NON_NEGATIVE, POSITIVE, REAL, Domain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, unnamed
from derive.terms.work import spend

_DEFINITE = frozenset({Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE})
_SYMMETRIC = _DEFINITE | {Property.SYMMETRIC}
# Those that a decomposition keeps
_KEPT = _SYMMETRIC | {Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK}
_NOT_COMPARED = "a power, a root or the spectrum of this matrix is not compared"
_BY_EIGENVALUES = {"add": "add", "neg": "neg", "mul": "mul", "matmul": "mul", "div": "div"}


class _Spectrum(NamedTuple):
    value: Term  # the eigenvalue at ROW_INDEX
    basis: Term | None = None  # None for a multiple of the identity, which is diagonal in any


def spelt_out(record: Record, terms: Sequence[Term]) -> list[Term]:
    whole = Term("row", tuple(terms))
    if not contains(whole, *SPECTRAL):
        return list(terms)
    spectra = _Spectra(record, whole)
    spectra.spelt(whole)  # to find the matrices that need a decomposition
    whole = rewrite_values(whole, lambda part: spectra.decomposed.get(part, part))
    whole = spectra.spelt(whole)
    replaced = [matrix for matrix in spectra.decomposed if matrix.op != "sym"]
    record.tentative |= bool(replaced)
    moved = (free_names(part.args[1]) for part in parts_of(*terms) if part.op == "diff")
    inside = {symbol.name for symbol in free_symbols(*spectra.decomposed) if symbol.shape}
    if any(not inside.isdisjoint(variables) for variables in moved):
        raise Refusal("unsupported", "a power, a root or an eigenvalue of a matrix is differentiated by it")
    return list(whole.args)


class _Spectra:
    def __init__(self, record: Record, whole: Term) -> None:
        self.record = record
        self.decomposed: dict[Term, Term] = {}
        parts = parts_of(whole)
        roots = (part for part in parts if part.op == "matpow" and contains(part.args[1], "div"))
        self.rooted = {_unscaled(root.args[0]) for root in roots if _may_be_symmetric(root.args[0])}
        lengths = {part.shape[0] for part in parts if part.op in SPECTRAL[2:]}
        # A sum may stop at the rank.
        ends = {part.args[3] for part in parts if part.op in ("sum", "prod")}
        record.guessed |= bool(lengths and ends - lengths)
        self.is_bound = whole.args[0].op in b.CONDITIONS

    def spelt(self, whole: Term) -> Term:
        return rewrite_values(whole, lambda part: self._spelt(part) if part.op in SPECTRAL else part)

    def _spelt(self, term: Term) -> Term:
        matrix = term.args[0]
        if term.op == "singular values":
            return _column(self._singular_value(matrix), term.shape[0])
        value, basis = self._spectrum(matrix) or self._decompose(matrix)
        if basis and basis.op == "identity":  # so that an edit to the matrix shows in its power
            value = b.entry(matrix, ROW_INDEX, ROW_INDEX)
        if term.op == "eigenvalues":
            return _column(value, term.shape[0])
        value = b.apply("exp", value) if term.op == "matexp" else b.power(value, term.args[1])
        label = b.power(b.E, matrix) if term.op == "matexp" else term
        return b.named(label, self._composed(basis, value, term.shape[0]))

    def _composed(self, basis: Term | None, value: Term, size: Term) -> Term:
        diagonal = shorthand.diag(_column(value, size))
        if basis is None or basis.op == "identity":
            return diagonal
        return b.matmul(basis, diagonal, b.transpose(basis) if self._is_rotation(basis) else b.inverse(basis))

    def _spectrum(self, term: Term) -> _Spectrum | None:
        """None unless all of its matrices have the same eigenvectors."""
        op, args = term.op, term.args
        if not term.shape or op == "identity":
            return _Spectrum(b.ONE if term.shape else term)
        if term.shape[0] is not term.shape[1]:
            return None
        if self._is_diagonal(term):
            return _Spectrum(b.entry(term, ROW_INDEX, ROW_INDEX), b.identity(term.shape[0]))
        if op == "named":
            return self._spectrum(args[1])
        if op == "sym":
            return self._decompose(term)
        if op == "matmul" and len(factors := self._factors(term)) > 2:
            first, *middle, last = factors
            if self._undoes(last, first) and all(map(self._is_diagonal, middle)):
                return _Spectrum(b.mul(*(b.entry(factor, ROW_INDEX, ROW_INDEX) for factor in middle)), first)
        if op in ("inverse", "transpose") and (inner := self._spectrum(args[0])):
            if op == "inverse":
                return _Spectrum(b.div(b.ONE, inner.value), inner.basis)
            turns = inner.basis and inner.basis.op != "identity" and not self._is_rotation(inner.basis)
            return (
                _Spectrum(inner.value, b.inverse(b.transpose(inner.basis)))
                if turns and inner.basis
                else inner
            )
        arrays = [arg for arg in args if arg.shape]
        scales = op in ("mul", "div") and len(arrays) == 1 and (op == "mul" or arrays[0] is args[0])
        if not (scales or (op in ("add", "neg", "matmul") and len(arrays) == len(args))):
            return None
        before = dict(self.decomposed)
        found = [one for one in map(self._spectrum, args) if one]
        bases = {one.basis for one in found} - {None}
        if len(found) < len(args) or len(bases) > 1:
            self.decomposed = before
            return None
        return _Spectrum(b.apply(_BY_EIGENVALUES[op], *(one.value for one in found)), next(iter(bases), None))

    def _factors(self, term: Term, *, turned: bool = False) -> list[Term]:
        """Those of a product, with its names spelt out and each `UᵀU` left out."""
        if self._is_diagonal(term):
            return [term]
        if term.op == "transpose" or (term.op == "named" and unnamed(term).op == "matmul"):
            return self._factors(term.args[-1], turned=turned != (term.op == "transpose"))
        if term.op != "matmul":
            return [b.transpose(term) if turned else term]
        spend(len(term.args))
        kept: list[Term] = []
        for factor in (
            f for arg in term.args[:: -1 if turned else 1] for f in self._factors(arg, turned=turned)
        ):
            cancels = kept and kept[-1] is b.transpose(factor) and self._has(factor, Property.ORTHOGONAL)
            kept = kept[:-1] if cancels else [*kept, factor]
        return kept

    def _decompose(self, matrix: Term) -> _Spectrum:
        own = unnamed(matrix)
        stated = self._stated(matrix)
        # The root of a matrix is the symmetric one.
        is_definite = bool(stated & _DEFINITE) or own in self.rooted
        size, owner = matrix.shape[0], self._owner(own)
        is_symmetric = is_definite or bool(stated & _SYMMETRIC)
        if self.is_bound and not is_symmetric:
            raise Refusal("unsupported", "the eigenvalues of this matrix may be complex")
        basis = self._basis("eigenvectors", owner, matrix.shape, is_symmetric)
        domain = POSITIVE if Property.POSITIVE_DEFINITE in stated else NON_NEGATIVE if is_definite else REAL
        value = self._values("eigenvalues", owner, size, domain)
        self._replace(own, self._composed(basis, value, size))
        return _Spectrum(value, basis)

    def _singular_value(self, matrix: Term) -> Term:
        own, (rows, columns) = unnamed(matrix), matrix.shape
        if own.op == "matmul" and len(own.args) == 3:
            left, middle, right = own.args
            if self._is_diagonal(middle) and all(
                self._has(f, Property.ORTHOGONAL) for f in (left, *right.args[-1:])
            ):
                return b.entry(middle, ROW_INDEX, ROW_INDEX)
        if self._stated(matrix) & _SYMMETRIC:
            raise Refusal("unsupported", _NOT_COMPARED)  # they are not in the order of its eigenvalues
        owner = self._owner(own)
        left = self._basis("left", owner, (rows, columns), orthogonal=True)
        right = self._basis("right", owner, (columns, columns), orthogonal=True)
        value = self._values("singular", owner, columns, NON_NEGATIVE)
        self._replace(own, b.matmul(left, shorthand.diag(_column(value, columns)), b.transpose(right)))
        return value

    # The factors that are brought in

    def _owner(self, matrix: Term) -> str:
        if not free_names(matrix) or (matrix.args[:1] and matrix.op in ("sym", "matrix")):
            raise Refusal("unsupported", _NOT_COMPARED)
        place = [*self.decomposed, matrix].index(matrix) + 1
        return names.shown(matrix) if matrix.op == "sym" else str(place)

    def _replace(self, matrix: Term, product: Term) -> None:
        self.decomposed[matrix] = b.named(matrix, product)

    def _basis(self, role: str, owner: str, shape: tuple[Term, ...], orthogonal: bool) -> Term:
        basis, scope = b.sym(rf"\mathrm{{{role}}}_{{{owner}}}", shape=shape), self.record.scope
        if orthogonal:
            properties = {**scope.properties, basis.name: frozenset({Property.ORTHOGONAL})}
            self.record.scope = replace(scope, properties=properties)
        return basis

    def _values(self, role: str, owner: str, size: Term, domain: Domain) -> Term:
        values, scope = b.sym(rf"\mathrm{{{role}}}_{{{owner}}}", shape=(size, b.ONE)), self.record.scope
        self.record.scope = replace(scope, domains={**scope.domains, values.name: domain})
        return b.entry(values, ROW_INDEX)

    # What is known of a matrix

    def _stated(self, matrix: Term) -> frozenset[Property]:
        stated = self._properties(label_of(matrix))
        own = unnamed(matrix)
        bounded = self.record.scope.domains.get(own.name, REAL) != REAL
        if not stated <= _KEPT or (own.op == "sym" and bounded):
            raise Refusal("unsupported", _NOT_COMPARED)
        return stated

    def _properties(self, term: Term) -> frozenset[Property]:
        stated = self.record.scope.properties if term.op == "sym" else {}
        return stated.get(term.name) or stated.get(names.twin(term.name)) or frozenset()

    def _has(self, term: Term, kind: Property) -> bool:
        return kind in self._properties(term)

    def _is_diagonal(self, term: Term) -> bool:
        return self._has(label_of(term), Property.DIAGONAL) or _is_diag(term)

    def _is_rotation(self, basis: Term) -> bool:
        return self._has(basis, Property.ORTHOGONAL) and basis.shape[0] is basis.shape[1]

    def _undoes(self, last: Term, first: Term) -> bool:
        undoing = last.op == "inverse" or (last.op == "transpose" and self._is_rotation(first))
        return undoing and last.args[0] is first


def _unscaled(matrix: Term) -> Term:
    matrix = unnamed(matrix)
    arrays = [arg for arg in matrix.args if arg.shape]
    return _unscaled(arrays[0]) if matrix.op in ("mul", "div", "inverse") and len(arrays) == 1 else matrix


def _may_be_symmetric(matrix: Term) -> bool:
    """A product is not, unless it reads the same from both ends."""
    factors = [f.args[0] if f.op == "transpose" else f for f in matrix.args if matrix.op == "matmul"]
    return factors == factors[::-1]


def _is_diag(term: Term) -> bool:
    """Whether it is a vector that is spread along the identity."""
    term = unnamed(term)
    return term.op == "mul" and term.args[0].op == "identity" and shorthand.is_column(term.args[-1])


def _column(value: Term, size: Term) -> Term:
    return b.tabulate(value, ROW_INDEX, COLUMN_INDEX, (size, b.ONE))
