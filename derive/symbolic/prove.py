"""Proofs for all values and all sizes. Failing to prove says nothing about a claim."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from derive.symbolic.conditions import ENTRY, places
from derive.symbolic.derivatives import derivative, without_derivatives
from derive.symbolic.entries import Entries
from derive.symbolic.quotients import Product, factored, meaning
from derive.symbolic.ring import GiveUp, Poly, within
from derive.symbolic.search import Search
from derive.symbolic.signs import is_zero, nonzero, signs
from derive.symbolic.lowering import ALLOWED
from derive.terms.build import COMPARISONS
from derive.terms.claims import Assumptions, Claim
from derive.terms.term import Term, TooDeep
from derive.terms.walk import free_names


def prove(claim: Claim) -> str | None:
    """The name of a method that shows the claim to hold wherever its assumptions do and both sides are real."""
    if claim.sign == "∝":
        proportional = constant_ratio(claim.left, claim.right, claim.varying, claim.assumptions)
        return "constant ratio" if proportional else None
    return _safely(lambda: _prove(claim))


def nonzero_ratio(first: Term, second: Term, assumptions: Assumptions) -> bool:
    """Whether one is a finite, non-zero multiple of the other everywhere, so that both have the same roots."""

    def fits(ratio: Product, lowering: Entries) -> bool:
        return all(nonzero(meaning(lowering.ring, atom)) for atom, _ in ratio.factors)

    return bool(_safely(lambda: Search((first, second), assumptions).run(partial(_ratio, fits))))


def constant_ratio(first: Term, second: Term, varying: Sequence[Term], assumptions: Assumptions) -> bool:
    """Whether one is a multiple of the other by a factor in which no varying symbol occurs."""
    names = frozenset().union(*map(free_names, varying))
    return bool(
        _safely(lambda: Search((first, second), assumptions).run(partial(_constant, names), uniform=True))
    )


def _safely(attempt: Callable[[], str | None]) -> str | None:
    try:
        return attempt()
    except (GiveUp, TooDeep, RecursionError, OverflowError):
        return None


def _prove(claim: Claim) -> str | None:
    search = Search((claim.left, claim.right), claim.assumptions)
    if claim.sign not in ("=", "≈"):
        return search.run(partial(_ordered, ALLOWED[COMPARISONS[claim.sign]])) and "sign analysis"
    if "antiderivative" in search.ops:
        variable = next(part.args[1] for part in search.parts if part.op == "antiderivative")
        slopes = [derivative(without_derivatives(side), variable) for side in search.sides]
        return Search(slopes, claim.assumptions).run(_equal) and "differentiation"
    return search.run(_equal)


def _entries(lowering: Entries, sides: Sequence[Term]) -> Iterator[list[Poly]]:
    return (lowering.values(tuple(sides), place) for place, _ in places(lowering, ENTRY, *sides))


def _equal(lowering: Entries, sides: Sequence[Term]) -> Poly | None:
    return next((gap for left, right in _entries(lowering, sides) if not is_zero(gap := left - right)), None)


def _ordered(allowed: int, lowering: Entries, sides: Sequence[Term]) -> Poly | None:
    if any(side.shape for side in sides):
        raise GiveUp
    return next(
        (left - right for left, right in _entries(lowering, sides) if signs(left - right) & ~allowed), None
    )


def _ratios(lowering: Entries, sides: Sequence[Term]) -> list[Product]:
    ratios = []
    for pair in _entries(lowering, sides):
        top, bottom = map(factored, pair)
        if top.scale and bottom.scale:
            ratios.append(top.times(bottom.to(-1)))
        elif top.scale or bottom.scale:
            raise GiveUp
    if not ratios:
        raise GiveUp
    return ratios


def _ratio(fits: Callable[[Product, Entries], bool], lowering: Entries, sides: Sequence[Term]) -> Poly | None:
    return next(
        (ratio.expanded(lowering.ring) for ratio in _ratios(lowering, sides) if not fits(ratio, lowering)),
        None,
    )


def _constant(names: frozenset[str], lowering: Entries, sides: Sequence[Term]) -> Poly | None:
    first, *others = (ratio.expanded(lowering.ring) for ratio in _ratios(lowering, sides))
    symbols = [atom for atom in within(first) if atom.op == "symbol" and atom.name in names]
    by_entry = any(side.shape for side in sides) and any(atom.op == "index" for atom in first.free)
    return first if symbols or by_entry or not all(is_zero(first - other) for other in others) else None
