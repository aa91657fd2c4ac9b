"""The longer conditions of the rules: why a link claims nothing, or may not mean what it seems to."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.engines.budget import OVER_LIMIT, allowance
from derive.engines.decide import decide, holds_numerically
from derive.engines.decimals import figure
from derive.engines.findings import Fails, Holds, Open
from derive.engines.numbers import is_closed as has_value
from derive.engines.numbers import listed
from derive.policy.evidence import quantities
from derive.policy.inquiry import Inquiry, holds
from derive.reading.definitions import is_closed, is_value, is_zero
from derive.reading.definitions import meanings as meanings_of
from derive.reading.facts import Topic, View
from derive.reading.heads import is_function_of_new_name, is_name
from derive.reading.links import DEFINING, UNREAD
from derive.reading.prose import cues
from derive.reading.readings import Reading, capitals_in
from derive.reading.stance import Stance
from derive.reading.written.builtins import own_version
from derive.terms.claims import Claim, Property
from derive.terms.fold import folded
from derive.terms.names import Name
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

_SPAN_OF_NUMBERS = re.compile(r"([0-9]{1,9})[-\u2013]([0-9]{1,9})")
_REAL_ONLY = ("abs", "norm", "inner", "ln", "log", "sqrt", "transpose", "max", "min")
_UNEXPLAINED_BY_DOMAINS = ("sign", "number", "exponent", "index", "limit", "ratio")
_WORKED_OUT = ("diff", "prime", "integral", "antiderivative", "limit")


# Sides that were not read


def defines_the_unread(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if link.arrow or not link.is_unread or any(side.is_unreadable for side in link.sides):
        return False
    if not link.sides:
        return link.right is not UNREAD and link.sign == "=" and Stance.NAMED in link
    problem = link.sides[1].problem
    lists = problem is not None and problem.code == "listing"
    named = link.is_first and link.sign == "=" and is_name(link.facts.sure, link.left)
    return link.sign in DEFINING or (named and (lists or not meanings_of(link.facts.sure, link.left)))


def unread(inquiry: Inquiry) -> Open | None:
    link = inquiry.link
    if link.arrow:
        readable = link.premise and link.conclusion
        return (
            None
            if readable
            else Open("unreadable", "the equations on both sides of this arrow must be read first")
        )
    problem = next((side.problem for side in link.sides if side.problem), None)
    if problem:
        return Open(problem.code, problem.message)
    return Open("unreadable", "this sign has only one side") if link.is_unread else None


# Against a confirmation


def needs_scalars(inquiry: Inquiry) -> bool:
    """Whether symbols that may be matrices were read as numbers, and it fails if they are not."""
    reading = inquiry.confirmation.reading if inquiry.confirmation else None
    if reading is None or inquiry.link.arrow or inquiry.confirmation is not inquiry.own:
        return False
    link, claim, declared = inquiry.link, reading.claim, inquiry.readings.scope.declarations
    plain = [
        s for s in capitals_in(link.both) if s in subterms(claim.left, claim.right)
    ]  # and so without a shape
    if Topic.MATRICES in inquiry.remarks:
        plain = [
            s
            for s in plain
            if s.name not in reading.scope.declarations and s.name not in reading.scope.domains
        ]
    else:
        plain = [s for s in plain if any(found.sizes[1:] for found in declared.get(s.name, ()))]
    if len(plain) < 2:
        return False
    other = inquiry.readings.as_matrices(reading, plain)
    return isinstance(other, Reading) and not holds_numerically(other.claim)


def needs_reals(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if Topic.COMPLEX not in inquiry.remarks or link.is_plain_arithmetic:
        return False
    named = Topic.COMPLEX in link.facts.remarks(link.names, general=False) or link.may_be_complex
    return named and (link.sign in "<≤>≥" or contains(link.both, *_REAL_ONLY))


def may_meet(inquiry: Inquiry) -> bool:
    """Under "for all", one side must be above the other everywhere."""
    link, outcome = inquiry.link, inquiry.confirmation
    if (
        link.sign != "≠"
        or not (Stance.ASSERTED in link or link.is_for_all)
        or not (outcome and outcome.reading)
    ):
        return False
    claim = outcome.reading.claim
    if has_value(claim.left, claim.right):
        return False
    return bool(claim.left.shape) or not any(isinstance(decide(replace(claim, sign=s)), Holds) for s in "<>")


# No claim


def is_plain_definition(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return link.is_fresh and not _is_about_known_things(inquiry)


def _is_about_known_things(inquiry: Inquiry) -> bool:
    """Whether the facts fix a probability, moment or entropy, or both sides apply those to the same things."""
    link = inquiry.link
    if (
        link.left.op == "call"
        and Name(link.left.name).superscript == "-1"
        and is_closed(Term("row", link.left.args))
    ):
        return True  # a function fixes its inverse
    kinds = {found.kind for _, found in operators(link.left)}
    if not kinds or Stance.INTRODUCED | Stance.ASSUMED | Stance.EXPLAINS in link or not link.is_tied:
        return False
    reading = inquiry.own.reading
    laws = reading.claim.assumptions.laws if reading else ()
    distributed = {
        name for law in laws if law.op == "probability.follows" for name in free_names(law.args[0])
    }
    own = free_names(link.left)
    written_out = "mass" not in kinds and all(part.op == "call" and part.args[1:] for part in link.left.args)
    same = kinds != {"mass"} and bool(operators(link.right)) and own == free_names(link.right)
    concluded = (
        kinds != {"mass"}
        and Stance.DERIVED in link
        and figure(link.right) is not None
        and link.is_first
        and not link.later
    )
    return same or concluded or (written_out and bool(link.left.args)) or (bool(own) and own <= distributed)


def is_new_value(inquiry: Inquiry) -> bool:
    """A second plain number for a name, unless it may be the worked-out value of the first."""
    link = inquiry.link
    old = link.meanings[0] if link.meanings else None
    if not (old and is_value(old) and old.head is link.left and is_closed(link.right)):
        return False
    worked_out = folded(old.body).op != "num" or (old.body.op != "num" and link.right.op == "num")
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


def drops_a_solution(inquiry: Inquiry) -> Open | None:
    found = inquiry.step.finding if inquiry.step and Stance.PICKED not in inquiry.link else None
    return found if isinstance(found, Open) and found.code == "loses-solution" else None


# Against a refutation


def has_unread_condition(inquiry: Inquiry) -> bool:
    link = inquiry.link
    mid_chain = not link.is_first and not is_closed(link.right)
    return Stance.UNREAD_CONDITION in link and not (mid_chain or link.is_plain_arithmetic)


def has_other_arithmetic(inquiry: Inquiry) -> bool:
    return Stance.OTHER_ARITHMETIC in inquiry.link or Topic.OTHER_ARITHMETIC in inquiry.remarks


def is_up_to_a_constant(inquiry: Inquiry) -> bool:
    words = (Name(name).letter for name in free_names(inquiry.link.both))
    return Stance.UP_TO_A_CONSTANT in inquiry.link or any(
        cues.is_only("any-constant", word) for word in words
    )


def is_guessed(inquiry: Inquiry) -> bool:
    return any(side.reader.guesses for side in inquiry.link.sides)


def units_differ(inquiry: Inquiry) -> bool:
    link = inquiry.link
    units = [side.unit.lower().rstrip("s") for side in link.sides]
    converted = any(units[:1]) and figure(link.left) and link.left in link.right.args
    return len(set(filter(None, units))) > 1 or bool(converted)


def may_start_in_words(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return Stance.CONTINUED in link and Stance.WORDED in link and Stance.DISPLAYED not in link


def works_nothing_out(inquiry: Inquiry) -> bool:
    """Two plain numbers, or in typed prose two words: `nx = ny`, but not `AB = BA`."""
    link = inquiry.link
    if figure(link.left) and figure(link.right):
        whole = not (link.left.unit or link.right.unit) and link.left.op == link.right.op == "num"
        return (
            (link.is_first or whole) and link.sign == "=" and Stance.ASSERTED not in link
        ) or link.sign == "≠"
    words = [getattr(side.node, "text", "") for side in link.sides]
    plain = bool(words) and all(len(word) > 1 and word.islower() for word in words)
    return plain and Stance.TYPED in link and Stance.WORDED in link and sorted(words[0]) != sorted(words[1])


def may_be_range(inquiry: Inquiry) -> bool:
    link, left = inquiry.link, inquiry.link.left
    if Stance.TYPED not in link or left.op != "add" or len(left.args) != 2 or left.args[1].op != "neg":
        return False
    low, high = left.args[0], left.args[1].args[0]
    tight = link.sides[0].node.span.end - link.sides[0].node.span.start <= len(f"{low!r}-{high!r}")
    worded = Stance.BARE not in link or any(side.unit for side in link.sides)
    return (
        low.op == high.op == "num"
        and low.number < high.number
        and link.right.op != "neg"
        and tight
        and worded
    )


def is_running_total(inquiry: Inquiry) -> bool:
    """`3 + 4 = 7 × 2 = 14` goes on from a result, as on a calculator."""
    link, start = inquiry.link, inquiry.link.right
    if not link.is_plain_arithmetic or not link.later or link.sign != "=":
        return False
    while start.op in ("add", "mul", "div") and not figure(start):
        start = start.args[0]
    return (
        start is not link.right
        and start.op == "num"
        and not figure(link.left)
        and holds(link.alone(link.left, start))
    )


def undoes_a_fault(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return (
        link.after_fault
        and link.earlier is not None
        and holds(link.alone(link.earlier, link.right, link.sign))
    )


def other_reading(inquiry: Inquiry) -> Open | None:
    """A near miss shows that the likeliest reading was right, so it outweighs readings that cannot be checked."""
    link, slip = inquiry.link, inquiry.refutation and inquiry.refutation.slip
    if link.is_unread or link.arrow or link.proof_end:
        return None
    with allowance() as work:
        rival = inquiry.rival(at_old_values=not slip)
    if rival:
        return Open(*rival.caveat or ("other-reading", "it may hold under another reading"))
    return OVER_LIMIT if work.cut_short and not slip else None


def _diagnosed(inquiry: Inquiry) -> Fails:
    assert inquiry.refutation and isinstance(inquiry.refutation.finding, Fails)
    return inquiry.refutation.finding


def _is_plain_slip(inquiry: Inquiry) -> bool:
    slip = inquiry.refutation.slip if inquiry.refutation else None
    return slip is not None and slip.kind in _UNEXPLAINED_BY_DOMAINS and not inquiry.link.is_numeric


def _holds_if_symmetric(claim: Claim, matrices: list[str]) -> bool:
    known = claim.assumptions.properties
    more = {name: known.get(name, frozenset()) | {Property.SYMMETRIC} for name in matrices}
    return holds_numerically(
        replace(claim, assumptions=replace(claim.assumptions, properties={**known, **more}))
    )


def unstated_domain(inquiry: Inquiry) -> str:
    """Many a slip is true where something is 0 or 1. Only a lost absolute value is explained by a domain."""
    fails = _diagnosed(inquiry)
    explains = fails.only_for_unstated_domain and not _is_plain_slip(inquiry)
    return f"{fails.true_if}, which the text does not say" if explains else ""


def unstated_property(inquiry: Inquiry) -> str:
    """A property that would make it true is missing only if the text describes the arrays in full."""
    fails, link, outcome = _diagnosed(inquiry), inquiry.link, inquiry.refutation
    if not (fails.true_if and outcome and outcome.reading) or fails.only_for_unstated_domain:
        return ""
    claim, declared, slip = outcome.reading.claim, link.facts.view(View.LOCAL).declarations, outcome.slip
    arrays = [symbol.name for symbol in free_symbols(claim.left, claim.right) if symbol.shape]
    if slip and slip.kind == "transpose":
        moved = set(subterms(slip.old, bodies=False)) ^ set(subterms(slip.new, bodies=False))
        turned = {name for part in moved if part.op == "transpose" for name in free_names(part)}
        arrays = [name for name in arrays if name in turned and Name(name).is_capital]
    elif _is_plain_slip(inquiry):
        return ""
    described = all(name in declared for name in arrays) or not link.facts.place.section or slip
    remarks = link.facts.remarks(arrays)
    squares = [
        s.name for s in free_symbols(claim.left, claim.right) if s.name in arrays and len(set(s.shape)) == 1
    ]
    hinted = remarks & {Topic.UNREAD, Topic.RESTRICTED} or Stance.FOREIGN in link
    hinted = hinted or (Topic.SYMMETRY in remarks and _holds_if_symmetric(claim, squares)) or link.is_numeric
    excused = (hinted or not described) and (arrays or not slip)
    return f"{fails.true_if}, which the text does not say" if excused else ""


# Why it stays open


def open_finding(inquiry: Inquiry) -> Open | None:
    link, step = inquiry.link, inquiry.step
    found = step.finding if link.arrow and step else inquiry.own.finding
    if found.code == "nowhere-real" and contains(link.both, "integral", "call"):
        return Open(
            "too-few-points", "its integrals or unspecified functions had no value where they were tried"
        )
    return found if isinstance(found, Open) else None


def undefined_quantity(inquiry: Inquiry) -> str:
    loose = [symbol.name for symbol in inquiry.own.reading.resolved.unlinked] if inquiry.own.reading else []
    return f"the text does not say how {listed(loose)} depends on the rest; define it" if loose else ""


def unbound_index(inquiry: Inquiry) -> str:
    """An index that a sum of the link binds, and that also stands free on one side alone."""
    link = inquiry.link
    bound = [part.args[1].name for part in subterms(link.both) if part.op in ("sum", "prod")]
    loose = free_names(link.left) ^ free_names(link.right)
    alone = link.left.op in ("sym", "call") or not free_names(link.left) or not free_names(link.right)
    index = next((name for name in bound if name in loose and not alone), "")
    return index and not unrelated_symbols(inquiry) and f"nothing binds the index {index} on one side" or ""


def unrelated_symbols(inquiry: Inquiry) -> str:
    left, right = quantities(inquiry.failing.claim) if inquiry.failing else (frozenset(), frozenset())
    if left <= right or right <= left:
        return ""
    loose = listed(sorted(name.replace("#", "·") for name in left ^ right)[:4])
    return f"nothing that was read ties {loose} to the other side"
