import string

import pytest

from derive.documents.load import read_text
from derive.documents.model import Maths
from tests.documents.sketch import runs, sketch


@pytest.mark.parametrize(
    ("definitions", "call", "expected"),
    [
        (r"\newcommand{\f}[2]{#2-#1}", r"\f{a}b", "b-a"),
        (r"\newcommand*\f[2][n]{#1^#2}", r"\f{a}+\f[m]{b}", "n^a+m^b"),
        (r"\def\f{a}\renewcommand{\f}{b}\providecommand{\f}{c}", r"\f", "b"),
        (r"\def\f#1#2{#1/#2}", r"\f 12", "1/2"),
        (r"\def\f{a}\let\g=\f\def\f{b}", r"\g\f", "ab"),
        (r"\let\old\vec\renewcommand{\vec}[1]{\old{#1}}", r"\vec a", r"\vec{a}"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A", r"\operatorname{tr} A"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x}", r"\left\lvert x \right\rvert"),
        (r"\NewDocumentCommand{\f}{O{2} m}{#2^#1}", r"\f{x}", "x^2"),
        (r"\def\f#1{\alpha#1}", r"\f{b}", r"\alpha b"),
        (r"\def\f#1#2{#1+#2}\def\g{\f}", r"\g{a}{b}", "a+b"),
        (r"\def\f{a+b}", r"\frac\f\f", r"\frac{a+b}{a+b}"),
        (r"\def\f#1{(#1)}", r"\f{\f{x}}\foo", r"((x))\foo"),
        (r"\def\f(#1){#1}", r"\f((x))", "(x)"),
        (r"\def\f#1,#2\stop{#2-#1}", r"\f{a,b},c\stop", "c-{a,b}"),
        (r"\def\f#1{\def\g##1{#1##1}}", r"\f{a}\g{b}", "ab"),
        (r"\def\({\left(}\def\){\right)}", r"\(a\)", r"\left(a\right)"),
        (r"\newcommandx\f[2][usedefault, 2=n]{#1^#2}", r"\f{a}\f{b}[m]", "a^nb^m"),
        (r"\DeclarePairedDelimiter\at{}{|}", r"\at[\Big]{x}", r"\left. x \right|"),
        (r"\DeclarePairedDelimiterX\f[2](){#1\delimsize|#2}", r"\f*{a}{b}", r"\left( a|b \right)"),
        (r"\DeclarePairedDelimiterXPP\f[1]{E}{[}{]}{_2}{#1}", r"\f{a}", r"E\left[ a \right] _2"),
        (r"\NewDocumentCommand\f{s m}{\IfBooleanTF{#1}{-#2}{+#2}}", r"\f*{a}\f{b}", "-a+b"),
        (r"\NewDocumentCommand\f{m o}{#1\IfValueT{#2}{^{#2}}}", r"\f{a}[2]+\f{b}", "a^{2}+b"),
        (r"\NewDocumentCommand\f{e{_} d()}{E\IfNoValueF{#1}{_#1}[#2]}", r"\f_q(g(x))", "E_q[g(x)]"),
        (r"\NewDocumentCommand\f{v}{#1}", r"\f|a|", r"\f|a|"),
        (r"\def\f{\@ifstar\@f\@@f}\def\@f#1{-#1}\def\@@f#1{+#1}", r"\f*a\f b", "-a+b"),
        (r"\def\f{\@ifnextchar[{\@f}{\@f[2]}}\def\@f[#1]#2{#2^#1}", r"\f{a}+\f[3]{b}", "a^2+b^3"),
        (
            r"\DeclarePairedDelimiter\f||\let\old\f\def\f{\@ifstar{\old}{\old*}}",
            r"\f{a}",
            r"\left| a \right|",
        ),
        (r"\def\f{\mathop{\operator@font f}}", r"\f x", r"\f x"),
        (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{E}{E_#1}}", r"\f+\f[q]", "E+E_q"),
        (r"\newcommand\f[1][]{\ifx\relax#1\relax E\else E_#1\fi}", r"\f+\f[q]", "E+E_q"),
        (r"\def\f#1{\if\relax\detokenize{#1}\relax0\else#1\fi}", r"\f{}+\f{ab}", "0+ab"),
        (r"\def\vec#1{\mathchoice{#1}{#1}{}{}}\def\sum{\Sigma}", r"\sum\vec a", r"\sum\vec a"),
        (r"\bmdefine\f{x}", r"\f", r"\bm{x}"),
        (r"\def\f{\ifmmode a\else b\fi}", r"\f", "a"),
        (r"\let\ifbig\iftrue\def\f{\ifbig A\else a\fi}", r"\f", "A"),
        (r"\def\f#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}", r"\f{A}\cA", r"\mathcal{A}"),
        (
            r"\newenvironment{m}{\begin{pmatrix}}{\end{pmatrix}}",
            r"\begin{m}a\end{m}",
            r"\begin{pmatrix}a\end{pmatrix}",
        ),
        (r"\newglossaryentry{r}{name={rate, in all},text={\gamma}}", r"\gls{r}[^2]", r"\gamma^2"),
        (r"\glsxtrnewsymbol[description={a}]{r}{\rho}", r"\gls{r}\gls{s}", r"\rho\gls{s}"),
    ],
)
@pytest.mark.parametrize(
    ("name", "frame"), [("a.tex", "{} ${}$"), ("a.md", "${}$ ${}$"), ("a.md", "{}\n${}$")]
)
def test_expansion(definitions, call, expected, name, frame):
    assert sketch(frame.format(definitions, call), name) == f"⟨{expected}⟩"


def test_configured_macros():
    assert sketch(r"$\sq{x}\R$", macros={r"\sq": "#1^2", "R": "r"}) == "⟨x^2r⟩"


def test_arguments_keep_their_place_and_the_body_stands_for_the_call():
    document = read_text(r"\def\f#1{#1=2} $\f{x}$", "a.tex")
    text = document.pieces[0].text
    assert [document.source[text.span(index, index + 1)] for index in range(3)] == ["x", r"\f{x}", r"\f{x}"]


@pytest.mark.parametrize(
    ("definition", "call", "cause"),
    [
        (r"\def\f{\f\f}", r"\f", "calls itself"),
        (r"\def\f{\f}", r"\f", "calls itself"),
        (r"\def\f#1;{#1}", r"\f a", "lacks an argument"),
        (r"\def\f#1{#1#1#1#1}", r"\f{" * 15 + "x" + "}" * 15, "more text"),
        (r"\newcommand\f[2]{#1}", r"{\f{a}}", "lacks an argument"),
    ],
)
def test_a_runaway_macro_spoils_only_its_own_formula(definition, call, cause):
    broken, sound = runs(read_text(rf"{definition}\def\g{{b}}${call}$ $a=\g$", "a.tex"))
    assert cause in broken.problem
    assert (sound.text.chars, sound.problem) == ("a=b", None)


@pytest.mark.parametrize(
    "loop",
    [
        r"\def\one#1{\expandafter\def\csname b#1\endcsname{\mathbf{#1}}}"
        r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
        rf"\each {string.ascii_letters}\each",
        r"\foreach \x in {a,...,z,A,...,Z}{\expandafter\xdef\csname b\x\endcsname{\noexpand\mathbf{\x}}}",
    ],
)
def test_a_loop_defines_a_macro_for_each_letter(loop):
    assert sketch(loop + r"$\ba \bZ$", "a.tex") == r"⟨\mathbf{a} \mathbf{Z}⟩"


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        (r"{\def\f{b}$\f$}", "ba"),
        (r"\newcommand{\g}{c} {\renewcommand{\f}{b}{\def\f{c}$\f$}$\f$}", "cba"),
        (r"\begin{proof}\def\f{b}$\f$\end{proof}", "ba"),
        (r"\begingroup\let\f=b$\f$\endgroup", "ba"),
        (r"\[\def\f{b}\f\]", "ba"),
        (r"\footnote{\def\f{b}$\f$}", "ba"),
        (r"\def\set#1{\def\f{#1}}{\set{b}$\f$}", "ba"),
        (r"\def\g{\begingroup\def\f{b}$\f$\endgroup}\g", "ba"),
        (r"{\def\f{b}\gdef\f{c}}", "c"),
        (r"{\gdef\f{c}\def\f{b}}", "c"),
        (r"{\global\long\def\f{b}\def\f{c}}", "b"),
        (r"\AtBeginDocument{\def\f{b}}", "b"),
        ("\\IfFileExists{x}\n  {}\n  {\\def\\f{b}}", "b"),
        (r"\def\on{\begin{center}}\def\f{b}\def\off{\end{center}}", "b"),
    ],
)
def test_a_definition_ends_with_its_group(text, meanings):
    document = read_text(rf"\def\f{{a}}{text} $\f$", "a.tex")
    assert "".join(run.text.chars for run in runs(document) if isinstance(run, Maths)) == meanings


def test_mathjax_has_no_groups():
    assert sketch(r"${\def\f{a}}$ $\f$") == "⟨{}⟩⟨a⟩"
