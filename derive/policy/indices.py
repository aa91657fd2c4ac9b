"""A sum that runs over one index while its terms have another. Even a definition cannot mean that."""

from __future__ import annotations

from collections.abc import Iterator

from derive.engines.findings import Fails
from derive.policy.inquiry import Inquiry, Outcome
from derive.reading.definitions import reached
from derive.reading.links import Link
from derive.reading.written.lexicon import USUAL_INDICES
from derive.terms.names import letters_in
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, subterms

_STEPS = frozenset("tnm")
_NOUNS = {"sum": "sum", "prod": "product"}


def idle_index(inquiry: Inquiry) -> Outcome | None:
    link = inquiry.link
    if link.sign != "=" or link.arrow or not (found := next(_idle(link), None)):
        return None
    others = (link.reread(frozenset({choice})) for choice in link.doubts)
    if not all(any(_idle(other)) for other in others if other):
        return None
    whole, index = found
    own = whole.args[1].name
    message = f"the {_NOUNS[whole.op]} runs over {own}, but its terms have the index {index} and no {own}"
    return Outcome(Fails("idle-index", message))


def _idle(link: Link) -> Iterator[tuple[Term, str]]:
    # Where the left side sums over the index too, a step may have put in one value for every term.
    carried = {part.args[1] for part in subterms(link.left) if part.op in _NOUNS}
    for whole in subterms(link.right):
        if whole.op not in _NOUNS or whole.args[1] in carried or not _has_equal_terms(link, whole):
            continue
        indices = (index for part in subterms(whole.args[0]) if part.op == "sym" for index in part.args)
        free = frozenset().union(*map(free_names, indices)) & free_names(link.right) & USUAL_INDICES
        fixed = _letters(link, link.left) | link.facts.definitions.keys() | _letters(link, whole.args[3])
        meant = free if _is_no_multiple(link, whole) else free - fixed
        if whole.args[0].op == "sym":  # n copies of the w_t of some step
            meant = meant - fixed - _STEPS
        yield from ((whole, index) for index in sorted(meant))


def _has_equal_terms(link: Link, whole: Term) -> bool:
    """Moments are left out, since those of a sample are equal for a reason."""
    body, index = whole.args[:2]
    has_moments = any(found.kind != "mass" for _, found in operators(body))
    return index.name in USUAL_INDICES and index.name not in _letters(link, body) and not has_moments


def _is_no_multiple(link: Link, whole: Term) -> bool:
    """Nobody defines a name as a sum of equal terms, unless plain letters stand for those of each sample."""
    body = whole.args[0]
    is_normaliser = any(
        part.op == "div" and part.args[0] is body and part.args[1] is whole for part in subterms(link.right)
    )
    is_indexed = all(symbol.args or len(symbol.name.letter) > 1 for symbol in free_symbols(body))
    is_of_a_group = any(symbol.args for symbol in free_symbols(*whole.args[2:]))  # of size n_j
    return link.is_first and link.is_fresh and not is_of_a_group and (is_normaliser or is_indexed)


def _letters(link: Link, term: Term) -> set[str]:
    """In its names, their scripts and their definitions."""
    bodies = (found.body for _, found in reached(link.facts.sure, term) if found)
    return {letter for part in subterms(term, *bodies) for letter in letters_in(part.name)}
