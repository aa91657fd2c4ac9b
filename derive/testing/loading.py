"""Text, a path, a docstring, a derivation or a SymPy expression becomes a `Source`."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from derive.checker.notes import read_notes
from derive.documents.formats import FORMATS
from derive.documents.load import read_file, read_text
from derive.documents.model import Document, DocumentError
from derive.documents.notebook import markdown_cells
from derive.errors import FormulaError
from derive.reading.scope import Scope
from derive.sheets.library import packaged_sheets
from derive.terms.domains import INTEGER, REAL, Domain
from derive.terms.identifiers import latex_name
from derive.terms.stack import deep_stack
from derive.testing.docstrings import description, reduction_by
from derive.testing.extraction import Mode, from_document
from derive.testing.restating import restated
from derive.testing.source import Source

_REFERENCE = re.compile(rf"([^$\n]+?(?:{'|'.join(map(re.escape, FORMATS))}))(?:#(.+))?", re.I)
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\r": "r", "\n": "n"}
# Tabs and line ends are also plain white space, so they count only before the rest of a command.
_MANGLED = re.compile(
    r"[\a\x08\f\v][A-Za-z]*|\t(?:heta|imes|ext[a-z]*|op|anh?|au|ilde|frac|ag)(?![A-Za-z])"
    r"|\r(?:ho|ight[a-z]*|angle|floor|ceil|[vV]ert|m)(?![A-Za-z])|\n(?:abla|eq|otin)(?![A-Za-z])"
    r"|(?<=[^\s$.,:])[ ]?\n[ue](?![A-Za-z])(?=[^$\n]*\$(?!\$))"
)


@deep_stack
def source_of(notes: object, label: str | None) -> Source:
    try:
        if isinstance(notes, PathLike):
            return from_document(_file(Path(notes)), label)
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
            document = _text(description(text, settings), "the docstring", markup)
        except DocumentError as error:
            raise FormulaError(str(error)) from None
        formulas = read_notes(document).formulas
        # Its other formulas mostly name arguments and shapes.
        stated = [f for f in formulas if f.chain.display or f.chain.signs]
        if stated or (markup == "markdown" and formulas):
            source = from_document(document, label, Mode.DOCSTRING if stated else Mode.NOTES)
            reduction = reduction_by(settings) if source.indices else ""
            return replace(source, is_docstring=True, reduction=reduction)
    raise FormulaError("no notes were passed, and the function's docstring holds no formula")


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
        return from_document(_document(reference[1]), label or reference[2])
    if len(re.findall(r"(?<!\\)\$", text)) % 2:
        raise FormulaError("the formula cannot be read: a $ is not closed")
    if not re.search(r"\$|\\[(\[]|\\begin\{(?:equation|align|gather)", text) and "\\" in text:
        text = f"$${text}$$"
    try:
        return from_document(_text(text), label)
    except FormulaError:
        if "$" in text or "\\" in text or not text.strip():
            raise
        return from_document(read_text(f"$${text}$$"), label)


def _text(text: str, name: str = "<text>", markup: str = "markdown") -> Document:
    read = partial(read_text, name=name, markup=markup)
    return restated(read(text), read)


def _file(path: Path) -> Document:
    def reread(text: str) -> Document:
        return read_file(path.with_suffix(".md") if is_notebook else path, name=name, edited=text)

    document, name = read_file(path), str(path)
    if is_notebook := document.markup == "notebook":  # its JSON would hide the words
        document = reread("\n\n".join(cell.chars for cell in markdown_cells(document.source.text).values()))
    return restated(document, reread)


def _document(name: str) -> Document:
    """A file, or else the packaged sheet of that name."""
    for sheet in () if Path(name).exists() else packaged_sheets():
        if sheet.path == name and isinstance(sheet.content, bytes):
            return _text(sheet.content.decode(), name)
    return _file(Path(name))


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
