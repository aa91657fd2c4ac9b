"""Polynomials with whole exponents of either sign, whose atoms are terms."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from derive.terms import build as b
from derive.terms.probability import Unmodelled
from derive.terms.term import Term

Monomial = tuple[tuple[Term, int], ...]
Polynomial = dict[Monomial, Fraction]
# The fourth moment of a sum of five terms has seventy.
MAX_TERMS = 3000


def constant(number: Fraction | int) -> Polynomial:
    return {(): Fraction(number)} if number else {}


def atom(term: Term, exponent: int = 1) -> Polynomial:
    return {((term, exponent),): Fraction(1)}


def monomial(factors: Iterable[tuple[Term, int]]) -> Monomial:
    exponents: dict[Term, int] = {}
    for term, exponent in factors:
        exponents[term] = exponents.get(term, 0) + exponent
    return tuple(sorted(((t, e) for t, e in exponents.items() if e), key=lambda pair: pair[0].digest))


def plus(*parts: Polynomial) -> Polynomial:
    result: Polynomial = {}
    for part in parts:
        for key, number in part.items():
            result[key] = result[key] + number if key in result else number
    return {key: number for key, number in result.items() if number}


def scaled(part: Polynomial, number: Fraction | int) -> Polynomial:
    return {key: own * number for key, own in part.items()} if number else {}


def times(*parts: Polynomial) -> Polynomial:
    result = parts[0] if parts else constant(1)
    for part in parts[1:]:
        if len(result) * len(part) > MAX_TERMS:
            raise Unmodelled("multiplying out gives too many terms")
        result = plus(*({monomial(m + n): x * y} for m, x in result.items() for n, y in part.items()))
    return result


def raised(base: Polynomial, exponent: int) -> Polynomial:
    if len(base) == 1:
        ((key, number),) = base.items()
        return {monomial((term, own * exponent) for term, own in key): number**exponent}
    return times(*[base] * exponent) if exponent >= 0 else atom(term_of(base), exponent)


def product_of(factors: Iterable[tuple[Term, int]]) -> Term:
    return b.mul(*(term if exponent == 1 else b.power(term, b.num(exponent)) for term, exponent in factors))


def term_of(polynomial: Polynomial) -> Term:
    parts = [
        product_of([(b.num(number), 1), *key] if number != 1 or not key else key)
        for key, number in polynomial.items()
    ]
    return b.add(*sorted(parts, key=lambda part: part.digest))


def is_positive_logarithm(term: Term) -> bool:
    return term.op == "ln" and term.args[0].op == "num" and term.args[0].number > 1
