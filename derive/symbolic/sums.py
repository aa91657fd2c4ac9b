"""The index normal form: a sum becomes a polynomial in atoms, each one connected sum of one monomial."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from derive.symbolic.binders import Variables, bind, bind_linear, count, endless, never_empty
from derive.symbolic.closed_forms import MAX_SPLIT, closed_form
from derive.symbolic.exponentials import exp, ln_of, phase, vanishes_somewhere, whole_phase
from derive.symbolic.quotients import UNITS, Product, factored, reduced
from derive.symbolic.ring import Atom, GiveUp, Monomial, Number, Poly, Undefined, within
from derive.symbolic.rules import rewritten
from derive.symbolic.signs import not_negative
from derive.symbolic.spans import ABOVE, NIL
from derive.symbolic.steps import holds, side_of
from derive.symbolic.substitution import index, opened, put

# Sums of this many terms are written out: a few at first, and more once the limits are being aligned.
MAX_WRITTEN_OUT = {False: 4, True: 200}


def positions(low: Poly, high: Poly) -> list[Poly] | None:
    """Every value in a range, if there are few."""
    length = (high - low + 1).integer
    if length is None or length > MAX_WRITTEN_OUT[low.ring.effort.aligned]:
        return None
    return [low + k for k in range(length)]


def split(monomial: Monomial, variables: Variables) -> tuple[Monomial, Monomial]:
    """The factors that do not depend on the variables, and those that do."""
    inside = tuple([factor for factor in monomial if not factor[0].free.isdisjoint(variables)])
    return tuple([factor for factor in monomial if factor not in inside]), inside


def summed(body: Poly, variables: Variables) -> Poly:
    """The sum over variables whose ranges do not depend on each other."""
    ring = body.ring
    if not variables or not body:
        return body
    for variable in variables:
        if (values := positions(*variable.args)) is not None:
            return summed(ring.sum([put(body, {variable: v}) for v in values]), _without(variables, variable))
    parts = []
    kept: dict[Monomial, dict[Monomial, Number]] = {}
    for monomial, scale in reduced(body).terms.items():
        outside, inside = split(monomial, variables)
        if ring.effort.nested and inside and all(atom.op != "nil" for atom, _ in inside):
            kept.setdefault(outside, {})[inside] = scale
        else:
            parts.append(Poly(ring, {outside: scale}) * _sum_of_monomial(Poly(ring, {inside: 1}), variables))
    for outside, terms in kept.items():
        parts.append(Poly(ring, {outside: 1}) * bind_linear("sum", Poly(ring, terms), variables, summed))
    return ring.sum(parts)


def _without(variables: Variables, *gone: Atom) -> Variables:
    return tuple([variable for variable in variables if variable not in gone])


def _sum_of_monomial(part: Poly, variables: Variables) -> Poly:
    part.ring.spend(1)
    for step in _STEPS:
        # A step may reach a point outside the range, where the monomial need not be defined.
        with suppress(Undefined):
            if (result := step(part, variables)) is not None:
                return result
    return bind_linear("sum", part, variables, summed)


def _unused(part: Poly, variables: Variables) -> Poly | None:
    unused = [variable for variable in variables if variable not in part.free]
    if not unused:
        return None
    if any(map(endless, unused)):
        raise GiveUp
    return part.ring.product(map(count, unused)) * summed(part, _without(variables, *unused))


def _contracted(part: Poly, variables: Variables) -> Poly | None:
    """A delta picks one term, if that is in the range."""
    for atom in part.atoms():
        for variable in reversed(variables) if atom.op == "nil" else ():
            line = atom.args[0].polynomial_in(variable, 1)
            if line and line[1].constant in (1, -1) and line[0].whole and 1 in part.by_power(atom):
                value, (low, high) = line[0] * -line[1].offset, variable.args
                body = put(part.by_power(atom)[1], {variable: value})
                if not (other := value.atom) or other.op != "index" or other.args != variable.args:
                    body *= holds(value - low, NIL | ABOVE)
                    body *= 1 if endless(variable) else holds(high - value, NIL | ABOVE)
                return summed(body, _without(variables, variable))
    return None


def _flattened(part: Poly, variables: Variables) -> Poly | None:
    if part.ring.effort.nested or any(map(endless, variables)):
        return None
    (monomial,) = part.terms
    for atom, exponent in monomial:
        if atom.op == "sum" and exponent > 0:
            if any(endless(inner) or not inner.free.isdisjoint(variables) for inner in atom.bound):
                continue
            body, more = opened(atom, {}, afresh=True)
            rest = part.ring.monomial([(a, e - (a == atom)) for a, e in monomial])
            return summed(rest * body, variables + more)
    return None


def _separated(part: Poly, variables: Variables) -> Poly | None:
    """Factors that share no variable are summed apart."""
    if len(variables) == 1:
        return None
    (monomial,) = part.terms
    linked, size = variables[:1], 0
    while size < len(linked):
        size, (rest, factors) = len(linked), split(monomial, linked)
        linked = tuple([v for v in variables if any(v in atom.free for atom, _ in factors)])
    if size == len(variables):
        return None
    first, second = Poly(part.ring, {factors: 1}), Poly(part.ring, {rest: 1})
    return summed(first, linked) * summed(second, _without(variables, *linked))


def _by_rule(part: Poly, variables: Variables) -> Poly | None:
    found = rewritten(part, variables)
    return None if found is None else summed(*found)


def _cancelled(part: Poly, variables: Variables) -> Poly | None:
    """Sum over one variable first, if that gives a sum that the monomial is divided by."""
    ring, (monomial,) = part.ring, part.terms
    divisors = [atom for atom, exponent in monomial if exponent < 0 and atom.op == "sum"]
    for variable in variables if divisors and len(variables) > 1 else ():
        rest, factors = split(monomial, (variable,))
        inner = bind_linear("sum", Poly(ring, {factors: 1}), (variable,), summed)
        if inner.atom in divisors:
            return summed(inner * Poly(ring, {rest: 1}), _without(variables, variable))
    return None


def _in_closed_form(part: Poly, variables: Variables) -> Poly | None:
    return closed_form(part, variables[0]) if len(variables) == 1 else None


def _aligned(part: Poly, variables: Variables) -> Poly | None:
    """Shift an index until it stands bare, then split terms off until it runs from 1 to a bare limit."""
    for variable in variables if part.ring.effort.aligned else ():
        body = _shifted(part, variable) or _trimmed(part, variable)
        if body is not None:
            return summed(body[0], (*_without(variables, variable), body[1])) + summed(
                body[2], _without(variables, variable)
            )
    return None


# The body under a new variable, that variable, and the terms that were split off.
Moved = tuple[Poly, Atom, Poly]


def _shifted(part: Poly, variable: Atom) -> Moved | None:
    ring, position = part.ring, part.ring.of(variable)
    (monomial,) = part.terms
    if endless(variable) and not all(e < 0 and (a == variable or a.op == "base") for a, e in monomial):
        return None  # parts of a series may be shifted apart only if they tend to 0
    atoms = [atom for atom in within(part) if variable in atom.free]
    anchors = [atom for atom in atoms if atom.op in ("symbol", "call")]
    if not anchors and all(atom.op != "gamma" for atom in atoms):  # shifting a gamma makes new denominators
        anchors = [atom for atom in atoms if atom.op not in UNITS]
    args = [arg for atom in anchors for arg in atom.args]
    args += [position for atom, e in monomial if atom == variable and e < 0 and atom in anchors]
    if not (
        shift := min([offset for arg in args if (offset := (arg - position).integer) is not None], default=0)
    ):
        return None
    low, high = variable.args
    moved = index(len(ring.known), low + shift, high if endless(variable) else high + shift)
    return put(part, {variable: ring.of(moved) - shift}), moved, ring.zero


def _trimmed(part: Poly, variable: Atom) -> Moved | None:
    ring, (low, high) = part.ring, variable.args
    up, down = int(1 - low.offset), 0 if high.constant is not None else int(high.offset)
    if not (up or down) or max(abs(up), abs(down)) > MAX_SPLIT:
        return None
    if not (not_negative(high - low + 1) and not_negative(high - down - low - up + 1)):
        return None
    ends = [(low + k, 1) for k in range(up)] + [(low - k - 1, -1) for k in range(-up)]
    ends += [(high - k, 1) for k in range(down)] + [(high + k + 1, -1) for k in range(-down)]
    moved = index(len(ring.known), low + up, high - down)
    extra = ring.sum([put(part, {variable: end}) * direction for end, direction in ends])
    return put(part, {variable: ring.of(moved)}), moved, extra


_STEPS: tuple[Callable[[Poly, Variables], Poly | None], ...] = (
    _unused,
    _contracted,
    _flattened,
    _separated,
    _by_rule,
    _cancelled,
    _in_closed_form,
    _aligned,
)


def multiplied_over(body: Product, variable: Atom) -> Poly:
    """A product: the exponential of a sum of logarithms, with its sign."""
    ring = variable.args[0].ring
    if not body.scale or endless(variable):
        raise GiveUp
    if not never_empty(variable) and vanishes_somewhere(ring, body):
        raise GiveUp  # an empty product is 1 even where its factor has no logarithm
    result = exp(summed(ln_of(ring, body), (variable,)))
    ((units, scale),) = side_of(ring, body).terms.items()
    outside, inside = split(units, (variable,))
    result *= whole_phase(Poly(ring, {outside: scale}), count(variable))
    for atom, exponent in inside:
        if atom.op == "phase" and variable not in atom.args[0].free:
            result *= phase(atom.args[0], summed(atom.args[1] * exponent, (variable,)))
        else:
            result *= bind("prod", ring.monomial([(atom, exponent)]), (variable,), _product_again)
    return result


def _product_again(body: Poly, variables: Variables) -> Poly:
    return multiplied_over(factored(body), variables[0])
