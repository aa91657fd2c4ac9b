"""Walks a document sentence by sentence, and gives every link its result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.checker.results import Result
from derive.checker.settings import Settings
from derive.checker.walk import conventions, steps
from derive.checker.walk.arrows import Arrows
from derive.checker.walk.cases import Case, Role, case_for, roles, with_statement
from derive.checker.walk.chains import check_chain
from derive.checker.walk.declarations import take_in
from derive.checker.walk.links import Checked
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side, read_sides
from derive.checker.walk.wording import result_of
from derive.documents.load import read_text
from derive.documents.model import Document
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain, Item
from derive.notation.vocabulary import LINKS
from derive.policy.judge import given
from derive.reading.definitions import is_closed, is_value, meanings
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement, sentences
from derive.reading.written.lexicon import survey
from derive.terms.stack import deep_stack


@deep_stack
def check_document(document: Document, settings: Settings, *, explain: bool = False) -> tuple[Result, ...]:
    walk = Walk(document, settings)
    return tuple(result_of(checked, document.source, explain=explain) for checked in walk.run())


class Walk:
    def __init__(self, document: Document, settings: Settings) -> None:
        self.items = parse_document(document)
        notes = "\n\n".join(settings.assumptions)
        standing = read_text(notes, macros=settings.macros) if notes else None
        standing_items = parse_document(standing) if standing else ()
        chains = [item for item in (*standing_items, *self.items) if isinstance(item, Chain)]
        self.memory = Memory((standing or document).source, survey(chains))
        self.arrows = Arrows(self.memory)
        # What a formula that opens with its sign goes on from.
        self.last_side: Side | None = None
        self.last_displayed: Side | None = None
        self.checked: list[Checked] = []
        conventions.configure(self.memory, settings)
        self._walk(standing_items)
        self.checked, self.memory.source = [], document.source
        self.memory.lone_link = sum(sign.text in LINKS for chain in chains for sign in chain.signs) == 1

    def run(self) -> list[Checked]:
        self._walk(self.items)
        return self.checked

    def _walk(self, items: Sequence[Item]) -> None:
        found = list(sentences(items))
        for number, sentence in enumerate(found):
            if sentence.heading:
                self.memory.start_section()
                self.last_side = self.last_displayed = None
            if sentence.heading or not number:
                conventions.survey_section(self.memory, found, number)
            if sentence.text or sentence.tables:
                self.sentence(sentence)

    def sentence(self, sentence: Sentence) -> None:
        memory = self.memory
        conventions.note(memory, sentence)
        statements = sentence.statements()
        found = roles(memory, statements)
        self.checked += take_in(memory, sentence, list(zip(statements, found, strict=True)))
        for wanted in (Role.EXPLANATION, Role.MAIN):
            for number, statement in enumerate(statements):
                if found[number] is wanted:
                    case = Case()
                    for supposed in case_for(number, statements, found):
                        case = with_statement(memory, case, supposed.chain)
                    self.statement(statement, case)
                elif found[number] is Role.MENTION and wanted is Role.MAIN:
                    self.mention(statement)
        self.checked += self.arrows.finish()
        for number, statement in enumerate(statements):
            if found[number] is Role.CASE:
                self._after_case(statement, binds=Role.MAIN in found[number:])

    def statement(self, statement: Statement, case: Case) -> list[Side | None]:
        chain = statement.chain
        sides = read_sides(
            self.memory, chain, (self.last_displayed if chain.display else None) or self.last_side
        )
        self.checked += self.arrows.before(statement, sides, case)
        if self.arrows.concludes(statement):
            statement = replace(statement, leads_on=True)
        checked = check_chain(self.memory, statement, sides, case)
        self.arrows.after(checked)
        self.checked += checked
        self._ended_with(chain, sides[-1])
        return sides

    def mention(self, statement: Statement) -> None:
        """A lone expression may open a chain for the next row, or be one more answer after "or"."""
        chain = statement.chain
        if chain.display or statement.after.strip() == cues.FORMULA or cues.is_only("or", statement.lead):
            (side,) = read_sides(self.memory, chain, None)
            self._ended_with(chain, side)
            self.memory.opening = side.term if side else None
            self.arrows.answer(statement, side)

    def _ended_with(self, chain: Chain, side: Side | None) -> None:
        self.last_side = side
        self.last_displayed = side if chain.display else self.last_displayed

    def _after_case(self, statement: Statement, *, binds: bool) -> None:
        """The value of a case may confirm later arithmetic. One that only introduces an example lasts."""
        memory, chain = self.memory, statement.chain
        self.checked += [
            Checked(sign, chain.span, given("case", "a case or a condition")) for sign in chain.signs
        ]
        supposed = cues.has("suppose", statement.before)
        for value in with_statement(memory, Case(), chain).values:
            formula = any(not is_value(found) for found in meanings(memory.scope, value.head))
            answer = steps.solves(memory, statement, value.head)
            if is_closed(value.body) or value.body.op == "sym":
                local = supposed or value.body.op == "sym" or formula or answer or binds
                memory.define(replace(value, solved=local))
