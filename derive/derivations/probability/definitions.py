"""A quantity straight from its distribution: the defining sum or integral, and the numbers put in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from derive.derivations.probability.calls import Call, Vocabulary
from derive.derivations.style import Style, as_decimal
from derive.evaluate.numbers import entries
from derive.reading.probability.laws import Laws
from derive.reading.scope import OPEN
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.probability import ROW_SEPARATOR, variable_of
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, fresh, label_of, substitute

Outcome = dict[Term, Term]  # the value of each variable


@dataclass(frozen=True)
class Table:
    cells: tuple[tuple[Outcome, Fraction], ...]
    style: Style

    @staticmethod
    def holding(variables: Sequence[Term], laws: Laws) -> Table | None:
        for law in laws.of("table"):
            own = [label_of(variable) for variable in law.args[0].args]
            if variables and set(variables) <= set(own):
                cells = [(dict(zip(own, c.args, strict=False)), c.args[-1].number) for c in law.args[1:]]
                return Table(tuple(cells), _style_of([share for _, share in cells]))
        return None

    def given(self, conditions: Sequence[Term]) -> Table:
        met = [(at, share) for at, share in self.cells if all(_is_met(one, at) for one in conditions)]
        whole = sum(share for _, share in met) if conditions else 1
        return Table(tuple((at, share / whole) for at, share in met if whole), self.style)

    def marginal(self, variables: Sequence[Term]) -> list[tuple[Outcome, Term]]:
        """The outcomes that can happen, with their probabilities."""
        totals: dict[tuple[Term, ...], Fraction] = {}
        for outcome, share in self.cells:
            values = tuple(outcome[variable] for variable in variables)
            totals[values] = totals.get(values, Fraction(0)) + share
        found = [(values, share) for values, share in totals.items() if share]
        return [(dict(zip(variables, values, strict=True)), self.style.number(s)) for values, s in found]

    def written_out(self, call: Call, base: Term) -> Term | None:
        outcomes = self.marginal(free_symbols(*call.items)) if call.kind != "mass" else []
        if call.kind == "entropy":
            return b.add(*[b.neg(b.mul(share, logarithm(share, base))) for _, share in outcomes])
        if call.kind == "expect":
            return b.add(*[b.mul(substitute(call.items[0], at), share) for at, share in outcomes])
        met = [share for at, share in self.cells if all(_is_met(item, at) for item in call.items)]
        return b.add(*map(self.style.number, met)) if call.kind == "mass" else None


def _style_of(shares: Sequence[Fraction]) -> Style:
    """Tenths and hundredths are written as decimals, and sixteenths as fractions."""
    return Style(decimals=all(map(as_decimal, shares)) and any(s.denominator % 5 == 0 for s in shares))


def _is_met(condition: Term, outcome: Outcome) -> bool:
    there = substitute(condition, outcome)
    if there.op == "eq" and free_names(there):  # a value that is a word
        return there.args[0] is there.args[1]
    return not free_names(there) and entries(b.cases((b.ONE, there), (b.ZERO, b.ONE))) == [Fraction(1)]


def logarithm(argument: Term, base: Term) -> Term:
    return b.apply("ln", argument) if base is b.E else b.log(argument, base)


def _summed(body: Term, indices: Sequence[Term]) -> Term:
    for index in reversed(indices):
        body = b.over("sum", body, index, OPEN, OPEN)
    return body


def defining_sum(call: Call, words: Vocabulary, base: Term) -> Term | None:
    """As it is written: over the values of the variables, or over the places of two lists."""
    if call.kind not in ("entropy", "expect") or not (variables := free_symbols(*call.items)):
        return None
    values = {variable: variable_of(variable) for variable in variables}
    if any(variable is value for variable, value in values.items()):
        return None
    mass = words.mass_of(values, call.given)
    if call.kind == "expect":
        return _summed(b.mul(substitute(call.items[0], values), mass), list(values.values()))
    return b.neg(_summed(b.mul(mass, logarithm(mass, base)), list(values.values())))


def over_lists(kind: str, lists: Sequence[Term], base: Term) -> Term | None:
    """The defining sum for distributions that are typed vectors."""
    if not lists or not all(one.op == "named" and one.shape for one in lists):
        return None
    index = fresh("i", *lists)
    places = [(b.ONE, index) if one.shape[0] is b.ONE else (index, b.ONE) for one in lists]
    p, q = (b.entry(lists[k], *places[k]) for k in (0, -1))
    body = b.mul(p, logarithm(b.div(p, q) if kind == "divergence" else q, base))
    total = b.over("sum", body, index, b.ONE, b.length(lists[0]))
    return {"divergence": total, "entropy": b.neg(total), "cross": b.neg(total)}.get(kind)


def by_named_law(call: Call, law: Term, base: Term) -> tuple[Term, str] | None:
    """With the mass function or density of the one variable put in."""
    row = DISTRIBUTIONS[law.name.split(ROW_SEPARATOR)[0]]
    variable, parameters = label_of(law.args[0]), law.args[1:]
    item = call.items[0]
    if row.vector or call.items[1:]:
        return None
    reason = f"the {row.name.split(',')[0]} {'mass function' if row.discrete else 'density'}"
    if call.kind == "mass" and item.op == "eq" and item.args[0] is variable and row.discrete:
        return row.density(item.args[1], *parameters), reason
    ends = row.support(*parameters)
    if ends == (b.ZERO, b.ONE) and row.discrete and call.kind in ("expect", "entropy"):
        shares = [(end, row.density(end, *parameters)) for end in ends[::-1]]
        if call.kind == "expect":
            return b.add(*[b.mul(substitute(item, {variable: end}), share) for end, share in shares]), reason
        return b.add(*[b.neg(b.mul(share, logarithm(share, base))) for _, share in shares]), reason
    if call.kind != "expect":
        return None
    x = fresh(variable_of(variable).name, law, item)
    body = b.mul(substitute(item, {variable: x}), row.density(x, *parameters))
    return b.over("sum" if row.discrete else "integral", body, x, *ends), reason
