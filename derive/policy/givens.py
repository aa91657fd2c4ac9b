"""When a link claims nothing: the text defines, supplies or supposes it."""

from __future__ import annotations

from derive.engines.findings import Fails
from derive.evaluate.numbers import is_closed as has_value
from derive.policy.doubts import unrelated_symbols
from derive.policy.inquiry import Inquiry
from derive.reading.definitions import is_closed, is_value, is_zero
from derive.reading.definitions import meanings as meanings_of
from derive.reading.heads import is_function_of_new_name, is_name
from derive.reading.links import DEFINING, UNREAD
from derive.reading.stance import Stance
from derive.reading.written.builtins import own_version
from derive.reading.written.opaque import is_undefined_name
from derive.terms.decimals import figure
from derive.terms.fold import folded
from derive.terms.names import Name
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names

_BOTH_EVENTS = r"# \cap #"
_WORKED_OUT = ("diff", "prime", "integral", "antiderivative", "limit", "argmax", "argmin")


def is_demanded(inquiry: Inquiry) -> bool:
    return inquiry.link.sign == "!=" and not inquiry.link.arrow


def assigns(inquiry: Inquiry) -> bool:
    link = inquiry.link
    recurs = link.left.op == "sym" and link.left.name in free_names(link.right)
    return not (link.is_unread or link.arrow) and (link.sign == "←" or (link.sign == ":=" and recurs))


def defines_by_its_sign(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return link.sign in DEFINING and not (link.is_unread or link.arrow)


def only_repeats(inquiry: Inquiry) -> bool:
    """With another meaning of the name to hold it to, a repeated formula is checked first."""
    link = inquiry.link
    return bool(link.repeats) and (link.repeats == link.meanings or is_closed(link.right))


def defines_the_unread(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if link.arrow or not link.is_unread or any(side.is_unreadable for side in link.sides):
        return False
    if not link.sides:
        return link.right is not UNREAD and link.sign == "=" and Stance.NAMED in link
    problem = link.sides[1].problem
    lists = problem is not None and problem.code == "listing"
    named = link.is_first and link.sign == "=" and is_name(link.facts.sure, link.left)
    if link.is_first and link.sign == "=" and is_undefined_name(link.sides[0].node):
        return True
    return link.sign in DEFINING or (named and (lists or not meanings_of(link.facts.sure, link.left)))


def is_plain_definition(inquiry: Inquiry) -> bool:
    link = inquiry.link
    unrolls = (
        link.is_term_of_a_recurrence and Stance.REWRITTEN | Stance.DERIVED in link and Stance.NEW not in link
    )
    return link.is_fresh and not unrolls and not _is_about_known_things(inquiry)


def _is_about_known_things(inquiry: Inquiry) -> bool:
    """Whether the facts fix a probability, moment or entropy, or both sides take those of the same things."""
    link = inquiry.link
    if (
        link.left.op == "call"
        and Name(link.left.name).superscript == "-1"
        and is_closed(Term("row", link.left.args))
    ):
        return True  # a function fixes its inverse
    kinds = {found.kind for _, found in operators(link.left)}
    if not kinds or Stance.INTRODUCED | Stance.ASSUMED | Stance.EXPLAINS in link:
        return False
    own = free_names(link.left)
    if (
        own
        and own <= link.quantified
        and all(Name(name).is_capital for name in own)
        and Stance.NEW not in link
    ):
        return True  # what is said of all events or all variables is a law
    if not link.is_tied:
        return False
    reading = inquiry.own.reading
    laws = reading.claim.assumptions.laws if reading else ()
    distributed = {
        name for law in laws if law.op == "probability.follows" for name in free_names(law.args[0])
    }
    described = {name for law in laws if law.op != "probability.fact" for name in free_names(law)}
    written_out = "mass" not in kinds and all(part.op == "call" and part.args[1:] for part in link.left.args)
    # A product of masses is how a model factors, while a sum or a quotient of them is a calculation.
    calculates = kinds != {"mass"} or contains(link.right, "div", "sum", "integral")
    calculates |= Stance.DERIVED in link and any(part.name == _BOTH_EVENTS for part in link.left.args)
    same = calculates and bool(operators(link.right)) and own == free_names(link.right)
    concluded = (
        kinds != {"mass"}
        and Stance.DERIVED in link
        and figure(link.right) is not None
        and link.is_first
        and not link.later
        and bool(own & described or link.facts.remarks(own, general=False))
    )
    return same or concluded or (written_out and bool(link.left.args)) or (bool(own) and own <= distributed)


def is_new_value(inquiry: Inquiry) -> bool:
    """A second plain number for a name, unless it may be the worked-out value of the first."""
    link = inquiry.link
    old = link.meanings[0] if link.meanings else None
    if not (old and is_value(old) and old.head is link.left and is_closed(link.right)):
        return False
    if link.solves and not link.facts.in_scope(old):
        return False  # it answers the equation before it
    worked_out = folded(old.body).op != "num" or (not figure(old.body) and link.right.op == "num")
    return not worked_out or old.paragraph_end < link.facts.place.number


def redefines_a_known_function(inquiry: Inquiry) -> bool:
    link = inquiry.link
    own = own_version(link.left) if link.is_first and link.sign == "=" and not link.arrow else None
    return own is not None and own.args[0].op == "sym" and Stance.NEW in link


def is_new_meaning(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if not link.meanings:
        return False
    old = link.meanings[0]
    current = link.facts.in_scope(old)
    if link.is_instance:
        return not current and Stance.DERIVED not in link
    next_branch = old.doubtful and Stance.CONDITIONAL in link
    if Stance.NEW | Stance.EXPLAINS in link or is_value(old):
        return True
    return Stance.DERIVED not in link and (not current or next_branch or bool(unrelated_symbols(inquiry)))


def is_to_solve(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if link.is_plain_arithmetic or link.arrow:
        return False
    opening = link.opening or link.left
    slope = contains(opening, "diff", "prime") or (
        opening.op in ("sym", "call") and Name(opening.name).primes > 0
    )
    set_to_zero = (
        slope and link.sign == "=" and is_zero(link.right) and not link.later and Stance.ASSERTED not in link
    )
    concluded = link.is_first and Stance.DERIVED in link and Stance.STATIONARY not in link
    return link.may_be_equation or (set_to_zero and not concluded)


def is_in_step(inquiry: Inquiry) -> bool:
    link = inquiry.link
    worked_out = link.is_first and contains(link.left, "diff", "prime") and link.later
    return Stance.IN_STEP in link and not link.arrow and not worked_out and (link.is_first or not link.later)


def is_assumption(inquiry: Inquiry) -> bool:
    link = inquiry.link
    cued = Stance.INTRODUCED in link or (Stance.ASSUMED in link and Stance.DERIVED not in link)
    return cued and link.is_first and not link.arrow and not link.is_plain_arithmetic


def supplies_a_value(inquiry: Inquiry) -> bool:
    """A number for something that the facts do not fix."""
    link, reading = inquiry.link, inquiry.own.reading
    if link.sign not in ("=", "≈") or link.arrow or not is_closed(link.right) or is_closed(link.left):
        return False
    if link.is_fresh:
        return False  # a fresh name is defined, or else the facts fix it
    fixed = reading and has_value(reading.claim.left) and not any(d.doubtful or d.shown for d in inquiry.used)
    if link.meanings and not link.is_instance:
        return not fixed
    stated = link.after_given or (link.is_first and Stance.DERIVED | Stance.ASSERTED not in link)
    worked_out = contains(link.left, *_WORKED_OUT) or operators(link.left) or link.is_instance
    return stated and not fixed and not worked_out and isinstance(inquiry.own.finding, Fails)


def defines_through_a_function(inquiry: Inquiry) -> bool:
    link = inquiry.link
    opens = (link.is_first or link.after_given) and link.sign == "=" and not link.arrow
    return opens and is_function_of_new_name(link.facts.sure, link.left, link.right)
