"""Makes a link of each sign and arrow of one chain, has it judged, and learns from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.checker import learning
from derive.checker.declaring import Page, under
from derive.checker.premises import premises_of
from derive.notation.syntax import Arrow, Sign
from derive.notation.vocabulary import LINKS
from derive.policy.judge import Judgement
from derive.policy.verdicts import Verdict
from derive.reading.conditions import Clause, clauses, estimates
from derive.reading.definitions import is_zero
from derive.reading.facts import Equation, Facts
from derive.reading.generality import Reach
from derive.reading.links import UNREAD, Link, link_between, varying_in
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import BASES
from derive.reading.shorthands import customary_definitions
from derive.reading.sides import Side, read_sides
from derive.reading.stance import NEUTRAL, Stance, announces_algebra
from derive.source import Span
from derive.terms import build as b
from derive.terms.term import Term

_LEAVES_NOTHING = Stance.CODE | Stance.DENIED | Stance.QUESTIONED
# What is said of a formula and of its parts alike
_QUALIFYING = (
    *(Stance.DENIED, Stance.QUESTIONED, Stance.CONDITIONAL, Stance.UNREAD_CONDITION, Stance.VARIED),
    *(Stance.NARROWED, Stance.APPROXIMATE, Stance.OTHER_ARITHMETIC, Stance.CODE, Stance.FOREIGN),
)


@dataclass(frozen=True)
class Checked:
    """A link with its verdict, not yet put into words."""

    mark: Sign | Arrow
    extent: Span
    link: Link
    judgement: Judgement


@dataclass(frozen=True)
class Thread:
    """What the next formula may go on from."""

    side: Side | None = None
    displayed: Side | None = None  # the last side of the last display
    opening: Term | None = None  # the first member of the last chain
    last: Checked | None = None  # its last link
    equation: Equation | None = None  # what that came to, if it was no identity
    slope: Checked | None = None  # the last link of the last derivative that was worked out
    slope_line: int = 0
    words: str = ""  # of the sentence before, if that had no sign

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.side, self.displayed) if side]

    def ended_with(self, side: Side | None, *, display: bool) -> Thread:
        return replace(self, side=side, displayed=side if display else self.displayed)


@dataclass(frozen=True)
class Written:
    """A chain as its sentence presents it."""

    statement: Statement
    sides: Sequence[Side | None]
    opening: Term | None  # its first member, or that of the chain that it goes on with
    stance: Stance
    quantified: frozenset[str]
    reach: Reach
    cases: Sequence[Statement]
    clause: Clause


def check_chain(
    written: Written, facts: Facts, thread: Thread, page: Page
) -> tuple[list[Checked], Facts, Thread]:
    chain, arrows = written.statement.chain, []
    continued, counts = Stance.CONTINUED in written.stance, not written.stance & _LEAVES_NOTHING
    done: list[Checked] = []
    for position, sign in enumerate(chain.signs):
        if sign.text not in LINKS:
            continue
        last = done[-1] if done else thread.last if continued else None
        link = _link(written, position, under(facts, written.cases, page), last)
        if link.is_first:
            link = _with_premise(link, written.clause, thread)
        if not position and (arrow := written.statement.arrow) and written.clause.premise:
            arrows.append(_arrow(arrow, link, written.clause, page))
        extent = sign.span
        for side in filter(None, written.sides[position + (continued and not position) : position + 2]):
            extent = extent.through(side.node.span)
        done.append(Checked(sign, extent, link, page.judge(link)))
        if counts:
            facts = learning.after_link(facts, link, done[-1].judgement, page.line(sign.span))
    thread = thread.ended_with(written.sides[-1], display=chain.display)
    if done and counts:
        judged = [(checked.link, checked.judgement) for checked in done]
        if written.opening:
            facts = learning.after_chain(facts, written.opening, judged, page.line(done[-1].mark.span))
        facts = facts.plus(premises_of(judged, chain.label, written.reach), page.line(done[-1].mark.span))
        thread = _after(thread, written.opening, done, page)
    return [*arrows, *done], facts, thread


def check_asides(written: Written, facts: Facts, page: Page) -> tuple[list[Checked], Written]:
    """The values under its braces. The chain may rest on them, and later lines learn nothing from them."""
    done: list[Checked] = []
    for aside in written.statement.chain.asides:
        statement = replace(written.statement, chain=aside, arrow=None, leads_on=False)
        sides = read_sides(page.reader_for(facts), aside)
        stance = Stance.of({flag: flag in written.stance for flag in _QUALIFYING}) | Stance.CITING
        clause = clauses({0: (statement, sides)})[0]
        own = replace(written, statement=statement, sides=sides, stance=stance, clause=clause)
        link = _link(own, 0, under(facts, written.cases, page), None)
        done.append(Checked(aside.signs[0], aside.span, link, judgement := page.judge(link)))
        if judgement.verdict is Verdict.GIVEN:
            written = replace(written, cases=[*written.cases, statement])
        elif judgement.verdict is Verdict.UNKNOWN:
            written = replace(written, stance=written.stance | Stance.UNREAD_CONDITION)
    return done, written


def _link(written: Written, position: int, facts: Facts, last: Checked | None) -> Link:
    signs, sides = written.statement.chain.signs, written.sides
    sign, first = signs[position], not position and Stance.CONTINUED not in written.stance
    link = link_between(sides[position], sign.text.replace("=?", "="), sides[position + 1], facts)
    if position and link.left.name.accents == ("bar",):  # inside a chain, `x̄` is used and not defined
        means = customary_definitions(link.facts.sure, (link.right, link.left))
        link = replace(link, facts=link.facts.granting(d for d in means if d.head is link.left))
    stance = written.stance & ~Stance.CONTINUED if position else written.stance
    own = {Stance.DERIVED: not first, Stance.CITING: bool(sign.reason), Stance.QUESTIONED: sign.text == "=?"}
    goes_on = any(later.text in "=≈" for later in signs[position + 1 : position + 2])
    later = sides[position + 2] if goes_on else None
    if sign.modulus:
        link, stance, later = link.modulo(sign.modulus), stance & ~Stance.TYPED, None
    return replace(
        link,
        stance=stance | Stance.of(own),
        quantified=written.quantified,
        citations=written.statement.citations,
        words=written.statement.words,
        log_base=_base_of_unit(sides),
        varying=varying_in(written.opening, link.right) if sign.text == "∝" else (),
        opening=None if first else written.opening or UNREAD,
        earlier=last.link.left if last and last.link.sign in "=≈" and not sign.modulus else None,
        later=later.term if later else None,
        after_given=last is not None and last.judgement.verdict is Verdict.GIVEN,
        after_fault=last is not None and last.judgement.verdict.refutes,
    )


def _base_of_unit(sides: Sequence[Side | None]) -> Term | None:
    units = " ".join(side.unit for side in sides if side and side.unit)
    bases = [
        base for base, name in zip(BASES, ("e", "2", "10"), strict=True) if cues.has(f"unit-{name}", units)
    ]
    return bases[0] if len(bases) == 1 else None


def _with_premise(link: Link, clause: Clause, thread: Thread) -> Link:
    equation, slope, stance = thread.equation, thread.slope, NEUTRAL
    is_latest = not equation or equation.line == thread.slope_line  # an unconfirmed slope is an equation too
    if slope and is_latest and Stance.STATIONARY in link and _may_solve_for(link.left, slope.link):
        equation, stance = Equation(slope.link.right, b.ZERO, thread.slope_line), Stance.DERIVED
    if equation is None:
        return link
    stance |= Stance.of({Stance.TRANSFORMED: _is_next_step(link, thread)})
    return replace(
        link,
        stance=link.stance & ~Stance.TRANSFORMED | stance,
        premise=b.compare(equation.left, "=", equation.right),
        premise_line=equation.line,
        premise_stands_alone=Stance.DERIVED in stance or _stands_alone(thread.last),
        conclusion=clause.start,
        after_fault=equation.faulty,
    )


def _is_next_step(link: Link, thread: Thread) -> bool:
    """Words call it so, or it is a bare row straight after one that followed."""
    if (last := thread.last) is None:
        return False
    followed = last.judgement.code == "follows"
    is_row = Stance.DISPLAYED in link and Stance.WORDED | Stance.ALTERNATIVE not in link
    if Stance.TRANSFORMED in link or (is_row and announces_algebra(thread.words)):
        # An order such as "solve for x" may as well set a new exercise.
        words = link.words if Stance.WORDED in link else thread.words
        return (
            followed
            or link.left.op == "sym"
            or not cues.has("sets-a-task", words)
            or cues.has("goes-on", words)
        )
    return is_row and followed and last.link.facts.place.number == link.facts.place.number


def _stands_alone(last: Checked | None) -> bool:
    if last is None or not last.link.is_first or Stance.ALTERNATIVE | Stance.CONDITIONAL in last.link:
        return False
    return Stance.SOLE | Stance.TO_SOLVE | Stance.CONCLUDED in last.link or Stance.WORDED not in last.link


def _may_solve_for(left: Term, slope: Link) -> bool:
    """ "Setting this to zero" speaks of the derivative just worked out, unless another name is defined."""
    derivative = slope.opening or slope.left
    variable = derivative.args[-1] if derivative.op == "diff" else derivative.args[0].args[-1]
    head, sought = (term.args[0] if term.op == "pow" else term for term in (left, variable))
    return head.op != "sym" or head.name == sought.name or estimates(head, sought)


def _arrow(arrow: Arrow, link: Link, clause: Clause, page: Page) -> Checked:
    assert clause.premise
    link = replace(link, arrow="⇔" if arrow.both_ways else "⇒", after_fault=False)
    link = replace(link, premise=clause.premise.end, conclusion=clause.start)
    return Checked(arrow, clause.premise.span.through(clause.span), link, page.judge(link))


def _after(thread: Thread, opening: Term | None, done: Sequence[Checked], page: Page) -> Thread:
    last, slope, equation = done[-1], thread.slope, None
    if (
        opening
        and opening.op in ("diff", "prime")
        and not is_zero(last.link.right)
        and not last.link.is_unread
    ):
        slope = None if any(checked.judgement.verdict.refutes for checked in done) else last
        thread = replace(thread, slope_line=page.line(last.mark.span))
    for checked in done:
        link, judgement = checked.link, checked.judgement
        if learning.states_an_equation(link, judgement):
            equation = Equation(link.left, link.right, page.line(checked.mark.span), judgement.faulty)
    return replace(thread, opening=opening, last=last, equation=equation, slope=slope, words="")
