"""One array that two formulas fill between them, as `y_{2i}` and `y_{2i+1}` or `y_i` and `y_{i+d/2}` do."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive.checker.notes import Formula
from derive.notation import syntax as s
from derive.notation.trees import listed
from derive.reading.resolve import names
from derive.reading.resolve.matching import offset, shifted
from derive.reading.scope import Scope
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute, subterms
from derive.testing.bodies import all_definitions
from derive.testing.results import terms_of

PLACE = b.sym(Name.of(r"\kappa", primes=1))


class _Part(NamedTuple):
    array: Term
    leading: tuple[Term, ...]
    last: Term
    body: Term


def interleaved(scope: Scope, result: Formula, others: Sequence[Formula]) -> tuple[Scope, Term, Term] | None:
    """The scope, an entry of the whole array, and its value."""
    second = _part(result)
    parts = filter(None, (_part(other) for other in others if second))
    first = next((p for p in parts if second and p[:2] == second[:2] and p.last != second.last), None)
    if not first or not second:
        return None
    (doubled, one), (again, other) = offset(first.last), offset(second.last)
    later = second.last
    is_doubled = doubled is again and doubled.op == "mul" and doubled.args[:-1] == (b.TWO,)
    if is_doubled and {one, other} in ({0, 1}, {0, -1}):
        index, start = doubled.args[-1], int(-1 in (one, other))
        odd, even = (first, second) if one else (second, first)
        half = b.apply("ceil" if start else "floor", b.div(PLACE, b.TWO))
        test = b.compare(b.mul(b.TWO, half), "=", PLACE)
        of_even, of_odd = (substitute(part.body, {index: half}) for part in (even, odd))
        value = b.cases((of_even, test), (of_odd, b.ONE))
    elif later.op == "add" and later.args[:-1] == (first.last,) and free_names(later.args[1]):
        index, gap = later.args
        start = _start(scope, index, first.body)
        low = substitute(first.body, {index: PLACE})
        high = substitute(second.body, {index: b.sub(PLACE, gap)})
        value = b.cases((low, b.compare(PLACE, "≤" if start else "<", gap)), (high, b.ONE))
    else:
        return None
    if (length := _length(scope, first, index)) is None:
        return None
    ranges = {name: ends for name, ends in scope.ranges.items() if name != index.name}
    ranges[PLACE.name] = (b.num(start), shifted(length, start - 1))
    conditions = [c for c in scope.conditions if index.name not in free_names(c)]
    is_even = b.compare(b.mul(b.TWO, b.apply("floor", b.div(length, b.TWO))), "=", length)
    head = b.sym(names.with_subscript(first.array.name, len(first.leading) + 1), *first.leading, PLACE)
    return replace(scope, ranges=ranges, conditions=(*conditions, is_even)), head, value


def _part(formula: Formula) -> _Part | None:
    left, terms = formula.sides[0], terms_of([formula])
    places = listed(left.node.sub) if left and isinstance(left.node, s.Scripted) else ()
    if left and places and terms[1:] and terms[0].op == "sym":
        with suppress(Unread):  # the symbol itself may have taken some places for labels
            *leading, last = map(left.reader.term, places)
            if all(index.op == "sym" and not index.args for index in leading):
                return _Part(b.sym(terms[0].name.but(subscript=())), tuple(leading), last, terms[-1])
    return None


def _start(scope: Scope, index: Term, body: Term) -> int:
    """With no range, a frequency such as `10000^{-2i/d}` counts from 0, and one with `i - 1` from 1."""
    if index.name in scope.ranges:
        return int(scope.ranges[index.name][0] is not b.ZERO)
    parts = subterms(body, *(one.body for one in all_definitions(scope)))
    return int(not any(part.op in ("mul", "div") and index in part.args for part in parts))


def _length(scope: Scope, part: _Part, index: Term) -> Term | None:
    """That of the array's last axis, or else of the last axis of an array that the index runs along."""
    entries = (p for p in subterms(part.body) if p.op == "sym" and p.args)
    used = [entry for entry in entries if index.name in free_names(entry.args[-1])]
    arrays = [part.array.name, *(names.family(p.name) for p in sorted(used, key=lambda p: -len(p.args)))]
    declared = (scope.declarations[name][0].sizes for name in arrays if name in scope.declarations)
    return next((sizes[-1] for sizes in declared if sizes), None)
