"""The ways in which a term has no value at a point."""

from __future__ import annotations

from typing import Any


class NoValue(Exception):
    """Each kind carries the code and the message that a user sees if it happens at every point."""

    code = "nowhere-real"
    message = "no point was found at which both sides are real numbers"

    def __init__(self, shortfall: float = 1.0) -> None:
        self.suspects: list[Any] = []  # the slots of the point that are to blame, where that is known
        self.shortfall = shortfall  # how far a value is from where it must be, which guides the search


class OutOfRange(NoValue):
    """An index or a size does not fit, which other values of the whole numbers could mend."""


class Singular(NoValue):
    """A division by zero, or a pole."""


class LogOfZero(Singular):
    """Infinite, yet 0 when it is multiplied by 0."""


class Imprecise(NoValue):
    code = "too-few-points"
    message = "the value could not be pinned down at the highest precision"


class OverLimit(NoValue):
    code = "over-limit"
    message = "a number or a count of terms is too large to work out"


class NoConvergence(NoValue):
    code = "no-convergence"
    message = "a series, limit or integral did not settle on a value"


class Unmet(NoValue):
    code = "unsampled-condition"
    message = "no point was found that meets the stated conditions"


class Divergent(NoConvergence):
    message = "a series or an integral diverges on part of the stated domain; say where it converges"


class Unsupported(NoValue):
    code = "too-few-points"
    message = "the expression has a part with no numeric value, or shapes that do not fit"


class Touching(NoValue):
    code = "sides-meet"
    message = "the sides are equal at some points, as far as numbers can tell"
