"""A quick value of a term, for many entries and many points at once, in NumPy's widest floats.

It guarantees nothing: it screens results and measures sensitivity, and the evaluator confirms each failure.
A value is an array whose last axes are the term's own. Before them is one for the points, and before that one
for each bound index, the innermost first. A slope is carried as an imaginary part. Undefined values are nan.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from derive.evaluate.failures import OverLimit, Unsupported
from derive.reading.resolve.operations import SETTLED
from derive.terms import build as b
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms
from derive.testing.layout import Point

WIDE = np.longdouble
# On some platforms it is no wider than a double.
EXTRA_BITS = np.finfo(WIDE).nmant - np.finfo(float).nmant
MAX_ENTRIES = 1 << 20  # of one intermediate array
MAX_DEPTH = 24  # NumPy broadcasts no more than 32 axes
MAX_ROUNDS = 300  # of all recurrences together; those that depend on each other multiply theirs
_STEP = np.finfo(WIDE).tiny ** WIDE(0.3)  # its square is lost beside any value
_ARGUMENT = b.sym(r"\mathrm{argument}")

Array = Any


def _each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    def guarded(x: float) -> float:
        try:
            return function(float(x))
        except (ValueError, OverflowError):
            return math.nan

    return np.vectorize(guarded, otypes=[WIDE])


# Any other function is worked out from its `meaning`.
_NATIVE: dict[str, Callable[[Array], Array]] = {
    **{name: getattr(np, name) for name in ("exp", "sqrt", "abs", "sign", "floor", "ceil")},
    **{name: getattr(np, name) for name in ("sin", "cos", "sinh", "cosh", "tanh")},
    **{name: getattr(np, f"arc{name[1:]}") for name in ("asin", "atan", "asinh")},
    "ln": np.log,
    "erf": _each(math.erf),
    "gammafn": _each(math.gamma),
}
_TESTS = {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal}
_TESTS |= {"gt": np.greater, "ge": np.greater_equal}
_CONSTANTS = {"pi": 4 * np.arctan(WIDE(1)), "e": np.exp(WIDE(1)), "infinity": WIDE("inf")}
# The power of the argument that acts as an exponent.
_STEEP = {"exp": 1, "sinh": 1, "cosh": 1, "tanh": 1, "erf": 2, "gammafn": 1}


@dataclass
class _Frame:
    depth: int = 1  # the number of axes before a term's own
    bound: dict[str, Array] = field(default_factory=dict)
    known: dict[Term, Array] = field(default_factory=dict)
    outer: _Frame | None = None
    name: str = ""  # what it binds, beside all that the outer one does

    def binding(self, name: str, value: Array, axes: int = 0) -> _Frame:
        if self.depth + axes > MAX_DEPTH:
            raise Unsupported
        return _Frame(self.depth + axes, {**self.bound, name: value}, {}, self, name)


class Sweep:
    """`batch` gives some variables a value for each of several points, along a first axis."""

    def __init__(self, point: Point, batch: Mapping[str, Array] | None = None) -> None:
        self.point = point
        self.values = {name: value[None] for name, value in point.values.items()} | dict(batch or {})
        self.count = max(map(len, self.values.values()), default=1)
        self.rank = 2
        self.rounds = 0
        self.steepest = 0.0  # the largest exponent that was met
        self.switches: list[Array] = []  # each changes its sign at a kink or a jump

    def array(self, term: Term, indices: Sequence[str]) -> Array:
        """With an axis for the points, one for each free index, and the term's own. Raises NoValue."""
        self.rank = _rank(term)
        frame, ranges = _Frame(), [self.point.extent.indices[name] for name in indices]
        for name, values in reversed(list(zip(indices, ranges, strict=True))):
            frame = self._along(frame, name, np.array(values))
        with np.errstate(all="ignore"):
            value, shape = self.value(term, frame), self._shape(term, frame)
        lengths = [len(values) for values in ranges]
        value = np.broadcast_to(value, (*lengths, self.count, *self._padded(shape)))
        return np.moveaxis(value, len(lengths), 0).reshape(self.count, *lengths, *shape)

    def by_point(self, value: Array) -> Array:
        """The first entry of a value, at each point."""
        value = np.reshape(value, (1,) * (self.rank + 1 - np.ndim(value)) + np.shape(value))
        return np.moveaxis(value, -self.rank - 1, 0).reshape(value.shape[-self.rank - 1], -1)[:, 0]

    def value(self, term: Term, frame: _Frame) -> Array:
        names = free_names(term)
        while frame.outer and frame.name not in names:  # so it is worked out once, and with fewer axes
            frame = frame.outer
        if term not in frame.known:
            if (rule := _RULES.get(term.op)) is None:
                raise Unsupported
            frame.known[term] = rule(self, term, frame)
        return frame.known[term]

    def _args(self, term: Term, frame: _Frame) -> list[Array]:
        return _within_limit([self.value(arg, frame) for arg in term.args])

    def _shape(self, term: Term, frame: _Frame) -> tuple[int, ...]:
        return tuple([self._length(size, frame) for size in term.shape])

    def _length(self, size: Term, frame: _Frame) -> int:
        if size.op == "num":
            return int(size.number)
        value = self.value(size, frame)
        if value.size > 1 or not (length := value.item().real) >= 1:
            raise Unsupported
        return int(length)

    def _padded(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return (1,) * (self.rank - len(shape)) + shape

    def _full(self, value: Array, frame: _Frame) -> Array:
        value = np.asarray(value)
        return value.reshape((1,) * (frame.depth + self.rank - value.ndim) + value.shape)

    def _whole(self, term: Term, frame: _Frame) -> Array:
        """With every entry of its own, where broadcasting would leave some out."""
        value = self._full(self.value(term, frame), frame)
        shape = value.shape[: frame.depth] + self._padded(self._shape(term, frame))
        return value if value.shape == shape else np.broadcast_to(value, shape)

    def _along(self, frame: _Frame, name: str, values: Array) -> _Frame:
        return frame.binding(name, values.astype(WIDE).reshape(-1, *[1] * (frame.depth + self.rank)), 1)

    def _picked(self, array: Array, lead: int, offsets: Sequence[Array], frame: _Frame) -> Array:
        """After `lead` axes, the array has one for each of the offsets."""
        first = (..., *[0] * self.rank)
        places = [self._full(offset, frame).real[first] for offset in offsets]
        lengths = array.shape[lead : lead + len(places)]
        # A place that is no whole number, or is out of range, is changed by this.
        safe = [k.astype(np.intp) % n for k, n in zip(places, lengths, strict=True)]
        leading = [_counting(n, lead - axis - 1) if n > 1 else 0 for axis, n in enumerate(array.shape[:lead])]
        found = array[tuple(_within_limit([*leading, *safe]))]
        inside = reduce(np.logical_and, map(np.equal, safe, places))
        if inside.all():
            return found
        return np.where(inside.reshape(inside.shape + (1,) * (found.ndim - inside.ndim)), found, np.nan)

    def _number(self, term: Term, frame: _Frame) -> Array:
        if term.op == "const" and term.name not in _CONSTANTS:
            raise Unsupported
        if term.op == "const":
            return _CONSTANTS[term.name]
        return WIDE(str(term.number.numerator)) / WIDE(str(term.number.denominator))

    def _symbol(self, term: Term, frame: _Frame) -> Array:
        if term.name in frame.bound and not term.args:
            return frame.bound[term.name]
        by_key = self.point.layout.by_key
        literal = tuple(int(index.number) if index.op == "num" else None for index in term.args)
        variable = by_key.get((term.name, literal))
        if variable is None and sum(name == term.name for name, _ in by_key) == 1:
            variable = by_key.get((term.name, ()))
        if variable is None or variable.name not in self.values:
            raise Unsupported
        array, count = self.values[variable.name].astype(WIDE), len(variable.ends)
        array = array.reshape(array.shape[: count + 1] + self._padded(self._shape(term, frame)))
        if not count:
            return array
        starts = self.point.extent.starts[variable.name]
        offsets = [index - start for index, start in zip(self._args(term, frame), starts, strict=True)]
        return self._picked(array, 1, offsets, frame)

    def _entry(self, term: Term, frame: _Frame) -> Array:
        offsets = [self.value(index, frame) - 1 for index in term.args[1:]]
        array = self._whole(term.args[0], frame)
        array = array.reshape(array.shape[: frame.depth] + array.shape[-len(offsets) :])
        return self._picked(array, frame.depth, offsets, frame)[(..., *[None] * self.rank)]

    def _function(self, term: Term, frame: _Frame) -> Array:
        return self._applied(term.op, self.value(term.args[0], frame), frame)

    def _applied(self, op: str, x: Array, frame: _Frame) -> Array:
        row, real = FUNCTIONS[op], np.real(x)
        if op not in _NATIVE and row.meaning:
            return self.value(row.meaning(_ARGUMENT), frame.binding(_ARGUMENT.name, x))
        if op in _STEEP:
            self._note_exponent(real ** _STEEP[op])
        if op in ("abs", "sign"):
            self.switches.append(real)
        if op in ("floor", "ceil"):
            self.switches.append(real - 1)  # its first step stands for all
        if op not in _NATIVE or not row.slope:
            raise Unsupported
        if not np.iscomplexobj(x):
            return _NATIVE[op](x)
        slope = self.value(row.slope(_ARGUMENT), frame.binding(_ARGUMENT.name, real))
        return _NATIVE[op](real) + _carried(x, slope)

    def _note_exponent(self, exponent: Array) -> None:
        self.steepest = max(self.steepest, float(np.max(np.where(np.isfinite(exponent), abs(exponent), 0))))

    def _power(self, term: Term, frame: _Frame) -> Array:
        base, exponent = self._args(term, frame)
        if term.args[0] is b.E:
            return self._applied("exp", exponent, frame)
        x, k = np.real(base), np.real(exponent)
        value = x * x if term.args[1] is b.TWO else x**k
        if free_names(term.args[1]):
            self._note_exponent(np.log(abs(value)))
        if np.iscomplexobj(base):
            value = value + _carried(base, k * x ** (k - 1))
        return value + _carried(exponent, x**k * np.log(x)) if np.iscomplexobj(exponent) else value

    def _logarithm(self, term: Term, frame: _Frame) -> Array:
        top, bottom = (self._applied("ln", x, frame) for x in self._args(term, frame))
        return top / bottom

    def _extreme(self, term: Term, frame: _Frame) -> Array:
        def chosen(x: Array, y: Array) -> Array:
            self.switches.append(gap := np.real(x - y) * (1 if term.op == "max" else -1))
            return np.where(gap >= 0, x, np.where(gap < 0, y, np.nan))

        return reduce(chosen, self._args(term, frame))

    def _test(self, term: Term, frame: _Frame) -> Array:
        left, right = map(np.real, self._args(term, frame))
        self.switches.append(left - right)
        truth = np.where(np.isnan(left) | np.isnan(right), np.nan, _TESTS[term.op](left, right)).astype(WIDE)
        if term.shape or not any(arg.shape for arg in term.args):
            return truth
        return (np.max if term.op == "ne" else np.min)(truth, tuple(range(-self.rank, 0)), keepdims=True)

    def _cases(self, term: Term, frame: _Frame) -> Array:
        values, result = self._args(term, frame), np.full((), np.nan)
        for value, test in zip(values[-2::-2], values[::-2], strict=True):
            result = np.where(np.isnan(test), np.nan, np.where(test != 0, value, result))
        return result

    def _fold(self, term: Term, frame: _Frame) -> Array:
        body, index = term.args[:2]
        low, high = (np.real(self.value(limit, frame)) for limit in term.args[2:])
        first, last = low.min(), high.max()
        if not last - first < MAX_ENTRIES:
            raise Unsupported
        inside = self._along(frame, index.name, np.arange(first, max(last, first) + 1))
        k = inside.bound[index.name]
        neutral = {"sum": 0, "prod": 1, "maxover": -np.inf, "minover": np.inf}[term.op]
        counts, terms = _within_limit([(low <= k) & (k <= high), self.value(body, inside)])
        terms = np.where(counts, terms, neutral)
        if term.op in ("maxover", "minover"):
            best = (np.argmax if term.op == "maxover" else np.argmin)(terms.real, axis=0, keepdims=True)
            value = np.take_along_axis(terms, best, 0)[0]
        else:
            value = terms.sum(0) if term.op == "sum" else terms.prod(0)
        if term.op == "prod":
            self._note_exponent(np.log(abs(value)))
        return np.where(high < low - 1, np.nan, value)

    def _table(self, term: Term, frame: _Frame) -> Array:
        shape, inside = self._shape(term, frame) or (1, 1), frame
        for index, length in reversed(list(zip(term.args[1:], shape, strict=True))):
            inside = self._along(inside, index.name, np.arange(1, length + 1))
        value = self._full(self.value(term.args[0], inside), inside)
        value = np.moveaxis(value[(..., *[0] * self.rank)], range(len(shape)), range(-len(shape), 0))
        return value.reshape(value.shape[: frame.depth] + self._padded(value.shape[frame.depth :]))

    def _matrix(self, term: Term, frame: _Frame) -> Array:
        rows = [[self._whole(block, frame) for block in row] for row in b.rows_of(term)]
        lead = np.broadcast_shapes(*(block.shape[:-2] for row in rows for block in row))
        return np.block([[np.broadcast_to(block, lead + block.shape[-2:]) for block in row] for row in rows])

    def _at(self, term: Term, frame: _Frame) -> Array:
        body, state, start = term.args
        if state.op != "sym" or state.args:
            raise Unsupported
        if term.name != SETTLED:
            return self.value(body, frame.binding(state.name, self.value(start, frame)))
        shape = self._shape(state, frame)
        self.rounds += (rounds := shape[int(start.number)])
        if self.rounds > MAX_ROUNDS or rounds * math.prod(shape) * self.count > MAX_ENTRIES // 8:
            raise OverLimit
        value = np.ones(self._padded(shape), WIDE)
        for _ in range(rounds):  # each settles one more step of a recurrence
            value = self.value(body, frame.binding(state.name, value))
        return value

    def _derivative(self, term: Term, frame: _Frame) -> Array:
        body, variable = term.args
        if variable.op != "sym" or variable.args or any(map(np.iscomplexobj, frame.bound.values())):
            raise Unsupported
        own = self._padded(self._shape(variable, frame))
        if (count := math.prod(own)) ** 2 > MAX_ENTRIES:
            raise OverLimit
        steps = np.eye(count, dtype=WIDE).reshape(count, *[1] * frame.depth, *own) * _STEP
        inside = frame.binding(variable.name, self.value(variable, frame) + 1j * steps, 1)
        value = self._whole(body, inside)
        slopes = np.where(np.isfinite(value), np.imag(value) / _STEP, np.nan)
        slopes = np.moveaxis(np.broadcast_to(slopes, (count, *slopes.shape[1:])), 0, -1)
        return slopes.reshape(slopes.shape[: frame.depth] + self._padded(self._shape(term, frame)))


@lru_cache(maxsize=256)
def _rank(term: Term) -> int:
    return max(2, *(len(part.shape) for part in subterms(term)))


def _counting(length: int, later_axes: int) -> Array:
    return np.arange(length).reshape(-1, *[1] * later_axes)


def _carried(x: Array, slope: Array) -> Array:
    return 1j * np.where(np.imag(x) == 0, 0, np.imag(x) * slope)


def _within_limit(arrays: list[Array]) -> list[Array]:
    may_be_large = math.prod([getattr(array, "size", 1) for array in arrays]) > MAX_ENTRIES
    if may_be_large and math.prod(np.broadcast_shapes(*map(np.shape, arrays))) > MAX_ENTRIES:
        raise OverLimit
    return arrays


Rule = Callable[[Sweep, Term, _Frame], Array]


def _folded(operation: Callable[[Array, Array], Array]) -> Rule:
    return lambda sweep, term, frame: reduce(operation, sweep._args(term, frame))


def _of_matrices(operation: Callable[..., Array]) -> Rule:
    return lambda sweep, term, frame: operation(*(sweep._whole(arg, frame) for arg in term.args))


_RULES: dict[str, Rule] = {
    **dict.fromkeys(FUNCTIONS, Sweep._function),
    **dict.fromkeys(_TESTS, Sweep._test),
    **dict.fromkeys(("num", "const"), Sweep._number),
    **dict.fromkeys(("max", "min"), Sweep._extreme),
    **dict.fromkeys(("sum", "prod", "maxover", "minover"), Sweep._fold),
    "sym": Sweep._symbol,
    "entry": Sweep._entry,
    "pow": Sweep._power,
    "log": Sweep._logarithm,
    "cases": Sweep._cases,
    "tabulate": Sweep._table,
    "matrix": Sweep._matrix,
    "at": Sweep._at,
    "diff": Sweep._derivative,
    "add": _folded(np.add),
    "mul": _folded(np.multiply),
    "div": _folded(np.divide),
    "and": _folded(np.minimum),
    "or": _folded(np.maximum),
    "not": lambda sweep, term, frame: 1 - sweep.value(term.args[0], frame),
    "neg": lambda sweep, term, frame: -sweep.value(term.args[0], frame),
    "named": lambda sweep, term, frame: sweep.value(term.args[1], frame),
    **dict.fromkeys(("carried", "filled"), lambda sweep, term, frame: sweep.value(term.args[0], frame)),
    "identity": lambda sweep, term, frame: np.eye(*sweep._shape(term, frame), dtype=WIDE),
    "matmul": _of_matrices(lambda *factors: reduce(np.matmul, factors)),
    "transpose": _of_matrices(lambda x: x.swapaxes(-1, -2)),
    "trace": _of_matrices(lambda x: np.trace(x, axis1=-2, axis2=-1)[..., None, None]),
}
