"""Notation that formulas borrow from code, and what their words add, in NumPy."""

import numpy as np
import pytest

from derive.testing import Disagreement, FormulaError, assert_agrees
from tests.testing.profiles import one_example  # noqa: F401

pytestmark = pytest.mark.usefixtures("one_example")

V = r"$x \in R^n$. "
M = r"$x \in R^{B \times d}$. "
X = r"$x \in R^{B \times T \times d}$. "
SIGNS = r"$y_i = \begin{cases} x_i & TEST \\ -x_i & \text{otherwise} \end{cases}$"


def alternating(x):
    return x * (-1) ** np.arange(len(x))


def swapped_pairs(x):
    return x.reshape(-1, 2)[:, ::-1].ravel()


CASES = {
    "round brackets": (M + r"$y(b) = \sum_i x(b,i)^2$", lambda x: (x**2).sum(1)),
    "a named result": (M + r"$\text{out}(i,j) = 2 x(i,j)$", lambda x: 2 * x),
    "brackets in a subscript": (M + r"$y_{(b,i)} = 2 x_{(b,i)}$", lambda x: 2 * x),
    "a product": (V + r"$W \in R^{m \times n}$, $c \in R^n$. $W(x + c)$", lambda x, W, c: W @ (x + c)),
    "a slice of rows": (M + r"$d \ge 2$. $x\left[:, 1:\right]$", lambda x: x[:, 1:]),
    "a slice of the last axis": (X + r"$d \ge 2$. $x[..., :-1]$", lambda x: x[..., :-1]),
    "a slice of a row": (M + r"$d \ge 2$. $y_b = \max(x_{b,2:d})$", lambda x: x[:, 1:].max(1)),
    "a slice in a power": (V + r"$n \ge 2$. $\|x_{2:n}\|^2$", lambda x: x[1:] @ x[1:]),
    "a list with dots": (V + r"$y_t = \max(x_1, \dots, x_t)$", lambda x: np.maximum.accumulate(x)),
    "a loose remainder": (V + r"$y_i = x_{i + 1 \pmod{n}}$", lambda x: np.roll(x, -1)),
    "a remainder in words": (r"$k \in \mathbb{N}$. $1 + k \text{ mod } 3$", lambda k: 1 + k % 3),
    "a remainder as in code": (r"$k \in \mathbb{N}$. $2k \% 3$", lambda k: 2 * k % 3),
    "odd": (V + SIGNS.replace("TEST", r"i \text{ is odd}"), alternating),
    "odd, before": (V + SIGNS.replace("TEST", r"\text{for odd } i"), alternating),
    "an even sum": (V + SIGNS.replace("TEST", r"i + 1 \text{ even}"), alternating),
    "a test as in code": (V + SIGNS.replace("TEST", r"\text{if i == 1}"), lambda x: np.r_[x[0], -x[1:]]),
    "a count": (V + r"$r_i = \#\{j : x_j < x_i\}$", lambda x: (x < x[:, None]).sum(1)),
    "a count in bars": (V + r"$|\{j \mid x_j > 0\}|$", lambda x: (x > 0).sum()),
    "a conjunction": (r"$\mathbb{1}[a > 0 \wedge c < 1]$", lambda a, c: a > 0 and c < 1),
    "an indicator's subscript": (r"$a \mathbf{1}_{a > 1}$", lambda a: a * (a > 1)),
    "a maximum under a condition": (
        V + r"$y_i = \max_{j : x_j \le x_i} (x_j - j)$",
        lambda x: np.where(x <= x[:, None], x - 1 - np.arange(len(x)), -np.inf).max(1),
    ),
    "ordered pairs": (
        V + r"$\sum_{1 \le i < j \le n} (x_i - 2 x_j)$",
        lambda x: np.triu(x[:, None] - 2 * x, 1).sum(),
    ),
    "a ranking": (V + r"With $x_{(1)} \ge \dots \ge x_{(n)}$, $y_i = x_{(i)}$", lambda x: -np.sort(-x)),
    "a ranking in words": (V + r"In ascending order, $y_i = x_{(i)}$", lambda x: np.sort(x)),
    "a join by a comma": (V + r"$h \in R^m$. $[h, x]$", lambda h, x: np.r_[h, x]),
    "rounding": (r"$\lfloor a \rceil$", lambda a: np.round(a)),
    "an axis as an argument": (M + r"$x - \mathrm{mean}(x, \text{dim}=0)$", lambda x: x - x.mean(0)),
    "two axes as arguments": (
        X + r"$\mathrm{mean}(\mathrm{softmax}(x, dim=1), axis=-1)$",
        lambda x: (np.exp(x) / np.exp(x).sum(1, keepdims=True)).mean(-1),
    ),
    "dots in a set": (
        M + r"$y \in \{0..d-1\}^B$. $\sum_b x_{b,y_b}$",
        lambda x, y: x[np.arange(len(x)), y].sum(),
    ),
    "pairs of places": (
        V + r"$y_{2i} = x_{2i+1}$, $y_{2i+1} = x_{2i}$ for $i = 0, \dots, n/2 - 1$",
        swapped_pairs,
    ),
    "the last step": (r"$x \in R^T$. $h_0 = 0$, $h_t = h_{t-1} + x_t$. $y = 2 h_T$", lambda x: 2 * x.sum()),
    "a title before a product": (
        r"Gate: $x \in R^{B \times d}$, $W \in R^{d \times k}$. $\tanh(xW)$",
        lambda x, W: np.tanh(x @ W),
    ),
    "a label that looks like an index": (
        r"$p \in (0,1)^n$, $y \in \{0,1\}^n$, $p_t = yp + (1-y)(1-p)$. $-\log p_t$",
        lambda p, y: -np.log(np.where(y, p, 1 - p)),
    ),
    "a best index": (
        M + r"$c \in R^{B \times d}$, $k^*_b = \arg\max_k x_{bk}$. $y_b = c_{b,k^*_b}$",
        lambda x, c: c[np.arange(len(x)), x.argmax(1)],
    ),
    "steps of a batch": (X + "$h_0 = 0$, $h_t = h_{t-1} + x_t$", lambda x: x.cumsum(1)),
    "a norm of each sample": (X + r"$E[\|x\|^2]$", lambda x: (x**2).sum((1, 2)).mean()),
    "numbered samples": (
        r"$x_0, x_1 \in R^{B \times d}$. $E[\|x_1 - x_0\|_2^2]$",
        lambda x0, x1: ((x1 - x0) ** 2).sum(1).mean(),
    ),
    "a label spelt out": (
        r"$2 \epsilon_c - \epsilon_u$",
        lambda eps_uncond, eps_cond: 2 * eps_cond - eps_uncond,
    ),
    "0 outside": (V + r"$y_t = x_{t-1}$, with $x_t = 0$ for $t < 1$", lambda x: np.r_[0, x[:-1]]),
    "0 before": (V + r"$y_t = x_t - x_{t-1}$, with $x_0 = 0$", lambda x: np.diff(x, prepend=0)),
}


@pytest.mark.parametrize(("notes", "function"), CASES.values(), ids=CASES)
def test_the_code_agrees(notes, function):
    assert_agrees(function, notes, stability=False)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("a loose remainder", lambda x: np.roll(x, 1)),
        ("a ranking", lambda x: np.sort(x)),
        ("steps of a batch", lambda x: x.cumsum(0)),
        ("a norm of each sample", lambda x: (x**2).mean()),
    ],
)
def test_a_slip_is_wrong(name, function):
    with pytest.raises(Disagreement, match=r"^wrong"):
        assert_agrees(function, CASES[name][0], stability=False)


@pytest.mark.parametrize("notes", [V + "$y_i = x_{(i)}$", V + "$x[::2]$", M + "$x[:, 1]$"])
def test_what_is_unclear_is_refused(notes):
    with pytest.raises(FormulaError):
        assert_agrees(lambda x: np.sort(x), notes, stability=False)


def test_a_norm_of_each_token_is_not_taken_on_trust():
    with pytest.raises(FormulaError, match="a norm of each sample"):
        assert_agrees(lambda x: (x**2).sum(2).mean(), CASES["a norm of each sample"][0], stability=False)


def test_a_docstring_that_gives_an_argument_refutes_nothing():
    def mantissa(x):
        r"""Such that :math:`x = m \cdot 2^k`."""
        return np.frexp(x)[0]

    with pytest.raises(FormulaError, match="may not be that of the result"):
        assert_agrees(mantissa, names={"x": "m"}, pinned={"k": 1})
