"""Terms written with Python's operators, so that a table of claims reads like maths."""

from fractions import Fraction
from functools import partial

from derive.terms import build
from derive.terms.claims import Assumptions, Claim
from derive.terms.term import Term


def term(value):
    if isinstance(value, T):
        return value.term
    if isinstance(value, (int, float, Fraction)):
        return build.num(Fraction(str(value)))
    return tuple(map(term, value)) if isinstance(value, (tuple, list)) else value


def lifted(function):
    return lambda *args, **named: T(function(*map(term, args), **{k: term(v) for k, v in named.items()}))


class T:
    def __init__(self, wrapped: Term):
        self.term = wrapped

    __add__ = lifted(build.add)
    __sub__ = lifted(build.sub)
    __mul__ = lifted(build.mul)
    __truediv__ = lifted(build.div)
    __pow__ = lifted(build.power)
    __matmul__ = lifted(build.matmul)
    __neg__ = lifted(build.neg)
    __radd__ = lifted(lambda a, b: build.add(b, a))
    __rsub__ = lifted(lambda a, b: build.sub(b, a))
    __rmul__ = lifted(lambda a, b: build.mul(b, a))
    __rtruediv__ = lifted(lambda a, b: build.div(b, a))
    __rpow__ = lifted(lambda a, b: build.power(b, a))
    t = property(lifted(build.transpose))


def _functions(names):
    return [lifted(partial(build.apply, name)) for name in names.split()]


def _folds(names):
    return [lifted(partial(build.over, name)) for name in names.split()]


exp, ln, sqrt, sin, cos, tanh, sigmoid, mod, floor = _functions("exp ln sqrt sin cos tanh sigmoid abs floor")
most, least, factorial, binomial, gamma, fn_acosh = _functions("max min factorial binomial gammafn acosh")
total, product, integral, largest = _folds("sum prod integral maxover")
sym, call, named, diff, at, cases, when, delta, apply, log = map(
    lifted,
    (
        *(build.sym, build.call, build.named, build.diff, build.at, build.cases),
        *(build.compare, build.delta, build.apply, build.log),
    ),
)
inverse, det, trace, entry, identity, filled, tabulate, matrix = map(
    lifted,
    (
        *(build.inverse, build.det, build.trace, build.entry),
        *(build.identity, build.filled, build.tabulate, build.matrix),
    ),
)
N = lifted(lambda number: number)
pi, e, oo = T(build.PI), T(build.E), T(build.INFINITY)
a, b, x, y, z, p, q, i, j, k, m, n = map(sym, "abxyzpqijkmn")


def limit(body, variable, point, side=0):
    return T(build.limit(term(body), term(variable), term(point), side))


def family(name):
    return lambda *indices: sym(name + "_{" + ",".join("#" * len(indices)) + "}", *indices)


def assuming(*conditions, properties=None, **domains):
    """A domain under `x` covers the family `x_{#}` too."""
    domains |= {name + tail: domain for name, domain in domains.items() for tail in ("_{#}", "_{#,#}", "(#)")}
    stated = {name: frozenset(values) for name, values in (properties or {}).items()}
    return Assumptions(domains, stated, term(conditions))


def claim(left, sign, right, assumptions=None):
    return Claim(term(left), sign, term(right), assumptions or Assumptions())
