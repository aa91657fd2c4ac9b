"""A claim at one point, at as much precision as it takes to be sure."""

from __future__ import annotations

import math
from typing import NamedTuple

from derive.evaluate.arithmetic import SIGNS, Number
from derive.evaluate.failures import Divergent, Imprecise, NoConvergence, OverLimit, Touching, Unsupported
from derive.evaluate.frames import Frame
from derive.evaluate.intervals import Interval
from derive.evaluate.matrices import Matrix, Value, entries, entrywise
from derive.evaluate.point import Point
from derive.evaluate.precise import SNAPPING_BITS, Precise, magnitude
from derive.terms.build import COMPARISONS
from derive.terms.claims import Claim
from derive.terms.walk import contains

# Sides agree when their difference is pinned to this many bits below their size: about 40 digits.
AGREEMENT_BITS = 132
# For a series, a limit or an integral: about 7 digits.
ESTIMATE_BITS = 23
# An estimate refutes only if the gap is 2^this times as wide as its own doubt.
ESTIMATE_MARGIN = 7
# The precisions tried. They are few, because mpmath keeps tables for each. The last is about 2,500 digits.
PRECISIONS = (200, 900, 1700, 4000, 8400)
FIRST_BITS, MAX_BITS = PRECISIONS[0], PRECISIONS[-1]
# The most for a routine point, and for gamma functions, which take seconds to set up beyond it.
MODERATE_BITS = 1700
_GAMMA_OPS = frozenset({"gammafn", "lgamma", "digamma", "polygamma", "factorial", "binomial"})


class Trial(NamedTuple):
    holds: bool
    left: Value
    right: Value
    signs: list[int]  # of left less right, for each entry
    exact: bool


def trial(claim: Claim, point: Point, *, searching: bool = False) -> Trial:
    """Raises NoValue. A `searching` trial also looks for a term so small that a sum swallowed it."""
    bits = FIRST_BITS
    most = MAX_BITS if searching and not point.space.ops & _GAMMA_OPS else MODERATE_BITS
    while True:
        arithmetic = Precise(bits)
        frame = point.frame(arithmetic)
        try:
            return _attempt(claim, frame, arithmetic, searching)
        except Imprecise:
            needed = arithmetic.span + FIRST_BITS
            if bits >= most or (bits > SNAPPING_BITS + arithmetic.span and not point.space.is_closed):
                if searching and needed > most:
                    raise OverLimit from None
                raise
            bits = min([most, *[more for more in PRECISIONS if more > bits and more >= needed]])
        finally:
            point.space.work += frame.run.steps + arithmetic.work + 10


def _attempt(claim: Claim, frame: Frame, arithmetic: Precise, searching: bool) -> Trial:
    left, right = frame.value(claim.left), frame.value(claim.right)
    if (
        type(left) is Matrix
        and type(right) is Matrix
        and (left.rows, left.columns) != (right.rows, right.columns)
    ):
        raise Unsupported
    pairs = entries(entrywise(tuple, [left, right]))
    run = frame.run
    allowed = SIGNS[COMPARISONS[claim.sign]]
    found = [_sign(x, y, run.estimated) for x, y in pairs]
    signs = [sign or 0 for sign, _ in found]
    exact = all(certain for _, certain in found)
    if claim.sign == "≠":
        holds, settled = any(signs), exact or any(signs)
    else:
        holds = not any(certain and sign not in allowed for sign, certain in found)
        settled = exact or not holds
    if not settled:
        if any(sign is None for sign, _ in found):
            raise NoConvergence if run.estimated else Imprecise
        swallowed = arithmetic.span + AGREEMENT_BITS > arithmetic.bits and not run.estimated
        if swallowed and (searching or 0 not in allowed):
            raise Imprecise
        if 0 not in allowed:
            raise Touching
    is_infinite = any(type(x) is float for pair in pairs for x in pair)
    sides = claim.left, claim.right
    if is_infinite and all(contains(side, "sum", "prod") for side in sides):
        raise NoConvergence
    if run.doubtful and not holds:
        raise (
            Divergent if is_infinite and not any(contains(side, "limit") for side in sides) else NoConvergence
        )
    rational = all(type(x) is not Interval for pair in pairs for x in pair) and not run.estimated
    return Trial(holds, left, right, signs, rational)


def _sign(left: Number, right: Number, estimated: bool) -> tuple[int | None, bool]:
    """The sign of the difference, and whether it is certain. An uncertain 0 is as good as numbers get."""
    if type(left) is float or type(right) is float:
        first, second = (x if type(x) is float else 0.0 for x in (left, right))
        if math.isnan(first) or math.isnan(second):
            raise Unsupported
        return (first > second) - (first < second), True
    gap = left - right
    if type(gap) is not Interval:
        return (gap > 0) - (gap < 0), True
    if not gap.holds_zero():
        if not estimated or gap.size() > gap.width() + ESTIMATE_MARGIN:
            return gap.sign(), True
        return None, False
    if gap.low == gap.high:
        return 0, True
    scale = max([size for x in (left, right) if (size := magnitude(x)) is not None], default=0)
    return (0 if gap.width() < scale - (ESTIMATE_BITS if estimated else AGREEMENT_BITS) else None), False
