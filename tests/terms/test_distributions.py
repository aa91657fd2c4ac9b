import math

import pytest
from scipy import stats

from derive.evaluate.points import evaluate
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS

# The parameters, a value inside the support, and SciPy's distribution.
SCALARS = {
    "Bernoulli": ((0.3,), 1, stats.bernoulli(0.3)),
    "binomial": ((7, 0.3), 2, stats.binom(7, 0.3)),
    "geometric, counting trials": ((0.4,), 3, stats.geom(0.4)),
    "geometric, counting failures": ((0.4,), 3, stats.geom(0.4, loc=-1)),
    "Poisson": ((2.5,), 3, stats.poisson(2.5)),
    "uniform": ((-1, 3), 0.5, stats.uniform(-1, 4)),
    "discrete uniform": ((2, 7), 4, stats.randint(2, 8)),
    "exponential": ((2,), 0.7, stats.expon(scale=0.5)),
    "exponential, by its mean": ((2,), 0.7, stats.expon(scale=2)),
    "normal": ((1, 4), 0.3, stats.norm(1, 2)),
    "normal, by its standard deviation": ((1, 3), 0.3, stats.norm(1, 3)),
    "gamma": ((2.5, 2), 0.7, stats.gamma(2.5, scale=0.5)),
    "gamma, by its scale": ((2.5, 2), 0.7, stats.gamma(2.5, scale=2)),
    "chi-squared": ((5,), 1.5, stats.chi2(5)),
    "beta": ((2, 3.5), 0.3, stats.beta(2, 3.5)),
    "t": ((9,), 0.8, stats.t(9)),
    "log-normal": ((0.2, 0.25), 1.3, stats.lognorm(0.5, scale=math.exp(0.2))),
}


def value(term):
    return evaluate(term)


def column(*numbers):
    return b.matrix([[b.num(number)] for number in numbers])


def test_every_row_is_tested():
    assert {*SCALARS, "categorical", "multivariate normal", "Dirichlet"} == set(DISTRIBUTIONS)


@pytest.mark.parametrize("name", SCALARS)
def test_row_agrees_with_scipy(name):
    row, (numbers, at, known) = DISTRIBUTIONS[name], SCALARS[name]
    parameters, x = list(map(b.num, numbers)), b.num(at)
    density = known.pmf if row.discrete else known.pdf
    assert value(row.density(x, *parameters)) == pytest.approx(density(at))
    infinite = {b.INFINITY: math.inf, b.neg(b.INFINITY): -math.inf}
    assert tuple(infinite.get(end) or value(end) for end in row.support(*parameters)) == known.support()
    for k in range(1, 5) if row.moment else ():
        assert value(row.moment(k, *parameters)) == pytest.approx(known.moment(k))
    if row.cumulative:
        assert value(row.cumulative(x, *parameters)) == pytest.approx(known.cdf(at))
    if row.entropy:
        assert value(row.entropy(*parameters)) == pytest.approx(known.entropy())
    if row.generating:
        expected = known.expect(lambda u: math.e ** (u / 8), ub=min(200, known.support()[1]))
        assert value(row.generating(b.num(0.125), *parameters)) == pytest.approx(expected, rel=1e-5)


def test_rows_with_vectors():
    covariance = [[2, 0.5], [0.5, 1]]
    matrix = b.matrix([list(map(b.num, row)) for row in covariance])
    normal = DISTRIBUTIONS["multivariate normal"].density(column(1, 0), column(0.5, 1), matrix)
    assert value(normal) == pytest.approx(stats.multivariate_normal([0.5, 1], covariance).pdf([1, 0]))
    dirichlet, known = DISTRIBUTIONS["Dirichlet"], stats.dirichlet([2, 3, 1.5])
    point = (0.25, 0.5, 0.25)
    assert value(dirichlet.density(column(*point), column(2, 3, 1.5))) == pytest.approx(known.pdf(point))
    assert [x for (x,) in value(dirichlet.moment(1, column(2, 3, 1.5)))] == pytest.approx(known.mean())
    second = DISTRIBUTIONS["categorical"].density(b.TWO, column(*point))
    assert value(second) == pytest.approx(stats.multinomial(1, point).pmf([0, 1, 0]))
