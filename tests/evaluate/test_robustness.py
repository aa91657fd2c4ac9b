"""Input that could crash the evaluator, run on uncounted, or mislead an estimate."""

import pytest

from derive import check_text
from derive.evaluate.compare import Agrees, Differs, Undecided, compare
from derive.evaluate.points import evaluate
from derive.terms.work import Exhausted, metered

from .writing import (
    N,
    apply,
    at,
    binomial,
    cases,
    claim,
    exp,
    factorial,
    filled,
    integral,
    j,
    k,
    limit,
    ln,
    n,
    oo,
    pi,
    sin,
    sqrt,
    sym,
    tabulate,
    total,
    when,
    x,
)

v = sym("v", shape=(n, 1))
MISSHAPEN = {
    "end of an integral": integral(x, x, 0, v),
    "end of a series": total(1 / k**2, k, v, oo),
    "place of a limit": limit(x, x, v),
    "value put in": at(sin(x), x, v),
    "later branch": sin(cases((1, when(x, "<", x)), (v, 1))),
    "entry of a table": sin(tabulate(v, j, k, (n, 1))),
    "filling": sin(filled(v, (n, 1))),
}


@pytest.mark.parametrize("name", MISSHAPEN)
def test_a_matrix_in_the_place_of_a_scalar_has_no_value(name):
    outcome = compare(claim(MISSHAPEN[name], "=", 1), thorough=True)
    assert isinstance(outcome, Undecided)
    assert "shapes" in outcome.message


@pytest.mark.parametrize(
    "text",
    [
        r"$$\sum_{i=1}^{2} \log p(x_1^i, x_2^i) = \sum_{i=1}^{2} \log p(x_1^i) p(x_2^i | x_1^i)$$",
        r"$$\sum_{k=1}^K E[Y_k \mathbb{1}(A(t) = k)] = \sum_{k=1}^K E[E[Y_k | Z] \mathbb{1}(A(t) = k)]$$",
    ],
)
def test_a_sum_over_the_names_of_random_variables_is_no_crash(text):
    assert [result.code for result in check_text(text).results if result.code == "internal-error"] == []


COSTLY = {
    "terms whose value is known": total(total(1, j, 1, k + 50_000), k, 1, 100),
    "binomials": total(binomial(pi, k), k, 1000, 1100),
    "polygamma": total(apply("digamma", k + x), k, 1, 500),
    "long rationals": total((1 + 1 / k) ** 1200, k, 1000, 2500),
    "integral of a matrix": integral(sym("S", shape=(20, 20)), x, 0, 1),
}


@pytest.mark.parametrize("name", COSTLY)
def test_slow_operations_use_up_the_allowance(name):
    with metered(20_000), pytest.raises(Exhausted):
        compare(claim(COSTLY[name], "=", 0), thorough=False)


def test_a_whole_binomial_is_exact():
    assert evaluate(total(binomial(300, k), k, 0, 300).term, None, 10) == 2**300


# Each with the value that it has without its bump.
LATE_BUMPS = {
    "series": (total(1 / k**2 + exp(-((k - 7000) ** 2)), k, 1, oo), pi**2 / 6),
    "series with no difference in it": (total(N(2) ** -k + exp(-3000) * 3000**k / factorial(k), k, 0, oo), 2),
    "series in a logarithm": (total(N(2) ** -k + exp(-1000 * (ln(k) - 9) ** 2), k, 1, oo), 1),
    "series with a late step": (total(1 / k**2 / (1 + exp(k) / N(10) ** 2000), k, 1, oo), pi**2 / 6),
    "integral": (integral(exp(-x) + exp(-1000 * (ln(x) - 9) ** 2), x, 0, oo), 1),
    "integral with no difference in it": (integral(exp(-x) * (1 + x**3000 / factorial(3000)), x, 0, oo), 1),
}


@pytest.mark.parametrize("name", LATE_BUMPS)
def test_a_late_bump_leaves_an_estimate_undecided(name):
    left, without = LATE_BUMPS[name]
    for right in (without, without + 1):
        outcome = compare(claim(left, "=", right), thorough=True)
        assert isinstance(outcome, Undecided)
        assert outcome.code == "no-convergence"


def test_a_bump_within_reach_is_counted():
    series = total(N(2) ** -k + exp(-200) * 200**k / factorial(k), k, 0, oo)
    assert isinstance(compare(claim(series, "=", 3), thorough=True), Agrees)
    area = integral(exp(-x) + exp(-((x - 5000) ** 2)), x, 0, oo)
    assert isinstance(compare(claim(area, "=", 1 + sqrt(pi)), thorough=True), Agrees)
    spike = integral(1 + exp(-(10**8) * (sin(x) - 0.3) ** 2), x, 0, 1)
    assert isinstance(compare(claim(spike, "=", 1), thorough=True), Differs)


def test_a_long_vector_may_be_bound():
    u, w = (sym(name, shape=(100, 1)) for name in "uw")
    assert isinstance(compare(claim(at(2 * u, u, w), "=", w + w), thorough=False), Agrees)
