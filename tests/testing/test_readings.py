"""Notations that could be read in more than one way."""

import numpy as np
import pytest
from scipy import special, stats

from derive.testing import FormulaError, assert_agrees
from tests.benchmarks.agreement import outcome
from tests.testing.profiles import few_examples  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_examples")

X = r"$x \in R^n$. "
BRANCHES = r"\begin{cases} t & t > 0 \\ t/4 & \text{otherwise} \end{cases}"
LEAKY = rf"$f(t) = {BRANCHES}$. "
HUBER = r"$h(r) = \begin{cases} r^2/2 & |r| \le 1 \\ |r| - 1/2 & \text{otherwise} \end{cases}$. "
BALL = r"$f(v) = \begin{cases} v & \|v\| \le 1 \\ v/\|v\| & \text{otherwise} \end{cases}$. "


def leaky(t):
    return np.where(t > 0, t, t / 4)


READINGS = {
    "cases on a vector": (X + LEAKY + "$f(x)$", lambda x: leaky(x)),
    "cases on a matrix": (r"$A \in R^{m \times n}$. " + LEAKY + "$f(A)$", lambda A: leaky(A)),
    "slope of cases": (X + LEAKY + "$f'(x)$", lambda x: np.where(x > 0, 1, 0.25)),
    "cases of a declared vector": (rf"$t \in R^n$. $y = {BRANCHES}$", leaky),
    "bars in cases": (X + HUBER + "$h(x)$", lambda x: special.huber(1, x)),
    "bars on a number": (X + r"$f(t) = \frac{t}{1 + |t|}$. $f(x)$", lambda x: x / (1 + abs(x))),
    "cases on a norm": (X + BALL + "$f(x)$", lambda x: x / max(1, np.linalg.norm(x))),
    "simplex": (r"$p, q \in \Delta_n$. $\sum_{i=1}^n p_i \log(p_i/q_i)$", lambda p, q: stats.entropy(p, q)),
    "simplex, bare sum": (r"$p, q \in \Delta^n$. $\sum_i (p_i + q_i)$", lambda p, q: len(p) / len(q) + 1),
    "simplex from 0": (r"$p \in \Delta^n$. $\sum_{k=0}^n k p_k$", lambda p: np.arange(len(p)) @ p),
    "four from 0": (r"$a \in R^4$. $\sum_{k=0}^3 a_k t^k$", lambda a, t: np.polyval(a[::-1], t)),
    "entry 0 as well": (X + r"$\sum_{k=0}^n k x_k$", lambda x: np.arange(len(x)) @ x),
    "running sum from 0": (X + r"$s_i = \sum_{k=0}^i x_k$", lambda x: np.cumsum(x)),
    "differences from 0": (X + r"$\sum_{k=0}^{n-2} |x_{k+1} - x_k|$", lambda x: abs(np.diff(x)).sum()),
    "gradient from 0": (X + r"$L = \sum_{j=0}^{n-1} j x_j$. $\nabla_x L$", lambda x: np.arange(len(x))),
    "condition from 0": (r"$p \in [0,1]^n$, $\sum_{i=0}^{n-1} p_i = 1$. $\|p\|_1$", lambda p: 1),
    "matrix of entries": (
        X + r"$A \in R^{m \times n}$, $B_{ij} = A_{ij}^2$. $Bx$",
        lambda A, x: A**2 @ x,
    ),
    "class index": (X + r"$c \in \{1, \dots, n\}$. $x_c$", lambda x, c: x[c - 1]),
    "one step": (
        r"$m_t, g_t \in R^d$, $\beta > 0$. $m_t = \beta m_{t-1} + g_t$",
        lambda m_prev, g_t, beta: beta * m_prev + g_t,
    ),
    "index as a label": ("$r_w - r_l$", lambda r_w, r_l: r_w - r_l),
    "positive part": (X + "$[x]_+$", lambda x: np.maximum(x, 0)),
    "raised plus": ("$(1 - x)^+$", lambda x: max(1 - x, 0)),
    "clip": (X + r"$\operatorname{clip}(x, -1, 2)$", lambda x: np.clip(x, -1, 2)),
    "narrow members": (
        r"$p_1 \in (0, 0.01)$, $0 < p_2 < 0.01$, $p_3 \in [10, 20]$. $|p_1| + |p_2| + |p_3|$",
        lambda p_1, p_2, p_3: p_1 + p_2 + p_3,
    ),
    "whole member": (r"$n_1 \in \mathbb{N}$. $n_1 + n_2$", lambda n_1, n_2: len(range(n_1)) + n_2),
    "box": (r"$b > 0$, $x \in [0, b]^n$. $y_i = |x_i - b|$", lambda x, b: b - x),
    "free index from 0": (X + r"$y_i = i x_i$, $i = 0, \dots, n-1$", lambda x: np.arange(len(x)) * x),
    "simplices by entry": (r"$p, q \in \Delta^K$. $m_k = p_k + q_k/K$", lambda p, q: p + q / len(q)),
    "index of the result alone": (r"$y_k = k t$ for $k = 0, \dots, n$", lambda t, n: np.arange(n + 1) * t),
    "shared interval": (r"$x, y \in [a, b]$. $|x - a| + |y - b|$", lambda x, y, a, b: x - a + b - y),
}


@pytest.mark.parametrize(("notes", "function"), READINGS.values(), ids=READINGS)
def test_the_meant_code_agrees(notes, function):
    assert_agrees(function, notes)


@pytest.mark.parametrize(
    ("notes", "function"),
    [
        (X + LEAKY + "$f(x)$", lambda x: x if all(x > 0) else x / 4),
        (X + r"$\sum_{k=0}^{n-1} k x_k$", lambda x: np.arange(1, len(x) + 1) @ x),
        (r"$w_1, w_2 \in (0,1)$. $w_1 + w_2 + |w_3|$", lambda w_1, w_2, w_3: w_1 + w_2 + w_3),
    ],
)
def test_another_reading_is_wrong(notes, function):
    assert outcome(function, notes) == "wrong"


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        (X + r"$\sum_{k=0}^{n-1} x_k - \sum_{k=1}^n x_k$", "past the end"),
        (X + r"$\sum_{k=0}^{n-1} (x_{k+1} - x_k)$", "past the end"),
        (X + r"$\sum_{k=1}^n (x_{k+1} - x_k)$", "past the end"),
        (X + r"$y = \begin{cases} 0 & x \ge 0 \\ 1 & \text{otherwise} \end{cases}$", "told apart"),
        (X + "$(x x^T)^+$", "not defined"),
    ],
)
def test_what_is_unclear_is_refused(notes, cause):
    with pytest.raises(FormulaError, match=cause):
        assert_agrees(lambda x: 0, notes)
