"""The rules for a step from hypotheses. The solver must find no exception, and the numbers none either."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive.evaluate.compare import compare
from derive.evaluate.outcomes import Differs
from derive.kernel.certificates import Proof
from derive.kernel.seal import SEAL
from derive.terms import build as b
from derive.terms.claims import Claim, Hypothesis
from derive.terms.domains import COUNT
from derive.terms.term import Term
from derive.terms.walk import free_names, fresh, substitute
from derive.terms.work import Exhausted, share

# Points that meet several hypotheses can be scarce, and the search for them ends after this much work.
SAMPLING_STEPS = 3_000


class Entailed(NamedTuple):
    proof: Proof  # of the claim under the hypotheses
    hypotheses: tuple[Hypothesis, ...]
    lemmas: tuple[str, ...]


def assuming(claim: Claim, hypotheses: Sequence[Hypothesis]) -> Claim:
    """A condition holds at all values of an index that its claim does not speak of."""

    def condition(one: Hypothesis) -> Term:
        free = (i for i in one.indices if i.name in free_names(claim.left) | free_names(claim.right))
        return substitute(one.term, {i: fresh(i.name, claim.left, claim.right, one.term) for i in free})

    conditions = tuple(dict.fromkeys((*claim.assumptions.conditions, *map(condition, hypotheses))))
    return replace(claim, assumptions=replace(claim.assumptions, conditions=conditions))


def entailed(claim: Claim, hypotheses: Sequence[Hypothesis]) -> Entailed | None:
    from derive.symbolic.arithmetic import Solver
    from derive.symbolic.consequences import known_from
    from derive.symbolic.entailment import reasons
    from derive.symbolic.lemmas import Lemma
    from derive.symbolic.prove import safely

    is_condition = claim.left.op in b.CONDITIONS and (claim.sign, claim.right) == ("=", b.ONE)
    goal = claim.left if is_condition else b.compare(claim.left, claim.sign, claim.right)
    if not hypotheses and _fails(claim):
        return None
    used = safely(lambda: reasons(goal, known_from(hypotheses), claim.assumptions, Solver()))
    if used is None:
        return None
    needed = tuple(dict.fromkeys(one.source for one in used if isinstance(one.source, Hypothesis)))
    lemmas = {one.term: one.source.name for one in used if isinstance(one.source, Lemma)}
    # Each lemma is tried by itself too, so that a wrong row cannot hide behind scarce points.
    instances = (Claim(term, "=", b.ONE, replace(claim.assumptions, conditions=())) for term in lemmas)
    if any(map(_fails, (*instances, conditional := assuming(claim, needed)))):
        return None
    names = tuple(filter(None, dict.fromkeys(lemmas.values())))
    return Entailed(Proof(conditional, "real arithmetic", SEAL), needed, names)


def by_induction(claim: Claim, index: Term, first: Term, hypotheses: Sequence[Hypothesis]) -> Entailed | None:
    """For an index from `first` on. The hypotheses that speak of it hold at each of its values."""

    def at(value: Term, *more: Term) -> Claim:
        left, right = (substitute(side, {index: value}) for side in (claim.left, claim.right))
        return Claim(left, claim.sign, right, onward.supposing(*more))

    # A domain or a condition on the index may break the chain from its first value.
    conditions = tuple(term for term in claim.assumptions.conditions if index.name not in free_names(term))
    onward = replace(claim.assumptions, conditions=conditions).with_domains({index.name: COUNT})
    so_far = Hypothesis(b.compare(claim.left, claim.sign, claim.right))
    step = entailed(at(b.add(index, b.ONE), b.compare(index, "≥", first)), [so_far, *hypotheses])
    starts = {replace(one, term=substitute(one.term, {index: b.ZERO})): one for one in hypotheses}
    if step is None or (base := entailed(at(first), list(starts))) is None:
        return None
    used = (*step.hypotheses, *(starts[one] for one in base.hypotheses))
    needed = tuple(one for one in dict.fromkeys(used) if one != so_far)
    return Entailed(Proof(assuming(claim, needed), "induction", SEAL), needed, step.lemmas)


def _fails(claim: Claim) -> bool:
    with suppress(Exhausted), share(SAMPLING_STEPS):
        return isinstance(compare(claim, thorough=False), Differs)
    return False
