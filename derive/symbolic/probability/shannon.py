"""Shannon inequalities: a sum of joint entropies is not negative if it is a sum of elemental quantities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from derive.symbolic.probability.polynomials import Polynomial, is_positive_logarithm
from derive.terms import build as b
from derive.terms.probability import MASS, TOTAL, point_of
from derive.terms.probability_model import Independence, Model
from derive.terms.term import Term

Vector = dict[int, Fraction]  # the weight of each joint entropy; a bit of the key for each variable
# Seven variables have 679 elemental inequalities, which take too long.
MAX_VARIABLES = 6
MAX_PIVOTS = 2000


def entropy_vector(polynomial: Polynomial, variables: Sequence[Term]) -> Vector | None:
    """None unless it is a sum of joint entropies in one unit."""
    vector: Vector = {}
    units = set()
    for key, number in polynomial.items():
        unit = [(term, exponent) for term, exponent in key if is_positive_logarithm(term)]
        rest = [factor for factor in key if factor not in unit]
        if len(rest) != 1 or rest[0][1] != 1 or not (members := _entropy_of(rest[0][0])):
            return None
        vector[_bits(members, variables)] = -number
        units.add(tuple(unit))
    return vector if len(units) < 2 else None


def _entropy_of(atom: Term) -> list[Term]:
    factors = atom.args[0].args if atom.op == TOTAL and atom.args[0].op == "mul" else ()
    for weight in factors if len(factors) == 2 else ():
        if weight.op == MASS and weight.name == "p" and b.apply("ln", weight) in factors:
            return list(point_of(weight)) if set(weight.args[1::2]) == set(atom.args[1:]) else []
    return []


def _bits(members: Sequence[Term], variables: Sequence[Term]) -> int:
    return sum(1 << variables.index(member) for member in members)


def _vector(*pairs: tuple[int, int]) -> Vector:
    vector: Vector = {}
    for bits, weight in pairs:
        vector[bits] = vector.get(bits, Fraction(0)) + weight
    return {bits: weight for bits, weight in vector.items() if bits and weight}


def _elemental(count: int, continuous: bool) -> Iterator[Vector]:
    """Every I(a;b|K) and, since only those of discrete variables are sure to be positive, every H(a|rest)."""
    everything = (1 << count) - 1
    for first, second in combinations([1 << place for place in range(count)], 2):
        for given in range(everything + 1):
            if not given & (first | second):
                yield _vector(
                    (given | first, 1), (given | second, 1), (given | first | second, -1), (given, -1)
                )
    for place in range(0 if continuous else count):
        yield _vector((everything, 1), (everything ^ (1 << place), -1))


def _shortfall(law: Independence, variables: Sequence[Term]) -> Vector:
    """Minus the information that the groups share, which the law sets to 0."""
    given = _bits(law.given, variables)
    groups = [_bits(group, variables) for group in law.groups]
    return _vector((given | sum(groups), 1), (given, len(groups) - 1), *((given | own, -1) for own in groups))


def is_never_negative(target: Vector, model: Model) -> bool:
    variables = model.variables
    if len(variables) > MAX_VARIABLES:
        return False
    columns = [_shortfall(law, variables) for law in model.independences]
    for variable, sources in model.functions.items():
        known = _bits(sources, variables)
        columns.append(_vector((known, 1), (known | _bits([variable], variables), -1)))
    columns += _elemental(len(variables), model.continuous)
    multipliers = _search(target, columns, len(variables))
    return multipliers is not None and certifies(multipliers, columns, target)


def certifies(multipliers: dict[int, Fraction], columns: Sequence[Vector], target: Vector) -> bool:
    """The check of a certificate, which trusts nothing of the search."""
    left = dict(target)
    for place, multiplier in multipliers.items():
        for bits, weight in columns[place].items():
            left[bits] = left.get(bits, Fraction(0)) - multiplier * weight
    return all(multiplier >= 0 for multiplier in multipliers.values()) and not any(left.values())


def _search(target: Vector, columns: Sequence[Vector], count: int) -> dict[int, Fraction] | None:
    """The first phase of the simplex method, in floats, with Bland's rule against cycles."""
    rows = []
    for bits in range(1, 1 << count):
        sign = -1.0 if target.get(bits, 0) < 0 else 1.0
        rows.append([sign * float(vector.get(bits, 0)) for vector in (*columns, target)])
    basis = list(range(-len(rows), 0))  # artificial variables, which leave first and never come back
    gain = [sum(column) for column in zip(*rows, strict=True)]
    for _ in range(MAX_PIVOTS):
        if gain[-1] < _TINY:
            found = zip(basis, rows, strict=True)
            return {k: Fraction(row[-1]).limit_denominator(_MAX_DENOMINATOR) for k, row in found if k >= 0}
        entering = next((k for k, rate in enumerate(gain[:-1]) if rate > _TINY), None)
        if entering is None:
            return None
        ratios = [
            (round(row[-1] / row[entering], 9), basis[k], k)
            for k, row in enumerate(rows)
            if row[entering] > _TINY
        ]
        if not ratios:
            return None
        leaving = min(ratios)[2]
        pivot = [entry / rows[leaving][entering] for entry in rows[leaving]]
        *rows, gain = (_eliminated(row, pivot, entering) for row in (*rows, gain))
        rows[leaving], basis[leaving] = pivot, entering
    return None


_TINY, _MAX_DENOMINATOR = 1e-9, 10_000


def _eliminated(row: list[float], pivot: list[float], column: int) -> list[float]:
    scale = row[column]
    return [own - scale * other for own, other in zip(row, pivot, strict=True)] if scale else row
