"""Which written terms are positive by their form or by a stated domain."""

from __future__ import annotations

from derive.reading.definitions import CONSTANTS, meanings
from derive.reading.letters import SAMPLE_SIZES
from derive.reading.links import Link
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import subterms


def is_positive(link: Link, term: Term, *, or_zero: bool = False) -> bool:
    """A probability, a square or a norm counts: where an author divides by one or drops it, it is not 0."""
    op, args = term.op, term.args
    if op == "num":
        return term.number > 0
    if op in ("mul", "div", "add"):
        return all(is_positive(link, arg, or_zero=or_zero) for arg in args)
    if op in ("sum", "prod"):
        return is_positive(link, args[0], or_zero=or_zero)
    if op == "pow":
        is_even = args[1].op == "num" and not args[1].number % 2
        return is_even or is_positive(link, args[0], or_zero=or_zero)
    if op in ("exp", "sqrt", "sigmoid", "norm", "abs", "factorial") or term.name.startswith(r"\|#\|"):
        return True
    found = operator_of(term)
    if found and (found.kind == "density" or (found.kind == "mass" and found.stem != "Q")):
        return True
    scope, parts = link.facts.sure, list(subterms(link.both))
    if op in ("sym", "call") and (domain := scope.domains.get(term.name)) and domain.low is not None:
        return domain.low > 0 or (domain.low == 0 and (domain.low_open or or_zero))
    if any(part.op in ("ln", "log") and part.args[0] is term for part in parts):
        return True
    if op != "sym" or meanings(scope, term):
        return False
    counts = any(
        part.op in ("sum", "prod") and part.args[2].op == "num" and part.args[3] is term for part in parts
    )
    divides = term.name in SAMPLE_SIZES and any(p.op == "div" and term in subterms(p.args[1]) for p in parts)
    return counts or divides or term.name in CONSTANTS
