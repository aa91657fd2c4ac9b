"""The lines of a derivation. Each is confirmed by `derive.engines`, or is marked as given."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.derivations.forms import Forms
from derive.derivations.surface import Stuck, length
from derive.engines.decide import decide
from derive.engines.steps import decide_step
from derive.policy.judge import confirmation_of
from derive.policy.verdicts import Verdict
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.printer import latex, plain
from derive.terms.term import Term


@dataclass(frozen=True)
class Line:
    """With no left side a line goes on from the one before; with an arrow it follows from it."""

    left: Term | None
    sign: str
    right: Term
    reason: str
    verdict: Verdict
    arrow: bool = False


@dataclass(frozen=True)
class Worked:
    lines: tuple[Line, ...]
    exact: Term
    rounded: Term | None = None  # the decimal that ends the chain
    approximate: bool = False  # whether that decimal differs from the exact value
    remark: str = ""  # what stands in the place of a result, where there is no closed form
    graph: Term | None = None  # the derivative, if it is one


@dataclass
class Working:
    forms: Forms
    lines: list[Line] = field(default_factory=list)
    checked: dict[tuple[Term, str, Term], Verdict | None] = field(default_factory=dict)

    def check(self, left: Term, sign: str, right: Term) -> Verdict | None:
        if (left, sign, right) not in self.checked:
            self.checked[left, sign, right] = confirmation_of(
                decide(Claim(left, sign, right, self.forms.assumptions))
            )
        return self.checked[left, sign, right]

    def require(self, left: Term, right: Term) -> Verdict:
        if not (verdict := self.check(left, "=", right)):
            raise Stuck(f"the step to {plain(right)} could not be confirmed")
        return verdict

    def chain(self, left: Term, *members: tuple[Term, str]) -> None:
        """Members that repeat the one before, or that are not confirmed, are left out. The last must be."""
        before, started = left, False
        for place, (member, reason) in enumerate(members, 1):
            if length(member) == length(before) and latex(member) == latex(before):
                continue
            if verdict := self.check(before, "=", member):
                self.lines.append(Line(None if started else left, "=", member, reason, verdict))
                before, started = member, True
            elif place == len(members):
                raise Stuck(f"the step to {plain(member)} could not be confirmed")

    def aside(self, left: Term, *members: tuple[Term, str]) -> bool:
        """A chain that the derivation can do without."""
        count = len(self.lines)
        try:
            self.chain(left, *members)
        except Stuck:
            del self.lines[count:]
        return len(self.lines) > count

    def pose(self, left: Term, right: Term, reason: str) -> None:
        """An equation to solve, which claims nothing."""
        self.lines.append(Line(left, "=", right, reason, Verdict.GIVEN))

    def follows(self, left: Term, right: Term, reason: str, unknown: Term) -> bool:
        """Add an equation that follows from the last one, if that is confirmed."""
        last = self.lines[-1]
        if last.left is None:
            return False
        if (latex(left), latex(right)) == (latex(last.left), latex(last.right)):
            return True
        premise, conclusion = b.compare(last.left, "=", last.right), b.compare(left, "=", right)
        finding = decide_step(premise, conclusion, self.forms.assumptions, both_ways=False, unknown=unknown)
        if verdict := confirmation_of(finding):
            self.lines.append(Line(left, "=", right, reason, verdict, arrow=True))
        return bool(verdict)
