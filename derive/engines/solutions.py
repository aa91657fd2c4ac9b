"""Steps in one scalar unknown, decided by comparing solution sets at drawn values of the other symbols.

A condition can change its truth only where two sides meet or one stops being real. So it is tried at each
such value of the unknown, and once in each gap between them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from derive.engines.findings import NO_ROOT, VACUOUS, Fails, Finding, Holds, Open
from derive.evaluate.arithmetic import rough
from derive.evaluate.draws import tidy
from derive.evaluate.failures import NoValue
from derive.evaluate.numbers import entries, listed, shown, shown_point
from derive.evaluate.points import Point, sample
from derive.evaluate.roots import roots
from derive.evaluate.sampler import Sampler
from derive.kernel.conditions import Step, atoms, claim_of, residual
from derive.kernel.rounding import Fit, Rounding
from derive.kernel.steps import separating, truth, truth_at
from derive.terms.build import num, sub
from derive.terms.decimals import decimals
from derive.terms.domains import REAL, Domain
from derive.terms.functions import FUNCTIONS
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute, subterms

# Draws of the other symbols: at most this many, until the premise was solved at enough of them.
MAX_DRAWS, ENOUGH_DRAWS = 24, 6
# Solutions named in a message.
MAX_LISTED = 3
# Two roots closer than this share of their size are one root, found twice.
_SAME = Fraction(1, 10**12)
_BRINGS_FALSE_ROOTS = ("sqrt", "abs", "ln", "log", "div")


@dataclass(frozen=True)
class Trial:
    """Both conditions at one value of the unknown."""

    value: Fraction
    point: Point
    premise: bool | None
    conclusion: bool | None
    generic: bool  # it stands for the whole gap around it
    rounded: Fit | None = None  # how the conclusion fits, if it is true only to the digits shown


def by_solution_sets(step: Step, unknown: Term) -> Finding:
    parametric = step.symbols != [unknown] or any(part.op == "call" for part in subterms(*step.sides))
    findings: list[Finding] = []
    shared: set[Fraction] = set()
    for point in sample(step.sides, step.assumptions, MAX_DRAWS if parametric else 1):
        tried = _tried(step, unknown, point, parametric)
        finding = _compared(step, unknown, tried, parametric)
        if parametric and (isinstance(finding, Fails) or finding.code == "loses-solution"):
            plainer = (
                _compared(step, unknown, _tried(step, unknown, at, True), True) for at in _plainer(point)
            )
            finding = next(
                (f for f in plainer if (type(f), f.code) == (type(finding), finding.code)), finding
            )
        if isinstance(finding, Fails) or finding.code == "loses-solution":
            return finding
        findings.append(finding)
        shared.update(trial.value for trial in tried if trial.premise and trial.conclusion)
        if sum(isinstance(finding, Holds) for finding in findings) == ENOUGH_DRAWS:
            break
    held = [finding for finding in findings if isinstance(finding, Holds)]
    unclear = [f for f in findings if isinstance(f, Open) and f.code == "rounding-unclear"]
    if unclear or len(held) < (2 if parametric else 1):
        return next((f for f in unclear + findings if isinstance(f, Open)), NO_ROOT)
    if parametric and len(shared) == 1 and unknown not in step.isolated:
        return NO_ROOT  # a root such as 0 that never moves says nothing of the other factors
    return max(held, key=lambda finding: finding.code != "same-solutions")


def lost_solution(step: Step, unknown: Term) -> Open | None:
    """A root of the premise at which the conclusion is false. One draw shows a factor that was cancelled."""
    premise = replace(step, conclusion=step.premise)
    for point in sample(step.sides, step.assumptions, 1):
        domain = point.space.domain(unknown.name)
        for root in (
            r for term in _turning_terms(premise, unknown) for r in roots(term, unknown, point, domain)
        ):
            trial = _trial(step, unknown, root.value, root.point, generic=False)
            if trial.premise and trial.conclusion is False:
                return Open("loses-solution", f"the conclusion loses {_named(unknown, [trial])}")
    return None


def _tried(step: Step, unknown: Term, point: Point, parametric: bool) -> list[Trial]:
    """With other symbols about, a step takes for granted that both conditions have a value."""
    tried = trials(step, unknown, point)
    return [t for t in tried if not parametric or None not in (t.premise, t.conclusion)]


def _plainer(point: Point) -> Iterator[Point]:
    """The point with its numbers rounded, for a message that can be checked by hand."""
    for unit in (Fraction(1), Fraction(1, 2), Fraction(1, 10)):
        numbers = {cell: rough(point.number(cell)) for cell in point.cells()}
        rounded = {
            cell: int(math.copysign(math.ceil(abs(x) / unit), x)) * unit for cell, x in numbers.items()
        }
        if all(point.admits(cell, x) for cell, x in rounded.items()):
            with suppress(NoValue):
                yield Sampler(point.space).settled(point.with_cells({c: tidy(x) for c, x in rounded.items()}))


def trials(step: Step, unknown: Term, point: Point) -> list[Trial]:
    domain = point.space.domain(unknown.name)
    found: dict[Fraction, Point] = {}
    for term in _turning_terms(step, unknown):
        for root in roots(term, unknown, point, domain):
            if not any(abs(root.value - known) <= _SAME * abs(known) for known in found):
                found[root.value] = root.point
    tried = [_trial(step, unknown, value, at, generic=False) for value, at in sorted(found.items())]
    for answer in [trial for trial in tried if trial.rounded]:
        # The rounded number stands for this root, and is no further one.
        written = [t for t in tried if _meets(step.conclusion, t.point)]
        written = [t for t in written if not _meets(step.premise, t.point)]
        if written and not _meets(step.conclusion, answer.point):
            tried.remove(min(written, key=lambda trial: abs(trial.value - answer.value)))
    between = _between([trial.value for trial in tried], domain)
    return tried + [_trial(step, unknown, v, point.with_value(unknown, v), generic=True) for v in between]


def _turning_terms(step: Step, unknown: Term) -> list[Term]:
    """The terms at whose roots a condition may change its truth."""
    stated = [atom for condition in step.assumptions.conditions for atom in atoms(condition)]
    terms = [residual(atom) for atom in step.atoms]
    if any(atom.op != "eq" for atom in step.atoms):
        terms += [residual(atom) for atom in stated]
        terms += [edge for part in subterms(*step.sides) for edge in _edges(part)]
    names = free_names(step.premise) | free_names(step.conclusion)
    return [
        t
        for t in dict.fromkeys(terms)
        if unknown.name in free_names(t) and free_names(t) <= names and not t.shape
    ]


def has_known_turns(step: Step, unknown: Term) -> bool:
    """Whether exact solving finds no value where a condition may change, beyond those that were tried."""
    from derive.symbolic.solve import solve

    points = sample(step.sides, step.assumptions, 1)
    terms, domain = _turning_terms(step, unknown), step.assumptions.domains.get(unknown.name, REAL)
    tried = [root.value for point in points for term in terms for root in roots(term, unknown, point, domain)]
    solved = [solve(term, num(0), unknown, step.assumptions) for term in terms]
    exact = [x for found in solved for value in found.values for x in entries(value) or ()]
    return all(found.complete for found in solved) and all(
        any(abs(x - value) <= _SAME * abs(x) for value in tried) for x in exact
    )


def _edges(term: Term) -> Iterator[Term]:
    if term.op == "div":
        yield term.args[1]
    elif term.op in ("log", "pow"):
        yield term.args[0]
    elif term.op in FUNCTIONS:
        domain = FUNCTIONS[term.op].domain
        yield from (sub(term.args[0], num(end)) for end in (domain.low, domain.high) if end is not None)


def _between(values: list[Fraction], domain: Domain) -> list[Fraction]:
    """A simple value inside each gap, and the ends of the domain."""
    ends = [end for end in (domain.low, domain.high) if end is not None]
    marks = sorted({*values, *ends}) or [Fraction(0)]
    marks = [marks[0] - 2, *marks, marks[-1] + 2]
    inside = [*(_simplest(low, high) for low, high in pairwise(marks)), *ends, *domain.values]
    return [value for value in dict.fromkeys(inside) if value in domain and value not in values]


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    margin, unit = (high - low) / 1000, Fraction(1)
    while (value := math.ceil((low + margin) / unit) * unit) >= high - margin:
        unit /= 10
    return value


def _trial(step: Step, unknown: Term, value: Fraction, point: Point, *, generic: bool) -> Trial:
    def exact(atom: Term) -> bool | None:
        return truth_at(atom, point)

    names = free_names(step.premise) | free_names(step.conclusion)
    stated = [
        c for c in step.assumptions.conditions if unknown.name in free_names(c) and free_names(c) <= names
    ]
    if not all(truth(condition, exact) for condition in stated):
        return Trial(value, point, None, None, generic)
    premise, conclusion = truth(step.premise, exact), truth(step.conclusion, exact)
    if generic or not _meets(step.premise, point):
        return Trial(value, point, premise, conclusion, generic)
    fits = {
        atom: fit
        for atom in atoms(step.conclusion)
        if decimals(atom) and _are_equal(atom, point) is False
        if (fit := _fit(step, atom, unknown, value, point))
    }
    if fits and (premise or all(atom.op != "eq" for atom in fits)):
        conclusion = truth(step.conclusion, lambda a: a.op in ("eq", "le", "ge") if a in fits else exact(a))
        return Trial(value, point, premise, conclusion, generic, max(fits.values()))
    return Trial(value, point, premise, conclusion, generic)


def _meets(condition: Term, point: Point) -> bool:
    """Whether the two sides of any of its comparisons are equal at the point."""
    return any(_are_equal(atom, point) for atom in atoms(condition))


def _are_equal(atom: Term, point: Point) -> bool | None:
    return truth_at(Term("eq", atom.args), point)


def _fit(step: Step, atom: Term, unknown: Term, value: Fraction, point: Point) -> Fit | None:
    given = decimals(step.premise)
    claim = claim_of(substitute(atom, {unknown: sub(num(value), num(0))}), step.assumptions, "=")
    rounding = Rounding(replace(claim, rounded=frozenset(d for d in decimals(atom) if d not in given)))
    return rounding.fit(None if rounding.closed else point)


def _compared(step: Step, unknown: Term, tried: list[Trial], parametric: bool) -> Finding:
    kept = [trial for trial in tried if trial.premise and trial.conclusion]
    lost = [trial for trial in tried if trial.premise and not trial.conclusion]
    gained = [trial for trial in tried if trial.conclusion and not trial.premise]
    from_equations, to_equations = (
        all(a.op == "eq" for a in atoms(c)) for c in (step.premise, step.conclusion)
    )

    def fails(code: str, trial: Trial) -> Fails:
        solves, but_not = ("premise", "conclusion") if trial.premise else ("conclusion", "premise")
        others = _others(step, trial, unknown) if parametric else {}
        where = f"at {shown_point(others)}, the value " if others else ""
        message = f"{where}{_named(unknown, [trial])} satisfies the {solves} but not the {but_not}"
        met, unmet = (step.premise, step.conclusion)[:: 1 if trial.premise else -1]
        witness = separating(met, unmet, step.assumptions, trial.point)
        return Fails(code, message, {**others, latex(unknown): shown(trial.value)}, witness=witness)

    if any(trial.rounded == Fit.UNCLEAR for trial in kept):
        return Open("rounding-unclear", "the answer is off by a little more than rounding explains")
    if parametric or not step.both_ways or not (lost or gained):
        generic = [trial for trial in tried if trial.generic and trial.conclusion is not None]
        if not kept and not lost:
            return NO_ROOT
        if to_equations and generic and all(trial.conclusion for trial in generic):
            return VACUOUS
        if from_equations and any(trial.generic for trial in kept + lost) and (parametric or lost):
            return Open("premise-is-identity", "the premise does not fix the unknown")
    if lost and (not kept or (gained and to_equations) or not from_equations):
        return fails("step-fails", lost[0])
    if lost and step.both_ways:
        return fails("loses-solution", lost[0])
    listing = step.conclusion.op == "or" and to_equations and not _may_gain(step.premise, unknown)
    if gained and (step.both_ways or listing):
        return fails("gains-solution", gained[0])
    if lost:
        at = f" at {shown_point(_others(step, lost[0], unknown))}" if parametric else ""
        return Open("loses-solution", f"the conclusion loses {_named(unknown, lost)}{at}")
    if gained:
        return Holds(None, "implication", "every solution of the premise satisfies the conclusion")
    digits = ", to the digits shown" * any(trial.rounded for trial in kept)
    return Holds(None, "same-solutions", f"both have the same solutions{digits}")


def _others(step: Step, trial: Trial, unknown: Term) -> dict[str, str]:
    point = trial.point.changed({})
    for side in step.sides:
        entries(side, point)  # a point shows the values that were read
    point.used.pop(point.slot(unknown), None)
    return point.shown()


def _may_gain(premise: Term, unknown: Term) -> bool:
    """Whether solving it the usual way gives candidates, which the author has yet to check."""
    risky = [part.args[part.op == "div"] for part in subterms(premise) if part.op in _BRINGS_FALSE_ROOTS]
    return any(unknown.name in free_names(part) for part in risky)


def _named(unknown: Term, tried: list[Trial]) -> str:
    nearest = sorted(tried, key=lambda trial: abs(trial.value))[:MAX_LISTED]
    words = [f"{latex(unknown)} = {shown(trial.value)}" for trial in nearest]
    return listed(words + ["others"] * (len(tried) > MAX_LISTED))
