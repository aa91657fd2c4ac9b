"""A linear recurrence with a first value, such as a moving average or a return, written as a sum."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.checker.notes import Formula
from derive.reading.definitions import define
from derive.reading.formula import read_term
from derive.reading.resolve import names
from derive.reading.resolve.matching import offset, shifted
from derive.reading.scope import Definition, Scope
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms
from derive.testing.results import terms_of

_STEP, _LATER = (b.sym(Name.of(r"\sigma", primes=primes)) for primes in (2, 3))


def unrolled(scope: Scope, formulas: Sequence[Formula], term: Term) -> tuple[Scope, Term]:
    """With a sum for each `h_t = a_t h_{t-1} + b_t`, or the like from the end, along a declared array."""
    equations = [(terms[0], terms[-1]) for one in formulas if len(terms := terms_of([one])) > 1]
    for head, body in equations:
        own = [part for part in subterms(body) if part.op == "sym" and part.name == head.name]
        if head.op != "sym" or not head.args or len(own) != 1 or own[0].args[:-1] != head.args[:-1]:
            continue
        time, (base, shift) = head.args[-1], offset(own[0].args[-1])
        steps = ((_step_of(other, head), value) for other, value in equations)
        starts = [(step, value) for step, value in steps if step and time.name not in free_names(step)]
        parts = _affine(body, own[0]) if base is time and abs(shift) == 1 and len(starts) == 1 else None
        if parts and _runs_along_an_array(scope, time) and not _has_matrix(scope, parts[0]):
            (first, value), is_forward = starts[0], shift < 0
            closed = _summed(*parts, time, first, value, is_forward=is_forward)
            others = {name: found for name, found in scope.definitions.items() if name != head.name}
            scope = define(replace(scope, definitions=others), Definition(head, closed, head.args))
            term = closed if term is body else term
    return scope, term


def _step_of(symbol: Term, head: Term) -> Term | None:
    """The 0 of `h_0`, or the `T + 1` of `h_{T+1}`, which is a label where nothing is summed to T."""
    if symbol.op != "sym" or symbol.name.but(subscript=()) != head.name.but(subscript=()):
        return None
    if symbol.name == head.name:
        return symbol.args[-1]
    with suppress(Unread):
        if len(symbol.name.subscript) == len(head.args):
            return read_term(symbol.name.subscript[-1])
    return None


def _summed(factor: Term, added: Term, time: Term, start: Term, value: Term, *, is_forward: bool) -> Term:
    def since(step: Term) -> Term:
        low, high = (shifted(step, 1), time) if is_forward else (time, shifted(step, -1))
        if time.name not in free_names(factor):
            return b.power(factor, b.sub(time, step) if is_forward else b.sub(step, time))
        return b.over("prod", substitute(factor, {time: _LATER}), _LATER, low, high)

    low, high = (shifted(start, 1), time) if is_forward else (time, shifted(start, -1))
    total = b.over("sum", b.mul(since(_STEP), substitute(added, {time: _STEP})), _STEP, low, high)
    return total if value is b.ZERO else b.add(b.mul(since(start), value), total)


def _affine(term: Term, x: Term) -> tuple[Term, Term] | None:
    """The a and b of `a x + b`, where x stands once."""
    if term is x:
        return b.ONE, b.ZERO
    places = [place for place, arg in enumerate(term.args) if x in subterms(arg)]
    is_linear = term.op in ("add", "neg", "mul") or (term.op == "div" and places == [0])
    if not is_linear or len(places) != 1 or not (inner := _affine(term.args[places[0]], x)):
        return None
    factor, added = (
        term.with_args((*term.args[: places[0]], part, *term.args[places[0] + 1 :])) for part in inner
    )
    if term.op == "add":
        return inner[0], added
    return factor, b.ZERO if inner[1] is b.ZERO else added


def _runs_along_an_array(scope: Scope, time: Term) -> bool:
    bodies = (one.body for found in scope.definitions.values() for one in found)
    entries = (part for part in subterms(*bodies) if part.op == "sym" and time in part.args)
    return any(names.family(entry.name) in scope.declarations for entry in entries)


def _has_matrix(scope: Scope, factor: Term) -> bool:
    declared = (scope.declarations.get(symbol.name, ()) for symbol in free_symbols(factor))
    return any(len(found[0].sizes) > 1 for found in declared if found)
