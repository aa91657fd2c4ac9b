"""A document read as notes to work from: what is in scope at each hole, at each label and at the end."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field

from derive.checker.chains import Checked
from derive.checker.naming import spellings_in
from derive.checker.settings import Settings
from derive.checker.walk import Stated, Walk
from derive.documents.model import SECTION, Document
from derive.notation import syntax as s
from derive.notation.trees import word_of
from derive.policy.judge import Judge, judge
from derive.reading.facts import Equation, Facts, Membership, Remark, Topic, View
from derive.reading.scope import Scope
from derive.reading.sides import Side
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
    facts: Facts = field(default_factory=Facts)  # from which its scope was taken
    preface: str = ""  # the source before it, within its exercise or section
    exercise_start: int = 0  # where in the source the latest exercise starts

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


@deep_stack
def read_notes(document: Document, settings: Settings | None = None, judge: Judge = judge) -> Notes:
    walk = Walk(document, settings or Settings(), judge, examples_apart=True)
    checked = tuple(walk.run())
    exercises = [0, *(span.start for span in walk.exercises)]
    starts = sorted([*exercises, *(block.span.start for block in document.blocks if block.kind == SECTION)])
    formulas = [_formula(stated, document.source.text, starts, exercises) for stated in walk.stated]
    formulas.sort(key=lambda formula: formula.chain.span)
    sets = tuple(found for found, _ in walk.facts.ever(Membership))
    return Notes(tuple(formulas), walk.facts.view(View.AFFIRMED), checked, _spellings(document, walk), sets)


def _formula(stated: Stated, text: str, starts: list[int], exercises: list[int]) -> Formula:
    """`starts` has the offsets of the exercises and of the sections."""
    earlier = (equation for equation, fact in stated.facts.current(Equation) if not equation.faulty)
    equations = tuple(dict.fromkeys(filter(None, (stated.premise, *earlier))))
    lapsed = (found.name for found, _ in stated.facts.current(Remark) if found.topic is Topic.OTHER_MEANING)
    scope, offset = stated.facts.view(View.AFFIRMED), stated.chain.span.start
    preface = text[max(starts[bisect_right(starts, offset) - 1], offset - MAX_PREFACE) : offset]
    start = exercises[bisect_right(exercises, offset) - 1]
    return Formula(
        stated.chain, stated.sides, scope, equations, frozenset(lapsed), stated.facts, preface, start
    )


def _spellings(document: Document, walk: Walk) -> dict[str, str]:
    chains = (item for item in walk.items if isinstance(item, s.Chain) and not item.typed)
    members = (member for chain in chains for member in chain.members if member)
    return spellings_in(members, document.source.__getitem__)
