"""A document read as notes to work from: what is in scope at each hole, at each label and at the end."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field
from functools import partial

from derive.checker.chains import Checked, Thread
from derive.checker.naming import spellings_in
from derive.checker.settings import Settings
from derive.checker.walk import Stated, Walk
from derive.documents.model import SECTION, Document
from derive.notation import syntax as s
from derive.policy.judge import Judge, judge
from derive.reading.facts import Equation, Membership, Remark, Topic, View
from derive.reading.prose.exercises import exercises_in
from derive.reading.prose.outline import places
from derive.reading.prose.sentences import Sentence, sentences
from derive.reading.scope import Scope
from derive.reading.sides import Side
from derive.reading.written.nodes import word_of
from derive.source import Span
from derive.terms.stack import deep_stack

# Characters before a hole whose words may say what it asks for.
MAX_PREFACE = 1500


@dataclass(frozen=True)
class Formula:
    """A chain or a lone expression. The scope holds what it defines itself, and the values of its case."""

    chain: s.Chain
    sides: tuple[Side | None, ...]
    scope: Scope
    equations: tuple[Equation, ...]  # stated before it, the latest first
    lapsed: frozenset[str] = frozenset()  # customs, such as σ for the sigmoid, that words have set aside
    preface: str = ""  # the source before it, within its exercise or section

    @property
    def hole(self) -> Span | None:
        last = self.chain.members[-1]
        return last.span if last and self.chain.signs and word_of(last) == "hole" else None


@dataclass(frozen=True)
class Notes:
    formulas: tuple[Formula, ...]  # in order; declarations and cases are not among them
    scope: Scope
    checked: tuple[Checked, ...]
    spellings: dict[str, str] = field(default_factory=dict)  # from a stem to the author's LaTeX for it
    memberships: tuple[Membership, ...] = ()

    @property
    def holes(self) -> tuple[Formula, ...]:
        return tuple(formula for formula in self.formulas if formula.hole)


class _ExerciseWalk(Walk):
    """Forgets what an exercise said when the next one starts."""

    def __init__(self, document: Document, settings: Settings, judge: Judge) -> None:
        self.text, self.pending = document.source.text, deque[Span]()
        self.current, self.own = Span(0, 0), range(0)  # the latest exercise, and the numbers of its sentences
        super().__init__(document, settings, judge)
        found = list(sentences(self.items))
        self.pending += exercises_in(document, found, places(found, self.blocks))
        sections = [block.span for block in self.blocks if block.kind == SECTION]
        self.starts = sorted([0, *(span.start for span in (*self.pending, *sections))])

    def _sentence(self, sentence: Sentence) -> None:
        number = self.facts.place.number
        while self.pending and self.pending[0].start <= sentence.start:
            self.facts, self.thread = self.facts.without_sentences(self.own), Thread()
            self.current, self.own = self.pending.popleft(), range(number, number)
        if sentence.start < self.current.end:
            self.own = range(self.own.start, number + 1)
        super()._sentence(sentence)

    def preface(self, offset: int) -> str:
        start = self.starts[bisect_right(self.starts, offset) - 1]
        return self.text[max(start, offset - MAX_PREFACE) : offset]


@deep_stack
def read_notes(document: Document, settings: Settings | None = None, judge: Judge = judge) -> Notes:
    walk = _ExerciseWalk(document, settings or Settings(), judge)
    checked = tuple(walk.run())
    formulas = sorted(map(partial(_formula, walk), walk.stated), key=lambda formula: formula.chain.span)
    sets = tuple(found for found, _ in walk.facts.ever(Membership))
    return Notes(tuple(formulas), walk.facts.view(View.AFFIRMED), checked, _spellings(document, walk), sets)


def _formula(walk: _ExerciseWalk, stated: Stated) -> Formula:
    earlier = (equation for equation, fact in stated.facts.current(Equation) if not equation.faulty)
    equations = tuple(dict.fromkeys(filter(None, (stated.premise, *earlier))))
    lapsed = (found.name for found, _ in stated.facts.current(Remark) if found.topic is Topic.OTHER_MEANING)
    scope, preface = stated.facts.view(View.AFFIRMED), walk.preface(stated.chain.span.start)
    return Formula(stated.chain, stated.sides, scope, equations, frozenset(lapsed), preface)


def _spellings(document: Document, walk: Walk) -> dict[str, str]:
    chains = (item for item in walk.items if isinstance(item, s.Chain) and not item.typed)
    members = (member for chain in chains for member in chain.members if member)
    return spellings_in(members, document.source.__getitem__)
