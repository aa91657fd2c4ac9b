import doctest
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", ["testing.md", "models.md"])
def test_the_examples_run(name):
    outcome = doctest.testfile(str(DOCS / name), False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed
