"""Every row of the table, on its own two examples."""

import pytest

from derive.checker.settings import Settings
from derive.checker.walk import Walk
from derive.documents.load import read_text
from derive.policy.rules import RULES

each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.fires_on[-40:])


def deciding(text):
    return {checked.judgement.rule: checked.judgement for checked in Walk(read_text(text), Settings()).run()}


@each_rule
def test_it_fires_on_its_example(rule):
    judgements = deciding(rule.fires_on)
    assert rule in judgements, [(found.code, found.message) for found in judgements.values()]
    assert judgements[rule].verdict is rule.verdict
    assert judgements[rule].code
    assert judgements[rule].message


@each_rule
def test_it_is_silent_on_its_counterexample(rule):
    judgements = deciding(rule.silent_on)
    assert judgements
    assert rule not in judgements
