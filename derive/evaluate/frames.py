"""The state of an evaluation. Each subterm is worked out once for each value of its own bound symbols."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple, Protocol

from derive.evaluate.arithmetic import Arithmetic, Number
from derive.evaluate.failures import OutOfRange, OverLimit, Unsupported
from derive.evaluate.matrices import Matrix, Value, entries, entrywise
from derive.evaluate.tape import Tape
from derive.terms.build import sym
from derive.terms.term import Term
from derive.terms.walk import mentioned_names
from derive.terms.work import Exhausted, meter

# The most subterms worked out at one point: a second or two, and under 200 MB.
MAX_STEPS = 400_000

# For each op, how to work out the value of a term.
Rules = Mapping[str, Callable[["Frame", Term], Value]]
# A name and the values of its indices.
Key = tuple[str, tuple[Any, ...]]


class Slot(NamedTuple):
    """One scalar or matrix of a point."""

    name: str
    indices: tuple[Any, ...] = ()
    shape: tuple[int, ...] = ()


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


class Run:
    """What all the frames at one point share."""

    def __init__(self, source: Source, arithmetic: Arithmetic, rules: Rules) -> None:
        self.source, self.arithmetic, self.rules = source, arithmetic, rules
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
        account = self.meter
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
            names = term.mentioned or mentioned_names(term)
            used: tuple[Binding, ...] = ()
            for binding in self.bindings:
                if binding[0] in names:
                    used += (binding,)
            if len(used) < len(self.bindings):
                if (shared := run.known.get(used)) and (value := shared.get(term)) is not None:
                    self.known[term] = value
                    return value
                frame = Frame(run, used)
        run.steps += 1  # this is `charge(1)` without the call, since it runs for every subterm
        account = run.meter
        account.spent += self.arithmetic.cost
        if account.spent > account.limit or run.steps > MAX_STEPS:
            run.charge(0)
        if (rule := run.rules.get(term.op)) is None:
            raise Unsupported
        try:
            value = rule(frame, term)
        except OverflowError:  # a long integer met an infinity
            raise OverLimit from None
        if type(value) is Matrix:
            if not term.shape:
                raise Unsupported
            run.charge(len(value.entries) // 16)
        self.known[term] = frame.known[term] = value
        return value

    def scalar(self, term: Term) -> Number:
        if term.shape:
            raise Unsupported
        return self.value(term)

    def whole(self, term: Term) -> int:
        return self.arithmetic.whole(self.scalar(term))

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
        name, indices = (symbol.name, ()) if symbol.op == "sym" and not symbol.args else self.key(symbol)
        others: tuple[Binding, ...] = ()
        for binding in self.bindings:
            if binding[0] != name or binding[1] != indices:
                others += (binding,)
        return Frame(self.run, (*others, Binding(name, indices, value, nudge)))

    def combine(self, op: str, values: list[Value]) -> Value:
        if Matrix not in map(type, values):
            return self.arithmetic.apply(op, values)
        result = entrywise(partial(self.arithmetic.apply, op), values)
        self.run.charge(len(entries(result)) // 2)
        return result
