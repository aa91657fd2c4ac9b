"""What a result says, beyond its verdict."""

import re

import pytest

import derive
from derive.checker.document import check_document
from derive.checker.settings import Settings
from derive.documents.load import read_text

NETWORK = r"""
Let $z = w x + b$, $h = \tanh(z)$ and $E = \frac{1}{2} (h - t)^2$.
$$\frac{\partial E}{\partial w} = (h - t)\,(1 - h)\,x$$
"""


def last(text, **settings):
    return max(check_document(read_text(text), Settings(**settings), explain=True), key=lambda r: r.sign)


def edited(text, result):
    return text[: result.edit.span.start] + result.edit.text + text[result.edit.span.end :]


def test_a_refutation_has_a_point_its_definitions_and_an_edit():
    result = last(NETWORK)
    assert (result.verdict, result.code, result.line, result.column) == ("refuted", "sides-differ", 3, 33)
    assert set(result.counterexample) == {"w", "x", "b", "t"}
    assert "z = w x + b (line 2)" in result.notes[0]
    assert result.suggestion == "h^2"
    assert dict(result.explanation)["refuted because"].endswith("one small edit makes it true")


@pytest.mark.parametrize(
    "text",
    [
        NETWORK,
        "$(a+b)^2 = a^2 - 2ab + b^2$",
        "For all real x: (x+1)^2 = x^2 + x + 1",
        "$0.3 \\cdot 12 + 1.5 = 5.2$",
        r"Let $A \in R^{m \times n}$, $x \in R^n$, $y \in R^m$. Then $\nabla_x \|Ax - y\|^2 = A^T (Ax - y)$.",
    ],
)
def test_the_suggested_edit_makes_the_line_true(text):
    assert last(edited(text, last(text))).verdict.confirms


@pytest.mark.parametrize(
    ("text", "verdict", "code"),
    [
        ("$w = w - a g$", "given", "update"),
        ("Solve $x^2 + 6 = 5x$.", "given", "equation-to-solve"),
        ("A common mistake is $(a+b)^2 = a^2 + b^2$.", "given", "denied"),
        (r"Let $s = a + b$. Again, $s = a + b$.", "given", "restated"),
        (r"Hence $\sqrt{x^2} + 1 = x + 1$.", "unknown", "unstated-domain"),
        (r"$\frac{\partial L}{\partial w} = x$", "unknown", "undefined-quantity"),
        ("$(a + b = c$", "unknown", "unbalanced-bracket"),
        ("Try `1 + 1 = 3` there.", "unknown", "in-code"),
        ("2 km = 2000 m", "unknown", "unit-conversion"),
        (r"So $\sum_{i=1}^n u_i^3 v_i = u_i + \sum_{i=1}^n v_i^5$.", "unknown", "unbound-index"),
        (r"$$(a+b)^2 = a^2 + b^2 + a b + 7 = a^2 + 2ab + b^2$$", "unknown", "follows-a-fault"),
        ("$x = 2$\n\n# Next\n\n$x + 1 = 4$", "unknown", "earlier-value"),
    ],
)
def test_codes(text, verdict, code):
    result = last(text)
    assert (result.verdict, result.code) == (verdict, code)


def test_the_idioms_are_named():
    text = r"""$\hat{y} = \sigma(w x + b)$ and $L(\hat{y}, y) = (\hat{y} - y)^2$.
    $J = \frac{1}{m} \sum_{i=1}^m L(\hat{y}^{(i)}, y^{(i)})$
    $\frac{\partial J}{\partial \hat{y}} \frac{\partial \hat{y}}{\partial z}
    = 2 (\hat{y} - y) \hat{y} (1 - \hat{y})$"""
    result = last(re.sub(r"\n +", "\n", text))
    assert result.verdict == "proved"
    assert "the argument that the chain rule passes through" in " ".join(result.notes)
    assert "one sample" in " ".join(result.notes)


def test_a_step_says_which_solution_it_loses():
    (step,) = [result for result in derive.check_text("x^2 = 7x => x = 7").results if result.verdict.confirms]
    assert step.code == "loses-solution"
    assert "x = 0" in step.message


def test_settings_are_read_before_the_document():
    assert last(r"$\log 8 = 3$", log_base="10").verdict == "refuted"
    assert last(r"$\log 8 = 3$", log_base="2").verdict == "proved"
    assert last(r"Hence $|x| + 1 = x + 1$.", assumptions=("$x > 0$",)).verdict == "proved"


def test_a_section_keeps_one_layout():
    text = r"""Let $A \in R^{m \times n}$, $B \in R^{m \times n}$ and $x \in R^n$.
$$\frac{\partial Ax}{\partial x} = A$$
$$\frac{\partial Bx}{\partial x} = B^T$$"""
    assert not last(text).verdict.confirms
