"""What the engines find out about a step between equations: across an arrow, or from one to the next."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.engines.findings import Finding, Holds, Open, Repair
from derive.engines.steps import decide_step, find_step_repairs, follows_by_factor
from derive.reading.conditions import isolated, without_estimate_mark
from derive.reading.definitions import is_closed, is_value
from derive.reading.links import Link
from derive.reading.readings import Reading, Readings, Uses
from derive.reading.resolution import Choices, Resolved
from derive.reading.resolve import resolve
from derive.reading.stance import Stance
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import contains, free_names


@dataclass(frozen=True)
class Step:
    premise: Term  # as written
    conclusion: Term
    finding: Finding
    reading: Reading | None = None  # its terms are the premise, the conclusion and perhaps the unknown
    both_ways: bool = False

    def repairs(self) -> tuple[Repair, ...]:
        if self.reading is None:
            return ()
        premise, conclusion, *unknown = self.reading.resolved.terms
        assumptions, sought = self.reading.claim.assumptions, next(iter(unknown), None)
        return find_step_repairs(premise, conclusion, assumptions, both_ways=self.both_ways, unknown=sought)


def step_of(link: Link) -> Step | None:
    """None if the link is no step from what stands before it."""
    if not (link.premise and link.conclusion) or not (link.arrow or _may_follow(link)):
        return None
    premise, conclusion = link.premise, without_estimate_mark(link.premise, link.conclusion)
    before, after = free_names(premise), free_names(conclusion)
    if not link.arrow and (not after & before or (len(after - before) > 1 and not link.facts.definitions)):
        return None
    # With no arrow, a search for solutions is worth its cost only where no new symbol comes in.
    undriven = contains(premise, "transpose") and Stance.DERIVED not in link
    cheaply = not link.arrow and (not after <= before or undriven)
    first = None
    for step in _attempts(link, premise, conclusion, cheaply=cheaply):
        if isinstance(found := step.finding, Holds):
            if _holds_by_another_alternative(link, step):
                return Step(premise, conclusion, Open("step-unclear", "only the other alternative follows"))
            message = f"follows from the equation on line {link.premise_line}"
            return (
                step if link.arrow else replace(step, finding=replace(found, code="follows", message=message))
            )
        first = first or step
    return first


def _holds_by_another_alternative(link: Link, step: Step) -> bool:
    """In `x² = 8 or x = 3`, "or" may restate, and then the right half must not cover for the wrong one."""
    written, reading = step.conclusion.args, step.reading
    if step.conclusion.op != "or" or not reading or len({one.args[0] for one in written}) == 1:
        return False
    start, end = reading.resolved.terms[:2]
    alone = [
        one.args
        for one, resolved in zip(written, end.args, strict=False)
        if isinstance(decide_step(start, resolved, reading.claim.assumptions, both_ways=False), Holds)
    ]
    return 0 < len(alone) < len(written) and (link.left, link.right) not in alone


def _may_follow(link: Link) -> bool:
    repeated = link.premise and set(link.premise.args) == {link.left, link.right}
    opens = link.is_first and link.sign == "=" and Stance.IN_STEP | Stance.DENIED not in link
    # What looks like an identity must not pass because it holds at the root that was just named.
    at_a_root = link.premise and is_closed(link.premise.args[-1]) and isolated(link.premise)
    alike = at_a_root and free_names(link.left) == free_names(link.right)
    return opens and not (repeated or alike or link.meanings or contains(link.both, "diff"))


def _attempts(link: Link, premise: Term, conclusion: Term, *, cheaply: bool) -> Iterator[Step]:
    """With the formulas put in, then with the values too, and then with neither."""
    scope, readings, wanted = link.facts.sure, Readings(link), isolated(conclusion)
    both_ways = link.arrow == "⇔"
    # A premise such as `y = 2x` has defined its name, and would only repeat that.
    loose = frozenset().union(*(free_names(term) for term in (wanted, isolated(premise)) if term))
    tries: tuple[Uses, ...] = (
        lambda d: readings.formulas(d) and (d.supposed or not is_value(d)) and d.head.name not in loose,
        lambda d: readings.values(d) and d.head.name not in loose,
        lambda d: False,
    )
    seen = []
    for uses in tries:
        choices = Choices(uses, scope.log_base or b.E)
        resolved = resolve(scope, (premise, conclusion, *filter(None, [wanted])), choices, same_shape=False)
        if not isinstance(resolved, Resolved):
            code = "shape-unclear" if resolved.code == "shape-clash" else resolved.code
            yield Step(premise, conclusion, Open(code, resolved.message))
        elif resolved.terms not in seen:
            seen.append(resolved.terms)
            start, end, *unknown = resolved.terms
            assumptions, sought = resolved.assumptions, next(iter(unknown), None)
            finding = (
                follows_by_factor(start, end, assumptions) or Open("step-unclear", "")
                if cheaply
                else decide_step(start, end, assumptions, both_ways=both_ways, unknown=sought)
            )
            while end.op in ("and", "or"):
                end = end.args[0]
            reading = Reading(Claim(end.args[0], "=", end.args[1], assumptions), resolved, choices, scope)
            yield Step(premise, conclusion, finding, reading, both_ways)
