"""Enclosures of the transcendental functions, on mpmath's routines that take the precision as an argument."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from threading import Lock
from typing import Any

from mpmath import libmp

from derive.evaluate.failures import Imprecise, OverLimit
from derive.evaluate.intervals import Interval, interval
from derive.terms.work import spend

# mpmath is right to a few units in the last place; this many more bits make that negligible.
GUARD_BITS = 12
# Arguments above 2^this take too long to reduce, and their exponentials have no use.
MAX_ARGUMENT_BITS = 256
# Past this, erf differs from ±1 by less than any precision in use.
MAX_ERF_BITS = 24
# Past this precision (1,350 digits), mpmath takes many seconds to set up its gamma function.
MAX_GAMMA_BITS = 4500

Routine = Callable[[Any, int], Any]

# mpmath keeps pi, ln 2 and its series in tables that it updates in several steps, with no lock of its own.
MPMATH_LOCK = Lock()


def _alone(routine: Routine, argument: Any, bits: int) -> Any:
    with MPMATH_LOCK:
        return routine(argument, bits + GUARD_BITS)


def _at(routine: Routine, mantissa: int, exponent: int, bits: int) -> Interval:
    return _around(_alone(routine, libmp.from_man_exp(mantissa, exponent), bits), bits)


def _around(value: Any, bits: int) -> Interval:
    negative, mantissa, exponent, length = value
    if not mantissa:
        if exponent:  # infinite
            raise Imprecise
        return Interval(0, 0, 0, bits)
    shift = max(0, bits + GUARD_BITS - length)
    centre = int(-mantissa if negative else mantissa) << shift
    return Interval(centre - (1 << GUARD_BITS), centre + (1 << GUARD_BITS), exponent - shift, bits)


def _monotone(routine: Routine, x: Interval) -> Interval:
    start = _at(routine, x.low, x.exponent, x.bits)
    return start if x.low == x.high else start.hull(_at(routine, x.high, x.exponent, x.bits))


def _moderate(x: Interval, limit: int = MAX_ARGUMENT_BITS) -> Interval:
    if x.size() > limit:
        raise Imprecise if x.width() > limit and x.holds_zero() else OverLimit
    return x


def _span(x: Interval) -> Interval:
    return Interval(0, x.high - x.low, x.exponent, x.bits)


def _is_narrow(x: Interval) -> bool:
    """Whether one value and a bound on the slope are as good as two values."""
    return x.width() < -x.bits // 2


def _exp(x: Interval) -> Any:
    if x.low != x.high and _is_narrow(_moderate(x)):
        start = _at(libmp.mpf_exp, x.low, x.exponent, x.bits)
        return start + start * _span(x) * (1 + _span(x))
    return _monotone(libmp.mpf_exp, _moderate(x))


def _ln(x: Interval) -> Any:
    if x.low != x.high and x.width() - x.size() < -x.bits // 2:
        return _at(libmp.mpf_log, x.low, x.exponent, x.bits) + _span(x) * x.reciprocal()
    return _monotone(libmp.mpf_log, x)


def _sqrt(x: Interval) -> Interval:
    shift = 2 * x.bits + x.exponent % 2
    low, high = math.isqrt(x.low << shift), math.isqrt(x.high << shift)
    return Interval(low, high + (high * high != x.high << shift), (x.exponent - shift) // 2, x.bits)


def _by_ends(routine: Routine, x: Interval) -> Interval:
    ends = libmp.from_man_exp(x.low, x.exponent), libmp.from_man_exp(x.high, x.exponent)
    low, high = _alone(routine, ends, x.bits)
    return _around(low, x.bits).hull(_around(high, x.bits))


def _wave(at_point: Routine, over_range: Routine, x: Interval) -> Interval:
    if _is_narrow(_moderate(x)):
        return _at(at_point, x.low + x.high, x.exponent - 1, x.bits).widened(_span(x) * 0.5)
    return _by_ends(over_range, x)


def _between_poles(x: Interval) -> Interval:
    if x.bits > MAX_GAMMA_BITS:
        raise OverLimit
    if _moderate(x).low <= 0:
        low, high = x.ends()
        if math.ceil(low) <= min(math.floor(high), 0):
            raise Imprecise
    return x


def _gamma(x: Interval) -> Any:
    if _between_poles(x).low > 0:
        return _by_ends(libmp.mpi_gamma, x)
    pi = constant("pi", x.bits)  # by reflection, since mpmath takes a recursive step for each unit below 0
    return pi * (ENCLOSURES["sin"](pi * x) * _gamma(1 - x)).reciprocal()


def polygamma(order: int, x: Interval) -> Interval:
    if order % 2 and x.low < 0 and not _is_narrow(x):  # it turns between the poles
        raise Imprecise
    # mpmath bounds the absolute error here, so small values need more bits.
    extra = 20 + (order + 1) * int(max(0, _between_poles(x).size()))
    if x.low < 0 and x.size() > 12:  # the recurrence takes a step for each unit
        raise OverLimit
    spend(int(-float(x)) * 3 if x.low < 0 else 0)
    value = _monotone(lambda at, bits: libmp.mpf_psi(order, at, bits + extra), x)
    return value if order else value.widened(Interval(1, 1, -x.bits, x.bits))


def _tail(x: Interval) -> Interval | None:
    """erfc |x| where it is small, to no more bits than a sum with 1 would keep."""
    size = abs(_moderate(x, MAX_ERF_BITS))
    least = float(Interval(size.low, size.low, size.exponent, 60))
    if least < 4:
        return None
    return interval(_monotone(libmp.mpf_erfc, interval(size, max(64, x.bits - int(least**2)))), x.bits)


def _erf(x: Interval) -> Any:
    return _monotone(libmp.mpf_erf, x) if (tail := _tail(x)) is None else (1 - tail) * x.sign()


def _erfc(x: Interval) -> Any:
    return 1 - _erf(x) if x.high < 0 else _monotone(libmp.mpf_erfc, _moderate(x, MAX_ERF_BITS))


def _limited(routine: Routine, x: Interval) -> Interval:
    return _monotone(routine, _moderate(x))


@lru_cache(maxsize=32)
def constant(name: str, bits: int) -> Interval:
    with MPMATH_LOCK:
        return _around((libmp.mpf_pi if name == "pi" else libmp.mpf_e)(bits + GUARD_BITS), bits)


# Any other function is worked out from these, by `elementary.VALUES`.
ENCLOSURES: dict[str, Callable[[Interval], Interval]] = {
    "exp": _exp,
    "ln": _ln,
    "sqrt": _sqrt,
    "sin": partial(_wave, libmp.mpf_sin, libmp.mpi_sin),
    "cos": partial(_wave, libmp.mpf_cos, libmp.mpi_cos),
    "asin": partial(_monotone, libmp.mpf_asin),
    "atan": partial(_monotone, libmp.mpf_atan),
    "sinh": partial(_limited, libmp.mpf_sinh),
    "tanh": partial(_limited, libmp.mpf_tanh),
    "erf": _erf,
    "erfc": _erfc,
    "normcdf": lambda x: _erfc(-x * _sqrt(interval(0.5, x.bits))) * 0.5,
    "gammafn": _gamma,
}
