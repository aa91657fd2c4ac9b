"""`assert_agrees` and `inputs`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue
from derive.testing.calls import Callee
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.counting import counted_as_said
from derive.testing.disagreement import Disagreement, Kind
from derive.testing.doubts import doubts
from derive.testing.drawing import Recipe, Stage
from derive.testing.hints import hint
from derive.testing.libraries import on_one_thread
from derive.testing.loading import from_docstrings, source_of
from derive.testing.options import check_mappings, check_tolerances
from derive.testing.problem import Problem
from derive.testing.readings import Failure, Test, outcome
from derive.testing.search import fresh_seed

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
    check_tolerances(rtol, atol)
    check_mappings(pinned, names)
    callee = Callee(function)
    settings = {**callee.settings, **(pinned or {})}
    source = from_docstrings(callee.docstrings, label, settings) if notes is None else source_of(notes, label)
    stages = list(Stage)[: None if stability else -1]
    test = Test(callee, names or {}, pinned or {}, stages, rtol, atol, backward, arrays, dtype, fresh_seed())
    if failure := outcome(test, source):
        cause = failure.mismatch.returned
        raise _error(failure) from cause if isinstance(cause, Exception) else None


@on_one_thread()
def _error(failure: Failure) -> Exception:
    error = _disagreement(failure.comparison, failure.stage, failure.mismatch)
    doubt = next(doubts(failure), None)
    return FormulaError(f"{doubt}\n{error}") if doubt else error


def inputs(
    notes: object, *, label: str | None = None, extreme: bool = False, pinned: Mapping[str, Any] | None = None
) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments that meet the declarations, and at which the formula is defined."""
    check_mappings(pinned)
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
    if (source := comparison.problem.source).rivals:
        lines.append(f"  formula:  {source.written}, the last of several for that name")
    if clue := hint(comparison, stage, mismatch) if kind == "wrong" else _instability(mismatch):
        lines.append(f"  hint:     {clue}")
    return Disagreement("\n".join(lines), kind, comparison.given(mismatch.arguments), returned, expected[()])


def _shown(array: Any) -> str:
    return str(array.tolist())


def _instability(mismatch: Mismatch) -> str:
    if mismatch.got is None or not np.isfinite(mismatch.got).all():
        return "look for an overflow, 0/0 or log 0 on the way; or narrow the domain, or pass stability=False"
    return "look for cancellation, clipping or an epsilon; or narrow the domain, or pass stability=False"
