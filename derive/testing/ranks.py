"""The numbers of axes that a function takes, for the symbols that the text gives no shape."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from derive.reading.scope import OPEN, Declaration
from derive.terms import build as b
from derive.testing.calls import Callee, Convention
from derive.testing.libraries import NUMPY
from derive.testing.problem import Problem
from derive.testing.source import Source

MAX_RANK, MAX_SYMBOLS, MAX_READINGS = 3, 4, 4
_LENGTH = 2  # of every axis in a trial call


def with_ranks(source: Source, problem: Problem, callee: Callee, *, least: int = 1) -> Iterator[Source]:
    """A reading for each choice with which a call succeeds, the fewest axes first, from `least` on."""
    scope, required = source.scope, set(callee.required)
    variables = {name: problem.variables[symbol] for name, symbol in problem.match.direct.items()}
    loose = {
        name: one.symbol
        for name, one in variables.items()
        if name in required and not (one.ends or one.domain.whole or one.symbol.args)
        if one.symbol.name not in scope.declarations
    }
    if not 0 < len(loose) <= MAX_SYMBOLS or required - {*variables, *problem.match.passed}:
        return
    library = (callee.libraries() or [NUMPY])[0]
    others = {name: one for name, one in variables.items() if name in required and name not in loose}

    def is_callable(ranks: tuple[int, ...]) -> bool:
        own = dict(zip(loose, ranks, strict=True)) | {
            name: len(one.ends) + len(one.symbol.shape) - one.is_flat for name, one in others.items()
        }
        arguments = {name: np.full((_LENGTH,) * rank, 0.5) for name, rank in own.items()}
        callee.convention, callee.output = Convention(library, library.floats()[0]), None
        return not isinstance(callee(callee.given(arguments, problem.match.passed)), Exception)

    every = product(range(MAX_RANK + 1), repeat=len(loose))
    choices = sorted((ranks for ranks in every if max(ranks) >= least), key=sum)
    for ranks in islice(filter(is_callable, choices), MAX_READINGS):
        pairs = zip(loose.values(), ranks, strict=True)
        declared = {str(s.name): (Declaration(b.sym(s.name), (OPEN,) * rank),) for s, rank in pairs}
        yield replace(source, scope=replace(scope, declarations={**scope.declarations, **declared}))
