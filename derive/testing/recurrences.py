"""A recurrence with a first value, such as a moving average, a return or a recurrent layer.

All its steps are one array, which the evaluators work out again and again until each step has settled.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from derive.checker.notes import Formula
from derive.errors import FormulaError
from derive.reading.definitions import define
from derive.reading.formula import read_term
from derive.reading.resolve import names
from derive.reading.resolve.matching import offset, shifted
from derive.reading.resolve.operations import SETTLED
from derive.reading.scope import OPEN, Declaration, Definition, Scope
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.names import PLACE, Name
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute, subterms
from derive.testing.bodies import all_definitions, places_and_sizes, rewritten
from derive.testing.results import terms_of

_ENTRY, _UNUSED = (b.sym(Name.of(r"\sigma", primes=primes)) for primes in (2, 3))


class _Recurrence(NamedTuple):
    head: Term
    body: Term
    axis: int  # of the steps, among the head's indices
    shift: int  # to the step that it follows from
    start: tuple[Term, ...]  # the indices of the value that is given
    value: Term
    sizes: tuple[Term, ...]  # of the array of all steps

    @property
    def state(self) -> Term:
        return b.sym(self.head.name.but(subscript=(r"\mathrm{steps}",)))

    def starts_at(self, place: Term) -> Term:
        return b.compare(place, "=", self.start[self.axis])

    def given(self, indices: Sequence[Term]) -> Term:
        pairs = enumerate(zip(self.start, indices, strict=True))
        return substitute(self.value, {old: new for k, (old, new) in pairs if k != self.axis})


def unrolled(scope: Scope, formulas: Sequence[Formula], term: Term) -> tuple[Scope, Term]:
    """With every step of each recurrence that runs along a declared array, from either end."""
    equations = [(terms[0], terms[-1]) for one in formulas if len(terms := terms_of([one])) > 1]
    heads = {head for head, _ in equations}
    # A start that is given in passing, as in "it starts at h_0 = 0", is a definition and no formula.
    defined = all_definitions(scope)
    equations += [(one.head, one.body) for one in defined if one.head not in heads]
    scope, equations = _with_given_starts(scope, equations)
    found = [one for head, body in equations if (one := _recurrence(scope, head, body, equations))]
    for one in found:
        term = one.head if term is one.body else term
    for one in found:
        definitions = {name: own for name, own in scope.definitions.items() if name != one.head.name}
        declarations = {**scope.declarations, one.state.name: (Declaration(one.state, one.sizes),)}
        body = b.cases((one.value, one.starts_at(one.head.args[one.axis])), (one.body, b.ONE))
        is_inside = one.start[one.axis] is (b.ONE if one.shift < 0 else one.sizes[one.axis])
        definition = Definition(one.head, body if is_inside else one.body, one.head.args)
        scope = define(replace(scope, definitions=definitions, declarations=declarations), definition)
    for one in found:
        scope, term = rewritten(scope, term, partial(_from_state, one))
    return scope, _with_states(term, found)


def _with_given_starts(
    scope: Scope, equations: list[tuple[Term, Term]]
) -> tuple[Scope, list[tuple[Term, Term]]]:
    """A declared `h_0` is an input, and no longer one of the family that the rule defines."""
    for head, body in list(equations):
        declared = scope.declarations.get(head.name, ())
        if len(declared) == 1 and (first := declared[0].symbol).args == (b.ZERO,):
            given = b.sym(first.name.filled("0"))
            if _recurrence(scope, head, body, [*equations, (first, given)]):
                others = {name: found for name, found in scope.declarations.items() if name != head.name}
                declarations = {**others, given.name: (replace(declared[0], symbol=given),)}
                scope, equations = replace(scope, declarations=declarations), [*equations, (first, given)]
    return scope, equations


def _with_states(term: Term, found: Sequence[_Recurrence]) -> Term:
    """Each state may depend on the others, as in an LSTM."""
    for place, one in enumerate(found):
        is_vector = len(one.sizes) > len(one.head.args)
        indices = [*one.head.args, *[_ENTRY] * is_vector]
        step = _with_states(Term("entry", (one.head, _ENTRY)) if is_vector else one.head, found[:place])
        steps = Term("tabulate", (step, *indices, *[_UNUSED] * (len(indices) < 2)))
        settled = b.call(Name.of(SETTLED, "mathrm", brackets="(#,#,#)"), steps, one.state, b.num(one.axis))
        term = Term("at", (term, one.state, settled))
    return term


def _from_state(one: _Recurrence, part: Term) -> Term:
    if part.op != "sym" or part.name != one.head.name or offset(part.args[one.axis])[1] != one.shift:
        return part
    earlier = b.sym(names.with_subscript(one.state.name, len(part.args)), *part.args)
    return b.cases((one.given(part.args), one.starts_at(part.args[one.axis])), (earlier, b.ONE))


def _recurrence(
    scope: Scope, head: Term, body: Term, equations: Sequence[tuple[Term, Term]]
) -> _Recurrence | None:
    if head.op != "sym" or not head.args or any(index.op != "sym" or index.args for index in head.args):
        return None
    parts = _reached(scope, body)
    own = [part for part in parts if part.op == "sym" and part.name == head.name]
    moves = {(k, *offset(place)) for part in own for k, place in enumerate(part.args) if offset(place)[1]}
    if len(moves) != 1:
        return None
    ((axis, time, shift),) = moves
    starts = [(_indices_of(other, head), value) for other, value in equations]
    starts = [(at, value) for at, value in starts if at and time.name not in free_names(at[axis])]
    sizes = [_length(scope, index, parts) for index in head.args]
    if time is not head.args[axis] or abs(shift) != 1 or len(starts) != 1 or sizes[axis] is OPEN:
        return None
    start, value = starts[0]
    if shift > 0:  # the start tells the length, where the data have one entry more
        sizes[axis] = offset(start[axis])[0]
    if start[axis] not in ((b.ZERO, b.ONE) if shift < 0 else (sizes[axis], shifted(sizes[axis], 1))):
        return None
    symbols = [part for part in parts if part.op == "sym" and part not in head.args]
    unwritten = max((_rank(scope, part) - len(part.args) for part in symbols if part.args), default=0)
    if unwritten > 1 or (sizes[axis].name == "B" and time.name == "t"):
        raise FormulaError(f"write the index of the batch in the recurrence for {plain(head)}")
    is_vector = any(_rank(scope, part) > len(part.args) for part in symbols)
    return _Recurrence(head, body, axis, int(shift), start, value, (*sizes, *[OPEN] * is_vector))


def _reached(scope: Scope, body: Term) -> list[Term]:
    """The parts of the body, and of the definitions that it leads to."""
    parts = list(subterms(body))
    for part in parts:
        stated = scope.definitions.get(part.name, ()) if part.op in ("sym", "call") else ()
        parts += [new for new in subterms(*(one.body for one in stated)) if new not in parts]
    return parts


def _rank(scope: Scope, symbol: Term) -> int:
    if symbol.name in scope.declarations:
        return len(symbol.args) + len(names.declared_sizes(scope, symbol.name))
    return len(names.declared_sizes(scope, names.family(symbol.name)))


def _length(scope: Scope, index: Term, parts: Sequence[Term]) -> Term:
    """That of the shortest axis that the index runs along."""
    lengths = [size for place, size in places_and_sizes(scope, parts) if place is index]
    return min(lengths, key=lambda size: offset(size)[1], default=OPEN)


def _indices_of(symbol: Term, head: Term) -> tuple[Term, ...]:
    """Those of `h_0`, or of `h_{T+1}`, which has a label where nothing is summed to T."""
    is_kin = symbol.op == "sym" and symbol.name.but(subscript=()) == head.name.but(subscript=())
    if symbol.name == head.name:
        return symbol.args
    with suppress(Unread):
        if is_kin and len(symbol.name.subscript) == len(head.args):
            own, items = iter(symbol.args), symbol.name.subscript
            return tuple(next(own) if k == PLACE else shifted(read_term(k)) for k in items)
    return ()
