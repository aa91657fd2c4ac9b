"""Proofs that hold for every distribution that obeys the laws."""

from __future__ import annotations

from dataclasses import replace

from derive.symbolic.probability import polynomials as p
from derive.symbolic.probability.normal import Normaliser
from derive.symbolic.probability.shannon import Vector, entropy_vector, is_never_negative
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.domains import POSITIVE
from derive.terms.probability import MASS, TOTAL, VALUE, Unmodelled, free_values
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import bound_by, subterms


def _excess(claim: Claim) -> Term:
    """What is claimed to be zero, or not negative."""
    return b.sub(claim.right, claim.left) if claim.sign in "<≤" else b.sub(claim.left, claim.right)


def entropies_of(claim: Claim, model: Model) -> Vector | None:
    """The excess as a sum of joint entropies, if it is one."""
    try:
        return entropy_vector(Normaliser(Model(model.variables))(_excess(claim)), model.variables)
    except Unmodelled:
        return None


def prove_for_all(claim: Claim, model: Model) -> str | None:
    """How it was proved, in words."""
    if claim.sign not in "=≤≥" or any(part.shape for part in subterms(claim.left, claim.right)):
        return None
    try:
        excess = Normaliser(model)(_excess(claim))
    except Unmodelled:
        return None
    if not excess:
        return "by the sum and product rules"
    if (vector := entropies_of(claim, model)) is not None:
        signs = (1, -1) if claim.sign == "=" else (1,)
        found = all(is_never_negative({bits: s * x for bits, x in vector.items()}, model) for s in signs)
        return "by Shannon's inequalities" if found else None
    if claim.sign != "=" and _is_divergence(excess):
        return "by Gibbs' inequality"
    return _by_algebra(
        replace(claim, left=p.term_of(excess), sign="=" if claim.sign == "=" else "≥", right=b.ZERO)
    )


def _is_divergence(excess: p.Polynomial) -> bool:
    """Whether it is a positive multiple of Σ m ln m - Σ m ln n, for two masses of the same variables."""
    if len(excess) != 2 or min(excess.values()) != -max(excess.values()):
        return False
    own, other = (dict(key) for key in sorted(excess, key=excess.__getitem__, reverse=True))
    units = [term for term in own if term.op == "ln" and term.args[0].op == "num" and term.args[0].number > 1]
    if any(own.pop(unit) != other.pop(unit, 0) for unit in units) or [*own.values(), *other.values()] != [
        1,
        1,
    ]:
        return False
    (first,), (second,) = own, other
    masses = [part for part in subterms(first, second) if part.op == MASS]
    if len(masses) != 2 or masses[0].args != masses[1].args or first.op != TOTAL or free_values(first):
        return False
    bodies = (p.product_of(p.monomial([(masses[0], 1), (b.apply("ln", m), 1)])) for m in masses)
    whole = set(masses[0].args[1::2]) == set(first.args[1:])
    return whole and [first, second] == [first.with_args((body, *first.args[1:])) for body in bodies]


def _by_algebra(claim: Claim) -> str | None:
    """With a symbol for each mass, total and value."""
    from derive.symbolic.prove import prove

    names: dict[Term, Term] = {}

    def plain(term: Term) -> Term:
        if term.op in (MASS, TOTAL, VALUE):
            return names.setdefault(term, b.sym(rf"\mathrm{{atom}}_{{{len(names)}}}"))
        return term.with_args(tuple(map(plain, term.args)))

    if any(bound_by(part) for part in subterms(claim.left)):
        return None  # an atom may depend on the index
    left = plain(claim.left)
    domains = {str(symbol.name): POSITIVE for term, symbol in names.items() if term.op == MASS}
    assumptions = replace(claim.assumptions, domains={**claim.assumptions.domains, **domains})
    return prove(replace(claim, left=left, assumptions=assumptions))
