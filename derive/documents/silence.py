"""What a `derive: ignore` comment covers."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.model import Gap, Grid, Maths, Piece
from derive.source import Span, Text

DIRECTIVE = re.compile(r"derive[ \t]*[:：][ \t]*ignore(-file)?(?![\w-])", re.I)
# For text with no comments of its own, where people borrow those of any format.
ANY_COMMENT = r"<!--[ \t]*(?i:derive)[^\n<>]*>|(?:[#%]|//|\.\.)[ \t]*(?i:derive[ \t]*:[ \t]*ignore).*"
NEXT_LINE = re.compile(r"[^\s>][^\n]*")
MAX_LINE = 10_000  # characters looked at on each side of a comment, so that many on one line stay cheap


class Silence(NamedTuple):
    comment: Span
    line: Span | None  # None for the whole file
    alone: bool = False


def silence_of(text: Text, start: int, end: int) -> Silence | None:
    """What the comment `text[start:end]` asks for, if anything."""
    chars = text.chars
    directive = DIRECTIVE.search(chars, start, end)
    if directive is None:
        return None
    comment = text.span(start, end)
    if directive[1]:
        return Silence(comment, None)
    before = chars[max(0, start - MAX_LINE) : start].rpartition("\n")[2]
    after = chars[end : end + MAX_LINE].partition("\n")[0]
    if (before + after).strip(" \t>"):
        return Silence(comment, text.span(start - len(before), end + len(after)))
    following = NEXT_LINE.search(chars, end, end + MAX_LINE)
    return Silence(comment, text.span(*following.span()) if following else comment, alone=True)


def covered(silences: Sequence[Silence], pieces: Sequence[Piece], length: int) -> tuple[Span, ...]:
    """Each comment's line, widened to a display that it stands in front of or behind."""
    if not silences:
        return ()
    runs = [piece for piece in pieces if not isinstance(piece, Gap)]
    extents = [run.span if isinstance(run, Grid) else run.text.span() for run in runs]
    displays = [isinstance(run, Maths) and run.display for run in runs]
    starts = [extent.start for extent in extents]
    spans = []
    for comment, line, alone in silences:
        if line is None:
            return (Span(0, length),)
        index = bisect_left(starts, comment.end)
        reach = extents[index - 1].end if index else -1  # of the piece that starts before the comment
        if alone:
            first_follows = reach <= comment.start
            beside = range(index, max(index + first_follows, bisect_left(starts, line.end + 1)))
        else:
            beside = range(index - (line.start <= reach <= comment.start), index)
        for near in beside:
            if near < len(runs) and displays[near]:
                line = line.through(extents[near])
        spans.append(line)
    return tuple(spans)
