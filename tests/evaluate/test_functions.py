"""Every row of the function table, against mpmath."""

from fractions import Fraction

import mpmath
import pytest

from derive.evaluate.elementary import SLOPES, VALUES
from derive.evaluate.points import evaluate
from derive.terms.build import apply, diff, num, sym
from derive.terms.functions import FUNCTIONS
from tests.evaluate.given import Given

mp = mpmath.mp.clone()
mp.dps = 70
X = sym("x")
POINTS = [Fraction(text) for text in ("-7.3", "-1.6", "-0.7", "-0.001", "0.002", "0.4", "1.3", "2.6", "11.5")]
REFERENCES = {
    "ln": mp.log,
    "abs": abs,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "logit": lambda x: mp.log(x / (1 - x)),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "relu": lambda x: max(x, mp.zero),
    "gammafn": mp.gamma,
    "lgamma": mp.loggamma,
    "normcdf": mp.ncdf,
}
rows = pytest.mark.parametrize("row", FUNCTIONS.values(), ids=lambda row: row.name)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def reference(row):
    return REFERENCES.get(row.name) or getattr(mp, row.name)


def inside(row):
    points = [x for x in POINTS if x in row.domain and not mp.im(reference(row)(real(x)))]
    assert len(points) >= 2
    return points


def assert_close(value, expected, digits):
    assert abs(real(Fraction(value)) - expected) <= mp.mpf(10) ** -digits * abs(expected) + mp.mpf(10) ** -60


@rows
def test_the_value(row):
    for x in inside(row):
        assert_close(evaluate(apply(row.name, X), Given(x=x), 50), reference(row)(real(x)), 49)
        assert_close(evaluate(apply(row.name, X), Given(x=float(x))), reference(row)(real(x)), 10)


@rows
def test_there_is_no_value_off_the_real_line(row):
    for x in sorted(set(POINTS) - set(inside(row))):
        assert evaluate(apply(row.name, X), Given(x=x), 30) is None
        assert evaluate(apply(row.name, X), Given(x=float(x))) is None


@rows
def test_the_meaning_and_the_slope(row):
    assert row.meaning or row.slope
    for x in inside(row):
        slope = mp.diff(reference(row), real(x))
        assert_close(evaluate(diff(apply(row.name, X), X), Given(x=x), 40), slope, 30)
        if row.slope:
            assert_close(evaluate(row.slope(X), Given(x=x), 40), slope, 30)
        if row.meaning:
            assert_close(evaluate(row.meaning(X), Given(x=x), 40), reference(row)(real(x)), 39)


@pytest.mark.parametrize("x", POINTS, ids=str)
def test_the_functions_of_two_arguments(x):
    for order in range(3):
        assert_close(evaluate(apply("polygamma", num(order), X), Given(x=x), 40), mp.psi(order, real(x)), 38)
    for lower in (Fraction(3), Fraction(1, 7)):
        assert_close(
            evaluate(apply("binomial", X, num(lower)), Given(x=x), 40), mp.binomial(real(x), real(lower)), 38
        )


def test_every_row_has_a_value_and_a_slope_of_the_evaluators_own():
    assert VALUES.keys() | SLOPES.keys() == FUNCTIONS.keys()
