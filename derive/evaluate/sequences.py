"""The sum of a series and the limit of a sequence, with a generous estimate of the error."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from derive.evaluate.failures import Divergent, Imprecise, NoConvergence, NoValue, OverLimit
from derive.evaluate.intervals import Interval
from derive.terms.work import spend

Sequence = Callable[[int], Interval]

# The most terms of a series that are added one by one.
MAX_TERMS = 4096
# An error this many bits below the value is good enough to stop at, and one this many is still of use.
_GOOD_BITS, _USEFUL_BITS = 60, 32
# The order of an extrapolation, in terms used.
_ORDER = 20
# Terms are looked at near these powers of two, to see how the tail behaves.
_NEAR_PROBES = (5, 6, 7, 8)
_FAR_PROBES = (10, 12, 20, 56, 60)
# An error estimate is multiplied by this.
_CAUTION = 64
# Growth that slows by less than this many bits is steady.
_NO_FADE = 1e-6


class Estimate(NamedTuple):
    value: Interval | float  # a float is an infinity
    doubtful: bool = False  # it may only be rising very slowly


def series(term: Sequence, *, start: int, far: bool) -> Estimate:
    """The terms count from 0, and are smooth from `start` on. `far` terms cost no more than near ones."""
    probes = _probes(term, _NEAR_PROBES + _FAR_PROBES * far)
    if (divergent := _divergence(probes)) is not None:
        return divergent
    if 2 * (start + _ORDER) > MAX_TERMS + 2 * _ORDER:
        raise NoConvergence
    terms: list[Interval] = []
    count, earlier, best = max(start + _ORDER, _ORDER + 4), None, None
    while count <= MAX_TERMS:
        terms += [term(k) for k in range(len(terms), count)]
        spend(count // 2)
        sums = list(accumulate(terms))
        scale = max(x.size() for x in terms)
        later = [(power, _size(pair)) for power, pair in probes.items() if 2**power >= count]
        tail = max([_size(terms[-8:]) + count.bit_length(), *[size + power + 2 for power, size in later]])
        if (
            tail < min(scale, sums[-1].size()) - _GOOD_BITS
            or tail < scale - 3 * _GOOD_BITS
            or tail == -math.inf
        ):
            return Estimate(_widened(sums[-1], tail))
        if all(size <= _size(terms[-8:]) for _, size in later):
            latest = _levin(terms, sums)
            if latest is not None and earlier is not None:
                best = _widened(latest, (latest - earlier).size())
                if best.width() < best.size() - _GOOD_BITS or count > 10 * _ORDER + 2 * start:
                    break
            earlier = latest
            if tail < scale - _USEFUL_BITS - 10 and count > MAX_TERMS // 8:
                return Estimate(_widened(sums[-1], tail))
        count *= 2
    if best is None or best.width() > scale - _USEFUL_BITS + 8:
        return _directly(term, terms, scale)
    return Estimate(best)


def _directly(term: Sequence, terms: list[Interval], scale: float) -> Estimate:
    """For terms that are too irregular to extrapolate, but fall off geometrically."""
    head, tail = _size(terms[len(terms) // 2 - 8 :][:8]), _size(terms[-8:])
    if not tail < head - 5:
        raise NoConvergence
    while len(terms) < MAX_TERMS:
        terms += [term(k) for k in range(len(terms), len(terms) + 64)]
        if (tail := _size(terms[-16:]) + len(terms).bit_length()) < scale - _GOOD_BITS:
            return Estimate(_widened(sum(terms[1:], terms[0]), tail))
    raise NoConvergence


def _size(terms: list[Interval]) -> float:
    return max(x.size() for x in terms)


def _widened(value: Interval, error_size: float) -> Interval:
    if error_size == -math.inf:
        return value
    return value.widened(Interval(_CAUTION, _CAUTION, int(error_size), value.bits))


def _probes(term: Sequence, powers: tuple[int, ...]) -> dict[int, list[Interval]]:
    found = {}
    for power in powers:
        try:
            found[power] = [term(2**power), term(2**power + 1)]
        except (OverLimit, Imprecise):
            break
    if len(found) < 2:
        raise NoConvergence
    return found


def _divergence(probes: dict[int, list[Interval]]) -> Estimate | None:
    """None if the terms fall fast enough to converge."""
    (near, before), (far, last) = list(probes.items())[-2:]
    if all(x.holds_zero() for x in last):
        return None
    decay = (_logarithm(before) - _logarithm(last)) / (far - near)
    signs = {0 if x.holds_zero() else x.sign() for x in before + last}
    if decay > 1.05 or (decay > 0.05 and {-1, 1} <= signs):
        return None
    if len(signs) == 1 and far == _FAR_PROBES[-1] and decay < 1 + 1e-9:
        return Estimate(math.inf * signs.pop())
    raise Divergent if far == _FAR_PROBES[-1] and decay < 0 else NoConvergence


def _logarithm(terms: list[Interval]) -> float:
    x = abs(max(terms, key=Interval.size))
    return math.log2(x.high) + x.exponent if x.high else -math.inf


def _levin(terms: list[Interval], sums: list[Interval]) -> Interval | None:
    """Levin's u-transform of the last terms, which suits alternating and slow series alike."""
    first = len(terms) - _ORDER - 1
    if any(x.holds_zero() for x in terms[first:]):
        return None
    weights = [
        terms[first + j].reciprocal() * ((-1) ** j * math.comb(_ORDER, j) * (first + j + 1) ** (_ORDER - 2))
        for j in range(_ORDER + 1)
    ]
    bottom = sum(weights[1:], weights[0])
    if bottom.holds_zero():
        return None
    result: Interval = sum(w * s for w, s in zip(weights, sums[first:], strict=True)) * bottom.reciprocal()
    return result


# A limit is approached to within about 2^-this, at each rung in turn.
RUNGS = (3, 6, 12, 24, 48, 96, 192)


def limit(at_rung: Sequence) -> Estimate:
    values: list[Interval] = []
    for rung in RUNGS:
        try:
            value = at_rung(rung)
        except (OverLimit, Imprecise, NoConvergence):
            break
        except NoValue:
            if rung == RUNGS[-1]:
                raise
            values = []
            continue
        if value.width() > max(0, value.size()) - _USEFUL_BITS:
            break
        values.append(value)
    if len(values) < 3:
        raise NoConvergence
    moves = [second - first for first, second in pairwise(values[-4:])]
    before, last = moves[-2:]
    scale = max(0, values[-1].size())
    if last.size() < scale - _USEFUL_BITS and (last.holds_zero() or last.size() < before.size() - 3):
        return Estimate(_widened(values[-1], last.size()))
    signs = {0 if x.holds_zero() else x.sign() for x in (*moves, values[-1])}
    if len(signs) == 1 and 0 not in signs and _keeps_pace(values):
        return Estimate(math.inf * signs.pop(), doubtful=last.size() < before.size() + 10)
    raise NoConvergence


def _keeps_pace(values: list[Interval]) -> bool:
    """The moves do not shrink, nor does their growth fade ever faster, as on the way up to a far peak."""
    moves = [_logarithm([second - first]) for first, second in pairwise(values[-5:])]
    growths = [second - first for first, second in pairwise(moves)]
    fades = [first - second for first, second in pairwise(growths)]
    return growths[-1] > math.log2(0.9) and (len(fades) < 2 or fades[-1] < max(fades[-2], _NO_FADE))


def extrapolated(term: Sequence) -> Estimate:
    """The limit of a sequence that is known only at small whole numbers, as a polynomial in 1/n."""

    def through(points: range) -> Interval:
        weights = [math.prod(Fraction(n, n - m) for m in points if m != n) for n in points]
        result: Interval = sum(term(n) * w for n, w in zip(points, weights, strict=True))  # type: ignore[assignment]
        return result

    first, second = through(range(11, 11 + _ORDER)), through(range(24, 24 + 2 * _ORDER, 2))
    value = _widened(second, (first - second).size())
    if value.width() > max(0, second.size()) - _USEFUL_BITS:
        value = _widened(term(128), max((term(128) - term(n)).size() for n in (95, 96)))
    if value.width() > max(0, value.size()) - _USEFUL_BITS:
        raise NoConvergence
    return Estimate(value)
