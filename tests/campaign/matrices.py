"""Matrix identities and gradients under declared shapes, certified by NumPy."""

import operator

import numpy as np

from tests.campaign.oracle import Claim
from tests.campaign.trees import Tree, damage, functions, parts, symbols, tree, write

trace, det, ln, inverse, hadamard, norm2, tanh = functions("trace det ln inverse hadamard norm2 tanh")
SHAPES = {"A": "nn", "B": "nn", "S": "nn", "X": "mn", "Y": "mn", "W": "nm", "u": "n1", "v": "n1", "y": "m1"}
A, B, S, X, Y, W, u, v, y = symbols(" ".join(SHAPES))
SIZES = {"1": 1, "n": 3, "m": 4}
STEP, AGREE, DIFFER = 1e-6, 1e-5, 1e-3  # of central differences, and the relative gaps that they can tell


def _entrywise(operation):
    """A number broadcasts; any other clash of shapes leaves the claim without a truth value."""

    def apply(left, right):
        if left.shape != right.shape and left.size > 1 and right.size > 1:
            raise ValueError
        return operation(left, right)

    return apply


OPERATIONS = {
    "add": _entrywise(operator.add),
    "sub": _entrywise(operator.sub),
    "hadamard": _entrywise(operator.mul),
    "mul": _entrywise(operator.mul),
    "matmul": operator.matmul,
    "neg": operator.neg,
    "transpose": np.transpose,
    "inverse": np.linalg.inv,
    "det": np.linalg.det,
    "trace": lambda matrix: np.trace(matrix.reshape(len(matrix), len(matrix))),
    "norm2": lambda matrix: np.sum(matrix**2),
    "ln": np.log,
    "tanh": np.tanh,
}


def value(formula, point):
    if formula.op in ("number", "symbol"):
        return np.atleast_2d(point.get(formula.leaf, formula.leaf))
    return np.atleast_2d(OPERATIONS[formula.op](*(value(arg, point) for arg in formula.args)))


def _gradient(loss, by, point):
    slopes = np.zeros_like(point[by.leaf])
    for place in np.ndindex(slopes.shape):
        step = np.zeros_like(slopes)
        step[place] = STEP
        up, down = (value(loss, point | {by.leaf: point[by.leaf] + move}).item() for move in (step, -step))
        slopes[place] = (up - down) / (2 * STEP)
    return slopes


def _point(rng):
    normal = np.random.default_rng(rng.getrandbits(32)).normal
    point = {name: normal(size=[SIZES[size] for size in shape]) for name, shape in SHAPES.items()}
    point["A"] += 2 * np.eye(SIZES["n"])
    return point | {"S": point["S"] @ point["S"].T + np.eye(SIZES["n"])}


def _slips(part, leaves):
    if part.op == "number":
        return [tree(part.leaf + 1)]
    if part.op == "symbol":
        return [part.T, *(leaf for leaf in leaves if SHAPES[leaf.leaf] == SHAPES[part.leaf] and leaf != part)]
    if part.op in ("add", "sub"):
        return [Tree("sub" if part.op == "add" else "add", part.args), *part.args]
    return [2 * part, -part, *part.args, Tree(part.op, part.args[::-1])]


def _declarations(*formulas):
    used = {part.leaf for formula in formulas for part in parts(formula)}
    sizes = {name: r" \times ".join(shape.rstrip("1")) for name, shape in SHAPES.items() if name in used}
    text = "Let " + ", ".join(rf"${name} \in \mathbb{{R}}^{{{size}}}$" for name, size in sizes.items()) + "."
    return text + (" The matrix $S$ is symmetric and positive definite." if "S" in used else "")


def _truth(expected, right, point, sound):
    """A false right side must differ in value, and not just in layout."""
    try:
        with np.errstate(all="raise"):
            wanted, found = expected(), value(right, point)
    except (ValueError, FloatingPointError):
        return None
    gaps = [
        np.abs(wanted - one).max() / (1 + np.abs(wanted).max())
        for one in (found, found.T)
        if one.shape == wanted.shape
    ]
    if found.shape != wanted.shape:
        return None
    if sound:
        return True if gaps[0] < AGREE else None
    return False if min(gaps) > DIFFER else None


def _square(rng):
    return rng.choice([A, B, S, A, B, A.T, A + B, A @ B, W @ X, X.T @ Y, u @ v.T, hadamard(A, B)])


def _column(rng):
    return rng.choice([u, v, u, v, A @ v, W @ y, u - v, X.T @ y])


def matrix_identity(rng, sound):
    P, Q, R, a, b = _square(rng), _square(rng), _square(rng), _column(rng), _column(rng)
    left, right = rng.choice([
        ((P @ Q).T, Q.T @ P.T),
        (P @ (Q + R), P @ Q + P @ R),
        ((P - Q) @ (P + Q), P @ P + P @ Q - Q @ P - Q @ Q),
        (trace(P @ Q @ R), trace(R @ P @ Q)),
        (trace(P.T @ Q), trace(P @ Q.T)),
        (a.T @ P @ b, trace(P @ b @ a.T)),
        (a.T @ S @ b, b.T @ S @ a),
        (norm2(P - Q), norm2(P) - 2 * trace(P.T @ Q) + norm2(Q)),
        ((a - b).T @ S @ (a - b), a.T @ S @ a - 2 * (a.T @ S @ b) + b.T @ S @ b),
        (inverse(A @ S) @ P, inverse(S) @ inverse(A) @ P),
        (inverse(A) - inverse(B), inverse(A) @ (B - A) @ inverse(B)),
        (det(A @ B.T), det(A) * det(B)),
        (hadamard(P, Q + R), hadamard(P, Q) + hadamard(R, P)),
    ])  # fmt: skip
    right, point = right if sound else damage(right, rng, _slips), _point(rng)
    true = _truth(lambda: value(left, point), right, point, sound)
    text = f"{_declarations(left, right)} Then, for all of them,\n$${write(left)} = {write(right)}$$"
    return None if true is None else Claim(text, true)


def matrix_gradient(rng, sound):
    P, a = rng.choice([B, S, B.T, W @ Y, B + S]), rng.choice([v, B @ v, W @ y])
    hidden = tanh(X @ u)
    loss, by, right = rng.choice([
        (u.T @ P @ u, u, (P + P.T) @ u),
        (a.T @ P @ u, u, P.T @ a),
        ((u - a).T @ inverse(S) @ (u - a), u, 2 * (inverse(S) @ (u - a))),
        (norm2(X @ P - Y), X, 2 * ((X @ P - Y) @ P.T)),
        ((X @ u - y).T @ (X @ u - y), u, 2 * (X.T @ (X @ u - y))),
        (y.T @ X @ a, X, y @ a.T),
        (trace(X @ P @ X.T), X, X @ (P + P.T)),
        (trace(inverse(A) @ P), A, -(inverse(A) @ P @ inverse(A)).T),
        (ln(det(X.T @ X)), X, 2 * (X @ inverse(X.T @ X))),
        (y.T @ hidden, u, X.T @ hadamard(y, 1 - hadamard(hidden, hidden))),
        (y.T @ hidden, X, hadamard(y, 1 - hadamard(hidden, hidden)) @ u.T),
    ])  # fmt: skip
    right, point = right if sound else damage(right, rng, _slips), _point(rng)
    true = _truth(lambda: _gradient(loss, by, point), right, point, sound)
    text = (
        f"{_declarations(loss, right)}\n$$L = {write(loss)}$$\nThen\n$$\\nabla_{by.leaf} L = {write(right)}$$"
    )
    return None if true is None else Claim(text, true)
