import math
import pickle
import warnings
from functools import partial

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import derive
from derive.testing import Disagreement, FormulaError, assert_agrees, inputs
from tests.testing.profiles import few_examples, profile  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_examples")

SHAPES = r"$X \in R^{m \times n}$, $w \in R^n$, $y \in R^m$, "
LOSS = SHAPES + r"$L = \frac{1}{2m}\|Xw-y\|^2$."
GRADIENT = LOSS + r" $\nabla_w L$"
SOFTPLUS = r"$\log(1 + e^x)$"


def gradient(X, w, y):
    return X.T @ (X @ w - y) / len(y)


def summed(X, w, y):
    return X.T @ (X @ w - y)


def softplus(x):
    return np.log(1 + np.exp(x))


def failure(function, notes, **options):
    with pytest.raises(Disagreement) as caught:
        assert_agrees(function, notes, **options)
    return caught.value


def test_the_message_has_a_call_that_reproduces_a_small_failure():
    error = failure(summed, GRADIENT)
    assert error.kind == "wrong"
    assert str(error).startswith("wrong: summed")
    assert error.arguments["X"].size <= 3
    call = str(error).splitlines()[1].removeprefix("  call:")
    assert eval(call).tolist() == error.got.tolist() != error.expected.tolist()
    assert error.expected == pytest.approx(gradient(**error.arguments))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    ("function", "notes", "hint"),
    [
        (summed, GRADIENT, "off by a factor m "),
        (lambda X, w, y: summed(X, w, y) / len(w), GRADIENT, "agrees only when m = n"),
        (lambda X, w, y: -gradient(X, w, y), GRADIENT, "the sign is flipped"),
        (lambda X, w, y: gradient(X, w, y)[:, None], GRADIENT, "not the shape"),
        (lambda x: math.log(x), r"$x > 0$. $\log_2 x$", "off by a factor ln 2"),
        (lambda A, x: 2 * A @ x, r"$A \in R^{n \times n}$. $\nabla_x x^T A x$", "A is symmetric"),
        (lambda A: A, r"$A \in R^{m \times n}$. $B_{ij} = A_{ji}$", "transposed"),
        (lambda z, k: z[k], r"$z \in R^n$, $k \in \{1, \dots, n\}$. $z_k$", "k counts from 1"),
        (lambda x: None, "$x^2$", "got:      None"),
        (lambda x: x.sum(0), r"$x \in R^{m \times n}$. $s_i = \sum_j x_{ij}$", "axes 0 and 1 of x"),
        (lambda z: z.argmax(), r"$z \in R^n$. $\arg\max_i z_i$", "got = expected - 1"),
        (
            lambda A: A @ A.T if len(A) == 1 else A[9],
            r"$A \in R^{m \times n}$. $A A^T$",
            "got:      IndexError",
        ),
    ],
)
def test_hints(function, notes, hint):
    error = failure(function, notes)
    assert error.kind == "wrong"
    assert hint in str(error)


def test_stability_can_be_waived():
    assert failure(softplus, SOFTPLUS).kind == "unstable"
    assert_agrees(softplus, SOFTPLUS, stability=False)


def test_code_that_follows_a_cancelling_formula_to_the_letter_is_unstable():
    notes = r"$x \in R^n$. $\frac1n \sum_i x_i^2 - (\frac1n \sum_i x_i)^2$"
    with profile(max_examples=100):
        assert failure(lambda x: sum(x**2) / len(x) - (sum(x) / len(x)) ** 2, notes).kind == "unstable"


def test_tolerances():
    assert failure(lambda x: x * 1.00001, "$x$").kind == "wrong"
    assert_agrees(lambda x: x * 1.00001, "$x$", rtol=1e-4)
    assert_agrees(lambda x: x + 1e-4, "$x$", atol=1e-3)
    with pytest.raises(ValueError, match="rtol"):
        assert_agrees(abs, "$x$", rtol=math.nan)


def test_a_label_that_chooses_a_case_excuses_nothing():
    notes = r"$y \in \{0,1\}$. $\begin{cases} x^2 & y = 1 \\ 0 & \text{otherwise} \end{cases}$"
    assert failure(lambda x, y: y * x**2 / 2, notes).kind == "wrong"


def test_the_domain_of_one_numbered_symbol_does_not_narrow_another():
    assert failure(lambda w_1, w_2: abs(w_1) + w_2, r"$w_2 \in \{0,1\}$. $w_1 + w_2$").kind == "wrong"


def test_numpy_warnings_never_count():
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        assert_agrees(lambda z: 1 / (1 + np.exp(-z)), r"$\frac{1}{1 + e^{-z}}$")


def test_arguments_are_copies():
    def shift(x, c):
        c += x
        return c

    offset = np.array([1.0, 2.0])
    assert_agrees(shift, r"$x, c \in R^n$. $x + c$", pinned={"c": offset})
    assert_agrees(partial(shift, c=offset), r"$x, c \in R^n$. $x + c$")
    assert offset.tolist() == [1, 2]


def scaled(a, x, mode="plain"):
    return a * x


@pytest.mark.parametrize(
    ("function", "notes", "options"),
    [
        (special.expit, r"$\sigma(z) = \frac{1}{1+e^{-z}}$", {}),
        (np.subtract, "$f(b, a) = b - a$", {}),
        (np.subtract, "$x - y$", {"names": {"x1": "x", "x2": "y"}}),
        (np.matmul, r"$A \in R^{m \times n}$, $v \in R^n$. $Av$", {}),
        (math.hypot, r"$\sqrt{a^2 + b^2}$", {}),
        (lambda x=0.0: 2 * x, "$2x$", {}),
        (lambda **given: given["a"] - given["b"], "$a - b$", {}),
        (math.log1p, r"$t > -1$. $\ln(1 + t)$", {}),
        (partial(np.multiply, 2), "$2t$", {}),
        (partial(scaled, 3), "$a x$", {}),
        (partial(scaled, a=3, mode="other"), "$3x$", {}),
        (
            partial(special.softmax, axis=1),
            r"$x \in R^{m \times n}$. $\frac{e^{x_{ij}}}{\sum_k e^{x_{ik}}}$",
            {},
        ),
        (np.vectorize(lambda t: t * t), "t^2", {}),
        (np.var, r"$x \in R^n$. $\frac1n \sum_i (x_i - \frac1n \sum_j x_j)^2$", {"names": {"a": "x"}}),
        (lambda x: 2 * x, r"\alpha x", {"pinned": {"alpha": 2}}),
        (lambda x, mode: x[0] + x[1], r"$\sum_{i=1}^n x_i$", {"pinned": {"n": 2, "mode": "fast"}}),
        (lambda x: [*map(float, x)], r"$x \in R^n$. $x$", {}),
        (lambda x: x > 0, r"$\begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}$", {}),
        (lambda z, k: z[k], r"$z \in R^n$, $k \in \{1, \dots, n\}$. $z_k$", {"names": {"k": "k - 1"}}),
        (lambda x, var: x / var, r"$\sigma > 0$. $x / \sigma^2$", {"names": {"var": r"\sigma^2"}}),
        (lambda s: s * (1 - s), r"$s = \frac{1}{1+e^{-z}}$. $\frac{ds}{dz}$", {}),
        (lambda w1, w2: w1 - w2, "$w_1 - w_2$", {}),
        (lambda w: w[0] - w[1], "$w_1 - w_2$", {}),
        (lambda beta_0, beta, x: beta_0 + beta @ x, r"$\beta_0 + \sum_{j=1}^p \beta_j x_j$", {}),
        (lambda x: np.diff(x), r"$x \in R^n$. $d_i = x_{i+1} - x_i$ for $i = 1, \dots, n-1$", {}),
        (lambda x: np.cumsum(x), r"$x \in R^n$. $s_i = \sum_{j=1}^{i} x_j$", {}),
        (lambda n: n * (n + 1) // 2, r"$\sum_{i=1}^n i$", {}),
        (lambda X, w, y: X.T @ X / len(y), LOSS + r" $\nabla_w^2 L$", {}),
        (lambda W, x: W.T @ x, r"$W \in R^{n \times 1}$, $x \in R^{n \times 1}$. $W^T x$", {}),
        (lambda p, q: 1.0, "$p, q > 0$, $p + q = 1$. $(p + q)^2$", {}),
        (lambda x, b: (x + b) ** 2, "$L = z^2$, where $z = x + b$.", {}),
        (lambda p, q: p.sum() - q.sum(), r"$p, q \in [0,1]^n$, $\sum_i p_i = \sum_i q_i = 1$. $0 p^T q$", {}),
        (lambda beta_1: beta_1, r"$\beta_1 \in (0,1)$. $|\beta_1|$", {}),
        (lambda x, a, b: x - a, r"$x \in [a, b]$. $|x - a|$", {}),
        (
            lambda A, x: A,
            r"$A \in R^{m \times n}$, $x \in R^n$, $f = Ax$. $\frac{\partial f}{\partial x}$",
            {},
        ),
        (lambda X, w, y: y @ X @ w, SHAPES + r"$\sum_{i=1}^m y^{(i)} w^T x^{(i)}$", {}),
        (lambda r: np.arange(len(r)) @ r, r"$r \in R^T$. $\sum_{t=0}^{T-1} t r_t$", {}),
        (
            lambda x, w: np.correlate(x, w),
            r"$x \in R^n$, $w \in R^k$, $k \le n$. $y_i = \sum_j w_j x_{i+j-1}$, $i = 1, \dots, n-k+1$",
            {},
        ),
        (lambda p: 1.0, r"$p \in [0,1]^n$. $S = \sum_i p_i$ with $\sum_i p_i = 1$.", {}),
    ],
)
def test_ways_to_call(function, notes, options):
    assert_agrees(function, notes, **options)


def test_a_derivation():
    derived = derive.gradient(LOSS, of="L", wrt="w")
    assert_agrees(gradient, derived)
    assert_agrees(derived.to_numpy(), derived, stability=False)
    assert failure(summed, derived).kind == "wrong"


def test_sympy_expressions():
    x, rate = sympy.Symbol("x"), sympy.Symbol("lambda", positive=True)
    assert_agrees(lambda x, lambda_: x * lambda_, x * sympy.Abs(rate))
    assert failure(lambda x: x, sympy.Abs(x)).kind == "wrong"
    m, n, i = sympy.symbols("m n i", integer=True, positive=True)
    A, v = sympy.MatrixSymbol("A", m, n), sympy.MatrixSymbol("v", n, 1)
    assert_agrees(lambda A, v: A @ v, A * v)
    assert_agrees(lambda a: a @ a, sympy.Sum(sympy.IndexedBase("a")[i] ** 2, (i, 0, n - 1)))
    assert_agrees(lambda x: [x, 1], sympy.Matrix([x, 1]))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Let $x > 0$.\n\n$$f = \\sqrt{x^2} \\label{eq:f}$$\n\n$$g = 2x$$\n"),
        (
            "a.tex",
            "Let $x > 0$.\n\\begin{equation}\\label{eq:f} f = \\sqrt{x^2} \\end{equation}\n\\[g = 2x\\]\n",
        ),
    ],
)
def test_a_labelled_formula(tmp_path, name, text):
    path = tmp_path / name
    path.write_text(text, encoding="utf-8")
    assert_agrees(lambda x: x, f"{path}#eq:f")
    assert_agrees(lambda x: x, path, label="eq:f")
    assert failure(lambda x: x, path).kind == "wrong"
    with pytest.raises(FormulaError, match="its labels: eq:f"):
        assert_agrees(lambda x: x, path, label="eq:h")


def test_a_hole_in_a_sheet_is_filled():
    assert_agrees(lambda k: k.mean(), r"maximum-likelihood.md#\hat{\lambda}")


@pytest.mark.parametrize(
    ("function", "notes", "options", "cause"),
    [
        (lambda x: x, "$\frac{x}{2}$", {}, r"\\frac .* raw string"),
        (lambda x: x, "$2 \times x$", {}, r"\\times .* raw string"),
        (lambda x: x, "$\nabla_x x^2$", {}, r"\\nabla .* raw string"),
        (lambda x: x, r"$\frac{x}{$", {}, "cannot read"),
        (lambda x: x, "$x$. $2x", {}, "not closed"),
        (lambda x: x, r"$x \in S$. $2x$", {}, "cannot read the set"),
        (lambda x: x, "", {}, "no formula"),
        (lambda x: x, r"$x \in R^n$", {}, "no formula"),
        (lambda x: x, 3, {}, "not int"),
        (lambda x: x, "missing.md#a", {}, "missing.md"),
        (lambda x: x, "$g(x) + 1$", {}, "g.* is not defined"),
        (lambda X: X, r"$X \in R^{m \times n}$. $X X$", {}, "cannot multiply"),
        (lambda x, weights: x, "$x$", {}, "'weights' matches no symbol"),
        (lambda x: x[0], "$x^2$", {}, "cannot be called"),
        (lambda x: x, None, {}, "docstring holds no formula"),
        (lambda x: x, "$x$", {"backward": True}, "needs PyTorch or JAX"),
        (lambda x: x, r"$x \in R^{m \times n}$. $x - \bar x$", {}, "which axis"),
        (lambda x: x, "$x + b$", {}, "depends on b"),
        (lambda: 1.0, "$x$", {}, "depends on x"),
        (np.add, "$x$", {}, "takes 2 arguments"),
        (lambda x: x, "$x$", {"names": {"t": "x"}}, "no parameter 't'"),
        (lambda x: x, "$x$", {"pinned": {"t": 1}}, "'t' is pinned"),
        (lambda x: x, "$x$", {"pinned": {"x": [1, 2]}}, "shape"),
        (lambda x: x, r"$\sqrt{-1 - x^2}$", {}, "too few valid points"),
    ],
)
def test_what_cannot_be_compared(function, notes, options, cause):
    with pytest.raises(FormulaError, match=cause):
        assert_agrees(function, notes, **options)


def test_the_profile_sets_the_number_of_points():
    def count(examples):
        calls = []
        with profile(max_examples=examples):
            assert_agrees(lambda x: calls.append(x) or x, "$x$")
        return len(calls)

    assert (count(40), count(80)) == (2 + 132, 2 + 264)  # one call is a trial, and one is compared exactly


@given(st.integers(2, 9))
@settings(max_examples=2)
def test_inside_another_hypothesis_test(c):
    assert_agrees(lambda x: c * x, f"${c} x$")
    assert failure(lambda x: x, f"${c} x$").kind == "wrong"


@pytest.mark.parametrize("extreme", [False, True])
def test_inputs_meet_the_declarations(extreme):
    notes = SHAPES + r"$p \in [0,1]^n$, $\sum_i p_i = 1$, $a < b$. $y^T X (w + p) \log(b - a)$"
    shapes = set()

    @given(inputs(notes, extreme=extreme))
    @settings(max_examples=25)
    def check(drawn):
        assert drawn["X"].shape == (len(drawn["y"]), len(drawn["w"]))
        assert drawn["p"].min() >= 0
        assert drawn["p"].sum() == pytest.approx(1)
        assert drawn["a"] < drawn["b"]
        shapes.add(drawn["X"].shape)

    check()
    assert len(shapes) > 5
