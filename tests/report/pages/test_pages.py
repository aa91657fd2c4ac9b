import re
import shutil
import subprocess

import pytest

from derive.derivations.steps import Writer
from derive.report.pages import html, tex, tex_text
from derive.report.pages.mathml import mathml
from derive.sheets.outline import symbols
from tests.sheets.cases import CASES, filled

HOSTILE = r"""# A <b>title</b> & 100% of é, α and 梯度

<script>alert(1)</script> ![a picture](https://example.org/a.png) [link](javascript:alert(1)) \input{secret}

$\text{<script>alert(2)</script>}$ $\href{javascript:alert(3)}{x}$ $\input{secret} ^^5cinput$ $\frac{a$

- `a_b`
- [x] *item*

| a | b |
|---|---|
| $x$ | 2 |
"""


@pytest.fixture(scope="module")
def sheet():
    return filled("# A neuron\n\n" + CASES["tanh-two-layers"]["text"] + "\nLet $X \\in R^{n \\times d}$.\n")


def test_html_has_contents_symbols_verdicts_and_a_graph(sheet):
    page = html.render([sheet])
    assert all(f'id="{anchor}"' in page for anchor in re.findall(r'href="#(.*?)"', page))
    assert "Symbols and shapes" in page and "<mi>n</mi><mo>&#215;</mo><mi>d</mi>" in page
    assert page.count('<span class="badge proved">') == len(sheet.holes[0].steps)
    assert 'aria-label="Computation graph: w_1 to h to &#375; to L"' in page
    assert "$" not in page and "\\frac" not in page


def test_each_member_of_a_family_has_its_shape():
    scope = filled(r"$W_1 \in R^{m \times d}$, $W_2 \in R^{k \times m}$").notes.scope
    assert sorted((row.name, row.shape) for row in symbols(scope, Writer())) == [
        ("W_1", r"m \times d"),
        ("W_2", r"k \times m"),
    ]


def test_html_runs_and_fetches_nothing():
    page = html.render([filled(HOSTILE)])
    assert not re.search(r'<script|<img|<b>title|(href|src)="(?!#)', page)


def test_html_from_latex():
    page = html.render([filled("\\section{Slope}\nLet $f = x^2$.\n\\[ \\frac{df}{dx} = ? \\]\n", "a.tex")])
    assert ">1 Slope</h2>" in page and "power rule" in page


def test_tex_hides_definitions_and_keeps_strokes():
    note = r"$\newcommand{\tw}[1]{2#1}$ So $\def\u{y} \tw{\u}$, $\cancel{z}$ and `$\def\v{w}$`."
    body = tex.render([filled(note)]).partition(r"\begin{document}")[2]
    assert body.lstrip().startswith(r"So \(2y\), \(\cancel{z}\) and {\ttfamily \$\textbackslash{}def")


def test_tex_runs_no_command_of_the_text():
    assert not re.search(
        r"\\input|\\href|\^\^", tex.render([filled(HOSTILE)]).partition(r"\begin{document}")[2]
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tex_compiles(sheet, tmp_path):
    (tmp_path / "a.tex").write_text(tex.render([sheet, filled(HOSTILE)]), encoding="ascii")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout.decode(errors="replace")


VALID = [
    r"f(x) = x \text{ if $x>0$, \textbf{and $y_1 < 2$}}",
    r"\begin{array}{c|c} a & b \\ \hline c & d \end{array}",
    r"X_n \xrightarrow[n \to \infty]{d} X",
    r"A^\complement \subsetneq B",
    r"\sum_{\substack{i < n \\ j < m}} \left( \begin{smallmatrix} a \\ b \end{smallmatrix} \right)",
]
MENDED = [
    r"x^\unheard + \text{a_b \alpha 5%}",
    r"\begin{pmatrix} a \end{pmatrix} &= b \\ &= c",
    r"\text{$\input{a}$ \input{b} \quadｘ}",
]


@pytest.mark.parametrize("latex", VALID)
def test_valid_latex_is_kept(latex):
    assert tex_text.maths(latex, display=False) == rf"\({latex}\)"


def test_text_inside_maths_runs_no_command():
    assert r"\input" not in tex_text.maths(MENDED[-1], display=False)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_formulas_compile_and_every_listed_command_exists(tmp_path):
    formulas = [tex_text.maths(latex, display=True) for latex in VALID + MENDED]
    checks = [rf"\ifdefined\{name}\else\errmessage{{{name}}}\fi" for name in sorted(tex_text._COMMANDS)]
    page = tex.render([]).replace(r"\end{document}", "\n".join([*formulas, *checks, r"\end{document}"]))
    (tmp_path / "a.tex").write_text(page, encoding="ascii")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout.decode(errors="replace")


def test_a_tilde_is_set_as_a_relation():
    assert "<mo>∼</mo>" in mathml(r"X \sim N")
