"""Text, a document, a derivation or a SymPy expression becomes the one formula that code is held to."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from derive.checker.notes import Formula, Notes, read_notes
from derive.documents.formats import FORMATS
from derive.documents.load import read_bytes, read_file, read_text
from derive.documents.model import Document, DocumentError
from derive.errors import FormulaError
from derive.reading.definitions import reached
from derive.reading.prose.axes import named_axes
from derive.reading.resolution import Choices
from derive.reading.resolve.batches import POWER
from derive.reading.resolve.names import family
from derive.reading.scope import Scope
from derive.reading.sides import Side
from derive.sheets.library import packaged_sheets
from derive.terms.build import ZERO, E
from derive.terms.domains import INTEGER, REAL, Domain
from derive.terms.identifiers import latex_name
from derive.terms.printer import plain
from derive.terms.stack import deep_stack
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms
from derive.testing.customs import (
    after_updates,
    with_described,
    with_deviations,
    with_diagonals,
    with_known_functions,
    with_listed_values,
)
from derive.testing.docstrings import description, reduction_by
from derive.testing.interleaving import PLACE, interleaved
from derive.testing.prose import speaks_of_padding, with_cases, with_padding
from derive.testing.recurrences import unrolled
from derive.testing.respelling import is_preamble, respelt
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
from derive.testing.shapes import declarations

_REFERENCE = re.compile(rf"([^$\n]+?(?:{'|'.join(map(re.escape, FORMATS))}))(?:#(.+))?", re.I)
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\r": "r", "\n": "n"}
# Tabs and line ends are also plain white space, so they count only before the rest of a command.
_MANGLED = re.compile(
    r"[\a\x08\f\v][A-Za-z]*|\t(?:heta|imes|ext[a-z]*|op|anh?|au|ilde|frac|ag)(?![A-Za-z])"
    r"|\r(?:ho|ight[a-z]*|angle|floor|ceil|[vV]ert|m)(?![A-Za-z])|\n(?:abla|eq|otin)(?![A-Za-z])"
    r"|(?<=[^\s$.,:])[ ]?\n[ue](?![A-Za-z])(?=[^$\n]*\$(?!\$))"
)

_FROM_ZERO = re.compile(
    r"\b(?:(?:(?:number|count|index|indices|position)\w*(?: \w+)?|(?:class|label)\w* start\w*)"
    r" (?:from|at) \$?(?:0|zero)\b"
    r"|(?:0|zero)-(?:based|indexed))",
    re.I,
)


@dataclass(frozen=True)
class Source:
    scope: Scope
    term: Term
    resolved: bool = False  # whether the term has its shapes and definitions already
    mentions: tuple[Term, ...] = ()  # written terms: the result's left side, then the other formulas
    numbered: Mapping[Term, Domain] = field(default_factory=dict)  # domains of symbols such as `β_1`
    words: str = ""  # the text that speaks of this formula
    rarer: frozenset[str] = frozenset()  # the notations that take their less likely meaning
    reduction: str = ""  # the words by which the result is reduced to one number, if it is
    batch: tuple[Term, ...] = ()  # the indices of the sample, which the text leaves out
    is_docstring: bool = False
    from_zero: frozenset[str] = frozenset()  # the free indices that count from 0

    @property
    def choices(self) -> Choices:
        fills_from_zero = ZERO in self.scope.ranges.get(PLACE.name, ())[:1]
        return Choices(
            log_base=self.scope.log_base or E,
            layout=self.scope.layout or "denominator",
            batches=True,
            axes=tuple(named_axes(self.words)),
            rarer=self.rarer | ({POWER} if self.is_by_entries else set()),
            from_zero=bool(_FROM_ZERO.search(self.words)),
            zero_indices=self.from_zero | ({PLACE.name} if fills_from_zero else set()),
        )

    @property
    def is_by_entries(self) -> bool:
        return bool(re.search(r"\b(?:element|entry|point|component)-? ?wise", self.words, re.I))

    @property
    def is_padded(self) -> bool:
        return speaks_of_padding(self.words)

    @property
    def head(self) -> Term:
        return self.mentions[0] if self.mentions else self.term

    @property
    def parts(self) -> list[Term]:
        """Of the term and of all definitions."""
        bodies = (one.body for found in self.scope.definitions.values() for one in found)
        return list(subterms(self.term, *bodies))

    @property
    def result_sizes(self) -> tuple[Term, ...]:
        """The symbols in the declared shape of a result that is given by its entries."""
        declared = self.scope.declarations.get(family(self.head.name), ()) if self.head.op == "sym" else ()
        return free_symbols(*declared[0].sizes) if declared and self.head.args else ()

    @property
    def indices(self) -> list[Term]:
        """As on the left side, so that `C_{ij} = A_{ji}` is a transpose."""
        return [*self.batch, *(index for symbol in free_symbols(self.head) for index in symbol.args)]


@deep_stack
def source_of(notes: object, label: str | None) -> Source:
    try:
        if isinstance(notes, PathLike):
            return _from_document(read_file(Path(notes)), label, whole=False)
        if isinstance(notes, str):
            return _from_text(notes, label)
    except DocumentError as error:
        raise FormulaError(str(error)) from None
    if (sympy := sys.modules.get("sympy")) and isinstance(notes, sympy.Basic | sympy.MatrixBase):
        return _from_sympy(notes)
    return _from_derivation(notes)


@deep_stack
def from_docstrings(texts: Sequence[str], label: str | None, settings: Mapping[str, Any]) -> Source:
    """The first that holds a formula, as reStructuredText or as Markdown."""
    for text, markup in product(texts, ("rst", "markdown")):
        _check_raw(text)
        try:
            document = read_text(
                _in_maths(description(text, settings), markup), "the docstring", markup=markup
            )
        except DocumentError as error:
            raise FormulaError(str(error)) from None
        # Its other formulas mostly name arguments and shapes.
        stated = [f for f in read_notes(document).formulas if f.chain.display or f.chain.signs]
        if stated or (markup == "markdown" and read_notes(document).formulas):
            source = _from_document(document, label, whole=False, only_stated=bool(stated))
            return replace(
                source, is_docstring=True, reduction=reduction_by(settings) if source.indices else ""
            )
    raise FormulaError("no notes were passed, and the function's docstring holds no formula")


def _in_maths(text: str, markup: str = "markdown") -> str:
    """With LaTeX for the shapes and cases that the words give, and for indices in square brackets."""
    inline = ":math:`{}`" if markup == "rst" else "${}$"
    shapes = "".join(inline.format(found) + ".\n\n" for found in declarations(text))
    return respelt(shapes + with_cases(with_padding(text)), inline)


def _check_raw(text: str) -> None:
    if found := _MANGLED.search(text):
        lost = found[0].lstrip(" ")
        raise FormulaError(
            f"Python has turned the start of \\{_ESCAPES[lost[0]]}{lost[1:]} into a control character;"
            ' write the formula as a raw string, r"..."'
        )


def _from_text(text: str, label: str | None) -> Source:
    _check_raw(text)
    _check_raw(label or "")
    if reference := _REFERENCE.fullmatch(text):
        return _from_document(_document(reference[1]), label or reference[2], whole=False)
    if len(re.findall(r"(?<!\\)\$", text)) % 2:
        raise FormulaError("the formula cannot be read: a $ is not closed")
    if not re.search(r"\$|\\[(\[]|\\begin\{(?:equation|align|gather)", text) and "\\" in text:
        text = f"$${text}$$"
    # With no left side, cases would be read as a system of conditions.
    text = re.sub(r"(?<=\$)\s*(?=\\begin\{d?cases\})", r"\\mathrm{result} = ", text)
    try:
        return _from_document(read_text(_in_maths(text)), label, whole=label is None)
    except FormulaError:
        if "$" in text or "\\" in text or not text.strip():
            raise
        return _from_document(read_text(f"$${text}$$"), label, whole=True)


def _document(name: str) -> Document:
    """A file, or else the packaged sheet of that name."""
    for sheet in () if Path(name).exists() else packaged_sheets():
        if sheet.path == name and isinstance(sheet.content, bytes):
            return read_bytes(sheet.content, name)
    return read_file(Path(name))


def _from_document(
    document: Document, label: str | None, *, whole: bool, only_stated: bool = False
) -> Source:
    """`whole` says that all of the text was written for this test, so that none of it may go unread."""
    notes = read_notes(document)
    phrases = [phrase.offsets for phrase in named_axes(document.source.text) if phrase.places]
    # The `dim=1` of "along dim=1" is no formula.
    stated = (f for f in notes.formulas if not any(f.chain.span.start in phrase for phrase in phrases))
    notes = replace(
        notes, formulas=tuple(f for f in stated if not is_preamble(document.source[f.chain.span]))
    )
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
        return _from_document(read_text(text), label, whole=True)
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
    words = document.source.text if whole or only_stated else formula.preface
    if whole or only_stated:
        scope, term = after_updates(scope, others[: others.index(formula)] if label is None else others, term)
        scope, term = unrolled(scope, others, term)
    mentions = tuple(terms_of([formula, *others]))
    if (whole or only_stated) and (merged := interleaved(scope, document, formula, others)):
        scope, head, term = merged
        mentions = (head, *mentions)
    if not is_filled:
        scope, term = with_diagonals(scope, term)
        scope, term = with_known_functions(with_described(with_deviations(scope, term), words), term, words)
    return Source(scope, term, is_filled, mentions, numbered, words)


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


def _from_derivation(notes: object) -> Source:
    from derive.derivations.derivation import Derivation

    if not isinstance(notes, Derivation):
        raise FormulaError(
            f"a formula is text, a path, a Derivation or a SymPy expression, not {type(notes).__name__}"
        )
    if not notes.closed_form:
        raise FormulaError("the derivation has no closed form to compare with")
    return Source(notes.scope, notes.worked.exact, resolved=True)


def _from_sympy(expression: Any) -> Source:
    from derive.symbolic.bridge import Untranslatable, from_sympy

    try:
        term = from_sympy(expression.rhs if getattr(expression, "is_Equality", False) else expression)
    except Untranslatable as error:
        raise FormulaError(str(error)) from None
    domains = {latex_name(s.name): _domain(s) for s in expression.free_symbols if s.is_Symbol}
    return Source(Scope(domains={k: v for k, v in domains.items() if v != REAL}), term, resolved=True)


def _domain(symbol: Any) -> Domain:
    return replace(
        INTEGER if symbol.is_integer else REAL,
        low=Fraction(0) if symbol.is_nonnegative else None,
        high=Fraction(0) if symbol.is_nonpositive else None,
        low_open=bool(symbol.is_positive),
        high_open=bool(symbol.is_negative),
    )
