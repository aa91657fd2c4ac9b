"""Which formulas of a text its result rests on, and which are about something else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.checker.notes import Formula
from derive.reading.definitions import variables_of
from derive.reading.resolve.names import family
from derive.source import Span
from derive.terms.identifiers import python_name
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms
from derive.testing.results import RESULT_SIGNS, constraints_of, terms_of
from derive.testing.sentences import Sentence

_NAMED = ("sym", "call")


class Rival(NamedTuple):
    """An earlier formula for the same name as the result, which the result does not build on."""

    written: str
    inputs: frozenset[str]  # that the result lacks, by Python name


def is_topic(formula: Formula) -> bool:
    """Whether words may be about it, as they are not about a bound, a constraint or `ε = 0.1`."""
    chain, last = formula.chain, formula.sides[-1]
    if not chain.signs:
        return chain.display
    is_value = bool(last and last.term and not free_symbols(last.term))
    return chain.signs[0].text in RESULT_SIGNS and not is_value and not constraints_of(formula)


def rested_on(result: Formula, formulas: Sequence[Formula], sentences: Sequence[Sentence]) -> list[Formula]:
    """With the result, in order. Of several sections that define a name, the latest counts."""
    found = [result]
    for formula in found:
        terms = terms_of([formula])
        # Its own name counts only where other formulas may fill in other entries.
        is_named = len(formula.sides) > 1 and terms and not _is_partial(terms[0]) and terms[0].op in _NAMED
        for part in subterms(*terms[bool(is_named) :]):
            stating = [one for one in formulas if (head := _head(one)) and _gives(head, part)]
            if stating:
                latest = section_of(stating[-1], sentences)
                own = (one for one in stating if section_of(one, sentences) == latest)
                found += [one for one in own if not any(one is known for known in found)]
    return sorted(found, key=lambda formula: formula.chain.span)


def rivals_of(result: Formula, others: Sequence[Formula], text: str) -> Iterator[Rival]:
    """`others` are those of its section that it does not rest on."""
    for other in others:
        if (head := _head(result)) and _head(other) is head and is_topic(other):
            yield Rival(text[slice(*other.chain.span)], _inputs(other) - _inputs(result))


def _inputs(formula: Formula) -> frozenset[str]:
    symbols = variables_of(formula.scope, terms_of([formula])[-1])
    return frozenset(python_name(family(symbol.name)) for symbol in symbols)


def _head(formula: Formula) -> Term | None:
    left, signs = formula.sides[0], formula.chain.signs
    return left.term if left and signs and signs[0].text in RESULT_SIGNS else None


def _is_partial(head: Term) -> bool:
    """As `y_{2i}` is, and `y_i` beside `y_{i+d/2}`."""
    return head.op == "sym" and any(index.op != "num" for index in head.args)


def _gives(head: Term, part: Term) -> bool:
    if head is part or head.op == "pow":  # σ² gives σ too
        return head is part or _gives(head.args[0], part)
    if head.op != part.op or head.op not in _NAMED:
        return False
    if head.op == "call":
        return head.name == part.name
    if _is_partial(part):  # `h_{t-1}` needs `h_0` and `h_{T+1}`
        return head.name.but(subscript=()) == part.name.but(subscript=()) or family(head.name) == family(
            part.name
        )
    is_family = _is_partial(head) and (part.name.subscript or not part.args)
    return family(head.name) in (family(part.name), part.name.but(subscript=())) and bool(
        is_family or not head.args
    )


def section_of(formula: Formula, sentences: Sequence[Sentence]) -> Span | None:
    return next((one.section for one in sentences if one.holds(formula.chain.span)), None)
