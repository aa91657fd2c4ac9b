"""The place of a repair, quoted for a reader who sees no pointer under the source."""

from __future__ import annotations

import re
from typing import NamedTuple

# Characters of the source on each side of an edit: enough to find the place.
CONTEXT = 24
_SPACE = re.compile(r"\s+")


class Slip(NamedTuple):
    """The source that a suggestion replaces, and what stands around it."""

    before: str
    replaced: str
    after: str


def around(before: str, replaced: str, after: str) -> Slip:
    """On one line, and cut at a space if there is one: half a command misleads."""
    before, replaced, after = (_SPACE.sub(" ", part) for part in (before, replaced, after))
    if len(before) > CONTEXT:
        tails = (before[-size:] for size in range(CONTEXT, 1, -1) if before[-size] == " ")
        before = "…" + next((tail for tail in tails if tail.count("}") <= tail.count("{")), before[-CONTEXT:])
    if len(after) > CONTEXT:
        after = after[: after.rfind(" ", 1, CONTEXT) + 1 or CONTEXT] + "…"
    return Slip(before, replaced, after)
