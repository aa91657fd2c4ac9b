"""When a result is as near to the formula as its precision allows.

Entry by entry, the error may be `rtol |t| + atol`, plus what the formula itself moves by when the inputs and
each named quantity are nudged by a few roundings, plus a little for terms that saturate.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

import numpy as np

from derive.evaluate.failures import NoValue
from derive.reading.resolve.matching import rewrite_values
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, subterms
from derive.testing.drawing import Drawing
from derive.testing.layout import Floats, Point, Variable
from derive.testing.oracle import Quantity
from derive.testing.precision import Precision
from derive.testing.regimes import DEFINITE, LARGEST, ends
from derive.testing.thresholds import SHORT, direct_tests, exact_jumps

# All entries are nudged at once, in this many random patterns and in their opposites.
PATTERNS = 4
# The ordinary points whose median gives the scale of the formula's values.
SCALE_POINTS = 7
# An error of this many tolerances, and of this share of the value, is more than a few lost digits.
GROSS_TOLERANCES, GROSS_SHARE = 20, 1e-3
# Inverting a matrix whose condition number is above this costs any code over six digits.
MAX_CONDITION = 1e6
# A zero is moved by this to find the kinks, where a derivative is a matter of convention.
_OFF_ZERO = 1e-100
_JUMPS = ("eq", "ne", "floor", "ceil")
# Code rounds their first argument, and the result may hang on its last digits.
_SENSITIVE = ("sin", "cos", "tan", "pow")


class IllConditioned(NoValue):
    message = "rounding the inputs alone changes the formula's value too much"


class Tolerance:
    def __init__(
        self, result: Quantity, drawing: Drawing, precision: Precision, rtol: float | None, atol: float | None
    ) -> None:
        self.result, self.layout, self.precision = result, drawing.layout, precision
        self.scale = _scale(result, drawing)
        self.rtol = self.precision.rtol if rtol is None else rtol
        self.atol = max(self.precision.floor * self.scale, self.precision.tiny) if atol is None else atol
        self._parts = list(subterms(result.term))
        self._has_slopes = contains(result.term, "diff")
        self._ties = [] if self._has_slopes else list(direct_tests(result.term, self.layout))
        self._stored = drawing.stored
        self._exact_jumps = [] if self._has_slopes else exact_jumps(result.term)
        inverted = [part.args[0] for part in self._parts if part.op in ("inverse", "det")]
        self._inverted = [Quantity(term, self.layout.indices_of(term)) for term in inverted if term.shape]

    def excess(self, got: Floats, expected: Floats) -> Floats:
        """By how much each entry misses the plain tolerance."""
        error = np.where(np.isfinite(got), abs(got - expected), np.inf)
        return np.where(np.isnan(expected), 0, error - self.rtol * abs(expected) - self.atol)

    def is_same(self, first: Floats, second: Floats) -> bool:
        return bool(np.allclose(first, second, self.rtol / 100, self.atol / 100))

    def is_gross(
        self,
        got: Floats | None,
        expected: Floats,
        share: float = GROSS_SHARE,
        tolerances: int = GROSS_TOLERANCES,
    ) -> bool:
        """Whether finite results are further off than the loss of a few digits would leave them."""
        if got is None or got.shape != expected.shape:
            return False
        floor = max(GROSS_TOLERANCES * self.atol, GROSS_SHARE**2 * self.scale)
        bound = max(share, tolerances * self.rtol) * abs(expected) + floor
        return bool(np.isfinite(got).all() and np.any(abs(got - expected) > bound))

    def admits(self, got: Floats, expected: Floats, point: Point, *, exact: bool) -> bool:
        """`exact` says how `expected` was found. Raises IllConditioned where no code could do better."""
        # A sum such as log Σ e^z - z passes through numbers as large as the inputs.
        largest = max((abs(point.values[v.name]).max() for v in self._nudged), default=0)
        unit = self.precision.passing * 2.0**-self.precision.bits
        rounding = unit * min(largest, LARGEST) * min(1, self.scale)
        excess = self.excess(got, expected) - rounding
        if excess.max() <= 0:
            return True
        expected = np.nan_to_num(expected)
        # The chain rule adds terms as large as the largest entry of a gradient into each of the others.
        condition = max(self._condition(point), self._has_slopes)
        excess = excess - self.precision.nudge * condition * abs(expected).max()
        slack, saturation = np.zeros_like(expected), None
        for quantity, batch in self._trials(point):
            change = np.fmax.reduce(abs(quantity.at_each(point, batch, exact=exact) - expected), initial=0)
            slack = slack + change
            is_lost = change > self.precision.lost * np.maximum(1, abs(expected))
            if np.isinf(excess).any() and is_lost.any():
                raise IllConditioned
            shortfall = (excess - slack).max()
            if 0 < shortfall <= self.precision.saturation and saturation is None:
                saturation = self._saturation(point, exact)
            if shortfall <= (saturation or 0):
                if is_lost.any():
                    raise IllConditioned
                return True
        return False

    def _condition(self, point: Point) -> float:
        """The worst condition number among the matrices that are inverted or said to be definite."""
        definite = [v for v in self.layout.variables if v.properties & DEFINITE and not v.is_flat]
        matrices = [point.values[variable.name] for variable in definite]
        for quantity in self._inverted:
            with suppress(NoValue):  # it depends on the index of a sum
                matrices.append(quantity.roughly(point))
        worst = max((float(np.max(np.linalg.cond(matrix))) for matrix in matrices), default=0.0)
        if not worst <= min(MAX_CONDITION, self.precision.lost / self.precision.nudge):
            raise IllConditioned
        return worst

    def _saturation(self, point: Point, exact: bool) -> float:
        largest = 0.0
        for variable in self._nudged:
            zeroed = {variable.name: np.zeros_like(point.values[variable.name])[None]}
            sizes = abs(self.result.at_each(point, zeroed, exact=exact))
            largest = float(np.max(sizes, initial=largest, where=np.isfinite(sizes)))
        return min(self.precision.nudge * largest, self.precision.saturation)

    def _trials(self, point: Point) -> Iterator[tuple[Quantity, Mapping[str, Floats]]]:
        random = np.random.default_rng(0)
        yield self.result, {v.name: self._moved(v, point, random) for v in self._nudged}
        yield from ((quantity, {}) for quantity in self._rescaled)

    def _moved(self, variable: Variable, point: Point, random: np.random.Generator) -> Floats:
        array = point.values[variable.name]
        # Solvers are stable beside the largest entry of a matrix, not beside each.
        sizes = np.full(array.shape, abs(array).max()) if self._inverted else abs(array)
        if self._has_slopes:
            sizes = np.where(sizes == 0, _OFF_ZERO, sizes)
        jumps = (jump for jump in self._exact_jumps if variable.symbol.name in free_names(jump))
        if any(self._is_exact(jump, point) for jump in jumps):
            sizes = np.zeros_like(sizes)
        for name, other in self._ties:
            if name == variable.name and other != name:
                tied = (
                    point.values[other] if isinstance(other, str) else self._stored.rounded(np.array(other))
                )
                sizes = np.where(np.isin(abs(array), abs(tied)), 0, sizes)
        shape = (PATTERNS, *array.shape)
        steps = self.precision.nudge * sizes * random.uniform(0.25, 1, shape) * random.choice((-1, 1), shape)
        return np.asarray(np.clip(array + np.concatenate([steps, -steps]), *ends(variable.domain)))

    def _is_exact(self, jump: Term, point: Point) -> bool:
        """Whether its inputs are so short that sums of their products need no rounding."""
        arrays = [point.values[v.name] for v in self.layout.variables if v.symbol.name in free_names(jump)]
        largest = 2.0 ** (self.precision.bits // 2) / SHORT
        return all(np.all((array * SHORT % 1 == 0) & (abs(array) <= largest)) for array in arrays)

    @cached_property
    def _nudged(self) -> list[Variable]:
        """Real inputs and labels, but no count or index, nor a label that chooses a case."""
        tests = [part for part in self._parts if part.op in b.CONDITIONS or part.op in _JUMPS]
        tested = frozenset().union(*map(free_names, tests))
        flags = [v for v in self.layout.variables if v.domain.values and not v.is_index]
        flags = [v for v in flags if v.symbol.name not in tested]
        return [v for v in self.layout.variables if not v.domain.whole or v in flags]

    @cached_property
    def _rescaled(self) -> list[Quantity]:
        """The result with one kind of intermediate quantity scaled up, or down."""
        jumps = [part for part in self._parts if part.op in _JUMPS]
        tests = [part for part in self._parts if part.op in b.COMPARISONS.values() and self._ties]
        constants = (arg for test in tests for arg in test.args if not free_names(arg))
        exact = {*subterms(*jumps, *self._exact_jumps), *constants}
        kinds = dict.fromkeys(filter(None, (_kind(part) for part in self._parts if part not in exact)))
        step = Fraction(self.precision.nudge) / 2
        return [self._scaled(kind, 1 + sign * step) for kind in kinds for sign in (1, -1)]

    def _scaled(self, kind: str, factor: Fraction) -> Quantity:
        def scale(part: Term) -> Term:
            if _kind(part) != kind:
                return part
            args, place = list(part.args), int(part.op == "named")
            args[place] = b.mul(b.num(factor), args[place])
            return part.with_args(tuple(args))

        return replace(self.result, term=rewrite_values(self.result.term, scale))


def _kind(part: Term) -> str:
    """The name of what code would hold as a rounded intermediate result, if this is one."""
    if part.op == "named":
        label = part.args[0]
        if label.op in ("call", "pow", "norm"):  # two of them are rounded apart
            return str(label.digest)
        return label.name or label.op if label.op in ("sym", "mean") else ""
    if part.op == "sum" and part.args[0].op in ("pow", "abs") and part.args[0].args[0].op == "add":
        return str(part.digest)  # a distance
    if part.op == "pow":  # a rate such as 0.999 in 0.999^t
        return part.op if part.args[0].number.denominator > 1 and free_names(part.args[1]) else ""
    return part.op if part.op in _SENSITIVE else ""


def _scale(result: Quantity, drawing: Drawing) -> float:
    """The usual size of the formula's largest entry on ordinary inputs, or 1 if that is 0."""
    found = []
    for point in islice(drawing.samples(drawing.pool[:1]), 2 * SCALE_POINTS):
        with suppress(NoValue):
            if size := np.nanmax(abs(result.roughly(point)), initial=0):
                found.append((size, point))
    with suppress(NoValue):
        for _, point in sorted(found, key=lambda pair: pair[0])[len(found) // 2 :][:1]:
            # A rough value may be noise.
            return float(np.nanmax(abs(result.exactly(point)), initial=0)) or 1.0
    return 1.0
