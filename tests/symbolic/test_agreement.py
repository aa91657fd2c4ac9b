"""The symbolic back end against independent judges: the numeric back end, and autograd."""

from fractions import Fraction

import autograd
import autograd.numpy as np
import numpy
import pytest
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st

from derive.evaluate.compare import compare
from derive.evaluate.outcomes import Agrees, Differs
from derive.evaluate.points import evaluate
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.prove import prove
from derive.terms import build
from derive.terms.claims import Claim
from derive.terms.functions import FUNCTIONS
from tests.evaluate.given import Given
from tests.symbolic.shorthand import D, det, eye, inv, ln, matrix, sigmoid, symbols, tanh, tr

x, n, m = symbols("x n m")


@pytest.mark.parametrize("row", FUNCTIONS.values(), ids=lambda row: row.name)
def test_the_back_ends_agree_on_every_function(row):
    value = build.apply(row.name, x.term)
    slope = build.diff(value, x.term)
    claims = [Claim(slope, "=", without_derivatives(slope))]
    if row.meaning:
        claims += [
            Claim(value, "=", row.meaning(x.term)),
            Claim(slope, "=", build.diff(row.meaning(x.term), x.term)),
        ]
    for statement in claims:
        assert prove(statement)
        assert isinstance(compare(statement, thorough=False), Agrees)
    wrong = Claim(slope, "=", build.add(claims[0].right, build.num(Fraction(1, 1000))))
    assert prove(wrong) is None
    assert isinstance(compare(wrong, thorough=False), Differs)


SIZES = {"n": 2, "m": 3}
SYMBOLS = {"n": n, "m": m}
VALUES = {
    rows + columns: numpy.random.default_rng(seed).uniform(-1, 1, (SIZES[rows], SIZES[columns]))
    for seed, (rows, columns) in enumerate(["nm", "nn", "mm", "mn"])
}


@st.composite
def matrices(draw, rows, columns, depth):
    """A term, and the same expression as a function of the matrix "nm"."""
    kind = (
        draw(st.sampled_from(["add", "times", "matmul", "turn", "tanh", "sigmoid", "solve", "leaf"]))
        if depth
        else "leaf"
    )
    if kind == "leaf":
        name = rows + columns
        leaf = matrix(name, SYMBOLS[rows], SYMBOLS[columns])
        return leaf, lambda free: free if name == "nm" else VALUES[name]
    if kind == "turn":
        a, f = draw(matrices(columns, rows, depth - 1))
        return a.T, lambda free: f(free).T
    inner = draw(st.sampled_from("nm")) if kind == "matmul" else columns
    a, f = draw(matrices(rows, inner, depth - 1))
    if kind == "tanh":
        return tanh(a), lambda free: np.tanh(f(free))
    if kind == "sigmoid":
        return sigmoid(a), lambda free: 1 / (1 + np.exp(-f(free)))
    if kind == "solve":
        return inv(a @ a.T + eye(SYMBOLS[rows])) @ a, lambda free: np.linalg.inv(gram(f(free))) @ f(free)
    c, g = draw(matrices(inner if kind == "matmul" else rows, columns, depth - 1))
    if kind == "matmul":
        return a @ c, lambda free: f(free) @ g(free)
    return (
        (a + c, lambda free: f(free) + g(free)) if kind == "add" else (a * c, lambda free: f(free) * g(free))
    )


def gram(value):
    return value @ value.T + np.eye(len(value))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@for_all(matrices("n", "m", 3), st.booleans())
def test_gradients_agree_on_random_matrix_expressions(expression, volume):
    (a, f), free = expression, matrix("nm", n, m)
    loss = ln(det(a @ a.T + eye(n))) + tr(free @ free.T) if volume else tr(a @ free.T)
    expected = autograd.grad(
        lambda w: np.log(np.linalg.det(gram(f(w)))) + np.sum(w * w) if volume else np.sum(f(w) * w)
    )(VALUES["nm"])
    gradient = D(loss, free).term
    for route in (gradient, without_derivatives(gradient)):
        assert numpy.allclose(numpy.array(evaluate(route, Given(SIZES | VALUES)), dtype=float), expected)


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@for_all(matrices("n", "m", 2), matrices("n", "m", 2))
def test_only_equal_matrix_expressions_are_proved_equal(first, second):
    (a, f), (c, g) = first, second
    if prove(Claim(a.term, "=", c.term)):
        assert numpy.allclose(f(VALUES["nm"]), g(VALUES["nm"]))
    assert prove(Claim(tr(a @ c.T).term, "=", tr(a.T @ c).term))
