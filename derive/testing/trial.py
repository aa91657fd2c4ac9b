"""Trial calls, which find the types that a function takes and the precision that it computes in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from derive.errors import FormulaError
from derive.evaluate.failures import NoValue
from derive.testing.calls import Callee, Convention
from derive.testing.layout import Floats
from derive.testing.libraries import LIBRARIES, NUMPY, Library, as_numbers, dtype_of, in_use, owner_of, plain
from derive.testing.precision import PRECISIONS
from derive.testing.problem import Problem

# Points for each choice of sizes, since some code raises only at some values.
_POINTS = 3
# Two libraries differ by more than rounding at this many times the tolerance.
_MARGIN = 10


class CannotCall(FormulaError):
    """Every trial call raised an exception."""


def adapt(callee: Callee, problem: Problem, arrays: str | None, dtype: str | None) -> None:
    """Sets the callee's convention and the draws' precision. Raises FormulaError if every call fails."""
    if arrays not in (None, *LIBRARIES) or dtype not in (None, *PRECISIONS):
        raise ValueError(f"arrays is one of {', '.join(LIBRARIES)}, and dtype one of {', '.join(PRECISIONS)}")
    callee.output = None
    likely = [LIBRARIES[arrays]] if arrays else callee.libraries() or [NUMPY]
    others = [] if arrays else [library for library in in_use() if library not in likely]
    drawing, failures = problem.drawing, []
    layouts = [*drawing.pool, drawing.equal_sizes(), tuple(options[0] for options in drawing.options)]
    for libraries, sizes in product((likely, others), dict.fromkeys(layouts)):
        for arguments, expected in islice(_examples(problem, sizes), _POINTS):
            for callee.convention in _conventions(libraries, arguments, dtype):
                given, dtypes = callee.given(arguments, problem.match.passed), {callee.convention.dtype}
                with callee.convention.library.watching(dtypes):
                    returned = callee(given)
                if not isinstance(returned, Exception):
                    if (output := _output(returned, expected)) is not None:
                        callee.output, returned = output, returned[output]
                    _settle(callee, problem, returned, dtypes, is_stated=bool(arrays))
                    again = partial(callee, callee.given(arguments, problem.match.passed))
                    callee.is_slow = callee.convention.library.compiles_again(again)
                    return
                failures.append((callee.written(callee.given(arguments, problem.match.passed)), returned))
    if failures:
        call, error = failures[0]
        raise CannotCall(
            f"{callee.name} cannot be called: every trial raised an exception\n"
            f"  got:  {type(error).__name__}: {error}\n"
            f"  call: {call}\n"
            "  hint: declare the shapes that it takes in the formula, or pass arrays=, dtype= or pinned="
        ) from error


def differs_in_torch(callee: Callee, problem: Problem) -> bool:
    """Whether code that names no library means something else on tensors, as `x.var(1)` does."""
    own, drawing = callee.convention, problem.drawing
    for sizes in drawing.pool[:_POINTS] if callee.may_be_for_torch else ():
        for arguments, _ in islice(_examples(problem, sizes), 1):
            first = as_numbers(callee(callee.given(arguments, problem.match.passed)))
            callee.convention = replace(own, library=LIBRARIES["torch"], dtype="float64")
            given = callee.given(arguments, problem.match.passed)
            for value in given.values():
                if owner_of(value) is callee.convention.library and dtype_of(value) in PRECISIONS:
                    value.requires_grad_()  # NumPy's functions refuse such tensors
            second, callee.convention = callee(given), own
            second = None if isinstance(second, Exception | tuple) else as_numbers(second)
            if first is None or second is None:
                continue
            if first.shape != second.shape:
                return True
            margin = drawing.precision.rtol * _MARGIN
            if not np.allclose(first, second, margin, margin * np.nanmax(abs(first), initial=0), True):
                return True
    return False


def has_gradient(callee: Callee, problem: Problem, name: str) -> bool:
    """Whether a gradient should reach a number, or does. None reaches a setting such as ε."""
    if callee.takes_array(name):
        return True
    one = next((p for p in callee.parameters if p.name == name), None)
    is_float = one and (isinstance(one.default, float) or one.annotation in (float, "float"))
    if is_float and not callee.has_own_backward:  # `math.sqrt` would cut off a part of its gradient
        return False
    for arguments, _ in islice(_examples(problem, problem.drawing.pool[0]), _POINTS):
        given = callee.given(arguments, problem.match.passed)
        given[name] = callee.converted(np.asarray(arguments[name], dtype=float))
        if not isinstance(result := callee(given), Exception):
            upstream = np.random.default_rng(0).uniform(1, 2, np.shape(result))
            gradient = callee.backward(given, name, callee.converted(np.asarray(upstream)))
            if not isinstance(gradient, Exception) and np.any(plain(gradient)):
                return True
    return False


def _output(returned: Any, expected: Floats) -> int | None:
    """Of a tuple such as `(weights, state)`, the place of the array that is nearest to the formula's."""
    if not isinstance(returned, tuple):
        return None
    parts = [as_numbers(part) for part in returned]
    fitting = {k: p for k, p in enumerate(parts) if p is not None and p.shape == expected.shape}
    return min(fitting, key=lambda k: np.nansum(abs(fitting[k] - expected)), default=None)


def _examples(problem: Problem, sizes: tuple[int, ...]) -> Iterator[tuple[dict[str, Any], Floats]]:
    for point in problem.drawing.samples([sizes]):
        with suppress(NoValue):
            expected = problem.result.roughly(point)
            yield problem.arguments(point), expected


def _conventions(
    libraries: Sequence[Library], given: dict[str, Any], dtype: str | None
) -> Iterator[Convention]:
    arrays = [value for value in given.values() if isinstance(value, np.ndarray)]
    wholes = ("", "int64", "bool") if any(array.dtype == np.int32 for array in arrays) else ("",)
    for library in libraries:
        has_numbers = library is not NUMPY and any(isinstance(value, float) for value in given.values())
        wrappings = (not arrays, bool(arrays)) if has_numbers else (False,)
        for floats, whole, wraps in product((dtype,) if dtype else library.floats(), wholes, wrappings):
            yield Convention(library, floats, whole, wraps)


def _settle(callee: Callee, problem: Problem, returned: Any, dtypes: set[str], *, is_stated: bool) -> None:
    library = owner_of(returned)
    if library and library.compiles and callee.convention.library is NUMPY and not is_stated:
        # JAX takes NumPy's arrays too, and rounds them.
        callee.convention = replace(callee.convention, library=library, dtype=library.floats()[0])
    found = [PRECISIONS[name] for name in (*dtypes, dtype_of(returned)) if name in PRECISIONS]
    problem.drawing.precision = min(found, key=lambda precision: precision.bits)
    problem.drawing.stored = PRECISIONS[callee.convention.dtype]
    problem.drawing.keeps_to_pool = callee.convention.library.compiles
