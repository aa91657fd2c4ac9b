import pytest

from derive.engines.repairs.search import find_repairs
from derive.terms.printer import latex
from tests.engines.typed import claim, term

H = "named(h, tanh(a*x + b))"
SLIPS = [
    ("(x - y)^2 = x^2 + 2*x*y + y^2", "sign", "x^2 - 2*x*y + y^2"),
    ("D(1/(1 + exp(-x)), x) = -exp(x)/(1 + exp(-x))^2", "sign", "exp(-x)/(1 + exp(-x))^2"),
    ("(x - y)*(x - y) + 1 = (x + y)*(x + y) + 1", "sign", "(x - y)*(x - y) + 1"),
    (f"D({H}, a) = (1 - {H})*x", "exponent", f"(1 - {H}^2)*x"),
    ("D(x[1]*a + x[2]*b + c, a) = x[2]", "index", "x[1]"),
    ("Sum(x[k]*y[k], k, 1, 2) = x[1]*y[1] + x[1]*y[1]", "index", None),
    ("(1 - r^k)/(1 - r) = Sum(r^j, j, 0, k)", "limit", "Sum(r^j, j, 0, k - 1)"),
    ("D(Sum((x[i] - b)^2, i, 1, k)/k, b) = -2*Sum(x[i] - b, i, 1, k)", "factor", None),
    ("D((a*x - y)^2, a) = (a*x - y)*x", "factor", "2*(a*x - y)*x"),
    ("D((a*x - y)^2, a) = 2*(a*x - y)", "factor", "x*2*(a*x - y)"),
    ("(x + 3)*(x + 4) = x^2 + 11*x + 12", "number", "x^2 + 7*x + 12"),
    ("(x + y)^2 = x^2 + 2*x*x + y^2", "symbol", None),
    ("(a*x + b*x)/(y*x) = y/(a + b)", "ratio", "(a + b)/y"),
    ("D(sigmoid(x), x) = sigmoid(x) - (1 - sigmoid(x))", "operator", "sigmoid(x)*(1 - sigmoid(x))"),
    ("D(x*sin(x), x) = sin(x) + x*sin(x)", "function", "sin(x) + x*cos(x)"),
    ("D(x*ln(x) + a*x, x) = ln(x) + a", "term", "ln(x) + a + 1"),
    ("D(u.T @ A @ w, w) = A @ u", "transpose", "A.T @ u"),
    ("D(w.T @ A @ w, w) = 2*(A @ w)", "transpose", "(A + A.T) @ w"),
    ("inv(A @ B) = inv(A) @ inv(B)", "order", "inv(B) @ inv(A)"),
    ("Int(x*exp(x), x) = (x + 1)*exp(x)", "sign", "(x - 1)*exp(x)"),
]


@pytest.mark.parametrize(("text", "kind", "mended"), SLIPS)
def test_the_slip_is_found_and_tells(text, kind, mended):
    best = find_repairs(claim(text))[0]
    assert (best.kind, best.side, best.small) == (kind, 1, True)
    assert mended is None or latex(best.mended) == latex(term(mended))


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("2.718/10.475 ≈ 0.295", "0.259"),
        ("0.971 - 12/20 - 8/20*0.811 = 0.47", "0.047"),
        ("0.18/1.18 ≈ percent(22.0)", r"15.3\%"),
        ("200960 + 32896 + 1290 = 234146", "235146"),
        ("0.3 - 0.85 = 0.55", "-0.55"),
    ],
)
def test_a_wrong_number_gets_its_right_digits(text, digits):
    assert latex(find_repairs(claim(text))[0].mended) == digits


@pytest.mark.parametrize(
    "text",
    [
        "x = y",
        "a + b = 0",
        "2*x = 6",
        "x + y = x - y",
        "2*x + 3 = x + 3",
        "x^2 + 6 = 5*x",
        "y = y - a*g",
        "p + q = 1",
        "Sum(x[i] - y[i], i, 1, k) = 0",
        "a*x + b*y + c = a*x + b*y",
        "X.T @ X @ w = X.T @ t",
    ],
)
def test_unrelated_sides_have_no_telling_repair(text):
    assert not any(repair.small for repair in find_repairs(claim(text)))


def test_a_definition_is_never_edited():
    assert find_repairs(claim("sin(x - y) = sin(x)*cos(y) + cos(x)*sin(y)"))
    assert not find_repairs(claim("named(h, sin(x - y)) = named(g, sin(x + y))"))
