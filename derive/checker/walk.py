"""Folds a document's sentences over its facts, and has the policy judge each link on the way."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from derive.checker import conventions
from derive.checker.chains import Checked, Thread, Written, check_asides, check_chain
from derive.checker.declaring import Declared, Page, after_case, declared, under
from derive.checker.settings import Settings
from derive.documents.load import read_text
from derive.documents.model import Document, Gap
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain, Item, Sign
from derive.notation.vocabulary import LINKS
from derive.policy.judge import Judge, judge
from derive.policy.verdicts import Verdict
from derive.reading.conditions import Clause, clauses
from derive.reading.definitions import is_closed, meanings
from derive.reading.facts import Equation, Facts, Place
from derive.reading.links import UNREAD, Link
from derive.reading.prose import cues
from derive.reading.prose.exercises import exercises_in
from derive.reading.prose.outline import places
from derive.reading.prose.sentences import Sentence, Statement, sentences
from derive.reading.roles import Role, Roles
from derive.reading.sides import ReaderFor, Side, read_sides
from derive.reading.stance import NEUTRAL, Stance, has_words, is_conclusion, stance_of
from derive.reading.statistics.implied import implied_link, with_named_sides
from derive.reading.written.lexicon import survey
from derive.reading.written.stems import stem_of
from derive.source import Span
from derive.terms.term import Term

_SAMPLE_OF_PROSE = 2000  # characters that show a section's language
_UNDECIDED = (Verdict.GIVEN, Verdict.UNKNOWN)


@dataclass(frozen=True)
class Stated:
    """A chain or a lone expression, with the facts just after it and the equation just before."""

    chain: Chain
    sides: tuple[Side | None, ...]
    facts: Facts
    premise: Equation | None


@dataclass(frozen=True)
class Stretch:
    """A paragraph, or a theorem with its proof."""

    sentences: Sequence[Sentence]
    places: Sequence[Place]
    following: Place
    forgotten: Mapping[int, range]  # at each sentence that starts an exercise, those of the exercise before
    sections: Mapping[int, Sequence[Sentence]]  # at each sentence that starts a section, all of that


class State(NamedTuple):
    """All that passes from one stretch to the next."""

    facts: Facts
    thread: Thread
    language: Stance


class Walk:
    def __init__(
        self,
        document: Document,
        settings: Settings,
        judge: Judge = judge,
        *,
        examples_apart: bool = False,  # as exercises are, though a book's often build on each other
        items: Sequence[Item] | None = None,  # of the document, if it is parsed already
        lines: Sequence[int] = (),
        numbered: Callable[[Sequence[str]], Sequence[int]] = lambda texts: range(len(texts)),
    ) -> None:
        """`lines` and `numbered` give the numbers by which the facts know lines and sentences."""
        self.items = parse_document(document) if items is None else items
        notes = "\n\n".join(settings.assumptions)
        standing = parse_document(read_text(notes, macros=settings.macros)) if notes else ()
        chains = [item for item in (*standing, *self.items) if isinstance(item, Chain)]
        self.is_lone_link = sum(sign.text in LINKS for chain in chains for sign in chain.signs) == 1
        self.facts, self.thread = Facts().plus(conventions.configured(settings), 0), Thread()
        self.language = NEUTRAL  # FOREIGN, in a section whose words we cannot read
        self.stated: list[Stated] = []
        self.checked: list[Checked] = []
        self.goals: list[Checked] = []  # the claims of a theorem, which wait for the end of its proof
        # The last link of each chain of that proof, by its first member
        self.endings: dict[Term, Checked] = {}
        self.page = Page(survey(chains), None, judge)
        for sentence in sentences(standing):
            self._sentence(sentence)
        self.page, self.stated, self.checked = replace(self.page, source=document.source, lines=lines), [], []

        found = list(map(with_named_sides, sentences(self.items)))
        self.is_lone_link = self.is_lone_link and not any(has_words(s.text) for s in found if not s.heading)
        placed = places(found, document.blocks)
        self.exercises = exercises_in(document, found, placed, with_examples=examples_apart)
        # The first sentence shares its number with the notes before it.
        numbers = [0, *numbered([*(sentence.text for sentence in found), ""])[1:]]
        placed = [*(place.renumbered(numbers) for place in placed), Place(numbers[-1])]
        self.stretches = list(_stretches(found, placed, self.exercises))
        self._move_to(placed[0])

    @property
    def state(self) -> State:
        return State(self.facts, self.thread, self.language)

    @state.setter
    def state(self, state: State) -> None:
        self.facts, self.thread, self.language = state

    def run(self) -> list[Checked]:
        return [checked for stretch in self.stretches for checked in self.through(stretch)]

    def through(self, stretch: Stretch) -> list[Checked]:
        placed = zip(stretch.places, stretch.sentences, strict=True)
        for _, group in groupby(placed, key=lambda pair: pair[0].paragraph_end):
            self._paragraph(list(group), stretch)
        self._move_to(stretch.following)
        checked, self.checked = self.checked, []
        return checked

    def _enter(self, section: Sequence[Sentence]) -> None:
        facts, prose = self.facts, " ".join(sentence.text for sentence in section)[:_SAMPLE_OF_PROSE]
        self.facts = facts.plus(conventions.of_section(section, facts.sure, self.page.reader_for(facts)), 0)
        self.thread, self.language = Thread(), Stance.FOREIGN if cues.is_foreign(prose) else NEUTRAL

    def _paragraph(self, paragraph: Sequence[tuple[Place, Sentence]], stretch: Stretch) -> None:
        for place, sentence in paragraph:
            self._move_to(place)
            if section := stretch.sections.get(place.number):
                self._enter(section)
            if (exercise := stretch.forgotten.get(place.number)) is not None:
                self.facts, self.thread = self.facts.without_sentences(exercise), Thread()
            if sentence.text or sentence.tables:
                self._sentence(sentence)
        own = [sentence for _, sentence in paragraph]
        leads_in = own[-1].text.rstrip().endswith((":", "：")) or not any(sentence.text for sentence in own)
        if not leads_in and not any(chain.signs for sentence in own for chain in sentence.chains):
            self.facts = self.facts.in_new_passage()

    def _move_to(self, place: Place) -> None:
        so_far, self.facts = self.facts, self.facts.at(place)
        before = so_far.place
        if place.number > before.block_end or (before.in_theorem and not place.in_theorem):
            self.thread = replace(self.thread, equation=None)
        ended = [goal for goal in self.goals if place.number > goal.link.facts.place.block_end]
        self.goals = [goal for goal in self.goals if place.number <= goal.link.facts.place.block_end]
        self.checked += (self._against_its_proof(goal, so_far) for goal in ended)
        self.endings = self.endings if self.goals else {}

    def _against_its_proof(self, goal: Checked, facts: Facts) -> Checked:
        if goal.link.sign != "=":  # a bound may follow from all that its proof has shown
            link = replace(goal.link, facts=facts, stance=Stance.GOAL | Stance.DISPLAYED)
            judgement = (
                self.page.judge(link)
                if facts.place.number > goal.link.facts.place.paragraph_end
                else goal.judgement
            )
            return goal if judgement.verdict in _UNDECIDED else replace(goal, link=link, judgement=judgement)
        ending = self.endings.get(goal.link.left)
        if ending is None or not ending.judgement.verdict.confirms:
            return goal
        proof_end = replace(
            ending.link.alone(ending.link.right, goal.link.right),
            stance=Stance.DERIVED,
            opening=goal.link.left,
        )
        link = replace(goal.link, proof_end=proof_end)
        return replace(goal, link=link, judgement=self.page.judge(link))

    def _sentence(self, sentence: Sentence) -> None:
        page = self.page
        if sentence.gap is Gap.ITEM and not sentence.chains:  # a label, as in the first cell of a table's row
            self.thread = replace(self.thread, side=None)
        if self.thread.equation and not any(chain.signs for chain in sentence.chains):
            self.thread = replace(self.thread, words=sentence.text)
        roles = Roles(sentence.statements(), self.facts.sure, page.reader_for(self.facts))
        said = declared(self.facts, sentence, roles, page)
        self.facts = said.facts
        for number, statement in roles.with_role(Role.EXPLANATION):
            self._chain(statement, roles.cases_for(number), None, said)
        main = dict(roles.with_role(Role.MAIN, Role.MENTION))
        reader_for = page.reader_for(self.facts)
        several = {n: (one, read_sides(reader_for, one.chain)) for n, one in main.items() if len(main) > 1}
        joined = {number: clause for clause in clauses(several) for number in clause.numbers}
        for number, statement in main.items():
            if statement.chain.signs:
                self._chain(statement, roles.cases_for(number), joined.get(number), said)
            else:
                self._mention(statement)
                self._implied(statement, sentence, reader_for)
        for number, statement in roles.with_role(Role.DECLARATION, Role.CASE):
            is_case = roles.found[number] is Role.CASE
            for sign in (sign for sign in statement.chain.signs if sign.text in LINKS):
                link = Link(
                    UNREAD, sign.text, UNREAD, self.facts, Stance.CASE if is_case else Stance.DECLARED
                )
                self.checked.append(Checked(sign, statement.chain.span, link, self.page.judge(link)))
            self._implied(statement, sentence, reader_for)
            if is_case:
                self.facts = after_case(self.facts, statement, page, binds=Role.MAIN in roles.found[number:])

    def _implied(self, statement: Statement, sentence: Sentence, reader_for: ReaderFor) -> None:
        chain, link = statement.chain, implied_link(statement, sentence, self.facts, reader_for)
        if link and (judgement := self.page.judge(link)).as_written:
            sign = chain.signs[0] if chain.signs else Sign(chain.span, "=")
            self.checked.append(Checked(sign, chain.span, link, judgement))

    def _mention(self, statement: Statement) -> None:
        """A lone expression may open a chain for the next row."""
        chain = statement.chain
        (side,) = read_sides(self.page.reader_for(self.facts), chain)
        if chain.display or statement.after.strip() == cues.FORMULA:
            thread = self.thread.ended_with(side, display=chain.display)
            self.thread = replace(thread, opening=side.term if side else None, last=None)
        self.stated.append(Stated(chain, (side,), self.facts, None))

    def _chain(
        self, statement: Statement, cases: list[Statement], clause: Clause | None, said: Declared
    ) -> None:
        chain, thread, in_theorem = statement.chain, self.thread, self.facts.place.in_theorem
        earlier = (thread.displayed if chain.display else None) or thread.side
        sides = read_sides(self.page.reader_for(self.facts), chain, earlier)
        if clause is None or chain.members[0] is None:
            clause = replace(clauses({0: (statement, sides)})[0], premise=clause.premise if clause else None)
        stance = self._stance(
            statement, sides, clause, has_read_condition=bool(cases) or said.has_read_condition
        )
        stance |= Stance.VARIED if _gives_two_values(cases) else NEUTRAL
        own_opening = sides[0].term if sides[0] else None
        opening = thread.opening if Stance.CONTINUED in stance else own_opening
        if not in_theorem:
            self._forget_goals(opening, stance)
        written = Written(statement, sides, opening, stance, said.quantified, said.reach, cases, clause)
        asides, written = check_asides(written, self.facts, self.page)
        checked, self.facts, self.thread = check_chain(written, self.facts, thread, self.page)
        self.checked += asides
        for one in checked:
            waits = (
                Stance.GOAL in one.link
                and (one.link.head or one.link.sign in "<≤>≥")
                and one.judgement.verdict in _UNDECIDED
            )
            (self.goals if waits else self.checked).append(one)
        if self.goals and opening and checked and not in_theorem:
            self.endings[opening] = checked[-1]
        self.stated.append(Stated(chain, tuple(sides), under(self.facts, cases, self.page), thread.equation))

    def _forget_goals(self, opening: Term | None, stance: Stance) -> None:
        """A proof must not be confirmed by the theorem that it is to prove."""
        defining = (goal.link for goal in self.goals if goal.link.head)
        begun = [link for link in defining if link.left is opening or Stance.TO_SOLVE in stance]
        if begun:
            scope = self.facts.sure
            self.facts = self.facts.without(
                d for g in begun for d in meanings(scope, g.left) if d.body is g.right
            )

    def _stance(
        self, statement: Statement, sides: list[Side | None], clause: Clause, *, has_read_condition: bool
    ) -> Stance:
        stance, place = stance_of(statement) | self.language, self.facts.place
        has_number = any(side and side.term and is_closed(side.term) for side in sides)
        more = {
            Stance.IN_STEP | Stance.CONCLUDED: clause.premise is not None,
            Stance.ALTERNATIVE: clause.start is not None and clause.start.op == "or",
            Stance.QUESTIONED: place.questioned,
            Stance.GOAL: place.in_theorem and is_conclusion(statement),
            # A document that is one bare link can only be meant as a claim.
            Stance.ASSERTED: self.is_lone_link
            and Stance.BARE in stance
            and not (has_number or self.language),
        }
        return (stance & ~Stance.UNREAD_CONDITION if has_read_condition else stance) | Stance.of(more)


def _gives_two_values(cases: Sequence[Statement]) -> bool:
    """As "for a = 1 and a = 2" does. Either may be meant."""
    equations = (case.chain for case in cases if [sign.text for sign in case.chain.signs] == ["="])
    names = [stem for chain in equations if chain.members[0] and (stem := stem_of(chain.members[0]))]
    return len(set(names)) < len(names)


def _stretches(
    found: Sequence[Sentence], placed: Sequence[Place], exercises: Sequence[Span]
) -> Iterator[Stretch]:
    """`placed` ends with the place after the last sentence."""
    forgotten = dict(_ends_of_exercises(found, placed, exercises))
    groups = (list(group) for _, group in groupby(range(len(found)), key=lambda n: placed[n].section))
    sections = {placed[group[0]].number: [found[n] for n in group] for group in groups}
    first = proofs_end = 0
    for after, (place, following) in enumerate(pairwise(placed), 1):
        proofs_end = max(proofs_end, place.block_end * place.in_theorem)
        if following.paragraph_end != place.paragraph_end and following.number > proofs_end:
            numbers = [one.number for one in placed[first:after]]
            yield Stretch(
                found[first:after],
                placed[first:after],
                following,
                {number: forgotten[number] for number in numbers if number in forgotten},
                {number: sections[number] for number in numbers if number in sections},
            )
            first = after


def _ends_of_exercises(
    found: Sequence[Sentence], placed: Sequence[Place], exercises: Sequence[Span]
) -> Iterator[tuple[int, range]]:
    """What an exercise said is forgotten when the next one starts."""
    pending, current, own = deque(exercises), Span(0, 0), range(0)
    for sentence, place in zip(found, placed, strict=False):
        if not (sentence.text or sentence.tables):
            continue
        if pending and pending[0].start <= sentence.start:
            yield place.number, own
        while pending and pending[0].start <= sentence.start:
            current, own = pending.popleft(), range(place.number, place.number)
        if sentence.start < current.end:
            own = range(own.start, place.number + 1)
