"""The operations of array code, and the readings that a docstring allows, in NumPy."""

import numpy as np
import pytest

from derive.testing import Disagreement, FormulaError, assert_agrees
from tests.testing.profiles import one_example  # noqa: F401

pytestmark = pytest.mark.usefixtures("one_example")

V = r"$x \in R^n$. "
M = r"$x \in R^{B \times d}$. "


def scan(step, x):
    state = 0 * x[0]
    return np.array([state := step(state, row) for row in x])


CASES = {
    "a slice with both ends": (V + r"$n \ge 2$. $x_{2:n} - x_{1:n-1}$", lambda x: np.diff(x)),
    "a slice as in Python": (V + r"$n \ge 2$. $x[1:] x[:-1]^\top$", lambda x: np.outer(x[1:], x[:-1])),
    "a rounded index": (V + r"$y_t = x_{\lceil t/3 \rceil}$", lambda x: x.repeat(3)),
    "an index that wraps": (V + r"$y_i = x_{(i \bmod n) + 1}$", lambda x: np.roll(x, -1)),
    "an index from the end": (V + "$y_i = x_{n+1-i}$", lambda x: x[::-1]),
    "an index under cases": (
        V + r"$y_t = \begin{cases} 0 & t = 1 \\ x_{t-1} & t > 1 \end{cases}$",
        lambda x: np.r_[0, x[:-1]],
    ),
    "an index spelt like an array": (M + r"$b \in R^d$. $y_{bi} = x_{bi} + b_i$", lambda x, b: x + b),
    "a sum under a condition": (V + r"$y_i = \sum_{j : x_j < x_i} x_j$", lambda x: (x < x[:, None]) @ x),
    "sort": (M + r"$\mathrm{sort}(x)$ along axis 0", lambda x: np.sort(x, 0)),
    "a running sum": (M + r"$\mathrm{cumsum}(x)$", lambda x: x.cumsum(-1)),
    "a join": (M + r"$[\sin x; x]$", lambda x: np.c_[np.sin(x), x]),
    "a diagonal": (
        r"$A \in [1,2]^{n \times n}$, $D_{ii} = \sum_j A_{ij}$. $D^{-1} A$",
        lambda A: A / A.sum(1, keepdims=True),
    ),
    "a recurrence": (
        V + r"It starts at $S_0 = 0$, and $S_t = \max(0, S_{t-1} + x_t)$",
        lambda x: scan(lambda total, step: max(0, total + step), x),
    ),
    "shapes by trial": ("$a + c$", lambda a, c: np.stack([a[:], c[:]]).sum(0)),
}


@pytest.mark.parametrize(("notes", "function"), CASES.values(), ids=CASES)
def test_the_code_agrees(notes, function):
    assert_agrees(function, notes, stability=False)


@pytest.mark.parametrize(
    ("notes", "function"),
    [
        (CASES["an index that wraps"][0], lambda x: np.roll(x, 1)),
        (CASES["a recurrence"][0], lambda x: np.maximum(0, x.cumsum())),
        (M + r"$\|x\|_2$", lambda x: abs(x).sum()),
    ],
)
def test_a_slip_is_wrong(notes, function):
    with pytest.raises(Disagreement, match=r"^wrong"):
        assert_agrees(function, notes)


def test_the_lower_median_is_not_taken_on_trust():
    with pytest.raises(FormulaError, match="a median of an even count"):
        assert_agrees(lambda x: np.sort(x)[(len(x) - 1) // 2], V + r"$\mathrm{median}(x)$", stability=False)


def test_a_docstring_gives_the_formula_for_the_default_setting():
    def scaled(x, exact=True):
        r"""If ``exact=True``, it is

        .. math:: y = x / 3

        If ``exact=False``, it is

        .. math:: y = 0.33 x

        .. note:: A running value moves by :math:`m = m + x`.
        """
        return x / 3 if exact else 0.33 * x

    assert_agrees(scaled, stability=False)
    assert_agrees(scaled, stability=False, pinned={"exact": False})
