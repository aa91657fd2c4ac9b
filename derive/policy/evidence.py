"""What shows that a failing link was understood. Each kind of evidence returns the failure that it supports.

Many true steps lean on facts that were never read, so a mismatch alone refutes nothing.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.engines.decide import decide, holds_numerically, is_understood
from derive.engines.decimals import figure
from derive.engines.findings import Fails, Repair
from derive.engines.numbers import is_closed as has_value
from derive.engines.optimum import is_spelt_out
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import written_parts
from derive.evaluate.screen import Screen
from derive.notation.syntax import Unreadable
from derive.policy.inquiry import Inquiry, Outcome, holds
from derive.reading.conditions import isolated
from derive.reading.definitions import is_closed, is_same, is_value
from derive.reading.facts import Topic, View
from derive.reading.links import Link
from derive.reading.readings import Reading, Readings
from derive.reading.resolution import Unresolved
from derive.reading.resolve import resolve
from derive.reading.scope import Declaration, Definition
from derive.reading.stance import Stance
from derive.source import Edit
from derive.terms.build import CONDITIONS, ZERO, transpose
from derive.terms.claims import Claim
from derive.terms.fold import folded
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms, unnamed

MAX_READINGS = 3  # that are searched for a near miss
MAX_TRANSPOSES = 12  # places tried for one
_CALCULUS = ("diff", "prime", "integral", "antiderivative", "limit")
# No model grows by one of these edits, and no fact that we missed would make one.
_MECHANICAL = ("sign", "number", "exponent", "transpose", "ratio", "limit", "order", "bracket")
# Where shapes or ranges were guessed, one of these may mend our reading and not the text.
_STRUCTURAL = ("limit", "index", "order", "function", "symbol")


# What the sides speak of


def mentions(side: Term) -> frozenset[str]:
    """The names that a side depends on, less those that only count."""
    calls = {part.name for part in subterms(side) if part.op == "call" and not operator_of(part)}
    return free_names(side) - _counts(side) | calls


def _counts(side: Term) -> frozenset[str]:
    """The names in sizes, limits and indices."""
    parts = list(subterms(side))
    counting = [size for part in parts for size in part.shape]
    counting += [limit for part in parts if part.op in ("sum", "prod") for limit in part.args[2:]]
    counting += [index for part in parts if part.op == "sym" for index in part.args]
    counting += [index for part in parts if part.op == "entry" for index in part.args[1:]]
    return frozenset().union(*map(free_names, counting))


def quantities(claim: Claim) -> tuple[frozenset[str], frozenset[str]]:
    counts = _counts(claim.left) | _counts(claim.right)
    return mentions(claim.left) - counts, mentions(claim.right) - counts


def _is_reliable(link: Link, found: Definition) -> bool:
    """Sure, in scope, and either part of the passage at hand or a formula that has confirmed another link."""
    facts = link.facts
    borne_out = found.order in facts.corroborated and not is_value(found)
    return (
        not found.doubtful
        and facts.in_scope(found)
        and (found.order in facts.at_hand or borne_out or not found.line)
    )


def _accounted_for(inquiry: Inquiry, *, guessed: bool = False) -> Reading | None:
    """The failing reading, if every fact in use is reliable and nothing was guessed or left unread."""
    link, reading = inquiry.link, inquiry.failing
    if reading is None or (reading.resolved.guessed and not guessed) or reading.resolved.unlinked:
        return None
    used, free = inquiry.used, free_symbols(reading.claim.left, reading.claim.right)
    recurrence = any(s.args and s.name == d.head.name and d.parameters for d in used for s in free)
    # The exponential of a square matrix is taken by entries, which may not be what is meant.
    powers = (part for part in subterms(reading.claim.left, reading.claim.right) if part.op in ("exp", "pow"))
    if any(len(set(part.args[-1].shape)) == 1 for part in powers):
        return None
    return reading if not recurrence and all(_is_reliable(link, found) for found in used) else None


def _is_closed_world(inquiry: Inquiry, reading: Reading) -> bool:
    """Whether nothing that we cannot see may tie its symbols together."""
    link, claim = inquiry.link, reading.claim
    opaque = contains(claim.left, "call") or contains(claim.right, "call")
    return not (opaque or Stance.CITING in link or inquiry.remarks & {Topic.UNREAD, Topic.UNDECIDED})


def _is_variant(link: Link) -> bool:
    """Whether it may be giving its name a new meaning."""
    return bool(link.meanings) and not link.is_instance


def _failure(inquiry: Inquiry) -> Outcome | None:
    reading = inquiry.failing
    return replace(inquiry.own, repairs=find_repairs(reading.claim)) if reading else None


# The evidence


def doubled_sign(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    right = link.sides[1] if link.sides and link.sides[0].term and link.sign == "=" else None
    if not right or not isinstance(node := right.node, Unreadable) or node.code != "doubled-sign":
        return None
    for span, text, tree in node.mended:
        if (term := right.reread(frozenset(), tree)) and holds(link.alone(link.left, term)):
            return Outcome(Fails(node.code, node.message), edit=Edit(span, text))
    return None


def declared_shapes(inquiry: Inquiry) -> Outcome | None:
    """Even a definition must fit the shapes that are declared in its own block."""
    link, local = inquiry.link, inquiry.link.facts.view(View.LOCAL)
    if link.arrow or not link.names & local.declarations.keys() or any("'" in name for name in link.names):
        return None
    if link.is_fresh:
        sized = any(found.sizes for found in local.declarations.get(link.left.name, ()))
        terms = (link.left, link.right) if sized else (link.right,)
    elif inquiry.own.finding.code == "no-such-entry":
        return replace(inquiry.own, finding=Fails("no-such-entry", inquiry.own.finding.message))
    elif inquiry.own.finding.code == "shape-clash":
        terms = (link.left, link.right)
    else:
        return None
    near = replace(
        inquiry.readings.first, uses=lambda d: inquiry.readings.formulas(d) and link.facts.in_scope(d)
    )
    found = resolve(local, terms, near)
    aliases = (group[0] for group in local.definitions.values())  # "if n = m"
    if (
        not isinstance(found, Unresolved)
        or not _is_declared_here(inquiry)
        or any(d.body.op == "sym" and d.solved and link.facts.in_scope(d) for d in aliases)
    ):
        return None
    return Outcome(Fails(found.code, found.message)) if found.code == "shape-clash" else None


def _is_declared_here(inquiry: Inquiry) -> bool:
    link = inquiry.link
    shapes = [fact for found, fact in link.facts.current(Declaration) if found.symbol.name in link.names]
    unsettled = Topic.UNDECIDED in inquiry.remarks or Stance.CONDITIONAL in link
    return not unsettled and all(fact.paragraph_end >= link.facts.passage_start for fact in shapes)


def worked_arithmetic(inquiry: Inquiry) -> Outcome | None:
    return _failure(inquiry) if inquiry.link.is_plain_arithmetic else None


def worked_values(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    reading = (
        None if link.may_be_equation or link.is_fresh or link.sign not in "=≈" else _accounted_for(inquiry)
    )
    if reading is None or not has_value(reading.claim.left, reading.claim.right):
        return None
    stated = Stance.DERIVED not in link and Stance.CITING | Stance.ASSUMED in link
    restated = _is_variant(link) and (
        Stance.NEW in link or not figure(link.right) or link.meanings[0].shown or Stance.EXPLAINS in link
    )
    return None if stated or restated else _failure(inquiry)


def near_miss(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    if not link.is_comparable:
        return None
    for reading in inquiry.plausible[:MAX_READINGS]:
        repairs = find_repairs(reading.claim)
        if repairs and _is_another_constant(link, reading, repairs[0]):
            repairs = (replace(repairs[0], small=True), *repairs[1:])
        if repairs and repairs[0].small and _is_a_slip(inquiry, reading, repairs[0]):
            found = inquiry.own.finding if reading is inquiry.own.reading else decide(reading.claim)
            if isinstance(found, Fails) or found.code == "nowhere-real":
                return Outcome(
                    found if isinstance(found, Fails) else Fails(found.code, found.message), reading, repairs
                )
    return None


def _is_another_constant(link: Link, reading: Reading, repair: Repair) -> bool:
    """As in `sin² x + cos² x = 2`, which no value of its symbols could solve."""
    claim = reading.claim
    number = repair.side and figure(claim.right) and figure(repair.mended) and repair.mended is not ZERO
    worked_out = contains(link.left, "add", "sum", "integral", "limit") and not link.head
    assumed = (
        reading.follows
        or Stance.ASSUMED in link
        or not all(_is_reliable(link, d) for d in reading.resolved.used)
    )
    return bool(number) and worked_out and claim.sign == "=" and not has_value(claim.left) and not assumed


def _is_a_slip(inquiry: Inquiry, reading: Reading, repair: Repair) -> bool:
    """Whether the edit mends the text, as against our reading of it or a change that the author meant."""
    link, claim, resolved = inquiry.link, reading.claim, reading.resolved
    reliable = all(_is_reliable(link, found) for found in resolved.used)
    if link.is_update or (link.head and Stance.INTRODUCED | Stance.EXPLAINS in link):
        return False
    if has_value(claim.left, claim.right) and (not reliable or _is_variant(link)):
        return False
    if (resolved.guessed and repair.kind in _STRUCTURAL) or _only_repeats(link, reading, repair):
        return False
    if repair.kind == "direction":
        return Stance.CONDITIONAL | Stance.ASSUMED not in link and (reliable or not link.is_numeric)
    if _is_mechanical(claim, repair):
        return repair.kind == "sign" or not (_is_variant(link) and Stance.NEW | Stance.CONDITIONAL in link)
    # Any other edit may stand for a substitution that we did not see, so the context must be plain.
    opaque = any(part.op == "call" and not operator_of(part) for part in subterms(claim.left, claim.right))
    qualified = inquiry.is_doubted or link.may_be_equation or Stance.CITING | Stance.CONDITIONAL in link
    announced = link.head and (Stance.NEW in link or (Stance.WORDED in link and Stance.DERIVED not in link))
    return bool(repair.side) and reliable and not (opaque or qualified or announced or resolved.unlinked)


def _only_repeats(link: Link, reading: Reading, repair: Repair) -> bool:
    """Whether the mended link would say nothing new. Then the difference is the point of the line."""
    claim = reading.claim
    other = claim.left if repair.side else claim.right
    if reading.follows and any(set(c.args) == {repair.mended, other} for c in claim.assumptions.conditions):
        return True  # two equations of a system may well differ by little
    if repair.kind == "direction" or not link.is_first or (_is_variant(link) and repair.kind == "sign"):
        return False
    return is_same(folded(unnamed(other) if link.head else other), folded(repair.mended))


def _is_mechanical(claim: Claim, repair: Repair) -> bool:
    """Whether it is a slip of the pen. Inside an event it may be our reading of the event that is off."""
    events = [part for part in subterms(claim.left, claim.right) if part.op in CONDITIONS]
    if repair.old in subterms(*events):
        return False
    if repair.kind == "factor":
        return _letters(repair.old) == _letters(repair.new)  # a number was lost or came in
    if repair.kind == "exponent":
        return free_names(repair.old) == free_names(repair.new)
    if repair.kind in ("order", "transpose"):
        return bool(repair.side) and contains(claim.right, "matmul", "transpose", "trace")
    return repair.kind in _MECHANICAL


def _letters(term: Term) -> Counter[Term]:
    return Counter(part for part in written_parts(term) if part.op in ("sym", "named", "call"))


def lost_transpose(inquiry: Inquiry) -> Outcome | None:
    """Shapes are guessed from the transposes, so this edit is tried on the sides as they are written."""
    link = inquiry.link
    if link.sign != "=" or link.head or not inquiry.failing:
        return None
    if not link.names & link.facts.sure.transposed:
        return None
    for edited in islice(_with_one_transpose(link.right), MAX_TRANSPOSES):
        mended = link.between(link.left, edited)
        if holds(mended) and isinstance(reading := Readings(mended).likeliest, Reading):
            old, new = inquiry.failing.claim.right, reading.claim.right
            return replace(inquiry.own, repairs=(Repair(1, old, new, new, "transpose", True),))
    return None


def _with_one_transpose(term: Term) -> Iterator[Term]:
    for place, part in enumerate(term.args if term.op not in ("sym", "transpose") else ()):
        own = [transpose(part)] if term.op == "mul" and part.op not in ("num", "transpose", "div") else []
        for new in (*own, *_with_one_transpose(part)):
            yield term.with_args((*term.args[:place], new, *term.args[place + 1 :]))


def wrong_step(inquiry: Inquiry) -> Outcome | None:
    """A step that the text plainly takes, and that one edit mends or that brings in no new symbol."""
    link, step = inquiry.link, inquiry.step
    if not (step and step.reading and isinstance(step.finding, Fails)) or step.reading.resolved.unlinked:
        return None
    resolved = step.reading.resolved
    before, after = (free_names(term) for term in resolved.terms[:2])
    solved = isolated(step.conclusion) is not None
    answers = solved and len(before) == 1 and is_closed(link.right) and step.premise.args[0] is not link.left
    led = (
        Stance.DERIVED in link
        or (solved and Stance.DISPLAYED in link)
        or (answers and Stance.WORDED not in link)
    )
    if not link.arrow and not (
        led and before == after and Stance.CITING | Stance.ASSUMED | Stance.INTRODUCED not in link
    ):
        return None
    outcome = Outcome(step.finding, step.reading, step.repairs())
    if outcome.repairs and outcome.repairs[0].small:
        return outcome
    opaque = resolved.guessed or any(contains(term, "call") for term in resolved.terms)
    reliable = all(_is_reliable(link, found) for found in resolved.used) and Stance.CITING not in link
    plain = link.arrow or answers or (solved and Stance.DERIVED in link) or len(before) == 1
    same = after == before or (after <= before and len(before) <= 2)
    return outcome if plain and same and reliable and not opaque else None


def equal_neighbours(inquiry: Inquiry) -> Outcome | None:
    """In `a = b = c` with `a` equal to `c`, the fault is in `b`."""
    link, reading = inquiry.link, inquiry.failing
    if not (reading and link.later and link.sign == "=") or link.head or reading.resolved.unlinked:
        return None
    left, right = quantities(reading.claim)
    if not right <= left or not holds(link.alone(link.left, link.later)):
        return None
    # A cited fact may have been put in and taken out again.
    return _failure(inquiry) if _is_closed_world(inquiry, reading) else None


def end_of_proof(inquiry: Inquiry) -> Outcome | None:
    """A proof whose last step holds ends one small edit from its theorem."""
    ending = inquiry.link.proof_end
    if ending is None or (other := Inquiry(ending)).confirmation:
        return None
    outcome = near_miss(other)
    if not (outcome and outcome.repairs[0].side):
        return None
    return None if other.rival(at_old_values=False) else outcome


def stated_laws(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, _accounted_for(inquiry, guessed=True)
    if (
        not reading
        or link.may_be_equation
        or Stance.ASSUMED | Stance.CITING | Stance.FOREIGN in link
        or _is_variant(link)
    ):
        return None
    claim = reading.claim
    if is_spelt_out(claim):
        return None if reading.resolved.guessed else inquiry.own
    random = {name for law in claim.assumptions.laws for name in free_names(law)}
    introduced = frozenset().union(*quantities(claim)) <= random
    unsettled = Topic.UNDECIDED in inquiry.remarks or "mean-of-power" in link.doubts
    if unsettled or not (introduced or (link.sign in "=≈" and Topic.UNREAD not in inquiry.remarks)):
        return None
    families = any(found.head.op == "sym" and found.head.args for found in inquiry.used)
    return _failure(inquiry) if not families and is_understood(claim) else None


def claimed_for_all(inquiry: Inquiry) -> Outcome | None:
    """Either "for all" names each of its symbols, or both sides have the same few scalars."""
    link, reading = inquiry.link, _accounted_for(inquiry)
    if not reading or link.may_be_equation and not link.is_for_all or Stance.CITING in link or link.is_fresh:
        return None
    claim = reading.claim
    if contains(claim.left, "call") or contains(claim.right, "call") or Stance.TO_SOLVE in link:
        return None
    left, right = quantities(claim)
    if (
        Stance.ASSERTED not in link
        or Stance.CONDITIONAL in link
        or (link.left.op == "sym" and link.sign != "=")
    ):
        return None
    if link.is_for_all:
        of_family = any(symbol.args for symbol in free_symbols(link.left)) and not contains(link.left, "sum")
        # "x_t = 1 for all t" says what a family is, and "suppose" makes a hypothesis of anything.
        return _failure(inquiry) if not of_family and (Stance.ASSUMED not in link or inquiry.used) else None
    alike = left == right and _is_closed_world(inquiry, reading) and Stance.ASSUMED not in link
    return _failure(inquiry) if alike or Stance.BARE in link else None


def worked_calculus(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, _accounted_for(inquiry)
    if not reading or not contains(link.left, *_CALCULUS) or link.sign != "=" or Stance.CITING in link:
        return None
    claim = reading.claim
    left, right = quantities(claim)
    # With an unspecified function it may be a differential equation, unless it is the limit of a quotient.
    if contains(Term("row", (claim.left, claim.right)), "call") and not (
        left == right and contains(link.right, "limit")
    ):
        return None
    works_out = right <= left if right else _is_constant(claim) and not link.may_be_equation
    return _failure(inquiry) if works_out else None


def _is_constant(claim: Claim) -> bool:
    values = [entries for entries in Screen(claim).values(claim.left) if entries]
    same = len(values) > 1 and all(all(map(math.isclose, entries, values[0])) for entries in values)
    return same and not contains(claim.left, "eq", "cases")


def same_symbols(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, _accounted_for(inquiry)
    if not reading or link.sign != "=" or link.may_be_equation or Stance.ASSUMED in link or _is_variant(link):
        return None
    claim, (left, right) = reading.claim, quantities(reading.claim)
    if not _is_closed_world(inquiry, reading) or link.left.op == link.right.op == "sym":
        return None
    led = Stance.DERIVED in link or (Stance.WORDED not in link and not link.is_fresh)
    if not left and not right:  # as in the closed form of a sum
        return _failure(inquiry) if contains(link.left, "sum", "prod") else None
    if led and (inquiry.used or Stance.BARE in link) and _never_holds(inquiry, claim):
        return _failure(inquiry)
    # Families and matrices of which nothing is said are the ones that carry unstated constraints.
    declared = link.facts.view(View.LOCAL).declarations
    arrays = [symbol.name for symbol in free_symbols(claim.left, claim.right) if symbol.shape or symbol.args]
    if left != right or link.head and not link.is_instance or not set(arrays) <= declared.keys():
        return None
    # One equation may fix one unknown, but not two, and not a matrix.
    rewritten = not link.is_first or bool(inquiry.used)
    return (
        _failure(inquiry)
        if led and (rewritten or arrays or (len(left) > 1 and Stance.BARE in link))
        else None
    )


def _never_holds(inquiry: Inquiry, claim: Claim) -> bool:
    left, right = quantities(claim)
    constant = not (left and right) and len(inquiry.used) > 1
    return (
        (left == right or constant)
        and not inquiry.link.has_derivative
        and not claim.left.shape
        and any(holds_numerically(replace(claim, sign=sign)) for sign in "<>")
    )
