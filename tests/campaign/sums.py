"""Sums and products of any length, and derivatives by one entry."""

from tests.campaign.algebra import DOMAINS, Setting, a, b, derivative, exp, ln, p, q, slope
from tests.campaign.oracle import certified, mp, truth
from tests.campaign.trees import (
    Tree,
    damage,
    functions,
    parts,
    scalar_slips,
    substitute,
    symbols,
    tree,
    write,
)

total, product, delta, binomial, factorial = functions("sum prod delta binomial factorial")
i, j, k, n, t, x, y = symbols("i j k n t x y")
LONGEST = 6
OPENING = r"For every integer $n \ge 1$, all real $t$, and all real $x_i$ and $y_i$,"


def over(body, index=i, operator=total):
    return operator(index, 1, n, body)


def moved(body, index):
    return substitute(body, {i: index})


def rules(u, v, w):
    """Identities in two terms, and a positive one, that depend on i."""
    mean = over(moved(u, j), j) / n
    return (
        (over(u + t * v), over(u) + t * over(v)),
        (over(u + t), over(u) + n * t),
        (over(u) * over(v), over(over(u * moved(v, j), j))),
        (over((u - t) ** 2), over(u**2) - 2 * t * over(u) + n * t**2),
        (over((u - mean) ** 2), over(u**2) - over(u) ** 2 / n),
        (over(u), total(k, 0, n - 1, moved(u, k + 1))),
        (over(u), total(i, 1, n - 1, u) + moved(u, n)),
        (over(u), over(moved(u, n + 1 - i))),
        (total(i, 2, n, u - moved(u, i - 1)), moved(u, n) - moved(u, 1)),
        (over(total(j, 1, i, u * moved(v, j))), over(total(i, j, n, u * moved(v, j)), j)),
        (over(over(delta(i, j) * u * moved(v, j), j)), over(u * v)),
        (ln(over(w, i, product)), over(ln(w))),
        (over(exp(u), i, product), exp(over(u))),
        (over(t * u, i, product), t**n * over(u, i, product)),
        (over(u / w, i, product), over(u, i, product) / over(w, i, product)),
        (product(i, 2, n, w / moved(w, i - 1)), moved(w, n) / moved(w, 1)),
        (over(t * i), t * n * (n + 1) / 2),
        (over(i**2 + t), n * (n + 1) * (2 * n + 1) / 6 + n * t),
        (over(2 * i - 1), n**2),
        ((1 - t) * total(k, 1, n, t**k), t - t ** (n + 1)),
        (total(k, 1, n, binomial(n, k) * t**k), (1 + t) ** n - 1),
        (over(t * i, i, product), t**n * factorial(n)),
    )


def _drawer(rng):
    def draw():
        size = rng.randint(1, LONGEST)
        entries = {(name, index): mp.mpf(rng.uniform(-2, 2)) for name in "xy" for index in range(1, size + 1)}
        return {**entries, "n": mp.mpf(size), "t": mp.mpf(rng.uniform(-2, 2))}

    return draw


def _slips(part, leaves):
    if part.op in ("sum", "prod"):
        index, low, high, body = part.args
        return [Tree(part.op, (index, *ends, body)) for ends in ((low + 1, high), (low, high - 1))]
    return [] if part in (i, j, k) else scalar_slips(part, leaves)


def _terms(rng):
    return Setting(rng, [t], DOMAINS[0]).fill([a, b, p, q], rng.choice([0, 0, 1]), [x[i], x[i], y[i]])[:3]


def finite_sum(rng, sound):
    sides = list(rng.choice(rules(*_terms(rng))))
    rng.shuffle(sides)
    left, right = sides[0], sides[1] if sound else damage(sides[1], rng, _slips)
    return certified(
        f"{OPENING}\n$${write(left)} = {write(right)}$$", truth(left, right, _drawer(rng), sound)
    )


def entry_derivative(rng, sound):
    u, v, w = _terms(rng)
    du, dw = (moved(derivative(term, x[i]), k) for term in (u, w))
    body, right = rng.choice([
        (over(u * v), moved(derivative(u * v, x[i]), k)),
        (ln(over(w)), dw / over(w)),
        (over(u) ** 2, 2 * du * over(u)),
        (over(w, i, product), dw / moved(w, k) * over(w, i, product)),
        (over(u) / over(w), du / over(w) - dw * over(u) / over(w) ** 2),
        (moved(w, j) / over(w), dw * (delta(j, k) - moved(w, j) / over(w)) / over(w)),
    ])  # fmt: skip
    if x[i] not in parts(body):
        return None
    left, right, draw = slope(body, x[k]), right if sound else damage(right, rng, _slips), _drawer(rng)

    def with_indices():
        point = draw()
        return point | {name: mp.mpf(rng.randint(1, int(point["n"]))) for name in "jk"}

    text = rf"{OPENING} and all $j, k \in \{{1, \dots, n\}}$," + f"\n$${write(left)} = {write(tree(right))}$$"
    return certified(text, truth(left, right, with_indices, sound))
