"""Enclosures of the distribution functions and quantiles of z, t, χ² and F, on mpmath."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from typing import Any

import mpmath

from derive.evaluate.failures import Imprecise, NoValue, OverLimit
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.special import MPMATH_LOCK
from derive.terms.work import spend

# mpmath works with this many more bits than are asked for, up to a limit.
GUARD_BITS, MAX_BITS = 40, 700
# mpmath's series converge too slowly past these.
MAX_FREEDOM, MAX_ARGUMENT = 5000, 10**6
STEPS = 300  # the work of one value


def _beta(m: Any, first: Any, second: Any, x: Any) -> Any:
    if x > first / (first + second):  # the series converges on the near side of the mean
        return 1 - m.betainc(second, first, 0, 1 - x, regularized=True)
    return m.betainc(first, second, 0, x, regularized=True)


# Each takes an mpmath context, a point and the degrees of freedom.
_CUMULATIVE: dict[str, Callable[..., Any]] = {
    "norm": lambda m, x: m.ncdf(x),
    "t": lambda m, x, n: (1 + m.sign(x) * _beta(m, m.mpf(0.5), n / 2, x * x / (n + x * x))) / 2,
    "chi2": lambda m, x, n: 1 - m.gammainc(n / 2, x / 2, regularized=True) if x > 0 else m.zero,
    "f": lambda m, x, n, d: _beta(m, n / 2, d / 2, n * x / (n * x + d)) if x > 0 else m.zero,
}
NAMES = [
    f"{family}{kind}" for family in _CUMULATIVE for kind in ("cdf", "quantile") if family + kind != "normcdf"
]


@cache
def _context() -> Any:
    return mpmath.mp.clone()


def enclosure(name: str, args: Sequence[Interval]) -> Interval:
    """Each is monotone in each argument over so short a range, and so has its extremes at the corners."""
    spend(STEPS)
    ends = [arg.ends() for arg in args]
    if any(high - low > abs(high) / 2**40 for low, high in ends):
        raise Imprecise
    if any(low <= 0 for low, _ in ends[1:]) or (
        name.endswith("quantile") and not 0 < ends[0][0] <= ends[0][1] < 1
    ):
        raise NoValue
    if (
        any(not Fraction(1, 2) < high <= MAX_FREEDOM for _, high in ends[1:])
        or abs(ends[0][0]) > MAX_ARGUMENT
    ):
        raise OverLimit
    if (bits := args[0].bits) > MAX_BITS:
        raise OverLimit
    values = [_value(name, corner, bits) for corner in product(*map(set, ends))]
    if name.endswith("quantile") and not any(values):  # the median of a symmetric law
        return interval(0, bits)
    margin = (1 + max(map(abs, values))) / 2**bits
    return interval(min(values) - margin, bits).hull(interval(max(values) + margin, bits))


@lru_cache(maxsize=256)
def _value(name: str, args: tuple[Fraction, ...], bits: int) -> Fraction:
    m, cumulative = _context(), _CUMULATIVE[name.removesuffix("cdf").removesuffix("quantile")]
    try:
        with MPMATH_LOCK, m.workprec(bits + GUARD_BITS):
            x, *freedoms = (m.mpf(arg.numerator) / arg.denominator for arg in args)
            if name.endswith("cdf"):
                value = cumulative(m, x, *freedoms)
            else:
                value = _root(m, lambda at: cumulative(m, at, *freedoms) - x, bits)
    except (mpmath.libmp.NoConvergence, ValueError, ZeroDivisionError):
        raise OverLimit from None
    return Fraction(*mpmath.libmp.to_rational(value._mpf_))


def _root(m: Any, rising: Callable[[Any], Any], bits: int) -> Any:
    """Narrowed by bisection, finished by mpmath, and checked by a change of sign around it."""
    if not rising(m.zero):
        return m.zero
    low, high = -m.one, m.one
    while rising(low) > 0 or rising(high) < 0:
        if high > MAX_ARGUMENT:
            raise OverLimit
        low, high = 4 * low, 4 * high
    for _ in range(bits):
        if high - low < abs(high) / 64:
            break
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    root = m.findroot(
        rising, (low, high), solver="secant", verify=False, tol=m.ldexp(1, -bits - 20), maxsteps=bits
    )
    step = m.ldexp(1, -bits - 1)
    if not rising(root - step) <= 0 <= rising(root + step):
        raise OverLimit
    return root
