"""Matching the head of a definition, and the whole-number arithmetic of indices and sizes."""

from __future__ import annotations

from collections.abc import Callable, Container
from fractions import Fraction
from functools import lru_cache
from math import prod

from derive.reading.scope import Definition
from derive.terms.build import ZERO, add, num, sub
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import label_of, rewrite, subterms, unnamed
from derive.terms.work import spend

_NAMED_OPS = ("sym", "call", "const")
STEPS_PER_TERM = 2  # to expand one or to give it a shape
_LOOKS_PER_STEP = 4
_NO_SHIFT = Fraction(0)
_MAX_BITS = 256  # a chain of definitions can square a number again and again


def parts_of(*terms: Term, labels: bool = False) -> list[Term]:
    """The subterms, paid for. Definitions can make a term large, and a pass may look at it many times."""
    parts = list(subterms(*terms, labels=labels))
    spend(len(parts) // _LOOKS_PER_STEP)
    return parts


def offset(index: Term) -> tuple[Term, Fraction]:
    """(t, -1) for `t - 1`, and (0, 3) for `3`."""
    if index.op == "num":
        return ZERO, index.number
    return (index, _NO_SHIFT) if index.op == "sym" else _offset(index, {})


def _offset(index: Term, done: dict[Term, tuple[Term, Fraction]]) -> tuple[Term, Fraction]:
    plain = unnamed(index)
    if plain.op == "num":
        return ZERO, plain.number
    if plain.op not in ("add", "neg", "mul"):
        return index, _NO_SHIFT
    if index not in done:
        spend(1)
        bases, shifts = zip(*[_offset(arg, done) for arg in plain.args], strict=True)
        rest = [base for base in bases if base is not ZERO]
        small = all((shift.numerator * shift.denominator).bit_length() < _MAX_BITS for shift in shifts)
        if small and plain.op == "add":
            done[index] = add(*rest), sum(filter(None, shifts), _NO_SHIFT)
        elif small and not rest:
            done[index] = ZERO, -shifts[0] if plain.op == "neg" else prod(shifts, start=Fraction(1))
    return done.setdefault(index, (index, _NO_SHIFT))


def shifted(index: Term, by: Fraction | int = 0) -> Term:
    """The index plus a number, with its numbers gathered."""
    if not by and (index.op == "sym" or (index.op == "num" and not index.unit)):
        return index
    base, shift = offset(index)
    shift = shift + by if by else shift
    if base is ZERO:
        return num(shift)
    return base if not shift else add(base, num(shift)) if shift > 0 else sub(base, num(-shift))


def whole_number(term: Term) -> int | None:
    base, shift = offset(term)
    return int(shift) if base is ZERO and shift.denominator == 1 else None


def rewrite_values(term: Term, rule: Callable[[Term], Term], done: dict[Term, Term] | None = None) -> Term:
    """Like `rewrite`, but labels stay as they were written."""
    done = {} if done is None else done
    if term not in done:
        kept = term.op == "named"
        args = [rewrite_values(arg, rule, done) for arg in term.args[kept:]]
        done[term] = rule(term.with_args((*term.args[:kept], *args)))
    return done[term]


def match(definition: Definition, term: Term) -> dict[Term, Term] | None:
    """The values of the parameters that turn the head into the term. Spelling does not count."""
    values: dict[Term, Term] = {}
    if not _is_alike(definition.head, term, definition.parameters, values):
        return None
    # A probability is named by its variables: P(x|y) says nothing of P(y|x).
    exchanged = any(new is not old and new in values for old, new in values.items())
    return None if exchanged and (found := operator_of(term)) and found.kind == "mass" else values


def _is_alike(head: Term, part: Term, parameters: Container[Term], values: dict[Term, Term]) -> bool:
    part = label_of(part)
    same = head.op == part.op and (head.name == part.name or head.op not in _NAMED_OPS)
    pairs = zip(head.args, part.args, strict=True)
    return (
        same and len(head.args) == len(part.args) and all(_fits(*pair, parameters, values) for pair in pairs)
    )


def _fits(head: Term, part: Term, parameters: Container[Term], values: dict[Term, Term]) -> bool:
    if head in parameters:
        return values.setdefault(head, part) is part
    if head.op == "add" and (split := offset(head))[0] in parameters:
        return _fits(split[0], shifted(part, -split[1]), parameters, values)
    if head.op == "num":
        return offset(part) == (ZERO, head.number)
    return _is_alike(head, part, parameters, values)


@lru_cache(maxsize=1 << 11)
def with_indices_gathered(term: Term) -> Term:
    """With `x_{t+1-1}` as `x_t`."""
    return rewrite(term, lambda p: p.with_args(tuple(map(shifted, p.args))) if p.op == "sym" else p)
