"""The rules for a claim about probability."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache

from derive.evaluate.outcomes import Agrees, Undecided
from derive.evaluate.points import evaluate
from derive.evaluate.probability.survey import QUICK, Counterexample, survey
from derive.kernel.certificates import Proof
from derive.kernel.seal import SEAL
from derive.symbolic.probability.proofs import prove_for_all
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.distributions import DISTRIBUTIONS, Distribution
from derive.terms.domains import PROBABILITY
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.work import metered

# Rows are audited in floats, with sums cut off at a point past which no term counts.
_TOLERANCE, _LAST_TERM = 1e-6, b.num(120)
_HIGHEST_MOMENT = 4


def for_every_distribution(claim: Claim, model: Model) -> Proof | Agrees | Undecided | Counterexample:
    outcome = survey(claim, model, QUICK)
    method = prove_for_all(claim, model) if isinstance(outcome, Agrees) else None
    return Proof(claim, method, SEAL) if method else outcome


def are_sound(rows: Iterable[Distribution]) -> bool:
    """Both back ends are given a row's closed forms, so each is first checked against the row's density."""
    return all(map(_is_sound, rows))


@cache
def _is_sound(row: Distribution) -> bool:
    with metered(math.inf):  # done once, so no link may be charged for it
        pairs = [(evaluate(first), evaluate(second)) for first, second in _equal_pairs(row)]
    return all(None not in pair and math.isclose(*pair, rel_tol=_TOLERANCE, abs_tol=1e-9) for pair in pairs)


def _equal_pairs(row: Distribution) -> Iterator[tuple[Term, Term]]:
    if row.vector or row.name == "categorical":
        yield from _as_scalar(row)
        return
    # Large enough for every moment to exist, and unlike each other.
    whole = row.parameters[0].whole
    parameters = [
        _number("0.3" if domain is PROBABILITY else str(7 + 4 * k) if whole else ("7.5", "9.25")[k])
        for k, domain in enumerate(row.parameters)
    ]
    if row.name == "log-normal":  # whose moments are otherwise too far out in the tail
        parameters = [_number("0.3"), _number("0.2")]
    x, t = b.sym("x"), _number("0.02")
    density, (low, high) = row.density(x, *parameters), row.support(*parameters)

    def mean(value: Term, end: Term = high) -> Term:
        end = _LAST_TERM if row.discrete and end is b.INFINITY else end
        return b.over("sum" if row.discrete else "integral", b.mul(value, density), x, low, end)

    yield mean(b.ONE), b.ONE
    for k in range(1, _HIGHEST_MOMENT + 1):
        if row.moment:
            yield mean(b.power(x, b.num(k))), row.moment(k, *parameters)
    if row.generating:
        yield mean(b.apply("exp", b.mul(t, x))), row.generating(t, *parameters)
    if row.cumulative:
        end = b.add(low, b.ONE) if low.op == "num" else b.ONE
        yield mean(b.ONE, end), row.cumulative(end, *parameters)
    if row.entropy:
        yield mean(b.neg(b.apply("ln", density))), row.entropy(*parameters)


def _as_scalar(row: Distribution) -> Iterator[tuple[Term, Term]]:
    """With two entries, a distribution of vectors is made of those of numbers."""
    p, q, m, n = map(_number, ("0.3", "0.7", "2.5", "4"))
    point, weights = b.matrix([[p], [q]]), b.matrix([[m], [n]])
    normal, beta = DISTRIBUTIONS["normal"], DISTRIBUTIONS["beta"]
    if row.name == "categorical":
        yield row.density(b.TWO, point), q
    elif row.name == "Dirichlet" and row.moment and beta.moment:
        yield row.density(point, weights), beta.density(p, m, n)
        yield b.entry(row.moment(1, weights), b.ONE), beta.moment(1, m, n)
    elif row.moment:
        spread = b.matrix([[n, b.ZERO], [b.ZERO, q]])
        yield row.density(point, weights, spread), b.mul(normal.density(p, m, n), normal.density(q, n, q))
        yield b.entry(row.moment(1, weights, spread), b.ONE), m


def _number(digits: str) -> Term:
    return b.num(Fraction(digits))
