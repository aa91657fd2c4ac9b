"""Inverses and determinants. A matrix is the polynomial of its general entry; as an atom it is a `table`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.symbolic.binders import Variables, bind
from derive.symbolic.exponentials import raise_to
from derive.symbolic.quotients import divide, factored, power, reduced
from derive.symbolic.ring import Atom, GiveUp, Poly, Undefined, remembered
from derive.symbolic.rules import learn_sum
from derive.symbolic.steps import nil
from derive.symbolic.substitution import fresh_index, opened, put
from derive.symbolic.sums import multiplied_over, split, summed

Rows = Sequence[Sequence[Poly]]


def table(body: Poly, variables: Variables) -> Poly:
    return bind("table", reduced(body), variables, table)


def _parts(matrix: Poly) -> tuple[Poly, Atom, Atom]:
    if matrix.atom is None:
        raise GiveUp
    body, (row, column) = opened(matrix.atom, {})
    return body, row, column


def _entry(matrix: Poly, i: Poly, j: Poly) -> Poly:
    body, row, column = _parts(matrix)
    return put(body, {row: i, column: j})


class _Form(NamedTuple):
    """A square matrix as a multiple of a canonical one, or of its transpose."""

    scale: Poly
    matrix: Poly
    transposed: bool
    symmetric: bool
    diagonal: bool


@remembered
def _form(matrix: Poly) -> _Form:
    ring, (body, row, column) = matrix.ring, _parts(matrix)
    if not body:
        return _Form(ring.one, matrix, False, True, True)
    lead = ring.leading(body)
    common = [factor for factor in split(lead, (row, column))[0] if all(factor in m for m in body.terms)]
    scale = ring.monomial(
        [(a, e) for a, e in common if a.op not in ("nil", "symbol") or not a.wrap], body.terms[lead]
    )
    body = divide(body, scale)
    straight, turned = table(body, (row, column)), table(body, (column, row))
    delta = nil(ring.of(row) - ring.of(column)).atom
    diagonal = all((delta, 1) in monomial for monomial in body.terms)
    transposed = turned.atoms() < straight.atoms()
    return _Form(scale, turned if transposed else straight, transposed, straight == turned, diagonal)


def inverse_entry(matrix: Poly, i: Poly, j: Poly) -> Poly:
    ring, form = matrix.ring, _form(matrix)
    if form.diagonal:
        i, j = ordered(i, j)
        return divide(nil(i - j), _entry(matrix, i, i))
    position = ordered(i, j) if form.symmetric else (j, i) if form.transposed else (i, j)
    atom = ring.atom(
        "inverse", "", (form.matrix, *position), make=inverse_entry, symmetry=int(form.symmetric)
    )
    if ("inverse", form.matrix) not in ring.case.rules and not ring.effort.nested:
        ring.case.rules["inverse", form.matrix] = True
        _learn_inverse(form.matrix)
    return ring.of(atom) * power(form.scale, -1)


def ordered(first: Poly, second: Poly) -> tuple[Poly, Poly]:
    return (first, second) if sorted(first.terms.items()) <= sorted(second.terms.items()) else (second, first)


def _learn_inverse(matrix: Poly) -> None:
    """That the matrix and its inverse multiply to the identity, in either order."""
    ring, like = matrix.ring, _parts(matrix)[1]
    variables = [fresh_index(like, {}) for _ in range(3)]
    i, j, k = map(ring.of, variables)
    for first, second in ((inverse_entry, _entry), (_entry, inverse_entry)):
        residual = summed(first(matrix, i, k) * second(matrix, k, j), (variables[2],)) - nil(i - j)
        learn_sum(
            residual, variables[:2], lambda scale: not any(atom.wrap for atom in scale.atoms() if atom.whole)
        )


def determinant(matrix: Poly) -> Poly:
    ring, form, row = matrix.ring, _form(matrix), _parts(matrix)[1]
    if form.diagonal:
        return multiplied_over(factored(_entry(matrix, ring.of(row), ring.of(row))), row)
    return raise_to(form.scale, row.args[1]) * ring.of(ring.atom("det", "", (form.matrix,), make=determinant))


def written_determinant(rows: Rows) -> Poly:
    """By cofactors, row after row, with each minor worked out once."""
    ring = rows[0][0].ring
    minors = {0: ring.one}  # by the set of columns, as bits
    for row in rows:
        larger: dict[int, Poly] = {}
        for columns, minor in minors.items():
            for place, cell in enumerate(row):
                if cell and not columns >> place & 1:
                    key, swaps = columns | 1 << place, (columns >> place).bit_count()
                    larger[key] = larger.get(key, ring.zero) + minor * cell * (-1) ** swaps
        minors = larger
    return ring.sum(minors.values())


def written_inverse(rows: Rows) -> list[list[Poly]]:
    whole = written_determinant(rows)
    if not whole:
        raise Undefined
    scale, places = power(whole, -1), range(len(rows))

    def cofactor(i: int, j: int) -> Poly:
        minor = [[rows[r][c] for c in places if c != j] for r in places if r != i]
        return (written_determinant(minor) if minor else whole.ring.one) * (-1 if (i + j) % 2 else 1)

    return [[cofactor(j, i) * scale for j in places] for i in places]
