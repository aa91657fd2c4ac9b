"""Values of trees from mpmath, and the claims that they certify."""

import operator
from dataclasses import dataclass

import mpmath

mp = mpmath.mp.clone()
mp.dps = 40
AGREE, DIFFER = 1e-15, 1e-7  # relative gaps; a claim whose gap lies between them is dropped
LARGEST = 1e12  # a larger value on the way could be a pole, or cancel all the digits
NOISE = 1e-35  # a smaller value could be a 0 that was rounded
POINTS = 12  # tried in search of a counterexample


@dataclass(frozen=True)
class Claim:
    """A document. All of it is true, except its last line if not `true`. None means that nobody knows."""

    text: str
    true: bool | None


class Undefined(ArithmeticError):
    """The formula has no trustworthy real value here."""


def _nonzero(value):
    if abs(value) < 1 / LARGEST:
        raise Undefined
    return value


OPERATIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "div": lambda a, b: a / _nonzero(b),
    "pow": lambda a, b: (a if b > 0 else _nonzero(a)) ** b,
    "ln": lambda a: mp.ln(_nonzero(a)),
    "abs": abs,
    "max": max,
    "min": min,
    "arctan": mp.atan,
    "arcsin": mp.asin,
    "delta": lambda i, j: mp.mpf(i == j),
    "pi": lambda: +mp.pi,
}


def value(formula, point):
    op, args = formula.op, formula.args
    if op == "number":
        return mp.mpf(formula.leaf)
    if op in ("symbol", "quoted"):
        return _look_up(point, formula.leaf)
    if op == "at":
        return _look_up(point, (formula.leaf, *(value(arg, point) for arg in args)))
    if op in ("sum", "prod"):
        index, low, high, body = args
        terms = [value(body, {**point, index.leaf: mp.mpf(k)}) for k in _range(low, high, point)]
        return mp.fsum(terms) if op == "sum" else mp.fprod(terms)
    if op == "slope":
        return _slope(*args, point)
    result = (OPERATIONS.get(op) or getattr(mp, op))(*(value(arg, point) for arg in args))
    if not isinstance(result, mp.mpf) or not abs(result) < LARGEST or 0 < abs(result) < NOISE:
        raise Undefined
    return result


def _look_up(point, key):
    if key not in point:
        raise Undefined
    return point[key]


def _range(low, high, point):
    low, high = value(low, point), value(high, point)
    if low != int(low) or high != int(high) or not -1 <= high - low < 100:
        raise Undefined
    return range(int(low), int(high) + 1)


def _slope(body, by, point):
    key = by.leaf if by.op == "symbol" else (by.leaf, *(value(arg, point) for arg in by.args))
    return mp.diff(lambda moved: value(body, {**point, key: moved}), _look_up(point, key))


def gap(left, right, point):
    """Left minus right, relative to their size, or None where a side is undefined."""
    try:
        a, b = value(left, point), value(right, point)
    except (ArithmeticError, ValueError):
        return None
    return (a - b) / (1 + abs(a) + abs(b))


def truth(left, right, draw, sound):
    """True if `sound` by construction and in value, False given a counterexample, and else None."""
    for _ in range(POINTS):
        found = gap(left, right, draw())
        if found is not None and sound:
            return abs(found) < AGREE or None
        if found is not None and abs(found) > DIFFER:
            return False
    return None


def certified(text, true):
    return None if true is None else Claim(text, true)
