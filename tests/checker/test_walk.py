"""What a result says, beyond its verdict."""

import json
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
        ("It is false that $(a+b)^2 = a^2 + b^2$.", "given", "denied"),
        ("A common mistake is $(a+b)^2 = a^2 + b^2$.", "unknown", "question"),
        (r"Let $s = a + b$. Again, $s = a + b$.", "given", "restated"),
        (r"Hence $\sqrt{x^2} + 1 = x + 1$.", "unknown", "not-an-identity"),
        (r"So $\sqrt{4x^2} = 2\sqrt{x^2} = 2x$.", "unknown", "unstated-domain"),
        (r"$\frac{\partial L}{\partial w} = x$", "unknown", "undefined-quantity"),
        ("$(a + b = c$", "unknown", "unbalanced-bracket"),
        ("Try `1 + 1 = 3` there.", "unknown", "in-code"),
        ("2 km = 2000 m", "unknown", "unit-conversion"),
        (r"So $\sum_{i=1}^n u_i^3 v_i = u_i + \sum_{i=1}^n v_i^5$.", "unknown", "unbound-index"),
        (r"$$(a+b)^2 = a^2 + b^2 + a b + 7 = a^2 + 2ab + b^2$$", "unknown", "follows-a-fault"),
        ("$x = 2$\n\n# Next\n\n$x + 1 = 4$", "given", "value"),
        ("$y = x^2$\n\n# Next\n\nSo $y + 1 = \\sin x$.", "unknown", "earlier-value"),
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
    _, step, _ = derive.check_text("x^2 = 7x => x = 7").results
    assert (step.verdict, step.code) == ("unknown", "loses-solution")
    assert "x = 0" in step.message


def test_settings_are_read_before_the_document():
    in_another_base = last(r"$\log 8 = 3$", log_base="10")
    assert (in_another_base.verdict, in_another_base.code) == ("unknown", "log-base")
    assert last(r"$\log 8 = 3$", log_base="2").verdict == "proved"
    assert last(r"Hence $|x| + 1 = x + 1$.", assumptions=("$x > 0$",)).verdict == "proved"


def test_a_section_keeps_one_layout():
    text = r"""Let $A \in R^{m \times n}$, $B \in R^{m \times n}$ and $x \in R^n$.
$$\frac{\partial Ax}{\partial x} = A$$
$$\frac{\partial Bx}{\partial x} = B^T$$"""
    assert not last(text).verdict.confirms


# What a verdict rests on


@pytest.mark.parametrize(
    ("paragraphs", "verdict", "uses"),
    [
        (["Let $u = 2x$.", "Let $w = 7$.", "Let $v = u + 1$.", "So $3v = 6x + 3$."], "proved", (1, 5)),
        (["Let $u = 2x$.", "Let $w = 7$.", "So $(u + 1)^2 = 4x^2 - 4x + 1$."], "refuted", (1,)),
        (["Let $k = 2$.", "Now let $k = 3$.", "So $5k = 15$."], "proved", (3,)),
        (["Let $y > 0$.", "Let $x > 0$.", r"So $\sqrt{x^2} + 1 = x + 1$."], "proved", (3,)),
        ([r"Let $A \in R^{n \times n}$.", "Let $A$ be symmetric.", "So $A^T A = A A$."], "proved", (1, 3)),
        ([r"Let $X \sim N(0, 4)$.", "Let $c > 0$.", "So $E[X^2] = 4$."], "proved", (1,)),
        (["Let $c > 0$.", "Solve $2x + 3 = 11$.", "So $2x = 8$."], "proved", (3,)),
        (["Let $a = 2$.", "So $(a + b)^2 = a^2 + 2ab + b^2$."], "proved", ()),
        (["Let $x > 0$.", "# Next", r"So $|x|^2 = x^2$."], "proved", ()),
        (["Let $u = 2x$.", "Let $v = u + 1$."], "given", ()),
        (
            ["Let $m_t = 2 u_t$.", r"Assume $u_t \le c$ for all $t$.", r"So $E[m_t] \le 2 c$."],
            "proved",
            (1, 3),
        ),
    ],
)
def test_uses_are_the_lines_of_the_facts_behind_a_verdict(paragraphs, verdict, uses):
    result = derive.check_text("\n\n".join(paragraphs)).results[-1]
    assert (result.verdict, result.uses) == (verdict, uses)


def test_a_fact_from_the_configuration_has_no_line():
    result = last(r"Hence $|x| + 1 = x + 1$.", assumptions=("$x > 0$",))
    assert (result.verdict, result.uses) == ("proved", ())


def test_json_lists_the_uses(command):
    text = "Let $u = 2x$.\nLet $v = u + 1$.\nSo $v - 1 = 2x$."
    _, out, _ = command("check", "--format", "json", "-e", text)
    assert [result["uses"] for result in json.loads(out)["results"]] == [[], [], [1, 2]]


# The scope of facts

# Each claim is true only under its fact.
NARROWED = {
    "value": ("Let $p = 0$.", "So $3p + 2 = 2$."),
    "domain": ("Assume $x > 0$.", r"So $\sqrt{x^2} + 1 = x + 1$."),
    "condition": ("Suppose $p + q = 1$.", "So $(p + q)^2 = p + q$."),
    "property": (r"Let $A \in R^{n \times n}$ be symmetric.", "So $A^T A = A A$."),
    "independence": ("Let $X$ and $Y$ be independent random variables.", "So $E[XY] = E[X] E[Y]$."),
}
# The claim stands once inside the fact's scope, and once after it. A bar stands for a blank line.
SCOPES = {
    "section.md": "# One|FACT|Some words.|## Within|INSIDE|# Two|AFTER",
    "example.md": "# One|## Example 1|FACT|INSIDE|## Discussion|AFTER",
    "run-in-example.md": "**Example 1.** FACT|INSIDE|**Example 2.** Here is another.|AFTER",
    "proof.md": "**Theorem 1.** FACT Then all is well.|*Proof.* We begin.|INSIDE ∎|AFTER",
    "section.tex": r"\section{One}|FACT|\subsection{Within}|INSIDE|\section{Two}|AFTER",
    "example.tex": r"\begin{example}|FACT|INSIDE|\end{example}|AFTER",
    "solution.tex": r"\begin{exercise}|FACT|\end{exercise}|\begin{solution}|INSIDE|\end{solution}|AFTER",
    "theorem.tex": r"\begin{theorem}|FACT|\end{theorem}|\begin{proof}|INSIDE|\end{proof}|AFTER",
    "proof.tex": r"\begin{proof}|FACT|INSIDE|\end{proof}|AFTER",
}


def checked(path, text):
    path.write_text(text.replace("|", "\n\n"), "utf-8")
    return derive.check(path).results


@pytest.mark.parametrize("kind", NARROWED)
@pytest.mark.parametrize("name", SCOPES)
def test_a_fact_that_narrows_confirms_only_in_its_scope(name, kind, tmp_path):
    fact, claim = NARROWED[kind]
    text = SCOPES[name].replace("FACT", fact)
    inside = checked(tmp_path / name, text.replace("INSIDE", claim))[-1]
    after = checked(tmp_path / name, text.replace("AFTER", claim))[-1]
    assert inside.verdict.confirms
    assert not after.verdict.confirms


def test_a_zero_past_its_scope_confirms_nothing_whatever_the_other_numbers_are():
    assert not last("# One\n\nLet $p = 0$.\n\n# Two\n\nSo $12p + 13 = 13$.").verdict.confirms


@pytest.mark.parametrize("name", SCOPES)
def test_a_formula_confirms_past_its_scope(name, tmp_path):
    text = SCOPES[name].replace("FACT", r"Let $h = \tanh(w x)$.")
    after = checked(
        tmp_path / name, text.replace("AFTER", r"So $\frac{\partial h}{\partial w} = (1 - h^2) x$.")
    )
    assert after[-1].verdict == "proved"


@pytest.mark.parametrize("name", SCOPES)
def test_matrices_are_not_taken_for_numbers_past_their_scope(name, tmp_path):
    text = SCOPES[name].replace("FACT", r"Let $A, B \in R^{n \times n}$.")
    assert not checked(tmp_path / name, text.replace("AFTER", "So $AB = BA$."))[-1].verdict.confirms


def test_an_outer_fact_comes_back_when_an_example_closes(tmp_path):
    text = r"Let $k = 2$.|\begin{example}|Let $k = 3$.|So $k + 1 = 4$.|\end{example}|So $k + 1 = 3$."
    *_, inside, after = checked(tmp_path / "notes.tex", text)
    assert (inside.verdict, inside.uses) == ("proved", (5,))
    assert (after.verdict, after.uses) == ("proved", (1,))
