r"""Links with `\arg\max` or `\arg\min`. Numbers look for a better value, and only a proof confirms one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from derive.engines.decimals import is_rounded
from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open
from derive.engines.identities import equation, exactly
from derive.engines.numbers import entries, shown, shown_point
from derive.engines.objectives import Goal, is_likelihood, posed, variables_and_bounds
from derive.evaluate.points import Point, sample
from derive.evaluate.roots import roots
from derive.kernel.certificates import Witness
from derive.kernel.claims import witness_at
from derive.kernel.optima import maximum_proof, same_order_proof
from derive.terms import build as b
from derive.terms.build import ONE, ZERO
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import POSITIVE, PROBABILITY, Domain
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, substitute, subterms, unnamed

OPTIMA = ("argmax", "argmin")
_BEST_VALUES = ("maximum", "minimum")
# Draws of the other symbols.
DRAWS = 4
# Rivals stand this far from the claimed value, on either side.
_DISTANCES = [
    sign * Fraction(4) ** power for power in (-1, -3, 0, -2, 1, -5, 2, 4, -9, 8) for sign in (1, -1)
]
# Where a small term of higher order has overtaken the rest.
_FAR = [sign * Fraction(10) ** power for power in (10, 30) for sign in (1, -1)]
# With one variable, a first draw is scanned in finer steps, for a second peak.
_SCAN = [*_DISTANCES, *(sign * Fraction(1.15**power) for power in range(-30, 45) for sign in (1, -1)), *_FAR]
_DIGITS = 30
# How far inside an end of the domain its value is taken, and the share by which a rival must win.
_HAIR = Fraction(1, 10**20)
_STEP = b.sym(r"\mathrm{step}")
_USUAL_RANGES = {"{} > 0": POSITIVE, "0 < {} < 1": PROBABILITY}
_UNCLEAR = Open("optimum-unclear", "the optimum could not be located")


def has_optimum(claim: Claim) -> bool:
    return any(contains(side, *OPTIMA, *_BEST_VALUES) for side in (claim.left, claim.right))


def is_spelt_out(claim: Claim) -> bool:
    """Whether the objectives hold every symbol of the link, and no function that is left unspecified."""
    optima = [part for part in subterms(claim.left, claim.right) if part.op in OPTIMA]
    names = frozenset().union(*map(free_names, optima))
    return (
        bool(optima)
        and free_names(claim.left) | free_names(claim.right) <= names
        and not any(contains(part, "call") for part in optima)
    )


def optimum(claim: Claim, quick: bool = False) -> Finding:
    if any(contains(side, *_BEST_VALUES) for side in (claim.left, claim.right)):
        return Open("unsupported", "only the place of an optimum can be compared, not its value")
    first, second = sorted(map(unnamed, (claim.left, claim.right)), key=lambda side: side.op not in OPTIMA)
    goal = _goal(first, claim.assumptions) if claim.sign in ("=", "≈") else None
    if goal and second.op in OPTIMA:
        other = _goal(second, goal.assumptions)
        if other and other.variables == goal.variables:
            return _same_optimum(replace(goal, assumptions=other.assumptions), other.objective, quick)
    elif goal and not contains(second, *OPTIMA):
        finding = _is_optimum(goal, second, quick)
        return (
            _qualified(finding, first, second, claim.assumptions) if isinstance(finding, Fails) else finding
        )
    return Open("unsupported", "only a plain optimum, with no constraint but a range, can be compared")


def _qualified(fails: Fails, term: Term, value: Term, assumptions: Assumptions) -> Fails:
    """A text often means a rate or a probability, and does not say so."""
    variables, bounds = variables_and_bounds(term)
    silent = [v for v in variables if v.op == "sym" and not v.shape and v.name not in assumptions.domains]
    for words, domain in _USUAL_RANGES.items() if silent and not bounds else ():
        domains = {variable.name: domain for variable in silent} | {**assumptions.domains}
        goal = _goal(term, replace(assumptions, domains=domains))
        if goal and isinstance(_is_optimum(goal, value, True), Holds):
            return replace(
                fails, true_if=f"true for {words.format(plain(silent[0]))}", only_for_unstated_domain=True
            )
    return fails


def _goal(term: Term, assumptions: Assumptions) -> Goal | None:
    goal = posed(term, assumptions) if term.op in OPTIMA and not contains(term.args[0], *OPTIMA) else None
    if not goal or any(
        goal.domain(variable).whole or goal.domain(variable).values for variable in goal.variables
    ):
        return None
    if any(v.name in free_names(condition) for v in goal.variables for condition in assumptions.conditions):
        return None
    return goal if term.op == "argmax" else replace(goal, objective=b.neg(goal.objective))


def _values(goal: Goal, value: Term) -> list[Term] | None:
    if len(goal.variables) == 1:
        fits = value.shape == goal.variables[0].shape
        return [value] if fits else [b.filled(value, goal.variables[0].shape)] if value is ZERO else None
    cells = [cell for row in b.rows_of(value) for cell in row] if value.op == "matrix" else []
    return cells if [cell.shape for cell in cells] == [v.shape for v in goal.variables] else None


def _is_optimum(goal: Goal, value: Term, quick: bool) -> Finding:
    values = _values(goal, value)
    if values is None or any(v.name in free_names(value) for v in goal.variables):
        return Open("unsupported", "the value does not match what the optimum is taken over")
    lone = goal.variables[0] if len(values) == 1 and not value.shape else None
    points = sample((goal.objective, value), goal.assumptions, DRAWS)
    if not points:
        return _UNCLEAR
    alone = lone and free_names(goal.objective) == {lone.name} and not free_names(value)
    finding = _by_rivals(goal, value, values, points[:1] if alone else points, quick)
    if alone and not isinstance(finding, Holds):
        return _by_search(goal, value, points[0], quick) or (_UNCLEAR if is_rounded(value) else finding)
    return _UNCLEAR if isinstance(finding, Fails) and is_rounded(value) else finding


def _by_rivals(goal: Goal, value: Term, values: list[Term], points: list[Point], quick: bool) -> Finding:
    lone = goal.variables[0] if len(values) == 1 and not value.shape else None
    tried: list[Point] = []
    for point in points:
        rival = _rival(goal, values, point, _SCAN if lone and not tried else _DISTANCES)
        if isinstance(rival, Fails):
            return rival
        tried += [point] * (rival is None)
    # A few lines through a saddle can all lead down, so each variable is moved alone too.
    for variable in goal.variables if values[1:] and tried else ():
        if isinstance(rival := _rival(goal, values, tried[0], _DISTANCES[:4], variable), Fails):
            return rival
    ends_are_open = all(end not in goal.domain(v) for v in goal.variables for end in _ends(goal.domain(v)))
    outside = any(not _is_inside(goal, values, point) for point in points)
    if not tried or (outside and not ends_are_open):
        return _UNCLEAR
    supposed = _with_value_inside(goal, values)
    if proof := None if quick else maximum_proof(goal.objective, goal.variables, values, supposed):
        return Holds(proof, "optimum", proof.method)
    slopes = [_at(b.diff(goal.objective, variable), goal, values) for variable in goal.variables]
    at_an_end = lone and (found := entries(value)) and found[0] in _ends(goal.domain(lone))
    if at_an_end or all(isinstance(exactly(Claim(s, "=", ZERO, supposed), True), Holds) for s in slopes):
        return Holds(None, "optimum", "no other value that was tried is better") if quick else UNPROVED
    return _UNCLEAR


def _with_value_inside(goal: Goal, values: list[Term]) -> Assumptions:
    """Data that put an estimate at an end of its range, or past an open one, are not what is meant."""
    conditions = [
        b.compare(value, inward if end not in goal.domain(variable) else "≠", b.num(end))
        for variable, value in zip(goal.variables, values, strict=True)
        if free_names(value) and not value.shape
        for end, inward in ((goal.domain(variable).low, ">"), (goal.domain(variable).high, "<"))
        if end is not None
    ]
    return replace(goal.assumptions, conditions=(*goal.assumptions.conditions, *conditions))


def _at(term: Term, goal: Goal, values: list[Term]) -> Term:
    for variable, value in zip(goal.variables, values, strict=True):
        term = b.at(term, variable, value)
    return term


def _ends(domain: Domain) -> list[Fraction]:
    return [end for end in (domain.low, domain.high) if end is not None]


def _height(term: Term, point: Point, digits: int | None = _DIGITS) -> Fraction | None:
    found = entries(term, point, digits)
    return found[0] if found else None


def _beats(rival: Fraction | None, height: Fraction) -> bool:
    return rival is not None and rival - height > abs(height) * _HAIR


def _is_inside(goal: Goal, values: list[Term], point: Point) -> bool:
    """Ends count, open or not."""
    return all(
        x in goal.domain(variable) or x in _ends(goal.domain(variable))
        for variable, value in zip(goal.variables, values, strict=True)
        for x in entries(value, point, _DIGITS) or ()
    )


def _rival(
    goal: Goal, values: list[Term], point: Point, distances: list[Fraction], alone: Term | None = None
) -> Fails | Open | None:
    """A better point on the line from the claimed values through the drawn ones."""
    moved = [
        b.add(value, b.mul(_STEP, b.sub(variable, value) if len(values) > 1 or value.shape else ONE))
        if alone in (None, variable)
        else value
        for variable, value in zip(goal.variables, values, strict=True)
    ]
    along = substitute(goal.objective, dict(zip(goal.variables, moved, strict=True)))
    start = point.with_value(_STEP, 0)
    rough = _height(along, start, None)
    digits = None if rough else _DIGITS  # a likelihood can underflow
    rough = rough or _height(along, start)
    if rough is None or not _is_inside(goal, values, point):
        return _UNCLEAR
    for distance in distances:
        there = point.with_value(_STEP, distance if digits else float(distance))
        if not _beats(_height(along, there, digits), rough):
            continue
        places = [entries(place, there, _DIGITS) for place in moved]
        allowed = all(
            place and all(x in goal.domain(variable) for x in place)
            for variable, place in zip(goal.variables, places, strict=True)
            if alone in (None, variable)
        )
        height = _height(along, start)
        if allowed and height is not None and _beats(_height(along, there), height):
            own = {plain(variable) for variable in (*goal.variables, _STEP)}
            data = {name: text for name, text in there.shown().items() if plain(b.sym(name)) not in own}
            better = {
                plain(variable): ", ".join(map(shown, place or ()))
                for variable, place in zip(goal.variables, places, strict=True)
            }
            where = f"with {shown_point(data)}, " if data else ""
            witness = witness_at(
                Claim(substitute(along, {_STEP: ZERO}), "≥", along), point.with_value(_STEP, distance)
            )
            message = f"{where}{shown_point(better)} does better"
            return Fails("not-the-optimum", message, data | better, witness=witness)
    return None


def best_places(goal: Goal, point: Point) -> list[Fraction]:
    """Where an objective in one scalar is largest. Empty if it grows without end, or that is not known."""
    (variable,) = goal.variables
    domain = goal.domain(variable)
    slope = b.diff(goal.objective, variable)
    if is_likelihood(goal.objective):  # which is all but flat far from its peak
        slope = b.div(slope, goal.objective)
    places = {root.value: root.value for root in roots(slope, variable, point, domain)}
    places |= {
        end: end + inward * _HAIR**2
        for end, inward in ((domain.low, 1), (domain.high, -1))
        if end is not None
    }
    heights = {
        place: height
        for place, near in places.items()
        if (height := _height(goal.objective, point.with_value(variable, near))) is not None
    }
    if not heights:
        return []
    top = max(heights.values())
    best = [place for place, height in heights.items() if not _beats(top, height)]
    probes = (point.with_value(variable, best[0] + d) for d in _DISTANCES + _FAR if best[0] + d in domain)
    rivals = (probe for probe in probes if _beats(_height(goal.objective, probe, None), top))
    return [] if any(_beats(_height(goal.objective, probe), top) for probe in rivals) else best


def _is_near(first: Fraction, second: Fraction) -> bool:
    return abs(first - second) <= _HAIR * max(abs(first), abs(second))


def _by_search(goal: Goal, value: Term, point: Point, quick: bool) -> Finding | None:
    """With no other symbol, the optimum is found by numbers, and the value may be a rounding of it."""
    places, claimed = best_places(goal, point), _height(value, point)
    if not places or claimed is None:
        return None
    for place in places:
        fit = equation(Claim(b.num(place), "=", value), True) if is_rounded(value) else None
        if _is_near(claimed, place) or isinstance(fit, Holds):
            if quick:
                return Holds(None, "optimum", "it is the best of the stationary points and the ends")
            return _by_exact_value([goal], place, lambda exact: equation(Claim(exact, "=", value)))
        if isinstance(fit, Open):
            return fit
    better = {plain(goal.variables[0]): shown(places[0])}
    witness = _beaten(goal.objective, goal, value, places[0], point)
    return Fails("not-the-optimum", f"the optimum is at {shown_point(better)}", better, witness=witness)


def _by_exact_value(
    goals: list[Goal], place: Fraction, fits: Callable[[Term], Finding] | None = None
) -> Finding:
    """Proves that objectives in one scalar are best at the exact value that the numbers came near."""
    from derive.symbolic.optima import simplest
    from derive.symbolic.solve import solve

    goal, (variable,) = goals[0], goals[0].variables
    objective = simplest(goal.objective, goal.variables, goal.assumptions)
    stationary = solve(b.diff(objective, variable), ZERO, variable, goal.assumptions).values
    for exact in (*stationary, *map(b.num, _ends(goal.domain(variable)))):
        near = free_names(exact) or any(_is_near(x, place) for x in entries(exact) or ())
        if near and (not fits or (isinstance(fit := fits(exact), Holds) and fit.proved)):
            proofs = [
                maximum_proof(g.objective, g.variables, [exact], _with_value_inside(g, [exact]))
                for g in goals
            ]
            if proofs[0] and all(proofs):
                return Holds(proofs[0], "optimum" if fits else "same-optimum", proofs[0].method)
    return UNPROVED


def _beaten(objective: Term, goal: Goal, value: Term, place: Fraction, point: Point) -> Witness | None:
    """That the objective is higher at the place, or just inside it if it is an end, than at the value."""
    domain = goal.domain(goal.variables[0])
    inward = (place == domain.low) - (place == domain.high)
    claimed, rival = (_at(objective, goal, [x]) for x in (value, b.num(place + inward * _HAIR**2)))
    return witness_at(Claim(claimed, "≥", rival), point)


def _same_optimum(goal: Goal, other: Term, quick: bool) -> Finding:
    """Objectives that rank all values alike have one optimum. Otherwise both are located."""
    points = sample((goal.objective, other), goal.assumptions, DRAWS)
    orders = [list(_orders(goal, other, point)) for point in points]
    alike = bool(points) and all(len(order) >= DRAWS and all(order) for order in orders)
    if alike and quick:
        return Holds(None, "same-optimum", "the two objectives rank all values that were tried alike")
    if alike and (proof := same_order_proof(goal.objective, other, goal.variables, goal.assumptions)):
        return Holds(proof, "same-optimum", proof.method)
    if len(goal.variables) > 1 or goal.variables[0].shape or not points:
        return UNPROVED if alike else _UNCLEAR
    for point in points:
        first, second = best_places(goal, point), best_places(replace(goal, objective=other), point)
        if not first or not second:
            return _UNCLEAR
        if not any(_is_near(one, two) for one in first for two in second):
            name = plain(goal.variables[0])
            data = {key: text for key, text in point.shown().items() if plain(b.sym(key)) != name}
            where = f"with {shown_point(data)}, " if data else ""
            message = (
                f"{where}the left optimum is at {name} = {shown(first[0])}, the right at {shown(second[0])}"
            )
            witness = _beaten(other, goal, b.num(first[0]), second[0], point) or _beaten(
                goal.objective, goal, b.num(second[0]), first[0], point
            )
            return Fails("optima-differ", message, data or None, witness=witness)
    if quick:
        return Holds(None, "same-optimum", "both are best at the same value")
    return _by_exact_value([goal, replace(goal, objective=other)], first[0])


def _orders(goal: Goal, other: Term, point: Point) -> Iterator[bool]:
    """Whether the objectives agree on which is the better of two values, near and far apart."""
    heights = []
    for turn, distance in enumerate([Fraction(0), *_DISTANCES]):
        moved = point
        for variable in goal.variables:
            point.read(*_slot(point, variable))
        cells = [cell for cell in point.cells() if any(cell[0].name == v.name for v in goal.variables)]
        for place, cell in enumerate(cells):
            number = Fraction(point.number(cell)) + distance * ((turn + place * place) % 3 + 1) / 3
            moved = moved.with_cells({cell: number}) if point.admits(cell, number) else moved
        pair = _height(goal.objective, moved), _height(other, moved)
        if pair[0] is not None and pair[1] is not None:
            heights.append((pair[0], pair[1]))
    for (f, g), (next_f, next_g) in combinations(dict.fromkeys(heights), 2):
        yield (_beats(f, next_f), _beats(next_f, f)) == (_beats(g, next_g), _beats(next_g, g))


def _slot(point: Point, variable: Term) -> tuple[tuple[str, tuple[object, ...]], tuple[int, ...]]:
    slot = point.slot(variable)
    return (slot.name, slot.indices), slot.shape
