"""A mean or a sum that the words add to a formula, as in "averaged over the batch"."""

from __future__ import annotations

from functools import partial

from derive.reading.prose import cues
from derive.reading.resolve import batches
from derive.terms import build as b
from derive.terms.names import Name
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
    term, sizes = result.term, batches.axes(result.term)
    count = 0 if not _MEAN(words) else 1 if _SUM(words) else len(result.indices) + len(sizes)
    own = [b.sym(Name.of(r"\jmath", primes=axis + 2)) for axis in range(len(term.shape))]
    if own:
        term = batches.part(term, own) if len(own) > 2 else b.entry(term, *own)
    for index, size in zip(own, result.term.shape, strict=True):
        term = b.over("sum", term, index, b.ONE, size)
    for size in sizes[: max(0, count - len(result.indices))]:
        term = b.div(term, size)
    return Quantity(term, result.indices, is_summed=True, averaged=result.indices[:count])
