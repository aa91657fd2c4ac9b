"""A density as a positive weight over its total, so that it has mass 1 whatever it depends on."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.reading.measures.spaces import Spaces
from derive.reading.measures.variables import Density, Slot, variable_of
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import label_of

# Densities of one name come from one joint weight, while it has no more variables than this.
MAX_JOINT = 3

# Sums a function of a variable's value over its space
Integrate = Callable[[Term, Callable[[Term], Term]], Term]
Pattern = tuple[frozenset[Term], frozenset[Term]]


def variables(slots: Sequence[Slot]) -> list[Term]:
    """`x'` is another value of x, and so is the x of `X = x`."""
    found = [variable_of(slot.variable or b.ZERO) for slot in slots]
    return [b.sym(v.name.but(primes=0), *v.args) if v.op == "sym" else b.ZERO for v in found]


def _pattern(density: Density) -> Pattern:
    return frozenset(variables(density.outcomes)), frozenset(variables(density.given))


class Densities:
    def __init__(self, spaces: Spaces, found: Sequence[Density], *, differentiated: bool) -> None:
        self.spaces = spaces
        self.joints: dict[Term, tuple[object, list[Term], list[Term]]] = {}
        families: dict[object, list[Density]] = {}
        for density in (one for one in found if one.is_lettered):
            families.setdefault(density.call.name.letter, []).append(density)
        # Some may be of one distribution, and have no joint weight.
        self.are_unrelated = {"p", "P"} <= families.keys()
        for letter, family in families.items():
            heads: dict[object, list[Density]] = {}
            for density in family:
                heads.setdefault((density.call.name.head, density.scripts), []).append(density)
            # `p(z)` is the prior of the model `p_θ(x, z)`, unless it has a rival or θ moves.
            patterns = [pattern for group in heads.values() for pattern in set(map(_pattern, group))]
            bare = [group for group in heads.values() if group[0].call.name.head == letter]
            if len(heads) == 2 and bare and len(set(patterns)) == len(patterns):
                self.are_unrelated |= differentiated
                heads = heads if differentiated else {letter: family}
            for head, group in heads.items():
                self._relate(head, group)

    def _relate(self, head: object, group: list[Density]) -> None:
        patterns = set(map(_pattern, group))
        if len(patterns) < 2:
            return
        listed = [variables((*one.outcomes, *one.given)) for one in group]
        everything = list(dict.fromkeys(variable for own in listed for variable in own))
        parameters = [v for v in everything if all(v in given for _, given in patterns)]
        joint = [variable for variable in everything if variable not in parameters]
        are_plain = all(len(set(own)) == len(own) and b.ZERO not in own for own in listed)
        if are_plain and len(joint) <= MAX_JOINT:
            self.joints.update({one.call: (head, joint, parameters) for one in group})
        else:
            self.are_unrelated = True

    def at(self, density: Density, values: list[Term], moved: list[Term], integrate: Integrate) -> Term:
        """`values` are those of its slots, and `moved` the other things that it depends on."""
        name, count = density.call.name, len(density.outcomes)
        own = variables((*density.outcomes, *density.given))
        if density.call in self.joints:
            head, joint, parameters = self.joints[density.call]
            known = dict(zip(own, values, strict=True))
            steps = [index for variable in (*joint, *parameters) for index in variable.args]
            key: object = head
            rest = [*(known[parameter] for parameter in parameters), *moved, *steps]
            top = {variable: known.get(variable) for variable in joint}
            slots, bottom = joint, [None if v in own[:count] else top[v] for v in joint]
            above, below = (
                self._total(key, slots, at, rest, integrate) for at in (list(top.values()), bottom)
            )
            return b.div(above, below)
        steps = [index for variable in own for index in variable.args] if density.is_lettered else []
        key = name.head, count, tuple(v.name if density.is_lettered else "" for v in own), len(moved)
        rest = [*values[count:], *moved, *steps]
        weight = self.spaces.positive(key, (), [*values[:count], *rest])
        slots = [label_of(slot.value or b.ZERO) for slot in density.outcomes]
        bound = {self.spaces.kind(b.sym(letter)) for letter in self.spaces.bound}
        if any(slot.op != "sym" for slot in slots) or bound.isdisjoint(map(self.spaces.kind, slots)):
            return weight  # nothing sums it, so its total does not matter
        return b.div(weight, self._total(key, slots, [None] * count, rest, integrate))

    def _total(
        self,
        key: object,
        slots: list[Term],
        values: list[Term | None],
        rest: list[Term],
        integrate: Integrate,
    ) -> Term:
        """The weight, summed over each slot that has no value."""
        if None not in values:
            return self.spaces.positive(key, (), [*filter(None, values), *rest])
        place = values.index(None)

        def at(value: Term) -> Term:
            return self._total(key, slots, [*values[:place], value, *values[place + 1 :]], rest, integrate)

        return integrate(slots[place], at)
