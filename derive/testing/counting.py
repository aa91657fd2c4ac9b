"""Which free indices of a formula count from 0, where no range says."""

from __future__ import annotations

from dataclasses import replace

from derive.notation.code_signs import MODULO
from derive.reading.resolve.matching import offset
from derive.reading.resolve.ranges import COUNTING
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, free_symbols, subterms
from derive.testing.prose import counts_from
from derive.testing.source import Source


def counted_as_said(source: Source) -> Source:
    """As in "positions count from 0"."""
    if not counts_from(0, "positions", source.words):
        return source
    return _with_zeros(source, _open_indices(source, source.parts))


def counted_as_in_code(source: Source) -> Source | None:
    """From 0, if the text is silent and has a stride, a phase or a sum from 0 that depends on an index."""
    if source.from_zero or counts_from(1, "positions", source.words):
        return None
    parts = source.parts
    strides = [k for p in parts if p.op == "sym" for k in subterms(*p.args) if k.op == "mul"]
    wrapped = [k for p in parts if p.op == "sym" for k in p.args if k.name == MODULO]
    phases = [part for part in parts if part.op in ("sin", "cos")]
    limits = [part.args[3] for part in parts if part.op in COUNTING and part.args[2] is b.ZERO]
    tails = [p for p in parts if p.op in COUNTING and offset(p.args[3])[1] == -1]  # from t to T - 1
    signs = [*strides, *wrapped, *phases, *limits, *(fold.args[2] for fold in tails)]
    found = _open_indices(source, parts) & frozenset().union(*map(free_names, signs))
    return _with_zeros(source, found) if found else None


def _with_zeros(source: Source, indices: frozenset[str]) -> Source:
    """A sum that starts at one of them counts from 0 too."""
    folds = (part for part in source.parts if part.op in COUNTING and indices & free_names(part.args[2]))
    return replace(source, from_zero=indices | {fold.args[1].name for fold in folds})


def _open_indices(source: Source, parts: list[Term]) -> frozenset[str]:
    """Those that are calculated with, and not beside an index that a sum counts from 1."""
    head, scope = source.head, source.scope
    labels = head.name.subscript if head.op == "sym" else ()
    free = {*(s.name for s in free_symbols(*source.indices)), *free_names(source.term).intersection(labels)}
    computed = {arg.name for part in parts if part.op != "sym" for arg in part.args if arg.op == "sym"}
    from_one = [p for p in parts if p.op in COUNTING and p.args[2] is b.ONE]
    counted = {index for fold in from_one for index in bound_by(fold)}
    mixed = [p for p in parts if p.op in b.CONDITIONS and not counted.isdisjoint(p.args)]
    tied = frozenset().union(*map(free_names, [*mixed, *(fold.args[3] for fold in from_one)]))
    return frozenset((free & computed) - tied - scope.ranges.keys() - {index.name for index in counted})
