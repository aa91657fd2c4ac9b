"""Arrays of any number of axes, as array code treats them. Each op is spelt out as a table of its entries.

A product, a transpose and an inverse act on the last two axes, and the others are a batch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import combinations

from derive.notation.code_signs import MODULO
from derive.reading.resolution import NamedAxes
from derive.reading.resolve.matching import shifted
from derive.reading.resolve.ranges import extent
from derive.reading.resolve.record import Record, Refusal
from derive.reading.resolve.shorthand import as_column, labelled
from derive.reading.resolve.sizes import Clash, Sizes
from derive.reading.scope import ALL, Scope
from derive.terms import build as b
from derive.terms.build import ONE, TWO, ZERO
from derive.terms.functions import FUNCTIONS
from derive.terms.names import Name
from derive.terms.term import Shape, Term
from derive.terms.walk import contains, label_of, substitute

_BY_ENTRIES = frozenset({*FUNCTIONS, *b.CONDITIONS, "add", "neg", "div", "pow", "log", "max", "min", "cases"})
_FOLDS = {"total": "sum", "max": "maxover", "min": "minover"}
# Notation that array code and algebra read differently, and how to say the rarer meaning plainly.
BARS, DOT, MEDIAN, NORM, POWER, SAMPLE = "bars", "dot", "median", "norm", "power", "sample"
QUESTIONS = {
    BARS: r"bars around an array: write \|x\| for a norm, \det A for a determinant, or |x_i| for entries",
    MEDIAN: "a median of an even count: write it with sort if it is the lower of the two middle values",
    NORM: r"a norm of a matrix: write \|A\|_F or a sum if it is of all entries",
    POWER: "a power of a square matrix: say that it is elementwise, or write it with indices",
    SAMPLE: 'a norm of each sample: say "the norm is along the last axis" if it is not of all its entries',
    DOT: r"a product of arrays: write \odot for a product by entries, or a sum for an inner product",
}
# No words say it: inside a mean over the batch, a norm is of one sample.
PER_SAMPLE = NamedAxes("", frozenset({"norm"}), (0,), range(0), are_kept=True)
FEATURE_MEAN = "featuremean"  # like a softmax, it runs along the last axis unless the words name another
SLICE = "slice"  # the spelling of a table that is one
_INNER = b.sym(Name.of(r"\jmath", primes=1))

# Given an entry, and a function that folds any term along the axes in question.
Statistic = Callable[[Term, Callable[[str, Term], Term]], Term]


def _mean(x: Term, fold: Callable[[str, Term], Term]) -> Term:
    total = b.div(fold("sum", x), fold("sum", ONE))
    return labelled("mean", (x,), total)


def _variance(x: Term, fold: Callable[[str, Term], Term]) -> Term:
    return _mean(b.power(b.sub(x, _mean(x, fold)), TWO), fold)


def _unbiased_variance(x: Term, fold: Callable[[str, Term], Term]) -> Term:
    return b.div(fold("sum", b.power(b.sub(x, _mean(x, fold)), TWO)), b.sub(fold("sum", ONE), ONE))


UNBIASED = {"Var": "unbiasedvar", "std": "unbiasedstd"}  # they divide by n - 1
STATISTICS: dict[str, Statistic] = {
    **dict.fromkeys(("E", "mean", FEATURE_MEAN), _mean),
    "Var": _variance,
    "std": lambda x, fold: b.apply("sqrt", _variance(x, fold)),
    UNBIASED["Var"]: _unbiased_variance,
    UNBIASED["std"]: lambda x, fold: b.apply("sqrt", _unbiased_variance(x, fold)),
    "softmax": lambda x, fold: b.div(b.apply("exp", x), fold("sum", b.apply("exp", x))),
    "logsumexp": lambda x, fold: b.apply("ln", fold("sum", b.apply("exp", x))),
    "max": lambda x, fold: fold("maxover", x),
    "min": lambda x, fold: fold("minover", x),
}
# The kind that words know each operator as.
KINDS = {
    **dict.fromkeys(("E", "mean", "Var", "std", *UNBIASED.values()), "mean"),
    **dict.fromkeys(("softmax", "logsumexp"), "softmax"),
    **dict.fromkeys(("total", "inner"), "sum"),
    **dict.fromkeys(("max", "min"), "extreme"),
    "norm": "norm",
    "sort": "order",
    "concat": "join",
    FEATURE_MEAN: "features",
}


def is_rarer(record: Record, question: str) -> bool:
    record.open_choices.add(question)
    return question in record.choices.rarer


def stated_axes(record: Record, operator: str, array: Term) -> list[int] | None:
    """Those that the words name for this operator, if they name any."""
    shape, kind = axes(array), KINDS[operator]
    fitting = [p for p in record.choices.axes if kind in p.operators or not p.operators]
    if len(shape) < 2 or not fitting:
        return None
    # The plainest count: those that name the operator, and then those that name its own axes.
    best = min((not p.operators, p.are_kept) for p in fitting)
    own = [p for p in fitting if (not p.operators, p.are_kept) == best]
    found = [_places(phrase, shape, kind) for phrase in own]
    if (first := found[0]) is None or -1 in first or any(other != first for other in found):
        words = " and ".join(f'"{phrase.words}"' for phrase in own)
        raise Refusal(
            "shape-unclear",
            f"cannot tell the axis of {operator} from {words};"
            f' name one, as in "the {KINDS[operator]} is along axis 0", or write it with indices',
        )
    return first or list(range(len(shape)))


def _places(phrase: NamedAxes, shape: Shape, kind: str) -> list[int] | None:
    if phrase.places is None:
        return None
    places = [_place(k, shape) for k in phrase.places]
    if not phrase.are_kept or -1 in places:
        return places
    others = [place for place in range(len(shape)) if place not in places]
    return (others[-1:] if kind == "softmax" and len(shape) - 1 in others else others) or None


def _place(named: int | str, shape: Shape) -> int:
    """-1 if the array has no such axis."""
    if isinstance(named, int):
        return named % len(shape) if -len(shape) <= named < len(shape) else -1
    found = [place for place, size in enumerate(shape) if size.op == "sym" and size.name in tuple(named)]
    return found[0] if len(found) == 1 else -1


def starts_from_zero(index: Term, scope: Scope) -> bool:
    """Whether an index is `k mod n`, or `⌊k/n⌋` for a k that starts at 0."""
    if index.op != "floor" or index.name == MODULO:
        return index.name == MODULO
    quotient = index.args[0]
    return quotient.op == "div" and ZERO in scope.ranges.get(quotient.args[0].name, ())[:1]


def axes(term: Term) -> Shape:
    """A vector has one."""
    return (b.length(term),) if len(term.shape) == 2 and ONE in term.shape else term.shape


def new_indices(count: int) -> list[Term]:
    return [b.sym(Name.of(r"\imath", primes=axis + 1)) for axis in range(count)]


def entry_at(term: Term, indices: Sequence[Term]) -> Term:
    if term.name == SLICE:  # its length may depend on an index, and then no array can hold it
        own = [index for index, size in zip(term.args[1:], term.shape, strict=True) if size is not ONE]
        ones = dict.fromkeys(term.args[1:], ONE)
        given = dict(zip(own if len(axes(term)) == 1 else term.args[1:], indices, strict=False))
        return substitute(term.args[0], ones | given)
    if len(axes(term)) == 1:
        return b.entry(as_column(term), indices[0])
    places = [ONE if size is ONE else index for index, size in zip(indices, term.shape, strict=True)]
    return Term("entry", (term, *places)) if places else term


def table(body: Term, indices: Sequence[Term], shape: Shape) -> Term:
    if all(size is ONE for size in shape):
        return substitute(body, dict.fromkeys(indices, ONE))
    if len(shape) == 1:
        indices, shape = (*indices, _INNER), (*shape, ONE)
    return Term("tabulate", (body, *indices), shape=shape)


def part(array: Term, places: Sequence[Term]) -> Term:
    """An entry, or the slice along the axes that have ALL or no place."""
    if len(places) > len(array.shape):
        raise Clash("take that many indices of", array, doubtful=True)
    own = new_indices(len(array.shape))
    kept = [axis for axis in range(len(own)) if axis >= len(places) or places[axis] is ALL]
    entry = entry_at(array, [own[axis] if axis in kept else places[axis] for axis in range(len(own))])
    return table(entry, [own[axis] for axis in kept], tuple(array.shape[axis] for axis in kept))


def combined(record: Record, sizes: Sizes, term: Term, args: Sequence[Term]) -> Term:
    """The written op on its arguments."""
    first, op = args[0], term.op
    if op == "mul":
        return reduce(partial(_product, record, sizes, term.name), args)
    if op == "kron":  # a batch has no Kronecker product
        return by_entries(sizes, Term("mul"), args)
    if op == "pow" and shifted(args[1]) is b.num(-1) and first.shape and sizes.same(*first.shape[-2:]):
        return _of_matrices("inverse", first)
    if op == "pow" and _is_matrix_power(record, sizes, term, first):
        return reduce(partial(_product, record, sizes, ""), [first] * int(term.args[1].number))
    if op in _BY_ENTRIES and (op not in _FOLDS or len(args) > 1):
        return by_entries(sizes, term, args)
    if op in ("sum", "prod", "maxover", "minover", "carried", "at") and (first.shape or op == "at"):
        return Term(op, tuple(args), term.name, first.shape)
    if op == "diff" and not (first.shape and args[1].shape):
        return b.diff(first, args[1], term.name)
    if op in ("transpose", "inverse", "det", "trace"):
        return _of_matrices(op, first)
    if op == "diag" and len(args) == 1 and sizes.join(*first.shape[-2:]):
        indices = new_indices(len(first.shape) - 1)
        return table(entry_at(first, [*indices, indices[-1]]), indices, first.shape[:-1])
    if op not in KINDS:
        cause = f"${term.name.head}$ is not defined" if op == "call" else "write this with indices"
        raise Refusal("unsupported", f"{cause}, and its array has more than two axes")
    axis = None if "F" in term.name else stated_axes(record, op, first)
    if op == "norm" and PER_SAMPLE in record.choices.axes:
        is_last = len(axes(first)) > 2 and is_rarer(record, SAMPLE)
        axis = [len(axes(first)) - 1] if is_last else stated_axes(record, op, first)
    if op == "inner":
        return along(lambda x, fold: fold("sum", x), by_entries(sizes, Term("mul"), args), axis)
    if op == "softmax":
        return along(STATISTICS[op], first, axis or [len(axes(first)) - 1], keeps_shape=True)
    if op == "mean":
        return along(_mean, first, axis)
    if op == "norm":
        return along(partial(_norm, args[1]), first, axis)
    return along(lambda x, fold: fold(_FOLDS[op], x), first, axis)


def _is_matrix_power(record: Record, sizes: Sizes, written: Term, base: Term) -> bool:
    """`(XX^T)^2` multiplies the matrices of a batch, where `x^2` squares its entries."""
    is_square = len(base.shape) > 2 and sizes.same(*base.shape[-2:])
    is_algebra = contains(written.args[0], "transpose") and written.args[1].number in (2, 3, 4)
    return is_square and is_algebra and not is_rarer(record, POWER)


def _norm(order: Term, x: Term, fold: Callable[[str, Term], Term]) -> Term:
    if order is TWO:
        return b.apply("sqrt", fold("sum", b.power(x, TWO)))
    if order is b.INFINITY:
        return fold("maxover", b.apply("abs", x))
    return b.power(fold("sum", b.power(b.apply("abs", x), order)), b.div(ONE, order))


def by_entries(sizes: Sizes, term: Term, args: Sequence[Term]) -> Term:
    widest = max(args, key=lambda arg: (len(axes(arg)), -arg.shape.count(ONE)))
    shape, indices = list(axes(widest)), new_indices(len(axes(widest)))
    entries = []
    for arg in args:
        places = _aligned(sizes, axes(arg), shape)
        if places is None:
            raise Clash("combine", widest, arg)
        for place, size in zip(places, axes(arg), strict=True):
            shape[place] = size if shape[place] is ONE else shape[place]
        entries.append(entry_at(arg, [indices[place] for place in places]))
    return table(Term(term.op, tuple(entries), term.name), indices, tuple(shape))


def _aligned(sizes: Sizes, own: Shape, shape: Sequence[Term]) -> Sequence[int] | None:
    """The last axes, as in broadcasting, or else the only ones that have these sizes."""
    last = range(len(shape) - len(own), len(shape))
    if all(ONE in pair or sizes.join(*pair) for pair in zip(own, shape[last.start :], strict=True)):
        return last
    choices = combinations(range(len(shape)), len(own))
    found = [places for places in choices if all(map(sizes.same, own, [shape[place] for place in places]))]
    return found[0] if len(found) == 1 else None


def _product(record: Record, sizes: Sizes, spelling: str, left: Term, right: Term) -> Term:
    ours, theirs = axes(left), axes(right)
    is_scaling = len(ours) < 2 or not theirs or spelling in ("⊙", "*")
    if not is_scaling and len(theirs) == 1 and spelling in ("·", "×"):
        is_scaling = not is_rarer(record, DOT)
    if is_scaling or not sizes.join(ours[-1], theirs[-2:][0]):
        # Between plain arrays of two shapes, no sign means a matrix product.
        if (
            not (is_scaling or spelling or ours == theirs)
            and label_of(left).op == label_of(right).op == "sym"
        ):
            raise Clash("multiply", left, right)
        return by_entries(sizes, Term("mul"), [left, right])
    batch, other = sorted((ours[:-2], theirs[:-2]), key=len, reverse=True)
    if not all(map(sizes.join, reversed(batch), reversed(other))):
        raise Clash("multiply", left, right)
    shape = (*batch, ours[-2], *theirs[1:][-1:])
    indices = new_indices(len(shape))
    outer, (row, *column) = indices[: len(batch)], indices[len(batch) :]
    factors = (
        entry_at(left, [*outer, row, _INNER][-len(ours) :]),
        entry_at(right, [*outer, _INNER, *column][-len(theirs) :]),
    )
    return table(b.over("sum", b.mul(*factors), _INNER, ONE, ours[-1]), indices, shape)


def _of_matrices(op: str, array: Term) -> Term:
    *batch, row, column = indices = new_indices(len(array.shape))
    if op == "transpose":
        return table(
            entry_at(array, [*batch, column, row]), indices, (*array.shape[:-2], *array.shape[:-3:-1])
        )
    matrix = part(array, batch)
    if op == "inverse":
        return table(b.entry(b.inverse(matrix), row, column), indices, array.shape)
    return table(Term(op, (matrix,)), batch, array.shape[:-2])


def along(
    statistic: Statistic, array: Term, places: Sequence[int] | None, *, keeps_shape: bool = False
) -> Term:
    """Along some axes, which are left with length 1 so that they broadcast, or else along all."""
    shape = axes(array)
    indices = new_indices(len(shape))
    folded = places or range(len(shape))
    body = statistic(entry_at(array, indices), _folding([(indices[k], ONE, shape[k]) for k in folded]))
    kept = tuple(ONE if k in folded and not keeps_shape else size for k, size in enumerate(shape))
    return table(body, indices, kept)


def _folding(ranges: Sequence[tuple[Term, Term, Term]]) -> Callable[[str, Term], Term]:
    return lambda op, body: reduce(lambda inner, limits: b.over(op, inner, *limits), ranges, body)


def _range(body: Term, index: Term) -> tuple[Term, Term, Term]:
    if size := extent(body, index):
        return index, ONE, size
    if size := extent(body, index, 1):
        return index, ZERO, shifted(size, -1)
    raise Refusal("unsupported", f"nothing says which values ${index.name}$ takes")


def over_indices(statistic: Statistic, body: Term, indices: Sequence[Term]) -> Term:
    """As in `E_i[x_{bi}]`."""
    return statistic(body, _folding([_range(body, index) for index in indices]))


def mean_at(array: Term, known: dict[int, Term]) -> Term:
    """The mean over the axes that have no index."""
    own = new_indices(len(axes(array)))
    entry = entry_at(array, [known.get(axis, index) for axis, index in enumerate(own)])
    return over_indices(_mean, entry, [index for axis, index in enumerate(own) if axis not in known])


def place_of_extreme(op: str, body: Term, index: Term, *, from_zero: bool) -> Term:
    """An `argmax` or `argmin` along an axis. A tie goes to the first."""
    if body.shape:
        raise Refusal("unsupported", f"an {op} is taken of numbers, one for each value of its index")
    limits = _range(body, index)
    is_best = b.compare(body, "=", b.over(op.removeprefix("arg") + "over", body, *limits))
    place = b.over("minover", b.cases((index, is_best), (limits[2], ONE)), *limits)
    return b.sub(place, ONE) if from_zero and limits[1] is ONE else place
