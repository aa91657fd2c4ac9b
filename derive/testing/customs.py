"""What the authors of array code leave unsaid: well-known functions, updates in place, and padding."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from derive.checker.notes import Formula
from derive.notation.arrays import CLOSED, HALF_OPEN, RANKED
from derive.reading.definitions import define, forget, is_closed
from derive.reading.prose import cues
from derive.reading.resolve.batches import MODULO
from derive.reading.resolve.matching import offset, rewrite_values, shifted
from derive.reading.resolve.names import declared_sizes, family, with_subscript
from derive.reading.resolve.operations import SLICED, SLICED_LAST
from derive.reading.resolve.symbols import class_counts
from derive.reading.scope import ALL, OPEN, Declaration, Definition, Scope
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.identifiers import python_name
from derive.terms.names import PLACE, Name
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_symbols, rewrite, substitute, subterms
from derive.testing.meanings import meaning_of, norm_layer, statistic_of, total_of
from derive.testing.passage import Passage
from derive.testing.prose import described_statistics, normalised
from derive.testing.results import terms_of

_ORDER = re.compile(r"_\{([pq])\}")  # of a norm
_UNUSED = b.sym(Name.of(r"\sigma", primes=3))


def with_known_functions(scope: Scope, term: Term, words: str) -> tuple[Scope, Term]:
    """Those that the text does not define. A sum with no index is of all entries."""
    counts, is_padded = class_counts(scope), cues.has("code.zero-padded", words)
    stated, is_cross = all_definitions(scope), cues.has("code.cross-product", words)
    parts = subterms(term, *(one.body for one in stated))
    others = {*(k for one in stated for k in one.head.args), *(k for part in parts for k in bound_by(part))}

    sliced: dict[str, tuple[Declaration, ...]] = {}  # what is sliced is an array

    def spelt_out(part: Term) -> Term:
        if part.op == "sum" and part.args[2] is b.ONE and part.args[3] in counts:
            body, index, _, count = part.args  # it is over all classes, though they are numbered from 0
            is_number = any(index in p.args for p in subterms(body) if p.op in ("add", "mul", "div", "pow"))
            return part if is_number else part.with_args((body, index, b.ZERO, shifted(count, -1)))
        if part.op == "sum" and part.args[1] is OPEN and not any(s.args for s in free_symbols(part)):
            return total_of(part.args[0])
        if part.op == "sum":
            return _with_pairs(part if is_padded else _within_array(scope, part), others)
        if part.op == "mul" and part.name == "×" and len(part.args) == 2 and is_cross:
            return b.call(Name.of("cross", "mathrm", brackets="(#,#)"), *part.args)
        if part.op == "mul":
            return _guarded(part)
        if part.op == "sym" and (found := _looked_up(part)).op == "call" and not found.args[0].args:
            sliced[found.args[0].name] = (Declaration(found.args[0], (OPEN,) * len(found.args[1:])),)
        if part.op == "sym":
            return found
        if part.op == "cases":
            return _without_overlap(part)
        if part.op != "call" or part.name in scope.definitions:
            return part
        *indices, last = part.args
        if 0 < len(indices) == part.name.head.indices == len(declared_sizes(scope, family(part.name.head))):
            return b.mul(b.sym(part.name.head, *indices), last)  # an entry before a bracket is a factor
        name = python_name(part.name.head).lower().replace("_", "")
        name = "cosine" if name in ("sim", "cos") and cues.has("code.cosine", words) else name
        if name == RANKED and cues.has("code.descending", words) != cues.has("code.ascending", words):
            up = statistic_of("sort", last)
            return up if cues.has("code.ascending", words) else b.neg(statistic_of("sort", b.neg(last)))
        if "|#" in part.name and len(part.args) == 1 and (order := _ORDER.search(part.name)):
            return Term("norm", (*part.args, b.sym(order[1])))
        if len(part.args) == 1 and name in ("layernorm", "rmsnorm"):
            return norm_layer(name, part.args[0], scope) or part
        is_labelled = part.name.subscript and len(part.args) == 1
        return part if is_labelled else meaning_of(name, part.args) or part

    scope, term = rewritten(scope, term, spelt_out)
    declarations = {name: found for name, found in sliced.items() if name not in scope.definitions}
    return replace(scope, declarations={**declarations, **scope.declarations}), term


def _looked_up(entry: Term) -> Term:
    """A slice, if any place is a range. A floor keeps the spelling of a remainder as an index."""
    places = [b.apply("floor", k, spelling=MODULO) if k.name == MODULO else k for k in entry.args]
    ranges = [place for place in places if place.name.letter in (CLOSED, HALF_OPEN)]
    if not ranges:
        return entry.with_args(tuple(places))
    if len(ranges) < len(places):
        array, word = entry.with_args(tuple(ALL if k in ranges else k for k in places)), SLICED
    else:
        word = SLICED if entry.name.subscript[0] == PLACE else SLICED_LAST  # after dots
        array = b.sym(entry.name.but(subscript=()))
    return b.call(Name.of(word, "mathrm", brackets=f"(#{',#' * len(ranges)})"), array, *ranges)


def rewritten(scope: Scope, term: Term, rule: Callable[[Term], Term]) -> tuple[Scope, Term]:
    return with_bodies(scope, lambda one: rewrite(one.body, rule)), rewrite(term, rule)


def with_bodies(scope: Scope, body_of: Callable[[Definition], Term]) -> Scope:
    items = scope.definitions.items()
    return replace(
        scope, definitions={k: tuple(replace(d, body=body_of(d)) for d in own) for k, own in items}
    )


def all_definitions(scope: Scope) -> list[Definition]:
    return [one for found in scope.definitions.values() for one in found]


def _guarded(product: Term) -> Term:
    """An indicator keeps a computed index from being read where it is 0, as in `1[t > 1] x_{t-1}`."""
    tests = [factor for factor in product.args if factor.op in b.CONDITIONS]
    rest = [factor for factor in product.args if factor not in tests]
    entries = (part for part in subterms(*rest) if part.op == "sym")
    places = [place for entry in entries for place in entry.args if place.args]
    tested = {side for test in tests for side in test.args if side.op == "sym"}
    if tested.isdisjoint(subterms(*places)):
        return product
    test = Term("and", tuple(tests)) if len(tests) > 1 else tests[0]
    return b.cases((b.mul(*rest, spelling=product.name), test), (b.ZERO, b.ONE))


def _without_overlap(cases: Term) -> Term:
    """Cases for `x ≤ c` and for `x ≥ c` leave open which holds at c."""
    sides = {test.op: tuple(map(folded, test.args)) for test in cases.args[1::2]}
    if len(cases.args) != 4 or sides.keys() != {"le", "ge"} or sides["le"] != sides["ge"]:
        return cases
    strict = (Term({"le": "lt", "ge": "gt"}[test.op], test.args) for test in cases.args[1::2])
    return b.cases(*zip(cases.args[::2], strict, strict=True))


def places_and_sizes(scope: Scope, parts: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """Each place of an entry of a declared array, with the size of its axis."""
    for entry in (part for part in parts if part.op == "sym" and part.name not in scope.declarations):
        yield from zip(entry.args, declared_sizes(scope, family(entry.name)), strict=False)


def _within_array(scope: Scope, total: Term) -> Term:
    """A sum of `x_{i+1} - x_i` with no limits goes as far as both exist."""
    body, index, low, high = total.args
    pairs = places_and_sizes(scope, subterms(body))
    reaches = [(offset(place)[1], size) for place, size in pairs if offset(place)[0] is index]
    shifts, sizes = {shift for shift, _ in reaches}, {size for _, size in reaches}
    if (low, high) != (OPEN, OPEN) or len(shifts) < 2 or len(sizes) > 1 or OPEN in sizes:
        return total
    return total.with_args((body, index, b.num(1 - min(shifts)), shifted(sizes.pop(), -max(shifts))))


def _with_pairs(total: Term, others: Collection[Term]) -> Term:
    """A sum over `i < j` or `i ≠ j` runs over both, unless `j` is among the `others` that stay."""
    body, index = total.args[:2]
    test = body.args[1] if body.op == "cases" else body
    if test.op in ("lt", "le", "ne") and test.args[0] is index and (second := test.args[1]) not in others:
        is_index = any(second in symbol.args for symbol in subterms(body) if symbol.op == "sym")
        if is_index and second.op == "sym" and not second.args and second.name > index.name:
            return total.with_args((total, second, *total.args[2:]))
    return total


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


def padded(term: Term) -> Term:
    """With 0 for each entry of a window that lies outside its array."""

    def guarded(part: Term) -> Term:
        pairs = zip(part.args[1:], b.axis_sizes(part.args[0]), strict=True) if part.op == "entry" else ()
        for place, size in [(place, size) for place, size in pairs if place.op in ("add", "mul")]:
            inside = Term("and", (b.compare(b.ONE, "≤", place), b.compare(place, "≤", size)))
            part = b.cases((part, inside), (b.ZERO, b.ONE))
        return part

    return rewrite_values(term, guarded)


def after_updates(scope: Scope, earlier: Sequence[Formula], term: Term) -> tuple[Scope, Term]:
    """After `v ← μ v + g`, later lines mean the new `v`."""
    values: dict[Term, Term] = {}
    for head, *_, body in (terms for one in earlier if len(terms := terms_of([one])) > 1):
        if head.op == "sym" and (head in subterms(body) or not values.keys().isdisjoint(subterms(body))):
            values[head] = substitute(body, values)
    updated = [one for head in values for one in scope.definitions.get(head.name, ()) if one.head is head]
    return forget(scope, updated), substitute(term, values)
