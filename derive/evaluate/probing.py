"""Points where a claim is most likely to fail: around its kinks, and where an inequality is tightest."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from derive.evaluate.arithmetic import Number
from derive.evaluate.draws import simple_values, tidy
from derive.evaluate.failures import NoValue
from derive.evaluate.floats import FLOATS
from derive.evaluate.kinks import KINKS, boundaries
from derive.evaluate.point import Cell, Point
from derive.evaluate.roots import Line
from derive.evaluate.sampler import Sampler
from derive.evaluate.space import Role, Space
from derive.terms.build import add, apply, compare, mul, num, sub
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.work import meter

# The work that looking for kinks may do: in subterms, and as a share of what is left to the link.
KINK_STEPS, KINK_SHARE = 40_000, 0.4
# Numbers of one point along which a kink is looked for, and kinks kept on each line.
MAX_LINES, MAX_CROSSINGS = 3, 6
# The limit of a sum is tried past a literal up to this one, in case a term has a kink there.
MAX_LIMIT = 1000
# An inequality may fail only where a slow term overtakes: far out, or this near an end of its domain.
FAR_VALUES, NEAR_END = (1e5, 1e10, 1e30, 1e100, 1e300), Fraction(1, 10**60)
# Sizes and limits double this many times at most, and stop once a point takes this many steps.
MAX_DOUBLINGS, FAR_STEPS = 8, 1_200
# A bound is broken by this share of its sides: enough to show, and too little to step over a narrow gap.
_OVERSTEP = num(Fraction(1, 10**9))
# These undo a periodic function on one branch only, which may be wider than any ordinary draw.
_BRANCHED = frozenset({"asin", "acos", "atan"})


def probes(claim: Claim, sampler: Sampler, starts: list[Point]) -> Iterator[Point]:
    """Those that can be made to meet the conditions."""
    for point in _candidates(claim, starts):
        try:
            yield sampler.settled(point)
        except NoValue:
            continue


def _candidates(claim: Claim, starts: list[Point]) -> Iterator[Point]:
    space = starts[0].space
    yield from _corners(starts[0])
    if any(part.op == "pow" and part.args[1].op != "num" for part in space.parts):
        yield from _negative_bases(starts[0])
    edges = boundaries(space.parts)
    if claim.sign != "=" and not space.is_estimated:
        edges.insert(0, sub(claim.left, claim.right))
    steps, reserve = 0, (1 - KINK_SHARE) * meter().left
    for start in starts[:2]:
        for boundary in edges:
            for line in _lines(boundary, start) if steps < KINK_STEPS and meter().left >= reserve else ():
                yield from _around_crossings(line)
                steps += line.steps
    if claim.sign not in "=≠" and not space.is_estimated:
        yield from _past_the_bound(claim, starts)
        yield from _longer(starts[0])
        yield from _near_ends(starts[0])
        yield from far_points(starts[0], FAR_VALUES)
    elif space.ops & _BRANCHED and not space.is_estimated:
        yield from far_points(starts[0], FAR_VALUES[:2])


def _plain_cells(start: Point) -> list[Cell]:
    return [cell for cell in start.cells() if cell[0].name not in start.space.roles][:MAX_LINES]


def far_points(start: Point, sizes: tuple[float, ...]) -> Iterator[Point]:
    for cell, size, side in product(_plain_cells(start), sizes, (1, -1)):
        number = side * (int(size) if start.space.domain(cell[0].name).whole else size)
        if start.admits(cell, number):
            yield start.with_cells({cell: number})


def _near_ends(start: Point) -> Iterator[Point]:
    """Nearer than floats can tell."""
    for cell in _plain_cells(start):
        domain = start.space.domain(cell[0].name)
        for end, inward in ((domain.low, 1), (domain.high, -1)):
            if end is not None and start.admits(cell, number := end + inward * NEAR_END):
                yield start.with_cells({cell: number})


def _longer(point: Point) -> Iterator[Point]:
    counts = [c for c in point.cells() if point.space.roles.get(c[0].name) in (Role.SIZE, Role.LIMIT)]
    for _ in range(MAX_DOUBLINGS):
        doubled = {cell: count for cell in counts if point.admits(cell, count := 2 * point.number(cell))}
        before = meter().spent
        if doubled:
            yield (point := point.with_cells(doubled))
        if meter().spent - before > FAR_STEPS:
            return


def _past_the_bound(claim: Claim, starts: list[Point]) -> Iterator[Point]:
    """Where the small side is just above the large one, found as the solution of an equation."""
    large, small = (claim.left, claim.right) if claim.sign in ">≥" else (claim.right, claim.left)
    above = add(large, mul(_OVERSTEP, add(apply("abs", large), apply("abs", small))))
    assumptions = claim.assumptions.supposing(compare(small, "=", above))
    sampler = Sampler(Space((large, small), assumptions))
    for start in starts:
        point = start.changed({})
        point.space = sampler.space
        with suppress(NoValue):
            yield start.changed(sampler.settled(point).values)


def _movable(point: Point) -> list[Cell]:
    roles = point.space.roles
    return [cell for cell in point.cells() if roles.get(cell[0].name) in (None, Role.COUNT)]


def _corners(point: Point) -> Iterator[Point]:
    """All the numbers alike, each symbol at the closed ends of its domain, and whole numbers in a run."""
    cells, domain = _movable(point), point.space.domain
    for number in (0, 1, -1, Fraction(1, 2)):
        yield point.with_cells({cell: number for cell in cells if point.admits(cell, number)})
    for cell in [cell for cell in point.cells() if not cell[0].indices and not cell[0].shape][:6]:
        own, role = domain(cell[0].name), point.space.roles.get(cell[0].name)
        numbers: list[Number] = [tidy(end) for end in (own.low, own.high) if end is not None]
        if role in (None, Role.COUNT):
            numbers += range(-2, 13) if own.whole else simple_values(own)[:7]
        elif role is Role.LIMIT:
            marks = point.space.landmarks[:6] if point.space.ops & KINKS else []
            numbers = [*numbers[:1], 12, *[int(mark) + 2 for mark in marks if 10 < mark <= MAX_LIMIT]]
        else:
            continue
        yield from (point.with_cells({cell: x}) for x in dict.fromkeys(numbers) if point.admits(cell, x))


def _negative_bases(point: Point) -> Iterator[Point]:
    """A power of a negative number is real only at whole exponents, which no draw meets."""
    for base, exponent in product(_plain_cells(point), (1, 2, -1)):
        numbers = dict.fromkeys(_movable(point), exponent) | {base: -2}
        yield point.with_cells({cell: x for cell, x in numbers.items() if point.admits(cell, x)})


def _lines(term: Term, start: Point) -> list[Line]:
    """A bound index in the term reads as a small whole number."""
    probe = start.changed({})
    try:
        probe.frame(FLOATS).value(term)
    except NoValue:
        probe.used = dict(start.used)
    cells = [cell for cell in _movable(probe) if cell[0] in start.used]
    domain = start.space.domain
    return [
        Line(term, probe, c, domain(c[0].name), KINK_STEPS // 2)
        for c in cells
        if not domain(c[0].name).values
    ][:MAX_LINES]


def _around_crossings(line: Line) -> Iterator[Point]:
    for x in sorted(islice(line.guesses(fine=False), 3 * MAX_CROSSINGS), key=abs)[:MAX_CROSSINGS]:
        numbers: list[Number] = [math.floor(x) + step for step in (-1, 0, 1, 2)]
        if not line.domain.whole:
            size = max(abs(x), 1e-3)
            numbers = [x + side * step for step in (0.4, 1e-3 * size, 1e-11 * size) for side in (1, -1)]
            numbers.append(tidy(Fraction(x).limit_denominator(10**6)))
        yield from (line.at(number) for number in numbers if line.point.admits(line.cell, number))
