"""LaTeX formulas and the trees and streams that they give."""

from fractions import Fraction

import pytest

from derive.notation import vocabulary
from derive.notation.stream import parse_formula
from derive.source import Text
from tests.notation.show import latex, show


def only_chain(text, **options):
    return parse_formula(Text.at(text), **options)[0]


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        (r"\frac12 + x^23", "{frac<1; 2> +{x^<2> 3}}"),
        (r"x_ij", "{x_<i> j}"),
        (r"\hat\beta_1", "hat<beta>_<1>"),
        (r"\sqrt[3]{x} \sqrt2", "{sqrt<x; 3> sqrt<2>}"),
        (r"2 \cdot -3", "{2 · - 3}"),
        (r"x_{i}ln\lambda - lnL", "{{x_<i> #ln lambda} -{#ln L}}"),
        (r"A^{-T} A^{[1]T} x^* A^{+}", "{A^<{-T}> A^<{[1] T}> x^<#star> A^<#plus>}"),
        (r"y_{i\cdot} f(\cdot)", "{y_<{i #bullet}> f (#bullet)}"),
        (r"p(y|x) \ln|x|", "{p (y|x) #ln |x|}"),
        (r"D(p||q) ||w||^2", "{D (p‖q) ‖w‖^<2>}"),
        (r"P(X = 1, Y > 2 \mid Z)", "{P (X=1,Y>2|Z)}"),
        (r"\sum_{\substack{i=1 \\ i \ne j}} a", "{#sum_<i=1,i≠j> a}"),
        (r"\mathbf{1}^T \mathbf{0.5}", "{bold:1^<T> 0.5}"),
        (r"\begin{vmatrix} a & b \\ c & d \end{vmatrix}", "|matrix<a b; c d>|"),
        (r"\begin{cases} 1 & \text{if } x>0 \\ 0 & \text{else} \end{cases}", "cases<1 if x>0; 0 if _>"),
        (r"\mathrm{SS}_\text{max} \text{odds}(x)", "{upright:SS_<upright:max> upright:odds (x)}"),
    ],
)
def test_tree(text, tree):
    assert latex(text) == tree


@pytest.mark.parametrize(
    ("untidy", "tidy"),
    [
        (r"{\sum }_{i=1}^{m}{x}_i", r"\sum\limits_{i=1}^m x_i"),
        (r"(A-B{)}^T", r"\left(A-B\right)^T"),
        (r"\hat{y_i} \mathbf{x_i}", r"\hat{y}_i \mathbf{x}_i"),
        (r"\mathbf{\hat{x}} {\bf y}", r"\hat{\mathbf{x}} \vec{y}"),
        (r"\underset{x}{\operatorname{argmin}} f", r"\arg\min_x f"),
        (r"{a \over b} {n \choose k}", r"\frac{a}{b} \binom{n}{k}"),
        (r"\pdv[2]{f}{x}", r"\frac{\partial^2 f}{\partial x^2}"),
        (r"\abs{x} \norm{y}_2", r"\lvert x \rvert \|y\|_2"),
        (r"\underbrace{a+b}_{c} + \boxed{d} + \textcolor{red}{e}", "a+b+d+e"),
        (r"f^{\prime\prime}", "f''"),
        (r"\left. f \right|_{x=0}", r"f \big|_{x=0}"),
        (r"<a, b> = 1", r"\langle a, b \rangle = 1"),
        (r"a \overset{\text{def}}{=} b", r"a \triangleq b"),
        (r"a = \left( b \right. \\ \left. + c \right)", "a = (b + c)"),
        (r"a &= b + \\ &+ c = \\ &= d", "a = b + c = d"),
        (r"\left[\begin{array}{cc} a & b \end{array}\right]", r"\begin{bmatrix} a & b \end{bmatrix}"),
        (r"f = \begin{cases} 1, \text{if $x>0$} \end{cases}", r"f = \begin{cases} 1 & x>0 \end{cases}"),
        (r"f = \begin{cases} 1 & \text{if x > 0} \end{cases}", r"f = \begin{cases} 1 & x>0 \end{cases}"),
    ],
)
def test_spellings_agree(untidy, tidy):
    assert latex(untidy) == latex(tidy)
    assert "!" not in latex(tidy)


@pytest.mark.parametrize("spelling", vocabulary.FUNCTIONS)
def test_every_function_has_its_canonical_name(spelling):
    expected = f"{{#{vocabulary.FUNCTIONS[spelling]} (x)}}"
    assert latex(rf"\operatorname{{{spelling}}}(x)") == latex(f"{spelling}(x)") == expected


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("a = 1, b = 2.", 'a = 1 ¦ "," ¦ b = 2 ¦ "."'),
        (r"a, b > 0, i = 1, \dots, n", 'a,b > 0 ¦ "," ¦ i = 1,#dots,n'),
        (r"H_0: \beta = 0", '"H_0:" ¦ beta = 0'),
        ("= a", "_ = a"),
        ("a = ?", "a = #hole"),
        (r"a &= b && \text{since } x = 1 \\ &= c", 'a = b = c ¦ "since" ¦ x = 1'),
        (r"a &= b \\ &\quad - c \\ -d &= e", "a = {b -c} ¦ {-d} = e"),
        (r"a &= b & c &= d \\ &= e & &= f", "a = b = e ¦ c = d = f"),
        (r"\iff x = 2 \lor x = 3", '⇔ ¦ x = 2 ¦ "or" ¦ x = 3'),
        (r"x = 1 \to y = 2", "x = 1 ¦ ⇒ ¦ y = 2"),
        (r"a = b \to 0", "a = b → 0"),
        (r"p = 0.5 \ (x>0)", 'p = 0.5 ¦ "(" ¦ x > 0 ¦ ")"'),
        (r"H = 2 \text{ bits}", 'H = 2 [bits] ¦ "bits"'),
        (r"\begin{cases} a = 1 \\ b = 2 \end{cases}", "a = 1 ¦ b = 2"),
        (r"a = b \foo c = d", r"a = {b «\foo» c} = d"),
        (r"a = 3 \text{ times } 4", "a = !unreadable"),
        (r"a = (1 +) b", "a = !unreadable"),
        ("a = = b", "a = !doubled-sign = b"),
        (r"a &= (b \\ &= c)", "a = !unbalanced-bracket = !unbalanced-bracket"),
    ],
)
def test_layout(text, items):
    assert latex(text) == items


def test_each_member_spans_exactly_its_text():
    text = r"\hat{y}_i &= \left( a + b \right)^2 \label{one} = \frac{1}{2} \, x ."
    chain = only_chain(text)
    found = [text[slice(*member.span)] for member in chain.members]
    assert found == [r"\hat{y}_i", r"\left( a + b \right)^2", r"\frac{1}{2} \, x"]
    assert chain.label == "one"


def test_an_unknown_command_is_one_atom_with_its_arguments():
    text = r"a = b + \foo*[1]{c}{d}"
    assert text[slice(*only_chain(text).members[1].terms[1].span)] == r"\foo*[1]{c}{d}"


def test_a_sign_keeps_its_reason():
    assert only_chain(r"a \overset{\text{by parts}}{=} b").signs[0].reason == "by parts"


@pytest.mark.parametrize(
    ("text", "trees"), [("a + + b", {"{a +b}"}), ("2(a + b", {"{{2 a} +b}", "{2 ({a +b})}", "{{2 (a)} +b}"})]
)
def test_mends(text, trees):
    mended = only_chain(text).members[0].mended
    assert {show(tree) for _, _, tree in mended} == trees
    for span, insertion, tree in mended:
        assert latex(text[: span.start] + insertion + text[span.end :]) == show(tree)


@pytest.mark.parametrize(
    ("text", "decimal_comma", "value", "unit"),
    [
        ("0.690", False, "0.69", "0.001"),
        ("3.66e-5", False, "0.0000366", "1e-7"),
        ("0.6931...", False, "0.6931", "0.0001"),
        (".5", False, "0.5", "0.1"),
        ("32,896", False, "32896", "0"),
        ("200{,}960", False, "200960", "0"),
        (r"1\,290", False, "1290", "0"),
        ("0{,}37", False, "0.37", "0.01"),
        ("32,896", True, "32.896", "0.001"),
        ("10.000", True, "10000", "0"),
    ],
)
def test_numbers(text, decimal_comma, value, unit):
    number = only_chain(text, decimal_comma=decimal_comma).members[0]
    assert (number.value, number.unit) == (Fraction(value), Fraction(unit))
