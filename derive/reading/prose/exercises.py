"""The exercises of a problem set. What one of them says does not hold in the next."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from math import inf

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
    yield from (block.span for block in document.blocks if kind_of(block.kind) == "example")
    yield from _numbered_in_problem_sets(document)


def _numbered_in_problem_sets(document: Document) -> Iterator[Span]:
    """A set lasts until an unnumbered heading above that of the section which announces it."""
    text = document.source.text
    mentions = deque(cue.start() for cue in cues.find("problem-set", text))
    level, announced_at = -inf, inf
    for block in (block for block in document.blocks if block.kind in (SECTION, ITEM)):
        while mentions and mentions[0] < block.span.start:
            mentions.popleft()
            announced_at = min(announced_at, level)
        level = block.level if block.kind == SECTION else level
        if announced_at == inf:
            continue
        own = text[text.rfind("\n", 0, block.span.start + 1) + 1 : block.span.end]
        if not _NUMBERED.match(own):
            announced_at = inf if level < announced_at else announced_at
        # An item with one formula is a part of a question, and has no givens of its own.
        elif block.kind == SECTION or own.count("$") > 2:
            yield block.span
