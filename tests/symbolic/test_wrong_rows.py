"""One wrong row of the function table may mislead the prover, but never the numbers as well."""

from dataclasses import replace

import pytest

from derive.engines.decide import decide
from derive.engines.findings import Holds
from derive.symbolic import derivatives
from derive.symbolic.prove import prove
from derive.terms import build as b
from derive.terms.claims import Assumptions, Claim
from derive.terms.functions import FUNCTIONS

X = b.sym("x")
COLUMNS = [
    (name, column)
    for name, row in FUNCTIONS.items()
    for column in ("slope", "meaning")
    if getattr(row, column)
]


def claim_by_a_wrong_row(monkeypatch, name, column):
    rule = getattr(FUNCTIONS[name], column)
    wrong = replace(FUNCTIONS[name], **{column: lambda u: b.add(rule(u), u)})
    monkeypatch.setitem(FUNCTIONS, name, wrong)
    left = b.diff(b.apply(name, X), X) if column == "slope" else b.apply(name, X)
    return Claim(left, "=", getattr(wrong, column)(X), Assumptions())


@pytest.mark.parametrize(("name", "column"), COLUMNS)
def test_a_wrong_row_confirms_nothing(monkeypatch, name, column):
    assert not isinstance(decide(claim_by_a_wrong_row(monkeypatch, name, column)), Holds)


@pytest.mark.parametrize(("name", "column"), [("sin", "slope"), ("erf", "slope"), ("sigmoid", "meaning")])
def test_the_prover_alone_is_misled(monkeypatch, name, column):
    assert prove(claim_by_a_wrong_row(monkeypatch, name, column))


def test_a_wrong_rule_for_an_operation_confirms_nothing(monkeypatch):
    monkeypatch.setattr(derivatives, "partial", lambda term, place: term)
    claim = Claim(b.diff(b.power(X, b.TWO), X), "=", b.power(X, b.TWO), Assumptions())
    assert prove(claim)
    assert not isinstance(decide(claim), Holds)
