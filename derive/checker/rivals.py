"""Whether a repair is the only one that the author can have meant."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import islice

from derive.checker.chains import Checked
from derive.engines.decide import holds_numerically
from derive.engines.findings import Repair
from derive.engines.repairs.candidates import counting_names, edits_of, mentions, tied_names
from derive.engines.repairs.plainest import is_clumsy, plainest_on_the_right, tidied
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import unsigned, written_parts
from derive.engines.repairs.smallness import changed_weight
from derive.evaluate.numbers import is_closed
from derive.policy.inquiry import holds
from derive.policy.judge import spare_work
from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.terms.build import CONDITIONS
from derive.terms.claims import Claim
from derive.terms.decimals import figure
from derive.terms.printer_algebra import as_shown
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols

# A result with more wrong digits than this was more likely computed from other working than is shown.
MAX_WRONG_DIGITS = 2
# Changes to one digit that are tried as rivals of a repair to a number.
MAX_RIVALS = 24
# Symbols and digits that an edit may take from definitions.
MAX_BORROWED = 2


def with_plainest_repair(checked: Checked) -> tuple[Checked, bool]:
    """With the repair that an author would write, and whether that was chosen beyond doubt."""
    link, repairs, reading = checked.link, checked.judgement.repairs, checked.judgement.reading
    if (
        not (repairs and reading)
        or repairs[0].kind == "direction"
        or reading.resolved.terms[0].op in CONDITIONS
    ):
        return checked, True
    claim, first, is_sure = reading.claim, repairs[0], True
    with spare_work():
        if (first.small or first.kind == "number") and tidied(claim, first).mended is link.later:
            return checked, True  # the next step works it out
        if not first.side and link.is_first and not _is_result(link.left):
            repairs, is_sure = (*plainest_on_the_right(claim)[:1], *repairs), False
        elif first.side and is_clumsy(claim, first) and (plainest := plainest_on_the_right(claim)):
            repairs = (*plainest, *(other for other in repairs[1:] if not other.side))
            is_sure = _is_result(link.right) or not is_closed(claim.right)  # any of its numbers might do
        elif first.side and first.kind == "symbol" and claim.right.op == "add":
            plainest = plainest_on_the_right(claim, ("symbol",))
            repairs = (*plainest, *repairs[1:]) if len(plainest) == 1 else repairs
        repairs = (tidied(claim, repairs[0]), *repairs[1:])
        checked = replace(checked, judgement=replace(checked.judgement, repairs=repairs))
        return checked, is_sure and not is_clumsy(claim, repairs[0])
    return checked, False


def is_only_repair(checked: Checked, previous: Checked | None) -> bool:
    """Whether the first repair has no rival, and changes what was worked out and not what was asked."""
    link, repairs, reading = checked.link, checked.judgement.repairs, checked.judgement.reading
    if not (repairs and reading):
        return True  # a doubled sign
    repair = repairs[0]
    if repair.kind == "direction":
        return False  # many a slip in a side turns a bound round, too
    if not repair.side:
        return not link.is_first and repair.small and len(repairs) == 1
    if link.after_fault and not link.is_first:
        return False
    if repair.kind in ("number", "ratio", "sign") and _is_result(link.right) and _is_result(repair.mended):
        return repair.small or changed_weight(repair) <= MAX_WRONG_DIGITS
    if any(other.side for other in repairs[1:]) or _is_result(link.left):
        return False  # in `12 = 3 × 5`, the right side is the question
    leads = previous is not None and previous.link.right is link.left and previous.judgement.verdict.confirms
    with spare_work():
        return not _may_be_luck(repair, link, reading) and (
            link.is_first or leads or _clears_the_left(link, reading.claim)
        )
    return False


def edits_question(checked: Checked) -> bool:
    """Whether the repair is to what was asked: the left of `d/dx x^3 = 2x`, or the right of `8 = 5 - 3`."""
    link, repairs = checked.link, checked.judgement.repairs
    if not repairs or repairs[0].kind == "direction":
        return False
    if _is_result(link.left):
        return bool(repairs[0].side) and not _is_result(link.right)
    return link.is_first and not repairs[0].side


def _is_result(term: Term) -> bool:
    term = unsigned(term)
    return bool(figure(term)) or (term.op == "div" and all(unsigned(part).op == "num" for part in term.args))


def _may_be_luck(repair: Repair, link: Link, reading: Reading) -> bool:
    claim = reading.claim
    if unsigned(repair.old).op == "num" and repair.kind not in ("number", "sign"):
        return True  # a wrong number is not mended by squaring it
    if repair.kind in ("term", "factor", "operator") and is_closed(claim.left, claim.right):
        return True  # some term or factor closes any gap between numbers
    if (
        repair.kind in ("term", "factor", "symbol")
        and reading.resolved.used
        and changed_weight(repair) > MAX_BORROWED
    ):
        return True  # definitions offer so many parts that a large one may fit
    if repair.kind == "symbol" and not free_names(as_shown(repair.new)) <= free_names(link.both):
        return True  # the author may have renamed what a definition calls otherwise
    if repair.kind == "transpose" and not link.is_first and _turns_a_square(claim.right, repair.mended):
        return True  # the author may know it to be symmetric
    if any(found.solved for found in reading.resolved.used):
        return True  # at a solution, many different formulas are equal
    known = mentions(claim.left) | counting_names(repair.mended) | tied_names(claim.assumptions)
    if not mentions(repair.mended) <= known and reading.resolved.terms[0] is claim.left:
        return True  # it holds only because a symbol now cancels
    numbers = edits_of(claim, {1: frozenset()}, ("number",)) if repair.kind == "number" else ()
    others = {site.replaced(new) for _, site, new, _ in islice(numbers, MAX_RIVALS)} - {repair.mended}
    return any(
        holds_numerically(replace(claim, right=other)) for other in sorted(others, key=lambda t: t.digest)
    )


def _turns_a_square(old: Term, new: Term) -> bool:
    squares = {part.name for part in free_symbols(old) if len(part.shape) == 2 and len(set(part.shape)) == 1}
    before, after = (
        Counter(part.args[0].name for part in written_parts(side) if part.op == "transpose")
        for side in (old, new)
    )
    return not squares.isdisjoint(after - before)


def _clears_the_left(link: Link, claim: Claim) -> bool:
    """For a left side that was worked out too: it equals the next member, or no small edit to it would do."""
    if link.later and holds(link.alone(link.left, link.later)):
        return True
    mirrored = (
        find_repairs(replace(claim, left=claim.right, right=claim.left)) if claim.sign in "=≈" else None
    )
    return mirrored is not None and not any(repair.side and repair.small for repair in mirrored)
