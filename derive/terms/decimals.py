"""What the way that a number is written says about its precision."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from derive.terms.build import rows_of
from derive.terms.term import Term
from derive.terms.walk import subterms

# No hand calculation has a larger power of ten, and working one out would take long.
MAX_POWER_OF_TEN = 5000


@dataclass(frozen=True)
class Figure:
    """A number as shown, with one unit in its last digit. A bare whole number has a unit of 1."""

    value: Fraction
    unit: Fraction
    whole: bool = False

    @property
    def digits(self) -> int:
        """How many are significant, counted up to 20."""
        return len(str(min(round(abs(self.value) / self.unit), 10**19)))

    @property
    def round_unit(self) -> Fraction:
        """The unit, if trailing zeros are not significant."""
        unit = self.unit
        while self.value and self.value % (10 * unit) == 0:
            unit *= 10
        return unit

    def scaled(self, factor: Fraction) -> Figure:
        return Figure(self.value * factor, self.unit * abs(factor), self.whole and factor == -1)


def figure(term: Term) -> Figure | None:
    r"""The number, if the term is nothing more: `0.690`, `-3`, `16.2%`, `3.66 \times 10^{-5}`."""
    if term.op == "num":
        if term.unit:
            return Figure(term.number, term.unit)
        return Figure(term.number, Fraction(1), whole=True) if term.number.denominator == 1 else None
    factor = None
    if term.op == "neg":
        factor = Fraction(-1)
    elif term.op == "div" and term.name == "%":
        factor = Fraction(1, 100)
    elif term.op == "mul" and len(term.args) == 2:
        factor = _power_of_ten(term.args[1])
    inner = figure(term.args[0]) if factor else None
    return inner.scaled(factor) if inner and factor else None


def _power_of_ten(term: Term) -> Fraction | None:
    if term.op != "pow" or term.args[0].op != "num" or term.args[0].number != 10:
        return None
    exponent = figure(term.args[1])
    if exponent is None or not exponent.whole or abs(exponent.value) > MAX_POWER_OF_TEN:
        return None
    return Fraction(10) ** int(exponent.value)


def figures(term: Term) -> list[Figure] | None:
    """Row by row, if the term is a number or a matrix of numbers."""
    if term.op == "transpose" and any(size.op == "num" and size.number == 1 for size in term.shape):
        return figures(term.args[0])
    parts = [part for row in rows_of(term) for part in row] if term.op == "matrix" else [term]
    found = [shown for part in parts if (shown := figure(part))]
    return found if len(found) == len(parts) else None


def decimals(*terms: Term) -> list[Term]:
    return [part for part in subterms(*terms) if part.op == "num" and part.unit]


def is_rounded(term: Term) -> bool:
    """Whether a value in it may have been rounded."""
    return any(part.unit or part.op == "carried" or part.name == "%" for part in subterms(term))
