"""Evidence from a near miss: one small edit makes the link confirmed."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from derive.engines.decide import decide
from derive.engines.decimals import figure
from derive.engines.findings import Fails, Repair
from derive.engines.numbers import is_closed as has_value
from derive.engines.repairs.candidates import are_related
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import written_parts
from derive.notation.syntax import Unreadable
from derive.policy.evidence import is_constant, quantities, with_one_transpose
from derive.policy.inquiry import Inquiry, Outcome, first_holding, holds
from derive.reading.definitions import is_particular, is_same, is_value, reached
from derive.reading.facts import Topic
from derive.reading.links import IDENTITY, Link
from derive.reading.readings import Reading, Readings
from derive.reading.stance import Stance
from derive.source import Edit
from derive.terms.build import CONDITIONS, PLUS_MINUS, ZERO, sub
from derive.terms.claims import Claim
from derive.terms.fold import folded
from derive.terms.printer import latex
from derive.terms.probability import operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, subterms, unnamed

MAX_READINGS = 3  # that are searched for a near miss


# No model grows by one of these edits, and no fact that we missed would make one.
_MECHANICAL = ("sign", "number", "exponent", "transpose", "ratio", "limit", "order", "bracket")


# Where shapes or ranges were guessed, one of these may mend our reading and not the text.
_ABOUT_SHAPES = ("limit", "index", "order", "function", "symbol")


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
    for reading in inquiry.plausible[:MAX_READINGS]:
        if not _may_hold_a_slip(inquiry, reading):
            continue
        repairs = find_repairs(reading.claim)
        if repairs and (_is_another_constant(link, reading, repairs[0]) or _binds_nothing(repairs[0])):
            repairs = (replace(repairs[0], small=True), *repairs[1:])
        if repairs and repairs[0].small and _is_a_slip(inquiry, reading, repairs[0]):
            found = inquiry.own.finding if reading is inquiry.own.reading else decide(reading.claim)
            if isinstance(found, Fails) or found.code == "nowhere-real":
                return Outcome(
                    found if isinstance(found, Fails) else Fails(found.code, found.message), reading, repairs
                )
    return None


def _may_hold_a_slip(inquiry: Inquiry, reading: Reading) -> bool:
    """Whether any edit could count. It is asked first, since the search for one is costly."""
    link, claim, used, own = inquiry.link, reading.claim, reading.resolved.used, inquiry.own
    if link.is_update or (link.head and Stance.INTRODUCED | Stance.EXPLAINS in link):
        return False
    if reading is own.reading and not (isinstance(own.finding, Fails) or own.finding.code == "nowhere-real"):
        return False
    # An unknown may have other roots, and an equation may be one case of the one before it.
    if any(found.solved and not is_particular(found) for found in used) or (
        reading.follows and not _is_led(link)
    ):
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
    reliable = all(map(link.facts.is_reliable, used))
    return not has_value(claim.left, claim.right) or (
        reliable and not link.is_variant and link.left.op != "matrix"
    )


def _binds_nothing(repair: Repair) -> bool:
    """As in `Σ_x p(y)`, where the sum is mended by the index that its terms do use."""
    sums = [label_of(part) for part in (repair.old, repair.new)]
    used = [part.args[1].name in free_names(part.args[0]) for part in sums if part.op == "sum"]
    return repair.kind == "limit" and used == [False, True]


def _is_another_constant(link: Link, reading: Reading, repair: Repair) -> bool:
    """As in `sin² x + cos² x = 2`, which no value of its symbols could solve."""
    claim = reading.claim
    number = repair.side and figure(claim.right) and figure(repair.mended) and repair.mended is not ZERO
    worked_out = contains(link.left, "add", "sum", "integral", "limit") and not link.head
    assumed = (
        reading.follows
        or Stance.ASSUMED in link
        or not all(link.facts.is_reliable(d) for d in reading.resolved.used)
    )
    return bool(number) and worked_out and claim.sign == "=" and not has_value(claim.left) and not assumed


def _is_a_slip(inquiry: Inquiry, reading: Reading, repair: Repair) -> bool:
    """Whether the edit mends the text, as against our reading of it or a change that the author meant."""
    link, claim, resolved = inquiry.link, reading.claim, reading.resolved
    reliable = all(link.facts.is_reliable(found) for found in resolved.used)
    inferred = repair.kind in ("function", "symbol") and any(
        s.shape and s.name not in reading.scope.declarations for s in free_symbols(claim.left, claim.right)
    )
    misread = (resolved.guessed or inferred) and repair.kind in _ABOUT_SHAPES and not _binds_nothing(repair)
    if (misread and not (repair.kind == "order" and operator_of(repair.old))) or _only_repeats(
        link, reading, repair
    ):
        return False
    if repair.kind == "operator" and any(
        part.op == "div" and part.name == "/" for part in subterms(link.left)
    ):
        return False  # how far a slash reaches is always in doubt
    if _is_in_an_event(link, claim, repair) or _may_be_to_solve(link, reading, repair):
        return False
    if _may_use_a_property(inquiry, reading, repair):
        return False
    mechanical = _is_mechanical(claim, repair)
    miscounts = mechanical and repair.kind in ("number", "factor")
    if link.is_variant and repair.kind != "sign" and not _goes_on_from_its_definition(link, miscounts):
        return False
    if link.is_fresh and repair.kind == "number" and not (_is_led(link) or operators(link.right)):
        return False  # it may define a like quantity under a customary name
    if repair.kind == "direction":
        supposed = Stance.CONDITIONAL | Stance.ASSUMED in link
        if link.left.op in ("sym", "call") and not operator_of(link.left) and not resolved.used:
            return False  # it gives a name a new domain
        return not resolved.used or (not supposed and (reliable or not link.is_numeric))
    if mechanical:
        return True
    if repair.kind in _MECHANICAL and repair.kind != "order":
        return False
    # Any other edit may stand for a substitution that we did not see, so the context must be plain.
    opaque = any(part.op == "call" and not operator_of(part) for part in subterms(claim.left, claim.right))
    # A cited fact may bring in a symbol or shift an index, but hardly leaves all symbols as they were.
    scalar = repair.kind == "factor" and not repair.old.shape
    shifts = (
        scalar
        or repair.kind == "term"
        or (repair.kind in ("index", "order") and bool(operators(claim.right)))
    )
    cited = Stance.CITING in link and (shifts or len(set(quantities(claim))) > 1)
    unsaid = link.is_first and Stance.FOREIGN in link  # its words may call it an equation to solve
    qualified = cited or unsaid or inquiry.is_doubted or link.may_be_equation or Stance.CONDITIONAL in link
    grows = link.is_variant and repair.kind in ("term", "function", "symbol")
    grows = grows or (link.is_fresh and Stance.NEW in link and not operators(link.left))
    current = all(link.facts.is_reliable(d) or d.order in link.facts.corroborated for d in resolved.used)
    return bool(repair.side) and current and not (opaque or qualified or grows or resolved.unlinked)


def _may_use_a_property(inquiry: Inquiry, reading: Reading, repair: Repair) -> bool:
    """Matrices drop out of a product for reasons that leave no trace, such as `WᵀW = I`."""
    added = _letters(repair.new) - _letters(repair.old)
    if repair.kind == "factor" and (repair.new.shape or IDENTITY in added) and not repair.old.shape:
        return True  # a scalar stands for its multiple of the identity
    if not any(part.shape for part in subterms(repair.old, repair.new, bodies=False)):
        return False
    if repair.kind == "transpose" and repair.new.op == "transpose" and repair.old.op in ("neg", "mul", "div"):
        return True  # nobody transposes a product with its scalars, so a shape was misread
    square = len(set(repair.old.shape)) == 1 and repair.old.op != "matmul"
    if repair.kind in ("function", "symbol") or (repair.kind == "transpose" and square):
        return reading is not inquiry.own.reading  # it may only make up for what this reading leaves out
    old, new = (
        Counter({s: n for s, n in _letters(part).items() if s.shape}) for part in (repair.old, repair.new)
    )
    recounted = repair.kind in ("factor", "exponent") and old != new
    return recounted and Topic.UNDECIDED in inquiry.link.facts.remarks([s.name for s in old + new])


def _only_repeats(link: Link, reading: Reading, repair: Repair) -> bool:
    """Whether the mended link would say nothing new. Then the difference is the point of the line."""
    claim = reading.claim
    other = claim.left if repair.side else claim.right
    sides = {folded(repair.mended), folded(other)}
    if reading.follows and (
        link.is_numeric or any(set(map(folded, c.args)) == sides for c in claim.assumptions.conditions)
    ):
        return True  # two equations of a system may well differ by little
    if (
        repair.kind == "direction"
        or not link.is_first
        or (link.is_variant and repair.kind in ("sign", "number"))
    ):
        return False
    other = unnamed(other) if link.head else other
    return is_same(folded(other), folded(repair.mended)) and _letters(other) == _letters(folded(other))


def _is_in_an_event(link: Link, claim: Claim, repair: Repair) -> bool:
    """An edit to a bound inside `P(..)` easily makes the event certain, which fits anything."""
    events = [
        part
        for part in subterms(claim.left, claim.right)
        if part.op in CONDITIONS
        or ((found := operator_of(part)) and found.slots.strip("#,|; " if link.is_first else "#,|; ="))
    ]
    return repair.old in subterms(*(argument for event in events for argument in event.args))


def _is_led(link: Link) -> bool:
    return Stance.DERIVED in link or Stance.WORDED not in link


def _may_be_to_solve(link: Link, reading: Reading, repair: Repair) -> bool:
    """A short equation in one unknown is always near some identity."""
    claim = reading.claim
    if not (link.may_be_equation and link.is_first) or repair.kind in ("sign", "direction"):
        return False
    hinted = Stance.TO_SOLVE | Stance.IN_STEP not in link
    if hinted and repair.side and is_constant(replace(claim, left=sub(claim.left, claim.right))):
        return False  # nothing could solve it
    return min(map(len, quantities(claim))) < 2


def _goes_on_from_its_definition(link: Link, miscounts: bool) -> bool:
    """Texts give one name to many variants of a formula, with no word to say so."""
    old = link.meanings[0]
    next_row = (
        Stance.WORDED not in link
        and Stance.DISPLAYED in link
        and link.facts.place.number <= old.paragraph_end
    )
    cited = Stance.CITING in link and miscounts and link.facts.is_reliable(old)
    derived = (
        cited or Stance.DERIVED | Stance.ASSERTED in link
    ) and Stance.NEW | Stance.CONDITIONAL not in link
    return next_row or (derived and not old.doubtful)


def _is_mechanical(claim: Claim, repair: Repair) -> bool:
    """Whether it is a slip of the pen."""
    if repair.kind == "ratio":
        return repair.old.op in ("div", "inverse") or bool(repair.old.shape)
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
    may_define = link.head and not link.is_instance
    if (
        link.sign != "="
        or not link.is_comparable
        or may_define
        or not link.names & link.facts.sure.transposed
    ):
        return None
    own = inquiry.own
    known = {part.name for part, _ in reached(link.facts.sure, link.left)}
    misfit = own.finding.code in ("shape-clash", "shape-unclear") and free_names(link.right) <= known
    if not (misfit or (inquiry.failing and are_related(inquiry.failing.claim))):
        return None
    for edited in with_one_transpose(link.right):
        mended = link.between(link.left, edited)
        if holds(mended) and isinstance(reading := Readings(mended).likeliest, Reading):
            if own.reading is None:
                return Outcome(Fails("shape-clash", f"{own.finding.message}; did you mean {latex(edited)}?"))
            old, new = own.reading.claim.right, reading.claim.right
            return replace(own, repairs=(Repair(1, old, new, new, "transpose", True),))
    return None


def end_of_proof(inquiry: Inquiry) -> Outcome | None:
    """A proof whose last step holds ends one small edit from its theorem."""
    ending = inquiry.link.proof_end
    if ending is None or (other := Inquiry(ending)).confirmation:
        return None
    outcome = near_miss(other)
    if not (outcome and outcome.repairs[0].side):
        return None
    return None if first_holding(other.confirming()) else outcome
