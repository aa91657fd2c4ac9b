"""Ordinary habits of hand arithmetic. A line that one of them explains is loosely written, and no slip."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from derive.evaluate.numbers import entries
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.decimals import figure, is_rounded
from derive.terms.term import Term
from derive.terms.walk import contains, rewrite, substitute, subterms, unnamed

# Quotients that are tried one at a time, and the places at which an endless one may have been cut.
MAX_QUOTIENTS, CUT_PLACES = 6, (2, 3, 4)
# A float is right to about sixteen digits, and prints one more.
FLOAT_DIGITS = 15
_HUNDRED, _DEGREE = b.num(100), b.div(b.PI, b.num(180))
_OF_ANGLES = ("sin", "cos", "tan", "cot", "sec", "csc")
_ANGLES = tuple(f"a{name}" for name in _OF_ANGLES)

Sides = tuple[Term, Term]


class Habit(NamedTuple):
    code: str
    message: str
    meant: Callable[[Term, Term], Iterator[Sides]]  # from the side that is worked out, and its result


def _value(term: Term) -> Fraction | None:
    found = None if term.shape else entries(term)
    return found[0] if found else None


def _is_percentage(term: Term) -> bool:
    return term.op == "div" and term.name == "%"


def _quotients(term: Term) -> dict[Term, Fraction]:
    """Those that are not whole, and not rounded as written, with their values."""
    rounded = {part.args[0] for part in subterms(term) if part.op in ("floor", "ceil")}
    parts = [
        part for part in subterms(term) if part.op == "div" and not (_is_percentage(part) or part in rounded)
    ]
    return {part: x for part in parts[:MAX_QUOTIENTS] if (x := _value(part)) and x.denominator > 1}


def _whole_count(worked: Term, result: Term) -> Iterator[Sides]:
    if is_rounded(result) or contains(result, "div") or not (quotients := _quotients(worked)):
        return
    counts = [part for part, value in quotients.items() if value > 1]
    for op in ("floor", "ceil"):
        if unnamed(worked).op in ("div", "mul"):
            yield b.apply(op, worked), result
        for chosen in [[part] for part in counts] + [counts] * (len(counts) > 1):
            wholes: dict[Term, Term] = {}
            for part in sorted(chosen, key=lambda part: part.depth):
                wholes[part] = b.apply(op, substitute(part, wholes))
            yield substitute(worked, wholes), result


def _per_cent(worked: Term, result: Term) -> Iterator[Sides]:
    def bare(term: Term) -> Term:
        return rewrite(term, lambda part: part.args[0] if _is_percentage(part) else part)

    yield worked, bare(result)
    yield bare(worked), bare(result)
    if worked.op == "add" and len(worked.args) == 2 and any(map(_is_percentage, subterms(worked.args[1]))):
        yield b.mul(worked.args[0], b.add(b.ONE, worked.args[1])), result  # as in 80 - 20% = 64
    value = _value(worked) if figure(result) and bare(result) is result else None
    if value and (abs(value) < 1 or unnamed(worked).op == "div" or bare(worked) is not worked):
        yield b.mul(worked, _HUNDRED), result


def _degrees(worked: Term, result: Term) -> Iterator[Sides]:
    def in_degrees(part: Term) -> Term:
        if part.op in _OF_ANGLES and b.PI not in subterms(part):
            return part.with_args((b.mul(part.args[0], _DEGREE),))
        return b.div(part, _DEGREE) if part.op in _ANGLES else part

    yield rewrite(worked, in_degrees), rewrite(result, in_degrees)
    if b.PI in subterms(worked) and b.PI not in subterms(result):
        yield b.div(worked, _DEGREE), result


def _cut_quotient(worked: Term, result: Term) -> Iterator[Sides]:
    """The result must then follow exactly, or nearly any last digit would be excused."""
    quotients, shown = _quotients(worked), _value(result)
    for places in CUT_PLACES if quotients else ():
        cut = {part: b.num(Fraction(math.trunc(x * 10**places), 10**places)) for part, x in quotients.items()}
        if _value(meant := substitute(worked, cut)) == shown:
            yield meant, result


def _printed_table(worked: Term, result: Term) -> Iterator[Sides]:
    """A table of the normal law is entered with two decimals."""
    areas = (part for part in subterms(worked) if part.op == "normcdf")
    entered = {part: part.with_args((b.num(round(z, 2)),)) for part in areas if (z := _value(part.args[0]))}
    yield substitute(worked, entered), result


def _floating_point(worked: Term, result: Term) -> Iterator[Sides]:
    shown = figure(result)
    if shown and not shown.whole and shown.digits > FLOAT_DIGITS:
        unit = shown.unit * 10 ** (shown.digits - FLOAT_DIGITS + 1)
        yield worked, b.num(round(shown.value / unit) * unit, unit)


HABITS = (
    Habit("whole-count", "it holds if a quotient is taken as a whole count; write ⌊ ⌋ or ⌈ ⌉", _whole_count),
    Habit("per-cent", "it holds but for a per cent sign that is missing or extra", _per_cent),
    Habit("degrees", "it holds if angles are in degrees; write °", _degrees),
    Habit("cut-quotient", "it holds if a quotient is cut off after a few digits; write ≈", _cut_quotient),
    Habit(
        "rounding-unclear", "it holds if z is rounded to two places, as for a table; write ≈", _printed_table
    ),
    Habit("floating-point", "it holds but for the last digits of a float; write ≈", _floating_point),
)


def explaining(claim: Claim, holds: Callable[[Claim], bool]) -> Habit | None:
    """The habit under which an equation between numbers holds."""
    written = (claim.left, claim.right)
    if any(contains(side, "integral", "limit") for side in written):
        return None  # nobody works these out by hand, and each try would be slow
    orders = [sides for sides in (written, written[::-1]) if figure(sides[1]) or not figure(sides[0])]
    for habit in HABITS:
        meant = dict.fromkeys(found for sides in orders for found in habit.meant(*sides) if found != sides)
        if any(holds(replace(claim, left=left, right=right)) for left, right in meant):
            return habit
    return None
