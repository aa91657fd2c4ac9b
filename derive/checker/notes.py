"""A document read as notes to work from: what is in scope at each hole, at each label and at the end."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.checker.chains import Checked
from derive.checker.naming import spellings_in
from derive.checker.settings import Settings
from derive.checker.walk import Stated, Walk
from derive.documents.model import Document
from derive.notation import syntax as s
from derive.reading.facts import Equation, Remark, Topic, View
from derive.reading.scope import Scope
from derive.reading.sides import Side
from derive.reading.written.nodes import word_of
from derive.source import Span
from derive.terms.stack import deep_stack


@dataclass(frozen=True)
class Formula:
    """A chain or a lone expression. The scope holds what it defines itself, and the values of its case."""

    chain: s.Chain
    sides: tuple[Side | None, ...]
    scope: Scope
    equations: tuple[Equation, ...]  # stated before it, the latest first
    lapsed: frozenset[str] = frozenset()  # customs, such as σ for the sigmoid, that words have set aside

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

    @property
    def holes(self) -> tuple[Formula, ...]:
        return tuple(formula for formula in self.formulas if formula.hole)


@deep_stack
def read_notes(document: Document, settings: Settings | None = None) -> Notes:
    walk = Walk(document, settings or Settings())
    checked = tuple(walk.run())
    formulas = sorted(map(_formula, walk.stated), key=lambda formula: formula.chain.span)
    return Notes(tuple(formulas), walk.facts.view(View.AFFIRMED), checked, _spellings(document, walk))


def _formula(stated: Stated) -> Formula:
    earlier = (equation for equation, fact in stated.facts.current(Equation) if not equation.faulty)
    equations = tuple(dict.fromkeys(filter(None, (stated.premise, *earlier))))
    lapsed = (found.name for found, _ in stated.facts.current(Remark) if found.topic is Topic.OTHER_MEANING)
    return Formula(stated.chain, stated.sides, stated.facts.view(View.AFFIRMED), equations, frozenset(lapsed))


def _spellings(document: Document, walk: Walk) -> dict[str, str]:
    chains = (item for item in walk.items if isinstance(item, s.Chain) and not item.typed)
    members = (member for chain in chains for member in chain.members if member)
    return spellings_in(members, document.source.__getitem__)
