"""Sums of one monomial that have a closed form, recognised by the ratio of consecutive terms."""

from __future__ import annotations

from fractions import Fraction
from math import comb, factorial

from derive.symbolic.binders import endless
from derive.symbolic.exponentials import exp, ln, raise_to
from derive.symbolic.quotients import divide, factored, reduced
from derive.symbolic.ring import Atom, Poly, within
from derive.symbolic.signs import is_zero, not_negative, positive
from derive.symbolic.special import gamma
from derive.symbolic.substitution import put

# The highest power of the index, and the most terms that are split off an end.
MAX_DEGREE = MAX_SPLIT = 12


def closed_form(part: Poly, variable: Atom) -> Poly | None:
    ring, (low, high) = part.ring, variable.args
    if any(atom.op in ("symbol", "call", "side", "nil") and variable in atom.free for atom in within(part)):
        return None
    if not endless(variable) and not not_negative(high - low + 1):
        return None
    if (atom := part.atom) and atom.op == "ln":
        return _log_gamma(atom.args[0], variable)
    ((degree, rest),) = part.by_power(variable).items()
    if degree not in range(MAX_DEGREE + 1):
        return None
    position = ring.of(variable)
    step = divide(put(rest, {variable: position + 1}), rest)
    if variable not in step.free:
        return _geometric(rest, int(degree), step, variable)
    growth = factored(step * (position + 1)).expanded(ring).polynomial_in(variable, 1)
    return None if growth is None else _binomial_series(rest, int(degree), growth[0], growth[1], variable)


def _log_gamma(factor: Poly, variable: Atom) -> Poly | None:
    """Σ ln|factor|, where the factor moves in steps of 1 and keeps its sign."""
    size = factor if positive(factor) else -factor
    line = size.polynomial_in(variable, 1)
    if endless(variable) or line is None or line[1].constant not in (1, -1) or not positive(size):
        return None
    least, most = (put(size, {variable: end}) for end in variable.args[:: int(line[1].offset)])
    return ln(gamma(most + 1)) - ln(gamma(least))


def _geometric(rest: Poly, degree: int, step: Poly, variable: Atom) -> Poly | None:
    """Σ k^degree t(k), where t(k + 1) = step t(k), from an antidifference q(k) t(k)."""
    ring, (low, high) = rest.ring, variable.args
    position, flat = ring.of(variable), is_zero(step - 1)
    if endless(variable) and (low.integer is None or not_negative(step**2 - 1)):
        return None
    wanted, antidifference = position**degree, ring.zero
    for k in range(degree, -1, -1):
        scale = wanted.by_power(variable).get(k, ring.zero)
        piece = (
            scale * position ** (k + 1) * Fraction(1, k + 1)
            if flat
            else divide(scale, step - 1) * position**k
        )
        antidifference += piece
        wanted -= step * put(piece, {variable: position + 1}) - piece
    antidifference *= rest
    end = ring.zero if endless(variable) else put(antidifference, {variable: high + 1})
    return end - put(antidifference, {variable: low})


def _binomial_series(rest: Poly, degree: int, start: Poly, slope: Poly, variable: Atom) -> Poly | None:
    """Σ k^degree t(k), where t(k + 1) = t(k) (start + slope k) / (k + 1): binomial or exponential."""
    ring, (low, high) = rest.ring, variable.args
    if low.integer not in range(MAX_SPLIT):
        return None
    order = reduced(divide(-start, slope)) if slope else ring.zero
    missing = [ring.number(k) for k in range(int(low.offset))]
    if endless(variable):
        if not_negative(slope**2 - 1):
            return None
    elif slope and (order - high).integer in range(MAX_SPLIT) and not_negative(order):
        missing += [order - k for k in range(int((order - high).offset))]
    else:
        return None
    total, rising = ring.zero, put(rest, {variable: ring.zero})
    for j in range(degree + 1):
        total += rising * _stirling(degree, j) * (raise_to(1 - slope, order - j) if slope else exp(start))
        rising *= start + slope * j
    return total - ring.sum(put(rest, {variable: k}) * k**degree for k in missing)


def _stirling(power: int, order: int) -> int:
    """The coefficient of the falling factorial of this order in k^power."""
    total: int = sum((-1) ** (order - k) * comb(order, k) * k**power for k in range(order + 1))
    return total // factorial(order)
