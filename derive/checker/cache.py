"""Checks documents again and again, and decides only what an edit has changed.

The walk always runs, so places and wording are never stale. A link keeps its judgement if it and all of its
facts are as before. Otherwise it is read again, and keeps the engines' answers if it puts the same questions.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from derive.checker.discovery import Found
from derive.checker.fingerprints import Fingerprints
from derive.checker.results import Report, Task
from derive.checker.running import Outcome, check_all, check_task
from derive.engines.questions import answered_by
from derive.policy.judge import Judge, Judgement, judge
from derive.reading.links import Link
from derive.terms.work import Exhausted, meter

MAX_DOCUMENTS = 64
# For each link of a document. The spare ones make it cheap to undo an edit, or to close a bracket.
KEPT_PER_LINK = 3


class Cancelled(BaseException):
    """No Exception, since the checker reports those as faults and goes on."""


class _Diverged(BaseException):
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


class Cache:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._documents: OrderedDict[str, _Judgements] = OrderedDict()
        self.decided = 0  # links for which an engine has had to work

    def check(self, found: Found, is_stale: Callable[[], bool] = lambda: False) -> Report:
        """As `check_all`. It raises `Cancelled` at the first link after `is_stale()`, and keeps its work."""
        return check_all(found, check=partial(self._check, is_stale))

    def forget(self, path: str) -> None:
        self._documents.pop(path, None)

    def __len__(self) -> int:
        return sum(len(kept.entries) for kept in self._documents.values())

    @contextmanager
    def judging(self, path: str, is_stale: Callable[[], bool] = lambda: False) -> Iterator[Judge]:
        """What stands in for `judge` while that document is walked."""
        kept = self._documents[path] = self._documents.pop(path, _Judgements())
        if len(self._documents) > MAX_DOCUMENTS:
            self._documents.popitem(last=False)
        fingerprints, links = Fingerprints(), 0

        def judged(link: Link) -> Judgement:
            nonlocal links
            if is_stale():
                raise Cancelled
            links += 1
            judgement, is_new = kept.judge(link, fingerprints)
            self.decided += is_new
            return judgement

        try:
            yield judged
        finally:
            kept.trim(links)

    def _check(self, is_stale: Callable[[], bool], task: Task) -> Outcome:
        with self.judging(task.path, is_stale) as judged:
            return check_task(task, judged)


class _Judgements:
    """Those of one document, with the one that was used last at the end."""

    def __init__(self) -> None:
        self.entries: OrderedDict[bytes, _Entry] = OrderedDict()
        self.answers: WeakValueDictionary[bytes, _Answer] = WeakValueDictionary()  # those of the entries
        self.most_links = 0

    def judge(self, link: Link, fingerprints: Fingerprints) -> tuple[Judgement, bool]:
        """And whether an engine had to work."""
        try:
            key = fingerprints.of(link)
        except (TypeError, RecursionError):
            return judge(link), True
        if (entry := self.entries.get(key)) and entry.judgement:
            self.entries.move_to_end(key)
            return entry.judgement, False
        try:
            with answered_by(dialogue := _Dialogue(self.answers, fingerprints, replays=True)):
                judgement = judge(link)
        except _Diverged:
            with answered_by(dialogue := _Dialogue(self.answers, fingerprints, replays=False)):
                judgement = judge(link)
        is_portable = not judgement.edit and judgement.code != "internal-error"
        self.entries[key] = _Entry(judgement if is_portable else None, dialogue.answers)
        self.entries.move_to_end(key)
        return judgement, not dialogue.replays

    def trim(self, links: int) -> None:
        self.most_links = max(self.most_links, links)
        while len(self.entries) > KEPT_PER_LINK * self.most_links:
            self.entries.popitem(last=False)


class _Dialogue:
    """The questions of one link. Engines reuse their work on earlier ones, so all or none are replayed."""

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
            raise _Diverged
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
                self.so_far = self.fingerprints.of((self.so_far.hex(), asked))
        except (TypeError, RecursionError):
            self.so_far = None
        return self.so_far
