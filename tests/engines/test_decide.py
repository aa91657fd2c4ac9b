import pytest

from derive.engines.decide import decide, diagnose, holds_numerically
from derive.engines.findings import Fails, Holds, Open
from derive.terms.domains import POSITIVE, REAL
from tests.engines.typed import claim

FINDINGS = {
    Holds: [
        "(x + y)^2 = x^2 + 2*x*y + y^2",
        "D(sigmoid(x), x) = sigmoid(x)*(1 - sigmoid(x))",
        "D(w.T @ A @ w, w) = (A + A.T) @ w",
        "exp(x) ≥ 1 + x",
        "22/7 > pi",
        "pi ≈ 22/7",
        "f(x + y) ≠ f(x) + f(y)",
        "1/3 ≠ 0.33",
        "Int(x*exp(x), x) = (x - 1)*exp(x) + c",
        "Int(x*cos(x), x) = x*sin(x) - Int(sin(x), x)",
        "Int(2*x, x) = 2*Int(x, x)",
        "ln(1 + x) ≈ x",
        "sigmoid(x) ≈ 1/2 + x/4",
        "f(x + h) ≈ f(x) + h*D(f(x), x)",
    ],
    Fails: [
        "(x + y)^2 = x^2 + y^2",
        "x/(x + 10^-12) = 1",
        "x^2 ≥ x",
        "1/2 ≠ 2/4",
        "pi ≈ 100/7",
        "Int(x*exp(x), x) = (x + 1)*exp(x) + c",
    ],
    Open: [
        "sqrt(-1 - x^2) = x",
        "x + x ≠ 2*x",
        "2/3 ≥ 0.67",
        "Int(f(x), x) = 1",
        "ln(1 + x) ≈ -x",
        "exp(x) ≈ 1 + x + x^2",
        "tanh(x) = x - x^3/3 + O(x^5)",  # nothing says where x goes
    ],
}


@pytest.mark.parametrize(("text", "kind"), [(text, kind) for kind in FINDINGS for text in FINDINGS[kind]])
def test_finding(text, kind):
    assert isinstance(decide(claim(text)), kind)
    assert holds_numerically(claim(text)) == (kind is Holds)


@pytest.mark.parametrize(
    "text",
    [
        "(x + 1)*(x - 1) = x^2 - 1",
        "Int(x*exp(x), x) = (x - 1)*exp(x) + c",
        "Int(x*exp(x), x) = (x - 1)*exp(x) + 1",
    ],
)
def test_an_identity_is_proved(text):
    assert decide(claim(text)).proved


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("exp(-(x - a)^2/2) ∝ exp(a*x - x^2/2)", Holds),
        ("exp(-(x - a)^2/2) ∝ exp(-a*x - x^2/2)", Fails),
        ("0*x ∝ x", Open),
        ("a ∝ b", Open),
        ("x^2 + a ∝ x^2", Open),
    ],
)
def test_proportion(text, kind):
    assert isinstance(decide(claim(text, varying="x")), kind)


def explained(text, **domains):
    link = claim(text, **domains)
    return diagnose(link, decide(link))


def test_the_counterexample_is_one():
    fails = explained("(x + 1)^2 = x^2 + 1")
    x = int(fails.counterexample["x"])
    assert fails.message == f"at x = {x} the left side is {(x + 1) ** 2}, the right side {x**2 + 1}"
    assert not fails.true_if


def test_only_an_unstated_domain_excuses_a_failure():
    fails = explained("sqrt(x^2) + y = x + y")
    assert (fails.true_if, fails.only_for_unstated_domain) == ("true for x > 0", True)
    assert not explained("sqrt(x^2) = x", x=REAL).true_if
    assert explained("abs(ln(p)) = -ln(p)").true_if == "true for 0 < p < 1"
    assert isinstance(decide(claim("sqrt(x^2) = x", x=POSITIVE)), Holds)


def test_a_missing_property_is_named():
    fails = explained("D(w.T @ A @ w, w) = 2*(A @ w)")
    assert (fails.true_if, fails.only_for_unstated_domain) == ("true if A is symmetric", False)
    assert explained("inv(A) = A.T").true_if == "true if A is orthogonal"
