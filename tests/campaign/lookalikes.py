"""Pairs of formulas that agree on small positive numbers, and differ somewhere else."""

import random
from collections import defaultdict
from functools import cache

from tests.campaign.algebra import identity
from tests.campaign.oracle import certified, mp, truth, value
from tests.campaign.trees import node, symbols, tree, write

LEAVES = (*symbols("x y x y x"), *map(tree, (1, 2)))
UNARY = ("abs", "sqrt", "ln", "exp", "neg", "sign", "sin", "cos", "arctan", "arcsin")
BINARY = ("add", "sub", "mul", "mul", "div", "pow", "max", "min")
POOL = 4000  # formulas, which is enough for a few hundred groups
PLACES = ({"x": mp.mpf("0.31"), "y": mp.mpf("0.57")}, {"x": mp.mpf("0.43"), "y": mp.mpf("0.71")})


def _formula(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(LEAVES)
    op = rng.choice(UNARY + BINARY + BINARY)
    return node(op, *(_formula(rng, depth - 1) for _ in range(1 + (op in BINARY))))


@cache
def _groups():
    rng, groups = random.Random(0), defaultdict(dict)
    for _ in range(POOL):
        formula = _formula(rng, rng.choice([2, 3, 3]))
        try:
            groups[tuple(round(float(value(formula, place)), 10) for place in PLACES)][formula] = None
        except ArithmeticError:
            continue
    return [list(group) for group in groups.values() for _ in range(min(len(group) - 1, 20))]


def lookalike(rng, sound):
    if sound:
        return identity(rng, sound)
    left, right = rng.sample(rng.choice(_groups()), 2)
    if not left.args:  # that would define it
        return None

    def draw():
        return {name: mp.mpf(rng.choice([rng.uniform(-4, 4), rng.randint(-2, 2)])) for name in "xy"}

    text = f"For all real $x, y$,\n$${write(left)} = {write(right)}$$"
    return certified(text, truth(left, right, draw, sound))
