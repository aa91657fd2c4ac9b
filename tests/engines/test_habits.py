import pytest

from derive.engines.decide import decide
from derive.engines.findings import Fails, Open
from derive.engines.habits import HABITS
from derive.engines.steps import decide_step
from derive.terms.claims import Assumptions
from tests.engines.typed import claim, term

# For each habit, the lines that it explains, and like lines that it must leave as slips.
EXAMPLES = {
    "whole-count": (
        ["500/32 = 15", "500/32 = 16", "15 = 500/32", "(64 - 5 + 2)/2 + 1 = 31", "((30 - 3)/2 - 2)/2 = 5"],
        ["500/32 = 14", "480/32 = 16", "1/2 + 1/3 = 0"],
    ),
    "per-cent": (
        ["18/24*100 = percent(75)", "18/24 = 75", "18/24 = percent(0.75)", "percent(20) + 30 = percent(50)"],
        ["18/24*100 = percent(65)", "3*4 = 1200"],
    ),
    "degrees": (["asin(0.5) = 30", "atan(2) = 63.4", "sin(30) = 0.5", "pi/4 = 45"], ["asin(0.5) = 60"]),
    "cut-quotient": (["2/3*600 = 396", "1/3*3 = 0.99"], ["2/3*600 = 395"]),
    "rounding-unclear": (["normcdf(5/3) = 0.9525"], ["normcdf(5/3) = 0.9545"]),
    "floating-point": (["0.1 + 0.2 = 0.30000000000000004"], ["0.1 + 0.2 = 0.30000004"]),
}


@pytest.mark.parametrize("code", [habit.code for habit in HABITS])
def test_a_habit_explains_its_lines_and_no_slip(code):
    explained, slips = EXAMPLES[code]
    for text in explained:
        assert (type(finding := decide(claim(text))), finding.code) == (Open, code), text
    for text in slips:
        assert isinstance(decide(claim(text)), Fails), text


def test_a_habit_explains_a_step_that_only_works_out_a_value():
    finding = decide_step(term("k == 500/32"), term("k == 15"), Assumptions(), both_ways=False)
    assert finding.code == "whole-count"
