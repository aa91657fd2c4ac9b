"""The search for a point at which a function fails, and for the simplest one like it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from hypothesis import Phase, Verbosity, currently_in_test_context, find, settings
from hypothesis import strategies as st

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue, OutOfRange
from derive.testing.comparison import MAX_EXACT_ENTRIES, Comparison, Mismatch
from derive.testing.drawing import Recipe, Stage
from derive.testing.precision import DOUBLE
from derive.testing.regimes import ALL_DIGITS, Regime

# Points of each stage, for each of the profile's `max_examples`.
SHARES = {Stage.ORDINARY: 0.5, Stage.WIDE: 0.8, Stage.LARGE: 1, Stage.EXTREME: 2}
# Of those, for a function that compiles in every call.
SLOW_SHARE = 0.2
# A pass rests on at least this many ordinary points, unless there are no more to try.
MIN_POINTS = 10
# So many draws are made at most, where the formula has no value at most of them.
DRAWS_PER_POINT = 8
# Past that, a stage ends after this many steps of the evaluator, as a series or an integral soon takes.
MAX_STAGE_WORK = 60_000
# A failure at other magnitudes is `wrong` only if it shows at this many points around it too.
NEARBY_POINTS = 2
# At a threshold with no large exponent, an error of this share and of this many tolerances is no lost digits.
STATED_SHARE, STATED_TOLERANCES = 1e-5, 2
# In 16 bits, no more than this share of so many points may miss the usual tolerance.
USUAL_POINTS, USUAL_SHARE = 24, 0.6
# Fresh values for each simpler choice of sizes or digits.
SHRINK_SEEDS = 16
# Where each shape must be compiled, shrinking tries no more than this many.
SHRINK_SHAPES = 6
_PAST_THE_END = "an index reaches past the end of its array"


class Search:
    """Through the inputs of one stage."""

    def __init__(self, comparison: Comparison, stage: Stage, seed: bytes) -> None:
        self.seed = seed
        self.comparison, self.stage, self.drawing = comparison, stage, comparison.problem.drawing
        self.failures: list[tuple[Recipe, Mismatch]] = []  # each simpler than the one before
        self.compared = 0
        self.sizes: set[tuple[int, ...]] = set()  # of the points that were compared
        self.skipped: Counter[str] = Counter()

    def run(self) -> Mismatch | None:
        profile = settings()
        share = SHARES[self.stage] * (SLOW_SHARE if self.comparison.callee.is_slow else 1)
        count = max(MIN_POINTS, math.ceil(profile.max_examples * share))
        if self.stage is Stage.LARGE:
            any(map(self._fails, islice(self.drawing.large(), count)))
        else:
            self._explore(count)
        if self.failures:
            if Phase.shrink in profile.phases:
                self._shrink()
            return next(filter(None, (self._confirmed(found) for _, found in reversed(self.failures))), None)
        if self.stage is not Stage.ORDINARY:
            return None
        if self.compared < MIN_POINTS and (self.skipped or not self.compared):
            cause = self.skipped.most_common(1)[0][0] if self.skipped else "none was drawn"
            raise FormulaError(
                f"too few valid points, {self.compared} of {self.compared + self.skipped.total()}: {cause}"
            )
        self._check_sizes_varied()
        return self._exact_failure() or self._usual_failure()

    def _usual_failure(self) -> Mismatch | None:
        """Rounding is seldom at its worst, and a slip such as a constant that is 5% off always shows."""
        if not (narrow := self.comparison.as_usual()):
            return None
        outcomes = []
        for point in self.drawing.samples(self.drawing.pool[:2], tries=2 * USUAL_POINTS):
            with suppress(NoValue):
                outcomes.append(narrow.mismatch(point, sure=False))
            if len(outcomes) == USUAL_POINTS:
                break
        misses = [found for found in outcomes if found]
        if len(misses) <= USUAL_POINTS * USUAL_SHARE:
            return None
        return min(misses, key=lambda found: found.point.size)

    def _check_sizes_varied(self) -> None:
        """A window that overhangs its array has a value only at a width of 1, which shows nothing."""
        for place, size in enumerate(self.drawing.layout.sizes if _PAST_THE_END in self.skipped else ()):
            if len(self.drawing.options[place]) > 1 and {sizes[place] for sizes in self.sizes} == {1}:
                raise FormulaError(
                    f'{_PAST_THE_END} unless {size.name} = 1; narrow its range, or say "with zero padding"'
                )

    def _exact_failure(self) -> Mismatch | None:
        for point in islice(self.drawing.samples(self.drawing.pool[:1]), 1):
            with suppress(NoValue):
                found = self.comparison.exact_mismatch(point) if point.size <= MAX_EXACT_ENTRIES else None
                return found if self._is_gross(found) else None
        return None

    def _explore(self, count: int) -> None:
        recipes, start = self.drawing.series(self.stage, self.seed), self.drawing.layout.space.work
        for recipe in islice(recipes, count * DRAWS_PER_POINT):
            # Ties and exact zeros are extreme inputs: they may simplify a wrong result, not establish one.
            if self.stage is not Stage.EXTREME and recipe.digits < ALL_DIGITS:
                continue
            if self._fails(recipe):
                return
            is_enough = self.compared >= MIN_POINTS or self.stage is not Stage.ORDINARY
            if is_enough and self.drawing.layout.space.work - start > MAX_STAGE_WORK:
                return
            if self.compared + (self.stage is not Stage.ORDINARY) * self.skipped.total() >= count:
                return

    def _fails(self, recipe: Recipe) -> bool:
        is_extreme = self.stage is Stage.EXTREME
        sure = is_extreme or (self.stage is Stage.ORDINARY and not self.failures)
        try:
            found = self.comparison.mismatch(self.drawing.point(recipe), extreme=is_extreme, sure=sure)
        except NoValue as failure:
            self.skipped[_cause(failure)] += 1
            return False
        self.compared += 1
        self.sizes.add(recipe.sizes)
        if found is None or not (is_extreme or self._is_wrong(found, recipe)):
            return False
        if self.failures and self.failures[0][1].is_finite and not found.is_finite:
            return False  # it is another fault, such as 0/0 at a size of 1
        self.failures.append((recipe, found))
        return True

    def _is_wrong(self, found: Mismatch, recipe: Recipe) -> bool:
        """Whether neither overflow nor lost digits can be the cause."""
        tolerance, precision = self.comparison.tolerance, self.comparison.precision
        if self.stage is Stage.ORDINARY:
            # In few digits, two ordinary values may be close enough to cancel.
            may_be_lost = precision is not DOUBLE and found.fits and found.is_finite and not self.failures
            if may_be_lost and not tolerance.is_gross(found.got, found.expected, precision.lost):
                return self._persists(found, bool)
            return True
        raised = found.returned if isinstance(found.returned, Exception) else None
        if not found.fits and not raised:
            return True
        if raised and self.stage is Stage.LARGE:
            return not isinstance(raised, ArithmeticError | ValueError)
        pairs = zip(self.drawing.loose, recipe.regimes, strict=True)
        regimes = [(r is Regime.THRESHOLDS, self.drawing.thresholds.get(v.name)) for v, r in pairs]
        # The formula itself says what happens at a threshold, however large its exponents are there.
        is_stated = Regime.HALVES in recipe.regimes or (
            any(near and any(marks or ()) for near, marks in regimes) and Regime.SCALED not in recipe.regimes
        )
        is_tame = self.comparison.result.steepness(found.point) <= precision.tame
        if not found.is_finite:  # past a cap that is missing, and not by overflow or at a 0/0
            is_infinite = found.got is not None and np.isinf(found.got).any()
            overflows = is_infinite or isinstance(raised, ArithmeticError)
            has_zero = not all(found.point.values[v.name].all() for v in self.drawing.loose)
            is_plain = is_stated and is_tame and Regime.HALVES not in recipe.regimes and not has_zero
            return is_plain and not overflows and self._persists(found, lambda m: bool(m and not m.is_finite))
        if is_stated:
            bounds = (STATED_SHARE, STATED_TOLERANCES) if is_tame else ()
            return tolerance.is_gross(found.got, found.expected, *bounds)
        is_gross = is_tame and self._is_gross(found)
        return is_gross and (self.stage is Stage.LARGE or self._persists(found, self._is_gross))

    def _is_gross(self, found: Mismatch | None) -> bool:
        return found is not None and self.comparison.tolerance.is_gross(found.got, found.expected)

    def _persists(self, found: Mismatch, is_alike: Callable[[Mismatch | None], bool]) -> bool:
        """Digits are lost where values happen to be close, and so not at other values nearby."""
        for seed in range(NEARBY_POINTS):
            with suppress(NoValue):
                if not is_alike(self.comparison.mismatch(self.drawing.near(found.point, seed), sure=False)):
                    return False
        return True

    def _shrink(self) -> None:
        """Lowers the sizes, and then the number of digits."""
        tried = {self.failures[0][0].sizes}

        def fails_at(sizes: tuple[int, ...]) -> bool:
            if sizes in tried or (self.drawing.keeps_to_pool and len(tried) > SHRINK_SHAPES):
                return False
            tried.add(sizes)
            return any(map(self._fails, _reseeded(replace(self.failures[-1][0], sizes=sizes))))

        options = self.drawing.options
        for level in range(2):
            now = self.failures[-1][0].sizes
            if fails_at(tuple(min(k, own[: level + 1][-1]) for k, own in zip(now, options, strict=True))):
                break
        for place in range(len(options)):
            now = self.failures[-1][0].sizes
            smaller = self.drawing.below(place, now[place])
            while smaller:  # by bisection
                middle = (len(smaller) - 1) // 2
                failed = fails_at((*now[:place], smaller[middle], *now[place + 1 :]))
                smaller = smaller[:middle] if failed else smaller[middle + 1 :]
        latest = self.failures[-1][0]
        any(self._fails(r) for k in (1, 2) if k < latest.digits for r in _reseeded(replace(latest, digits=k)))

    def _confirmed(self, found: Mismatch) -> Mismatch | None:
        if self.stage is Stage.EXTREME or (self.stage is Stage.ORDINARY and found is self.failures[0][1]):
            return found
        try:
            return self.comparison.mismatch(found.point)
        except NoValue:
            return None


def fresh_seed() -> bytes:
    """From Hypothesis, so that its profile and its flags repeat a run. To ask it for each point is slow."""
    profile = settings()
    # Hypothesis would tell how to reproduce a run of a test that the user never wrote.
    verbosity = Verbosity.quiet if profile.verbosity is Verbosity.normal else profile.verbosity
    own = settings(
        profile, max_examples=20, deadline=None, database=None, phases=[Phase.generate], verbosity=verbosity
    )
    draw = partial(find, st.binary(min_size=8, max_size=8), any, settings=own)
    if not currently_in_test_context():
        return draw()
    with ThreadPoolExecutor(1) as pool:  # Hypothesis refuses to run inside itself on one thread
        return pool.submit(draw).result()


def _reseeded(recipe: Recipe) -> Iterator[Recipe]:
    return (replace(recipe, seeds=tuple(seed + k for seed in recipe.seeds)) for k in range(SHRINK_SEEDS))


def _cause(failure: NoValue) -> str:
    if isinstance(failure, OutOfRange):
        return _PAST_THE_END
    if failure.message == NoValue.message:
        return "the formula has no real value; declare domains on which it has one"
    return failure.message
