"""The meaning of `P(…)` and `p(…)`: of events, of values, and of ranges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from derive.reading.probability.lifting import Lifter, Meaning
from derive.reading.probability.notation import VARIABLES, named_items
from derive.reading.probability.roles import event_of
from derive.reading.probability.slots import Slots
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.distributions import Distribution, rows_named
from derive.terms.probability import Operator, Unmodelled
from derive.terms.probability_model import Follows
from derive.terms.term import Term
from derive.terms.walk import free_names, label_of, unnamed

# Inclusion and exclusion doubles the terms with each event of a union.
MAX_UNION = 6


def conditional(lift: Lifter, measure: str, items: Sequence[Term], given: Sequence[Term]) -> Term:
    top = joint(lift, measure, [*items, *given])
    return b.div(top, joint(lift, measure, given)) if given else top


def joint(
    lift: Lifter, measure: str, items: Sequence[Term], body: Term = b.ONE, bound: Sequence[Term] = ()
) -> Term:
    """The probability that all the items happen, or the part of a body's mean that falls where they do."""
    events = [event_of(item, lift.notation.plain) for item in items]
    parts = []
    for sign, atoms in _expanded(Term("and", tuple(events))):
        part = _conjunction(lift, measure, atoms, body, bound)
        parts.append(part if sign > 0 else b.neg(part))
    return b.add(*parts)


def _expanded(event: Term) -> list[tuple[int, tuple[Term, ...]]]:
    """Signed intersections whose indicators add up to that of the event."""
    if event.op == "ne":
        return _expanded(Term("not", (Term("eq", event.args),)))
    if event.op == "not":
        return [(1, ()), *((-sign, atoms) for sign, atoms in _expanded(event.args[0]))]
    if event.op == "or":
        if len(event.args) > MAX_UNION:
            raise Unmodelled("a union has too many events")
        picks = [pick for size in range(len(event.args)) for pick in combinations(event.args, size + 1)]
        return [
            (s if len(pick) % 2 else -s, atoms) for pick in picks for s, atoms in _expanded(Term("and", pick))
        ]
    if event.op != "and":
        return [(1, (event,))]
    result: list[tuple[int, tuple[Term, ...]]] = [(1, ())]
    for part in event.args:
        result = [(sign * other, atoms + more) for sign, atoms in result for other, more in _expanded(part)]
        if len(result) > 4**MAX_UNION:
            raise Unmodelled("an event is too intricate")
    return result


def _conjunction(
    lift: Lifter, measure: str, atoms: Sequence[Term], body: Term, bound: Sequence[Term]
) -> Term:
    point: dict[Term, Term] = {}
    tests: list[Term] = []
    for atom in atoms:
        if not (pair := _pair(lift, atom)):
            tests.append(lift(atom))
        elif (known := point.setdefault(*pair)) is not pair[1]:
            if known.op == pair[1].op == "num":
                return b.ZERO
            raise Unmodelled("one variable is given two values")
    tested = [found for test in tests for found in c.free_values(test) if found.args[1].name in lift.random]
    if tests and not tested:
        raise Unmodelled("nothing in a comparison is random")
    # Thresholds come with an order and a continuity that are seldom written down.
    lift.found.thresholds |= any(
        free_names(side) and not c.is_lifted(side) for test in tests for side in test.args
    )
    # A variable that the point fixes has that value throughout; the others are summed over.
    summed = [found for found in dict.fromkeys([*bound, *tested]) if found.args[0] not in point]
    fixed = {found: point[found.args[0]] for found in (*bound, *tested) if found.args[0] in point}
    if len({found.args[0] for found in summed}) < len(summed):
        raise Unmodelled("one variable is given two values")
    weight = c.mass(measure, {**point, **{found.args[0]: found for found in summed}})
    factors = [c.with_values(factor, fixed) for factor in (*tests, body) if factor is not b.ONE]
    return c.total(b.mul(weight, *factors), summed)


def _pair(lift: Lifter, atom: Term) -> tuple[Term, Term] | None:
    """The variable and its value, or None for a comparison of another kind."""
    if atom.op == "sym":
        variable = lift.variable(atom)
        if variable in lift.notation.events:
            lift.found.events.add(variable)
            return variable, b.ONE
        return variable, c.value(variable, lift.value(atom).args[1])
    if atom.op not in b.CONDITIONS:
        raise Unmodelled("an argument of a probability is neither a variable nor an event")
    left, right = atom.args
    if atom.op != "eq" or label_of(left).op != "sym" or _is_derived(lift, left):
        return None
    if right.op == "named" and unnamed(right).op == "sym":
        right = label_of(right)
    if right.op == "sym" and not c.is_capital(right):
        return lift.variable(left), c.value(lift.variable(left), right)
    value = unnamed(lift(right))
    if value.op == "neg" and value.args[0].op == "num":
        value = b.num(-value.args[0].number)
    return (
        None
        if c.is_lifted(value)
        else (lift.variable(left), b.num(value.number) if value.op == "num" else value)
    )


def _is_derived(lift: Lifter, variable: Term) -> bool:
    """Whether it is defined by a formula in other random variables."""
    return variable.op == "named" and unnamed(variable).op != "sym" and c.is_lifted(lift(variable))


def _probability(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    if len(slots.lists) != 1:
        raise Unmodelled("a probability has two lists of arguments")
    count = len(slots.lists[0])
    items = named_items(operator, [*slots.lists[0], *slots.given])
    if len(items) == 1 and items[0].op == "num" and len(lift.notation.equated) == 1:
        items = [
            b.compare(variable, "=", items[0]) for variable in lift.notation.equated
        ]  # p(0) beside p(X = 0)
    sub = "" if VARIABLES.fullmatch(operator.sub) else operator.sub
    lift.found.continuous |= operator.stem == "f" and "discrete" not in lift.laws.said
    measure = lift.notation.measure(operator.stem, sub, slots.below)
    if not lift.found.targets:
        lift.found.targets = list(c.free_values(joint(lift, measure, items[:count])))
    return conditional(lift, measure, items[:count], items[count:])


def _cumulative(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    equations = named_items(operator, slots.lists[0])
    if slots.given or any(item.op != "eq" for item in equations):
        raise Unmodelled("a distribution function has other arguments than its variables")
    lift.random.update(item.args[0].name for item in equations)
    return joint(lift, "p", [Term("le", item.args) for item in equations])


def fitting_rows(stem: str, parameters: Sequence[Term]) -> Iterator[Distribution]:
    shaped = any(parameter.shape for parameter in parameters)
    for row in rows_named(stem):
        if len(row.parameters) == len(parameters) and shaped == (row.vector or row.name == "categorical"):
            yield row


def density(lift: Lifter, stem: str, at: Term, parameters: Sequence[Term]) -> Term:
    rows = list(fitting_rows(stem, parameters))
    if not rows or bool(at.shape) != rows[0].vector:
        raise Unmodelled("a named density has other arguments than it should")
    if rows[0].vector and (len({at.shape, parameters[0].shape}) > 1 or not parameters[-1].shape):
        raise Unmodelled("a named density has other shapes than it should")
    squared = unnamed(parameters[-1]).op == "pow"
    lift.found.loose |= len(rows) > 1 and not squared
    by_deviation = rows[0].name == "normal" and c.letter_of(parameters[-1]) == "sigma"
    named = Follows(rows[by_deviation], tuple(map(lift, parameters)))
    lift.found.named.append(named)
    return named.row.density(at, *named.parameters)


def _density(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    at, *parameters = [item for items in (*slots.lists, slots.given) for item in items]
    return density(lift, operator.stem, lift(at), parameters)


MEANINGS: dict[str, Meaning] = {"mass": _probability, "cumulative": _cumulative, "density": _density}
