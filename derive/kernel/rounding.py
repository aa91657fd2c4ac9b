"""Whether two sides that differ agree to the digits shown.

Each number that may have been rounded is moved by one unit in its last digit, each way, and the moves that
this makes in the gap between the sides are added up. The link holds if an author who always rounds, or one
who always truncates, could have closed the gap. It fails only if a whole unit in every such number cannot.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from derive.evaluate.numbers import entries, is_closed, paired
from derive.evaluate.points import Point, enclose
from derive.terms.build import num
from derive.terms.claims import Claim
from derive.terms.decimals import Figure, decimals, figures, is_rounded
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import rewrite, substitute, subterms

# A given decimal with this many significant digits may be a rounded value. That excuses, but never confirms.
LONG_DIGITS = 3
# Steps that the author rounded without showing them may cost this many units in the result's last digit.
HIDDEN_UNITS = 2
# After "=", a one-digit whole number is not a rounding of anything further off than this share of it.
WHOLE_SHARE = Fraction(1, 20)
# Rounded operands may explain a gap above this share of the result, but then they confirm nothing.
SWAMPED_SHARE = Fraction(1, 20)
# Each number that may be rounded costs two evaluations, so a link with more is left unclear.
MAX_ROUNDED = 200
# A symbolic link is compared at this precision, and a gap below the noise that this leaves is no gap.
DIGITS = 40
_NOISE = Fraction(1, 10**14)
_NO_MOVE, _HALF = Fraction(0), Fraction(1, 2)


class Fit(IntEnum):
    APART = 0
    UNCLEAR = 1
    RIGHT = 2


@dataclass(frozen=True)
class _Move:
    """How the gap changes when one number moves by a unit, away from zero and towards it."""

    away: Fraction
    towards: Fraction
    likely: bool = True  # it is known to be rounded, and not merely long


class Rounding:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.closed = is_closed(claim.left, claim.right)
        self.worked, self.result = claim.left, claim.right
        if figures(claim.left) and not figures(claim.right):
            self.worked, self.result = claim.right, claim.left
        self.figures = figures(self.result)

    def fit(self, point: Point | None = None) -> Fit | None:
        """The worst fit of any entry, or None if a side has no value."""
        pairs = self._pairs(self.worked, self.result, point)
        if pairs is None:
            return None
        fits = [self._direct(place, *pair) for place, pair in enumerate(pairs)]
        if min(fits) == Fit.RIGHT:
            return Fit.RIGHT
        if len(self._rounded) + len(self._carried) > MAX_ROUNDED:
            return Fit.UNCLEAR
        moves = list(self._moves(pairs, point))
        return min(
            max(fit, self._widened(place, *pairs[place], [move[place] for move in moves]))
            for place, fit in enumerate(fits)
        )

    def _pairs(
        self, worked: Term, result: Term, point: Point | None
    ) -> list[tuple[Fraction, Fraction]] | None:
        values, results = (entries(side, point, DIGITS) for side in (worked, result))
        return paired(values, results) if values and results else None

    # The number shown as the result

    def _figure(self, place: int) -> Figure | None:
        if not self.figures:
            return None
        shown = self.figures[place % len(self.figures)]
        if shown.whole and self.claim.sign == "≈":
            return Figure(shown.value, shown.round_unit if shown.value else Fraction(1, 10))
        return shown

    def _direct(self, place: int, value: Fraction, result: Fraction) -> Fit:
        """The fit when every operand is exact."""
        if abs(value - result) <= (0 if self.closed else _NOISE * abs(result)):
            return Fit.RIGHT
        shown = self._figure(place)
        if shown is None or not self.closed:
            return Fit.APART
        gap = abs(value - result)
        if shown.whole:
            return self._whole(shown, value)
        truncated = gap < shown.unit and abs(value) > abs(result) and value * result >= 0
        if 2 * gap < shown.unit:
            return Fit.RIGHT
        if 2 * gap == shown.unit or truncated:
            # Cutting 1.58 to 1.5 loses too much to tell it from a slip.
            coarse = shown.digits == 1 or (
                2 * gap > shown.unit and shown.digits == 2 and 1 < abs(result) < 10
            )
            return Fit.UNCLEAR if coarse else Fit.RIGHT
        return Fit.APART

    def _whole(self, shown: Figure, value: Fraction) -> Fit:
        has_decimals, gap = is_rounded(self.worked), abs(value - shown.value)
        if value.denominator == 1 or not (has_decimals or self._irrational):
            return Fit.APART
        if gap > WHOLE_SHARE * abs(shown.value):
            return Fit.APART
        if 2 * gap <= 1 and shown.digits > (1 if has_decimals else 2):
            return Fit.RIGHT
        return Fit.UNCLEAR if gap < max(Fraction(1), shown.round_unit / 2) else Fit.APART

    @cached_property
    def _irrational(self) -> bool:
        return any(low != high for low, high in enclose(self.worked))

    @cached_property
    def _inexact_steps(self) -> int:
        return sum(
            part.op in FUNCTIONS or part.op in ("div", "log", "pow", "const")
            for part in subterms(self.worked)
        )

    # The operands

    @cached_property
    def _carried(self) -> list[Term]:
        """A printed value stands for its formula only while that formula has its numbers."""
        parts = subterms(self.worked, self.result)
        return [part for part in parts if part.op == "carried" and is_closed(part.args[0])]

    @cached_property
    def _rounded(self) -> dict[Term, bool]:
        """The operands that may be rounded, and whether each is likely to be."""
        left, right = (decimals(_exact(side)) for side in (self.claim.left, self.claim.right))
        new = left if not self.closed and not right else [d for d in right if d not in left]
        worked_out = {*self.claim.rounded, *decimals(*(part.args[1] for part in self._carried))}
        found = {}
        for decimal in decimals(_exact(self.worked)) if self.figures and self.closed else left + right:
            digits = Figure(decimal.number, decimal.unit).digits
            if digits == 1:  # as in 0.5, which is exact unless it stands for a value on the other side
                if (decimal in worked_out or decimal in new) and self._rounds_a_part(decimal, _HALF):
                    found[decimal] = self.closed
            elif decimal in worked_out or (decimal in new and not self.closed):
                found[decimal] = True
            elif decimal in new and not self.figures:
                found[decimal] = self._rounds_a_part(decimal, Fraction(1))
            elif digits >= LONG_DIGITS:
                found[decimal] = False
        return found

    def _rounds_a_part(self, decimal: Term, units: Fraction) -> bool:
        """Whether some part of the other side is this near to it, and none is equal to it."""
        other = self.claim.left if decimal in decimals(self.claim.right) else self.claim.right
        if not self.closed:
            return any(part.op in ("div", "const", *FUNCTIONS) for part in subterms(other))
        values = (x for part in _worked_parts(other) for x in entries(part) or ())
        gaps = [abs(abs(value) - abs(decimal.number)) for value in values]
        return any(gap <= units * decimal.unit for gap in gaps) and all(gaps)

    def _moves(self, pairs: list[tuple[Fraction, Fraction]], point: Point | None) -> Iterator[list[_Move]]:
        def change(values: dict[Term, Term]) -> list[Fraction]:
            result = self.result if self.figures and self.closed else substitute(self.result, values)
            moved = self._pairs(substitute(self.worked, values), result, point) or pairs
            return [a - b - (c - d) for (a, b), (c, d) in zip(moved, pairs, strict=True)]

        for decimal, likely in self._rounded.items():
            step = decimal.unit if decimal.number >= 0 else -decimal.unit
            away, towards = (change({decimal: num(decimal.number + move)}) for move in (step, -step))
            yield [_Move(*pair, likely) for pair in zip(away, towards, strict=True)]
        for part in self._carried:
            # Only half of a move counts as rounding, and the printed value must lie inside that half.
            yield [_Move(move * (2 + _NOISE), _NO_MOVE) for move in change({part: part.args[1]})]

    def _widened(self, place: int, value: Fraction, result: Fraction, moves: list[_Move]) -> Fit:
        shown = self._figure(place) if self.closed else None
        gap, likely = value - result, [move for move in moves if move.likely]
        unit = shown.unit if shown and not shown.whole else _NO_MOVE
        own = _Move(-unit, unit) if result >= 0 else _Move(unit, -unit)
        rounded = [(move.away / 2, move.towards / 2) for move in (*likely, own)]
        truncated = [(move.away, _NO_MOVE) for move in (*likely, own)]
        coarse = shown is not None and shown.digits == 1
        if likely and (_closes(gap, rounded) or (not coarse and _closes(gap, truncated))):
            swamped = shown is not None and abs(gap) > max(shown.unit, SWAMPED_SHARE * abs(result))
            return Fit.UNCLEAR if swamped else Fit.RIGHT
        slack = self._slack(shown) if shown else _NO_MOVE
        loose = [(move.away, move.towards) for move in moves]
        return Fit.UNCLEAR if _closes(gap, [*loose, (slack, -slack)]) else Fit.APART

    def _slack(self, shown: Figure) -> Fraction:
        """How far the result may be off through careless rounding of it, or of steps that are not shown."""
        if shown.whole:
            return shown.unit / 2 if shown.digits > 1 and (self._rounded or self._carried) else _NO_MOVE
        if shown.digits == 1 or (shown.digits == 2 and 1 < abs(shown.value) < 10 and not self._rounded):
            return shown.unit / 2
        return shown.unit * (HIDDEN_UNITS if self._inexact_steps > 1 else 1)


def _closes(gap: Fraction, moves: list[tuple[Fraction, Fraction]]) -> bool:
    low = sum(min(*move, _NO_MOVE) for move in moves)
    high = sum(max(*move, _NO_MOVE) for move in moves)
    return low < -gap < high


def _worked_parts(term: Term) -> Iterator[Term]:
    """What a hand calculation may work out: each subterm, and each two neighbours of a sum or product."""
    for part in subterms(term):
        if part.op in ("add", "mul") and len(part.args) > 2 and not part.shape:
            yield from filter(is_closed, map(part.with_args, pairwise(part.args)))
        if (part.args or part.op == "const") and part.op != "row" and is_closed(part):
            yield part


def _exact(term: Term) -> Term:
    return rewrite(term, lambda part: part.args[0] if part.op == "carried" else part)
