"""The sentences of a document, each with its paragraph and its section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.documents.model import SECTION, Document, Gap, Maths, Prose, flattened
from derive.source import Span, Text

_CLAUSE = re.compile(r"\S.*?(?:[.!?](?<!\.[a-z]\.)(?=\s)|(?=\s*$))", re.S)
_CLOSES = re.compile(r"[.!?](?<!\.[a-z]\.)\s*(?:\\(?:label|tag|end)\{[^}]*\}\s*)*$")


@dataclass(eq=False)
class Sentence:
    span: Span
    paragraph: int
    section: Span  # the innermost one, with its subsections
    is_heading: bool
    parts: list[Text | Maths] = field(default_factory=list)

    @property
    def words(self) -> str:
        return " ".join("§" if isinstance(part, Maths) else part.chars for part in self.parts)

    def holds(self, span: Span) -> bool:
        return span.start < self.span.end and self.span.start < span.end


def sentences_of(document: Document) -> list[Sentence]:
    sections = [block.span for block in document.blocks if block.kind == SECTION]
    found: list[Sentence] = []
    for gap, part in _parts(document):
        span, last = span_of(part), found[-1] if found else None
        if not last or (last.is_heading and gap) or _starts_anew(last.parts[-1], gap, part):
            paragraph = last.paragraph + (gap in (Gap.PARAGRAPH, Gap.SECTION)) if last else 0
            around = [section for section in sections if section.start <= span.start < section.end]
            section = around[-1] if around else Span(0, len(document.source.text) + 1)
            found.append(last := Sentence(span, paragraph, section, gap is Gap.SECTION))
        last.span = last.span.through(span)
        last.parts.append(part)
    return found


def span_of(part: Text | Maths) -> Span:
    return part.span() if isinstance(part, Text) else part.extent or part.text.span()


def _parts(document: Document) -> Iterator[tuple[Gap | None, Text | Maths]]:
    """Formulas, and prose that is cut at each full stop, with the gap before each."""
    gap = None
    for piece in document.pieces:
        if isinstance(piece, Gap):
            gap = piece
        for own in flattened([piece]):
            for part in _clauses(own) if isinstance(own, Prose) else [own] * bool(own.text.chars):
                yield gap, part
                gap = None


def _clauses(prose: Prose) -> list[Text]:
    return [prose.text[slice(*found.span())] for found in _CLAUSE.finditer(prose.text.chars)]


def _starts_anew(before: Text | Maths, gap: Gap | None, part: Text | Maths) -> bool:
    """A sentence runs on into a display, and out of it unless a capital follows."""
    ending = before.chars if isinstance(before, Text) else before.text.chars
    initial = part.chars[0] if isinstance(part, Text) else ""
    if gap is Gap.SECTION or _CLOSES.search(ending):
        return gap is Gap.SECTION or not initial.islower()
    if initial.islower() or ending.endswith(":") or (isinstance(part, Maths) and part.display):
        return False
    is_after_display = isinstance(before, Maths) and before.display
    return gap in (Gap.ITEM, Gap.PARAGRAPH) or (is_after_display and initial.isupper())
