"""The search for a proof: attempts of rising effort, each split into cases where a sign is in doubt."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import floor

from derive.evaluate.space import FOLDS, Space
from derive.symbolic.conditions import ENTRY, equate, follows, general_indices, impose, places, stated
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.lowering import Lowering
from derive.symbolic.ring import Atom, Case, Effort, GiveUp, Number, OverBudget, Poly, Ring, Undefined, within
from derive.symbolic.signs import assume, is_zero
from derive.symbolic.spans import ABOVE, BELOW, NIL
from derive.symbolic.substitution import put
from derive.symbolic.symbols import Symbols, domains_of
from derive.terms.claims import Assumptions
from derive.terms.domains import REAL
from derive.terms.term import Term, TooDeep
from derive.terms.walk import subterms

# A goal lowers the sides, and returns the polynomial that stands in the way of a proof, if any.
Goal = Callable[[Lowering, Sequence[Term]], Poly | None]
Branch = tuple[Poly, int]  # a polynomial, and the signs that it has in one case

FAILURES = (GiveUp, TooDeep, RecursionError, OverflowError)

# Four signs in doubt make 81 cases. Each case also counts against the work.
MAX_CASES, WORK_PER_CASE = 250, 50
# A finite domain or a range of whole numbers is enumerated up to this size.
MAX_VALUES = 12
# With more named quantities than this, opening them all at once may be slow, so a few are opened first.
MANY_NAMES = 8
_SUMS = (*FOLDS, "matmul", "trace", "inverse", "det", "matrix")


class Search:
    def __init__(self, sides: Sequence[Term], assumptions: Assumptions) -> None:
        self.sides, self.assumptions = sides, assumptions
        self.parts = list(subterms(*sides, *assumptions.conditions))
        self.ops = {part.op for part in self.parts}
        self.domains = domains_of(self.parts, assumptions)
        self.conditions = stated(self.parts, assumptions)
        if not self.ops.isdisjoint(FOLDS):
            self.conditions += Space(sides, assumptions).implied_ranges
        equations = any(condition.op == "eq" for condition in self.conditions)
        self.general = general_indices(self.conditions, sides) if equations else []
        self.cases, self.uniform = 0, False
        self.empty = False  # whether the sides were found to be nowhere real

    def run(self, goal: Goal, kind: type[Lowering] = Lowering, *, uniform: bool = False) -> str | None:
        """The name of the method that reached the goal. A uniform proof hides no symbol and has one case."""
        self.uniform = uniform
        expanded: dict[bool, Sequence[Term]] = {}
        for effort in self._efforts(not uniform):
            if effort.nested not in expanded:
                expanded[effort.nested] = self._expanded(effort.nested)
            ring = Ring(effort)
            lowering = kind(Symbols(ring, self.domains, self.assumptions))
            self.cases = 0
            try:
                outcome = self._holds(partial(goal, lowering, expanded[effort.nested]), lowering, ())
                if outcome is not False:
                    self.empty = outcome is None
                    return None if self.empty else self._method(ring)
            except OverBudget:
                if not effort.closed and not effort.nested:
                    return None
            except GiveUp:
                continue
            finally:
                vars(ring).clear()  # it is all cycles, which the collector is slow to free
        return None

    def entered(self, effort: Effort) -> Lowering:
        """A normal form under the assumptions, for a caller that searches for itself."""
        lowering = Lowering(Symbols(Ring(effort), self.domains, self.assumptions))
        self._enter(lowering, ())
        return lowering

    def _expanded(self, backwards: bool) -> Sequence[Term]:
        if self.ops.isdisjoint(("diff", "at")):
            return self.sides
        return [without_derivatives(side, backwards=backwards) for side in self.sides]

    def _efforts(self, shallow: bool) -> Iterator[Effort]:
        depths = sorted({part.depth for part in self.parts if part.op == "named"}, reverse=True)
        sums = not self.ops.isdisjoint(_SUMS) or any(part.shape for part in self.parts)
        if shallow and len(depths) > MANY_NAMES // 2 and sums:
            yield Effort(nested=True)
        if shallow and len(depths) > MANY_NAMES:
            yield from (Effort(closed=depths[opened] + 1, nested=True) for opened in (0, 1, 3))
        yield Effort()
        if sums:
            yield Effort(aligned=True)
        yield Effort(aligned=True, factoring=True)

    def _method(self, ring: Ring) -> str:
        if self.cases > 1:
            return "case analysis"
        indexed = any(atom.op == "index" for atom in ring.known.values())
        return "index normal form" if indexed else "rational normal form"

    def _holds(
        self, goal: Callable[[], Poly | None], lowering: Lowering, branches: tuple[Branch, ...]
    ) -> bool | None:
        """None if the sides are nowhere real in this case."""
        self.cases += 1
        lowering.ring.spend(WORK_PER_CASE)
        if self.cases > MAX_CASES:
            raise OverBudget
        try:
            self._enter(lowering, branches)
            obstacle = _settled(goal, lowering.ring)
        except Undefined:
            return None
        if obstacle is None:
            return True
        outcome = None
        for branch in self._split(obstacle, branches):
            found = self._holds(goal, lowering, (*branches, branch))
            if found is False:
                return False
            outcome = outcome or found
        return outcome

    def _enter(self, lowering: Lowering, branches: tuple[Branch, ...]) -> None:
        ring = lowering.ring
        ring.case, ring.kinks, lowering.closed = Case(), set(), 0
        for poly, allowed in sorted(branches, key=lambda branch: branch[1] != NIL):
            with lowering.guarded():
                pinned = put(poly, ring.case.pins)
            if allowed == NIL:
                equate(pinned)
            else:
                assume(pinned, allowed)
        impose(lowering, self.conditions, self.general)
        if ring.effort.closed:
            lowering.closed = ring.effort.closed
            ring.case.memo.clear()

    def _split(self, obstacle: Poly, branches: tuple[Branch, ...]) -> list[Branch]:
        """Cases that cover everything, by the innermost doubt that is not under a sum."""
        ring = obstacle.ring
        for atom in sorted(
            [] if self.uniform else within(obstacle), key=lambda atom: (atom.op != "symbol", atom)
        ):
            if not all(_is_fixed(variable) for variable in atom.free):
                continue
            if atom.op == "symbol" and (values := self._values(atom)):
                options = [(ring.of(atom) - value, NIL) for value in values]
            elif atom.op in ("side", "nil"):
                signs = (ABOVE, BELOW, NIL) if atom.op == "side" else (BELOW | ABOVE, NIL)
                options = [(atom.args[0], allowed) for allowed in signs]
            else:
                continue
            if not any(option in branches for option in options):
                return options
        raise GiveUp

    def _values(self, atom: Atom) -> Sequence[Number]:
        domain = self.domains.get(str(atom.name), REAL)
        if domain.values or not domain.whole or domain.low is None or domain.high is None:
            return domain.values
        return (
            range(floor(domain.low), floor(domain.high) + 1) if domain.high - domain.low < MAX_VALUES else ()
        )


def general_entries(lowering: Lowering, sides: Sequence[Term]) -> Iterator[list[Poly]]:
    return (lowering.values(tuple(sides), place) for place, _ in places(lowering, ENTRY, *sides))


def equal(lowering: Lowering, sides: Sequence[Term]) -> Poly | None:
    """The difference of the sides, at an entry where it is not seen to be 0."""
    gaps = (left - right for left, right in general_entries(lowering, sides))
    return next((gap for gap in gaps if not is_zero(gap) and not follows(gap)), None)


def _is_fixed(variable: Atom) -> bool:
    return variable.op != "index" or variable.name in [((ENTRY, axis), True) for axis in (0, 1)]


def _settled(goal: Callable[[], Poly | None], ring: Ring) -> Poly | None:
    """Try the goal again if something was learnt after the place where it would have helped."""

    def learnt() -> tuple[int, ...]:
        case = ring.case
        return len(case.facts), len(case.spans), len(ring.bases), len(ring.kinks), sum(ring.angles.values())

    before, obstacle = learnt(), goal()
    if obstacle is not None and learnt() != before:
        ring.case.memo.clear()
        return goal()
    return obstacle
