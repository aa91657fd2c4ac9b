"""The repair to show. The first one that is found is evidence enough, but may be no edit to write down."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain, islice

from derive.engines.budget import REPAIR_STEPS
from derive.engines.decide import holds_numerically
from derive.engines.findings import Repair
from derive.engines.repairs.candidates import edits_of
from derive.engines.repairs.folding import foldable_parts, folded
from derive.engines.repairs.numbers import exact_fraction, fitted_numbers
from derive.engines.repairs.screening import Sieve, sieves
from derive.engines.repairs.search import CANDIDATE_STEPS
from derive.engines.repairs.sites import distinct, sides_of, with_side, written_parts
from derive.engines.repairs.smallness import is_small
from derive.terms.claims import Claim
from derive.terms.decimals import figure
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import subterms
from derive.terms.work import Exhausted, share, spend

# Edits that pass the screen and are compared, and the longest side whose tokens are compared.
MAX_COMPARED, MAX_TOKENS = 12, 300
_TOKEN = re.compile(r"\\[A-Za-z]+|[0-9.]+|[^\s{}]")


def is_clumsy(claim: Claim, repair: Repair) -> bool:
    """Whether it leaves more to be worked out than the author did."""
    return bool(foldable_parts(repair.mended) - foldable_parts(sides_of(claim)[repair.side]))


def tidied(claim: Claim, repair: Repair) -> Repair:
    if not is_clumsy(claim, repair):
        return repair
    own = sides_of(claim)[repair.side]
    mended = folded(repair.mended, set(subterms(own)))
    return (
        replace(repair, old=own, new=mended, mended=mended) if figure(own) else replace(repair, mended=mended)
    )


def plainest_on_the_right(claim: Claim, kinds: tuple[str, ...] = ()) -> list[Repair]:
    """The repairs of the right side that change least, and that keep best to the order of the left."""
    found: dict[Term, Repair] = {}
    ranks: dict[Term, tuple[bool, int, int]] = {}
    sieve = next(sieves(claim), None)
    if sieve is None or sieve.is_rough or sieve.agrees is not False or len(_tokens(claim.right)) > MAX_TOKENS:
        return []
    with suppress(Exhausted), share(2 * REPAIR_STEPS):
        for raw in islice(_screened(sieve, kinds), MAX_COMPARED):
            repair = tidied(claim, raw)
            mended = repair.mended
            if mended is not claim.left and (mended not in found or repair is raw):
                ranks[mended] = (
                    is_clumsy(claim, repair),
                    _distance(claim.right, mended),
                    _disorder(sieve, mended),
                )
                found[mended] = repair
    best = [repair for mended, repair in found.items() if ranks[mended] == min(ranks.values())]
    return [repair for repair in best[:2] if holds_numerically(with_side(claim, 1, repair.mended))]


def _screened(sieve: Sieve, kinds: tuple[str, ...]) -> Iterator[Repair]:
    claim, names = sieve.claim, sieve.wanted().get(1)
    if names is None:
        return
    numbers = () if names else chain(exact_fraction(claim), fitted_numbers(claim, 1, sieve.gap))
    for candidate in chain(numbers, edits_of(claim, {1: names}, kinds)):
        spend(CANDIDATE_STEPS)
        _, site, new, kind = candidate
        is_wanted = (not kinds or kind in kinds) and not sieve.rules_out(candidate)
        if is_wanted and sieve.passes(1, mended := site.replaced(new)):
            repair = Repair(1, site.term, new, mended, kind, small=False)
            yield replace(repair, small=is_small(claim, repair))


def _tokens(term: Term) -> list[str]:
    return _TOKEN.findall(latex(term))


def _distance(old: Term, new: Term) -> int:
    """How many tokens are taken out, put in or replaced."""
    changes = SequenceMatcher(None, _tokens(old), _tokens(new), autojunk=False).get_opcodes()
    return sum(max(end - start, last - first) for tag, start, end, first, last in changes if tag != "equal")


def _disorder(sieve: Sieve, mended: Term) -> int:
    """How many symbols and summands stand elsewhere than on the left."""
    left = sieve.claim.left
    names = [{latex(part) for part in written_parts(side) if part.op == "sym"} for side in (left, mended)]
    orders = [distinct(t for t in _tokens(side) if t in names[0] & names[1]) for side in (left, mended)]
    summands = zip(left.args, mended.args, strict=False) if left.op == mended.op == "add" else ()
    gaps = [[sieve.gap(1, part) for part in pair] for pair in summands]
    moved = sum(a is None or b is None or abs(a - b) > 1e-9 * max(abs(a), 1) for a, b in gaps)
    return moved + sum(a != b for a, b in zip(*orders, strict=False))
