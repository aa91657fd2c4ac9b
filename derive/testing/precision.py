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

    def rounded(self, array: Floats) -> Floats:
        significand, exponent = np.frexp(array)
        return np.asarray(np.ldexp(np.round(np.ldexp(significand, self.bits)), exponent - self.bits))


DOUBLE = Precision(
    "float64", 53, 2.0**-1022, 1e300, 1e-7, 1e-12, 2.0**-44, 1e-6, 1e-3, 1e-8, 13, (37, 710, 745)
)
SINGLE = Precision("float32", 24, 2.0**-126, 1e30, 1e-4, 4e-6, 2.0**-17, 1e-1, 3e-2, 1e-5, 7, (17, 89, 104))
HALF = Precision("float16", 11, 2.0**-14, 1e4, 1e-2, 4e-3, 2.0**-8, 1, 1e-1, 1e-2, 3, (8, 12, 17))
BRAIN = replace(
    HALF, name="bfloat16", bits=8, tiny=SINGLE.tiny, largest=1e30, rtol=5e-2, floor=3e-2, nudge=2.0**-5
)
PRECISIONS = {precision.name: precision for precision in (DOUBLE, SINGLE, HALF, BRAIN)}
