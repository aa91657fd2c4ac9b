"""Entries at a computed index, which may lie outside their array."""

from __future__ import annotations

from derive.reading.resolve.matching import offset, rewrite_values, shifted
from derive.reading.scope import OPEN, Scope
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import subterms
from derive.testing.bodies import places_and_sizes


def guarded(product: Term) -> Term:
    """An indicator keeps a computed index from being read where it is 0, as in `1[t > 1] x_{t-1}`."""
    tests = [factor for factor in product.args if factor.op in b.CONDITIONS]
    rest = [factor for factor in product.args if factor not in tests]
    entries = (part for part in subterms(*rest) if part.op == "sym")
    places = [place for entry in entries for place in entry.args if place.args]
    tested = {side for test in tests for side in test.args if side.op == "sym"}
    if tested.isdisjoint(subterms(*places)):
        return product
    test = Term("and", tuple(tests)) if len(tests) > 1 else tests[0]
    return b.cases((b.mul(*rest, spelling=product.name), test), (b.ZERO, b.ONE))


def within_array(scope: Scope, total: Term) -> Term:
    """A sum of `x_{i+1} - x_i` with no limits goes as far as both exist."""
    body, index, low, high = total.args
    pairs = places_and_sizes(scope, subterms(body))
    reaches = [(offset(place)[1], size) for place, size in pairs if offset(place)[0] is index]
    shifts, sizes = {shift for shift, _ in reaches}, {size for _, size in reaches}
    if (low, high) != (OPEN, OPEN) or len(shifts) < 2 or len(sizes) > 1 or OPEN in sizes:
        return total
    return total.with_args((body, index, b.num(1 - min(shifts)), shifted(sizes.pop(), -max(shifts))))


def padded(term: Term) -> Term:
    """With 0 for each entry of a window that lies outside its array."""

    def or_zero(part: Term) -> Term:
        pairs = zip(part.args[1:], b.axis_sizes(part.args[0]), strict=True) if part.op == "entry" else ()
        for place, size in [(place, size) for place, size in pairs if place.op in ("add", "mul")]:
            inside = Term("and", (b.compare(b.ONE, "≤", place), b.compare(place, "≤", size)))
            part = b.cases((part, inside), (b.ZERO, b.ONE))
        return part

    return rewrite_values(term, or_zero)
