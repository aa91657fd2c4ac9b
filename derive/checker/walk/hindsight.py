"""Faults that show only later: once the chain is whole, or once the proof has ended."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.walk.links import Checked, link_of
from derive.checker.walk.progress import Progress
from derive.engines.findings import Fails
from derive.engines.repairs.search import find_repairs
from derive.policy.evidence import Setting
from derive.policy.judge import Judgement, examine, explained, judge, unknown
from derive.reading.readings import Link
from derive.terms.walk import contains
from derive.terms.work import meter

FOLLOWS_A_FAULT = unknown(
    "follows-a-fault", "the member before it is the faulty one; the chain is right again here"
)


def find_sandwiches(progress: Progress) -> None:
    """In `a = b = c` with `a` equal to `c`, the fault is in `b`."""
    failing = {position: checked for position, checked in progress.checked.items() if _fails(checked)}
    for position, first in failing.items():
        second = failing.get(position + 1)
        if not (second and first.sides and second.sides) or first.judgement is FOLLOWS_A_FAULT:
            continue
        around = link_of(progress.memory, first.sides[0], "=", second.sides[1], progress.case, progress.base)
        if not examine(replace(around, equations=()), first_only=True).holds:
            continue
        if not first.judgement.verdict.refutes and first.link:
            first.judgement = _between_equals(first.link, progress.setting) or first.judgement
        if first.judgement.verdict.refutes:
            second.judgement = FOLLOWS_A_FAULT


def _between_equals(link: Link, setting: Setting) -> Judgement | None:
    outcome = examine(link, patiently=True)
    if not (outcome.reading and isinstance(outcome.finding, Fails)) or meter().cut_short:
        return None
    claim = outcome.reading.claim
    repairs = find_repairs(claim)
    # A cited fact may have been put in and taken out again.
    if (setting.leans and not repairs) or contains(claim.left, "call") or contains(claim.right, "call"):
        return None
    return explained(outcome.finding, outcome.reading, "the members on either side of it are equal", repairs)


def _fails(checked: Checked) -> bool:
    failing = checked.judgement.verdict.refutes or checked.judgement.code == "not-an-identity"
    return failing and checked.link is not None and checked.link.sign in "=≈"


def compare_with_theorem(progress: Progress) -> None:
    """A proof whose last step holds, and that ends one small edit from its theorem, refutes it."""
    memory, last = progress.memory, progress.sides[-1]
    if memory.in_theorem:
        if (stated := progress.defined.get(0)) and stated in memory.goals:
            memory.claimed[stated.head] = progress.checked[0]
        return
    claimed = memory.claimed.get(memory.opening) if memory.opening else None
    ending = progress.checked.get(len(progress.chain.signs) - 1)
    if not (
        claimed and claimed.sides and last and last.term and ending and ending.judgement.verdict.confirms
    ):
        return
    link = replace(link_of(memory, last, "=", claimed.sides[1], progress.case, None), equations=())
    judgement = judge(link, examine(link), Setting(leans=True))
    if judgement.verdict.refutes and judgement.repairs and judgement.repairs[0].side:
        message = f"the proof ends otherwise, on line {memory.line(ending.mark.span)}: {judgement.message}"
        claimed.judgement, claimed.link = replace(judgement, message=message), link
