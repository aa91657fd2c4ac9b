"""For callers: points that meet some assumptions, and the value of a term at a point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.draws import Style
from derive.evaluate.evaluator import start_run
from derive.evaluate.failures import Imprecise, NoValue, OverLimit, Unsupported
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Key, Source
from derive.evaluate.intervals import Interval
from derive.evaluate.matrices import Matrix, Value, entries, mapped
from derive.evaluate.point import Point
from derive.evaluate.precise import SNAPPING_BITS, Precise
from derive.evaluate.sampler import Sampler
from derive.evaluate.space import Space
from derive.terms.claims import Assumptions
from derive.terms.term import Term

__all__ = ["Point", "evaluate", "sample"]

_STYLES = (Style.POSITIVE, Style.ALTERNATING, Style.ORDINARY, Style.UNIT, Style.ORDINARY, Style.ABOVE_ONE)
_SEARCH_MOVES = 200
# Cancellation is followed up to this many bits (2,500 digits) beyond what was asked for.
MAX_EXTRA_BITS = 8400
# About 60 digits: more than anybody writes down.
ENCLOSURE_BITS = 200


def sample(terms: Sequence[Term], assumptions: Assumptions, count: int) -> list[Point]:
    """Points of ordinary size at which the assumptions hold and the terms are real. There may be fewer."""
    return sample_space(Space(terms, assumptions), count)


def sample_space(space: Space, count: int, *, real: bool = True) -> list[Point]:
    sampler = Sampler(space)
    found: list[Point] = []
    for turn in range(2 * count + 1):
        if len(found) == count or (turn >= 3 and not found):
            break
        point = sampler.fresh(_STYLES[turn % len(_STYLES)], turn)
        try:
            found.append(sampler.searched(point, _SEARCH_MOVES) if real else sampler.settled(point))
        except NoValue:
            continue
    return found


def evaluate(term: Term, point: Source | None = None, digits: int | None = None) -> Any:
    """A number or a list of rows; None where the term has no real value. A closed term needs no point.

    Without `digits` the work is done in floats. With them the numbers are Fractions, right to that many
    digits however much cancels; one too large for a Fraction is an infinite float, and one too small is 0.
    """
    source = point or _NoSymbols()
    try:
        if digits is None:
            value = mapped(rough, start_run(source, FLOATS).frame().value(term))
            if any(map(math.isnan, entries(value))):
                return None
        else:
            value = mapped(_fraction, _precisely(term, source, math.ceil(digits * math.log2(10))))
    except NoValue:
        return None
    return value.lists() if type(value) is Matrix else value


def enclose(term: Term) -> list[tuple[Fraction, Fraction]]:
    """Bounds on each entry of a closed term, row by row. Empty if one has no finite value."""
    try:
        values = entries(_precisely(term, _NoSymbols(), ENCLOSURE_BITS))
        if float in map(type, values):
            return []
        return [x.ends() if type(x) is Interval else (Fraction(x), Fraction(x)) for x in values]
    except NoValue:
        return []


def _precisely(term: Term, source: Source, wanted: int) -> Value:
    """A value whose intervals are `wanted` bits narrower than they are large, or else as good as 0."""
    bits = wanted + 40
    while True:
        arithmetic = Precise(bits)
        run = start_run(source, arithmetic)
        is_last = bits >= wanted + MAX_EXTRA_BITS
        try:
            value = run.frame().value(term)
            boxes = [x for x in entries(value) if type(x) is Interval and x.width() > x.size() - wanted]
            is_zero = bits > arithmetic.span + wanted + SNAPPING_BITS and all(
                x.holds_zero() and x.width() < -wanted for x in boxes
            )
            if not boxes or is_zero or run.estimated or (is_last and all(x.width() < -wanted for x in boxes)):
                return value
            raise Imprecise
        except Imprecise:
            if is_last or run.estimated:
                raise
        needed = min(MAX_EXTRA_BITS, arithmetic.span + SNAPPING_BITS) // 200 * 200 + 400
        bits = int(min(wanted + MAX_EXTRA_BITS, max(2 * bits, wanted + needed)))


def _fraction(x: Number) -> Fraction | float:
    if type(x) is float:
        if math.isnan(x):
            raise NoValue
        return x
    if type(x) is not Interval:
        return Fraction(x)
    try:
        return Fraction(0) if x.holds_zero() else x.middle().ends()[0]
    except OverLimit:
        return Fraction(0) if x.size() < 0 else float(x)


class _NoSymbols:
    def read(self, key: Key, shape: tuple[int, ...]) -> Value:
        raise Unsupported

    def function(self, name: str, place: int, count: int) -> Term:
        raise Unsupported
