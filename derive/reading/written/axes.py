"""Which letters index a declared array: `x ∈ R^{B × T × d}` makes three indices of `x_{bti}`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from derive.notation import syntax as s
from derive.notation.trees import descendants, factors_of, listed, nodes_of, sides_at
from derive.reading.written.nodes import is_operator
from derive.reading.written.stems import stem_of


def axis_letters(chains: Sequence[s.Chain], usual: Set[str], bound: Set[str]) -> set[str]:
    """`usual` are indices by custom, and `bound` because a sum or an optimum runs over them."""
    written = dict(_declared(chains))
    shapes = {name: [size.upper() for size in sizes] for name, sizes in written.items()}
    if not shapes:
        return set()
    scripts = [
        (stem_of(n.base) or "", n.sub) for n in nodes_of(chains) if isinstance(n, s.Scripted) and n.sub
    ]
    in_runs = {letter for _, sub in scripts if _is_run(sub) for letter in small_letters(sub)}
    found: set[str] = set()
    for name, subscript in scripts:
        # `G_{nc}` for N × C
        if _is_run(subscript) and list(small_letters(subscript).upper()) in written.values():
            found.update(small_letters(subscript))
        if not (sizes := shapes.get(name)):
            continue
        places = listed(subscript)
        letters = [letter for place in places for letter in small_letters(place)]
        if len(sizes) == 1:  # as `t_b` for `t ∈ R^B`, beside `e_{bi}`
            found.update(x for x in letters if len(letters) == 1 and x.upper() == sizes[0] and x in in_runs)
        elif len(places) == len(sizes) > 2:
            inside = (part for place in places for part in descendants(place))
            lasts = zip(places, written[name], strict=True)  # the T of `x_{b,T,i}`
            found.update(size for place, size in lasts if stem_of(place) == size)
            found.update(letters, in_runs.intersection(x for part in inside for x in small_letters(part)))
        elif len(places) == len(sizes) > len(letters):  # as in `x_{b,t-k}`
            pairs = zip(map(small_letters, places), sizes, strict=True)
            found.update(x for x, size in pairs if x.upper() == size)
        elif len(set(letters)) == len(letters) == len(sizes):
            fitting = {x for x, size in zip(letters, sizes, strict=True) if x in bound or x.upper() == size}
            unknown = set(letters) - fitting - usual
            # A word such as `X_{new}` or `W_{out}` has more of them, or a vowel.
            if fitting and len(unknown) < 2 and (len(sizes) == 2 or unknown.isdisjoint("aeou")):
                found.update(letters)
        elif 0 < len(letters) < len(sizes) and letters[0].upper() == sizes[0]:  # a slice
            if len(sizes) == 2 and (written[name][0] != sizes[0] or name[0].isupper()):
                continue  # `W_h` is likelier a name
            pairs = zip(letters, sizes, strict=False)
            found.update(letters if all(x in usual or x.upper() == size for x, size in pairs) else ())
    return found


def _declared(chains: Sequence[s.Chain]) -> Iterator[tuple[str, list[str]]]:
    """Each array, with the first letter of each size."""
    for left, right in sides_at("∈", chains):
        if isinstance(right, s.Scripted) and right.sup:
            items = factors_of(right.sup)
            firsts = [0, *(place + 1 for place, item in enumerate(items[:-1]) if is_operator(item, "×"))]
            sizes = [str(stem_of(items[place]) or "") for place in firsts]
            stems = (stem_of(n.base if isinstance(n, s.Scripted) and not n.sub else n) for n in listed(left))
            yield from ((stem, sizes) for stem in stems if stem)


def _is_run(node: s.Node) -> bool:
    return isinstance(node, s.Name) and node.splittable


def small_letters(node: s.Node) -> str:
    is_plain = isinstance(node, s.Name) and not node.font and (node.splittable or len(node.text) == 1)
    return node.text if isinstance(node, s.Name) and is_plain and node.text.islower() else ""
