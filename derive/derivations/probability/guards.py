"""Where a formula would give a number that means nothing. Each check raises Stuck with the cause."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive.derivations.probability.calls import Call
from derive.derivations.surface import Stuck
from derive.engines.decide import holds_numerically
from derive.engines.probability.examination import closed_form
from derive.evaluate.numbers import entries, is_closed
from derive.evaluate.probability.known import ROUNDING
from derive.reading.probability.laws import Laws, covers
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import NON_NEGATIVE, Domain
from derive.terms.printer import plain
from derive.terms.probability import INFORMATION, likely_rows, variable_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms

_RANGES = {
    "mass": Domain(Fraction(0), Fraction(1)),
    "variance": NON_NEGATIVE,
    "correlation": Domain(Fraction(-1), Fraction(1)),
    "information": Domain(-ROUNDING),
}


def _laws_about(typed: Term, laws: Laws) -> list[Term]:
    variables = [variable_of(symbol) for symbol in free_symbols(typed)]
    return [law for law in laws.of("follows") if any(covers(law.args[0], one) for one in variables)]


def require_one_reading(typed: Term, assumptions: Assumptions) -> None:
    """The value must not depend on a convention that the text leaves open."""
    for law in _laws_about(typed, Laws(assumptions)):
        if len(rows := likely_rows(law)) < 2:
            continue
        read = [(*assumptions.laws, Term(law.op, law.args, row)) for row in rows[:2]]
        first, second = (closed_form(typed, replace(assumptions, laws=laws)) for laws in read)
        if first and second and not holds_numerically(Claim(first, "=", second, assumptions)):
            ways = [row.partition(", ")[2] or "by its rate" for row in rows]
            name = f"{rows[0].partition(',')[0]} distribution of {plain(law.args[0])}"
            raise Stuck(f"the value depends on whether the {name} is meant {' or '.join(ways)}")


def require_meaning(call: Call, typed: Term, value: Term, laws: Laws) -> None:
    require_moment(call, typed, laws)
    for listed in [arg for arg in typed.args if arg.shape and is_closed(arg)] * (call.kind in INFORMATION):
        shares = entries(listed) or []
        if abs(sum(shares, Fraction(-1))) > ROUNDING or any(share < 0 for share in shares):
            raise Stuck(f"{plain(listed)} is no distribution: its entries must be shares that add up to 1")
    found = entries(value) if call.kind in _RANGES and is_closed(value) else None
    # A density, which may exceed 1, comes only from a named distribution.
    if found and found[0] not in _RANGES[call.kind] and not _laws_about(typed, laws):
        outcome = f"{plain(call.term)} would be {float(found[0]):.4g}"
        raise Stuck(f"the stated values contradict each other: {outcome}")


def require_moment(call: Call, typed: Term, laws: Laws) -> None:
    """A t distribution has only the moments below its degrees of freedom."""
    order = max([Fraction(1), *(part.args[1].number for part in subterms(typed) if part.op == "pow")])
    for law in _laws_about(typed, laws) if call.kind == "expect" else ():
        freedom = entries(law.args[1]) if law.name == "t" and is_closed(law.args[1]) else None
        if freedom and freedom[0] <= order:
            raise Stuck(f"{plain(typed)} does not exist: the t distribution has too few degrees of freedom")
