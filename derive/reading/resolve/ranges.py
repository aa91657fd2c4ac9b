"""The limits that were not written, and the range of each free index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from derive.reading.resolve import names
from derive.reading.resolve.matching import offset, parts_of, rewrite_values, shifted, whole_number
from derive.reading.resolve.record import Record, Refusal
from derive.reading.scope import OPEN, size_of
from derive.terms.build import INFINITY, ONE, ZERO, axis_sizes, compare, neg, sym
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names
from derive.terms.work import spend

COUNTING = frozenset({"sum", "prod", "maxover", "minover"})
Range = tuple[Term, Term]
Slot = tuple[Name, int]  # a family, and a place among its indices


def uses(body: Term, index: Term) -> Iterator[Term]:
    """The subterms in which the index is free."""
    seen: set[Term] = set()
    stack = [body]
    while stack:
        term = stack.pop()
        if term not in seen and index.name in free_names(term):
            spend(1)
            seen.add(term)
            yield term
            stack.extend(reversed(term.args[1:] if index in bound_by(term) else term.args))


def picked(body: Term, index: Term) -> Iterator[tuple[Term, Fraction]]:
    """The length of each vector whose entries the index picks, and the number that is added to it there."""
    for part in uses(body, index):
        for place, size in (
            zip(part.args[1:], axis_sizes(part.args[0]), strict=False) if part.op == "entry" else ()
        ):
            base, shift = offset(place)
            if base is index:
                yield size, shift


def extents(body: Term, index: Term, shift: int = 0) -> Iterator[Term]:
    """A vector that starts at 0 has a shift of 1."""
    return (size for size, added in picked(body, index) if added == shift)


def extent(body: Term, index: Term, shift: int = 0) -> Term | None:
    return next(extents(body, index, shift), None)


def _slots(body: Term, index: Term) -> list[Slot]:
    indexed = (part for part in uses(body, index) if part.op == "sym" and index in part.args)
    return [(part.name, part.args.index(index)) for part in indexed]


class Ranges:
    """`read` resolves a written term that the scope supplies."""

    def __init__(self, record: Record, terms: Sequence[Term], read: Callable[[Term], Term]) -> None:
        self.record = record
        self.read = read
        self.parts = parts_of(*terms)
        self.sums = [part for part in self.parts if part.op in COUNTING and OPEN not in part.args]
        self.invented: list[tuple[set[Slot | str], Term]] = []

    def closed(self, terms: Sequence[Term]) -> list[Term]:
        if OPEN not in self.parts:
            return list(terms)
        return [rewrite_values(term, self._close) for term in terms]

    def _close(self, term: Term) -> Term:
        if OPEN not in term.args[2:] or term.op not in (*COUNTING, "integral"):
            return term
        body, index, low, high = term.args
        if term.op == "integral":
            self.record.guessed = True
            if sum(part.op == "integral" for part in self.parts) == 1 and _is_gaussian(body, index):
                return term.with_args((body, index, neg(INFINITY), INFINITY))
            ends = [sym(rf"{names.shown(index)}_{{\mathrm{{{end}}}}}") for end in ("low", "high")]
            self.record.conditions.append(compare(ends[0], "<", ends[1]))
            return term.with_args((body, index, *ends))
        if low is OPEN and high is not OPEN and high.op == "sym" and not self._is_count(high):
            self.record.guessed = True
            return term.with_args((body, index, ONE, size_of(high)))
        known = self.range_of(body, index) or self._by_name(index) or _from_zero(body, index)
        found = known or self._invent(body, index)
        return term.with_args(
            (body, index, found[0] if low is OPEN else low, found[1] if high is OPEN else high)
        )

    def _is_count(self, symbol: Term) -> bool:
        r"""`\sum_i^n` has a count where a sum over a set has the set."""
        return not symbol.name.is_capital or any(part.args[3] is symbol for part in self.sums)

    def range_of(self, body: Term, index: Term) -> Range | None:
        stated = self.record.scope.ranges
        if (size := extent(body, index)) is not None:
            return ONE, size
        slots = _slots(body, index)
        for key in (index.name, *(name for name, _ in slots if name.indices == 1)):
            if key in stated:
                return self.read(stated[key][0]), self.read(stated[key][1])
        for other in self.sums:
            if not set(slots).isdisjoint(_slots(*other.args[:2])) and index.name not in free_names(
                other.args[3]
            ):
                return other.args[2], other.args[3]
        return None

    def _by_name(self, index: Term) -> Range | None:
        return next(((other.args[2], other.args[3]) for other in self.sums if other.args[1] is index), None)

    def _invent(self, body: Term, index: Term) -> Range:
        self.record.guessed = True
        keys: set[Slot | str] = {index.name, *_slots(body, index)}
        for known, size in self.invented:
            if not known.isdisjoint(keys):
                known |= keys
                return ONE, size
        self.invented.append((keys, sym(rf"\mathrm{{count}}_{{{names.shown(index)}}}")))
        return ONE, self.invented[-1][1]


def _is_gaussian(body: Term, variable: Term) -> bool:
    """Whether it has a normal density, which is integrated over the whole line."""
    calls = (part for part in uses(body, variable) if part.op == "call")
    return any(call.name.letter == "N" and call.args[0] is variable and call.args[1:] for call in calls)


def _from_zero(body: Term, index: Term) -> Range | None:
    size = extent(body, index, 1)
    return None if size is None else (ZERO, shifted(size, -1))


def index_conditions(ranges: Ranges, terms: Sequence[Term]) -> list[Term]:
    """Each free index lies in its range, and each entry that is named exists."""
    whole = Term("row", tuple(terms))
    free = free_names(whole)
    found: list[Term] = []
    for index in dict.fromkeys(offset(place)[0] for part in ranges.parts for place in _places(part)):
        if index.op == "sym" and index.name in free and not index.args:
            found += _bounds(ranges, whole, index)
    for part in ranges.parts:
        if part.op == "entry":
            for place, size in zip(part.args[1:], axis_sizes(part.args[0]), strict=True):
                found += _exists(place, size, free)
        elif part.op == "sym" and part.args:
            found += _reached(ranges, part)
        elif part.op in COUNTING:
            body, index, low, high = part.args
            if length := extent(body, index):
                found += _exists(high, length, free)
            elif low is ZERO and (length := extent(body, index, 1)):
                found += _exists(shifted(high, 1), length, free)
    return found


def _places(part: Term) -> tuple[Term, ...]:
    if part.op == "named":
        return _places(part.args[0])
    return (
        part.args if part.op == "sym" or part.name == "delta" else part.args[1:] if part.op == "entry" else ()
    )


def _bounds(ranges: Ranges, whole: Term, index: Term) -> list[Term]:
    if any(index.name in free_names(limit) for part in ranges.sums for limit in part.args[2:]):
        return []
    stated = ranges.record.scope.ranges.get(index.name)
    limits = tuple(map(ranges.read, stated)) if stated else ranges.range_of(whole, index)
    if not limits or not all(free_names(limit) <= free_names(whole) for limit in limits if not stated):
        return []
    pairs = ((limits[0], index), (index, limits[1]))
    return [
        compare(low, "≤", high) for low, high in pairs if high is not INFINITY and OPEN not in (low, high)
    ]


def _exists(place: Term, size: Term, free: frozenset[str]) -> list[Term]:
    number, length = whole_number(place), whole_number(size)
    if number is not None and (number < 1 or (length is not None and number > length)):
        if number < 1:
            raise Refusal("shape-unclear", f"there is no entry {number}")
        raise Refusal("no-such-entry", f"there is no entry {number} among {length}")
    if number is not None:
        return [compare(place, "≤", size)] if number > 1 and length is None else []
    if not free_names(place) <= free or offset(place)[0].op != "sym" or shifted(place) is size:
        return []
    return [compare(ONE, "≤", place), compare(place, "≤", size)]


def _reached(ranges: Ranges, symbol: Term) -> list[Term]:
    """A derivative by `w_3` of a sum over `w_k` needs the sum to reach 3."""
    if not any(part.op == "diff" and part.args[1] is symbol for part in ranges.parts):
        return []
    return [
        compare(place, "≤", other.args[3])
        for position, place in enumerate(symbol.args)
        if offset(place)[0] is ZERO and place not in (ZERO, ONE)
        for other in ranges.sums
        if other.args[3].op == "sym" and (symbol.name, position) in _slots(*other.args[:2])
    ]
