import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from derive.evaluate.compare import Agrees, Differs, Undecided, compare
from derive.terms.claims import Property
from derive.terms.domains import BINARY, POSITIVE, SIZE, Domain

from . import claims
from .claims import A, f, v, xs, ys
from .writing import (
    N,
    a,
    assuming,
    claim,
    cos,
    delta,
    diff,
    exp,
    factorial,
    i,
    integral,
    j,
    k,
    limit,
    ln,
    mod,
    n,
    named,
    oo,
    p,
    pi,
    sigmoid,
    sin,
    sqrt,
    sym,
    tanh,
    total,
    when,
    x,
    y,
)

ROWS = {name: (row[0], "=", *row[1:]) for name, row in (claims.EQUATIONS | claims.ESTIMATES).items()}
ROWS |= claims.INEQUALITIES


@pytest.mark.parametrize("name", ROWS)
def test_a_true_claim_agrees(name):
    left, sign, right, _, assumptions = ROWS[name]
    for thorough in (False, True):
        assert isinstance(compare(claim(left, sign, right, assumptions), thorough=thorough), Agrees)


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row[3] is not None])
def test_a_near_miss_differs(name):
    left, sign, _, wrong, assumptions = ROWS[name]
    outcome = compare(claim(left, sign, wrong, assumptions), thorough=True)
    assert isinstance(outcome, Differs)
    assert outcome.left != outcome.right or sign in "<>≠"


UNDECIDED = {
    "0/0": (claim(N(0) / 0, "=", 1), "nowhere-real"),
    "never real": (claim(ln(x) + ln(-x), "=", 0), "nowhere-real"),
    "real at one point": (claim(sqrt(-(x**2)), "=", x), "too-few-points"),
    "real at one value of one variable": (claim(y + sqrt(-(x**2)), "=", y + x), "too-few-points"),
    "real at one whole number": (
        claim(y * k + sqrt(1 - k), "=", y, assuming(k=SIZE)),
        "too-few-points",
    ),
    "long sum": (claim(total(k, k, 1, 10**12), "=", 1), "over-limit"),
    "tower": (claim(exp(exp(exp(20))), "=", 1), "over-limit"),
    "swallowed": (claim(N(10) ** (N(10) ** 10) + 1, "=", N(10) ** (N(10) ** 10)), "over-limit"),
    "swallowed factorial": (claim(factorial(10**9) + 1, "=", factorial(10**9)), "over-limit"),
    "oscillating sum": (claim(total(N(-1) ** k, k, 0, oo), "=", 0.5), "no-convergence"),
    "slowly divergent": (claim(total(1 / (k * ln(k)), k, 2, oo), "=", 4), "no-convergence"),
    "both diverge": (claim(total(k, k, 1, oo), "=", total(k**2, k, 1, oo)), "no-convergence"),
    "divergent integral": (claim(integral(1 / x, x, 0, 1), "=", 78.98), "no-convergence"),
    "underflow": (claim(integral(exp(-1000 - x), x, 0, oo), "=", 0), "no-convergence"),
    "pole inside": (claim(integral(1 / x, x, -1, 1), "=", 0), "no-convergence"),
    "sides of a jump": (claim(limit(mod(x) / x, x, 0), "=", 1), "no-convergence"),
    "oscillating limit": (claim(limit(sin(pi * x), x, oo), "=", 0), "no-convergence"),
    "alternating limit": (claim(limit(N(-1) ** n, n, oo), "=", 1), "no-convergence"),
    "slow limit": (claim(limit(1 - x**-0.001, x, oo), "=", 1), "no-convergence"),
    "contradiction": (claim(x, "=", x, assuming(when(x, ">", y), when(y, ">", x))), "unsampled-condition"),
    "no real solution": (claim(x, "=", x, assuming(when(x**2 + y**2, "=", -1))), "unsampled-condition"),
    "fact about f": (
        claim(f(x), "=", exp(x), assuming(when(diff(f(x), x), "=", f(x)))),
        "unsampled-condition",
    ),
    "touch": (claim(sin(x) ** 2 + cos(x) ** 2, "<", 1), "sides-meet"),
}


@pytest.mark.parametrize("name", UNDECIDED)
def test_what_cannot_be_settled_says_why(name):
    given, code = UNDECIDED[name]
    outcome = compare(given, thorough=True)
    assert isinstance(outcome, Undecided)
    assert outcome.code == code


@pytest.mark.parametrize(
    "given",
    [
        claim(x * exp(-ln(x)), "=", 1),
        claim(total(delta(j, k), k, 1, n), "=", 1),
        claim(diff(total(xs(k), k, 1, n), xs(j)), "=", 1, assuming(when(j, "≤", n))),
        claim(
            total(mod(xs(k) - ys(k)), k, 1, 2 * n),
            "=",
            total(xs(k) - ys(k), k, 1, 2 * n),
            assuming(when(xs(i), ">", ys(i))),
        ),
        claim(x + x, "=", 2 * x, assuming(when(y**2, "<", 0))),
    ],
)
def test_no_alarm_comes_from_outside_the_intended_range(given):
    assert isinstance(compare(given, thorough=True), Agrees)


def test_a_hard_condition_does_not_shrink_a_sum_to_one_term():
    mean = total(ln(xs(k) - ys(k) - 5), k, 1, n)
    assert isinstance(compare(claim(mean / n, "=", mean), thorough=False), Differs)


@pytest.mark.parametrize(
    ("given", "point", "left", "right"),
    [
        (claim(sqrt(x**2), "=", x), {"x": "-1"}, "1", "-1"),
        (
            claim(p * (1 - p), "≤", 0.2, assuming(p=Domain(Fraction(0), Fraction(1)))),
            {"p": "0.5"},
            "0.25",
            "0.2",
        ),
        (claim(xs(1), "=", 0, assuming(x=BINARY)), {"x_1": "1"}, "1", "0"),
        (claim(f(2 * x), "=", 2 * f(x), assuming(x=POSITIVE)), {"x": "1", "f(u)": "u^2"}, "4", "2"),
        (claim(pi, "=", 3.14159), {}, "3.141593", "3.14159"),
        (claim(N(10) ** 10 + pi - pi, "=", 1), {}, "1e10", "1"),
    ],
)
def test_a_counterexample_is_simple(given, point, left, right):
    outcome = compare(given, thorough=True)
    assert (outcome.point, outcome.left, outcome.right) == (point, left, right)


def test_a_matrix_counterexample_has_small_sizes_and_its_property():
    given = claim(A @ v, "=", v, assuming(properties={"A": [Property.POSITIVE_DEFINITE]}, n=SIZE))
    assert compare(given, thorough=False).point == {"n": "2", "A": "[[1, 0], [0, 2]]", "v": "[1, 1]"}


def test_rational_arithmetic_is_exact():
    assert compare(claim(N(0.1) + 0.2, "=", 0.3), thorough=False) == Agrees(1, exact=True)
    assert compare(claim(ln(4), "=", 2 * ln(2)), thorough=False) == Agrees(1, exact=False)


def test_definitions_sixty_deep_are_shared():
    layer = x
    for depth in range(60):
        layer = named(sym(f"h_{{{depth}}}"), tanh(layer) + sigmoid(layer) * layer / 4)
    assert isinstance(compare(claim(diff(a * layer, x), "=", a * diff(layer, x)), thorough=False), Agrees)


def test_indexed_layers_take_work_in_proportion_to_their_depth():
    def layer(depth, index):
        inner = sym(f"k_{{{depth}}}")
        below = xs(inner) if depth == 1 else layer(depth - 1, inner)
        return tanh(total(sym(f"w{depth}_{{#,#}}", index, inner) * below, inner, 1, n))

    top = layer(20, 1)
    assert isinstance(
        compare(claim(diff(top**2, xs(1)), "=", 2 * top * diff(top, xs(1))), thorough=False), Agrees
    )


def test_threads_give_the_same_answers():
    wrong = [claim(row[0], row[1], row[3], row[4]) for row in list(ROWS.values())[:20]]

    def described(given):
        return repr(compare(given, thorough=True))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(described, wrong)) == list(map(described, wrong))


def test_neither_sympy_nor_numpy_is_imported():
    modules = ("compare", "screen", "numbers", "roots", "estimates", "shrinking", "probing")
    imports = "; ".join(f"import derive.evaluate.{name}" for name in modules)
    code = f"import sys; {imports}; print(sorted({{'sympy', 'numpy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
