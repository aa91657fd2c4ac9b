"""No joint distribution breaks what is proved. The entropies here come from SciPy."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from derive.engines.probability.cases import Case
from derive.reading.formula import read_term
from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import probability_calls
from derive.symbolic.probability.proofs import prove_for_all
from derive.symbolic.probability.shannon import certifies
from derive.terms import build as b
from derive.terms.claims import Assumptions, Claim
from derive.terms.probability import group, law

MARKOV = law("independent", *(group(b.sym(name)) for name in "YXZ"))
names = st.lists(st.sampled_from("XYZ"), max_size=2, unique=True).map("".join)
measures = st.tuples(names.filter(bool), names, names)
weights = st.lists(st.sampled_from([0, 0, 1, 2, 7, 50]), min_size=12, max_size=12).filter(any)


def is_proved(left, sign, right, *laws):
    claim = Claim(read_term(left), sign, read_term(right), Assumptions(laws=laws))
    stated = Laws(claim.assumptions)
    case = Case(claim, probability_calls((claim.left, claim.right), stated), stated, b.TWO, defined=True)
    return prove_for_all(case.claim, case.model) is not None


def written(first, second, known):
    bar = "|" + ",".join(known) if known else ""
    return f"I({','.join(first)};{','.join(second)}{bar})" if second else f"H({','.join(first)}{bar})"


def worked_out(joint, first, second, known):
    def of(members):
        return entropy(joint.sum(tuple(k for k, name in enumerate("XYZ") if name not in members)), axis=None)

    before = of(first + known) - (of(known) if known else 0)
    return before - (of(first + second + known) - of(second + known)) if second else before


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    measures,
    st.lists(measures, min_size=1, max_size=2),
    st.booleans(),
    st.lists(weights, min_size=4, max_size=4),
)
def test_no_joint_breaks_a_proved_inequality(small, large, chained, tables):
    if not is_proved(written(*small), "≤", "+".join(written(*part) for part in large), *[MARKOV] * chained):
        return
    for table in tables:
        joint = np.array(table, float).reshape(2, 3, 2)
        if chained:
            joint = joint.sum(2, keepdims=True) * joint.sum(0, keepdims=True)
        assert worked_out(joint, *small) <= sum(worked_out(joint, *part) for part in large) + 1e-9


@pytest.mark.parametrize(
    ("left", "sign", "right", "proved"),
    [
        ("H(X|Y,Z)", "≤", "H(X|Z)", True),
        ("2H(X,Y,Z)", "≤", "H(X,Y) + H(Y,Z) + H(X,Z)", True),
        ("I(X;Z)", "≤", "I(X;Y)", False),
        ("I(X;Y|Z)", "≤", "I(X;Y)", False),
        (r"KL(p \| q)", "≥", "0", True),
        (r"KL(p \| q)", "≤", "0", False),
        ("E(E(X|Y))", "=", "E(X)", True),
        ("E(X Y)", "=", "E(X) E(Y)", False),
        ("E(X + Y)", "=", "E(X) + Y", False),
        ("E(X^2)", "=", "E(X)^2", False),
    ],
)
def test_proofs(left, sign, right, proved):
    assert is_proved(left, sign, right) == proved


def test_data_processing_needs_its_chain():
    assert is_proved("I(X;Z)", "≤", "I(X;Y)", MARKOV)
    assert not is_proved("I(X;Y)", "≤", "I(X;Z)", MARKOV)


def test_a_certificate_is_checked_exactly():
    columns, one = [{1: Fraction(1)}, {1: Fraction(-1)}], Fraction(1)
    assert certifies({0: one}, columns, {1: one})
    assert not certifies({0: one + Fraction(1, 10**30)}, columns, {1: one})
    assert not certifies({1: -one}, columns, {1: one})
