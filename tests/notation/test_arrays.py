"""The notation of array code is read only in maths that describes code."""

from dataclasses import replace

import pytest

from derive.documents.load import read_text
from derive.documents.model import Maths
from derive.notation import syntax as s
from derive.notation.stream import parse_document
from derive.notation.trees import is_index, nodes_of


def has_index(formula, *, of_code):
    document = read_text(rf"$x \in R^n$. ${formula}$")
    pieces = [replace(one, of_code=of_code) if isinstance(one, Maths) else one for one in document.pieces]
    items = parse_document(replace(document, pieces=tuple(pieces)))
    return any(map(is_index, nodes_of([item for item in items if isinstance(item, s.Chain)])))


@pytest.mark.parametrize("formula", ["x(t)", "x[1:]", "x_{1:n}", r"x_{i \bmod n}", r"x_{\lceil t/2 \rceil}"])
def test_an_entry_is_one_only_beside_code(formula):
    assert has_index(formula, of_code=True)
    assert not has_index(formula, of_code=False)


@pytest.mark.parametrize(
    "formula", ["f(t)", "E[x]", "x(x + 1)", r"\mathrm{clip}[x, 0, 1]", r"x_{\text{even}}"]
)
def test_a_call_or_a_label_is_no_entry(formula):
    assert not has_index(formula, of_code=True)
