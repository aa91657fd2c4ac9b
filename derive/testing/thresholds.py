"""The values of each input at which a formula changes its behaviour, and the constants that it names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np

from derive.evaluate.evaluator import start_run
from derive.evaluate.failures import NoValue
from derive.evaluate.floats import FLOATS
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, subterms, unnamed
from derive.testing.layout import Floats, Layout, Point, Variable
from derive.testing.oracle import Quantity
from derive.testing.precision import Precision
from derive.testing.vectorised import Sweep

MAX_THRESHOLDS = 8  # for one input
# No input is drawn at a constant beyond these, such as Planck's.
_LEAST, _GREATEST = 1e-12, 1e6
_MAGNITUDES = np.geomspace(1e-14, 1e12, 53)
_GRID = np.concatenate([-_MAGNITUDES[::-1], [0], _MAGNITUDES])
_REFINEMENTS, _CUTS = 4, 64
_SWITCHING = (*b.COMPARISONS.values(), "max", "min", "abs", "sign", "relu")
# A short number is a multiple of one over this.
SHORT = 16
_JUMPS = ("lt", "le", "gt", "ge", "floor", "ceil", "sign")
_EXACT = ("sym", "entry", "add", "neg", "mul", "matmul", "transpose", "sum", "abs", "max", "min", "tabulate")


def constants(term: Term, point: Point) -> list[float]:
    """The magnitudes of its largest parts that have no symbol, apart from exponents."""
    frame, found = start_run(point, FLOATS).frame(), []
    for part in filter(free_names, subterms(term)):
        for arg in part.args[: 1 if part.op in ("pow", "log", "entry", *b.BINDERS) else None]:
            if not free_names(arg) and not arg.shape:
                with suppress(NoValue):
                    found.append(abs(float(frame.value(arg))))
    return sorted({x for x in found if _LEAST <= x <= _GREATEST})


def thresholds(result: Quantity, variable: Variable, point: Point) -> list[float]:
    """Where a comparison, a `max`, a bar or a floor switches as all entries of the variable move together."""
    if not contains(result.term, *_SWITCHING, "floor", "ceil"):
        return []
    try:
        switches = enumerate(_signs(result, variable, point, _GRID))
        brackets = [(number, _GRID[k : k + 2]) for number, signs in switches for k in _changes(signs)]
        found = (_refined(result, variable, point, *one) for one in brackets[: 4 * MAX_THRESHOLDS])
        return sorted(islice(dict.fromkeys(found), MAX_THRESHOLDS))
    except NoValue:
        sides = [arg for part in subterms(result.term) if part.op in _SWITCHING for arg in part.args]
        return sorted({float(side.number) for side in map(folded, sides) if side.op == "num"})


def _signs(result: Quantity, variable: Variable, point: Point, grid: Floats) -> list[Floats]:
    sweep = Sweep(point, {variable.name: np.multiply.outer(grid, np.ones_like(point.values[variable.name]))})
    sweep.array(result.term, result.indices)
    return [np.sign(sweep.by_point(switch)) for switch in sweep.switches]


def _changes(signs: Floats) -> list[int]:
    return list(np.flatnonzero((abs(np.diff(signs)) > 0) & (signs[:-1] != 0)))


def _refined(result: Quantity, variable: Variable, point: Point, number: int, ends: Floats) -> float:
    for _ in range(_REFINEMENTS if ends.all() else 0):
        grid = np.linspace(ends[0], ends[1], _CUTS)
        for place in _changes(_signs(result, variable, point, grid)[number])[:1]:
            ends = grid[place : place + 2]
    margin = 1e-9 * abs(ends).max()
    decimals = (float(f"{ends.mean():.{digits}g}") for digits in range(1, 18))
    return next(x for x in (0.0, *decimals) if ends[0] - margin <= x <= ends[1] + margin)


def _input(side: Term) -> Term | None:
    """The symbol whose value a side has without any rounding."""
    while (side := unnamed(side)).op in ("entry", "abs", "neg"):
        side = side.args[0]
    return side if side.op == "sym" else None


def direct_tests(term: Term, layout: Layout) -> Iterator[tuple[str, str | float]]:
    """Each input that is compared as it is, with the other input or the number. A tie there is exact."""
    names = {variable.symbol.name: variable.name for variable in layout.variables}
    for test in (part for part in subterms(term) if part.op in b.COMPARISONS.values()):
        for side, other in (test.args, test.args[::-1]):
            symbol, partner = _input(side), _input(other)
            if symbol and symbol.name in names and partner and partner.name in names:
                yield names[symbol.name], names[partner.name]
            elif symbol and symbol.name in names and (number := folded(other)).op == "num":
                yield names[symbol.name], float(number.number)


def exact_jumps(term: Term) -> list[Term]:
    """The comparisons and roundings whose arguments any code works out exactly from short inputs."""

    def is_exact(part: Term) -> bool:
        if not free_names(part) and (number := folded(part)).op == "num":
            return (number.number * SHORT).denominator == 1
        if part.op == "div":
            return is_exact(part.args[0]) and part.args[1].number in (2, 4, 8)
        if part.op == "named":
            return is_exact(part.args[1])
        return part.op in _EXACT and all(map(is_exact, part.args))

    return [part for part in subterms(term) if part.op in _JUMPS and all(map(is_exact, part.args))]


def as_stored(term: Term, precision: Precision) -> Term:
    """With the 0.1 of `x ≥ 0.1` as the float that code would compare with."""

    def stored(side: Term) -> Term:
        number = side if free_names(side) else folded(side)
        if number.op != "num" or number.number.denominator == 1:
            return side
        return b.num(Fraction(float(precision.rounded(np.array(float(number.number))))))

    def rule(part: Term) -> Term:
        is_direct = part.op in b.COMPARISONS.values() and any(map(_input, part.args))
        return part.with_args(tuple(map(stored, part.args))) if is_direct else part

    return rewrite(term, rule)
