"""The functions, sums and slices of array code that a text uses and does not define."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.errors import FormulaError
from derive.notation.arrays import CLOSED, HALF_OPEN, RANKED
from derive.notation.code_signs import MODULO
from derive.reading.prose import cues
from derive.reading.resolve.batches import UNBIASED
from derive.reading.resolve.matching import shifted
from derive.reading.resolve.names import declared_sizes, family
from derive.reading.resolve.operations import SLICED, SLICED_LAST
from derive.reading.resolve.symbols import class_counts
from derive.reading.scope import ALL, OPEN, Declaration, Scope
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.identifiers import python_name
from derive.terms.names import PLACE, Name
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms
from derive.testing.bodies import rewritten
from derive.testing.meanings import meaning_of, norm_layer, statistic_of, total_of
from derive.testing.passage import Passage
from derive.testing.prose import is_unbiased
from derive.testing.windows import guarded, within_array

_ORDER = re.compile(r"_\{([pq])\}")  # of a norm


def with_known_functions(scope: Scope, term: Term, passage: Passage) -> tuple[Scope, Term]:
    """Those that the text does not define. A sum with no index is of all entries."""
    counts, words = class_counts(scope), passage.text
    is_cross = cues.has("code.cross-product", words)
    sliced: dict[str, tuple[Declaration, ...]] = {}  # what is sliced is an array

    def spelt_out(part: Term) -> Term:
        if part.op == "sum" and part.args[2] is b.ONE and part.args[3] in counts:
            body, index, _, count = part.args  # it is over all classes, though they are numbered from 0
            is_number = any(index in p.args for p in subterms(body) if p.op in ("add", "mul", "div", "pow"))
            return part if is_number else part.with_args((body, index, b.ZERO, shifted(count, -1)))
        if part.op == "sum" and part.args[1] is OPEN and not any(s.args for s in free_symbols(part)):
            return total_of(part.args[0])
        if part.op == "sum":
            return part if passage.is_padded else within_array(scope, part)
        if part.op == "mul" and part.name == "×" and len(part.args) == 2 and is_cross:
            return b.call(Name.of("cross", "mathrm", brackets="(#,#)"), *part.args)
        if part.op == "mul":
            return guarded(part)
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
        if name == RANKED:
            return _in_order(last, words)
        if part.name.letter in UNBIASED and is_unbiased(passage):
            return b.call(part.name.but(letter=UNBIASED[part.name.letter]), *part.args)
        if "|#" in part.name and len(part.args) == 1 and (order := _ORDER.search(part.name)):
            return Term("norm", (*part.args, b.sym(order[1])))
        if len(part.args) == 1 and name in ("layernorm", "rmsnorm"):
            return norm_layer(name, part.args[0], scope) or part
        is_labelled = part.name.subscript and len(part.args) == 1
        return part if is_labelled else meaning_of(name, part.args) or part

    scope, term = rewritten(scope, term, spelt_out)
    declarations = {name: found for name, found in sliced.items() if name not in scope.definitions}
    return replace(scope, declarations={**declarations, **scope.declarations}), term


def _in_order(array: Term, words: str) -> Term:
    is_rising = cues.has("code.ascending", words)
    if is_rising == cues.has("code.descending", words):
        raise FormulaError(
            'a subscript such as (i) needs an order; say "in ascending order" or "the i-th largest"'
        )
    return statistic_of("sort", array) if is_rising else b.neg(statistic_of("sort", b.neg(array)))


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


def _without_overlap(cases: Term) -> Term:
    """Cases for `x ≤ c` and for `x ≥ c` leave open which holds at c."""
    sides = {test.op: tuple(map(folded, test.args)) for test in cases.args[1::2]}
    if len(cases.args) != 4 or sides.keys() != {"le", "ge"} or sides["le"] != sides["ge"]:
        return cases
    strict = (Term({"le": "lt", "ge": "gt"}[test.op], test.args) for test in cases.args[1::2])
    return b.cases(*zip(cases.args[::2], strict, strict=True))
