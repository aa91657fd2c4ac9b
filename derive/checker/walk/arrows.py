"""Gathers the equations on either side of each arrow, with their "or" and "and"."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from derive.checker.walk import steps
from derive.checker.walk.cases import Case
from derive.checker.walk.links import Checked
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side
from derive.checker.walk.surroundings import setting_of
from derive.policy.judge import Judgement, given, unknown, within_budget
from derive.policy.verdicts import Verdict
from derive.reading.definitions import meanings
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.scope import Scope
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import contains, free_names


@dataclass
class _Proposition:
    """Equations joined by "or" or "and". A chain concludes by its start, and is a premise by its end."""

    statement: Statement
    case: Case
    scope: Scope
    start: Term | None
    end: Term | None
    premise: _Proposition | None = None
    checked: list[Checked] = field(default_factory=list)


class Arrows:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.current: _Proposition | None = None
        self.settled = True

    def before(self, statement: Statement, sides: list[Side | None], case: Case) -> list[Checked]:
        """Take in a statement. If it starts a new proposition, the arrow of the one before is judged."""
        start, end = (steps.condition_of(statement, sides, as_premise=last) for last in (False, True))
        current = self.current
        if current and not statement.arrow and self._joins(current, statement, start, end):
            return []
        checked = self.finish()
        scope = current.scope if current and statement.arrow else self.memory.scope
        premise = current if statement.arrow and not statement.lead.strip(" ,.;\n") else None
        self.current, self.settled = _Proposition(statement, case, scope, start, end, premise), False
        if current:
            current.premise = None
        if premise and start and contains(start, "diff", "prime"):
            self._keep_definition(premise)
        return checked

    def _joins(
        self, current: _Proposition, statement: Statement, start: Term | None, end: Term | None
    ) -> bool:
        if not (current.start and current.end and start and end) or self.settled:
            return False
        joint = steps.joint_of(statement.lead, current.end, start)
        worded = any(map(str.isalpha, statement.lead))
        if not joint or not (worded or statement.lead.strip()) or statement.chain.members[0] is None:
            return False
        if not worded and joint == "and" and (current.premise is not None) == statement.leads_on:
            return False
        if (
            joint == "and"
            and current.premise
            and current.premise.end
            and not free_names(start) <= free_names(current.premise.end)
        ):
            return False
        current.start, current.end = (
            steps.joined(joint, [current.start, start]),
            steps.joined(joint, [current.end, end]),
        )
        return True

    def answer(self, statement: Statement, side: Side | None) -> None:
        """The 3 of "x = 2 or 3"."""
        current = self.current
        if current and current.start and side and side.term and cues.is_only("or", statement.lead):
            first = current.start.args[0] if current.start.op == "or" else current.start
            if first.op == "eq":
                current.start = current.end = steps.joined(
                    "or", [current.start, b.compare(first.args[0], "=", side.term)]
                )

    def concludes(self, statement: Statement) -> bool:
        """Whether the statement just taken in is a further part of an arrow's conclusion."""
        return bool(self.current and self.current.premise and self.current.statement is not statement)

    def after(self, checked: list[Checked]) -> None:
        if self.current:
            self.current.checked += checked

    def finish(self) -> list[Checked]:
        current, settled = self.current, self.settled
        self.settled = True
        if settled or current is None or current.premise is None or current.statement.arrow is None:
            return []
        extent = current.premise.statement.chain.span.through(current.statement.chain.span)
        first = current.checked[0] if current.checked else None
        premise = current.premise
        judgement = within_budget(lambda: self._judged(current, premise, first))
        sides, link = (first.sides, first.link) if first else (None, None)
        return [Checked(current.statement.arrow, extent, judgement, sides, link)]

    def _judged(self, current: _Proposition, premise: _Proposition, first: Checked | None) -> Judgement:
        arrow = current.statement.arrow
        assert arrow
        if not (premise.end and current.start):
            return unknown("unreadable", "the equations on both sides of this arrow must be read first")
        if first and first.judgement.verdict is not Verdict.GIVEN:
            if first.judgement.verdict.confirms and not arrow.both_ways:
                return first.judgement
            return unknown("step-unclear", "the equation after this arrow is checked on its own")
        step = steps.Step(premise.end, current.start, current.scope, arrow.both_ways)
        judgement = steps.across_arrow(step, current.case, setting_of(current.statement, current.case))
        head = current.start.args[0]
        if (
            judgement.verdict is Verdict.UNKNOWN
            and head.op in ("sym", "call")
            and not arrow.both_ways
            and head.name not in free_names(premise.end)
            and not meanings(current.scope, head)
        ):
            self._keep_definition(premise)
            self._keep_definition(current)
            return given("definition", "the arrow leads to a definition")
        return judgement

    def _keep_definition(self, proposition: _Proposition) -> None:
        """An arrow may only mean "and so", as in `L = x² ⇒ L' = 2x`. Its premise then defines its name."""
        head = proposition.start.args[0] if proposition.start else None
        for found in meanings(self.memory.scope, head)[:1] if head else ():
            if found.solved:
                self.memory.revise(found, replace(found, solved=False))
