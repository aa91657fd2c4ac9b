"""The definitions that the authors of array code give only in words, or take for granted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from derive.checker.notes import Formula
from derive.reading.definitions import define, forget, is_closed
from derive.reading.resolve.names import declared_sizes, family, with_subscript
from derive.reading.scope import Definition, Scope
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import substitute, subterms
from derive.testing.bodies import all_definitions, rewritten
from derive.testing.meanings import statistic_of
from derive.testing.passage import Passage
from derive.testing.prose import described_statistics, normalised
from derive.testing.results import terms_of

_UNUSED = b.sym(Name.of(r"\sigma", primes=3))


def with_described(scope: Scope, passage: Passage) -> Scope:
    """With the μ of "where μ is the mean of x", and the equation of "each row of p sums to 1"."""
    for head, statistic, array in described_statistics(passage):
        if not any(one.head is head for one in all_definitions(scope)):
            scope = define(scope, Definition(head, statistic_of(statistic, array)))
    for array, axis in normalised(passage):
        sizes = declared_sizes(scope, array.name)
        if len(sizes) > 1 and array.name not in scope.properties:
            indices = [b.sym(Name.of(r"\kappa", primes=k + 1)) for k in range(len(sizes))]
            entry = b.sym(with_subscript(array.name, len(sizes)), *indices)
            total = b.compare(b.over("sum", entry, indices[axis], b.ONE, sizes[axis]), "=", b.ONE)
            scope = replace(scope, conditions=(*scope.conditions, total))
    return scope


def with_listed_values(scope: Scope) -> Scope:
    """`(a, b) = (2, 3)` gives each its value."""
    for condition in scope.conditions:
        if condition.op != "eq" or {side.op for side in condition.args} != {"matrix"}:
            continue
        heads, values = ([one for row in b.rows_of(side) for one in row] for side in condition.args)
        if len(heads) == len(values) and all(h.op == "sym" for h in heads) and all(map(is_closed, values)):
            scope = replace(scope, conditions=tuple(c for c in scope.conditions if c is not condition))
            scope = reduce(define, map(Definition, heads, values), scope)
    return scope


def with_deviations(scope: Scope, term: Term) -> Scope:
    """A σ that is used where only σ² is defined is its positive root."""
    known = all_definitions(scope)
    parts = subterms(term, *(one.body for one in known))
    used = {arg.name for part in parts if part.op != "pow" for arg in part.args if arg.op == "sym"}
    for one in known:
        root = one.head.args[0] if one.head.op == "pow" and one.head.args[1] is b.TWO else b.ZERO
        if root.name in used and root.name.letter == r"\sigma" and all(root is not d.head for d in known):
            scope = define(scope, replace(one, head=root, body=b.apply("sqrt", one.body)))
    return scope


def with_diagonals(scope: Scope, term: Term) -> tuple[Scope, Term]:
    """A matrix that only `D_{ii}` defines is diagonal, and a power of it is that of those entries."""
    diagonals = {
        b.sym(family(one.head.name)): Term("tabulate", (one.body, one.head.args[0], _UNUSED))
        for one in all_definitions(scope)
        if one.head.op == "sym" and one.head.args == one.parameters[:1] * 2 != ()
        if len(scope.definitions[one.head.name]) == 1 and family(one.head.name) not in scope.definitions
    }

    def spelt_out(part: Term) -> Term:
        base = part.args[0] if part.op == "pow" else part
        if base.op == "diag" and part.op == "pow" and base.args[0] in diagonals.values():
            return Term("diag", (part.with_args((base.args[0], part.args[1])),))
        return Term("diag", (diagonals[part],)) if part in diagonals else part

    return rewritten(scope, term, spelt_out) if diagonals else (scope, term)


def after_updates(scope: Scope, earlier: Sequence[Formula], term: Term) -> tuple[Scope, Term]:
    """After `v ← μ v + g`, later lines mean the new `v`."""
    values: dict[Term, Term] = {}
    for head, *_, body in (terms for one in earlier if len(terms := terms_of([one])) > 1):
        if head.op == "sym" and (head in subterms(body) or not values.keys().isdisjoint(subterms(body))):
            values[head] = substitute(body, values)
    updated = [one for head in values for one in scope.definitions.get(head.name, ()) if one.head is head]
    return forget(scope, updated), substitute(term, values)
