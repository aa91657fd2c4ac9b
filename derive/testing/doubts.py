"""Why a failure may be the reading's and not the code's. A guess can confirm code, but not refute it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derive.notation import syntax as s
from derive.notation.trees import factors_of
from derive.reading.prose import cues
from derive.reading.resolve.names import family
from derive.terms.walk import free_names, subterms, unnamed
from derive.testing.comparison import Comparison, Mismatch
from derive.testing.drawing import Stage
from derive.testing.layout import Floats, name_of
from derive.testing.libraries import as_numbers
from derive.testing.matching import LAST_AXIS
from derive.testing.passage import Passage
from derive.testing.problem import Problem
from derive.testing.readings import Failure
from derive.testing.reductions import says_how_to_reduce

_COUNTS = ("k", "m", "n")


def doubts(failure: Failure) -> Iterator[str]:
    """The likeliest first."""
    problem, mismatch = failure.comparison.problem, failure.mismatch
    if mismatch.got is not None:
        yield from _of_shapes(problem, mismatch.got, mismatch.expected)
    if failure.doubt:
        yield failure.doubt
    if failure.stage is Stage.EXTREME:
        return
    if problem.source.is_docstring:
        yield from _of_docstring(failure.comparison, mismatch)
    for name, symbol in problem.match.guessed.items():
        if symbol == LAST_AXIS:
            yield f'the code differs from the formula along the last axis; pass pinned={{"{name}": AXIS}}'
        else:
            yield (
                f"the parameter {name!r} matches no symbol, and the code differs from the formula if it is"
                f' {symbol}. If it is, pass names={{"{name}": "{symbol}"}}'
            )
    if _has_loose_logarithm(problem.source.passage):
        yield "a factor follows the logarithm of a fraction; bracket what the logarithm is of"


def _of_shapes(problem: Problem, got: Floats, expected: Floats) -> Iterator[str]:
    source = problem.source
    if got.shape != expected.shape and problem.layout.keeps_lengths:
        yield "declare the shape of the result, which its indices leave open"
    is_reduced = says_how_to_reduce(source.words) or cues.has("code.reduced", source.words)
    if got.ndim < expected.ndim and is_reduced:
        yield "write the mean or the sum that the words speak of into the formula"
    loose = [name for name in problem.result.indices if name not in {i.name for i in source.indices}]
    if got.ndim == expected.ndim - len(loose) and loose and source.head is not source.term:
        yield f"{loose[0]} is neither on the left side nor summed over; sum over it, or make it a parameter"


def _of_docstring(comparison: Comparison, mismatch: Mismatch) -> Iterator[str]:
    """It was written for readers, who fill in more than a test may."""
    problem, scope = comparison.problem, comparison.problem.source.scope
    words = problem.source.words
    inputs = [problem.variables[symbol] for symbol in problem.match.direct.values()]
    undeclared = [one for one in inputs if family(one.symbol.name) not in scope.declarations]
    head, term = problem.source.head, problem.source.term
    arguments = {p.name for p in comparison.callee.parameters} - {"out"}  # where the result is written
    is_argument = head.op == "sym" and name_of(head) in arguments
    is_trivial = not free_names(term) or unnamed(problem.result.term).op == "sym"
    if is_trivial or (is_argument and head not in subterms(term)):
        yield "the docstring's formula may not be that of the result; state it in the notes"
    is_nan = mismatch.got is not None and np.isnan(mismatch.got).any()
    if isinstance(mismatch.returned, Exception) or (is_nan and cues.has("code.nan", words)):
        yield "the docstring may leave out a shape or a domain; state it in the notes"
    elif not mismatch.fits and (undeclared or problem.match.resolved.guessed):
        yield "the docstring leaves the shapes open; declare them"
    for one in undeclared:
        if one.name in _COUNTS and not one.domain.whole:
            yield f"say whether {one.name} is a whole number"
    if mismatch.got is not None and not problem.by and cues.has("code.random", words):
        again = as_numbers(comparison.callee(comparison.given(mismatch.arguments)))
        if again is not None and not np.array_equal(again.ravel(), mismatch.got.ravel(), equal_nan=True):
            yield "the function is random, as its docstring says; test it in a mode where it is not"


def _has_loose_logarithm(passage: Passage) -> bool:
    r"""As `\log \frac{a}{b} y_i` has, where y may be inside it or not."""
    for items in map(factors_of, passage.nodes):
        for start in range(len(items)):
            match items[start:]:
                case s.Word(text="log" | "ln"), s.Command(name="frac"), s.Scripted(base=s.Name()), *_:
                    return True
    return False
