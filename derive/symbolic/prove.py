"""Proofs for all values and all sizes. Failing to prove says nothing about a claim."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, floor
from typing import TypeVar

from derive.symbolic.bounds import by_rules
from derive.symbolic.inequalities import has_sign
from derive.symbolic.lowering import Lowering, matrix_factors
from derive.symbolic.quotients import Product, factored, meaning
from derive.symbolic.ring import GiveUp, Poly, within
from derive.symbolic.search import FAILURES, Search, equal, general_entries
from derive.symbolic.signs import is_zero, nonzero, positive
from derive.terms.build import ONE, ZERO, add, at, matmul, num, sub
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import REAL
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms
from derive.terms.work import Exhausted, meter, share

Found = TypeVar("Found")

# All the attempts at one proof in a link.
PROOF_STEPS = 30_000


def prove(claim: Claim) -> str | None:
    """The method that shows the claim to hold wherever its assumptions do and both sides are real."""
    return by_normal_form(claim) or by_reduction(claim)


def by_normal_form(claim: Claim) -> str | None:
    return safely(lambda: _equation(claim) if claim.sign in "=≈" else _sign(claim))


def by_reduction(claim: Claim) -> str | None:
    """For a bound. This is a search, and is slow to fail."""
    if claim.sign not in "<≤>≥" or claim.left.shape or claim.right.shape:
        return None
    large, small = (claim.left, claim.right) if claim.sign in ">≥" else (claim.right, claim.left)
    return safely(lambda: by_rules(large, ">" if claim.sign in "<>" else "≥", small, claim.assumptions))


def nonzero_ratio(first: Term, second: Term, assumptions: Assumptions) -> bool:
    """Whether one is a finite, non-zero multiple of the other everywhere, and so has the same roots."""

    def fits(ratio: Product, lowering: Lowering) -> bool:
        return all(nonzero(meaning(lowering.ring, atom)) for atom, _ in ratio.factors)

    return bool(safely(lambda: Search((first, second), assumptions).run(partial(_ratio, fits))))


def positive_multiple(first: Term, second: Term, names: frozenset[str], assumptions: Assumptions) -> bool:
    """Whether one is a multiple of the other by a positive factor in which none of the names occurs."""

    def goal(lowering: Lowering, sides: Sequence[Term]) -> Poly | None:
        ratio = _ratios(lowering, sides)[0].expanded(lowering.ring)
        return _constant(names, lowering, sides) or (None if positive(ratio) else ratio)

    return bool(safely(lambda: Search((first, second), assumptions).run(goal, uniform=True)))


def has_limit(limit: Term, assumptions: Assumptions, *, zero: bool) -> bool:
    """Whether a limit is 0, or else only finite. Lowering gives up on one that is not seen to exist."""
    sides = (limit, ZERO if zero else limit)
    return bool(safely(lambda: Search(sides, assumptions).run(equal)))


def safely(attempt: Callable[[], Found | None]) -> Found | None:
    """None if it gives up, or uses up its share of the work."""
    try:
        with share(min(PROOF_STEPS, meter().left / 2)):  # the numbers test a claim that is not proved
            return attempt()
    except (*FAILURES, Exhausted):
        return None


def _equation(claim: Claim) -> str | None:
    search = Search((claim.left, claim.right), claim.assumptions)
    return search.run(equal) or _by_induction(search) or _without_inverses(search)


def _sign(claim: Claim) -> str | None:
    gap = sub(claim.left, claim.right)
    found = not gap.shape and has_sign(gap, claim.sign, claim.assumptions, PROOF_STEPS // 4)
    return "sign analysis" if found else None


def _by_induction(search: Search) -> str | None:
    """The difference is 0 at the least value of a sum's limit, and does not change from there on."""
    limits = [part.args[3] for part in search.parts if part.op == "sum"]
    symbol = next((part for part in subterms(*limits) if part.op == "sym" and not part.args), None)
    if symbol is None or search.empty or any(part.shape for part in search.parts):
        return None
    domain, conditions = search.domains.get(symbol.name, REAL), search.conditions
    if (
        not domain.whole
        or domain.low is None
        or domain.values
        or any(symbol.name in free_names(c) for c in conditions)
    ):
        return None
    gap, assumptions = sub(*search.sides), replace(search.assumptions, domains=search.domains)
    first = num(floor(domain.low) + 1 if domain.low_open else ceil(domain.low))
    steps = (at(gap, symbol, first), ZERO), (at(gap, symbol, add(symbol, ONE)), gap)
    # Cases could pass over a value at which a side is undefined, and so break the chain.
    return "induction" if all(Search(step, assumptions).run(equal, uniform=True) for step in steps) else None


def _without_inverses(search: Search) -> str | None:
    """Multiply both sides by each matrix whose inverse begins or ends one. It must be invertible."""
    sides = list(search.sides)
    if search.empty or "inverse" not in search.ops or not all(side.shape for side in sides):
        return None
    for factors in map(matrix_factors, search.sides):
        if factors[0].op == "inverse" and factors[0].shape:
            sides = [matmul(factors[0].args[0], side) for side in sides]
        elif factors[-1].op == "inverse" and factors[-1].shape:
            sides = [matmul(side, factors[-1].args[0]) for side in sides]
    return None if sides == list(search.sides) else Search(sides, search.assumptions).run(equal)


def _ratios(lowering: Lowering, sides: Sequence[Term]) -> list[Product]:
    ratios = []
    for pair in general_entries(lowering, sides):
        top, bottom = map(factored, pair)
        if top.scale and bottom.scale:
            ratios.append(top.times(bottom.to(-1)))
        elif top.scale or bottom.scale:
            raise GiveUp
    if not ratios:
        raise GiveUp
    return ratios


def _ratio(
    fits: Callable[[Product, Lowering], bool], lowering: Lowering, sides: Sequence[Term]
) -> Poly | None:
    return next(
        (ratio.expanded(lowering.ring) for ratio in _ratios(lowering, sides) if not fits(ratio, lowering)),
        None,
    )


def _constant(names: frozenset[str], lowering: Lowering, sides: Sequence[Term]) -> Poly | None:
    first, *others = (ratio.expanded(lowering.ring) for ratio in _ratios(lowering, sides))
    symbols = [atom for atom in within(first) if atom.op == "symbol" and atom.name in names]
    by_entry = any(side.shape for side in sides) and any(atom.op == "index" for atom in first.free)
    return first if symbols or by_entry or not all(is_zero(first - other) for other in others) else None
