import json

import pytest

import derive
from tests.sheets.cases import CASES, filled, signs

SQUARE = "Let $f = (x+1)^2 - 2x$."
SLOPE = r"\frac{df}{dx}"


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "in_sheets" not in case])
def test_a_hole_gets_a_confirmed_textbook_answer(name):
    text, answer = CASES[name]["text"], CASES[name]["answer"]
    sheet = filled(text)
    (hole,) = sheet.holes
    assert hole.steps and all(step.reason for step in hole.steps)
    assert signs(hole.result) <= 1.5 * signs(answer) + 2
    assert [result.claim for result in sheet.results if result.fails(strict=True)] == []
    if hole.result.replace(" ", "") != answer.replace(" ", ""):
        assert derive.check_text(text.replace("?", f"{hole.result} = {answer}")).results[-1].verdict.confirms


def test_the_chain_rule_names_each_intermediate():
    (hole,) = filled(CASES["logistic-weight"]["text"]).holes
    lines = [step.latex for step in hole.steps]
    assert r"\frac{\partial \hat{y}}{\partial z} = \hat{y}(1 - \hat{y})" in lines
    assert lines[-3].endswith(
        r"= \frac{\partial J}{\partial \hat{y}} "
        r"\frac{\partial \hat{y}}{\partial z} \frac{\partial z}{\partial w_1}"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"{SQUARE} Then ${SLOPE} = ?$ and\nso on.\n\nThe end.\n"),
        ("a.md", f"{SQUARE}\r\n$${SLOPE} = ?$$\r\nThe end.\r\n"),
        ("a.md", f"{SQUARE}\n\n1. First ${SLOPE} = ?$.\n2. The end.\n"),
        ("a.md", f"{SQUARE}\n\n> $${SLOPE} = ?$$\n\nThe end.\n"),
        ("a.md", f"{SQUARE}\n\n| a | b |\n|-|-|\n| ${SLOPE} = ?$ | 1 |\n| 2 | 3 |\n\nThe end.\n"),
        ("a.md", f"{SQUARE}\n\n```math\n{SLOPE} = ?\n```\n\nThe end.\n"),
        (
            "a.md",
            "$$\n\\begin{aligned}\nf &= (x+1)^2 - 2x \\\\\n"
            f"{SLOPE} &= ? \\\\\ng &= 1\\end{{aligned}}$$\nThe end.",
        ),
        ("a.tex", f"{SQUARE}\n\\begin{{equation}}\n{SLOPE} = ?\n\\end{{equation}}\nThe end.\n"),
        ("a.txt", "f = (x+1)^2 - 2*x\ndf/dx = ?\nThe end.\n"),
        ("a.rst", f"Let :math:`f = (x+1)^2 - 2x`.\n\n.. math::\n\n   {SLOPE} = ?\n\nThe end.\n"),
    ],
)
def test_only_the_result_and_one_block_are_added(name, text):
    sheet = filled(text, name)
    ((result, block),) = [(placed.result, placed.block) for placed in sheet.placed]
    out = sheet.text
    assert out[: result.start] + "?" + out[result.end : block.start] + out[block.end :] == text
    assert out[result.start : result.end] == "2x"
    assert out[block.end :].strip().lstrip("2. ") == "The end."
    assert out.count("\r\n") in (0, out.count("\n"))
    assert [link.verdict.value for link in sheet.within(block)] == ["proved", "proved"]


def test_a_single_step_gets_no_block():
    assert filled(r"So $\frac{d}{dx} x^3 = ?$.").text == r"So $\frac{d}{dx} x^3 = 3x^2$."


def test_a_second_derivative_shows_each_local_derivative_once():
    text = r"Let $z = wx + b$, $p = e^z$ and $L = p^2$. Then $\frac{\partial^2 L}{\partial b^2} = ?$"
    lefts = [step.left for step in filled(text).holes[0].steps if step.left]
    assert lefts.count(r"\frac{\partial p}{\partial z}") == lefts.count(r"\frac{\partial z}{\partial b}") == 1


def test_a_notebook_stays_valid():
    cell = {"cell_type": "markdown", "metadata": {}, "source": [r"$\frac{d}{dx} \ln x = ?$"]}
    sheet = filled(json.dumps({"cells": [cell], "nbformat": 4}), "a.ipynb")
    assert json.loads(sheet.text)["cells"][0]["source"] == [r"$\frac{d}{dx} \ln x = \frac{1}{x}$"]


def test_a_hole_may_use_an_earlier_one():
    sheet = filled("$$a = \\arg\\min_x (x-3)^2 = ?$$\n\n$$a^2 = ?$$\n")
    assert [hole.result for hole in sheet.holes] == ["3", "9"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"$\frac{\partial J}{\partial w} = ?$", "nothing says how J depends"),
        ("$q = ?$", "nothing defines it"),
        ("$$e^x = -1$$ $$x = ?$$", "no solution"),
        (r"$\arg\max_x x^2 = ?$", "no maximum"),
        (r"$\frac{1}{0} = ?$", "no finite real value"),
        ("$x < ?$", "only a hole after ="),
    ],
)
def test_an_open_hole_is_kept_with_its_cause(text, cause):
    sheet = filled(text)
    assert sheet.text == text
    assert cause in sheet.holes[0].cause


def test_a_range_under_the_operator_counts():
    assert filled(r"$\arg\min_{x \ge 0} (x+1)^2 = ?$").holes[0].result == "0"


def test_both_roots_are_given():
    assert filled("$$x^2 - 5x + 6 = 0$$ $$x = ?$$").holes[0].result == r"2 \text{ or } x = 3"


def test_score_equations_stand_in_for_a_closed_form():
    text = CASES["logistic-hessian"]["text"].replace(r"\nabla_\theta^2 L", r"\arg\min_\theta L")
    (hole,) = filled(text).holes
    assert "no closed form" in hole.result
    assert hole.steps[-1].latex == r"X^\top (p - y) = 0"


def test_github_gets_no_macro_that_it_refuses():
    assert r"\mathrm{diag}" in (text := filled(CASES["jacobian"]["text"]).text)
    assert text.count(r"\operatorname") == 1  # the author's own


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (r"Let $k > 0$. $$e^{-kt} = \frac{1}{2}$$ $$t = ?$$", r"\frac{\ln 2}{k}"),
        ("$$e^{2x + 1} = e^{x - a}$$ $$x = ?$$", "-1 - a"),
        (r"Let $a, b > 0$. $$(a + b - 1)(1 - x) = (b + a) x$$ $$x = ?$$", r"\frac{a + b - 1}{2a + 2b - 1}"),
    ],
)
def test_a_root_has_no_needless_signs(text, result):
    assert filled(text).holes[0].result == result


def test_the_formula_that_was_asked_is_no_answer():
    (hole,) = filled(r"$$F = \frac{2 p r}{p + r} = ?$$").holes
    assert hole.result is None
    assert "nothing gives a value to p, r" in hole.cause


def test_a_variable_is_never_left_beside_its_own_optimum():
    assert filled(r"$\arg\min_x (x - 3)^2 + x^2 = ?$").holes[0].result in (None, "1.5")


def test_a_stated_base_holds_in_a_derivative():
    text = r"All logarithms are base 10. Let $f = \log x$. $$\frac{df}{dx} = ?$$"
    assert filled(text).holes[0].result == r"\frac{1}{x \ln 10}"


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (r"Let $N(t) = e^{-kt}$ with $k > 0$. $$N(T) = \frac{1}{2}$$ $$T = ?$$", r"\frac{\ln 2}{k}"),
        ("Let $f(x) = x^2$. Then $$f(a) = 4$$ $$a = ?$$", r"2 \text{ or } a = -2"),
    ],
)
def test_the_value_of_a_call_is_an_equation_for_its_argument(text, result):
    assert filled(text).holes[0].result == result


def test_a_function_with_no_formula_is_not_inverted():
    (hole,) = filled("Suppose $g(a) = 4$. $$a = ?$$").holes
    assert (hole.result, hole.cause) == (None, "no closed form was found for a")


@pytest.mark.parametrize(
    ("asked", "result"), [(r"\frac{p}{1 - p}", "e^{a-c}"), (r"\log\frac{p}{1 - p}", "a - c")]
)
def test_a_result_is_not_folded_back_into_the_question(asked, result):
    assert (
        filled(rf"Let $p = \frac{{e^{{a-c}}}}{{1 + e^{{a-c}}}}$. $${asked} = ?$$").holes[0].result == result
    )


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (r"For $a > 0$, $c > 0$ and $x > 0$, $$\frac{a}{x^2} = c$$ $$x = ?$$", r"\sqrt{\frac{a}{c}}"),
        (r"For real $x$, $$\frac{4}{x^2} = 1$$ $$x = ?$$", r"2 \text{ or } x = -2"),
    ],
)
def test_a_negative_power_is_turned_over_before_its_root_is_taken(text, result):
    (hole,) = filled(text).holes
    assert hole.result == result
    assert "take reciprocals" in [step.reason for step in hole.steps]


def test_dividing_by_the_reciprocal_of_a_whole_number_is_multiplying():
    (hole,) = filled("For real $d$, $$10^{0.0025d} = 3$$ $$d = ?$$").holes
    assert hole.steps[-2].latex.endswith(r"d = \frac{400 \ln 3}{\ln 10}")
