"""A second look at an undecided link, with its expectations, densities and extrema spelt out."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import chain

from derive.engines.algebra import decide, holds_numerically
from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open, Repair
from derive.engines.repairs.measures import as_written, repairs_of
from derive.kernel.arguments import entailed
from derive.kernel.certificates import Witness
from derive.kernel.claims import proved, sampled
from derive.policy.evidence import quantities
from derive.policy.inquiry import GLANCE_STEPS, Inquiry, Outcome
from derive.policy.intent import is_a_slip, is_led_to
from derive.policy.misses import Miss
from derive.reading.definitions import is_same
from derive.reading.facts import Topic
from derive.reading.measures.display import is_spelt
from derive.reading.measures.readings import SpeltReadings
from derive.reading.readings import Reading
from derive.reading.stance import Stance
from derive.terms.build import CONDITIONS, ONE, REVERSED
from derive.terms.claims import Claim
from derive.terms.fold import folded
from derive.terms.walk import contains, label_of, subterms
from derive.terms.work import meter

_NOTHING = Open("unsupported", "there is nothing to spell out")


class Measured(Inquiry):
    """Only the link itself counts here, and no step from the one before it."""

    @cached_property
    def readings(self) -> SpeltReadings:
        link = self.link
        return SpeltReadings(replace(link, facts=link.facts.without(link.repeats)) if link.repeats else link)

    @cached_property
    def own(self) -> Outcome:
        first, work = self.readings.likeliest, meter()
        if not isinstance(first, Reading):
            return Outcome(_NOTHING)
        outcome = Outcome(_finding(first.claim), first)
        self.tried.append(first)
        since = work.spent
        others = chain(
            [self.readings.plain], self.readings.confirming() if isinstance(outcome.finding, Fails) else ()
        )
        for reading in others if not isinstance(outcome.finding, Holds) else ():
            if (
                reading
                and holds_numerically(reading.claim)
                and isinstance(found := _finding(reading.claim), Holds)
            ):
                return Outcome(found, reading)
            if work.spent - since > GLANCE_STEPS:
                break
        return outcome

    @cached_property
    def confirmation(self) -> Outcome | None:
        return self.own if isinstance(self.own.finding, Holds) else None


def _finding(claim: Claim) -> Finding:
    """Samples miss the ties and the rare events that an indicator may turn on, and those need a proof."""
    parts = list(subterms(claim.left, claim.right))
    signs = {part.op for part in parts} & CONDITIONS
    is_rare = bool(signs) and any(part.op == "num" and part.number > 2 for part in parts)
    if claim.sign == "=" and (signs <= {"le", "ge"} or signs <= {"lt", "gt"}) and not is_rare:
        return decide(claim)
    if proof := proved(claim):
        return Holds(proof, "identity" if claim.sign == "=" else "inequality", proof.method)
    witness = sampled(claim, thorough=False)
    if not isinstance(witness, Witness) and claim.sign != "=" and (found := entailed(claim, ())):
        return Holds(found.proof, "inequality", found.proof.method)
    if not isinstance(witness, Witness):
        return UNPROVED
    return Fails("sides-differ" if claim.sign == "=" else "inequality-fails", "", witness=witness)


def in_the_authors_terms(outcome: Outcome) -> Outcome:
    if not (reading := outcome.reading):
        return outcome
    claim = as_written(reading.claim)
    resolved = replace(reading.resolved, terms=(claim.left, claim.right))
    return replace(outcome, reading=replace(reading, claim=claim, resolved=resolved))


def near_miss(inquiry: Inquiry) -> Outcome | None:
    """Nothing else refutes such a reading, since the text may know more of its distributions than we do."""
    link, own = inquiry.link, inquiry.own
    reading, fails = own.reading, own.finding
    if not (reading and isinstance(fails, Fails)) or reading.resolved.unlinked:
        return None
    states = link.is_first and Stance.INTRODUCED | Stance.ASSUMED | Stance.EXPLAINS | Stance.NEW in link
    if "partial" in reading.resolved.open_choices or states or link.is_update:
        return None
    used = reading.resolved.used
    unsure = (found for found in used if found.doubtful and found.order not in link.facts.corroborated)
    if any(unsure) or not all(map(link.facts.in_scope, used)):
        return None
    written = in_the_authors_terms(own).reading
    assert written
    if link.sign == "=" and _exceeds_a_whole(reading.claim):
        fails = replace(fails, message="the probabilities of all outcomes add up to 1")
        return Outcome(fails, written, (Repair(1, link.right, ONE, ONE, "number", True),), diagnosed=True)
    repairs = _turned_round(reading.claim, written.claim) if link.sign != "=" else repairs_of(reading.claim)
    miss = Miss(inquiry, written, repairs[0]) if repairs else None
    if not miss or _may_be_meant(miss) or not (is_a_slip(miss) or _is_lost_in_a_step(miss)):
        return None
    fails = replace(fails, message="it fails for some distribution")
    return Outcome(fails, written, tuple(repairs), diagnosed=True, mechanical=miss.is_mechanical)


def _exceeds_a_whole(claim: Claim) -> bool:
    """A total below 1 may be over some outcomes only. One above 1 is wrong over any."""
    is_conditional = is_spelt(claim.left) and "|" in label_of(claim.left.args[0]).name.brackets
    return is_conditional and claim.right.number > 1 and bool(proved(replace(claim, right=ONE)))


def _turned_round(claim: Claim, written: Claim) -> list[Repair]:
    is_reversed = claim.sign in "≤≥" and proved(replace(claim, sign=REVERSED[claim.sign]))
    return [Repair(1, written.right, written.right, written.right, "direction", True)] if is_reversed else []


def _may_be_meant(miss: Miss) -> bool:
    repair, claim = miss.repair, miss.reading.claim
    if repair.kind == "direction":
        return False
    if not repair.side and repair.kind not in ("sign", "number"):
        return True  # authors go wrong in what they work out
    if all(contains(side, "maximum", "minimum") for side in (claim.left, claim.right)):
        scaled = repair.mended.op in ("neg", "mul", "div") or repair.kind in ("factor", "number", "function")
        if scaled and {claim.left.op, claim.right.op} & {"maximum", "minimum"}:
            return True  # two problems with the same solution are often set equal
    if repair.kind == "sign":  # a symmetric law, or a mean of 0
        is_copy = is_same(folded(repair.mended), folded(claim.left if repair.side else claim.right))
        return (is_copy and miss.link.is_first) or "symmetric" in miss.reading.resolved.open_choices
    # Another condition may be an independence, and another variable one with the same law.
    return repair.kind == "symbol" and not (repair.old.op == repair.new.op == "call")


def _is_lost_in_a_step(miss: Miss) -> bool:
    """A logarithm, a factor or a law that a plain step gets wrong, though it speaks of the same things."""
    link, repair = miss.link, miss.repair
    is_turned = repair.kind == "order" and r"\|" in repair.new.name  # a divergence
    if (
        not (repair.side and (is_turned or repair.kind in ("function", "factor", "symbol")))
        or link.is_variant
    ):
        return False
    left, right = quantities((miss.inquiry.own.reading or miss.reading).claim)
    plain = is_led_to(link) or not link.is_first
    unread = (
        Stance.CITING | Stance.CONDITIONAL | Stance.FOREIGN in link
        or Topic.RESTRICTED in miss.inquiry.remarks
    )
    is_sure = link.facts.is_reliable(*miss.reading.resolved.used)
    return plain and is_sure and not unread and right <= left and not link.may_be_equation
