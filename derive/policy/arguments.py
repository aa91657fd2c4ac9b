"""What the engines find out about a link as a step from earlier lines, hypotheses and lemmas."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from derive.engines.arguments import by_hypotheses, by_values
from derive.engines.decide import decide, holds_numerically
from derive.engines.findings import Holds
from derive.engines.repairs.candidates import counting_names, mentions, tied_names
from derive.kernel.arguments import assuming
from derive.reading.definitions import forget, is_closed, is_value, reached
from derive.reading.facts import Premise
from derive.reading.generality import holds_from
from derive.reading.links import Link
from derive.reading.measures import spelt_out
from derive.reading.premises import Instance, in_expectation, instances_for
from derive.reading.readings import Reading, Readings
from derive.reading.recurrences import first_index, recurrences, unrolled
from derive.reading.resolution import Resolved
from derive.reading.resolve import resolve
from derive.reading.resolve.matching import match, shifted
from derive.reading.scope import Definition, Scope
from derive.reading.stance import Stance
from derive.terms import build as b
from derive.terms.build import ZERO
from derive.terms.claims import Claim, Hypothesis
from derive.terms.domains import COUNT
from derive.terms.printer import latex
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, substitute, subterms, unnamed
from derive.terms.work import Exhausted, metered

# Reading a link together with its premises, in one way
READING_STEPS = 30_000
MAX_EQUATIONS = 3  # that points are fitted to at once


class Conclusion(NamedTuple):
    finding: Holds
    reading: Reading
    used: tuple[Instance, ...]


@dataclass(frozen=True)
class Argument:
    """One way to read a link together with its premises."""

    reading: Reading
    premises: dict[Hypothesis, Instance]
    induction: tuple[Term, Term] | None = None  # the index and its first value
    may_show_a_slip: bool = True  # no definition was left out

    def conclusion(self) -> Conclusion | None:
        claim = self.reading.claim
        if claim.sign == "=" and not self.is_tied:
            return None
        solves = claim.sign != "=" or bool(self.premises)
        if solves and (found := by_hypotheses(claim, tuple(self.premises), self.induction)):
            return self._concluded(Holds(found.proof, "", found.proof.method), found.hypotheses, found.lemmas)
        for chosen in self.systems() if claim.sign == "=" and not self.induction else ():
            conditional = self.under(chosen)
            # Points that were fitted to equations may all be special ones.
            if holds_numerically(conditional) and isinstance(held := decide(conditional), Holds):
                return (
                    self._concluded(held, chosen, ())
                    if held.proved or not chosen or _has_matrix(claim)
                    else None
                )
        return None

    @cached_property
    def is_tied(self) -> bool:
        """Whether each quantity that stands on one side only is in some premise."""
        claim = self.reading.claim
        bounds = claim.assumptions.conditions if claim.sign != "=" else ()
        stated = (*bounds, *(one.term for one in self.premises))
        tied = tied_names(claim.assumptions).union(*map(mentions, stated))
        counts = counting_names(claim.left) | counting_names(claim.right)
        left, right = (mentions(side) - tied - counts for side in (claim.left, claim.right))
        return left == right or (not self.premises and right <= left)

    def systems(self) -> list[tuple[Hypothesis, ...]]:
        """The likeliest equations, one more at a time. They may be of several examples, and contradict."""
        equations = tuple(one for one in self.premises if one.term.op == "eq")[:MAX_EQUATIONS]
        return [equations[:count] for count in range(1, len(equations) + 1)] or [()]

    def under(self, hypotheses: tuple[Hypothesis, ...]) -> Claim:
        claim = self.reading.claim
        return by_values(assuming(claim, hypotheses)) if hypotheses else claim

    def _concluded(
        self, held: Holds, hypotheses: tuple[Hypothesis, ...], lemmas: tuple[str, ...]
    ) -> Conclusion:
        used = tuple(self.premises[one] for one in hypotheses)
        roots = [f"line {found.line}" for found in self.reading.resolved.used if found.solved]
        how = [f"induction on {latex(self.induction[0])}"] if self.induction else []
        *others, last = dict.fromkeys([*map(str, used), *roots, *lemmas, *how]) or [""]
        message = f"by {', '.join(others)}, and {last}" if others else f"by {last}" if last else held.message
        plain = "identity" if self.reading.claim.sign == "=" else "inequality"
        return Conclusion(
            Holds(held.proof, "follows" if used or roots else plain, message), self.reading, used
        )


class Arguments:
    """Those for one link, the likeliest first. Each is read when it is first wanted."""

    def __init__(self, link: Link, readings: Readings) -> None:
        self.link, self.readings = link, readings
        self._made: list[Argument] = []
        self._pending = filter(None, self._in_turn())

    def __iter__(self) -> Iterator[Argument]:
        yield from list(self._made)
        for argument in self._pending:
            self._made.append(argument)
            yield argument

    def _in_turn(self) -> Iterator[Argument | None]:
        link, scope = self.link, self.readings.scope
        if not _is_argued(link):
            return
        instances, rules = _instances(link), recurrences(link)
        spoken_of = {part.name for one in instances for part in subterms(one.term)}
        is_new = link.is_fresh and not link.is_tied
        if is_new and link.left.name not in spoken_of:
            return
        if instances or link.sign != "=":
            yield from self._both_ways(scope, instances, may_show_a_slip=True)
        spans_many_steps = contains(link.both, "sum", "pow") or ZERO in subterms(link.both)
        if rules and spans_many_steps and (closed := unrolled(link, scope, rules)):
            summed = _instances(replace(link, facts=replace(link.facts, definitions=closed.definitions)))
            yield from self._both_ways(closed, summed, may_show_a_slip=link.sign == "=" or not instances)
        # Under a sum, a definition that is put in on one side only hides what the premises say of its name.
        named = (d for name in sorted(spoken_of) for d in scope.definitions.get(name, ()) if d.parameters)
        hidden = [*rules, *(d for d in named if d.head.op == "sym" and not contains(d.body, "sum"))]
        bodies = (found.body for _, found in reached(scope, link.both) if found)
        if hidden and not is_new and any(contains(term, "sum") for term in (link.both, *bodies)):
            sums_a_line = any(one.indices and not one.premise.name for one in instances)
            yield from self._both_ways(forget(scope, hidden), instances, may_show_a_slip=sums_a_line)
        yield self._by_induction(forget(scope, rules), rules)

    def _both_ways(
        self, scope: Scope, instances: list[Instance], *, may_show_a_slip: bool
    ) -> Iterator[Argument]:
        """With expectations as unspecified functions, and then spelt out as sums."""
        link = self.link
        is_measured = bool(operators(link.both)) and link.sign not in "<>"  # a spelt-out density is never 0
        for measured in (False, True)[: 1 + is_measured]:
            given = in_expectation(link, instances) if measured else instances
            if argument := self._typed(scope, given, measured=measured):
                yield replace(argument, may_show_a_slip=may_show_a_slip)

    def _by_induction(self, scope: Scope, rules: list[Definition]) -> Argument | None:
        """For a link between a family's general term and a formula in its index."""
        link = self.link
        members = [part for part in subterms(link.left) if part.op == "sym" and len(part.args) == 1]
        places = [
            part.args[-1] for part in subterms(link.right) if part.op in ("pow", "exp", "sum", "prod", "div")
        ]
        counted = [m for m in members if m.args[0].op == "sym" and m.args[0].name in free_names(link.left)]
        counted = [m for m in counted if any(m.args[0].name in free_names(place) for place in places)]
        if not counted or (operators(link.both) and link.sign == "="):
            return None
        index = counted[0].args[0]
        following = link.alone(substitute(link.left, {index: b.add(index, b.ONE)}), link.left, link.sign)
        steps = instances_for(replace(following, citations=link.citations), named=False)
        steps = [one for one in steps if any(index in subterms(value) for value in one.values.values())]
        first, stated = first_index(link, counted[0].name), link.facts.sure.domains.get(index.name)
        first = ZERO if stated and stated.low == 0 and not stated.low_open else first
        steps = sorted(steps, key=lambda one: one.term.args[0] is not following.left)[:MAX_EQUATIONS]
        last = stated.high if stated else None
        steps = [one for one in steps if holds_from(one.premise, one.values, index, first, last)]
        steps += [_step_of(rule, index) for rule in rules if len(rule.head.args) == 1]
        starts = [d for d in link.facts.definitions.get(counted[0].name, ()) if not d.parameters]
        starts = [found for found in starts if link.facts.in_scope(found)]
        given = [*steps, *(_step_of(found, index) for found in starts)]
        argument = self._typed(forget(scope, starts), given) if steps else None
        return argument and replace(argument, may_show_a_slip=False, induction=(index, first))

    def _is_put_in(self, found: Definition) -> bool:
        is_root = found.solved and self.link.facts.in_scope(found) and not (is_value(found) or found.doubtful)
        is_start = (
            is_value(found)
            and bool(found.head.args)
            and self.link.facts.in_scope(found)
            and not found.doubtful
        )
        return (
            self.readings.formulas(found)
            or (is_start and found.head.op == "sym" and found.head.args[0] is ZERO)
            or (is_root and not self.link.has_derivative)
        )

    def _typed(self, scope: Scope, instances: list[Instance], *, measured: bool = False) -> Argument | None:
        """If `measured`, expectations are spelt out as sums. Otherwise they are unspecified functions."""
        scope = _with_counts(scope, self.link, instances)
        link, choices = self.link, replace(self.readings.first, uses=self._is_put_in)

        def typed(chosen: list[Instance]) -> Resolved | None:
            terms = (b.compare(link.left, link.sign, link.right), *(one.term for one in chosen))
            if not measured:
                found = resolve(scope, terms, choices, same_shape=False)
            elif spelt := spelt_out(scope, terms, choices):
                found = spelt.resolved(choices, same_shape=False)
            else:
                return None
            return found if isinstance(found, Resolved) and not found.unlinked else None

        resolved = None
        with suppress(Exhausted), metered(READING_STEPS):
            if (resolved := typed(instances)) is None and instances and typed([]):
                instances = [one for one in instances if typed([one])]
                resolved = typed(instances)
        if resolved is None:
            return None
        left, right = resolved.terms[0].args
        reading = Reading(Claim(left, link.sign, right, resolved.assumptions), resolved, choices, scope)
        pairs = zip(resolved.terms[1:], instances, strict=True)
        return Argument(reading, {h: one for term, one in pairs for h in _hypotheses(term, one)})


def _hypotheses(typed: Term, instance: Instance) -> Iterator[Hypothesis]:
    yield Hypothesis(typed, instance.indices)
    if instance.is_averaged and (mean := unnamed(typed.args[0])).op == "sum":
        yield Hypothesis(typed.with_args((mean.args[0], ZERO)), (*instance.indices, mean.args[1]))


def _instances(link: Link) -> list[Instance]:
    found = instances_for(link)
    if link.arrow and link.premise and link.premise.op in b.COMPARISONS.values():
        found = [Instance(link.premise, Premise(link.premise, frozenset(), 0, "the premise"), {}), *found]
    if link.sign != "=":
        return found
    # What looks like an identity must not pass because it holds at the root of an equation.
    alike = free_names(link.left) == free_names(link.right)
    return [one for one in found if one.term.op == "eq" and not (alike and _has_roots(one.term))]


def _is_argued(link: Link) -> bool:
    """Whether the text puts it forward as a consequence. What it supposes or sets out to solve is none."""
    if link.sign not in tuple("=<≤>≥") or link.is_unread or link.is_plain_arithmetic or link.after_fault:
        return False
    if link.arrow or not link.is_first:
        return link.arrow != "⇔"
    if link.repeats or Stance.IN_STEP | Stance.DENIED | Stance.CODE in link:
        return False
    drawn = Stance.DERIVED | Stance.CITING | Stance.REWRITTEN | Stance.GOAL in link
    is_a_value = link.left.op == "sym" and is_closed(link.right)
    shown = Stance.DISPLAYED in link and Stance.INTRODUCED | Stance.ASSUMED not in link and not is_a_value
    return shown or (drawn and (Stance.DERIVED in link or Stance.INTRODUCED | Stance.HYPOTHESIS not in link))


def _has_matrix(claim: Claim) -> bool:
    """The normal form proves little under an equation between matrices."""
    return contains(Term("row", (claim.left, claim.right)), "inverse") and not contains(claim.left, "diff")


def _has_roots(equation: Term) -> bool:
    return len(free_symbols(equation)) == 1 and not contains(equation, "call")


def _with_counts(scope: Scope, link: Link, instances: list[Instance]) -> Scope:
    """The t of `q^t` is a whole number if the argument has an `x_t`."""
    terms = (link.both, link.opening or link.both, *(one.premise.term for one in instances))
    indices = free_symbols(*(index for part in subterms(*terms) if part.op == "sym" for index in part.args))
    counts = {
        str(index.name): COUNT for index in indices if index.name not in scope.domains and not index.args
    }
    return replace(scope, domains={**counts, **scope.domains}) if contains(link.both, "pow") else scope


def _step_of(found: Definition, index: Term) -> Instance:
    """A recurrence as the step from `index` to the next, or its start as it stands."""
    equation = b.compare(found.head, "=", found.body)
    values = found.parameters and match(found, found.head.with_args((shifted(index, 1),)))
    return Instance(substitute(equation, values or {}), Premise(equation, frozenset(), found.line), {})
