"""The shortest way from what the text states to the quantity that is asked for."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derive.derivations.forms import Forms
from derive.derivations.posing import Question
from derive.derivations.probability.calls import Call, Vocabulary
from derive.derivations.probability.identities import REDUCTIONS, Identities
from derive.derivations.style import Style
from derive.derivations.surface import definition
from derive.engines.decide import decide, holds_numerically
from derive.engines.probability.cases import bases
from derive.engines.probability.examination import closed_form
from derive.policy.judge import confirmation_of
from derive.policy.verdicts import Verdict
from derive.reading.definitions import meanings
from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import probability_calls, random_names
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.probability import operator_of, variable_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, substitute, subterms

# Bayes, total probability, and a complement inside that, with one to spare.
MAX_IDENTITIES = 4
# These are a sum or an integral over a distribution; all others are made of them.
_BASIC = frozenset({"mass", "expect", "entropy", "cross", "divergence", "jensen", "generating", "cumulative"})


@dataclass(frozen=True)
class Plan:
    """Either a formula in other calls, which have plans of their own, or a value."""

    call: Call
    formula: Term | None = None
    reason: str = ""
    needs: tuple[Plan, ...] = ()
    value: Term | None = None
    is_stated: bool = False


def calls_in(term: Term) -> Iterator[Call]:
    """The outermost ones, but none under a sum or an integral."""
    if call := Call.of(term):
        yield call
    elif not bound_by(term):
        for arg in term.args:
            yield from calls_in(arg)


class Planner:
    """Its terms are written ones, so that a call whose value the text states is known by its spelling."""

    def __init__(self, question: Question, formula: Term) -> None:
        self.question = question
        resolved = question.read(formula)
        self.asked, self.assumptions = resolved.terms[0], resolved.assumptions
        self.laws = Laws(self.assumptions)
        self.words = Vocabulary(question.scope, list(calls_in(formula)))
        calls = probability_calls((self.asked,), self.laws)
        self.base = bases(Claim(self.asked, "=", b.ZERO, self.assumptions), calls, self.laws)[0]
        self._random = random_names((self.asked,), calls, self.laws)
        self.identities = Identities(
            self.words, Forms(self.assumptions, Style()), self._is_random, self._opened
        )
        self._plans: dict[tuple[Hashable, int], Plan | None] = {}

    def _is_random(self, written: Term) -> bool:
        return not self._random.isdisjoint(free_names(written) | free_names(self.typed(written)))

    def _opened(self, written: Term, room: int = MAX_IDENTITIES) -> Term:
        names = [part for part in subterms(written) if part.op in ("sym", "pow")]
        bodies = {name: found[0].body for name in names if (found := meanings(self.question.scope, name))}
        bodies = {name: body for name, body in bodies.items() if self._is_random(body)}
        return self._opened(substitute(written, bodies), room - 1) if bodies and room else written

    def typed(self, written: Term) -> Term:
        return self.question.read(written).terms[0]

    def check(self, left: Term, sign: str, right: Term) -> Verdict | None:
        """Of typed terms."""
        return confirmation_of(decide(Claim(left, sign, right, self.assumptions)))

    def holds(self, call: Call, formula: Term) -> bool:
        return holds_numerically(Claim(self.typed(call.term), "=", self.typed(formula), self.assumptions))

    def plan(self, call: Call) -> Plan | None:
        """Constants come out first, though going straight to the distribution takes fewer steps."""
        for formula, reason in self.reductions(call) if call.key not in self.words.stated else ():
            needs = [self._shortest(other) for other in calls_in(formula)]
            if all(needs):
                return Plan(call, formula, reason, tuple(filter(None, needs)))
        return self._shortest(call)

    def reductions(self, call: Call) -> Iterator[tuple[Term, str]]:
        proposals = self.identities(self._spelt_out(call))
        return (found for found in proposals if found[1] in REDUCTIONS and self.holds(call, found[0]))

    def _shortest(self, call: Call) -> Plan | None:
        found = (self._within(call, depth) for depth in range(MAX_IDENTITIES + 1))
        return next(filter(None, found), None) or self._valued(call)

    def _within(self, call: Call, depth: int) -> Plan | None:
        if (call.key, depth) not in self._plans:
            shallow = self._within(call, depth - 1) if depth else self._at_once(call)
            self._plans[call.key, depth] = shallow or (self._by_identity(call, depth) if depth else None)
        return self._plans[call.key, depth]

    def _by_identity(self, call: Call, depth: int) -> Plan | None:
        for formula, reason in self.identities(self._spelt_out(call)):
            needs = [self._within(other, depth - 1) for other in calls_in(formula)]
            if all(needs) and self.holds(call, formula):
                return Plan(call, formula, reason, tuple(filter(None, needs)))
        return None

    def _spelt_out(self, call: Call) -> Call:
        """In `Var(Y)`, a `Y` that is defined from random variables gives way to its formula."""
        if call.kind not in ("expect", "variance") or len(call.items) > 1:
            return call
        item = self.typed(call.items[0])
        is_formula = item.op == "named" and self._is_random(definition(item)) and not item.shape
        own = next(iter(meanings(self.question.scope, call.items[0])), None)
        return replace(call, lists=((own.body,),)) if is_formula and own else call

    def _at_once(self, call: Call) -> Plan | None:
        typed = self.typed(call.term)
        if typed.op == "named" and not probability_calls((definition(typed),), self.laws):
            return Plan(call, value=definition(typed), is_stated=True)
        if moment := self._stated_moment(call):
            return Plan(call, value=moment, is_stated=True)
        is_basic = call.kind in _BASIC and not (call.given if call.kind == "mass" else call.averages)
        is_listed = not free_names(b.add(*[arg for arg in typed.args if not arg.shape]))
        return self._valued(call) if is_basic and (self._has_distributions or is_listed) else None

    def _stated_moment(self, call: Call) -> Term | None:
        is_plain = len(call.items) == 1 and call.items[0].op == "sym" and not call.given
        return self.laws.moment(call.kind, variable_of(call.items[0])) if is_plain else None

    @cached_property
    def _has_distributions(self) -> bool:
        return bool(self.laws.of("table") or self.laws.of("follows"))

    def _valued(self, call: Call) -> Plan | None:
        value = self.value_of(self.typed(call.term))
        return Plan(call, value=value) if value else None

    def value_of(self, typed: Term) -> Term | None:
        value = closed_form(typed, self.assumptions)
        return None if value is None or any(map(operator_of, subterms(value))) else value
