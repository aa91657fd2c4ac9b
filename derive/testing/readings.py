"""The readings that a text allows, each tried against the function until one agrees."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue
from derive.reading.definitions import define
from derive.reading.prose import cues
from derive.reading.resolve.batches import BARS, NORM, QUESTIONS, SAMPLE
from derive.reading.scope import Definition
from derive.terms import build as b
from derive.terms.walk import contains, free_names, free_symbols
from derive.testing.calls import Callee
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.counting import counted_as_in_code, counted_as_said
from derive.testing.drawing import Stage
from derive.testing.layout import name_of
from derive.testing.libraries import NUMPY, on_one_thread
from derive.testing.meanings import STOPPED
from derive.testing.problem import Problem
from derive.testing.prose import descriptions
from derive.testing.ranks import with_ranks
from derive.testing.reductions import (
    is_left_to_words,
    is_plainly_reduced,
    is_surely_reduced,
    says_how_to_reduce,
)
from derive.testing.samples import as_batch
from derive.testing.search import Search
from derive.testing.source import Source
from derive.testing.thresholds import constants, direct_tests, exact_jumps, thresholds
from derive.testing.trial import CannotCall, adapt, differs_in_torch, has_gradient

_GUESSED = "the shapes are guessed from trial calls; declare them"
_UNREDUCED = "the words speak of a mean or a sum that the formula lacks; write it in, or leave them out"


class Failure(NamedTuple):
    comparison: Comparison
    stage: Stage
    mismatch: Mismatch
    doubt: str = ""  # why it refutes nothing


@dataclass(frozen=True)
class Test:
    """A function, with the options of one call of `assert_agrees`."""

    callee: Callee
    names: Mapping[str, str]
    pinned: Mapping[str, Any]
    stages: Sequence[Stage]
    rtol: float | None
    atol: float | None
    backward: bool
    arrays: str | None
    dtype: str | None
    seed: bytes

    def problem(self, source: Source) -> Problem:
        return Problem(source, self.callee, self.names, self.pinned)

    @on_one_thread()
    def failure(self, problem: Problem) -> Failure | None:
        """Under one reading."""
        parts = problem.source.parts
        if any(p.name == STOPPED for p in parts) and (self.backward or contains(problem.result.term, "diff")):
            raise FormulaError("no derivative is taken through a stopped gradient; write the gradient out")
        adapt(self.callee, problem, self.arrays, self.dtype)
        _find_thresholds(problem)
        problems = [problem, *(_backward_passes(self.callee, problem) if self.backward else ())]
        comparisons = [Comparison(self.callee, one, self.rtol, self.atol) for one in problems]
        for stage, comparison in product(self.stages, comparisons):
            if mismatch := Search(comparison, stage, self.seed).run():
                return Failure(comparison, stage, mismatch)
        return None

    def under(self, source: Source) -> Failure | None:
        return self.failure(self.problem(source))


def outcome(test: Test, source: Source) -> Failure | None:
    """None if the function agrees. Raises FormulaError if the text or the code leaves that open."""
    source = counted_as_said(source)
    problem = test.problem(source)
    _check_no_rival(problem)
    try:
        failure = _in_either_library(test, source, problem)
    except CannotCall as error:
        return _with_other_ranks(test, source, problem, error)
    if failure and failure.stage is Stage.ORDINARY and not failure.mismatch.fits:
        failure = _with_other_ranks(test, source, problem, failure)
    if not failure and problem.source.axes:
        return _with_more_axes(test, source, problem)
    if failure:
        _check_all_given(failure.comparison.problem, failure.mismatch)
    return failure


def _check_no_rival(problem: Problem) -> None:
    """Code that takes what only an earlier formula for the same name needs may well be that formula's."""
    derived = free_symbols(*(quantity.term for quantity in problem.derived.values()))
    taken = {*problem.match.direct.values(), *map(name_of, derived)}
    for rival in problem.source.rivals:
        if inputs := sorted(rival.inputs & taken):
            raise FormulaError(
                f"the notes end on `{problem.source.written}`, but the function takes {', '.join(inputs)},"
                f" as `{rival.written}` does; label the one that is meant"
            )


def _in_either_library(test: Test, source: Source, problem: Problem) -> Failure | None:
    """Code that names no library must pass or fail in both, if it means something else in each."""
    failure = _under_any_reading(test, source, problem)
    with on_one_thread():
        if test.arrays or not differs_in_torch(test.callee, problem):
            return failure
    own = test.callee.convention
    other = _under_any_reading(replace(test, arrays="torch"), source, test.problem(source))
    test.callee.convention = own
    is_wrong, is_wrong_there = (bool(one and one.stage is not Stage.EXTREME) for one in (failure, other))
    if is_wrong == is_wrong_there:
        return failure
    right, wrong = ("torch", own.library.name) if is_wrong else (own.library.name, "torch")
    raise FormulaError(
        f"{test.callee.name} follows the formula with {right}'s arrays, but not with {wrong}'s, and nothing"
        f' says which it takes; pass arrays="{right}" or arrays="{wrong}"'
    )


def _with_more_axes(test: Test, source: Source, problem: Problem) -> Failure | None:
    """Code for any axis agrees on a vector, so an undeclared array must also agree with more of them."""
    for reading in with_ranks(source, problem, test.callee, least=2):
        with suppress(FormulaError):
            other = test.under(reading)
            if other is None or other.stage is not Stage.ORDINARY:
                return None
            if other.mismatch.fits:
                return other._replace(doubt=_GUESSED)
    return None


def _with_other_ranks(
    test: Test, source: Source, problem: Problem, first: Failure | CannotCall
) -> Failure | None:
    """Shapes that were found by trial can confirm the code, but not refute it."""
    callee, found = test.callee, None
    before = callee.convention, callee.output
    for reading in with_ranks(source, problem, callee):
        with suppress(FormulaError):
            other = _in_either_library(test, reading, test.problem(reading))
            if other is None or other.stage is not Stage.ORDINARY:
                return other
            if other.mismatch.fits and not found and isinstance(first, CannotCall):
                found = other._replace(doubt=_GUESSED)
                before = callee.convention, callee.output
    callee.convention, callee.output = before
    if isinstance(first, Failure):
        return first
    if found is None:
        raise first
    return found


def _under_any_reading(test: Test, source: Source, problem: Problem) -> Failure | None:
    failure = test.failure(problem)
    if not (failure and failure.stage is Stage.ORDINARY) and is_left_to_words(
        problem.source, problem.result, problem.layout
    ):
        return _for_want_of_reduction(test, source, is_sure=is_surely_reduced(source, problem.result))
    if failure and failure.mismatch.is_one_number_for_many and says_how_to_reduce(source.words):
        source = replace(source, reduction=source.words)
        other = test.failure(problem := test.problem(source))
        is_plain = is_plainly_reduced(source.words, failure.mismatch.expected.ndim)
        failure = other if other is None or is_plain or other.stage is not Stage.ORDINARY else failure
    if failure and failure.stage is Stage.ORDINARY and (recounted := counted_as_in_code(source)):
        with suppress(FormulaError):
            other = test.under(recounted)
            failure = other if other is None or other.mismatch.fits else failure
    if failure and failure.stage is Stage.ORDINARY and (labels := problem.labels_from_one):
        with suppress(FormulaError):  # code numbers its classes from 0, wherever a paper starts
            other = replace(test, names={**test.names, **labels}).under(source)
            failure = other if other is None or other.mismatch.is_finite else failure
    for question in sorted(QUESTIONS.keys() & problem.match.resolved.open_choices):
        if failure and failure.stage is Stage.ORDINARY and not (question == BARS and source.is_by_entries):
            failure = _under_rarer_meaning(test, replace(source, rarer=frozenset({question})), failure)
    if failure and failure.stage is Stage.ORDINARY and (batched := as_batch(source)):
        _check_not_per_sample(test, batched)
    return failure


def _for_want_of_reduction(test: Test, source: Source, *, is_sure: bool) -> Failure | None:
    """The code follows the bare formula, and leaves out the mean or the sum that the words add."""
    failure = test.under(replace(source, reduction=source.words))
    return failure if not failure or is_sure else failure._replace(doubt=_UNREDUCED)


def _check_not_per_sample(test: Test, batched: Source) -> None:
    try:
        other = test.under(batched)
    except FormulaError:
        return
    if other is None or other.stage is Stage.EXTREME:
        raise FormulaError(f"the code follows only the less usual meaning of {QUESTIONS[SAMPLE]}")


def _under_rarer_meaning(test: Test, source: Source, failure: Failure) -> Failure | None:
    """The shape of the result may show which meaning is meant. If it does not, neither is taken on trust."""
    (question,) = source.rarer
    try:
        other = test.under(source)
    except FormulaError:
        if question != NORM or any(_fails_where_narrow(test, source)):
            return failure
        raise FormulaError(f"cannot tell what is meant by {QUESTIONS[NORM]}") from None
    if not failure.mismatch.fits:
        return other if other is None or other.mismatch.fits else failure
    if other is None or other.stage is Stage.EXTREME:
        raise FormulaError(f"the code follows only the less usual meaning of {QUESTIONS[question]}")
    return failure


def _fails_where_narrow(test: Test, source: Source) -> Iterator[bool]:
    """A spectral norm has a value only with two rows or two columns, which is enough to refute code."""
    declared = (found[0].sizes for found in source.scope.declarations.values())
    for size in dict.fromkeys(size for sizes in declared if len(sizes) == 2 for size in sizes):
        with suppress(FormulaError):
            if size.op == "sym":
                other = test.under(replace(source, scope=define(source.scope, Definition(size, b.TWO))))
                yield other is not None and other.stage is not Stage.EXTREME


def _find_thresholds(problem: Problem) -> None:
    drawing, result = problem.drawing, problem.result
    if point := next(drawing.samples(drawing.pool[:1]), None):
        drawing.constants = constants(result.term, point)
        movable = [v for v in drawing.loose if not v.is_index and not v.domain.values]
        drawing.thresholds = {v.name: thresholds(result, v, point) for v in movable}
        drawing.has_exact_jumps = bool(exact_jumps(result.term))
        drawing.partners = {a: c for a, c in direct_tests(result.term, problem.layout) if isinstance(c, str)}


def _backward_passes(callee: Callee, problem: Problem) -> Iterator[Problem]:
    """One for each real input, apart from the numbers that the code treats as settings."""
    if callee.convention.library is NUMPY:
        raise FormulaError(f"backward=True needs PyTorch or JAX, but {callee.name} takes NumPy's arrays")
    real = {k: v for k, s in problem.match.direct.items() if not (v := problem.variables[s]).domain.whole}
    if not real:
        raise FormulaError(f"{callee.name} takes no real input of the formula to differentiate by")
    said = descriptions(problem.source.passage)
    learnt = {symbol.name for words, symbol in said if cues.has("code.learnt", words)}
    varied = [
        name
        for name, one in real.items()
        if one.symbol.shape or one.ends or one.symbol.name in learnt or has_gradient(callee, problem, name)
    ]
    return map(problem.backward, varied or real)


def _check_all_given(problem: Problem, mismatch: Mismatch) -> None:
    """No function can follow a symbol that it is not given."""
    given = {*problem.match.direct.values(), *problem.drawing.pinned}
    inside = frozenset().union(*(free_names(quantity.term) for quantity in problem.derived.values()))
    point = mismatch.point
    for variable in (one for one in problem.layout.variables if one.name not in given):
        if variable.ends and variable.symbol.name in problem.layout.scope.definitions:
            raise FormulaError(
                f"the recurrence for {variable.name} is not unrolled; write it as a sum, or test one step"
            )
        if variable.symbol.name not in inside:
            with suppress(NoValue):
                other = point.changed(variable.name, np.asarray(point.values[variable.name] * 0.7 + 0.1))
                moved, value = map(problem.result.exactly, (other, point))
                if not np.allclose(moved, value, 1e-12, 0, equal_nan=True):
                    raise FormulaError(
                        f"the formula depends on {variable.name}, which is no parameter of the function."
                        f' Add it, or pass pinned={{"{variable.name}": VALUE}}'
                    )
