"""One way to spell a term out as arithmetic, and how far the text stands behind it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product

from derive.terms.fold import folded
from derive.terms.term import Term

# With more conventions than this, a term is not refuted.
MAX_VALUES = 24
# Values this near differ only in how the text rounded them, or what they are worked out from.
SAME_SHARE = 0.01
# For when a number was given: in a scope that has closed, or by no text at all, as a quantile is
LAPSED, ALWAYS = -math.inf, math.inf


@dataclass(frozen=True)
class Value:
    term: Term
    likely: bool = True  # else it only stops a refutation
    sure: bool = True  # the text means this or one of the other values
    since: float = ALWAYS  # when the first number in it was given, by `setting.now`
    custom: str = ""  # what custom was asked for, in words

    def but(
        self, *, likely: bool = True, sure: bool = True, since: float = ALWAYS, custom: str = ""
    ) -> Value:
        return Value(
            self.term,
            self.likely and likely,
            self.sure and sure,
            min(self.since, since),
            custom or self.custom,
        )


def combined(make: Callable[..., Term | None], *choices: Sequence[Value]) -> list[Value]:
    found = []
    for parts in islice(product(*choices), 4 * MAX_VALUES):
        if term := make(*(part.term for part in parts)):
            value = Value(term, sure=math.prod(map(len, choices)) <= 4 * MAX_VALUES)
            for part in reversed(parts):
                value = value.but(likely=part.likely, sure=part.sure, since=part.since, custom=part.custom)
            found.append(value)
    return distinct(found)


def distinct(values: Iterable[Value]) -> list[Value]:
    found: dict[Term, Value] = {}
    for value in sorted(values, key=lambda value: (not value.likely, not value.sure)):
        found.setdefault(folded(value.term), value)
    return [value.but(sure=len(found) <= MAX_VALUES) for value in islice(found.values(), MAX_VALUES)]
