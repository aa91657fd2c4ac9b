"""Huge claims end, and deep ones are proved without being opened. Work is counted, never timed."""

import gc
import subprocess
import sys

import pytest

from derive import check_text
from derive.symbolic.arithmetic import Solver
from derive.symbolic.prove import prove
from derive.symbolic.ring import Ring
from derive.terms import build
from tests.benchmarks import texts
from tests.symbolic.shorthand import (
    D,
    Sum,
    T,
    choose,
    claim,
    exp,
    fact,
    matrix,
    named,
    sigmoid,
    sin,
    symbols,
)  # fmt: skip

x, y, k, n = symbols("x y k n")
ten, six = T(build.num(10)), sum(symbols("a b c d e"), x)


@pytest.fixture(autouse=True)
def deep_stack():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield
    sys.setrecursionlimit(before)


@pytest.mark.parametrize(
    "huge",
    [six**60, ten ** (ten**10), fact(ten**9), choose(ten**7, 5 * ten**6), (x + 1) ** (ten**12),
     sin(ten**9 * x), exp(ten**10 * x) / (exp(x) + 1), Sum(1 / k, k, 1, ten**12), ten ** (ten**10 + 1 / ten)],
)  # fmt: skip
def test_a_huge_false_claim_ends(huge):
    assert prove(claim(huge, "=", y)) is None
    assert prove(claim(huge, "<", y)) is None


def test_a_long_sum_has_a_closed_form():
    assert prove(claim(Sum(k, k, 1, ten**12), "=", ten**12 * (ten**12 + 1) / 2))


def test_a_wide_sum_is_proved():
    terms = [build.sym(f"x_{place}") for place in range(5000)]
    assert prove(claim(T(build.add(*terms)), "=", T(build.add(*terms[::-1]))))


def test_a_deep_term_is_proved():
    value = x
    for _ in range(1100):
        value = value + 1
    assert prove(claim(value, "=", x + 1100))


def test_definitions_are_opened_only_as_far_as_needed():
    before, value = x, x
    for level in range(60):
        before, value = value, named(f"h{level}", value**2 + value * y)
    assert prove(claim(value, "=", before * (before + y)))
    assert prove(claim(D(value, before), "=", 2 * before + y))
    assert prove(claim(value, "=", before * (before - y))) is None


def backpropagation(layers):
    sizes = symbols(" ".join(f"n{level}" for level in range(layers + 1)))
    weights = [matrix(f"W{level}", sizes[level + 1], sizes[level]) for level in range(layers)]
    values = [matrix("x", sizes[0])]
    for level, weight in enumerate(weights):
        score = named(f"z{level}", weight @ values[-1] + matrix(f"b{level}", sizes[level + 1]))
        values.append(named(f"a{level}", sigmoid(score)))
    miss = values[-1] - matrix("y", sizes[-1])
    error = miss * values[-1] * (1 - values[-1])
    for level in range(layers - 1, 0, -1):
        error = named(f"d{level}", (weights[level].T @ error) * values[level] * (1 - values[level]))
    return claim(D(named("L", miss.T @ miss / 2), weights[0]), "=", error @ values[0].T)


def test_the_work_of_backpropagation_grows_with_the_layers_alone(monkeypatch):
    spent = []
    monkeypatch.setattr(Ring, "spend", lambda _, work, spend=Ring.spend: spent.append(work) or spend(_, work))
    assert prove(backpropagation(1))
    one_layer = sum(spent)
    assert prove(backpropagation(10))
    assert sum(spent) - one_layer < 15 * one_layer


@pytest.mark.parametrize(("gradient", "verdict"), [("d_1 a_0^T", "proved"), ("d_2 a_0^T", "refuted")])
def test_layers_may_be_numbered_members_of_one_family(gradient, verdict):
    text = texts.backpropagation(10).replace("d_1 a_0^T", gradient)
    assert check_text(text).results[-1].verdict == verdict


def test_a_simple_proof_does_not_import_sympy():
    script = (
        "import sys; from derive.symbolic.prove import prove; from derive.terms import build as b, claims;"
        "x = b.sym('x'); assert prove(claims.Claim(b.div(x, b.add(x, x)), '=', b.div(b.ONE, b.TWO)));"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("join", [build.add, build.mul])
def test_a_wide_false_claim_ends(join):
    wide = T(
        join(
            *[
                build.add(build.sym(f"x_{place}"), x.term) if place % 2 else build.sym(f"x_{place}")
                for place in range(5000)
            ]
        )
    )
    assert prove(claim(1 / wide, "=", y)) is None
    assert prove(claim(D(wide, x), "=", y)) is None


def test_a_solver_is_freed_without_a_collection():
    """Z3 holds megabytes for each, which the collector does not count."""
    gc.collect()
    gc.disable()
    try:
        report = check_text(r"Let $h$ be convex. Then $2 h(u/2 + v/2) \le h(u) + h(v)$.")
        left = [one for one in gc.get_objects() if type(one) is Solver]
    finally:
        gc.enable()
    assert ([result.code for result in report.results], left) == (["follows"], [])
