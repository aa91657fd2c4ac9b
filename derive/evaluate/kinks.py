"""Where a term is not smooth."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations, islice

from derive.evaluate.arithmetic import SIGNS
from derive.terms.build import PI, apply, mul, sub
from derive.terms.term import Term
from derive.terms.walk import free_names

JUMPS = frozenset({*SIGNS, "sign", "floor", "ceil"})
KINKS = JUMPS | {"abs", "relu", "max", "min"}
# Of a maximum of many terms, this many pairs are compared.
_MAX_PAIRS = 6


def boundaries(parts: Iterable[Term]) -> list[Term]:
    """Terms that are 0 where one of the parts has a kink, a jump, or the edge of its real values."""
    found: list[Term] = []
    for part in parts:
        if part.op in ("abs", "sign", "relu"):
            found.append(part.args[0])
        elif part.op == "sqrt" or (part.op == "pow" and _is_fraction(part.args[1])):
            inner = part.args[0]
            found.append(inner.args[0] if inner.op == "pow" else inner)
        elif part.op in ("max", "min"):
            found += [sub(first, second) for first, second in islice(combinations(part.args, 2), _MAX_PAIRS)]
        elif part.op in SIGNS:
            found.append(sub(*part.args))
        elif part.op in ("floor", "ceil"):
            found.append(apply("sin", mul(PI, part.args[0])))
    return [term for term in dict.fromkeys(found) if free_names(term)]


def bisected(low: float, high: float, side: Callable[[float], bool]) -> tuple[float, float]:
    """Two floats, as near as can be, between which `side` changes."""
    start = side(low)
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if side(middle) == start else (low, middle)
    return low, high


def _is_fraction(exponent: Term) -> bool:
    return exponent.op == "div" or (exponent.op == "num" and exponent.number.denominator > 1)
