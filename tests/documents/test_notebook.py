import json

import pytest

from derive.documents.load import read_text
from tests.documents.sketch import draw, signs

CELLS = [
    {"cell_type": "markdown", "source": ["# Tïtle 😀\n", r"$\def\h{\frac12}$"]},
    {"cell_type": "code", "source": "$a=b$", "outputs": [{"cell_type": "markdown", "source": "$c$"}]},
    {"source": '"é" $\\h = x$', "cell_type": "markdown"},
]


@pytest.mark.parametrize("style", [{}, {"indent": 1}, {"ensure_ascii": False}])
def test_markdown_cells_are_read_in_place(style):
    saved = json.dumps({"cells": CELLS}, **style)
    document = read_text(saved, "a.ipynb")
    assert draw(document.pieces) == '§Tïtle 😀¶"é" ⟨\\frac12 = x⟩'
    assert signs(document) == [saved.rindex("=")]
    assert document.source.place(saved.rindex("=")).cell == 3
