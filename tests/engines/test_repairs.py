import pytest

from derive.engines.repairs.arguments import _edits
from derive.engines.repairs.search import find_repairs
from derive.terms.printer import latex
from derive.terms.work import metered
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
    ("a*(x + y) + b*x = (a + b)*x + a*y + b*y", "term", "(a + b)*x + a*y"),
    ("a*x + a*y + b = a*x + y + b", "bracket", "a*(x + y) + b"),
    ("(a - b)^2/x = (a^2 - 2*a*b + b^2)*x", "ratio", None),
    ("exp(x)^2*exp(y) = exp(3*x + y)", "number", "exp(2*x + y)"),
    ("[[a, b]] @ [[2, 0], [0, 3]] = [[2*a, 4*b]]", "number", "[[2*a, 3*b]]"),
    ("127 + 157 = 384", "number", "284"),
    ("inv(A.T @ A) @ A.T @ (u + v) = A.T @ A @ A.T @ u + inv(A.T @ A) @ A.T @ v", "exponent", None),
    ("f(x*(x + 1)) + a = f(x^2 - x) + a", "sign", "f(x^2 + x) + a"),
    ("Integral(f(x)*(a + x), x, 0, b) = Integral(a*f(x) - x*f(x), x, 0, b)", "sign", None),
    ("E((Y - E(Y))^2) = E(Y) - E(Y)^2", "exponent", "E(Y^2) - E(Y)^2"),
    ("Var(a*Y + b) = a*Var(Y)", "exponent", "a^2*Var(Y)"),
    ("P(x, y)*P(y) = P(x, y)*P(x)", "order", "P(y, x)*P(x)"),
    ("P(x, y) = P(y, x)/P(y)", "factor", None),
    ("a*exp(-(x - 1)^2) ∝ exp(-x^2 - 2*x)", "sign", "exp(-x^2 + 2*x)"),
    ("x^2 + y^2 ≤ 2*x*y", "direction", "2*x*y"),
]


@pytest.mark.parametrize(("text", "kind", "mended"), SLIPS)
def test_the_slip_is_found_and_is_small(text, kind, mended):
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
        "a*(x + y) = a*x + a*z",  # z may be another name for y
        "a*x + b*y + c = c + a*x",  # b may be 0
        "a*(x + y) + b = a*x + a*y",  # and so here
        "f(x - y) + a*b = f(y - x) + a*b",  # f may be even
        "P(x, y)*P(y) = P(x)*P(y)",  # they may be independent
        "x*y + x ≤ y",
        "(x + y)^2 < x^2 + 2*x*y + y^2",
        "0.52*0.77 + 0.113 = 0.515",
    ],
)
def test_unrelated_sides_have_no_small_repair(text):
    assert not any(repair.small for repair in find_repairs(claim(text)))


def test_an_argument_of_a_defined_function_is_edited_in_its_definition_too():
    repair = find_repairs(claim("x^3 - 3*x*y*(x - y) - y^3 = named(f(x + y), (x + y)^3)"))[0]
    assert repair.mended is term("named(f(x - y), (x - y)^3)")


def test_a_slip_at_the_end_of_a_long_line_is_found():
    shared = " + ".join(f"sin({k}*x + y)*exp(x/{k})" for k in range(2, 40))
    best = find_repairs(claim(f"{shared} + (x + y)^2 = {shared} + x^2 + x*y + y^2"))[0]
    assert (best.side, best.small) == (1, True)
    assert best.mended.args[:38] == term(shared).args


def test_the_search_takes_nothing_from_the_budget_of_its_caller():
    with metered(10) as spent:
        assert find_repairs(claim("(x - y)^2 = x^2 + 2*x*y + y^2"))
    assert not spent.cut_short


def test_a_definition_is_never_edited():
    assert find_repairs(claim("sin(x - y) = sin(x)*cos(y) + cos(x)*sin(y)"))
    assert not find_repairs(claim("named(h, sin(x - y)) = named(g, sin(x + y))"))


def test_no_step_is_mended_by_a_factor_of_zero():
    mended = [latex(repair.mended) for repair, _ in _edits(claim("0^2*x + y = 1/2"))]
    assert mended
    assert not [text for text in mended if "0^2" in text]
