"""Small joint distributions that obey the stated laws, drawn from a seed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from itertools import compress, product
from math import prod
from random import Random

from derive.terms import build as b
from derive.terms.domains import REAL
from derive.terms.functions import sqrt
from derive.terms.probability import MASS, VALUE, Unmodelled, point_of
from derive.terms.probability_model import Independence, Model
from derive.terms.term import Term
from derive.terms.walk import subterms

Joint = dict[tuple[int, ...], Fraction]
# Alphabets have three letters while the table stays below the first size. Past the second it is refused.
ROOMY_CELLS, MAX_CELLS = 40, 600
# The width of a cell of a density. It is below 1, so that densities exceed 1 and entropies can be negative.
WIDTH = Fraction(1, 8)


class Style(Enum):
    PLAIN = auto()  # two values each and small weights, to be checked by hand
    ORDINARY = auto()
    SIGNED = auto()  # values of both signs
    SKEWED = auto()  # nearly all the mass on a few cells
    TIED = auto()  # each variable is nearly the sum of earlier ones: copies and exclusive or
    EVEN = auto()
    SMALL = auto()
    LARGE = auto()


@dataclass
class World:
    variables: tuple[Term, ...]
    supports: dict[Term, list[Term]]
    joints: dict[str, Joint]  # by measure
    widths: dict[Term, Fraction] = field(default_factory=dict)
    _marginals: dict[tuple[str, tuple[Term, ...]], Joint] = field(default_factory=dict)

    def marginal(self, measure: str, variables: tuple[Term, ...]) -> Joint:
        if (measure, variables) not in self._marginals:
            places = [self.variables.index(variable) for variable in variables]
            table: Joint = {}
            for cell, weight in self.joints[measure].items():
                key = tuple(cell[place] for place in places)
                table[key] = table[key] + weight if key in table else weight
            self._marginals[measure, variables] = table
        return self._marginals[measure, variables]

    def obeys(self, law: Independence) -> bool:
        given, count = self.marginal("p", law.given), len(law.given)
        parts = [self.marginal("p", law.given + group) for group in law.groups]
        for cell, weight in self.marginal("p", sum(law.groups, law.given)).items():
            rest, shares = iter(cell[count:]), Fraction(1)
            for group, part in zip(law.groups, parts, strict=True):
                shares *= part[(*cell[:count], *(next(rest) for _ in group))]
            if shares != weight * given[cell[:count]] ** (len(parts) - 1):
                return False
        return True


def literals(terms: Sequence[Term]) -> dict[Term, list[Fraction]]:
    """The numbers that each variable is said to equal."""
    found: dict[Term, set[Fraction]] = {}
    for part in subterms(*terms):
        for variable, value in point_of(part).items() if part.op == MASS else ():
            if value.op == "num":
                found.setdefault(variable, set()).add(value.number)
    return {variable: sorted(numbers) for variable, numbers in found.items()}


def measures(terms: Sequence[Term]) -> list[str]:
    return list(dict.fromkeys(["p", *(part.name for part in subterms(*terms) if part.op == MASS)]))


def worlds(terms: Sequence[Term], model: Model, styles: Sequence[Style]) -> Iterator[World]:
    named, names = literals(terms), measures(terms)
    shapes = {part.args[0]: part.args[1] for part in subterms(*terms) if part.op == VALUE and part.shape}
    values = [part for part in subterms(*terms) if part.op == VALUE and part.args[0] in shapes]
    if any(part.shape != shapes[part.args[0]].shape for part in values) or not shapes.keys().isdisjoint(
        named
    ):
        raise Unmodelled("a variable is used both as a number and as a vector")
    if any(term.shape and v not in shapes for v, term in (*model.means.items(), *model.variances.items())):
        raise Unmodelled("a number is said to have a vector as its mean")
    # A mean that the claim does not mention has a length of its own, and does not matter.
    unused = [v for v, mean in model.means.items() if mean.shape and mean not in subterms(*terms)]
    unsized = [v for v in unused if model.means[v].shape != shapes[v].shape]
    model = replace(model, means={v: mean for v, mean in model.means.items() if v not in unsized})
    seed = hash(tuple(term.digest for term in terms))
    parents = _parents(model)
    for turn, style in enumerate(styles):
        random = Random(seed + turn)
        numbers = _alphabets(model, named, style, random)
        sizes = {variable: len(values) for variable, values in numbers.items()}
        joints = {name: _joint(model, parents, sizes, style, random) for name in names}
        supports = {variable: list(map(b.num, values)) for variable, values in numbers.items()}
        dense = [v for v in model.variables if model.continuous and v not in model.events and v not in named]
        world = World(tuple(parents), supports, joints, dict.fromkeys(dense, WIDTH))
        intricate = len(model.independences) > 1 or model.exclusive or model.functions
        if intricate and not all(map(world.obeys, model.independences)):
            raise Unmodelled("no small distribution was found that meets all that is stated")
        for variable in model.variables:
            if variable in shapes:
                supports[variable] = _vectors(shapes[model.copies.get(variable, variable)], sizes[variable])
            supports[variable] = _standardised(world, variable, model)
        yield world


def _alphabets(
    model: Model, named: Mapping[Term, list[Fraction]], style: Style, random: Random
) -> dict[Term, list[Fraction]]:
    alphabets: dict[Term, list[Fraction]] = {}
    cells = 2 ** len(model.variables)
    for variable in random.sample(model.variables, len(model.variables)):
        domain = model.domains.get(variable, REAL)
        roomy = style not in (Style.PLAIN, Style.TIED) and cells * 3 // 2 <= ROOMY_CELLS
        wanted = (
            3 + (cells == 2 and random.random() < 0.5)
            if roomy and (not alphabets or random.random() < 0.7)
            else 2
        )
        cells = cells * wanted // 2
        values = list(named.get(variable, ()))
        spare = [number for number in _numbers(style, random) if number in domain and number not in values]
        values += spare[: max(wanted - len(values), 1)]
        if variable in model.events:
            values = [Fraction(0), Fraction(1)]
        alphabets[variable] = sorted(domain.values or values)
    alphabets = {variable: alphabets[model.copies.get(variable, variable)] for variable in model.variables}
    if not 0 < prod(map(len, alphabets.values())) <= MAX_CELLS:
        raise Unmodelled("the variables are too many for a table of their values")
    return alphabets


def _numbers(style: Style, random: Random) -> list[Fraction]:
    wholes = [1, 2, 3, 4] if style is Style.PLAIN else random.sample(range(1, 10), 9)
    if style is Style.PLAIN and random.random() < 0.5:
        wholes[1:] = [3, 2, 4]
    if style is Style.SIGNED:
        wholes = [number * (-1) ** place for place, number in enumerate(wholes, 1)]
    scale = {Style.SMALL: Fraction(1, 20), Style.LARGE: Fraction(25)}.get(style, Fraction(1))
    return list(dict.fromkeys([*(n * scale for n in wholes), *(Fraction(n, 11) for n in wholes)]))


def _parents(model: Model) -> dict[Term, list[Term]]:
    """Each variable depends on all before it, except those that a law parts it from."""
    laws = (*model.independences, *model.uncorrelated)
    early = [variable for law in laws for variable in law.given]
    early += [variable for law in laws for group in law.groups for variable in group]
    order = list(dict.fromkeys([*early, *model.variables]))
    apart = {
        (v, w) for law in laws for g in law.groups for h in law.groups if g is not h for v in g for w in h
    }
    return {v: [w for w in order[:place] if (v, w) not in apart] for place, v in enumerate(order)}


def _joint(
    model: Model, parents: dict[Term, list[Term]], sizes: Mapping[Term, int], style: Style, random: Random
) -> Joint:
    order = list(parents)
    cells = list(product(*(range(sizes[variable]) for variable in order)))
    if model.exclusive:
        cells = [cell for cell in cells if model.allows(list(compress(order, cell)))]
    for variable, sources in model.functions.items():
        place, others = order.index(variable), [order.index(source) for source in sources]
        cells = [cell for cell in cells if cell[place] == sum(cell[k] for k in others) % sizes[variable]]
    if style is Style.PLAIN and not (model.independences or model.uncorrelated):
        return _normalised({cell: Fraction(random.randint(1, 3)) for cell in cells})
    rows: dict[tuple[Term, tuple[int, ...]], list[int]] = {}
    places = {variable: [order.index(parent) for parent in parents[variable]] for variable in order}
    joint: Joint = {}
    for cell in cells:
        top = bottom = 1
        for variable, own in zip(order, cell, strict=True):
            key = (model.copies.get(variable, variable), tuple(cell[place] for place in places[variable]))
            if key not in rows:
                rows[key] = _weights(sizes[variable], key[1], style, random)
            top, bottom = top * rows[key][own], bottom * sum(rows[key])
        joint[cell] = Fraction(top, bottom)
    return _normalised(joint) if model.exclusive or model.functions else joint


def _weights(count: int, given: tuple[int, ...], style: Style, random: Random) -> list[int]:
    if style is Style.EVEN or (
        style is Style.TIED and not any(given[1:]) and len(given) < 2 and random.random() < 0.5
    ):
        return [1] * count
    if style is Style.TIED:
        return [99 if own == sum(given) % count else 1 for own in range(count)]
    if style is Style.SKEWED:
        return [random.choice((1, 1, 2, 30, 900)) for _ in range(count)]
    return random.sample(range(1, 5 if style is Style.PLAIN and count < 5 else 12 + count), count)


def _normalised(weights: Joint) -> Joint:
    whole = sum(weights.values())
    return {cell: weight / whole for cell, weight in weights.items()}


def _vectors(like: Term, count: int) -> list[Term]:
    """Values that the ordinary sampler draws, in whatever size it picks."""
    return [b.sym(f"{like.name}^{{[{k + 1}]}}", *like.args, shape=like.shape) for k in range(count)]


def _standardised(world: World, variable: Term, model: Model) -> list[Term]:
    """The values, moved and stretched to have the stated mean and variance."""
    values = world.supports[variable]
    mean, variance = model.means.get(variable), model.variances.get(variable)
    if mean is None and (variance is None or values[0].shape):
        return values
    pairs = [(weight, values[cell[0]]) for cell, weight in world.marginal("p", (variable,)).items()]
    if values[0].shape:
        middle = b.add(*(b.mul(b.num(weight), value) for weight, value in pairs))
        return [b.add(value, b.neg(middle), mean or b.ZERO) for value in values]
    centre = sum((weight * value.number for weight, value in pairs), Fraction(0))
    spread = sum((weight * (value.number - centre) ** 2 for weight, value in pairs), Fraction(0))
    stretch = [] if variance is None else [sqrt(b.div(variance, b.num(spread)))]
    return [b.add(mean or b.num(centre), b.mul(b.num(value.number - centre), *stretch)) for value in values]
