"""Values of terms as flat lists, and how messages show them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from derive.evaluate.points import Point, enclose, evaluate
from derive.terms.term import Term
from derive.terms.walk import contains, free_names

# Enough to check by hand.
SHOWN_DIGITS = 4


def is_closed(*terms: Term) -> bool:
    return not any(free_names(term) or contains(term, "call") for term in terms)


def entries(term: Term, point: Point | None = None, digits: int | None = None) -> list[Fraction] | None:
    """Row by row, or None where the term has no finite value. A closed term needs no point."""
    if point is None:
        return [(low + high) / 2 for low, high in enclose(term)] or None
    flat = _flattened(evaluate(term, point, digits))
    if any(value is None or (isinstance(value, float) and not math.isfinite(value)) for value in flat):
        return None
    return list(map(Fraction, flat))


def _flattened(value: Any) -> list[Any]:
    return [x for part in value for x in _flattened(part)] if isinstance(value, list | tuple) else [value]


def shown(value: Fraction, digits: int = SHOWN_DIGITS) -> str:
    if value.denominator == 1 and abs(value) < 10**12:
        return str(value)
    rounded = Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator)).normalize()
    return format(rounded, "f" if -5 < rounded.adjusted() < 12 else "e")


def shown_point(values: Mapping[str, str]) -> str:
    """Neighbours with one value share it: "x = 1, a = b = 0"."""
    groups = groupby(values, key=values.__getitem__)
    return ", ".join(" = ".join([*names, value]) for value, names in groups)


def listed(words: Iterable[str], joint: str = "and") -> str:
    *most, last = words
    return f"{', '.join(most)} {joint} {last}" if most else last


def paired(left: Sequence[Fraction], right: Sequence[Fraction]) -> list[tuple[Fraction, Fraction]]:
    """Entry beside entry, where a scalar stands for every entry."""
    count = max(len(left), len(right))
    return [(left[k % len(left)], right[k % len(right)]) for k in range(count)]
