"""Formulas and names as the authors of array code write them, in NumPy."""

import numpy as np
import pytest
from hypothesis import Phase
from scipy import special

from derive.testing import Disagreement, FormulaError, assert_agrees
from tests.benchmarks.agreement import outcome
from tests.testing.profiles import few_examples, profile  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_examples")

V = r"$x \in R^n$. "
M = r"$x \in R^{B \times d}$. "
X = r"$x \in R^{B \times T \times d}$. "
LABELS = r"$z \in R^{N \times C}$, $y \in \{0, \dots, C-1\}^N$. "
ENTROPY = r"$-\sum_n \log \frac{e^{z_{n,y_n}}}{\sum_{c=1}^C e^{z_{nc}}}$"
FROM_ONE = LABELS.replace(r"0, \dots, C-1", r"1, \dots, C") + ENTROPY
FILTER = r"$x \in R^{B \times T}$, $w \in R^K$. $y_{bt} = \sum_{k=1}^K w_k x_{b,t-k+1}$"


def unit(x):
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def standard(x, eps=1e-5):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps)


def entropy(z, y):
    return -special.log_softmax(z, 1)[np.arange(len(y)), y].sum()


READINGS = {
    "star": (
        M + r"$g \in R^d$. $\frac{x - E[x]}{\sqrt{\mathrm{Var}[x] + \epsilon}} * g$ over the last dimension",
        lambda x, g, eps=1e-5: standard(x, eps) * g,
    ),
    "statistics in words": (
        X + r"$y = \frac{x - \mu}{\sqrt{\sigma^2 + 10^{-5}}}$, "
        r"where $\mu$ and $\sigma^2$ are the mean and variance of $x$ over the last axis.",
        standard,
    ),
    "rows": (M + r"$y_b = x_b / \|x_b\|_2$", unit),
    "dim=": (M + r"$y = x / \|x\|_2$ along dim=-1", unit),
    "row-wise": (M + r"$y = x / \|x\|_2$, row-wise", unit),
    "the batch": (M + r"$\operatorname{softmax}(x)$ over the batch", lambda x: special.softmax(x, 0)),
    "a size": (X + r"$\operatorname{softmax}(x)$ over the $T$ axis", lambda x: special.softmax(x, 1)),
    "two axes": (X + r"$\mathrm{std}(x)$ over axes 0 and 1", lambda x: x.std((0, 1))),
    "an axis for each": (
        M + r"$\mathrm{mean}(\mathrm{softmax}(x))$, the softmax along each row and the mean over the batch",
        lambda x: special.softmax(x, 1).mean(0),
    ),
    "extremes": (M + r"$x - \max(x)$ along axis 1", lambda x: x - x.max(1, keepdims=True)),
    "bare sum": (X + r"$\sum x^2$", lambda x: (x**2).sum()),
    "known function": (X + r"$\mathrm{SiLU}(x)$", lambda x: x * special.expit(x)),
    "redefined": (X + r"$\mathrm{GELU}(t) = 2t$. $\mathrm{GELU}(x)$", lambda x: 2 * x),
    "log softmax": (M + r"$\mathrm{LogSoftmax}(x)$", lambda x: special.log_softmax(x, 1)),
    "round": (V + r"$\mathrm{round}(x)$", lambda x: np.round(x)),
    "bars by entries": (V + r"$x / (1 + |x|)$", lambda x: x / (1 + abs(x))),
    "bars as a norm": (V + r"$|x|^2$", lambda x: x @ x),
    "dot by entries": (X + r"$w \in R^d$. $x \cdot w$", lambda x, w: x * w),
    "dot as a sum": (X + r"$w \in R^d$. $x \cdot w$", lambda x, w: x @ w),
    "a rate for each entry": (V + r"$v \in R^n$. $\frac{1}{1 + v^2} x$", lambda x, v: x / (1 + v**2)),
    "labelled size": (
        r"$Q, K \in R^{n \times d_k}$. $QK^T / \sqrt{d_k}$",
        lambda query, key: query @ key.T / key.shape[1] ** 0.5,
    ),
    "label above": (r"$X \in R^{n \times d}$, $W^Q \in R^{d \times k}$. $XW^Q$", lambda x, w_q: x @ w_q),
    "one step": (
        r"$f_t, c_{t-1} \in R^{B \times d}$. $c_t = \sigma(f_t) \odot c_{t-1}$",
        lambda f, c: special.expit(f) * c,
    ),
    "updates in turn": (
        r"$w, g, v \in R^n$. $v \leftarrow \mu v + g$, $w \leftarrow w - \eta v$",
        lambda w, g, v, mu, lr: w - lr * (mu * v + g),
    ),
    "names in words": (
        r"With a gain $a$, and $c$ is the offset: $y = a x + c$",
        lambda offset, gain, x: gain * x + offset,
    ),
    "a function of its symbol": (r"$\sigma > 0$. $x \sigma$", lambda x, logvar: x * np.exp(logvar / 2)),
    "a positive default": ("$|c| x$", lambda x, c=0.5: c * x),
    "the last name left": (M + "$2x$", lambda hidden: 2 * hidden),
    "shape in words": (r"For `x` of shape `(B, T, d)`: $y_{bt} = \sum_i x_{bti}$", lambda x: x.sum(-1)),
    "all classes from 1": (LABELS + ENTROPY, entropy),
    "labels from 1": (FROM_ONE, lambda z, y: entropy(z, y - 1)),
    "labels from 1, code from 0": (FROM_ONE, entropy),
    "one-hot": (LABELS + r"$G_{nc} = z_{nc} - \mathbb{1}[y_n = c]$", lambda z, y: z - np.eye(z.shape[1])[y]),
    "padding": (FILTER + ", with zero padding.", lambda x, w: [np.convolve(row, w)[: len(row)] for row in x]),
    "a wide window": (X + "$y_{bti} = x_{b,t+6,i} - x_{bti}$", lambda x: x[:, 6:] - x[:, :-6]),
    "a bound on a size": (M + r"$d \ge 2$. $2x$", lambda x: 2 * x * (x.shape[1] > 1)),
    "two halves": (r"$x \in R^{2d}$. $y_i = x_i x_{i+d}$", lambda x: np.prod(np.split(x, 2), 0)),
    "pooling": (r"$x \in R^{2n}$. $y_i = \max_{0 \le a < 2} x_{2i-a}$", lambda x: x.reshape(-1, 2).max(1)),
    "the last place": (X + "$y_{bi} = x_{b,T,i}$", lambda x: x[:, -1]),
    "square brackets": (X + r"$y[b,t] = \sum_i x[b,t,i]$", lambda x: x.sum(2)),
    "pairs": (V + r"$\sum_{i<j} x_i x_j$", lambda x: np.triu(np.outer(x, x), 1).sum()),
    "listed axes": (X + r"$E[x]$, with the mean over $B$ and $T$", lambda x: x.mean((0, 1))),
    "a kept axis": (M + r"$\mathrm{mean}(x)$ over the features", lambda x: x.mean(1, keepdims=True)),
    "cases in words": ("$y = x^2$ for $|x| < 1$ and $y = 1$ otherwise.", lambda x: min(x * x, 1)),
    "rows sum to 1": (
        r"$p \in [0,1]^{B \times C}$, each row sums to 1. $\sum_{b,c} p_{bc}$",
        lambda p: len(p),
    ),
    "no sign": (M + r"$m \in \{0,1\}^{B \times d}$. $m x$", lambda x, m: m * x),
    "a number for each row": (M + r"$t \in [0,1]^B$. $(1 - t) x$", lambda x, t: (1 - t[:, None]) * x),
    "square, with a bias": (r"$x \in R^{n \times n}$, $b \in R^n$. $x + b$", lambda x, b: x + b),
    "square, by entries": (r"$x \in R^{n \times n}$. $x^2$, elementwise", lambda x: x * x),
    "norm of all entries": (M + r"$\|x\|_1$", lambda x: abs(x).sum()),
    "one of two results": (V + "$2x$", lambda x: (x + 1, 2 * x)),
    "the end of a name": (r"$2 e_\text{cond} - e_\text{free}$", lambda free, cond: 2 * cond - free),
    "padding at both ends": (
        V + "$y_i = x_{i+1} - x_{i-1}$, zero-padded.",
        lambda x: np.pad(x, 1)[2:] - np.pad(x, 1)[:-2],
    ),
}


@pytest.mark.parametrize(("notes", "function"), READINGS.values(), ids=READINGS)
def test_the_meant_code_agrees(notes, function):
    assert_agrees(function, notes, stability=False)


WRONG = {
    "another axis": (M + r"$\operatorname{softmax}(x)$, down each column", lambda x: special.softmax(x, 1)),
    "old value": (READINGS["updates in turn"][0], lambda w, g, v, mu, lr: w - lr * v),
    "a norm for entries": (V + "$|x|$, elementwise", lambda x: np.linalg.norm(x)),
    "labels": (FROM_ONE, lambda z, y: 2 * entropy(z, y)),
    "no window": (FILTER + ", with zero padding.", lambda x, w: x * w[0]),
    "tie of a sum": (r"$\mathbb{1}[x + y \ge 1]$", lambda x, y: x + y > 1),
    "tie of a difference": (r"$\mathbb{1}[a - 65 \ge 0]$", lambda a: a > 65),
    "halves": (r"$\lfloor x + 1/2 \rfloor$", lambda x: np.round(x)),
    "a near cap": (r"$\min(x, 255.9)$", lambda x: min(x, 256)),
    "nan past a cap": (r"$x \ge 0$. $\arcsin(\min(x/10, 1))$", lambda x: np.arcsin(x / 10)),
    "raises past a cap": (r"$k \in \mathbb{N}$. $\min(k, 10)$", lambda k: range(11)[k]),
}


@pytest.mark.parametrize(("notes", "function"), WRONG.values(), ids=WRONG)
def test_other_code_is_wrong(notes, function):
    with profile(max_examples=100, phases=[Phase.generate]):
        assert outcome(function, notes) == "wrong"


@pytest.mark.parametrize(
    ("notes", "function", "cause"),
    [
        (
            M + r"$\operatorname{softmax}(x)$ along axis 0, not along axis 1",
            lambda x: x,
            "cannot tell the axis",
        ),
        (M + r"$\operatorname{softmax}(x)$ over the experts", lambda x: x, "cannot tell the axis"),
        (X + r"$W \in R^{k \times d}$. $xW$", lambda x, W: x, "cannot multiply"),
        (V + "$x / |x|$", unit, "less usual meaning of bars"),
        (r"$p > 0$. $\log p$", lambda activations: activations, "differs from the formula if it is p"),
        (M + r"$\|x\|_2$", lambda x: np.linalg.norm(x, 2), "a norm of a matrix"),
        (V + r"$\ell_i = x_i^2$, reduced over the batch.", lambda x: np.mean(x**2), "into the formula"),
        (M + r"$\operatorname{softmax}(x)$ over rows", lambda x: x, "cannot tell the axis"),
        (FILTER, lambda x, w: x * w[0], "unless K = 1"),
        (FILTER + ", zero-padded.", lambda x, w: [np.convolve(row, w) for row in x], "shape of the result"),
        (V + r"$h_0 = 0$, $h_t = h_{t-1} h_{t-2} + x_t$", lambda x: np.cumsum(x), "not unrolled"),
    ],
)
def test_what_is_unclear_is_refused(notes, function, cause):
    with pytest.raises(FormulaError, match=cause):
        assert_agrees(function, notes)


@pytest.mark.parametrize(
    ("notes", "function", "untrue"),
    [
        (V + r"$k \in \{1, \dots, n\}$. $x_k$", lambda x, k: 2 * x[k - 1], "counts from 1"),
        (r"$\max(x, 0)$", lambda x: max(x, 0) * (x < 50), "switches"),
    ],
)
def test_a_hint_is_tried_before_it_is_given(notes, function, untrue):
    with profile(max_examples=100), pytest.raises(Disagreement) as caught:
        assert_agrees(function, notes)
    assert untrue not in str(caught.value)


def test_a_docstring_gives_shapes_with_its_arguments():
    def pooled(h, mask):
        r"""Sums over the tokens that are kept.

        .. math:: e_{bi} = \sum_t m_{bt} h_{bti}

        Args:
            h (ndarray): states of shape (B, T, d)
            m: mask, (B, T)
        """
        return np.where(mask[..., None], h, 0).sum(1)

    assert_agrees(pooled)
