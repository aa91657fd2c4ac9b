"""The search for a point at which a function fails, and for the simplest one like it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from hypothesis import Phase, Verbosity, currently_in_test_context, find, reject, settings
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue, OutOfRange
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.drawing import Recipe, Stage
from derive.testing.regimes import ALL_DIGITS, Regime

# Points of each stage, for each of the profile's `max_examples`.
SHARES = {Stage.ORDINARY: 0.5, Stage.WIDE: 0.8, Stage.EXTREME: 2}
# A pass rests on at least this many ordinary points, unless there are no more to try.
MIN_POINTS = 10
# A failure at other magnitudes is `wrong` only if it shows at this many points around it too.
NEARBY_POINTS = 2
# Fresh values for each simpler choice of sizes or digits.
SHRINK_SEEDS = 16
# Where each shape must be compiled, shrinking tries no more than this many.
SHRINK_SHAPES = 6


class Search:
    """One run of Hypothesis, over the inputs of one stage."""

    def __init__(self, comparison: Comparison, stage: Stage) -> None:
        self.comparison, self.stage, self.drawing = comparison, stage, comparison.problem.drawing
        self.failures: list[tuple[Recipe, Mismatch]] = []  # each simpler than the one before
        self.compared = 0
        self.skipped: Counter[str] = Counter()

    def run(self) -> Mismatch | None:
        profile = settings()
        count = max(MIN_POINTS * 2, math.ceil(profile.max_examples * SHARES.get(self.stage, 0)))
        # Hypothesis would tell how to reproduce a run of a test that the user never wrote.
        verbosity = Verbosity.quiet if profile.verbosity is Verbosity.normal else profile.verbosity
        own = settings(
            profile,
            max_examples=count,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            verbosity=verbosity,
        )
        if self.stage is Stage.LARGE:
            any(map(self._fails, self.drawing.large()))
        elif currently_in_test_context():  # Hypothesis refuses to run inside itself on one thread
            with ThreadPoolExecutor(1) as pool:
                pool.submit(self._explore, own).result()
        else:
            self._explore(own)
        if self.failures:
            if Phase.shrink in profile.phases:
                self._shrink()
            return next(filter(None, (self._confirmed(found) for _, found in reversed(self.failures))), None)
        if (
            self.stage is Stage.ORDINARY
            and self.compared < MIN_POINTS
            and (self.skipped or not self.compared)
        ):
            cause = self.skipped.most_common(1)[0][0] if self.skipped else "none was drawn"
            raise FormulaError(
                f"too few valid points, {self.compared} of {self.compared + self.skipped.total()}: {cause}"
            )
        return None

    def _explore(self, own: settings) -> None:
        def fails(recipe: Recipe) -> bool:
            if self.failures:  # Hypothesis runs a failure again
                return recipe == self.failures[0][0]
            # Ties and exact zeros are extreme inputs: they may simplify a wrong result, not establish one.
            if self.stage is not Stage.EXTREME and recipe.digits < ALL_DIGITS:
                reject()
            skipped = self.skipped.total()
            failed = self._fails(recipe)
            if self.stage is Stage.ORDINARY and self.skipped.total() > skipped:
                reject()
            return failed

        with suppress(NoSuchExample, Unsatisfiable, Flaky):
            find(self.drawing.recipes(self.stage), fails, settings=own)

    def _fails(self, recipe: Recipe) -> bool:
        is_extreme = self.stage is Stage.EXTREME
        sure = is_extreme or (self.stage is Stage.ORDINARY and not self.failures)
        try:
            found = self.comparison.mismatch(self.drawing.point(recipe), extreme=is_extreme, sure=sure)
        except NoValue as failure:
            self.skipped[_cause(failure)] += 1
            return False
        self.compared += 1
        if found is None or (self.stage in (Stage.WIDE, Stage.LARGE) and not self._is_wrong(found, recipe)):
            return False
        if self.failures and self.failures[0][1].is_finite and not found.is_finite:
            return False  # it is another fault, such as 0/0 at a size of 1
        self.failures.append((recipe, found))
        return True

    def _is_wrong(self, found: Mismatch, recipe: Recipe) -> bool:
        """Whether neither overflow nor lost digits can be the cause."""
        if isinstance(found.returned, Exception):
            return self.stage is Stage.LARGE and not isinstance(found.returned, ArithmeticError | ValueError)
        if found.got is None or found.got.shape != found.expected.shape:
            return True
        pairs = zip(self.drawing.loose, recipe.regimes, strict=True)
        regimes = [(r is Regime.THRESHOLDS, self.drawing.thresholds.get(v.name)) for v, r in pairs]
        # The formula itself says what happens at a threshold, however large its exponents are there.
        is_stated = (
            any(near and any(marks or ()) for near, marks in regimes) and Regime.SCALED not in recipe.regimes
        )
        is_tame = is_stated or self.comparison.result.steepness(found.point) <= self.comparison.precision.tame
        if not is_tame or not self._is_gross(found):
            return False
        return is_stated or self.stage is Stage.LARGE or self._persists(found)

    def _is_gross(self, found: Mismatch | None) -> bool:
        return found is not None and self.comparison.tolerance.is_gross(found.got, found.expected)

    def _persists(self, found: Mismatch) -> bool:
        """Digits are lost where values happen to be close, and so not at other values nearby."""
        for seed in range(NEARBY_POINTS):
            with suppress(NoValue):
                if not self._is_gross(
                    self.comparison.mismatch(self.drawing.near(found.point, seed), sure=False)
                ):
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


def _reseeded(recipe: Recipe) -> Iterator[Recipe]:
    return (replace(recipe, seeds=tuple(seed + k for seed in recipe.seeds)) for k in range(SHRINK_SEEDS))


def _cause(failure: NoValue) -> str:
    if isinstance(failure, OutOfRange):
        return "an index reaches past the end of its array"
    if failure.message == NoValue.message:
        return "the formula has no real value; declare domains on which it has one"
    return failure.message
