"""Which sentences of a text speak of one formula, so that the words of the others do not bear on it."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from derive.documents.model import Document, Gap, Grid, Maths
from derive.notation import syntax as s
from derive.reading.prose import cues
from derive.source import Span
from derive.testing.sentences import Sentence, span_of

# Stands for each character of a sentence that is left out. No phrase runs across it.
_LEFT_OUT = "."


class Bearing(IntEnum):
    NONE = 0
    UNSURE = 1  # it may be said of another formula
    GENERAL = 2  # it is said of all formulas around, and yields to a formula's own words
    OWN = 3


@dataclass(frozen=True)
class Excerpt:
    source: str
    bearings: dict[Sentence, Bearing]

    def bearing_at(self, offset: int) -> Bearing:
        return next((own for one, own in self.bearings.items() if offset < one.span.end), Bearing.NONE)

    @cached_property
    def is_whole(self) -> bool:
        return all(self.bearings.values())

    def text(self, least: Bearing = Bearing.UNSURE) -> str:
        """With each character in its place, and without markup, comments and code."""
        chars = list(re.sub(r"\S", _LEFT_OUT, self.source))
        for sentence in (one for one, own in self.bearings.items() if own >= least):
            start, end = sentence.span
            chars[start:end] = re.sub(r"\S", " ", self.source[start:end])
            for part in sentence.parts:
                for at in range(*span_of(part)) if isinstance(part, Maths) else part.starts:
                    chars[at] = self.source[at]
        return "".join(chars)


def excerpt_for(
    document: Document, sentences: Sequence[Sentence], own: Collection[Span], others: Collection[Span]
) -> Excerpt:
    """`own` are the formula and those that it rests on, and `others` the rest."""
    stating = {one: False for one in sentences if any(map(one.holds, others))}
    stating |= {one: True for one in sentences if any(map(one.holds, own))}
    ours, bearings = [one for one in stating if stating[one]], {}
    for sentence in sentences:
        if sentence in stating:
            bearing = Bearing.OWN if stating[sentence] else Bearing.NONE
        else:
            bearing = _by_place(sentence, stating, ours)
        if any(sentence.span < one.span for one in ours) and cues.has("code.throughout", sentence.words):
            bearing = max(bearing, Bearing.GENERAL)
        bearings[sentence] = bearing
    return Excerpt(document.source.text, bearings)


def _by_place(sentence: Sentence, stating: dict[Sentence, bool], ours: Sequence[Sentence]) -> Bearing:
    """One with no formula goes with those of its paragraph, or else with those before and after it."""
    fellows = sorted((one for one in stating if one.section == sentence.section), key=lambda one: one.span)
    before = [one for one in fellows if one.span < sentence.span][-1:]
    after = [one for one in fellows if one.span > sentence.span][:1]
    close = [one for one in (*before, *after) if one.paragraph == sentence.paragraph]
    owners = [stating[one] for one in close or (*before, *after)]
    if any(owners):
        return Bearing.OWN if all(owners) else Bearing.UNSURE
    is_around = any(one.span.start in range(*sentence.section) for one in ours)
    if is_around and not before:
        return Bearing.UNSURE if close else Bearing.GENERAL
    is_afterword = not after and not close and any(one.section == sentence.section for one in ours)
    is_setting = not any(one.span.start in range(*sentence.section) for one in stating)
    is_earlier = any(sentence.span < one.span for one in ours)
    return Bearing.UNSURE if is_afterword or (is_setting and is_earlier) else Bearing.NONE


def up_to(document: Document, sentences: Sequence[Sentence], chain: s.Chain) -> Document:
    """As far as the formula and the "where" that explains it. What follows may use its letters anew."""
    end, last = chain.span.end, None
    for sentence in (one for one in sentences if one.span.end > chain.span.start):
        is_gloss = (
            last and sentence.section == last.section and cues.starts_with("code.gloss", sentence.words)
        )
        if last and not is_gloss:
            break
        was_display, last = False, sentence
        for part in sentence.parts:
            is_display = isinstance(part, Maths) and part.display
            if is_display and was_display and span_of(part).start >= end:
                return _before(document, end)
            end, was_display = max(end, span_of(part).end), is_display
    return _before(document, end)


def _before(document: Document, end: int) -> Document:
    count = 0
    for place, piece in enumerate(document.pieces, 1):
        if (
            not isinstance(piece, Gap)
            and (piece.span if isinstance(piece, Grid) else piece.text.span()).start < end
        ):
            count = place
    return replace(document, pieces=document.pieces[:count])
