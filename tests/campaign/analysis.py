"""Integrals, limits, series, inequalities, optima and steps between equations."""

from tests.campaign.algebra import (
    DOMAINS,
    ONE,
    Setting,
    a,
    absolute,
    b,
    cos,
    derivative,
    exp,
    larger,
    ln,
    p,
    q,
    setting,
    sigmoid,
    sin,
    slope,
    sqrt,
    tanh,
)  # fmt: skip
from tests.campaign.oracle import DIFFER, POINTS, Claim, certified, gap, truth
from tests.campaign.trees import Tree, damage, functions, parts, substitute, symbols, tree, write

integral, limit, total, factorial = functions("integral limit sum factorial")
x, k, n, r, s = symbols("x k n r s")
INFINITY, PI = Tree("infinity"), Tree("pi")

# For positive p and q.
IMPROPER = (
    (integral(0, INFINITY, exp(-(p * x)), x), 1 / p),
    (integral(0, INFINITY, x * exp(-(p * x)), x), 1 / p**2),
    (integral(0, INFINITY, x**2 * exp(-(x / p)), x), 2 * p**3),
    (integral(-INFINITY, INFINITY, exp(-(p * x**2)), x), sqrt(PI / p)),
    (integral(-INFINITY, INFINITY, x * exp(-((x - q) ** 2 / p)), x), q * sqrt(PI * p)),
    (integral(0, INFINITY, q / (p**2 + x**2), x), PI * q / (2 * p)),
    (integral(0, 1, x**p, x), 1 / (p + 1)),
    (integral(0, p, ln(x), x), p * ln(p) - p),
    (integral(-p, q, absolute(x), x), (p**2 + q**2) / 2),
    (integral(1, INFINITY, 1 / x ** (p + 1), x), 1 / p),
)
LIMITS = (
    (limit(x, 0, sin(p * x) / (q * x)), p / q),
    (limit(x, 0, (exp(p * x) - 1) / x), p),
    (limit(x, 0, (1 - cos(p * x)) / x**2), p**2 / 2),
    (limit(x, 0, (p**x - 1) / x), ln(p)),
    (limit(x, 0, ln(1 + p * x) / tanh(q * x)), p / q),
    (limit(x, p, (x**2 - p**2) / (x - p)), 2 * p),
    (limit(n, INFINITY, (1 + p / n) ** (q * n)), exp(p * q)),
    (limit(x, INFINITY, (p * x**2 + 1) / (q * x**2 + x)), p / q),
    (limit(x, INFINITY, sqrt(x**2 + p * x) - x), p / 2),
    (limit(x, INFINITY, q * sigmoid(p * x)), q),
    (limit(x, -INFINITY, sqrt(p * x**2 + q) / x), -sqrt(p)),
    (limit(x, INFINITY, q + ln(x) / x**p), q),
)
SERIES = (
    (total(k, 0, INFINITY, q / (1 + p) ** k), q * (1 + p) / p),
    (total(k, 1, INFINITY, k * (p / (p + q)) ** k), p * (p + q) / q**2),
    (total(k, 0, INFINITY, p**k / factorial(k)), exp(p)),
    (total(k, 1, INFINITY, k * exp(-p) * p**k / factorial(k)), p),
    (total(k, 1, INFINITY, exp(-(k * p))), 1 / (exp(p) - 1)),
    (total(k, 1, INFINITY, p / k**2), p * PI**2 / 6),
    (total(k, 1, INFINITY, p / (k * (k + 1))), p),
    (total(k, 1, INFINITY, 1 / (k * (1 + p) ** k)), ln(1 + 1 / p)),
)
# The first is at least the second.
BOUNDS = (
    (a**2 + b**2, 2 * a * b),
    (exp(a), 1 + a),
    (p - 1, ln(p)),
    ((p + q) / 2, sqrt(p * q)),
    (p + 1 / p, tree(2)),
    (absolute(a) + absolute(b), absolute(a + b)),
    (ln(1 + exp(a)), larger(a, 0)),
    (ln(exp(a) + exp(b)), larger(a, b)),
    (ONE / 4, sigmoid(a) * (1 - sigmoid(a))),
    (2 * (a**2 + b**2), (a + b) ** 2),
    (cos(a), 1 - a**2 / 2),
    (a + p, a),
    (p * ln(p / q), p - q),
)


def known_value(table):
    def make(rng, sound):
        scene = Setting(rng, [r, s], DOMAINS[2])
        values = {
            place: rng.choice([name, name, 2 * name, tree(rng.randint(2, 9))])
            for place, name in ((p, r), (q, s))
        }
        left, answer = (substitute(side, values) for side in rng.choice(table))
        return scene.equality(left, answer if sound else damage(answer, rng), sound, meaning=answer)

    return make


def definite_integral(rng, sound):
    scene = Setting(rng, [r], rng.choice(DOMAINS))
    primitive = scene.formula(1, [x, x, r])
    low, high = rng.choice([(0, 1), (-1, 2), (0, r), (1, 3), (2, 0)])
    answer = substitute(primitive, {x: high}) - substitute(primitive, {x: low})
    left = integral(low, high, derivative(primitive, x), x)
    return scene.equality(left, answer if sound else damage(answer, rng), sound, meaning=answer)


def indefinite_integral(rng, sound):
    scene = Setting(rng, [x], rng.choice(DOMAINS))
    primitive = scene.formula(rng.randint(1, 2))
    body = derivative(primitive, x)
    right = primitive if sound else damage(primitive, rng)
    text = rf"$$\int \left({write(body)}\right) dx = {write(right)} + C$$"
    return certified(f"{scene.opening()},\n{text}", truth(body, slope(right, x), scene.draw, sound))


def inequality(rng, sound):
    scene = setting(rng)
    high, low = scene.fill(rng.choice(BOUNDS), 0)
    if not sound:
        high, low = rng.choice([(damage(high, rng), low), (high, damage(low, rng)), (low, high)])
        gaps = (gap(high, low, scene.draw()) for _ in range(POINTS))
        if not any(found is not None and found < -DIFFER for found in gaps):
            return None
    at_least, at_most = (">=", "<=") if scene.typed else (r"\ge", r"\le")
    line = scene.relation(*rng.choice([(high, at_least, low), (low, at_most, high)]))
    return Claim(f"{scene.opening()},\n{line}", sound)


def optimum(rng, sound):
    scene = Setting(rng, [r, s], DOMAINS[2])
    u, v = (rng.choice([name, tree(rng.randint(2, 9))]) for name in (r, s))
    sense, where, objective, best = rng.choice([
        ("min", "x", (x - u) ** 2 + v * x**2, u / (1 + v)),
        ("max", "x", u * x - v * x**2, u / (2 * v)),
        ("min", "x", exp(x) - u * x, ln(u)),
        ("max", "x", exp(-(v * (x + u) ** 2)), -u),
        ("max", "x > 0", u * ln(x) - v * x, u / v),
        ("min", "x > 0", u / x + v * x, sqrt(u / v)),
        ("max", r"x \in (0, 1)", u * ln(x) + v * ln(1 - x), u / (u + v)),
    ])  # fmt: skip
    operator, answer = rng.choice([(r"\arg", best)] * 3 + [("", substitute(objective, {x: best}))])
    left = Tree("quoted", leaf=rf"{operator}\{sense}_{{{where}}} \left[{write(objective)}\right]")
    return scene.equality(left, answer if sound else damage(answer, rng), sound, meaning=answer)


def equation_step(rng, sound):
    """An equation with a known root, then the same done to both sides. A false step loses that root."""
    scene = Setting(rng, [x], DOMAINS[0], rng.random() < 0.3)
    root, factor, shift = rng.randint(-4, 6), tree(rng.randint(2, 9)), tree(rng.randint(1, 9))
    rising = rng.choice([x, x, x**3, exp(x), sigmoid(x), x**3 + x])
    level = substitute(rising, {x: root})
    first = (factor * rising + shift, factor * level + shift)
    second = rng.choice([
        (factor * rising, factor * level),
        (rising + shift / factor, level + shift / factor),
        (factor * (rising - level), tree(0)),
        (rising, level),
        (x, tree(root)),
    ])  # fmt: skip
    if not sound:
        second = rng.choice([(damage(second[0], rng), second[1]), (second[0], damage(second[1], rng))])
    if x not in parts(second[0]):
        return None
    arrow = rng.choice(["<=>", "=>"] if scene.typed else [r"\iff", r"\implies"])
    step = f" {arrow} ".join(
        " = ".join(write(side, scene.typed) for side in pair) for pair in (first, second)
    )
    true = truth(*(substitute(side, {x: root}) for side in second), dict, sound)
    return certified(f"Solve for x:\n{step}" if scene.typed else f"Solve for $x$:\n$${step}$$", true)
