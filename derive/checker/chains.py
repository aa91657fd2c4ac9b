"""Checks the links of one chain, and records what it defines."""

from __future__ import annotations

from dataclasses import replace

from derive.checker import heads, steps
from derive.checker.cases import INEQUALITIES, Case
from derive.checker.links import Checked, base_of_chain, link_of, varying_in, with_base
from derive.checker.memory import Memory
from derive.checker.sides import Side
from derive.checker.slips import mended_link
from derive.checker.surroundings import APPROXIMATE, IN_STEP, TO_SOLVE, UNREAD_CASE, setting_of
from derive.notation.syntax import Sign
from derive.notation.vocabulary import LINKS
from derive.reading import facts
from derive.reading.definitions import forget, is_closed, is_value, meanings
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import Equation, Link
from derive.reading.scope import Definition
from derive.reading.shorthands import differentiated_name
from derive.terms import build as b
from derive.terms.chance import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names
from derive.verify.chance.deciding import find_repairs
from derive.verify.decimals import figure
from derive.verify.evidence import Setting
from derive.verify.findings import Fails
from derive.verify.judge import (
    Judgement,
    Outcome,
    examine,
    explained,
    given,
    is_rounded_result,
    judge,
    spare_work,
    unknown,
    within_budget,
)
from derive.verify.verdicts import Verdict

_DEFINING = (":=", "=:", "←", "!=")
_FOLLOWS_A_FAULT = unknown(
    "follows-a-fault", "the member before it is the faulty one; the chain is right again here"
)
_ASSUMPTION = ("assumption", "an assumption")
_SETS_VALUE = ("value", "an equation that fixes a value")


class ChainCheck:
    def __init__(self, memory: Memory, statement: Statement, sides: list[Side | None], case: Case) -> None:
        self.memory, self.statement, self.sides, self.case = memory, statement, sides, case
        self.chain = statement.chain
        self.continued = self.chain.members[0] is None
        self.setting = setting_of(statement, case)
        asserted = self.setting.asserted or self._stands_alone()
        self.setting = replace(self.setting, asserted=asserted, foreign=memory.foreign)
        if self.setting.blocked is UNREAD_CASE and memory.described:
            self.setting = replace(self.setting, blocked=None, leans=True)
        self.base, self.base_is_stated = base_of_chain(memory, sides, case)
        self.checked: dict[int, Checked] = {}
        self.outcomes: dict[int, Outcome] = {}
        self.defined: dict[int, Definition] = {}
        self.followed = False
        self.updated: Term | None = None

    def _stands_alone(self) -> bool:
        terms = [side.term for side in self.sides if side and side.term]
        return self.memory.lone_link and self.setting.bare and not any(map(is_closed, terms))

    def run(self) -> list[Checked]:
        for position, sign in enumerate(self.chain.signs):
            if sign.text in LINKS:
                self.checked[position] = self._check(position, sign)
        with spare_work():
            self._find_sandwiches()
        if not self.chain.code and not self.setting.denied:
            self._finish_definitions()
            self._remember_equations()
            with spare_work():
                self._compare_with_theorem()
        return list(self.checked.values())

    def _check(self, position: int, sign: Sign) -> Checked:
        left, right = self.sides[position : position + 2]
        extent = sign.span
        for side in filter(None, (left if position or not self.continued else None, right)):
            extent = extent.through(side.node.span)
        if left is None or right is None:
            return Checked(
                sign, extent, unknown("unreadable", "this sign has only one side"), token=sign.span
            )
        if left.term is None or right.term is None:
            return replace(self._unread(position, sign, left, right), extent=extent)
        meant = "=" if sign.text in _DEFINING else sign.text
        if sign.text == ":=" and not any(
            heads.is_name(self.memory, term, None) for term in (left.term, right.term)
        ):
            # Between two expressions, ≡ claims an identity and ≐ a rounded value.
            closed = is_closed(left.term) and is_closed(right.term)
            sign = replace(sign, text=(meant := "≈" if closed else "="))
        link = link_of(self.memory, left, meant, right, self.case, self.base)
        if meant == "∝":
            link = replace(
                link, varying=varying_in(self.sides[0].term if self.sides[0] else None, right.term)
            )
        self.memory.note_decimals(left.term, worked_out=False)
        judgement = within_budget(lambda: self._judge(position, sign, link))
        self.memory.note_decimals(right.term, worked_out=is_rounded_result(judgement))
        self._settle_layout(judgement)
        return Checked(sign, extent, judgement, (left, right), link)

    def _unread(self, position: int, sign: Sign, left: Side, right: Side) -> Checked:
        side = left if left.term is None else right
        assert side.problem
        named = (
            left.term is not None and self._opens(position) and heads.is_name(self.memory, left.term, None)
        )
        if left.term and named and not meanings(self.memory.scope, left.term) and not right.is_unreadable:
            return Checked(sign, sign.span, heads.DEFINITION)
        if (sign.text in _DEFINING or (named and side.problem.code == "listing")) and not (
            left.is_unreadable or right.is_unreadable
        ):
            return Checked(sign, sign.span, heads.DEFINITION)
        if left.term and named and not self.chain.code and side.problem.code != "hole":
            stale = [found for found in meanings(self.memory.scope, left.term) if is_value(found)]
            self.memory.scope = forget(self.memory.scope, stale)
        if not self.setting.blocked and (mended := mended_link(self.memory, left, sign, right, self.case)):
            return mended
        return Checked(
            sign, sign.span, unknown(side.problem.code, side.problem.message), token=side.problem.span
        )

    def _opens(self, position: int) -> bool:
        return position == 0 and not self.continued

    def _setting(self, position: int, link: Link) -> Setting:
        setting, sign = self.setting, self.chain.signs[position]
        left, right = self.sides[position : position + 2]
        assert left
        assert right
        last = position == len(self.chain.signs) - 1
        ends_equation = last and (is_closed(link.right) or self.statement.leads_on)
        if not self._opens(position):
            setting = replace(setting, derived=True, excuse=setting.excuse if ends_equation else None)
            if setting.blocked is UNREAD_CASE and not is_closed(link.right):
                setting = replace(setting, blocked=None, leans=True)
        elif not last and not self.statement.arrow and contains(link.left, "diff", "prime"):
            setting = replace(setting, excuse=None)
        if (
            self.continued
            and not position
            and not self.chain.display
            and any(map(str.isalpha, self.statement.lead))
        ):
            setting = replace(
                setting,
                blocked=("unclear-left-side", "words stand before this sign, and may be its left side"),
            )
        if sign.reason:
            setting = replace(setting, leans=True)
        if setting.excuse is TO_SOLVE and contains(link.left, "diff", "prime") and not _is_zero(link.right):
            setting = replace(setting, excuse=None)
        if last and _is_zero(link.right) and link.sign == "=" and self._differentiates():
            setting = replace(setting, excuse=setting.excuse or TO_SOLVE)
        if setting.blocked in (UNREAD_CASE, APPROXIMATE) and setting.is_plain_arithmetic(link):
            setting = replace(setting, blocked=None)
        if left.unit and right.unit and left.unit.lower().rstrip("s") != right.unit.lower().rstrip("s"):
            setting = replace(setting, blocked=("unit-conversion", "the sides are in different units"))
        elif self._opens(position) and link.sign == "=" and figure(link.left) and figure(link.right):
            setting = replace(
                setting, blocked=("no-calculation", "two plain numbers, with nothing worked out")
            )
        elif (
            self.base
            and not self.base_is_stated
            and self.base is not (self.memory.scope.log_base or self.base)
        ):
            setting = replace(setting, blocked=("log-base", "the base of the logarithm is unclear; write it"))
        return setting

    def _differentiates(self) -> bool:
        first = self.sides[0].term if self.sides[0] else None
        opening = self.memory.opening if self.continued else first
        return any(
            term and (contains(term, "diff", "prime") or "'" in term.name) for term in (first, opening)
        )

    def _judge(self, position: int, sign: Sign, link: Link) -> Judgement:
        setting = self._setting(position, link)
        if sign.text in _DEFINING:
            return self._defining(position, sign, link)
        if self.statement.arrow and position == 0 and not contains(link.left, "diff", "prime"):
            if heads.is_name(self.memory, link.left, link.right) and link.left.name not in free_names(
                link.right
            ):
                self._define(position, link, solved=True)
            return given(*IN_STEP)
        if self.statement.arrow and position == 0:
            setting = replace(setting, excuse=TO_SOLVE if _is_zero(link.right) else None, derived=True)
        if link.sign in "=≈" and self._names(position, link):
            return self._named(position, link, setting)
        outcome = self.outcomes[position] = examine(link)
        if link.sign == "=" and self._opens(position) and not outcome.holds and not setting.denied:
            if step := steps.implied(self.memory, self.statement, link, setting):
                self.followed = step.verdict.confirms
                return step
        judgement = judge(link, outcome, setting)
        self.followed = judgement.code == "follows"
        return self._unless_given(position, link, setting, judgement)

    def _names(self, position: int, link: Link) -> bool:
        """Later in a chain only a term with no meaning yet is a name, as `E[X]` is in `μ = E[X] = 3`."""
        if not heads.is_name(self.memory, link.left, link.right):
            return False
        if self._opens(position):
            return link.sign == "=" or (is_closed(link.right) and not meanings(link.scope, link.left))
        earlier = self.checked.get(position - 1)
        same_function = link.left.op == link.right.op == "call" and link.left.name == link.right.name
        known = [found for found in meanings(link.scope, link.left) if found.section == link.scope.section]
        undefined = not known and link.left.op != "pow" and not same_function
        if undefined and operators(link.left) and is_closed(link.right):
            return True
        return undefined and earlier is not None and earlier.judgement.verdict is Verdict.GIVEN

    def _defining(self, position: int, sign: Sign, link: Link) -> Judgement:
        if sign.text == "!=":
            return given(*TO_SOLVE)
        if sign.text == "=:":
            link = replace(link, left=link.right, right=link.left)
        if sign.text == "←" or (link.left.op == "sym" and link.left.name in free_names(link.right)):
            self._update(link.left)
            return heads.UPDATE
        if not heads.is_name(self.memory, link.left, None) and link.right.op == "sym":
            link = replace(link, left=link.right, right=link.left)
        if heads.is_name(self.memory, link.left, None):
            self._define(position, link)
        return heads.DEFINITION

    def _named(self, position: int, link: Link, setting: Setting) -> Judgement:
        memory = self.memory
        if link.right.op == "diff" and link.right.args[1] is differentiated_name(link.left):
            memory.loss = link.right.args[0]
            return heads.DEFINITION
        is_new = not meanings(link.scope, link.left) and not operators(link.left)
        if self._opens(position) and is_new and not setting.denied:
            if step := steps.implied(memory, self.statement, link, setting):
                if step.verdict.confirms and link.left.name not in free_names(link.right):
                    self._define(position, link, solved=steps.solves(memory, link.left))
                self.followed = step.verdict.confirms
                return step
        if not memory.in_theorem and (
            goals := [g for g in meanings(link.scope, link.left) if g in memory.goals]
        ):
            memory.scope = forget(memory.scope, goals)
            link = replace(link, scope=forget(link.scope, goals))
        named = heads.naming(link, self.statement, setting)
        if named.judgement is heads.UPDATE:
            self._update(link.left)
        elif named.defines:
            solved = named.solved or self.statement.leads_on or steps.solves(memory, link.left)
            self._define(position, link, solved=solved, doubtful=named.doubtful)
        return named.judgement

    def _update(self, head: Term) -> None:
        if not self.chain.code:
            self.updated = head

    def _define(self, position: int, link: Link, *, solved: bool = False, doubtful: bool = False) -> None:
        if self.chain.code or self.setting.denied:
            return
        memory = self.memory
        definition = memory.definition(
            link.left, with_base(link.right, self.base), self.chain.signs[position].span, solved=solved
        )
        supposed = cues.has("suppose", self.statement.before)
        definition = replace(definition, doubtful=doubtful or supposed)
        memory.define(definition)
        self.defined[position] = definition
        if self._is_goal():
            memory.goals.append(definition)

    def _is_goal(self) -> bool:
        """Whether a theorem concludes this, as against setting it up."""
        before = self.statement.before
        concluded = cues.has("derive", before) or not cues.has("premise", before)
        return self.memory.in_theorem and concluded and not cues.has("explain", self.statement.lead[:12])

    def _unless_given(self, position: int, link: Link, setting: Setting, judgement: Judgement) -> Judgement:
        """An undecided link that nothing derives is an assumption, or fixes the value of something undefined."""
        if judgement.code == UNREAD_CASE[0] and self._opens(position) and not setting.derived:
            return given(*_ASSUMPTION)
        if judgement.code not in ("not-an-identity", "unrelated-symbols") or setting.asserted:
            return judgement
        lead, first = self.statement.lead, self._opens(position)
        earlier = self.checked.get(position - 1)
        after_given = first or (earlier is not None and earlier.judgement.verdict is Verdict.GIVEN)
        if first and (cues.has("assume", lead) or cues.has("define", lead)) and not setting.derived:
            return given(*_ASSUMPTION)
        if link.sign in INEQUALITIES:
            return (
                given(*_ASSUMPTION) if first and not setting.derived and not self.chain.display else judgement
            )
        if after_given and not contains(link.left, "diff", "prime", "integral", "sum", "limit"):
            if is_closed(link.right) and (not first or len(self.chain.signs) > 1 or not setting.bare):
                return given(*_SETS_VALUE)
            if _is_undefined(link):
                return heads.DEFINITION
        return judgement

    def _settle_layout(self, judgement: Judgement) -> None:
        reading = judgement.reading
        if judgement.verdict.confirms and reading and "layout" in reading.resolved.open_choices:
            if not self.memory.scope.layout:
                self.memory.scope = replace(self.memory.scope, layout=reading.choices.layout)

    def _find_sandwiches(self) -> None:
        """In `a = b = c` with `a` equal to `c`, the fault is in `b`."""
        failing = [i for i, checked in self.checked.items() if self._fails(i, checked)]
        for position in failing:
            first, second = self.checked[position], self.checked.get(position + 1)
            if position + 1 not in failing or first.judgement is _FOLLOWS_A_FAULT:
                continue
            assert second
            assert first.sides
            assert second.sides
            around = link_of(self.memory, first.sides[0], "=", second.sides[1], self.case, self.base)
            if not examine(replace(around, equations=()), first_only=True).holds:
                continue
            outcome = self.outcomes.get(position)
            if (
                first.judgement.code == "not-an-identity"
                and outcome
                and outcome.reading
                and not self.setting.leans
            ):
                assert isinstance(outcome.finding, Fails)
                if not any(part.op == "call" for part in steps.parts_of(outcome.reading)):
                    evidence = "the members on either side of it are equal"
                    repairs = find_repairs(outcome.reading.claim)
                    first.judgement = explained(outcome.finding, outcome.reading, evidence, repairs)
            if first.judgement.verdict is Verdict.REFUTED:
                second.judgement = _FOLLOWS_A_FAULT

    def _fails(self, position: int, checked: Checked) -> bool:
        failing = checked.judgement.verdict is Verdict.REFUTED or checked.judgement.code == "not-an-identity"
        return failing and checked.link is not None and self.chain.signs[position].text in "=≈"

    def _finish_definitions(self) -> None:
        """The rest of the chain says what its name was rounded to, and whether that can be trusted."""
        memory, last = self.memory, self.sides[-1].term if self.sides[-1] else None
        if self.updated:
            stale = [
                found for found in meanings(memory.scope, self.updated) if is_value(found) or found.solved
            ]
            memory.scope = forget(memory.scope, stale)
            if last and len(self.checked) > 1 and is_closed(last):
                memory.define(memory.definition(self.updated, last, self.chain.span))
        head = self.sides[0].term if self.sides[0] and not self.continued else memory.opening
        if not self.continued:
            memory.opening = head
        if not (head and last and heads.is_name(memory, head, None)) or self.updated or self.statement.arrow:
            return
        if any(sign.text not in ("=", "≈", ":=") for sign in self.chain.signs):
            return
        live = next((found for found in meanings(memory.scope, head) if found.head is head), None)
        later = [checked.judgement.verdict for i, checked in self.checked.items() if i or self.continued]
        if (
            not live
            and operators(head)
            and later
            and Verdict.REFUTED not in later
            and (value := self._first_value())
        ):
            # Its first link was an identity, which defined nothing.
            ending = memory.definition(head, with_base(value, self.base), self.chain.span)
            memory.define(replace(ending, shown=last if figure(last) and value is not last else None))
        elif live and Verdict.REFUTED in later:
            memory.revise(live, replace(live, doubtful=True))
        elif live and later and not all(verdict.confirms for verdict in later) and not _is_zero(last):
            value = self._first_value()
            ending = memory.definition(
                head, with_base(value or last, self.base), self.chain.span, solved=live.solved
            )
            memory.define(
                replace(ending, doubtful=value is None, shown=last if value and value is not last else None)
            )
        elif live and live.body.op in ("argmax", "argmin") and later:
            memory.revise(live, replace(live, body=last))
        elif live and figure(last) and last is not live.body and not self.case.values:
            if all(
                checked.judgement.verdict.confirms or i in self.defined for i, checked in self.checked.items()
            ):
                memory.revise(live, replace(live, shown=last))

    def _first_value(self) -> Term | None:
        terms = [side.term if side else None for side in self.sides[1:]]
        for position, term in enumerate(terms):
            rest = [checked for i, checked in self.checked.items() if i > position]
            if term and is_closed(term) and all(checked.judgement.verdict.confirms for checked in rest):
                return term
        return None

    def _remember_equations(self) -> None:
        memory = self.memory
        memory.previous = None
        opening, last = memory.opening, self.sides[-1]
        if opening and last and last.term and opening.op in ("diff", "prime") and not _is_zero(last.term):
            sound = all(checked.judgement.verdict is not Verdict.REFUTED for checked in self.checked.values())
            variable = opening.args[-1] if opening.op == "diff" else opening.args[0].args[-1]
            memory.slope = (last.term, variable, memory.line(last.node.span)) if sound else None
        for position, checked in self.checked.items():
            link, judgement = checked.link, checked.judgement
            if (
                not link
                or link.sign != "="
                or judgement.verdict is Verdict.REFUTED
                or judgement is _FOLLOWS_A_FAULT
            ):
                continue
            if (judgement.verdict.confirms and not (self.followed and position == 0)) or self.case.read:
                continue
            if position in self.defined and not self.defined[position].solved:
                continue
            if (
                judgement is heads.UPDATE
                and not self.statement.leads_on
                and self.chain.signs[position].text != "="
            ):
                continue
            equation = Equation(link.left, link.right, memory.line(checked.mark.span), self.chain.label)
            if judgement.code == "assumption" or (self._opens(position) and self._is_assumed()):
                memory.scope = facts.with_condition(memory.scope, b.compare(link.left, "=", link.right))
                memory.previous = equation
            elif judgement is heads.UPDATE or position in self.defined:
                memory.previous = equation
            else:
                memory.remember(equation, followed=self.followed)
                if self._is_goal():
                    memory.goals.append(equation)

    def _compare_with_theorem(self) -> None:
        """A proof whose steps hold, and that ends one small edit away from its theorem, refutes the theorem."""
        memory, last = self.memory, self.sides[-1]
        if memory.in_theorem:
            if 0 in self.defined and self.defined[0] in memory.goals:
                memory.claimed[self.defined[0].head] = self.checked[0]
            return
        claimed = memory.claimed.get(memory.opening) if memory.opening else None
        ending = self.checked.get(len(self.chain.signs) - 1)
        if not (
            claimed and claimed.sides and last and last.term and ending and ending.judgement.verdict.confirms
        ):
            return
        link = replace(link_of(memory, last, "=", claimed.sides[1], self.case, None), equations=())
        judgement = judge(link, examine(link), Setting(leans=True))
        if judgement.verdict is Verdict.REFUTED and judgement.repairs and judgement.repairs[0].side:
            message = (
                f"the proof ends otherwise, on line {memory.line(ending.mark.span)}: {judgement.message}"
            )
            claimed.judgement, claimed.link = replace(judgement, message=message), link

    def _is_assumed(self) -> bool:
        return cues.has("assume", self.statement.lead) and not self.defined and not self.statement.leads_on


def _is_zero(term: Term) -> bool:
    return term is b.ZERO or term.name == r"\mathbf{0}"


def _is_undefined(link: Link) -> bool:
    """Whether the left side is one function of a name that has no meaning yet, as `logit(p)` may be."""
    inner = link.left.args[0] if link.left.op in ("ln", "log", "logit") else None
    names = free_names(link.right)
    return (
        inner is not None
        and inner.op in ("sym", "call")
        and not meanings(link.scope, inner)
        and inner.name not in names
    )
