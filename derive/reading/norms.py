"""When the norm of some space, such as `‖f‖_H`, may be read as a usual one that has the same laws."""

from __future__ import annotations

from derive.reading.scope import Scope
from derive.terms.build import ONE
from derive.terms.names import letters_in
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, substitute, subterms

_LABELLED = (r"\|#\|_", r"\langle #,#\rangle_")


def rests_on_its_laws_alone(scope: Scope, both: Term) -> bool:
    """Whether there is one such norm, and nothing else in the link or the facts speaks of its vectors."""
    parts = [part for part in subterms(both) if part.op == "call" and part.name.startswith(_LABELLED)]
    labels = {part.name.split("_", 1)[1] for part in parts}
    if len(labels) != 1 or contains(both, "diff", "prime", "norm", "inner", "transpose"):
        return False
    inside = free_symbols(*(arg for part in parts for arg in part.args))
    scales = {arg for part in subterms(*parts) if part.op == "mul" for arg in part.args[:-1]}
    vectors = [symbol for symbol in inside if symbol not in scales]
    outside = free_symbols(substitute(both, dict.fromkeys(parts, ONE)))
    stated = {*scope.definitions, *scope.properties}.union(*map(free_names, scope.conditions))
    is_order_stated = not letters_in(*labels).isdisjoint({*scope.definitions, *scope.domains})
    is_shared = not {x.name.letter for x in vectors}.isdisjoint(x.name.letter for x in outside)
    return not (is_order_stated or is_shared) and stated.isdisjoint(x.name for x in vectors)
