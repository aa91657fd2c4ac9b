"""Holds right code and code with a slip to the same notes."""

import pytest
from hypothesis import Phase

from derive.testing import Disagreement, assert_agrees
from tests.testing.profiles import profile


def assert_tells_apart(notes, right, wrong):
    with profile(max_examples=10, phases=[Phase.generate]):
        assert_agrees(right, notes, stability=False)
        with pytest.raises(Disagreement, match=r"^wrong"):
            assert_agrees(wrong, notes)
