"""What shows that a failing link was understood. Each kind of evidence returns the failure that it supports.

Many true steps lean on facts that were never read, so a mismatch alone refutes nothing.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.engines.decide import holds_numerically, is_understood
from derive.engines.findings import Fails, Holds
from derive.engines.optimum import is_spelt_out
from derive.engines.repairs.candidates import counting_names, mentions
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import unsigned
from derive.evaluate.numbers import is_closed as has_value
from derive.evaluate.screen import Screen
from derive.policy.backward import is_backward_pass
from derive.policy.inquiry import Inquiry, Outcome, holds
from derive.policy.steps import step_of
from derive.reading.conditions import isolated
from derive.reading.definitions import is_closed, is_value
from derive.reading.facts import InDomain, Topic, View
from derive.reading.letters import MOMENTS_OF_A_LAW
from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.reading.resolution import Resolved, Unresolved
from derive.reading.resolve import names, resolve
from derive.reading.scope import Declaration
from derive.reading.stance import Stance
from derive.terms.build import ONE, ZERO, add, transpose
from derive.terms.claims import Claim, Property
from derive.terms.decimals import figure
from derive.terms.names import PLACE, Name
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, substitute, subterms, unnamed

MAX_TRANSPOSES = 12  # places tried for one
MAX_FACTS_BACK = 40  # for the shape of a new definition, or each of a chain would open all before it
_OF_FACTORS = frozenset({Property.ORTHOGONAL, Property.DIAGONAL, Property.LOWER, Property.UPPER})
_CALCULUS = ("diff", "prime", "integral", "antiderivative", "limit")


# What the sides speak of


def quantities(claim: Claim) -> tuple[frozenset[str], frozenset[str]]:
    counts = counting_names(claim.left) | counting_names(claim.right)
    return mentions(claim.left) - counts, mentions(claim.right) - counts


def is_opaque(claim: Claim) -> bool:
    """Whether it holds a function of which nothing is known."""
    return contains(claim.left, "call") or contains(claim.right, "call")


def accounted_for(inquiry: Inquiry, *, guessed: bool = False, unlinked: bool = False) -> Reading | None:
    """The failing reading, if every fact in use is reliable and nothing was guessed or left unread."""
    link, reading = inquiry.link, inquiry.failing
    if reading is None or (reading.resolved.guessed and not guessed):
        return None
    if bool(reading.resolved.unlinked) != unlinked:
        return None
    others = (link.reread(frozenset({choice})) for choice in link.doubts if not link.head)
    if any(other and other.is_fresh and not other.is_numeric for other in others):
        return None  # it may define a letter that has a meaning by custom, as `B(a, b)` has
    used, free = inquiry.used, free_symbols(reading.claim.left, reading.claim.right)
    recurrence = any(s.args and s.name == d.head.name and d.parameters for d in used for s in free)
    # Values that are listed with dots fix the members between them too.
    listed = {d.head.name.letter for d in used if is_value(d) and d.head.name.subscript}
    if contains(link.both, "sum", "prod") and any(s.name.letter in listed and s.name.subscript for s in free):
        return None
    # The exponential of a square matrix is taken by entries, which may not be what is meant.
    powers = (part for part in subterms(reading.claim.left, reading.claim.right) if part.op in ("exp", "pow"))
    if any(len(set(part.args[-1].shape)) == 1 for part in powers):
        return None
    return reading if not recurrence and link.facts.is_reliable(*used) else None


def _is_closed_world(inquiry: Inquiry, reading: Reading, *, cited: bool = False) -> bool:
    """Whether nothing that we cannot see may tie its symbols together."""
    link = inquiry.link
    unread = Stance.FOREIGN in link or inquiry.remarks & {Topic.UNREAD, Topic.UNDECIDED, Topic.CYCLIC}
    has_parts = any(Name(name).superscript in ("+", "-") for name in link.names)  # of one number, as x⁺ is
    return not (is_opaque(reading.claim) or unread or has_parts or (Stance.CITING in link and not cited))


def _has_labelled_names(link: Link) -> bool:
    """`μ_x` is likely to depend on `x`."""
    letters = {Name(name).letter for name in link.names}
    loose = [Name(name) for name in link.names if name not in link.facts.definitions and "(" not in name]
    return any(Name(label).letter in letters for name in loose for label in name.subscript if label != PLACE)


def _failure(inquiry: Inquiry) -> Outcome | None:
    reading = inquiry.failing
    return replace(inquiry.own, repairs=find_repairs(reading.claim)) if reading else None


# The evidence


def with_one_transpose(side: Term) -> Iterator[Term]:
    """A written side, with each factor and each term in turn transposed or no longer so."""

    def edits(term: Term) -> Iterator[Term]:
        for place, part in enumerate(term.args if term.op != "sym" else ()):
            stands = term.op == "mul" or (term.op in ("add", "neg") and part.op == "sym")
            turned = part.args[0] if part.op == "transpose" else transpose(part)
            for new in (*[turned] * (stands and part.op not in ("num", "div")), *edits(part)):
                yield term.with_args((*term.args[:place], new, *term.args[place + 1 :]))

    return islice(edits(side), MAX_TRANSPOSES)


def declared_shapes(inquiry: Inquiry) -> Outcome | None:
    """Even a definition must fit the shapes that its own passage declares."""
    link, facts = inquiry.link, inquiry.link.facts
    local = facts.view(View.LOCAL)
    if link.arrow or Stance.CONDITIONAL in link or link.names.isdisjoint(local.declarations):
        return None
    if not link.is_fresh and inquiry.own.finding.code == "no-such-entry":
        return replace(inquiry.own, finding=Fails("no-such-entry", inquiry.own.finding.message))
    if (not link.is_fresh and inquiry.own.finding.code != "shape-clash") or any(
        Name(n).primes for n in link.names
    ):
        return None
    here = {found for found, fact in facts.current(Declaration) if fact.paragraph_end >= facts.passage_start}
    declared = {name: shapes for name, shapes in local.declarations.items() if shapes[0] in here}
    # A name that is given a new value may be given a new shape with it.
    renamed = (
        link.head
        and (Stance.NEW in link or link.right.op == "matrix")
        and not any(
            f.paragraph_end == facts.place.paragraph_end
            for d, f in facts.current(Declaration)
            if d.symbol is link.left
        )
    )
    sized = not renamed and (
        not link.is_fresh or any(found.sizes for found in declared.get(link.left.name, ()))
    )
    oldest = facts.count - MAX_FACTS_BACK if link.is_fresh else 0
    near = replace(
        inquiry.readings.first,
        uses=lambda d: d.order >= oldest and inquiry.readings.formulas(d) and facts.in_scope(d),
    )

    def fitted(right: Term) -> Resolved | Unresolved:
        return resolve(replace(local, declarations=declared), (link.left, right) if sized else (right,), near)

    found = fitted(link.right)
    if not isinstance(found, Unresolved) or found.code != "shape-clash":
        return None
    # Two sizes with different letters may be equal for a reason that was not read.
    is_plain = inquiry.remarks.isdisjoint({Topic.UNREAD, Topic.UNDECIDED})
    if not is_plain and not any(
        isinstance(fitted(side), Resolved) for side in with_one_transpose(link.right)
    ):
        return None
    latest = (group[0] for group in local.definitions.values())
    equated = any(d.body.op == "sym" and d.solved and facts.in_scope(d) for d in latest)  # "if n = m"
    return None if equated else Outcome(Fails(found.code, found.message))


def worked_arithmetic(inquiry: Inquiry) -> Outcome | None:
    reading = inquiry.failing if inquiry.link.is_plain_arithmetic else None
    return _failure(inquiry) if reading and not reading.resolved.guessed else None


def worked_values(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    reading = (
        None if link.may_be_equation or link.is_fresh or link.sign not in "=≈" else accounted_for(inquiry)
    )
    if reading is None or not has_value(reading.claim.left, reading.claim.right):
        return None
    cited = Stance.CITING in link and not link.is_instance
    stated = Stance.DERIVED not in link and (cited or Stance.ASSUMED | Stance.EXPLAINS in link)
    restated = link.is_variant and (
        Stance.NEW in link
        or not figure(link.right)
        or link.meanings[0].shown
        or (Stance.WORDED in link and Stance.DERIVED not in link)
    )
    # A name that had a plain number, and now has another
    renumbered = figure(link.right) and any(d.head is link.left and figure(d.body) for d in inquiry.used)
    restated = restated or (bool(renumbered) and (Stance.DERIVED not in link or not link.is_first))
    # With no word to lead to it, `a b = 6` may be one of several settings that the text lists.
    listed = (
        Stance.BARE in link and Stance.DISPLAYED not in link and link.is_first and bool(figure(link.right))
    )
    listed = listed and any(figure(found.body) for found in inquiry.used)
    return None if stated or restated or listed else _failure(inquiry)


def customary_meaning(inquiry: Inquiry) -> Outcome | None:
    return _failure(inquiry) if Stance.CUSTOMARY in inquiry.link else None


def _cancels_a_parameter(premise: Term, kept: frozenset[str]) -> bool:
    """From `a x = 0` to `x = 0`, authors take for granted that the coefficient is not 0."""
    product, zero = premise.args[:2]
    dropped = (factor.op == "sym" and factor.name not in kept for factor in product.args)
    return premise.op == "eq" and product.op == "mul" and zero is ZERO and bool(kept) and any(dropped)


def _follows_with_longer_sums(link: Link, premise: Term) -> bool:
    """`Σ x_i - m` may have lost the brackets of `Σ (x_i - m)`."""

    def lengthened(side: Term) -> Term:
        if side.op != "add" or side.args[0].op != "sum":
            return side
        first, *others = side.args
        return first.with_args((add(first.args[0], *others), *first.args[1:]))

    longer = premise.with_args(tuple(map(lengthened, premise.args)))
    step = step_of(replace(link, premise=longer)) if longer is not premise else None
    return bool(step and isinstance(step.finding, Holds))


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
    lists_roots = answers and Stance.DERIVED in link
    several = Stance.CONDITIONAL in link or (Stance.ALTERNATIVE in link and not lists_roots)
    several = several or not link.premise_stands_alone
    if several and not link.arrow:
        return None
    if step.finding.code == "loses-solution" and link.right.op == "sqrt" and not is_closed(link.right):
        return None  # a formula with a root is for what is positive, such as a deviation
    if _cancels_a_parameter(step.premise, after) or _follows_with_longer_sums(link, step.premise):
        return None
    outcome = Outcome(step.finding, step.reading, step.repairs(), diagnosed=True)
    if outcome.repairs and outcome.repairs[0].small:
        return outcome
    opaque = resolved.guessed or any(contains(term, "call") for term in resolved.terms)
    reliable = link.facts.is_reliable(*resolved.used) and Stance.CITING not in link
    directly = lists_roots or Stance.SOLE in link or Stance.WORDED not in link
    plain = link.arrow or (directly and (len(before) == 1 or (solved and Stance.DERIVED in link)))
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
    # A cited fact may have been put in and taken out again. That would not leave it one edit from holding.
    outcome = _failure(inquiry) if _is_closed_world(inquiry, reading, cited=True) else None
    return outcome if outcome and (Stance.CITING not in link or outcome.repairs) else None


def stated_laws(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, accounted_for(inquiry, guessed=True)
    if not reading or link.may_be_equation or Stance.ASSUMED | Stance.FOREIGN in link or link.is_variant:
        return None
    claim = reading.claim
    if is_spelt_out(claim):
        return None if reading.resolved.guessed or Stance.CITING in link else inquiry.own
    random = {name for law in claim.assumptions.laws for name in free_names(law)}
    introduced = frozenset().union(*quantities(claim)) <= random
    led = (
        Stance.DERIVED | Stance.ASSERTED in link
        or Stance.WORDED not in link
        or contains(link.right, "div", "sum")
    )
    unsettled = (
        _has_labelled_names(link) or Topic.UNDECIDED in inquiry.remarks or "mean-of-power" in link.doubts
    )
    # By custom these are the mean and the spread, though the text may not have said so.
    values = (unnamed(part) for law in claim.assumptions.laws for part in law.args[1:])
    stated = {part.name for value in values for part in (value, *value.args[: value.op == "pow"])}
    unsettled |= not (MOMENTS_OF_A_LAW - stated).isdisjoint(quantities(claim)[0] & quantities(claim)[1])
    if (
        unsettled
        or (link.is_fresh and not led)
        or not (
            introduced
            or (
                link.sign in "=≈"
                and led
                and Topic.UNREAD not in inquiry.remarks
                and Stance.CITING not in link
            )
        )
    ):
        return None
    families = any(found.head.op == "sym" and found.head.args for found in inquiry.used)
    return _failure(inquiry) if not families and is_understood(claim) else None


def claimed_for_all(inquiry: Inquiry) -> Outcome | None:
    """Either "for all" names each of its symbols, or both sides have the same few scalars."""
    link, reading = inquiry.link, accounted_for(inquiry)
    if (
        not reading
        or (link.may_be_equation and not link.is_for_all)
        or Stance.CITING in link
        or link.is_fresh
    ):
        return None
    claim = reading.claim
    if is_opaque(claim) or Stance.TO_SOLVE in link or link.is_update:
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


def spread_over_a_sum(inquiry: Inquiry) -> Outcome | None:
    """As in `(a + b)² = a² + b²` or `√(a + b) = √a + √b`. Of families and arrays, a cross term may vanish."""
    link, reading = inquiry.link, accounted_for(inquiry)
    if not reading or link.sign != "=" or link.may_be_equation or Stance.ASSUMED | Stance.CONDITIONAL in link:
        return None
    if Stance.WORDED in link and Stance.DERIVED not in link:
        return None  # it is as often quoted as it is made
    claim = reading.claim
    is_plain = not any(s.shape or s.args for s in free_symbols(claim.left)) and _is_closed_world(
        inquiry, reading
    )
    sums = (arg for arg in link.left.args if arg.op == "add")
    spread = (
        [substitute(link.left, {whole: unsigned(term)}) for term in whole.args] for whole in sums if is_plain
    )
    written = list(map(unsigned, link.right.args)) if link.right.op == "add" else []
    return _failure(inquiry) if written in spread and len(free_names(link.left)) > 1 else None


def worked_calculus(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, accounted_for(inquiry)
    if not reading or not contains(link.left, *_CALCULUS) or link.sign != "=":
        return None
    claim = reading.claim
    left, right = quantities(claim)
    if Stance.CITING in link and (inquiry.used or len(left | right) != 1 or left != right):
        return None  # the cited fact may tie two symbols, or give one its value
    # With an unspecified function it may be a differential equation, unless it is the limit of a quotient.
    if is_opaque(claim) and not (left == right and contains(link.right, "limit")):
        return None
    arrays = [symbol.name for symbol in free_symbols(claim.left, claim.right) if symbol.args]
    if link.facts.remarks(
        {*arrays, *map(names.family, arrays), *map(names.twin, map(names.family, arrays))}, general=False
    ) & {Topic.UNREAD, Topic.UNDECIDED}:
        return None  # families are the ones that carry unstated constraints
    works_out = right <= left if right else is_constant(claim) and not link.may_be_equation
    return _failure(inquiry) if works_out else None


def backward_pass(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, accounted_for(inquiry, unlinked=True)
    is_posed = Stance.NEW | Stance.TO_SOLVE | Stance.MAYBE_TO_SOLVE in link and Stance.DERIVED not in link
    if not reading or not is_backward_pass(link, reading) or link.may_be_equation or is_posed:
        return None
    extra = free_names(reading.claim.right) - free_names(reading.claim.left)
    # An index that is free on the right alone may be summed over by convention.
    if not extra.isdisjoint(counting_names(reading.claim.right)) or Topic.RESTRICTED in inquiry.remarks:
        return None
    if not extra:
        return _failure(inquiry)
    # Another symbol of the forward pass may stand in for the right one. Any other may be tied to the rest.
    forward = {name for group in link.facts.definitions.values() for name in free_names(group[0].body)}
    outcome = _failure(inquiry) if extra <= forward else None
    return outcome if outcome and any(repair.kind == "symbol" for repair in outcome.repairs) else None


def decomposed_matrices(inquiry: Inquiry) -> Outcome | None:
    """Nothing more is true of the factors of a decomposition than that they are orthogonal or the like."""
    link, reading = inquiry.link, accounted_for(inquiry)
    if not reading or link.sign != "=" or link.may_be_equation or link.is_variant or link.is_numeric:
        return None
    claim, (left, right) = reading.claim, quantities(reading.claim)
    matrices = [s for s in free_symbols(claim.left, claim.right) if s.shape and ONE not in s.shape]
    kinds = [claim.assumptions.properties.get(matrix.name, frozenset()) for matrix in matrices]
    if len(kinds) < 2 or not all(_OF_FACTORS & own for own in kinds) or not right <= left:
        return None
    led = Stance.DERIVED in link or Stance.WORDED not in link
    unsaid = inquiry.remarks & {Topic.UNREAD} or Stance.ASSUMED | Stance.NEW | Stance.FOREIGN in link
    # A matrix of which nothing is said may be symmetric, and then its singular vectors agree.
    declared = link.facts.view(View.LOCAL).declarations
    wholes = [found.head.name in declared for found in inquiry.used]
    if not led or unsaid or is_opaque(claim) or not any(wholes):
        return None
    # The author may mean the full decomposition, whose orthogonal factors are square.
    sizes = {matrix.shape[0]: matrix.shape[1] for matrix in matrices if len(set(matrix.shape)) == 2}
    square = replace(claim, left=substitute(claim.left, sizes), right=substitute(claim.right, sizes))
    return None if sizes and holds_numerically(square) else _failure(inquiry)


def is_constant(claim: Claim) -> bool:
    values = [entries for entries in Screen(claim).values(claim.left) if entries]
    same = (
        len(values) > 1
        and any(values[0])
        and all(all(map(math.isclose, entries, values[0])) for entries in values)
    )
    return same and not contains(claim.left, "eq", "cases")


def same_symbols(inquiry: Inquiry) -> Outcome | None:
    link, reading = inquiry.link, accounted_for(inquiry)
    if not reading or link.sign != "=" or link.may_be_equation or Stance.ASSUMED in link or link.is_variant:
        return None
    claim, (left, right) = reading.claim, quantities(reading.claim)
    if not _is_closed_world(inquiry, reading) or link.left.op == link.right.op == "sym":
        return None
    if not free_names(claim.right) <= free_names(claim.left) and free_names(claim.left):
        return None  # a new name may stand for old ones, as m does for n - 1
    if contains(link.both, "eq"):
        return None  # an indicator speaks of a label, whose values the text has seldom listed
    led = Stance.DERIVED in link or (Stance.WORDED not in link and not link.is_fresh)
    if not left and not right:  # as in the closed form of a sum
        return _failure(inquiry) if contains(link.left, "sum", "prod") else None
    if led and (inquiry.used or Stance.BARE in link) and _never_holds(inquiry, claim):
        return _failure(inquiry)
    # Families and matrices of which nothing is said are the ones that carry unstated constraints.
    declared, symbols = link.facts.view(View.LOCAL).declarations, free_symbols(claim.left, claim.right)
    arrays = [symbol.name for symbol in symbols if symbol.shape or symbol.args]
    if left != right or (link.head and not link.is_instance) or not set(arrays) <= declared.keys():
        return None
    # So do the factors that another matrix was split into.
    factors = (free_names(d.body) for group in link.facts.definitions.values() for d in group)
    matrices = {symbol.name for symbol in symbols if symbol.shape and ONE not in symbol.shape}
    if matrices and not all(map(matrices.isdisjoint, factors)):
        return None
    # One equation may fix one unknown, but not two, and not a matrix.
    # "Let a, b > 0. Then …" claims it for all such values.
    here = link.facts.place.paragraph_end
    introduced = {found.name for found, fact in link.facts.current(InDomain) if fact.paragraph_end == here}
    general = len(left) > 1 and left <= introduced and not link.premise
    rewritten = not link.is_first or bool(inquiry.used) or general
    return (
        _failure(inquiry)
        if led and (rewritten or arrays or (len(left) > 1 and Stance.BARE in link))
        else None
    )


def _never_holds(inquiry: Inquiry, claim: Claim) -> bool:
    """Whether one side is above the other wherever the facts that might apply allow."""
    link, (left, right) = inquiry.link, quantities(claim)
    # Where numbers were put in, a symbol that is left may have had one too, far from any that is tried.
    constant = not (left and right) and len(inquiry.used) > 1 and not any(map(is_value, inquiry.used))
    if not (left == right or constant) or link.has_derivative or claim.left.shape:
        return False
    possible = inquiry.readings.read(inquiry.readings.first, link.facts.view(View.POSSIBLE))
    return isinstance(possible, Reading) and any(
        holds_numerically(replace(possible.claim, sign=s)) for s in "<>"
    )
