"""The conditions at one point: which instances there are, and whether they hold."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from derive.evaluate.arithmetic import SIGNS, Arithmetic, Number, rough
from derive.evaluate.draws import within
from derive.evaluate.failures import NoValue, OverLimit, Unmet
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Binding, Frame
from derive.evaluate.matrices import entries, entrywise
from derive.evaluate.point import Point
from derive.evaluate.space import Condition, Role, conjuncts
from derive.terms.build import sym
from derive.terms.term import Term
from derive.terms.walk import contains, subterms

# The most instances of one condition that holds for all values of its indices.
MAX_INSTANCES = 5000


class Instance(NamedTuple):
    """A condition at certain values of its indices."""

    term: Term
    bindings: tuple[Binding, ...] = ()

    def gaps(self, frame: Frame) -> list[Number]:
        """Left less right, for each entry."""
        inside = frame.run.frame(self.bindings)
        return entries(entrywise(lambda pair: pair[0] - pair[1], [inside.value(s) for s in self.term.args]))


def index_values(point: Point, name: str, read: Sequence[int] = ()) -> list[int]:
    """Every value that an index could need: up to just past the largest size, limit or index read."""
    space = point.space
    domain = space.domain(name)
    counts = [point.read((n, ()), ()) for n in space.with_role(Role.LIMIT, Role.SIZE) if "#" not in n]
    low = int(domain.low) if domain.low is not None and domain.low > -3 else min([-2, *read])
    top = int(max(2, space.literal_reach, low + 2, *counts, *read)) + 1
    if domain.high is not None and domain.high - low < MAX_INSTANCES**0.5:
        top = int(domain.high)
    return [value for value in range(low, min(top, low + MAX_INSTANCES) + 1) if within(value, domain)]


def indices_read(point: Point) -> list[int]:
    """The indices and the sizes that the terms use at the point."""
    probe = point.changed({})
    frame = probe.frame(FLOATS)
    for term in point.space.terms:
        with suppress(NoValue):
            frame.value(term)
    point.values.update(probe.values)
    return [number for slot in probe.used for number in slot.indices + slot.shape]


def instances(point: Point, condition: Condition, read: list[int]) -> list[Instance]:
    """Of alternatives that hold an equation, one is taken by chance."""
    parts = _chosen(point, condition.term)
    if not condition.indices:
        return [Instance(part) for part in parts]
    frame = point.frame(FLOATS)
    found: list[Instance] = []
    for count, values in enumerate(product(*[index_values(point, name, read) for name in condition.indices])):
        if count > MAX_INSTANCES:
            raise OverLimit
        bindings = tuple(
            Binding(name, (), value) for name, value in zip(condition.indices, values, strict=True)
        )
        if _is_in_range(frame.run.frame(bindings), condition):
            found += [Instance(part, bindings) for part in parts]
    return found


def _chosen(point: Point, term: Term) -> list[Term]:
    if term.op == "or" and contains(term, "eq"):
        return [leaf for part in conjuncts(point.random.choice(term.args)) for leaf in _chosen(point, part)]
    return [term]


def _is_in_range(frame: Frame, condition: Condition) -> bool:
    if not all(map(frame.holds, condition.ranges)):
        return False
    indices = [sym(name) for name in condition.indices]
    for part in subterms(condition.term):
        if part.op == "entry":
            for index, size in zip(part.args[1:], part.args[0].shape, strict=False):
                if index in indices and not 1 <= frame.whole(index) <= frame.whole(size):
                    return False
    return True


def check(point: Point, wanted: list[Instance], arithmetic: Arithmetic) -> None:
    """Raise Unmet, with the total shortfall, unless every inequality among the instances holds."""
    frame = point.frame(arithmetic)
    failing: list[Instance] = []
    shortfall = 0.0
    for instance in wanted:
        if instance.term.op != "eq":
            try:
                if frame.run.frame(instance.bindings).holds(instance.term):
                    continue
                shortfall += 1 + _distance(instance, frame)
            except NoValue:
                shortfall += 3
            failing.append(instance)
    if failing:
        raise unmet(point, point.random.choice(failing), shortfall)


def unmet(point: Point, instance: Instance, shortfall: float) -> Unmet:
    probe = point.changed({})
    with suppress(NoValue):
        probe.frame(FLOATS).run.frame(instance.bindings).value(instance.term)
    point.values.update(probe.values)
    failure = Unmet(shortfall)
    failure.suspects = list(probe.used)
    return failure


def _distance(instance: Instance, frame: Frame) -> float:
    """From 0 to 1."""
    if instance.term.op not in SIGNS:
        return 0
    gaps = map(rough, instance.gaps(frame))
    total = sum(abs(gap) for gap in gaps if FLOATS.sign(gap) not in SIGNS[instance.term.op])
    return 1 - 1 / (1 + total)
