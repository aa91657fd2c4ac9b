"""The float formats that code computes in, and what each may be asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from derive.testing.layout import Floats


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int  # of the significand
    tiny: float  # the least normal number
    largest: float  # larger values leave a correct function no room for its intermediate results
    rtol: float
    floor: float  # the absolute tolerance, as a share of the formula's ordinary values
    nudge: float  # the roundings that an input may be off by
    saturation: float  # the most that is excused because a factor such as 1 - σ rounds to 0
    lost: float  # where a nudge moves the value by this share, the point says nothing about the code
    close: float  # entries this close are made equal, since no code can tell their spread from rounding
    tame: float  # up to this argument, an exponential costs no code many digits
    landmarks: tuple[float, ...]  # where e^-x is lost beside 1, e^x overflows, and e^-x underflows
    passing: int = 4  # the roundings of the largest input that a sum may pass on to a small result

    @property
    def usual(self) -> Precision | None:
        """What most ordinary points meet, in a format so short that its worst case would hide a slip."""
        unit = 2.0**-self.bits
        if self.bits > HALF.bits:
            return None
        return replace(self, rtol=3 * unit, floor=unit / 16, nudge=1.5 * unit, saturation=0, passing=0)

    def rounded(self, array: Floats) -> Floats:
        significand, exponent = np.frexp(array)
        return np.asarray(np.ldexp(np.round(np.ldexp(significand, self.bits)), exponent - self.bits))


DOUBLE = Precision(
    "float64", bits=53, tiny=2.0**-1022, largest=1e300, rtol=1e-7, floor=1e-12, nudge=2.0**-44,
    saturation=1e-6, lost=1e-3, close=1e-8, tame=13, landmarks=(37, 710, 745),
)  # fmt: skip
SINGLE = Precision(
    "float32", bits=24, tiny=2.0**-126, largest=1e30, rtol=1e-4, floor=4e-6, nudge=2.0**-17,
    saturation=1e-1, lost=3e-2, close=1e-5, tame=7, landmarks=(17, 89, 104),
)  # fmt: skip
HALF = Precision(
    "float16", bits=11, tiny=2.0**-14, largest=1e4, rtol=1e-2, floor=4e-3, nudge=2.0**-8,
    saturation=1, lost=1e-1, close=1e-2, tame=3, landmarks=(8, 12, 17),
)  # fmt: skip
BRAIN = replace(
    HALF, name="bfloat16", bits=8, tiny=SINGLE.tiny, largest=1e30, rtol=5e-2, floor=3e-2, nudge=2.0**-5
)
PRECISIONS = {precision.name: precision for precision in (DOUBLE, SINGLE, HALF, BRAIN)}
