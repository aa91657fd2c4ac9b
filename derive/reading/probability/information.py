"""The meaning of entropy, mutual information and the divergences."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.reading.probability.lifting import Lifter, Meaning
from derive.reading.probability.moments import measure_of
from derive.reading.probability.probabilities import conditional, density, fitting_rows, joint
from derive.reading.probability.slots import Slots, is_distribution, slots_of
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.fold import folded
from derive.terms.names import PLACE, Name
from derive.terms.probability import ROW_SEPARATOR, Operator, Unmodelled
from derive.terms.term import Term
from derive.terms.walk import free_names, fresh, label_of, unnamed

Integrand = Callable[..., Term]


def _log(lift: Lifter, operator: Operator, argument: Term) -> Term:
    base = b.TWO if operator.sub == "2" else lift.base
    return b.log(argument, base)


def _entropy_of(lift: Lifter, operator: Operator, items: Sequence[Term], given: Sequence[Term]) -> Term:
    """A variable after the bar is averaged over, and a value is not."""
    fixed = [item for item in given if item.op in b.CONDITIONS or not c.is_capital(label_of(item))]
    if not any(c.is_capital(label_of(item)) for item in items):
        fixed = [item for item in given if item.op in b.CONDITIONS]
    values = [lift.value(_symbol(item)) for item in dict.fromkeys((*items, *given)) if item not in fixed]
    surprise = b.neg(_log(lift, operator, conditional(lift, "p", items, given)))
    top = joint(lift, "p", fixed, surprise, values)
    return b.div(top, joint(lift, "p", fixed)) if fixed else top


def _symbol(item: Term) -> Term:
    if label_of(item).op != "sym":
        raise Unmodelled("an entropy is taken of a function of variables")
    return item


def _is_law(item: Term) -> bool:
    item = unnamed(item) if unnamed(item).op == "call" else item
    if item.op == "mul" and all(map(_is_law, item.args)):
        return True
    found = c.operator_of(item)
    return (
        is_distribution(item) or (found is not None and found.kind == "mass") or _named_row(item) is not None
    )


def _named_row(item: Term) -> str | None:
    stem = item.name.head
    return (
        stem if item.op == "call" and stem not in ("p", "P") and any(fitting_rows(stem, item.args)) else None
    )


def _entropy(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    items = slots.lists[0]
    if len(slots.lists) > 1 or (slots.below and slots.below != (b.TWO,)):
        raise Unmodelled("an entropy has other arguments than it should")
    if slots.below:
        operator = operator._replace(sub="2")
    lift.found.continuous |= operator.stem == "h"
    if shares := _shares(items):
        items = [shares]
    if all(map(_is_law, items)) and len(items) < 3 and not slots.given:
        return _over(lift, items, lambda *p: b.neg(b.mul(p[0], _log(lift, operator, p[-1]))))
    if operator.sub not in ("", "2"):
        raise Unmodelled("an entropy has a subscript")
    return _entropy_of(lift, operator, items, slots.given)


def _shares(items: Sequence[Term]) -> Term | None:
    """The distribution in `H(0.3)` and `H(1/2, 1/4, 1/4)`."""
    numbers = [folded(item) for item in items]
    if not all(number.op == "num" and 0 <= number.number <= 1 for number in numbers):
        return None
    if len(numbers) == 1:
        numbers.append(b.num(1 - numbers[0].number))
    return b.matrix([[number] for number in numbers]) if sum(n.number for n in numbers) == 1 else None


def _information(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    lists = slots.lists if len(slots.lists) > 1 else [[item] for item in slots.lists[0]]
    if operator.sub or len(lists) > 2:
        raise Unmodelled("an information has other arguments than it should")
    if len(lists) == 1:
        if operator.stem != "I":
            raise Unmodelled("an information has one argument")
        lift.found.loose = True
        return b.neg(_log(lift, operator, conditional(lift, "p", lists[0], slots.given)))
    first, second = ([_symbol(item) for item in items] for items in lists)
    if len({c.is_capital(label_of(item)) for item in (*first, *second)}) > 1:
        raise Unmodelled("an information is between a variable and a value")
    before = _entropy_of(lift, operator, first, slots.given)
    return b.sub(before, _entropy_of(lift, operator, first, [*second, *slots.given]))


def _over(lift: Lifter, laws: Sequence[Term], integrand: Integrand) -> Term:
    """The total of a function of the probabilities that some distributions give to one outcome."""
    laws = [unnamed(law) if unnamed(law).op in ("matrix", "call") else law for law in laws]
    laws = [_as_named(lift, law) for law in laws]
    if count := next((len(_entries(part)) for law in laws for part in _lists(law)), 0):
        cells = [[_at(lift, law, place) for law in laws] for place in range(count)]
        return b.add(*(integrand(*cell) for cell in cells if folded(cell[0]) is not b.ZERO))
    if stem := _named_row(laws[0]):
        row, x = next(fitting_rows(stem, laws[0].args)), fresh("x", *laws)
        if row.vector or not all(_named_row(law) == stem for law in laws):
            raise Unmodelled("a divergence is between unlike distributions")
        body = integrand(*(density(lift, stem, x, law.args) for law in laws))
        return b.over("sum" if row.discrete else "integral", body, x, *row.support(*laws[0].args))
    symbols = _outcome(lift, laws)
    values = [lift.value(symbol) for symbol in symbols]
    return c.total(integrand(*(_at(lift, law, symbols) for law in laws)), values)


def _as_named(lift: Lifter, law: Term) -> Term:
    """The distribution that `P` stands for after `P: X ∼ Bern(a)`."""
    stated = lift.laws.about("follows", c.variable_of(law)) if law.op == "sym" else None
    if not stated:
        return law
    row, parameters = DISTRIBUTIONS[stated.name.split(ROW_SEPARATOR)[0]], stated.args[1:]
    return b.call(f"{row.spellings.split()[0]}({','.join('#' * len(parameters))})", *parameters)


def _lists(law: Term) -> list[Term]:
    law = unnamed(law)
    return [law] if law.op == "matrix" else [found for arg in law.args for found in _lists(arg)]


def _entries(matrix: Term) -> list[Term]:
    return [entry for row in b.rows_of(matrix) for entry in row]


def _outcome(lift: Lifter, laws: Sequence[Term]) -> list[Term]:
    """The variables of the distributions: their own arguments, or else those that the claim gives them."""
    own = [part for part, _ in c.operators(*laws, labels=False)]
    names = {Name(name).letter.lower() for law in laws for name in free_names(law)}
    others = [call for call, found in lift.calls.items() if found.stem.lower() in names]
    for call in (*own, *others):
        if (found := c.operator_of(call)) and found.kind == "mass":
            items = [item.args[0] if item.op == "eq" else item for item in slots_of(call, found).lists[0]]
            return [_symbol(item) for item in items]
    products = (law.args for law in laws if law.op == "mul")
    factors = [part for args in products for part in args if part.op == "sym" and is_distribution(part)]
    marginals = [variable for factor in factors for variable in _in_subscript(factor)]
    return list(dict.fromkeys(marginals)) if len(marginals) > 1 else [b.sym("x")]


def _in_subscript(law: Term) -> list[Term]:
    """What may be the variables of `P_{XY}`."""
    labels = (label for label in law.name.subscript if label != PLACE)
    letters = (b.sym(letter) for label in labels for letter in (label if label.isalpha() else [label]))
    return [c.variable_of(symbol) for symbol in (*letters, *law.args)]


def _at(lift: Lifter, law: Term, outcome: int | list[Term]) -> Term:
    """The probability of an outcome, which is a place in a list or the values of some variables."""
    law = unnamed(law)
    if law.op == "matrix" and isinstance(outcome, int) and outcome < len(_entries(law)):
        return _entries(law)[outcome]
    if law.op == "sym" and is_distribution(law):
        if isinstance(outcome, int):
            raise Unmodelled("only one of two distributions is listed")
        lift.found.loose |= bool(lift.laws.of("follows"))
        named = _in_subscript(law)
        own = [value for value in outcome if c.variable_of(value) in named]
        if own and len(own) == len(named):  # `p_x` is the marginal of x
            return joint(lift, measure_of(lift, b.sym(law.name.stem)), own)
        return joint(lift, measure_of(lift, law), outcome)
    if law.op in ("add", "mul", "div", "neg"):
        return b.apply(law.op, *(_at(lift, arg, outcome) for arg in law.args))
    if law.shape:
        raise Unmodelled("two distributions are listed over different outcomes")
    return lift(law)


def _two_laws(slots: Slots) -> list[Term]:
    laws = [item for items in (*slots.lists, slots.given) for item in items]
    if len(laws) != 2 or not all(map(_is_law, laws)):
        raise Unmodelled("a divergence is not between two distributions")
    return laws


def _divergence(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    return _over(lift, _two_laws(slots), lambda p, q: b.mul(p, _log(lift, operator, b.div(p, q))))


def _cross(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    return _over(lift, _two_laws(slots), lambda p, q: b.neg(b.mul(p, _log(lift, operator, q))))


def _jensen(lift: Lifter, operator: Operator, slots: Slots) -> Term:
    def to_middle(p: Term, q: Term) -> Term:
        return b.mul(p, _log(lift, operator, b.div(p, b.div(b.add(p, q), b.TWO))))

    laws = _two_laws(slots)
    return b.div(b.add(_over(lift, laws, to_middle), _over(lift, laws[::-1], to_middle)), b.TWO)


MEANINGS: dict[str, Meaning] = {
    "entropy": _entropy,
    "information": _information,
    "divergence": _divergence,
    "cross": _cross,
    "jensen": _jensen,
}
