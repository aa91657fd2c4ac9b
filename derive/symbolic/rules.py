"""Equations as rewrites of sums: `Σ_k Q_ki Q_kj` becomes `δ_ij` wherever it occurs in a larger sum."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.symbolic.binders import Variables
from derive.symbolic.quotients import divide
from derive.symbolic.ring import Atom, Monomial, Number, Poly, size
from derive.symbolic.substitution import put

Binding = dict[Atom, Poly]


class Rule(NamedTuple):
    """Summed over `bound`, the pattern has the value, whatever the `general` indices are."""

    pattern: Monomial
    bound: Variables
    general: Variables
    value: Poly


def learn_sum(residual: Poly, general: Sequence[Atom], divisible: Callable[[Poly], bool]) -> bool:
    """Solve `residual = 0` for its longest sum, and keep that as a rule."""
    ring, candidates = residual.ring, []
    general = [variable for variable in general if variable in residual.free]
    for atom in residual.atoms():
        if atom.op == "sum" and len(atom.args[0].terms) == 1 and atom.free.issuperset(general):
            groups = residual.by_power(atom)
            if groups.keys() <= {0, 1} and len(groups[1].terms) == 1 and divisible(groups[1]):
                (pattern,) = atom.args[0].terms
                length = sum(size(exponent) for _, exponent in pattern), groups[1].constant is not None
                candidates.append((length, atom, pattern, groups))
    if not candidates:
        return False
    _, atom, pattern, groups = max(candidates, key=lambda candidate: candidate[:2])
    value = divide(-groups.get(0, ring.zero), groups[1])
    ring.case.rules.setdefault("sum", []).append(Rule(pattern, atom.bound, tuple(general), value))
    return True


def rewritten(part: Poly, variables: Variables) -> tuple[Poly, Variables] | None:
    """A monomial with one rule applied, and the variables that are still to be summed over."""
    ring, (monomial,) = part.ring, part.terms
    for rule in ring.case.rules.get("sum", ()):
        if len(rule.bound) > len(variables):
            continue
        for binding, rest in _matches(rule, rule.pattern, dict(monomial), {}):
            if len(binding) < len(rule.bound + rule.general):
                continue
            images = [binding[variable].atom for variable in rule.bound]
            gone = {
                image
                for image, v in zip(images, rule.bound, strict=True)
                if image in variables and image.args == v.args
            }
            general = {variable: binding[variable] for variable in rule.general}
            fixed = [atom.free.difference(rule.bound + rule.general) for atom, _ in rule.pattern]
            others = [
                *(atom.free for atom, e in rest.items() if e),
                *(value.free for value in general.values()),
                *fixed,
            ]
            if len(gone) == len(images) and all(map(gone.isdisjoint, others)):
                remaining = tuple([variable for variable in variables if variable not in gone])
                return ring.monomial(rest.items()) * put(rule.value, general), remaining
    return None


def _matches(
    rule: Rule, pattern: Monomial, powers: dict[Atom, Number], binding: Binding
) -> Iterator[tuple[Binding, dict[Atom, Number]]]:
    if not pattern:
        yield binding, powers
        return
    wanted, exponent = pattern[0]
    for atom, available in powers.items():
        if atom.op == wanted.op and available * exponent >= exponent * exponent:
            for extended in unified(rule, wanted, atom, binding):
                yield from _matches(rule, pattern[1:], powers | {atom: available - exponent}, extended)


def unified(rule: Rule, wanted: Atom, atom: Atom, binding: Binding) -> Iterator[Binding]:
    """The ways to choose the rule's indices so that one atom becomes the other."""
    variables = rule.bound + rule.general
    if wanted in variables:
        value = rule.value.ring.of(atom)
        if binding.get(wanted, value) == value:
            yield binding | {wanted: value}
        return
    if (wanted.op, wanted.name, len(wanted.args)) != (atom.op, atom.name, len(atom.args)) or atom.bound:
        return
    orders = [atom.args, (*atom.args[:-2], *atom.args[:-3:-1])] if atom.symmetry == 1 else [atom.args]
    for args in orders:
        extended = binding.copy()
        for slot, arg in zip(wanted.args, args, strict=True):
            if (variable := slot.atom) is not None and variable in variables:
                slot = extended.setdefault(variable, arg)
            elif not slot.free.isdisjoint(variables):
                break
            if slot != arg:
                break
        else:
            yield extended
