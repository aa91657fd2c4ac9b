"""Checks one document after each edit, and walks only the stretches that the edit reaches.

What a stretch comes to depends on its text, its outline, the document's lexicon and the state of the walk.
So those before an edit are kept, and those after it too, from where the state comes out as it did.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.checker.chains import Checked
from derive.checker.judgements import Judgements, Judging
from derive.checker.numbering import FIRST, Numbering
from derive.checker.recent import Recent
from derive.checker.reparsing import Reparser, hull, moved
from derive.checker.results import Result, Task
from derive.checker.spelling import Manuscript
from derive.checker.walk import State, Stretch, Walk
from derive.checker.wording import result_of
from derive.documents.model import Document
from derive.source import LINE_END, Source, Span
from derive.terms.stack import deep_stack

MARGIN = 16  # characters around a stretch, which the spelling of a repair may look at
_CITED_LINE = re.compile(rf"(?<=line )[0-9]{{{len(str(FIRST))},}}")


@dataclass(frozen=True)
class _Walked:
    """A stretch as it stood then, with lines known by their lasting numbers."""

    start: int
    results: Sequence[Result]
    links: list[bytes]  # the keys of its judgements
    state: State  # after it
    last: Checked | None  # the latest link so far
    state_key: bytes  # of those two


class Rewalker:
    def __init__(self) -> None:
        self.judgements, self._reparser, self._walked = Judgements(), Reparser(), Recent[_Walked]()
        self._lines, self._sentences = Numbering(), Numbering()

    @deep_stack
    def check(self, judging: Judging, task: Task, document: Document) -> list[Result]:
        """As `check_document`."""
        source, manuscript = document.source, Manuscript(document)
        lines = self._lines.of(LINE_END.split(source.text))
        items = self._reparser.items(manuscript, judging.fingerprints)
        walk = Walk(document, task.settings, judging, items=items, lines=lines, numbered=self._sentences.of)
        counted = {number: line for line, number in enumerate(lines, 1)}
        try:
            return [
                _placed(moved(result, by), source, counted)
                for walked, by in self._stretches(walk, judging, manuscript, explain=task.explain)
                for result in walked.results
            ]
        finally:
            self._walked.trim(len(walk.stretches))

    def _stretches(
        self, walk: Walk, judging: Judging, manuscript: Manuscript, *, explain: bool
    ) -> Iterator[tuple[_Walked, int]]:
        """Each with how far it has moved since it was walked."""
        key_of = judging.fingerprints.of
        whole = key_of((walk.page.lexicon, walk.is_lone_link, manuscript.document.markup, explain))
        before, by = _Walked(0, (), [], walk.state, None, key_of((walk.state, None))), 0
        for stretch in walk.stretches:
            span, thread = hull(_spans_in(stretch)), before.state.thread
            behind = [side.node.span.start + by - span.start for side in thread.sides]
            text = _text_of(stretch, span, manuscript.source, walk.page.lines)
            key = key_of((whole, before.state_key, repr(behind), text), span.start)
            if walked := self._walked.get(key):
                judging.keep(walked.links)
            else:
                thread = replace(thread, side=moved(thread.side, by), displayed=moved(thread.displayed, by))
                walk.state, so_far = before.state._replace(thread=thread), len(judging.links)
                links = [before.last, *walk.through(stretch)]
                results = [
                    result_of(checked, last, manuscript, explain=explain)
                    for last, checked in pairwise(links)
                    if checked
                ]
                state_key = key_of((walk.state, links[-1]))
                walked = _Walked(
                    span.start, results, judging.links[so_far:], walk.state, links[-1], state_key
                )
                # A chain that goes on from an earlier stretch quotes text that the key does not hold.
                if all(span.start <= result.extent.start for result in results):
                    self._walked[key] = walked
            before, by = walked, span.start - walked.start
            yield before, by


def _spans_in(stretch: Stretch) -> Iterator[Span]:
    for sentence in stretch.sentences:
        for parts in (sentence.chains, sentence.arrows.values(), sentence.tables):
            yield from (part.span for part in parts)
        yield from filter(None, [sentence.span])


def _text_of(stretch: Stretch, span: Span, source: Source, lines: Sequence[int]) -> object:
    """All that the walk and the wording see of a stretch."""
    return (
        stretch.sentences,
        list(_spans_in(stretch)),
        source.text[max(span.start - MARGIN, 0) : span.end + MARGIN],
        repr(lines[source.place(span.start).line - 1 : source.place(span.end).line]),
        repr((stretch.places, stretch.following, stretch.forgotten, list(stretch.sections))),
        [(sentence.text, sentence.chains) for section in stretch.sections.values() for sentence in section],
    )


def _placed(result: Result, source: Source, counted: Mapping[int, int]) -> Result:
    """With its own line, and those that it cites, as they are now counted."""

    def cited(text: str) -> str:
        return _CITED_LINE.sub(lambda found: str(counted.get(int(found[0]), found[0])), text)

    place = source.place(result.sign.start)
    return replace(
        result,
        line=place.line,
        column=place.column,
        cell=place.cell,
        message=cited(result.message),
        uses=tuple(counted[number] for number in result.uses),
        premises=tuple(counted[number] for number in result.premises),
        notes=tuple(map(cited, result.notes)),
        explanation=tuple((heading, cited(text)) for heading, text in result.explanation),
    )
