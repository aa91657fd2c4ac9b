"""A mean or a sum that the words add to a formula, as in "averaged over the batch"."""

from __future__ import annotations

from functools import partial

from derive.reading.prose import cues
from derive.reading.resolve import batches
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Term
from derive.testing.oracle import Quantity

_MEAN, _SUM = (partial(cues.has, f"code.{fold}-is-taken") for fold in ("mean", "sum"))


def says_how_to_reduce(words: str) -> bool:
    return _MEAN(words) or _SUM(words)


def is_plainly_reduced(words: str, rank: int) -> bool:
    """Whether the words account for every axis, so that code which reduces otherwise is wrong."""
    if _MEAN(words) and _SUM(words):
        return cues.has("code.mean-of-batch", words)
    return rank == 1 or not cues.has("code.along-some-axes", words)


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
