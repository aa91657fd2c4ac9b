"""How the work for one link is shared out. Work that runs out never makes a link hold or fail."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from derive.engines.findings import Finding, Open
from derive.terms.work import Exhausted, Meter, meter, metered, share

__all__ = ["OVER_LIMIT", "Exhausted", "allowance", "decided", "quickly"]

Answer = TypeVar("Answer")

# All the readings, points, proofs and repairs of one link: under a second.
LINK_STEPS = 120_000
# One decision leaves some of that for the other readings.
DECISION_STEPS = 70_000
# A quick check is tried on many readings that mostly fail. Plain ones take a few hundred steps.
QUICK_STEPS = 6_000
# Once one check has run out, the other readings are likely to be as hard, and only plain ones get a look.
LATE_QUICK_STEPS = 1_500
# A search for repairs, in each view of a claim. Most slips that are found at all show within half of it.
REPAIR_STEPS = 8_000
# One that only a slip of the pen could end. Those are tried first.
BRIEF_REPAIR_STEPS = 2_000
# Each later look at a link that was left undecided.
SECOND_LOOK_STEPS = 70_000
# All the steps of a hole that holds a probability or a moment. Most exercises take a tenth of it.
RANDOM_HOLE_STEPS = 150_000

OVER_LIMIT = Open("over-limit", "deciding this takes more work than one link is allowed")


def allowance(steps: int | None = None) -> AbstractContextManager[Meter]:
    """Wraps all the work on one link, which may then raise `Exhausted`.

    If the meter ends up `cut_short`, a reading that might hold went unchecked, so the link is not refuted.
    """
    return metered(steps or LINK_STEPS)


def decided(decision: Callable[[], Finding]) -> Finding:
    otherwise: Finding = OVER_LIMIT
    return _within(DECISION_STEPS, decision, otherwise)


def quickly(check: Callable[[], Answer], otherwise: Answer) -> Answer:
    return _within(LATE_QUICK_STEPS if meter().cut_short else QUICK_STEPS, check, otherwise)


def _within(steps: int, job: Callable[[], Answer], otherwise: Answer) -> Answer:
    try:
        with share(steps):
            return job()
    except Exhausted:
        meter().cut_short = True
        return otherwise
