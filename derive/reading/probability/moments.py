"""The meaning of expectations, variances and covariances."""

from __future__ import annotations

from collections.abc import Callable

from derive.reading.probability.lifting import Lifter, Meaning
from derive.reading.probability.probabilities import joint
from derive.reading.probability.slots import Slots, is_distribution, slots_of, subscript_of
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.functions import exp, sqrt
from derive.terms.probability import Operator, Unmodelled
from derive.terms.term import Term
from derive.terms.walk import label_of

Mean = Callable[[Term], Term]


def measure_of(lift: Lifter, distribution: Term) -> str:
    name = distribution.name
    return lift.notation.measure(name.but(subscript=()), ",".join(name.subscript), distribution.args)


def _averaging(lift: Lifter, operator: Operator, slots: Slots) -> Mean:
    """The mean of a lifted term, under the operator's subscript and condition."""
    variables, distribution = subscript_of(operator, slots.below)
    measure, given = "p", list(slots.given)
    if distribution is not None:
        distribution = label_of(distribution)
        if (inner := c.operator_of(distribution)) and inner.kind == "mass":
            own = slots_of(distribution, inner)
            measure, given = lift.notation.measure(inner.stem, inner.sub, own.below), given + own.given
            variables = variables or own.lists[0]
        elif is_distribution(distribution):
            measure = measure_of(lift, distribution)
        else:
            raise Unmodelled("an expectation is taken under an unknown distribution")
    if any(label_of(symbol).op != "sym" for symbol in variables):
        raise Unmodelled("an expectation is taken over something that is no variable")
    named = [c.variable_of(symbol) for symbol in variables]
    lift.random.update(label_of(symbol).name for symbol in variables if distribution is not None)

    def mean(body: Term) -> Term:
        free = c.free_values(body)
        bound = [found for found in free if found.args[0] in named]
        if not bound:
            beside = _beside(lift, named) if distribution is not None else set()
            if free and beside.issuperset(found.args[0] for found in free):
                return body
            bound = _random_values(lift, body, measure)
        lift.found.loose |= bool(operator.sub) and len(bound) < len(free) and distribution is None
        top = joint(lift, measure, given, body, bound)
        return b.div(top, joint(lift, measure, given)) if given else top

    return mean


def _beside(lift: Lifter, named: list[Term]) -> set[Term]:
    """The variables that share a density with the named ones. Averaging over z holds the x of p(z, x)."""
    found: set[Term] = set()
    for call, operator in lift.calls.items():
        if operator.kind == "mass":
            slots = slots_of(call, operator)
            items = [item for item in (*slots.lists[0], *slots.given) if label_of(item).op == "sym"]
            own = set(map(c.variable_of, items))
            found |= set() if own.isdisjoint(named) else own
    return found


def _random_values(lift: Lifter, body: Term, measure: str) -> list[Term]:
    free = list(c.free_values(body))
    if measure != "p" or any(part.startswith("q") for part in _measures(body)):
        # The variables that this distribution is of, as far as the claim shows them.
        own = [
            c.variable_of(item)
            for call, operator in lift.calls.items()
            if operator.kind == "mass" and operator.stem.lower() == measure[0]
            for item in slots_of(call, operator).lists[0]
        ]
        lift.found.loose |= measure == "p" and len(free) > 1
        free = [found for found in free if found.args[0] in own] or free
    random = [found for found in free if found.args[1].name in lift.random or c.is_capital(found.args[1])]
    return random or free


def _measures(term: Term) -> list[str]:
    return [term.name] if term.op == c.MASS else [name for arg in term.args for name in _measures(arg)]


def _arguments(lift: Lifter, operator: Operator, slots: Slots, *counts: int) -> tuple[Mean, list[Term]]:
    if len(slots.lists) != 1 or len(slots.lists[0]) not in counts:
        raise Unmodelled("a moment has other arguments than it should")
    mean = _averaging(lift, operator, slots)
    return mean, [lift.afresh(item) for item in slots.lists[0]]


def _expectation(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    mean, (body,) = _arguments(lift, operator, slots, 1)
    return mean(body)


def covariance(mean: Mean, first: Term, second: Term) -> Term:
    def times(left: Term, right: Term) -> Term:
        return b.matmul(left, b.transpose(right)) if left.shape and right.shape else b.mul(left, right)

    if any(b.sizes(part)[1] is not b.ONE for part in (first, second)) or (second.shape and not first.shape):
        raise Unmodelled("a covariance is taken of something other than columns")
    return b.sub(mean(times(first, second)), times(mean(first), mean(second)))


def _covariance(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    mean, parts = _arguments(lift, operator, slots, *((1, 2) if operator.kind == "covariance" else (1,)))
    result = covariance(mean, parts[0], parts[-1])
    return sqrt(result) if operator.kind == "deviation" else result


def _correlation(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    mean, parts = _arguments(lift, operator, slots, 2)
    if any(part.shape for part in parts):
        raise Unmodelled("a correlation is taken of vectors")
    return b.div(covariance(mean, *parts), b.mul(*(sqrt(covariance(mean, part, part)) for part in parts)))


def _generating(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    if len(operator.sub) != 1 or operator.slots != "#" or slots.lists[0][0].shape:
        raise Unmodelled("a generating function is not of one variable")
    lift.random.add(operator.sub)
    own = lift.value(b.sym(operator.sub))
    return joint(lift, "p", [], exp(b.mul(lift(slots.lists[0][0]), own)), [own])


MEANINGS: dict[str, Meaning] = {
    "expect": _expectation,
    **dict.fromkeys(("variance", "covariance", "deviation"), _covariance),
    "correlation": _correlation,
    "generating": _generating,
}
