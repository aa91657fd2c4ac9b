"""Steps between equations or inequalities. The step is decided, and never the equations themselves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive.engines.budget import decided, quickly
from derive.engines.decide import decide, diagnose, holds_numerically
from derive.engines.diagnosis import unstated_domain
from derive.engines.findings import NO_ROOT, UNPROVED, Fails, Finding, Holds, Open, Repair, about
from derive.engines.identities import equation, exactly
from derive.engines.questions import question
from derive.engines.repairs.candidates import edits_of
from derive.engines.repairs.numbers import as_shown
from derive.engines.repairs.search import search
from derive.engines.repairs.sites import Candidate, Site
from derive.engines.solutions import by_solution_sets, has_known_turns, lost_solution, trials
from derive.engines.systems import by_sampling
from derive.evaluate.compare import compare_at
from derive.evaluate.equations import held_names
from derive.evaluate.numbers import entries, is_closed, paired
from derive.evaluate.outcomes import Agrees, Differs
from derive.evaluate.points import Point, sample, sample_space
from derive.evaluate.space import Space
from derive.kernel.conditions import Step, atoms, claim_of
from derive.kernel.lemmas import from_lemma, substituted
from derive.kernel.steps import by_arithmetic, by_factor, by_roots
from derive.terms.build import SIGNS
from derive.terms.claims import Assumptions, Claim
from derive.terms.decimals import decimals, figure
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute, subterms

# Symbols tried as the unknown, where the text names none or the first has no root.
MAX_UNKNOWNS = 3
# Points on the premise at which a conclusion is screened.
SCREEN_POINTS = 3
_TOLERANCE = 1e-8


@question
def decide_step(
    premise: Term, conclusion: Term, assumptions: Assumptions, *, both_ways: bool, unknown: Term | None = None
) -> Finding:
    step, unknown = _posed(Step(premise, conclusion, assumptions, both_ways), unknown)
    return decided(lambda: about(step, _decide(step, unknown)))


def _decide(step: Step, unknown: Term | None) -> Finding:
    premise, conclusion, assumptions = step.premise, step.conclusion, step.assumptions
    both_ways = step.both_ways
    if any(atom.op not in SIGNS for atom in step.atoms):
        return Open("not-a-step", "an arrow must join two equations or inequalities")
    if premise.op in SIGNS and conclusion.op in SIGNS and is_closed(premise, conclusion):
        return _between_numbers(step)
    points = _screened(premise, conclusion, assumptions)
    proof = None if points is None else _by_factor(step, points)
    # A factor may have a pole, which only a bound or an equivalence in one unknown is expected to mind.
    if proof and (len(step.symbols) != 1 or (premise.op == "eq" and not both_ways)):
        return proof
    same = None if both_ways or proof else _by_substitution(step)
    if same and same.proved:
        return same
    if not proof and _has_cases_in_several_symbols(step) and (solved := by_arithmetic(step)):
        return Holds(solved, "same-solutions" if both_ways else "implication", solved.method)
    finding, unknown = _by_numbers(step, unknown)
    if isinstance(finding, Fails):
        return _qualified(step, unknown, finding)
    if proof:
        return proof
    if same and isinstance(finding, Open):
        return same
    if isinstance(finding, Holds) and any(atom.op != "eq" for atom in step.atoms):
        return _between_bounds(step, finding, unknown)
    if isinstance(finding, Holds) and unknown:
        return replace(finding, proof=by_roots(step, unknown))
    return finding


def _has_cases_in_several_symbols(step: Step) -> bool:
    """Between polynomials, which are real everywhere. A search for their solution sets would be long."""
    parts = list(subterms(*step.sides))
    powers = all(
        part.args[1].op == "num" and part.args[1].number % 1 == 0 for part in parts if part.op == "pow"
    )
    plain = all(
        part.op in ("sym", "num", "add", "neg", "mul", "pow", "abs") and not part.shape for part in parts
    )
    return plain and powers and len(step.symbols) > 1 and len(step.atoms) > 2


def _between_bounds(step: Step, finding: Holds, unknown: Term | None) -> Finding:
    """A bound needs a proof, or else a complete list of the places where either condition can change."""
    if proof := by_arithmetic(step):
        return replace(finding, proof=proof)
    return finding if unknown and step.symbols == [unknown] and has_known_turns(step, unknown) else UNPROVED


@question
def follows_by_factor(premise: Term, conclusion: Term, assumptions: Assumptions) -> Holds | None:
    """Whether one is the other with terms moved across, times a factor that is never 0."""
    points = quickly(lambda: _screened(premise, conclusion, assumptions), None)
    if points is None:
        return None
    check = partial(_by_factor, Step(premise, conclusion, assumptions, both_ways=True), points)
    if not points:
        return quickly(check, None)
    finding = decided(lambda: check() or NO_ROOT)
    return finding if isinstance(finding, Holds) else None


def _screened(premise: Term, conclusion: Term, assumptions: Assumptions) -> list[Point] | None:
    """A point that satisfies both, if one comes easily. None if no factor can join the two."""
    if (
        premise.op not in SIGNS
        or conclusion.op not in SIGNS
        or (premise.op == "eq") != (conclusion.op == "eq")
    ):
        return None
    if not free_names(premise) & free_names(conclusion):
        return None
    step, claim = Step(premise, conclusion, assumptions, both_ways=True), claim_of(conclusion, assumptions)
    outcomes = [(point, compare_at(claim, point)) for point in _points_on_premise(step, 1)]
    if any(isinstance(outcome, Differs) for _, outcome in outcomes) or _is_identity(conclusion, assumptions):
        return None
    return [point for point, outcome in outcomes if isinstance(outcome, Agrees)]


def _by_factor(step: Step, points: list[Point]) -> Holds | None:
    proof = by_factor(step, lambda: points or _roots_of_premise(step))
    return Holds(proof, "equivalent-equations", proof.method) if proof else None


@question
def find_step_repairs(
    premise: Term,
    conclusion: Term,
    assumptions: Assumptions,
    *,
    both_ways: bool = False,
    unknown: Term | None = None,
) -> tuple[Repair, ...]:
    """Small edits to a side of the conclusion, if that is one comparison, after which the step holds."""
    if conclusion.op not in SIGNS:
        return ()
    claim = claim_of(conclusion, assumptions)
    step = Step(premise, conclusion, assumptions, both_ways)
    points = _points_on_premise(step, SCREEN_POINTS) or _roots_of_premise(step)

    def passes(edited: Claim) -> bool:
        gaps = [_share_apart(edited, point) for point in points]
        near = (_TOLERANCE if not decimals(edited.right) else 0.05) if claim.sign == "=" else None
        if near is None:
            return not any(isinstance(compare_at(edited, point), Differs) for point in points)
        return any(gap is not None and gap <= near for gap in gaps)

    def holds(edited: Claim) -> bool:
        mended = conclusion.with_args((edited.left, edited.right))
        finding = _by_numbers(*_posed(Step(premise, mended, assumptions, both_ways), unknown))[0]
        return isinstance(finding, Holds) and (finding.code == "same-solutions" or bool(edited.left.shape))

    candidates = [*_right_answer(claim, points), *edits_of(claim)] if points else []
    return search(claim, candidates, passes, holds)


def _between_numbers(step: Step) -> Finding:
    """With no unknown, a true premise must lead to a true conclusion."""
    if not holds_numerically(claim_of(step.premise, step.assumptions)):
        return Open("false-premise", "the premise is not true, so nothing can be said of the step")
    claim = claim_of(step.conclusion, step.assumptions)
    finding = decide(claim)
    if isinstance(finding, Holds):
        return replace(finding, proof=from_lemma(step, finding.proof))
    return diagnose(claim, finding) if isinstance(finding, Fails) else finding


def _right_answer(claim: Claim, points: list[Point]) -> Iterator[Candidate]:
    for point in points if figure(claim.right) else ():
        if values := entries(claim.left, point, 30):
            yield 1, Site(claim.right), as_shown(values[0], claim.right), "number"


def _share_apart(claim: Claim, point: Point) -> float | None:
    left, right = entries(claim.left, point), entries(claim.right, point)
    if not left or not right:
        return None
    scale = max(Fraction(1), *(abs(value) for value in left + right))
    return float(max(abs(a - b) for a, b in paired(left, right)) / scale)


def _points_on_premise(step: Step, count: int) -> list[Point]:
    """Those that come with no search, which keeps this cheap."""
    return sample_space(Space(step.sides, step.assumptions.supposing(step.premise)), count, real=False)


def _roots_of_premise(step: Step) -> list[Point]:
    """Slower, but it finds the roots that lie beyond a pole."""
    scalars = [symbol for symbol in _reals_first(step) if not symbol.shape][:MAX_UNKNOWNS]
    for point in sample(step.sides, step.assumptions, SCREEN_POINTS if scalars[1:] else 1):
        for unknown in scalars if not any(side.shape for side in step.sides) else ():
            if found := [trial.point for trial in trials(step, unknown, point) if trial.premise]:
                return found[:SCREEN_POINTS]
    return []


def _is_identity(atom: Term, assumptions: Assumptions) -> bool:
    return atom.op == "eq" and isinstance(exactly(claim_of(atom, assumptions), True), Holds)


def _posed(step: Step, unknown: Term | None) -> tuple[Step, Term | None]:
    """The step with a plain symbol for its unknown: a defined one is cut loose, and σ² becomes σ."""
    if unknown is not None and unknown.op == "pow":
        unknown = unknown.args[0]
    if unknown is None or unknown.op != "named" or unknown.args[0].op != "sym":
        return step, unknown
    label = unknown.args[0]
    cut = {unknown: Term("sym", label.args, label.name, unknown.shape)}
    premise, conclusion = substitute(step.premise, cut), substitute(step.conclusion, cut)
    return replace(step, premise=premise, conclusion=conclusion), cut[unknown]


def _by_numbers(step: Step, unknown: Term | None) -> tuple[Finding, Term | None]:
    """The finding, and the unknown if it came from solution sets."""
    symbols, finding = step.symbols, None
    is_system = len(symbols) > 1 and any(
        part.op == "and" and sum(atom.op == "eq" for atom in atoms(part)) > 1
        for part in subterms(step.premise)
    )
    if not is_system and not any(side.shape for side in step.sides):
        variables = [part.args[1] for part in subterms(step.premise) if part.op == "diff"]
        ranked = dict.fromkeys([unknown, *step.isolated, *variables, *_reals_first(step)])
        shared = free_names(step.premise) & (free_names(step.conclusion) or free_names(step.premise))
        held = held_names(step.sides)
        usable = [u for u in ranked if u is not None and u in symbols and not u.shape and u.name in shared]
        if usable and all(u.name in held for u in usable):
            return NO_ROOT, None
        for candidate in [u for u in usable if u.name not in held][:MAX_UNKNOWNS]:
            finding = by_solution_sets(step, candidate)
            if isinstance(finding, Holds):
                finding = _cancelled_factor(step, candidate, shared) or finding
            if not isinstance(finding, Open) or finding.code in ("rounding-unclear", "loses-solution"):
                return finding, candidate
    if finding and (len(symbols) == 1 or finding is not NO_ROOT):
        return finding, None
    return (by_sampling(step) if all(map(free_names, step.atoms)) else NO_ROOT), None


def _cancelled_factor(step: Step, unknown: Term, shared: frozenset[str]) -> Fails | Open | None:
    """A solution that is lost with a factor shows only when one of the factor's own symbols is solved for."""
    rest = [symbol for symbol in _reals_first(step) if symbol is not unknown and not symbol.shape]
    rest = [symbol for symbol in rest if step.both_ways or symbol.name in free_names(step.premise)]
    rest = sorted(rest, key=lambda symbol: symbol.name in shared)[:MAX_UNKNOWNS]
    if step.both_ways:
        return next((f for other in rest if isinstance(f := by_solution_sets(step, other), Fails)), None)
    return next(filter(None, (lost_solution(step, other) for other in rest)), None)


def _reals_first(step: Step) -> list[Term]:
    space = Space(step.sides, step.assumptions)
    return sorted(
        step.symbols, key=lambda symbol: (space.domain(symbol.name).whole, symbol.name not in "xyz")
    )


def _qualified(step: Step, unknown: Term | None, fails: Fails) -> Finding:
    tied = free_names(step.premise).union(*map(free_names, step.assumptions.conditions))
    if not free_names(step.conclusion) <= tied and not (step.both_ways and fails.code == "loses-solution"):
        return Open("other-unknowns", "the conclusion speaks of symbols that the premise does not")

    if step.premise.op == step.conclusion.op == "eq" and step.premise.args[0] is step.conclusion.args[0]:
        worked, result = step.premise.args[1], step.conclusion.args[1]
        arithmetic = equation(Claim(worked, "=", result)) if is_closed(worked, result) else fails
        if isinstance(arithmetic, Open):
            return arithmetic

    def holds(assumptions: Assumptions) -> bool:
        return isinstance(_by_numbers(replace(step, assumptions=assumptions), unknown)[0], Holds)

    parameters = [symbol for symbol in step.symbols if symbol is not unknown and symbol not in step.isolated]
    words = unstated_domain(parameters, step.sides, step.assumptions, holds, count=1) if unknown else ""
    return replace(fails, true_if=words, only_for_unstated_domain=bool(words))


def _by_substitution(step: Step) -> Holds | None:
    """The same operation on both sides: one side of the premise put for the other leaves an identity."""
    for finding in map(exactly, substituted(step)):
        if isinstance(finding, Holds) and not _is_identity(step.conclusion, step.assumptions):
            proof = from_lemma(step, finding.proof)
            return Holds(proof, "same-operation", "it follows by putting one side for the other")
    return None
