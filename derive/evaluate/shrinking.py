"""Making a counterexample simple enough to check by hand."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import isfinite

from derive.evaluate.arithmetic import SIGNS, Number, rough
from derive.evaluate.display import apart
from derive.evaluate.draws import Style, simple_values, tidy
from derive.evaluate.failures import NoValue
from derive.evaluate.frames import Slot
from derive.evaluate.intervals import Interval
from derive.evaluate.matrices import entries, tabulated
from derive.evaluate.outcomes import Witness
from derive.evaluate.point import Cell, Point
from derive.evaluate.sampler import Sampler
from derive.evaluate.smooth import SIMPLE_FORMS
from derive.evaluate.space import Role
from derive.evaluate.structure import has
from derive.evaluate.trial import Trial, trial
from derive.terms.build import COMPARISONS
from derive.terms.claims import Claim

# The work that shrinking may do, in subterms: about a tenth of a second.
SHRINKING_STEPS = 25_000
# Fresh simple points that are tried before the one in hand is simplified.
_FRESH_STARTS = 12


def witness(claim: Claim, point: Point, sampler: Sampler | None) -> Witness:
    """Without a sampler, the point is shown as it is."""
    if sampler is not None:
        point = _Shrinker(claim, point, sampler).shrunk()
    point = point.changed({})
    result = trial(claim, point, searching=True)
    tied = [slot for slot in point.values if slot.name in point.space.free - point.space.names]
    point.used.update({slot: None for slot in tied if not slot.indices})
    allowed = SIGNS[COMPARISONS[claim.sign]]
    place = next((k for k, sign in enumerate(result.signs) if sign and sign not in allowed), None)
    return Witness(point.shown(), *apart(result.left, result.right, place))


class _Shrinker:
    def __init__(self, claim: Claim, point: Point, sampler: Sampler) -> None:
        self.claim, self.best, self.sampler, self.space = claim, point, sampler, sampler.space
        self.start = self.space.work + sampler.steps

    @property
    def steps(self) -> int:
        """An estimate's steps are mostly in floats, and cheaper."""
        return (self.space.work + self.sampler.steps - self.start) // (4 if self.space.is_estimated else 1)

    def shrunk(self) -> Point:
        counts = [Slot(name) for name in self.space.with_role(Role.SIZE, Role.LIMIT) if "#" not in name]
        self.restart(counts)
        for variety in range(len(SIMPLE_FORMS) if self.best.functions else 0):
            candidate = self.best.changed({})
            candidate.variety = variety
            if self.accepts(candidate):
                break
        for slot in list(self.best.used):
            if self.best.is_structured(slot):
                self.simplify_matrix(slot)
        for name in dict.fromkeys(slot.name for slot in self.best.used if slot.indices):
            family = [cell for cell in self.best.cells() if cell[0].name == name]
            simplest = simple_values(self.space.domain(name))[0]
            self.accepts(self.best.with_cells(dict.fromkeys(family, simplest)))
        for cell in self.best.cells():
            if self.steps <= SHRINKING_STEPS and cell[0] in self.best.used and cell[0] not in counts:
                any(self.accepts(self.best.with_cells({cell: x}), cell, x) for x in self.simpler(cell))
        return self.best

    def restart(self, counts: list[Slot]) -> None:
        """Small sizes and simple values all at once, which usually works."""
        original = self.best
        small = self.small_counts(counts)
        for attempt in range(_FRESH_STARTS if counts or self.space.has_equations else 0):
            point = Point(self.space, Style.SIMPLE, self.sampler.random, original.variety)
            point.values = (
                dict(small)
                if attempt < _FRESH_STARTS // 2
                else {s: original.values[s] for s in counts if s in original.values}
            )
            if (self.accepts(point) and not _roughness(self.best)) or self.steps > SHRINKING_STEPS // 2:
                return

    def small_counts(self, counts: list[Slot]) -> dict[Slot, Number]:
        ranked = sorted(counts, key=lambda slot: self.best.values.get(slot, 0))
        small = {slot: 2 + place % 3 for place, slot in enumerate(ranked)}
        return {
            s: x if self.best.admits((s, 0), x) else self.best.read((s.name, ()), ())
            for s, x in small.items()
        }

    def simplify_matrix(self, slot: Slot) -> None:
        wanted = self.space.assumptions.properties[slot.name]
        rows, columns = slot.shape
        diagonal = tabulated(rows, columns, lambda i, j: (i + 1) * (i == j))
        if (
            has(diagonal, wanted)
            and self.best.admits((slot, 0), 0)
            and self.accepts(self.best.changed({slot: diagonal}))
        ):
            return
        if self.best.style is not Style.SIMPLE:
            for _ in range(_FRESH_STARTS // 2):
                try:
                    if self.accepts(self.best.changed({slot: self.best.drawn(slot, Style.SIMPLE)})):
                        return
                except NoValue:
                    return

    def simpler(self, cell: Cell) -> Iterator[Number]:
        present = self.best.number(cell)
        x = rough(present)
        candidates = simple_values(self.space.domain(cell[0].name))[: 4 if cell[0].shape else None]
        if isfinite(x) and x:
            marks = [abs(mark) * (1 if x > 0 else -1) for mark in self.space.landmarks[:8]]
            candidates += [tidy(mark + step) for mark in marks if abs(mark) > 5 for step in (0, 1, -1)]
            candidates += [tidy(Fraction(f"{x:.{digits}e}")) for digits in (0, 1, 2, 3, 5, 8, 11)]
            candidates[-7:-7] = [int(x), int(x) + (1 if x > 0 else -1)]
        for candidate in dict.fromkeys(candidates):
            if candidate == present and type(present) is not float:
                return
            if self.best.admits(cell, candidate):
                yield candidate

    def accepts(self, point: Point, cell: Cell | None = None, number: Number = None) -> bool:
        """Take the point if it refutes the claim, and solving the equations did not undo the change."""
        if self.steps > SHRINKING_STEPS:
            return False
        try:
            point = self.sampler.settled(point)
            is_undone = cell is not None and point.number(cell) != number
            if is_undone or _roughness(point) > _roughness(self.best):
                return False
            result = trial(self.claim, point, searching=True)
        except NoValue:
            return False
        if not result.holds and (_is_finite(result) or self.claim.sign != "="):
            self.best = point
        return self.best is point


def _roughness(point: Point) -> int:
    return sum(type(x) is Interval for value in point.values.values() for x in entries(value))


def _is_finite(result: Trial) -> bool:
    return not all(type(x) is float for side in (result.left, result.right) for x in entries(side))
