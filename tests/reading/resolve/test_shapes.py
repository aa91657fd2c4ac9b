import pytest

from derive.reading.formula import read_term
from derive.reading.measures import spelt_out
from derive.reading.resolution import Choices, Resolved
from derive.reading.resolve import resolve
from derive.terms.build import ONE, TWO, ZERO, add, diff, mul, neg, num, over, power, sub, sym
from derive.terms.walk import unnamed
from tests.reading.resolve.written import A, B, L, W, X, Y, at, b, d, i, m, n, one, op, read, scope, w, x, y

DECLARED = scope(
    shapes={X: (n, d), w: (d,), y: (n,), x: (d,), A: (d, d), B: (d, d), Y: (n, m), W: (d, m), b: (m,)}
)


def turned(term):
    return op("transpose", term, spelling="T")


@pytest.mark.parametrize(
    ("written", "shape"),
    [
        (sub(mul(X, w), y), (n, ONE)),
        (mul(turned(w), x, w), (d, ONE)),
        (mul(w, turned(x), w), (d, ONE)),
        (mul(w, x, spelling="·"), ()),
        (mul(X, X, spelling="*"), (n, d)),
        (add(mul(X, W), b), (n, m)),
        (mul(x, W), (ONE, m)),
        (add(mul(turned(X), X), mul(sym(r"\lambda"), sym("I"))), (d, d)),
        (mul(turned(sym(r"\mathbf{1}")), Y), (ONE, m)),
        (op("abs", A), ()),
        (op("diag", w), (d, d)),
        (op("softmax", Y), (n, m)),
        (at("w", i), ()),
        (at("X", i), (d, ONE)),
        (at("X", num(12)), ()),
        (sym("X'"), (d, n)),
        (op("matrix", op("row", A, x), op("row", turned(x), ONE)), (add(d, ONE), add(d, ONE))),
    ],
)
def test_shape(written, shape):
    assert one(DECLARED, written).shape == shape


def test_powers_of_a_matrix():
    assert one(DECLARED, power(A, neg(ONE))).op == "inverse"
    assert unnamed(one(DECLARED, power(A, TWO))).op == "matmul"


def test_a_clash_names_both_shapes_and_their_lines():
    outcome = resolve(DECLARED, [mul(Y, W), ZERO])
    assert outcome.code == "shape-clash"
    assert outcome.message == "cannot multiply n × m and d × m; $Y$ is n × m (line 7); $W$ is d × m (line 8)"


def test_a_declared_row_does_not_broadcast_against_a_declared_column():
    context = scope(shapes={X: (ONE, m), Y: (m, ONE)})
    assert resolve(context, [diff(L, sym("z")), sub(X, Y)]).code == "shape-clash"


def test_a_plain_vector_turns_to_meet_a_row():
    assert one(scope(shapes={X: (ONE, m), Y: (m,)}), sub(X, Y)).shape == (ONE, m)


def test_an_outer_product_is_not_turned_into_an_inner_one():
    assert resolve(DECLARED, [mul(x, turned(x)), mul(turned(x), x)]).code.startswith("shape")


def test_a_clash_that_rests_on_a_guess_is_unclear():
    v = sym(r"\mathbf{v}")
    assert resolve(DECLARED, [mul(X, v), mul(turned(X), v)]).code == "shape-unclear"


def test_undeclared_symbols_take_their_kind_from_use():
    beta = sym(r"\beta")
    residual = sub(y, mul(X, beta))
    result = read(scope(), mul(turned(residual), residual), mul(turned(y), y))
    assert result.terms[0].op == "matmul"
    assert result.terms[0].shape == ()


def test_transposed_letters_do_not_commute():
    left, right = read(scope(transposed=frozenset("A")), mul(A, B), mul(B, A)).terms
    assert (left.op, right.op) == ("matmul", "matmul")


def test_a_scalar_to_the_t_is_a_power():
    gamma, steps = sym(r"\gamma"), sym("T")
    _, right = read(
        scope(transposed=frozenset({r"\gamma"})), over("prod", gamma, i, ONE, steps), turned(gamma)
    ).terms
    assert right is power(gamma, steps)


def test_a_vector_is_tabulated_from_its_entries():
    s = sym("s")
    context = scope((at("s", i), power(at("w", i), TWO), i), shapes={s: (d,), w: (d,)})
    assert unnamed(one(context, s)).op == "tabulate"
    assert one(context, diff(s, w)).shape == (d, d)


@pytest.mark.parametrize(("shape", "is_read"), [((), True), ((d,), False)])
def test_only_the_variance_of_a_number_is_spelt_out(shape, is_read):
    spelling = spelt_out(scope(shapes={x: shape}), [read_term(r"\mathrm{Var}(2x)")])
    assert isinstance(spelling.resolved(Choices(), same_shape=False), Resolved) == is_read
