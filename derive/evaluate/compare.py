"""Whether a claim holds at the points that its assumptions allow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from derive.evaluate.draws import EXTREME, Style
from derive.evaluate.failures import (
    Divergent,
    Imprecise,
    NoConvergence,
    NoValue,
    OverLimit,
    Touching,
    Unmet,
    Unsupported,
)
from derive.evaluate.outcomes import Agrees, Differs, Outcome, Undecided, Witness
from derive.evaluate.point import Point
from derive.evaluate.sampler import Sampler
from derive.evaluate.space import Space
from derive.evaluate.tables import table_names, tabled
from derive.evaluate.trial import trial
from derive.terms.build import sym
from derive.terms.claims import Claim
from derive.terms.domains import SIZE
from derive.terms.walk import free_names, substitute, subterms

__all__ = ["Agrees", "Differs", "Undecided", "compare", "compare_at"]

_MODERATE = (
    *(Style.POSITIVE, Style.ALTERNATING, Style.ORDINARY, Style.UNIT),
    *(Style.ABOVE_ONE, Style.NEGATIVE, Style.ORDINARY),
)
_FURTHER = (Style.SIMPLE, *EXTREME, Style.ORDINARY, Style.SIMPLE, Style.MIXED) * 3

# Matrices with more rows than this, such as a layer of 784 units, are first tried at small sizes.
LARGE_SIZE = 12
# The fewest points, in general position, on which a claim agrees.
QUICK_POINTS, THOROUGH_POINTS = 2, 7
# The most combinations of free indices and finite domains at one point.
QUICK_VARIANTS, THOROUGH_VARIANTS = 6, 64
# Moves in the search for a real point: the first search must succeed, and later ones are optional.
FIRST_SEARCH, LATER_SEARCH = 300, 40
# A stated domain is tried at plus and minus this, where most series and integrals that can diverge do.
PAST_CONVERGENCE = 4.3
# Subterms worked out, after which optional points are left out: about a twentieth of a second.
OPTIONAL_STEPS = 12_000
# And after which no point at all is tried.
MAX_STEPS = 500_000


def compare(claim: Claim, *, thorough: bool) -> Outcome:
    """A quick comparison backs a proof. A thorough one is evidence enough for an equation."""
    claim = tabled(claim, table_names(claim))
    space = Space((claim.left, claim.right), claim.assumptions)
    if space.is_closed:
        return compare_at(claim, Sampler(space).fresh(Style.SIMPLE, 0))
    if general := at_any_size(claim):
        outcome = _surveyed(general, Space((general.left, general.right), general.assumptions), thorough)
        if isinstance(outcome, Agrees):
            return outcome
    return _surveyed(claim, space, thorough)


def _surveyed(claim: Claim, space: Space, thorough: bool) -> Outcome:
    survey = _Survey(claim, Sampler(space), thorough)
    try:
        survey.cover()
    except _Refuted as refuted:
        return Differs(partial(_witness, claim, refuted.point, survey.sampler))
    return survey.outcome()


def at_any_size(claim: Claim) -> Claim | None:
    """The claim with each large literal size as a symbol that is at most that. It implies the claim."""
    sizes = [
        size for part in subterms(claim.left, claim.right) for size in part.shape if size.number > LARGE_SIZE
    ]
    if not sizes or claim.sign == "≠":
        return None
    symbols = {size: sym(f"size {size.number}") for size in sizes}
    conditions = tuple(substitute(term, symbols) for term in claim.assumptions.conditions)
    left, right = substitute(claim.left, symbols), substitute(claim.right, symbols)
    domains = {str(symbol.name): replace(SIZE, high=size.number) for size, symbol in symbols.items()}
    assumptions = replace(
        claim.assumptions, domains={**claim.assumptions.domains, **domains}, conditions=conditions
    )
    return Claim(left, claim.sign, right, assumptions)


def compare_at(claim: Claim, point: Point) -> Outcome:
    """At this point alone, whether or not it meets the conditions."""
    point = point.changed({})
    try:
        result = trial(claim, point, searching=point.space.is_closed)
    except NoValue as failure:
        return Undecided(failure.code, failure.message)
    if result.holds:
        return Agrees(1, exact=result.exact and not point.used and not point.functions)
    return Differs(partial(_witness, claim, point, None))


def _witness(claim: Claim, point: Point, sampler: Sampler | None) -> Witness:
    from derive.evaluate.shrinking import witness

    return witness(claim, point, sampler)


class _Refuted(Exception):
    def __init__(self, point: Point) -> None:
        self.point = point


class _Survey:
    def __init__(self, claim: Claim, sampler: Sampler, thorough: bool) -> None:
        self.claim, self.sampler, self.space, self.thorough = claim, sampler, sampler.space, thorough
        self.needed = THOROUGH_POINTS if thorough else QUICK_POINTS
        self.general: list[Point] = []
        self.failures: Counter[type[NoValue]] = Counter()
        self.points = 0
        # Authors may leave the range of convergence unsaid. One that they state must be right.
        names = free_names(claim.left) | free_names(claim.right)
        self.must_converge = self.space.is_estimated and names <= claim.assumptions.domains.keys()

    @property
    def steps(self) -> int:
        return self.space.work + self.sampler.steps

    def cover(self) -> None:
        for turn, style in enumerate(_MODERATE):
            if self.thorough or len(self.general) < self.needed:
                self.visit(
                    self.sampler.fresh(style, turn),
                    LATER_SEARCH * (self.thorough or bool(self.space.conditions)),
                )
        self.top_up()
        if self.must_converge and self.general:
            from derive.evaluate.probing import far_points

            for point in far_points(self.general[0], (PAST_CONVERGENCE,)):
                self.real_point(point, 0)
        if not self.thorough or not self.general:
            return
        from derive.evaluate.probing import probes

        self.explore(probes(self.claim, self.sampler, self.general[:]))
        allowance = self.steps + OPTIONAL_STEPS
        for turn, style in enumerate(_FURTHER, len(_MODERATE)):
            is_optional = turn > len(_MODERATE) + len(EXTREME)
            if self.steps > MAX_STEPS or (is_optional and self.steps > allowance):
                break
            if not (self.space.is_estimated and style in EXTREME[1:]):
                self.visit(self.sampler.fresh(style, turn), LATER_SEARCH * bool(self.space.conditions))

    def top_up(self) -> None:
        """Search harder, and then walk from the real points that are known."""
        for turn in range(4 * self.needed):
            if len(self.general) >= self.needed or (turn >= 3 and not self.general):
                return
            if self.general and turn % 2:
                point = self.sampler.random.choice(self.general)
                slots = [slot for slot in point.used if slot.name not in self.space.roles] or list(point.used)
                for _ in range(3 if slots else 0):
                    point.used.update(dict.fromkeys(slots))
                    point = self.sampler.moved(point, slots)[0]
            else:
                point = self.sampler.fresh(_MODERATE[turn % len(_MODERATE)], turn)
            self.visit(point.changed({}), FIRST_SEARCH)

    def explore(self, points: Iterable[Point]) -> None:
        allowance = self.steps + OPTIONAL_STEPS
        for point in points:
            self.judge(point)
            if self.steps > allowance:
                break

    def visit(self, point: Point, tries: int) -> None:
        if self.steps > MAX_STEPS or self.failures[OverLimit] > len(self.general) + 2:
            self.failures[OverLimit] += 1
            return
        found = self.real_point(point, tries)
        if found is None:
            return
        if found.style is not Style.SIMPLE and self.is_new(found):
            self.general.append(found)
        # Each point of a discounted series is costly, and has drawn its free indices anew.
        if (self.thorough or len(self.general) == 1) and not self.space.discounts:
            roomy = self.thorough and len(self.general) <= self.needed and self.steps < MAX_STEPS // 4
            for variant in self.sampler.variants(found, THOROUGH_VARIANTS if roomy else QUICK_VARIANTS):
                if self.steps < MAX_STEPS:
                    self.judge(variant)

    def real_point(self, point: Point, tries: int) -> Point | None:
        try:
            settled = self.sampler.settled(point)
        except NoValue as failure:
            self.failures[type(failure)] += 1
        else:
            if self.judge(settled):
                return settled
        if not tries:
            return None
        try:
            found = self.sampler.searched(point.changed({}), tries)
        except NoValue:
            return None
        return found if found.values != point.values and self.judge(found) else None

    def is_new(self, point: Point) -> bool:
        """A search may come back to the one point where the sides are real. That counts once."""
        if self.space.conditions or point.functions or not self.general:
            return True
        cells = [cell for cell in point.cells() if not self.has_few_values(cell[0].name)]
        dense = [cell for cell in cells if not self.space.domain(cell[0].name).whole]
        # Whole numbers come up again by chance, so they need only have been seen to vary.
        repeated = any if dense else all
        return not cells or not repeated(
            all(other.values.get(slot) == point.values[slot] for slot, _ in dense or cells)
            for other in self.general
        )

    def is_stuck(self) -> bool:
        """Whether the sides were real at one value only of some number, where they may agree by chance."""
        if not self.thorough or self.space.conditions or not self.failures[NoValue]:
            return False
        first, *others = self.general
        scalars = (slot for slot, _ in first.cells() if not self.has_few_values(slot.name))
        return any(all(other.values.get(slot) == first.values[slot] for other in others) for slot in scalars)

    def has_few_values(self, name: str) -> bool:
        domain = self.space.domain(name)
        is_bounded = domain.low is not None and domain.high is not None
        return bool(domain.values) or (is_bounded and (domain.whole or domain.low == domain.high))

    def judge(self, point: Point) -> bool:
        """Whether the claim has a truth value at the point."""
        try:
            result = trial(
                self.claim,
                point,
                searching=self.thorough and not self.points and not self.failures[OverLimit],
            )
        except NoValue as failure:
            self.failures[type(failure)] += 1
            return False
        self.points += 1
        if not result.holds:
            raise _Refuted(point)
        return True

    def outcome(self) -> Outcome:
        if self.failures[Touching]:
            return Undecided(Touching.code, Touching.message)
        if self.must_converge and self.failures[Divergent]:
            return Undecided(Divergent.code, Divergent.message)
        if len(self.general) >= self.needed and not self.is_stuck():
            return Agrees(self.points)
        if self.points and not self.failures.keys() - {NoValue, Unmet, Imprecise}:
            return Undecided("too-few-points", "both sides are real numbers at too few of the points tried")
        specific = [kind for kind in self.failures if kind.code != NoValue.code and kind is not Unmet]
        plain = Unmet if self.failures.keys() == {Unmet} else NoValue if not self.points else Unsupported
        cause = max(specific, key=self.failures.__getitem__, default=plain)
        cause = NoConvergence if cause is Divergent else cause
        return Undecided(cause.code, cause.message)
