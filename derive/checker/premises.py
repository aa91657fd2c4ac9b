"""What the links of a chain leave for later lines to be argued from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.checker.learning import Judged
from derive.policy.verdicts import Verdict
from derive.reading.definitions import is_closed
from derive.reading.facts import Extent, Said
from derive.reading.generality import Reach, premise_of
from derive.reading.links import Link
from derive.reading.stance import Stance
from derive.terms import build as b
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms

_NOT_STATED = Stance.ASKED | Stance.ALTERNATIVE | Stance.APPROXIMATE | Stance.VARIED
_NEW_MEANINGS = ("definition", "redefinition", "restated")
_MISREAD = ("follows-a-fault", "unknown-command", "up-to-a-constant", "other-arithmetic", "unclear-left-side")


def premises_of(chain: Sequence[Judged], label: str, reach: Reach) -> Iterator[Said]:
    """Each link that the definitions alone do not give, and then what the whole says of its two ends."""
    for link, judgement in chain:
        # A row that only rewrites the one above it, and was not confirmed, may be a slip.
        rewrites = free_names(link.left) == free_names(link.right)
        if link.is_first or not (judgement.verdict.confirms or rewrites):
            yield from _premise([(link, judgement)], label if len(chain) == 1 else "", reach)
    if len(chain) > 1:
        yield from _premise(chain, label, reach)


def _premise(chain: Sequence[Judged], label: str, reach: Reach) -> Iterator[Said]:
    first, last = chain[0][0], chain[-1][0]
    signs = {link.sign for link, _ in chain} - {"="} or {"="}
    if not (signs <= {"<", "≤"} or signs <= {">", "≥"} or signs == {"="}):
        return
    if any(link.is_unread or _NOT_STATED in link or judged.faulty for link, judged in chain):
        return
    term = b.compare(first.left, min(signs), last.right)
    if is_closed(term) or any(judged.code in _MISREAD for _, judged in chain):
        return
    if chain[0][1].code == "update" and not _is_fixed_point(first):
        return
    used = (one for _, judged in chain for one in judged.argument)
    inherited = {new.name for one in used for new in one.values.values() if new in one.premise.general}
    widened = replace(reach, for_all=reach.for_all | first.quantified | inherited)
    stated = premise_of(first.facts, term, widened, at_any_index=Stance.HYPOTHESIS not in first)
    general, is_identity = stated.general, False
    if signs == {"="}:
        # A definition is put in where it applies. `g_t = g` also speaks of the other members of its family.
        defines = chain[0][1].code in _NEW_MEANINGS and not any(
            s.name not in free_names(last.right) for s in general
        )
        defines = defines and not operators(first.left)
        known = (judged.verdict.confirms and judged.code != "follows" for _, judged in chain[defines:])
        if (is_identity := all(known)) and (defines or not _joins_two_steps(term, chain)):
            return
    is_settled = all(judged.verdict is not Verdict.UNKNOWN or _is_assumed(link) for link, judged in chain)
    is_settled = is_settled and all(one.premise.is_settled for _, judged in chain for one in judged.argument)
    proved_by = first.facts.place.block_end if Stance.GOAL in first and not is_settled else 0
    premise = replace(
        stated, label=label, is_settled=is_settled, proved_by=proved_by, is_identity=is_identity
    )
    conditional = Stance.CONDITIONAL in first and Stance.ASSUMED not in first
    yield Said(premise, Extent.SENTENCE if conditional else Extent.BLOCK)


def _joins_two_steps(term: Term, chain: Sequence[Judged]) -> bool:
    """An identity that a recurrence gives between two members of a family. Summed, it may telescope."""
    used = (found for _, judged in chain if judged.reading for found in judged.reading.resolved.used)
    families = {found.head.name for found in used if found.parameters and found.head.op == "sym"}
    members = Counter(part.name for part in subterms(term) if part.op == "sym" and part.name in families)
    return any(count > 1 for count in members.values())


def _is_fixed_point(link: Link) -> bool:
    """As against an assignment, whose name has no mark."""
    is_marked = link.left.op == "sym" and link.left.name != link.left.name.letter and not link.left.args
    return link.sign == "=" and (is_marked or Stance.TO_SOLVE in link) and link.right.op == "call"


def _is_assumed(link: Link) -> bool:
    return link.is_first and Stance.ASSUMED in link
