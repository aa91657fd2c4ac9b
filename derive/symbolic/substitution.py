"""Putting values for symbols and indices, at any depth. Each atom that changes is built anew."""

from __future__ import annotations

from collections.abc import Mapping

from derive.symbolic.quotients import UNITS, power
from derive.symbolic.ring import Atom, GiveUp, Number, Poly, Ring

Values = Mapping[Atom, Poly]


def put(poly: Poly, values: Values) -> Poly:
    if poly.free.isdisjoint(values):
        return poly
    ring, parts = poly.ring, []
    ring.spend(len(poly.terms))
    for monomial, scale in poly.terms.items():
        kept = tuple([factor for factor in monomial if factor[0].free.isdisjoint(values)])
        changed = [_put_in(ring, atom, e, values) for atom, e in monomial if not atom.free.isdisjoint(values)]
        parts.append(ring.product([Poly(ring, {kept: scale}), *changed] if kept or scale != 1 else changed))
    return parts[0] if len(parts) == 1 else ring.sum(parts)


def _put_in(ring: Ring, atom: Atom, exponent: Number, values: Values) -> Poly:
    if atom in values:
        return power(values[atom], int(exponent))
    relevant = {old: new for old, new in values.items() if old in atom.free}
    key = (atom, exponent, *relevant.items())
    known: Poly | None = ring.case.memo.get(key)
    if known is None:
        ring.spend(2)
        known = ring.case.memo[key] = _rebuilt(atom, exponent, relevant)
    return known


def _rebuilt(atom: Atom, exponent: Number, values: dict[Atom, Poly]) -> Poly:
    if atom.make is None:
        raise GiveUp
    if atom.bound:
        body, variables = opened(atom, values)
        return power(atom.make(body, variables), int(exponent))
    args = [put(arg, values) for arg in atom.args]
    if atom.op in UNITS:
        return atom.make(*args[:-1], args[-1] * exponent)
    return power(atom.make(*args), int(exponent))


def index(name: object, low: Poly, high: Poly, *, whole: bool = True) -> Atom:
    """A variable with a range. A whole one lies between its limits; an integral's may run backwards."""
    ring = low.ring
    return ring.atom(
        "index",
        (name, whole),
        (low, high),
        whole=whole,
        make=lambda *ends: ring.of(index(name, *ends, whole=whole)),
    )


def fresh_index(like: Atom, values: Values) -> Atom:
    low, high = (put(end, values) for end in like.args)
    return index(len(low.ring.known), low, high, whole=like.whole)


def opened(binder: Atom, values: Values, *, afresh: bool = False) -> tuple[Poly, tuple[Atom, ...]]:
    """The body of a binder with the values put in, and its variables, renamed where they would capture."""
    ring, values = binder.args[0].ring, dict(values)
    incoming = frozenset().union(*[value.free for value in values.values()])
    variables = []
    for variable in binder.bound:
        if afresh or variable in incoming or not variable.free.isdisjoint(values):
            renamed = fresh_index(variable, values)
            values[variable] = ring.of(renamed)
            variables.append(renamed)
        else:
            variables.append(variable)
    return put(binder.args[0], values), tuple(variables)
