"""The value of a term at a point: a rule for each op."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from operator import mul

from derive.evaluate.arithmetic import OPERATIONS, SIGNS, Arithmetic, Number
from derive.evaluate.failures import LogOfZero, NoValue, OutOfRange, OverLimit, Singular, Unsupported
from derive.evaluate.frames import Binding, Frame, Rules, Run, Source, argument
from derive.evaluate.matrices import MAX_ENTRIES, Matrix, Value, as_matrix, entries, entrywise, like, mapped
from derive.evaluate.matrix_rules import MATRIX_RULES, filled, fitted, flat_shape, place_of
from derive.evaluate.tape import Tape
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term

# The most terms of one finite sum or product.
MAX_TERMS = 100_000
# Each nested derivative about triples the work.
MAX_DERIVATIVES = 9


def start_run(source: Source, arithmetic: Arithmetic) -> Run:
    return Run(source, arithmetic, RULES)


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
        values, known = [], frame.known
        for arg in term.args:  # a comprehension would cost a call
            values.append(known[arg] if arg in known else frame.value(arg))
    except LogOfZero:
        # A factor of 0 outweighs a logarithm, but not its exponential, nor a pole beside it.
        if term.op not in ("add", "neg", "div"):
            raise Singular(0) from None
        if term.op == "div":
            mapped(frame.arithmetic.reciprocal, frame.value(term.args[1]))
        raise
    if term.shape:
        return frame.combine(term.op, values)
    if Matrix in map(type, values):
        raise Unsupported  # a matrix was put in for what had been read as a number
    return frame.arithmetic.apply(term.op, values)


def _logarithm(frame: Frame, term: Term) -> Value:
    try:
        return _entrywise(frame, term)
    except Singular:
        raise LogOfZero(0) from None


def _product(frame: Frame, term: Term) -> Value:
    """0 · log 0 is 0."""
    values, known = [], frame.known
    for factor in term.args:
        try:
            values.append(known[factor] if factor in known else frame.value(factor))
        except LogOfZero:
            continue
    if len(values) == len(term.args):
        is_plain = not term.shape and Matrix not in map(type, values)
        return frame.arithmetic.bounded(reduce(mul, values)) if is_plain else _entrywise(frame, term)
    if term.shape:
        return _product_by_entry(frame, term)
    if any(map(frame.arithmetic.is_zero, values)):
        return 0
    raise LogOfZero(0)


def _product_by_entry(frame: Frame, term: Term) -> Value:
    logs = [factor for factor in term.args if factor.op in ("ln", "log")]
    if len(logs) != 1:
        raise LogOfZero(0)
    weight = frame.combine("mul", [frame.value(factor) for factor in term.args if factor is not logs[0]])
    arithmetic = frame.arithmetic

    def weighted(args: Sequence[Number]) -> Number:
        vanishes = arithmetic.is_zero(args[0]) and arithmetic.is_zero(args[1])
        return 0 if vanishes else args[0] * arithmetic.apply(logs[0].op, args[1:])

    return entrywise(weighted, [weight, *[frame.value(arg) for arg in logs[0].args]])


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
    if any(type(x) is float and math.isinf(x) for x in (frame.scalar(low), frame.scalar(high))):
        return _estimate(frame, term)
    first, last = frame.whole(low), frame.whole(high)
    op, empty = _FOLDS[term.op]
    if last < first:
        if empty is None or last < first - 1:  # authors do not mean a range that runs backwards
            raise OutOfRange(first - last)
        return filled(frame, term, empty)
    if last - first >= MAX_TERMS:
        raise OverLimit
    frame.run.charge((last - first) // 4)  # a term takes time even if its value is known
    number = frame.arithmetic.number
    total = frame.bind(variable, number(first)).value(body)
    for index in range(first + 1, last + 1):
        pair = [total, frame.bind(variable, number(index)).value(body)]
        total = frame.combine(op, pair) if term.shape else frame.arithmetic.apply(op, pair)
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
    body, *indices = term.args
    shape = frame.shape(term) or (1, 1)
    if math.prod(shape) > MAX_ENTRIES:
        raise OverLimit
    frame.run.charge(math.prod(shape) // 4)
    number, frames = frame.arithmetic.number, [frame]
    for index, size in zip(indices, shape, strict=False):
        frames = [outer.bind(index, number(k + 1)) for outer in frames for k in range(size)]
    return fitted(term, Matrix(shape[0], math.prod(shape[1:]), [inner.scalar(body) for inner in frames]))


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
    rows, columns = flat_shape(frame, term)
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


RULES: Rules = {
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
