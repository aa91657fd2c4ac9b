"""The slips that authors make, as a table of small edits to what is written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

from derive.engines.repairs.sites import (
    MAX_POOL,
    QUANTITIES,
    RANGED,
    Material,
    Site,
    distinct,
    replaced_as_written,
    sites,
    unsigned,
    with_arg,
    written_parts,
)
from derive.terms.build import (
    ONE,
    TWO,
    E,
    add,
    apply,
    call,
    diff,
    div,
    inverse,
    matmul,
    mul,
    named,
    neg,
    num,
    power,
    sizes,
    sub,
)
from derive.terms.functions import FUNCTIONS
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import label_of, substitute

_HALF = div(ONE, TWO)
# Past these, a wrong digit is found by fitting the number.
MAX_DIGITS = 4
# About the most factors or summands that an author puts in one bracket.
MAX_RUN = 3
_HOLD_PRODUCTS = ("", "add", "exp", "pow", "call", "integral", "ln", "log", "sqrt")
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
        return [add(*term.args[:-1]), with_arg(term, len(term.args) - 1, flipped(term.args[-1]))]
    return [_plus(term, ONE), _plus(term, neg(ONE))]


def flipped(term: Term) -> Term:
    if term.op == "num" and term.number < 0:
        return num(-term.number, term.unit)
    if term.op in ("mul", "div", "matmul") and term.args[0].op == "neg":
        return with_arg(term, 0, term.args[0].args[0])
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
    if term.op == "add":  # a minus that missed part of its bracket
        for place in range(1, len(term.args) - 1):
            yield add(*term.args[:place], *map(flipped, term.args[place:]))


def _sign_of_exponent(site: Site, _: Material) -> Iterator[Term]:
    term = unsigned(site.term)
    if term.op in ("exp", "pow") and site.under != "neg":
        moved = with_arg(term, len(term.args) - 1, flipped(term.args[-1]))
        yield moved if site.term.op == "neg" else neg(moved)


def _exponent(site: Site, _: Material) -> Iterator[Term]:
    term = site.term
    label = label_of(term)
    if term.op == "pow":
        base, exponent = term.args
        yield base
        yield from (power(base, new) for new in _off_by_one(exponent) if new.op != "num" or new.number > 1)
    elif label.op == "pow":
        yield named(label.args[0], apply("sqrt", term.args[1]))  # a squared norm
    elif term.op != "neg" and term is not ONE and (site.under != "pow" or site.place == 1):
        yield power(term, TWO)
        yield from [apply("sqrt", term)] * (not term.shape)
    if term.op == "inverse" or label.op == "matpow":
        yield label.args[0]
    if term.shape and term.shape[0] is term.shape[1] and term.op != "inverse" and site.under != "inverse":
        yield inverse(label.args[0] if label.op == "matpow" else term)
        yield matmul(term, term)


def _inverse_of_factors(site: Site, _: Material) -> Iterator[Term]:
    args = site.term.args if site.term.op == "matmul" else ()
    for first, last in combinations(range(len(args)), 2):
        run = matmul(*args[first : last + 1])
        if run.shape and run.shape[0] is run.shape[1] and last - first < MAX_RUN:
            yield matmul(*args[:first], inverse(run), *args[last + 1 :])


def _factor_of_exponent(site: Site, _: Material) -> Iterator[Term]:
    """A factor that was moved out of an exponent, as it may be out of a logarithm."""
    term = site.term
    if term.op == "mul" and len(term.args) == 2 and not term.shape:
        for factor, raised in (term.args, term.args[::-1]):
            if raised.op in ("exp", "pow"):
                yield with_arg(raised, len(raised.args) - 1, _times(factor, raised.args[-1]))


def _index(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "diff":
        yield from (with_arg(term, 1, new) for new in _index(Site(term.args[1], site), material))
    if term.op in RANGED and any(map(operator_of, written_parts(term))):  # a sum over the wrong variable
        variables = [part for part in written_parts(term.args[0]) if part.op == "sym" and not part.shape]
        yield from (with_arg(term, 1, new) for new in distinct(variables))
    holder = label_of(term)
    if holder.op not in ("sym", "entry"):
        return
    first = int(holder.op == "entry")
    if term.op == "named":
        yield from (q for q in material.quantities if q.op == "named" and q.args[0].name == holder.name)
    for place, index in enumerate(holder.args[first:], first):
        for new in distinct([*material.in_scope(site, material.indices), *_off_by_one(index)]):
            if term.op != "named":
                yield with_arg(term, place, new)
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
    if term.op == "integral":
        yield term.with_args((*term.args[:2], term.args[3], term.args[2]))
    if term.op not in RANGED:
        return
    for place in (3, 2):
        yield from (with_arg(term, place, new) for new in _off_by_one(term.args[place]))
    yield from (with_arg(term, 3, count) for count in material.counts)
    ranges = [part.args[1:] for part in material.parts if part.op in RANGED]
    yield from (term.with_args((term.args[0], *other)) for other in distinct(ranges))


def _stray_factor(site: Site, _: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "mul":
        yield from (mul(*_without(term, place), spelling=term.name) for place in range(len(term.args)))
    if term.op == "matmul":
        for place in range(len(term.args)):
            yield from _chained(*_without(term, place))
    if term.op == "div":
        yield term.args[0]
        yield div(ONE, term.args[1], term.name)


def _constant_factor(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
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
    if term.op in ("call", "pow", "binomial"):
        for first, second in combinations(range(len(term.args)), 2):
            if term.args[first].shape == term.args[second].shape:
                yield with_arg(with_arg(term, first, term.args[second]), second, term.args[first])
    if term.op == "diff" and term.args[0].op in ("sym", "named"):
        yield diff(term.args[1], term.args[0], term.name)


def _matrix_factor(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    args = term.args if term.op == "matmul" else (term,)
    if site.under == "matmul" or not args[0].shape:
        return
    squares = [t for t in material.factors if t.shape and t.shape[0] is t.shape[1]]
    for square in squares:
        for place in range(len(args) + 1):
            yield from _chained(*args[:place], square, *args[place:])


def _ratio(site: Site, _: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "div" and term.name != "%":
        top, bottom = term.args
        yield bottom if top is ONE else term.with_args((bottom, top))
    elif not term.shape and term.op not in ("num", "neg") and site.under not in ("pow", "div"):
        yield power(term, neg(ONE))


def _symbol(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op in QUANTITIES:
        usable = material.in_scope(site, material.quantities)
        # Nobody means H(X, X).
        beside = site.parent.term.args if site.parent and operator_of(site.parent.term) else ()
        yield from (new for new in usable if new not in beside and (site.parent or new is not material.other))
    if term.op == "diff":
        symbols = [new for new in material.quantities if label_of(new).op == "sym"]
        yield from (with_arg(term, 1, new) for new in symbols if new.shape == term.args[1].shape)
    if term.op == "call":
        calls = [new for new in material.parts if new.op == "call" and len(new.args) == len(term.args)]
        yield from distinct(new.with_args(term.args) for new in calls if not new.shape)


def _variables(site: Site, material: Material, *, joint: bool = False) -> Iterator[Term]:
    """A probability or an entropy with a condition more or less, or else with a `joint` variable less."""
    found = operator_of(site.term)
    if not found or "#" in found.sub or found.kind not in ("mass", "entropy", "information"):
        return
    head, args, slots = site.term.name.head, site.term.args, found.slots
    if not re.fullmatch(r"#([,;|]#)*", slots):
        return
    for place in range(1, len(args)):
        kept = slots[: 2 * place - 1] + slots[2 * place + 1 :]
        if joint != ("|" in slots[: 2 * place]):
            yield call(f"{head}({kept})", *_without(site.term, place))
    others = [arg for part in material.parts if operator_of(part) for arg in part.args if arg not in args]
    for extra in material.in_scope(site, distinct(others))[: 0 if joint else MAX_POOL]:
        yield call(f"{head}({slots}{',' if '|' in slots else '|'}#)", *args, extra)


def _number(site: Site, _: Material) -> Iterator[Term]:
    """One digit that is off by one."""
    term = site.term
    if term.op == "log" and term.name != "implied" and term.args[1].op == "num":
        yield from (with_arg(term, 1, new) for new in _off_by_one(term.args[1]) if new.number > 1)
    if term.op != "num":
        return
    unit = term.unit or Fraction(1)
    digits = len(str(min(round(abs(term.number) / unit), 10**20)))
    for place in range(digits)[-MAX_DIGITS:]:
        steps = (unit * 10**place, -unit * 10**place)
        yield from (num(term.number + step, term.unit) for step in steps if term.number + step >= 0)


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


def _bracket(site: Site, _: Material) -> Iterator[Term]:
    """A factor or a power that acts on one summand where it should act on several, and the reverse."""
    term, args = site.term, site.term.args
    if term.op == "add":
        for first, last in combinations(range(len(args)), 2):
            for new in _bracketed(args[first : last + 1]) if last - first <= MAX_RUN else ():
                yield add(*args[:first], new, *args[last + 1 :])
    elif term.op in ("mul", "matmul", "div", "pow", "neg"):
        for place in distinct([0, len(args) - 1]):
            inner = args[place].args
            if args[place].op != "add" or any(part.shape != args[place].shape for part in inner):
                continue
            if place == len(args) - 1 and term.op != "pow":
                yield add(with_arg(term, place, inner[0]), *inner[1:])
            elif place == 0:
                yield add(*inner[:-1], with_arg(term, 0, inner[-1]))
        if term.op == "mul" and args[-1].op == "pow" and not term.shape:
            yield mul(*args[:-2], with_arg(args[-1], 0, mul(args[-2], args[-1].args[0])))


def _bracketed(summands: tuple[Term, ...]) -> Iterator[Term]:
    first, last = unsigned(summands[0]), unsigned(summands[-1])
    if first.op in ("mul", "matmul") or first is not summands[0]:
        held = first.args[-1] if first.op in ("mul", "matmul") else first
        if (inner := add(held, *summands[1:])).shape == held.shape:
            new = inner if held is first else with_arg(first, len(first.args) - 1, inner)
            yield new if first is summands[0] else neg(new)
    if last.op in ("mul", "matmul", "pow", "div", "transpose"):
        held = last.args[0]
        if (inner := add(*summands[:-1], held if last is summands[-1] else neg(held))).shape == held.shape:
            yield with_arg(last, 0, inner)


def _other_function(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op in FUNCTIONS or term.op in ("log", "diff", "trace", *RANGED):
        yield term.args[0]
    if term.op == "log":
        yield apply("exp", term.args[0])
    if term.op == "exp":
        yield from material.logarithms(term.args[0])
    for group in _CONFUSED:
        if term.op in group:
            yield from (Term(op, term.args, shape=term.shape) for op in group)
    if term.op == "call" and len(term.args) == 1 and term.args[0].op == "sym" and not operator_of(term):
        yield named(Term("prime", (term,)), diff(term, term.args[0]))
    if term.op == "named" and term.args[0].op == "prime" and term.args[1].op == "diff":
        yield term.args[1].args[0]


def _missing_function(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op in ("num", "neg"):
        return
    used = material.ops | {*["exp"] * (E in material.parts)}
    yield from (apply(op, term) for op in ("ln", "exp", "sigmoid", "factorial") if op in used)
    yield from material.logarithms(term)


def _stray_term(site: Site, _: Material) -> Iterator[Term]:
    if site.term.op == "add":
        yield from (add(*_without(site.term, place)) for place in range(len(site.term.args)))


def _missing_term(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if term.op == "add" or not site.parent:
        for extra in distinct([*material.in_scope(site, material.summands), ONE, _HALF]):
            yield _plus(term, extra)
            yield _plus(term, neg(extra))
    elif site.under not in ("add", "neg") and term.op in QUANTITIES:
        yield from (*_off_by_one(term), sub(ONE, term))
        brackets = (part for part in material.parts if part.op == "add" and len(part.args) == 2)
        yield from material.in_scope(site, (part for part in brackets if term in map(unsigned, part.args)))


def _any_factor(site: Site, material: Material) -> Iterator[Term]:
    term = site.term
    if site.under in RANGED or (site.is_product and site.under in _HOLD_PRODUCTS):
        for factor in material.in_scope(site, material.factors):
            if not factor.shape or factor.shape == term.shape:
                yield _times(factor, term)
            if not factor.shape and not (term.op == "mul" and factor in term.args):
                yield div(term, factor)


def _other_share(site: Site, _: Material) -> Iterator[Term]:
    """The weight `a / (a + b)` where `b / (a + b)` was meant."""
    term = site.term
    if term.op == "div" and term.args[1].op == "add" and term.args[0] in term.args[1].args:
        yield from (with_arg(term, 0, share) for share in term.args[1].args)


def _absolute_value(site: Site, material: Material) -> Iterator[Term]:
    if "sqrt" in material.ops and site.term.op not in ("num", "neg"):
        yield apply("abs", site.term)


class Edit(NamedTuple):
    kind: str
    variants: Callable[[Site, Material], Iterable[Term]]
    borrows: bool = False  # it can bring in a name from the other side


# Likeliest first, by how often real authors make each slip and how few edits it takes to try.
FEW_VARIANTS = (
    Edit("sign", _sign),
    Edit("sign", _sign_of_exponent),
    Edit("number", _number),
    Edit("limit", _limit, borrows=True),
    Edit("transpose", _transpose),
    Edit("exponent", _exponent),
    Edit("exponent", _inverse_of_factors),
    Edit("exponent", _factor_of_exponent),
    Edit("order", _order),
    Edit("ratio", _ratio),
    Edit("factor", _stray_factor),
    Edit("term", _stray_term),
    Edit("function", _other_function),
    Edit("bracket", _bracket),
    Edit("index", _index, borrows=True),
    Edit("index", _copied_index, borrows=True),
)
MANY_VARIANTS = (
    Edit("symbol", partial(_variables, joint=True), borrows=True),
    Edit("variable", _variables, borrows=True),  # never a sure slip, since independence may explain it
    Edit("factor", _constant_factor, borrows=True),
    Edit("factor", _matrix_factor, borrows=True),
    Edit("symbol", _symbol, borrows=True),
    Edit("factor", _any_factor, borrows=True),
    Edit("term", _missing_term, borrows=True),
    Edit("part", _other_share),
    Edit("operator", _operator),
    Edit("function", _missing_function),
    Edit("absolute", _absolute_value),
)
