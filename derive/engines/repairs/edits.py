"""The slips that authors make, as a table of small edits to what is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from derive.engines.repairs.sites import (
    QUANTITIES,
    RANGED,
    Material,
    Site,
    distinct,
    replaced_as_written,
    sites,
    unsigned,
)
from derive.terms.build import (
    ONE,
    TWO,
    E,
    add,
    apply,
    div,
    inverse,
    matmul,
    mul,
    neg,
    num,
    power,
    sizes,
    sub,
)
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import substitute

_HALF = div(ONE, TWO)
_CONFUSED = (
    ("sin", "cos", "tan"),
    ("sinh", "cosh", "tanh"),
    ("sin", "sinh"),
    ("cos", "cosh"),
    ("tan", "tanh"),
    ("tan", "cot"),
    ("sec", "csc", "cos"),
    ("asin", "acos", "atan"),
    ("exp", "ln"),
    ("sigmoid", "tanh"),
    ("floor", "ceil"),
    ("gammafn", "factorial"),
    ("erf", "erfc"),
    ("max", "min"),
    ("sum", "prod"),
    ("trace", "det"),
)


def _with(term: Term, place: int, new: Term) -> Term:
    return term.with_args((*term.args[:place], new, *term.args[place + 1 :]))


def _without(term: Term, place: int) -> tuple[Term, ...]:
    return term.args[:place] + term.args[place + 1 :]


def _plus(term: Term, extra: Term) -> Term:
    return add(*(term.args if term.op == "add" else (term,)), extra)


def _times(factor: Term, term: Term) -> Term:
    if term.op == "neg":
        return neg(_times(factor, term.args[0]))
    return factor if term is ONE else mul(factor, *(term.args if term.op == "mul" else (term,)))


def _off_by_one(term: Term) -> list[Term]:
    if term.op == "num":
        return [num(term.number + step, term.unit) for step in (1, -1)]
    if term.op == "add" and unsigned(term.args[-1]) is ONE:
        return [add(*term.args[:-1]), _with(term, len(term.args) - 1, flipped(term.args[-1]))]
    return [_plus(term, ONE), _plus(term, neg(ONE))]


def flipped(term: Term) -> Term:
    if term.op == "num" and term.number < 0:
        return num(-term.number, term.unit)
    if term.op in ("mul", "div", "matmul") and term.args[0].op == "neg":
        return _with(term, 0, term.args[0].args[0])
    return term.args[0] if term.op == "neg" else neg(term)


def _chained(*factors: Term) -> list[Term]:
    """Their product, if their sizes fit."""
    fits = factors and all(sizes(first)[1] is sizes(second)[0] for first, second in pairwise(factors))
    return [matmul(*factors)] if fits else []


# The edits


def _sign(site: Site, _: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg" and term.args[0].op != "neg":
        yield sub(term.args[1].args[0], term.args[0])
    if site.is_product or term.op == "neg":
        yield flipped(term)
    if term.op == "add" and len(term.args) > 2:
        yield add(*term.args[:2], *map(flipped, term.args[2:]))  # a minus that missed part of its bracket


def _sign_of_exponent(site: Site, _: Material) -> Iterator[Term]:
    term = unsigned(site.term)
    if term.op in ("exp", "pow") and site.under != "neg":
        moved = _with(term, len(term.args) - 1, flipped(term.args[-1]))
        yield moved if site.term.op == "neg" else neg(moved)


def _exponent(site: Site, _: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "pow":
        base, exponent = term.args
        yield base
        yield from (power(base, new) for new in _off_by_one(exponent) if new.op != "num" or new.number > 1)
    elif term.op not in ("num", "neg") and site.under != "pow":
        yield power(term, TWO)
    if term.op == "inverse":
        yield term.args[0]
    elif term.shape and term.shape[0] is term.shape[1] and site.under != "inverse":
        yield inverse(term)


def _factor_of_exponent(site: Site, _: Material) -> Iterator[Term]:
    """A factor that was moved out of an exponent, as it may be out of a logarithm."""
    term = site.term
    if term.op == "mul" and len(term.args) == 2 and not term.shape:
        for factor, raised in (term.args, term.args[::-1]):
            if raised.op in ("exp", "pow"):
                yield _with(raised, len(raised.args) - 1, _times(factor, raised.args[-1]))


def _index(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "diff":
        yield from (_with(term, 1, new) for new in _index(Site(term.args[1], site), material))
    holder = term.args[0] if term.op == "named" else term
    if holder.op not in ("sym", "entry"):
        return
    first = int(holder.op == "entry")
    if term.op == "named":
        yield from (q for q in material.quantities if q.op == "named" and q.args[0].name == holder.name)
    for place, index in enumerate(holder.args[first:], first):
        for new in distinct([*material.in_scope(site, material.indices), *_off_by_one(index)]):
            if term.op != "named":
                yield _with(term, place, new)
            elif index.op == "sym":
                yield substitute(term, {index: new})
    if term.op != "named" and len(term.args) == first + 2:
        yield term.with_args((*term.args[:first], *reversed(term.args[first:])))


def _copied_index(site: Site, material: Material) -> Iterator[Term]:
    """A term of a sum that was copied from its neighbour, and kept the neighbour's index throughout."""
    if site.under != "add":
        return
    symbols = [place.term for place in sites(site.term) if place.term.op == "sym"]
    for old in distinct(index for symbol in symbols for index in symbol.args) if symbols[1:] else ():
        for new in distinct([*material.in_scope(site, material.indices), *_off_by_one(old)]):
            moved = {
                s: s.with_args(tuple(new if index is old else index for index in s.args)) for s in symbols
            }
            yield replaced_as_written(site.term, moved)


def _limit(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op not in RANGED:
        return
    for place in (3, 2):
        yield from (_with(term, place, new) for new in _off_by_one(term.args[place]))
    yield from (_with(term, 3, count) for count in material.counts)
    ranges = [part.args[1:] for part in material.parts if part.op in RANGED]
    yield from (term.with_args((term.args[0], *other)) for other in distinct(ranges))


def _constant_factor(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "mul":
        yield from (mul(*_without(term, place), spelling=term.name) for place in range(len(term.args)))
    if term.op == "div":
        yield term.args[0]
    if site.is_product and term.op != "num":
        for count in distinct([TWO, *material.counts]):
            yield _times(count, term)
            yield _times(div(ONE, count), term)
    if not site.parent:
        yield from (flipped(_times(factor, term)) for factor in (TWO, _HALF))


def _transpose(site: Site, material: Material) -> Iterator[Term]:
    term, turned = site.term, material.transposed
    if term.shape and site.under not in ("transpose", "matmul"):
        yield turned(term)
    if term.op == "matmul":
        for place, factor in enumerate(term.args):
            yield from _chained(*term.args[:place], turned(factor), *term.args[place + 1 :])
        yield from _chained(*map(turned, term.args))
    if term.op == "mul" and term.args[0] is TWO and len(term.args) == 2:
        product = term.args[1].args if term.args[1].op == "matmul" else term.args[1:]
        for place, factor in enumerate(product):
            if factor.shape and factor.shape[0] is factor.shape[1]:
                both = sorted((factor, turned(factor)), key=lambda part: part.depth)
                yield matmul(*product[:place], add(*both), *product[place + 1 :])


def _order(site: Site, _: Material) -> Iterator[Term]:
    term = site.term
    args = term.args if term.op == "matmul" else (term,)
    for place in range(len(args) - 1):
        yield from _chained(*args[:place], args[place + 1], args[place], *args[place + 2 :])
    if len(args) > 2:
        yield from _chained(*reversed(args))


def _matrix_factor(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    args = term.args if term.op == "matmul" else (term,)
    if site.under == "matmul" or not args[0].shape:
        return
    for place in range(len(args)):
        yield from _chained(*args[:place], *args[place + 1 :])
    squares = [t for t in material.factors if t.shape and t.shape[0] is t.shape[1]]
    for square in squares:
        for place in range(len(args) + 1):
            yield from _chained(*args[:place], square, *args[place:])


def _ratio(site: Site, _: Material) -> Iterator[Term]:
    if site.term.op == "div" and site.term.name != "%":
        top, bottom = site.term.args
        yield bottom if top is ONE else site.term.with_args((bottom, top))


def _symbol(site: Site, material: Material) -> Iterator[Term]:
    if site.term.op in QUANTITIES:
        usable = material.in_scope(site, material.quantities)
        yield from (new for new in usable if site.parent or new is not material.other)


def _number(site: Site, _: Material) -> Iterator[Term]:
    if site.term.op == "num" and not site.term.unit and site.parent:
        yield from (new for new in _off_by_one(site.term) if new.number)


def _operator(site: Site, _: Material) -> Iterator[Term]:
    term, args = site.term, site.term.args
    if term.op == "add":
        for place in range(len(args) - 1):
            yield add(*args[:place], mul(args[place], unsigned(args[place + 1])), *args[place + 2 :])
    elif term.op == "mul":
        for join in (add, sub, div):
            yield join(mul(*args[:-1]), args[-1])
    elif term.op == "div":
        yield from (join(*args) for join in (mul, sub))


def _function(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op in FUNCTIONS or term.op in ("log", "diff", *RANGED):
        yield term.args[0]
    for group in _CONFUSED:
        if term.op in group:
            yield from (Term(op, term.args, shape=term.shape) for op in group)
    if term.op not in ("num", "neg"):
        used = {"ln" if part.op == "log" else part.op for part in material.parts}
        used |= {"exp"} if E in material.parts else set()
        yield from (apply(op, term) for op in ("ln", "exp", "sqrt", "sigmoid") if op in used)
        if "sqrt" in used:
            yield apply("abs", term)


def _term(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "add":
        yield from (add(*_without(term, place)) for place in range(len(term.args)))
    if term.op == "add" or not site.parent:
        for extra in distinct([ONE, _HALF, *material.in_scope(site, material.summands)]):
            yield _plus(term, extra)
            yield _plus(term, neg(extra))
    elif (
        site.under in ("div", "ln", "log", "mul", "binomial", "factorial", "gammafn")
        and term.op in QUANTITIES
    ):
        yield from (*_off_by_one(term), sub(ONE, term))


def _any_factor(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if site.under in RANGED or (site.is_product and site.under in ("", "add", "exp", "pow")):
        for factor in material.in_scope(site, material.factors):
            if not factor.shape or factor.shape == term.shape:
                yield _times(factor, term)
            if not factor.shape:
                yield div(term, factor)


Edit = Callable[[Site, Material], Iterable[Term]]

# Likeliest first, by how often real authors make each slip and how few edits it takes to try.
EDITS: tuple[tuple[str, Edit], ...] = (
    ("sign", _sign),
    ("sign", _sign_of_exponent),
    ("index", _index),
    ("index", _copied_index),
    ("limit", _limit),
    ("transpose", _transpose),
    ("order", _order),
    ("number", _number),
    ("exponent", _exponent),
    ("exponent", _factor_of_exponent),
    ("ratio", _ratio),
    ("factor", _constant_factor),
    ("factor", _matrix_factor),
    ("symbol", _symbol),
    ("operator", _operator),
    ("function", _function),
    ("term", _term),
    ("factor", _any_factor),
)
