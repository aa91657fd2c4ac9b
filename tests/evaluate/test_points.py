import math
from fractions import Fraction

import numpy as np
import pytest

from derive.evaluate.compare import Agrees, Differs, compare_at
from derive.evaluate.points import enclose, evaluate, sample
from derive.evaluate.roots import roots
from derive.evaluate.screen import Screen
from derive.terms.claims import Property
from derive.terms.domains import INTEGER, POSITIVE, PROBABILITY, REAL
from derive.terms.term import Term
from tests.evaluate.given import Given

from .claims import A, X, v, xs
from .writing import (
    N,
    a,
    apply,
    assuming,
    claim,
    diff,
    exp,
    k,
    ln,
    matrix,
    mod,
    n,
    named,
    p,
    sigmoid,
    sin,
    sqrt,
    term,
    total,
    x,
    y,
)


def test_a_value_is_a_number_or_a_list_of_rows():
    assert evaluate(term(X @ v), Given(X=[[1, 2], [3, 4], [5, 6]], v=[1, 0.5], m=3, n=2)) == [[2], [5], [8]]
    assert evaluate(term(v.t @ v), Given(v=[3.0, 4.0], n=2), 30) == 25
    assert evaluate(term(total(xs(k), k, 1, n)), Given({"x_{#}": [1, 2, 4], "n": 3}), 30) == 7


def test_digits_survive_cancellation():
    tail = evaluate(term(1 - sigmoid(x)), Given(x=1000.0), 80)
    assert abs(tail / evaluate(term(exp(-x)), Given(x=1000.0), 1000) - 1) < Fraction(1, 10**79)
    assert evaluate(term(ln(x) + ln(1 / x)), Given(x=3.0), 80) == 0


IS_SO = {
    Property.SYMMETRIC: lambda m: np.allclose(m, m.T),
    Property.POSITIVE_DEFINITE: lambda m: np.allclose(m, m.T) and np.linalg.eigvalsh(m).min() > 0,
    Property.SKEW: lambda m: np.allclose(m, -m.T),
    Property.POSITIVE_SEMIDEFINITE: lambda m: np.allclose(m, m.T) and np.linalg.eigvalsh(m).min() > -1e-9,
    Property.DIAGONAL: lambda m: np.allclose(m, np.diag(np.diag(m))),
    Property.ORTHOGONAL: lambda m: np.allclose(m.T @ m, np.eye(len(m))),
    Property.IDEMPOTENT: lambda m: np.allclose(m @ m, m),
    Property.LOWER: lambda m: np.allclose(m, np.tril(m)),
    Property.UPPER: lambda m: np.allclose(m, np.triu(m)),
    Property.FULL_COLUMN_RANK: lambda m: np.linalg.matrix_rank(m) == m.shape[1],
    Property.FULL_ROW_RANK: lambda m: np.linalg.matrix_rank(m) == m.shape[0],
    Property.POSITIVE_DETERMINANT: lambda m: np.linalg.det(m) > 0,
    Property.UNIT: lambda m: np.allclose(m.T @ m, 1),
    Property.ONE_HOT: lambda m: set(m.flat) == {0, 1} and (m.sum(axis=1) == 1).all(),
    Property.ONE_HOT_COLUMNS: lambda m: set(m.flat) == {0, 1} and (m.sum(axis=0) == 1).all(),
    Property.SIMPLEX: lambda m: m.min() > 0 and np.allclose(m.sum(axis=1), 1),
}
PAIRS = [
    (Property.SYMMETRIC, Property.IDEMPOTENT),
    (Property.SYMMETRIC, Property.ORTHOGONAL),
    (Property.DIAGONAL, Property.POSITIVE_DEFINITE),
    (Property.ORTHOGONAL, Property.POSITIVE_DETERMINANT),
]


@pytest.mark.parametrize("wanted", [(name,) for name in Property] + PAIRS, ids=" and ".join)
def test_samples_have_their_properties(wanted):
    symbol = term(v if Property.UNIT in wanted else X if "rank" in wanted[0] else A)
    points = sample([symbol], assuming(properties={symbol.name: wanted}), 5)
    matrices = [np.array(evaluate(symbol, point)) for point in points]
    assert len(matrices) == 5
    assert all(IS_SO[name](m) for m in matrices for name in wanted)
    assert len({m.tobytes() for m in matrices}) >= 3


ROOTS = {
    "two": (x**2 - 5 * x + 6, REAL, [2, 3]),
    "double": ((3 * x - 1) ** 2, REAL, [Fraction(1, 3)]),
    "double and irrational": ((x**2 - 2) ** 2, POSITIVE, [math.sqrt(2)]),
    "triple": (x**3 - 3 * x**2 + 3 * x - 1, REAL, [1]),
    "triple and irrational": ((exp(x) - 2) ** 3, REAL, [math.log(2)]),
    "close": ((x - 1) * (x - 1.0001), REAL, [1, Fraction("1.0001")]),
    "near miss": (x**2 + N(10) ** -20, REAL, []),
    "pole": (1 / (x - 1.7), REAL, []),
    "jump": (apply("sign", x**2 - 2) + 0.5, REAL, []),
    "underflow": (exp(-x) * (x - 2), REAL, [2]),
    "saturation": (sigmoid(x) - 1, REAL, []),
    "edge": (sqrt(x - 50.3), REAL, [Fraction("50.3")]),
    "kink": (mod(7 * x - 3), REAL, [Fraction(3, 7)]),
    "huge": (x - 123456789012, REAL, [123456789012]),
    "tiny": (10**15 * x - 3, REAL, [Fraction(3, 10**15)]),
    "zero": (x * (x - 1), REAL, [0, 1]),
    "open ends": (x * (x - 1), PROBABILITY, []),
    "likelihood": (55 / x - 45 / (1 - x), PROBABILITY, [Fraction(11, 20)]),
    "between poles": (1 / (x - 3) + 1 / (x - 3.01), REAL, [Fraction("3.005")]),
    "transcendental": (exp(-x) - x, REAL, [0.5671432904097838]),
    "whole": ((2 * x - 1) * (x - 700), INTEGER, [700]),
}


@pytest.mark.parametrize("name", ROOTS)
def test_roots(name):
    residual, domain, expected = ROOTS[name]
    found = roots(term(residual), term(x), sample([term(x)], assuming(), 1)[0], domain)
    assert [float(root.value) for root in found] == pytest.approx([float(r) for r in expected], rel=1e-14)
    assert [root.value for root in found if root.exact] == [r for r in expected if type(r) is not float]


def test_a_root_can_be_put_into_another_claim():
    residual = term(x**2 - a)
    point = sample([residual], assuming(a=POSITIVE), 1)[0]
    low, high = roots(residual, term(x), point)
    assert isinstance(compare_at(claim(x, "=", sqrt(a)), high.point), Agrees)
    assert isinstance(compare_at(claim(x, "=", sqrt(a)), low.point), Differs)


def test_a_periodic_term_has_its_nearest_roots():
    found = roots(term(sin(x)), term(x), sample([term(x)], assuming(), 1)[0])
    assert {-1, 0, 1} <= {round(root.value / math.pi, 9) for root in found}


def test_the_screen_tells_variants_apart():
    screen = Screen(claim(ln(p / (1 - p)), "=", ln(p) + ln(1 - p), assuming(p=PROBABILITY)))
    left = term(ln(p / (1 - p)))
    assert screen.agrees(left, term(ln(p) - ln(1 - p))) is True
    assert screen.agrees(left, term(ln(p) - ln(1 - y * y / 99))) is False
    assert screen.agrees(left, term(ln(-p))) is None
    assert screen.agrees(term(xs(k) + xs(k)), term(2 * xs(k))) is True
    assert all(0 < value < 1 for (value,) in screen.values(term(p)))


def test_an_enclosure_is_exact_where_it_can_be():
    assert enclose(term(N(0.1) + sqrt(N(4) / 9))) == [(Fraction(23, 30),) * 2]
    slope = enclose(term(diff(named(x, 3) ** 2 * matrix([[1, 2]]), named(x, 3))))
    assert slope == [(6, 6), (12, 12)]
    assert enclose(term(x + 1)) == []


@pytest.mark.parametrize("digits", [None, 20])
def test_a_constant_that_is_no_number_has_no_value(digits):
    assert evaluate(Term("const", name="all"), None, digits) is None
