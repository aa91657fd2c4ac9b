"""Entropies, moments and events, certified on random joint tables."""

import itertools
import math

from tests.campaign.oracle import DIFFER, POINTS, Claim, certified, gap, mp, truth
from tests.campaign.trees import Tree, damage, tree, write

NAMES = "XYZ"
OUTCOMES = list(itertools.product(range(2), range(3), range(2)))


class Table:
    """A random joint law. As a point, it gives each quantity its value on demand."""

    def __init__(self, rng, meanings):
        weights = [mp.mpf(rng.random() ** 4) for _ in OUTCOMES]
        whole = mp.fsum(weights)
        self.cells = [
            (dict(zip(NAMES, o, strict=True)), w / whole) for o, w in zip(OUTCOMES, weights, strict=True)
        ]
        self.meanings = meanings

    def __contains__(self, text):
        return text in self.meanings

    def __getitem__(self, text):
        return self.meanings[text](self)

    def mean(self, function):
        return mp.fsum(weight * function(outcome) for outcome, weight in self.cells)

    def entropy(self, names):
        margin = {}
        for outcome, weight in self.cells:
            key = tuple(outcome[name] for name in sorted(names))
            margin[key] = margin.get(key, 0) + weight
        return -mp.fsum(weight * mp.ln(weight) for weight in margin.values())


class Quantities:
    """Writes quantities, and remembers what each one means."""

    def __init__(self):
        self.meanings = {}

    def named(self, text, meaning):
        self.meanings[text] = meaning
        return Tree("quoted", leaf=text)

    def H(self, of, given=""):
        text = f"H({','.join(of)}{_bar(','.join(given))})"
        return self.named(text, lambda t: t.entropy(of + given) - t.entropy(given))

    def information(self, one, other, given=""):
        text = f"I({','.join(one)};{','.join(other)}{_bar(given)})"
        terms = ((1, one), (1, other), (-1, one + other), (-1, ""))
        return self.named(text, lambda t: sum(sign * t.entropy(of + given) for sign, of in terms))

    def E(self, of):
        return self.named(
            rf"\mathbb{{E}}[{' '.join(of)}]", lambda t: t.mean(lambda o: math.prod(map(o.get, of)))
        )

    def cov(self, one, other=None):
        """Of linear combinations, given as their weights."""
        text = rf"\mathrm{{Cov}}({_mix(one)}, {_mix(other)})" if other else rf"\mathrm{{Var}}({_mix(one)})"
        f, g = (lambda o, mix=mix: sum(o[n] * w for n, w in mix.items()) for mix in (one, other or one))
        return self.named(text, lambda t: t.mean(lambda o: f(o) * g(o)) - t.mean(f) * t.mean(g))

    def P(self, of, given="", union=False):
        """Capitals are events, and small letters their complements."""
        text = f"P({_events(of, union)}{_bar(_events(given))})"

        def happens(names, outcome, join=all):
            return join(bool(outcome[name.upper()]) == name.isupper() for name in names)

        def meaning(t):
            both = t.mean(lambda o: happens(of, o, any if union else all) and happens(given, o))
            return both / t.mean(lambda o: happens(given, o))

        return self.named(text, meaning)


def _bar(given):
    return rf" \mid {given}" if given else ""


def _mix(weights):
    return " + ".join(f"{'' if w == 1 else w}{name}" for name, w in weights.items()).replace("+ -", "- ")


def _events(names, union=False):
    letters = ("ABC"[NAMES.index(name.upper())] + ("" if name.isupper() else "^c") for name in names)
    return (r" \cup " if union else r" \cap ").join(letters)


def _entropy_rules(q, x, y, z, rng):
    H, M = q.H, q.information
    return "For all discrete random variables $X$, $Y$ and $Z$, the entropies and mutual informations obey", (
        (H(x + y), "=", H(x) + H(y, x)),
        (H(x + y + z), "=", H(x) + H(y, x) + H(z, x + y)),
        (H(x + y, z), "=", H(x, z) + H(y, x + z)),
        (M(x, y), "=", H(x) + H(y) - H(x + y)),
        (M(x, y, z), "=", H(x, z) - H(x, y + z)),
        (M(x, y + z), "=", M(x, z) + M(x, y, z)),
        (M(x, y) - M(x, y, z), "=", M(x, z) - M(x, z, y)),
        (H(x, z), r"\ge", H(x, y + z)),
        (H(x + z) + H(y + z), r"\ge", H(x + y + z) + H(z)),
        (M(x, y + z), r"\ge", M(x, y)),
    )


def _moment_rules(q, x, y, z, rng):
    a, b, X, Y = rng.randint(2, 5), rng.choice([-3, -2, 2, 4]), {x: 1}, {y: 1}
    return "For all random variables $X$, $Y$ and $Z$,", (
        (q.cov(X), "=", q.E(x + x) - q.E(x) ** 2),
        (q.cov(X, Y), "=", q.E(x + y) - q.E(x) * q.E(y)),
        (q.cov({x: a, y: b}), "=", a * a * q.cov(X) + b * b * q.cov(Y) + 2 * a * b * q.cov(X, Y)),
        (q.cov({x: a, y: b}, {z: 1}), "=", a * q.cov(X, {z: 1}) + b * q.cov(Y, {z: 1})),
        (q.cov(X) * q.cov(Y), r"\ge", q.cov(X, Y) ** 2),
        (q.E(x + x), r"\ge", q.E(x) ** 2),
    )


def _event_rules(q, x, y, z, rng):
    P = q.P
    return "For all events $A$, $B$ and $C$,", (
        (P(x + y, union=True), "=", P(x) + P(y) - P(x + y)),
        (P(x, y), "=", P(y, x) * P(x) / P(y)),
        (P(x), "=", P(x, y) * P(y) + P(x, y.lower()) * P(y.lower())),
        (P(x + y + z), "=", P(x) * P(y, x) * P(z, x + y)),
        (P(x.lower(), y), "=", 1 - P(x, y)),
        (P(x + y, z), "=", P(x, y + z) * P(y, z)),
        (P(x + y), r"\ge", P(x) + P(y) - 1),
    )


def _claims(rules):
    def make(rng, sound):
        quantities = Quantities()
        opening, table = rules(quantities, *rng.sample(NAMES, 3), rng)
        left, sign, right = rng.choice(table)
        others = [Tree("quoted", leaf=text) for text in quantities.meanings]

        def slips(part, leaves):
            if part.op == "quoted":
                return others
            return [tree(part.leaf + 1)] if part.op == "number" else [2 * part, *part.args]

        right = right if sound else damage(right, rng, slips)
        text = f"{opening}\n$${write(left)} {sign} {write(right)}$$"
        if sign == "=":
            return certified(text, truth(left, right, lambda: Table(rng, quantities.meanings), sound))
        gaps = (gap(left, right, Table(rng, quantities.meanings)) for _ in range(POINTS))
        return Claim(text, sound) if sound or any(found and found < -DIFFER for found in gaps) else None

    return make


entropy, moments, events = map(_claims, (_entropy_rules, _moment_rules, _event_rules))
