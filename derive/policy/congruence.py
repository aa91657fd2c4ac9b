"""Decides a link by the parts in which its sides differ, when the whole is beyond the engines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from derive.engines.findings import Holds, Repair
from derive.policy.inquiry import Outcome, holds
from derive.reading.atoms import is_hard, noncommuting, with_atoms, with_few_facts
from derive.reading.differences import (
    OPTIMA,
    Difference,
    as_link,
    descent,
    holds_an_order,
    is_any_constant,
    narrowed,
    summands,
    unspelt,
    whole,
    with_full_reach,
)
from derive.reading.links import Link, varying_in
from derive.reading.objectives import Objective
from derive.reading.written.opaque import is_part
from derive.terms import build as b
from derive.terms.functions import FUNCTIONS
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, subterms

Confirm = Callable[[Link], Outcome | None]

# With these codes the numbers have spoken against the whole link, and would against its parts.
_FAILED = ("not-an-identity", "unrelated-symbols", "redefined-or-wrong", "assumption", "value")


def worth_taking_apart(link: Link, code: str) -> Link | None:
    """The link, with a name for each part that was not read."""
    if link.sign == "≠" or (link.is_plain_arithmetic and not link.is_unread):
        return None
    named = link.with_parts_named
    if named is None or (code in _FAILED and not _is_hard(named.both) and not _is_up_to_a_constant(named)):
        return None
    return named


def confirmation(link: Link, confirm: Confirm) -> Outcome | None:
    if _is_up_to_a_constant(link):
        return _up_to_a_constant(link, confirm)
    if link.sign not in "=≈":
        atoms = with_atoms(link)
        return confirm(atoms) if atoms else None
    reaching = Difference(with_full_reach(link.left), "=", with_full_reach(link.right))
    readings = dict.fromkeys((reaching, replace(whole(link), sign="=")))
    found = next(filter(None, map(_Congruence(link, confirm).equal, readings)), None)
    if found is None:
        return None
    return _joined(found, "the sides differ only in parts that are equal")


def _joined(outcomes: list[Outcome], message: str) -> Outcome | None:
    """The weakest of them speaks for all."""
    held = [(o, o.finding) for o in outcomes if isinstance(o.finding, Holds)]
    outcome, finding = min(
        held, key=lambda pair: (pair[1].proved, not (pair[0].reading and pair[0].reading.follows))
    )
    return replace(
        outcome, finding=replace(finding, code="congruence", message=f"{message}: {finding.message}")
    )


class _Congruence:
    def __init__(self, link: Link, confirm: Confirm) -> None:
        self.link, self.confirm = link, confirm

    def equal(self, difference: Difference) -> list[Outcome] | None:
        """What confirms each of the parts that it comes down to."""
        if unspelt(difference.left) is unspelt(difference.right):
            same = self.confirm(self.link.alone(b.sym("x"), b.sym("x")))
            if not same:
                return None
            return [Outcome(replace(same.finding, message="they are written alike"))]
        return next(filter(None, self._attempts(difference)), None)

    def _attempts(self, difference: Difference) -> Iterator[list[Outcome] | None]:
        left, right, is_hard = difference.left, difference.right, _is_hard(difference.both)
        # A class or an antiderivative equals what it holds, but cannot take its place in a formula.
        is_exact = not contains(difference.both, "antiderivative") and not holds_an_order(difference.both)
        if difference.around and is_exact and not is_hard:
            yield self._decided(part := _part(self.link, difference))
            yield from (self._decided(bare) for bare in with_few_facts(part, self.link) if holds(bare))
            return
        yield self._all(narrowed(self.link, difference))
        if is_exact and not is_hard and not self.link.head:
            part = _part(self.link, difference)
            yield from (self._decided(bare) for bare in with_few_facts(part, self.link) if holds(bare))
        if {left.op, right.op} <= {"argmax", "argmin"} and left.args[1:] == right.args[1:]:
            for cores in product(Objective(self.link, left).cores(), Objective(self.link, right).cores()):
                yield self.equal(difference.inside(*cores))
        elif is_hard and (is_exact or all(term.op == "add" for term in difference.around)):
            part = _part(self.link, difference)
            yield self._decided(with_atoms(part))
            is_read = not any(is_part(term) or term.op in OPTIMA for term in subterms(part.both))
            if is_read and difference.around:
                yield self._decided(part)

    def _all(self, differences: list[Difference]) -> list[Outcome] | None:
        outcomes: list[Outcome] = []
        for difference in differences:
            if not (found := self.equal(difference)):
                return None
            outcomes += found
        return outcomes

    def _decided(self, part: Link | None) -> list[Outcome] | None:
        outcome = self.confirm(part) if part else None
        return [outcome] if outcome else None


def _part(link: Link, difference: Difference) -> Link:
    return noncommuting(as_link(link, difference), link, [])


def _is_hard(term: Term) -> bool:
    return any(map(is_hard, subterms(term)))


# "+ const"


def _is_up_to_a_constant(link: Link) -> bool:
    return link.sign == "=" and link.right.op == "add" and any(map(is_any_constant, summands(link.right)))


def _up_to_a_constant(link: Link, confirm: Confirm) -> Outcome | None:
    """The sides differ by a constant if their exponentials are proportional."""
    left, right = (b.add(*[t for t in summands(side) if not is_any_constant(t)]) for side in link.both.args)
    head = link.opening or link.left
    while head.op in ("neg", "ln", "log"):
        head = head.args[0]
    varying = varying_in(head, right)
    ratio = as_link(
        replace(link, varying=varying), Difference(b.apply("exp", left), "∝", b.apply("exp", right))
    )
    is_read = not any(is_part(term) or term.op in OPTIMA for term in subterms(ratio.both))
    attempts = (with_atoms(ratio), ratio if is_read else None)
    outcome = next(filter(None, (confirm(attempt) for attempt in attempts if attempt)), None)
    if not (outcome and isinstance(outcome.finding, Holds)):
        return None
    message = f"the difference of the sides does not depend on {', '.join(map(latex, varying))}"
    return replace(
        outcome, finding=replace(outcome.finding, code="congruence", message=message), reading=None
    )


# A slip in the part that changes


def rewritten_part(link: Link) -> Link | None:
    """The one part that changes, if it is algebra that every reading of the notation agrees on."""
    if link.sign != "=" or _is_up_to_a_constant(link) or any(side.reader.guesses for side in link.sides):
        return None
    found = next((part for part in descent(link) if not _is_hard(part.both)), None)
    if not found or free_names(found.left) != free_names(found.right) or not free_names(found.left):
        return None
    if holds_an_order(link.both) or contains(link.both, "argmax", "argmin", "antiderivative"):
        return None  # these forgive a factor or a term
    for choice in link.doubts:
        other = link.reread(frozenset({choice}))
        kept = other and any(part.both is found.both for part in descent(other))
        if not kept and choice != "sum-reach":
            return None
    return _part(link, found)


def is_slip(part: Link, repair: Repair) -> bool:
    """An operator may hide a change, as a norm does a sign. But nobody rewrites a part and changes it too."""
    if not (repair.small and repair.kind in ("sign", "number", "factor")):
        return False
    if free_names(repair.old) != free_names(repair.new):
        return False
    is_copy = _skeleton(part.left) == _skeleton(part.right)
    return not is_copy and not holds(part.between(part.left, b.neg(part.right)))


def _skeleton(term: Term) -> Counter[str]:
    """How often each symbol and each function is written."""
    if term.op == "sym":
        return Counter([term.name])
    return sum(map(_skeleton, term.args), Counter([term.op] * (term.op in FUNCTIONS)))
