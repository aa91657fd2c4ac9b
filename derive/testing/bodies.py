"""The definitions of a scope, walked and rewritten together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from derive.reading.resolve.names import declared_sizes, family
from derive.reading.scope import Definition, Scope
from derive.terms.term import Term
from derive.terms.walk import rewrite


def rewritten(scope: Scope, term: Term, rule: Callable[[Term], Term]) -> tuple[Scope, Term]:
    return with_bodies(scope, lambda one: rewrite(one.body, rule)), rewrite(term, rule)


def with_bodies(scope: Scope, body_of: Callable[[Definition], Term]) -> Scope:
    items = scope.definitions.items()
    return replace(
        scope, definitions={k: tuple(replace(d, body=body_of(d)) for d in own) for k, own in items}
    )


def all_definitions(scope: Scope) -> list[Definition]:
    return [one for found in scope.definitions.values() for one in found]


def places_and_sizes(scope: Scope, parts: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """Each place of an entry of a declared array, with the size of its axis."""
    for entry in (part for part in parts if part.op == "sym" and part.name not in scope.declarations):
        yield from zip(entry.args, declared_sizes(scope, family(entry.name)), strict=False)
