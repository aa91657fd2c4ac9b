"""One way to spell a term out as arithmetic, and how far the text stands behind it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

from derive.reading.scope import END
from derive.terms.fold import folded
from derive.terms.term import Term

# With more conventions than this, a term is not refuted.
MAX_VALUES = 24
# Values this near differ only in how the text rounded them, or what they are worked out from.
SAME_SHARE = 0.01


class Moment(NamedTuple):
    """When the text gave a number. A definition comes before any words that follow it."""

    definitions: int  # so far
    sentence: int = 0
    is_late: bool = False  # after the sentence's own doubts about what came before it


# In a scope that has closed, and by no text at all, as for a quantile
LAPSED, ALWAYS = Moment(-1), Moment(END)


@dataclass(frozen=True)
class Value:
    term: Term
    likely: bool = True  # else it only stops a refutation
    sure: bool = True  # the text means this or one of the other values
    since: Moment = ALWAYS  # of the first number in it
    custom: str = ""  # what custom was asked for, in words

    def but(
        self, *, likely: bool = True, sure: bool = True, since: Moment = ALWAYS, custom: str = ""
    ) -> Value:
        likely, sure = self.likely and likely, self.sure and sure
        return Value(self.term, likely, sure, min(self.since, since), custom or self.custom)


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
