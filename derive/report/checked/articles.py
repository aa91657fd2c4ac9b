"""One document typeset, with a card for each of its links."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import TYPE_CHECKING
from zlib import crc32

from derive.checker.results import CheckedFile, Result
from derive.checker.running import read_task
from derive.documents.model import Document, Maths, flattened
from derive.documents.notebook import markdown_cells
from derive.report.checked.reasons import reasons
from derive.report.pages.formulas import on_one_line
from derive.report.pages.mathml import mathml
from derive.report.pages.typeset import Decoration, typeset
from derive.report.slips import Slip, around
from derive.report.terminal import harmless, one_line
from derive.report.view import View
from derive.source import Span, Text
from derive.terms.stack import deep_stack

if TYPE_CHECKING:
    from derive.sheets.filling import Sheet


@dataclass(frozen=True)
class Card:
    result: Result
    anchor: str  # of its sign, if the document is shown
    claim: str  # as HTML, if the link is listed among the findings
    slip: Slip | None

    @property
    def reasons(self) -> list[str]:
        return reasons(self.result)

    @property
    def key(self) -> int:
        """By which a live page finds it again. The claim itself may hold a private comment."""
        return crc32(self.result.claim.encode(errors="replace"))


@dataclass(frozen=True)
class Article:
    path: str
    cards: list[Card]
    html: str = ""
    problems: Sequence[str] = ()


def checked_article(file: CheckedFile, view: View, prefix: str | None) -> Article:
    """Anchors start with `prefix`. Without one, only the cards are made."""
    try:
        return _article(read_task(replace(file.task, edited=file.source.text)), file.results, view, prefix)
    except Exception as error:  # a document that cannot be typeset must not cost its findings
        cards = list(_cards(Document(file.source, ()), file.results, view, None))
        return Article(file.source.path, cards, problems=[f"{file.source.path}: not typeset: {error}"])


def filled_article(sheet: Sheet, unfilled: Sequence[Result], prefix: str) -> tuple[CheckedFile, Article]:
    """With the result in place of each hole, and its steps after it. Other links keep their verdicts."""
    from derive.report.pages.html import worked_steps
    from derive.sheets.outline import derivations

    answered, holes = derivations(sheet)
    document, results = answered.document, _keeping(unfilled, answered)
    article = _article(document, results, View(), prefix, {at: worked_steps(h) for at, h in holes.items()})
    problems = [f"The hole on line {h.place.line} stays open: {h.cause}" for h in sheet.holes if h.cause]
    return CheckedFile(sheet.task, document.source, document.markup, results), replace(
        article, problems=problems
    )


def _keeping(unfilled: Sequence[Result], sheet: Sheet) -> tuple[Result, ...]:
    """A filled hole may change how later lines read, but the author's file does not hold it."""
    from derive.checker.reparsing import moved

    filled = [
        (hole.site.hole, at.result) for hole, at in zip(sheet.holes, sheet.placed, strict=True) if hole.worked
    ]
    results = {result.sign: result for result in sheet.results}
    for result in unfilled:
        if not any(result.extent.start <= hole.start < result.extent.end for hole, _ in filled):
            growth = [0, *(new.end - hole.end for hole, new in filled if hole.end <= result.extent.start)]
            kept = moved(result, growth[-1])
            results[kept.sign] = kept
    return tuple(results[sign] for sign in sorted(results))


@deep_stack
def _article(
    document: Document,
    results: Sequence[Result],
    view: View,
    prefix: str | None,
    insets: Mapping[int, str] | None = None,
) -> Article:
    cards = list(_cards(document, results, view, prefix))
    if prefix is None:
        return Article(document.source.path, cards)
    # The signs that one macro writes share a span, which then shows the gravest verdict.
    ranked = sorted(cards, key=lambda card: (card.result.fails(), card.result.fails(strict=True)))
    signs = {card.result.sign: _decoration(card) for card in ranked}
    return Article(
        document.source.path, cards, typeset(document, signs=signs, insets=insets, prefix=prefix).html
    )


def _decoration(card: Card) -> Decoration:
    verdict = card.result.verdict.value
    return Decoration(f"sign {verdict}", card.anchor, opens=f"{card.anchor}-card", title=verdict)


def _cards(document: Document, results: Sequence[Result], view: View, prefix: str | None) -> Iterator[Card]:
    source = document.source
    formulas = [
        part.text for part in flattened(document.pieces) if isinstance(part, Maths) and len(part.text)
    ]
    formulas.sort(key=lambda text: text.starts[0])
    cells = markdown_cells(source.text) if source.cell_starts else {}
    for number, result in enumerate(results, 1):
        claim = _claim(result, formulas) if view.lists(result) else ""
        typed = cells[result.cell] if result.cell in cells else Text.at(source.text)
        yield Card(result, f"{prefix}-sign-{number}" if prefix else "", claim, _slip(result, typed))


def _claim(result: Result, formulas: Sequence[Text]) -> str:
    """Typeset with its macros expanded, if it stands within one formula. If not, as it was written."""
    place = bisect_right(formulas, result.extent.start, key=lambda text: text.starts[0])
    if place and (formula := formulas[place - 1]).ends[-1] >= result.extent.end:
        return mathml(on_one_line(formula[_within(formula, result.extent)]), large=True)
    return f"<code>{escape(harmless(one_line(result.claim)))}</code>"


def _slip(result: Result, typed: Text) -> Slip | None:
    if not result.edit:
        return None
    edit, link = _within(typed, result.edit.span), _within(typed, result.extent)
    before, after = typed.chars[link.start : edit.start], typed.chars[edit.stop : link.stop]
    return around(before, typed.chars[edit], after)


def _within(text: Text, span: Span) -> slice[int, int, None]:
    return slice(bisect_left(text.starts, span.start), bisect_left(text.starts, span.end))
