"""Cases, and functions that are defined by cases, on vectors and matrices."""

from __future__ import annotations

from abc import ABC, abstractmethod

from derive.reading.resolve import names
from derive.reading.resolve.arithmetic import Arithmetic
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.record import Refusal
from derive.reading.resolve.shorthand import each_entry, entry_places, is_vector, table_of
from derive.reading.scope import Definition
from derive.terms import build
from derive.terms.term import Term
from derive.terms.walk import contains

_ORDERS = ("lt", "le", "gt", "ge")


class Branching(Arithmetic, ABC):
    @abstractmethod
    def typed(self, term: Term) -> Term:
        """The term with its shapes."""

    def _cases(self, term: Term, args: list[Term]) -> Term:
        values = self.sides(args[::2], any_scalar=True)
        array = next((value for value in values if value.shape), None)
        if not any(map(_array_tests, args[1::2])):
            args[::2] = [build.filled(v, array.shape) if array and not v.shape else v for v in values]
            return Term(term.op, tuple(args), term.name, args[0].shape)
        # `x = 0`, `A > 0` and a number chosen by `x ≥ 0` speak of the whole, so they are not read by entries.
        tests = [test for condition in args[1::2] for test in _array_tests(condition)]
        if not (array and is_vector(array) and all(test.op in _ORDERS for test in tests)):
            raise Refusal("unsupported", "cases are told apart by a vector or a matrix")
        self.sides([array, *(side for test in tests for side in test.args)], any_scalar=True)
        self.symbols.weak.add("cases")
        args[::2] = values
        return table_of(Term(term.op, tuple(map(_for_one_entry, args)), term.name), array)

    def _applied_to_each(self, applied: Term) -> Term | None:
        """`f(x)` for a vector or a matrix `x`, if `f` is defined on numbers, by cases or with bars."""
        call, expansion = applied.args[0], self.symbols.expansion
        definitions = self.record.definitions(call.name)
        if not definitions or not self._takes_numbers(definitions[0]) or expansion([call])[0] is not applied:
            return None
        arguments = [self.typed(argument) for argument in expansion(call.args)]
        arrays = self.sides([argument for argument in arguments if argument.shape])
        if not arrays:
            return None
        self.symbols.weak.add("cases")
        entries = [
            Term("entry", (written, *entry_places(typed))) if typed.shape else written
            for written, typed in zip(call.args, arguments, strict=True)
        ]
        body = self.typed(expansion([call.with_args(tuple(entries))])[0].args[1])
        return None if body.shape else table_of(body, arrays[0])

    def _takes_numbers(self, definition: Definition) -> bool:
        own = {parameter.name for parameter in definition.parameters}
        # Bars around what may be a vector are a norm.
        is_number = all(p.name == "t" or self.record.declaration(p) for p in definition.parameters)
        return (
            (contains(definition.body, "cases") or (is_number and contains(definition.body, "abs")))
            and not self.symbols.expansion.has_arrays(definition.body)
            and not any(names.parent(part.name) in own for part in parts_of(definition.body))
        )


def _array_tests(condition: Term) -> list[Term]:
    """The comparisons of vectors or matrices in a condition."""
    if condition.op in ("and", "or", "not"):
        return [test for part in condition.args for test in _array_tests(part)]
    return [condition] if condition.op in build.CONDITIONS and any(p.shape for p in condition.args) else []


def _for_one_entry(term: Term) -> Term:
    if term.op in build.CONDITIONS:
        return Term(term.op, tuple(map(_for_one_entry, term.args)), term.name)
    return each_entry(term)
