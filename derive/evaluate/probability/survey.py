"""Whether a claim holds in many small distributions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import lcm

from derive.evaluate.compare import compare
from derive.evaluate.outcomes import Agrees, Differs, Undecided
from derive.evaluate.probability.grounding import Grounding, Places
from derive.evaluate.probability.worlds import Style, World, worlds
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.printer import latex
from derive.terms.probability import free_values, mass, total, value
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import substitute
from derive.terms.work import spend

QUICK = (Style.ORDINARY,)
POSITIVE = (Style.PLAIN, Style.PLAIN, Style.ORDINARY, Style.SKEWED, Style.SMALL, Style.LARGE)
FOR_EQUATIONS = (*POSITIVE, Style.SIGNED, Style.SIGNED)
FOR_INEQUALITIES = (*FOR_EQUATIONS, Style.EVEN, *(Style.TIED, Style.SKEWED, Style.SKEWED, Style.SIGNED) * 6)
# Choices of the free values in each distribution.
MAX_CHOICES = 3
# The work of writing a claim out for one distribution, beside that of evaluating it.
GROUNDING_STEPS = 60


@dataclass(frozen=True)
class Counterexample:
    world: World
    places: Places
    claim: Claim  # in that distribution
    outcome: Differs

    def shown(self, model: Model) -> dict[str, str]:
        """The tables, the free values and the constants, as a reader would write them."""
        world, found = self.world, {}
        names = [latex(model.symbols[variable]) for variable in world.variables]
        for variable, name in zip(world.variables, names, strict=True):
            if variable not in model.events:
                found[f"values of {name}"] = f"({', '.join(map(_shown_value, world.supports[variable]))})"
        for measure, joint in world.joints.items():
            common = lcm(*(weight.denominator for weight in joint.values()))
            cells = product(*(range(len(world.supports[variable])) for variable in world.variables))
            weights = ", ".join(str(joint.get(cell, Fraction(0)) * common) for cell in cells)
            found[f"{measure}({', '.join(names)})"] = f"({weights})/{common}"
        if world.widths:
            found["width of each cell"] = str(next(iter(world.widths.values())))
        for free, place in self.places.items():
            found[latex(free.args[1])] = _shown_value(world.supports[free.args[0]][place])
        return found | self.outcome.point


def _shown_value(term: Term) -> str:
    return str(term.number) if term.op == "num" else latex(term)


def grounded(claim: Claim, model: Model, styles: Sequence[Style]) -> Iterator[tuple[World, Places, Claim]]:
    sides = (claim.left, claim.right)
    free = list(dict.fromkeys(found for side in sides for found in free_values(side)))
    for turn, world in enumerate(worlds(sides, model, styles)):
        grounding = Grounding(world)
        stated = {
            symbol: grounding.term(_covariance(variable, model.symbols[variable]), {})
            for variable, symbol in model.variances.items()
            if symbol.op == "sym" and symbol.shape and model.symbols[variable].shape
        }
        for choice in range(MAX_CHOICES if free and len(styles) > 1 else 1):
            places = {
                found: (turn + choice + k * (1 + choice)) % len(world.supports[found.args[0]])
                for k, found in enumerate(free)
            }
            spend(GROUNDING_STEPS)
            left, right = (substitute(grounding.term(side, places), stated) for side in sides)
            yield world, places, replace(claim, left=left, right=right)


def _covariance(variable: Term, symbol: Term) -> Term:
    """A stated covariance matrix takes its value from the distribution, which is easier than the reverse."""
    own = value(variable, symbol)
    weight = mass("p", {variable: own})
    gap = b.sub(own, total(b.mul(weight, own), [own]))
    return total(b.mul(weight, b.matmul(gap, b.transpose(gap))), [own])


def survey(claim: Claim, model: Model, styles: Sequence[Style]) -> Agrees | Undecided | Counterexample:
    count, undecided = 0, None
    for turn, (world, places, plain) in enumerate(grounded(claim, model, styles)):
        outcome = compare(plain, thorough=len(styles) > 1 and turn in (2, 6) and not model.variances)
        if isinstance(outcome, Differs):
            return Counterexample(world, places, plain, outcome)
        if isinstance(outcome, Agrees):
            count += 1
        else:
            undecided = outcome
    return undecided if undecided and count < (len(styles) + 2) // 3 else Agrees(count)
