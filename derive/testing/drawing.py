"""Points of a formula.

One string of bytes gives the sizes, the number of digits and, for each array, a regime and a seed. Hypothesis
draws bytes evenly, where separate integers would crowd on small and repeated values, and it shrinks them one
by one for `inputs`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from itertools import islice
from random import Random
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue, Unmet
from derive.terms import build as b
from derive.testing.constraints import meets, settled
from derive.testing.layout import Extent, Floats, Layout, Point, Variable, name_of
from derive.testing.libraries import plain
from derive.testing.precision import DOUBLE
from derive.testing.regimes import ALL_DIGITS, EXTREME, ORDINARY, WIDE, Manner, Regime, drawn, ends, holds

# Each size takes this many values, from its least.
SIZE_COUNT = 5
# Where an array has more than two axes, only this many.
BATCHED_SIZE_COUNT = 4
# A size is raised by up to this to make room for a window.
MAX_WINDOW = 16
# One size at a time takes these, which are just past the usual lengths of blocks, and prime.
LARGE_SIZES = (11, 37, 67, 263)
MAX_LARGE_ENTRIES = 5000
# The choices of sizes for a library that compiles each shape.
POOL_SIZE = 3
# Samples are looked for in this many draws.
TRIES = 60
# The values are drawn again this often before the conditions are given up for these sizes.
ATTEMPTS = 12
# A few points have round numbers, and so ties. Shrinking leads there too.
DIGITS = (1, 2, *[ALL_DIGITS] * 10)

T = TypeVar("T")


class Stage(Enum):
    ORDINARY = auto()
    WIDE = auto()
    LARGE = auto()
    EXTREME = auto()


_REGIMES = {Stage.ORDINARY: ORDINARY, Stage.WIDE: WIDE, Stage.EXTREME: EXTREME}


@dataclass(frozen=True)
class Recipe:
    sizes: tuple[int, ...]
    regimes: tuple[Regime, ...]
    seeds: tuple[int, ...]
    digits: int = ALL_DIGITS


class Drawing:
    def __init__(self, layout: Layout, pinned: Mapping[str, Any]) -> None:
        self.layout = layout
        self.pinned = {name: _as_numbers(name, value) for name, value in pinned.items()}
        for variable in layout.variables:
            if variable.name in self.pinned:
                self.pinned = _sizes_of(variable, self.pinned[variable.name]) | self.pinned
        self.loose = [variable for variable in layout.variables if variable.name not in self.pinned]
        self.options = [self._options(size) for size in layout.sizes]
        self.options = self._with_room(self.options)
        self.precision = self.stored = DOUBLE  # of the code's arithmetic, and of its arguments
        self.keeps_to_pool = self.has_exact_jumps = False
        self.constants: list[float] = []
        self.thresholds: dict[str, list[float]] = {}
        self.partners: dict[str, str] = {}  # the input that each is compared with

    def _options(self, size: Variable) -> list[int]:
        if size.name in self.pinned:
            if (value := self.pinned[size.name]).ndim or not holds(size.domain, float(value)) or value % 1:
                raise FormulaError(f"{size.name} is a size, and cannot be pinned to {value.tolist()}")
            return [int(value)]
        least = int(max(ends(size.domain)[0], min(1, ends(size.domain)[1])))
        listed = [int(value) for value in size.domain.values]
        is_batched = any(len(variable.symbol.shape) > 2 for variable in self.layout.variables)
        count = BATCHED_SIZE_COUNT if is_batched else SIZE_COUNT
        return listed or [least, *_legal(size, least + 1, count - 1)]

    def _with_room(self, options: list[list[int]]) -> list[list[int]]:
        """Larger where a window, such as one of five entries, would fit at none of the sizes."""

        def fits(shifts: Sequence[int]) -> bool:
            with suppress(NoValue):
                sizes = [own[-1] + shift for own, shift in zip(options, shifts, strict=True)]
                return bool(self.layout.extent(self._named(sizes)))
            return False

        tries = ([shift * (len(own) > 1) for own in options] for shift in range(MAX_WINDOW))
        shifts = next(filter(fits, tries), [0] * len(options))
        for place in range(len(shifts)):
            if shifts[place] and fits(less := [*shifts[:place], 0, *shifts[place + 1 :]]):
                shifts = less
        pairs = zip(self.layout.sizes, options, shifts, strict=True)
        moved = [_legal(size, own[-1] + by, len(own)) if by else own for size, own, by in pairs]
        return [new or own for new, own in zip(moved, options, strict=True)]

    def below(self, place: int, length: int) -> list[int]:
        """The smaller values of one size."""
        size, least = self.layout.sizes[place], self.options[place][0]
        return _legal(size, least, length - least)

    def equal_sizes(self) -> tuple[int, ...]:
        return tuple(options[:3][-1] for options in self.options)

    @cached_property
    def pool(self) -> list[tuple[int, ...]]:
        """A few legal choices of sizes. The first two have no 1, which hides most faults."""
        random, found = Random(0), list[tuple[int, ...]]()
        for turn in range(TRIES):
            first = int(len(found) < 2 and turn < TRIES // 2)
            choices = [[random.choice(own[first:] or own) for own in self.options] for _ in range(8)]
            # Each size should differ from the others, and from what it was before.
            sizes = tuple(max(choices, key=lambda ks: len(set(ks)) + _novelty(ks, found)))
            if len(found) == turn == POOL_SIZE - 1:  # a stray squeeze shows only at a 1
                sizes = tuple(own[0] for own in self.options)
            if sizes not in found and next(islice(self.samples([sizes], tries=2), 1), None):
                found.append(sizes)
            if len(found) == POOL_SIZE or not self.options:
                break
        return found or [tuple(options[0] for options in self.options)]

    def samples(
        self, layouts: Sequence[tuple[int, ...]], regime: Regime | None = None, tries: int = TRIES
    ) -> Iterator[Point]:
        """Ordinary points, the same each time, which take these sizes in turn."""
        for turn in range(tries):
            regimes = (regime or (Regime.MIXED if turn < tries // 2 else Regime.FRACTIONS),) * len(self.loose)
            with suppress(NoValue):
                yield self.point(Recipe(layouts[turn % len(layouts)], regimes, (turn,) * len(regimes)))

    def large(self) -> Iterator[Recipe]:
        """Ordinary values, with one size large and the others small. A library that compiles gets fewer."""
        small = tuple(options[:2][-1] for options in self.options)
        free = [k for k, size in enumerate(self.layout.sizes) if size.name not in self.pinned]
        if self.keeps_to_pool:
            plans = [dict.fromkeys(free[start::2], LARGE_SIZES[1 + (len(free) < 3)]) for start in range(2)]
        else:
            plans = [{place: length} for length in LARGE_SIZES for place in free]
            plans.append(dict.fromkeys(free, LARGE_SIZES[0]))  # a condition may tie them together
        for plan in plans:
            legal = {k: n for k, n in plan.items() if holds(self.layout.sizes[k].domain, float(n))}
            sizes = tuple(legal.get(place, length) for place, length in enumerate(small))
            with suppress(NoValue):
                shapes = self.layout.extent(self._named(sizes)).shapes.values()
                if legal and sum(map(math.prod, shapes)) <= MAX_LARGE_ENTRIES:
                    for regime in (Regime.MIXED, Regime.FRACTIONS):
                        yield Recipe(sizes, (regime,) * len(self.loose), (0,) * len(self.loose))

    def recipes(self, stage: Stage) -> st.SearchStrategy[Recipe]:
        return st.binary(min_size=self._length, max_size=self._length).map(partial(self._recipe, stage))

    def series(self, stage: Stage, seed: bytes) -> Iterator[Recipe]:
        """The simplest, and then random ones without end."""
        random = Random(seed + stage.name.encode())
        yield self._recipe(stage, bytes(self._length))
        while True:
            yield self._recipe(stage, random.randbytes(self._length))

    @property
    def _length(self) -> int:
        return len(self.options) + 1 + 3 * len(self.loose)

    def _recipe(self, stage: Stage, data: bytes) -> Recipe:
        regimes, stream = _REGIMES[stage], iter(data)
        if stage is Stage.EXTREME and any(map(any, self.thresholds.values())):
            regimes += (Regime.THRESHOLDS,)
        sizes = tuple(_chosen(options, next(stream)) for options in self.options)
        sizes = self.pool[sum(data) % len(self.pool)] if self.keeps_to_pool else sizes
        digits = _chosen(DIGITS, next(stream))
        picked: list[Regime] = []
        for _ in self.loose:  # half the time, an array follows the regime of the first
            picked.append(_chosen([*regimes, *picked[:1] * len(regimes)], next(stream)))
        if stage is Stage.WIDE and self.has_exact_jumps and data[-1] % 2:
            picked = [Regime.HALVES] * len(picked)
        return Recipe(sizes, tuple(picked), tuple(256 * next(stream) + next(stream) for _ in picked), digits)

    def point(self, recipe: Recipe) -> Point:
        """Raises NoValue if the conditions cannot be met."""
        sizes = self._named(recipe.sizes)
        extent = self.layout.extent(sizes)
        for name, value in self.pinned.items():
            if value.shape != extent.shapes.get(name, value.shape):
                raise _Misfit
        failure: NoValue = Unmet()
        for attempt in range(ATTEMPTS):
            try:
                with np.errstate(all="ignore"):
                    values = {**self.pinned, **sizes, **self._values(recipe, extent, attempt)}
                    return self._as_stored(settled(Point(self.layout, extent, values), self.pinned))
            except NoValue as error:
                failure = error
        raise failure

    def near(self, point: Point, seed: int) -> Point:
        """With each real entry up to 30% larger, where its domain allows. Raises NoValue."""
        random = np.random.default_rng(seed)
        for variable in self.loose:
            if not (variable.domain.whole or variable.domain.values or variable.properties):
                array, (low, high) = point.values[variable.name], ends(variable.domain)
                moved = array * random.uniform(1, 1.3, array.shape)
                point = point.changed(variable.name, np.where((low < moved) & (moved < high), moved, array))
        with np.errstate(all="ignore"):
            return self._as_stored(settled(point, self.pinned))

    def _named(self, sizes: Sequence[int]) -> dict[str, Floats]:
        return {size.name: np.array(float(k)) for size, k in zip(self.layout.sizes, sizes, strict=True)}

    def _as_stored(self, point: Point) -> Point:
        """With the values that the function will see. Raises Unmet if rounding breaks a condition."""
        if self.precision is DOUBLE:
            return point
        for variable in self.layout.variables:
            array = self.stored.rounded(point.values[variable.name])
            array = np.where(abs(array) < self.precision.tiny, 0, array)
            domain, (low, high) = variable.domain, self.stored.rounded(np.array(ends(variable.domain)))
            is_low_open, is_high_open = not holds(domain, low), not holds(domain, high)
            if not domain.whole and not domain.values:
                inward = 1.0 * (array == low) * is_low_open - (array == high) * is_high_open
                step = np.maximum(2.0 ** (1 - self.stored.bits) * abs(array), self.precision.tiny)
                array = self.stored.rounded(array + inward * step)
            point = point.changed(variable.name, array)
        if not all(meets(point, c) for c in self.layout.conditions if c.op != "eq"):
            raise Unmet
        return point

    def _values(self, recipe: Recipe, extent: Extent, attempt: int) -> dict[str, Floats]:
        values: dict[str, Floats] = {}
        latest: dict[tuple[int, ...], Floats] = {}
        for variable, regime, seed in zip(self.loose, recipe.regimes, recipe.seeds, strict=True):
            shape, random = extent.shapes[variable.name], Random(f"{variable.name} {seed} {attempt}")
            marks = {Regime.THRESHOLDS: self.thresholds.get(variable.name), Regime.CONSTANTS: self.constants}
            manner = Manner(regime, recipe.digits, self.precision, marks.get(regime) or ())
            if regime is Regime.HALVES:
                manner = replace(manner, marks=[x for x in self.constants if x > 3 and x % 0.5 == 0])
            elif regime in marks and not manner.marks:
                manner = replace(manner, regime=Regime.MIXED)
            within = replace(variable, domain=extent.domains.get(variable.name, variable.domain))
            array = drawn(within, shape, manner, random, latest.get(shape))
            values[variable.name] = array
            if not np.isfinite(array).all():
                raise Unmet
            if not variable.domain.whole:
                latest[shape] = array
        for variable, regime, seed in zip(self.loose, recipe.regimes, recipe.seeds, strict=True):
            other = (self.pinned | values).get(self.partners.get(variable.name, ""))
            if regime is Regime.THRESHOLDS and other is not None and other.size <= values[variable.name].size:
                values[variable.name] = _tied(variable, values[variable.name], other, seed)
        return values


def _legal(size: Variable, first: int, count: int) -> list[int]:
    return [k for k in range(first, first + count) if holds(size.domain, float(k))]


def _tied(variable: Variable, array: Floats, other: Floats, seed: int) -> Floats:
    """With one entry equal to the one that it is compared with."""
    tied, place = array.copy(), seed % array.size
    if holds(variable.domain, x := float(other.flat[place % other.size])) and not variable.properties:
        tied.flat[place] = x
    return tied


def _novelty(sizes: Sequence[int], earlier: Sequence[Sequence[int]]) -> int:
    return sum(all(other[place] != length for other in earlier) for place, length in enumerate(sizes))


def _chosen(options: Sequence[T], byte: int) -> T:
    return options[byte * len(options) // 256]


class _Misfit(NoValue):
    message = "a pinned value does not have the shape that the formula gives its symbol"


def _as_numbers(name: str, value: Any) -> Floats:
    try:
        array = np.array(plain(value), dtype=float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if not np.isfinite(array).all():
        raise FormulaError(f"{name} is pinned to {value!r}, but the formula needs finite numbers")
    return array


def _sizes_of(variable: Variable, value: Floats) -> dict[str, Floats]:
    """The sizes that a pinned array settles."""
    shape = [size for size in variable.symbol.shape if size is not b.ONE or not variable.is_flat]
    sizes = [*(axis[-1] for axis in variable.ends), *shape]
    pairs = zip(sizes, value.shape, strict=False)
    return {name_of(size): np.array(float(length)) for size, length in pairs if size.op == "sym"}
