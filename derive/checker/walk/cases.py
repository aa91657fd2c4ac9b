"""The part that each statement plays in its sentence, and the cases ("if y = 1") that bind to a claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side, read_sides, reader_for
from derive.notation import syntax as s
from derive.reading import facts
from derive.reading.definitions import define, is_closed, meanings
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.scope import Definition, Scope
from derive.reading.written.nodes import Unread, listed, word_of
from derive.terms.build import compare
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import free_names

INEQUALITIES = frozenset({"<", "≤", ">", "≥", "≠"})


class Role(Enum):
    MENTION = auto()  # no sign at all
    DECLARATION = auto()  # lasts until the text says otherwise
    CASE = auto()  # binds to the claims of its own sentence
    EXPLANATION = auto()  # a definition after its use: "where z = ..."
    MAIN = auto()


@dataclass(frozen=True)
class Case:
    """What holds for one claim only."""

    values: tuple[Definition, ...] = ()
    bounds: tuple[tuple[list[tuple[Term, ...]], tuple[str, ...]], ...] = ()
    conditions: tuple[Term, ...] = ()
    read: bool = False

    def applied(self, scope: Scope) -> Scope:
        for value in self.values:
            scope = define(scope, value)
        for members, signs in self.bounds:
            scope = facts.with_bounds(scope, members, signs)
        for condition in self.conditions:
            scope = facts.with_condition(scope, condition)
        return scope


def roles(memory: Memory, statements: list[Statement]) -> list[Role]:
    found: list[Role] = []
    for number, statement in enumerate(statements):
        stepping = statement.arrow or statement.leads_on or _joins_step(statements, number)
        last = next((role for role in reversed(found) if role is not Role.MENTION), None)
        role = _role(memory, statement, last, after_claim=Role.MAIN in found)
        found.append(Role.MAIN if stepping and statement.chain.signs and _is_link(statement.chain) else role)
    return found


def _is_link(chain: s.Chain) -> bool:
    return all(sign.text in INEQUALITIES or sign.text in "=≈" for sign in chain.signs)


def is_joint(lead: str) -> bool:
    return not lead.strip(" ,，、;\n") or cues.is_only("and", lead) or cues.is_only("or", lead)


def _joins_step(statements: list[Statement], number: int) -> bool:
    """Whether "or" or "and" ties this statement to one with an arrow."""
    for step in (-1, 1):
        at = number
        while 0 <= at + step < len(statements):
            lead = statements[max(at, at + step)].lead
            if not (cues.is_only("and", lead) or cues.is_only("or", lead)):
                break
            at += step
            if statements[at].arrow or statements[at].leads_on:
                return True
    return False


def _role(memory: Memory, statement: Statement, last: Role | None, *, after_claim: bool) -> Role:
    chain, lead = statement.chain, statement.lead
    signs = {sign.text for sign in chain.signs}
    if not signs:
        return Role.MENTION
    if chain.members[0] is None or chain.code or word_of(chain.members[-1]) == "hole":
        return Role.MAIN
    if signs <= {"∈", "∉", "∼", "≻", "⪰", "⊥"} or _is_range(chain):
        return Role.DECLARATION
    supposed = cues.ends_with("suppose", re.split("[,，;；]", lead)[-1], slack=3)
    joined = is_joint(lead)
    if signs <= INEQUALITIES:
        simple = bounds_of(memory, chain) is not None
        local = cues.ends_with("locally", lead, slack=1) and signs == {"≠"}
        if supposed or local or (simple and joined and last is Role.CASE) or (simple and signs == {"≠"}):
            return Role.CASE
        introduced = cues.ends_with("assume", lead, slack=2) or cues.ends_with("explain", lead)
        return Role.DECLARATION if simple or introduced else Role.MAIN
    if signs == {"="} and len(chain.signs) == 1:
        if supposed or (cues.ends_with("locally", lead, slack=3) and _is_value(memory, chain)):
            return Role.CASE
        if joined and last is Role.CASE and _is_value(memory, chain) and _goes_on(statement):
            return Role.CASE
    explains = cues.starts_with("explain", lead) or (
        last is Role.EXPLANATION and not cues.has("derive", lead)
    )
    if after_claim and explains and chain.signs[0].text in ("=", ":=") and _has_new_head(memory, chain):
        return Role.EXPLANATION
    return Role.MAIN


def _goes_on(statement: Statement) -> bool:
    return cues.FORMULA in statement.after or not statement.lead.strip().endswith(",")


def _is_range(chain: s.Chain) -> bool:
    last = chain.members[-1]
    return [sign.text for sign in chain.signs] == ["="] and any(
        word_of(item) == "dots" for item in listed(last)[1:]
    )


def _terms(memory: Memory, chain: s.Chain) -> list[Term | None]:
    return [side.term if side else None for side in read_sides(memory, chain, None)]


def _is_value(memory: Memory, chain: s.Chain) -> bool:
    left, right = _terms(memory, chain)
    if not left or not right or left.op != "sym":
        return False
    return is_closed(right) or (right.op == "sym" and not right.args and left.name in memory.lexicon.indices)


def _has_new_head(memory: Memory, chain: s.Chain) -> bool:
    head = _terms(memory, replace(chain, members=chain.members[:1], units=(), rivals=()))[0]
    if head and head.op == "pow":
        head = head.args[0]
    return head is not None and head.op in ("sym", "call")


def bounds_of(memory: Memory, chain: s.Chain) -> list[tuple[Term, ...]] | None:
    """The members of `0 < a, b < 1`: numbers and names only."""
    reader = reader_for(memory, chain)
    members: list[tuple[Term, ...]] = []
    try:
        for node in filter(None, chain.members):
            subjects = (
                facts.subjects_of(reader, node) if isinstance(node, s.Separated) else (reader.term(node),)
            )
            members.append(subjects)
    except (Unread, RecursionError):
        return None
    names = [term for member in members for term in member if not is_closed(term)]
    simple = all(term.op == "sym" or _is_plain_call(memory, term) for term in names)
    return members if simple and names and all(members) and len(members) > len(chain.signs) else None


def _is_plain_call(memory: Memory, term: Term) -> bool:
    return term.op == "call" and not meanings(memory.scope, term) and not operators(term)


def with_statement(memory: Memory, case: Case, chain: s.Chain) -> Case:
    signs = tuple(sign.text for sign in chain.signs)
    if "=" not in signs and (members := bounds_of(memory, chain)):
        return replace(case, bounds=(*case.bounds, (members, signs)), read=True)
    sides = read_sides(memory, chain, None)
    for position, sign in enumerate(signs):
        case = _with_link(memory, case, sides[position], sign, sides[position + 1], chain)
    return case


def _with_link(
    memory: Memory, case: Case, left: Side | None, sign: str, right: Side | None, chain: s.Chain
) -> Case:
    if not (left and right and left.term and right.term):
        return case
    if sign == "=" and left.term.op == "sym" and left.term.name not in free_names(right.term):
        value = memory.definition(left.term, right.term, chain.span)
        if left.term.args and is_closed(right.term):
            value = replace(value, parameters=tuple(i for i in left.term.args if i.op == "sym"))
        return replace(case, values=(*case.values, value), read=True)
    return replace(case, conditions=(*case.conditions, compare(left.term, sign, right.term)), read=True)


def case_for(number: int, statements: list[Statement], found: list[Role]) -> list[Statement]:
    """The cases that lead up to a statement, or else those that follow it."""
    marks = [i for i, role in enumerate(found) if role in (Role.CASE, Role.MAIN)]
    first_case = next((i for i in marks if found[i] is Role.CASE), None)
    if first_case is None:
        return []
    leading = first_case < number and not _trails(statements[first_case], first_case, marks)
    nearby = [i for i in marks if (i < number) == leading and i != number]
    group: list[int] = []
    for i in reversed(nearby) if leading else nearby:
        if found[i] is Role.CASE:
            group.append(i)
        elif group or not (leading or is_joint(statements[i].lead)):
            break
    if not leading and group and not _trails(statements[group[0]], group[0], marks):
        return []
    return [statements[i] for i in sorted(group)]


def _trails(statement: Statement, number: int, marks: list[int]) -> bool:
    """ "f = 1 if x > 0" against "f = 1, and if x > 0, ..."."""
    opens_clause = any(cues.has(cue, statement.lead) for cue in ("derive", "and")) or ";" in statement.lead
    return number != marks[0] and not opens_clause and len(statement.lead.split()) < 6
