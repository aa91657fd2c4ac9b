"""What a sentence declares and supposes, in formulas and in words, before and after its links are judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile, tee

from derive.policy.judge import Judge
from derive.reading.definitions import is_closed, is_value, meanings
from derive.reading.facts import (
    Afresh,
    Condition,
    Extent,
    Facts,
    HasProperty,
    InDomain,
    Law,
    Said,
    Undoing,
)
from derive.reading.generality import Reach, premise_of, reach_of
from derive.reading.prose import cues
from derive.reading.prose.properties import properties_in
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.roles import Role, Roles, declared_by, supposed_by
from derive.reading.sayings import said_in
from derive.reading.scope import Declaration, Definition
from derive.reading.sides import ReaderFor
from derive.reading.statistics.setting import setting_in
from derive.reading.written.lexicon import Lexicon
from derive.reading.written.reader import Reader
from derive.source import Source, Span
from derive.terms.term import Term


@dataclass(frozen=True)
class Page:
    """What is fixed for a whole document."""

    lexicon: Lexicon
    source: Source | None  # None for the notes in the configuration, which have no lines
    judge: Judge
    lines: Sequence[int] = ()  # rising numbers that stand in for 1, 2, 3; see `derive.checker.numbering`

    def line(self, span: Span) -> int:
        line = self.source.place(span.start).line if self.source else 0
        return self.lines[line - 1] if self.lines else line

    def reader_for(self, facts: Facts) -> ReaderFor:
        return lambda chain: Reader(self.lexicon, facts.sure, typed=chain.typed)


@dataclass(frozen=True)
class Declared:
    facts: Facts
    quantified: frozenset[str]  # the names after "for all" or "for"
    has_read_condition: bool  # as in "if A is symmetric"
    reach: Reach


def declared(facts: Facts, sentence: Sentence, roles: Roles, page: Page) -> Declared:
    """All that a sentence declares holds for its own claims too."""
    line = page.line(
        sentence.chains[0].span if sentence.chains else sentence.span or Span(*[sentence.start] * 2)
    )
    first_reading, opening = tee(said_in(sentence, facts.sure, page.reader_for(facts)))
    fresh = list(takewhile(lambda said: isinstance(said.content, Undoing), opening))
    quantified = {said.content.name for said in fresh if said.sure and isinstance(said.content, Afresh)}
    facts = start = facts.plus(fresh, line)
    reach = reach_of(sentence)
    stated: list[tuple[Term, Statement, Extent]] = []
    for _, statement in roles.with_role(Role.DECLARATION, Role.MENTION):
        if found := declared_by(statement.chain, facts.sure, page.reader_for(facts)):
            extent = Extent.SENTENCE if roles.quantifies(statement) else _lasting(statement.extent)
            quantified |= {
                one.name for one in found if isinstance(one, InDomain) and extent is Extent.SENTENCE
            }
            sure = not (statement.is_doubted or cues.ends_with("to-be-shown", statement.lead))
            stated += [(one.term, statement, extent) for one in found if isinstance(one, Condition) and sure]
            facts = facts.plus(
                (
                    Said(one, extent, sure and (reach.is_certain or not isinstance(one, Condition)))
                    for one in found
                ),
                page.line(statement.chain.span),
            )
    # Words such as "symmetric" need the shapes that the formulas gave.
    reading = first_reading if facts is start else said_in(sentence, facts.sure, page.reader_for(facts))
    words = [said for said in reading if not isinstance(said.content, Undoing)]
    words += properties_in(sentence, facts, page.reader_for(facts))
    conditions = (said.content for said in words if said.sure and said.extent is Extent.SENTENCE)
    read = any(isinstance(found, Declaration | InDomain | HasProperty | Law) for found in conditions)
    words += setting_in(sentence, facts, page.reader_for(facts))
    facts = facts.plus(words, line)
    cases = [case for _, case in roles.with_role(Role.CASE)]
    for case in (case for case in cases if case.chain.label):  # as in a definition, to be cited later
        supposed = supposed_by(case.chain, facts.sure, page.reader_for(facts))
        stated += [(one.term, case, Extent.SENTENCE) for one in supposed if isinstance(one, Condition)]
    for term, statement, extent in stated:
        limited = under(facts, [case for case in cases if case is not statement], page)
        premise = replace(premise_of(limited, term, reach), label=statement.chain.label)
        if premise.general or premise.label or not reach.is_certain:
            facts = facts.plus([Said(premise, extent)], page.line(statement.chain.span))
    return Declared(facts, frozenset(quantified), read, reach)


def _lasting(extent: Extent) -> Extent:
    """A shape or a domain under "if" or "for" still belongs to the definition that its sentence makes."""
    return Extent.BLOCK if extent in (Extent.SENTENCE, Extent.PARAGRAPH) else extent


def under(facts: Facts, cases: Sequence[Statement], page: Page) -> Facts:
    """The facts for one claim, with its "if y = 1"."""
    for case in cases:
        found = supposed_by(case.chain, facts.sure, page.reader_for(facts))
        found = (replace(one, supposed=True) if isinstance(one, Definition) else one for one in found)
        facts = facts.plus([Said(one, Extent.SENTENCE) for one in found], page.line(case.chain.span))
    return facts


def after_case(facts: Facts, case: Statement, page: Page, *, binds: bool) -> Facts:
    """The value of a case may confirm later arithmetic. One that only introduces an example lasts."""
    scope, supposed = facts.sure, case.is_conditional
    for found in supposed_by(case.chain, scope, page.reader_for(facts)):
        said = Said(found, Extent.SENTENCE)
        if isinstance(found, Definition):
            formula = any(not is_value(old) for old in meanings(scope, found.head))
            local = supposed or binds or formula or not is_closed(found.body)
            said = Said(replace(found, solved=local), Extent.PARAGRAPH if supposed else Extent.BLOCK)
        facts = facts.plus([said], page.line(case.chain.span))
    return facts
