"""A term as a NumPy function of its base symbols.

Every value has the axes (indices of sums..., batch..., rows, columns), so one pass does a whole batch.
"""

from __future__ import annotations

import inspect
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from derive.derivations.algebra import number
from derive.errors import FormulaError
from derive.terms import build as b
from derive.terms.functions import FUNCTIONS
from derive.terms.identifiers import python_name
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, rewrite, subterms

Array = np.ndarray[Any, Any]


_ANGULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_BY_ENTRIES: dict[str, Callable[..., Any]] = {
    **{op: getattr(np, op) for op in ("exp", "sqrt", "cbrt", "abs", "sign", "floor", "ceil")},
    **{op: getattr(np, op) for op in ("log1p", "expm1", *_ANGULAR)},
    **{f"a{op}": getattr(np, f"arc{op}") for op in _ANGULAR},
    **{op: getattr(operator, op) for op in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pow")},
    "and": np.logical_and,
    "or": np.logical_or,
    "div": np.divide,
    "ln": np.log,
    "sigmoid": lambda x: np.exp(-np.logaddexp(0, -x)),
    "erf": np.vectorize(math.erf),
    "gammafn": np.vectorize(math.gamma),
    "inverse": np.linalg.inv,
    "add": lambda *terms: reduce(np.add, terms),
    "mul": lambda *factors: reduce(np.multiply, factors),
    "matmul": lambda *factors: reduce(np.matmul, factors),
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
    "log": lambda x, base: np.log(x) / np.log(base),
    "softplus": lambda x: np.logaddexp(0, x),
    "transpose": lambda x: np.swapaxes(x, -1, -2),
    "trace": lambda x: np.trace(x, axis1=-2, axis2=-1)[..., None, None],
    "det": lambda x: np.linalg.det(x)[..., None, None],
    "cases": lambda *parts: np.select([part != 0 for part in parts[1::2]], parts[::2], np.nan),
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "infinity": math.inf}
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "prod": np.prod,
    "maxover": np.max,
    "minover": np.min,
}


def parameter_name(symbol: Term, families: frozenset[str] = frozenset()) -> str:
    """`w_1` for one member of a family that is never indexed by a letter, else the family's `w`."""
    if symbol.name in families:
        return python_name(symbol.name)
    return python_name(symbol.name.filled(*map(plain, symbol.args)))


def vectorised(term: Term, origins: Sequence[Term], others: Sequence[Term]) -> Callable[..., Any]:
    """Sizes come from the arrays.

    A symbol that the term lacks is accepted if the typed `origins` or the written `others` have it.
    The scalars of the origins still broadcast, so a constant slope has one value for each input.
    """
    symbols, term = free_symbols(term), rewrite(term, as_sigmoid)
    families = frozenset(s.name for s in symbols if any(index.op != "num" for index in s.args))
    names = {symbol: parameter_name(symbol, families) for symbol in symbols}
    sources, from_zero = _size_sources(term, names, families), _counted_from_zero(term)
    required = [name for name in dict.fromkeys(names.values()) if name not in sources]
    spare = [
        name
        for symbol in free_symbols(*origins, *others)
        for name in (parameter_name(symbol), python_name(symbol.name))
    ]
    optional = [name for name in dict.fromkeys([*sources, *spare]) if name not in required]
    scalars = [
        parameter_name(s) for s in free_symbols(*origins) if not s.shape and not any(map(free_names, s.args))
    ]
    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.Signature(
        [inspect.Parameter(name, keyword) for name in required]
        + [inspect.Parameter(name, keyword, default=None) for name in optional]
    )

    def function(**given: Any) -> Any:
        signature.bind(**given)
        arrays = {name: np.asarray(value, dtype=float) for name, value in given.items() if value is not None}
        for size, (source, axis) in sources.items():
            found = arrays[source]
            extent = found.size if axis is None else found.shape[axis] if found.ndim > axis else 1
            arrays.setdefault(size, np.asarray(float(extent)))
        extra = [arrays[name].shape for name in scalars if name in arrays]
        return _Run(arrays, names, families, from_zero, np.broadcast_shapes(*extra)).result(term)

    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _size_sources(
    term: Term, names: Mapping[Term, str], families: frozenset[str]
) -> dict[str, tuple[str, int | None]]:
    """For each size, the argument and the axis that give it. No axis means a vector's length."""
    sources: dict[str, tuple[str, int | None]] = {}
    for symbol, name in names.items():
        for axis, size in enumerate(symbol.shape, len(symbol.args) * (symbol.name in families)):
            if size in names:
                is_vector = b.ONE in symbol.shape
                place = (len(symbol.args) if symbol.name in families else None) if is_vector else axis
                sources.setdefault(names[size], (name, place))
    for part in subterms(term):
        if part.op in _REDUCTIONS and (count := _count(*part.args[2:])) in names:
            for symbol in names:
                if part.args[1] in symbol.args:
                    sources.setdefault(names[count], (names[symbol], symbol.args.index(part.args[1])))
    return sources


def _count(low: Term, high: Term) -> Term:
    """The `n` of a range from 1 to `n`, or from 0 to `n - 1`. Any other range gives 0."""
    if low is b.ZERO and high.op == "add" and len(high.args) == 2:
        first, second = sorted(high.args, key=lambda part: part.op != "sym")
        return first if number(second) == -1 else b.ZERO
    return high if low is b.ONE else b.ZERO


def _counted_from_zero(term: Term) -> frozenset[tuple[str, int]]:
    """The families, each with an axis, whose first member has the index 0."""
    totals = [part for part in subterms(term) if part.op in _REDUCTIONS and part.args[2] is b.ZERO]
    starts = [(total.args[0], total.args[1]) for total in totals] + [(term, b.ZERO)]
    return frozenset(
        (symbol.name, symbol.args.index(index))
        for body, index in starts
        for symbol in subterms(body)
        if symbol.op == "sym" and index in symbol.args
    )


class _Run:
    def __init__(
        self,
        arrays: Mapping[str, Array],
        names: Mapping[Term, str],
        families: frozenset[str],
        from_zero: frozenset[tuple[str, int]],
        batch: tuple[int, ...],
    ) -> None:
        self.arrays, self.families, self.from_zero = arrays, families, from_zero
        self.names = {
            symbol.name if symbol.name in families else symbol: name for symbol, name in names.items()
        }
        scalars = [arrays[name] for s, name in names.items() if not s.shape and s.name not in families]
        self.batch = np.broadcast_shapes(batch, *[scalar.shape for scalar in scalars])
        self.indices: dict[str, Array] = {}
        self.done: dict[Term, Array] = {}

    def result(self, term: Term) -> Any:
        value = self.value(term)
        value = np.broadcast_to(value, np.broadcast_shapes(value.shape, (*self.batch, 1, 1)))
        if not term.shape:
            return value[..., 0, 0].copy()[()]
        given = [
            a
            for s, name in self.names.items()
            if (a := self.arrays[name]).ndim and isinstance(s, Term) and b.ONE in s.shape
        ]
        is_flat = b.ONE in term.shape and (not given or any(array.ndim == 1 for array in given))
        return np.array(value.reshape(*value.shape[:-2], -1) if is_flat else value)

    def value(self, term: Term) -> Array:
        if term not in self.done:
            self.done[term] = np.asarray(self._value(term), dtype=float)
        return self.done[term]

    def _whole(self, term: Term) -> int:
        return round(float(self.value(term).item()))

    def _value(self, term: Term) -> Any:
        op, args = term.op, term.args
        if op in ("num", "const"):
            return np.full((1, 1), _CONSTANTS[term.name] if op == "const" else float(term.number))
        if op in ("named", "carried"):
            return self.value(args[op == "named"])
        if op == "sym":
            return self._symbol(term)
        if op in _REDUCTIONS:
            return self._reduced(term)
        if op in _BY_ENTRIES:
            return _BY_ENTRIES[op](*map(self.value, args))
        if op in FUNCTIONS and (meaning := FUNCTIONS[op].meaning):
            return self.value(meaning(*args))
        return self._array(term)

    def _array(self, term: Term) -> Any:
        if term.op == "identity":
            return np.eye(self._whole(term.shape[0]))
        if term.op == "filled":
            return self.value(term.args[0]) * np.ones([self._whole(size) for size in term.shape])
        if term.op == "matrix":
            cells = np.broadcast_arrays(*[self.value(cell) for row in b.rows_of(term) for cell in row])
            flat = np.concatenate(cells, axis=-1)
            return flat.reshape(*flat.shape[:-2], len(term.args), -1)
        if term.op == "entry":
            value = self.value(term.args[0])
            for axis, place in zip((-2, -1), term.args[1:], strict=True):
                index = self.value(place).astype(int) - 1
                rank = max(value.ndim, index.ndim)
                value = np.take_along_axis(_padded(value, rank), _padded(index, rank), axis)
            return value
        if term.op == "tabulate":
            return self._tabulated(term)
        raise FormulaError(f"{plain(term)} has no NumPy form")

    def _symbol(self, term: Term) -> Array:
        if term.name in self.indices:
            return self.indices[term.name]
        value = self.arrays[self.names[term.name if term.name in self.families else term]]
        if term.name in self.families:
            firsts = [int((term.name, axis) not in self.from_zero) for axis in range(len(term.args))]
            places = [self.value(index)[..., 0, 0].astype(int) for index in term.args]
            value = value[tuple(map(np.subtract, places, firsts))]
        elif b.ONE in term.shape:
            value = value.reshape(-1)
        if not term.shape:
            return value[..., None, None]
        return np.expand_dims(value, term.shape.index(b.ONE) - 2) if b.ONE in term.shape else value

    def _under(self, body: Term, ranges: Mapping[Term, Array]) -> Array:
        """The body, with a new leading axis for each index."""
        outer = self.indices, self.done
        rank = max([len(self.batch) + 2, *(index.ndim for index in self.indices.values())])
        axes = {i.name: steps.reshape(-1, *[1] * (rank + k)) for k, (i, steps) in enumerate(ranges.items())}
        self.indices = dict([*self.indices.items(), *axes.items()])
        self.done = {term: value for term, value in self.done.items() if free_names(term).isdisjoint(axes)}
        value = self.value(body)
        self.indices, self.done = outer
        return np.broadcast_to(
            value, np.broadcast_shapes(value.shape, *[axis.shape for axis in axes.values()])
        )

    def _reduced(self, term: Term) -> Any:
        body, index, low, high = term.args
        steps = np.arange(self._whole(low), self._whole(high) + 1, dtype=float)
        return _REDUCTIONS[term.op](self._under(body, {index: steps}), axis=0)

    def _tabulated(self, term: Term) -> Array:
        steps = [np.arange(1.0, self._whole(size) + 1) for size in term.shape]
        cells = self._under(term.args[0], dict(zip(term.args[1:], steps, strict=True)))[..., 0, 0]
        return np.moveaxis(cells, (1, 0), (-2, -1))


def _padded(array: Array, rank: int) -> Array:
    return array.reshape((1,) * (rank - array.ndim) + array.shape)


def as_sigmoid(term: Term) -> Term:
    """`1 / (1 + e^u)` overflows if it is worked out as written, and SymPy has no other form of it."""
    below = term.args[1].args if term.op == "div" and term.args[0] is b.ONE else ()
    if len(below) != 2 or term.args[1].op != "add" or b.ONE not in below:
        return term
    power = below[below[0] is b.ONE]
    is_exponential = power.op == "exp" or (power.op == "pow" and power.args[0] is b.E)
    return b.apply("sigmoid", b.neg(power.args[-1])) if is_exponential else term
