"""A mean or a sum that the words add to a formula, as in "averaged over the batch"."""

from __future__ import annotations

import re

from derive.reading.resolve import batches
from derive.terms import build as b
from derive.terms.names import Name
from derive.testing.oracle import Quantity

_RETURNS = r"(?:returns?|take|takes|taking) (?:the|their|its) (?:batch )?"
_MEAN = re.compile(
    rf"\b(?:averaged|{_RETURNS}(?:mean|average)|(?:mean|average) (?:is taken )?(?:over|across)|batch mean"
    r"|mean[- ]reduc\w+|reduction\W+(?:is\W+)?mean|reduced (?:by|with) (?:the |a )?mean)\b",
    re.I,
)
_SUM = re.compile(
    rf"\b(?:summed|{_RETURNS}sum|sum (?:over|across)|sum[- ]reduc\w+|reduction\W+(?:is\W+)?sum)\b", re.I
)
_BATCH = r"\s+(?:over|across) (?:the )?(?:(?:mini-?)?batch|samples|examples)\b(?! and (?!sum))"
_MEAN_OF_BATCH = re.compile(rf"(?:averaged|mean|average){_BATCH}", re.I)
_SOME_AXES = re.compile(r"(?:averaged|summed|mean|average|sum) (?:over|across|along) (?!all|every)", re.I)


def speaks_of_reducing(words: str) -> bool:
    return says_how_to_reduce(words) or bool(re.search(r"\b(?:reduced|reduction)\b", words, re.I))


def says_how_to_reduce(words: str) -> bool:
    return bool(_MEAN.search(words) or _SUM.search(words))


def is_plainly_reduced(words: str, rank: int) -> bool:
    """Whether the words account for every axis, so that code which reduces otherwise is wrong."""
    if _MEAN.search(words) and _SUM.search(words):
        return bool(_MEAN_OF_BATCH.search(words))
    return rank == 1 or not _SOME_AXES.search(words)


def reduced(result: Quantity, words: str) -> Quantity:
    """One number. If the words speak of both a sum and a mean, the mean is along the first axis."""
    term, sizes = result.term, batches.axes(result.term)
    count = 0 if not _MEAN.search(words) else 1 if _SUM.search(words) else len(result.indices) + len(sizes)
    own = [b.sym(Name.of(r"\jmath", primes=axis + 2)) for axis in range(len(term.shape))]
    if own:
        term = batches.part(term, own) if len(own) > 2 else b.entry(term, *own)
    for index, size in zip(own, result.term.shape, strict=True):
        term = b.over("sum", term, index, b.ONE, size)
    for size in sizes[: max(0, count - len(result.indices))]:
        term = b.div(term, size)
    return Quantity(term, result.indices, is_summed=True, averaged=result.indices[:count])
