"""`assert_agrees` and `inputs`."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue
from derive.reading.resolve.names import family
from derive.testing.calls import Callee
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.counting import counted_as_said
from derive.testing.disagreement import Disagreement, Kind
from derive.testing.drawing import Recipe, Stage
from derive.testing.hints import hint
from derive.testing.layout import Floats
from derive.testing.libraries import on_one_thread
from derive.testing.matching import LAST_AXIS
from derive.testing.problem import Problem
from derive.testing.readings import Failure, Test, outcome
from derive.testing.reductions import speaks_of_reducing
from derive.testing.search import fresh_seed
from derive.testing.sources import from_docstrings, source_of

_HEADLINES = {
    Stage.ORDINARY: "differs from its formula on ordinary inputs",
    Stage.WIDE: "differs from its formula at a threshold, or at other magnitudes",
    Stage.LARGE: "differs from its formula at larger sizes",
    Stage.EXTREME: "agrees with its formula on ordinary inputs, but not on extreme ones",
}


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
    callee = Callee(function)
    settings = {**callee.settings, **(pinned or {})}
    source = from_docstrings(callee.docstrings, label, settings) if notes is None else source_of(notes, label)
    stages = list(Stage)[: None if stability else -1]
    test = Test(callee, names or {}, pinned or {}, stages, rtol, atol, backward, arrays, dtype, fresh_seed())
    if failure := outcome(test, source):
        cause = failure.mismatch.returned
        raise _error(failure) from cause if isinstance(cause, Exception) else None


def _doubt(problem: Problem, got: Floats, expected: Floats) -> str | None:
    """Why the formula may not have been read with the shape that is meant."""
    if got.shape != expected.shape and problem.layout.keeps_lengths:
        return "declare the shape of the result, which its indices leave open"
    inputs = (problem.variables[symbol].symbol for symbol in problem.match.direct.values())
    is_declared = all(family(symbol.name) in problem.source.scope.declarations for symbol in inputs)
    if got.shape != expected.shape and problem.source.is_docstring and not is_declared:
        return "the docstring leaves the shapes open; declare them"
    if got.ndim < expected.ndim and speaks_of_reducing(problem.source.words):
        return "write the mean or the sum that the words speak of into the formula"
    loose = [name for name in problem.result.indices if name not in {i.name for i in problem.source.indices}]
    if got.ndim == expected.ndim - len(loose) and loose and problem.source.head is not problem.source.term:
        return f"{loose[0]} is neither on the left side nor summed over; sum over it, or make it a parameter"
    return None


@on_one_thread()
def _error(failure: Failure) -> Exception:
    """A guess can confirm the code, but not refute it."""
    error = _disagreement(failure.comparison, failure.stage, failure.mismatch)
    if failure.mismatch.got is not None and (
        doubt := _doubt(failure.comparison.problem, failure.mismatch.got, failure.mismatch.expected)
    ):
        return FormulaError(f"{doubt}\n{error}")
    problem = failure.comparison.problem
    if failure.doubt:
        return FormulaError(f"{failure.doubt}\n{error}")
    if (
        isinstance(failure.mismatch.returned, Exception)
        and problem.source.is_docstring
        and error.kind == "wrong"
    ):
        return FormulaError(
            f"the docstring may leave out a shape or a domain; state it in the notes\n{error}"
        )
    for name, symbol in problem.match.guessed.items():
        if error.kind == "wrong" and symbol == LAST_AXIS:
            return FormulaError(
                f'the code differs from the formula along the last axis; pass pinned={{"{name}": AXIS}}'
            )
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
