"""Whether both sides have a value throughout a stated domain.

A claim is decided where both sides are real. That is what an author means who says nothing of a symbol, but
"for all real x" promises more.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.engines.findings import Open
from derive.evaluate.arithmetic import rough
from derive.evaluate.failures import Divergent, NoConvergence, NoValue, OutOfRange
from derive.evaluate.floats import FLOATS
from derive.evaluate.matrices import entries
from derive.evaluate.numbers import shown_point
from derive.evaluate.point import Point
from derive.evaluate.points import evaluate, sample_space
from derive.evaluate.space import Role, Space, is_estimated
from derive.terms.claims import Claim
from derive.terms.domains import REAL
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

# Each value comes with a neighbour, since a single point with no value, such as a pole, is harmless.
_REALS = [(Fraction(x, 100), Fraction(y, 100)) for x, y in ((-430, -470), (-61, -67), (61, 67), (430, 470))]
_WHOLES = [(Fraction(x), Fraction(y)) for x, y in ((-3, -4), (0, 1), (8, 9))]
MAX_NAMES = 6


def undefined_part(claim: Claim) -> Open | None:
    """Where one side has no value though the other has, found by moving symbols within their domains."""
    sides = (claim.left, claim.right)
    at_risk = frozenset().union(*(free_names(arg) for part in subterms(*sides) for arg in _restricted(part)))
    if not (stated := at_risk & claim.assumptions.domains.keys()):
        return None
    space = Space(sides, claim.assumptions)
    scalars = dict.fromkeys(s.name for s in free_symbols(*sides) if s.name in stated and not s.shape)
    tied = frozenset().union(*(free_names(c.term) for c in space.conditions if c.indices))
    names = [n for n in scalars if space.roles.get(n) not in (Role.INDEX, Role.SIZE) and n not in tied]
    for start in sample_space(space, 1) if names else ():
        if diverging := _diverging_at_an_end(claim, start, names[:MAX_NAMES]):
            return diverging
        for pair in _moved(start, names[:MAX_NAMES]):
            for lacking, other in (sides, sides[::-1]):
                # A formula for a derivative is meant only where the function has a value.
                if not contains(lacking, "diff") and all(
                    _has_value(lacking, at) is False and _has_value(other, at) for at in pair
                ):
                    return _lacking(claim, lacking, pair[0])
    return None


def _lacking(claim: Claim, side: Term, point: Point) -> Open:
    which, where = "left" if side is claim.left else "right", shown_point(point.shown())
    return Open("unstated-domain", f"the {which} side has no value at {where}, which the text allows")


def _diverging_at_an_end(claim: Claim, start: Point, names: Sequence[str]) -> Open | None:
    """A closed form for a series or an integral says that it converges, as at γ = 1 it may not."""
    estimated = [side for side in (claim.left, claim.right) if is_estimated(side)]
    for name in names if len(estimated) == 1 else ():
        domain = start.space.domain(name)
        for end in (domain.low, domain.high):
            for point in _at_values(start, [name], [end]) if end is not None else ():
                if _diverges(estimated[0], point):
                    return _lacking(claim, estimated[0], point)
    return None


def _diverges(side: Term, point: Point) -> bool:
    try:
        return any(math.isinf(rough(x)) for x in entries(point.frame(FLOATS).value(side)))
    except NoValue as failure:
        return isinstance(failure, Divergent)


def _restricted(term: Term) -> tuple[Term, ...]:
    """The arguments for which whole ranges of values are out of bounds."""
    if term.op in ("sum", "prod"):
        return term.args if contains(term.args[3], "const") else term.args[2:]
    if term.op == "pow":
        return () if term.args[1].op == "num" and term.args[1].number.denominator == 1 else term.args[:1]
    bounded = term.op in FUNCTIONS and FUNCTIONS[term.op].domain != REAL
    return term.args if bounded or term.op in ("log", "integral", "limit") else ()


def _moved(start: Point, names: Sequence[str]) -> Iterator[list[Point]]:
    """Pairs of points that meet the assumptions, with one of the names moved, or all of them."""
    space = start.space
    for group in [[name] for name in names] + [list(names)] * (len(names) > 1):
        whole = any(space.domain(name).whole for name in group)
        for values in _WHOLES if whole else _REALS:
            if pair := _at_values(start, group, values):
                yield pair


def _at_values(start: Point, names: Sequence[str], values: Sequence[Fraction]) -> list[Point]:
    """The point with these names at each value in turn, if the assumptions allow them all."""
    space = start.space
    slots = [
        s
        for s in start.values
        if s.name in names and not s.shape and all(x in space.domain(s.name) for x in values)
    ]
    points = [start.changed(dict.fromkeys(slots, x)) for x in values]
    conditions = [condition.term for condition in space.conditions if not condition.indices]
    return points if slots and all(evaluate(term, at) for at in points for term in conditions) else []


def _has_value(side: Term, point: Point) -> bool | None:
    """None at a pole, and where the numbers cannot tell."""
    try:
        finite = all(math.isfinite(rough(x)) for x in entries(point.frame(FLOATS).value(side)))
    except NoValue as failure:
        return False if type(failure) in (NoValue, OutOfRange) or isinstance(failure, NoConvergence) else None
    return finite or (False if point.space.is_estimated else None)
