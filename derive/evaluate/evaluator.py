"""The value of a term at a point. Each subterm is worked out once for each value of its own bound symbols."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from derive.evaluate import matrices
from derive.evaluate.arithmetic import OPERATIONS, Arithmetic, Number, rough
from derive.evaluate.failures import LogOfZero, NoValue, OutOfRange, OverLimit, Singular, Unsupported
from derive.evaluate.matrices import Matrix, Value, as_matrix, entries, entrywise, like, mapped
from derive.evaluate.matrix_rules import MATRIX_RULES, filled, fitted, place_of
from derive.evaluate.tape import Tape
from derive.terms.build import sym
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import bound_by
from derive.terms.work import Exhausted, meter

# The most subterms worked out at one point: a second or two, and under 200 MB.
MAX_STEPS = 400_000
# The most terms of one finite sum or product.
MAX_TERMS = 100_000
# Each nested derivative about triples the work.
MAX_DERIVATIVES = 9

# A name and the values of its indices.
Key = tuple[str, tuple[Any, ...]]


class Source(Protocol):
    """Where the free symbols and the unspecified functions get their values."""

    def read(self, key: Key, shape: tuple[int, ...]) -> Value: ...

    def function(self, name: str, place: int, count: int) -> Term:
        """One entry of a function's value, in terms of `argument(0)` to `argument(count - 1)`."""


@lru_cache(maxsize=1 << 10)
def argument(place: int) -> Term:
    return sym(f"u_{{{place + 1}}}")


class Binding(NamedTuple):
    name: str
    indices: tuple[Any, ...]
    value: Value
    nudge: Value = None  # if there is one, a quantity named by the symbol keeps its definition and adds this


@lru_cache(maxsize=1 << 14)
def _memo(term: Term) -> list[frozenset[str]]:
    """A place for the result, so that the recursion need not pass through the cache's C frames."""
    return []


def mentions(term: Term) -> frozenset[str]:
    """The names whose binding could change the value. Labels count, since a derivative can cut there."""
    if memo := _memo(term):
        return memo[0]
    names = frozenset([term.name] if term.op == "sym" else [])
    rest = term.args
    if bound := bound_by(term):
        names = mentions(rest[0]).difference([v.name for v in bound if v.op == "sym" and not v.args])
        rest = (*[part for variable in bound for part in variable.args], *rest[len(bound) + 1 :])
    for part in rest + term.shape:
        names |= mentions(part)
    memo.append(names)
    return names


class Run:
    """What all the frames at one point share."""

    def __init__(self, source: Source, arithmetic: Arithmetic) -> None:
        self.source, self.arithmetic = source, arithmetic
        self.known: dict[tuple[Binding, ...], dict[Term, Value]] = {}  # frames here would make cycles
        self.tapes: list[Tape] = []
        self.levels = 0
        self.steps = 0
        self.meter = meter()
        self.meter.spend(3)
        self.estimated = False  # whether an error bound is an estimate
        self.doubtful = False  # whether an infinity is too uncertain to refute anything

    def charge(self, steps: int) -> None:
        self.steps += steps
        account = self.meter  # spent in line, since this runs for every subterm
        account.spent += steps * self.arithmetic.cost
        if account.spent > account.limit:
            raise Exhausted
        if self.steps > MAX_STEPS:
            raise OverLimit

    def frame(self, bindings: tuple[Binding, ...] = ()) -> Frame:
        return Frame(self, bindings)


class Frame:
    """A point together with the values of some bound symbols."""

    __slots__ = ("arithmetic", "bindings", "known", "run")

    arithmetic: Arithmetic

    def __init__(self, run: Run, bindings: tuple[Binding, ...]) -> None:
        self.run, self.bindings, self.arithmetic = run, bindings, run.arithmetic
        self.known = run.known.setdefault(bindings, {})

    def value(self, term: Term) -> Value:
        value = self.known.get(term)
        if value is not None:
            return value
        frame, run = self, self.run
        if self.bindings:
            names = mentions(term)
            used: tuple[Binding, ...] = ()
            for binding in self.bindings:
                if binding[0] in names:
                    used += (binding,)
            if len(used) < len(self.bindings):
                frame = Frame(run, used)
                value = frame.known.get(term)
        if value is None:
            run.charge(1)
            try:
                value = frame.known[term] = RULES.get(term.op, _unsupported)(frame, term)
            except OverflowError:  # a long integer met an infinity
                raise OverLimit from None
        self.known[term] = value
        return value

    def whole(self, term: Term) -> int:
        if term.shape:
            raise Unsupported
        return self.arithmetic.whole(self.value(term))

    def holds(self, condition: Term) -> bool:
        return all(self.arithmetic.order(x, 0) for x in entries(self.value(condition)))

    def shape(self, term: Term) -> tuple[int, ...]:
        sizes = tuple([self.whole(size) for size in term.shape])
        if sizes and min(sizes) < 1:
            raise OutOfRange
        return sizes

    def key(self, symbol: Term) -> Key:
        if symbol.op == "named":
            symbol = symbol.args[0]
        if symbol.op != "sym":
            raise Unsupported
        return symbol.name, tuple([self.whole(index) for index in symbol.args])

    def find(self, key: Key) -> Binding | None:
        for binding in self.bindings:
            if binding[0] == key[0] and binding[1] == key[1]:
                return binding
        return None

    def bind(self, symbol: Term, value: Value, nudge: Value = None) -> Frame:
        name, indices = self.key(symbol)
        others = [binding for binding in self.bindings if binding[0] != name or binding[1] != indices]
        return self.run.frame((*others, Binding(name, indices, value, nudge)))

    def combine(self, op: str, values: list[Value]) -> Value:
        result = entrywise(lambda args: self.arithmetic.apply(op, args), values)
        self.run.charge(len(entries(result)) // 2)
        return result


def _unsupported(frame: Frame, term: Term) -> Value:
    raise Unsupported


# Leaves


def _constant(frame: Frame, term: Term) -> Value:
    if term.name not in ("pi", "e", "infinity"):  # such as the dot for a whole range in an index
        raise Unsupported
    return frame.arithmetic.constant(term.name)


def _symbol(frame: Frame, term: Term) -> Value:
    key = frame.key(term) if term.args else (term.name, ())
    if frame.bindings and (binding := frame.find(key)):
        return binding.value
    if not term.shape:
        return frame.arithmetic.number(frame.run.source.read(key, ()))
    value = frame.run.source.read(key, frame.shape(term))
    frame.run.charge(len(entries(value)) // 4)
    return mapped(frame.arithmetic.number, value)


def _named(frame: Frame, term: Term) -> Value:
    label, body = term.args
    if label.op == "sym" and label.name in [binding[0] for binding in frame.bindings]:
        binding = frame.find(frame.key(label))
        if binding and binding.nudge is None:
            return binding.value
        if binding:
            return frame.combine("add", [frame.value(body), binding.nudge])
    return frame.value(body)


def _call(frame: Frame, term: Term) -> Value:
    inputs = [x for arg in term.args for x in entries(frame.value(arg))]
    # The arguments are all that a stand-in reads, so they need no bindings, which are slow to search.
    inside = frame.run.frame((Binding("", (), tuple(inputs)),))
    inside.bindings = ()
    inside.known.update(zip(map(argument, range(len(inputs))), inputs, strict=True))
    rows, columns = frame.shape(term) or (1, 1)
    function = frame.run.source.function
    values = [inside.value(function(term.name, place, len(inputs))) for place in range(rows * columns)]
    return fitted(term, Matrix(rows, columns, values))


# Arithmetic and conditions


def _entrywise(frame: Frame, term: Term) -> Value:
    try:
        values = []
        for arg in term.args:  # a comprehension would cost a call
            values.append(frame.value(arg))
    except LogOfZero:
        # A factor of 0 outweighs a logarithm, but not its exponential, nor a pole beside it.
        if term.op not in ("add", "neg", "div"):
            raise Singular(0) from None
        if term.op == "div":
            mapped(frame.arithmetic.reciprocal, frame.value(term.args[1]))
        raise
    return frame.combine(term.op, values) if term.shape else frame.arithmetic.apply(term.op, values)


def _logarithm(frame: Frame, term: Term) -> Value:
    try:
        return _entrywise(frame, term)
    except Singular:
        raise LogOfZero(0) from None


def _product(frame: Frame, term: Term) -> Value:
    """0 · log 0 is 0."""
    values, failure = [], None
    for factor in term.args:
        try:
            values.append(frame.value(factor))
        except LogOfZero as error:
            failure = error
    if failure is None:
        return frame.combine("mul", values) if term.shape else frame.arithmetic.apply("mul", values)
    if term.shape:
        return _product_by_entry(frame, term)
    if any(map(frame.arithmetic.is_zero, values)):
        return 0
    raise failure


def _product_by_entry(frame: Frame, term: Term) -> Value:
    logs = [factor for factor in term.args if factor.op in ("ln", "log")]
    if len(logs) != 1:
        raise LogOfZero(0)
    weight = frame.combine("mul", [frame.value(factor) for factor in term.args if factor is not logs[0]])
    arithmetic = frame.arithmetic

    def weighted(args: list[Number]) -> Number:
        vanishes = arithmetic.is_zero(args[0]) and arithmetic.is_zero(args[1])
        return 0 if vanishes else args[0] * arithmetic.apply(logs[0].op, args[1:])

    return entrywise(weighted, [weight, *[frame.value(arg) for arg in logs[0].args]])


SIGNS = {"eq": (0,), "ne": (-1, 1), "lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1)}


def _comparison(frame: Frame, term: Term) -> Value:
    """Entry by entry where the term has a shape. Otherwise matrices compare as wholes."""
    values = [frame.value(arg) for arg in term.args]
    truths = entrywise(lambda pair: int(frame.arithmetic.order(*pair) in SIGNS[term.op]), values)
    return truths if term.shape else int((any if term.op == "ne" else all)(entries(truths)))


def _connective(frame: Frame, term: Term) -> Value:
    deciding = term.op == "or"
    for part in term.args:
        if frame.holds(part) == deciding:
            return int(deciding)
    return int(not deciding)


def _cases(frame: Frame, term: Term) -> Value:
    for value, condition in zip(term.args[::2], term.args[1::2], strict=True):
        if frame.holds(condition):
            return frame.value(value)
    raise NoValue


# Binders

_FOLDS = {"sum": ("add", 0), "prod": ("mul", 1), "maxover": ("max", None), "minover": ("min", None)}


def _fold(frame: Frame, term: Term) -> Value:
    body, variable, low, high = term.args
    if any(type(x) is float and math.isinf(x) for x in (frame.value(low), frame.value(high))):
        return _estimate(frame, term)
    first, last = frame.whole(low), frame.whole(high)
    op, empty = _FOLDS[term.op]
    if last < first:
        if empty is None or last < first - 1:  # authors do not mean a range that runs backwards
            raise OutOfRange(first - last)
        return filled(frame, term, empty)
    if last - first >= MAX_TERMS:
        raise OverLimit
    number = frame.arithmetic.number
    total = frame.bind(variable, number(first)).value(body)
    for index in range(first + 1, last + 1):
        pair = [total, frame.bind(variable, number(index)).value(body)]
        total = frame.combine(op, pair) if term.shape else OPERATIONS[op](frame.arithmetic, *pair)
    return total


def _estimate(frame: Frame, term: Term) -> Value:
    from derive.evaluate.estimates import estimate  # few claims need it

    return estimate(frame, term)


def _at(frame: Frame, term: Term) -> Value:
    body, variable, place = term.args
    value = frame.value(place)
    if type(value) is float and math.isinf(value):
        return _estimate(frame, term)
    if variable.shape and type(value) is not Matrix:
        value = filled(frame, variable, value)
    return frame.bind(variable, value).value(body)


def _tabulate(frame: Frame, term: Term) -> Value:
    body, row, column = term.args
    rows, columns = frame.shape(term) or (1, 1)
    number = frame.arithmetic.number

    def entry(i: int, j: int) -> Number:
        return frame.bind(row, number(i + 1)).bind(column, number(j + 1)).value(body)

    return fitted(term, matrices.tabulated(rows, columns, entry))


def _derivative(frame: Frame, term: Term) -> Value:
    body, variable = term.args
    run = frame.run
    if len(run.tapes) >= MAX_DERIVATIVES:
        raise OverLimit
    run.levels += 1
    tape = Tape(run.levels)
    inside = _nudged(frame, variable, tape)
    run.tapes.append(tape)
    try:
        result = inside.value(body)
    finally:
        run.tapes.pop()
    run.charge(tape.length * len(entries(result)) // 8)
    slopes = [slope for x in entries(result) for slope in tape.slopes(x)]
    rows, columns = frame.shape(term) or (1, 1)
    if rows * columns != len(slopes):
        raise Unsupported
    return fitted(term, Matrix(rows, columns, slopes))


def _nudged(frame: Frame, variable: Term, tape: Tape) -> Frame:
    while variable.op == "named" and variable.args[0].op != "sym":
        variable = variable.args[1]
    quantity = variable.args[0] if variable.op == "entry" else variable
    value = frame.value(quantity)
    moving = place_of(frame, variable, as_matrix(value)) if variable.op == "entry" else None
    nudge = like(value, [tape.leaf() if moving in (None, k) else 0 for k in range(len(entries(value)))])
    moved = frame.combine("add", [value, nudge])
    if (earlier := frame.find(frame.key(quantity))) is None:
        return frame.bind(quantity, moved, nudge)
    if earlier.nudge is None:
        return frame.bind(quantity, moved)
    return frame.bind(quantity, moved, frame.combine("add", [earlier.nudge, nudge]))


RULES: dict[str, Callable[[Frame, Term], Value]] = {
    **dict.fromkeys([*FUNCTIONS, *OPERATIONS], _entrywise),
    **dict.fromkeys(SIGNS, _comparison),
    **dict.fromkeys(_FOLDS, _fold),
    "num": lambda frame, term: frame.arithmetic.number(term.number),
    "const": _constant,
    "sym": _symbol,
    "named": _named,
    "carried": lambda frame, term: frame.value(term.args[0]),
    "call": _call,
    "mul": _product,
    "ln": _logarithm,
    "log": _logarithm,
    "and": _connective,
    "or": _connective,
    "not": lambda frame, term: int(not frame.holds(term.args[0])),
    "cases": _cases,
    "integral": _estimate,
    "limit": _estimate,
    "at": _at,
    "tabulate": _tabulate,
    "diff": _derivative,
    **MATRIX_RULES,
}


def floats(value: Value) -> list[float]:
    return [rough(x) for x in entries(value)]
