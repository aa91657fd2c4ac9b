"""The part that each statement plays in its sentence, and what declarations and cases say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from derive.notation import syntax as s
from derive.notation.trees import listed, word_of
from derive.reading import declarations
from derive.reading.definitions import is_closed, is_value, meanings
from derive.reading.facts import Proposition
from derive.reading.heads import definition_of
from derive.reading.probability.spots import states_a_law
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.scope import Definition, Scope
from derive.reading.sides import ReaderFor, read_sides
from derive.reading.stance import is_joint
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantiles import scripted
from derive.reading.statistics.quantities import quantities_spelt
from derive.reading.written.nodes import Unread
from derive.terms.build import compare
from derive.terms.probability import operators
from derive.terms.term import Term, TooDeep
from derive.terms.walk import free_names

INEQUALITIES = frozenset({"<", "≤", ">", "≥", "≠"})
MAX_TRAILING_WORDS = 5  # with more before it, a case belongs to what follows


class Role(Enum):
    MENTION = auto()  # no sign at all
    DECLARATION = auto()  # lasts to the end of its block
    CASE = auto()  # binds to the claims of its own sentence
    EXPLANATION = auto()  # a definition after its use: "where z = ..."
    MAIN = auto()


class Roles:
    """Of the statements of one sentence."""

    def __init__(self, statements: list[Statement], scope: Scope, reader_for: ReaderFor) -> None:
        self.statements, self.scope, self.reader_for = statements, scope, reader_for
        self.found: list[Role] = []
        for number, statement in enumerate(statements):
            stepping = statement.arrow or statement.leads_on or self._joins_step(number)
            signs = {sign.text for sign in statement.chain.signs}
            is_link = signs and signs <= {*INEQUALITIES, "=", "≈"}
            self.found.append(Role.MAIN if stepping and is_link else self._role(statement, signs))

    def with_role(self, *roles: Role) -> Iterator[tuple[int, Statement]]:
        return ((n, statement) for n, statement in enumerate(self.statements) if self.found[n] in roles)

    def cases_for(self, number: int) -> list[Statement]:
        """The cases that lead up to a statement, or else those that follow it."""
        marks = [n for n, _ in self.with_role(Role.CASE, Role.MAIN)]
        first_case = next((n for n in marks if self.found[n] is Role.CASE), None)
        if first_case is None:
            return []
        leading = first_case < number and not self._trails(first_case, marks)
        nearby = [n for n in marks if (n < number) == leading and n != number]
        group: list[int] = []
        for n in reversed(nearby) if leading else nearby:
            if self.found[n] is Role.CASE:
                group.append(n)
            elif group or not (leading or is_joint(self.statements[n].lead)):
                break
        if not leading and group and not self._trails(group[0], marks):
            return []
        # "With equality only when p = q" remarks on a claim, and does not bind it.
        cases = (self.statements[n] for n in sorted(group))
        return [case for case in cases if leading or not cues.has("probability.no-law", case.lead)]

    def quantifies(self, statement: Statement) -> bool:
        """Whether a declaration is the "for x > 0" of a claim, as against a part of a definition."""
        claims = [other for _, other in self.with_role(Role.MAIN)]
        cued = cues.ends_with("locally", statement.lead, slack=2)
        cued = cued and not cues.has("for-some", statement.lead + cues.FORMULA)
        return cued and bool(claims) and not any(self._has_name_on_left(other.chain) for other in claims)

    def _trails(self, number: int, marks: list[int]) -> bool:
        """ "f = 1 if x > 0" against "f = 1, and if x > 0, ..."."""
        lead = self.statements[number].lead
        opens_clause = any(cues.has(cue, lead) for cue in ("derive", "and")) or ";" in lead
        return number != marks[0] and not opens_clause and len(lead.split()) <= MAX_TRAILING_WORDS

    def _joins_step(self, number: int) -> bool:
        """Whether "or" or "and" ties this statement to one with an arrow."""
        for step in (-1, 1):
            at = number
            while 0 <= at + step < len(self.statements):
                lead = self.statements[max(at, at + step)].lead
                if not (cues.is_only("and", lead) or cues.is_only("or", lead)):
                    break
                at += step
                if self.statements[at].arrow or self.statements[at].leads_on:
                    return True
        return False

    def _role(self, statement: Statement, signs: set[str]) -> Role:
        chain, lead = statement.chain, statement.lead
        if not signs:
            return Role.MENTION
        if chain.members[0] is None or chain.code or word_of(chain.members[-1]) == "hole":
            return Role.MAIN
        if signs <= {"∈", "∉", "∼", "≻", "⪰", "⊥", "→"} or states_a_law(chain) or _is_range(chain):
            return Role.DECLARATION
        last = next((role for role in reversed(self.found) if role is not Role.MENTION), None)
        supposed = cues.ends_with("suppose", re.split("[,，;；]", lead)[-1], slack=3)
        supposed = supposed or _ends_a_condition_in_words(statement)
        joined = is_joint(lead) and last is Role.CASE
        if signs <= INEQUALITIES:
            return self._role_of_bound(statement, supposed=supposed, joined=joined)
        if signs == {"="} and len(chain.signs) == 1:
            goes_on = cues.FORMULA in statement.after or not lead.strip().endswith(",")
            local = cues.ends_with("locally", lead, slack=3) and not cues.ends_with(
                "transforms", lead, slack=1
            )
            local = local or (joined and goes_on)
            if supposed or (local and self._is_value(chain, lead)):
                return Role.CASE
        explains = cues.starts_with("explain", lead) or (
            last is Role.EXPLANATION and not cues.has("derive", lead)
        )
        defines = chain.signs[0].text in ("=", ":=") and Role.MAIN in self.found
        return Role.EXPLANATION if explains and defines and self._has_name_on_left(chain) else Role.MAIN

    def _role_of_bound(self, statement: Statement, *, supposed: bool, joined: bool) -> Role:
        lead, members = statement.lead, _bounded(self.scope, self.reader_for, statement.chain)
        excludes = all(sign.text == "≠" for sign in statement.chain.signs)
        if (
            supposed
            or (members and (joined or excludes))
            or (excludes and cues.ends_with("locally", lead, slack=1))
        ):
            return Role.CASE
        defined = any(meanings(self.scope, term) for member in members or () for term in member)
        is_shown = statement.chain.display and not cues.has("assume", statement.before)
        if defined and (is_shown or cues.ends_with("derive", lead)):
            return Role.MAIN  # a bound on a defined quantity may be a consequence of its definition
        introduced = cues.ends_with("assume", lead, slack=2) or cues.ends_with("explain", lead)
        is_last = cues.FORMULA not in statement.after and not cues.has("because", lead)
        if is_last and not introduced and cues.starts_with("manipulates", statement.before):
            return Role.MAIN
        return Role.DECLARATION if members or introduced else Role.MAIN

    def _is_value(self, chain: s.Chain, lead: str) -> bool:
        left, right = (side.term if side else None for side in read_sides(self.reader_for, chain))
        if not left or not right or left.op != "sym":
            return False
        if left.name.is_word and any(is_plain for _, is_plain, _ in quantities_spelt(spelling(left))):
            return False  # "for smokers, RR = 3" reports a result
        if lead.rstrip().endswith(",") and (quantile := scripted(left)) and quantile.areas:
            return False  # "for 99% confidence, z_{0.005} = 2.576"
        if lead.rstrip().endswith(",") and cues.has("statistics.level", lead):
            return False  # "for 90% confidence, z^* = 1.645"
        if cues.ends_with("is", lead) and quantities_spelt(spelling(left)):
            return False  # "the statistic for the slope is t = 8.3"
        indices = self.reader_for(chain).lexicon.indices
        return is_closed(right) or (right.op == "sym" and not right.args and left.name in indices)

    def _has_name_on_left(self, chain: s.Chain) -> bool:
        (side,) = read_sides(self.reader_for, replace(chain, members=chain.members[:1], units=(), rivals=()))
        head = side.term if side else None
        head = head.args[0] if head and head.op == "pow" else head
        return head is not None and head.op in ("sym", "call") and chain.signs[0].text not in INEQUALITIES


def _ends_a_condition_in_words(statement: Statement) -> bool:
    """As in "if X is centred and E[X] = 0"."""
    clause = re.split("[,，;；:]", statement.before)[-1]
    opening = cues.first("suppose", clause)
    is_joined = cues.ends_with("and", statement.lead) and not is_joint(statement.lead)
    return bool(opening and is_joined and not cues.has("derive", clause[opening.end() :]))


def _is_range(chain: s.Chain) -> bool:
    dots = any(word_of(item) == "dots" for item in listed(chain.members[-1])[1:])
    return dots and [sign.text for sign in chain.signs] == ["="]


def _bounded(scope: Scope, reader_for: ReaderFor, chain: s.Chain) -> list[tuple[Term, ...]] | None:
    """The members of `0 < a, b < 1`: numbers and names only."""
    reader = reader_for(chain)
    try:
        members = [
            declarations.subjects_of(reader, node) if isinstance(node, s.Separated) else (reader.term(node),)
            for node in filter(None, chain.members)
        ]
    except (Unread, TooDeep, RecursionError):
        return None
    names = [term for member in members for term in member if not is_closed(term)]
    simple = all(
        t.op == "sym" or (t.op == "call" and not meanings(scope, t) and not operators(t)) for t in names
    )
    return members if simple and names and all(members) and len(members) > len(chain.signs) else None


def supposed_by(chain: s.Chain, scope: Scope, reader_for: ReaderFor) -> Iterator[Proposition | Definition]:
    """What holds if a chain of comparisons does."""
    signs = tuple(sign.text for sign in chain.signs)
    if "=" not in signs and (members := _bounded(scope, reader_for, chain)):
        yield from declarations.of_bounds(scope, members, signs)
        return
    terms = [side.term if side else None for side in read_sides(reader_for, chain)]
    for left, sign, right in zip(terms, signs, terms[1:], strict=False):
        if not (left and right):
            continue
        if sign != "=" or left.op != "sym" or left.name in free_names(right):
            yield from declarations.of_condition(scope, compare(left, sign, right))
        elif is_closed(right):
            yield Definition(left, right, tuple(index for index in left.args if index.op == "sym"))
        else:
            yield definition_of(scope, left, right)


def declared_by(chain: s.Chain, scope: Scope, reader_for: ReaderFor) -> list[Proposition | Definition]:
    """What a declaration or a lone `w_0, …, w_d` says. Laws and limits are read with the words."""
    reader, left, right = reader_for(chain), chain.members[0], chain.members[-1]
    sign = chain.signs[0].text if chain.signs else ""
    found: list[Proposition | Definition] = []
    if left is None or right is None:
        return found
    with suppress(Unread, TooDeep, RecursionError):
        found += declarations.of_range(reader, (), left)
        found += declarations.of_other_numbers(right)
        if sign == "∈":
            found += declarations.of_membership(scope, reader, left, right)
        elif sign in ("≻", "⪰"):
            found += declarations.of_definiteness(scope, reader, left, sign, right)
        elif sign == "=":
            found += declarations.of_range(reader, declarations.subjects_of(reader, left), right)
        elif sign in INEQUALITIES and not _reports_on_values(chain, scope, reader_for):
            found += supposed_by(chain, scope, reader_for)
    return found


def _reports_on_values(chain: s.Chain, scope: Scope, reader_for: ReaderFor) -> bool:
    """`p < 0.001` reports on a number that p already has, and bounds nothing."""
    names = [
        term for member in _bounded(scope, reader_for, chain) or () for term in member if term.op == "sym"
    ]
    latest = [meanings(scope, name)[:1] for name in names]
    return bool(names) and all(
        found and is_value(found[0]) and not found[0].solved and found[0].section == scope.section
        for found in latest
    )
