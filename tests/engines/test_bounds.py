"""A bound, an order of growth and a stated domain need more than samples."""

from dataclasses import replace

import pytest

import derive
from derive.engines.decide import decide, holds_numerically
from derive.engines.findings import Holds, Open
from derive.symbolic.prove import prove
from derive.terms import build as b
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import INTEGER, POSITIVE, PROBABILITY, REAL, SIZE
from tests.engines.typed import claim, term

DOMAINS = {"a": POSITIVE, "c": POSITIVE, "p": PROBABILITY, "n": SIZE, "z_{#}": POSITIVE}
TRUE = [
    "cos(x) ≥ 1 - x^2/2",
    "sin(a) < a",
    "ln(1 + a) ≥ a - a^2/2",
    "a*ln(a) ≥ -1/e",
    "-p*ln(p) - (1 - p)*ln(1 - p) ≤ ln(2)",
    "ln((a + c)/2) ≥ (ln(a) + ln(c))/2",
    "(1 + a)^n ≥ 1 + n*a",
    "ln(exp(x) + exp(y)) > max(x, y)",
    "ln(exp(x) + exp(y)) ≤ max(x, y) + ln(2)",
    "abs(Sum(x[i], i, 1, n)) ≤ Sum(abs(x[i]), i, 1, n)",
    "ln(Sum(z[i], i, 1, n)/n) ≥ Sum(ln(z[i]), i, 1, n)/n",
    "2*(u.T @ v) ≤ u.T @ u + v.T @ v",
    "Sum(1/k, k, 1, n) ≤ 1 + ln(n)",
]
# Each would follow from one of the rules, but for a pole, a kink, a start or a sign that the rule must mind.
FALSE = [
    "tan(a) ≥ a",
    "1/(1 - a) ≥ 1",
    "a - 2*floor(a) ≥ 0",
    "sin(x) ≤ x",
    "exp(x) > 1 + x",
    "exp(x) ≥ 1 + x + x^2/2",
    "Sum(z[i], i, 1, n) > Sum(z[i], i, 1, n)/n",
    "Sum(x[i]^3, i, 1, n)/n ≥ (Sum(x[i], i, 1, n)/n)^3",
    "Sum(z[i], i, 2, n) > 0",
    "Sum(1/k, k, 1, n) ≤ 9",
    "Sum(1/k, k, 1, n) ≤ 0.9 + ln(n)",
    "sqrt(x^2) ≤ x",
    "ln(a)/x ≤ (a - 1)/x",
]
REVERSED = dict(zip("<≤>≥", ">≥<≤", strict=True))


@pytest.mark.parametrize("text", TRUE)
def test_a_bound_is_proved_and_its_reverse_is_not(text):
    bound = claim(text, **DOMAINS)
    assert decide(bound).proved
    assert not prove(replace(bound, sign=REVERSED[bound.sign]))


@pytest.mark.parametrize("text", FALSE)
def test_no_rule_proves_a_false_bound(text):
    assert not prove(claim(text, **DOMAINS))


@pytest.mark.parametrize(
    "text", ["Sum(1/k, k, 1, n) ≤ 12", "(x*y - 1)^2 + x^2 ≥ 10^-9", "(x^2 - 2)^2 > 0", "x^2 ≠ 2"]
)
def test_a_bound_that_was_only_sampled_is_open(text):
    bound = claim(text, **DOMAINS)
    assert holds_numerically(bound)
    assert not isinstance(decide(bound), Holds)


def test_unequal_over_a_stated_range_means_never_equal():
    assert decide(claim("exp(x) ≠ 0", x=REAL)).proved
    assert decide(claim("x^3 ≠ 7*x", x=REAL)).code == "sides-meet"
    assert isinstance(decide(claim("A @ B ≠ B @ A")), Holds)


@pytest.mark.parametrize(
    ("text", "point", "holds"),
    [
        ("ln(1 + x) ≈ x", b.ZERO, True),
        ("ln(1 + x) ≈ x", b.INFINITY, False),
        ("ln(1 + x) ≈ ln(x)", b.INFINITY, True),
        ("ln(x) ≈ x - 1", b.ONE, True),
        ("ln(x) ≈ 1 - x", b.ONE, False),
        ("(1 + 1/x)^x ≈ e", b.INFINITY, True),
        ("1 - 1/x ≈ 1 + 1/x", b.INFINITY, False),
        ("exp(2*x) ≈ exp(-2*x)", b.ZERO, False),
        ("x = O(x^2)", b.ZERO, False),
        ("x^2 = O(x)", b.ZERO, True),
        ("x^3 + x = x + O(x^2)", b.INFINITY, False),
        ("x^3 + x = x^3 + O(x^2)", b.INFINITY, True),
    ],
)
def test_a_stated_regime_is_honoured(text, point, holds):
    finding = decide(replace(claim(text), assumptions=Assumptions(tends={"x": point})))
    assert (isinstance(finding, Holds) and finding.proved) if holds else isinstance(finding, Open)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("ln(x^2) = 2*ln(x)", REAL),
        ("ln(x*y) = ln(x) + ln(y)", REAL),
        ("sqrt(x)^2 = x", REAL),
        ("Sum(1, k, x, y) = y - x + 1", INTEGER),
    ],
)
def test_both_sides_need_a_value_throughout_a_stated_domain(text, domain):
    assert isinstance(decide(claim(text)), Holds)
    assert decide(claim(text, x=domain, y=domain)).code == "unstated-domain"


def test_an_integral_must_converge_throughout_a_stated_domain():
    area = b.over("integral", term("1/x^2"), term("x"), term("a"), term("c"))
    for domain, holds in ((REAL, False), (POSITIVE, True)):
        assumptions = Assumptions({"a": domain, "c": domain}, conditions=(term("a < c"),))
        assert isinstance(decide(Claim(area, "=", term("1/a - 1/c"), assumptions)), Holds) == holds


@pytest.mark.parametrize(("sign", "expected"), [("<", "proved"), (r"\le", "unknown")])
def test_a_series_must_converge_at_a_closed_end(sign, expected):
    assert (
        verdict(rf"Let $0 \le r {sign} 1$. Then $\sum_{{t=0}}^\infty r^t = \frac{{1}}{{1-r}}$.") == expected
    )


@pytest.mark.parametrize(
    ("bound", "expected"),
    [
        (r"\|x+y\| \le \|x\| + \|y\|", "proved"),
        (r"\|x\|_2 \le \|x\|_1", "proved"),
        (r"\|x\|_1 \le \|x\|_2", "refuted"),
    ],
)
def test_a_bound_on_long_vectors_is_decided(bound, expected):
    assert verdict(rf"For all $x, y \in \mathbb{{R}}^{{128}}$, ${bound}$.") == expected


def test_a_derivative_is_claimed_only_where_its_function_is_real():
    assert decide(claim("D(ln(1 - x), x) = -1/(1 - x)", x=POSITIVE)).proved


def test_a_removable_point_is_harmless():
    assert decide(claim("(x^2 - 1)/(x - 1)*sqrt(x^2 + 1) = (x + 1)*sqrt(x^2 + 1)", x=REAL)).proved


def verdict(text):
    return derive.check_text(text).results[-1].verdict


@pytest.mark.parametrize(
    "text",
    [
        r"For any random variable $X$, $E[X^4] \ge E[X^2]^2$.",
        r"For any random variable $X$, $E[e^X] \ge e^{E[X]}$.",
        r"$E[XY]^2 \le E[X^2]E[Y^2]$",
        r"$\mathrm{Corr}(X,Y) \le 1$",
        r"Let $p_i > 0$ and $\sum_{i=1}^n p_i = 1$. Then $-\sum_{i=1}^n p_i \ln p_i \le \ln n$.",
        r"$P(A \cup B) \le P(A) + P(B)$",
        r"$\log p(x) \ge E_{q(z|x)}[\log \frac{p(x,z)}{q(z|x)}]$",
        r"For all $x, y, z \in \mathbb{R}^n$, $\|x - z\|_1 \le \|x-y\|_1 + \|y-z\|_1$.",
        r"For all $x, y \in \mathbb{R}^n$, $2\|x\|\|y\| \le \|x\|^2 + \|y\|^2$.",
        r"Let $T \sim t_5$. Then $\mathrm{Var}(T) = 5/3$.",
    ],
)
def test_proved_in_text(text):
    assert verdict(text) is derive.Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        r"For any random variable $X$, $E[X^4] \le 50 E[X^2]^2$.",
        r"Let $X_1, \dots, X_n$ be i.i.d. with variance $\sigma^2$. $\mathrm{Var}(\sum_i X_i) \le 7\sigma^2$",
        r"Let $T \sim t_2$. Then $E[T^3] = 0$.",
        r"Let $X \sim \mathrm{Exp}(1)$. Then $E[e^{3X}] = -1/2$.",
    ],
)
def test_not_confirmed_in_text(text):
    assert not verdict(text).confirms
