"""A file is read as the same text in a string is, and the words of its other formulas stay out."""

import json

import numpy as np
import pytest
from hypothesis import Phase
from scipy import special

from derive.testing import Disagreement, FormulaError, assert_agrees
from tests.testing.profiles import profile

V = r"Let $x \in \mathbb{R}^n$. "
M = r"Let $x \in \mathbb{R}^{B \times d}$. "
P = "\n\n$$p = \\mathrm{softmax}(x) \\label{p}$$\n\n"
Q = "\n\n$$q = \\mathrm{softmax}(x) \\label{q}$$\n\n"
DOWN, ACROSS = (lambda x: special.softmax(x, 0)), (lambda x: special.softmax(x, 1))


@pytest.fixture(autouse=True)
def few_points():
    with profile(max_examples=10, phases=[Phase.generate]):
        yield


def tells_apart(notes, right, wrong, label=None):
    assert_agrees(right, notes, label=label, stability=False)
    with pytest.raises(Disagreement, match=r"^wrong"):
        assert_agrees(wrong, notes, label=label)


CASES = {
    "words after": (M + r"$\mathrm{softmax}(x)$ over the first axis.", None, DOWN, ACROSS),
    "words after a label": (M + P + "where the softmax is along dim=0.", "p", DOWN, ACROSS),
    "a value after a label": ("$$y = a x \\label{y}$$\n\nHere $a = 2$.", "y", lambda x: 2 * x, lambda x: x),
    "a mean after a label": (
        M + "\n\n$$L = \\sum_{j=1}^d x_j^2 \\label{L}$$\n\naveraged over the batch.",
        "L",
        lambda x: (x * x).sum(1).mean(),
        lambda x: (x * x).sum(1),
    ),
    "an indicator": (r"$y = \mathbf{1}_{x > 0} x$", None, lambda x: max(x, 0), abs),
    "a recurrence": (V + "$h_0 = 0$, $h_t = h_{t-1} + x_t$", None, lambda x: x.cumsum(), lambda x: x),
    "worded cases": ("$y = x$ if $x > 0$, and $0$ otherwise.", None, lambda x: max(x, 0), abs),
    "an order": (V + "In ascending order, $y_i = x_{(i)}$", None, lambda x: np.sort(x), lambda x: x),
    "the words of the one before": (M + P + "over the first axis." + Q, "q", ACROSS, DOWN),
    "the words of the last but one": (M + P + "over the first axis." + Q, None, ACROSS, DOWN),
    "the words of the next": (M + P + "Over the first axis," + Q, "p", ACROSS, DOWN),
    "another section": (f"# A\n\n{M}The softmax is along dim=0.{P}# B\n\n{M}{Q}", "q", ACROSS, DOWN),
    "an introduction": (f"{M}The softmax is along dim=0.\n\n# A{P}# B{Q}", "q", DOWN, ACROSS),
    "an exception": (f"{M}The softmax is along dim=0.\n\n# A{P}# B{Q}along dim=1.", "q", ACROSS, DOWN),
    "a definition": (
        f"# A\n\n{M}{P}over the first axis.\n\n# B\n\n$$y = 2p \\label{{y}}$$",
        "y",
        lambda x: 2 * DOWN(x),
        lambda x: 2 * ACROSS(x),
    ),
    "another's argument": (M + r"$u = \mathrm{softmax}(x, dim=0)$." + Q, "q", ACROSS, DOWN),
    "another's unread set": (f"# A\n\n$z \\in S$, $u = \\foo z$.\n\n# B\n\n{M}{Q}", None, ACROSS, DOWN),
    "a later range": ("$$y = |x| \\label{y}$$\n\nLet $x > 0$. $z = 2x$.", "y", lambda x: abs(x), lambda x: x),
    "a comment": (M + P + "<!-- over the first axis -->", "p", ACROSS, DOWN),
}


@pytest.mark.parametrize(("text", "label", "right", "wrong"), CASES.values(), ids=CASES)
def test_a_file_and_a_string_are_read_alike(tmp_path, text, label, right, wrong):
    (path := tmp_path / "notes.md").write_text(text, encoding="utf-8")
    tells_apart(path, right, wrong, label)
    tells_apart(text, right, wrong, label)


CELLS = ["$x$ of shape $(B, d)$.", P + "over the *first* axis."]
FORMATS = {
    "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": cell} for cell in CELLS]}),
    "a.tex": r"""\documentclass{article}
\newcommand{\sm}{\mathrm{softmax}}
\begin{document}
Take $x$ of shape $(B, d)$.
\begin{equation} p = \sm(x) \label{p} \end{equation}
% over the last axis
over the \emph{first} axis.
\end{document}""",
    "a.rst": "Let :math:`x \\in R^{B \\times d}`.\n\n.. math::\n   :label: p\n\n"
    "   p = \\mathrm{softmax}(x)\n\nover the first axis.\n",
}


@pytest.mark.parametrize("name", FORMATS)
def test_in_any_format(tmp_path, name):
    (path := tmp_path / name).write_text(FORMATS[name], encoding="utf-8")
    tells_apart(path, DOWN, ACROSS, "p")


@pytest.mark.parametrize("label", ["p", "q"])
def test_words_between_two_formulas_leave_the_axis_open(label):
    with pytest.raises(FormulaError, match="cannot tell the axis"):
        assert_agrees(ACROSS, M + P + "The softmax is over the first axis." + Q, label=label)
