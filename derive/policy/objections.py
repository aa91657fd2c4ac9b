"""What stops a refutation: a reading or an unstated fact under which the link would hold."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from derive.engines.budget import OVER_LIMIT, allowance
from derive.engines.decide import holds_numerically
from derive.engines.findings import Fails, Open
from derive.engines.repairs.candidates import counting_names
from derive.engines.repairs.sites import written_parts
from derive.evaluate.numbers import is_closed
from derive.kernel.objectives import OPTIMA
from derive.policy.inquiry import Inquiry, first_holding, holds
from derive.reading.facts import Equation, Topic, View, names_in
from derive.reading.stance import Stance
from derive.terms.build import ONE, PLUS_MINUS, ZERO, neg, num
from derive.terms.claims import Claim, Property
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, substitute, subterms
from derive.terms.work import Exhausted

# Symbols that are tried at these values, alone and in pairs.
MAX_LOST = 4
_PLAIN_VALUES = (ZERO, ONE, num(Fraction(1, 2)))


def other_reading(inquiry: Inquiry) -> Open | None:
    """A near miss bears out the likeliest reading, so it outweighs readings that cannot be checked."""
    link, slip = inquiry.link, inquiry.refutation and inquiry.refutation.slip
    if link.is_unread or link.arrow or link.proof_end:
        return None
    with allowance() as work:
        rival = first_holding(inquiry.confirming())
    with suppress(*[Exhausted] * bool(slip)), allowance():
        rival = rival or first_holding(inquiry.doubtful(at_values=not slip))
    if rival:
        return Open(*rival.caveat or ("other-reading", "it may hold under another reading"))
    return OVER_LIMIT if work.cut_short and not slip else None


def special_case(inquiry: Inquiry) -> bool:
    """Words such as "for a fair coin" may give a plain value to a symbol that the right side lacks."""
    link, reading = inquiry.link, inquiry.refutation and inquiry.refutation.reading
    if Stance.NARROWED not in link or not (link.is_first or Stance.CUSTOMARY in link) or not reading:
        return False
    claim = reading.claim
    moved = {label_of(part.args[1]) for part in subterms(claim.left) if part.op == "diff"}
    written = free_symbols(
        claim.left, claim.right, *(p for law in claim.assumptions.laws for p in law.args[1:])
    )
    fixed = moved.union(*(s.shape for s in written))
    symbols = [s for s in written if not (s.shape or s in fixed) and is_closed(*s.args)]
    counts = counting_names(claim.left) | counting_names(claim.right)
    lost = [s for s in symbols if s not in free_symbols(link.right)][:MAX_LOST]
    cases = [{one: value} for one in lost for value in _PLAIN_VALUES]
    cases += [
        dict(zip(pair, values, strict=True))
        for pair in combinations(lost, 2)
        for values in product((ZERO, ONE), repeat=2)
    ]
    cases.append({s: ONE for s in symbols if s.name in counts})  # one example
    return any(holds_numerically(_at(claim, case)) for case in cases if case)


def holds_in_the_limit(inquiry: Inquiry) -> bool:
    reading = inquiry.refutation and inquiry.refutation.reading
    if not (reading and reading.claim.sign == "=" and reading.claim.assumptions.tends):
        return False
    return not inquiry.link.has_derivative and holds_numerically(replace(reading.claim, sign="≈"))


def lists_both_values(inquiry: Inquiry) -> bool:
    """`-(1 ± r)` and `-1 ± r` are the same pair. Inside a function or a power, the signs go together."""
    link = inquiry.link
    if link.sign != "=" or not all(map(_is_a_pair, link.both.args)):
        return False
    return holds(link.alone(link.left, substitute(link.right, {PLUS_MINUS: neg(PLUS_MINUS)})))


def _is_a_pair(term: Term) -> bool:
    signed = [arg for arg in term.args if PLUS_MINUS.name in free_names(arg)]
    is_linear = term.op in ("add", "neg", "mul", "div") and len(signed) == 1
    return term is PLUS_MINUS or (is_linear and _is_a_pair(signed[0]))


def _at(claim: Claim, values: dict[Term, Term]) -> Claim:
    left, right, *laws = (
        substitute(term, values) for term in (claim.left, claim.right, *claim.assumptions.laws)
    )
    return replace(claim, left=left, right=right, assumptions=replace(claim.assumptions, laws=tuple(laws)))


def _diagnosed(inquiry: Inquiry) -> Fails:
    assert inquiry.refutation and isinstance(inquiry.refutation.finding, Fails)
    return inquiry.refutation.finding


def _is_plain_slip(inquiry: Inquiry) -> bool:
    outcome = inquiry.refutation
    if not (outcome and outcome.slip) or outcome.slip.kind in ("transpose", "order"):
        return False
    if outcome.slip.new.op == "sqrt":
        return False  # a root may hold merely by keeping to the domain
    return outcome.slip.kind == "direction" or (outcome.mechanical and not inquiry.link.is_numeric)


def _holds_if_symmetric(claim: Claim, matrices: list[Name]) -> bool:
    known = claim.assumptions.properties
    more: dict[str, frozenset[Property]] = {
        name: known.get(name, frozenset()) | {Property.SYMMETRIC} for name in matrices
    }
    return holds_numerically(
        replace(claim, assumptions=replace(claim.assumptions, properties={**known, **more}))
    )


def unstated_domain(inquiry: Inquiry) -> str:
    """Many a slip is true where something is 0 or 1. Only a lost absolute value is explained by a domain."""
    fails = _diagnosed(inquiry)
    explains = fails.only_for_unstated_domain and not _is_plain_slip(inquiry)
    return f"{fails.true_if}, which the text does not say" if explains else ""


def unused_constraint(inquiry: Inquiry) -> bool:
    """An equation in the variables of an optimum may restrict them, and the engines do not impose it."""
    link = inquiry.link
    optima = [part for part in subterms(link.both) if part.op in OPTIMA]
    stems = {symbol.name.stem for part in optima for symbol in free_symbols(*part.args[1:])}
    equations = (
        [Term("row", (found.left, found.right)) for found, _ in link.facts.current(Equation)] if stems else []
    )
    tied = (
        {x.name for x in free_symbols(one) if x.name.stem in stems}
        for one in equations
        if not contains(one, "diff", "prime")
    )
    return any(len(names) > 1 or any(name.indices for name in names) for names in tied)


def unstated_property(inquiry: Inquiry) -> str:
    """A property that would make it true is missing only if the text describes the arrays in full."""
    fails, link, outcome = _diagnosed(inquiry), inquiry.link, inquiry.refutation
    if not (fails.true_if and outcome and outcome.reading) or fails.only_for_unstated_domain:
        return ""
    claim, slip = outcome.reading.claim, outcome.slip
    symbols = [symbol for symbol in free_symbols(claim.left, claim.right) if symbol.shape]
    if slip and slip.kind == "transpose":
        moved = set(subterms(slip.old, bodies=False)) ^ set(subterms(slip.new, bodies=False))
        turned = {name for part in moved if part.op == "transpose" for name in free_names(part)}
        symbols = [symbol for symbol in symbols if symbol.name in turned and symbol.name.is_capital]
    elif _is_plain_slip(inquiry):
        return ""
    arrays = [symbol.name for symbol in symbols]
    remarks, told_apart = (
        link.facts.remarks(arrays),
        _told_from_their_transposes(inquiry, claim) if slip else set(),
    )
    contrasted = bool(arrays) and told_apart.issuperset(arrays)
    squares = [symbol.name for symbol in symbols if len(set(symbol.shape)) == 1]
    hinted = (
        Topic.RESTRICTED in remarks
        or link.is_numeric
        or any(names_in(equation) <= set(arrays) for equation, _ in link.facts.current(Equation))
        or (not contrasted and (Topic.UNREAD in remarks or Stance.FOREIGN in link))
        or (not contrasted and Topic.SYMMETRY in remarks and _holds_if_symmetric(claim, squares))
    )
    known = told_apart | link.facts.view(View.LOCAL).declarations.keys()
    described = known.issuperset(arrays) or not (slip or link.facts.place.section)
    excused = (hinted or not described) and (arrays or not slip)
    return f"{fails.true_if}, which the text does not say" if excused else ""


def _told_from_their_transposes(inquiry: Inquiry, claim: Claim) -> set[str]:
    """The matrices that the author does not take to be symmetric.

    Their own side or a definition transposes them elsewhere, the left side has them both ways,
    or the link is a rule for transposing.
    """

    def transposed(*terms: Term) -> set[Name]:
        return {label_of(part.args[0]).name for part in subterms(*terms) if part.op == "transpose"}

    if inquiry.link.is_first and not inquiry.used and claim.left.op == "transpose":
        return set(free_names(claim.left)) if contains(claim.right, "transpose") else set()
    written = Counter(part.name for part in written_parts(claim.left) if part.op == "sym")
    defined = [part.args[1] for part in subterms(claim.left) if part.op == "named"]
    return {
        *transposed(claim.right, *defined),
        *(name for name in transposed(claim.left) if written[name] > 1),
    }
