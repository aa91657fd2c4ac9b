"""Matching the head of a definition, and the whole-number arithmetic of indices and sizes."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import prod

from derive.reading.scope import Definition
from derive.terms.build import ZERO, add, num, sub
from derive.terms.term import Term
from derive.terms.walk import unnamed

_NAMED_OPS = ("sym", "call", "const")


def offset(index: Term) -> tuple[Term, Fraction]:
    """(t, -1) for `t - 1`, and (0, 3) for `3`."""
    plain = unnamed(index)
    if plain.op == "num":
        return ZERO, plain.number
    if plain.op in ("add", "neg", "mul"):
        bases, shifts = zip(*map(offset, plain.args), strict=True)
        rest = [base for base in bases if base is not ZERO]
        if plain.op == "add":
            return add(*rest), sum(shifts, Fraction(0))
        if not rest:
            return ZERO, -shifts[0] if plain.op == "neg" else prod(shifts, start=Fraction(1))
    return index, Fraction(0)


def shifted(index: Term, by: Fraction | int = 0) -> Term:
    """The index plus a number, with its numbers gathered."""
    base, shift = offset(index)
    shift += by
    if base is ZERO:
        return num(shift)
    return base if not shift else add(base, num(shift)) if shift > 0 else sub(base, num(-shift))


def whole_number(term: Term) -> int | None:
    base, shift = offset(term)
    return int(shift) if base is ZERO and shift.denominator == 1 else None


def rewrite_values(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Like `rewrite`, but labels stay as they were written."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            kept = part.op == "named"
            done[part] = rule(part.with_args((*part.args[:kept], *[visit(arg) for arg in part.args[kept:]])))
        return done[part]

    return visit(term)


def match(definition: Definition, term: Term) -> dict[Term, Term] | None:
    """The values of the parameters that turn the head into the term. Spelling does not count."""
    values: dict[Term, Term] = {}

    def fits(head: Term, part: Term) -> bool:
        if head in definition.parameters:
            return values.setdefault(head, part) is part
        if head.op == "add" and (split := offset(head))[0] in definition.parameters:
            return fits(split[0], shifted(part, -split[1]))
        if head.op == "num":
            return offset(part) == (ZERO, head.number)
        return alike(head, part)

    def alike(head: Term, part: Term) -> bool:
        part = part.args[0] if part.op == "named" else part
        same = head.op == part.op and (head.name == part.name or head.op not in _NAMED_OPS)
        return same and len(head.args) == len(part.args) and all(map(fits, head.args, part.args))

    return values if alike(definition.head, term) else None
