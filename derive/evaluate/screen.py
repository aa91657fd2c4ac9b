"""A quick look in floats, for trying hundreds of variants of one claim. It is never evidence."""

from __future__ import annotations

import math
from collections.abc import Iterable

from derive.evaluate.arithmetic import OPERATIONS
from derive.evaluate.failures import NoValue
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Frame
from derive.evaluate.matrices import Matrix, Value, floats
from derive.evaluate.points import sample_space
from derive.evaluate.space import Space
from derive.evaluate.tables import table_names, tabled, with_families
from derive.terms.claims import Claim
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms

POINTS = 3
# Float sides agree within this share of their size, or when both are below the floor.
TOLERANCE, FLOOR = 1e-8, 1e-12


class Screen:
    def __init__(self, claim: Claim, count: int = POINTS) -> None:
        self._tables = table_names(claim)
        claim = tabled(claim, self._tables)
        self._space = Space((claim.left, claim.right), claim.assumptions)
        count = 1 if self._space.is_closed else count
        points = sample_space(self._space, count) or sample_space(self._space, count, real=False)
        self._frames = [point.frame(FLOATS) for point in points]
        self._names = self._space.names

    def values(self, term: Term) -> list[tuple[float, ...] | None]:
        """The entries at each point, row by row, or None where there is no value."""
        term = self._prepared(term)
        values = [_value(frame, term) for frame in self._frames]
        return [None if value is None else tuple(floats(value)) for value in values]

    def agrees(self, left: Term, right: Term) -> bool | None:
        """None if the two never both have a value."""
        left, right = self._prepared(left), self._prepared(right)
        verdict = None
        for frame in self._frames:
            first = _value(frame, left)
            second = None if first is None else _value(frame, right)
            if second is not None:
                if not _match(first, second):
                    return False
                verdict = True
        return verdict

    def rules_out(self, new: Term, path: Iterable[tuple[Term, int]], other: Term) -> bool:
        """Whether a side with `new` in one place plainly differs from the other, without building that side.

        The path gives each term around the place, innermost first, with the argument that holds the place.
        """
        if self._tables or not self._frames or not free_names(new) <= self._names:
            return False
        frame = self._frames[0]
        value, goal = _value(frame, new), _value(frame, other)
        try:
            for term, place in path:
                if value is None or term.shape or not (term.op in OPERATIONS or term.op in FUNCTIONS):
                    return False
                args = [value if k == place else frame.value(arg) for k, arg in enumerate(term.args)]
                value = FLOATS.apply(term.op, args)
        except (NoValue, OverflowError):
            return False
        return type(value) is type(goal) is float and math.isfinite(value) and not _match(value, goal)

    def _prepared(self, term: Term) -> Term:
        term = with_families(term, self._tables)
        if not (names := free_names(term)) <= self._names:
            self._names |= names
            self._space.learn_roles(list(subterms(term)))
        return term


def _value(frame: Frame, term: Term) -> Value:
    frame.run.steps = 0
    try:
        value = frame.value(term)
    except NoValue:
        return None
    is_finite = math.isfinite(value) if type(value) is float else all(map(math.isfinite, floats(value)))
    return value if is_finite else None


def _match(first: Value, second: Value) -> bool:
    if type(first) is float and type(second) is float:
        return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=0 if first and second else FLOOR) or (
            FLOOR / 1e8 < max(abs(first), abs(second)) < FLOOR
        )
    if (
        type(first) is Matrix
        and type(second) is Matrix
        and (first.rows, first.columns) != (second.rows, second.columns)
    ):
        return False
    lefts, rights = floats(first), floats(second)
    count = max(len(lefts), len(rights))
    allowance = TOLERANCE * max(map(abs, lefts + rights)) + FLOOR
    return all(abs(lefts[k % len(lefts)] - rights[k % len(rights)]) <= allowance for k in range(count))
