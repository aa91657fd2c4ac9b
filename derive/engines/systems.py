"""Steps between systems or matrix equations: each condition is tried at points drawn on the other."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from derive.engines.findings import NO_ROOT, VACUOUS, Fails, Finding, Holds, Open
from derive.engines.identities import equation
from derive.evaluate.numbers import shown_point
from derive.evaluate.outcomes import Agrees
from derive.evaluate.points import sample
from derive.kernel.certificates import Proof, Witness
from derive.kernel.claims import sampled
from derive.kernel.conditions import Step, atoms, branches, claim_of, isolated
from derive.terms.build import ONE, SIGNS
from derive.terms.claims import Assumptions, Claim
from derive.terms.decimals import figures, is_rounded
from derive.terms.term import Term


def by_sampling(step: Step) -> Finding:
    equations = all(atom.op == "eq" for atom in atoms(step.conclusion))
    if equations and all(map(_is_identity, _claims(step.conclusion, step.assumptions))):
        return VACUOUS
    forward = _implies(step.premise, step.conclusion, step.assumptions)
    if forward is None:
        return NO_ROOT
    if forward is True and not step.both_ways and step.conclusion.op != "or":
        return Holds(None, "implication", "every solution of the premise satisfies the conclusion")
    backward = _implies(step.conclusion, step.premise, step.assumptions)
    if forward is True:
        if backward is True:
            return Holds(None, "same-solutions", "both have the same solutions")
        if backward is not None and (step.both_ways or _lists_whole_answers(step)):
            return _fails("gains-solution", backward, "conclusion", "premise")
        return NO_ROOT if step.both_ways else Holds(None, "implication", "every solution is among these")
    if step.both_ways or any(atom.op != "eq" for atom in atoms(step.premise)):
        return _fails(
            "loses-solution" if backward is True else "step-fails", forward, "premise", "conclusion"
        )
    if backward is True or _shares_a_root(step):
        if not _is_determined(step):
            return Open(
                "special-case", "the conclusion is one way to satisfy the premise, but not the only way"
            )
        return Open("loses-solution", f"the conclusion loses {shown_point(forward.point)}")
    return NO_ROOT if backward is None else _fails("step-fails", forward, "premise", "conclusion")


def _is_identity(claim: Claim) -> bool:
    return isinstance(sampled(replace(claim, sign="="), thorough=False), Agrees | Proof)


def _claims(condition: Term, assumptions: Assumptions) -> list[Claim]:
    if condition.op == "and":
        return [claim for part in condition.args for claim in _claims(part, assumptions)]
    return [
        claim_of(condition, assumptions) if condition.op in SIGNS else Claim(condition, "=", ONE, assumptions)
    ]


def _implies(first: Term, second: Term, assumptions: Assumptions) -> Witness | Literal[True] | None:
    """True, a counterexample, or None if the first could not be solved."""
    known = True
    for branch in branches(first):
        for claim in _claims(second, assumptions.supposing(*branch)):
            outcome = sampled(claim, thorough=True)
            if isinstance(outcome, Witness) and claim.sign == "≠" and not _is_identity(claim):
                known = False  # "≠" may mean that they differ in general, or at some index
            elif isinstance(outcome, Witness) and claim.sign == "=" and is_rounded(second):
                finding = equation(claim, True)
                if isinstance(finding, Fails):
                    return outcome
                known = known and isinstance(finding, Holds)
            elif isinstance(outcome, Witness) and not (is_rounded(first) and _is_answer(branch)):
                return outcome
            else:
                known = known and isinstance(outcome, Agrees | Proof)
    return True if known else None


def _is_answer(branch: list[Term]) -> bool:
    """Numbers for the unknowns, which cannot be put back exactly if they were rounded."""
    return all(figures(atom.args[1]) and isolated(atom) for atom in branch)


def _fails(code: str, witness: Witness, solves: str, but_not: str) -> Fails:
    point = witness.point
    return Fails(
        code, f"{shown_point(point)} satisfies the {solves} but not the {but_not}", point, witness=witness
    )


def _lists_whole_answers(step: Step) -> bool:
    return all(len(branch) >= len(step.symbols) for branch in branches(step.conclusion))


def _is_determined(step: Step) -> bool:
    """Whether the premise has an equation for each unknown, so that it has a few roots to choose among."""
    unknowns = step.isolated or step.symbols
    equations = atoms(step.premise)
    return len(unknowns) <= len(equations) and all(
        any(atom.args[0].shape == unknown.shape for atom in equations) for unknown in unknowns
    )


def _shares_a_root(step: Step) -> bool:
    """Only with no symbol to spare, since a spare one can be tuned until any two equations meet."""
    if len(step.symbols) > len(atoms(step.premise)) or any(symbol.shape for symbol in step.symbols):
        return False
    both = step.assumptions.supposing(step.conclusion, step.premise)
    return bool(sample(step.sides, both, 2))
