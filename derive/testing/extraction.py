"""The formula of a document, with the definitions, conditions and customs that bear on it."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.fixing import apply_edits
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
from derive.testing import customs, results
from derive.testing.interleaving import interleaved
from derive.testing.passage import Passage
from derive.testing.recurrences import unrolled
from derive.testing.restating import restated
from derive.testing.results import sides_of, terms_of
from derive.testing.source import Source


def from_document(document: Document, label: str | None, *, whole: bool, only_stated: bool = False) -> Source:
    """`whole` says that all of the text was written for this test, so that none of it may go unread."""
    notes = _notes(document, only_stated)
    for side in sides_of(f for f in notes.formulas if whole and not results.names_an_operator(f, document)):
        if side.is_unreadable or (side.problem and side.problem.code == "unknown-command"):
            raise _unreadable(document, side)
    formula = results.result_of(notes, document) if label is None else _labelled(notes, document, label)
    if only_stated and label is None:
        results.check_defines(formula, document)
    if whole:
        results.check_is_final(formula, document)
        if cases := results.special_cases(Passage(document), formula):
            return from_document(restated(apply_edits(document.source.text, cases)), label, whole=True)
    sides = sides_of([formula])[: -1 if formula.hole else None]
    if sides[-1].term is None:
        raise _unreadable(document, sides[-1])
    scope = formula.scope if label else _completed(formula.scope, notes.scope)
    others = notes.formulas if label is None else notes.formulas[: notes.formulas.index(formula)]
    stating = (other for other in others if not (only_stated and results.is_supposed(other, document)))
    constraints = [equation for other in stating for equation in results.constraints_of(other)]
    sets = notes.memberships if whole or only_stated else ()
    for found in sets:
        if found.domain is None and whole:  # values from outside it would be drawn
            raise FormulaError(f"cannot read the set that {plain(found.symbol)} is in")
    if only_stated:  # a docstring goes on to speak of other things
        scope = replace(scope, conditions=tuple(_bearing_on(scope, sides[-1].term)))
    bounds = [bound for found in sets for bound in found.bounds]
    scope = replace(scope, conditions=tuple(dict.fromkeys([*scope.conditions, *constraints, *bounds])))
    scope = customs.with_listed_values(scope)
    numbered = {m.symbol: m.domain for m in sets if m.domain and {i.op for i in m.symbol.args} == {"num"}}
    is_filled = bool(formula.hole) and contains(sides[-1].term, "argmax", "argmin")
    term = _filled(notes, formula) if is_filled else sides[-1].term
    start = formula.chain.span.start
    passage = Passage(document, None if whole or only_stated else Span(start - len(formula.preface), start))
    if whole or only_stated:
        earlier = others[: others.index(formula)] if label is None else others
        scope, term = customs.after_updates(scope, earlier, term)
        scope, term = unrolled(scope, others, term)
    mentions = tuple(terms_of([formula, *others]))
    if (whole or only_stated) and (merged := interleaved(scope, formula, others)):
        scope, head, term = merged
        mentions = (head, *mentions)
    if not is_filled:
        scope, term = customs.with_diagonals(scope, term)
        scope = customs.with_described(customs.with_deviations(scope, term), passage)
        scope, term = customs.with_known_functions(scope, term, passage.text)
    return Source(scope, term, is_filled, mentions, numbered, passage, tuple(named_axes(passage.text)))


def _notes(document: Document, only_stated: bool) -> Notes:
    """The `dim=1` of "along dim=1" is no formula, and nor is what cannot be read beside a display."""
    notes, phrases = read_notes(document), [p.offsets for p in named_axes(document.source.text) if p.places]
    formulas = [f for f in notes.formulas if not any(f.chain.span.start in phrase for phrase in phrases)]
    formulas = [f for f in formulas if not only_stated or f.chain.display or f.chain.signs]
    if only_stated and any(f.chain.display for f in formulas):
        readable = [f for f in formulas if f.chain.display or all(side and side.term for side in f.sides)]
        return replace(notes, formulas=results.without_glosses(readable, document))
    return replace(notes, formulas=tuple(formulas))


def _bearing_on(scope: Scope, term: Term) -> list[Term]:
    """The conditions that name nothing but the symbols of the term, their entries and their sizes."""
    sizes = (size for found in scope.declarations.values() for size in found[0].sizes)
    known = {family(s.name) for s in (*free_symbols(*sizes), *(part for part, _ in reached(scope, term)))}
    return [c for c in scope.conditions if c.op == "eq" or known.issuperset(map(family, free_names(c)))]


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
