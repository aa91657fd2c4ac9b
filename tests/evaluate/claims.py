"""Claims of every kind, each true one beside a wrong right side that is close to it."""

from fractions import Fraction

from derive.terms.claims import Property
from derive.terms.domains import BINARY, COUNT, INTEGER, NON_NEGATIVE, POSITIVE, PROBABILITY, SIZE, Domain

from .writing import *  # noqa: F403

# ruff: noqa: F405
w, xs, ys, ps, zs = map(family, "wxypz")
A, B, S, Q = (sym(name, shape=(n, n)) for name in "ABSQ")
X, u, v, r = sym("X", shape=(m, n)), sym("u", shape=(n, 1)), sym("v", shape=(n, 1)), sym("r", shape=(m, 1))


def f(argument):
    return call("f(#)", argument)


def g(argument):
    return call("g(#)", argument)


def softmax(index):
    return exp(zs(index)) / total(exp(zs(k)), k, 1, n)


def has(name, *properties, **domains):
    return assuming(properties={name: properties}, **domains)


WIDE = sym("w", shape=(784, 1))
Z = named(z, a * x + b)
H = named(sym("h"), sigmoid(Z))
LOSS = -y * ln(H) - (1 - y) * ln(1 - H)
NORMAL = exp(-((x - a) ** 2) / (2 * b**2)) / (b * sqrt(2 * pi))
SUMS_TO_ONE = assuming(when(total(ys(k), k, 1, n), "=", 1))
ROWS_SUM_TO_ONE = assuming(when(total(ps(i, j), j, 1, m), "=", 1), p=PROBABILITY)
UNIT_P = assuming(p=PROBABILITY)
RATE = assuming(a=POSITIVE, b=POSITIVE)

# name: (left, true right, wrong right, assumptions)
EQUATIONS = {
    "square": ((x + y) ** 2, x**2 + 2 * x * y + y**2, x**2 + y**2, None),
    "gap of 1e-30": (exp(x) * exp(y), exp(x + y), exp(x + y) + N(10) ** -30, None),
    "gap of 1e-200": (sin(x) ** 2 + cos(x) ** 2, 1, 1 + N(10) ** -200, None),
    "tiny sides": (p**550 * (1 - p) ** 450, (p * (1 - p)) ** 450 * p**100, p**450 * (1 - p) ** 550, UNIT_P),
    "root of a square": (sqrt(x**2), mod(x), x, None),
    "far kink": (least(most(0, x), 600), most(0, x) - most(0, x - 600), most(0, x), None),
    "narrow window": (
        cases((1, when(mod(x - 7), "<", 0.001)), (0, 1)),
        when((x - 7) ** 2, "<", 1e-6),
        0,
        None,
    ),
    "value at a jump": (when(x, "≥", 3), 1 - when(x, "<", 3), when(x, ">", 3), None),
    "floor": (floor(x + 1), floor(x) + 1, apply("ceil", x), None),
    "real above 50": (sqrt(x - 50) ** 2, x - 50, x + 50, None),
    "real in a sliver": (ln(x - 50) + ln(50.01 - x), ln((x - 50) * (50.01 - x)), ln(x), None),
    "real in a corner": (
        ln(1 - p) + ln(p) + fn_acosh(x) + sqrt(-y - 9) + ln(z - 70),
        ln(p * (1 - p) * (z - 70)) + fn_acosh(x) + sqrt(-y - 9),
        ln(p * (z - 70)) + fn_acosh(x) + sqrt(-y - 9),
        None,
    ),
    "odd root": ((x**3) ** (N(1) / 3), x, mod(x), None),
    "binary label": (
        p**y * (1 - p) ** (1 - y),
        y * p + (1 - y) * (1 - p),
        p,
        assuming(y=BINARY, p=PROBABILITY),
    ),
    "0 log 0": (y * ln(y), 0, 1 - y, assuming(y=BINARY)),
    "0^0": (y**y, 1, y, assuming(y=BINARY)),
    "parity": (N(-1) ** (2 * n), 1, N(-1) ** n, None),
    "whole numbers": (sin(pi * n), 0, most(0, n - 9), assuming(n=INTEGER)),
    "subsets": (total(binomial(n, k), k, 1, n), 2**n - 1, (n**3 + 5 * n) / 6, None),
    "half a range": (total(2, k, 1, n / 2), n, 2, None),
    "normal tails": (
        apply("normcdf", x) + apply("normcdf", -x),
        1,
        apply("erfc", 0 * x) - apply("normcdf", -30),
        None,
    ),
    "late kink": (total(when(k, "≤", 20), k, 1, n), least(n, 20), n, None),
    "factorial": (factorial(n + 1), (n + 1) * factorial(n), n * factorial(n), None),
    "gamma": (gamma(x + 1), x * gamma(x), (x + 1) * gamma(x), None),
    "choose": (
        binomial(n, k),
        binomial(n, n - k),
        binomial(n, k - 1),
        assuming(when(k, "<", n), k=COUNT, n=SIZE),
    ),
    "unequal limits": (total(total(1, i, 1, n), j, 1, m), n * m, n * n, None),
    "log of a product": (ln(product(xs(i), i, 1, n)), total(ln(xs(i)), i, 1, n), ln(xs(1)), None),
    "maximum": (largest(xs(i) + a, i, 1, n), a + largest(xs(i), i, 1, n), a + xs(1), None),
    "huge": (e**1000 / (e**1000 + e**1001), 1 / (1 + e), 1 / e, None),
    "underflow": (ln(N(0.1) ** 400), -400 * ln(10), -400 * ln(10) + N(10) ** -50, None),
    "saturation": (1 - sigmoid(200), sigmoid(-200), 0, None),
    "deep saturation": (sigmoid(1000) + sigmoid(-1000), 1, sigmoid(1000), None),
    "whole logarithm": (floor(log(8, 2)), 3, 2, None),
    "end of a domain": (apply("asin", sin(pi / 2)), pi / 2, pi, None),
    "large factorial": (ln(factorial(1000)), total(ln(k), k, 1, 1000), total(ln(k), k, 1, 999), None),
    "tower": (log(N(10) ** (N(10) ** 10), 10), N(10) ** 10, N(10) ** 10 + 1, None),
    "huge factorial": (factorial(10**9) / factorial(10**9 - 1), 10**9, 10**9 - 1, None),
    # Derivatives
    "through names": (diff(LOSS, a), (H - y) * x, H - y, None),
    "cut at a name": (diff(LOSS, H), (H - y) / (H * (1 - H)), H - y, None),
    "mixed, cut first": (diff(diff(LOSS, Z), a), H * (1 - H) * x, H * (1 - H), None),
    "mixed, cut last": (diff(diff(LOSS, a), Z), H * (1 - H) * x, 0, None),
    "fourth order": (
        diff(diff(diff(diff(x * exp(x), x), x), x), x),
        (x + 4) * exp(x),
        (x + 3) * exp(x),
        None,
    ),
    "slope of abs": (diff(mod(x), x), apply("sign", x), 1, None),
    "slope of relu": (diff(most(0, x), x), when(x, ">", 0), 1, None),
    "prime at a value": (at(diff(x**3, x), x, 2 * x), 12 * x**2, 24 * x**2, None),
    "softmax": (
        diff(softmax(i), zs(j)),
        softmax(i) * (delta(i, j) - softmax(j)),
        -softmax(i) * softmax(j),
        None,
    ),
    "off the diagonal": (diff(softmax(i), zs(j)), -softmax(i) * softmax(j), 0, assuming(when(i, "≠", j))),
    "intercept": (
        diff(total(w(k) ** 2, k, 1, n), w(j)),
        2 * w(j) * (1 - delta(j, 0)),
        2 * w(j),
        assuming(when(0, "≤", j), when(j, "≤", n)),
    ),
    "last index": (
        diff(total(w(k) ** 2, k, 1, n - 1), w(j)),
        2 * w(j) * (1 - delta(j, n)),
        2 * w(j),
        assuming(when(1, "≤", j), when(j, "≤", n)),
    ),
    "chain rule": (diff(f(g(x)), x), at(diff(f(y), y), y, g(x)) * diff(g(x), x), diff(f(x), x), None),
    "product rule": (
        diff(f(x) * g(x), x),
        diff(f(x), x) * g(x) + f(x) * diff(g(x), x),
        diff(f(x), x) * g(x),
        None,
    ),
    "positive function": (sqrt(f(x) ** 2), f(x), f(-x), assuming(f=POSITIVE)),
    # Conditions
    "cross-entropy": (
        diff(-total(ys(i) * ln(softmax(i)), i, 1, n), zs(j)),
        softmax(j) - ys(j),
        softmax(j),
        SUMS_TO_ONE,
    ),
    "after differentiating": (
        diff(p * q, p),
        1 - p,
        1 - 2 * p,
        assuming(when(p + q, "=", 1), p=POSITIVE, q=POSITIVE),
    ),
    "each row": (total(total(ps(k, j), j, 1, m), k, 1, n), n, 1, ROWS_SUM_TO_ONE),
    "rows and columns": (
        total(ps(1, j), j, 1, n),
        total(ps(j, 1), j, 1, n),
        n * ps(1, 1),
        assuming(when(total(ps(i, j), j, 1, n), "=", 1), when(total(ps(j, i), j, 1, n), "=", 1), p=POSITIVE),
    ),
    "mass function": (
        total(f(k) * (1 + g(k)), k, 1, n),
        1 + total(f(k) * g(k), k, 1, n),
        1 + total(g(k), k, 1, n),
        assuming(when(total(f(k), k, 1, n), "=", 1), f=PROBABILITY),
    ),
    "circle": (x**4 - y**4, x**2 - y**2, x - y, assuming(when(x**2 + y**2, "=", 1))),
    "unit vector": (u @ u.t @ u, u, -u, assuming(when(u.t @ u, "=", 1))),
    "residual": ((X @ v + r).t @ r, r.t @ r, 0, assuming(when(X.t @ r, "=", 0))),
    "eigenvector": (A @ A @ v, a**2 * v, a * v, assuming(when(A @ v, "=", a * v))),
    "one-hot family": (
        total(ys(k) * xs(k), k, 1, n) ** 2,
        total(ys(k) * xs(k) ** 2, k, 1, n),
        xs(1) ** 2,
        assuming(when(total(ys(k), k, 1, n), "=", 1), y=BINARY),
    ),
    "sizes that add": (total(1, i, 1, n), m + k, m, assuming(when(n, "=", m + k), m=SIZE, k=SIZE)),
    "ordered": (mod(x - y - 100), x - y - 100, x - y, assuming(when(x, ">", y + 100))),
    "either root": (x**2 + 6, 5 * x, 10, assuming(apply("or", when(x, "=", 2), when(x, "=", 3)))),
    # Matrices
    "transpose": ((A @ B).t, B.t @ A.t, A.t @ B.t, None),
    "needs size 3": (
        trace(A @ A @ B @ A @ B @ B),
        trace(B @ A @ A @ B @ A @ B),
        trace(A @ A @ B @ B @ A @ B),
        None,
    ),
    "quadratic form": (diff(v.t @ A @ v, v), (A + A.t) @ v, 2 * (A @ v), None),
    "symmetric": (diff(v.t @ S @ v, v), 2 * (S @ v), S @ v, has("S", Property.SYMMETRIC)),
    "log det": (diff(ln(det(A)), A), inverse(A).t, inverse(A), None),
    "Hessian": (diff(diff((X @ v - r).t @ (X @ v - r), v), v), 2 * (X.t @ X), X.t @ X, None),
    "Jacobian": (diff(tanh(X @ v), v), (1 - tanh(X @ v) ** 2) * X, X, None),
    "by an entry": (diff(X @ v, entry(v, j)), tabulate(entry(X, i, j), i, k, (m, 1)), X @ v, None),
    "entries": (
        entry(X @ v, i),
        total(entry(X, i, k) * entry(v, k), k, 1, n),
        entry(X, i, 1) * entry(v, 1),
        None,
    ),
    "blocks": (
        det(T(build.matrix(term([[A, B], [filled(0, (n, n)), S]]), term((2 * n, 2 * n))))),
        det(A) * det(S),
        det(A),
        None,
    ),
    "written out": (
        inverse(matrix([[1, x], [0, 1]])),
        matrix([[1, -x], [0, 1]]),
        matrix([[1, x], [0, 1]]),
        None,
    ),
    "orthogonal": (Q.t @ Q, identity(n), Q @ Q, has("Q", Property.ORTHOGONAL)),
    "reflections too": (det(Q) ** 2, 1, det(Q), has("Q", Property.ORTHOGONAL)),
    "definite": (mod(v.t @ S @ v), v.t @ S @ v, v.t @ v, has("S", Property.POSITIVE_DEFINITE)),
    "full rank": (inverse(X.t @ X) @ X.t @ X, identity(n), X.t @ X, has("X", Property.FULL_COLUMN_RANK)),
    "one-hot entropy": (v * ln(v), 0, v, has("v", Property.ONE_HOT)),
    "wide layer": (diff(WIDE.t @ WIDE / 784, WIDE), WIDE * 2 / 784, None, None),
    "far below 0": (gamma(N(-30000.5)) * -30000.5, gamma(N(-29999.5)), -gamma(N(-29999.5)), None),
    "function of a vector": (diff(f(X @ v), v), X.t @ at(diff(f(r), r), r, X @ v), X.t @ (X @ v), None),
}

ESTIMATES = {
    "geometric": (total(p**k, k, 0, oo), 1 / (1 - p), p / (1 - p), UNIT_P),
    "range unsaid": (total(k * x ** (k - 1), k, 1, oo), 1 / (1 - x) ** 2, 1 / (1 - x), None),
    "Basel": (total(1 / k**2, k, 1, oo), pi**2 / 6, pi**2 / 6 + N(10) ** -12, None),
    "alternating": (total(N(-1) ** (k + 1) / k, k, 1, oo), ln(2), 0.6931, None),
    "late peak": (total(exp(N(-100)) * 100**k / factorial(k), k, 0, oo), 1, 0, None),
    "slow ratio": (total(N(0.9999999) ** k, k, 0, oo), 10**7, 10**6, None),
    "harmonic": (total(1 / k, k, 1, oo), oo, 9.46, None),
    "exponential series": (total(x**k / factorial(k), k, 0, oo), exp(x), exp(x) - 1, None),
    "both ways": (total(2 ** -mod(k), k, -oo, oo), 3, 4, None),
    "slope of a series": (diff(total(p**k, k, 0, oo), p), 1 / (1 - p) ** 2, 1 / (1 - p), UNIT_P),
    "return": (
        total(p**k * xs(k), k, 0, oo),
        xs(0) + p * total(p**k * xs(k + 1), k, 0, oo),
        xs(0) + total(p**k * xs(k + 1), k, 0, oo),
        UNIT_P,
    ),
    "Wallis": (product(4 * k**2 / (4 * k**2 - 1), k, 1, oo), pi / 2, pi / 4, None),
    "one-sided": (limit(x * ln(x), x, 0, 1), 0, 1, None),
    "compound interest": (limit((1 + x / n) ** n, n, oo), exp(x), exp(-x), None),
    "Box-Cox": (limit((y**a - 1) / a, a, 0), ln(y), y - 1, None),
    "cancellation": (limit((sin(x) - x) / x**3, x, 0), -N(1) / 6, N(1) / 6, None),
    "pole": (limit(1 / x, x, 0, -1), -oo, oo, None),
    "slow growth": (limit(ln(x), x, oo), oo, None, None),
    "whole numbers only": (limit(N(-1) ** n / n, n, oo), 0, 1, None),
    "Riemann sum": (limit(total(k**2 / n**3, k, 1, n), n, oo), N(1) / 3, N(1) / 2, None),
    "difference quotient": (limit((f(x + a) - f(x)) / a, a, 0), diff(f(x), x), f(x), None),
    "at infinity": (at(-x * exp(-(x**2)), x, oo), 0, 1, None),
    "second moment": (integral(x**2 * a * exp(-a * x), x, 0, oo), 2 / a**2, 1 / a**2, RATE),
    "normal": (integral(x**2 * NORMAL, x, -oo, oo), a**2 + b**2, b**2, assuming(b=POSITIVE)),
    "narrow peak": (integral(exp(-((x - 300) ** 2) * 10**6), x, -oo, oo), sqrt(pi) / 1000, 0, None),
    "odd": (integral(x * exp(-(x**2)), x, -oo, oo), 0, 1e-6, None),
    "beta": (
        integral(x ** (a - 1) * (1 - x) ** (b - 1), x, 0, 1),
        gamma(a) * gamma(b) / gamma(a + b),
        1 / (a * b),
        RATE,
    ),
    "improper": (limit(integral(exp(-x), x, 0, b), b, oo), 1, 0, None),
    "Cauchy": (integral(1 / (1 + x**2), x, -oo, oo), pi, 3.1415926, None),
    "overflowing": (integral(exp(x) / (1 + exp(x)) ** 2, x, -oo, oo), 1, 0.5, None),
    "Gumbel": (integral(exp(-x - exp(-x)), x, -oo, oo), 1, 0.5, None),
    "kinks": (integral(mod(sin(x) * cos(x)), x, 0, 2 * pi), 2, 1, None),
    "indicator": (integral(when(x, "<", p) * x, x, 0, 1), p**2 / 2, p**2, UNIT_P),
    "moving end": (diff(integral(exp(x * y), x, 0, y**2), y), diff((exp(y**3) - 1) / y, y), exp(y**3), None),
    "by parts": (
        integral(x * diff(f(x), x), x, -oo, oo),
        -integral(f(x), x, -oo, oo),
        integral(f(x), x, -oo, oo),
        None,
    ),
    "double": (integral(integral(x * y, y, 0, x), x, 0, 1), N(1) / 8, N(1) / 4, None),
    "plane": (integral(integral(exp(-(x**2) - y**2), y, -oo, oo), x, -oo, oo), pi, 2 * pi, None),
}

# name: (left, sign, true right, wrong right, assumptions)
INEQUALITIES = {
    "tangent": (exp(x), "≥", 1 + x, 1 + 1.001 * x, None),
    "strict at 0": (x**2, ">", -1, 0, None),
    "strict at 3/7": ((7 * x - 3) ** 2 + 1, ">", 0.5, 1, None),
    "means": ((a + b) / 2, "≥", sqrt(a * b), 1.0001 * sqrt(a * b), assuming(a=NON_NEGATIVE, b=NON_NEGATIVE)),
    "small well": ((x - 3.3) ** 2 + (y + 7.1) ** 2, "≥", 0, 0.001, None),
    "saturating": (sigmoid(x), "<", 1, 1 - N(10) ** -40, None),
    "variance": (p * (1 - p), "≤", 0.25, 0.2499999, UNIT_P),
    "whole": (2**n, ">", n, n**2, assuming(n=Domain(Fraction(3), whole=True))),
    "Cauchy-Schwarz": ((u.t @ v) ** 2, "≤", (u.t @ u) * (v.t @ v), u.t @ u, None),
    "entropy": (
        -total(ps(k) * ln(ps(k)), k, 1, n),
        "≤",
        ln(n),
        ln(n) * 0.99,
        assuming(when(total(ps(k), k, 1, n), "=", 1), p=PROBABILITY),
    ),
    "never equal": (x**2 + 1, "≠", 0, (x + 1) ** 2 - 2 * x, None),
}
