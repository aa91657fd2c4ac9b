"""Bounds on a closed term, where its decimals may each stand for a range."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import NamedTuple

from derive.evaluate.arithmetic import Number
from derive.evaluate.draws import Style
from derive.evaluate.failures import NoValue, OverLimit, Unsupported
from derive.evaluate.frames import Slot
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.matrices import Matrix, Value, entries
from derive.evaluate.outcomes import Undecided
from derive.evaluate.point import Point
from derive.evaluate.points import precisely
from derive.evaluate.precise import Precise
from derive.evaluate.space import Space
from derive.terms.build import sym
from derive.terms.claims import Assumptions
from derive.terms.term import Term
from derive.terms.walk import substitute, subterms

Spread = Callable[[Term], tuple[Fraction, Fraction] | None]

# About 60 digits: more than anybody writes down.
BITS = 200


class Bounds(NamedTuple):
    low: Fraction
    high: Fraction

    @property
    def exact(self) -> Fraction | None:
        return self.low if self.low == self.high else None


@dataclass(frozen=True)
class Enclosure:
    shape: tuple[int, ...]  # () for a scalar
    entries: tuple[Bounds, ...]  # row by row


def enclose(term: Term, spread: Spread | None = None) -> Enclosure | Undecided:
    """`spread` gives the least and greatest value of a `num` or `carried` leaf, or None if it is exact."""
    ranges = _ranges(term, spread) if spread else {}
    stand_ins = {leaf: sym(f"range {place}") for place, leaf in enumerate(ranges)}
    point = Point(Space((term,), Assumptions()), Style.SIMPLE, Random(0))
    try:
        value = precisely(term, point, BITS) if not ranges else _widened(term, point, ranges, stand_ins)
        if point.functions or any(slot.name in point.space.names for slot in point.used):
            raise Unsupported
        shape = (value.rows, value.columns) if type(value) is Matrix else ()
        return Enclosure(shape, tuple(map(_bounds, entries(value))))
    except NoValue as failure:
        return Undecided(failure.code, failure.message)


def _ranges(term: Term, spread: Spread) -> dict[Term, tuple[Fraction, Fraction]]:
    leaves = [part for part in subterms(term) if part.op in ("num", "carried") and not part.shape]
    return {leaf: ends for leaf in leaves if (ends := spread(leaf)) is not None}


def _widened(
    term: Term, point: Point, ranges: dict[Term, tuple[Fraction, Fraction]], stand_ins: dict[Term, Term]
) -> Value:
    for leaf, (low, high) in ranges.items():
        box = low if low == high else interval(low, BITS).hull(interval(high, BITS))
        point.values[Slot(stand_ins[leaf].name)] = box
    return point.frame(Precise(BITS)).value(substitute(term, stand_ins))


def _bounds(x: Number) -> Bounds:
    if type(x) is float:
        raise OverLimit
    return Bounds(*x.ends()) if type(x) is Interval else Bounds(Fraction(x), Fraction(x))
