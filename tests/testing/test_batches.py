"""Arrays of many axes, thresholds, scales and docstrings, in NumPy."""

import numpy as np
import pytest
from scipy import special

from derive.testing import assert_agrees
from tests.benchmarks.agreement import outcome
from tests.testing.profiles import few_examples, profile  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_examples")

X = r"$x \in R^{B \times T \times d}$. "
SCORES = X + r"$S_{bts} = \sum_i x_{bti} x_{bsi}$. "
LABELS = r"$z \in R^{N \times C}$, $y \in \{0, \dots, C-1\}^N$. "


def gram(x):
    return x @ x.swapaxes(1, 2)


READINGS = {
    "entries": (X + r"$y_{tb} = \sum_i x_{bti}$", lambda x: x.sum(2).T),
    "commas": (X + r"$y_{b,i} = \max_t x_{b,t,i}$", lambda x: x.max(1)),
    "slices": (X + r"$y_{bt} = \|x_{bt}\|$", lambda x: np.linalg.norm(x, axis=2)),
    "a middle slice": (X + r"$y_{bi} = \|x_{b,:,i}\|_1$", lambda x: abs(x).sum(1)),
    "matrices of a batch": (X + r"$y_b = \operatorname{tr}(x_b x_b^T)$", lambda x: (x**2).sum((1, 2))),
    "product": (X + r"$x x^T$", gram),
    "affine": (X + r"$W \in R^{d \times k}$, $c \in R^k$. $xW + c$", lambda x, W, c: x @ W + c),
    "by a vector": (X + r"$w \in R^d$. $xw$", lambda x, w: x @ w),
    "mask": (X + r"$m \in \{0,1\}^{B \times T}$. $m \odot x$", lambda x, m: m[..., None] * x),
    "causal sum": (X + r"$y_{bti} = \sum_{s \le t} x_{bsi}$", lambda x: x.cumsum(1)),
    "softmax": (X + r"$\operatorname{softmax}(x)$", lambda x: special.softmax(x, -1)),
    "named axis": (X + r"$\operatorname{softmax}(x)$ along axis 1", lambda x: special.softmax(x, 1)),
    "softmax by index": (
        X + r"$p_{bti} = \operatorname{softmax}_t(x_{bti})$",
        lambda x: special.softmax(x, 1),
    ),
    "defined entries": (SCORES + r"$Sx$", lambda x: gram(x) @ x),
    "slice of those": (SCORES + r"$y_{bt} = \|S_{bt}\|_1$", lambda x: abs(gram(x)).sum(2)),
    "bar": (X + r"$x - \bar x$, over the last axis.", lambda x: x - x.mean(-1, keepdims=True)),
    "bar, explained": (
        X + r"$y = x - \bar x$, where $\bar x$ is the mean over the batch axis.",
        lambda x: x - x.mean(0),
    ),
    "bar with indices": (X + r"$y_{bti} = x_{bti} - \bar x_{bi}$", lambda x: x - x.mean(1, keepdims=True)),
    "bar of a vector": (r"$x \in R^n$. $\sum_i (x_i - \bar x)^2$", lambda x: len(x) * x.var()),
    "expectation": (X + r"$\mathbb{E}[x^2]$ over the last dimension", lambda x: (x**2).mean(-1)),
    "expectation by index": (X + r"$m_{bi} = \mathbb{E}_t[x_{bti}]$", lambda x: x.mean(1)),
    "variance of a matrix": (r"$x \in R^{n \times d}$. $\mathrm{Var}[x]$ along axis 0", lambda x: x.var(0)),
    "argmin": (X + r"$k_{bi} = \arg\min_t x_{bti}$", lambda x: x.argmin(1) + 1),
    "labels": (LABELS + r"$\sum_n z_{n,y_n}$", lambda z, y: z[np.arange(len(y)), y].sum()),
    "one-hot": (LABELS + r"$\sum_n \mathbb{1}[\arg\max_c z_{nc} = y_n]$", lambda z, y: sum(z.argmax(1) == y)),
    "stride": (r"$x \in R^{2n}$. $y_i = x_{2i} - x_{2i-1}$", lambda x: x[1::2] - x[::2]),
    "cases": (
        X + r"$y = \begin{cases} x & x > 0 \\ x/4 & \text{otherwise} \end{cases}$",
        lambda x: np.where(x > 0, x, x / 4),
    ),
    "cases of a matrix": (
        r"$x \in R^{B \times d}$. $y = \begin{cases} x & x > 0 \\ x/4 & \text{otherwise} \end{cases}$",
        lambda x: np.where(x > 0, x, x / 4),
    ),
    "indicator": (X + r"$x \odot \mathbb{1}[x > 1]$", lambda x: x * (x > 1)),
    "indicator of a matrix": (r"$x \in R^{B \times d}$. $x \odot \mathbb{1}[x > 1]$", lambda x: x * (x > 1)),
    "indicator of a vector": (r"$x \in R^d$. $\mathbb{1}[x \ge 0.5]$", lambda x: x >= 0.5),
    "gradient": (X + r"$L = \sum_{b,t,i} x_{bti}^3$. $\nabla_x L$", lambda x: 3 * x**2),
    "gradient by entries": (
        X + r"$L = \sum_{b,t,i} x_{bti}^3$. $G_{bti} = \frac{\partial L}{\partial x_{bti}}$",
        lambda x: 3 * x**2,
    ),
    "inverse": (r"$A \in R^{B \times n \times n}$. $A^{-1}$", lambda A: np.linalg.inv(A)),
}


@pytest.mark.parametrize(("notes", "function"), READINGS.values(), ids=READINGS)
def test_the_meant_code_agrees(notes, function):
    assert_agrees(function, notes)


V = r"$x \in R^n$. "
PAIRS = {
    "threshold": (r"$a \in \{0, \dots, 110\}$. $\mathbb{1}[a \ge 65]$", lambda a: a >= 65, lambda a: a >= 64),
    "tie": (r"$\mathbb{1}[x \ge 0.5]$", lambda x: x >= 0.5, lambda x: x > 0.5),
    "tie at no float": (r"$\mathbb{1}[x > 0.1]$", lambda x: x > 0.1, lambda x: x >= 0.1),
    "tie of inputs": (
        V + r"$\sum_i \mathbb{1}[x_i \ge c]$",
        lambda x, c: sum(x >= c),
        lambda x, c: sum(x > c),
    ),
    "far cap": (r"$t \ge 0$. $\min(t/20000, 1)$", lambda t: min(t / 20000, 1), lambda t: t / 20000),
    "cap in the code": ("$2x$", lambda x: 2 * x, lambda x: min(2 * x, 20)),
    "first five": (V + r"$\sum_i x_i$", lambda x: x.sum(), lambda x: x[:5].sum()),
    "first block": (V + r"$\sum_i x_i$", lambda x: x.sum(), lambda x: x[:256].sum()),
    "tiny values": (r"$1.38 \times 10^{-23} T$", lambda T: 1.38e-23 * T, lambda T: 1.38e-22 * T),
    "single precision": ("$x/3$", lambda x: np.float32(x) / np.float32(3), lambda x: np.float32(x * 0.333)),
}


@pytest.mark.parametrize(("notes", "right", "wrong"), PAIRS.values(), ids=PAIRS)
def test_a_fault_away_from_ordinary_inputs_is_wrong(notes, right, wrong):
    with profile(max_examples=100):
        assert (outcome(right, notes), outcome(wrong, notes)) == ("agrees", "wrong")


@pytest.mark.parametrize(
    "docstring",
    [
        r"The logistic function, :math:`\sigma(x) = 1/(1 + e^{-x})`, of any :math:`x`.",
        "Squash.\n\n.. math::\n    \\frac{1}{1 + e^{-x}}\n\nArgs:\n    x: a number, :math:`x`",
        ".. math::\n    y = \\sigma(x), \\text{where } x \\text{ is a number.}",
        r"Computes $\frac{1}{1 + e^{-x}}$.",
        "Squash.\n\n```math\ny = \\frac{1}{1 + e^{-x}}\n```",
    ],
)
def test_the_docstring_is_the_default(docstring):
    def right(x):
        return special.expit(x)

    def wrong(x):
        return special.expit(-x)

    right.__doc__ = wrong.__doc__ = docstring
    assert (outcome(right, None), outcome(wrong, None)) == ("agrees", "wrong")
