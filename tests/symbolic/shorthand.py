"""Terms written with Python's operators, so that the prover is tested without the reader."""

from fractions import Fraction

from derive.terms import build as b
from derive.terms.claims import Assumptions, Claim


class T:
    def __init__(self, term):
        self.term = term

    def __add__(self, other): return op(b.add, self, other)  # fmt: skip

    def __radd__(self, other): return op(b.add, other, self)  # fmt: skip

    def __sub__(self, other): return op(b.sub, self, other)  # fmt: skip

    def __rsub__(self, other): return op(b.sub, other, self)  # fmt: skip

    def __mul__(self, other): return op(b.mul, self, other)  # fmt: skip

    def __rmul__(self, other): return op(b.mul, other, self)  # fmt: skip

    def __truediv__(self, other): return op(b.div, self, other)  # fmt: skip

    def __rtruediv__(self, other): return op(b.div, other, self)  # fmt: skip

    def __pow__(self, other): return op(b.power, self, other)  # fmt: skip

    def __rpow__(self, other): return op(b.power, other, self)  # fmt: skip

    def __matmul__(self, other): return op(b.matmul, self, other)  # fmt: skip

    def __neg__(self): return op(b.neg, self)  # fmt: skip

    def __abs__(self): return function("abs")(self)  # fmt: skip

    def __getitem__(self, position):
        return op(b.entry, self, *(position if isinstance(position, tuple) else (position,)))

    @property
    def T(self):
        return op(b.transpose, self)


def term(value):
    return value.term if isinstance(value, T) else b.num(Fraction(value))


def op(constructor, *args):
    return T(constructor(*map(term, args)))


def function(name):
    return lambda *args: T(b.apply(name, *map(term, args)))


def symbols(names):
    return [T(b.sym(name)) for name in names.split()]


def family(name):
    return lambda *indices: T(b.sym(name + "_{" + ",".join("#" * len(indices)) + "}", *map(term, indices)))


def unspecified(name):
    return lambda *args: T(b.call(name + "(" + ",".join("#" * len(args)) + ")", *map(term, args)))


def matrix(name, rows, columns=1):
    return T(b.sym(name, shape=(term(rows), term(columns))))


def written(rows, *shape):
    return T(b.matrix([[term(cell) for cell in row] for row in rows], tuple(map(term, shape)) or None))


def named(name, body):
    return T(b.named(b.sym(name, shape=body.term.shape), body.term))


def binder(name):
    return lambda body, variable, low, high: T(b.over(name, *map(term, (body, variable, low, high))))


def lim(body, variable, point, side=0):
    return T(b.limit(term(body), term(variable), term(point), side))


def rel(left, sign, right):
    return T(b.compare(term(left), sign, term(right)))


def cases(*branches):
    return T(b.cases(*((term(value), term(condition)) for value, condition in branches)))


def given(*conditions, properties=None, **domains):
    """A domain covers the symbol and its families."""
    names = {name + tail: domain for name, domain in domains.items() for tail in ("", "_{#}", "_{#,#}")}
    stated = {name: frozenset([key]) for name, key in (properties or {}).items()}
    return Assumptions(names, stated, tuple(map(term, conditions)))


def claim(left, sign, right, assumptions=None):
    return Claim(term(left), sign, term(right), assumptions or Assumptions())


def using(constructor):
    return lambda *args: op(constructor, *args)


exp, ln, sqrt, sin, cos, tan, tanh, atan, sigmoid, gamma, erf = map(
    function, ["exp", "ln", "sqrt", "sin", "cos", "tan", "tanh", "atan", "sigmoid", "gammafn", "erf"]
)
fact, choose, most, least, relu = map(function, ["factorial", "binomial", "max", "min", "relu"])
Sum, Prod, Int = map(binder, ["sum", "prod", "integral"])
D, at, delta, inv, tr, det, eye, log = map(
    using, [b.diff, b.at, b.delta, b.inverse, b.trace, b.det, b.identity, b.log]
)
pi, e, oo, half = T(b.PI), T(b.E), T(b.INFINITY), Fraction(1, 2)
