import pytest

from derive.documents.load import included_files, read_file
from tests.documents.sketch import draw


@pytest.fixture
def book(tmp_path):
    files = {
        "outside.tex": r"\def\c{outside}",
        "book/main.tex": "\\documentclass{own}\\usepackage[x]{amsmath,signs}\\input{../outside}\n"
        r"\begin{document}\include{parts/one}\input parts/two $\a\b\c\d$\end{document}",
        "book/own.cls": r"\def\a{A}",
        "book/signs.sty": r"\def\b{B}",
        "book/parts/one.tex": r"$\a\b\d$\def\d{D}\input{main}\input{parts/one}",
        "book/parts/two.tex": r"$\d$",
        "book/parts/named.tex": "% !TEX root = ../main.tex\n$\\a$",
        "book/parts/stray.tex": r"$\a$",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "book"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("main.tex", r"⟨AB\c D⟩"),
        ("parts/one.tex", r"⟨AB\d⟩"),
        ("parts/two.tex", "⟨D⟩"),
        ("parts/named.tex", "⟨A⟩"),
        ("parts/stray.tex", r"⟨\a⟩"),
    ],
)
def test_each_file_has_the_macros_in_force_where_it_stands(book, name, expected):
    assert draw(read_file(book / name).pieces) == expected


def test_included_files(book):
    assert included_files(book / "main.tex") == (book / "parts/one.tex", book / "parts/two.tex")


def test_a_changed_style_file_is_read_again(book):
    read_file(book / "parts/one.tex")
    (book / "signs.sty").write_text(r"\def\b{new}")
    assert draw(read_file(book / "parts/one.tex").pieces) == r"⟨Anew\d⟩"


def test_a_link_does_not_lead_out_of_the_project(book):
    (book / "link.tex").symlink_to(book.parent / "outside.tex")
    (book / "paper.tex").write_text(r"\documentclass{article}\input{link}$\c$")
    assert draw(read_file(book / "paper.tex").pieces) == r"⟨\c⟩"


def test_a_repository_is_one_project(book):
    (book.parent / ".git").mkdir()
    assert "outside" in draw(read_file(book / "main.tex").pieces)
