import json
import re
import shutil
import subprocess
from functools import cache
from html import unescape
from pathlib import Path

import pytest

import derive
from derive.checker.results import Task
from derive.checker.running import check_read
from derive.documents.load import read_text
from derive.report.pages import FORMATS, html, tex
from derive.report.pages.mathml import mathml
from derive.report.pages.typeset import Decoration, typeset
from derive.sheets.filling import fill
from tests.report.pages.handouts import HANDOUTS, QUARTO
from tests.sheets.cases import filled

RAW = re.compile(r":::|\{#|\\[a-zA-Z@]|@(eq|tbl)|[$`*{}]|#\||\[!|\.\. |library|comment|:(label|name|class):")


@cache
def handout(name):
    return filled(HANDOUTS[name], name)


def shown(page):
    return " ".join(unescape(re.sub("<[^<>]*>", "", page.rpartition("</style>")[2])).split())


def body(text, name="a.md"):
    return typeset(read_text(text, name)).html


@pytest.mark.parametrize("name", HANDOUTS)
def test_html_keeps_the_structure(name):
    page = html.render([handout(name)])
    for pattern in (
        "<title>Sheet 4: slopes &amp; more</title>",
        "<h1[^>]*>Sheet 4: slopes &amp; more</h1>",
        "<h2[^>]*>Slopes</h2>",
        "<em>care</em> with <strong>signs</strong>",
        r'<a href="https://example.org/a_b\?c=1#d">the notes</a>',
        "<code>f_1</code>",
        r'<li data-bullet="1."><p>\s*Use <a href="#(.*?)">(Equation 1|\(1\)|1)</a>',
        r'<span class="number">\(1\)</span>',
        r'class="label">Hint( 1)?<(?:(?!</aside|</details)[\s\S])*power rule',
        r"Table 1.</b> *Counts\s*</p>\n<div class=\"table\">",
        r"<td>\s*Smoker\s*</td><td[^>]*>\s*<math",
        r"<pre><code>print\(1 &lt; 2\)</code></pre>",
    ):
        assert re.search(pattern, page), pattern
    assert re.search(r"Look at Table\s1\.", shown(page)) and not RAW.search(shown(page))
    assert all(page.count(f'id="{anchor}"') == 1 for anchor in re.findall(r'href="#(.*?)"', page))


@pytest.mark.parametrize("name", HANDOUTS)
def test_tex_keeps_the_structure(name):
    page = tex.render([handout(name)]).partition(r"\begin{document}")[2]
    for part in (r"Sheet 4: slopes \& more", "Slopes}", r"{\itshape care}", r"\tag{1}", r"\item[{2.}]"):
        assert part in page
    assert all(part in page for part in (r"\begin{callout}", r"\begin{tabular}", r"\href", "power rule"))
    assert not re.search(r":::|textbackslash|\\\{\\#|@", page)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_handouts_compile(tmp_path):
    deep = "".join(f"{'  ' * depth}- item\n" for depth in range(9))
    odd = "# [a](http://a.org/%7B~_#x) $$x$$\n\n~~old~~ a[^1]\n\n[^1]: b\n\n|a|\n|-|\n" + "|\\*$$y$$|\n" * 30
    sheets = [*map(handout, HANDOUTS), filled(deep + "\n" + odd + "\n" + ROWS)]
    (tmp_path / "a.tex").write_text(tex.render(sheets), encoding="ascii")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout.decode(errors="replace")


ROWS = r"""\begin{align} a &= b \label{one} \\ &= c \nonumber \\ &= d \label{two} \end{align}

$$e = f \tag{A}\label{three}$$

$$g \overset{\eqref{two}}{=} h$$

See \eqref{one}, \eqref{two}, $\eqref{three}$ and \eqref{none}."""


def test_rows_are_numbered_as_in_amsmath():
    assert shown(body(ROWS)) == "a=b(1)=c=d(2) e=f(A) g=(2)h See (1), (2), (A) and [none]."


@pytest.mark.parametrize(
    "latex", [r"\arg\max_x f", r"\operatorname*{arg\,max}_x f", r"\operatorname{arg\,max}_x f"]
)
def test_an_argmax_is_one_operator(latex):
    assert re.search("<munder><mo[^>]*>arg\u2009max</mo>", mathml(latex, display=True))


@pytest.mark.parametrize("latex", [r"\text{if $x > 0$}", r"\begin{aligned} a &= b \cr &= c \end{aligned}"])
def test_maths_shows_no_markup(latex):
    assert not re.search(r"[$\\&]", shown(mathml(latex)))


@pytest.mark.parametrize(
    "address", ["javascript:f", "JaVaScript:f", "data:text/html,a", "file:///a", "//a.org"]
)
def test_an_unsafe_link_leaves_its_words(address):
    sources = {
        "a.md": f"[go]({address})",
        "a.tex": rf"\href{{{address}}}{{go}}",
        "a.rst": f"`go <{address}>`_",
    }
    assert [body(text, name) for name, text in sources.items()] == ["<p>go</p>\n"] * 3


def test_raw_html_is_text_and_no_file_is_included(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden words")
    assert shown(body("<div onclick='f()'>*a*</div> <!-- b -->")) == "<div onclick='f()'>a</div>"
    page = body(f".. include:: {secret}\n\n.. raw:: html\n\n   <script>f()</script>\n", "a.rst")
    assert "hidden" not in page and "<script" not in page


def test_a_footnote_that_refers_to_itself():
    assert shown(body("A[^n]\n\n[^n]: B[^n]\n")) == "A1 1 B"


@pytest.mark.parametrize("name", ["a.md", "a.tex", "a.rst", "a.txt"])
def test_each_sign_can_be_decorated(name):
    document = read_text("So $1 + 1 = 2 \\le 3$.\n\n$$x + x = 2x$$\n\nAnd 2 + 2 = 4.\n", name)
    results = check_read(Task(name), document).results
    signs = {result.sign: Decoration("sign", f"s{k}") for k, result in enumerate(results)}
    page = typeset(document, signs=signs).html
    assert re.findall(r'class="sign" id="s\d">(?:<mo>)?(.)<', page) == ["=", "≤", "=", "="]


@pytest.mark.parametrize("form", FORMATS)
def test_questions_show_no_answer(form, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.qmd").write_text(QUARTO + "\nA slip: $17 \\cdot 3 = 41$. And $19 \\cdot 23 = ?$\n")
    status, page, errors = command("docs", "a.qmd", "--questions", "--format", form)
    assert (status, errors) == (0, "") and page == derive.docs("a.qmd", format=form, questions=True)
    text = shown(page) if form == "html" else page
    assert not re.search(r"437|\b51\b|power rule|refuted|Symbols", text) and "?" in text
    assert "437" in derive.docs("a.qmd", format=form)


def test_questions_are_the_text_as_written(tmp_path):
    (path := tmp_path / "a.qmd").write_text(QUARTO)
    assert fill(Task("a.qmd", QUARTO), questions=True).text == QUARTO
    (hole,) = json.loads(derive.docs(path, format="json", questions=True))["documents"][0]["holes"]
    assert (hole["steps"], hole["result"], hole["cause"]) == ([], None, None)


def test_docs_names_what_is_wrong(tmp_path):
    with pytest.raises(ValueError, match=r"missing\.md"):
        derive.docs(tmp_path / "missing.md")
    with pytest.raises(ValueError, match="unknown format"):
        derive.docs(tmp_path, format="pdf")


def test_words_between_rows_get_no_number():
    text = r"\begin{align} a &= b \\ \intertext{so $c$ is} c &= d \end{align}"
    assert shown(body(text, "a.tex")) == "a=b(1)so c isc=d(2)"


def test_divs_that_nest_too_deeply_keep_their_text():
    assert shown(body("::: {.a}\n" * 50 + "Deep $x$.\n")) == "Deep x."


def test_latex_prose_keeps_its_characters():
    text = "G\\\"odel's \\S 2 --- 50\\% \\dots\\ caf\\'{e} \ue0017\ue001 \\href"
    assert shown(body(text, "a.tex")) == "Gödel's § 2 — 50% … café \ufffd7\ufffd"


def test_sums_have_limits_and_matrices_tall_brackets():
    page = mathml(r"\left( \sum_{i=1}^n x_i \right) \begin{bmatrix} a \\ b \end{bmatrix}", large=True)
    assert "<munderover>" in page and 'stretchy="false"' not in page
