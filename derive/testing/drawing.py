"""Points of a formula, drawn by Hypothesis.

It chooses the sizes, the number of digits and, for each array, a regime and a seed. All of them are bytes of
one string: Hypothesis draws those evenly, where separate integers would crowd on small and repeated values,
and it shrinks them one by one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue, Unmet
from derive.terms import build as b
from derive.testing.constraints import settled
from derive.testing.layout import Extent, Floats, Layout, Point, Variable, name_of
from derive.testing.regimes import ALL_DIGITS, EXTREME, ORDINARY, Regime, drawn, ends, holds

# Each size takes this many values, from its least.
SIZE_COUNT = 5
# The values are drawn again this often before the conditions are given up for these sizes.
ATTEMPTS = 12
# A few points have round numbers, and so ties. Shrinking leads there too.
DIGITS = (1, 2, *[ALL_DIGITS] * 10)

T = TypeVar("T")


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

    def _options(self, size: Variable) -> list[int]:
        if size.name in self.pinned:
            return [int(self.pinned[size.name])]
        least = int(max(ends(size.domain)[0], min(1, ends(size.domain)[1])))
        listed = [int(value) for value in size.domain.values]
        return listed or [
            least,
            *(k for k in range(least + 1, least + SIZE_COUNT) if holds(size.domain, float(k))),
        ]

    def recipes(self, *, extreme: bool) -> st.SearchStrategy[Recipe]:
        regimes, count = EXTREME if extreme else ORDINARY, len(self.loose)

        def recipe(data: bytes) -> Recipe:
            stream = iter(data)
            sizes = tuple(_chosen(options, next(stream)) for options in self.options)
            digits = _chosen(DIGITS, next(stream))
            picked: list[Regime] = []
            for _ in range(count):  # half the time, an array follows the regime of the first
                picked.append(_chosen([*regimes, *picked[:1] * len(regimes)], next(stream)))
            return Recipe(
                sizes, tuple(picked), tuple(256 * next(stream) + next(stream) for _ in picked), digits
            )

        length = len(self.options) + 1 + 3 * count
        return st.binary(min_size=length, max_size=length).map(recipe)

    def point(self, recipe: Recipe) -> Point:
        """Raises NoValue if the conditions cannot be met."""
        sizes = {
            size.name: np.array(float(k)) for size, k in zip(self.layout.sizes, recipe.sizes, strict=True)
        }
        extent = self.layout.extent(sizes)
        for name, value in self.pinned.items():
            if value.shape != extent.shapes.get(name, value.shape):
                raise _Misfit
        failure: NoValue = Unmet()
        for attempt in range(ATTEMPTS):
            try:
                with np.errstate(all="ignore"):
                    values = {**self.pinned, **sizes, **self._values(recipe, extent, attempt)}
                    return settled(Point(self.layout, extent, values), self.pinned)
            except NoValue as error:
                failure = error
        raise failure

    def _values(self, recipe: Recipe, extent: Extent, attempt: int) -> dict[str, Floats]:
        values: dict[str, Floats] = {}
        latest: dict[tuple[int, ...], Floats] = {}
        for variable, regime, seed in zip(self.loose, recipe.regimes, recipe.seeds, strict=True):
            shape, random = extent.shapes[variable.name], Random(f"{variable.name} {seed} {attempt}")
            values[variable.name] = array = drawn(
                variable, shape, regime, recipe.digits, random, latest.get(shape)
            )
            if not np.isfinite(array).all():
                raise Unmet
            if not variable.domain.whole:
                latest[shape] = array
        return values


def _chosen(options: Sequence[T], byte: int) -> T:
    return options[byte * len(options) // 256]


class _Misfit(NoValue):
    message = "a pinned value does not have the shape that the formula gives its symbol"


def _as_numbers(name: str, value: Any) -> Floats:
    try:
        array = np.array(value, dtype=float)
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
