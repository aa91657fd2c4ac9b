"""The sizes, arrays and free indices of a formula, and their values at one point."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

import numpy as np
from numpy.typing import NDArray

from derive.errors import FormulaError
from derive.evaluate.evaluator import start_run
from derive.evaluate.failures import NoValue, OutOfRange, Unsupported
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Binding, Frame, Key, Run
from derive.evaluate.matrices import Matrix, Value
from derive.evaluate.space import FOLDS, Role, Space, conjuncts
from derive.notation.code_signs import MODULO
from derive.reading.resolution import Resolved
from derive.reading.resolve.names import declared_sizes, family
from derive.reading.scope import OPEN
from derive.terms import build as b
from derive.terms.claims import Property
from derive.terms.domains import REAL, SIZE, Domain
from derive.terms.fold import folded
from derive.terms.identifiers import python_name
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, substitute, subterms
from derive.testing.source import Source

Floats = NDArray[np.float64]

# Stands for the length of every free index whose range the notes leave open.
_LENGTH = b.sym(r"\mathrm{length}")
# A free index is looked for this far past what the sizes and the literals reach.
_INDEX_MARGIN = 12
# And up to so many times as far while it is still in range, as in an array that is stretched.
_MAX_STRETCH = 16
_BOUNDS: dict[str, Callable[[Fraction], Domain]] = {
    "gt": lambda low: Domain(low, low_open=True),
    "ge": lambda low: Domain(low),
    "lt": lambda high: Domain(high=high, high_open=True),
    "le": lambda high: Domain(high=high),
}
_MIRRORED = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}


def name_of(symbol: Term) -> str:
    """`w_1` for a symbol with literal indices, and `w` for a family."""
    literal = all(index.op == "num" for index in symbol.args)
    return python_name(symbol.name.filled(*(str(index.number) for index in symbol.args if literal)))


@dataclass(frozen=True, eq=False)
class Variable:
    """A number or an array. A family such as `x_i` is one array, with an axis for each index."""

    name: str  # in Python
    symbol: Term
    domain: Domain
    properties: frozenset[Property] = frozenset()
    ends: tuple[tuple[Term, ...], ...] = ()  # for each index of a family, its extreme values
    is_flat: bool = False  # a vector, as against a matrix that is declared with one row or column
    is_index: bool = False
    last: Term | None = None  # the greatest value of its entries, if that depends on the sizes


@dataclass(frozen=True)
class Extent:
    """What the sizes settle: the range of each free index and of each family's indices, and all shapes."""

    indices: dict[str, list[int]] = field(default_factory=dict)
    starts: dict[str, tuple[int, ...]] = field(default_factory=dict)
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    domains: dict[str, Domain] = field(default_factory=dict)  # of the variables with a `last`


class Layout:
    def __init__(self, resolved: Resolved, source: Source, taken: Collection[str]) -> None:
        """`taken` are the Python names of the symbols that the function is given."""
        self.scope, self.taken, self._numbered = source.scope, taken, source.numbered
        self._subscripts = source.head.args if source.head.op == "sym" else ()
        self._head, self._is_padded = source.head, source.passage.is_padded
        self._from_zero, self._result_sizes = source.from_zero, source.result_sizes
        self.keeps_lengths = False  # a padded result was taken to be as long as its input
        self.space = space = Space(resolved.terms, resolved.assumptions)
        stated = [part for c in space.conditions for term in (c.term, *c.ranges) for part in conjuncts(term)]
        symbols = free_symbols(*resolved.terms, *stated)
        self.indices = [s.name for s in symbols if self._is_free_index(s)]
        if self._is_padded:  # then no entry bounds an index
            open_ended = set(self.indices) - set(self.scope.ranges)
            stated = [c for c in stated if not (space.is_range(c) and free_names(c) & open_ended)]
        self._guarded = _guarded_places(resolved.terms)
        loose = {c for pair in self._guarded for c in _inside(*pair)} - set(self._stated_bounds())
        stated = [c for c in stated if c not in loose]
        missing = [end for index in self.indices for end in self._missing_ends(index, stated)]
        self.ranges = [c for c in stated if space.is_range(c) and free_names(c) & set(self.indices)] + missing
        stated += missing
        self._lasts = {s.name: self._last(s) for s in symbols}
        self.conditions = [c for c in dict.fromkeys(stated) if c not in self.ranges]
        everything = [*resolved.terms, *stated, *filter(None, self._lasts.values())]
        found = list(self._variables(everything))
        for name, count in Counter(variable.name for variable in found).items():
            if count > 1:
                raise FormulaError(f"{count} different symbols have the Python name {name}; rename one")
        self.sizes = [variable for variable in found if self._is_size(variable.symbol)]
        self.variables = [variable for variable in found if variable not in self.sizes]
        self.by_key = {_key(variable): variable for variable in found}
        self._extents: dict[tuple[int, ...], Extent] = {}
        # By the index and the sizes that bound it
        self._index_values: dict[tuple[object, ...], list[int]] = {}

    def _is_free_index(self, symbol: Term) -> bool:
        is_index = self.space.roles.get(symbol.name) is Role.INDEX or symbol in self._subscripts
        return is_index and not symbol.args and not symbol.shape and name_of(symbol) not in self.taken

    def _stated_bounds(self) -> Iterator[Term]:
        for name in self.scope.ranges.keys() & set(self.indices):
            low, high = self.scope.ranges[name]
            yield from (b.compare(low, "≤", b.sym(name)), b.compare(b.sym(name), "≤", high))

    def _last(self, symbol: Term) -> Term | None:
        """The C - 1 of labels in `{0, …, C - 1}^N`."""
        stated = self.scope.ranges.get(symbol.name) if symbol.shape else None
        return stated[1] if stated and free_names(stated[1]) else None

    def _is_size(self, symbol: Term) -> bool:
        is_count = self.space.roles.get(symbol.name) in (Role.SIZE, Role.LIMIT)
        lasts = [self.scope.ranges[index][1] for index in self.indices if index in self.scope.ranges]
        is_count |= symbol in free_symbols(*lasts, *self._result_sizes, *filter(None, self._lasts.values()))
        return symbol is _LENGTH or (is_count and not symbol.args and not symbol.shape)

    def _missing_ends(self, name: str, stated: Sequence[Term]) -> list[Term]:
        index, domain = b.sym(name), self.space.assumptions.domains.get(name, Domain())
        own = [c.args for c in stated if c.op in ("le", "lt") and not self._others(c, name)]
        own += [c.args[::-1] for c in stated if c.op in ("ge", "gt") and not self._others(c, name)]
        has_low, has_high = (any(name in free_names(pair[side]) for pair in own) for side in (1, 0))
        first = b.ZERO if name in self._from_zero else b.ONE
        ends = [] if has_low or domain.low is not None else [b.compare(first, "≤", index)]
        folds = [part for part in self.space.parts if part.op in FOLDS]
        entries = [part for part in self.space.parts if part.op == "entry"]
        if index in self._subscripts and name not in self.scope.ranges and not self._is_padded:
            ends += self._fits(index, entries, folds)
        if has_high or domain.high is not None:
            return ends
        if name in self.scope.ranges and free_names(high := self.scope.ranges[name][1]):
            return [*ends, b.compare(index, "≤", high)]
        # In a running sum, the index reaches as far as the sum's own variable may.
        kin = [index, *(fold.args[1] for fold in folds if index in fold.args[2:])]
        orders = [part.args for part in self.space.parts if part.op in _BOUNDS and index in part.args]
        kin += [fold.args[1] for fold in folds if any(fold.args[1] in pair for pair in orders)]
        places = [b.add(one, b.ONE) if first is b.ZERO else one for one in kin]
        sizes = [size for one in places for part in entries for place, size in _places(part) if place is one]
        if sizes:
            self.keeps_lengths |= any(name in free_names(place) for place, _ in self._guarded)
            return [*ends, b.compare(index, "<" if first is b.ZERO else "≤", sizes[0])]
        return [*ends, *(self._reaches(index, entries, folds) or [b.compare(index, "≤", _LENGTH)])]

    def _reaches(self, index: Term, entries: Sequence[Term], folds: Sequence[Term]) -> list[Term]:
        """An index of the result runs as far as is declared, or else as far as a window fits in its array."""
        sign = "<" if index.name in self._from_zero else "≤"
        sizes = declared_sizes(self.scope, family(self._head.name))
        if index in self._subscripts and len(sizes) == len(self._subscripts) and OPEN not in sizes:
            return [b.compare(index, sign, sizes[self._subscripts.index(index)])]
        for place, size in (pair for entry in entries for pair in _places(entry)):
            is_open = (self._is_padded or (place, size) in self._guarded) and _is_shifted(index, place)
            if is_open or (_wraps(place) and index.name in free_names(place)):
                self.keeps_lengths = True
                return [b.compare(index, sign, size)]
        return self._fits(index, entries, folds)

    def _fits(self, index: Term, entries: Sequence[Term], folds: Sequence[Term]) -> list[Term]:
        bound = {fold.args[1].name for fold in folds} - {index.name}
        return [
            condition
            for entry in entries
            for place, size in _places(entry)
            if (place, size) not in self._guarded and not _wraps(place)
            for end in (_extremes(place, entry, folds) if index.name in free_names(place) else ())
            if bound.isdisjoint(free_names(end)) and not self._others(end, index.name)
            if not contains(end, "entry", "min")
            for condition in _inside(end, size)[b.neg(index) not in subterms(end) :]
        ]

    def _others(self, term: Term, name: str) -> bool:
        return bool(free_names(term).intersection(self.indices) - {name})

    def _variables(self, terms: Sequence[Term]) -> Iterator[Variable]:
        symbols = [s for s in free_symbols(*terms) if s.name not in self.indices]
        families = {s.name for s in symbols if any(index.op != "num" for index in s.args)}
        families |= {s.name for s in symbols if s.args and python_name(s.name) in self.taken}
        members: dict[str, list[Term]] = {}
        for symbol in symbols:
            is_apart = name_of(symbol) != python_name(symbol.name) and name_of(symbol) in self.taken
            if symbol.name in families and not is_apart:
                members.setdefault(symbol.name, []).append(symbol)
            else:
                yield self._variable(name_of(symbol), symbol)
        folds = [part for part in subterms(*terms) if part.op in FOLDS]
        for name, uses in members.items():
            ends = [
                tuple(end for use in uses for end in _extremes(use.args[axis], use, folds))
                for axis in range(len(uses[0].args))
            ]
            yield replace(self._variable(python_name(name), uses[0]), ends=tuple(ends))

    def _variable(self, name: str, symbol: Term) -> Variable:
        return Variable(
            name,
            symbol,
            self._domain(name, symbol),
            self.space.assumptions.properties.get(symbol.name, frozenset()),
            is_flat=b.ONE in symbol.shape and len(declared_sizes(self.scope, symbol.name)) < 2,
            is_index=self.space.roles.get(symbol.name) is Role.INDEX,
            last=self._lasts.get(symbol.name),
        )

    def _domain(self, name: str, symbol: Term) -> Domain:
        stated = {name_of(term): own for term, own in self._numbered.items() if term.name == symbol.name}
        domain = SIZE if symbol is _LENGTH else self.space.domain(symbol.name)
        if self._is_size(symbol):  # it may stand in shapes alone
            domain = domain.meet(self.scope.domains.get(symbol.name, REAL)) or domain
            domain = domain if domain.whole else domain.meet(SIZE) or domain
        if name == python_name(symbol.name):
            return domain
        domain = stated.get(name, REAL) if stated else domain
        # One member of a family has conditions for its bounds, which random values would seldom meet.
        for condition in self.conditions:
            if condition.op in _BOUNDS and symbol in condition.args:
                is_left = condition.args[0] is symbol
                if (bound := folded(condition.args[is_left])).op == "num":
                    op = condition.op if is_left else _MIRRORED[condition.op]
                    domain = domain.meet(_BOUNDS[op](bound.number)) or domain
        return domain

    def extent(self, sizes: Mapping[str, Floats]) -> Extent:
        """Raises NoValue if the sizes leave an array empty."""
        key = tuple(int(sizes[size.name]) for size in self.sizes)
        if key not in self._extents:
            self._extents[key] = self._measured(Point(self, Extent(), dict(sizes)))
        return self._extents[key]

    def _measured(self, point: Point) -> Extent:
        extent, run = point.extent, start_run(point, FLOATS)
        for name in self.indices:
            own = [c for c in self.ranges if name in free_names(c) and not self._others(c, name)]
            limits = frozenset().union(*map(free_names, own))
            key = name, tuple(int(point.values[s.name]) for s in self.sizes if s.symbol.name in limits)
            if key not in self._index_values:
                reach = _reach(key[1]) + self.space.literal_reach + _INDEX_MARGIN
                stated = self.space.assumptions.domains.get(name, REAL)
                values: list[int] = []
                for k in range(-_INDEX_MARGIN, reach * (_MAX_STRETCH if limits - {name} else 1)):
                    if all(map(at(run, {name: k}).holds, own)):
                        values.append(k)
                    elif k >= reach:
                        break
                self._index_values[key] = [k for k in values if Fraction(k) in stated]
            extent.indices[name] = self._index_values[key]
        if not all(extent.indices.values()):
            raise OutOfRange
        corners = product(*[(values[0], values[-1]) for values in extent.indices.values()])
        frames = [at(run, dict(zip(extent.indices, corner, strict=True))) for corner in corners]
        for variable in self.variables:
            reached = [_reached(frames, ends) for ends in variable.ends]
            shape = run.frame().shape(variable.symbol)
            if variable.last:
                high = Fraction(run.frame().whole(variable.last))
                extent.domains[variable.name] = replace(variable.domain, high=high)
            extent.starts[variable.name] = tuple(min(1, *values) for values in reached)
            extent.shapes[variable.name] = (
                *(max(values) - min(1, *values) + 1 for values in reached),
                *([max(shape)] if variable.is_flat else shape),
            )
        return extent

    def indices_of(self, term: Term, order: Sequence[Term] = ()) -> list[str]:
        """Those of `order` first, and the others as they appear."""
        names = [symbol.name for symbol in (*order, *free_symbols(term)) if symbol.name in free_names(term)]
        return [name for name in dict.fromkeys(names) if name in self.indices]


def _reach(lengths: Sequence[int]) -> int:
    """An index may run over a flattened array, or over one that is doubled."""
    return max(2 * sum(lengths), math.prod(lengths))


def _inside(place: Term, size: Term) -> list[Term]:
    return [b.compare(b.ONE, "≤", place), b.compare(place, "≤", size)]


def _places(entry: Term) -> Iterator[tuple[Term, Term]]:
    """Each with the size of its axis."""
    return zip(entry.args[1:], b.axis_sizes(entry.args[0]), strict=True)


def _wraps(place: Term) -> bool:
    return any(part.name == MODULO for part in subterms(place))


def _guarded_places(terms: Sequence[Term]) -> set[tuple[Term, Term]]:
    """Each place, with its axis's size, that is only read in cases that test one of its indices.

    It bounds no index: `x_{t-1}` under "if t > 1" leaves t = 1 in the result.
    """
    found: dict[bool, set[tuple[Term, Term]]] = {True: set(), False: set()}
    seen: set[tuple[Term, frozenset[str]]] = set()
    pending = [(term, frozenset[str]()) for term in terms]
    while pending:
        term, tested = item = pending.pop()
        if item not in seen:
            seen.add(item)
            if term.op == "entry":
                for place, size in _places(term):
                    found[bool(tested & free_names(place))].add((place, size))
            if term.op == "cases":
                tested = tested.union(*(free_names(c) for c in term.args[1::2] if not contains(c, "entry")))
            pending += [(arg, tested) for arg in term.args[term.op == "named" :]]
    has_shift = any(place.op == "add" for place, _ in found[True])
    return found[True] - found[False] if has_shift else set()


def _is_shifted(index: Term, place: Term) -> bool:
    return place is index or (place.op == "add" and any(_is_shifted(index, term) for term in place.args))


def _key(variable: Variable) -> Key:
    symbol = variable.symbol
    return symbol.name, () if variable.ends else tuple(int(index.number) for index in symbol.args)


def _extremes(index: Term, use: Term, folds: Sequence[Term]) -> list[Term]:
    """The index at both ends of each sum that it stands in."""
    around = [fold for fold in folds if fold.args[1].name in free_names(index) and use in subterms(fold)]
    ends = [index]
    for fold, limit in ((one, end) for one in around for end in one.args[2:]):
        ends += _extremes(substitute(index, {fold.args[1]: limit}), use, [f for f in folds if f is not fold])
    return ends


def _reached(frames: Sequence[Frame], ends: Sequence[Term]) -> list[int]:
    values = []
    for frame, end in product(frames, ends):
        with suppress(NoValue):  # an index that is still bound has no value
            values.append(frame.whole(end))
    if not values:
        raise Unsupported
    return values


def at(run: Run, indices: Mapping[str, int]) -> Frame:
    number = run.arithmetic.number
    return run.frame(tuple(Binding(name, (), number(value)) for name, value in indices.items()))


@dataclass(frozen=True)
class Point:
    """A value for each size and variable, which the evaluator reads."""

    layout: Layout
    extent: Extent
    values: dict[str, Floats]

    @property
    def size(self) -> int:
        return sum(value.size for value in self.values.values())

    def changed(self, name: str, value: Floats) -> Point:
        return Point(self.layout, self.extent, {**self.values, name: value})

    def places(self, indices: Sequence[str]) -> list[dict[str, int]]:
        """Every combination of values of some free indices, row by row."""
        combinations = product(*[self.extent.indices[name] for name in indices])
        return [dict(zip(indices, values, strict=True)) for values in combinations]

    def read(self, key: Key, shape: tuple[int, ...]) -> Value:
        variable = self.layout.by_key.get(key) or self.layout.by_key.get((key[0], ()))
        if variable is None or variable.name not in self.values:
            raise Unsupported
        array = self.values[variable.name]
        if variable.ends:
            starts = self.extent.starts[variable.name]
            place = tuple(k - start for k, start in zip(key[1], starts, strict=True))
            if not all(0 <= k < length for k, length in zip(place, array.shape, strict=False)):
                raise OutOfRange
            array = array[place]
        numbers = [int(x) if x.is_integer() else x for x in array.ravel().tolist()]
        return Matrix(shape[0], math.prod(shape[1:]), numbers) if shape else numbers[0]

    def function(self, name: str, place: int, count: int) -> Term:
        raise Unsupported
