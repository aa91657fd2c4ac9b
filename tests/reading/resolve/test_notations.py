"""Whole passages in the notations that authors use: the last link holds, and a slip in it does not pass."""

import pytest

import derive

LAYER = r"Let $W \in \mathbb{R}^{m \times n}$, $x \in \mathbb{R}^n$ and $y \in \mathbb{R}^m$. "
FIT = LAYER + r"Put $z = Wx$, $a = \sigma(z)$ and $L = \frac12 \|a - y\|^2$."

# (what comes before, the left side, the right side, the right side with a slip)
PASSAGES = {
    "primes": ("", "(y - Xb)'(y - Xb)", "y'y - 2b'X'y + b'X'Xb", "y'y - b'X'y + b'X'Xb"),
    "arrows": ("", r"\nabla_{\vec{w}} (\vec{w}\cdot\vec{x} + b)", r"\vec{x}", r"2\vec{x}"),
    "order": ("", "(AB)^T", "B^T A^T", "A^T B^T"),
    "slope of each entry": (
        FIT,
        r"\frac{\partial L}{\partial z}",
        r"(a - y) \odot \sigma'(z)",
        r"(a + y) \odot \sigma'(z)",
    ),
    "outer product": (
        LAYER + r"Put $L = \frac12\|Wx - y\|^2$.",
        r"\frac{\partial L}{\partial W}",
        "(Wx - y) x^T",
        "x (Wx - y)^T",
    ),
    "observed data": (
        r"The model is $y = X\beta + \varepsilon$. Put $R(\beta) = (y - X\beta)^T (y - X\beta)$.",
        r"\nabla_\beta R(\beta)",
        r"-2 X^T y + 2 X^T X \beta",
        "0",
    ),
    "counting from 0": (
        r"Let $\theta, x \in \mathbb{R}^{n+1}$.",
        r"\theta^T x",
        r"\sum_{j=0}^n \theta_j x_j",
        r"\sum_{j=1}^n \theta_j x_j",
    ),
    "n entries from 0": (
        r"Let $w, x \in \mathbb{R}^n$.",
        "w^T x",
        r"\sum_{j=0}^{n-1} w_j x_j",
        r"\sum_{j=0}^{n-2} w_j x_j",
    ),
    "n entries are not n + 1": (
        r"Let $w, x \in \mathbb{R}^n$.",
        "w^T x",
        r"\sum_{j=0}^{n-1} w_{j+1} x_{j+1}",
        r"\sum_{j=0}^n w_j x_j",
    ),
    "cases on each entry": (
        r"Let $x \in \mathbb{R}^n$ and $f(t) = \begin{cases} t & t > 0 \\ 0 & t \le 0 \end{cases}$.",
        "f(x) - f(-x)",
        "x",
        "f(x)",
    ),
    "positive part": ("", "(x)_+ - (-x)_+", "x", "|x|"),
    "several numbers": (
        "Let $f(x, y) = x^2 y + y^3$.",
        r"\nabla f(x, y)",
        r"\begin{bmatrix} 2xy \\ x^2 + 3y^2 \end{bmatrix}",
        r"\begin{bmatrix} 2xy \\ x^2 - 3y^2 \end{bmatrix}",
    ),
    "blocks": (
        r"Let $B \in \mathbb{R}^{n \times m}$.",
        r"\begin{bmatrix} I & B \\ 0 & I \end{bmatrix}^{-1}",
        r"\begin{bmatrix} I & -B \\ 0 & I \end{bmatrix}",
        r"\begin{bmatrix} I & B \\ 0 & I \end{bmatrix}",
    ),
    "by an inverse": (
        r"Let $A \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}^n$.",
        r"\frac{\partial}{\partial A^{-1}} x^T A^{-1} x",
        "x x^T",
        "2 x x^T",
    ),
    "described ones": (
        r"Let $x \in \mathbb{R}^n$, and let $\mathbf{1}$ be the column of $n$ ones.",
        r"\mathbf{1}^T x",
        r"\sum_{i=1}^n x_i",
        r"\sum_{i=1}^n x_i^2",
    ),
}


def is_confirmed(before, left, right):
    return derive.check_text(f"{before}\n$${left} = {right}$$\n").results[-1].verdict in ("proved", "tested")


@pytest.mark.parametrize(("before", "left", "right", "slip"), PASSAGES.values(), ids=PASSAGES)
def test_the_right_line_is_confirmed_and_the_slip_is_not(before, left, right, slip):
    assert is_confirmed(before, left, right)
    assert not is_confirmed(before, left, slip)
