"""The functions that array code knows by name, as written terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from inspect import signature

from derive.notation.code_signs import MODULO
from derive.reading.resolve.batches import FEATURE_MEAN
from derive.reading.scope import Scope
from derive.terms import build as b
from derive.terms.functions import FUNCTIONS
from derive.terms.identifiers import python_name
from derive.terms.names import Name
from derive.terms.term import Term

STOPPED = "stop gradient"  # the spelling of a value that no derivative may be taken through
_HALF = b.num(Fraction(1, 2))


def _times(x: Term, y: Term) -> Term:
    return b.mul(x, y, spelling="⊙")


def statistic_of(name: str, x: Term) -> Term:
    return b.call(Name.of(name, "mathrm").but(brackets="(#)"), x)


def _rounded(x: Term) -> Term:
    """A half goes to the even side, as in NumPy, PyTorch and JAX."""
    below, above = (b.div(step(x, _HALF), b.TWO) for step in (b.sub, b.add))
    return b.add(b.apply("ceil", below), b.apply("floor", above))


def total_of(x: Term) -> Term:
    return Term("total", (x,))


def _mean_of_all(x: Term) -> Term:
    return b.div(total_of(x), total_of(b.add(b.ONE, b.mul(b.ZERO, x))))


def _cosine(u: Term, v: Term) -> Term:
    lengths = _times(total_of(_times(u, u)), total_of(_times(v, v)))
    return b.div(total_of(_times(u, v)), b.apply("sqrt", lengths))


def _clipped(x: Term, low: int, high: int) -> Term:
    return b.apply("min", b.apply("max", x, b.num(low)), b.num(high))


def _hard_sigmoid(x: Term) -> Term:
    return b.div(_clipped(b.add(x, b.num(3)), 0, 6), b.num(6))


def _elu(x: Term, scale: Term = b.ONE) -> Term:
    return b.add(b.apply("relu", x), _times(scale, b.apply("expm1", b.apply("min", x, b.ZERO))))


def _angle(y: Term, x: Term) -> Term:
    """By the tangent of half the angle, which needs no cases."""
    radius = b.apply("sqrt", b.add(_times(x, x), _times(y, y)))
    return b.mul(b.TWO, b.apply("atan", b.div(y, b.add(radius, x))))


def _remainder(x: Term, modulus: Term) -> Term:
    turns = b.apply("floor", b.div(x, modulus), spelling=MODULO)
    return b.apply("add", x, b.neg(_times(modulus, turns)), spelling=MODULO)


# Only those whose libraries agree on them. Names are in lower case, without underscores.
_MEANINGS: dict[str, Callable[..., Term]] = {
    "silu swish": lambda x: _times(x, b.apply("sigmoid", x)),
    "gelu": lambda x: _times(x, b.apply("normcdf", x)),
    "mish": lambda x: _times(x, b.apply("tanh", b.apply("softplus", x))),
    "elu": _elu,
    "leakyrelu prelu": lambda x, slope: b.add(b.apply("relu", x), _times(slope, b.apply("min", x, b.ZERO))),
    "relu6": lambda x: _clipped(x, 0, 6),
    "hardtanh": lambda x: _clipped(x, -1, 1),
    "hardsigmoid": _hard_sigmoid,
    "hardswish hardsilu": lambda x: _times(x, _hard_sigmoid(x)),
    "softsign": lambda x: b.div(x, b.add(b.ONE, b.apply("max", x, b.neg(x)))),
    "logsigmoid": lambda x: b.neg(b.apply("softplus", b.neg(x))),
    "logsoftmax": lambda x: b.apply("ln", Term("softmax", (x,))),
    "lse": lambda x: statistic_of("logsumexp", x),
    "rsqrt": lambda x: b.div(b.ONE, b.apply("sqrt", x)),
    "square": lambda x: _times(x, x),
    "round rint": _rounded,
    "atan2 arctan2": _angle,
    MODULO: _remainder,
    "sg stopgrad stopgradient detach": lambda x: b.apply("add", x, b.ZERO, spelling=STOPPED),
    "where": lambda test, x, y: b.add(_times(test, x), _times(b.sub(b.ONE, test), y)),
    "kl dkl": lambda p, q: total_of(_times(p, b.apply("ln", b.div(p, q)))),
    "cossim cosine cosinesimilarity": _cosine,
    "mse": lambda x, y: _mean_of_all(_times(b.sub(x, y), b.sub(x, y))),
    "mae": lambda x, y: _mean_of_all(b.apply("max", b.sub(x, y), b.sub(y, x))),
}
_FUNCTIONS = {name: meaning for names, meaning in _MEANINGS.items() for name in names.split()}


def meaning_of(name: str, args: Sequence[Term]) -> Term | None:
    if name in FUNCTIONS and len(args) == 1:
        return b.apply(name, *args)
    if name not in _FUNCTIONS:
        return None
    parameters = signature(_FUNCTIONS[name]).parameters.values()
    fits = sum(p.default is p.empty for p in parameters) <= len(args) <= len(parameters)
    return _FUNCTIONS[name](*args) if fits else None


def norm_layer(name: str, x: Term, scope: Scope) -> Term | None:
    """A norm layer with no gain, if the text gives its ε a value and has no gain of its own."""
    epsilon = next((b.sym(k) for k in scope.definitions if python_name(k) == "epsilon"), None)
    if not epsilon or {"gamma", "beta", "g"} & set(map(python_name, scope.declarations)):
        return None
    x = x if name == "rmsnorm" else b.sub(x, statistic_of(FEATURE_MEAN, x))
    return b.div(x, b.apply("sqrt", b.add(statistic_of(FEATURE_MEAN, _times(x, x)), epsilon)))
