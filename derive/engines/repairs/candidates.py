"""Which edits to try on a claim and in what order, found by comparing its sides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from derive.engines.repairs.edits import FEW_VARIANTS, MANY_VARIANTS, Edit
from derive.engines.repairs.sites import Candidate, Material, Site, replaced_as_written, sides_of, sites
from derive.terms.claims import Assumptions, Claim
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, subterms

# Edits tried on one claim. A typical claim has a few hundred, and the likeliest come first.
MAX_CANDIDATES = 1500
# So few common operands are searched with the rest, since a slip may be what made them common.
FEW_OPERANDS = 2
# The sides that may be edited, the right first, each with the names that an edit to it must bring in.
Wanted = Mapping[int, frozenset[str]]
EITHER_SIDE: Wanted = {1: frozenset(), 0: frozenset()}
_COPIED_KINDS = ("sign", "number", "index", "exponent", "transpose")
_COUNTS_FROM = {"sym": 0, "entry": 1, "sum": 2, "prod": 2}


def are_related(claim: Claim) -> bool:
    """False if each side speaks of something that the other does not, and that nothing ties to it."""
    left, right = (mentions(side) - tied_names(claim.assumptions) for side in sides_of(claim))
    counts = counting_names(claim.left) | counting_names(claim.right)
    return left - counts <= right or right - counts <= left


@lru_cache(maxsize=64)
def mentions(side: Term) -> frozenset[str]:
    """The symbols and the unspecified functions that a side depends on."""
    calls = (part for part in subterms(side) if part.op == "call" and not operator_of(part))
    return free_names(side).union(part.name for part in calls)


@lru_cache(maxsize=64)
def counting_names(side: Term) -> frozenset[str]:
    """The names in sizes, limits and indices."""
    counting: list[Term] = []
    for part in subterms(side):
        counting += part.shape
        if part.op in _COUNTS_FROM:
            counting += part.args[_COUNTS_FROM[part.op] :]
    return frozenset().union(*map(free_names, counting))


def tied_names(assumptions: Assumptions) -> frozenset[str]:
    """Those that an equation, a law or a property may make drop out of a side."""
    equations = [term for term in assumptions.conditions if contains(term, "eq")]
    return frozenset(assumptions.properties).union(*map(mentions, (*equations, *assumptions.laws)))


def edits_of(claim: Claim, wanted: Wanted = EITHER_SIDE, kinds: Sequence[str] = ()) -> Iterator[Candidate]:
    """First where the sides differ, and only then inside the parts that they share."""
    return islice(_in_order(claim, wanted, kinds), MAX_CANDIDATES)


def _in_order(claim: Claim, wanted: Wanted, kinds: Sequence[str]) -> Iterator[Candidate]:
    sides = [_Side(claim, side, names) for side, names in wanted.items()]
    few, many = (
        [edit for edit in edits if not kinds or edit.kind in kinds] for edits in (FEW_VARIANTS, MANY_VARIANTS)
    )
    signs = [edit for edit in few if edit.kind == "sign"]
    symbols = [edit for edit in many if edit.kind == "symbol"]
    for side in sides:
        yield from side.where_it_differs(signs)
    for side in sides:
        yield from side.where_it_differs(few[len(signs) :])
        # Authors go wrong in what they work out, so the left side gets only the likeliest edits.
        if side.side:
            # No factor or term that it borrows would explain a name that the left side lacks.
            known = mentions(claim.left) | counting_names(claim.right) | tied_names(claim.assumptions)
            yield from side.where_it_differs(many if mentions(claim.right) <= known else symbols)
        yield from side.where_it_agrees(few + symbols if side.side else signs)


def _common_operands(own: Term, other: Term) -> set[Term]:
    """The long run of summands or factors that a step carries along, under any operator that both share."""
    if own.op != other.op or own.op in ("sym", "named"):
        return set()
    common = set(own.args) & set(other.args)
    rest = [[arg for arg in side.args if arg not in common] for side in (own, other)]
    inner = _common_operands(rest[0][0], rest[1][0]) if len(rest[0]) == len(rest[1]) == 1 else set()
    return inner | {arg for arg in common if arg.args} if len(common) > FEW_OPERANDS else inner


class _Side:
    def __init__(self, claim: Claim, side: int, wanted: frozenset[str]) -> None:
        self.side, self.wanted, self.material = side, wanted, Material(claim, side, wanted)
        own = self.material.own
        shared, stripped = set(subterms(self.material.other)), _common_operands(own, self.material.other)
        outside = islice(sites(own, shared), MAX_CANDIDATES)
        self.differing = [site for site in outside if not (site.term in stripped and site.parent)]

    def where_it_differs(self, edits: list[Edit]) -> Iterator[Candidate]:
        for edit in edits:
            yield from self._edited(edit, self.differing)
            yield from self._in_every_copy(edit)

    def where_it_agrees(self, edits: list[Edit]) -> Iterator[Candidate]:
        differing = set(self.differing)
        shared = [site for site in islice(sites(self.material.own), MAX_CANDIDATES) if site not in differing]
        for edit in edits:
            yield from self._edited(edit, shared)

    def _edited(self, edit: Edit, places: list[Site]) -> Iterator[Candidate]:
        for site in places if edit.borrows or not self.wanted else ():
            for new in edit.variants(site, self.material):
                if new.shape == site.term.shape and (not self.wanted or self.wanted <= free_names(new)):
                    yield self.side, site, new, edit.kind

    def _in_every_copy(self, edit: Edit) -> Iterator[Candidate]:
        """One edit made in each copy of a repeated part, since a slip is copied with it."""
        if edit.kind not in _COPIED_KINDS:
            return
        whole, counts = self.differing[0], Counter(site.term for site in self.differing if site.term.args)
        for part in [part for part, count in counts.items() if count > 1]:
            near_top = list(islice(sites(part), 1 + len(part.args)))
            for _, site, new, kind in self._edited(edit, near_top[::-1]):
                copies: dict[Term, Term] = {part: site.replaced(new)}
                yield self.side, whole, replaced_as_written(whole.term, copies), kind
