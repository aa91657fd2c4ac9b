"""Functions that are written as wholes: `‖U - V‖_∞`, and `(T V)(s)` for an operator T."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.reading.scope import Definition, Scope
from derive.reading.written.applications import OPERATED, operated
from derive.terms import build as b
from derive.terms.names import PLACE
from derive.terms.term import Term
from derive.terms.walk import free_symbols, fresh, rewrite

_ARGUMENTS = {"V": "s", "U": "s", "J": "s", "Q": "sa"}  # of value functions, by custom


def is_operated(term: Term) -> bool:
    return term.op == "call" and OPERATED in term.name


def _at(function: Term, arguments: Sequence[Term]) -> Term:
    name = function.name.but(brackets=f"({','.join(PLACE * len(arguments))})")
    return b.call(name, *function.args, *arguments)


def instances(found: Definition, functions: Sequence[Term]) -> Iterator[Definition]:
    """An operator's definition for each function that it is applied to."""
    own = found.head.args[0]
    parameters = tuple(parameter for parameter in found.parameters if parameter is not own)
    for function in functions:

        def renamed(part: Term, function: Term = function) -> Term:
            count = part.name.indices
            if part.op == "call" and b.sym(part.name.head, *part.args[:count]) is own:
                return _at(function, part.args[count:])
            return function if part is own else part

        yield replace(
            found,
            head=found.head.with_args((function, *found.head.args[1:])),
            body=rewrite(found.body, renamed),
            parameters=parameters,
        )


def pointwise(scope: Scope, whole: Term, calls: Sequence[Term]) -> tuple[Term, list[Term]] | None:
    """A sum of functions at any arguments, and those arguments. None if it may be made of vectors."""
    functions = [
        s
        for s in free_symbols(whole)
        if s.name.letter in _ARGUMENTS or any(c.name.head == s.name for c in calls)
    ]
    if not functions or any(d.sizes for s in functions for d in scope.declarations.get(s.name, ())):
        return None
    example = next((call for call in calls if call.name.head in [s.name for s in functions]), None)
    count = len(example.args) - example.name.indices if example else len(_ARGUMENTS[functions[0].name.letter])
    arguments = [fresh(letter, whole) for letter in "sabc"[:count]]

    def value(term: Term) -> Term | None:
        if term in functions:
            return _at(term, arguments)
        if term.op == "mul" and len(term.args) == 2 and term.args[1] in functions:
            name = operated(term.args[0], count)
            if name in scope.definitions or term.args[0].name.letter == "T":
                return b.call(name, term.args[1], *arguments)
        parts = [found for arg in term.args if (found := value(arg))]
        return (
            term.with_args(tuple(parts))
            if term.op in ("add", "neg") and len(parts) == len(term.args)
            else None
        )

    body = value(whole)
    return (body, arguments) if body else None
