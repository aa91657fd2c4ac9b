"""What a sentence declares and supposes, in formulas and in words, before and after its links are judged."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile, tee

from derive.reading.definitions import is_closed, is_value, meanings
from derive.reading.facts import (
    Afresh,
    Changed,
    Condition,
    Extent,
    Facts,
    HasProperty,
    InDomain,
    Law,
    Premise,
    Said,
)
from derive.reading.premises import free_arguments, free_indices
from derive.reading.prose import cues
from derive.reading.prose.properties import properties_in
from derive.reading.prose.reader import said_in
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.roles import Role, Roles, declared_by, supposed_by
from derive.reading.scope import Declaration, Definition
from derive.reading.sides import ReaderFor
from derive.reading.statistics.setting import setting_in
from derive.reading.written.lexicon import Lexicon
from derive.reading.written.reader import Reader
from derive.source import Source, Span


@dataclass(frozen=True)
class Page:
    """What is fixed for a whole document."""

    lexicon: Lexicon
    source: Source | None  # None for the notes in the configuration, which have no lines

    def line(self, span: Span) -> int:
        return self.source.place(span.start).line if self.source else 0

    def reader_for(self, facts: Facts) -> ReaderFor:
        return lambda chain: Reader(self.lexicon, facts.sure, typed=chain.typed)


@dataclass(frozen=True)
class Declared:
    facts: Facts
    quantified: frozenset[str]  # the names after "for all" or "for"
    has_read_condition: bool  # as in "if A is symmetric"


def declared(facts: Facts, sentence: Sentence, roles: Roles, page: Page) -> Declared:
    """All that a sentence declares holds for its own claims too."""
    line = page.line(
        sentence.chains[0].span if sentence.chains else sentence.span or Span(*[sentence.start] * 2)
    )
    first_reading, opening = tee(said_in(sentence, facts.sure, page.reader_for(facts)))
    fresh = list(takewhile(lambda said: isinstance(said.content, Afresh | Changed), opening))
    quantified = {said.content.name for said in fresh if said.sure and isinstance(said.content, Afresh)}
    facts = start = facts.plus(fresh, line)
    for _, statement in roles.with_role(Role.DECLARATION, Role.MENTION):
        if found := declared_by(statement.chain, facts.sure, page.reader_for(facts)):
            extent = Extent.SENTENCE if roles.quantifies(statement) else _lasting(statement.extent)
            quantified |= {
                one.name for one in found if isinstance(one, InDomain) and extent is Extent.SENTENCE
            }
            sure = not statement.is_doubted
            found += _as_premises(facts, found, statement)
            facts = facts.plus((Said(one, extent, sure) for one in found), page.line(statement.chain.span))
    # Words such as "symmetric" need the shapes that the formulas gave.
    reading = first_reading if facts is start else said_in(sentence, facts.sure, page.reader_for(facts))
    words = [said for said in reading if not isinstance(said.content, Afresh | Changed)]
    words += properties_in(sentence, facts, page.reader_for(facts))
    conditions = (said.content for said in words if said.sure and said.extent is Extent.SENTENCE)
    read = any(isinstance(found, Declaration | InDomain | HasProperty | Law) for found in conditions)
    words += setting_in(sentence, facts, page.reader_for(facts))
    return Declared(facts.plus(words, line), frozenset(quantified), read)


def _as_premises(facts: Facts, found: Iterable[object], statement: Statement) -> Iterator[Premise]:
    """A condition that can be cited, or that holds for all values of an index or an argument."""
    label, for_all = (
        statement.chain.label,
        cues.has("for-all", statement.before + cues.FORMULA + statement.after),
    )
    is_general = for_all or not cues.has("for-some", statement.before + cues.FORMULA + statement.after)
    for term in [one.term for one in found if isinstance(one, Condition) and is_general]:
        general = free_arguments(facts, term) if for_all else frozenset()
        if (general := general | free_indices(facts, term)) or label:
            yield Premise(term, general, 0, label=label)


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
    supposed_facts = list(supposed_by(case.chain, scope, page.reader_for(facts)))
    for found in (*supposed_facts, *(p for p in _as_premises(facts, supposed_facts, case) if p.label)):
        said = Said(found, Extent.SENTENCE)
        if isinstance(found, Definition):
            formula = any(not is_value(old) for old in meanings(scope, found.head))
            local = supposed or binds or formula or not is_closed(found.body)
            said = Said(replace(found, solved=local), Extent.PARAGRAPH if supposed else Extent.BLOCK)
        facts = facts.plus([said], page.line(case.chain.span))
    return facts
