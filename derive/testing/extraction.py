"""The formula of a document, with the definitions, conditions and customs that bear on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from derive.checker.notes import Formula, Notes, read_notes
from derive.documents.model import Document, Maths, Piece
from derive.errors import FormulaError
from derive.reading.definitions import reached
from derive.reading.facts import Membership
from derive.reading.prose.axes import named_axes
from derive.reading.resolve.names import family
from derive.reading.scope import Scope
from derive.reading.sides import Side
from derive.source import Span
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols
from derive.testing import customs, results
from derive.testing.axes import axes_in, axis_arguments, without_arguments
from derive.testing.dependence import Rival, is_topic, rested_on, rivals_of, section_of
from derive.testing.excerpts import Bearing, excerpt_for, up_to
from derive.testing.idioms import with_known_functions
from derive.testing.interleaving import interleaved
from derive.testing.labels import formula_at, labelled, topics_after
from derive.testing.passage import Passage
from derive.testing.prose import batch_sizes
from derive.testing.recurrences import unrolled
from derive.testing.results import sides_of, terms_of
from derive.testing.sentences import sentences_of, span_of
from derive.testing.source import Source


class Mode(Enum):
    NOTES = auto()  # in a string or a file; nothing that bears on the formula may go unread
    DOCSTRING = auto()  # written for readers, with formulas that only name arguments and shapes


class _Context(NamedTuple):
    """The result, and what the text has around it."""

    formula: Formula
    notes: Notes
    passage: Passage
    near: list[Formula]  # in order: the result, those that it rests on, and the others of its passage
    rivals: tuple[Rival, ...] = ()


def from_document(document: Document, label: str | None, mode: Mode = Mode.NOTES) -> Source:
    """The last formula, or the one with that label."""
    arguments = list(axis_arguments(Passage(document)))
    document = without_arguments(document, arguments)
    context = (_in_docstring if mode is Mode.DOCSTRING else _in_notes)(document, label)
    formula, notes, passage, near, rivals = context
    sides = sides_of([formula])[: -1 if formula.hole else None]
    if sides[-1].term is None:
        raise _unreadable(document, sides[-1])
    scope, sets = _conditioned(context, document, sides[-1].term, mode)
    numbered = {m.symbol: m.domain for m in sets if m.domain and {i.op for i in m.symbol.args} == {"num"}}
    is_filled = bool(formula.hole) and contains(sides[-1].term, "argmax", "argmin")
    term = _filled(notes, formula) if is_filled else sides[-1].term
    scope, term = customs.after_updates(scope, near[: near.index(formula)], term)
    scope, term = unrolled(scope, near, term)
    mentions = tuple(terms_of([formula, *notes.formulas]))
    if merged := interleaved(scope, formula, near):
        scope, head, term = merged
        mentions = (head, *mentions)
    if not is_filled:
        scope, term = customs.with_diagonals(scope, term)
        scope = customs.with_described(customs.with_deviations(scope, term), passage)
        scope, term = with_known_functions(scope, term, passage)
    source = Source(scope, term, is_filled, mentions, numbered, passage, axes_in(passage, arguments))
    sizes = frozenset(batch_sizes(passage, scope))
    return replace(source, batch_sizes=sizes, statement=formula.chain.span, rivals=rivals)


def _in_docstring(document: Document, label: str | None) -> _Context:
    if label is not None:
        chain = labelled(document, label)
        notes = _notes(up_to(document, sentences_of(document), chain), Mode.DOCSTRING)
        return _Context(formula_at(chain, notes, document), notes, Passage(document), list(notes.formulas))
    notes = _notes(document, Mode.DOCSTRING)
    formula = results.result_of(notes, document)
    results.check_defines(formula, document)
    return _Context(formula, notes, Passage(document), list(notes.formulas))


def _in_notes(document: Document, label: str | None) -> _Context:
    sentences, chain = sentences_of(document), None if label is None else labelled(document, label)
    notes = _notes(up_to(document, sentences, chain) if chain else document, Mode.NOTES)
    formula = formula_at(chain, notes, document) if chain else results.result_of(notes, document)
    own = rested_on(formula, notes.formulas, sentences)
    spans = {one.chain.span for one in own}
    others = [one for one in notes.formulas if one.chain.span not in spans and is_topic(one)]
    # With no label, a formula whose left side is unread may be a part of the result.
    others = [one for one in others if chain or (one.sides[0] and one.sides[0].term)]
    later = topics_after(document, notes) if chain else []
    topics = [one.chain.span for one in own if one is formula or is_topic(one)]
    excerpt = excerpt_for(document, sentences, topics, [*(one.chain.span for one in others), *later])
    passage = Passage(document, excerpt)
    near = [
        one for one in notes.formulas if one.chain.span in spans or passage.bearing_at(one.chain.span.start)
    ]
    for one in near:
        is_own = one.chain.span in spans or passage.bearing_at(one.chain.span.start) is Bearing.OWN
        is_needed = is_own and not results.names_an_operator(one, document)
        for side in sides_of([one] * is_needed)[: -1 if one.hole else None]:
            if side.is_unreadable or (side.problem and side.problem.code == "unknown-command"):
                raise _unreadable(document, side)
    results.check_is_final(formula, document)
    if cases := results.special_cases(passage, formula):
        return _in_notes(_without(document, cases), label)
    section = section_of(formula, sentences)
    fellows = [one for one in others if not chain and section_of(one, sentences) == section]
    return _Context(formula, notes, passage, near, tuple(rivals_of(formula, fellows, document.source.text)))


def _conditioned(
    context: _Context, document: Document, term: Term, mode: Mode
) -> tuple[Scope, list[Membership]]:
    """The formula's scope with the constraints and the bounds of the text, and the sets that gave those."""
    notes, excerpt = context.notes, context.passage.excerpt
    scope, formulas, sets = _completed(context.formula.scope, notes.scope), notes.formulas, notes.memberships
    if mode is Mode.DOCSTRING:  # it goes on to speak of other things
        formulas = tuple(one for one in formulas if not results.is_supposed(one, document))
        scope = replace(scope, conditions=tuple(_bearing_on(scope, term)))
    if excerpt and not excerpt.is_whole:
        used = {family(part.name) for part, _ in reached(scope, term)}
        sets = tuple({one.symbol: one for one in sets if family(one.symbol.name) in used}.values())
    for found in sets:
        if found.domain is None and mode is Mode.NOTES:  # values from outside it would be drawn
            raise FormulaError(f"cannot read the set that {plain(found.symbol)} is in")
    constraints = [equation for one in formulas for equation in results.constraints_of(one)]
    bounds = [bound for found in sets for bound in found.bounds]
    scope = replace(scope, conditions=tuple(dict.fromkeys([*scope.conditions, *constraints, *bounds])))
    return customs.with_listed_values(scope), list(sets)


def _without(document: Document, spans: Sequence[Span]) -> Document:
    def is_dropped(piece: Piece) -> bool:
        return isinstance(piece, Maths) and any(span.start in range(*span_of(piece)) for span in spans)

    return replace(document, pieces=tuple(piece for piece in document.pieces if not is_dropped(piece)))


def _notes(document: Document, mode: Mode) -> Notes:
    """The `dim=1` of "along dim=1" is no formula, and nor is what cannot be read beside a display."""
    notes, phrases = read_notes(document), [p.offsets for p in named_axes(document.source.text) if p.places]
    formulas = [f for f in notes.formulas if not any(f.chain.span.start in phrase for phrase in phrases)]
    formulas = [f for f in formulas if mode is Mode.NOTES or f.chain.display or f.chain.signs]
    if mode is Mode.DOCSTRING and any(f.chain.display for f in formulas):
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
