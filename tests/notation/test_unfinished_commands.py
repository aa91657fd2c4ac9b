"""A command may lack its arguments, as it does while it is being typed."""

import pytest

from derive.documents.load import read_text
from derive.notation.latex import _READERS
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain


@pytest.mark.parametrize("ending", ["", "{", "[", "*", " x"])
def test_the_next_formula_is_still_read(ending):
    for command in _READERS:
        text = f"$x = {command}{ending}$\n\n$1 + 1 = 2$"
        *_, last = (item for item in parse_document(read_text(text)) if isinstance(item, Chain))
        assert text[last.span.start : last.span.end] == "1 + 1 = 2", command
