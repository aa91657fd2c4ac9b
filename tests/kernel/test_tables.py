"""One wrong row of a table never yields a proof, because the numbers come from elsewhere."""

from dataclasses import replace

import pytest

from derive.engines.decide import decide
from derive.engines.findings import Holds
from derive.kernel.probability import are_sound
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Assumptions, Claim
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.functions import FUNCTIONS
from tests.engines.typed import term

FORMULAS = [
    (name, column)
    for name, row in DISTRIBUTIONS.items()
    for column in ("density", "moment", "generating", "cumulative", "entropy")
    if getattr(row, column)
]


def doubled(formula):
    return lambda *args: b.mul(b.TWO, formula(*args))


def is_proved(claim):
    finding = decide(claim)
    return isinstance(finding, Holds) and finding.proved


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_every_distribution_fits_its_density(name):
    assert are_sound([DISTRIBUTIONS[name]])


@pytest.mark.parametrize(("name", "column"), FORMULAS)
def test_a_wrong_formula_of_a_distribution_is_found(name, column):
    row = DISTRIBUTIONS[name]
    assert not are_sound([replace(row, **{column: doubled(getattr(row, column))})])


def test_a_wrong_moment_proves_nothing(monkeypatch):
    x, row = b.sym("X"), DISTRIBUTIONS["Poisson"]
    assumptions = Assumptions(laws=(c.law("follows", x, term("r"), name="Poisson"),))
    assert is_proved(Claim(b.call("E(#)", x), "=", term("r"), assumptions))
    monkeypatch.setitem(DISTRIBUTIONS, "Poisson", replace(row, moment=doubled(row.moment)))
    assert not is_proved(Claim(b.call("E(#)", x), "=", term("2*r"), assumptions))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        (name, column)
        for name, row in FUNCTIONS.items()
        for column in ("slope", "meaning")
        if getattr(row, column)
    ],
)
def test_a_wrong_row_of_functions_proves_nothing(monkeypatch, name, column):
    row, x = FUNCTIONS[name], term("x")

    def wrong(u):
        return b.add(getattr(row, column)(u), b.ONE)

    monkeypatch.setitem(FUNCTIONS, name, replace(row, **{column: wrong}))
    value = b.apply(name, x)
    assert not is_proved(Claim(b.diff(value, x) if column == "slope" else value, "=", wrong(x)))


@pytest.mark.parametrize(
    ("table", "left", "wrong"),
    [
        ("integrated", b.over("integral", term("x^2"), term("x"), b.ZERO, term("a")), "2*a^3/3"),
        ("summed", term("Sum(k, k, 1, n)"), "n*(n + 1)"),
    ],
)
def test_a_wrong_integral_or_sum_proves_nothing(monkeypatch, table, left, wrong):
    from derive.symbolic import lowering
    from derive.symbolic.prove import prove

    right = getattr(lowering, table)
    monkeypatch.setattr(lowering, table, lambda *args: right(*args) * 2)
    assert prove(Claim(left, "=", term(wrong)))
    assert not is_proved(Claim(left, "=", term(wrong)))
