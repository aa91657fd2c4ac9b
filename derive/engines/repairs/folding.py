"""What an author would work out before writing it down: `x/x`, `3 · 2x`, `4/8`, `60 × 10^3`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from fractions import Fraction
from math import prod

from derive.engines.repairs.sites import unsigned, written_parts
from derive.terms.build import ONE, ZERO, add, mul, neg, num, power
from derive.terms.decimals import figure
from derive.terms.term import Term


def foldable_parts(side: Term) -> Counter[str]:
    """How many there are, by their operator."""
    return Counter(part.op for part in written_parts(side) if _folded(part) is not part)


def folded(term: Term, kept: Container[Term]) -> Term:
    """With each part worked out, except those that are `kept`."""
    if term in kept or term.op == "named":
        return term
    return _folded(term.with_args(tuple(folded(arg, kept) for arg in term.args)))


def _is_whole(term: Term) -> bool:
    return term.op == "num" and not term.unit and term.number.denominator == 1


def _folded(term: Term) -> Term:
    match term.op, term.args:
        case "div", (top, bottom) if term.name != "%" and not term.shape and bottom is not ZERO:
            if top is bottom:
                return ONE
            if top.op == bottom.op == "num" and not (top.unit or bottom.unit):
                top, bottom = map(num, (top.number / bottom.number).as_integer_ratio())
            return top if bottom is ONE else term.with_args((top, bottom))
        case "pow", (base, exponent) if exponent is ONE:
            return base
        case "mul", _:
            return _in_scientific_form(term) if figure(term) else _product(term)
        case "add", _:
            return _sum(term)
    return term


def _in_scientific_form(term: Term) -> Term:
    mantissa, (ten, exponent) = unsigned(term.args[0]), term.args[1].args
    shown = figure(exponent)
    if mantissa.op != "num" or mantissa.number <= 0 or not shown or 1 <= mantissa.number < 10:
        return term
    shift = len(str(mantissa.number.numerator)) - len(str(mantissa.number.denominator))
    shift -= mantissa.number < Fraction(10) ** shift
    value, unit = (number / Fraction(10) ** shift for number in (mantissa.number, mantissa.unit or 1))
    fits = value % (mantissa.unit or 1) == 0 and mantissa.unit < 1 and (shift > 0 or unit >= 1)
    new = num(value, unit if not fits else mantissa.unit * (shift > 0))
    raised = num(abs(shown.value + shift))
    scale = power(ten, neg(raised) if shown.value + shift < 0 else raised)
    return term.with_args((new if mantissa is term.args[0] else neg(new), scale))


def _product(term: Term) -> Term:
    factors = [factor for arg in term.args for factor in (arg.args if arg.op == "mul" else (arg,))]
    numbers = [factor for factor in factors if _is_whole(factor)]
    exponents: dict[Term, list[Term]] = {}
    for factor in reversed(factors):  # a factor that was added in front goes where its copy stood
        if not _is_whole(factor):
            base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
            exponents.setdefault(base, []).append(exponent)
    repeats = any(len(found) > 1 for found in exponents.values())
    if any(base.shape for base in exponents) or not (len(numbers) > 1 or ONE in numbers or repeats):
        return term
    coefficient = num(prod(number.number for number in numbers))
    powers = [_folded(power(base, _folded(add(*found)))) for base, found in reversed(exponents.items())]
    return mul(*[coefficient] * (coefficient is not ONE), *powers)


def _sum(term: Term) -> Term:
    counts: dict[Term, Fraction] = {}
    for summand in term.args:
        rest, count = unsigned(summand), Fraction(-1 if summand.op == "neg" else 1)
        if _is_whole(rest):
            rest, count = ONE, count * rest.number
        elif rest.op == "mul" and _is_whole(rest.args[0]):
            rest, count = mul(*rest.args[1:]), count * rest.args[0].number
        counts[rest] = counts.get(rest, Fraction(0)) + count
    if len(counts) == len(term.args) or not all(counts.values()):
        return term
    multiples = ((_multiple(abs(count), rest), count) for rest, count in counts.items())
    return add(*(neg(multiple) if count < 0 else multiple for multiple, count in multiples))


def _multiple(count: Fraction, term: Term) -> Term:
    if _is_whole(term):
        return num(count * term.number)
    return term if count == 1 else mul(num(count), *(term.args if term.op == "mul" else (term,)))
