"""Gives probability its meaning: every operator becomes totals over the masses of one joint distribution."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from derive.reading.probability.laws import Laws
from derive.reading.probability.notation import Notation
from derive.reading.probability.roles import random_names
from derive.reading.probability.slots import Slots, is_distribution, slots_of, whole, written_out
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.fold import folded
from derive.terms.names import PLACE, Name
from derive.terms.probability import Operator, Unmodelled
from derive.terms.probability_model import Follows
from derive.terms.stack import shallow
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, fresh, label_of, substitute, subterms, unnamed

Meaning = Callable[["Lifter", Operator, Slots], Term]
_MINUS_INFINITY = b.neg(b.INFINITY)
_MOMENT_LETTERS = (r"\mu", r"\sigma", r"\rho", r"\Sigma")


@dataclass
class Findings:
    """What came to light on the way."""

    symbols: dict[Term, Term] = field(default_factory=dict)  # each variable, as it is written
    events: set[Term] = field(default_factory=set)
    named: list[Follows] = field(default_factory=list)  # the densities that are written by name
    targets: list[Term] = field(default_factory=list)  # the values before the bar of the first probability
    continuous: bool = False
    thresholds: bool = False  # a random variable is compared with a symbol
    loose: bool = False  # something was guessed or left out, so a failure shows no fault


class Lifter:
    """With `defined`, an operator to which the text gave a value has that value, and else its meaning."""

    def __init__(
        self,
        meanings: Mapping[str, Meaning],
        sides: Sequence[Term],
        calls: dict[Term, Operator],
        laws: Laws,
        base: Term,
        *,
        defined: bool,
    ) -> None:
        self.meanings = meanings  # by the kind of operator
        self.calls, self.laws, self.base, self.defined = calls, laws, base, defined
        self.random = random_names(sides, calls, laws)
        self.found = Findings(continuous="continuous" in laws.said and "discrete" not in laws.said)
        self.notation = Notation(calls, laws)
        self.values = dict(self.notation.values)  # symbols that stand for a value, and of which variable
        self._done: dict[Term, Term] = {}

    def variable(self, symbol: Term) -> Term:
        self.found.loose |= unnamed(symbol).op not in ("sym", "num")
        symbol = label_of(symbol)
        if symbol.op != "sym":
            raise Unmodelled("an argument is not a plain variable")
        symbol = symbol.with_args(tuple(map(folded, symbol.args)))
        variable = c.variable_of(symbol)
        if variable not in self.found.symbols or c.is_capital(symbol):
            self.found.symbols[variable] = symbol
        return variable

    def value(self, symbol: Term) -> Term:
        """The value that a symbol stands for."""
        label = label_of(symbol)
        plain = label.with_args(tuple(map(folded, label.args)))
        return c.value(self.variable(self.values.get(label, symbol)), plain)

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._lifted(shallow(term))
        return self._done[term]

    def _lifted(self, term: Term) -> Term:
        if term.op == "sym":
            return self._symbol(term)
        if term.op == "named":
            return self._named(term)
        if (operator := c.operator_of(term)) and any(known.name == term.name for known in self.calls):
            return self.meanings[operator.kind](self, operator, slots_of(term, operator))
        if term.op in ("sum", "prod", "integral") and self._is_probabilistic(term.args[0]):
            return self._binder(term)
        if term.name.startswith("(#)") and c.operator_of(term.args[0]):
            raise Unmodelled("a script after an expectation is not understood")
        result = term.with_args(tuple([self(arg) for arg in term.args]))
        if c.is_lifted(result) and (bound_by(term) or term.op in ("diff", "antiderivative")):
            raise Unmodelled("a derivative or a limit acts on a probability")
        return result

    def _symbol(self, symbol: Term) -> Term:
        if mean := _sample_mean(symbol, self.laws):
            return self(mean)
        if symbol.name in self.random or symbol in self.values:
            return self.value(symbol)
        if is_distribution(symbol) and symbol.name in self.notation.distributions:
            raise Unmodelled("a distribution is used as a number")
        self.found.loose |= _is_of_a_variable(symbol.name) or "bar" in symbol.name.accents
        return symbol

    def _named(self, term: Term) -> Term:
        label, body = term.args
        if label in self.calls and not self.defined:
            is_formula = free_names(body) and not c.operators(body)
            if not (is_formula and self.calls[label].kind == "mass"):
                return self(label)
        lifted = self(body)
        if label.op == "sym" and label.name in self.laws.random_names() and not c.is_lifted(lifted):
            return self.value(label)
        return lifted if c.is_lifted(lifted) else term.with_args((label, lifted))

    def _is_probabilistic(self, body: Term) -> bool:
        return any(c.operator_of(part) or part.name in self.random for part in subterms(body, labels=True))

    def _binder(self, term: Term) -> Term:
        body, index, low, high = term.args
        indexed = [
            p for p in subterms(body, labels=True) if p.op == "sym" and index.name in free_names(p) and p.args
        ]
        if term.op == "sum" and (over_values := self._over_listed_values(term, indexed)):
            return over_values
        if any(part.name in self.random or part in self.values for part in indexed) and term.op != "integral":
            places = written_out(whole(low), whole(high))
            parts = [self(substitute(body, {index: b.num(place)})) for place in places]
            return b.add(*parts) if term.op == "sum" else b.mul(*parts)
        owner = self.notation.owner(index) if term.op != "prod" else None
        if owner is None or (
            self._is_specified(owner) and not _is_unstated(high) and low is not _MINUS_INFINITY
        ):
            return self._ordinary(term)
        if not _is_everything(term):
            raise Unmodelled("a sum or an integral covers part of a variable's range")
        self.found.continuous |= term.op == "integral"
        lifted = self._with(body, {**self.values, index: owner})
        own = c.value(self.variable(owner), index)
        free = c.free_values(lifted)
        capitals = [found for found in free if found.args[0] is own.args[0] and c.is_capital(found.args[1])]
        return c.total(lifted, [own] if own in free else capitals[:1] or [own])

    def afresh(self, term: Term) -> Term:
        """Lifted again, since a subscript may have made more of its symbols random."""
        return self._with(term, self.values)

    def _with(self, body: Term, values: dict[Term, Term]) -> Term:
        outer, done = self.values, self._done
        self.values, self._done = values, {}
        try:
            return self(body)
        finally:
            self.values, self._done = outer, done

    def _ordinary(self, term: Term) -> Term:
        """The index is a plain number, though it may be a value of a variable whose distribution is known."""
        body, index, *limits = term.args
        lifted = self.afresh(body)
        own = {found: index for found in c.free_values(lifted) if found.args[1] is index}
        return term.with_args((c.with_values(lifted, own), index, *map(self, limits)))

    def _is_specified(self, owner: Term) -> bool:
        variable = c.variable_of(owner)
        tabled = [symbol for table in self.laws.of("table")[:1] for symbol in table.args[0].args]
        return bool(self.laws.about("follows", variable)) or variable in map(c.variable_of, tabled)

    def _over_listed_values(self, term: Term, indexed: list[Term]) -> Term | None:
        """In `Σ_i x_i p(x_i)` and `Σ_i P(B|A_i) P(A_i)`, the index runs through one variable's values."""
        body, index, low, high = term.args
        if (
            len(indexed) != 1
            or indexed[0].args != (index,)
            or not self.notation.lists_values(indexed[0], body)
        ):
            return None
        if low not in (b.ZERO, b.ONE) or high.op not in ("sym", "const"):
            return None
        plain = b.sym(indexed[0].name.but(subscript=()), shape=indexed[0].shape)
        body = substitute(body, {indexed[0]: plain})
        if index.name in free_names(body) or indexed[0].name.subscript != (PLACE,):
            return None
        owner = self.values.get(indexed[0], plain)
        owner = plain if owner is indexed[0] else owner
        lifted = self._with(body, {**self.values, plain: owner})
        return c.total(lifted, [c.value(self.variable(owner), plain)])


def _is_of_a_variable(name: Name) -> bool:
    """A name such as σ_X, like a mean with a bar, is tied to its variable by custom alone."""
    first = name.subscript[0][:1] if name.subscript and not name.indices else ""
    return name.stem in _MOMENT_LETTERS and (first.isupper() or first in ("x", "y", "z"))


def _sample_mean(symbol: Term, laws: Laws) -> Term | None:
    r"""`\bar{X}`, where the text has a sample `X_1, …, X_n`."""
    name = symbol.name
    if name.accents[:1] != ("bar",) or name.subscript not in ((), (PLACE,), ("n",)):
        return None
    for sample in laws.of("identical"):
        member = label_of(sample.args[0])
        if member.name == name.but(accents=name.accents[1:], subscript=(PLACE,)) and len(sample.args) > 1:
            size = symbol.args[0] if symbol.args else sample.args[1]
            index = fresh("i", size)
            return b.div(b.over("sum", member.with_args((index,)), index, b.ONE, size), size)
    return None


def _is_unstated(limit: Term) -> bool:
    return limit.op == "sym" and (limit.name.font == "mathrm" or r"\mathrm{high}" in limit.name.subscript)


def _is_everything(binder: Term) -> bool:
    _, index, low, high = binder.args
    if high.name.stem == r"\mathrm{size}" and high.name.subscript:
        of_set = Name(high.name.subscript[0])
        is_support = of_set.stem in ("R", "S") and bool(of_set.subscript)
        is_space = of_set.font in ("mathcal", "mathbb", "mathrm") or of_set.stem in (r"\Omega", r"\Theta")
        return is_support or is_space or of_set.stem.lower() == index.name
    if _is_unstated(high) or (high is b.INFINITY and low is _MINUS_INFINITY):
        return True
    return binder.op == "sum" and low in (b.ZERO, b.ONE) and (high is b.INFINITY or high.op == "sym")
