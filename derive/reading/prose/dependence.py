"""What words make a symbol depend on, where no formula says so."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.facts import Remark, Said, Topic
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions

_ENDS_GLOSS = re.compile(r"[;；:：\n]|\.(?!\w)")


def dependence_in(text: Mentions) -> Iterator[Said]:
    for found in cues.find("dependent", text.text):
        earlier = [mention for mention in text.all if mention.span.end <= found.start()]
        for last in earlier[-1:]:
            # In "with w fixed, the part that depends on k", another noun has come between.
            between = text.text[last.span.end : found.start()]
            relative = cues.first("relative", between)
            if _gloss(text, last) or not (relative and cues.has("determiner", between[: relative.start()])):
                yield from (Said(Remark(one.name, Topic.DEPENDENT)) for one in last.subjects)
    for mention in text.all:
        if not mention.signs and (gloss := _gloss(text, mention)):
            yield from _glossed(text, mention, *gloss)


def _gloss(text: Mentions, mention: Mention) -> tuple[int, int] | None:
    """The words that say what it is: "the norm of x" in "where r is the norm of x, and n is its length"."""
    start = mention.after.start
    if mention.is_object or not any(cues.at(cue, text.text, start) for cue in ("names", "apposition", "its")):
        return None
    stop = _ENDS_GLOSS.search(text.text, start)
    ends = [stop.start() if stop else len(text.text)]
    ends += [found.start() for found in cues.find(("and", "derive", "ends-gloss"), text.text, start)]
    ends += [found.start() for found in re.finditer("[,，]", text.text) if found.start() > start]
    return start, min(ends)


def _glossed(text: Mentions, mention: Mention, start: int, end: int) -> Iterator[Said]:
    words = text.text[start:end]
    named = (one for later in text.all if start <= later.span.start < end for one in later.subjects)
    sources = frozenset(one.name.letter.lower() for one in named)
    is_statistic = cues.has("of-the-data", words)
    if cues.has("of-the-model", words):
        topic, sources = Topic.DEPENDENT, frozenset()
    elif is_statistic or (sources and not cues.has("of-a-law", words) and not cues.has("no-function", words)):
        topic = Topic.VARYING
    elif cues.has("total", words) and not cues.has("no-function", words):
        topic = Topic.WORKED_OUT
    else:
        return
    yield from (Said(Remark(one.name, topic, sources)) for one in mention.subjects)
