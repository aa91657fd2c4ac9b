"""`assert_agrees` and `inputs`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue
from derive.reading.resolve.batches import BARS, NORM, QUESTIONS
from derive.terms.walk import free_names
from derive.testing.calls import Callee
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.counting import counted_as_in_code, counted_as_said
from derive.testing.disagreement import Disagreement, Kind
from derive.testing.drawing import Recipe, Stage
from derive.testing.hints import hint
from derive.testing.layout import Floats
from derive.testing.libraries import NUMPY, on_one_thread
from derive.testing.problem import Problem
from derive.testing.reductions import is_plainly_reduced, says_how_to_reduce, speaks_of_reducing
from derive.testing.search import Search, fresh_seed
from derive.testing.sources import Source, from_docstrings, source_of
from derive.testing.thresholds import constants, direct_tests, exact_jumps, thresholds
from derive.testing.trial import adapt, has_gradient

_HEADLINES = {
    Stage.ORDINARY: "differs from its formula on ordinary inputs",
    Stage.WIDE: "differs from its formula at a threshold, or at other magnitudes",
    Stage.LARGE: "differs from its formula at larger sizes",
    Stage.EXTREME: "agrees with its formula on ordinary inputs, but not on extreme ones",
}


class _Failure(NamedTuple):
    comparison: Comparison
    stage: Stage
    mismatch: Mismatch


def assert_agrees(
    function: Callable[..., Any],
    notes: object = None,
    *,
    label: str | None = None,
    stability: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    pinned: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
    backward: bool = False,
    arrays: str | None = None,
    dtype: str | None = None,
) -> None:
    """Raise Disagreement unless the function computes the notes' last formula, or the one with `label`.

    `notes` is text, a path, "path#label", a Derivation or a SymPy expression; by default, the docstring.
    `stability=False` leaves out the extreme inputs. `pinned` fixes parameters or symbols, and `names` maps
    parameters to symbols. `backward=True` also holds its gradients to the formula's. `arrays` ("numpy",
    "torch" or "jax") and `dtype` (such as "float32") state what it takes.
    Raises FormulaError if the two cannot be compared.
    """
    __tracebackhide__ = True
    if not (0 <= (rtol or 0) < math.inf and 0 <= (atol or 0) < math.inf):
        raise ValueError(f"rtol and atol must be finite and not negative, but are {rtol} and {atol}")
    callee, seed = Callee(function), fresh_seed()
    source = from_docstrings(callee.docstrings, label) if notes is None else source_of(notes, label)

    def problem_of(reading: Source, **shifted: str) -> Problem:
        return Problem(reading, callee, {**(names or {}), **shifted}, pinned or {})

    @on_one_thread()
    def failure_of(problem: Problem) -> _Failure | None:
        adapt(callee, problem, arrays, dtype)
        _find_thresholds(problem)
        problems = [problem, *(_backward_passes(callee, problem) if backward else ())]
        comparisons = [Comparison(callee, one, rtol, atol) for one in problems]
        for stage, comparison in product(list(Stage)[: None if stability else -1], comparisons):
            if mismatch := Search(comparison, stage, seed).run():
                return _Failure(comparison, stage, mismatch)
        return None

    source = counted_as_said(source)
    problem = problem_of(source)
    failure = failure_of(problem)
    if failure and failure.mismatch.is_one_number_for_many and says_how_to_reduce(source.words):
        source = replace(source, reduction=source.words)
        other = failure_of(problem := problem_of(source))
        is_plain = is_plainly_reduced(source.words, failure.mismatch.expected.ndim)
        failure = other if other is None or is_plain or other.stage is not Stage.ORDINARY else failure
    if failure and failure.stage is Stage.ORDINARY and (recounted := counted_as_in_code(source)):
        with suppress(FormulaError):
            other = failure_of(problem_of(recounted))
            failure = other if other is None or other.mismatch.fits else failure
    if failure and failure.stage is Stage.ORDINARY and (labels := problem.labels_from_one):
        with suppress(FormulaError):  # code numbers its classes from 0, wherever a paper starts
            other = failure_of(problem_of(source, **labels))
            failure = other if other is None or other.mismatch.is_finite else failure
    for question in sorted(QUESTIONS.keys() & problem.match.resolved.open_choices):
        if failure and failure.stage is Stage.ORDINARY and not (question == BARS and source.is_by_entries):
            failure = _under_rarer_meaning(
                failure,
                question,
                lambda rarer: failure_of(problem_of(replace(source, rarer=frozenset({rarer})))),
            )
    if failure:
        _check_all_given(failure.comparison.problem, failure.mismatch)
        cause = failure.mismatch.returned
        raise _error(failure) from cause if isinstance(cause, Exception) else None


def _under_rarer_meaning(
    failure: _Failure, question: str, failure_under: Callable[[str], _Failure | None]
) -> _Failure | None:
    """The shape of the result may show which meaning is meant. If it does not, neither is taken on trust."""
    try:
        other = failure_under(question)
    except FormulaError:
        if question == NORM:  # the code may well follow the meaning that has no value here
            raise FormulaError(f"cannot tell what is meant by {QUESTIONS[NORM]}") from None
        return failure
    if not failure.mismatch.fits:
        return other if other is None or other.mismatch.fits else failure
    if other is None or other.stage is Stage.EXTREME:
        raise FormulaError(f"the code follows only the less usual meaning of {QUESTIONS[question]}")
    return failure


def _doubt(problem: Problem, got: Floats, expected: Floats) -> str | None:
    """Why the formula may not have been read with the shape that is meant."""
    if got.shape != expected.shape and problem.layout.keeps_lengths:
        return "declare the shape of the result, which the padding leaves open"
    if got.ndim < expected.ndim and speaks_of_reducing(problem.source.words):
        return "write the mean or the sum that the words speak of into the formula"
    loose = [name for name in problem.result.indices if name not in {i.name for i in problem.source.indices}]
    if got.ndim == expected.ndim - len(loose) and loose and problem.source.head is not problem.source.term:
        return f"{loose[0]} is neither on the left side nor summed over; sum over it, or make it a parameter"
    return None


@on_one_thread()
def _error(failure: _Failure) -> Exception:
    """A guess can confirm the code, but not refute it."""
    error = _disagreement(*failure)
    if failure.mismatch.got is not None and (
        doubt := _doubt(failure.comparison.problem, failure.mismatch.got, failure.mismatch.expected)
    ):
        return FormulaError(f"{doubt}\n{error}")
    for name, symbol in failure.comparison.problem.match.guessed.items():
        if error.kind == "wrong":
            return FormulaError(
                f"the parameter {name!r} matches no symbol, and the code differs from the formula if it is"
                f' {symbol}. If it is, pass names={{"{name}": "{symbol}"}}'
            )
    return error


def inputs(
    notes: object, *, label: str | None = None, extreme: bool = False, pinned: Mapping[str, Any] | None = None
) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments that meet the declarations, and at which the formula is defined."""
    problem = Problem(counted_as_said(source_of(notes, label)), None, {}, pinned or {})
    variables = problem.layout.variables or problem.layout.sizes

    def arguments(recipe: Recipe) -> dict[str, Any]:
        try:
            point = problem.drawing.point(recipe)
            problem.result.exactly(point)
        except NoValue:
            reject()
        values = {variable.name: problem.value(variable, point) for variable in variables}
        return {k: v.astype(float) if getattr(v, "dtype", None) == np.int32 else v for k, v in values.items()}

    return problem.drawing.recipes(Stage.EXTREME if extreme else Stage.ORDINARY).map(arguments)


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
    varied = [k for k, v in real.items() if v.symbol.shape or v.ends or has_gradient(callee, problem, k)]
    return map(problem.backward, varied or real)


def _check_all_given(problem: Problem, mismatch: Mismatch) -> None:
    """No function can follow a symbol that it is not given."""
    given = {*problem.match.direct.values(), *problem.drawing.pinned}
    inside = frozenset().union(*(free_names(quantity.term) for quantity in problem.derived.values()))
    point = mismatch.point
    for variable in problem.layout.variables:
        if (
            variable.name not in given
            and variable.ends
            and variable.symbol.name in problem.layout.scope.definitions
        ):
            raise FormulaError(
                f"the recurrence for {variable.name} is not unrolled; write it as a sum, or test one step"
            )
        if variable.name not in given and variable.symbol.name not in inside:
            with suppress(NoValue):
                other = point.changed(variable.name, np.asarray(point.values[variable.name] * 0.7 + 0.1))
                moved, value = map(problem.result.exactly, (other, point))
                if not np.allclose(moved, value, 1e-12, 0, equal_nan=True):
                    raise FormulaError(
                        f"the formula depends on {variable.name}, which is no parameter of the function."
                        f' Add it, or pass pinned={{"{variable.name}": VALUE}}'
                    )


def _disagreement(comparison: Comparison, stage: Stage, mismatch: Mismatch) -> Disagreement:
    kind: Kind = "unstable" if stage is Stage.EXTREME else "wrong"
    name, by = comparison.callee.name, comparison.problem.by
    got, expected, returned = mismatch.got, mismatch.expected, mismatch.returned
    shown = [f"{type(returned).__name__}: {returned}" if isinstance(returned, Exception) else repr(returned)]
    shown = [*(shown if got is None else [_shown(got)]), _shown(expected)]
    if got is not None and got.shape != expected.shape:
        shown = [
            f"{text}, of shape {array.shape}" for text, array in zip(shown, (got, expected), strict=True)
        ]
    lines = [
        f"{kind}: {f'the gradient of {name} by {by[0]}' if by else name} {_HEADLINES[stage]}",
        f"  call:     {comparison.written(mismatch)}",
        f"  got:      {shown[0]}",
        f"  expected: {shown[1]}",
    ]
    if clue := hint(comparison, stage, mismatch) if kind == "wrong" else _instability(mismatch):
        lines.append(f"  hint:     {clue}")
    return Disagreement("\n".join(lines), kind, comparison.given(mismatch.arguments), returned, expected[()])


def _shown(array: Any) -> str:
    return str(array.tolist())


def _instability(mismatch: Mismatch) -> str:
    if mismatch.got is None or not np.isfinite(mismatch.got).all():
        return "look for an overflow, 0/0 or log 0 on the way; or narrow the domain, or pass stability=False"
    return "look for cancellation, clipping or an epsilon; or narrow the domain, or pass stability=False"
