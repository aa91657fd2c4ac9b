"""The fitted line `ŷ = 0.9 + 1.7x`, and formulas for its coefficients, as claims."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.prose import cues
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.context import Context
from derive.reading.statistics.models import Problem, Sides
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import formulas, placeholder, quantities_spelt
from derive.reading.statistics.setting import setting
from derive.reading.statistics.value import Value, combined
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, substitute

# In the notation of `quantities.py`, over `_BASE`
_AGREED = {"slope": "r * sy / sx", "intercept": "my - r * sy / sx * mx", "correlation": "r"}
_SUMMARIES = {
    "S_xx": "divisor * sx**2",
    "S_yy": "divisor * sy**2",
    "S_xy": "divisor * r * sx * sy",
    "s_x": "sx",
    "s_y": "sy",
    "r": "r",
    "barx": "mx",
    "bary": "my",
}
_BASE = {"r": "r", "sx": "s_{x}", "sy": "s_{y}", "mx": r"\bar{x}", "my": r"\bar{y}"}


def is_fitted(context: Context) -> bool:
    return spelling(context.head) in ("haty", "hatY", "y") and context.says_here("fitted-line")


def textbook_formula(context: Context) -> str:
    """Of which quantity. "The slope is b = S_xy / S_yy" is a claim: books agree on it, in these letters."""
    lead = re.sub(cues.source("statistics.of-the-line"), "", context.lead)
    key = next((key for key in _AGREED if cues.ends_with(f"statistics.{key}", lead, slack=2)), "")
    letters = free_symbols(context.claimed)
    is_usual = all(_summary(one, key) for one in letters) and context.head not in letters
    is_plain = not (contains(context.claimed, "call") or cues.FORMULA in lead or has_unknown_words(lead))
    return key if is_usual and is_plain else ""


def _summary(letter: Term, key: str) -> str:
    """Its entry in `_SUMMARIES`. Only in an intercept is a letter such as `b` surely the slope."""
    name = re.sub("^SS", "S", spelling(letter))
    is_slope = key == "intercept" and any(row.key == "slope" for row, *_ in quantities_spelt(name))
    return "slope" if is_slope else name * (name in _SUMMARIES)


def by_letters(context: Context) -> Iterator[Sides]:
    """With no data, both sides of a textbook formula are put in `r`, the deviations and the means."""
    key, letters = textbook_formula(context), free_symbols(context.claimed)
    is_own = any(row.key == key for row, *_ in quantities_spelt(spelling(context.head)))
    # With none of these it is of another kind of line, as `ȳ / x̄` and `s_y / s_x` are.
    is_usual = any(_summary(one, key) in ("r", "S_xy", "slope") for one in letters)
    is_another = setting(context.facts, "line") or setting(context.facts, "turned")
    if is_another or not (is_own and is_usual and letters[1:]):
        return
    base = {placeholder(name): b.sym(letter) for name, letter in _BASE.items()}
    # Some write `S_xy` for the covariance, which is the sum over its divisor.
    for divisor, likely in ((b.sym("n"), True), (b.ONE, False)):
        known = {name: formulas(formula)[0].term for name, formula in (_SUMMARIES | _AGREED).items()}
        known = {name: substitute(x, base | {placeholder("divisor"): divisor}) for name, x in known.items()}
        claimed = substitute(context.claimed, {one: known[_summary(one, key)] for one in letters})
        yield Sides(
            known[key],
            claimed,
            likely,
            positive=(base[placeholder("sx")], base[placeholder("sy")], b.sym("n")),
        )


def coefficients(context: Context) -> list[Value]:
    """The intercept above the slope, from each way to read the data."""
    both = [_coefficient(context, key) for key in ("intercept", "slope")]
    return combined(lambda *terms: b.matrix([[term] for term in terms]), *both)


def _coefficient(context: Context, key: str) -> list[Value]:
    values = Values(context)
    return [one.but(sure=values.is_sure(one)) for one in values.of(placeholder(key))]


def claims(problem: Problem) -> Iterator[Sides]:
    right, is_rough = problem.right, problem.context.says_here("by-eye")
    for intercept, rise in (
        (right.args, right.args[::-1]) if right.op == "add" and len(right.args) == 2 else ()
    ):
        if figure(intercept) and (slope := _slope(rise)):
            for one in coefficients(problem.context):
                yield Sides(one.term, b.matrix([[intercept], [slope]]), one.likely, one.sure and not is_rough)


def _slope(rise: Term) -> Term | None:
    if rise.op == "neg":
        return (slope := _slope(rise.args[0])) and b.neg(slope)
    is_plain = rise.op == "mul" and len(rise.args) == 2 and spelling(rise.args[1]) in ("x", "X")
    return rise.args[0] if is_plain and figure(rise.args[0]) else None
