"""Each table lists true claims that must be proved, or false ones that must not be."""

import pytest

from derive.symbolic.prove import prove
from derive.terms import build
from derive.terms.claims import Property
from derive.terms.domains import BINARY, COUNT, INTEGER, POSITIVE, PROBABILITY, SIZE
from tests.symbolic.shorthand import (
    D,
    Int,
    Prod,
    Sum,
    T,
    at,
    atan,
    cases,
    choose,
    claim,
    cos,
    delta,
    det,
    e,
    erf,
    exp,
    eye,
    fact,
    family,
    function,
    gamma,
    given,
    half,
    inv,
    least,
    lim,
    ln,
    log,
    matrix,
    most,
    named,
    oo,
    op,
    pi,
    rel,
    relu,
    sigmoid,
    sin,
    sqrt,
    symbols,
    tan,
    tanh,
    tr,
    unspecified,
    written,
)  # fmt: skip

x, y, z, a, b, c, p, q, s, t, i, j, k, n, m, d = symbols("x y z a b c p q s t i j k n m d")
xs, ys, zs, ws = map(family, "xyzw")
f, g = map(unspecified, "fg")
A, B, C = (matrix(name, n, n) for name in "ABC")
X, W, Y = matrix("X", m, n), matrix("W", n, d), matrix("Y", m, d)
u, v, r = matrix("u", n), matrix("v", n), matrix("r", m)
unit, positive = given(p=PROBABILITY, q=PROBABILITY), given(**dict.fromkeys("abstxy", POSITIVE))
in_range = given(rel(1, "≤", j), rel(j, "≤", n), rel(1, "≤", i), rel(i, "≤", n))
mean, activation = Sum(xs(k), k, 1, n) / n, named("h", sigmoid(a * x + b))
hat = X @ inv(X.T @ X) @ X.T


def softmax(position):
    return exp(zs(position)) / Sum(exp(zs(k)), k, 1, n)


def where(name, key):
    return given(properties={name: key})


def total(entries):
    rows, columns = entries.term.shape
    return (
        T(build.filled(build.ONE, (build.ONE, rows)))
        @ entries
        @ T(build.filled(build.ONE, (columns, build.ONE)))
    )


def row_softmax(scores):
    return exp(scores) / (exp(scores) @ T(build.filled(build.ONE, (d.term, build.ONE))))


# fmt: off
EQUAL = [
    (1 / (1 + exp(-z)), exp(z) / (1 + exp(z))),
    (tanh(x), 2 * sigmoid(2 * x) - 1),
    (half + tanh(z / 2) / 2, sigmoid(z)),
    (ln(1 - sigmoid(z)), -z - ln(1 + exp(-z))),
    (ln(exp(a) + exp(b)), m + ln(exp(a - m) + exp(b - m))),
    (ln(p**k * (1 - p) ** (n - k)), k * ln(p) + (n - k) * ln(1 - p)),
    (ln(p**550 * (1 - p) ** 450), 550 * ln(p) + 450 * ln(1 - p)),
    (p**y * (1 - p) ** (1 - y), (1 - p) * exp(y * ln(p / (1 - p)))),
    (ln(x**2), 2 * ln(x)),
    (ln(x**2 - 1), ln(x - 1) + ln(x + 1)),
    (ln(exp(-((x - m) ** 2) / (2 * s**2)) / sqrt(2 * pi * s**2)),
     -ln(2 * pi) / 2 - ln(s) - (x - m) ** 2 / (2 * s**2)),
    (log(8, 2) / 4 + 3 * log(op(build.div, 4, 3), 2) / 4, op(build.div, 9, 4) - 3 * log(3, 2) / 4),
    (n * p / sqrt(n * p * (1 - p)), sqrt(n * p / (1 - p)), given(n=SIZE)),
    (sqrt(x**2 + 2 * x + 1), abs(x + 1)),
    (sqrt(x) ** 2, x),
    ((x**3) ** op(build.div, 1, 3), x),
    ((x**k) ** n, x ** (k * n), given(n=INTEGER)),
    (sqrt(10**20 + 1) - 10**10, 1 / (sqrt(10**20 + 1) + 10**10)),
    (sqrt(p**2 * (1 - p) ** 2), p * (1 - p), unit),
    (abs(ln(p)), -ln(p), unit),
    (most(p, p**2), p, unit),
    (least(relu(x), 6), relu(x) - relu(x - 6)),
    (ln(1 + exp(x)), relu(x) + ln(1 + exp(-abs(x)))),
    (abs(x), cases((x, rel(x, ">", 0)), (-x, rel(x, "≤", 0)))),
    (p**y * (1 - p) ** (1 - y), y * p + (1 - y) * (1 - p), given(y=BINARY, p=PROBABILITY)),
    (y**2, y, given(y=BINARY)),
    ((-1) ** (2 * k), 1, given(k=INTEGER)),
    ((a / s) ** k * s**k, a**k, positive),
    (sin(2 * x), 2 * sin(x) * cos(x)),
    (sin(x / 2) ** 2, (1 - cos(x)) / 2),
    (cos(a + b), cos(a) * cos(b) - sin(a) * sin(b)),
    (1 + tan(x) ** 2, 1 / cos(x) ** 2),
    (sin(x + pi / 2), cos(x)),
    (4 * atan(1), pi),
    (gamma(a + 2) / gamma(a), a**2 + a),
    (choose(n, k) + choose(n, k + 1), choose(n + 1, k + 1)),
    (gamma(half) ** 2, pi),
    (erf(-x), -erf(x)),
    (p + q**2, 1 - q + q**2, given(rel(p + q, "=", 1))),
    (x**4 - y**4, x**2 - y**2, given(rel(x**2 + y**2, "=", 1))),
    (exp(a / (s + t)) * exp(a * s / (t * (s + t))), exp(a / t)),
    # Derivatives
    (D(-y * ln(activation) - (1 - y) * ln(1 - activation), a), (activation - y) * x),
    (D(-y * ln(activation), activation), -y / activation),
    (D(p**k * (1 - p) ** (n - k), p), p ** (k - 1) * (1 - p) ** (n - k - 1) * (k - n * p)),
    (op(build.named, D(ln(s), s**2), D(ln(s), s) / D(s**2, s)), 1 / (2 * s**2)),
    (D(x**x, x), x**x * (ln(x) + 1)),
    (D(abs(x), x), x / abs(x)),
    (D(relu(x), x), rel(x, ">", 0)),
    (D(f(g(x)) * g(x), x), at(D(f(t), t), t, g(x)) * D(g(x), x) * g(x) + f(g(x)) * D(g(x), x)),
    (D(D(f(x, y), x), y), D(D(f(x, y), y), x)),
    # Sums and products
    (Sum((xs(i) - mean) ** 2, i, 1, n), Sum(xs(j) ** 2, j, 1, n) - n * mean**2),
    (D(softmax(i), zs(j)), softmax(i) * (delta(i, j) - softmax(j)), in_range),
    (D(-Sum(ys(i) * ln(softmax(i)), i, 1, n), zs(j)), softmax(j) - ys(j),
     given(rel(1, "≤", j), rel(j, "≤", n), rel(Sum(ys(c), c, 1, n), "=", 1))),
    (D(Sum(xs(i) ** 2, i, 1, n), xs(i)), 2 * xs(i), in_range),
    (D(Sum(relu(a * xs(i)), i, 1, n), a), Sum(rel(a * xs(i), ">", 0) * xs(i), i, 1, n)),
    (D(Sum(ws(k) ** 2, k, 1, d), ws(j)), 2 * ws(j)),
    (D(softmax(i), zs(j)), -softmax(i) * softmax(j), given(rel(i, "≠", j))),
    (Sum(sigmoid(xs(i)) + sigmoid(-xs(i)), i, 1, n), n),
    (Sum(Sum(xs(i) * ys(i, j), i, 1, n), j, 1, m), Sum(xs(i), i, 1, n),
     given(rel(Sum(ys(a, b), b, 1, m), "=", 1))),
    (ln(Prod(a ** xs(i) * exp(-a) / fact(xs(i)), i, 1, n)),
     ln(a) * n * mean - n * a - Sum(ln(fact(xs(i))), i, 1, n)),
    (Prod(a * exp(-a * xs(i)), i, 1, n), a**n * exp(-a * n * mean)),
    (Prod(k, k, 1, n), fact(n)),
    (Sum(xs(i), i, 0, n + 1), xs(0) + Sum(xs(i + 1), i, 0, n - 1) + xs(n + 1)),
    (Sum(k**3, k, 1, n), (n * (n + 1) / 2) ** 2),
    (Sum(a**k, k, 0, n - 1), (1 - a**n) / (1 - a)),
    (Sum(k * p ** (k - 1), k, 1, oo), 1 / (1 - p) ** 2, unit),
    (Sum(k**2 * choose(n, k) * p**k * (1 - p) ** (n - k), k, 0, n), n * p * (1 - p) + (n * p) ** 2, unit),
    (Sum(choose(n, k), k, 1, n), 2**n - 1),
    (Sum(k * a**k * exp(-a) / fact(k), k, 0, oo), a, positive),
    (Sum(1 / (k * (k + 1)), k, 1, n), n / (n + 1)),
    (Sum(k * fact(k), k, 1, n), fact(n + 1) - 1),
    (Sum(Sum(xs(i) * xs(j), j, 1, i), i, 1, n), ((n * mean) ** 2 + Sum(xs(i) ** 2, i, 1, n)) / 2),
    # Integrals and limits
    (Int(x**2 * a * exp(-a * x), x, 0, oo), 2 / a**2, positive),
    (Int(a * exp(-a * x), x, 0, t), 1 - exp(-a * t)),
    (Int(z**2 * exp(-((z - m) ** 2) / (2 * s**2)), z, -oo, oo), sqrt(2 * pi) * s * (m**2 + s**2), positive),
    (Int(x ** (a - 1) * (1 - x) ** (b - 1), x, 0, 1), gamma(a) * gamma(b) / gamma(a + b), positive),
    (Int(x ** (a - 1) * exp(-b * x), x, 0, oo), gamma(a) / b**a, positive),
    (Int(1 / x, x, 1, t), ln(t), positive),
    (Int(1 / (1 + x**2), x, -oo, oo), pi),
    (Int(exp(-abs(z)), z, -oo, oo), 2),
    (Int(sin(x) ** 2 + x * cos(x), x, 0, pi), pi / 2 - 2),
    (Int(x * ln(x), x, 0, 1), -half / 2),
    (Int(a * f(x) + g(x), x, 0, 1), a * Int(f(t), t, 0, 1) + Int(g(t), t, 0, 1)),
    (D(Int(f(t), t, 0, x), x), f(x)),
    (lim(p * ln(p), p, 0, 1), 0),
    (lim((1 - 1 / n) ** n, n, oo), 1 / e),
    (lim((y**a - 1) / a, a, 0), ln(y), given(y=POSITIVE)),
    (lim(sin(x) / x, x, 0), 1),
    (lim((g(t + a) - 2 * g(t) + g(t - a)) / a**2, a, 0), D(D(g(t), t), t)),
    (lim(sigmoid(x), x, oo), 1),
    (lim(x**3 * exp(-x), x, oo), 0),
    (lim(p**n, n, oo), 0, unit),
    (lim(sqrt(x**2 + x) - x, x, oo), half),
    # Matrices
    (tr(A @ B @ C), tr(C @ A @ B)),
    (D(u.T @ A @ u, u), (A + A.T) @ u),
    (D(u.T @ A @ u, u), 2 * A @ u, where("A", Property.SYMMETRIC)),
    (D(D((X @ u - r).T @ (X @ u - r), u), u), 2 * X.T @ X),
    (D(tr(C @ A @ C.T @ B), C), B @ C @ A + B.T @ C @ A.T),
    (D(ln(det(A)), A), inv(A).T),
    (D(u.T @ inv(A) @ v, A), -inv(A).T @ u @ v.T @ inv(A).T),
    (D(det(A + t * B), t), det(A + t * B) * tr(inv(A + t * B) @ B)),
    (D(sqrt(u.T @ u), u), u / sqrt(u.T @ u)),
    (D(u.T @ v, u[j]), v[j]),
    (D(-total(r * ln(sigmoid(X @ u)) + (1 - r) * ln(1 - sigmoid(X @ u))), u), X.T @ (sigmoid(X @ u) - r)),
    (D(-total(Y * ln(row_softmax(X @ W))), W), X.T @ (row_softmax(X @ W) - Y), where("Y", Property.ONE_HOT)),
    (inv(A @ B), inv(B) @ inv(A)),
    (inv(2 * A.T), inv(A).T / 2),
    (hat @ hat, hat),
    (tr(hat), n),
    ((X.T @ X + a * eye(n)) @ inv(a * eye(n) + X.T @ X) @ u, u),
    (inv(A) - inv(B), inv(A) @ (B - A) @ inv(B)),
    (det(a * A @ B.T), a**n * det(A) * det(B)),
    (det(a * eye(n)), a**n),
    (det((A @ B).T), det(A) * det(B)),
    (inv(X.T @ X + a * eye(n)) @ X.T, X.T @ inv(X @ X.T + a * eye(m))),
    (inv(A + u @ v.T), inv(A) - inv(A) @ u @ v.T @ inv(A) / (1 + v.T @ inv(A) @ u)),
    (inv(eye(m) + X @ X.T), eye(m) - X @ inv(eye(n) + X.T @ X) @ X.T),
    (u.T @ A @ u, 0, where("A", Property.SKEW)),
    (A @ B, B @ A, given(properties={"A": Property.DIAGONAL, "B": Property.DIAGONAL})),
    ((X @ u).T @ (X @ u), u.T @ u, where("X", Property.ORTHOGONAL)),
    (u.T @ A @ u, a, given(rel(A @ u, "=", a * u), properties={"u": Property.UNIT})),
    (inv(written([[a, b], [c, s]])), written([[s, -b], [-c, a]]) / (a * s - b * c)),
    (written([[A, X.T]], n, n + m) @ written([[u], [r]], n + m, 1), A @ u + X.T @ r),
]

UNEQUAL = [
    (sqrt(x**2), x),
    (ln(x**2) / 2, ln(abs(x)) + x - abs(x)),
    (sqrt(x * y), sqrt(abs(x)) * sqrt(abs(y)) * x / abs(x)),
    ((x**2) ** (k / 2), x**k),
    (sqrt(x ** (2 * k)), x**k),
    ((-1) ** k, 1, given(k=INTEGER)),
    (atan(x) + atan(1 / x), pi / 2),
    (function("asin")(sin(x)), x),
    (sqrt(1 - sin(x) ** 2), cos(x)),
    (least(relu(x), 6), (x + abs(x)) / 2),
    (rel(x, ">", 0), rel(x, "≥", 0)),
    (function("sign")(x) ** 2, 1),
    (cases((x / x, rel(x, "≠", 0)), (5, rel(x, "=", 0))), 1),
    (cases((1 / rel(x, ">", 0), rel(x, ">", 0)), (5, rel(x, "≤", 0))), 1),
    (D(cases((0, rel(x, "=", 0)), (x, rel(x, "≠", 0))), x), rel(x, "≠", 0)),
    (y**2, y, given(y=COUNT)),
    (0**x, 0),
    (Prod(1 / delta(j, k), i, 2, n) * (1 - delta(j, k)), 0),
    (delta(j, k) ** (1 - n) * (1 - delta(j, k)), 0),
    ((x**3) ** op(build.div, 1, 3), abs(x)),
    (Sum(rel(choose(n, i), "=", 0), i, 0, n + 1), 0),
    (sqrt(relu(1 / y)) ** (2 * k), 1 / y**k),
    (sqrt(x**2 * y) + abs(y), sqrt(x**2 * y) + y),
    (cases((y * ln(x), rel(x, "≠", 0)), (1, 1)), y * ln(x)),
    (D(sqrt(relu(x)), x), cases((1 / (2 * sqrt(x)), rel(x, ">", 0)), (7, 1))),
    (Sum(i * xs(j), j, 1, n), 1, given(rel(Sum(k * xs(k), k, 1, n), "=", 1))),
    (1 / (x - x), 1 / (x - x)),
    (a / (a + b + 10**-12), a / (a + b)),
    (D(p * q, p), 1 - 2 * p, given(rel(p + q, "=", 1))),
    (D(y**2, y), 1, given(y=BINARY)),
    (Sum(xs(i), i, 1, n), 0, given(rel(a * Sum(xs(i), i, 1, n), "=", 0))),
    (Sum(xs(i) * xs(i), i, 1, n), Sum(xs(i), i, 1, n) ** 2),
    (Sum(xs(i), i, 1, n), Sum(xs(i), i, 1, m)),
    (Sum(1, i, m, n), n - m + 1),
    (Sum(ys(j, i), i, 1, n), Sum(ys(k, i), i, 1, n), given(rel(Sum(ys(j, i), i, 1, n), "=", 1))),
    (D(Sum(ws(k) ** 2, k, 1, d), ws(j)), 2 * ws(j), given(rel(0, "≤", j), rel(j, "≤", d))),
    (D(softmax(i), zs(j)), -softmax(i) * softmax(j), in_range),
    (Sum(choose(n, k), k, 1, n), (n**3 + 5 * n) / 6),
    (Sum(2**k, k, 0, oo), -1),
    (Sum(atan(k + 1) - atan(k), k, 0, oo), 0),
    (Prod(xs(i), i, 1, n), Prod(abs(xs(i)), i, 1, n)),
    (Int(1 / x**2, x, -1, 1), -2),
    (Int(exp(x), x, 0, oo), -1),
    (Int(abs(sin(x)), x, 0, 2 * pi), 0),
    (lim(abs(x) / x, x, 0), 1),
    (lim(sin(x), x, oo), 0),
    (lim(a**n, n, oo), 0, positive),
    (lim(function("floor")(x), x, 1, -1), 1),
    (lim((g(t + a) - 2 * g(t) + g(t - a)) / a, a, 0), D(D(g(t), t), t)),
    (A @ B, B @ A),
    (tr(A @ A @ B @ A @ B @ B), tr(A @ A @ B @ B @ A @ B)),
    (inv(A @ B), inv(A) @ inv(B)),
    (inv(A), inv(A).T),
    (hat, eye(m)),
    (X @ X.T, eye(m), where("X", Property.ORTHOGONAL)),
    (det(a * A), a * det(A)),
    (D(u.T @ A @ u, u), 2 * A @ u),
]

ORDERED = [
    (sigmoid(x) * sigmoid(-x), ">", 0),
    (x**2 + y**2, "≥", 2 * x * y),
    (x**2 + x + 1, ">", 0),
    (p * (1 - p), "≤", half / 2),
    ((a + b) / 2, "≥", sqrt(a * b), positive),
    (abs(x + y), "≤", abs(x) + abs(y)),
    (ln(x), "≤", x - 1),
    (exp(x), "≥", 1 + x),
    (-p * ln(p), ">", 0, unit),
    (k / n, "<", 1, given(rel(0, "<", k), rel(k, "<", n))),
    (pi, "<", op(build.div, 22, 7)),
    (exp(x), "≠", 0),
    (Sum((xs(i) - a) ** 2, i, 1, n), "≥", 0),
    ((X @ u - r).T @ (X @ u - r), "≥", 0),
    (u.T @ X.T @ X @ u, "≥", 0),
    (u.T @ A @ u, "≥", 0, where("A", Property.POSITIVE_DEFINITE)),
    (abs(u.T @ v), "≤", sqrt(u.T @ u) * sqrt(v.T @ v)),
    (Sum(xs(i) * ln(xs(i) / ys(i)), i, 1, n), "≥", Sum(xs(i) - ys(i), i, 1, n), positive),
]

NOT_ORDERED = [
    (x**2, ">", 0),
    (x**2, "≥", x),
    (x**3, "≥", 0),
    (x / 10**400, "≥", 0),
    (x**k, "≥", 0),
    (abs(x) ** k, ">", 0),
    (ln(x), "<", x - 1),
    (exp(x), ">", 1 + x),
    (p * (1 - p), "<", half / 2),
    (x**2 + y**2, "≥", 3 * x * y),
    (x, "≠", y),
    (Sum(xs(i), i, 1, n), ">", 0, given(x=POSITIVE, n=COUNT)),
    (u.T @ A @ u, ">", 0, where("A", Property.POSITIVE_DEFINITE)),
    (u.T @ A @ v, "≥", 0, where("A", Property.POSITIVE_DEFINITE)),
    (abs(u.T @ v), "<", sqrt(u.T @ u) * sqrt(v.T @ v)),
]
# fmt: on


def equations(rows):
    return [claim(left, "=", *rest) for left, *rest in rows]


def described(statement):
    return f"{statement.left} {statement.sign} {statement.right}"[:110]


@pytest.mark.parametrize("statement", equations(EQUAL) + [claim(*row) for row in ORDERED], ids=described)
def test_a_true_claim_is_proved(statement):
    assert prove(statement)


@pytest.mark.parametrize(
    "statement", equations(UNEQUAL) + [claim(*row) for row in NOT_ORDERED], ids=described
)
def test_a_false_claim_is_not_proved(statement):
    assert prove(statement) is None


@pytest.mark.parametrize(
    "statement", equations((left, right + 1, *rest) for left, right, *rest in EQUAL)[::2], ids=described
)
def test_a_true_claim_that_is_off_by_one_is_not_proved(statement):
    assert prove(statement) is None
