"""Which letters index a declared array: `x ∈ R^{B × T × d}` makes three indices of `x_{bti}`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set

from derive.notation import syntax as s
from derive.reading.written.nodes import descendants, factors_of, is_operator, listed
from derive.reading.written.stems import stem_of


def axis_letters(chains: Sequence[s.Chain], usual: Set[str], bound: Set[str]) -> set[str]:
    """`usual` are indices by custom, and `bound` because a sum or an optimum runs over them."""
    shapes = dict(_declared(chains))
    if not shapes:
        return set()
    nodes = (node for chain in chains for side in chain.members if side for node in descendants(side))
    scripts = [(stem_of(node.base), node.sub) for node in nodes if isinstance(node, s.Scripted) and node.sub]
    in_runs = {letter for _, sub in scripts if _is_run(sub) for letter in _letters(sub)}
    found: set[str] = set()
    for name, subscript in scripts:
        if not (sizes := shapes.get(name or "")):
            continue
        places = listed(subscript)
        letters = [letter for place in places for letter in _letters(place)]
        if len(sizes) == 1:  # as `t_b` for `t ∈ R^B`, beside `e_{bi}`
            found.update(x for x in letters if len(letters) == 1 and x.upper() == sizes[0] and x in in_runs)
        elif len(places) == len(sizes) > 2:
            inside = (part for place in places for part in descendants(place))
            found.update(letters, in_runs.intersection(x for part in inside for x in _letters(part)))
        elif len(set(letters)) == len(letters) == len(sizes):
            fitting = {x for x, size in zip(letters, sizes, strict=True) if x in bound or x.upper() == size}
            unknown = set(letters) - fitting - usual
            # A word such as `X_{new}` or `W_{out}` has more of them, or a vowel.
            if fitting and len(unknown) < 2 and (len(sizes) == 2 or unknown.isdisjoint("aeou")):
                found.update(letters)
        elif len(sizes) > 2 and 0 < len(letters) < len(sizes) and letters[0].upper() == sizes[0]:  # a slice
            pairs = zip(letters, sizes, strict=False)
            found.update(letters if all(x in usual or x.upper() == size for x, size in pairs) else ())
    return found


def _declared(chains: Iterable[s.Chain]) -> Iterator[tuple[str, list[str]]]:
    """Each array, with the first letter of each size as a capital."""
    for chain in chains:
        left, right = chain.members[0], chain.members[-1]
        if chain.signs and chain.signs[0].text == "∈" and isinstance(right, s.Scripted) and right.sup:
            items = factors_of(right.sup)
            firsts = [0, *(place + 1 for place, item in enumerate(items[:-1]) if is_operator(item, "×"))]
            sizes = [(stem_of(items[place]) or "").upper() for place in firsts]
            yield from ((stem, sizes) for node in listed(left) if (stem := stem_of(node)))


def _is_run(node: s.Node) -> bool:
    return isinstance(node, s.Name) and node.splittable


def _letters(node: s.Node) -> str:
    is_plain = isinstance(node, s.Name) and not node.font and (node.splittable or len(node.text) == 1)
    return node.text if isinstance(node, s.Name) and is_plain and node.text.islower() else ""
