"""The range of a free index: where no end is stated, it has that of the sums over the same family."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derive.terms.build import INFINITY, compare
from derive.terms.claims import Assumptions
from derive.terms.domains import REAL
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms

FOLDS = ("sum", "prod", "maxover", "minover")
# For each order, the ends that it gives to its left and its right side: 0 is the lower, 1 the upper.
_ENDS = {"lt": (1, 0), "le": (1, 0), "gt": (0, 1), "ge": (0, 1)}


def implied_ranges(sides: Sequence[Term], conditions: Sequence[Term], assumptions: Assumptions) -> list[Term]:
    parts = list(subterms(*sides, *conditions, labels=True))
    folds = [part for part in parts if part.op in FOLDS]
    free = frozenset().union(*map(free_names, sides))
    sizes = [size for part in parts for size in (part.args[2:] if part.op in FOLDS else part.shape)]
    indices = free.difference(*map(free_names, sizes))
    uses = [(slot, index) for slot, index in _slots(parts) if index.op == "sym" and index.name in indices]
    ranges: dict[Term, list[tuple[Term, ...]]] = {}
    for fold in folds if uses else ():
        summed = {
            slot for slot, index in _slots(subterms(fold.args[0], labels=True)) if index is fold.args[1]
        }
        for index in [index for slot, index in uses if slot in summed]:
            ranges.setdefault(index, []).append(fold.args[2:])
    found = []
    for index, options in ranges.items():
        stated = _stated_ends(index.name, conditions, assumptions, {other.name for _, other in uses})
        for side, ends in enumerate(zip(*options, strict=True)):
            if (
                side not in stated
                and len(set(ends)) == 1
                and free_names(ends[0]) <= free
                and ends[0] is not INFINITY
            ):
                found.append(compare(index, "≥≤"[side], ends[0]))
    return found


def _slots(parts: Iterable[Term]) -> Iterator[tuple[tuple[str, int], Term]]:
    return (
        ((part.name, place), index)
        for part in parts
        if part.op == "sym"
        for place, index in enumerate(part.args)
    )


def _stated_ends(
    name: str, conditions: Sequence[Term], assumptions: Assumptions, indices: set[str]
) -> set[int]:
    domain = assumptions.domains.get(name, REAL)
    stated = {side for side, end in enumerate((domain.low, domain.high)) if end is not None}
    for condition in conditions:
        if (
            free_names(condition) & indices == {name}
            and condition.op != "ne"
            and not any(_slots(subterms(condition)))
        ):
            if condition.op in _ENDS and any(arg.op == "sym" and arg.name == name for arg in condition.args):
                stated.add(_ENDS[condition.op][name in free_names(condition.args[1])])
            else:
                stated |= {0, 1}
    return stated
