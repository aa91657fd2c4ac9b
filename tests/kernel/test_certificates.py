from dataclasses import replace

import pytest

from derive.engines.decide import decide, diagnose
from derive.engines.findings import Fails, Holds
from derive.engines.steps import decide_step
from derive.evaluate.outcomes import Undecided
from derive.evaluate.points import sample
from derive.kernel import claims
from derive.kernel.certificates import Proof, Witness
from derive.kernel.conditions import Step
from derive.kernel.lemmas import from_lemma
from derive.kernel.steps import separating
from derive.terms import build as b
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import POSITIVE
from tests.engines.typed import claim, term


def test_nobody_else_can_make_or_alter_a_certificate():
    with pytest.raises(TypeError):
        Proof(claim("x = x"), "by decree", object())
    with pytest.raises(TypeError):
        Witness(claim("x = x"), None, {}, object())
    with pytest.raises((TypeError, ValueError)):
        replace(decide(claim("x + x = 2*x")).proof, method="by decree")


def test_a_proof_cannot_be_moved_to_another_claim(monkeypatch):
    other = decide(claim("x + x = 2*x"))
    assert not from_lemma(claim("Int(x, x) = x^2"), other.proof)
    assert not from_lemma(Step(term("x == 1"), term("x == 2"), Assumptions(), False), other.proof)
    monkeypatch.setattr("derive.engines.identities.exactly", lambda *_: other)
    assert decide(claim("x + x = 3*x")).code == "back-ends-disagree"


def test_a_faulty_normal_form_proves_nothing(monkeypatch):
    monkeypatch.setattr("derive.symbolic.prove.by_normal_form", lambda claim: "a faulty proof")
    assert isinstance(decide(claim("x + 1 = x")), Fails)
    compare = claims.compare
    monkeypatch.setattr(
        claims, "compare", lambda c, thorough: compare(c, thorough=True) if thorough else Undecided("", "")
    )
    assert decide(claim("x + 1 = x")).code == "back-ends-disagree"


def test_samples_alone_prove_nothing(monkeypatch):
    monkeypatch.setattr("derive.symbolic.prove.by_normal_form", lambda claim: None)
    finding = decide(claim("x + x = 2*x"))
    assert isinstance(finding, Holds) and not finding.proved


def test_an_estimate_proves_nothing():
    area = b.over("integral", term("x^x"), term("x"), b.ZERO, b.ONE)
    finding = decide(Claim(area, "=", term("0.7834")))
    assert isinstance(finding, Holds) and not finding.proved
    assert not claims.by_rounding(Claim(area, "=", term("0.7834")))


@pytest.mark.parametrize("text", ["1/3 + 1/6 = 1/2", "ln(2) = 0.693", "e^pi > pi^e", "sqrt(2) ≠ 1"])
def test_enclosed_arithmetic_proves(text):
    assert decide(claim(text)).proved


def test_a_rounding_is_checked_against_its_digits():
    assert claims.by_rounding(claim("ln(2) = 0.69"))
    assert not claims.by_rounding(claim("ln(2) = 0.68"))


@pytest.mark.parametrize(
    "text",
    [
        "(x + 1)^2 = x^2 + 1",
        "2 + 2 = 5",
        "ln(2) = 0.8",
        "x^2 ≥ x",
        "2 ≠ 1 + 1",
        "sqrt(2)^2 ≠ 2",
        "Int(x, x) = x^2",
    ],
)
def test_a_failure_has_a_witness(text):
    assert diagnose(claim(text), decide(claim(text))).witness


@pytest.mark.parametrize(
    ("premise", "conclusion"),
    [("2*x == 6", "x == 4"), ("-x < 1", "x < -1"), ("x + y == 3 and x - y == 1", "x == 1 and y == 2")],
)
def test_a_failing_step_has_a_witness(premise, conclusion):
    assert decide_step(term(premise), term(conclusion), Assumptions(), both_ways=False).witness.point


def test_a_point_outside_the_assumptions_is_no_witness():
    x, assumptions = term("x"), Assumptions({"x": POSITIVE}, conditions=(term("x < 5"),))
    (point,) = sample((x,), assumptions, 1)
    found = [claims.witness_at(claim("x = 1"), point.with_value(x, value)) for value in (2, 7)]
    assert found[0] and not found[1]
    assert not separating(term("x < 0"), term("x > 0"), assumptions, point.with_value(x, -1))
