"""How code holds indexed symbols: `x_i` as a row of `X`, `y^{(i)}` in `y`, and vectors that start at 0."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from derive.reading.definitions import define
from derive.reading.scope import ALL, Definition, Scope
from derive.terms import build as b
from derive.terms.names import python_name
from derive.terms.term import Term
from derive.terms.walk import subterms
from derive.testing.sources import Source

_INDEX = b.sym("i")


def with_arrays(source: Source, taken: Collection[str]) -> Source:
    """`taken` are the Python names that the function is given."""
    scope = source.scope
    parts = list(subterms(*source.mentions, *(found[0].body for found in scope.definitions.values())))
    from_zero = [part.args[1] for part in parts if part.op in ("sum", "prod") and part.args[2] is b.ZERO]
    for symbol in parts:
        if symbol.op != "sym" or len(symbol.args) != 1 or symbol.name in scope.definitions:
            continue
        vector = symbol.name.removesuffix("_{#}")
        if symbol.args[0] in from_zero and _rank(scope, vector) == 1:
            # As a family, it takes its range from the sum.
            scope = replace(scope, declarations={k: v for k, v in scope.declarations.items() if k != vector})
        elif sample := _sample(scope, symbol.name, taken):
            scope = define(scope, Definition(b.sym(symbol.name, _INDEX), sample, (_INDEX,)))
    return replace(source, scope=scope)


def _sample(scope: Scope, family: str, taken: Collection[str]) -> Term | None:
    whole = family.removesuffix("^{(#)}")
    if whole != family and _rank(scope, whole) == 1 and python_name(whole).upper() not in taken:
        return b.entry(b.sym(whole), _INDEX)
    stem = python_name(family)
    matrix, direction = scope.rows.get(family, (b.sym(stem.upper()), "row"))
    if _rank(scope, matrix.name) != 2 or python_name(matrix.name) not in taken or stem in taken:
        return None
    if direction == "row":
        return Term("transpose", (b.entry(matrix, _INDEX, ALL),))
    return b.entry(matrix, ALL, _INDEX)


def _rank(scope: Scope, name: str) -> int:
    declared = scope.declarations.get(name)
    return len(declared[0].sizes) if declared else 0
