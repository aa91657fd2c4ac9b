"""What stops a refutation: a reading or an unstated fact under which the link would hold."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from derive.engines.budget import OVER_LIMIT, allowance
from derive.engines.decide import holds_numerically
from derive.engines.findings import Fails, Open
from derive.engines.repairs.sites import written_parts
from derive.policy.inquiry import Inquiry, first_holding
from derive.reading.facts import Topic, View
from derive.reading.stance import Stance
from derive.terms.claims import Claim, Property
from derive.terms.names import Name
from derive.terms.walk import free_names, free_symbols, subterms

_UNEXPLAINED_BY_DOMAINS = ("sign", "number", "exponent", "index", "limit", "ratio")


def other_reading(inquiry: Inquiry) -> Open | None:
    """A near miss bears out the likeliest reading, so it outweighs readings that cannot be checked."""
    link, slip = inquiry.link, inquiry.refutation and inquiry.refutation.slip
    if link.is_unread or link.arrow or link.proof_end:
        return None
    with allowance() as work:
        rival = first_holding(inquiry.confirming())
        unchecked = work.cut_short and not slip
        rival = rival or first_holding(inquiry.doubtful(at_values=not slip))
    if rival:
        return Open(*rival.caveat or ("other-reading", "it may hold under another reading"))
    return OVER_LIMIT if unchecked else None


def _diagnosed(inquiry: Inquiry) -> Fails:
    assert inquiry.refutation and isinstance(inquiry.refutation.finding, Fails)
    return inquiry.refutation.finding


def _is_plain_slip(inquiry: Inquiry) -> bool:
    slip = inquiry.refutation.slip if inquiry.refutation else None
    return slip is not None and (
        slip.kind == "direction" or (slip.kind in _UNEXPLAINED_BY_DOMAINS and not inquiry.link.is_numeric)
    )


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


def unstated_property(inquiry: Inquiry) -> str:
    """A property that would make it true is missing only if the text describes the arrays in full."""
    fails, link, outcome = _diagnosed(inquiry), inquiry.link, inquiry.refutation
    if not (fails.true_if and outcome and outcome.reading) or fails.only_for_unstated_domain:
        return ""
    claim, slip = outcome.reading.claim, outcome.slip
    arrays = [symbol.name for symbol in free_symbols(claim.left, claim.right) if symbol.shape]
    if slip and slip.kind == "transpose":
        moved = set(subterms(slip.old, bodies=False)) ^ set(subterms(slip.new, bodies=False))
        turned = {name for part in moved if part.op == "transpose" for name in free_names(part)}
        arrays = [name for name in arrays if name in turned and Name(name).is_capital]
    elif _is_plain_slip(inquiry):
        return ""
    declared = link.facts.view(View.LOCAL).declarations
    # A matrix that its own side or a definition transposes elsewhere is not taken to be symmetric.
    defined = [part.args[1] for part in subterms(claim.left) if part.op == "named"]
    plain = (
        {part.args[0].name for part in subterms(claim.right, *defined) if part.op == "transpose"}
        if slip
        else set()
    )
    contrasted = bool(arrays) and plain.issuperset(arrays)
    # Nor is one that the left side has both ways, or that a rule standing alone transposes.
    written = Counter(part.name for part in written_parts(claim.left) if part.op == "sym")
    alone = link.is_first and not outcome.reading.resolved.used and claim.left.op == "transpose"
    turned_left = {part.args[0].name for part in subterms(claim.left) if part.op == "transpose"}
    plain |= {name for name in arrays if slip and (alone or (name in turned_left and written[name] > 1))}
    described = all(name in declared or name in plain for name in arrays) or not (
        slip or link.facts.place.section
    )
    remarks = link.facts.remarks(arrays)
    squares = [
        s.name for s in free_symbols(claim.left, claim.right) if s.name in arrays and len(set(s.shape)) == 1
    ]
    hinted = remarks & {Topic.UNREAD, Topic.RESTRICTED} or Stance.FOREIGN in link
    hinted = (
        hinted
        or (Topic.SYMMETRY in remarks and not contrasted and _holds_if_symmetric(claim, squares))
        or link.is_numeric
    )
    excused = (hinted or not described) and (arrays or not slip)
    return f"{fails.true_if}, which the text does not say" if excused else ""
