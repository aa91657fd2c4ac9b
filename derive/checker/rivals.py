"""Whether a repair is the only one that the author can have meant."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.chains import Checked
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import unsigned
from derive.engines.repairs.smallness import changed_weight
from derive.policy.inquiry import holds
from derive.policy.judge import spare_work
from derive.terms.decimals import figure

# A result with more wrong digits than this was more likely computed from other working than is shown.
MAX_WRONG_DIGITS = 2


def is_only_repair(checked: Checked, previous: Checked | None) -> bool:
    """Whether the first repair has no rival, and changes what was worked out and not what was asked."""
    link, repairs = checked.link, checked.judgement.repairs
    if not repairs:
        return True  # a doubled sign
    repair = repairs[0]
    leading = (
        previous.judgement if previous and not link.is_first and previous.link.right is link.left else None
    )
    if repair.kind == "direction":
        return False  # many a slip in a side turns a bound round, too
    if not repair.side:
        return not link.is_first and repair.small and len(repairs) == 1
    if link.after_fault and not link.is_first:
        return False
    if repair.kind == "number" and figure(link.right) and figure(repair.mended):
        return repair.small or changed_weight(repair) <= MAX_WRONG_DIGITS
    if unsigned(repair.old).op == "num" and repair.kind not in ("number", "sign"):
        return False  # a wrong number is not mended by squaring it
    if any(other.side for other in repairs[1:]) or (figure(link.left) and not figure(link.right)):
        return False  # in `12 = 3 × 5`, the right side is the question
    return link.is_first or bool(leading and leading.verdict.confirms) or _clears_the_left(checked)


def _clears_the_left(checked: Checked) -> bool:
    """For a left side that was worked out too: it equals the next member, or no small edit to it would do."""
    link, reading = checked.link, checked.judgement.reading
    with spare_work():
        if link.later and holds(link.alone(link.left, link.later)):
            return True
        if reading and (claim := reading.claim).sign in "=≈":
            mirrored = find_repairs(replace(claim, left=claim.right, right=claim.left))
            return not any(repair.side and repair.small for repair in mirrored)
    return False
