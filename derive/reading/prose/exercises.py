"""The exercises of a problem set. What one of them says does not hold in the next."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.documents.model import ITEM, SECTION, Document
from derive.reading.facts import Place
from derive.reading.prose import cues
from derive.reading.prose.outline import kind_of, label_of
from derive.reading.prose.sentences import Sentence
from derive.source import Span

_NUMBERED = re.compile(r"[\s#*]*\d+[.):]?\s")
# A cue that starts within so many characters is the title of the exercise itself.
TITLE_ROOM = 10
OPENING = 30  # characters, which hold the markup and the title of a block


def exercises_in(
    document: Document, sentences: Sequence[Sentence], places: Sequence[Place], *, with_examples: bool
) -> list[Span]:
    """In order, and none inside another. One that refers back is part of the one before."""
    found: list[Span] = []
    for span in sorted(_candidates(document, sentences, places), key=lambda span: (span.start, -span.end)):
        if found and span.start < found[-1].end:
            continue
        text = document.source.text[span.start : span.end]
        if not with_examples and cues.has("worked-example", text[:OPENING]):
            continue
        if found and any(cue.start() > TITLE_ROOM for cue in cues.find("builds-on", text)):
            found[-1] = Span(found[-1].start, span.end)
        else:
            found.append(span)
    return found


def _candidates(document: Document, sentences: Sequence[Sentence], places: Sequence[Place]) -> Iterator[Span]:
    text = document.source.text
    starts = [*(sentence.start for sentence in sentences), len(text)]
    for sentence, place in zip(sentences, places, strict=True):
        if (label := label_of(sentence)) and label[0] == "example":
            yield Span(sentence.start, starts[min(place.block_end + 1, len(sentences))])
    announced = cues.first("problem-set", text)
    for block in document.blocks:
        if block.kind not in (SECTION, ITEM):
            yield from [block.span] * (kind_of(block.kind) == "example")
        elif announced and announced.start() < block.span.start:
            own = text[text.rfind("\n", 0, block.span.start + 1) + 1 : block.span.end]
            # An item with one formula is a part of a question, and has no givens of its own.
            if _NUMBERED.match(own) and (block.kind == SECTION or own.count("$") > 2):
                yield block.span
