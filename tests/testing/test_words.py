"""Words that change what a formula means are honoured, or else the test is refused."""

import numpy as np
import pytest
from hypothesis import Phase

from derive.testing import Disagreement, FormulaError, assert_agrees
from tests.testing.profiles import profile
from tests.testing.slips import assert_tells_apart

M = r"$x \in R^{B \times d}$. "
K = r"$k \in \{1, \dots, 9\}$. "
VAR = M + r"$v = \mathrm{Var}[x]$ over the last axis"
BIASED, UNBIASED = (lambda x: np.var(x, 1)), (lambda x: np.var(x, 1, ddof=1))
EACH, WHOLE = (lambda x: x / np.linalg.norm(x, axis=1, keepdims=True)), (lambda x: x / np.linalg.norm(x))
STEPS, SAMPLES = (lambda x: np.sum(x, 1)), (lambda x: np.sum(x, 0))
DROPOUT = M + r"$m \in \{0,1\}^{B \times d}$, $p \in (0,1)$. $y = m \odot x / (1-p)$. At test time $y = x$."

CASES = {
    "averaged": (M + r"$L = \sum_{j=1}^d x_j$, averaged over the batch.", lambda x: STEPS(x).mean(), STEPS),
    "summed": (M + r"$L_b = \sum_j x_{bj}$. The loss is summed over the batch.", lambda x: np.sum(x), STEPS),
    "averaged, with no axis": (M + "$x^2$, averaged.", lambda x: np.mean(x * x), lambda x: x * x),
    "averaged already": (
        M + r"$g_j = \frac1B \sum_b x_{bj}$, averaged over the batch.",
        lambda x: np.mean(x, 0),
        SAMPLES,
    ),
    "not averaged": (M + r"$L_b = \sum_j x_{bj}$, not averaged over the batch.", STEPS, SAMPLES),
    "unbiased": (VAR + " (unbiased, ddof=1).", UNBIASED, BIASED),
    "Bessel": (VAR + ", with Bessel's correction.", UNBIASED, BIASED),
    "no Bessel": (VAR + ", without Bessel's correction.", BIASED, UNBIASED),
    "a sample variance": (VAR + " is the sample variance.", UNBIASED, BIASED),
    "a biased one": (VAR + " is the biased sample variance.", BIASED, UNBIASED),
    "a batch in words": (r"$x \in R^{N \times d}$ is a batch of embeddings. $y = x / \|x\|$", EACH, WHOLE),
    "steps of N samples": (r"$x \in R^{N \times T \times d}$. $y = \sum_t x_t$", STEPS, SAMPLES),
    "L steps": (r"$x \in R^{B \times L \times d}$. $y = \sum_t x_t$", STEPS, SAMPLES),
    "a recurrence of L steps": (
        r"$x \in R^{B \times L}$, $h_0 = 0$, $h_t = h_{t-1} + x_t$",
        lambda x: np.cumsum(x, 1),
        lambda x: np.cumsum(x, 0),
    ),
    "steps first": (r"$x \in R^{T \times B \times d}$. $y = \sum_t x_t$", SAMPLES, STEPS),
    "a remainder of a number": (K + r"$17 \% k$", lambda k: 17 % k, lambda k: 0.17 * k),
    "a remainder of a power": (K + r"$k^2 \% 3$", lambda k: k * k % 3, lambda k: k % 3),
    "a percentage": (K + r"$17\% k$", lambda k: 0.17 * k, lambda k: 17 % k),
    "an undeclared order": (
        r"With $x_{(1)} \le \dots \le x_{(n)}$, $y = \sum_{i=1}^n i x_{(i)}$",
        lambda x: np.sort(x) @ np.arange(1, len(x) + 1),
        lambda x: x @ np.arange(1, len(x) + 1),
    ),
    "a name in text": (
        r"$y = \begin{cases} x & \text{if x > lr} \\ 0 & \text{otherwise} \end{cases}$",
        lambda x, lr: x * (x > lr),
        lambda x, lr: x * (x < lr),
    ),
    "the only array": (
        r"Log-probs $\ell \in [-20, 0]^n$. $\sum_i \ell_i$",
        lambda logp: sum(logp),
        lambda logp: max(logp),
    ),
}


@pytest.mark.parametrize(("notes", "right", "wrong"), CASES.values(), ids=CASES)
def test_the_code_agrees_and_the_slip_does_not(notes, right, wrong):
    assert_tells_apart(notes, right, wrong)


@pytest.mark.parametrize(
    ("notes", "function", "cause"),
    [
        (DROPOUT, lambda x, m, p: x, "takes m, p"),
        (DROPOUT, lambda x, m, p: m * x / (1 - p), "label the one"),
        (r"$x \in R^{N \times d}$. $y = x / \|x\|$", EACH, "a norm of each sample"),
        (r"$x \in R^{B \times H \times d}$. $y = \sum_t x_t$", SAMPLES, "which axis t runs along"),
        (M + r"$L_b = \sum_j x_{bj}$. We minimise its mean over the batch.", STEPS, "that the formula lacks"),
        (M + r"Averaged over the batch: $L_b = \sum_j x_{bj}$.", STEPS, "that the formula lacks"),
        (M + r"$L_b = \sum_j x_{bj}$, averaged.", STEPS, "that the formula lacks"),
        (VAR + ", biased or unbiased.", BIASED, "by n or by n - 1"),
        (r"$x \in R^n$. $y_i = x_{(i)}$", lambda x: x, "needs an order"),
    ],
)
def test_what_is_open_is_refused(notes, function, cause):
    with profile(max_examples=10, phases=[Phase.generate]), pytest.raises(FormulaError, match=cause):
        assert_agrees(function, notes)


def test_a_failure_names_the_last_of_two_formulas():
    with pytest.raises(Disagreement, match="formula:  y = x, the last"):
        assert_agrees(lambda x: 2 * x, "$y = 2x$. At test time $y = x$.")


@pytest.mark.parametrize(
    ("notes", "function"),
    [
        (r"$t \in \{0, 1, \dots\}$. $0.5^{\lfloor t/30 \rfloor}$", lambda t: 0.5 ** ((t + 1) // 30)),
        (r"$t \ge 0$. $\min(0.9999, (1+t)/(10+t))$", lambda t: np.float32(min(0.999, (1 + t) / (10 + t)))),
    ],
)
def test_a_slip_at_a_step_or_a_cap_is_wrong_and_not_unstable(notes, function):
    with profile(max_examples=100), pytest.raises(Disagreement, match=r"^wrong"):
        assert_agrees(function, notes)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"names": {"x": 3}}, TypeError, "names maps"),
        ({"names": "x"}, TypeError, "names maps"),
        ({"rtol": "a"}, TypeError, "rtol is a number"),
        ({"pinned": [1]}, TypeError, "pinned maps"),
        ({"pinned": {"B": 2.5}}, FormulaError, "B is a size"),
        ({"pinned": {"B": 0}}, FormulaError, "B is a size"),
    ],
)
def test_an_option_of_the_wrong_kind_is_named(options, error, cause):
    with pytest.raises(error, match=cause):
        assert_agrees(lambda x: x, M + "$x$", **options)
