"""Resolving pays for its work, so that no definitions can stall it."""

import pytest

from derive.reading.resolution import Unresolved
from derive.reading.resolve import resolve
from derive.reading.resolve.matching import offset
from derive.terms.build import ONE, ZERO, add, mul, named, num, over, sub, sym
from derive.terms.stack import deep_stack
from derive.terms.work import Exhausted, metered
from tests.reading.resolve.written import at, i, j, n, scope, t


def mutual_recurrences():
    below = sub(t, ONE)
    return scope(
        (at("u", t), over("sum", mul(at("u", i), at("v", i)), i, ONE, below), t),
        (at("v", t), over("sum", over("sum", mul(at("u", j), at("v", i)), j, ONE, i), i, ONE, below), t),
        (at("u", ONE), ONE),
        (at("v", ONE), ONE),
    )


def test_the_meter_of_a_link_stops_it():
    with metered(500), pytest.raises(Exhausted):
        resolve(mutual_recurrences(), [at("u", num(40))])


def test_with_no_meter_it_stops_itself(monkeypatch):
    monkeypatch.setattr("derive.reading.resolve.passes.MAX_STEPS", 500)
    outcome = resolve(mutual_recurrences(), [at("u", num(40))])
    assert isinstance(outcome, Unresolved)
    assert outcome.code == "over-limit"


@pytest.mark.parametrize(("join", "start"), [(add, n), (mul, num(3))])
def test_an_index_that_doubles_in_each_definition_is_looked_at_once(join, start):
    index = start
    for level in range(200):
        index = named(sym(f"a_{{{level}}}"), join(index, index))
    with metered(1000):
        assert offset(index)[0] is not ZERO


def test_a_chain_of_numbered_definitions_costs_in_proportion_to_its_length():
    def steps(length):
        chain = scope(*((at("a", num(k + 1)), add(at("a", num(k)), ONE)) for k in range(length)))
        with deep_stack, metered(10**6) as work:
            assert len(resolve(chain, [at("a", num(length))]).used) == length
        return work.spent

    assert steps(500) <= 11 * steps(50)
