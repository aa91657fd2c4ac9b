"""A constructor for each op. None simplifies: a term keeps the form that its author wrote."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from derive.terms.term import Shape, Term

# Leaves


@lru_cache(maxsize=1 << 10)
def num(value: int | Fraction, unit: Fraction = Fraction(0)) -> Term:
    return Term("num", number=Fraction(value), unit=unit)


ZERO, ONE, TWO = num(0), num(1), num(2)
PI, E, INFINITY = (Term("const", name=name) for name in ("pi", "e", "infinity"))


def sym(name: str, *indices: Term, shape: Shape = ()) -> Term:
    r"""A free quantity. The name is LaTeX with a `#` for each index: `\hat{y}`, `x_{#,#}`, `x_{#}^{(#)}`.

    Each name, at each value of its indices, is an independent quantity.
    """
    return Term("sym", indices, name, shape)


PLUS_MINUS = sym(r"\pm")  # the factor that `±` stands for: 1 or -1


def call(name: str, *args: Term, shape: Shape = ()) -> Term:
    r"""An unspecified smooth function. The name is LaTeX with a `#` for each argument: `f(#)`, `p(#|#)`."""
    return Term("call", args, name, shape)


def named(label: Term, body: Term) -> Term:
    """A defined quantity: it prints as `label` and has the value of `body`.

    If the label is a symbol, a derivative may be taken by it, which cuts the definition there.
    """
    return Term("named", (label, body), shape=body.shape)


def carried(exact: Term, shown: Term) -> Term:
    """The value `exact`, which an earlier line rounded to `shown`. Hand arithmetic may go on from either."""
    return Term("carried", (exact, shown), shape=exact.shape)


# Arithmetic, entry by entry. A scalar, a row or a column broadcasts.


def shape_of(rows: Term, columns: Term) -> Shape:
    return () if rows is ONE and columns is ONE else (rows, columns)


def sizes(term: Term) -> tuple[Term, Term]:
    return (term.shape[0], term.shape[1]) if term.shape else (ONE, ONE)


def axis_sizes(term: Term) -> Shape:
    """One for each index of an entry."""
    return term.shape or (ONE, ONE)


def apply(op: str, *args: Term, spelling: str = "") -> Term:
    """Any op that acts on each entry, the rows of `derive.terms.functions` among them."""
    rows = columns = ONE
    for arg in args:
        if len(arg.shape) > 2:
            return Term(op, args, spelling, arg.shape)
        if arg.shape:
            rows = arg.shape[0] if rows is ONE else rows
            columns = arg.shape[1] if columns is ONE else columns
    return Term(op, args, spelling, shape_of(rows, columns))


def add(*terms: Term) -> Term:
    return apply("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def neg(term: Term) -> Term:
    return apply("neg", term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def mul(*factors: Term, spelling: str = "") -> Term:
    return apply("mul", *factors, spelling=spelling) if len(factors) > 1 else factors[0] if factors else ONE


def div(top: Term, bottom: Term, spelling: str = "") -> Term:
    """The spelling is "/" for a slash, "%" for a percentage."""
    return apply("div", top, bottom, spelling=spelling)


def power(base: Term, exponent: Term) -> Term:
    return apply("pow", base, exponent)


def log(argument: Term, base: Term, *, implied: bool = False) -> Term:
    return apply("log", argument, base, spelling="implied" if implied else "")


# Conditions. As a value, a condition is 1 where it holds and 0 elsewhere.

COMPARISONS = {"=": "eq", "≠": "ne", "<": "lt", "≤": "le", ">": "gt", "≥": "ge"}
SIGNS = {op: sign for sign, op in COMPARISONS.items()}
REVERSED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤"}
WEAKER = {"lt": "le", "gt": "ge"}
CONDITIONS = frozenset({*COMPARISONS.values(), "and", "or", "not"})


def compare(left: Term, sign: str, right: Term) -> Term:
    return Term(COMPARISONS[sign], (left, right))


def delta(first: Term, second: Term) -> Term:
    return Term("eq", (first, second), "delta")


def cases(*branches: tuple[Term, Term]) -> Term:
    """The value of the first (value, condition) whose condition is not 0; undefined if there is none."""
    return Term("cases", tuple(part for branch in branches for part in branch), shape=branches[0][0].shape)


# Binders. The first argument is the body, the second the symbol that it binds.

BINDERS = frozenset({"sum", "prod", "maxover", "minover", "integral", "limit", "at", "tabulate"})


def over(op: str, body: Term, variable: Term, low: Term, high: Term) -> Term:
    """A "sum", "prod", "maxover" or "minover" from low to high inclusive, or an "integral"."""
    return Term(op, (body, variable, low, high), shape=body.shape)


def limit(body: Term, variable: Term, point: Term, side: int = 0) -> Term:
    """From above if `side` is 1, from below if it is -1."""
    return Term("limit", (body, variable, point, num(side)), shape=body.shape)


def at(body: Term, variable: Term, value: Term) -> Term:
    """The body, derivatives included, at a value of one symbol. At infinity it is the limit."""
    return Term("at", (body, variable, value), shape=body.shape)


def tabulate(body: Term, row: Term, column: Term, shape: Shape) -> Term:
    """The matrix whose entry is the scalar `body`. It binds both symbols, which count from 1."""
    return Term("tabulate", (body, row, column), shape=shape)


# Calculus


def diff(body: Term, variable: Term, spelling: str = r"\partial") -> Term:
    r"""How the body moves when every occurrence of the variable is nudged, inside definitions too.

    The variable is a symbol, a quantity named by a symbol, or an entry of either. Occurrences match by name
    and by the values of their indices. A scalar by a matrix or vector has the variable's shape, anything by a
    scalar has the body's, and a vector by a vector is the Jacobian, with a row for each entry of the body.
    The spelling is `\partial`, `d` or `\nabla`.
    """
    shape = body.shape or variable.shape
    if body.shape and variable.shape:
        shape = (length(body), length(variable))
    return Term("diff", (body, variable), spelling, shape)


def antiderivative(body: Term, variable: Term) -> Term:
    """Fixed only up to a constant, so a link that holds one is compared by its derivative."""
    return Term("antiderivative", (body, variable), shape=body.shape)


# Matrices


def length(vector: Term) -> Term:
    rows, columns = sizes(vector)
    return columns if rows is ONE else rows


def matmul(*factors: Term) -> Term:
    if len(factors) == 1:
        return factors[0]
    return Term("matmul", factors, shape=shape_of(sizes(factors[0])[0], sizes(factors[-1])[1]))


def transpose(term: Term, spelling: str = r"\top") -> Term:
    return Term("transpose", (term,), spelling, term.shape[::-1])


def inverse(term: Term) -> Term:
    return Term("inverse", (term,), shape=term.shape)


def trace(term: Term) -> Term:
    return Term("trace", (term,))


def det(term: Term) -> Term:
    return Term("det", (term,))


def entry(term: Term, row: Term, column: Term = ONE) -> Term:
    """Counted from 1."""
    return Term("entry", (term, row, column))


def identity(size: Term) -> Term:
    return Term("identity", shape=(size, size))


def filled(value: Term, shape: Shape) -> Term:
    """Every entry is the scalar `value`."""
    return Term("filled", (value,), shape=shape)


def matrix(rows: Sequence[Sequence[Term]], shape: Shape | None = None) -> Term:
    """Entries written out, or blocks if the whole `shape` is given. `rows_of` takes it apart."""
    written = tuple(Term("row", tuple(row)) for row in rows)
    return Term("matrix", written, shape=shape or shape_of(num(len(rows)), num(len(rows[0]))))


def rows_of(term: Term) -> list[tuple[Term, ...]]:
    return [row.args for row in term.args]


# Shorthand stands only as the label of a `named` whose body spells it out with the ops above:
# norm(x, order) with order 1, 2 (Frobenius too) or INFINITY, inner(x, y), diag(v or A), softmax(x), total(x),
# mean(x), rowof(A, i), columnof(A, j), kron(A, B), matpow(A, k), prime(f(x)) and any other op with a
# spelling.
SHORTHAND = frozenset(
    {"norm", "inner", "diag", "softmax", "total", "mean", "rowof", "columnof", "kron", "matpow", "prime"}
)
