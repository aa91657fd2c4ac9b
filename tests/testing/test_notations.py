import pytest
from hypothesis import Phase

from tests.benchmarks.agreement import outcome
from tests.testing.notations import CASES
from tests.testing.profiles import profile


@pytest.mark.parametrize(("name", "formula", "function", "label"), CASES, ids=[case[0] for case in CASES])
def test_a_function_gets_its_label(name, formula, function, label):
    with profile(max_examples=100 if label == "unstable" else 3, phases=[Phase.generate]):
        assert outcome(function, formula) == label
