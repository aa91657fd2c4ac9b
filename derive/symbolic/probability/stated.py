"""What stated entropies and moments fix: `I(X;Y)` once `H(X)` and `H(X|Y)` have values."""

from __future__ import annotations

from collections.abc import Sequence

from derive.symbolic.probability import polynomials as p
from derive.symbolic.probability.normal import Normaliser
from derive.terms import build as b
from derive.terms.probability import TOTAL, Unmodelled, free_values, is_lifted
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import substitute

Solved = list[tuple[Term, p.Polynomial]]  # totals, each in terms of those after it and the stated values


def fixed_by(facts: Sequence[tuple[Term, Term]], terms: Sequence[Term], model: Model) -> list[Term]:
    """The terms as arithmetic on the values, which stay as written since they may have been rounded."""
    normal = Normaliser(model)
    solved: Solved = []
    values = {b.sym(rf"\mathrm{{stated}}_{{{place}}}"): value for place, (_, value) in enumerate(facts)}
    for (quantity, _), name in zip(facts, values, strict=True):
        if found := _isolated(_reduced(normal(b.sub(quantity, name)), solved)):
            solved.append(found)

    def fixed(term: Term) -> Term:
        if not is_lifted(term):
            return term
        plain = p.term_of(_reduced(normal(term), solved))
        if not is_lifted(plain):
            return substitute(plain, values)
        if term.op.startswith("probability."):
            raise Unmodelled("the stated values leave a quantity open")
        return term.with_args(tuple(map(fixed, term.args)))

    return list(map(fixed, terms))


def _reduced(polynomial: p.Polynomial, solved: Solved) -> p.Polynomial:
    for total, value in solved:
        parts = []
        for key, number in polynomial.items():
            rest = {tuple(factor for factor in key if factor[0] is not total or factor[1] < 0): number}
            parts.append(p.times(rest, p.raised(value, max(dict(key).get(total, 0), 0))))
        polynomial = p.plus(*parts)
    return polynomial


def _isolated(zero: p.Polynomial) -> tuple[Term, p.Polynomial] | None:
    """A total that stands alone in one term of the equation, and what it then equals."""
    for key, number in zero.items():
        lifted = [factor for factor in key if is_lifted(factor[0])]
        if len(lifted) != 1 or lifted[0][1] != 1 or (total := lifted[0][0]).op != TOTAL or free_values(total):
            continue
        rest = {other: weight for other, weight in zero.items() if other != key}
        if all(total not in dict(other) for other in rest):
            scale = {tuple(factor for factor in key if factor not in lifted): -number}
            return total, p.times(rest, p.raised(scale, -1))
    return None
