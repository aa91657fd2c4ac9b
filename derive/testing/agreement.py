"""`assert_agrees` and `inputs`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from hypothesis import Phase, Verbosity, currently_in_test_context, find, reject, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue, OutOfRange
from derive.terms.walk import free_names
from derive.testing.calls import Callee
from derive.testing.comparison import Comparison, Mismatch, Problem
from derive.testing.disagreement import Disagreement, Kind
from derive.testing.drawing import Recipe
from derive.testing.hints import hint
from derive.testing.regimes import ALL_DIGITS
from derive.testing.sources import source_of

# Points of each kind, for each of the profile's `max_examples`.
SHARES: dict[Kind, float] = {"wrong": 0.5, "unstable": 2}
# A pass rests on at least this many ordinary points, unless there are no more to try.
MIN_POINTS = 10
_HEADLINES = {
    "wrong": "differs from its formula on ordinary inputs",
    "unstable": "agrees with its formula on ordinary inputs, but not on extreme ones",
}


def assert_agrees(
    function: Callable[..., Any],
    notes: object,
    *,
    label: str | None = None,
    stability: bool = True,
    rtol: float = 1e-7,
    atol: float = 1e-12,
    pinned: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
) -> None:
    """Raise Disagreement unless the function computes the notes' last formula, or the one with `label`.

    `notes` is text, a path, "path#label", a Derivation or a SymPy expression. `stability=False` leaves out
    the extreme inputs. `pinned` fixes parameters or symbols, and `names` maps parameters to symbols.
    Raises FormulaError if the two cannot be compared.
    """
    __tracebackhide__ = True
    if not (0 <= rtol < math.inf and 0 <= atol < math.inf):
        raise ValueError(f"rtol and atol must be finite and not negative, but are {rtol} and {atol}")
    callee = Callee(function)
    problem = Problem(source_of(notes, label), callee, names or {}, pinned or {})
    comparison = Comparison(callee, problem, rtol, atol)
    for kind in list(SHARES)[: 1 + bool(stability)]:
        if mismatch := _Search(comparison, kind).run():
            error = _disagreement(comparison, kind, mismatch)
            raise error from mismatch.returned if isinstance(mismatch.returned, Exception) else None


def inputs(
    notes: object, *, label: str | None = None, extreme: bool = False, pinned: Mapping[str, Any] | None = None
) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments that meet the declarations, and at which the formula is defined."""
    problem = Problem(source_of(notes, label), None, {}, pinned or {})
    variables = problem.layout.variables or problem.layout.sizes

    def arguments(recipe: Recipe) -> dict[str, Any]:
        try:
            point = problem.drawing.point(recipe)
            problem.result.exactly(point)
        except NoValue:
            reject()
        return {variable.name: problem.value(variable, point) for variable in variables}

    return problem.drawing.recipes(extreme=extreme).map(arguments)


class _Search:
    """One run of Hypothesis, over ordinary or over extreme inputs."""

    def __init__(self, comparison: Comparison, kind: Kind) -> None:
        self.comparison, self.kind, self.is_ordinary = comparison, kind, kind == "wrong"
        self.failures: list[Mismatch] = []  # each simpler than the one before
        self.compared = 0
        self.skipped: Counter[str] = Counter()

    def run(self) -> Mismatch | None:
        profile = settings()
        count = max(MIN_POINTS * 2, math.ceil(profile.max_examples * SHARES[self.kind]))
        phases = [Phase.generate, *{Phase.shrink}.intersection(profile.phases)]
        # Hypothesis would tell how to reproduce a run of a test that the user never wrote.
        verbosity = Verbosity.quiet if profile.verbosity is Verbosity.normal else profile.verbosity
        own = settings(
            profile, max_examples=count, deadline=None, database=None, phases=phases, verbosity=verbosity
        )
        if currently_in_test_context():  # Hypothesis refuses to run inside itself on one thread
            with ThreadPoolExecutor(1) as pool:
                pool.submit(self._explore, own).result()
        else:
            self._explore(own)
        if self.failures:
            _check_all_given(self.comparison.problem, self.failures[0])
            return next(filter(self._is_confirmed, reversed(self.failures[1:])), self.failures[0])
        if self.is_ordinary and self.compared < MIN_POINTS and (self.skipped or not self.compared):
            cause = self.skipped.most_common(1)[0][0] if self.skipped else "none was drawn"
            raise FormulaError(
                f"too few valid points, {self.compared} of {self.compared + self.skipped.total()}: {cause}"
            )
        return None

    def _explore(self, own: settings) -> None:
        recipes = self.comparison.problem.drawing.recipes(extreme=not self.is_ordinary)
        with suppress(NoSuchExample, Unsatisfiable, Flaky):
            find(recipes, self._fails, settings=own)

    def _fails(self, recipe: Recipe) -> bool:
        is_shrinking = bool(self.failures)
        # Ties and exact zeros are extreme inputs, so they may simplify a wrong result but not establish one.
        if self.is_ordinary and not is_shrinking and recipe.digits < ALL_DIGITS:
            reject()
        try:
            point = self.comparison.problem.drawing.point(recipe)
            mismatch = self.comparison.mismatch(point, screen=self.is_ordinary, coarse=is_shrinking)
        except NoValue as failure:
            self.skipped[_cause(failure)] += 1
            if self.is_ordinary:
                reject()
            return False
        self.compared += 1
        if mismatch:
            self.failures.append(mismatch)
        return mismatch is not None

    def _is_confirmed(self, mismatch: Mismatch) -> bool:
        try:
            return self.comparison.mismatch(mismatch.point) is not None
        except NoValue:
            return False


def _cause(failure: NoValue) -> str:
    if isinstance(failure, OutOfRange):
        return "an index reaches past the end of its array"
    if failure.message == NoValue.message:
        return "the formula has no real value; declare domains on which it has one"
    return failure.message


def _check_all_given(problem: Problem, mismatch: Mismatch) -> None:
    """No function can follow a symbol that it is not given."""
    given = {*problem.match.direct.values(), *problem.drawing.pinned}
    inside = frozenset().union(*(free_names(quantity.term) for quantity in problem.derived.values()))
    point = mismatch.point
    for variable in problem.layout.variables:
        if variable.name not in given and variable.symbol.name not in inside:
            with suppress(NoValue):
                other = point.changed(variable.name, np.asarray(point.values[variable.name] * 0.7 + 0.1))
                if not np.allclose(
                    problem.result.exactly(other), mismatch.expected, 1e-12, 0, equal_nan=True
                ):
                    raise FormulaError(
                        f"the formula depends on {variable.name}, which is no parameter of the function."
                        f' Add it, or pass pinned={{"{variable.name}": VALUE}}'
                    )


def _disagreement(comparison: Comparison, kind: Kind, mismatch: Mismatch) -> Disagreement:
    got, expected, returned = mismatch.got, mismatch.expected, mismatch.returned
    shown = [f"{type(returned).__name__}: {returned}" if isinstance(returned, Exception) else repr(returned)]
    shown = [*(shown if got is None else [_shown(got)]), _shown(expected)]
    if got is not None and got.shape != expected.shape:
        shown = [
            f"{text}, of shape {array.shape}" for text, array in zip(shown, (got, expected), strict=True)
        ]
    lines = [
        f"{kind}: {comparison.callee.name} {_HEADLINES[kind]}",
        f"  call:     {comparison.callee.written(mismatch.arguments)}",
        f"  got:      {shown[0]}",
        f"  expected: {shown[1]}",
    ]
    if clue := hint(comparison) if kind == "wrong" else _instability(mismatch):
        lines.append(f"  hint:     {clue}")
    return Disagreement("\n".join(lines), kind, mismatch.arguments, returned, expected[()])


def _shown(array: Any) -> str:
    return str(array.tolist())


def _instability(mismatch: Mismatch) -> str:
    if mismatch.got is None or not np.isfinite(mismatch.got).all():
        return "look for an overflow, 0/0 or log 0 on the way; or narrow the domain, or pass stability=False"
    return "look for cancellation, clipping or an epsilon; or narrow the domain, or pass stability=False"
