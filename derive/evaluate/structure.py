"""Random matrices that have their stated properties exactly."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from random import Random

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.draws import tidy, within
from derive.evaluate.failures import OutOfRange, Singular, Unmet
from derive.evaluate.matrices import Matrix, cleared, determinant, from_lists, inverse, mapped, tabulated
from derive.evaluate.precise import Precise
from derive.terms.claims import Property
from derive.terms.domains import REAL, Domain
from derive.terms.work import spend

Properties = frozenset[Property]
Draw = Callable[[], Number]

# Most constructions succeed at once; a rare mix of properties and a domain needs luck.
_ATTEMPTS = 30
# Entries are cut to this many binary digits, which keeps exact products short.
_DIGITS = 12
# Probabilities are multiples of 2^-this, so that floats add up to exactly 1.
_SIMPLEX_BITS = 48


def structured(
    shape: tuple[int, ...], wanted: Properties, domain: Domain, draw: Draw, random: Random
) -> Matrix:
    rows, columns = shape
    if rows != columns and wanted & _SQUARE:
        raise OutOfRange
    if wanted & {Property.FULL_COLUMN_RANK, Property.ORTHOGONAL} and rows < columns:
        raise OutOfRange(columns - rows)
    if Property.FULL_ROW_RANK in wanted and columns < rows:
        raise OutOfRange(rows - columns)
    for _ in range(_ATTEMPTS):
        spend(rows * columns * (4 + min(rows, columns)) // 4)
        try:
            matrix = _built(rows, columns, wanted, draw, random)
        except Singular:
            continue
        inside = domain == REAL or all(
            within(x, domain) or (x == 0 and wanted & _SPARSE) for x in matrix.entries
        )
        if inside and has(matrix, wanted):
            return matrix
    raise Unmet


def has(matrix: Matrix, wanted: Properties) -> bool:
    exact = mapped(lambda x: Fraction(x) if type(x) is float else x, matrix)
    return all(_TESTS[name](exact) for name in wanted)


def _built(rows: int, columns: int, wanted: Properties, draw: Draw, random: Random) -> Matrix:
    if Property.ONE_HOT_COLUMNS in wanted or (columns == 1 and Property.ONE_HOT in wanted):
        return _one_hot(columns, rows, random).transposed()
    if Property.ONE_HOT in wanted:
        return _one_hot(rows, columns, random)
    if Property.SIMPLEX in wanted:
        if columns == 1:
            return Matrix(rows, 1, _simplex(rows, draw))
        return from_lists([_simplex(columns, draw) for _ in range(rows)])
    matrix = tabulated(rows, columns, lambda i, j: _short(draw()) if _is_filled(i, j, wanted) else 0)
    if wanted & {Property.ORTHOGONAL, Property.UNIT}:
        return _orthogonal(matrix, wanted, draw, random)
    if Property.IDEMPOTENT in wanted:
        return _idempotent(matrix, wanted, draw, random)
    if wanted & {Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE}:
        lower = tabulated(rows, rows, lambda i, j: matrix.entries[i * rows + j] if j <= i else 0)
        return lower @ lower.transposed()
    if wanted & {Property.SYMMETRIC, Property.SKEW}:
        return _mirrored(matrix, -1 if Property.SKEW in wanted else 1)
    return matrix


def _short(x: Number) -> int | Fraction:
    if type(x) is not float:
        return tidy(x)
    top, bottom = x.as_integer_ratio()
    spare = max(0, top.bit_length() - _DIGITS)
    return tidy(Fraction(top >> spare << spare, bottom))


def _is_filled(row: int, column: int, wanted: Properties) -> bool:
    if row != column and Property.DIAGONAL in wanted:
        return False
    return not (Property.LOWER in wanted and column > row) and not (Property.UPPER in wanted and column < row)


def _mirrored(matrix: Matrix, sign: int) -> Matrix:
    rows = matrix.lists()
    return tabulated(
        matrix.rows,
        matrix.rows,
        lambda i, j: rows[i][j] * (i < j or sign > 0) if i <= j else sign * rows[j][i],
    )


def _one_hot(rows: int, columns: int, random: Random) -> Matrix:
    hot = [random.randrange(columns) for _ in range(rows)]
    return tabulated(rows, columns, lambda i, j: int(j == hot[i]))


def _simplex(length: int, draw: Draw) -> list[Number]:
    drawn = [abs(draw()) for _ in range(length)]
    if not any(type(x) is float for x in drawn):
        weights = [x or 1 for x in drawn]
        return [tidy(Fraction(x) / sum(weights)) for x in weights]
    whole, total = 2**_SIMPLEX_BITS, sum(map(rough, drawn))
    shares = [max(1, int(rough(x) / total * whole)) for x in drawn]
    shares[shares.index(max(shares))] += whole - sum(shares)
    return [share / whole for share in shares]


def _orthogonal(start: Matrix, wanted: Properties, draw: Draw, random: Random) -> Matrix:
    """A product of reflections, which is rational."""
    size = max(start.rows, start.columns)
    signs = [random.choice((1, -1)) for _ in range(size)]
    basis = scales = tabulated(size, size, lambda i, j: signs[i] * (i == j))
    for _ in range(0 if wanted & _SPARSE else size - 1 if min(start.rows, start.columns) > 1 else 1):
        normal = Matrix(size, 1, [Fraction(_short(draw())) * random.choice((1, -1)) for _ in range(size)])
        spend(size**2 + size**3 // 20)
        mirror = _projection(normal, normal.transposed())
        basis = basis @ Matrix(
            size, size, [(k % (size + 1) == 0) - 2 * x for k, x in enumerate(mirror.entries)]
        )
    if Property.SYMMETRIC in wanted:
        basis = basis @ scales @ basis.transposed()
    corner = tabulated(start.rows, start.columns, lambda i, j: basis.entries[i * size + j])
    flip = Property.UNIT in wanted and random.random() < 0.5  # for a domain of positive entries
    result: Matrix = mapped(abs, corner) if flip else corner
    return result


def _projection(onto: Matrix, along: Matrix) -> Matrix:
    return onto @ inverse(along @ onto, Precise(_ATTEMPTS)) @ along


def _idempotent(start: Matrix, wanted: Properties, draw: Draw, random: Random) -> Matrix:
    size = start.rows
    if wanted & (_SPARSE | {Property.POSITIVE_DEFINITE, Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK}):
        return tabulated(size, size, lambda i, j: int(i == j and random.random() < 0.7))
    rank = random.randint(1, max(1, size - 1))
    onto = tabulated(size, rank, lambda i, j: start.entries[i * size + j])
    along = (
        onto.transposed()
        if wanted & {Property.SYMMETRIC, Property.POSITIVE_SEMIDEFINITE}
        else tabulated(rank, size, lambda i, j: _short(draw()))
    )
    return _projection(onto, along)


def _determinant(matrix: Matrix) -> float:
    """Up to a positive factor."""
    return rough(determinant(cleared(matrix)[0], Precise(200)))


def _is_identity(matrix: Matrix) -> bool:
    return all(x == (k % (matrix.rows + 1) == 0) for k, x in enumerate(matrix.entries))


def _gram(matrix: Matrix) -> Matrix:
    return matrix.transposed() @ matrix if matrix.rows >= matrix.columns else matrix @ matrix.transposed()


def _is_definite(matrix: Matrix, *, semi: bool = False) -> bool:
    """By Bareiss's elimination, whose pivots are the leading minors. A zero one must have a zero row."""
    rows, before = cleared(matrix)[0].lists(), 1
    while rows and ((pivot := rows[0][0]) > 0 or (semi and not any(rows[0]))):
        spend(len(rows) ** 2 * pivot.bit_length() // 2000)
        pivot = pivot or before
        rows = [
            [(pivot * x - row[0] * y) // before for x, y in zip(row, rows[0], strict=True)][1:]
            for row in rows[1:]
        ]
        before = pivot
    return not rows and matrix.entries == matrix.transposed().entries


def _is_simplex(matrix: Matrix) -> bool:
    rows = matrix.lists() if matrix.columns > 1 else [matrix.entries]
    return min(matrix.entries) >= 0 and all(sum(row) == 1 for row in rows)


def _is_one_hot(matrix: Matrix) -> bool:
    return _is_simplex(matrix) and all(x in (0, 1) for x in matrix.entries)


def _has_pattern(name: Property) -> Callable[[Matrix], bool]:
    wanted = frozenset([name])
    return lambda m: (
        not any(x for k, x in enumerate(m.entries) if not _is_filled(*divmod(k, m.columns), wanted))
    )


_SPARSE = frozenset({Property.DIAGONAL, Property.LOWER, Property.UPPER})
_SQUARE = frozenset(
    {
        Property.SYMMETRIC,
        Property.POSITIVE_DEFINITE,
        Property.POSITIVE_SEMIDEFINITE,
        Property.SKEW,
        Property.IDEMPOTENT,
        Property.POSITIVE_DETERMINANT,
    }
)
_TESTS: dict[Property, Callable[[Matrix], bool]] = {
    Property.SYMMETRIC: lambda m: m.entries == m.transposed().entries,
    Property.POSITIVE_DEFINITE: _is_definite,
    Property.POSITIVE_SEMIDEFINITE: lambda m: _is_definite(m, semi=True),
    Property.SKEW: lambda m: m.entries == [-x for x in m.transposed().entries],
    Property.ORTHOGONAL: lambda m: _is_identity(_gram(m)),
    Property.UNIT: lambda m: _is_identity(_gram(m)),
    Property.IDEMPOTENT: lambda m: (m @ m).entries == m.entries,
    Property.FULL_COLUMN_RANK: lambda m: _determinant(_gram(m)) != 0,
    Property.FULL_ROW_RANK: lambda m: _determinant(_gram(m)) != 0,
    Property.POSITIVE_DETERMINANT: lambda m: _determinant(m) > 0,
    Property.ONE_HOT: _is_one_hot,
    Property.ONE_HOT_COLUMNS: lambda m: _is_one_hot(m.transposed()),
    Property.SIMPLEX: _is_simplex,
    **{name: _has_pattern(name) for name in _SPARSE},
}
