"""Concrete functions to stand for unspecified ones."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from random import Random

from derive.evaluate.frames import argument
from derive.terms.build import ONE, TWO, ZERO, add, apply, cases, compare, mul, neg, num, power, sub
from derive.terms.domains import POSITIVE, REAL, Domain
from derive.terms.term import Term

# What a counterexample shows, where one of these will do.
SIMPLE_FORMS: tuple[Callable[[Term], Term], ...] = (
    lambda u: u,
    lambda u: power(u, TWO),
    lambda u: power(u, num(3)),
    lambda u: apply("exp", u),
)
# Varieties from this one on are positive unless a domain is stated, as a density under a logarithm must be.
POSITIVE_VARIETIES = 100


@lru_cache(maxsize=1 << 10)
def stand_in(variety: int, ordinal: int, count: int, domain: Domain, decays: bool) -> Term:
    """The first varieties are simple and the rest random. Each ordinal gives another function."""
    inputs = [argument(place) for place in range(count)]
    if variety < len(SIMPLE_FORMS):
        blend = add(*[_times(Fraction(1 + place * (1 + ordinal)), u) for place, u in enumerate(inputs)])
        body = SIMPLE_FORMS[variety](add(blend, num(ordinal)) if ordinal else blend)
    else:
        body = _random(inputs, Random(f"{variety} {ordinal}"))
    if variety >= POSITIVE_VARIETIES and domain == REAL:
        domain = POSITIVE
    if not decays:
        return _bounded(body, domain)
    return mul(_bounded(body, domain), apply("exp", neg(add(*[power(u, TWO) for u in inputs]))))


def _times(factor: Fraction, term: Term) -> Term:
    return term if factor == 1 else mul(num(factor), term)


def _random(inputs: list[Term], random: Random) -> Term:
    def weight() -> Fraction:
        return Fraction(random.choice((-1, 1)) * random.randint(20, 100), 64)

    def blend() -> Term:
        return add(*[_times(weight(), u) for u in inputs], num(weight()))

    wave = _times(2 * weight(), apply("sin", blend()))
    return add(wave, mul(blend(), apply("atan", blend())), blend())


def _bounded(body: Term, domain: Domain) -> Term:
    low, high = domain.low, domain.high
    if domain.values:
        place = apply("floor", mul(num(len(domain.values)), apply("sigmoid", body)))
        return cases(*[(num(v), compare(place, "≤", num(k))) for k, v in enumerate(domain.values)])
    if low is not None and high is not None:
        body = _times(high - low + domain.whole, apply("sigmoid", body))
    elif low is not None or high is not None:
        body = add(ONE, power(body, TWO)) if body.op == "sym" else apply("softplus", body)
    if domain.whole:
        body = apply("floor", body)
    if low is not None:
        return add(num(low), body) if low else body
    return body if high is None else sub(num(high) if high else ZERO, body)
