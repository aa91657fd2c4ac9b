"""Numbers and points as a reader would write them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import groupby

from mpmath import libmp

from derive.evaluate.arithmetic import Number
from derive.evaluate.frames import Slot, argument
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.matrices import Matrix, Value, entries
from derive.evaluate.special import MPMATH_LOCK
from derive.terms.build import sym
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import substitute

# Values are shown to this many digits, unless it takes more to tell two apart.
DIGITS = 4
MAX_DIGITS = 60
# Whole numbers, and the parts of fractions, are written out below these.
_LONGEST = 10**30
_LONGEST_PART = 1000
# A longer family whose members are all equal is shown once, with letters for its indices.
_LONGEST_FAMILY = 12


def number_text(x: Number, digits: int = DIGITS) -> str:
    if type(x) is float and math.isinf(x):
        return "∞" if x > 0 else "-∞"
    if type(x) is Interval and x.low == x.high and abs(x.exponent) < x.bits * 2:
        x = x.ends()[0]
    if type(x) is not Interval:
        x = Fraction(x)
        if abs(x.numerator) < _LONGEST and x.denominator == 1:
            return str(x)
        if max(abs(x.numerator), x.denominator) < _LONGEST_PART and 10**6 % x.denominator:
            return str(x)
        if 10**12 % x.denominator == 0 and abs(x) < 10**6:  # a short decimal is shown in full
            digits = max(digits, 18)
    box = interval(x, 4 * digits + 40)
    if box.holds_zero():
        return "0"
    with MPMATH_LOCK:
        text: str = libmp.to_str(
            libmp.from_man_exp(box.low + box.high, box.exponent - 1),
            digits,
            min_fixed=-5,
            max_fixed=max(7, digits + 1),
        )
    return text.removesuffix(".0").replace(".0e", "e").replace("e+", "e")


def value_text(value: Value, digits: int = DIGITS) -> str:
    if type(value) is not Matrix:
        return number_text(value, digits)
    rows = [[number_text(x, digits) for x in row] for row in value.lists()]
    return _bracketed([row[0] if value.columns == 1 else _bracketed(row) for row in rows])


def _bracketed(parts: list[str]) -> str:
    return f"[{', '.join(parts)}]"


def apart(left: Value, right: Value, place: int | None) -> tuple[str, str]:
    """Both values, with enough digits to differ in that entry."""
    if place is None:
        return value_text(left), value_text(right)
    first, second = (entries(value)[place if type(value) is Matrix else 0] for value in (left, right))
    for digits in range(DIGITS, MAX_DIGITS):
        if number_text(first, digits) != number_text(second, digits) and _differ_by(first, second, digits):
            return value_text(left, digits), value_text(right, digits)
    gap = number_text(first - second)
    shown = value_text(right)
    return f"{shown} - {gap[1:]}" if gap.startswith("-") else f"{shown} + {gap}", shown


def _differ_by(first: Number, second: Number, digits: int) -> bool:
    """Whether the texts differ by more than one being a fraction and the other a decimal."""
    if float in (type(first), type(second)):
        return True
    gap = interval(first - second, 64)
    return gap.size() > interval(first, 64).size() - 3.33 * digits


def _filled(name: str, parts: list[str]) -> str:
    """`w_{#}` at 1 is `w_1`."""
    if len(parts) == 1 and len(parts[0]) == 1:
        name = name.replace("_{#}", "_#")
    for part in parts:
        name = name.replace("#", part, 1)
    return name


def shown(read: Mapping[Slot, Value], stand_ins: Mapping[tuple[str, int, int], Term]) -> dict[str, str]:
    first_seen = {name: place for place, name in enumerate(dict.fromkeys(slot.name for slot in read))}
    slots = sorted(read, key=lambda slot: (first_seen[slot.name], slot.indices))
    texts: dict[str, str] = {}
    for name, family in groupby(slots, key=lambda slot: slot.name):
        members = list(family)
        values = [value_text(read[slot], DIGITS + 2) for slot in members]
        if len(members) > _LONGEST_FAMILY and len(set(values)) == 1:
            texts[_filled(name, list("ijkl"[: name.count("#")]))] = values[0]
        else:
            texts |= {
                _filled(name, list(map(str, s.indices))): v for s, v in zip(members, values, strict=True)
            }
    functions: dict[tuple[str, int], list[Term]] = {}
    for (name, _, count), body in stand_ins.items():
        functions.setdefault((name, count), []).append(body)
    for (name, count), bodies in functions.items():
        names: list[str] = ["u"] if count == 1 else [argument(place).name for place in range(count)]
        formulas = [latex(substitute(body, {argument(0): sym(names[0])} if names else {})) for body in bodies]
        heads = names if count == name.count("#") else [", ".join(names), *["…"] * name.count("#")]
        texts[_filled(name, heads)] = formulas[0] if len(formulas) == 1 else _bracketed(formulas)
    return texts
