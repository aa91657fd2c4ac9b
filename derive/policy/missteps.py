"""Evidence against a step of an argument: one small edit makes it follow."""

from __future__ import annotations

from dataclasses import replace

from derive.engines.budget import BRIEF_REPAIR_STEPS
from derive.engines.decide import decide
from derive.engines.findings import Fails
from derive.engines.repairs.arguments import slip_in_step
from derive.engines.repairs.search import find_repairs
from derive.policy.arguments import Argument
from derive.policy.inquiry import Inquiry, Outcome
from derive.policy.intent import has_signs_in_mind, is_a_slip
from derive.policy.misses import Miss
from derive.reading.definitions import is_value
from derive.reading.prose import cues
from derive.reading.stance import Stance
from derive.terms.decimals import figure
from derive.terms.walk import contains, unnamed


def slip_in_argument(inquiry: Inquiry) -> Outcome | None:
    """A step that the text draws from what it has said, and that follows from that after one edit."""
    link = inquiry.link
    supposed = Stance.ASSUMED | Stance.INTRODUCED | Stance.ASKED | Stance.UNREAD_CONDITION in link
    answers = link.is_fresh and Stance.DISPLAYED in link and Stance.NEW not in link
    drawn = answers or Stance.DERIVED | Stance.CITING | Stance.GOAL in link
    led = not link.is_first or (drawn and not supposed)
    if not led or link.is_update or link.arrow or Stance.APPROXIMATE | Stance.ALTERNATIVE in link:
        return None
    if cues.ends_with("quantifier", link.words.rpartition(cues.FORMULA)[0]):  # "for any 0 ≤ n ≤ k - 1"
        return None
    if link.sign != "=" and link.left.op in ("sym", "abs") and link.is_numeric:
        return None  # it may be one case of several
    likeliest = [argument for argument in inquiry.arguments if argument.may_show_a_slip and argument.is_tied][
        -1:
    ]
    searches = (_slip_in_a_coefficient, _slip_in_an_equation)
    return next(filter(None, (search(inquiry, one) for one in likeliest for search in searches)), None)


def _slip_in_a_coefficient(inquiry: Inquiry, argument: Argument) -> Outcome | None:
    link, reading = inquiry.link, argument.reading
    if reading.claim.left.shape or (link.sign == "=" and not argument.premises):
        return None
    slip = slip_in_step(reading.claim, tuple(argument.premises))
    if slip is None or not link.facts.is_reliable(*(d for d in reading.resolved.used if is_value(d))):
        return None
    # The other half of a squeeze, or the next equation of a system, differs from its sibling by little.
    sides = [side for one in slip.hypotheses for side in argument.premises[one].term.args if not figure(side)]
    has_sibling = link.is_first and len(slip.hypotheses) == 1 and (link.left in sides or link.right in sides)
    may_be_meant = slip.repair.kind == "direction" or Stance.DERIVED not in link
    if has_sibling and (may_be_meant or (link.sign == "=" and link.left in sides)):
        return None
    if slip.repair.kind == "direction" and link.is_numeric:
        return None  # showing both `x ≥ 0` and `x ≤ 0` is a way to show that x is 0
    compared = {unnamed(reading.claim.left), unnamed(reading.claim.right)}
    opposed = any(set(map(unnamed, one.term.args)) == compared for one in slip.hypotheses)
    if slip.repair.kind == "direction" and opposed:
        return None  # an event and its complement, or the two cases of a proof
    if has_signs_in_mind(link, slip.repair) and not slip.hypotheses:
        return None
    conditional = replace(reading, claim=slip.claim)
    if link.sign == "=" and not (slip.hypotheses and _solves(Miss(inquiry, conditional, slip.repair))):
        return None
    return Outcome(slip.fails, conditional, (slip.repair,), mechanical=True)


def _solves(miss: Miss) -> bool:
    """A short answer is near many others, unless the text says that it solves the equations before it."""
    led = Stance.DERIVED in miss.link or miss.repair.kind == "sign"
    return led and miss.is_mechanical and miss.kept > 1


def _slip_in_an_equation(inquiry: Inquiry, argument: Argument) -> Outcome | None:
    """The search that an identity gets, at points that meet the equations."""
    link = inquiry.link
    claim = argument.reading.claim
    is_searched = argument.premises and not claim.left.shape and not contains(claim.right, "sum")
    for chosen in argument.systems() if link.sign == "=" and not is_searched else ():
        reading = replace(argument.reading, claim=argument.under(chosen))
        siblings = any(link.left in argument.premises[one].term.args for one in chosen)
        if siblings or any(reading.claim == other.claim for other in inquiry.plausible):
            continue
        repairs = find_repairs(reading.claim, BRIEF_REPAIR_STEPS)
        miss = Miss(inquiry, reading, repairs[0]) if repairs and repairs[0].side else None
        if miss and (
            _solves(miss) if link.is_fresh else miss.repair.small and miss.is_mechanical and is_a_slip(miss)
        ):
            fails = decide(reading.claim)
            return Outcome(fails, reading, repairs, mechanical=True) if isinstance(fails, Fails) else None
    return None
