"""One chain while it is being checked."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from derive.checker.walk.cases import Case
from derive.checker.walk.links import Checked, with_base
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side
from derive.notation.syntax import Chain
from derive.policy.evidence import Setting
from derive.policy.verdicts import Verdict
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import Link
from derive.reading.scope import Definition
from derive.terms.term import Term


@dataclass
class Progress:
    """Links are keyed by the position of their sign."""

    memory: Memory
    statement: Statement
    sides: list[Side | None]
    case: Case
    setting: Setting
    base: Term | None  # of every plain `log` in it
    base_is_stated: bool
    checked: dict[int, Checked] = field(default_factory=dict)
    defined: dict[int, Definition] = field(default_factory=dict)
    updated: Term | None = None  # the name that it gives a new value

    @property
    def chain(self) -> Chain:
        return self.statement.chain

    @property
    def continued(self) -> bool:
        return self.chain.members[0] is None

    @property
    def counts(self) -> bool:
        """Code, and what the text calls false, leave nothing behind."""
        return not self.chain.code and not self.setting.denied

    @property
    def is_goal(self) -> bool:
        """Whether a theorem concludes this, as against setting it up."""
        before = self.statement.before
        if not self.memory.in_theorem or cues.starts_with("explain", self.statement.lead):
            return False
        return cues.has("derive", before) or not cues.has("premise", before.split(",")[-1])

    def opens(self, position: int) -> bool:
        return position == 0 and not self.continued

    def term(self, position: int) -> Term | None:
        side = self.sides[position]
        return side.term if side else None

    def comes_after_given(self, position: int) -> bool:
        earlier = self.checked.get(position - 1)
        return earlier is not None and earlier.judgement.verdict is Verdict.GIVEN

    def define(self, position: int, link: Link, *, solved: bool = False, doubtful: bool = False) -> None:
        if not self.counts:
            return
        memory, span = self.memory, self.chain.signs[position].span
        definition = memory.definition(link.left, with_base(link.right, self.base), span, solved=solved)
        body = self.sides[position + 1]
        misread = bool(body and (body.rivals or body.reader.guesses))
        definition = replace(definition, doubtful=doubtful or misread or self.statement.is_conditional)
        memory.define(definition)
        self.defined[position] = definition
        if self.is_goal:
            memory.goals.append(definition)
