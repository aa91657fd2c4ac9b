import json

import pytest

from derive.documents.load import read_text
from tests.documents.sketch import signs

CELL = {"cell_type": "markdown", "source": "a=1\n<!-- derive: ignore -->\nb=2\nc=3"}


@pytest.mark.parametrize(
    ("name", "text", "heard"),
    [
        ("a.md", "a=1\nb=2 <!-- derive: ignore -->\nc=3", "ac"),
        ("a.md", "a=1\n<!-- derive: ignore -->\n\nb=2\nc=3", "ac"),
        ("a.md", "<!-- derive: ignore -->\n$$\na=1\\\\\nb=2\n$$\nc=3", "c"),
        ("a.md", "<!-- derive: ignore -->\n```math\na=1\n```\nc=3", "c"),
        ("a.md", "$$\na=1\n$$ <!-- derive: ignore -->\nc=3", "c"),
        ("a.md", "a=1\n<!-- derive: ignore-file -->", ""),
        ("a.md", "a=1 `<!-- derive: ignore-file -->`", "a"),
        ("a.txt", "a=1 # derive: ignore\nb=2", "b"),
        ("a.tex", "% derive: ignore\n\\begin{align}\na=1\\\\\nb=2\n\\end{align}\n$c=3$", "c"),
        ("a.tex", "\\begin{align}\na=1\\\\ % derive: ignore\nb=2\n\\end{align}", "b"),
        ("a.tex", "\\[a=1\\]\n$b=2$ % derive: ignore\n\\[c=3\\]", "ac"),
        ("a.tex", "so\n% derive: ignore\na=1\nand\n\\[b=2\\]", "b"),
        ("a.rst", ".. derive: ignore\n\n.. math::\n\n   a=1\n\nb=2", "b"),
        ("a.py", 'def f():\n  """\n  a=1\n  """  # derive: ignore\ndef g():\n  "b=2"', "b"),
        ("a.py", '# derive: ignore-file\n"a=1"', ""),
        ("a.ipynb", json.dumps({"cells": [CELL]}), "ac"),
    ],
)
def test_what_a_comment_covers(name, text, heard):
    document = read_text(text, name)
    left = [
        sign for sign in signs(document) if not any(start <= sign < end for start, end in document.silenced)
    ]
    assert "".join(text[sign - 1] for sign in left) == heard
