r"""The notations for quantiles and tail areas of z, t, χ² and F: `t_{0.025,9}`, `P(\chi^2_1 > 9.6)`."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import free_names

# By letter: how its functions start their names, and how many degrees of freedom it has.
FAMILIES = {
    "z": ("norm", 0),
    "Z": ("norm", 0),
    "t": ("t", 1),
    "T": ("t", 1),
    r"\chi": ("chi2", 1),
    "F": ("f", 2),
}
BY_LAW = {"t": "t", "chi-squared": "chi2", "F": "f"}
ALPHA = b.sym(r"\alpha")
_AREAS = {
    r"\alpha": ALPHA,
    r"\alpha/2": b.div(ALPHA, b.TWO),
    r"1-\alpha": b.sub(b.ONE, ALPHA),
    r"1-\alpha/2": b.sub(b.ONE, b.div(ALPHA, b.TWO)),
}


class Scripted(NamedTuple):
    family: str
    areas: list[Term]
    freedoms: list[Term]  # none, if they are left to the context


def scripted(term: Term, area: Term = ALPHA) -> Scripted | None:
    """A family's letter, with what stands in its subscript and in brackets after it. `area` is read as α."""
    after: list[Term] = []
    if term.op == "mul" and len(term.args) == 2 and term.args[0].op == "pow" and not term.name:
        term, last = term.args
        after = [row.args[0] for row in last.args] if last.op == "matrix" else [last]
    squared = term.op == "pow" and term.args[1] is b.TWO
    term = term.args[0] if squared else term
    if term.op not in ("sym", "call") or term.name.letter not in FAMILIES or term.name.accents:
        return None
    family, count = FAMILIES[term.name.letter]
    if squared != (family == "chi2") or term.name.superscript not in ("", "*") or term.name.primes:
        return None
    labels = [label for item in term.name.subscript if item != "#" for label in re.split("[,;]", item)]
    read = [
        part for label in labels if (part := ALPHA if label == area.name else _label(label.replace(" ", "")))
    ]
    parts = [ALPHA if part is area else part for part in (*read, *term.args, *after)]
    areas = [part for part in parts if _is_area(part)]
    freedoms = [part for part in parts if not _is_area(part)]
    fits = len(read) == len(labels) and len(areas) <= 1 and len(freedoms) in (0, count)
    return Scripted(family, areas, freedoms) if fits else None


def _label(text: str) -> Term | None:
    if re.fullmatch(r"\d{1,9}(\.\d{1,9}|/[1-9]\d{0,9})?", text):
        return b.num(Fraction(text))
    return _AREAS.get(text)


def _is_area(term: Term) -> bool:
    value = folded(term)
    return 0 < value.number < 1 if value.op == "num" else free_names(term) == {ALPHA.name}


def area_of(call: Term, family: str, freedoms: list[Term], place: int) -> Term | None:
    """The probability of `a < X`, `a < X < b` or `|X| > a`, where X is the argument at `place`."""

    def below(x: Term) -> Term:
        return b.apply("area" if family == "norm" else f"{family}cdf", x, *freedoms)

    signs = rises(call)
    if len(call.args) == 3:
        low, _, high = call.args[:: 1 if signs[0] else -1]
        is_plain = place == 1 and signs[0] == signs[1] and call.args[1].op != "abs"
        return b.sub(below(high), below(low)) if is_plain else None
    bound = call.args[1 - place]
    inside = b.sub(below(bound), below(b.neg(bound))) if call.args[place].op == "abs" else below(bound)
    return inside if signs[0] == (place == 0) else b.sub(b.ONE, inside)


def width_of(call: Term) -> Term:
    """Of the interval in `a < X < b` or `|X| > a`. If this is negative, `area_of` gives no probability."""
    if len(call.args) == 3:
        low, _, high = call.args[:: 1 if rises(call)[0] else -1]
        return b.sub(high, low)
    return next((bound for x, bound in (call.args, call.args[::-1]) if x.op == "abs"), b.ZERO)


def signs_of(call: Term) -> list[str]:
    """Of the event in `P(a < X ≤ b)`."""
    return [sign.strip() for sign in call.name.brackets[2:-2].split("#")]


def rises(call: Term) -> list[bool]:
    return [sign in ("<", r"\le") for sign in signs_of(call)]


def tail_setting(point: Scripted) -> str:
    """Texts quote the positive point of z or t by either tail, so there a line binds only its own level."""
    area = folded(point.areas[0]).number if point.family in ("norm", "t") else 0
    return f"tail of {point.family} {min(area, 1 - area)}"


def tail_used(point: Scripted, value: Fraction) -> str:
    """Whose area the subscript gives, if the quantile has this value. Near the middle that does not show."""
    area, freedoms = folded(point.areas[0]).number, [folded(one).number for one in point.freedoms]
    middle = {"f": 1, "chi2": freedoms[0] if freedoms else None}.get(point.family, 0)
    if middle is None or not 0 < min(area, 1 - area) <= Fraction(1, 4):
        return ""
    return "upper" if (2 * area < 1) == (value > middle) else "lower"


def compares(call: Term) -> bool:
    return bool(re.fullmatch(r"\(#(?:(?:[<>]|\\[lg]e )#){1,2}\)", call.name.brackets))
