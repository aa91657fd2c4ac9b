"""`--fix` and `--diff` with the real checker."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from derive import check
from derive.checker.spelling import flaws

SLIP, RIGHT = "$(a+b)^2 = a^2 - 2ab + b^2$", "$(a+b)^2 = a^2 + 2ab + b^2$"
MACROS = r"$\newcommand{\p}{\alpha} \newcommand{\q}{\beta} \newcommand{\sq}[1]{{#1}^2}$" + "\n\n"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


# Each is a note in which ⟦wrong¦right⟧ marks the edit.
@pytest.mark.parametrize(
    "note",
    [
        "1,200 + 2,300 = ⟦3,600¦3,500⟧",
        "so d/dx (x^2 * y^3) = ⟦x¦2x⟧ * y^3 and *this* is prose",
        r"$(a+b)^2 = ⟦2¦⟧a^2 + 2ab + b^2$",
        r"$\frac13 + \frac13 = ⟦3¦2⟧/3$",
        r"Let $A, B \in \mathbb{R}^{n \times n}$. So $(A B)^{\mathsf T} = B⟦¦^{\mathsf T}⟧ A^{\mathsf T}$.",
        r"So $\frac{1}{n^2} (n s^2) = \frac{s⟦¦^2⟧}{n}$.",
        r"So $1 - \frac{1}{1+e^{-t}} = \frac{e^{-t}}{1+e^{-t}} = \frac{1}{1+e^{⟦-¦⟧t}}$.",
        r"So $\frac{3}{c^2} - (\frac{1}{c})^2 = \frac{3}{c^2} - \frac{1}{c⟦¦^2⟧} = \frac{2}{c^2}$.",
        "d/dx x^3 = ⟦2x¦3x^2⟧",
        r"So $\frac{e^u}{e^u + e^v} = \frac{1}{1 + e^{⟦u - v¦v - u⟧}}$.",
        r"So $1 - q^2 - (1-q)^2 = 2q - ⟦¦2⟧q^2 = 2q(1-q)$.",
        r"So $r^m \cdot r^2 + r = r^{m + ⟦1¦2⟧} + r$.",
        r"So $\frac{9}{30} + \frac{3}{10} = 0.3 + ⟦0.1¦0.3⟧ = 0.6$.",
        "So 7 + 4 = ⟦21¦11⟧.",
        r"$\frac{d}{dt}(t^3 + t) = 3t^2 + ⟦t¦1⟧$",
        r"$2 \times 10^{5} \cdot 4 \times 10^{2} = 8 \times 10^{⟦10¦7⟧}$",
        r"$\frac{1}{6} + \frac{1}{3} = \frac{1}{⟦9¦2⟧}$",
        r"$u - cu^2 = u(1 - cu⟦^2¦⟧)$",
        r"$t(1 - kt) = t - kt⟦¦^2⟧$",
        r"$(t+5)^2 = t^2 + ⟦5¦10⟧t + 25$",
        r"$(p+q)^2 = p^2 + 2pq + ⟦p¦q⟧^2$",
        r"So $\frac{(n+4)!}{(n+3)! \, m} = \frac{n+⟦5¦4⟧}{m}$.",
        "d/dt t⁵ = 5t⟦⁵¦⁴⟧",
        "(a − b)² = a² ⟦+¦−⟧ 2ab + b²",
        "(a + b)² = a² + 2ab + b⟦¦²⟧",
        r"$2x + 1 = 7 \implies x = ⟦4¦3⟧$",
        r"$(a+b)^2 = a^2 ⟦-¦+⟧ 2ab + b^2 = a^2 + b^2 + 2ab$",
        r"$a^2 - 2ab + b^2 = (a ⟦+¦-⟧ b)^2$",
        r"$a^2 + 2ab + b^2 = \left( a+b \right)⟦¦^2⟧$",
        r"$(a+b)(a-b) = ⟦- ¦⟧a^2 - b^2$",
        r"$x^4 \cdot x^6 y = x^⟦9¦{10}⟧ y$",
        r"So $\frac{d}{dx} (x^3 + \sin x) = 3x^2 + ⟦\sin¦\cos⟧ x$.",
        r"So $\dfrac{a}{b} \cdot \dfrac{c+1}{a} = \dfrac⟦{b}{c+1}¦{c+1}{b}⟧$.",
        r"So $\frac{1 - 2b + b^2}{a+1} = \frac{⟦1-b¦(1-b)^2⟧}{a+1}$.",
        r"So $\frac{b b b}{b c} + 1 = \frac⟦ b¦ {b^2}⟧ c + 1$.",
        MACROS + r"So $\p (\p + 5\q) + 1 = \p^2 + 5⟦¦ \p⟧\q + 1$.",
        MACROS + r"So $\p^2 + 2\p\q + \q^2 = \sq{\p ⟦-¦+⟧ \q}$.",
        "> $$\\begin{aligned} (a+b)^3 &= a^3 + 3a^2b \\\\\n> &\\quad + ⟦¦3⟧ab^2 + b^3 \\end{aligned}$$",
        r"$\begin{pmatrix} 1 \\ 2 \end{pmatrix} \cdot 3 = \begin{pmatrix} 3 \\ ⟦7¦6⟧ \end{pmatrix}$",
    ],
)
def test_an_edit_keeps_the_authors_writing(write, command, note):
    before, wrong, right, after = note.replace("⟦", "¦").replace("⟧", "¦").split("¦")
    path = write("a.md", before + wrong + after)
    assert command("check", "--fix")[0] == 0
    assert path.read_text(encoding="utf-8") == before + right + after


@pytest.mark.parametrize(
    "note",
    [
        # The slip is in the middle member, whose own link is not refuted.
        r"So $E[u^2 - 2uE[u] + E[u]^2] = E[u^2] - E[u]^2 + E[u]^2 = E[u^2] - E[u]^2$.",
        r"$\sqrt{\frac{0.16}{10}} = 0.04$",  # the working lacks a zero
        "So 6 * 2 = 8.",
        r"So $m = \frac{1}{k} \sum_{i=1}^N (u_i + k) = \frac{1}{N} (\sum_{i=1}^N u_i + N k)$.",
        r"So $\frac{0.42}{0.7 - 0.3} = 0.42$.",
        "So 2 * 6 + 3 = 14 = 15.",  # it would only copy the next member
        r"So $(A x)^T y = x A^T y$.",  # the shapes are guessed
        "12 = 3 × 5",
        r"$2 \cdot 9 = 7 + 12 = 18$",  # either number would do
        r"$v = w + a(0 + w) = (1 - a) w$",  # either side may hold the slip
        "mean = 0.2137 + 0.4411 + 0.3529 = 0.3359",  # the working lacks its division
        r"So $e^x \le 1 + x$.",
        r"$(a+b)^2 = a^2 - 2ab + b^2 = (a-b)^2$",  # the slip is carried on
    ],
)
def test_a_doubtful_repair_stays_a_suggestion(write, command, note):
    path = write("a.md", note)
    status, output, _ = command("check", "--fix")
    assert (status, path.read_text(encoding="utf-8")) == (1, note) and "did you mean" in output


@pytest.mark.parametrize(
    "note",
    [
        r"$$\begin{aligned} p_{t+1} &= p_t + u_t h \\ p_{t+1}^r &= p_t^r \end{aligned}$$",
        r"Let $z = w u + b$. So $\frac{\partial}{\partial w} \sin z = \cos(z) x$.",
        r"Let $z = w u + b$. So $\frac{d}{dw} z^3 = 3z^2 \frac{dz}{dw} = 3z^2 x$.",
    ],
)
def test_nothing_is_written_that_only_a_definition_suggests(write, command, note):
    path = write("a.md", note)
    command("check", "--fix")
    assert path.read_text() == note


@pytest.mark.parametrize(
    ("between", "is_fixed"),
    [("", True), ("Words.\n\n" * 20, False), ("So $h(2) = 10$.\n\n" + "Words.\n\n" * 20, True)],
)
def test_a_far_definition_must_be_borne_out(write, command, between, is_fixed):
    note = f"Let $h(t) = t^3 + t$.\n\n{between}Then $h'(t) = 3t^2 - 1$."
    path = write("a.md", note)
    assert not check(path).ok
    command("check", "--fix")
    assert path.read_text() == (note.replace("-", "+") if is_fixed else note)


def test_a_slip_in_a_definition_is_not_spread(write, command):
    note = "Let $v = a - 2b$.\n\nHence $(v + c)^2 = (a + 2b + c)^2$."
    path = write("a.md", note)
    assert (command("check", "--fix")[0], path.read_text()) == (1, note)


def test_a_power_and_its_coefficient_are_mended_together(command):
    assert "did you mean 3x^2?" in command("check", "-e", "d/dx x^3 = 2x")[1]


@pytest.mark.parametrize("note", ["d/dx sin(2x) = 3 cos(3x)", "8 = 5 - 3"])
def test_no_patch_rewrites_the_question(write, command, note):
    write("a.md", note)
    assert command("check", "--diff")[:2] == (1, "")
    assert "fixes" not in json.loads(command("check", "--format", "sarif")[1])["runs"][0]["results"][0]


def test_a_percentage_is_not_scaled_twice(command):
    assert "did you mean 90?" in command("check", "-e", "45/50 × 100 = 80%")[1]


def test_a_harmful_edit_does_not_cost_a_safe_one(write, command):
    carried = "# One\n\n$(x+y)^2 = x^2 - 2xy + y^2 = (x-y)^2$\n\n# Two\n\nSo "
    path = write("a.md", carried + SLIP)
    command("check", "--fix")
    assert path.read_text() == carried + RIGHT


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac\sqrt{a}{b}",
        r"\frac{a}\sqrt b",
        "x^10",
        "x^-1",
        "x^2^3",
        "x_i^2_j",
        "a + -b",
        r"{\left(}\right)",
    ],
)
def test_flawed_latex(latex):
    assert flaws(latex, typed=False)
    assert not flaws(r"\frac12 x_i^{10} + \sqrt[3]{-b} \left\{ \frac{a}{b} \right\}", typed=False)


def test_macros_of_another_file_are_known_when_the_edit_is_tried(write, command):
    write("signs.tex", r"\newcommand{\p}{\alpha}")
    text = r"\documentclass{book}\input{signs}\begin{document}$(\p+b)^2 = \p^2 - 2\p b + b^2$\end{document}"
    path = write("main.tex", text)
    command("check", "--fix", "main.tex")
    assert path.read_text() == text.replace("-", "+")


def notebook(*lines):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": lines}], "nbformat": 4}, indent=1) + "\n"


def test_a_notebook_is_quoted_as_typed_and_keeps_its_layout(write, command):
    lines = ["Voilà\n", r"$$\frac{d}{dx} (x^3 + \sin x)" + "\n", r"= 3x^2 + \sin x$$"]
    path = write("a.ipynb", notebook(*lines))
    assert "3 | = 3x^2 + \\sin x$$\n  | ^        ---- did you mean \\cos?" in command("check")[1]
    (result,) = json.loads(command("check", "--format", "json")[1])["results"]
    assert result["claim"] == r"\frac{d}{dx} (x^3 + \sin x) = 3x^2 + \sin x"
    command("check", "--fix")
    assert path.read_text() == notebook(*lines[:2], lines[2].replace("sin", "cos"))


def test_a_search_does_not_edit_through_a_link_that_leads_out(write, command):
    outside, inside = write("outside.md", SLIP), write("project/z.md", SLIP)
    inside.with_name("in.md").symlink_to(inside)
    inside.with_name("out.md").symlink_to(outside)
    status, _, errors = command("check", "--fix", "project")
    assert (status, outside.read_text(), inside.read_text()) == (2, SLIP, RIGHT) and "leads out" in errors
    assert (command("check", "--fix", "project/out.md")[0], outside.read_text()) == (0, RIGHT)


@pytest.mark.parametrize("baseline", ["broken.json", "missing.json"])
def test_nothing_is_edited_with_a_broken_baseline(write, command, baseline):
    path, _ = write("a.md", SLIP), write("broken.json", "{")
    assert (command("check", "--fix", "--baseline", baseline)[0], path.read_text()) == (2, SLIP)


def test_what_the_baseline_holds_is_not_edited(write, command):
    path = write("a.md", SLIP)
    command("check", "--write-baseline", "--baseline", "old.json")
    assert (command("check", "--fix", "--baseline", "old.json")[0], path.read_text()) == (0, SLIP)


def derive(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "derive", *arguments], **options)


@needs_git
@pytest.mark.parametrize("in_repository", [True, False])
def test_git_applies_the_diff(write, tmp_path, in_repository):
    saved = {
        "mark.md": lambda link: f"\ufeff{link}\n".encode(),
        "windows.md": lambda link: f"One\r\n\r\n{link}\r\n".encode(),
        "wide.md": lambda link: f"\ufeff{link}\n\nend\n".encode("utf-16-le"),
        "latin.md": lambda link: f"café\n\n{link}".encode("latin-1"),
        'deep/a "b"\tc.md': str.encode,
        "deep/é d.md": str.encode,
    }
    paths = {write(f"sub/{name}", content(SLIP)): content(RIGHT) for name, content in saved.items()}
    if in_repository:
        subprocess.run(["git", "init", "-q"], check=True)
    patch = derive("check", "--diff", "--encoding", "latin1", "-j1", cwd="sub", capture_output=True).stdout
    subprocess.run(["git", "apply"], input=patch, cwd="sub", check=True)
    assert {path: path.read_bytes() for path in paths} == paths


@needs_git
def test_a_diff_of_another_folder_applies_there(write, tmp_path):
    paths = write("there/a.md", SLIP), write("there/deep/b.md", SLIP)
    write("here/c.md")
    patch = derive("check", "--diff", tmp_path / "there", cwd="here", capture_output=True).stdout
    subprocess.run(["git", "apply"], input=patch, cwd="there", check=True)
    assert [path.read_text() for path in paths] == [RIGHT, RIGHT]


def test_a_file_with_no_diff_does_not_cost_the_others_theirs(write, command):
    # Two byte pairs stand for this character, and saving it would write the other.
    write("a.md", b"\x87\x90\n\n" + SLIP.encode()), write("b.md", SLIP)
    status, output, errors = command("check", "--diff", "--encoding", "cp932")
    assert status == 2 and "a.md: no diff" in errors and "+++ b/b.md" in output and "a.md" not in output


@pytest.mark.parametrize(("codec", "named"), [("utf-16-be", "utf-8"), ("utf-8", "latin1")])
def test_a_byte_order_mark_is_kept(write, command, codec, named):
    path = write("a.md", f"\ufeff{SLIP}".encode(codec))
    command("check", "--fix", "--encoding", named)
    assert path.read_bytes() == f"\ufeff{RIGHT}".encode(codec)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_a_diff_on_a_terminal_holds_no_escape_of_the_file(write):
    write("a\x1b[1m.md", f"\x1b[2J\n\n{SLIP}\n")
    screen, terminal = os.openpty()
    derive("check", "--diff", stdout=terminal, env={**os.environ, "NO_COLOR": "1"})
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"\x1b" not in shown and rb"\x1b[2J" in shown


def test_annotations_are_utf8_in_any_locale(write):
    write("é.md", SLIP)
    run = derive(
        "check", "--format", "github", capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    assert "file=é.md," in run.stdout.decode()


@pytest.mark.parametrize(
    ("line", "plain"),
    [("2*7 + 3*5 = 14 + 14", "15"), (r"$\frac{1}{3} + \frac{1}{4} = \frac{2}{7}$", r"\frac{7}{12}")],
)
def test_the_right_side_is_searched_before_the_left(write, line, plain):
    (result,) = check(write("a.md", line)).results
    assert result.suggestion == plain and result.edit.span.start > result.sign.start


@pytest.mark.parametrize(
    "layout",
    [
        "+-----------------------+---+\n| :math:`2 \\cdot 4 = @` | x |\n+-----------------------+---+\n",
        "=====================  =\na                      b\n\n"
        ":math:`2 \\cdot 4 = @`  x\n=====================  =\n",
        ":math:`2 \\cdot 4 = @`\n---------------------\n",
    ],
)
def test_an_edit_keeps_drawn_columns(write, command, layout):
    same, wider = layout.replace("@", "6"), layout.replace("@", "8").replace("2", "3")
    after = "\nSo 2.5 * 4 = @.\n"
    paths = write("a.rst", same), write("b.rst", wider + after.replace("@", "1"))
    command("check", "--fix")
    assert [path.read_text() for path in paths] == [
        layout.replace("@", "8"),
        wider + after.replace("@", "10"),
    ]


def test_an_abbreviation_is_not_spelt_out(write, command):
    path = write(
        "a.md", r"So $\frac{\int_0^1 t^{a+1} (1-t)^b dt}{B(a+1,b+1)} = \frac{B(a+3,b+1)}{B(a+1,b+1)}$."
    )
    assert check(path).results[0].verdict.refutes
    command("check", "--fix")
    assert "Gamma" not in path.read_text()


def test_a_matrix_that_may_be_symmetric_is_not_transposed(write, command):
    note = "Let $M = P S Q^T$. So $M^T M = (P S Q^T)^T (P S Q^T) = Q S P^T P S Q^T$."
    path = write("a.md", note)
    command("check", "--fix")
    assert path.read_text() == note
