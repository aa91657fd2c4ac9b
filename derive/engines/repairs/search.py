"""The search for one small edit that makes a claim hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby

from derive.engines.budget import DECISION_STEPS, REPAIR_STEPS
from derive.engines.decide import decide
from derive.engines.findings import Holds, Open, Repair
from derive.engines.questions import question
from derive.engines.repairs.candidates import are_related, edits_of
from derive.engines.repairs.numbers import fitted_numbers, right_digits
from derive.engines.repairs.screening import Sieve, sieves
from derive.engines.repairs.sites import Candidate, sides_of, with_side
from derive.engines.repairs.smallness import changed_weight, is_small
from derive.evaluate.numbers import is_closed
from derive.terms.build import REVERSED
from derive.terms.claims import Claim
from derive.terms.decimals import decimals
from derive.terms.term import Term
from derive.terms.work import Exhausted, metered, share, spend

# Building an edited side takes about this much work, beside that of screening it.
CANDIDATE_STEPS = 8
# Edits that pass a screen and are then decided, and repairs returned.
MAX_CHECKED, MAX_REPAIRS = 4, 2
# The views of one claim that may each use up their share of the work.
MAX_VIEWS = 2
# The search pays this share of each full check, so that one or two costly checks end it.
CHECK_DISCOUNT = 4
# What keeps one edited claim open is likely to keep the next open too, at the same cost.
_OBSTACLES = ("over-limit", "unsampled-condition", "too-few-points", "no-convergence")


class _Undecidable(Exception):
    pass


@question
def find_repairs(claim: Claim, steps: int = REPAIR_STEPS) -> tuple[Repair, ...]:
    """Best first. After each, `decide` finds that the claim holds. The search has a budget of its own."""
    if claim.sign in REVERSED:
        return _reversed_bound(claim)
    if claim.sign == "≠" or not are_related(claim):
        return ()
    found: tuple[Repair, ...] = ()
    checked: set[Term] = set()
    with suppress(Exhausted, _Undecidable), metered(MAX_VIEWS * steps):
        for sieve in sieves(claim):
            if sieve.agrees:
                return ()  # it may be true, and then an edit that changes no value would pass
            found += _best(_mended(sieve, checked), steps)
            if any(repair.small for repair in found):
                break
    return tuple(sorted(found, key=_rank))


def search(
    claim: Claim,
    candidates: Iterable[Candidate],
    passes: Callable[[Claim], bool],
    holds: Callable[[Claim], bool],
) -> tuple[Repair, ...]:
    """The same search, for a caller with its own quick screen and its own decider."""
    screened = _screened(claim, candidates, lambda side, mended: passes(with_side(claim, side, mended)))
    return _best(_verified(claim, screened, holds, set()), MAX_VIEWS * REPAIR_STEPS)


def _best(repairs: Iterable[Repair], steps: int) -> tuple[Repair, ...]:
    found: list[Repair] = []
    with suppress(Exhausted), share(steps):
        for repair in repairs:
            found.append(repair)
            if len(found) == MAX_REPAIRS or repair.small:
                break
    return tuple(sorted(found, key=_rank))


def _rank(repair: Repair) -> tuple[bool, int, int]:
    return not repair.small, -repair.side, changed_weight(repair)


def _reversed_bound(claim: Claim) -> tuple[Repair, ...]:
    repair = _judged(claim, Repair(1, claim.right, claim.right, claim.right, "direction", small=False))
    with suppress(Exhausted), metered(DECISION_STEPS):
        for sieve in sieves(claim) if repair.small else ():
            gaps = [-gap if claim.sign in ">≥" else gap for gap in sieve.gaps()]
            if gaps and min(gaps) > -1e-9 and not sieve.agrees:
                finding = decide(replace(claim, sign=REVERSED[claim.sign]))
                return (repair,) if isinstance(finding, Holds) and finding.proved else ()
    return ()


def _mended(sieve: Sieve, checked: set[Term]) -> Iterator[Repair]:
    claim, wanted = sieve.claim, sieve.wanted()
    digits = right_digits(claim, sieve.seen) if is_closed(*sides_of(sieve.seen)) else []
    fitted = (fitted_numbers(claim, side, sieve.gap) for side, names in wanted.items() if not names)
    is_near = sieve.is_rough and sieve.passes(1, claim.right)  # then rounding may explain the gap
    edits = () if is_near else edits_of(claim, wanted, ("sign",) if digits else ())
    candidates = chain(edits, digits, *(() if is_near or digits else fitted))
    screened = _screened(claim, (c for c in candidates if not sieve.rules_out(c)), sieve.passes)
    for repair in _verified(claim, screened, _holds, checked):
        vanishes = repair.kind != "sign" and sieve.is_zero(repair.mended)
        yield replace(repair, small=False) if vanishes or is_near else repair


def _holds(claim: Claim) -> bool:
    with metered(DECISION_STEPS) as work:  # so few edits pass a screen that each may have a full check
        finding = decide(claim)
    with suppress(Exhausted):
        spend(work.spent // CHECK_DISCOUNT)
    if isinstance(finding, Open) and finding.code in _OBSTACLES:
        raise _Undecidable
    return isinstance(finding, Holds)


def _screened(
    claim: Claim, candidates: Iterable[Candidate], passes: Callable[[int, Term], bool]
) -> Iterator[Repair]:
    seen = set(enumerate(sides_of(claim)))
    for _, group in groupby(candidates, key=lambda candidate: candidate[3]):
        found = []
        for side, site, new, kind in group:
            spend(CANDIDATE_STEPS)
            if (side, mended := site.replaced(new)) not in seen:
                seen.add((side, mended))
                if passes(side, mended):
                    found.append(_judged(claim, Repair(side, site.term, new, mended, kind, small=False)))
                    if found[-1].small:
                        yield found.pop()
                    elif mended in sides_of(claim):
                        found.pop()  # a copy of the other side is no help to anyone
        yield from sorted(found, key=_rank)


def _judged(claim: Claim, repair: Repair) -> Repair:
    return replace(repair, small=is_small(claim, repair))


def _verified(
    claim: Claim, screened: Iterable[Repair], holds: Callable[[Claim], bool], checked: set[Term]
) -> Iterator[Repair]:
    found: list[Repair] = []
    for repair in screened:
        if len(checked) == MAX_CHECKED:
            return
        # A slip on the right can often be mirrored on the left, which tells nothing more.
        repeats = any(r.side > repair.side or (r.kind == repair.kind and not repair.small) for r in found)
        if repair.mended not in checked and not repeats:
            checked.add(repair.mended)
            if holds(with_repair(claim, repair)):
                found.append(repair)
                yield repair


def with_repair(claim: Claim, repair: Repair) -> Claim:
    """A decimal in place of one that was worked out has been worked out too."""
    if repair.kind == "direction":
        return replace(claim, sign=REVERSED[claim.sign])
    worked_out = decimals(repair.new) if claim.rounded.intersection(decimals(repair.old)) else ()
    return replace(with_side(claim, repair.side, repair.mended), rounded=claim.rounded.union(worked_out))
