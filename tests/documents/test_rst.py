import pytest

from tests.documents.sketch import sketch


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("=====\nTitle\n=====\n\nPart\n~~~~\n*so* :math:`a=b`", "§Title§Part¶so ⟨a=b⟩"),
        (".. math:: a=b\n\ntext", "⟦a=b⟧¶text"),
        (
            ".. math::\n   :label: e\n\n   a=b\n   +c\n\n   d=e\nby :eq:`e`",
            r"⟦a=b +c \label{e}⟧↵⟦d=e⟧↵by \eqref{e}",
        ),
        (".. math::\n\n  \\begin{split}a\n\n  =b\\end{split}", r"⟦\begin{split}a =b\end{split}⟧"),
        (".. note::\n\n   .. math:: a\n\n   $b$", "Note:¶⟦a⟧¶⟨b⟩"),
        ("Run::\n\n   a = $b$\n\nand ``c``", "Run:¶«a = $b$»¶and «c»"),
        (".. code-block:: python\n\n   a = b\n\n.. hidden\n   $c$\n\nend", "end"),
        (".. default-role:: math\n\n`a` `link <b>`_", "⟨a⟩ link"),
    ],
)
def test_reading(text, expected):
    assert sketch(text, "a.rst") == expected
