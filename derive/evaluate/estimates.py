"""Series, limits and definite integrals. Their intervals rest on estimates of the error, not on proofs."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any

from derive.evaluate import sequences
from derive.evaluate.arithmetic import Arithmetic, Number, rough
from derive.evaluate.failures import Imprecise, NoConvergence, NoValue, OverLimit, Singular, Unsupported
from derive.evaluate.floats import FLOATS
from derive.evaluate.frames import MAX_STEPS, Binding, Frame, Key, Run
from derive.evaluate.integrand import Program, are_polynomials, cuts
from derive.evaluate.intervals import Interval, interval
from derive.evaluate.kinks import JUMPS, KINKS
from derive.evaluate.matrices import Matrix, Value, entries, mapped
from derive.evaluate.precise import Precise, magnitude
from derive.evaluate.quadrature import inside, integrate
from derive.evaluate.sequences import Estimate
from derive.evaluate.space import FOLDS
from derive.evaluate.tape import Tape, Traced, plain
from derive.evaluate.turns import last_turn
from derive.terms.build import apply
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, mentioned_names, subterms
from derive.terms.work import spend

# Extrapolation loses about half of these.
SERIES_BITS = 320
# Enough for a fifth-order cancellation at the last rung of a limit.
LIMIT_BITS = 1200
# Enough to tell the nearest node of an integral from the end.
NODE_BITS = 280
# A compiled integrand does this many operations in the time that one subterm takes.
OPERATIONS_IN_A_STEP = 32
# The work of estimating one more entry or slope, beside that of the values.
PART_STEPS = 100
# The error of a float integral is taken as this many times its estimate, and at least this share of its mass.
INTEGRAL_CAUTION, INTEGRAL_FLOOR = 30, 1e-12
# An integrand must settle within this many times the distance of its last cut.
FAR = 256
# Floats lose their digits below this.
_LEAST_MASS = 1e-290
# Boole's rule, for the sliver that a moving end adds: exact up to the sixth derivative.
_BOOLE = [(Fraction(k, 4), Fraction(weight, 90)) for k, weight in enumerate((7, 32, 12, 32, 7))]

# A rule that is linear in a scalar function, such as its integral.
Method = Callable[[Callable[..., Number]], Number]


def estimate(frame: Frame, term: Term) -> Value:
    frame.run.estimated = True
    if term.op == "integral":
        return _integral(frame, term)
    if term.op in ("limit", "at"):
        return _limit(frame, term)
    if term.op == "sum":
        return _series(frame, term, term.args[0])
    if term.op == "prod":
        return frame.combine("exp", [_series(frame, term, apply("ln", term.args[0]))])
    raise Unsupported


# Working in another arithmetic, and on each entry and slope apart


def _recast(arithmetic: Arithmetic, x: Number) -> Number:
    if type(x) is not Traced:
        return x if type(x) is float and math.isinf(x) else arithmetic.number(x)
    slopes = zip(x.tape.leaves, x.tape.slopes(x), strict=True)
    sources = [(leaf, _recast(arithmetic, slope)) for leaf, slope in slopes]
    return Traced(_recast(arithmetic, x.value), x.tape, sources)


class _Workshop:
    """A frame's twin in another arithmetic, whose work is charged to the frame's run."""

    def __init__(self, frame: Frame, arithmetic: Arithmetic) -> None:
        self.outer, self.convert = frame.run, partial(_recast, arithmetic)
        self.function = frame.run.source.function
        run = Run(self, arithmetic, frame.run.rules)
        run.tapes, run.levels, run.steps = frame.run.tapes, frame.run.levels, frame.run.steps
        self.charged = run.steps
        self.frame = run.frame(tuple(map(self._binding, frame.bindings)))

    def _binding(self, old: Binding) -> Binding:
        nudge = None if old.nudge is None else mapped(self.convert, old.nudge)
        return old._replace(value=mapped(self.convert, old.value), nudge=nudge)

    def read(self, key: Key, shape: tuple[int, ...]) -> Value:
        value = self.outer.source.read(key, shape)
        return mapped(lambda x: self.convert(x) if type(x) is Traced else x, value)

    def value(self, term: Term, variable: Term, x: Number) -> Value:
        try:
            return self.frame.bind(variable, self.frame.arithmetic.number(x)).value(term)
        finally:
            self.outer.steps += self.frame.run.steps - self.charged
            self.charged = self.frame.run.steps


def _moving_tapes(frame: Frame) -> list[Tape]:
    """A tape of level 0 moves the point itself."""
    moving = any(type(x) is Traced for binding in frame.bindings for x in entries(binding.value))
    return [tape for tape in frame.run.tapes if moving or not tape.level]


def _linearly(frame: Frame, term: Term, method: Method, f: Callable[..., Value]) -> Value:
    tapes = _moving_tapes(frame)
    if not term.shape:
        return _by_slope(method, f, tapes)
    rows, columns = frame.shape(term)
    spend(PART_STEPS * rows * columns)

    @cache
    def known(*at: Any) -> list[Number]:
        if len(values := entries(f(*at))) != rows * columns:
            raise Unsupported
        return values

    parts = [partial(lambda k, *at: known(*at)[k], place) for place in range(rows * columns)]
    return Matrix(rows, columns, [_by_slope(method, part, tapes) for part in parts])


def _by_slope(method: Method, f: Callable[..., Number], tapes: list[Tape]) -> Number:
    if not tapes:
        return method(f)
    *outer, tape = tapes
    spend(PART_STEPS * len(tape.leaves))
    known = cache(f)
    slopes = cache(lambda *at: tape.slopes(known(*at)))
    parts = [partial(lambda k, *at: slopes(*at)[k], place) for place in range(len(tape.leaves))]
    sources = [(leaf, _by_slope(method, part, outer)) for leaf, part in zip(tape.leaves, parts, strict=True)]
    return Traced(_by_slope(method, lambda *at: tape.value(known(*at)), outer), tape, sources)


def _varying(body: Term, variable: Term, frame: Frame) -> list[Term]:
    name = frame.key(variable)[0]
    return [part for part in subterms(body) if name in mentioned_names(part)]


def _is_costly(parts: list[Term], frame: Frame, variable: Term) -> bool:
    """Whether the work grows with the variable."""
    name = frame.key(variable)[0]
    ends = [end for part in parts for end in (*part.shape, *(part.args[2:] if part.op in FOLDS else ()))]
    return any(name in mentioned_names(end) for end in ends)


def _settling(shop: _Workshop, term: Term, first: int, direction: int) -> int:
    """How far from `first` the tail of a series or an integrand begins."""
    body, variable = term.args[:2]
    parts = _varying(body, variable, shop.frame)
    costly = {part for part in parts if _is_costly([part], shop.frame, variable)}
    cheap = [part for part in parts if costly.isdisjoint(subterms(part))]
    inner = {symbol.name for part in subterms(body) for symbol in bound_by(part)}
    return last_turn(
        [part for part in cheap if not inner & free_names(part)],
        lambda part, distance: shop.value(part, variable, first + direction * distance),
    )


def _accepted(frame: Frame, found: Estimate) -> Number:
    frame.run.doubtful |= found.doubtful
    return _recast(frame.arithmetic, found.value)


def _boxed(f: Callable[..., Number], bits: int) -> Callable[..., Interval]:
    return cache(lambda *at: interval(f(*at), bits))


# Series


def _series(frame: Frame, term: Term, body: Term) -> Value:
    variable, low, high = term.args[1:]
    below, above = (rough(frame.scalar(end)) for end in (low, high))
    if below == math.inf or above == -math.inf:
        raise NoValue
    if math.isinf(below) and math.isinf(above):
        rays = [(0, 1), (-1, -1)]
    else:
        rays = [(frame.whole(low), 1) if math.isinf(above) else (frame.whole(high), -1)]
    shop = _Workshop(frame, Precise(SERIES_BITS))
    parts = _varying(body, variable, frame)
    start = max(_settling(shop, term, *ray) for ray in rays)
    if any(part.op in KINKS for part in parts):
        start = max([start, 16, *[16 + int(abs(part.number)) for part in subterms(body) if part.op == "num"]])

    def method(f: Callable[..., Number]) -> Number:
        found = sequences.series(
            _boxed(f, SERIES_BITS), start=start, far=not _is_costly(parts, frame, variable)
        )
        # Authors leave the range of convergence unsaid, so divergence at some point refutes nothing.
        return _accepted(
            frame, found._replace(doubtful=type(found.value) is float and bool(free_names(term)))
        )

    def along(first: int, direction: int, place: int) -> Value:
        return shop.value(body, variable, first + direction * place)

    return frame.combine("add", [_linearly(frame, term, method, partial(along, *ray)) for ray in rays])


# Limits


def _limit(frame: Frame, term: Term) -> Value:
    body, variable, place = term.args[:3]
    shop = _Workshop(frame, Precise(LIMIT_BITS))
    target = shop.frame.scalar(place)
    if variable.shape:
        raise Unsupported
    if type(target) is not float:
        side = int(term.args[3].number)
        return _at_finite(frame, term, shop, target, (side,) if side else (1, -1))
    sign = 1 if target > 0 else -1
    if _is_costly(_varying(body, variable, frame), frame, variable):
        return _linearly(
            frame,
            term,
            _method(frame, sequences.extrapolated),
            lambda n: shop.value(body, variable, sign * n),
        )
    method = _method(frame, sequences.limit)
    try:
        return _linearly(frame, term, method, lambda rung: shop.value(body, variable, sign * _far(rung)))
    except NoValue as failure:
        if type(failure) is not NoValue:
            raise
    # Perhaps the body is real only at whole numbers. Both parities must then lead to the same value.
    return _linearly(
        frame, term, method, lambda rung: shop.value(body, variable, sign * (2**rung + rung.bit_length() % 2))
    )


def _far(rung: int) -> Fraction:
    """A large number that is not whole, so that a periodic body does not seem to settle."""
    return (1 << rung) + Fraction(2 * rung + 1, 1024)


def _method(frame: Frame, rule: Callable[[Callable[[int], Interval]], Estimate]) -> Method:
    return lambda f: _accepted(frame, rule(_boxed(f, LIMIT_BITS)))


def _at_finite(frame: Frame, term: Term, shop: _Workshop, target: Number, sides: tuple[int, ...]) -> Value:
    body, variable = term.args[:2]

    def near(side: int, rung: int) -> Value:
        return shop.value(body, variable, target + side / _far(rung))

    def method(f: Callable[..., Number]) -> Number:
        found = []
        for side in sides:
            try:
                found.append(sequences.limit(_boxed(partial(f, side), LIMIT_BITS)))
            except NoValue as failure:
                if type(failure) is not NoValue:  # a side on which the body is not real does not count
                    raise
        if not found:
            raise NoValue
        return _accepted(frame, _common(found[0], found[-1]))

    return _linearly(frame, term, method, near)


def _common(first: Estimate, second: Estimate) -> Estimate:
    if isinstance(first.value, Interval) and isinstance(second.value, Interval):
        if (first.value - second.value).holds_zero():
            return Estimate(first.value.hull(second.value))
    elif first.value == second.value:
        return first
    raise NoConvergence


# Integrals


def _integral(frame: Frame, term: Term) -> Value:
    body, variable, *limits = term.args
    if variable.shape:
        raise Unsupported
    ends = [frame.scalar(end) for end in limits]
    low, high = sorted(map(rough, ends))
    tapes = _moving_tapes(frame)
    unsmooth = KINKS if len(tapes) > 1 else JUMPS if tapes else ()
    if any(part.op in unsmooth for part in _varying(body, variable, frame)):
        raise NoConvergence  # a jump that moves has a slope which the nodes do not see
    if math.isnan(high - low) or (
        low == high and ends[0] is not ends[1] and plain(ends[0]) != plain(ends[1])
    ):
        raise Imprecise
    nodes = _Nodes(frame, term, {rough(end): plain(end) for end in ends}, bool(tapes))
    places = cuts(nodes.floats.frame, body, variable, low, high)
    # An integral of integrals takes the square of the nodes, and is not worked out twice.
    is_inner = frame.arithmetic is FLOATS and isinstance(frame.run.source, _Workshop)
    twice = not is_inner and not contains(body, "integral")
    for end in (low, high) if twice and nodes.may_hide_a_bump() else ():
        reach = max(abs(x) for x in [*places, 0] if math.isfinite(x))
        if math.isinf(end) and _settling(nodes.precise, term, 0, 1 if end > 0 else -1) > FAR * (1 + reach):
            raise NoConvergence
    sign = 1 if rough(ends[0]) < rough(ends[1]) else -1

    def method(f: Callable[..., Number]) -> Number:
        if low == high:
            return 0
        value, mass, error = integrate(f, places, twice=twice)
        if frame.arithmetic is FLOATS:
            return sign * value
        if mass < _LEAST_MASS:
            if not tapes and nodes.underflows(places):
                raise NoConvergence
            mass = _LEAST_MASS
        return frame.arithmetic.number(sign * value).widened(INTEGRAL_CAUTION * error + INTEGRAL_FLOOR * mass)

    parts = [_linearly(frame, term, method, nodes.value)]
    for end, side in zip(ends, (-1, 1), strict=True):
        if type(end) is Traced:
            parts += _sliver(frame, term, end, side)
    return frame.combine("add", parts)


def _sliver(frame: Frame, term: Term, end: Traced, side: int) -> list[Value]:
    body, variable = term.args[:2]
    number, shift = frame.arithmetic.number, _moved(end)
    heights = [frame.bind(variable, plain(end) + shift * number(share)).value(body) for share, _ in _BOOLE]
    return [
        frame.combine("mul", [h, shift * number(side * w)]) for h, (_, w) in zip(heights, _BOOLE, strict=True)
    ]


def _moved(x: Number) -> Number:
    """A number less its own value, which leaves exactly 0 with its slopes."""
    return Traced(_moved(x.value), x.tape, [(x, 1)]) if type(x) is Traced else 0


class _Nodes:
    """The integrand in floats, and in intervals where floats overflow or cannot tell a node from a pole."""

    def __init__(self, frame: Frame, term: Term, ends: dict[float, Number], is_traced: bool) -> None:
        self.frame, self.ends = frame, ends
        self.body, self.variable = term.args[:2]
        self.floats = _Workshop(frame, FLOATS)
        self.steep: dict[tuple[float, bool], bool] = {}
        try:
            self.program: Callable[[float], Any] = Program(
                self.floats.frame, self.body, self.variable, is_traced=is_traced
            )
        except NoValue:
            self.program = partial(self.floats.value, self.body, self.variable)
        self.cost, self.owed = 10.0, 0.0  # in steps, for one node and for those not yet charged
        if isinstance(self.program, Program) and self.program.is_flat:
            self.cost = (3 + len(self.program.steps)) / OPERATIONS_IN_A_STEP

    def value(self, anchor: float, offset: float) -> Value:
        self.owed += self.cost
        if self.owed >= 10:
            self.frame.run.charge(round(self.owed))
            self.owed = 0.0
        if abs(offset) > 1e-5 * abs(anchor) or not self._is_steep(anchor, offset > 0):
            # A node never rounds onto its anchor, where the integrand may jump.
            x = anchor + (
                offset if abs(offset) > 1e-15 * abs(anchor) else math.copysign(1e-15 * anchor, offset)
            )
            if (value := self._quickly(x)) is not None:
                return value
        return self._carefully(anchor, offset)

    def may_hide_a_bump(self) -> bool:
        """A peak on its own is found, or shows as an underflow. One can only hide behind another summand."""
        parts = _varying(self.body, self.variable, self.frame)
        return not are_polynomials([part for part in parts if part.op == "add"], set(parts))

    def underflows(self, places: list[float]) -> bool:
        """Whether an integrand that floats take for 0 is in truth only tiny."""
        middles = [inside(low, high, 0.5) for low, high in pairwise(places)]
        values = [self.precise.value(self.body, self.variable, x) for x in middles]
        return any((magnitude(x) or 0) < -900 for value in values for x in entries(value))

    @cached_property
    def precise(self) -> _Workshop:
        return _Workshop(self.frame, Precise(NODE_BITS))

    def _quickly(self, x: float) -> Value:
        try:
            try:
                value = self.program(x)
            except OverflowError:  # the slower path carries on with an infinity
                value = self.floats.value(self.body, self.variable, x)
        except (OverLimit, NoConvergence, Unsupported):
            raise
        except (NoValue, ArithmeticError, ValueError):
            return None
        if type(value) is float:
            return value if math.isfinite(value) else None
        return value if all(math.isfinite(rough(x)) for x in entries(value)) else None

    def _is_steep(self, anchor: float, above: bool) -> bool:
        if (anchor, above) not in self.steep:
            values = [
                self._quickly(anchor + abs(anchor) * (step if above else -step)) for step in (1e-7, 1e-14)
            ]
            sizes = [
                math.nan if value is None else sum(abs(rough(x)) for x in entries(value)) for value in values
            ]
            self.steep[anchor, above] = not sizes[1] <= 3 * sizes[0]
        return self.steep[anchor, above]

    def _carefully(self, anchor: float, offset: float) -> Value:
        x = interval(self.ends.get(anchor, anchor), NODE_BITS) + offset
        try:
            return mapped(partial(_recast, FLOATS), self.precise.value(self.body, self.variable, x))
        except (Singular, Imprecise, OverLimit):
            if 1e-30 < abs(offset) < 1e3 or self.frame.run.steps > MAX_STEPS or self.body.shape:
                raise NoConvergence from None
            return self._beyond_reach(anchor, offset)

    def _beyond_reach(self, anchor: float, offset: float) -> Value:
        """A node too extreme to work out counts as 0, if one nearer the middle already adds nothing."""
        nearer = math.copysign(abs(offset) ** 0.7, offset)
        if not abs(rough(self.value(anchor, nearer)) * nearer) < 1e-13:
            raise NoConvergence
        return 0.0
