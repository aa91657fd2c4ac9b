"""Random scalar formulas, their domains and derivatives, and the identities between them."""

from dataclasses import dataclass

from tests.campaign.oracle import certified, mp, truth
from tests.campaign.trees import Tree, damage, functions, parts, substitute, symbols, tree, write

exp, ln, sqrt, sin, cos, tanh, sinh, cosh = functions("exp ln sqrt sin cos tanh sinh cosh")
sigmoid, arctan, absolute, larger, smaller, slope = functions("sigmoid arctan abs max min slope")
a, b, c, p, q = symbols("A B C P Q")  # places for formulas; those in p and q must be positive
ZERO, ONE = tree(0), tree(1)

IDENTITIES = (
    (a * (b + c), a * b + a * c),
    ((a + b) ** 2, a**2 + 2 * a * b + b**2),
    ((a - b) * (a + b), a**2 - b**2),
    ((a - b) ** 3, a**3 - 3 * a**2 * b + 3 * a * b**2 - b**3),
    (a - (b - c), a + c - b),
    (a / p + b / q, (a * q + b * p) / (p * q)),
    (1 - p / (p + q), q / (p + q)),
    ((a / p) / q, a / (p * q)),
    (exp(a + b), exp(a) * exp(b)),
    (exp(a * ln(p)), p**a),
    (p**a * p**b, p ** (a + b)),
    ((p**2) ** (ONE / 2), p),
    ((p * q) ** a, p**a * q**a),
    (ln(p * q), ln(p) + ln(q)),
    (ln(p / q), ln(p) - ln(q)),
    (ln(p**2), 2 * ln(p)),
    (ln(a**2), 2 * ln(absolute(a))),
    (ln(1 + exp(a)), a + ln(1 + exp(-a))),
    (sqrt(p**2), p),
    (sqrt(a**2), absolute(a)),
    (sqrt(p**2 * q), p * sqrt(q)),
    (p / sqrt(p**2 + q), 1 / sqrt(1 + q / p**2)),
    (absolute(a * p), p * absolute(a)),
    (sigmoid(a), 1 / (1 + exp(-a))),
    (sigmoid(-a), 1 - sigmoid(a)),
    (tanh(a), 2 * sigmoid(2 * a) - 1),
    (ln(sigmoid(a) / (1 - sigmoid(a))), a),
    (sin(a + b), sin(a) * cos(b) + cos(a) * sin(b)),
    (cos(2 * a), 1 - 2 * sin(a) ** 2),
    (cosh(a) + sinh(a), exp(a)),
    (arctan(p) + arctan(1 / p), Tree("pi") / 2),
    (larger(a, b), (a + b + absolute(a - b)) / 2),
    (larger(a, b) + smaller(a, b), a + b),
    (p * larger(a, b), larger(p * a, p * b)),
    (larger(a + p, a), a + p),
)
# How the domain is said in LaTeX and when typed, its bounds, and whether it is positive.
DOMAINS = (
    ("For all real ${}$", "For all real {}", -4, 4, False),
    (r"For all ${} \in \mathbb{{R}}$", "For all real {}", -4, 4, False),
    ("For all ${} > 0$", "For all {} > 0", 0, 5, True),
    (r"For all ${} \in (0, 1)$", "For all {} in (0, 1)", 0, 1, True),
    ("For all ${} < 0$", "For all {} < 0", -5, 0, False),
    ("For all ${} > 1$", "For all {} > 1", 1, 6, True),
)


@dataclass
class Setting:
    """Variables with one stated domain, and formulas in them."""

    rng: object
    variables: list
    domain: tuple
    typed: bool = False

    def draw(self):
        return {v.leaf: mp.mpf(self.rng.uniform(*self.domain[2:4])) for v in self.variables}

    def formula(self, depth, leaves=None):
        rng = self.rng
        if depth <= 0:
            leaf = rng.choice(leaves or self.variables)
            return rng.choice([leaf, leaf, leaf, rng.randint(2, 5) * leaf, leaf + rng.randint(1, 4)])
        shape = rng.choice([a + b, a - b, a * b, a * b, a**2, a**3, a / p, -a, None, None])
        shape = shape or rng.choice([exp(a), ln(p), sqrt(p), sin(a), cos(a), tanh(a), sigmoid(a)])
        return self.fill([shape], depth - 1, leaves)[0]

    def positive(self, depth, leaves=None):
        if self.domain[4] and leaves is None and depth <= 0:
            return self.rng.choice(self.variables)
        inner = self.formula(depth - 1, leaves)
        return self.rng.choice([inner**2 + self.rng.randint(1, 3), exp(inner), 1 + exp(inner)])

    def fill(self, shapes, depth, leaves=None, signed=False):
        used = {part for shape in shapes for part in parts(shape)}
        values = {}
        for place in (place for place in (a, b, c, p, q) if place in used):
            make = self.positive if place in (p, q) and not signed else self.formula
            values[place] = make(self.rng.randint(0, depth), leaves)
        return [substitute(shape, values) for shape in shapes]

    def relation(self, left, sign, right):
        text = f"{write(left, self.typed)} {sign} {write(right, self.typed)}"
        return text if self.typed else f"$${text}$$"

    def opening(self):
        return self.domain[self.typed].format(", ".join(write(v, self.typed) for v in self.variables))

    def equality(self, left, right, sound, meaning=None):
        """The claim that two sides are equal. `meaning` stands in for a left side that is not evaluated."""
        true = truth(meaning or left, right, self.draw, sound)
        return certified(f"{self.opening()},\n{self.relation(left, '=', right)}", true)


def setting(rng, typed=None, count=None):
    names = rng.choice(["x y z", "u v w", "s t r", "x w b", "alpha beta theta"]).split()
    variables = symbols(" ".join(names[: count or rng.choice([1, 2, 2, 3])]))
    return Setting(rng, variables, rng.choice(DOMAINS), rng.random() < 0.3 if typed is None else typed)


def identity(rng, sound):
    scene = setting(rng)
    careless = not sound and rng.random() < 0.25  # a rule for positive values, used on any
    rules = [rule for rule in IDENTITIES if not careless or p in parts(rule[0])]
    sides = scene.fill(rng.choice(rules), rng.choice([0, 0, 1]), signed=careless)
    rng.shuffle(sides)
    if rng.random() < 0.3:
        other = scene.formula(0)
        around = rng.choice([a + other, other * a, other - a, exp(a), a**2, a / (1 + other**2)])
        sides = [substitute(around, {a: side}) for side in sides]
    left, right = sides
    if left.op == "symbol":  # that would define it
        return None
    return scene.equality(left, right if sound or careless else damage(right, rng), sound)


SLOPES = {
    "exp": exp(a),
    "ln": 1 / a,
    "sqrt": 1 / (2 * sqrt(a)),
    "sin": cos(a),
    "cos": -sin(a),
    "tanh": 1 - tanh(a) ** 2,
    "sigmoid": sigmoid(a) * (1 - sigmoid(a)),
    "neg": -ONE,
}


def times(left, right):
    if ZERO in (left, right):
        return ZERO
    return left if right == ONE else right if left == ONE else left * right


def plus(left, right):
    return left if right == ZERO else right if left == ZERO else left + right


def derivative(formula, by):
    if by not in parts(formula):
        return ZERO
    if formula == by:
        return ONE
    u, v = formula.args[0], formula.args[-1]
    du = derivative(u, by)
    if formula.op in SLOPES:
        return times(substitute(SLOPES[formula.op], {a: u}), du)
    if formula.op == "pow":
        return times(v * (u if v.leaf == 2 else u ** (v.leaf - 1)), du)
    dv = derivative(v, by)
    weights = {"add": (ONE, ONE), "sub": (ONE, -ONE), "mul": (v, u), "div": (1 / v, -(u / v**2))}[formula.op]
    return plus(times(weights[0], du), times(weights[1], dv))


def plain_derivative(rng, sound):
    scene = setting(rng)
    body, by = scene.formula(rng.choice([1, 1, 2])), rng.choice(scene.variables)
    if by not in parts(body):
        return None
    right = derivative(body, by)
    return scene.equality(slope(body, by), right if sound else damage(right, rng), sound)


def backpropagation(rng, sound):
    """A derivative through named intermediates, written in their names."""
    scene = setting(rng, count=2)
    by = scene.variables[0]
    names = [*symbols("h g m")[: rng.randint(1, 3)], *symbols("L")]
    lines, meanings, right, last = [], {}, ONE, by
    for name in names:
        body = scene.formula(1, [last, last, scene.variables[1]])
        if last not in parts(body):
            return None
        lines.append(scene.relation(name, "=", body))
        right, last = times(derivative(body, last), right), name
        meanings[name] = substitute(body, meanings)
    right = right if sound else damage(right, rng)
    true = truth(slope(meanings[last], by), substitute(right, meanings), scene.draw, sound)
    head = f"dL/d{by.leaf}" if scene.typed else rf"\frac{{\partial L}}{{\partial {write(by)}}}"
    claim = scene.relation(Tree("quoted", leaf=head), "=", right)
    return certified("\n".join([f"{scene.opening()}, define", *lines, "Then", claim]), true)
