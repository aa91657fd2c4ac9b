"""Claims and steps that follow from other claims: an antiderivative from its slope, "∝" from a product."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.kernel.certificates import Proof
from derive.kernel.conditions import Step, claim_of
from derive.kernel.seal import SEAL
from derive.terms.build import SIGNS, diff, div, matmul, mul, trace, transpose
from derive.terms.claims import Assumptions, Claim
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, substitute, subterms, unnamed


def from_lemma(claim: Claim | Step, proof: Proof | None) -> Proof | None:
    """A proof of the claim, if the given one is of a claim that implies it."""
    return Proof(claim, proof.method, SEAL) if proof and any(map(proof.shows, _lemmas(claim))) else None


def _lemmas(claim: Claim | Step) -> list[Claim]:
    if isinstance(claim, Claim):
        lemma = cross_multiplied(claim) if claim.sign == "∝" else differentiated(claim)
        return [lemma] if lemma and claim.sign in "=≈∝" else []
    if claim.both_ways or claim.conclusion.op not in SIGNS:
        return []
    return [claim_of(claim.conclusion, claim.assumptions), *substituted(claim)]


def substituted(step: Step) -> Iterator[Claim]:
    """The conclusion, with one side of the premise put for the other."""
    if step.premise.op != "eq" or step.conclusion.op != "eq":
        return
    left, right = step.premise.args
    # An equation that holds at one point cannot be differentiated.
    moves = contains(step.conclusion, "diff", "antiderivative", "integral", "limit", "at")
    for old, new in ((left, right), (right, left)) if left.shape == right.shape and not moves else ():
        if old.op != "num" and old in subterms(step.conclusion):
            yield claim_of(substitute(step.conclusion, {old: new}), step.assumptions)


class _NotLinear(Exception):
    """An antiderivative stands where differentiating would not remove it."""


def differentiated(claim: Claim) -> Claim | None:
    """The claim about the derivatives of both sides, taken until no antiderivative is left."""
    while integrals := [t for t in subterms(claim.left, claim.right) if t.op == "antiderivative"]:
        try:
            left, right = (_under_diff(side, integrals[0].args[1]) for side in (claim.left, claim.right))
        except _NotLinear:
            return None
        claim = replace(claim, left=left, right=right)
    return claim


def _under_diff(term: Term, variable: Term) -> Term:
    """Moves `diff` inside by linearity alone, and leaves each back end to differentiate for itself."""
    if not contains(term, "antiderivative"):
        return diff(term, variable)
    term = unnamed(term)
    if term.op == "antiderivative" and term.args[1] is variable:
        return term.args[0]
    if term.op in ("add", "neg"):
        return term.with_args(tuple(_under_diff(arg, variable) for arg in term.args))
    moving = [
        place
        for place, arg in enumerate(term.args)
        if variable.name in free_names(arg) or contains(arg, "antiderivative")
    ]
    if (term.op == "mul" and len(moving) == 1) or (term.op in ("div", "sum") and moving == [0]):
        args = (_under_diff(arg, variable) if place in moving else arg for place, arg in enumerate(term.args))
        return term.with_args(tuple(args))
    raise _NotLinear


def varying_names(claim: Claim) -> frozenset[str]:
    """Under "∝": those that the text names, or else those that the sides share."""
    stated = frozenset().union(*(free_names(symbol) for symbol in claim.varying))
    sizes = [size for part in subterms(claim.left, claim.right) for size in part.shape]
    return (stated or free_names(claim.left) & free_names(claim.right)).difference(*map(free_names, sizes))


def cross_multiplied(claim: Claim) -> Claim | None:
    """That the sides have the same ratio at a second value of what varies. None if their shapes differ."""
    left, right, names = claim.left, claim.right, varying_names(claim)
    moved, assumptions = (copied(left, names), copied(right, names)), doubled(claim.assumptions, names)
    if left.shape != right.shape:
        return None
    if not left.shape:
        return Claim(mul(left, moved[1]), "=", mul(moved[0], right), assumptions)
    top, bottom = moved if claim.varying else (left, right)
    ratio = div(trace(matmul(transpose(top), bottom)), trace(matmul(transpose(bottom), bottom)))
    return Claim(left, "=", mul(ratio, right), assumptions)


def _copy_of(name: str) -> str:
    return rf"\check{{{name}}}"


def copied(term: Term, names: frozenset[str]) -> Term:
    """The term at a second, independent value of each of the names."""

    def copy(part: Term) -> Term:
        renamed = part.op == "sym" and part.name in names
        return Term("sym", part.args, _copy_of(part.name), part.shape) if renamed else part

    return rewrite(term, copy)


def doubled(assumptions: Assumptions, names: frozenset[str]) -> Assumptions:
    domains, properties = assumptions.domains, assumptions.properties
    conditions = (
        *assumptions.conditions,
        *(copied(condition, names) for condition in assumptions.conditions),
    )
    return replace(
        assumptions,
        domains={**domains, **{_copy_of(name): domains[name] for name in domains if name in names}},
        properties={
            **properties,
            **{_copy_of(name): properties[name] for name in properties if name in names},
        },
        conditions=tuple(dict.fromkeys(conditions)),
    )
