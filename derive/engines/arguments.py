"""Whether a claim follows from hypotheses, and points at which it does not."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.engines.questions import question
from derive.kernel.arguments import Entailed, assuming, by_induction, entailed
from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import probability_calls
from derive.terms import build as b
from derive.terms.claims import Claim, Hypothesis
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, rewrite, substitute, subterms, unnamed
from derive.terms.work import Exhausted, metered

# One way to argue a link. An equation needs no lemma, and mostly follows at once or not at all.
ARGUMENT_STEPS, EQUATION_STEPS = 40_000, 12_000


@question
def by_hypotheses(
    claim: Claim, hypotheses: Sequence[Hypothesis], induction: tuple[Term, Term] | None = None
) -> Entailed | None:
    """An `induction` is an index and its first value. Probabilities count as unspecified functions."""
    laws, claim = Laws(claim.assumptions), without_laws(claim)
    if not _is_plain(laws, claim.left, claim.right):
        return None
    usable = [one for one in hypotheses if _is_plain(laws, one.term)]
    with suppress(Exhausted), metered(steps_for(claim)):
        found = by_induction(claim, *induction, usable) if induction else entailed(claim, usable)
        return found if found and found.proof.shows(assuming(claim, found.hypotheses)) else None
    return None


def steps_for(claim: Claim) -> int:
    return EQUATION_STEPS if claim.sign == "=" else ARGUMENT_STEPS


def without_laws(claim: Claim) -> Claim:
    return replace(claim, assumptions=replace(claim.assumptions, laws=()))


def _is_plain(laws: Laws, *terms: Term) -> bool:
    """An expectation is no function of its argument's value, so nothing may move that."""
    if any(
        variable.name.subscript
        for part in subterms(*terms)
        for variable in bound_by(part)
        if part.op == "sum"
    ):
        return False  # as in a sum over `k: Δ_k > 0`, whose range is not what was read
    moving = (part for part in subterms(*terms) if part.op in ("diff", "at", "limit", "antiderivative"))
    return not any(probability_calls([part], laws) or contains(part, "antiderivative") for part in moving)


def by_values(claim: Claim) -> Claim:
    """With each value and each gradient of an unspecified function as a free quantity.

    Some function takes any values at finitely many points, and numbers are far easier to fit to hypotheses.
    """
    terms = (claim.left, claim.right, *claim.assumptions.conditions)
    parts = list(subterms(*terms))
    bound = {variable.name for part in parts for variable in bound_by(part)}
    calls = [part for part in parts if part.op == "call"]
    summed = {call.name for call in calls if free_names(call) & bound}
    values: dict[Term, Term] = {}
    symbols: dict[Term, Term] = {}
    for part in parts:
        inner = part.args[0] if part.op == "diff" else part
        if inner.op == "call" and inner.name not in summed:
            symbol = symbols.setdefault(rewrite(part, unnamed), b.sym(latex(part), shape=part.shape))
            values[part] = b.named(part, symbol)
        elif part.op == "diff":
            values[part] = part
    domains = claim.assumptions.domains
    own = {str(new.args[1].name): domains[old.name] for old, new in values.items() if old.name in domains}
    left, right, *conditions = (substitute(term, values) for term in terms)
    assumptions = replace(claim.assumptions, conditions=tuple(conditions), laws=()).with_domains(own)
    return replace(claim, left=left, right=right, assumptions=assumptions)
