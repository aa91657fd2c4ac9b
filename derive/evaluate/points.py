"""For callers: points that meet some assumptions, and the value of a term at a point."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from derive.evaluate.arithmetic import Number, rough
from derive.evaluate.draws import Style
from derive.evaluate.evaluator import start_run
from derive.evaluate.failures import Imprecise, NoValue, OverLimit, Unsupported
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Key, Source
from derive.evaluate.intervals import Interval
from derive.evaluate.matrices import Matrix, Value, entries, from_lists, mapped
from derive.evaluate.point import Point
from derive.evaluate.precise import SNAPPING_BITS, Precise
from derive.evaluate.sampler import Sampler
from derive.evaluate.space import Space
from derive.terms.claims import Assumptions
from derive.terms.term import Term
from derive.terms.walk import free_symbols

__all__ = ["Point", "evaluate", "sample"]

_STYLES = (Style.POSITIVE, Style.ALTERNATING, Style.ORDINARY, Style.UNIT, Style.ORDINARY, Style.ABOVE_ONE)
_SEARCH_MOVES = 200
# Cancellation is followed up to this many bits (2,500 digits) beyond what was asked for.
MAX_EXTRA_BITS = 8400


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


def evaluate(term: Term, point: Point | Mapping[str, Any], digits: int | None = None) -> Any:
    """A number or a list of rows; None where the term has no real value.

    Without `digits` the work is done in floats. With them the numbers are Fractions, right to that many
    digits however much cancels; one too large for a Fraction is an infinite float, and one too small is 0.

    A mapping gives each name a number, a list (a vector), or a list of rows. A family such as `x_{#}` has a
    list counted from 1, or a mapping from index tuples. Sizes that it leaves out are taken from the lists.
    """
    source = point if isinstance(point, Point) else _Given(point, term)
    try:
        if digits is None:
            value = mapped(rough, start_run(source, FLOATS).frame().value(term))
            if any(map(math.isnan, entries(value))):
                return None
        else:
            value = mapped(_fraction, precisely(term, source, math.ceil(digits * math.log2(10))))
    except NoValue:
        return None
    return value.lists() if type(value) is Matrix else value


def precisely(term: Term, source: Source, wanted: int) -> Value:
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


@lru_cache(maxsize=256)
def _shaped_symbols(term: Term) -> list[Term]:
    return [symbol for symbol in free_symbols(term) if symbol.shape and not symbol.args]


class _Given:
    def __init__(self, values: Mapping[str, Any], term: Term) -> None:
        self.values = {name: x.tolist() if hasattr(x, "tolist") else x for name, x in values.items()}
        for symbol in _shaped_symbols(term):
            if isinstance(rows := self.values.get(symbol.name), (list, tuple)) and rows:
                named = [size for size in symbol.shape if size.op != "num" or size.number != 1]
                is_nested = isinstance(rows[0], (list, tuple))
                pairs = (
                    zip(symbol.shape, (len(rows), len(rows[0])), strict=True)
                    if is_nested
                    else [(named[0], len(rows))]
                )
                for size, length in pairs:
                    if size.op == "sym":
                        self.values.setdefault(size.name, length)

    def read(self, key: Key, shape: tuple[int, ...]) -> Value:
        name, indices = key
        try:
            value = self.values[name]
            if isinstance(value, Mapping):
                value = value[indices]
            else:
                for index in indices:
                    if index < 1:
                        raise NoValue
                    value = value[index - 1]
        except (LookupError, TypeError):
            raise Unsupported from None
        if not isinstance(value, (list, tuple)):
            value = [value]
        matrix = from_lists([row if isinstance(row, (list, tuple)) else [row] for row in value])
        rows, columns = shape or (1, 1)
        if len(matrix.entries) != rows * columns or (matrix.rows != rows and min(rows, columns) > 1):
            raise Unsupported
        numbers = [
            float(x) if isinstance(x, float) else int(x) if isinstance(x, int) else x for x in matrix.entries
        ]
        return Matrix(rows, columns, numbers) if shape else numbers[0]

    def function(self, name: str, place: int, count: int) -> Term:
        raise Unsupported
