"""Atoms that bind indices. The indices get canonical names, so that equal sums are the same atom."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, groupby, islice, permutations, product

from derive.symbolic.ring import Atom, Poly, Ring, ratio
from derive.symbolic.signs import not_negative, positive, signs, span
from derive.symbolic.spans import ABOVE, BELOW, EVERYTHING, Span
from derive.symbolic.steps import larger
from derive.symbolic.substitution import index, put

Variables = tuple[Atom, ...]
Make = Callable[[Poly, Variables], Poly]

# Namings tried among indices that look alike. Stopping early can only miss a proof.
MAX_NAMINGS = 120


def infinity(ring: Ring) -> Poly:
    return ring.opaque("infinity", "", whole=True, span=lambda: Span(2**64))


def endless(variable: Atom) -> bool:
    return any(atom.op == "infinity" for end in variable.args for atom in end.atoms())


def count(variable: Atom) -> Poly:
    low, high = variable.args
    return larger(high - low + 1, low.ring.zero)


def never_empty(variable: Atom) -> bool:
    low, high = variable.args
    return not_negative(high - low) if variable.whole else positive(high - low)


def renamed(body: Poly, variables: Sequence[Atom]) -> tuple[Poly, Variables]:
    """The body under the canonical names of its variables, in the order given."""
    level = max([atom.height for atom in body.atoms()], default=0)
    others = body.free.difference(variables)
    while True:
        names = tuple([index((level, k), *v.args, whole=v.whole) for k, v in enumerate(variables)])
        if others.isdisjoint(names):
            break
        level += 1
    changes = {old: body.ring.of(new) for old, new in zip(variables, names, strict=True) if old != new}
    return put(body, changes), names


def bind(op: str, body: Poly, variables: Sequence[Atom], make: Make) -> Poly:
    """An atom of which nothing more is known."""
    body, names = renamed(body, variables)
    ends = [end for name in names for end in name.args]
    return body.ring.of(body.ring.atom(op, names, (body, *ends), bound=names, make=make))


def bind_linear(op: str, body: Poly, variables: Variables, make: Make) -> Poly:
    """A sum or an integral. Its variables may be swapped, and a constant factor stands outside."""
    ring = body.ring
    found: dict[Poly, tuple[Poly, Variables]] = {}
    for order in _orders(body, variables):
        named, names = renamed(body, order)
        if not named:
            return named
        scale = named.terms[ring.leading(named)]
        if found.setdefault(named * ratio(1, scale), (ring.number(scale), names))[0].offset != scale:
            return ring.zero  # swapping the variables changes its sign
    best = min(found, key=lambda poly: sorted(poly.terms))
    factor, names = found[best]
    return factor * ring.of(
        ring.atom(op, names, (best,), bound=names, make=make, span=lambda: _span(best, names))
    )


def _orders(body: Poly, variables: Variables) -> list[Variables]:
    if len(variables) == 1:
        return [variables]
    looks = {
        variable: (body.ring.outline(body, variable), *map(hash, variable.args)) for variable in variables
    }
    groups = [
        list(group) for _, group in groupby(sorted(variables, key=looks.__getitem__), looks.__getitem__)
    ]
    namings = product(*[list(islice(permutations(group), MAX_NAMINGS)) for group in groups])
    return [tuple(chain(*naming)) for naming in islice(namings, MAX_NAMINGS)]


def _span(body: Poly, variables: Variables) -> Span:
    possible, filled = signs(body), all(map(never_empty, variables))
    if possible & BELOW and possible & ABOVE:
        return EVERYTHING
    if not all(variable.whole or not_negative(variable.args[1] - variable.args[0]) for variable in variables):
        return EVERYTHING
    size = Span(0, low_open=filled and possible in (ABOVE, BELOW))
    if filled and all(variable.whole for variable in variables):
        least = span(body).size()
        size = size.meet(Span(least.low, low_open=least.low_open))
    return size.times(Span(-1, -1)) if possible & BELOW else size
