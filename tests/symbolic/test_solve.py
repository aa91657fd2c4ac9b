import pytest

from derive.engines.decide import decide
from derive.engines.findings import Holds
from derive.symbolic.prove import nonzero_ratio, prove
from derive.symbolic.solve import solve
from derive.terms.claims import Claim
from derive.terms.domains import INTEGER, POSITIVE, PROBABILITY
from tests.symbolic.shorthand import (
    Prod,
    Sum,
    exp,
    family,
    given,
    half,
    ln,
    matrix,
    pi,
    rel,
    sigmoid,
    sin,
    sqrt,
    symbols,
    term,
)  # fmt: skip

x, z, p, k, n, i, a, s = symbols("x z p k n i a s")
xs = family("x")
nothing, coin = given(), given(rel(0, "<", k), rel(k, "<", n), p=PROBABILITY)
total = Sum(xs(i), i, 1, n)

# fmt: off
SOLVED = [
    (x**2 + 6, 5 * x, x, nothing, [2, 3]),
    (x**2, 2, x, nothing, [sqrt(2), -sqrt(2)]),
    (x**2, 2, x, given(x=POSITIVE), [sqrt(2)]),
    (x**2 + x + 1, 0, x, nothing, []),
    (x**3, -8, x, nothing, [-2]),
    (x**3 - 6 * x**2 + 11 * x, 6, x, nothing, [1, 2, 3]),
    (x * (x - 1), 0, x, nothing, [0, 1]),
    (x**2 / (x - 1), 1 / (x - 1), x, nothing, [-1]),
    (2 * k**2 + k, 1, k, given(k=INTEGER), [-1]),
    (sqrt(x + 2), x, x, nothing, [2]),
    (abs(x - 1), 3, x, nothing, [4, -2]),
    (k / p, (n - k) / (1 - p), p, coin, [k / n]),
    (ln(p / (1 - p)), z, p, given(p=PROBABILITY), [sigmoid(z)]),
    (sigmoid(z), 9 * half / 5, z, nothing, [ln(9)]),
    (2**x, 8, x, nothing, [3]),
    (exp(2 * x) - 3 * exp(x) + 2, 0, x, nothing, [0, ln(2)]),
    (ln(x) + ln(x - 3), ln(4), x, nothing, [4]),
    (exp(x), -1, x, nothing, []),
    (Sum(xs(i) - a, i, 1, n), 0, a, nothing, [total / n]),
    (n / s, a / s**3, s, given(s=POSITIVE, n=POSITIVE, a=POSITIVE), [sqrt(a / n)]),
]
# fmt: on


@pytest.mark.parametrize(("left", "right", "unknown", "assumptions", "expected"), SOLVED)
def test_every_real_solution_is_found_and_no_other(left, right, unknown, assumptions, expected):
    found = solve(term(left), term(right), term(unknown), assumptions)
    assert found.complete
    assert len(found.values) == len(expected)
    for value in expected:
        assert any(prove(Claim(term(value), "=", root, assumptions)) for root in found.values)


@pytest.mark.parametrize(("left", "right"), [(x**5 - x, 1), (exp(-x), x), (sin(x), half), (x, x)])
def test_a_list_that_may_miss_a_solution_says_so(left, right):
    assert not solve(term(left), term(right), term(x)).complete


def test_a_member_of_a_family_is_not_solved_for_while_a_sum_holds_it():
    found = solve(term(xs(1)), term(total), term(xs(1)))
    assert (found.values, found.complete) == ((), False)


@pytest.mark.parametrize(
    ("first", "second", "assumptions", "expected"),
    [
        (k / p - (n - k) / (1 - p), k - n * p, coin, True),
        (k - n * p, p - k / n, coin, True),
        (total / a - n, a - total / n, given(a=POSITIVE), True),
        ((x**2 + 1) * (x - 1), x - 1, nothing, True),
        (x**3 - 1, x - 1, nothing, True),
        (x * (x - 1), x - 1, nothing, False),
        (x - 1, a * (x - 1), nothing, False),
        (x - x, x - 1, nothing, False),
        (2 * matrix("A", n, k) @ matrix("u", k), matrix("A", n, k) @ matrix("u", k) / n, nothing, True),
    ],
)
def test_nonzero_ratio(first, second, assumptions, expected):
    assert nonzero_ratio(term(first), term(second), assumptions) is expected


@pytest.mark.parametrize(
    ("first", "second", "varying", "expected"),
    [
        (exp(-((x - a) ** 2) / 2) / sqrt(2 * pi), exp(a * x - x**2 / 2), x, True),
        (Prod(a * exp(-a * xs(i)) / xs(i), i, 1, n), a**n * exp(-a * total), a, True),
        (exp(-((x - a) ** 2) / 2), exp(-(x**2) / 2), x, False),
        (total * a, a, xs(i), False),
        (abs(x), x, x, False),
    ],
)
def test_constant_ratio(first, second, varying, expected):
    finding = decide(Claim(term(first), "∝", term(second), varying=(term(varying),)))
    assert (isinstance(finding, Holds) and finding.proved) is expected
