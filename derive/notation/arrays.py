"""Entries, slices, joins and counts as array code writes them, as trees that the reader takes.

In any other text `x(t)` is a function, `[a, b]` an interval and `x_{1:n}` a name, so there they stay so.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

from derive.notation import syntax as s
from derive.notation import trees
from derive.notation.code_signs import MODULO
from derive.notation.trees import children, core, descendants, factors_of, listed, rebuilt, run_of, word_of
from derive.source import Span

# The calls for the ends of a slice: `x_{2:n}` holds both, and `x[1:n]` is Python's. And that for `x_{(i)}`.
CLOSED, HALF_OPEN, RANKED = "closedrange", "halfopenrange", "ranked"
_COUNTERS = frozenset("ijklmnst")
_DURATIONS = frozenset("TLS")  # the usual sizes of a sequence
_OF_LISTS = frozenset({"max", "min", "logsumexp", "median"})


def in_array_notation(items: Sequence[s.Item]) -> tuple[s.Item, ...]:
    usage = _Usage([item for item in items if isinstance(item, s.Chain) and not item.typed])
    return tuple(usage.chain(one) if isinstance(one, s.Chain) and not one.typed else one for one in items)


class _Usage:
    """What the whole text shows of its letters."""

    def __init__(self, chains: Sequence[s.Chain]) -> None:
        nodes, equations = trees.nodes_of(chains), trees.sides_at("=", chains)
        heads, scripts = [head for head, _ in equations], {_scripts(node) for node in nodes}
        spaces = [(one, space) for left, space in trees.sides_at("∈", chains) for one in listed(left)]
        # Each symbol that is declared with a shape, and the letters of its sizes.
        shaped = [(one, sizes) for one, space in spaces if (sizes := _sizes(space))]
        self.arrays = {_text(array) for array, _ in shaped} - {""}  # the x of `x ∈ R^d`
        self.letters = {_text(core(array)) for array, _ in shaped} - {""}  # also the h of `h_t ∈ R^d`
        self.lengths = {sizes[0] for _, sizes in shaped}  # of first axes
        self.defined = {_scripts(head) for head in heads}  # ("h", "t") for `h_t = …`
        self.functions = {_text(head.items[0]) for head in heads if isinstance(head, s.Run)} - self.arrays
        self.is_python = any(map(_is_python_slice, nodes))  # then all slices are Python's
        places = [place for node in nodes if isinstance(node, s.Scripted) for place in _places(node.sub)]
        # With `y_{2i+1}` in the text, the 2i of `y_{2i}` is one index.
        self.has_pairs = any(isinstance(p, s.Signed) and _is_doubled(p.terms[0]) for p in places)
        self.has_position = any(_text(place) == "pos" for place in places)  # then `pos` is no product
        self.indices = _runs_of_indices(self.defined, scripts)  # subscripts that could pass for labels
        # The b of a batch is an index on any symbol, though no declared array bears it.
        if "B" in self.lengths and not any(_scripts(one)[1] == "b" for one, _ in spaces):
            self.indices.add("b")
        self.labels = {_scripts(head)[1] for head, value in equations if _is_labelled(head, value)}
        self.unbound = _unbound_indices(nodes, heads)  # a sum over `i < j` runs over these too
        # If `x_t` is a step of `x ∈ R^{B × T × d}`, then it and all that is defined by steps have a batch.
        steps = {(_text(one), k) for one, sizes in shaped for k in _step_indices(sizes, nodes)} & scripts
        self.batched = {name for name, _ in steps if name}
        self.batched |= {name for name, label in self.defined if label in {k for _, k in steps}}
        # The n of `x_n`, where that array has the size N first.
        self.samples = {"b", *(sizes[0].lower() for one, sizes in shaped if _text(one) in self.batched)}

    def chain(self, chain: s.Chain) -> s.Chain:
        if any(sign.text == "∈" for sign in chain.signs):
            return chain
        head, *values = (side and rebuilt(side, self._node) for side in chain.members)
        indices = [node for side in values if side for node in descendants(side) if trees.is_index(node)]
        letters = {_text(part) for index in indices for part in descendants(index)} - {""}
        match head:  # `y(b,t) =` defines entries if the other side picks some at those places
            case s.Run(items=(s.Name() as name, s.Bracket(inside=places))) if places:
                if letters.issuperset(map(_text, listed(places))):
                    head = s.Scripted(head.span, replace(name, splittable=False), _indices(listed(places)))
        return replace(chain, members=(head, *values))

    def _node(self, node: s.Node) -> s.Node:
        match node:
            case s.Name(text="pos") if self.has_position:
                return s.Name(node.span, "pos", "upright")
            case s.Scripted(sub=sub) if sub:
                return self._subscripted(node, sub)
            case s.Bracket(opener="⌊", inside=inside, closer="⌉") if inside:
                return _call("round", node.span, inside)
            case s.Bracket(opener="|", inside=inside):
                return _count(inside) or node
            case s.Bracket(opener="[", inside=s.Separated() as parts) if self._is_join(parts):
                return _call("concat", node.span, *parts.items)
            case s.Run():
                return self._run(node)
            case s.Signed(signs=(*signs, sign), terms=(*terms, modulus)) if terms and sign == MODULO:
                return _call(MODULO, node.span, s.Signed(node.span, tuple(signs), tuple(terms)), modulus)
        return node

    def _is_join(self, parts: s.Separated) -> bool:
        """A comma may also make an interval or a list of indices, but semicolons join any expressions."""
        if set(parts.separators) == {";"}:
            return all(self.letters & {_text(node) for node in descendants(part)} for part in parts.items)
        return ":" not in parts.separators and all(_text(core(part)) in self.letters for part in parts.items)

    def _run(self, run: s.Run) -> s.Node:
        items: list[s.Node] = []
        for item in run.items:
            bracket = core(item)
            joined = items and isinstance(bracket, s.Bracket) and self._applied(items[-1], bracket)
            items[len(items) - bool(joined) :] = [trees.with_core(item, joined) if joined else item]
        at = next((k for k, one in enumerate(items) if isinstance(one, s.Operator) and one.text == MODULO), 0)
        return _call(MODULO, run.span, run_of(items[:at]), run_of(items[at + 1 :])) if at else run_of(items)

    def _applied(self, head: s.Node, bracket: s.Bracket) -> s.Node | None:
        """What a factor and the bracket after it make together."""
        span, parts = head.span.through(bracket.span), listed(bracket.inside)
        if isinstance(head, s.Opaque) and head.text == r"\#":
            return _count(bracket)
        if _is_indicator(head) and len(parts) > 1 and all(isinstance(part, s.Related) for part in parts):
            return run_of([_indicator(part) for part in parts])
        if _OF_LISTS & {word_of(head), _text(head)} and (whole := _listed_slice(parts)):
            return run_of([head, s.Bracket(bracket.span, "(", whole, ")")])
        if _is_symbol(head) and not isinstance(head, s.Scripted) and self._picks(_text(head), bracket):
            return s.Scripted(span, head, self._at(bracket.inside))
        return None

    def _picks(self, name: str, bracket: s.Bracket) -> bool:
        """`W(x + b)` is a product, and `E[x]` a mean."""
        places, is_square = _places(bracket.inside), bracket.opener == "["
        nodes = [node for place in places for node in descendants(place)]
        letters = {_text(node) for node in nodes} - {""}
        if any(map(_is_slice, places)) or any(isinstance(node, s.Related | s.Word) for node in places):
            return is_square and any(map(_is_slice, places))
        if is_square and (name in self.arrays or (len(places) > 1 and len(name) < 2 and name != "E")):
            return len(places) > 1 or (bool(letters) and (letters <= _COUNTERS or len(letters) == 1))
        is_plain = all(isinstance(node, s.Name | s.Number | s.Signed | s.Run | s.Operator) for node in nodes)
        is_place = bool(letters) and not letters & self.arrays and (len(places) > 1 or letters <= _COUNTERS)
        return bracket.opener == "(" and name in self.arrays and is_plain and is_place

    def _subscripted(self, node: s.Scripted, sub: s.Node) -> s.Node:
        if word_of(node) in ("sum", "max", "min"):
            return replace(node, sub=_with_condition(sub, self.unbound if word_of(node) == "sum" else ()))
        if _is_indicator(node.base) and isinstance(sub, s.Related) and not node.sup:
            return _indicator(sub)
        if not _is_symbol(node.base):
            return node
        name, label = _scripts(node)
        if isinstance(sub, s.Bracket) and sub.opener == "(" and sub.inside:
            if len(listed(sub.inside)) > 1:
                return self._subscripted(replace(node, sub=sub.inside), sub.inside)
            if name in self.arrays:
                return replace(node, base=_call(RANKED, node.span, node.base), sub=_indices([sub.inside]))
        if label in self.labels and (name, label) in self.defined:
            return replace(node, sub=s.Name(sub.span, label, "upright"))
        if name in self.batched and len(_places(sub)) == 1 and len(label) < 2 and label not in self.samples:
            return replace(node, sub=_indices([s.Name(sub.span, "batch", "upright"), sub]))
        is_last_step = label.isupper() and label in self.lengths and (name, label.lower()) in self.defined
        if is_last_step and (name, label) not in self.defined:
            return replace(node, sub=_indices([sub]))
        if label in self.indices:
            return replace(node, sub=_indices([s.Name(sub.span, letter) for letter in label]))
        if any(map(self._is_computed, descendants(sub))) or any(map(_is_slice, _places(sub))):
            return replace(node, sub=self._at(sub))
        if self.has_pairs and any(map(_is_doubled, listed(sub))):  # it is one index, not two
            return replace(node, sub=_list([_indices([k]) if _is_doubled(k) else k for k in listed(sub)]))
        return node

    def _is_computed(self, node: s.Node) -> bool:
        """In a document, a subscript with any of these would be a label."""
        match node:
            case s.Scripted(sub=sub, sup=sup) if sub:
                return isinstance(sub, s.Separated) or word_of(sup) == "star"
            case s.Run(items=(first, s.Bracket(opener="("), *_)):
                return word_of(first) in ("max", "min") or _text(first) in {MODULO, *self.functions} - {""}
        is_rounded = isinstance(node, s.Bracket) and node.opener in ("⌊", "⌈")
        return is_rounded or (isinstance(node, s.Command) and node.name == "frac")

    def _at(self, inside: s.Node | None) -> s.Node:
        has_slice = any(map(_is_slice, places := _places(inside)))
        return _indices([_range(place, self.is_python) if has_slice else place for place in places])


def _text(node: s.Node | None) -> str:
    return node.text if isinstance(node, s.Name) else ""


def _scripts(node: s.Node) -> tuple[str, str]:
    """The letters of a name and of its subscript."""
    return (_text(node.base), _text(node.sub)) if isinstance(node, s.Scripted) else ("", "")


def _sizes(space: s.Node) -> list[str]:
    """B, T and d for `R^{B × T × d}`, with "" for one that is no letter."""
    factors = factors_of(space.sup) if isinstance(space, s.Scripted) and space.sup else ()
    return [_text(factor) for factor in factors if not isinstance(factor, s.Operator)]


def _runs_of_indices(defined: set[tuple[str, str]], scripts: set[tuple[str, str]]) -> set[str]:
    """Long subscripts that differ in one letter, as in `K_{bhsi}` after `K_{bhti} = …`."""
    return {
        run
        for (name, first), (other, second) in product(defined, scripts)
        if name == other and len(first) == len(second) > 2 and sum(map(str.__ne__, first, second)) == 1
        for run in (first, second)
    }


def _step_indices(sizes: Sequence[str], nodes: Sequence[s.Node]) -> set[str]:
    """The indices that run along the second axis, if that is time and the first is not."""
    if len(sizes) < 2 or sizes[1] not in _DURATIONS or sizes[0] in _DURATIONS:
        return set()
    folds = (node for node in nodes if isinstance(node, s.Scripted) and word_of(node) and node.sub)
    along_first = {_bound(fold) for fold in folds if _text(fold.sup) == sizes[0]}
    return {"t", sizes[1].lower()} - along_first


def _bound(fold: s.Scripted) -> str:
    """The first letter under a sum."""
    return next(filter(None, map(_text, descendants(fold.sub))), "") if fold.sub else ""


def _unbound_indices(nodes: Sequence[s.Node], heads: Sequence[s.Node]) -> set[str]:
    """The letters of subscripts that stand on no left side, and that no sum runs over."""
    scripted = [node for node in nodes if isinstance(node, s.Scripted) and node.sub]
    subscripts = (node.sub for node in scripted if node.sub and not word_of(node))
    used = "".join(_text(part) for sub in subscripts for part in descendants(sub))
    kept = "".join(_text(part) for head in heads for part in list(descendants(head))[2:])
    folds = [node for node in scripted if word_of(node)]
    lists = "".join(_text(index) for fold in folds for index in listed(fold.sub))
    return set(used) - {*kept, *lists, *"".join(map(_bound, folds))}


def _is_labelled(head: s.Node, value: s.Node) -> bool:
    """The t of `p_t = y p + (1 - y)(1 - p)` only tells it from p."""
    (name, label), parts = _scripts(head), list(descendants(value))
    bases = [part.base for part in parts if isinstance(part, s.Scripted) and part.sub]
    bare = [part.text for part in parts if isinstance(part, s.Name) and part not in bases]
    runs = "".join(part.text for part in parts if isinstance(part, s.Name) and part.splittable)
    return len(label) == 1 and (name in bare or name in [*runs]) and label not in [*bare, *runs]


def _is_symbol(node: s.Node) -> bool:
    return isinstance(node, s.Accented) or (isinstance(node, s.Name) and node.font != "blackboard")


def _is_doubled(node: s.Node) -> bool:
    match node:
        case s.Run(items=(s.Number(value=2), s.Name())):
            return True
    return False


def _list(items: Sequence[s.Node], separator: str = ",") -> s.Node:
    span = items[0].span.through(items[-1].span)
    return s.Separated(span, tuple(items), (separator,) * (len(items) - 1)) if items[1:] else items[0]


def _call(name: str, span: Span, *arguments: s.Node) -> s.Node:
    return s.Run(span, (s.Name(span, name, "upright"), s.Bracket(span, "(", _list(arguments), ")")))


def _indices(places: Sequence[s.Node]) -> s.Node:
    return _list([k if isinstance(k, s.Word) else s.Command(k.span, "index", (k,)) for k in places])


def _places(node: s.Node | None) -> list[s.Node]:
    """The items between commas, of which a slice is one."""
    if not isinstance(node, s.Separated) or not set(node.separators) <= {",", ":"}:
        return [*listed(node)]
    cuts = [0, *(k for k, mark in enumerate(node.separators, 1) if mark == ","), len(node.items)]
    return [_list(node.items[start:end], ":") for start, end in pairwise(cuts)]


def _is_slice(place: s.Node) -> bool:
    ends = place.items if isinstance(place, s.Separated) and place.separators == (":",) else ()
    return bool(ends) and not isinstance(ends[1], s.Related)


def _is_python_slice(node: s.Node) -> bool:
    """With square brackets, an open end or a start of 0."""
    if isinstance(node, s.Bracket):
        return node.opener == "[" and any(map(_is_slice, _places(node.inside)))
    slices = filter(_is_slice, _places(node.sub)) if isinstance(node, s.Scripted) else ()
    ends = [end for one in slices for end in children(one)]
    return any(word_of(end) == "bullet" or (isinstance(end, s.Number) and not end.value) for end in ends)


def _range(place: s.Node, is_python: bool) -> s.Node:
    if not _is_slice(place) and word_of(place) != "bullet":
        return place
    low, high = children(place) or (place, place)
    low = s.Number(low.span, Fraction(not is_python), Fraction(0)) if word_of(low) == "bullet" else low
    high = s.Word(high.span, "infinity") if word_of(high) == "bullet" else high
    return _call(HALF_OPEN if is_python else CLOSED, place.span, low, high)


def _listed_slice(parts: Sequence[s.Node]) -> s.Node | None:
    """`x_1, …, x_n`"""
    match parts:
        case s.Scripted(base=x, sub=s.Number() as low), *_, s.Word(text="dots"), s.Scripted(base=y, sub=high):
            if high and _text(x) == _text(y):
                return s.Scripted(high.span, x, _indices([_call(CLOSED, high.span, low, high)]))
    return None


def _is_indicator(node: s.Node) -> bool:
    return isinstance(node, s.Name) and node.text in ("1", "I") and node.font in ("bold", "blackboard")


def _indicator(test: s.Node) -> s.Node:
    return s.Run(test.span, (s.Name(test.span, "1", "blackboard"), s.Bracket(test.span, "[", test, "]")))


def _such_that(node: s.Node | None) -> tuple[s.Node, s.Node] | None:
    """The two parts of `j : x_j > 0`."""
    is_cut = isinstance(node, s.Separated) and node.separators[0] in ":|" and _text(node.items[0])
    return (node.items[0], _list(node.items[1:])) if is_cut and isinstance(node, s.Separated) else None


def _count(members: s.Node | None) -> s.Node | None:
    if isinstance(members, s.Bracket) and members.opener == "{" and (found := _such_that(members.inside)):
        total = s.Scripted(members.span, s.Word(members.span, "sum"), found[0])
        return s.Run(members.span, (total, *map(_indicator, listed(found[1]))))
    return None


def _with_condition(limit: s.Node, unbound: Collection[str]) -> s.Node:
    """Under a sum or an extreme. In `1 ≤ i < j ≤ n`, both run from 1 to n, and in `i ≠ j` both may run."""
    if isinstance(limit, s.Related) and limit.signs in (("<",), ("≤",), ("≠",)):
        index, other = map(_text, limit.members)
        if other in unbound and "" < index < other:
            return s.Command(limit.span, "such that", (_list(limit.members), limit))
    if isinstance(limit, s.Related) and limit.signs == ("≤", "<", "≤"):
        low, first, second, high = limit.members
        both = s.Related(limit.span, (low, _list([first, second]), high), ("≤", "≤"))
        return s.Command(limit.span, "such that", (both, s.Related(limit.span, (first, second), ("<",))))
    return s.Command(limit.span, "such that", found) if (found := _such_that(limit)) else limit
