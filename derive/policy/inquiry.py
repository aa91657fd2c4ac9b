"""What the engines find out about one link. Each question is put only when a rule asks for its answer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derive.engines.budget import DECISION_STEPS
from derive.engines.decide import decide, holds_numerically
from derive.engines.findings import Fails, Finding, Holds, Open, Repair
from derive.policy.arguments import Arguments
from derive.policy.steps import Step, step_of
from derive.reading.facts import Topic
from derive.reading.links import Link
from derive.reading.premises import Instance
from derive.reading.readings import AT_VALUES, Reading, Readings
from derive.reading.resolution import Unresolved
from derive.reading.scope import Definition
from derive.reading.stance import Stance
from derive.source import Edit
from derive.terms.claims import Claim
from derive.terms.work import meter, share

# Most links that fail are never refuted, so their other readings get only this much work at first.
GLANCE_STEPS = 14_000


@dataclass(frozen=True)
class Outcome:
    """A finding, and the reading that it is about."""

    finding: Finding
    reading: Reading | None = None
    repairs: tuple[Repair, ...] = ()
    edit: Edit | None = None  # of the text, where no term can show the slip
    diagnosed: bool = False  # its failure has its counterexample already
    argument: tuple[Instance, ...] = ()  # the earlier lines that it follows from
    mechanical: bool = False  # its repair mends a slip of the pen, which no unstated fact would explain

    @property
    def slip(self) -> Repair | None:
        return next((repair for repair in self.repairs[:1] if repair.small), None)


class Inquiry:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.tried: list[Reading] = []  # the plausible readings so far, the likeliest first
        self.refutation: Outcome | None = None  # what the evidence would refute
        self.is_doubted = False  # a doubt applies, which only the plainest slips outweigh

    @cached_property
    def readings(self) -> Readings:
        """A definition that is only repeated cannot confirm itself."""
        link = self.link
        return Readings(replace(link, facts=link.facts.without(link.repeats)) if link.repeats else link)

    @cached_property
    def own(self) -> Outcome:
        """It holds if a plausible reading does. Otherwise it is about the likeliest that can be made."""
        first, plain = self.readings.likeliest, self.readings.plain
        if plain and holds_numerically(plain.claim) and isinstance(found := decide(plain.claim), Holds):
            return Outcome(found, plain)
        self.tried += [plain] if plain else []
        if isinstance(first, Unresolved):
            outcome = Outcome(Open(first.code, first.message))
        else:
            outcome = Outcome(_decided(first.claim), first)
            self.tried.append(first)
        if isinstance(outcome.finding, Holds):
            return outcome
        work = meter()
        since, was_cut = work.spent, work.cut_short
        for reading in self.readings.confirming():
            if reading.follows and (self.link.arrow or Stance.IN_STEP in self.link or self.link.repeats):
                continue
            if not (outcome.reading or reading.follows or reading.choices.scalars):
                outcome = Outcome(_decided(reading.claim), reading)
            elif holds_numerically(reading.claim) and isinstance(found := _decided(reading.claim), Holds):
                outcome = Outcome(found, reading)
            self.tried.append(reading)
            if isinstance(outcome.finding, Holds) or work.spent - since > GLANCE_STEPS:
                break
        work.cut_short = was_cut  # `rival` looks at them again before any refutation
        return outcome

    @property
    def plausible(self) -> list[Reading]:
        """The readings that were tried, the likeliest first."""
        return self.tried if self.own else []

    @cached_property
    def step(self) -> Step | None:
        return step_of(self.link)

    @cached_property
    def confirmation(self) -> Outcome | None:
        link = self.link
        # Nothing but the equation before it can fix a fresh name.
        alone = link.arrow != "⇔" and not link.is_unread and (not link.is_fresh or link.is_tied)
        if alone and not link.arrow and isinstance(self.own.finding, Holds):
            return self.own
        if self.step and isinstance(self.step.finding, Holds) and not link.after_fault:
            return Outcome(self.step.finding, self.step.reading)
        if alone and link.arrow and isinstance(held := self.own.finding, Holds):
            return replace(
                self.own, finding=replace(held, code="implication", message="its conclusion holds")
            )
        for argument in self.arguments:
            if found := argument.conclusion():
                held = replace(found.finding, code="implication") if link.arrow else found.finding
                return Outcome(held, found.reading, argument=found.used)
        return None

    @cached_property
    def arguments(self) -> Arguments:
        return Arguments(self.link, self.readings)

    def confirming(self) -> Iterator[Reading]:
        """Every reading that could have confirmed it, but the one that fails."""
        yield from (reading for reading in self.tried[:2] if reading is not self.failing)
        yield from self.readings.confirming()

    def doubtful(self, *, at_values: bool) -> Iterator[Reading]:
        return (
            reading for reading in self.readings.doubtful() if at_values or reading.caveat is not AT_VALUES
        )

    @property
    def holding(self) -> Reading | None:
        """The reading that would confirm it."""
        return self.confirmation.reading if self.confirmation else None

    @property
    def failing(self) -> Reading | None:
        """The likeliest reading, if the numbers speak against it."""
        return self.own.reading if self.link.is_comparable and isinstance(self.own.finding, Fails) else None

    @property
    def used(self) -> tuple[Definition, ...]:
        return self.own.reading.resolved.used if self.own.reading else ()

    @cached_property
    def remarks(self) -> frozenset[Topic]:
        return self.link.facts.remarks(self.link.names)


def _decided(claim: Claim) -> Finding:
    """Two long decisions would leave nothing for an argument."""
    with share(GLANCE_STEPS + max(DECISION_STEPS - meter().spent, 0)):
        return decide(claim)


def first_holding(readings: Iterable[Reading]) -> Reading | None:
    """Sampling is enough here, since such a reading only stops a refutation."""
    return next(
        (r for r in readings if holds_numerically(r.claim) and not isinstance(decide(r.claim), Fails)), None
    )


def holds(link: Link) -> bool:
    """Under its likeliest reading."""
    first = Readings(link).likeliest
    return (
        isinstance(first, Reading)
        and holds_numerically(first.claim)
        and isinstance(decide(first.claim), Holds)
    )
