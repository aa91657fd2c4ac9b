"""The formula that a label picks, found before the text is read any further."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.notes import Formula, Notes
from derive.documents.model import Document
from derive.errors import FormulaError
from derive.notation import syntax as s
from derive.notation.stream import parse_document
from derive.notation.trees import nodes_of
from derive.source import Span
from derive.testing import results


def topics_after(document: Document, notes: Notes) -> list[Span]:
    """Those beyond the part that the notes were read from."""
    last = notes.formulas[-1].chain.span
    return [chain.span for chain in _chains(document) if chain.span > last and _may_be_topic(chain)]


def _chains(document: Document) -> list[s.Chain]:
    return [item for item in parse_document(document) if isinstance(item, s.Chain)]


def _may_be_topic(chain: s.Chain) -> bool:
    """As far as syntax tells. A value, such as the `dim=0` of "along dim=0", is none."""
    is_equation = bool(chain.signs) and chain.signs[0].text in results.RESULT_SIGNS
    values = nodes_of([replace(chain, members=chain.members[1:])])
    return chain.display or (is_equation and any(isinstance(node, s.Name) for node in values))


def labelled(document: Document, label: str) -> s.Chain:
    """By its label, or else by its left side as that is written."""
    chains = _chains(document)
    found = [chain for chain in chains if chain.label == label] or [
        chain
        for chain in chains
        if chain.signs and chain.signs[0].text in results.RESULT_SIGNS and (left := chain.members[0])
        if document.source[left.span].split() == label.split()
    ]
    if len(found) > 1 and found[0].label == label:
        raise FormulaError(f"{document.source.path} has {len(found)} formulas with the label {label!r}")
    if not found:
        labels = ", ".join(chain.label for chain in chains if chain.label)
        raise FormulaError(f"{document.source.path} has no formula {label!r}; its labels: {labels or 'none'}")
    return found[0]


def formula_at(chain: s.Chain, notes: Notes, document: Document) -> Formula:
    for formula in notes.formulas:
        if formula.chain.span.start < chain.span.end and chain.span.start < formula.chain.span.end:
            return formula
    raise FormulaError(f"`{document.source[chain.span]}` is no formula to compare with")
