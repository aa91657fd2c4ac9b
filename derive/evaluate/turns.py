"""Where the terms of a series, or an integrand over an infinite range, have settled into their tail.

A narrow bump far out escapes any sample of the whole, but not of the parts: in 1/n² + exp(-(n - 5000)²)
the second summand grows and then shrinks, and in n - 5000 one summand overtakes the other.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from derive.evaluate.arithmetic import Number
from derive.evaluate.failures import NoValue
from derive.evaluate.precise import magnitude
from derive.terms.term import Term
from derive.terms.walk import subterms, unnamed

# The parts are looked at this far out, as powers of two.
_POWERS = (*range(4, 13), 20, 56, 60)
# These go up and down for ever, so only what stands inside them is looked at.
_WAVES = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "floor", "ceil", "call"})
# Sizes are known to a bit or two, so a smaller change is none.
_SLACK = 2


def last_turn(parts: Sequence[Term], value: Callable[[Term, int], Number]) -> int:
    """A distance beyond which each of the varying parts is seen only to grow or only to shrink."""
    erratic = {p for p in parts if p.op in _WAVES or p.shape or (p.op in ("sym", "row") and p.args)}
    turn = 0
    for part in parts:
        if part.args and erratic.isdisjoint(subterms(part)):
            sizes = _sizes(part, value)
            turn = max(turn, _reversal(sizes))
            if part.op == "add":
                turn = max(turn, _overtaking([_sizes(unnamed(arg), value) for arg in part.args]))
    return turn


def _sizes(term: Term, value: Callable[[Term, int], Number]) -> dict[int, float]:
    found = {}
    for power in _POWERS:
        with suppress(NoValue):
            if (size := magnitude(value(term, 2**power))) is not None:
                found[2**power] = size
    return found


def _reversal(sizes: dict[int, float]) -> int:
    """The place that follows the last peak or trough."""
    turn, direction, reference = 0, 0, next(iter(sizes.values()), 0)
    for place, size in sizes.items():
        change = size - reference
        if change * direction > 0 or abs(change) > _SLACK:
            turn = place if change * direction < 0 else turn
            direction, reference = 1 if change > 0 else -1, size
    return turn


def _overtaking(summands: list[dict[int, float]]) -> int:
    """The place from which one summand stays the largest, if another was well ahead before."""
    places = sorted({place for sizes in summands for place in sizes}, reverse=True)
    if not places:
        return 0
    winner = max((sizes for sizes in summands if places[0] in sizes), key=lambda sizes: sizes[places[0]])
    for later, place in pairwise(places):
        if place in winner and any(s[place] > winner[place] + _SLACK for s in summands if place in s):
            return later
    return 0
