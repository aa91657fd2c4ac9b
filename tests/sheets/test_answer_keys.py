"""A hole gets the right answer, or else stays open and says why."""

import pytest
import sympy

import derive
from tests.sheets.cases import filled

POISSON = r"Let $X_1, \dots, X_n$ be i.i.d. $\text{Poisson}(\lambda)$"
BETA = r"Let $\theta \sim \text{Beta}(a, b)$ and "


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"$\arg\max_x x^2 e^{-x} = ?$", "x has no stated range"),
        (r"The profit is $P(x) = x^2 e^{-x}$. $\arg\max_x P(x) = ?$", "x has no stated range"),
        (r"Let $L(x) = x(1 - x)^2$. $\arg\max_x L(x) = ?$", "x has no stated range"),
        (r"$\arg\max_{x > 0} (a x - x^2) = ?$", "outside the range"),
        (r"Let $X_i \sim U(0, t)$, where $t \ge 5$. The MLE is $\hat t = ?$", "restricts t"),
        (POISSON + r", where $\lambda$ is an integer. The MLE is $\hat\lambda = ?$", "restricts λ"),
        (
            BETA + r"$\theta > 1/2$, $y \mid \theta \sim \text{Bin}(n, \theta)$. $E[\theta \mid y] = ?$",
            "restricts θ",
        ),
        (
            r"Let $w_i > 0$ and $p_i > 0$. Maximise subject to $\sum_{i=1}^n p_i = 1$: "
            r"$\arg\max_{p_i} \sum_{i=1}^n w_i \sqrt{p_i} = ?$",
            "no single value",
        ),
        (r"$\arg\min_x (x^2 - 1)^2 = ?$", "reached at 1 and at -1"),
        (r"$$\sin x = 0$$ $$x = ?$$", "repeat with each period"),
        ("$$2^x = x^2$$ $$x = ?$$", "no closed form"),
        (r"Let $\sigma$ be any activation. With $h = \sigma(wx)$, $\frac{dh}{dw} = ?$", "was not read"),
        (r"Let $T = X/n$. $\operatorname{Risk}(T) = ?$", "nothing says what"),
        (r"$\sum_{k=0}^\infty x^k = ?$", "needs abs(x) < 1"),
        (r"$\sum_{k=0}^n r^k = ?$", "needs r != 1"),
        (r"Let $a > 0$. $\int_0^1 \frac{\sin(a x^3) e^x \ln(1 + x^5)}{1 + x^7 + a} dx = ?$", "budget"),
        (POISSON + r", where $\lambda > 2$. The MLE is $\hat\lambda = ?$", "outside the range"),
        (POISSON + r" and $Y \sim \text{Poisson}(2\lambda)$. The MLE is $\hat\lambda = ?$", "more than one"),
        (r"Let $X_i \sim N(\mu, 1)$ be correlated. The MLE is $\hat\mu = ?$", "may not be independent"),
        (POISSON + r". Unlike the MLE, the MAP estimate is $\hat\lambda = ?$", "nothing defines it"),
        (r"The density is $f(x) = 2x/t^2$ on $[0, t]$. The Fisher information is $I(t) = ?$", "no range"),
        (r"Let $t \sim N(0, 1)$ and $y \mid t \sim \text{Poisson}(t)$. $E[t \mid y] = ?$", "not conjugate"),
    ],
)
def test_a_hole_with_no_verified_answer_stays_open(text, cause):
    (hole,) = filled(text).holes
    assert hole.result is None
    assert cause in hole.cause


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (r"$5 \pm 2 = ?$", "(3, 7)"),
        (r"$2\frac{1}{2} + 1 = ?$", "3.5"),
        (r"Let $\sigma$ be the ReLU. $\sigma(-2) = ?$", "0"),
        (r"For $x > 0$, $\arg\max_x x^2 e^{-x} = ?$", "2"),
        (r"$$\sqrt{x + 2} = x$$ $$x = ?$$", "2"),
        (r"Minimise $f(x, y) = x^2 + y^2$ subject to $x + y = 10$. $\arg\min_{x,y} f(x, y) = ?$", "(5, 5)"),
        (POISSON + r". The MLE is $\hat\lambda = ?$", r"\bar{x}"),
        (POISSON + r", where $\lambda \ge 2$. The MLE is $\hat\lambda = ?$", r"\max(\bar{x}, 2)"),
        (r"Let $X_i \sim U(0, \theta)$. The MLE is $\hat\theta = ?$", r"\max_{1 \le i \le n} x_i"),
        (r"Let $X_i \sim U(0, \theta)$. The method of moments gives $\hat\theta = ?$", r"2 \bar{x}"),
        (
            BETA + r"$y \mid \theta \sim \text{Bin}(n, \theta)$. $\theta \mid y \sim ?$",
            r"\mathrm{Beta}(a + y,b + n - y)",
        ),
        (r"Let $t \sim U(0, 1)$ and $Y \mid t \sim \text{Bin}(8, t)$. $E[t \mid Y = 6] = ?$", "0.7"),
        (POISSON + r". By the delta method, $\operatorname{Var}(\sqrt{\bar{X}}) \approx ?$", r"\frac{1}{4n}"),
        (POISSON + r". The Fisher information is $I_{10}(\lambda) = ?$", r"\frac{10}{\lambda}"),
        (POISSON + r", and $T$ an estimator of $\lambda^2$. $CRLB = ?$", r"\frac{4 \lambda^3}{n}"),
        (POISSON + r" and $\hat\lambda = \bar{X}$. $MSE(\hat\lambda) = ?$", r"\frac{\lambda}{n}"),
        (r"Let $X \sim \text{Exp}(\lambda)$. Its entropy is $h(X) = ?$", r"1 - \ln \lambda"),
        (r"Let $\text{logit}(p) = b_0 + b_1 x$. For an increase of 5 units, $OR = ?$", "e^{5b_1}"),
        (r"The counts 3, 1, 4, 2, 5 are a sample from $\text{Poisson}(m)$. The MLE is $\hat m = ?$", "3"),
        (
            r"With a $\text{Beta}(2, 3)$ prior on $t$, we see 7 successes in 10 trials. $E[t \mid y] = ?$",
            "0.6",
        ),
        (r"Let $X \sim N(0, 2)$. $\operatorname{Var}(e^X) \approx ?$", "47.21"),
    ],
)
def test_a_hole_that_invites_a_wrong_answer_gets_the_right_one(text, result):
    assert filled(text).holes[0].result == result


@pytest.mark.parametrize(
    "layout",
    [
        "**Exercise 1.** {}\n\n**Exercise 2.** {}",
        "# Problem set 3\n\n## 1. Sizes\n\n{}\n\n## 2. Spreads\n\n{}",
        "Homework\n\n1. {}\n2. {}",
    ],
)
def test_an_exercise_has_its_own_scope_unless_it_refers_back(layout):
    first, second = "Let $n = 16$ and $m = 2$.", r"Let $s = 8$. Then $s/\sqrt{n} = ?$"
    assert filled(layout.format(first, second)).holes[0].result != "2"
    assert (
        filled(layout.format(first, f"We go on from the previous exercise. {second}")).holes[0].result == "2"
    )


def test_the_mean_in_an_answer_can_be_written_out():
    text = POISSON + r". The MLE is $\hat\lambda = \bar{x} = \frac{1}{n}\sum_{i=1}^n x_i$."
    assert derive.check_text(text).results[-1].verdict.confirms


def test_a_local_derivative_is_shown_once():
    text = r"Let $z = wx + b$ and $L = z^2$. "
    text += r"$$\frac{\partial L}{\partial w} = ?$$ $$\frac{\partial L}{\partial b} = ?$$"
    lefts = [step.left for hole in filled(text).holes for step in hole.steps]
    assert lefts.count(r"\frac{\partial L}{\partial z}") == 1


@pytest.mark.parametrize(
    ("name", "wrong", "ask"),
    [
        ("powsimp", lambda *_, **__: sympy.Integer(7), lambda: derive.gradient("f = x^3", wrt="x")),
        ("solve", lambda *_, **__: [sympy.Rational(1, 3)], lambda: derive.mle("L = p^5 * (1-p)^4", "p")),
        ("simplify", lambda *_, **__: sympy.Integer(7), lambda: derive.odds_ratio("z = 2*x", "x")),
    ],
    ids=["gradient", "mle", "odds_ratio"],
)
def test_sympy_derives_the_result_and_is_not_trusted(monkeypatch, name, wrong, ask):
    assert ask().closed_form
    monkeypatch.setattr(sympy, name, wrong)
    with pytest.raises(derive.FormulaError):
        ask()
