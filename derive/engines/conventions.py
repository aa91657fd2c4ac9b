"""Which convention for a named distribution a claim needs: a rate or a scale, trials or failures.

A law names every row that it may mean, and a claim holds if one of them makes it. A document must keep to
one, so whoever checks it carries the first claim's choice on to the rest.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from derive.engines.decide import holds_numerically
from derive.terms.claims import Assumptions, Claim
from derive.terms.probability import ROW_SEPARATOR, UNLIKELY
from derive.terms.term import Term
from derive.terms.walk import rewrite, subterms

_FOLLOWS = "probability.follows"


def needed_rows(claim: Claim) -> dict[str, str]:
    """By the name of each law with several likely rows, the one row under which alone the claim holds."""
    needed = {}
    for name in dict.fromkeys(str(t.name) for t in subterms(*claim.assumptions.laws) if t.op == _FOLLOWS):
        rows = [row for row in name.split(ROW_SEPARATOR) if not row.startswith(UNLIKELY)]
        options = {row: replace(claim, assumptions=with_rows(claim.assumptions, {name: row})) for row in rows}
        fitting = [row for row, option in options.items() if len(rows) > 1 and holds_numerically(option)]
        if len(fitting) == 1:
            needed[name] = fitting[0]
    return needed


def with_rows(assumptions: Assumptions, rows: Mapping[str, str]) -> Assumptions:
    """With each of these laws fixed to its row."""

    def fixed(term: Term) -> Term:
        return (
            Term(_FOLLOWS, term.args, rows[term.name]) if term.op == _FOLLOWS and term.name in rows else term
        )

    return replace(assumptions, laws=tuple(rewrite(law, fixed) for law in assumptions.laws))
