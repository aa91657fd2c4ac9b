"""What papers and docstrings leave to the reader. Each formula has its code, and code with a slip."""

import numpy as np
import pytest
from hypothesis import Phase
from scipy import special

from derive.testing import FormulaError, assert_agrees
from tests.testing.profiles import profile
from tests.testing.slips import assert_tells_apart

V = r"$x \in R^T$. "
M = r"$x \in R^{B \times d}$. "
X = r"$x \in R^{B \times C \times L}$. "
LABELS = r"$z \in R^{B \times C}$, $y \in \{0..C-1\}^B$. "
SOFTMAX = M + r"$\operatorname{softmax}(x)$ "
DOWN, ACROSS = (lambda x: special.softmax(x, 0)), (lambda x: special.softmax(x, 1))


def rotated(x, first=0):
    count, width = x.shape
    angles = np.outer(np.arange(count) + first, 100.0 ** (-np.arange(0, width, 2) / width))
    turned = (x[:, ::2] + 1j * x[:, 1::2]) * np.exp(1j * angles)
    return np.stack([turned.real, turned.imag], -1).reshape(x.shape)


def returns(x):
    return [np.polyval(x[t:][::-1], 0.5) for t in range(len(x))]


def picked(z, y):
    return z[np.arange(len(y)), y]


def standard(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.01)


CASES = {
    "a primed array": (
        r"$Q, Q' \in R^{B \times A}$. $k_b = \arg\max_a Q_{ba}$, $y_b = Q'_{b, k_b}$",
        lambda Q, Q_prime: picked(Q_prime, Q.argmax(1)),
        lambda Q, Q_prime: Q.max(1),
    ),
    "rowsum": (
        X + r"$x - \operatorname{rowsum}(x)$",
        lambda x: x - x.sum(2, keepdims=True),
        lambda x: x - x.sum(1, keepdims=True),
    ),
    "listed values, and a power of a batch of matrices": (
        r"$X \in R^{B \times m \times n}$, $(a, c) = (2, 3)$. $aX + c(XX^T)^2 X$",
        lambda X: 2 * X + 3 * np.linalg.matrix_power(X @ X.swapaxes(1, 2), 2) @ X,
        lambda X: 3 * X + 2 * np.linalg.matrix_power(X @ X.swapaxes(1, 2), 2) @ X,
    ),
    "labels above": (
        r"$p^w, p^l \in R^B$. $\sum_i (p^w_i - p^l_i)$",
        lambda pw, pl: (pw - pl).sum(),
        lambda pw, pl: (pl - pw).sum(),
    ),
    "a deviation by its square": (
        V + r"$$y_t = x_t / (\sigma + 1)$$ where $\sigma^2 = \sum_t x_t^2$.",
        lambda x: x / (np.linalg.norm(x) + 1),
        lambda x: x @ x,
    ),
    "one word of a name": (
        r"New scores $a \in R^n$, old scores $c \in R^n$. $a - 2c$",
        lambda old_rank, new_rank: new_rank - 2 * old_rank,
        lambda old_rank, new_rank: old_rank - 2 * new_rank,
    ),
    "dim=": (SOFTMAX + "with dim=0", DOWN, ACROSS),
    "in a dimension": (SOFTMAX + "in the batch dimension", DOWN, ACROSS),
    "per feature": (SOFTMAX + "per feature", DOWN, ACROSS),
    "to the columns": (SOFTMAX + "applied to the columns", DOWN, ACROSS),
    "an argument": (M + r"$\mathrm{softmax}(x, \text{dim}=0)$", DOWN, ACROSS),
    "per channel": (X + "$E[x]$, the mean per channel", lambda x: x.mean((0, 2)), lambda x: x.mean(2)[0]),
    "one sample": (M + r"$s(x_i) = e^{x_i} / \sum_j e^{x_j}$", ACROSS, DOWN),
    "a matrix on a sample": (
        M + r"$W \in R^{k \times d}$. $Wx$",
        lambda x, W: x @ W.T,
        lambda x, W: W @ x.T,
    ),
    "the norm of a sample": (
        M + r"$x / \|x\|$",
        lambda x: x / np.linalg.norm(x, axis=1, keepdims=True),
        lambda x: x / np.linalg.norm(x),
    ),
    "a label": (
        LABELS + "$L = -z_y$, averaged over the batch",
        lambda z, y: -picked(z, y).mean(),
        lambda z, y: -picked(z, y).sum(),
    ),
    "summed and averaged": (
        M + "$x^2$, summed over the features and averaged over the batch",
        lambda x: (x**2).sum(1).mean(),
        lambda x: (x**2).mean(),
    ),
    "an expectation": (M + r"$E[\|x\|^2]$", lambda x: (x**2).sum(1).mean(), lambda x: (x**2).sum()),
    "a stride from 0": (
        V + r"$y(k) = \sum_{m=0}^1 x(2k + m)$",
        lambda x: x[:-1:2] + x[1::2],
        lambda x: x[:-1:2] - x[1::2],
    ),
    "a tail from 0": (V + r"$G_t = \sum_{k=t}^{T-1} 0.5^{k-t} x_k$", returns, lambda x: x),
    "a recurrence": (V + "$h_0 = 1$, $h_t = x_t h_{t-1}$", lambda x: np.cumprod(x), lambda x: x),
    "a recurrence from the end": (V + "$G_t = x_t + 0.5 G_{t+1}$, with $G_{T+1} = 0$", returns, lambda x: x),
    "pairs": (
        M + r"Positions start at 0, and $a_i = 100^{-2i/d}$. "
        r"$y_{m,2i} = x_{m,2i} \cos(m a_i) - x_{m,2i+1} \sin(m a_i)$, "
        r"$y_{m,2i+1} = x_{m,2i} \sin(m a_i) + x_{m,2i+1} \cos(m a_i)$",
        rotated,
        lambda x: rotated(x, 1),
    ),
    "halves": (
        V + "$y_i = x_{i+T/2}$, $y_{i+T/2} = x_i$",
        lambda x: np.roll(x, len(x) // 2),
        lambda x: x[::-1],
    ),
    "differences": (V + r"$\sum_i |x_{i+1} - x_i|$", lambda x: abs(np.diff(x)).sum(), lambda x: np.ptp(x)),
    "joined": (
        M + r"$h \in R^{B \times m}$. $y = [x; h]$",
        lambda x, h: np.hstack([x, h]),
        lambda x, h: np.hstack([h, x]),
    ),
    "one-hot": (
        LABELS + r"$z - \mathrm{onehot}(y)$",
        lambda z, y: z - np.eye(z.shape[1])[y],
        lambda z, y: z - np.eye(z.shape[1])[y - 1],
    ),
    "a norm layer": (
        X + r"$y = \mathrm{LayerNorm}(x)$, with $\epsilon = 0.01$",
        lambda x: standard(x, 2),
        lambda x: standard(x, 1),
    ),
    "a divergence": (
        r"$p, q \in (0, 1)^n$. $D_{KL}(p \| q)$",
        lambda p, q: p @ np.log(p / q),
        lambda p, q: q @ np.log(q / p),
    ),
    "a gate": (X + r"$x \otimes \mathrm{Tanh}(x)$", lambda x: x * np.tanh(x), lambda x: np.tanh(x * x)),
    "a bold indicator": (r"$x \mathbf{1}_{x < 0}$", lambda x: min(x, 0), lambda x: x),
    "nearest": (r"$\lfloor x \rceil$", lambda x: np.round(x), lambda x: np.floor(x)),
    "a step after its gate": (
        r"$x_t, h_{t-1} \in R^n$. $z_t = x_t h_{t-1}^T x_t$, $h_t = h_{t-1} + z_t$",
        lambda x, h: h + x * (h @ x),
        lambda x, h: x * (h @ x),
    ),
    "names by parts and initials": (
        r"$\eta_{\max} a - n$",
        lambda max_lr, negative, anchor: max_lr * anchor - negative,
        lambda max_lr, negative, anchor: max_lr * negative - anchor,
    ),
    "the one array left": (M + "$2x$", lambda states: 2 * states, lambda states: states),
}


@pytest.mark.parametrize(("notes", "right", "wrong"), CASES.values(), ids=CASES)
def test_the_code_agrees_and_the_slip_does_not(notes, right, wrong):
    assert_tells_apart(notes, right, wrong)


@pytest.mark.parametrize(
    ("notes", "function", "cause"),
    [
        (r"$y = x^2$, clipped to $[0, 1]$.", lambda x: x * x, "the result is clipped"),
        (r"$L = x^2$. The loss is then divided by 2.", lambda x: x * x, "the result is divided"),
        (r"$\operatorname{softmax}(x)$ over the last axis.", DOWN, "declare them"),
        (r"$x \in R^{B \times n}$, $h_0 = 0$, $h_t = h_{t-1} + x_t$", lambda x: x.cumsum(1), "of the batch"),
    ],
)
def test_code_does_not_pass_on_words_that_go_untested(notes, function, cause):
    with profile(max_examples=10, phases=[Phase.generate]), pytest.raises(FormulaError, match=cause):
        assert_agrees(function, notes)


def test_a_docstring_names_the_symbol_of_each_argument():
    def loss(logits, labels, tau):
        r"""The score of each label.

        .. math:: L = \tau \sum_{b,t} s_{b,t,y_{b,t}}

        Args:
            logits: :math:`s`, shape [B, T, V]
            labels: class indices in [0, V), shape [B, T]
            tau: a share in (0, 1)
        """
        return tau * np.take_along_axis(logits, labels[..., None], 2).sum()

    with profile(max_examples=10):
        assert_agrees(loss)
