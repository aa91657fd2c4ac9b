"""The rules for a step from hypotheses. The solver must find no exception, and the numbers none either."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from derive.evaluate.compare import compare
from derive.evaluate.outcomes import Differs
from derive.kernel.certificates import Proof
from derive.kernel.seal import SEAL
from derive.terms import build as b
from derive.terms.claims import Claim, Hypothesis
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute
from derive.terms.work import Exhausted, share

if TYPE_CHECKING:
    from derive.symbolic.entailment import Known

# Points that meet several hypotheses can be scarce, and the search for them ends after this much work.
SAMPLING_STEPS = 3_000


class Entailed(NamedTuple):
    proof: Proof  # of the claim under the hypotheses
    hypotheses: tuple[Hypothesis, ...]
    lemmas: tuple[str, ...]


def assuming(claim: Claim, hypotheses: Sequence[Hypothesis]) -> Claim:
    conditions = tuple(dict.fromkeys((*claim.assumptions.conditions, *(one.term for one in hypotheses))))
    return replace(claim, assumptions=replace(claim.assumptions, conditions=conditions))


def entailed(claim: Claim, hypotheses: Sequence[Hypothesis]) -> Entailed | None:
    used = _reasons(claim, hypotheses)
    return None if used is None else _sealed(claim, used, "real arithmetic")


def by_induction(claim: Claim, index: Term, first: Term, hypotheses: Sequence[Hypothesis]) -> Entailed | None:
    """For an index from `first` on. The hypotheses that speak of it hold at each of its values."""

    def at(value: Term) -> Claim:
        left, right = (substitute(side, {index: value}) for side in (claim.left, claim.right))
        return replace(claim, left=left, right=right)

    if any(index.name in free_names(term) for term in claim.assumptions.conditions):
        return None
    so_far = Hypothesis(b.compare(claim.left, claim.sign, claim.right))
    onward = replace(
        at(b.add(index, b.ONE)), assumptions=claim.assumptions.supposing(b.compare(index, "≥", first))
    )
    step = _reasons(onward, [so_far, *hypotheses])
    if step is None:
        return None
    starts = {Hypothesis(substitute(h.term, {index: b.ZERO}), h.indices): h for h in hypotheses}
    base = _reasons(at(first), list(starts))
    if base is None:
        return None
    base = [replace(one, source=starts.get(one.source, one.source)) for one in base]  # type: ignore[arg-type]
    return _sealed(claim, [one for one in (*step, *base) if one.source is not so_far], "induction")


def _reasons(claim: Claim, hypotheses: Sequence[Hypothesis]) -> list[Known] | None:
    from derive.symbolic.arithmetic import Solver
    from derive.symbolic.entailment import known_from, reasons
    from derive.symbolic.prove import safely

    goal = b.compare(claim.left, claim.sign, claim.right)
    return safely(lambda: reasons(goal, known_from(hypotheses), claim.assumptions, Solver()))


def _sealed(claim: Claim, used: Sequence[Known], method: str) -> Entailed | None:
    from derive.symbolic.lemmas import Lemma

    hypotheses = tuple(dict.fromkeys(one.source for one in used if isinstance(one.source, Hypothesis)))
    lemmas = {one.term: one.source.name for one in used if isinstance(one.source, Lemma)}
    conditional = assuming(claim, hypotheses)
    # Each lemma is tried by itself too, so that a wrong row cannot hide behind scarce points.
    instances = (Claim(term, "=", b.ONE, replace(claim.assumptions, conditions=())) for term in lemmas)
    if any(map(_fails, (*instances, conditional))):
        return None
    return Entailed(
        Proof(conditional, method, SEAL), hypotheses, tuple(filter(None, dict.fromkeys(lemmas.values())))
    )


def _fails(claim: Claim) -> bool:
    with suppress(Exhausted), share(SAMPLING_STEPS):
        return isinstance(compare(claim, thorough=False), Differs)
    return False
