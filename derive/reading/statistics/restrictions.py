"""Whether the text allows a parameter fewer values than its law does, and estimates that it rules out."""

from __future__ import annotations

from collections.abc import Iterable, Set
from fractions import Fraction

from derive.reading.definitions import is_closed
from derive.reading.scope import Scope
from derive.terms import build as b
from derive.terms.domains import REAL, Domain
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms


def stated_ends(scope: Scope, parameter: Term) -> set[Fraction]:
    domain = scope.domains.get(parameter.name, REAL)
    return {end for end in (domain.low, domain.high) if end is not None}


def is_narrowed(scope: Scope, parameter: Term, usual: Set[Fraction | int | None]) -> bool:
    """To whole numbers, or by an end that is not among the usual ones."""
    return scope.domains.get(parameter.name, REAL).whole or not stated_ends(scope, parameter) <= usual


def is_compared(conditions: Iterable[Term], parameter: Term, data: Set[str]) -> bool:
    """With a letter that is not that of the data."""
    own = free_names(parameter) | data
    return any(parameter in subterms(one) and free_names(one) - own for one in conditions)


def outside(estimate: Term, domain: Domain) -> tuple[Term, ...]:
    """The ways to be out of range. A number may lie at an end, but a formula must get past it somewhere."""
    ends = zip("<>" if is_closed(estimate) else "≤≥", (domain.low, domain.high), strict=True)
    return tuple(b.compare(estimate, sign, b.num(end)) for sign, end in ends if end is not None)
