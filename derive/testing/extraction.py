"""The formula of a document, with the definitions, conditions and customs that bear on it."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.notes import Formula, Notes, read_notes
from derive.documents.model import Document
from derive.errors import FormulaError
from derive.reading.definitions import reached
from derive.reading.prose.axes import named_axes
from derive.reading.resolve.names import family
from derive.reading.scope import Scope
from derive.reading.sides import Side
from derive.source import Span
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols
from derive.testing.customs import (
    after_updates,
    with_described,
    with_deviations,
    with_diagonals,
    with_known_functions,
    with_listed_values,
)
from derive.testing.interleaving import interleaved
from derive.testing.passage import Passage
from derive.testing.recurrences import unrolled
from derive.testing.restating import restated
from derive.testing.results import (
    check_defines,
    check_is_final,
    constraints_of,
    is_supposed,
    names_an_operator,
    result_of,
    sides_of,
    terms_of,
    without_glosses,
    without_special_cases,
)
from derive.testing.source import Source


def from_document(document: Document, label: str | None, *, whole: bool, only_stated: bool = False) -> Source:
    """`whole` says that all of the text was written for this test, so that none of it may go unread."""
    notes = read_notes(document)
    phrases = [phrase.offsets for phrase in named_axes(document.source.text) if phrase.places]
    # The `dim=1` of "along dim=1" is no formula.
    stated = (f for f in notes.formulas if not any(f.chain.span.start in phrase for phrase in phrases))
    notes = replace(notes, formulas=tuple(stated))
    if only_stated:
        notes = replace(notes, formulas=tuple(f for f in notes.formulas if f.chain.display or f.chain.signs))
        if any(
            f.chain.display for f in notes.formulas
        ):  # what cannot be read beside it is about other things
            readable = (f for f in notes.formulas if f.chain.display or all(s and s.term for s in f.sides))
            notes = replace(notes, formulas=without_glosses(list(readable), document))
    for side in sides_of(f for f in notes.formulas if whole and not names_an_operator(f, document)):
        if side.is_unreadable or (side.problem and side.problem.code == "unknown-command"):
            raise _unreadable(document, side)
    formula = result_of(notes, document) if label is None else _labelled(notes, document, label)
    if only_stated and label is None:
        check_defines(formula, document)
    if whole:
        check_is_final(formula, document)
    if whole and (text := without_special_cases(document.source.text, formula)) != document.source.text:
        return from_document(restated(text), label, whole=True)
    sides = sides_of([formula])[: -1 if formula.hole else None]
    if sides[-1].term is None:
        raise _unreadable(document, sides[-1])
    scope = formula.scope if label else _completed(formula.scope, notes.scope)
    others = notes.formulas if label is None else notes.formulas[: notes.formulas.index(formula)]
    stating = (other for other in others if not (only_stated and is_supposed(other, document)))
    constraints = [equation for other in stating for equation in constraints_of(other)]
    sets = notes.memberships if whole or only_stated else ()
    for found in sets:
        if found.domain is None and whole:  # values from outside it would be drawn
            raise FormulaError(f"cannot read the set that {plain(found.symbol)} is in")
    if only_stated:  # a docstring goes on to speak of other things
        scope = replace(scope, conditions=tuple(_bearing_on(scope, sides[-1].term)))
    bounds = [bound for found in sets for bound in found.bounds]
    scope = replace(scope, conditions=tuple(dict.fromkeys([*scope.conditions, *constraints, *bounds])))
    scope = with_listed_values(scope)
    numbered = {m.symbol: m.domain for m in sets if m.domain and {i.op for i in m.symbol.args} == {"num"}}
    is_filled = bool(formula.hole) and contains(sides[-1].term, "argmax", "argmin")
    term = _filled(notes, formula) if is_filled else sides[-1].term
    start = formula.chain.span.start
    passage = Passage(document, None if whole or only_stated else Span(start - len(formula.preface), start))
    if whole or only_stated:
        scope, term = after_updates(scope, others[: others.index(formula)] if label is None else others, term)
        scope, term = unrolled(scope, others, term)
    mentions = tuple(terms_of([formula, *others]))
    if (whole or only_stated) and (merged := interleaved(scope, formula, others)):
        scope, head, term = merged
        mentions = (head, *mentions)
    if not is_filled:
        scope, term = with_diagonals(scope, term)
        scope, term = with_known_functions(
            with_described(with_deviations(scope, term), passage), term, passage.text
        )
    return Source(scope, term, is_filled, mentions, numbered, passage, tuple(named_axes(passage.text)))


def _bearing_on(scope: Scope, term: Term) -> list[Term]:
    """The conditions that name nothing but the symbols of the term, their entries and their sizes."""
    sizes = (size for found in scope.declarations.values() for size in found[0].sizes)
    known = {family(s.name) for s in (*free_symbols(*sizes), *(part for part, _ in reached(scope, term)))}
    return [
        c for c in scope.conditions if c.op == "eq" or all(family(name) in known for name in free_names(c))
    ]


def _unreadable(document: Document, side: Side) -> FormulaError:
    cause = f": {side.problem.message}" if side.problem else ""
    return FormulaError(f"cannot read `{document.source[side.node.span]}`{cause}")


def _labelled(notes: Notes, document: Document, label: str) -> Formula:
    """By its label, or else by its left side as that is written."""
    found = [formula for formula in notes.formulas if formula.chain.label == label] or [
        formula
        for formula in notes.formulas
        if formula.chain.signs and (left := formula.chain.members[0])
        if document.source[left.span].split() == label.split()
    ]
    if len(found) > 1 and found[0].chain.label == label:
        raise FormulaError(f"{document.source.path} has {len(found)} formulas with the label {label!r}")
    if not found:
        labels = ", ".join(formula.chain.label for formula in notes.formulas if formula.chain.label)
        raise FormulaError(f"{document.source.path} has no formula {label!r}; its labels: {labels or 'none'}")
    return found[0]


def _completed(own: Scope, final: Scope) -> Scope:
    """With what the text goes on to say about the formula's symbols."""
    return replace(
        own,
        definitions={**final.definitions, **own.definitions},
        declarations={**final.declarations, **own.declarations},
        domains={**own.domains, **final.domains},
        properties={**own.properties, **final.properties},
        conditions=own.conditions + final.conditions,
        ranges={**final.ranges, **own.ranges},
    )


def _filled(notes: Notes, formula: Formula) -> Term:
    from derive.derivations.fillers import answer
    from derive.derivations.questions import question_at
    from derive.derivations.surface import Stuck

    try:
        worked = answer(question_at(notes, formula))
    except Stuck as stuck:
        raise FormulaError(f"the hole cannot be filled: {stuck}") from None
    if worked.remark:
        raise FormulaError("the hole has no closed form to compare with")
    return worked.exact
