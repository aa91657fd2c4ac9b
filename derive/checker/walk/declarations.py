"""Statements that declare: shapes, domains, ranges and lasting conditions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.checker.walk.cases import INEQUALITIES, Case, Role, bounds_of, with_statement
from derive.checker.walk.links import Checked, link_of
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import read_sides, reader_for
from derive.notation.syntax import Chain, Separated
from derive.notation.vocabulary import LINKS
from derive.policy.evidence import Setting
from derive.policy.judge import Judgement, examine, given, judge, within_budget
from derive.reading import facts
from derive.reading.definitions import is_value, meanings
from derive.reading.probability.context import with_laws
from derive.reading.prose import cues
from derive.reading.prose.descriptions import described, subjects_in
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.scope import Scope
from derive.reading.written.nodes import Unread
from derive.source import Span
from derive.terms.domains import REAL
from derive.terms.term import TooDeep

MIN_PROSE_WORDS = 3  # with fewer, a sentence is an item of a list
_DECLARED = given("assumption", "a domain, a range or an assumption")


def take_in(memory: Memory, sentence: Sentence, statements: list[tuple[Statement, Role]]) -> list[Checked]:
    """All that a sentence declares, in formulas and in words. It holds for the sentence's claims too."""
    start, checked = memory.scope, []
    for statement, role in statements:
        if role is Role.MENTION:
            _mention(memory, statement.chain)
        elif role is Role.DECLARATION:
            checked += _declare(memory, statement)
    declared, read = memory.scope, partial(reader_for, memory)
    line = memory.line(sentence.chains[0].span if sentence.chains else sentence.span or Span(0, 0))
    memory.scope = _keeping_bounds(start, declared, described(declared, sentence, read, line))
    memory.scope = with_laws(memory.scope, sentence, read)
    memory.described = memory.scope.declarations is not start.declarations or memory.scope.laws != start.laws
    if cues.has("restricts", sentence.text):
        memory.restricted.update(dict.fromkeys(subjects_in(sentence, read), line))
    is_item = sum(len(word) > 2 for word in sentence.text.split()) < MIN_PROSE_WORDS
    memory.quiz = cues.has("quiz", sentence.text) or (memory.quiz and is_item)
    return checked


def _keeping_bounds(start: Scope, declared: Scope, worded: Scope) -> Scope:
    """ "For real x and σ > 0" keeps σ positive."""
    if worded.domains is declared.domains:
        return worded
    new = {name: domain for name, domain in declared.domains.items() if domain is not start.domains.get(name)}
    kept = {name: domain for name, domain in new.items() if worded.domains[name] == REAL}
    return replace(worded, domains={**worded.domains, **kept})


def _mention(memory: Memory, chain: Chain) -> None:
    if isinstance(node := chain.members[0], Separated):
        with suppress(Unread):
            memory.scope = facts.with_range(memory.scope, reader_for(memory, chain), (), node)


def _declare(memory: Memory, statement: Statement) -> list[Checked]:
    chain = statement.chain
    links = [(i, sign) for i, sign in enumerate(chain.signs) if sign.text in LINKS]
    checked = [Checked(sign, chain.span, _confirmed(memory, statement, i) or _DECLARED) for i, sign in links]
    if not cues.has("negate", statement.before):
        with suppress(Unread, TooDeep, RecursionError):
            _record(memory, chain, settled=bool(links) and all(c.judgement.verdict.confirms for c in checked))
    return checked


def _confirmed(memory: Memory, statement: Statement, position: int) -> Judgement | None:
    """A bound on a defined quantity may be a consequence of its definition."""
    chain = statement.chain
    if chain.signs[position].text not in INEQUALITIES or not cues.has("derive", statement.lead):
        return None
    left, right = read_sides(memory, chain, None)[position : position + 2]
    if not (left and right and left.term and right.term):
        return None
    if not any(meanings(memory.scope, term) for term in (left.term, right.term)):
        return None
    link = link_of(memory, left, chain.signs[position].text, right, Case(), None)
    judgement = within_budget(lambda: judge(link, examine(link, first_only=True), Setting(excuse=("", ""))))
    return judgement if judgement.verdict.confirms else None


def _record(memory: Memory, chain: Chain, *, settled: bool) -> None:
    reader, line = reader_for(memory, chain), memory.line(chain.span)
    left, right = chain.members[0], chain.members[-1]
    sign = chain.signs[0].text
    if left is None or right is None or settled:
        return
    scope = facts.with_range(memory.scope, reader, (), left)
    if sign == "∈":
        scope = facts.with_membership(scope, reader, left, right, line)
    elif sign in ("≻", "⪰"):
        scope = facts.with_definiteness(scope, reader, left, line)
    elif sign == "=":
        scope = facts.with_range(scope, reader, facts.subjects_of(reader, left), right)
    elif sign in INEQUALITIES and not _is_about_values(memory, chain):
        scope = with_statement(memory, Case(), chain).applied(scope)
    memory.scope = scope


def _is_about_values(memory: Memory, chain: Chain) -> bool:
    """`p < 0.001` reports on a number that p already has, and bounds nothing."""
    names = [term for member in bounds_of(memory, chain) or () for term in member if term.op == "sym"]
    latest = [meanings(memory.scope, name)[:1] for name in names]
    return bool(names) and all(found and is_value(found[0]) and not found[0].solved for found in latest)
