"""Steps that rest on hypotheses, earlier equations and recurrences, or that change one part of a line."""

from tests.campaign.algebra import IDENTITIES, setting
from tests.campaign.oracle import DIFFER, POINTS, Claim, certified, gap, mp, truth, value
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

(total,) = functions("sum")
j, t, last, u, v, w, r, d, s, m, k = symbols("j t T u v w r d s m k")
THEREFORE = ("Hence", "So", "Then", "Therefore", "It follows that")
LONGEST = 6  # the most terms of a family that a point has
# Each holds its part as it is, so that the sides are equal for every f or p only if the parts are.
AROUND = (r"\mathbb{{E}}_{{{1} \sim p}}\left[{0}\right]", r"3 + f\left({0}\right)")


def _numbers(rng, count):
    return [tree(rng.randint(2, 9)) for _ in range(count)]


def _families(rng, *names):
    """Positive values, since authors often leave it unsaid that they are."""
    point = {
        (name.leaf, mp.mpf(at)): mp.mpf(rng.uniform(0.1, 3)) for name in names for at in range(LONGEST + 4)
    }
    return point | {index.leaf: mp.mpf(rng.randint(2, LONGEST)) for index in (t, last)}


def _step(rng, premises, left, sign, right):
    return f"{premises}\n{rng.choice(THEREFORE)} ${write(left)} {sign} {write(right)}$."


def _number_slips(part, leaves):
    return scalar_slips(part, leaves) if part.op == "number" else []


def _slipped(side, rng):
    """Mostly in a number, as in real proofs. Few draws land on one, and the rest are drawn again."""
    return damage(side, rng, rng.choices([_number_slips, None], [6, 1])[0])


def _bound(rng, premises, low, high, tight, sound):
    """`tight` draws a point that meets the premises with equality."""
    if not sound:
        low, high = rng.choice([(_slipped(low, rng), high), (low, _slipped(high, rng))])
    gaps = [found for _ in range(POINTS) if (found := gap(low, high, tight())) is not None]
    if not gaps or sound != (max(gaps) < DIFFER):
        return None
    return Claim(_step(rng, premises, *rng.choice([(low, r"\le", high), (high, r"\ge", low)])), sound)


def hypothesis(rng, sound):
    a, b, c, scale = _numbers(rng, 4)
    low, high = u[t] + a * v[t], b * w[t] + c
    premise = rf"Assume ${write(low)} \le {write(high)}$ for all $t$."
    low, high = rng.choice([
        (scale * u[t], scale * (high - a * v[t])),
        (low - c, b * w[t]),
        (u[t] / b, w[t] + (c - a * v[t]) / b),
        (-(b * w[t]), c - low),
    ])  # fmt: skip

    def tight():
        point = _families(rng, u, v, w)
        return point | {
            key: value((u[t] + a * v[t] - c) / b, point | {"t": key[1]}) for key in point if key[0] == "w"
        }

    later = {t: rng.choice([t, t + 1])}
    return _bound(rng, premise, substitute(low, later), substitute(high, later), tight, sound)


def telescoping(rng, sound):
    a, c = _numbers(rng, 2)
    most = a * (d[t] - d[t + 1]) + c
    premise = rf"Assume ${write(r[t])} \le {write(most)}$ for all $t$."

    def tight():
        point = _families(rng, d)
        return point | {
            ("r", mp.mpf(at)): value(most, point | {"t": mp.mpf(at)}) for at in range(LONGEST + 3)
        }

    high = a * (d[1] - d[last + 1]) + c * last
    return _bound(rng, premise, total(t, 1, last, r[t]), high, tight, sound)


def recurrence(rng, sound):
    rate, weight = _numbers(rng, 2)
    rule = rate * s[t - 1] + weight * u[t]
    closed = weight * total(j, 1, t, rate ** (t - j) * u[j])
    closed = closed if sound else _slipped(closed, rng)

    def draw():
        point = _families(rng, u) | {("s", mp.mpf(0)): mp.mpf(0)}
        for at in map(mp.mpf, range(1, LONGEST + 1)):
            point["s", at] = value(rule, point | {"t": at})
        return point

    text = _step(rng, f"Let $s_0 = 0$ and $s_t = {write(rule)}$.", s[t], "=", closed)
    return certified(text, truth(s[t], closed, draw, sound))


def combined_equations(rng, sound):
    a, b, scale = _numbers(rng, 3)
    first, second = a * u + v, b * u - v
    left, right = rng.choice([
        ((a.leaf + b.leaf) * u, m + k),
        (scale * first + second, scale * m + k),
        ((a.leaf + b.leaf) * v, b * m - a * k),
    ])  # fmt: skip
    right = right if sound else damage(right, rng)

    def draw():
        point = {name.leaf: mp.mpf(rng.uniform(0.1, 3)) for name in (u, v)}
        return point | {"m": value(first, point), "k": value(second, point)}

    premises = f"We have ${write(first)} = m$ and ${write(second)} = k$."
    return certified(_step(rng, premises, left, "=", right), truth(left, right, draw, sound))


def changed_part(rng, sound):
    scene = setting(rng, typed=False)
    left, right = scene.fill(rng.choice(IDENTITIES), 0)
    right = right if sound else damage(right, rng)
    varying = next((part for part in parts(left) if part in scene.variables), None)
    if varying is None or left.op == "symbol":
        return None
    around = rng.choice(AROUND)
    sides = (Tree("quoted", leaf=around.format(write(side), write(varying))) for side in (left, right))
    text = f"{scene.opening()},\n{scene.relation(next(sides), '=', next(sides))}"
    return certified(text, truth(left, right, scene.draw, sound))


def backward_pass(rng, sound):
    """The factors are square and unrelated, so no other order or transpose gives the gradient."""
    names = rng.sample("ABPVWX", rng.randint(2, 3))
    place = rng.randrange(len(names))
    transposed = [rf"{name}^\top" for name in names]
    right = [*transposed[:place][::-1], r"\frac{\partial L}{\partial Y}", *transposed[place + 1 :][::-1]]
    if not sound:
        slips = [right[::-1], ["-", *right], [factor.removesuffix(r"^\top") for factor in right]]
        right = rng.choice(slips)
    opening = rf"Let ${', '.join(names)} \in \mathbb{{R}}^{{n \times n}}$ and $Y = {' '.join(names)}$."
    line = rf"\frac{{\partial L}}{{\partial {names[place]}}} = {' '.join(right)}"
    return Claim(f"{opening} The loss $L$ is a scalar function of $Y$. Then\n$${line}$$", sound)
