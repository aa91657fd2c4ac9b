"""Folds a document's sentences over its facts, and has the policy judge each link on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from derive.checker import conventions, learning
from derive.checker.settings import Settings
from derive.documents.load import read_text
from derive.documents.model import Document
from derive.notation.stream import parse_document
from derive.notation.syntax import Arrow, Chain, Sign
from derive.notation.vocabulary import LINKS
from derive.policy.judge import Judgement, judge
from derive.reading.conditions import Clause, clauses, estimates
from derive.reading.definitions import is_closed, is_value, is_zero, meanings
from derive.reading.facts import Afresh, Equation, Extent, Facts, HasProperty, InDomain, Law, Place, Said
from derive.reading.links import UNREAD, Link, link_between, varying_in
from derive.reading.prose import cues
from derive.reading.prose.outline import places
from derive.reading.prose.reader import said_in
from derive.reading.prose.sentences import Sentence, Statement, sentences
from derive.reading.readings import BASES
from derive.reading.roles import Role, Roles, declared_by, supposed_by
from derive.reading.scope import Declaration, Definition
from derive.reading.sides import Side, read_sides
from derive.reading.stance import NEUTRAL, Stance, is_affirmed, is_conclusion, stance_of
from derive.reading.written.lexicon import survey
from derive.reading.written.reader import Reader
from derive.source import Span
from derive.terms import build as b
from derive.terms.term import Term

_SAMPLE_OF_PROSE = 2000  # characters that show a section's language


@dataclass(frozen=True)
class Checked:
    """A link with its verdict, not yet put into words."""

    mark: Sign | Arrow
    extent: Span
    link: Link
    judgement: Judgement


@dataclass(frozen=True)
class Stated:
    """A chain or a lone expression, with the facts just after it."""

    chain: Chain
    sides: tuple[Side | None, ...]
    facts: Facts
    premise: Equation | None


@dataclass(frozen=True)
class Thread:
    """What the next formula may go on from."""

    side: Side | None = None
    displayed: Side | None = None  # the last side of the last display
    opening: Term | None = None  # the first member of the last chain
    last: Checked | None = None  # its last link
    equation: Equation | None = None  # what that came to, if it was no identity
    slope: Checked | None = None  # the last link of the last derivative that was worked out


class Walk:
    def __init__(self, document: Document, settings: Settings) -> None:
        self.items = parse_document(document)
        notes = "\n\n".join(settings.assumptions)
        standing = parse_document(read_text(notes, macros=settings.macros)) if notes else ()
        chains = [item for item in (*standing, *self.items) if isinstance(item, Chain)]
        self.lexicon, self.document = survey(chains), document
        self.facts, self.thread = Facts().plus(conventions.configured(settings), 0), Thread()
        self.stance = NEUTRAL  # that of the whole section
        self.stated: list[Stated] = []
        self.checked: list[Checked] = []
        self.goals: list[Checked] = []  # the claims of a theorem, which wait for the end of its proof
        self.endings: dict[Term, Checked] = {}  # how each of its proof's chains ends
        # A document that is one bare link can only be meant as a claim.
        self.is_lone_link = sum(sign.text in LINKS for chain in chains for sign in chain.signs) == 1
        self.in_document = False
        for sentence in sentences(standing):
            self._sentence(sentence)
        self.in_document, self.stated, self.checked, self.thread = True, [], [], Thread()

    def run(self) -> list[Checked]:
        found = list(sentences(self.items))
        placed = zip(places(found, self.document.blocks), found, strict=True)
        for _, group in groupby(placed, key=lambda pair: pair[0].section):
            section = list(group)
            self._open_section(section[0][0], [sentence for _, sentence in section])
            for place, sentence in section:
                self._close_blocks(place)
                self.facts = self.facts.at(place)
                if sentence.text or sentence.tables:
                    self._sentence(sentence)
        self._close_blocks(Place(len(found)))
        return self.checked

    def reader_for(self, chain: Chain) -> Reader:
        return Reader(self.lexicon, self.facts.sure, typed=chain.typed)

    def _line(self, span: Span) -> int:
        return self.document.source.place(span.start).line if self.in_document else 0

    def _open_section(self, place: Place, section: Sequence[Sentence]) -> None:
        self.thread, self.facts = Thread(), self.facts.at(place)
        self.facts = self.facts.plus(conventions.of_section(section, self.facts.sure, self.reader_for), 0)
        prose = " ".join(sentence.text for sentence in section)[:_SAMPLE_OF_PROSE]
        self.stance = Stance.FOREIGN if cues.is_foreign(prose) else NEUTRAL

    def _close_blocks(self, place: Place) -> None:
        before = self.facts.place
        if place.number > before.block_end or (before.in_theorem and not place.in_theorem):
            self.thread = replace(self.thread, equation=None)
        for goal in [goal for goal in self.goals if place.number > goal.link.facts.place.block_end]:
            self.goals.remove(goal)
            self.checked.append(self._against_its_proof(goal))
        if not self.goals:
            self.endings = {}

    def _against_its_proof(self, goal: Checked) -> Checked:
        ending = self.endings.get(goal.link.left)
        if ending is None or not ending.judgement.verdict.confirms:
            return goal
        proof_end = replace(ending.link.alone(ending.link.right, goal.link.right), stance=Stance.DERIVED)
        link = replace(goal.link, proof_end=proof_end)
        return replace(goal, link=link, judgement=judge(link))

    # One sentence

    def _sentence(self, sentence: Sentence) -> None:
        statements = sentence.statements()
        roles = Roles(statements, self.facts.sure, self.reader_for)
        described = self._declare(sentence, roles)
        for number, statement in roles.with_role(Role.EXPLANATION):
            self._chain(statement, self._sides(statement), roles.cases_for(number), None, described)
        main = dict(roles.with_role(Role.MAIN, Role.MENTION))
        several = len(main) > 1 or any(statement.arrow for statement in main.values())
        read = (
            {n: (found, read_sides(self.reader_for, found.chain)) for n, found in main.items()}
            if several
            else {}
        )
        joined = {number: clause for clause in clauses(read) for number in clause.numbers}
        for number, statement in main.items():
            if not statement.chain.signs:
                self._mention(statement)
                continue
            sides = self._sides(statement)
            clause = joined.get(number)
            if not clause or statement.chain.members[0] is None:
                clause = replace(
                    clauses({number: (statement, sides)})[0], premise=clause.premise if clause else None
                )
            self._chain(statement, sides, roles.cases_for(number), clause, described, statements)
        for number, statement in roles.with_role(Role.CASE):
            self._after_case(statement, binds=Role.MAIN in roles.found[number:])

    def _declare(self, sentence: Sentence, roles: Roles) -> Stance:
        """All that a sentence declares, in formulas and in words, holds for its own claims too."""
        start, stance = self.facts, NEUTRAL
        line = self._line(sentence.chains[0].span if sentence.chains else sentence.span or Span(0, 0))
        declaring = list(roles.with_role(Role.DECLARATION, Role.MENTION))
        words = list(said_in(sentence, start.sure, self.reader_for))
        self.facts = self.facts.plus((said for said in words if isinstance(said.content, Afresh)), line)
        opened = self.facts
        for _, statement in declaring:
            if found := declared_by(statement.chain, self.facts.sure, self.reader_for):
                quantifies = roles.quantifies(statement)
                stance |= (
                    Stance.ASSERTED
                    if quantifies and statement.chain.signs[:1] and statement.chain.signs[0].text != "="
                    else NEUTRAL
                )
                extent, sure = Extent.SENTENCE if quantifies else Extent.BLOCK, is_affirmed(statement)
                self.facts = self.facts.plus(
                    (Said(one, extent, sure) for one in found), self._line(statement.chain.span)
                )
            self._give(statement, Stance.DECLARED)
        if self.facts is not opened:
            words = list(said_in(sentence, self.facts.sure, self.reader_for))
        self.facts = self.facts.plus((said for said in words if not isinstance(said.content, Afresh)), line)
        return stance | (
            Stance.DESCRIBED
            if any(
                said.sure
                and isinstance(said.content, Declaration | InDomain | HasProperty | Law)
                and said.extent is Extent.SENTENCE
                for said in words
            )
            else NEUTRAL
        )

    def _give(self, statement: Statement, stance: Stance) -> None:
        for sign in (sign for sign in statement.chain.signs if sign.text in LINKS):
            link = Link(UNREAD, sign.text, UNREAD, self.facts, stance)
            self.checked.append(Checked(sign, statement.chain.span, link, judge(link)))

    def _after_case(self, statement: Statement, *, binds: bool) -> None:
        """A case that binds a claim ends with its paragraph. One that only introduces an example lasts."""
        self._give(statement, Stance.CASE)
        scope, supposed = self.facts.sure, statement.is_conditional
        for found in supposed_by(statement.chain, scope, self.reader_for):
            if not isinstance(found, Definition):
                said = Said(found, Extent.SENTENCE)
            else:
                formula = any(not is_value(old) for old in meanings(scope, found.head))
                local = supposed or binds or formula or not is_closed(found.body)
                said = Said(replace(found, solved=local), Extent.PARAGRAPH if supposed else Extent.BLOCK)
            self.facts = self.facts.plus([said], self._line(statement.chain.span))

    def _mention(self, statement: Statement) -> None:
        """A lone expression may open a chain for the next row."""
        (side,) = read_sides(self.reader_for, statement.chain)
        if statement.chain.display or statement.after.strip() == cues.FORMULA:
            displayed = side if statement.chain.display else self.thread.displayed
            opening = side.term if side else None
            self.thread = replace(self.thread, side=side, displayed=displayed, opening=opening, last=None)
        self.stated.append(Stated(statement.chain, (side,), self.facts, None))

    def _sides(self, statement: Statement) -> list[Side | None]:
        earlier = (self.thread.displayed if statement.chain.display else None) or self.thread.side
        return read_sides(self.reader_for, statement.chain, earlier)

    # One chain

    def _under(self, cases: list[Statement]) -> Facts:
        facts = self.facts
        for case in cases:
            found = supposed_by(case.chain, facts.sure, self.reader_for)
            found = (replace(one, supposed=True) if isinstance(one, Definition) else one for one in found)
            facts = facts.plus([Said(one, Extent.SENTENCE) for one in found], self._line(case.chain.span))
        return facts

    def _chain(
        self,
        statement: Statement,
        sides: list[Side | None],
        cases: list[Statement],
        clause: Clause | None,
        stance: Stance,
        statements: Sequence[Statement] = (),
    ) -> None:
        chain, thread = statement.chain, self.thread
        stance = self._stance(statement, stance, bool(cases), clause)
        terms = [side.term if side else None for side in sides]
        continued = Stance.CONTINUED in stance
        opening = thread.opening if continued else terms[0]
        if not self.facts.place.in_theorem:
            # A proof must not be confirmed by the theorem that it is to prove.
            begun = [g.link for g in self.goals if g.link.left is opening or Stance.TO_SOLVE in stance]
            self.facts = self.facts.without(
                d for g in begun for d in meanings(self.facts.sure, g.left) if d.body is g.right
            )
        done: list[Checked] = []
        last = thread.last if continued else None
        for position, sign in enumerate(chain.signs):
            if sign.text not in LINKS:
                continue
            first = not position and not continued
            link = link_between(
                sides[position], sign.text.replace("=?", "="), sides[position + 1], self._under(cases)
            )
            own = (
                stance
                | (Stance.CITING if sign.reason else NEUTRAL)
                | (Stance.QUESTIONED if sign.text == "=?" else NEUTRAL)
            )
            later = chain.signs[position + 1 : position + 2]
            link = replace(
                link,
                stance=(own if first else own | Stance.DERIVED)
                & ~(Stance.CONTINUED if position else NEUTRAL),
                log_base=_base_of_unit(sides),
                varying=varying_in(opening, link.right) if sign.text == "∝" else (),
                opening=None if first else opening or UNREAD,
                earlier=last.link.left if last and last.link.sign in "=≈" else None,
                later=terms[position + 2] if later and later[0].text in "=≈" else None,
                after_given=bool(last and last.judgement.verdict.value == "given"),
                after_fault=bool(last and last.judgement.verdict.refutes),
            )
            if first:
                link = self._with_premise(link, clause)
            if not position and statement.arrow and clause and clause.premise:
                self._arrow(statement, statements[clause.premise.numbers[0]], link, clause)
            extent = sign.span
            for side in filter(None, sides[position + (continued and not position) : position + 2]):
                extent = extent.through(side.node.span)
            last = Checked(sign, extent, link, judge(link))
            done.append(last)
            self._learn(statement, last)
        self._end_chain(statement, sides, opening, done, stance)
        self.stated.append(Stated(chain, tuple(sides), self._under(cases), thread.equation))

    def _stance(
        self, statement: Statement, of_sentence: Stance, has_case: bool, clause: Clause | None
    ) -> Stance:
        stance = stance_of(statement) | self.stance | of_sentence
        if has_case or Stance.DESCRIBED in stance:
            stance &= ~Stance.UNREAD_CONDITION
        if clause and clause.premise:
            stance |= Stance.IN_STEP
        if self.facts.place.questioned:
            stance |= Stance.QUESTIONED
        return stance | (
            Stance.ASSERTED
            if self.is_lone_link and Stance.BARE in stance and not is_closed_side(statement, self.reader_for)
            else NEUTRAL
        )

    def _with_premise(self, link: Link, clause: Clause | None) -> Link:
        equation, slope = self.thread.equation, self.thread.slope
        if slope and not equation and Stance.STATIONARY in link and _may_solve_for(link.left, slope.link):
            equation = Equation(slope.link.right, b.ZERO, self._line(slope.mark.span))
            link = replace(link, stance=link.stance | Stance.DERIVED)
        if equation is None or clause is None:
            return link
        premise = _as_term(equation)
        return replace(
            link,
            premise=premise,
            premise_line=equation.line,
            conclusion=clause.start,
            after_fault=equation.faulty,
        )

    def _arrow(self, statement: Statement, source: Statement, link: Link, clause: Clause) -> None:
        assert statement.arrow and clause.premise
        arrow = "⇔" if statement.arrow.both_ways else "⇒"
        link = replace(
            link, arrow=arrow, premise=clause.premise.end, conclusion=clause.start, after_fault=False
        )
        extent = source.chain.span.through(statement.chain.span)
        self.checked.append(Checked(statement.arrow, extent, link, judge(link)))

    def _learn(self, statement: Statement, checked: Checked) -> None:
        link, judgement = checked.link, checked.judgement
        is_goal = self.facts.place.in_theorem and is_conclusion(statement) and not judgement.verdict.confirms
        (self.goals if is_goal and link.head and not judgement.verdict.refutes else self.checked).append(
            checked
        )
        if Stance.CODE | Stance.DENIED | Stance.QUESTIONED not in link and not (is_goal and not link.head):
            self.facts = learning.after_link(self.facts, link, judgement, self._line(checked.mark.span))

    def _end_chain(
        self,
        statement: Statement,
        sides: list[Side | None],
        opening: Term | None,
        done: list[Checked],
        stance: Stance,
    ) -> None:
        displayed = sides[-1] if statement.chain.display else self.thread.displayed
        self.thread = replace(self.thread, side=sides[-1], displayed=displayed)
        if not done or stance & (Stance.CODE | Stance.DENIED | Stance.QUESTIONED):
            return
        last, slope, line = done[-1], self.thread.slope, self._line(done[-1].mark.span)
        if opening:
            self.facts = learning.after_chain(
                self.facts, opening, [(c.link, c.judgement) for c in done], line
            )
            if self.goals and not self.facts.place.in_theorem:
                self.endings[opening] = last
            if opening.op in ("diff", "prime") and not is_zero(last.link.right) and not last.link.is_unread:
                slope = None if any(c.judgement.verdict.refutes for c in done) else last
        open_ones = [c for c in done if learning.states_an_equation(c.link, c.judgement)]
        equation = None
        for found in open_ones[-1:]:
            faulty = learning.is_faulty(found.link, found.judgement)
            equation = Equation(found.link.left, found.link.right, self._line(found.mark.span), faulty)
        self.thread = replace(self.thread, opening=opening, last=last, equation=equation, slope=slope)


def is_closed_side(statement: Statement, reader_for) -> bool:
    return any(
        side and side.term and is_closed(side.term) for side in read_sides(reader_for, statement.chain)
    )


def _as_term(equation: Equation | None) -> Term | None:
    return b.compare(equation.left, "=", equation.right) if equation else None


def _may_solve_for(left: Term, slope: Link) -> bool:
    """ "Setting this to zero" speaks of the derivative just worked out, unless another name is defined."""
    derivative = slope.opening or slope.left
    variable = derivative.args[-1] if derivative.op == "diff" else derivative.args[0].args[-1]
    head, sought = (term.args[0] if term.op == "pow" else term for term in (left, variable))
    return head.op != "sym" or head.name == sought.name or estimates(head, sought)


def _base_of_unit(sides: list[Side | None]) -> Term | None:
    units = " ".join(side.unit for side in sides if side and side.unit)
    bases = [
        base for base, name in zip(BASES, ("e", "2", "10"), strict=True) if cues.has(f"unit-{name}", units)
    ]
    return bases[0] if len(bases) == 1 else None
