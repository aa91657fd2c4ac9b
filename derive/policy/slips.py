"""Evidence from a near miss: one small edit makes the link confirmed."""

from __future__ import annotations

from dataclasses import replace

from derive.engines.budget import BRIEF_REPAIR_STEPS, REPAIR_STEPS
from derive.engines.decide import decide, holds_numerically
from derive.engines.findings import Fails, Repair
from derive.engines.repairs.candidates import are_related, edits_of
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.smallness import is_small
from derive.evaluate.numbers import is_closed as has_value
from derive.notation.syntax import Unreadable
from derive.policy.evidence import is_opaque, quantities, with_one_transpose
from derive.policy.inquiry import Inquiry, Outcome, first_holding, holds
from derive.policy.intent import is_a_slip, is_led_to
from derive.policy.misses import Miss
from derive.reading.definitions import is_particular, is_value, is_zero, variables_of
from derive.reading.facts import Topic
from derive.reading.links import Link
from derive.reading.readings import Reading, Readings
from derive.reading.stance import Stance
from derive.source import Edit
from derive.terms.build import PLUS_MINUS, ZERO
from derive.terms.decimals import figure
from derive.terms.printer import latex
from derive.terms.walk import contains, free_names, subterms

# That are searched for a near miss. A name has often meant many things, and one of them is near by luck.
MAX_READINGS, MAX_READINGS_OF_A_NAME = 5, 3
_MISFITS = ("shape-clash", "shape-unclear")


def doubled_sign(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    right = link.sides[1] if link.sides and link.sides[0].term and link.sign == "=" else None
    if not right or not isinstance(node := right.node, Unreadable) or node.code != "doubled-sign":
        return None
    for span, text, tree in node.mended:
        if (term := right.reread(frozenset(), tree)) and holds(link.alone(link.left, term)):
            return Outcome(Fails(node.code, node.message), edit=Edit(span, text))
    return None


def near_miss(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    if not link.is_comparable:
        return None
    for reading in inquiry.plausible[: MAX_READINGS_OF_A_NAME if link.is_variant else MAX_READINGS]:
        if not _may_hold_a_slip(inquiry, reading):
            continue
        is_likely = reading is inquiry.own.reading or reading is inquiry.plausible[0]
        is_thorough = is_likely and not (link.is_variant and link.is_first and not is_led_to(link))
        repairs = find_repairs(reading.claim, REPAIR_STEPS if is_thorough else BRIEF_REPAIR_STEPS)
        miss = Miss(inquiry, reading, repairs[0]) if repairs else None
        if miss and _is_small(miss) and is_a_slip(miss):
            repairs = (replace(repairs[0], small=True), *repairs[1:])
            found = inquiry.own.finding if reading is inquiry.own.reading else decide(reading.claim)
            if isinstance(found, Fails) or found.code == "nowhere-real":
                fails = found if isinstance(found, Fails) else Fails(found.code, found.message)
                return Outcome(fails, reading, repairs, mechanical=miss.is_mechanical)
    return None


def near_miss_when_spelt_out(inquiry: Inquiry) -> Outcome | None:
    from derive.policy import measures

    return measures.near_miss(inquiry)


def _is_small(miss: Miss) -> bool:
    """The search cannot see what the text says of a letter, or that it is no equation to solve."""
    repair = miss.repair
    plain = miss.is_senseless or (
        miss.is_wrong_letter and is_small(miss.reading.claim, repair, renames=False)
    )
    return repair.small or plain or _is_another_constant(miss.link, miss.reading, repair)


def _may_hold_a_slip(inquiry: Inquiry, reading: Reading) -> bool:
    """Whether any edit could count. It is asked first, since the search for one is costly."""
    link, claim, used, own = inquiry.link, reading.claim, reading.resolved.used, inquiry.own
    if link.is_update or (link.head and Stance.INTRODUCED | Stance.EXPLAINS in link):
        return False
    if reading is own.reading and not (isinstance(own.finding, Fails) or own.finding.code == "nowhere-real"):
        return False
    if own.finding.code in ("unsupported", "no-convergence") and contains(link.both, "integral"):
        return False  # every candidate would need the quadrature that has just failed
    # An unknown may have other roots, and an equation may be one case of the one before it.
    roots = [found for found in used if found.solved and (link.is_first or is_value(found))]
    if not all(map(is_particular, roots)) or (reading.follows and not is_led_to(link)):
        return False
    # A name in an equation that may be to solve is its unknown again, and a number is no vector.
    misfit = bool(claim.left.shape) != bool(claim.right.shape)
    to_solve = link.may_be_equation and link.is_numeric
    if any(
        (misfit and is_value(found))
        or (to_solve and (found.solved or PLUS_MINUS.name in free_names(found.body)))
        for found in used
    ):
        return False
    reliable = link.facts.is_reliable(*used)
    return not has_value(claim.left, claim.right) or (
        reliable and not link.is_variant and link.left.op != "matrix"
    )


def _is_another_constant(link: Link, reading: Reading, repair: Repair) -> bool:
    """As in `sin² x + cos² x = 2`, which no value of its symbols could solve."""
    claim = reading.claim
    number = repair.side and figure(claim.right) and figure(repair.mended) and repair.mended is not ZERO
    worked_out = contains(link.left, "add", "sum", "integral", "limit") and not link.head
    assumed = reading.follows or Stance.ASSUMED in link or not link.facts.is_reliable(*reading.resolved.used)
    return bool(number) and worked_out and claim.sign == "=" and not has_value(claim.left) and not assumed


def holds_by_accident(inquiry: Inquiry) -> bool:
    """Whether it needs a special value or an equation, though one slip of the pen from holding in general."""
    link, reading = inquiry.link, inquiry.holding
    if reading is None or link.is_numeric or link.sign != "=" or inquiry.confirmation is not inquiry.own:
        return False
    special = [
        found for found in reading.resolved.used if found.solved or is_value(found) or found.body.op == "sym"
    ]
    if not (special or reading.follows):
        return False
    if link.is_variant and any(is_zero(d.body) and d.head in subterms(link.right) for d in special):
        return True  # a second model, with a term that the first sets to 0
    choices = replace(reading.choices, uses=lambda d: reading.choices.uses(d) and d not in special)
    general = inquiry.readings.read(choices)
    if not isinstance(general, Reading) or holds_numerically(general.claim):
        return False
    misses = (Miss(inquiry, general, repair) for repair in find_repairs(general.claim)[:1] if repair.side)
    return any(m.repair.small and (m.repair.kind in ("sign", "number") or m.is_wrong_letter) for m in misses)


def lost_transpose(inquiry: Inquiry) -> Outcome | None:
    """Shapes are guessed from the transposes, so this edit is tried on the sides as they are written."""
    link = inquiry.link
    # A formula whose shapes do not fit defines nothing.
    is_misfit = link.is_variant and inquiry.own.finding.code in _MISFITS
    may_define = link.head and not link.is_instance and not is_misfit
    if (
        link.sign != "="
        or not link.is_comparable
        or may_define
        or not link.names & link.facts.sure.transposed
    ):
        return None
    own = inquiry.own
    left, right = ({s.name for s in variables_of(link.facts.sure, side)} for side in link.both.args)
    misfit = own.finding.code in _MISFITS and (right <= left or link.has_derivative)
    if not (misfit or (inquiry.failing and are_related(inquiry.failing.claim))):
        return None
    for edited in with_one_transpose(link.right):
        mended = link.between(link.left, edited)
        if not isinstance(reading := Readings(mended).likeliest, Reading):
            continue
        # Few edits make the shapes fit, so each of those may have a full look.
        if Inquiry(mended).confirmation if misfit else holds(mended):
            if own.reading is None:
                return Outcome(Fails("shape-clash", f"{own.finding.message}; did you mean {latex(edited)}?"))
            old, new = own.reading.claim.right, reading.claim.right
            return replace(own, repairs=(Repair(1, old, new, new, "transpose", True),))
    return None


def fits_by_a_guess(inquiry: Inquiry) -> bool:
    """Whether it holds only under unlikely shapes, and under the likely ones after one transpose."""
    link, reading = inquiry.link, inquiry.holding
    if not (reading and "refitted" in reading.resolved.open_choices and contains(link.left, "transpose")):
        return False
    mended = [link.between(link.left, edited) for edited in with_one_transpose(link.right)]
    likeliest = ((one, Readings(one).likeliest) for one in mended if link.sign == "=" and not link.arrow)
    return any(
        isinstance(other, Reading) and "refitted" not in other.resolved.open_choices and holds(one)
        for one, other in likeliest
    )


def _miscopied(ending: Inquiry) -> Outcome | None:
    """Here even a short formula counts, since both sides are meant to be the same one."""
    reading = ending.failing
    if not reading or reading.resolved.guessed or is_opaque(reading.claim):
        return None
    left, right = quantities(reading.claim)
    if not left or left != right or ending.link.facts.remarks(left) & {Topic.UNDECIDED, Topic.RESTRICTED}:
        return None
    old, new = reading.claim.right, reading.claim.left
    edits = (site.replaced(part) for _, site, part, _ in edits_of(reading.claim, {1: frozenset()}))
    if new not in edits:
        return None
    return replace(ending.own, repairs=(Repair(1, old, new, new, "symbol", True),))


def end_of_proof(inquiry: Inquiry) -> Outcome | None:
    """A proof whose last step holds ends one small edit from its theorem."""
    ending = inquiry.link.proof_end
    if ending is None or (other := Inquiry(ending)).confirmation:
        return None
    outcome = near_miss(other) or _miscopied(other)
    if not (outcome and outcome.repairs[0].side):
        return None
    return None if first_holding(other.confirming()) else outcome
