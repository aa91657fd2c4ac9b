"""Which repair to show, and what speaks for it besides that it makes the link true."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.chains import Checked
from derive.checker.results import Support
from derive.engines.findings import Repair
from derive.engines.repairs.plainest import is_clumsy, keystrokes, plainest
from derive.engines.repairs.sites import unsigned
from derive.engines.repairs.smallness import changed_weight
from derive.policy.judge import spare_work
from derive.reading.links import Link
from derive.terms.build import CONDITIONS
from derive.terms.claims import Claim
from derive.terms.decimals import figure
from derive.terms.printer import latex
from derive.terms.printer_algebra import as_shown
from derive.terms.term import Term
from derive.terms.walk import subterms

# An edit to more symbols or digits than this mends no slip of the pen, unless the rest of its side is long.
MAX_CHANGED = 2


def with_support(checked: Checked, previous: Checked | None) -> tuple[Checked, Support]:
    """With the repair that an author would write in place of those that were found first."""
    link, judgement = checked.link, checked.judgement
    if not (judgement.repairs and judgement.reading):
        return checked, Support.SETTLED  # a doubled sign, if it has an edit at all
    claim, best = judgement.reading.claim, [judgement.repairs[0]]
    if best[0].kind == "direction":
        return checked, Support.DOUBTFUL  # many a slip in a side turns a bound round, too
    if judgement.reading.resolved.terms[0].op in CONDITIONS:  # it is worked out from the equation before
        return checked, Support.HINT if _is_question(link, best[0].side) else Support.SETTLED
    support = Support.DOUBTFUL
    with spare_work():
        best = plainest(claim, 1, judgement.repairs) or plainest(claim, 0, judgement.repairs) or best
        if len(best) == 1 and _mends_a_slip(link, claim, best[0]):
            support = Support.SETTLED if _is_settled(checked, previous, best[0]) else Support.IF_ATTESTED
    checked = replace(checked, judgement=replace(judgement, repairs=tuple(best)))
    return checked, Support.HINT if _is_question(link, best[0].side) else support


def premises(checked: Checked) -> tuple[int, ...]:
    """The lines of the formulas that may hold the slip as well as the link may."""
    link, reading = checked.link, checked.judgement.reading
    if not (reading and checked.judgement.repairs):
        return ()
    # What the passage at hand defines is part of the question, for a link that works something out from it.
    works_out = link.has_derivative or link.is_numeric
    lines = {
        found.line for found in reading.resolved.used if not (works_out and found.order in link.facts.at_hand)
    }
    lines |= {reading.follows.line} if reading.follows and not works_out else set()
    return tuple(sorted(lines - {0}))


def _is_question(link: Link, side: int) -> bool:
    """Whether that side is what was asked: the left of `d/dx x^3 = 2x`, or the right of `8 = 5 - 3`."""
    if _is_result(link.left):
        return bool(side) and not _is_result(link.right)
    return link.is_first and not side


def _is_result(term: Term) -> bool:
    term = unsigned(term)
    return bool(figure(term)) or (term.op == "div" and all(unsigned(part).op == "num" for part in term.args))


def _mends_a_slip(link: Link, claim: Claim, repair: Repair) -> bool:
    """Whether it is small, and leaves a step that an author would write: not `x/x`, nor `a = b = b`."""
    beside = (link.left, link.later) if repair.side else (link.earlier, link.right)
    is_copy = latex(repair.mended) in (latex(member) for member in beside if member)
    is_small = repair.small or changed_weight(repair) <= MAX_CHANGED
    return is_small and not is_copy and not is_clumsy(claim, repair)


def _is_settled(checked: Checked, previous: Checked | None, repair: Repair) -> bool:
    """Whether the member before the edited one is to be trusted, with no word from those after it."""
    link, reading = checked.link, checked.judgement.reading
    assert reading
    if not repair.side or (repair.kind == "transpose" and reading.resolved.guessed):
        return False  # shapes are guessed from the very transposes, and a matrix may be its own
    if _letters(as_shown(repair.new)) - _letters(repair.old, link.left, link.right):
        return False  # only a definition speaks of that symbol, and the author may have renamed it
    before = previous.judgement if previous and previous.link.right is link.left else None
    if before and before.verdict.confirms:
        return True  # two members agree against one
    size = keystrokes(reading.claim, repair)
    if size > MAX_CHANGED or (not link.is_first and (link.after_fault or (before and before.faulty))):
        return False
    # No smaller slip on the left may do. Of two of a size, the one in what was worked out is the likelier.
    least = size + (not (link.is_first or _is_result(link.right)))
    rivals = plainest(reading.claim, 0, checked.judgement.repairs) if least > 1 else []
    return all(keystrokes(reading.claim, rival) >= least for rival in rivals)


def _letters(*terms: Term) -> set[str]:
    """The names of their symbols, without the sizes that were never written."""
    return {part.name for part in subterms(*terms) if part.op == "sym"}
