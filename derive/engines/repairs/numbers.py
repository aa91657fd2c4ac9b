"""Edits whose new number is worked out, and not guessed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice

from derive.engines.repairs.edits import flipped
from derive.engines.repairs.sites import Candidate, Site, sides_of, sites
from derive.evaluate.numbers import entries, is_closed
from derive.terms.build import matrix, neg, num, rows_of
from derive.terms.claims import Claim
from derive.terms.decimals import figure
from derive.terms.term import Term

# A whole number or simple fraction that was fitted is believed only if it is this small.
MAX_FITTED, MAX_DENOMINATOR = 10_000, 12
# Each fit costs as much as several other edits.
MAX_NUMBERS = 12


def right_digits(claim: Claim, closed: Claim) -> list[Candidate]:
    """The result as it should have been shown. `closed` is the claim with a number for each operator."""
    for side, result, worked in ((1, claim.right, closed.left), (0, claim.left, closed.right)):
        rows = rows_of(result) if result.op == "matrix" else [(result,)]
        parts = [part for row in rows for part in row]
        values = entries(worked) if all(map(figure, parts)) else None
        if values and len(values) == len(parts):
            right = iter(map(as_shown, values, parts))
            new = (
                matrix([[next(right) for _ in row] for row in rows]) if result.op == "matrix" else next(right)
            )
            return [(side, Site(result), new, "number")]
    return []


def as_shown(value: Fraction, like: Term) -> Term:
    """The value in the form of the number `like`, with no fewer significant digits."""
    if like.op == "neg":
        return as_shown(value, like.args[0])
    if value < 0:
        return neg(as_shown(-value, like))
    shown = figure(like)
    if like.op != "num" and shown and (inner := figure(like.args[0])):
        return like.with_args((as_shown(value * inner.unit / shown.unit, like.args[0]), *like.args[1:]))
    if not like.unit and abs(value - round(value)) < Fraction(1, 10**20) * value:
        return num(round(value))
    unit, digits = (like.unit, shown.digits) if like.unit and shown else (Fraction(1), 3)
    while value % unit and value / unit < 10 ** (min(digits, 3) - 1):
        unit /= 10
    return num(round(value / unit) * unit, unit if like.unit or unit < 1 else Fraction(0))


def exact_fraction(claim: Claim) -> Iterator[Candidate]:
    """A result that is a fraction of whole numbers, with both of them put right."""
    right = claim.right
    is_fraction = right.op == "div" and right.name != "%" and all(part.op == "num" for part in right.args)
    values = entries(claim.left) if is_fraction and is_closed(claim.left) else None
    if values and len(values) == 1:
        top, bottom = map(num, abs(values[0]).limit_denominator(MAX_FITTED).as_integer_ratio())
        new = right.with_args((top, bottom))
        yield 1, Site(right), neg(new) if values[0] < 0 else new, "number"


def moved_points(claim: Claim, side: int) -> Iterator[Candidate]:
    """Each number with a zero more or less."""
    for site in _numbers(claim, side):
        for scale in (Fraction(10), Fraction(1, 10)):
            value, unit = site.term.number * scale, site.term.unit * scale
            if unit or value.denominator == 1:
                yield side, site, num(value, unit), "number"


def _numbers(claim: Claim, side: int) -> Iterator[Site]:
    places = sites(sides_of(claim)[side])
    return islice((site for site in places if site.term.op == "num" and site.term.number), MAX_NUMBERS)


def fitted_numbers(claim: Claim, side: int, gap: Callable[[int, Term], float | None]) -> Iterator[Candidate]:
    """For each number, the value that closes the gap if the side is linear in it or in its reciprocal."""
    own = sides_of(claim)[side]
    for site in _numbers(claim, side):
        old = site.term.number
        once, twice = gap(side, own), gap(side, site.replaced(num(2 * old)))
        if once and twice is not None and once != twice and abs(part := once / (once - twice)) < MAX_FITTED:
            scales = [1 + part] + ([1 / (1 - part / 2)] if part != 2 else [])
            yield from ((side, site, _simple(old * Fraction(s), site.term), "number") for s in scales)


def _simple(value: Fraction, like: Term) -> Term:
    near = abs(value).limit_denominator(10**6 if like.unit else MAX_DENOMINATOR)
    term = as_shown(near, like) if like.unit else num(near)
    return flipped(term) if value < 0 else term
