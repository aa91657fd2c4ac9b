"""An integrand as a fast function of one float, and the places at which to cut its range."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from operator import add, mul, neg

from derive.evaluate.arithmetic import OPERATIONS, Number, rough
from derive.evaluate.failures import NoValue
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import Frame, argument
from derive.evaluate.kinks import bisected, boundaries
from derive.evaluate.matrices import Value, entries
from derive.terms.build import E
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import bound_by, mentioned_names, substitute, subterms

# More cuts than this cost more than they find.
MAX_CUTS = 10
# Points at which a curved boundary is tried for a change of sign.
_SCAN = 48
_LOW_DEGREE = 8
_PAIRWISE = {"add": add, "mul": mul}
_UNTRACED: dict[str, Callable[..., float]] = {
    "exp": math.exp,
    "ln": math.log,
    "sin": math.sin,
    "cos": math.cos,
}


class Program:
    """The body as a list of steps over registers. Parts that do not vary are worked out once."""

    def __init__(self, frame: Frame, body: Term, variable: Term, *, is_traced: bool) -> None:
        self.frame, self.body, self.variable = frame, body, variable
        self.is_traced = is_traced
        self.name = frame.key(variable)[0]
        self.registers: list[Value] = [0.0]
        self.steps: list[tuple[Callable[..., Value], int, int, int]] = []
        self.places = {variable: 0}
        self.is_flat = True  # whether every step is one scalar operation
        self.result = self._compiled(body)

    def __call__(self, x: float) -> Value:
        registers = self.registers
        registers[0] = x
        for function, target, first, second in self.steps:
            registers[target] = (
                function(registers[first]) if second < 0 else function(registers[first], registers[second])
            )
        return registers[self.result]

    def _compiled(self, term: Term) -> int:
        if term not in self.places:
            self.places[term] = self._translated(term)
        return self.places[term]

    def _translated(self, term: Term) -> int:
        op = term.op
        if self.name not in mentioned_names(term):
            self.registers.append(self.frame.value(term))
            return len(self.registers) - 1
        if op == "named" and term.args[0].name not in [self.name, *[b.name for b in self.frame.bindings]]:
            return self._compiled(term.args[1])
        if op == "call" and not any(part.shape for part in (term, *term.args)):
            stand_in = self.frame.run.source.function(term.name, 0, len(term.args))
            return self._compiled(substitute(stand_in, {argument(k): arg for k, arg in enumerate(term.args)}))
        if term.shape or not (op in FUNCTIONS or op in OPERATIONS):
            self.is_flat = False
            return self._step(lambda x: self.frame.bind(self.variable, x).value(term), 0)
        places = [self._compiled(arg) for arg in term.args]
        if op == "pow" and term.args[0] is E:
            op, places = "exp", places[1:]
        if op in FUNCTIONS:
            native = None if self.is_traced else _UNTRACED.get(op)
            return self._step(native or partial(FLOATS.function, op), places[0])
        if op == "neg":
            return self._step(neg, places[0])
        function = _PAIRWISE.get(op) or partial(OPERATIONS[op], FLOATS)
        if not self.is_traced:
            function = {"div": lambda x, y: x / y, "pow": _power}.get(op, function)
        place = places[0]
        for other in places[1:]:
            place = self._step(function, place, other)
        return place

    def _step(self, function: Callable[..., Value], first: int, second: int = -1) -> int:
        self.registers.append(0.0)
        self.steps.append((function, len(self.registers) - 1, first, second))
        return len(self.registers) - 1


def _power(base: float, exponent: float) -> Number:
    return base**exponent if base > 0 or exponent == 2 else FLOATS.power(base, exponent)


def cuts(frame: Frame, body: Term, variable: Term, low: float, high: float) -> list[float]:
    """The ends, the kinks, and the roots and turning points of the body's linear and quadratic parts."""
    name = frame.key(variable)[0]
    parts = [part for part in subterms(body) if name in mentioned_names(part)]
    inner = {symbol.name for part in parts for symbol in bound_by(part)}
    kinks = boundaries(parts)
    found = [0.0]
    for term in [*kinks, *[part for part in parts if part.op == "add"]][: 2 * MAX_CUTS]:
        if not inner & mentioned_names(term):
            height = partial(_height, frame, term, variable)
            marks = _landmarks([height(x) for x in (1.0, 2.0, 3.0, 4.0)])
            is_sharp = term in kinks or any(part.op == "pow" and part.args[0] is term for part in parts)
            found += _crossings(height, low, high) if marks is None and is_sharp else marks or []
    if any(part.op in ("floor", "ceil") for part in parts) and high - low < 10 * MAX_CUTS:
        return sorted({low, high, *map(float, range(math.ceil(low), math.floor(high) + 1))})
    rounded = [float(f"{x:.13g}") for x in found]
    inside = [x for x in dict.fromkeys(rounded) if low < x < high and min(x - low, high - x) > 1e-9 * abs(x)]
    return [low, *sorted(inside[:MAX_CUTS]), high]


def are_polynomials(terms: list[Term], varying: set[Term]) -> bool:
    """Of a low degree, so that none makes a peak far from where its factors have theirs."""
    return all(
        part.op in ("sym", "named", "add", "neg", "mul")
        or (part.op == "div" and part.args[1] not in varying)
        or (part.op == "pow" and 0 < part.args[1].number <= _LOW_DEGREE)
        for part in subterms(*terms)
        if part in varying
    )


def _height(frame: Frame, term: Term, variable: Term, x: float) -> float:
    try:
        return rough(entries(frame.bind(variable, x).value(term))[0])
    except NoValue:
        return math.nan


def _crossings(height: Callable[[float], float], low: float, high: float) -> list[float]:
    warp, unwarp = (math.atan, math.tan) if math.isinf(high - low) else (float, float)
    first, last = warp(low), warp(high)
    grid = [unwarp(first + (last - first) * (k + 0.37) / _SCAN) for k in range(_SCAN)]
    changes = [(a, b) for a, b in pairwise(grid) if height(a) * height(b) < 0][:MAX_CUTS]
    return [bisected(a, b, lambda x: height(x) > 0)[0] for a, b in changes]


def _landmarks(heights: list[float]) -> list[float] | None:
    """Of the parabola with these heights at 1, 2, 3 and 4, if there is one."""
    first, second, third, fourth = heights
    noise = 1e-12 * max(map(abs, heights))
    if not abs(fourth - 3 * third + 3 * second - first) <= noise:
        return None
    a = (third - 2 * second + first) / 2
    a = a if abs(a) > noise else 0.0
    b = second - first - 3 * a
    c = first - a - b
    if not a:
        return [-c / b if abs(c) > noise else 0.0] if abs(b) > noise else []
    vertex = -b / (2 * a) if abs(b) > noise else 0.0
    spread = vertex * vertex - c / a
    return (
        [vertex, vertex - spread**0.5, vertex + spread**0.5] if spread > 1e-9 * vertex * vertex else [vertex]
    )
