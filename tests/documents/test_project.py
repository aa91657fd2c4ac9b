import json
import os
from pathlib import Path

import pytest

from derive.checker.interface import check
from derive.documents.load import included_files, read_file
from derive.documents.model import Maths
from tests.documents.sketch import draw, runs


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
        ("parts/stray.tex", "⟨A⟩"),
    ],
)
def test_each_file_has_the_macros_in_force_where_it_stands(book, name, expected):
    assert draw(read_file(book / name).pieces) == expected


@pytest.mark.parametrize("here", [".", "parts", ".."])
@pytest.mark.parametrize("chapter", ["two.tex", "named.tex", "stray.tex"])
def test_the_macros_do_not_depend_on_the_current_folder(book, monkeypatch, here, chapter):
    path = book / "parts" / chapter
    expected = draw(read_file(path).pieces)
    monkeypatch.chdir(book / here)
    assert draw(read_file(Path(os.path.relpath(path))).pieces) == expected and "\\" not in expected


def test_included_files(book):
    assert included_files(book / "main.tex") == (book / "parts/one.tex", book / "parts/two.tex")


def test_a_changed_style_file_is_read_again(book):
    read_file(book / "parts/one.tex")
    (book / "signs.sty").write_text(r"\def\b{new}")
    assert draw(read_file(book / "parts/one.tex").pieces) == r"⟨Anew\d⟩"


def test_a_run_looks_at_each_chapter_a_few_times_however_many_there_are(tmp_path, monkeypatch):
    chapters = [tmp_path / f"{number}.tex" for number in range(40)]
    for chapter in chapters:
        chapter.write_text(r"$\f = 2$")
    inputs = "".join(rf"\input{{{chapter.stem}}}" for chapter in chapters)
    looks, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **options: looks.append(str(path)) or stat(path, **options))
    for value, verdict in [("1+1", "proved"), ("1+2+3", "refuted")]:
        (tmp_path / "main.tex").write_text(rf"\documentclass{{book}}\def\f{{{value}}}{inputs}")
        report = check(*chapters)
        assert [result.verdict for file in report.files for result in file.results] == [verdict] * 40
    assert 0 < looks.count(str(chapters[0])) < len(chapters)


def test_a_link_does_not_lead_out_of_the_project(book):
    (book / "link.tex").symlink_to(book.parent / "outside.tex")
    (book / "paper.tex").write_text(r"\documentclass{article}\input{link}$\c$")
    assert draw(read_file(book / "paper.tex").pieces) == r"⟨\c⟩"


def test_a_repository_is_one_project(book):
    (book.parent / ".git").mkdir()
    assert "outside" in draw(read_file(book / "main.tex").pieces)


def formulas(folder, files, name):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [run.text.chars for run in runs(read_file(folder / name)) if isinstance(run, Maths)]


CLASS, BODY = r"\documentclass{book}", r"\begin{document}\input{one}\end{document}"
DEFINES, CALLS = r"\newcommand{\f}[1]{#1^2}", r"$\f{x}$"
PAPERS = {
    "imports": {
        "main.tex": CLASS + r"\import{setup/}{all}" + BODY,
        "setup/all.tex": r"\subimport*{maths/}{index}",
        "setup/maths/index.tex": r"\input{signs}",
        "setup/maths/signs.tex": DEFINES,
        "signs.tex": r"\def\f#1{other}",
    },
    "a file that may be missing": {
        "main.tex": CLASS + r"\InputIfFileExists{a.cfg}{}{}" + BODY,
        "a.cfg": DEFINES,
    },
    "a path from macros": {
        "main.tex": CLASS + r"\def\here{setup}\def\take#1{\input{\here/#1}}\take{signs}" + BODY,
        "setup/signs.tex": DEFINES,
    },
    "a search path": {
        "main.tex": r"\def\input@path{{style/}}" + CLASS + r"\usepackage{own}" + BODY,
        "style/own.sty": "\\ifx\\loaded\\undefined\\else\\endinput\\fi\n"
        + DEFINES
        + "\\endinput\n\\def\\f#1{old}",
    },
    "a class in another file": {"main.tex": r"\input{head}" + BODY, "head.tex": CLASS + DEFINES},
    "a stray byte": {"main.tex": CLASS + r"\input{a}" + BODY, "a.tex": b"% Ren\xe9\n" + DEFINES.encode()},
}


@pytest.mark.parametrize("name", PAPERS)
def test_macros_of_a_paper(tmp_path, name):
    assert formulas(tmp_path, {**PAPERS[name], "one.tex": CALLS}, "one.tex") == ["x^2"]


def test_a_stray_chapter_gets_no_macro_on_which_roots_differ(tmp_path):
    files = {"a.tex": CLASS + r"\def\f{a}\def\g{g}", "b.tex": CLASS + r"\def\f{b}", "one.tex": r"$\f+\g$"}
    assert formulas(tmp_path, files, "one.tex") == [r"\f+g"]


SCRIPT = """window.MathJax = {tex: {macros: { // ours
    RR: "{\\\\bf R}", /* f: "old", */
    'f': ["#2^#1", 2, "2"],
}}};"""
# The last file of each is the page that is read.
SITES = {
    "Quarto's include": {
        "_quarto.yml": "",
        "_macros.qmd": f"::: {{.hidden}}\n$$\n{DEFINES}\n$$\n:::\n```\n\\def\\f#1{{no}}\n```",
        "part/a.qmd": "{{< include /_macros.qmd >}}\n\n" + CALLS,
    },
    "Quarto's header": {
        "_quarto.yml": "format:\n  pdf:\n    include-in-header:\n      - file: tex/head.tex",
        "tex/head.tex": DEFINES,
        "part/deep/er/a.qmd": CALLS,
    },
    "Quarto's settings for a folder": {
        "_quarto.yml": "",
        "part/_metadata.yml": f"include-before-body:\n  text: |\n    <div hidden>${DEFINES}$</div>",
        "part/a.qmd": CALLS,
    },
    "a part of a Quarto page": {
        "_quarto.yml": "",
        "_macros.qmd": DEFINES,
        "a.qmd": "{{< include _macros.qmd >}}\n\n{{< include parts/_one.qmd >}}",
        "parts/_one.qmd": "{{< include parts/_two.qmd >}}",
        "parts/_two.qmd": CALLS,
    },
    "bookdown's earlier chapter": {
        "_bookdown.yml": "",
        "1.Rmd": DEFINES,
        "3.Rmd": r"\def\f#1{no}",
        "2.Rmd": CALLS,
    },
    "Pandoc's front matter": {"a.md": f"---\nheader-includes:\n  - {DEFINES}\n---\n{CALLS}"},
    "bookdown's preamble": {
        "_output.yml": "bookdown::pdf_book:\n  toc: !expr stop()\n  includes:\n    in_header: preamble.tex",
        "preamble.tex": DEFINES,
        "02-a.Rmd": CALLS,
    },
    "bookdown's first page": {"_bookdown.yml": "", "index.Rmd": DEFINES, "02-a.Rmd": CALLS},
    "knitr's child": {"m.Rmd": DEFINES, "a.Rmd": "```{r, child='m.Rmd'}\n```\n" + CALLS},
    "Sphinx with MathJax": {
        "conf.py": "raise SystemExit\nown = {'f': ['#1^2', 1]}\nmathjax3_config = dict(tex={'macros': own})",
        "guide/a.rst": r":math:`\f{x}`",
    },
    "Sphinx, entry by entry": {
        "conf.py": "mathjax3_config = {'tex': {'macros': {}}}\n"
        "mathjax3_config['tex']['macros']['f'] = ['#1^2', 1]",
        "a.rst": CALLS,
    },
    "Sphinx with an update": {"conf.py": "macros = {}\nmacros.update({'f': ['#1^2', 1]})", "a.rst": CALLS},
    "Sphinx with KaTeX": {"conf.py": r"latex_macros = r'\def \f #1{#1^2}'", "a.rst": CALLS},
    "Sphinx with a script": {"conf.py": "html_static_path = ['_s']", "_s/js/m.js": SCRIPT, "a.md": CALLS},
    "Sphinx's include": {"m.rst": f".. math:: {DEFINES}", "a.rst": ".. include:: m.rst\n\n" + CALLS},
    "Sphinx for docstrings": {
        "pyproject.toml": "",
        "docs/conf.py": "mathjax_config = {'TeX': {'Macros': {'f': ['#1^2', 1]}}}",
        "src/a.py": f"r'{CALLS}'",
    },
    "Jupyter Book": {
        "_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     f: ['#1^2', 1]",
        "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": CALLS}]}),
    },
    "MyST": {"myst.yml": "project:\n  math:\n    '\\f': {macro: '#1^2'}", "a.md": CALLS},
    "MkDocs": {
        "mkdocs.yml": "docs_dir: pages\nx: !!python/name:a.b\nextra_javascript: [https://a.org/b.js, m.js]",
        "pages/m.js": SCRIPT,
        "pages/part/a.md": CALLS,
    },
    "Jekyll with KaTeX": {
        "_config.yml": "",
        "_includes/head.html": r'<script>render(body, {macros: {"\\f": "#1^2"}})</script>',
        "_posts/a.md": CALLS,
    },
    "a script in the page": {"a.md": f"<script>\n{SCRIPT}\n</script>\n\n{CALLS}"},
}


@pytest.mark.parametrize("name", SITES)
def test_macros_of_a_site(tmp_path, name):
    assert formulas(tmp_path, SITES[name], list(SITES[name])[-1]) == ["x^2"]


@pytest.mark.parametrize(
    "settings",
    [
        "macros: [",
        "macros: " + "[" * 2000,
        "macros: &loop [*loop]",
        "macros: {f: [[1], {}]}",
        "in_header: [../outside.tex, link.tex, /../outside.tex, _config.yml]",
        'in_header: "a\\0b"',
    ],
)
def test_settings_that_are_broken_or_lead_outside_give_no_macros(tmp_path, settings):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/link.tex").symlink_to("../outside.tex")
    page = "{{< include ../outside.tex >}}\n\n{{< include a.md >}}\n\n" + CALLS
    files = {"outside.tex": DEFINES, "site/_config.yml": settings, "site/a.md": page}
    assert formulas(tmp_path, files, "site/a.md") == [r"\f{x}"]


def test_configured_macros_come_before_those_of_a_site(tmp_path):
    formulas(tmp_path, SITES["MyST"], "a.md")
    assert draw(read_file(tmp_path / "a.md", macros={"f": "2#1"}).pieces) == "⟨2x⟩"
