"""Unspecified functions that are only ever read at whole numbers, as in Σ p(x) = 1.

No one smooth function meets such a condition at every size, so each value becomes a member of a family.
"""

from __future__ import annotations

from dataclasses import replace

from derive.evaluate.space import FOLDS
from derive.terms.build import sym
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import free_names, rewrite, subterms


def table_names(claim: Claim) -> frozenset[str]:
    """The functions that a condition sums over, and that have counters for all their arguments."""
    conditions = claim.assumptions.conditions
    summed = [part.args[0] for part in subterms(*conditions) if part.op in FOLDS]
    if not summed:
        return frozenset()
    parts = list(subterms(claim.left, claim.right, *conditions))
    counters: set[str] = {part.args[1].name for part in parts if part.op in FOLDS}
    moving = [part.args[1] for part in parts if part.op in ("diff", "integral", "limit")]
    counters.difference_update(*map(free_names, moving))
    smooth = {p.name for p in parts if p.op == "call" and not all(_counts(arg, counters) for arg in p.args)}
    return frozenset(part.name for part in subterms(*summed) if part.op == "call") - smooth


def _counts(term: Term, counters: set[str]) -> bool:
    if term.op in ("add", "neg"):
        return all(_counts(arg, counters) for arg in term.args)
    if term.op == "num":
        return term.number.denominator == 1
    return term.op == "sym" and not term.shape and term.name in counters


def with_families(term: Term, names: frozenset[str]) -> Term:
    def as_family(part: Term) -> Term:
        is_table = part.op == "call" and part.name in names
        return sym(part.name, *part.args, shape=part.shape) if is_table else part

    return rewrite(term, as_family) if names else term


def tabled(claim: Claim, names: frozenset[str]) -> Claim:
    if not names:
        return claim
    conditions = tuple(with_families(term, names) for term in claim.assumptions.conditions)
    left, right = with_families(claim.left, names), with_families(claim.right, names)
    return replace(
        claim, left=left, right=right, assumptions=replace(claim.assumptions, conditions=conditions)
    )
