import pytest

from derive.documents.load import read_text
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
        (r"\def\f(#1){#1}", r"\f(x)", r"\f(x)"),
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
        (r"\def\f#1{#1#1#1#1}", r"\f{" * 15 + "x" + "}" * 15, "more text"),
        (r"\newcommand\f[2]{#1}", r"{\f{a}}", "lacks an argument"),
    ],
)
def test_a_runaway_macro_spoils_only_its_own_formula(definition, call, cause):
    broken, sound = runs(read_text(rf"{definition}\def\g{{b}}${call}$ $a=\g$", "a.tex"))
    assert cause in broken.problem
    assert (sound.text.chars, sound.problem) == ("a=b", None)
