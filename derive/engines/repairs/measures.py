"""The search for a slip in a claim whose expectations were spelt out. It edits only what was written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from derive.engines.algebra import decide
from derive.engines.findings import Holds, Repair
from derive.engines.questions import question
from derive.engines.repairs.candidates import are_related, counting_names, edits_of, mentions
from derive.engines.repairs.sites import (
    Candidate,
    Site,
    replaced_as_written,
    sides_of,
    sites,
    with_side,
    written_parts,
)
from derive.engines.repairs.smallness import is_small
from derive.evaluate.screen import Screen
from derive.reading.measures.binding import DIVERGENCE, EXPECTED
from derive.reading.measures.display import is_spelt, is_weight, shown
from derive.reading.measures.spaces import is_invented
from derive.reading.measures.spelling import CENTRED
from derive.terms.build import mul
from derive.terms.claims import Claim
from derive.terms.domains import Domain
from derive.terms.term import Term
from derive.terms.walk import subterms
from derive.terms.work import Exhausted, share, spend

# Each edit is worked out at every outcome, so the search is given more than that of a plain claim.
SEARCH_STEPS = 40_000
CANDIDATE_STEPS = 8
MAX_REPAIRS = 2
_TWO_OUTCOMES = Domain(Fraction(2), Fraction(2), whole=True)
# A dropped term may have mean 0, and a changed index or condition may be stationarity or independence.
KINDS = (
    "sign",
    "number",
    "exponent",
    "order",
    "ratio",
    "factor",
    "function",
    "bracket",
    "symbol",
    "operator",
    "limit",
    "index",
)


def as_written(claim: Claim) -> Claim:
    assumed = claim.assumptions
    domains = {
        name: domain for name, domain in assumed.domains.items() if not is_invented(Term("sym", (), name))
    }
    left, right = (shown(side, {}) for side in sides_of(claim))
    return replace(claim, left=left, right=right, assumptions=replace(assumed, domains=domains))


@question
def repairs_of(claim: Claim) -> list[Repair]:
    """Small ones, in the author's notation. After each, the claim holds."""
    written, found = as_written(claim), list[Repair]()
    if not are_related(claim):
        return found
    with suppress(Exhausted), share(SEARCH_STEPS):
        for side, mended, kind in _screened(claim):
            own, edited = sides_of(written)[side], shown(mended, {})
            repair = Repair(side, *_difference(own, edited), edited, kind, small=True)
            if any(map(is_invented, subterms(edited, labels=True))) or not is_small(
                written, repair, renames=False
            ):
                continue
            # A name that the edit removes may be tied to the rest by words that were not read.
            kept = mentions(mended) | mentions(sides_of(claim)[1 - side]) | counting_names(claim.right)
            if not mentions(sides_of(claim)[side]) <= kept:
                continue
            if isinstance(decide(with_side(claim, side, mended)), Holds):
                found.append(repair)
            if len(found) == MAX_REPAIRS or (found and side):
                break
    return sorted(found, key=lambda repair: -repair.side)


def _screened(claim: Claim) -> Iterator[tuple[int, Term, str]]:
    sizes = [part.args[3].name for part in subterms(claim.left, claim.right) if is_spelt(part)]
    small = claim.assumptions.with_domains(dict.fromkeys(sizes, _TWO_OUTCOMES))
    sides, screen = sides_of(claim), Screen(replace(claim, assumptions=small), 1)
    seen = set(enumerate(sides))
    candidates = chain(_reversed_divergences(sides), _moved_factors(sides), edits_of(claim, kinds=KINDS))
    for side, site, new, kind in candidates if screen.agrees(*sides) is False else ():
        spend(1)
        if _is_written(site, new, kind) and (side, mended := site.replaced(new)) not in seen:
            spend(CANDIDATE_STEPS)
            seen.add((side, mended))
            if screen.agrees(mended, sides[1 - side]) and not _vanishes(screen, mended, kind):
                yield side, mended, kind


def _reversed_divergences(sides: tuple[Term, Term]) -> Iterator[Candidate]:
    for site in (site for site in sites(sides[1]) if site.term.name.startswith(DIVERGENCE)):
        ratios = (part for part in written_parts(site.term) if part.op == "div")
        for first, second in islice((ratio.args for ratio in ratios), 1):
            yield 1, site, replaced_as_written(site.term, {first: second, second: first}), "order"


def _moved_factors(sides: tuple[Term, Term]) -> Iterator[Candidate]:
    """A discount that was put before a sum, and belongs to one term in it."""
    for site in (site for site in sites(sides[1]) if site.term.op == "mul" and len(site.term.args) == 2):
        factor, total = site.term.args
        terms = (inner for inner in sites(total) if inner.under == "add")
        for inner in terms if factor.op == "sym" and not is_invented(factor) and is_spelt(total) else ():
            yield 1, site, inner.replaced(mul(factor, inner.term)), "bracket"


def _vanishes(screen: Screen, mended: Term, kind: str) -> bool:
    return kind != "sign" and all(abs(x) < 1e-12 for entries in screen.values(mended) for x in entries or ())


def _is_written(site: Site, new: Term, kind: str) -> bool:
    """Whether the author could have made this edit."""
    term, parent = site.term, site.parent
    if is_invented(term) or any(map(is_invented, (new, *new.args[: 2 * (not is_spelt(new))]))):
        return False
    if any(around.name == CENTRED or _is_average(around) for around, _ in site.path()) or _is_average(term):
        return False
    if kind == "exponent" and (term.op == "num" or (new.op == "sqrt" and is_weight(term))):
        return False
    if term.op in ("sum", "prod") and new is term.args[0]:
        return False  # it would leave the index free
    if is_spelt(term) and kind in ("function", "limit", "index"):
        return new.args[:1] == (term,)
    # The weight of an expectation is one with its operator, and can only be exchanged for another.
    product = parent.term if parent and parent.parent and is_spelt(parent.parent.term) else None
    operator = parent.parent.term if product and parent and parent.parent else None
    if operator and operator.name.startswith((EXPECTED, DIVERGENCE)) and site.place == 0:
        return kind == "symbol" and is_weight(new)
    return True


def _is_average(term: Term) -> bool:
    return term.op == "named" and term.args[0].name.letter == r"{\mathbb{E}}"


def _difference(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts that hold all of an edit."""
    while old.op != "named" and (old.op, old.name, len(old.args)) == (new.op, new.name, len(new.args)):
        changed = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] is not pair[1]]
        if len(changed) != 1:
            break
        old, new = changed[0]
    return old, new
