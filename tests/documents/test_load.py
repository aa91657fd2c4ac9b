import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.documents.files import MAX_CHARACTERS, MAX_LINES, MAX_SIGNS, MAX_SYMBOLS
from derive.documents.formats import FORMATS
from derive.documents.load import read_bytes, read_file, read_text
from derive.documents.model import DocumentError
from tests.documents.sketch import draw, runs, signs


@pytest.mark.parametrize(
    ("saved_as", "named"),
    [
        ("utf-8", "utf-8"),
        ("utf-8-sig", "utf-8"),
        ("utf-16", "utf-8"),
        ("gb18030", "GB18030"),
        ("cp936", "cp936"),
        ("utf-16-le", "utf_16_le"),
        ("utf-8-sig", "utf-8-sig"),
    ],
)
def test_encodings_and_letter_case(tmp_path, saved_as, named):
    path = tmp_path / "A.TEX"
    path.write_bytes("% 注\r\n熵 $a=b$".encode(saved_as))
    document = read_file(path, encoding=named, name="shown")
    assert (draw(document.pieces), document.source.path) == ("熵 ⟨a=b⟩", "shown")
    assert document.source.place(*signs(document)) == (2, 5, None)


@pytest.mark.parametrize(
    ("data", "name", "encoding", "cause"),
    [
        (b"caf\xe9", "a.md", "utf-8", "--encoding"),
        (b"a", "a.md", "klingon", "unknown encoding"),
        (b"a", "a.md", "hex", "unknown encoding"),
        (b"\xff\xfe\0\0a\0\0\0", "a.md", "utf-32", "UTF-32"),
        (b"a\0b", "a.md", "utf-8", "binary"),
        pytest.param(b"a" * (MAX_CHARACTERS + 1), "a.md", "utf-8", "too large", id="large"),
        pytest.param(b"\n" * (MAX_LINES + 1), "a.md", "utf-8", "too large.* lines", id="lines"),
        pytest.param(b"a=1 " * (MAX_SIGNS + 1), "a.txt", "utf-8", "too large.* signs", id="signs"),
        pytest.param(
            b"a=" + b"1+" * (MAX_SYMBOLS // 2), "a.txt", "utf-8", "too large.* symbols", id="symbols"
        ),
        (b'{"cells": [', "a.ipynb", "utf-8", "broken notebook"),
        (b'{"cells": [{"source": 1}]}', "a.ipynb", "utf-8", "cell 1"),
        pytest.param(b"[" * 100_000, "a.ipynb", "utf-8", "broken notebook", id="deep"),
        (b"def f(:", "a.py", "utf-8", "does not parse"),
    ],
)
def test_failures_are_one_clear_line(data, name, encoding, cause):
    with pytest.raises(DocumentError, match=rf"\A{name}: .*{cause}.*\Z"):
        read_bytes(data, name, encoding=encoding)


def test_a_missing_file(tmp_path):
    with pytest.raises(DocumentError, match=r"gone\.md: cannot be read"):
        read_file(tmp_path / "gone.md")


def test_the_manual_lists_every_extension():
    manual = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    assert set(FORMATS) <= set(re.findall(r"`(\.\w+)`", manual))


FRAGMENTS = [
    *"$\\{}[]()`*_|&%#>-+=~:\n\r\t \0\1xé7",
    *[
        r"$$",
        r"\[",
        r"\]",
        r"\(",
        r"\)",
        r"\\",
        r"\begin{align}",
        r"\end{align}",
        r"\begin{tabular}{l}",
        r"\end{tabular}",
        r"\item",
        r"\section",
        r"\def\f",
    ],
    *[
        r"\f",
        r"\f#1",
        r"\let",
        r"\newcommand",
        r"\ensuremath",
        r"\texttt",
        r"```",
        r"~~~",
        r":::",
        r"math",
        r"{math}",
        r":math:",
        r"::",
        r"..",
        r"<!--",
        r"-->",
        r"<b>",
        r"</b>",
    ],
    *[
        "\n\n",
        "\n    ",
        "\n.. math::",
        "\n|-|-|\n",
        "\n- ",
        "\n# ",
        "derive: ignore",
        "&lt;",
        "{% m %}",
        "{% em %}",
    ],
    *[r"\iffalse", r"\ifx", r"\else", r"\fi", r"\endinput", r"\@ifstar", r"\begin{dmath}", r"\end{dmath}"],
    *["%%", "\n!!! tip", "\n> [!tip]", "\n```{tip}", "\n:::"],
    *["=Q=", "word word", "\nfor i in range(3):\n", "<sup>", "</sup>", ":eqlabel:`e`", "\n:label: e\n"],
]
SAVED = {
    "a.ipynb": lambda text: json.dumps(
        {"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]}
    ),
    "a.py": lambda text: f"def f():\n    {text!r}\n",
}


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.tex", "a.rst", "a.ipynb", "a.py"])
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=3, max_size=40).map("".join))
def test_any_text_is_read_and_characters_keep_their_place(name, text):
    saved = SAVED.get(name, str)(text)
    for run in runs(read_text(saved, name)):
        for char, start, end in zip(run.text.chars, run.text.starts, run.text.ends, strict=True):
            assert 0 <= start < end <= len(saved)
            if char in "Q7=" and end - start == 1:
                assert saved[start] == char
            elif char in "Q7=":
                assert saved[start] in "\\:{"  # it stands for a macro call or a reference
