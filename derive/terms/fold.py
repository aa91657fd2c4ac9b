"""Constant folding, which lets `x^{1}`, `1 x` and `x` be seen as one term. It is no normal form."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import factorial

from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import rewrite

MAX_EXPONENT = 64  # larger powers and factorials stay as they are written
MAX_BITS = 256


@lru_cache(maxsize=1 << 10)
def folded(term: Term) -> Term:
    return rewrite(term, _fold)


def _fold(term: Term) -> Term:
    args = term.args
    if term.op == "num":
        return b.num(term.number)
    if term.op == "add":
        return _sum([part for arg in args for part in (arg.args if arg.op == "add" else (arg,))])
    if term.op == "neg":
        return _product([b.num(-1), *args])
    if term.op == "mul":
        return _product(list(args))
    if term.op == "div" and args[1].op == "num" and args[1].number:
        return _product([b.num(1 / args[1].number), args[0]])
    if term.op == "pow" and args[1].op == "num":
        return _power(*args) or term
    if term.op == "factorial" and args[0].op == "num" and args[0].number in range(MAX_EXPONENT):
        return b.num(factorial(int(args[0].number)))
    return b.div(args[0], args[1]) if term.op == "div" else term


def _split(term: Term) -> tuple[Fraction, tuple[Term, ...]]:
    factors = term.args if term.op == "mul" else (term,)
    return (factors[0].number, factors[1:]) if factors[0].op == "num" else (Fraction(1), factors)


def _scaled(coefficient: Fraction, factors: tuple[Term, ...]) -> Term:
    if not coefficient:
        return b.ZERO
    return b.mul(*factors) if coefficient == 1 else b.mul(b.num(coefficient), *factors)


def _sum(parts: list[Term]) -> Term:
    totals: dict[tuple[Term, ...], Fraction] = {}
    for coefficient, factors in map(_split, parts):
        totals[factors] = totals.get(factors, 0) + coefficient
    kept = sorted(totals.items(), key=lambda item: not item[0])
    return b.add(*(_scaled(coefficient, factors) for factors, coefficient in kept if coefficient))


def _product(parts: list[Term]) -> Term:
    total, rest = Fraction(1), tuple[Term, ...]()
    for coefficient, factors in map(_split, parts):
        total, rest = total * coefficient, rest + factors
    if len(rest) == 1 and rest[0].op == "add":
        return _sum([_product([b.num(total), part]) for part in rest[0].args])
    return _scaled(total, rest)


def _power(base: Term, exponent: Term) -> Term | None:
    if exponent.number in (0, 1):
        return base if exponent.number else b.ONE
    small = base.op == "num" and max(base.number.as_integer_ratio(), key=abs).bit_length() < MAX_BITS
    if small and base.number and exponent.number in range(-MAX_EXPONENT, MAX_EXPONENT):
        return b.num(base.number ** int(exponent.number))
    return None
