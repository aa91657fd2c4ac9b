"""Proofs that hold for every distribution that obeys the laws."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from derive.symbolic.probability.bounds import Excess
from derive.symbolic.probability.normal import Normaliser
from derive.symbolic.probability.shannon import entropy_vector, is_never_negative
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.probability import Unmodelled
from derive.terms.probability_model import Model
from derive.terms.walk import subterms, unnamed


def prove_for_all(claim: Claim, model: Model) -> str | None:
    """How it was proved, in words."""
    if claim.sign not in "=≤≥" or any(part.shape for part in subterms(claim.left, claim.right)):
        return None
    large, small = map(unnamed, (claim.right, claim.left) if claim.sign == "≤" else (claim.left, claim.right))
    if claim.sign != "=" and (large.op == "min" or small.op == "max"):
        pairs = product(
            large.args if large.op == "min" else (large,), small.args if small.op == "max" else (small,)
        )
        methods = [prove_for_all(replace(claim, left=x, sign="≥", right=y), model) for x, y in pairs]
        return methods[0] if all(methods) else None
    try:
        return _proof(Excess(b.sub(large, small), model, claim.assumptions), claim.sign == "=")
    except Unmodelled:
        return None


def _proof(excess: Excess, is_equation: bool) -> str | None:
    model = excess.model
    if not excess.polynomial:
        return "by the sum and product rules"
    vector = entropy_vector(Normaliser(Model(model.variables))(excess.written), model.variables)
    if vector is not None:
        signs = (1, -1) if is_equation else (1,)
        found = all(is_never_negative({bits: s * x for bits, x in vector.items()}, model) for s in signs)
        return "by Shannon's inequalities" if found else None
    return excess.by_algebra(excess.term, "=") if is_equation else excess.bound()
