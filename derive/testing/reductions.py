"""A mean or a sum that the words add to a formula, as in "averaged over the batch"."""

from __future__ import annotations

import re
from functools import partial

from derive.reading.prose import cues
from derive.reading.resolve import batches
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import contains, subterms
from derive.testing.layout import Layout
from derive.testing.oracle import Quantity
from derive.testing.results import said_after
from derive.testing.source import Source

_FULL_STOP = re.compile(r"\.\s+(?=[A-Z$])")
_FOLDS = ("sum", "total", "mean", "matmul", "inner", "norm", "trace")
_MEAN, _SUM = (partial(cues.has, f"code.{fold}-is-taken") for fold in ("mean", "sum"))


def says_how_to_reduce(words: str) -> bool:
    return _MEAN(words) or _SUM(words)


def is_plainly_reduced(words: str, rank: int) -> bool:
    """Whether the words account for every axis, so that code which reduces otherwise is wrong."""
    if _MEAN(words) and _SUM(words):
        return cues.has("code.mean-of-batch", words)
    return rank == 1 or not cues.has("code.along-some-axes", words)


def is_left_to_words(source: Source, result: Quantity, layout: Layout) -> bool:
    """Whether the words beside the formula reduce an array that the formula itself does not."""
    if source.reduction or source.is_docstring or not (result.indices or result.term.shape):
        return False
    words = _words_around(source)
    if not cues.has("code.over-the-batch", words):
        is_divided = contains(result.term, "div", "mean") or not _MEAN(words)
        return _follows_at_once(source) and not (contains(result.term, *_FOLDS) and is_divided)
    # The batch is the first axis of the result, and of the arrays that it is made of.
    firsts = {v.symbol.shape[0] for v in layout.variables if v.symbol.shape}
    ends = [c.args[1] for c in layout.ranges if [c.args[0].name] == list(result.indices[:1])]
    sizes = firsts.intersection(ends if result.indices else batches.axes(result.term)[:1])
    folded = {part.args[3] for part in subterms(result.term) if part.op == "sum"}
    return bool(sizes - folded) and not contains(result.term, "mean", "total")


def _follows_at_once(source: Source) -> bool:
    """As in "…, averaged over the batch"."""
    return bool(source.statement and said_after("then-reduced", source.statement, source.words))


def is_surely_reduced(source: Source, result: Quantity) -> bool:
    """Whether such words can neither be about another array, nor describe a sum that the formula has."""
    is_of_batch = cues.has("code.over-the-batch", _words_around(source))
    return _follows_at_once(source) and (is_of_batch or not contains(result.term, *_FOLDS))


def _words_around(source: Source) -> str:
    """The formula's sentence and the next one, unless they deny or put off what they say."""
    if source.statement is None:
        return ""
    before, after = source.words[: source.statement.start], source.words[source.statement.end :]
    words = " ".join([_FULL_STOP.split(before)[-1], *_FULL_STOP.split(after, 2)[:2]])
    return "" if cues.has("code.not-yet", words) and not _follows_at_once(source) else words


def reduced(result: Quantity, words: str) -> Quantity:
    """One number. If the words speak of both a sum and a mean, the mean is along the first axis."""
    term, sizes = summed(result.term), batches.axes(result.term)
    count = 0 if not _MEAN(words) else 1 if _SUM(words) else len(result.indices) + len(sizes)
    for size in sizes[: max(0, count - len(result.indices))]:
        term = b.div(term, size)
    return Quantity(term, result.indices, is_summed=True, averaged=result.indices[:count])


def own_indices(term: Term) -> list[Term]:
    return [b.sym(Name.of(r"\jmath", primes=axis + 2)) for axis in range(len(term.shape))]


def summed(array: Term, *weights: Term) -> Term:
    """Over all its own axes, with factors that may depend on their indices."""
    own = own_indices(array)
    entry = batches.part(array, own) if len(own) > 2 else b.entry(array, *own) if own else array
    term = b.mul(*weights, entry)
    for index, size in zip(own, array.shape, strict=True):
        term = b.over("sum", term, index, b.ONE, size)
    return term
