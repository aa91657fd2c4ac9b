"""The named operations of array code, each with one meaning. Arguments are typed terms.

One that runs along an axis takes the last, unless the words name another.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from derive.notation.arrays import CLOSED
from derive.reading.resolve import batches
from derive.reading.resolve.batches import axes, entry_at, new_indices, table
from derive.reading.resolve.matching import shifted
from derive.reading.resolve.ranges import extents
from derive.reading.resolve.record import Record, Refusal
from derive.reading.resolve.sizes import Clash, Sizes
from derive.reading.resolve.symbols import class_counts
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, TWO, ZERO
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import free_names, fresh

# The spelling of an `at` that puts in its own value again and again, until the array no longer changes.
SETTLED = "settled"
SLICED, SLICED_LAST = "sliced", "slicedlast"  # the calls for slices of the first axes, and of the last

Line = Callable[[Term], Term]  # the entry at a place along one axis
# From the entries of a line, its length and a place: the entry of the result there.
LineRule = Callable[[Line, Term, Term], Term]


def _along(array: Term, axis: int, rule: LineRule, length: Term | None = None) -> Term:
    shape = list(axes(array))
    indices, size = new_indices(len(shape)), shape[axis]

    def line(place: Term) -> Term:
        return entry_at(array, [place if k == axis else index for k, index in enumerate(indices)])

    shape[axis] = length or size
    return table(rule(line, size, indices[axis]), indices, tuple(shape))


def _axis(record: Record, operator: str, array: Term) -> int:
    found = batches.stated_axes(record, operator, array) or [len(axes(array)) - 1]
    if len(found) > 1:
        raise Refusal("shape-unclear", f"name one axis for {operator}")
    return found[0]


def _running(op: str, line: Line, size: Term, place: Term) -> Term:
    earlier = fresh(r"\upsilon", line(place))
    return b.over(op, line(earlier), earlier, ONE, place)


def _sorted(line: Line, size: Term, place: Term) -> Term:
    """The k-th least is the least of those that have at least k at or below them."""
    one = fresh(r"\upsilon", line(ONE), place)
    other = fresh(r"\upsilon", line(one), place)
    count = b.over("sum", b.compare(line(other), "≤", line(one)), other, ONE, size)
    largest = b.over("maxover", line(other), other, ONE, size)
    return b.over(
        "minover", b.cases((line(one), b.compare(count, "≥", place)), (largest, ONE)), one, ONE, size
    )


def _reversed(rule: LineRule, line: Line, size: Term, place: Term) -> Term:
    return rule(line, size, b.sub(b.add(size, ONE), place))


def _by_line(operator: str, rule: LineRule, record: Record, sizes: Sizes, array: Term) -> Term:
    return _along(array, _axis(record, operator, array), rule)


def _largest(record: Record, sizes: Sizes, array: Term, count: Term) -> Term:
    return _along(array, _axis(record, "sort", array), partial(_reversed, _sorted), count)


def _of_rows(op: str, record: Record, sizes: Sizes, array: Term) -> Term:
    """It keeps its axis, so that it is spread along each row."""
    return _along(array, len(axes(array)) - 1, lambda line, size, _: _running(op, line, size, size), ONE)


def _median(record: Record, sizes: Sizes, array: Term) -> Term:
    if len(axes(array)) > 1 and not batches.stated_axes(record, "sort", array):
        raise Refusal("shape-unclear", 'say which axis a median runs along, as in "over the last axis"')

    def middle(line: Line, size: Term, place: Term) -> Term:
        half = b.div(b.add(size, ONE), TWO)
        low, high = (_sorted(line, size, b.apply(op, half)) for op in ("floor", "ceil"))
        return low if batches.is_rarer(record, batches.MEDIAN) else b.div(b.add(low, high), TWO)

    return _along(array, _axis(record, "sort", array), middle, ONE)


def _joined(record: Record, sizes: Sizes, *arrays: Term) -> Term:
    axis = _axis(record, "concat", arrays[0])

    def pair(left: Term, right: Term) -> Term:
        ours, theirs = axes(left), axes(right)
        others = (sizes.join(*both) for k, both in enumerate(zip(ours, theirs, strict=True)) if k != axis)
        if len(ours) != len(theirs) or not all(others):
            raise Clash("concatenate", left, right)
        indices, first, second = new_indices(len(ours)), ours[axis], theirs[axis]
        early = entry_at(left, indices), b.compare(indices[axis], "≤", first)
        late = entry_at(
            right, [b.sub(index, first) if k == axis else index for k, index in enumerate(indices)]
        )
        length = b.mul(TWO, first) if first is second else b.add(first, second)
        return table(b.cases(early, (late, ONE)), indices, (*ours[:axis], length, *ours[axis + 1 :]))

    return reduce(pair, arrays)


def _sliced(record: Record, sizes: Sizes, array: Term, *ranges: Term, from_last: bool = False) -> Term:
    rank = len(axes(array))
    if len(ranges) > rank:
        raise Clash("take that many indices of", array, doubtful=True)
    starts, shape = [ZERO] * rank, list(axes(array))
    for axis, one in enumerate(ranges, rank - len(ranges) if from_last else 0):
        low, high = (_end(end, shape[axis]) for end in one.args)
        starts[axis] = shifted(low, -1) if one.name.letter == CLOSED else low
        shape[axis] = _difference(high, starts[axis])
    indices = new_indices(rank)
    places = [k if start is ZERO else b.add(k, start) for k, start in zip(indices, starts, strict=True)]
    found = table(entry_at(array, places), indices, tuple(shape))
    return Term(found.op, found.args, batches.SLICE, found.shape) if found.op == "tabulate" else found


def _end(end: Term, size: Term) -> Term:
    return size if end is INFINITY else shifted(b.add(size, end)) if end.op == "neg" else shifted(end)


def _difference(high: Term, low: Term) -> Term:
    """In a form that shows equal lengths to be equal, as those of `1:d` and `d+1:2d` are."""

    def multiples(term: Term) -> dict[Term, Term]:
        if term.op == "add":
            found: dict[Term, Term] = {}
            for part, count in (item for arg in term.args for item in multiples(arg).items()):
                found[part] = b.add(found.get(part, ZERO), count)
            return found
        if term.op == "neg":
            return {part: b.neg(count) for part, count in multiples(term.args[0]).items()}
        if term.op == "mul" and term.args[0].op == "num":
            return {b.mul(*term.args[1:]): term.args[0]}
        if term.op == "div" and term.args[1].op == "num":
            return {term.args[0]: b.div(ONE, term.args[1])}
        return {ONE: term} if term.op == "num" else {term: ONE}

    counts = {part: folded(count) for part, count in multiples(b.sub(high, low)).items()}
    kept = sorted((part for part, count in counts.items() if count is not ZERO), key=lambda part: part.digest)
    terms = [counts[p] if p is ONE else p if counts[p] is ONE else b.mul(counts[p], p) for p in kept]
    return shifted(b.add(*terms)) if terms else ZERO


def _triangle(sign: str, record: Record, sizes: Sizes, array: Term, shift: Term = ZERO) -> Term | None:
    if len(axes(array)) < 2:
        return None
    *_, row, column = indices = new_indices(len(axes(array)))
    kept = entry_at(array, indices), b.compare(column, sign, b.add(row, shift))
    return table(b.cases(kept, (ZERO, ONE)), indices, array.shape)


def _cross(record: Record, sizes: Sizes, left: Term, right: Term) -> Term | None:
    if axes(left)[-1] is not b.num(3) or len(axes(left)) != len(axes(right)):
        return None
    *outer, place = indices = new_indices(len(axes(left)))
    after = b.cases((ONE, b.compare(place, "=", b.num(3))), (b.add(place, ONE), ONE))
    before = b.cases((b.num(3), b.compare(place, "=", ONE)), (b.sub(place, ONE), ONE))
    pairs = ((after, before), (before, after))
    products = (b.mul(entry_at(left, [*outer, j]), entry_at(right, [*outer, k])) for j, k in pairs)
    return table(b.sub(*products), indices, axes(left))


def _one_hot(record: Record, sizes: Sizes, labels: Term, *count: Term) -> Term | None:
    """With a last axis for the classes, which the labels number from 0."""
    counts = count or class_counts(record.scope)
    if len(set(counts)) != 1:
        return None
    *outer, place = indices = new_indices(len(axes(labels)) + 1)
    return table(b.delta(b.add(entry_at(labels, outer), ONE), place), indices, (*axes(labels), counts[0]))


def _settled(record: Record, sizes: Sizes, steps: Term, state: Term, axis: Term) -> Term:
    """The array of all steps of a recurrence, from a table of them that reads the earlier ones in `state`."""
    body, *indices = steps.args
    for index, size in zip(indices, axes(state), strict=False):
        lengths = [own for own in extents(body, index) if free_names(own)] or [*extents(body, index)]
        for length in lengths:
            sizes.join(size, length)
    steps = Term("tabulate", steps.args, shape=state.shape)
    return Term("at", (steps, state, axis), SETTLED, state.shape)


# For each name in lower case: its meaning, and how many arguments it may have. The first is an array.
_OPERATIONS: dict[str, tuple[Callable[..., Term | None], Sequence[int]]] = {
    "cumsum": (partial(_by_line, "total", partial(_running, "sum")), [1]),
    "cumprod": (partial(_by_line, "total", partial(_running, "prod")), [1]),
    "cummax": (partial(_by_line, "max", partial(_running, "maxover")), [1]),
    "cummin": (partial(_by_line, "min", partial(_running, "minover")), [1]),
    "sort": (partial(_by_line, "sort", _sorted), [1]),
    **dict.fromkeys(
        ("flip", "reverse"), (partial(_by_line, "sort", partial(_reversed, lambda line, _, k: line(k))), [1])
    ),
    "rowsum": (partial(_of_rows, "sum"), [1]),
    "rowmax": (partial(_of_rows, "maxover"), [1]),
    "topk": (_largest, [2]),
    "median": (_median, [1]),
    **dict.fromkeys(("concat", "cat"), (_joined, range(2, 17))),
    SLICED: (_sliced, range(2, 10)),
    SLICED_LAST: (partial(_sliced, from_last=True), range(2, 10)),
    "tril": (partial(_triangle, "≤"), [1, 2]),
    "triu": (partial(_triangle, "≥"), [1, 2]),
    "cross": (_cross, [2]),
    "onehot": (_one_hot, [1, 2]),
    SETTLED: (_settled, [3]),
}


def applied(record: Record, sizes: Sizes, call: Term, args: Sequence[Term]) -> Term | None:
    """None unless the call is one of the operations."""
    name = "".join(filter(str.isalpha, call.name.letter.lower()))
    meaning, counts = _OPERATIONS.get(name, (None, ()))
    if meaning is None or len(args) not in counts or call.name.subscript:
        return None
    return meaning(record, sizes, *args) if args[0].shape or meaning is _one_hot else None
