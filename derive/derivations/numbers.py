"""A worked number: the formula, the numbers put in, the result."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction

from derive.derivations.forms import Forms
from derive.derivations.style import as_decimal
from derive.derivations.surface import (
    Stuck,
    definition,
    is_quantity,
    length,
    parts,
    replaced,
    unfolded,
    visible,
)
from derive.derivations.working import Line, Worked, Working
from derive.evaluate.numbers import SHOWN_DIGITS, is_closed
from derive.evaluate.points import evaluate
from derive.terms import build as b
from derive.terms.decimals import figures
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import contains

# A decimal of up to this many digits is shown whole.
MAX_EXACT_DIGITS = 6
# Intermediate values get up to this many digits, as many as it takes for the result to come out the same.
MAX_CARRIED_DIGITS = 9
# A whole number of more digits is rounded like any other.
MAX_WHOLE_DIGITS = 30
_DIGITS = 50


def _figure(value: Fraction, digits: int) -> tuple[Term, bool]:
    """The number to show, and whether it is rounded."""

    def to(count: int) -> Decimal:
        return Context(prec=count).divide(Decimal(value.numerator), Decimal(value.denominator))

    close = Fraction(to(MAX_WHOLE_DIGITS + 10))
    is_whole = close.denominator == 1 and abs(close) < 10**MAX_WHOLE_DIGITS
    if (is_whole or Fraction(to(MAX_EXACT_DIGITS)) == close) and (exact := as_decimal(close)):
        return exact, False
    short = to(digits)
    return b.num(Fraction(short), Fraction(10) ** (short.adjusted() - digits + 1)), True


def figure_of(term: Term, digits: int = SHOWN_DIGITS) -> tuple[Term, bool]:
    """The value of a closed term as a decimal or a matrix of them, and whether that is rounded."""
    value = evaluate(term, digits=_DIGITS)
    rows = value if isinstance(value, list) else [[value]]
    if not all(isinstance(cell, Fraction) for row in rows for cell in row):
        raise Stuck("it has no finite real value that can be shown")
    shown = [[_figure(cell, digits) for cell in row] for row in rows]
    whole = b.matrix([[cell for cell, _ in row] for row in shown]) if term.shape else shown[0][0][0]
    return whole, any(rounded for row in shown for _, rounded in row)


def _opened(term: Term) -> Term:
    """With functions written out, so that the numbers have somewhere to go."""
    return unfolded(term, lambda name: not is_quantity(name))


def _put_in(term: Term, digits: int) -> tuple[Term, bool]:
    values = {part: _value(part, digits) for part in visible(term) if is_quantity(part)}
    put = replaced(term, lambda part: values[part][0] if part in values else None)
    return put, any(rounded for _, rounded in values.values())


def _value(quantity: Term, digits: int) -> tuple[Term, bool]:
    body = definition(quantity)
    is_fraction = body.op == "div" and all(map(figures, body.args))
    return (
        (body, False) if figures(body) or is_fraction or body.op == "matrix" else figure_of(quantity, digits)
    )


def _digits_needed(term: Term) -> int:
    return digits_needed(term, lambda digits: _put_in(term, digits)[0])


def digits_needed(term: Term, rounded_to: Callable[[int], Term]) -> int:
    """How many digits the parts of a term must keep for its value to come out the same."""
    wanted = figure_of(term)[0]
    for digits in range(SHOWN_DIGITS, MAX_CARRIED_DIGITS):
        try:
            if latex(figure_of(rounded_to(digits))[0]) == latex(wanted):
                return digits
        except Stuck:
            continue
    return MAX_CARRIED_DIGITS


def _intermediates(working: Working, term: Term, digits: int, done: set[Term]) -> None:
    for part in visible(term):
        if is_quantity(part) and part not in done and _value(part, digits)[0] is not definition(part):
            done.add(part)
            body = _opened(definition(part))
            needed = max(digits, _digits_needed(body))
            _intermediates(working, body, needed, done)
            put, loose = _put_in(body, needed)
            value, rounded = figure_of(part, digits)
            _add(working, part, [(put, "put in the numbers", loose), (value, "work it out", rounded)])


def _add(
    working: Working, left: Term | None, members: list[tuple[Term, str, bool]], exact: Term | None = None
) -> None:
    """Each member is checked against the exact value, as the one before may be rounded."""
    exact = exact or left or b.ZERO
    before = latex(left or working.lines[-1].right)
    for member, reason, rounded in members:
        sign = "≈" if rounded else "="
        if latex(member) != before and (verdict := working.check(exact, sign, member)):
            working.lines.append(Line(left, sign, member, reason, verdict))
            left, before = None, latex(member)


def finish(working: Working, term: Term, left: Term | None = None) -> Worked:
    """End with the value, if the term has one. Without `left`, the last chain goes on from the term."""
    if not is_closed(term):
        return Worked(tuple(working.lines), term)
    value, rounded = figure_of(term)
    opened = _opened(term)
    digits = _digits_needed(opened)
    count = len(working.lines)
    _intermediates(working, opened, digits, set())
    if left is None and len(working.lines) > count:
        left = next(line.left for line in reversed(working.lines[:count]) if line.left)
    put, loose = _put_in(opened, digits)
    exact = short_exact(working.forms, term)
    members = [(opened, "by definition", False)] * (opened is not term)
    members += [(put, "put in the numbers", loose)] * (not contains(put, "entry"))
    if exact and not loose:
        members.append((exact, "work it out", False))
    _add(working, left, [*members, (value, "as a decimal" if exact else "work it out", rounded)], term)
    if not working.lines or latex(working.lines[-1].right) != latex(value):
        raise Stuck("its value could not be confirmed" if parts(term) else "there is nothing to work out")
    return Worked(tuple(working.lines), exact or term, value, rounded)


def short_exact(forms: Forms, term: Term) -> Term | None:
    """A short exact form, where the author's own numbers are exact."""
    if forms.style.decimals or term.shape or term.unit:
        return None
    exact = forms.without(lambda name: True).short(unfolded(term))
    return exact if length(exact) <= 2 * MAX_EXACT_DIGITS and len(latex(exact)) < MAX_WHOLE_DIGITS else None
