r"""Links with `\arg\max` or `\arg\min`. Numbers look for a better value, and only a proof confirms one."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive.engines.diagnosis import unstated_domain
from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open
from derive.engines.identities import equation, exactly
from derive.evaluate.numbers import entries, shown, shown_point
from derive.evaluate.outcomes import Agrees
from derive.evaluate.points import Point, sample
from derive.evaluate.roots import roots
from derive.kernel.certificates import Witness
from derive.kernel.claims import sampled, witness_at
from derive.kernel.objectives import OPTIMA, Goal, is_likelihood, variables_and_bounds
from derive.kernel.optima import by_best_value, by_same_order, compared, none_better, rise_together, values_of
from derive.terms import build as b
from derive.terms.build import ZERO
from derive.terms.claims import Assumptions, Claim
from derive.terms.decimals import is_rounded
from derive.terms.printer import latex, plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, subterms

_BEST_VALUES = ("maximum", "minimum")
# Draws of the other symbols.
DRAWS = 4
# Rivals stand this far from the best stationary point, on either side.
_DISTANCES = [
    sign * Fraction(4) ** power for power in (-1, -3, 0, -2, 1, -5, 2, 4, -9, 8) for sign in (1, -1)
]
# Where a small term of higher order has overtaken the rest.
_FAR = [sign * Fraction(10) ** power for power in (10, 30) for sign in (1, -1)]
_DIGITS = 30
# How far inside an end of the domain its value is taken, and the share by which a rival must win.
_HAIR = Fraction(1, 10**20)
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
    goals, value = compared(claim)
    if not goals:
        return Open("unsupported", "only a plain optimum, with no constraint but a range, can be compared")
    finding = _same_optimum(claim, goals, quick) if goals[1:] else _is_optimum(claim, goals[0], value, quick)
    return _qualified(finding, claim) if isinstance(finding, Fails) and not (quick or goals[1:]) else finding


def _qualified(fails: Fails, claim: Claim) -> Fails:
    """A text often means a rate or a probability, and does not say so."""

    def holds(assumptions: Assumptions) -> bool:
        goals, value = compared(narrowed := replace(claim, assumptions=assumptions))
        found = _is_optimum(narrowed, goals[0], value, False) if goals else None
        return isinstance(found, Holds) or found is UNPROVED

    (term,) = (part for part in subterms(claim.left, claim.right) if part.op in OPTIMA)
    variables, bounds = variables_and_bounds(term)
    silent = [variable for variable in variables if variable.op == "sym" and not (variable.shape or bounds)]
    words = unstated_domain(silent, (), claim.assumptions, holds, count=2)
    return replace(fails, true_if=words, only_for_unstated_domain=bool(words))


def _is_optimum(claim: Claim, goal: Goal, value: Term, quick: bool) -> Finding:
    if not (values := values_of(goal, value)):
        return Open("unsupported", "the value does not match what the optimum is taken over")
    finding = _by_rivals(claim, goal, value, values, quick)
    alone = len(free_names(goal.objective)) == 1 and not (value.shape or free_names(value))
    if alone and not isinstance(finding, Holds) and (located := _by_search(claim, goal, value, quick)):
        return located
    return _UNCLEAR if isinstance(finding, Fails) and is_rounded(value) else finding


def _by_rivals(claim: Claim, goal: Goal, value: Term, values: list[Term], quick: bool) -> Finding:
    if proof := None if quick else by_best_value(claim, value):
        return Holds(proof, "optimum", proof.method)
    bound = none_better(goal, values)
    outcome = sampled(bound, thorough=not quick)
    if isinstance(outcome, Witness):
        point = {} if quick else outcome.point
        own = set(map(latex, goal.variables))
        data = shown_point({name: text for name, text in point.items() if name not in own})
        better = shown_point({name: text for name, text in point.items() if name in own}) or "another value"
        message = f"with {data}, {better} does better" if data else f"{better} does better"
        return Fails("not-the-optimum", message, point, witness=outcome)
    slopes = [goal.at(b.diff(goal.objective, variable), values) for variable in goal.variables]
    level = (isinstance(exactly(Claim(slope, "=", ZERO, bound.assumptions), True), Holds) for slope in slopes)
    at_an_end = not value.shape and (found := entries(value)) and found[0] in _ends(goal)
    if isinstance(outcome, Agrees) and (at_an_end or all(level)):
        return Holds(None, "optimum", "no other value that was tried is better") if quick else UNPROVED
    return _UNCLEAR


def _ends(goal: Goal) -> list[Fraction]:
    domain = goal.domain(goal.variables[0])
    return [end for end in (domain.low, domain.high) if end is not None]


def _height(term: Term, point: Point, digits: int | None = _DIGITS) -> Fraction | None:
    found = entries(term, point, digits)
    return found[0] if found else None


def _beats(rival: Fraction | None, height: Fraction) -> bool:
    return rival is not None and rival - height > abs(height) * _HAIR


def _best_places(goal: Goal, point: Point) -> list[Fraction]:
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


def _by_search(claim: Claim, goal: Goal, value: Term, quick: bool) -> Finding | None:
    """With no other symbol, the optimum is found by numbers, and the value may be a rounding of it."""
    points, claimed = sample((goal.objective,), goal.assumptions, 1), entries(value)
    if not points or not claimed or not (places := _best_places(goal, points[0])):
        return None
    for place in places:
        fit = equation(Claim(b.num(place), "=", value), True) if is_rounded(value) else None
        if _is_near(claimed[0], place) or isinstance(fit, Holds):
            if quick:
                return Holds(None, "optimum", "it is the best of the stationary points and the ends")
            return _by_exact_value(claim, goal, place, "optimum")
        if isinstance(fit, Open):
            return fit
    better = {plain(goal.variables[0]): shown(places[0])}
    witness = _beaten(goal, value, places[0], points[0])
    return Fails("not-the-optimum", f"the optimum is at {shown_point(better)}", better, witness=witness)


def _by_exact_value(claim: Claim, goal: Goal, place: Fraction, code: str) -> Finding:
    """Proves that objectives in one scalar are best at the exact value that the numbers came near."""
    from derive.symbolic.optima import simplest
    from derive.symbolic.solve import solve

    (variable,) = goal.variables
    objective = simplest(goal.objective, goal.variables, goal.assumptions)
    stationary = solve(b.diff(objective, variable), ZERO, variable, goal.assumptions).values
    for exact in (*stationary, *map(b.num, _ends(goal))):
        near = free_names(exact) or any(_is_near(x, place) for x in entries(exact) or ())
        if near and (proof := by_best_value(claim, exact)):
            return Holds(proof, code, proof.method)
    return UNPROVED


def _beaten(goal: Goal, value: Term, place: Fraction, point: Point) -> Witness | None:
    """That the objective is higher at the place, or just inside it if it is an end, than at the value."""
    domain = goal.domain(goal.variables[0])
    inward = (place == domain.low) - (place == domain.high)
    claimed, rival = (goal.at(goal.objective, [x]) for x in (value, b.num(place + inward * _HAIR**2)))
    return witness_at(Claim(claimed, "≥", rival), point)


def _same_optimum(claim: Claim, goals: list[Goal], quick: bool) -> Finding:
    """Objectives that rank all values alike have one optimum. Otherwise both are located."""
    if proof := None if quick else by_same_order(claim):
        return Holds(proof, "same-optimum", proof.method)
    goal, other = goals
    alike = isinstance(sampled(rise_together(goal, other), thorough=not quick), Agrees)
    if alike and quick:
        return Holds(None, "same-optimum", "the two objectives rank all values that were tried alike")
    variable, *more = goal.variables
    # Where a stand-in for an unspecified function is best proves nothing, and takes long to find.
    is_hard = more or variable.shape or any(contains(one.objective, "call") for one in goals)
    points = [] if is_hard else sample((goal.objective, other.objective), goal.assumptions, DRAWS)
    if not points:
        return UNPROVED if alike else _UNCLEAR
    for point in points:
        first, second = _best_places(goal, point), _best_places(other, point)
        if not first or not second:
            return _UNCLEAR
        if not any(_is_near(one, two) for one in first for two in second):
            name = plain(variable)
            data = {key: text for key, text in point.shown().items() if plain(b.sym(key)) != name}
            where = f"with {shown_point(data)}, " if data else ""
            message = (
                f"{where}the left optimum is at {name} = {shown(first[0])}, the right at {shown(second[0])}"
            )
            witness = _beaten(other, b.num(first[0]), second[0], point) or _beaten(
                goal, b.num(second[0]), first[0], point
            )
            return Fails("optima-differ", message, data or None, witness=witness)
    if quick:
        return Holds(None, "same-optimum", "both are best at the same value")
    return _by_exact_value(claim, goal, first[0], "same-optimum")
