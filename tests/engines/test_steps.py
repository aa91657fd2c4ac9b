import pytest

from derive.engines.findings import Fails, Holds, Open
from derive.engines.steps import decide_step, find_step_repairs, follows_by_factor
from derive.terms.claims import Assumptions
from derive.terms.domains import POSITIVE
from derive.terms.printer import latex
from tests.engines.typed import term

STEPS = {
    Holds: [
        "2*x + 3 == 7 <=> x == 2",
        "28/p == 52/(1 - p) => 28 - 28*p == 52*p",
        "k/p - (s - k)/(1 - p) == 0 <=> k*(1 - p) == (s - k)*p",
        "2^3 == 8 => log(8, 2) == 3",
        "k == s*p <=> p == k/s",
        "x^2 + 6 == 5*x <=> x == 2 or x == 3",
        "x^2 - 2*x + 1 == 0 <=> x == 1",
        "x^2 == 2 <=> x == sqrt(2) or x == -sqrt(2)",
        "x^2 == 2 <=> x == 1.414 or x == -1.414",
        "sqrt(x + 2) == x => x + 2 == x^2",
        "sqrt(x + 2) == x => x == 2 or x == -1",
        "sqrt(x + 2) == x <=> x == 2",
        "abs(x - 1) == 3 <=> x == 4 or x == -2",
        "ln(x) + ln(x - 3) == ln(4) <=> x == 4",
        "2^x == 10 <=> x == ln(10)/ln(2)",
        "ln(p/(1 - p)) == z => p/(1 - p) == exp(z)",
        "ln(p/(1 - p)) == z <=> p == sigmoid(z)",
        "p == 0.1596 - 0.1596*p => p == 0.1376",
        "p/(1 - p) == exp(-1.835) => p == 0.1596 - 0.1596*p",
        "f(x) == y => exp(f(x)) == exp(y)",
        "-2*x + 1 < 7 <=> x > -3",
        "2*x < 6 => x < 4",
        "x^2 < 4 <=> -2 < x and x < 2",
        "abs(x - 1) >= 3 <=> x <= -2 or x >= 4",
        "1/x > 2 <=> 0 < x and x < 1/2",
        "ln(x) < 1 <=> 0 < x and x < e",
        "3*x < 1 <=> x < 0.333",
        "k/a^2 < Sum(x[i]^2, i, 1, k)/a^4 <=> a^2 < Sum(x[i]^2, i, 1, k)/k",
        "x + y == 3 and x - y == 1 <=> x == 2 and y == 1",
        "x + y == 3 and x - y == 1 => 2*x == 4",
        "x + y == 1 and x == 2*y => x == 0.667 and y == 0.333",
        "Sum(x[i] - b, i, 1, k) == 0 <=> b == Sum(x[i], i, 1, k)/k",
        "A @ w == u => w == inv(A) @ u",
        "X.T @ (X @ w - t) == 0 => X.T @ X @ w == X.T @ t",
        "X.T @ X @ w == X.T @ t => w == inv(X.T @ X) @ X.T @ t",
        "A @ v == k*v => (A - k*I) @ v == 0",
    ],
    Fails: [
        "28 - 28*p == 52*p => 24*p == 28",
        "x^2 == 4 <=> x == 2",
        "2*x + 3 == 7 => 5 == 7",
        "2^3 == 8 => log(8, 2) == 4",
        "x*y == x <=> y == 1",
        "x^2 == -4 <=> x == 2",
        "abs(x) == x <=> x > 0",
        "x^2 == 4*x <=> x == 4",
        "x^2 + 6 == 5*x => x == 2 or x == -3",
        "x^2 + 6 == 5*x => (x - 2)*(x + 3) == 0",
        "x^2 - 2*x + 1 == 0 => x == 1 or x == -1",
        "sqrt(x + 2) == x <=> x + 2 == x^2",
        "(x^2 - 1)/(x - 1) == 2*x + 1 <=> x^2 - 1 == (2*x + 1)*(x - 1)",
        "ln(x) + ln(x - 3) == ln(4) <=> x*(x - 3) == 4",
        "p == exp(z) - p*exp(z) => p*(1 - exp(z)) == exp(z)",
        "k/x == Sum(y[i], i, 1, k) => x == Sum(y[i], i, 1, k)/k",
        "a*x == b*x => (a + b)*x == 0",
        "p == 0.1596 - 0.1596*p => p == 0.2376",
        "-2*x < 6 => x < -3",
        "2*x < 6 <=> x <= 3",
        "2*x <= 6 => x < 3",
        "x^2 > 4 => x > 2",
        "a/x > 2 <=> a > 2*x",
        "1/x > 2 <=> x < 1/2",
        "x + y == 3 and x - y == 1 => x == 1 and y == 2",
        "x + y == 3 and x - y == 1 => 2*x == 2",
        "A @ w == u => w == A @ u",
        "A @ B == C => A == inv(B) @ C",
        "A @ v == k*v => (A + k*I) @ v == 0",
    ],
    Open: [
        "x^2 == -1 => x == 5",
        "x + 1 == x <=> 1 == 0",
        "x == 2 => x + x == 2*x",
        "x + x == 2*x => x == 3",
        "x + 1 == 3 => y == 2",
        "x + 1 == 3 => x + y == 5",
    ],
}


def decided(text, **domains):
    premise, conclusion = text.replace("<=>", "=>").split(" => ")
    return decide_step(term(premise), term(conclusion), Assumptions(domains), both_ways="<=>" in text)


@pytest.mark.parametrize(("text", "kind"), [(text, kind) for kind in STEPS for text in STEPS[kind]])
def test_step(text, kind):
    assert isinstance(decided(text), kind)


@pytest.mark.parametrize(
    "text", ["2*x + 3 == 7 <=> x == 2", "x^2 + 6 == 5*x <=> x == 2 or x == 3", "-2*x < 6 <=> x > -3"]
)
def test_school_algebra_is_proved(text):
    assert decided(text).proved


@pytest.mark.parametrize(
    "text",
    [
        "x*y == 0 => x == 0",
        "x*y == y^2 => x == y",
        "a*x == a*y => x == y",
        "x^2 == 5*x => x == 5",
        "a*x^2 + b*x + c == 0 => x == (-b + sqrt(b^2 - 4*a*c))/(2*a)",
        "sin(x) == 1/2 => x == pi/6",
        "x^2 + y^2 == 25 and x - y == 1 => x == 4 and y == 3",
    ],
)
def test_a_step_that_drops_a_solution_is_open(text):
    assert (type(finding := decided(text)), finding.code) == (Open, "loses-solution")


def test_a_solution_that_the_assumptions_rule_out_is_not_lost():
    assert isinstance(decided("x^2 == 5*x => x == 5", x=POSITIVE), Holds)
    assert isinstance(decided("x*y == 0 => x == 0", y=POSITIVE), Holds)


def test_a_lost_root_is_named():
    assert "loses x = -2" in decided("x^2 == 4 => x == 2").message
    fails = decided("x^2 == 4 <=> x == 2")
    assert (fails.code, fails.counterexample) == ("loses-solution", {"x": "-2"})


def test_dividing_an_inequality_needs_a_sign():
    fails = decided("a*x < b => x < b/a")
    assert (fails.true_if, fails.only_for_unstated_domain) == ("true for a > 0", True)


def test_a_factor_links_only_equations_that_say_the_same():
    premise = term("55/p == 45/(1 - p)")
    assert follows_by_factor(premise, term("55 - 55*p == 45*p"), Assumptions()).proved
    assert follows_by_factor(premise, term("55 + 55*p == 45*p"), Assumptions()) is None
    assert follows_by_factor(term("x < 2"), term("-x < -2"), Assumptions()) is None


@pytest.mark.parametrize(
    ("premise", "conclusion", "mended"),
    [
        ("p == exp(z) - p*exp(z)", "p*(1 - exp(z)) == exp(z)", r"p(1 + \exp(z))"),
        ("k/x == s", "x == s/k", r"\frac{k}{s}"),
        ("2*x + 3 == 17", "x == 10", "7"),
    ],
)
def test_a_step_is_repaired(premise, conclusion, mended):
    assert latex(find_step_repairs(term(premise), term(conclusion), Assumptions())[0].mended) == mended
