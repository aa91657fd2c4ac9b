"""The lengths, sums and powers that the comparisons of an argument are made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from derive.reading.resolve.shorthand import inner, is_matrix, norm
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, TWO
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, label_of, unnamed
from derive.terms.work import spend

# So many parts of one kind are taken, and taken in pairs.
MAX_PARTS, MAX_PAIRED = 8, 4


class Length(NamedTuple):
    """A norm or an absolute value, or its square."""

    of: Term
    order: Term
    squared: bool

    def at(self, term: Term) -> Term:
        return inner(term, term) if self.squared else norm(term, self.order)


class Parts:
    """What some comparisons hold, outside any sum or unspecified function."""

    def __init__(self, terms: Sequence[Term]) -> None:
        found: dict[Term, None] = {}
        pending = list(reversed(terms))
        while pending:
            if (part := pending.pop()) not in found and not part.shape:
                found[part] = None
                if _length(part) is None or part.op != "named":
                    is_closed = part.op in (*b.BINDERS, "call", "sym", "diff")
                    pending += () if is_closed else part.args[part.op == "named" :][::-1]
        self.all = list(found)

    def with_op(self, *ops: str) -> list[Term]:
        return [part for part in self.all if part.op in ops and free_names(part)][:MAX_PARTS]

    @cached_property
    def lengths(self) -> list[Length]:
        found: dict[object, Length] = {}
        for one in filter(None, map(_length, self.all)):
            pieces = signed_pieces(one.of)
            either_way = frozenset(
                frozenset((key, sign * n) for key, n in pieces.items()) for sign in (1, -1)
            )
            found.setdefault((either_way, one.order, one.squared), one)
        return list(found.values())[:MAX_PARTS]

    @cached_property
    def pairs(self) -> list[tuple[Length, Length]]:
        """Of vectors or matrices of one shape, under one norm."""
        arrays = [one for one in self.lengths if one.of.shape]
        pairs = combinations(arrays[: MAX_PAIRED + 1], 2)
        return [
            (u, v) for u, v in pairs if (u.of.shape, u.order) == (v.of.shape, v.order) and u.of is not v.of
        ]

    @cached_property
    def exponentials(self) -> list[tuple[Term, Term]]:
        """Each with its exponent."""
        found = (part for part in self.with_op("exp", "pow") if part.op == "exp" or part.args[0] is b.E)
        return [(part, part.args[-1]) for part in found]

    @cached_property
    def powers(self) -> list[Term]:
        """Those with a symbol in the exponent."""
        return [part for part in self.with_op("pow") if free_names(part.args[1]) and part.args[0] is not b.E]


def _length(part: Term) -> Length | None:
    label = label_of(part)
    if label.op == "pow" and label.args[1] is TWO:
        base = label_of(label.args[0])
        if base.op == "norm":
            return Length(base.args[0], TWO, squared=True) if base.args[1] is TWO else None
        return Length(label.args[0], TWO, squared=True) if not base.shape and contains(base, "sum") else None
    if label.op == "norm" and not (is_matrix(label.args[0]) and label.name == "2"):
        return Length(label.args[0], label.args[1], False) if label.args[1] in (ONE, TWO, INFINITY) else None
    if label.op == "matmul" and len(label.args) == 2 and label.args[0].op == "transpose":
        return Length(label.args[1], TWO, True) if label.args[0].args[0] is label.args[1] else None
    return Length(label.args[0], TWO, False) if label.op == "abs" else None


def summands(term: Term, scale: Term = ONE) -> Iterator[tuple[Term, Term]]:
    """Scalar coefficients and the parts that they multiply, with a sum or a vector taken as the part."""
    spend(1)
    part = unnamed(term) if label_of(term).op != "norm" and _length(term) is None else term
    if part.op == "add":
        for arg in part.args:
            yield from summands(arg, scale)
    elif part.op == "neg":
        yield from summands(part.args[0], b.neg(scale))
    elif part.op == "div" and not part.args[1].shape:
        yield from summands(part.args[0], b.div(scale, part.args[1]))
    elif part.op == "mul" and (main := _main_factor(part)) is not None:
        yield from summands(part.args[main], b.mul(scale, *part.args[:main], *part.args[main + 1 :]))
    else:
        yield scale, part


def _main_factor(product: Term) -> int | None:
    arrays = [place for place, factor in enumerate(product.args) if factor.shape]
    sums = [place for place, factor in enumerate(product.args) if _is_made_of_sums(factor)]
    return (arrays[0] if len(arrays) == 1 else None) if arrays else sums[-1] if sums else None


def _is_made_of_sums(term: Term) -> bool:
    spend(1)
    part = unnamed(term) if _length(term) is None else term
    inside = part.args if part.op in ("add", "neg", "mul") else part.args[: part.op == "div"]
    return part.op == "sum" or (contains(part, "sum") and any(map(_is_made_of_sums, inside)))


def count_of(fold: Term) -> Term:
    return b.add(fold.args[3], b.neg(fold.args[2]), ONE)


def with_body(fold: Term, body: Term) -> Term:
    return b.over("sum", body, *fold.args[1:])


def signed_pieces(vector: Term) -> Counter[tuple[Term, Term]]:
    """How often it holds each multiple of a vector, less how often it holds the opposite."""
    counts: Counter[tuple[Term, Term]] = Counter()
    for scale, piece in summands(vector):
        size = min((folded(scale), folded(b.neg(scale))), key=lambda term: term.digest)
        counts[size, piece] += 1 if size is folded(scale) else -1
    return counts
