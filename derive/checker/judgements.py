"""Judges only the links that an edit has changed.

A link keeps its judgement if it and all of its facts are as before. Otherwise it is read again, and keeps the
engines' answers if it puts the same questions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from derive.checker.fingerprints import Fingerprints
from derive.checker.recent import Recent
from derive.engines.questions import answered_by
from derive.policy.judge import Judgement, judge
from derive.reading.links import Link
from derive.terms.work import Exhausted, meter


class Cancelled(BaseException):
    """No Exception, since the checker reports those as faults and goes on."""


class _NewQuestion(BaseException):
    """A link has put a new question after old ones."""


@dataclass(frozen=True)
class _Answer:
    value: object
    steps: int
    cut_short: bool
    exhausted: bool


class _Entry(NamedTuple):
    judgement: Judgement | None  # None if it holds a place in the text
    answers: list[_Answer]


class Judgements:
    """Those of one document."""

    def __init__(self) -> None:
        self.entries = Recent[_Entry]()
        self.answers: WeakValueDictionary[bytes, _Answer] = WeakValueDictionary()  # those of the entries


class Judging:
    """Stands in for `judge` during one check."""

    def __init__(self, kept: Judgements, is_stale: Callable[[], bool]) -> None:
        self._kept, self._is_stale, self.fingerprints = kept, is_stale, Fingerprints()
        self.links: list[bytes] = []
        self.read = self.decided = 0

    def __call__(self, link: Link) -> Judgement:
        if self._is_stale():
            raise Cancelled
        try:
            self.links.append(key := self.fingerprints.of(link))
        except (TypeError, RecursionError):
            return self._judged(link)[0]
        if (entry := self._kept.entries.get(key)) and entry.judgement:
            return entry.judgement
        judgement, answers = self._judged(link)
        is_reusable = not judgement.edit and judgement.code != "internal-error"
        self._kept.entries[key] = _Entry(judgement if is_reusable else None, answers)
        return judgement

    def keep(self, links: list[bytes]) -> None:
        """These were passed over, and the next edit may need their answers."""
        self.links += links
        for key in links:
            self._kept.entries.get(key)

    def _judged(self, link: Link) -> tuple[Judgement, list[_Answer]]:
        try:
            with answered_by(questions := _Questions(self._kept.answers, self.fingerprints, replays=True)):
                judgement = judge(link)
        except _NewQuestion:
            with answered_by(questions := _Questions(self._kept.answers, self.fingerprints, replays=False)):
                judgement = judge(link)
        self.read, self.decided = self.read + 1, self.decided + (not questions.replays)
        return judgement, questions.answers


class _Questions:
    """Those of one link. Engines reuse their work on earlier ones, so all or none are replayed."""

    def __init__(
        self, known: WeakValueDictionary[bytes, _Answer], fingerprints: Fingerprints, *, replays: bool
    ) -> None:
        self.known, self.fingerprints, self.replays = known, fingerprints, replays
        self.answers: list[_Answer] = []
        self.so_far: bytes | None = b""  # names all its questions, if they can be named

    def __call__(self, question: partial[Any]) -> object:
        work, key = meter(), self._key(question)
        answer = self.known.get(key) if key and self.replays else None
        if answer:
            work.spent, work.cut_short = work.spent + answer.steps, answer.cut_short
        elif self.replays and self.answers:
            raise _NewQuestion
        else:
            self.replays, before, value, exhausted = False, work.spent, None, False
            try:
                value = question()
            except Exhausted:
                exhausted = True
            answer = _Answer(value, work.spent - before, work.cut_short, exhausted)
            answer = self.known.setdefault(key, answer) if key else answer
        self.answers.append(answer)
        if answer.exhausted:
            raise Exhausted
        return answer.value

    def _key(self, question: partial[Any]) -> bytes | None:
        engine, work = question.func, meter()
        asked = (
            engine.__module__,
            engine.__name__,
            question.args,
            question.keywords,
            work.left,
            work.cut_short,
        )
        try:
            if self.so_far is not None:
                self.so_far = self.fingerprints.of((self.so_far, asked))
        except (TypeError, RecursionError):
            self.so_far = None
        return self.so_far
