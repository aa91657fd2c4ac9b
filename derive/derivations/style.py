"""The author's habits of notation, which new terms follow."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import subterms

# A number with more places than this reads better as a fraction, or rounded.
MAX_PLACES = 8


def as_decimal(value: Fraction, places: int = MAX_PLACES) -> Term | None:
    """The number written out exactly, if that takes no more than so many places."""
    for count in range(places + 1):
        if (value * 10**count).denominator == 1:
            return b.num(value, Fraction(1, 10**count) if count else Fraction(0))
    return None


@dataclass(frozen=True)
class Style:
    decimals: bool = False
    spells_exp: bool = False
    spells_log: bool = False  # a plain `\log` for the natural logarithm
    transpose: str = r"\top"

    @staticmethod
    def of(terms: Iterable[Term], natural_log: bool = True) -> Style:
        found = list(subterms(*terms))
        ops = {part.op for part in found}
        marks = [part.name for part in found if part.op == "transpose" and part.name not in ("", "layout")]
        return Style(
            decimals=any(part.unit for part in found),
            spells_exp="exp" in ops and not any(part.op == "pow" and part.args[0] is b.E for part in found),
            spells_log=natural_log and any(part.op == "log" and part.name == "implied" for part in found),
            transpose="T" if "T" in marks else marks[0] if marks else r"\top",
        )

    def number(self, value: Fraction) -> Term:
        return (self.decimals and as_decimal(value)) or b.num(value)

    def exp(self, exponent: Term) -> Term:
        if exponent is b.ONE:
            return b.E
        return b.apply("exp", exponent) if self.spells_exp else b.power(b.E, exponent)

    def log(self, argument: Term) -> Term:
        return b.log(argument, b.E, implied=True) if self.spells_log else b.apply("ln", argument)
