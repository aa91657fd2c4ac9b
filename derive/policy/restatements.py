"""A second formula for a name: when it is meant as the first in another form, and not as a variant of it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from derive.engines.findings import Repair
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import written_parts
from derive.engines.repairs.smallness import changed_weight, kept_weight
from derive.policy.evidence import accounted_for, is_opaque, quantities
from derive.policy.inquiry import Inquiry, Outcome
from derive.policy.misses import letters
from derive.reading.facts import Topic
from derive.reading.stance import Stance
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import contains, subterms, unnamed

# One model grows into another by a term or a function, and not by these.
_SLIPS = ("sign", "number", "exponent", "factor", "ratio", "symbol", "part", "order", "transpose", "bracket")
_OTHERWISE = Stance.NEW | Stance.ASSUMED | Stance.CONDITIONAL | Stance.EXPLAINS | Stance.FOREIGN
_LED = Stance.DERIVED | Stance.SUBSTITUTED
LEAST_KEPT = 2  # of the new formula, by its edit


def wrong_restatement(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    if not link.meanings or link.sign != "=" or _OTHERWISE in link or link.may_be_equation or link.is_update:
        return None
    if link.left.op == "sym" and link.meanings[0].head is not link.left:
        return None  # one member of a family, such as the last, may have a formula of its own
    reading = accounted_for(inquiry)
    if reading is None or any(found.solved for found in inquiry.used):
        return None
    left, right = quantities(reading.claim)
    if not right or left != right:
        return None
    repairs = find_repairs(reading.claim)
    if repairs and _rearranges(reading.claim, repairs[0], is_led=_LED in link):
        return replace(inquiry.own, repairs=repairs)
    # With no edit to bear it out, the words must say that it is worked out from what we have read.
    is_closed = not is_opaque(reading.claim) and not link.facts.remarks(left) & {
        Topic.UNREAD,
        Topic.UNDECIDED,
    }
    is_plain = not any(part.shape or part.op == "sum" for part in written_parts(reading.claim.right))
    said = Stance.REWRITTEN | Stance.SUBSTITUTED in link and Stance.SOLE in link
    return replace(inquiry.own, repairs=repairs) if said and is_closed and is_plain else None


def _rearranges(claim: Claim, repair: Repair, *, is_led: bool) -> bool:
    """Whether one edit makes it another form of the definition. A variant is one edit from a mere copy."""
    old = unnamed(claim.left)
    is_slight = kept_weight(claim.right, repair) >= max(LEAST_KEPT, changed_weight(repair))
    # Unless words lead to it, it is not enough that a name is spelt out.
    count = letters if is_led else _symbols_in_full
    is_reworked = count(repair.mended) != count(old) and not contains(old, "cases")
    # A whole factor too many is more often the start of the next row than a slip.
    is_extra = repair.kind == "factor" and bool(letters(repair.old) - letters(repair.new))
    return not is_extra and bool(repair.side) and repair.kind in _SLIPS and is_slight and is_reworked


def _symbols_in_full(term: Term) -> Counter[Term]:
    """How often each would be written, with every definition put in."""
    counts: dict[Term, Counter[Term]] = {}
    for part in sorted(subterms(term), key=lambda part: part.depth):
        inside = (counts[arg] for arg in part.args[part.op == "named" :])
        counts[part] = Counter([part]) if part.op == "sym" else sum(inside, Counter())
    return counts[term]
