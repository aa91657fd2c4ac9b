"""From a normal form back to a term."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count

from derive.symbolic.quotients import factored, meaning
from derive.symbolic.ring import Atom, GiveUp, Number, Poly, size, within
from derive.symbolic.signs import not_negative
from derive.terms import build as b
from derive.terms.term import Term

_FUNCTIONS = {
    "gamma": "gammafn",
    **{op: op for op in ("sin", "cos", "asin", "atan", "erf", "floor", "polygamma")},
}


def term_of(poly: Poly) -> Term:
    """As one fraction, with common factors outside."""
    scale, factors = factored(poly)
    return _product(poly, scale, factors, {})


def _sum(poly: Poly, bound: Mapping[Atom, Term]) -> Term:
    parts = sorted(poly.terms.items(), key=lambda item: (item[1] < 0, not item[0], item[0]))
    return b.add(*[_product(poly, scale, monomial, bound) for monomial, scale in parts])


def _product(
    like: Poly, scale: Number, factors: tuple[tuple[Atom, Number], ...], bound: Mapping[Atom, Term]
) -> Term:
    ring = like.ring
    sides: tuple[list[Term], list[Term]] = [], []
    for side, number in zip(sides, size(scale).as_integer_ratio(), strict=True):
        side += [b.num(number)] * (number != 1)
    exponent = ring.zero
    for atom, power in factors:
        if atom.op == "exp" and not atom.wrap:
            exponent += atom.args[0] * power
            continue
        if atom.op == "exp":
            base = _size(atom.args[0].atoms()[0].args[0], bound)
        elif atom.op == "base" and scale < 0 and power % 2 and min(atom.args[0].terms.values()) < 0:
            base, scale = _sum(-atom.args[0], bound), -scale
        else:
            base = _sum(meaning(ring, atom), bound) if atom.op == "base" else _atom(atom, bound)
        sides[power < 0].append(_raised(base, size(power)))
    top, bottom = sides
    top += [b.apply("exp", _sum(exponent, bound))] if exponent else []
    value = b.div(b.mul(*top), b.mul(*bottom)) if bottom else b.mul(*top)
    return b.neg(value) if scale < 0 else value


def _raised(base: Term, power: Number) -> Term:
    if power * 2 == 1:
        return b.apply("sqrt", base)
    top, bottom = map(b.num, power.as_integer_ratio())
    return base if power == 1 else b.power(base, top if bottom is b.ONE else b.div(top, bottom))


def _size(poly: Poly, bound: Mapping[Atom, Term]) -> Term:
    if not_negative(poly) or not_negative(-poly):
        return _sum(poly if not_negative(poly) else -poly, bound)
    return b.apply("abs", _sum(poly, bound))


def _atom(atom: Atom, bound: Mapping[Atom, Term]) -> Term:
    if atom in bound:
        return bound[atom]
    if atom.op == "sum":
        return _over(atom, bound)
    if atom.op == "ln":
        return b.apply("ln", _size(atom.args[0], bound))
    args = [_sum(arg, bound) for arg in atom.args]
    if atom.op in _FUNCTIONS or atom.op == "side":
        return b.apply(_FUNCTIONS.get(atom.op, "sign"), *args)
    if atom.op == "pi":
        return b.PI
    if atom.source is None:
        raise GiveUp
    indices = len(atom.source.args)
    symbol, position = atom.source.with_args(tuple(args[:indices])), iter(args[indices:])
    return (
        b.entry(symbol, *[n if n is b.ONE else next(position) for n in symbol.shape])
        if symbol.shape
        else symbol
    )


def _over(atom: Atom, bound: Mapping[Atom, Term]) -> Term:
    taken = {part.name for part in within(atom.args[0])} | {symbol.name for symbol in bound.values()}
    names = (name for primes in count() for letter in "ijkl" if (name := letter + "'" * primes) not in taken)
    inside = {**bound, **{variable: b.sym(next(names)) for variable in atom.bound}}
    body = _sum(atom.args[0], inside)
    for variable in reversed(atom.bound):
        body = b.over("sum", body, inside[variable], *[_sum(end, bound) for end in variable.args])
    return body
