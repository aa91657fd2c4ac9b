"""The repair to show. The first one that is found is evidence enough, but may be no edit to write down."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, islice, takewhile

from derive.engines.budget import REPAIR_STEPS
from derive.engines.decide import holds_numerically
from derive.engines.findings import Repair
from derive.engines.repairs.candidates import edits_of
from derive.engines.repairs.folding import foldable_parts, folded
from derive.engines.repairs.numbers import exact_fraction, fitted_numbers, moved_points
from derive.engines.repairs.screening import Sieve, sieves
from derive.engines.repairs.search import CANDIDATE_STEPS
from derive.engines.repairs.sites import Candidate, Site, distinct, sides_of, with_side, written_parts
from derive.engines.repairs.smallness import is_small
from derive.evaluate.numbers import is_closed
from derive.terms.claims import Claim
from derive.terms.decimals import figure
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import contains, subterms
from derive.terms.work import Exhausted, share, spend

# Edits that pass the screen and are compared, and the longest side whose tokens are compared.
MAX_COMPARED, MAX_TOKENS = 12, 300
# Changes to a power that are each tried with a new coefficient.
MAX_POWERS = 12
_TOKEN = re.compile(r"\\[A-Za-z]+|[0-9.]+|[^\s{}()^]")


def plainest(claim: Claim, side: int, known: Iterable[Repair]) -> list[Repair]:
    """The repair of one side that changes least and best keeps the order of the other, and any that tie.

    The `known` ones are compared too, and hold already.
    """
    found = [_tidied(claim, repair) for repair in known if repair.side == side]
    sure, own = {repair.mended for repair in found}, sides_of(claim)[side]
    sieve = next(sieves(claim), None)
    if sieve is None or sieve.agrees is not False or len(_tokens(own)) > MAX_TOKENS:
        return found
    as_written = set(map(latex, sides_of(claim)))
    with suppress(Exhausted), share(2 * REPAIR_STEPS):
        for repair in islice(_screened(sieve, side), MAX_COMPARED):
            if latex(repair.mended) not in as_written:
                found.append(repair)

    @cache
    def rank(repair: Repair) -> tuple[int, ...]:
        mended = repair.mended
        is_copy, is_swap = latex(mended) in as_written, not _changes(own, mended)
        ties = is_copy, latex(mended).count("("), _disorder(sieve, repair), len(_tokens(mended)), is_swap
        return is_clumsy(claim, repair), keystrokes(claim, repair), *ties

    holding = (
        repair
        for repair in sorted(found, key=rank)  # of two kinds, the likelier was found first
        if repair.mended in sure or holds_numerically(with_side(claim, side, repair.mended))
    )
    if not (best := next(holding, None)):
        return []
    tied = takewhile(lambda repair: rank(repair) == rank(best), holding)
    return [best, *(r for r in tied if r.kind == best.kind and _changes(best.mended, r.mended))]


def is_clumsy(claim: Claim, repair: Repair) -> bool:
    """Whether it leaves more to be worked out than the author did."""
    own = sides_of(claim)[repair.side]
    if repair.kind == "number" and is_closed(own) and not figure(own):
        return False  # `4/8` and `2 + 2` are as much working as `5/8` and `2 + 3`
    return bool(foldable_parts(repair.mended) - foldable_parts(own))


def keystrokes(claim: Claim, repair: Repair) -> int:
    """How many tokens are taken out, put in or replaced. Two parts changing places count as one."""
    return max(_changes(sides_of(claim)[repair.side], repair.mended), 1)


def _tidied(claim: Claim, repair: Repair) -> Repair:
    if not is_clumsy(claim, repair):
        return repair
    own = sides_of(claim)[repair.side]
    mended = folded(repair.mended, set(subterms(own)))
    return (
        replace(repair, old=own, new=mended, mended=mended) if figure(own) else replace(repair, mended=mended)
    )


def _screened(sieve: Sieve, side: int) -> Iterator[Repair]:
    claim, names = sieve.claim, sieve.wanted().get(side)
    if names is None:
        return
    exact = exact_fraction(claim) if side else ()
    numbers = () if names else chain(exact, moved_points(claim, side), fitted_numbers(claim, side, sieve.gap))
    powers = _power_rules(sieve) if side and contains(claim.left, "diff", "antiderivative") else ()
    # Only a right side gets every kind of edit, so a left side is searched as one.
    turned = claim if side else replace(claim, left=claim.right, right=claim.left)
    edits = ((side, site, new, kind) for _, site, new, kind in edits_of(turned, {1: names}))
    for candidate in chain(numbers, edits, powers):
        spend(CANDIDATE_STEPS)
        _, site, new, kind = candidate
        if not sieve.rules_out(candidate) and sieve.passes(side, mended := site.replaced(new)):
            repair = Repair(side, site.term, new, mended, kind, small=False)
            yield _tidied(claim, replace(repair, small=is_small(claim, repair)))


def _power_rules(sieve: Sieve) -> Iterator[Candidate]:
    """A power and its coefficient go wrong together, as in `d/dx x^3 = 2x`."""
    claim = sieve.claim
    for _, site, new, _ in islice(edits_of(claim, {1: frozenset()}, ("exponent",)), MAX_POWERS):
        for _, place, number, _ in fitted_numbers(with_side(claim, 1, site.replaced(new)), 1, sieve.gap):
            yield 1, Site(claim.right), place.replaced(number), "power rule"


@lru_cache(maxsize=1 << 6)
def _tokens(term: Term) -> tuple[str, ...]:
    """Without brackets and dots. In arithmetic, each digit is one, with its place in its number."""
    found: list[str] = []
    for token in _TOKEN.findall(latex(term)):
        if token[0].isdigit() and is_closed(term):
            found += (f"{digit} at {place}" for place, digit in enumerate(token))
        elif token not in (r"\left", r"\right", r"\cdot"):
            found.append(token)
    return tuple(found)


def _changes(first: Term, second: Term) -> int:
    old, new = Counter(_tokens(first)), Counter(_tokens(second))
    return max((old - new).total(), (new - old).total())


def _disorder(sieve: Sieve, repair: Repair) -> int:
    """How many symbols and summands stand elsewhere than on the other side."""
    other, mended = sides_of(sieve.claim)[1 - repair.side], repair.mended
    names = [{latex(part) for part in written_parts(side) if part.op == "sym"} for side in (other, mended)]
    orders = [distinct(t for t in _tokens(side) if t in names[0] & names[1]) for side in (other, mended)]
    summands = zip(other.args, mended.args, strict=False) if other.op == mended.op == "add" else ()
    gaps = [[sieve.gap(repair.side, part) for part in pair] for pair in summands]
    moved = sum(a is None or b is None or abs(a - b) > 1e-9 * max(abs(a), 1) for a, b in gaps)
    return moved + sum(a != b for a, b in zip(*orders, strict=False))
