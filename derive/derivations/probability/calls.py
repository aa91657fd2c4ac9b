"""Probabilities, moments and entropies as they are written, and those whose values the text states."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from derive.reading.formula import read_term
from derive.reading.probability.roles import event_of
from derive.reading.probability.slots import slots_of
from derive.reading.scope import Scope
from derive.terms import build as b
from derive.terms.printer import latex
from derive.terms.probability import INFORMATION, operator_of
from derive.terms.term import Term

_USUAL_STEMS = {
    "mass": "P",
    "expect": r"\mathbb{E}",
    "variance": r"\mathrm{Var}",
    "covariance": r"\mathrm{Cov}",
    "entropy": "H",
    "information": "I",
}


@dataclass(frozen=True)
class Call:
    """`I(X;Y|Z)` has two lists and one given item. `P(A ∩ B)` has one list of two."""

    term: Term
    kind: str
    lists: tuple[tuple[Term, ...], ...]
    given: tuple[Term, ...]

    @staticmethod
    def of(term: Term) -> Call | None:
        """Raises Unmodelled, or NeedsSize."""
        if not (operator := operator_of(term)):
            return None
        slots = slots_of(term, operator)
        *lists, given = (_flat(items) for items in (*slots.lists, slots.given))
        return Call(term, operator.kind, tuple(lists), given)

    @property
    def items(self) -> tuple[Term, ...]:
        return tuple(item for items in self.lists for item in items)

    @property
    def averages(self) -> bool:
        """Whether a variable stands after the bar, as in `H(X|Y)`, and not only values of it."""
        return any(item.op not in b.CONDITIONS for item in self.given)

    @property
    def key(self) -> Hashable:
        """The same for all spellings and orders."""
        is_event = self.kind == "mass"
        *lists, given = (
            frozenset(map(event_of, items) if is_event else items) for items in (*self.lists, self.given)
        )
        is_ordered = self.kind in INFORMATION and not all(_is_variable(item) for item in self.items)
        return self.kind, self.items if is_ordered else frozenset(lists), given


def _is_variable(item: Term) -> bool:
    return item.op == "sym" and item.name.stem.isupper() and item.name.letter not in "PQ"


def _flat(items: Sequence[Term]) -> tuple[Term, ...]:
    return tuple(part for item in items for part in (_flat(item.args) if _is_meet(item) else (item,)))


def _is_meet(item: Term) -> bool:
    return item.name == r"# \cap #"


class Vocabulary:
    """Writes calls as the author does."""

    def __init__(self, scope: Scope, asked: Sequence[Call]) -> None:
        defined = [d for found in scope.definitions.values() for d in found if not d.parameters]
        heads = [found.head for found in sorted(defined, key=lambda found: found.order)]
        self.stated = {call.key: call for call in map(Call.of, heads) if call}
        self._known = [*self.stated.values(), *asked]
        own = {found.kind: found.stem for call in self._known if (found := operator_of(call.term))}
        self._stems = _USUAL_STEMS | {
            kind: own[kind] for kind in ("mass", "expect", "entropy") if kind in own
        }

    def call(self, kind: str, *lists: Sequence[Term], given: Sequence[Term] = ()) -> Term:
        def listed(items: Sequence[Term]) -> str:
            are_sets = kind == "mass" and not any(item.op in b.CONDITIONS for item in items)
            return (r" \cap " if are_sets else ", ").join(map(latex, items))

        inside = "; ".join(map(listed, lists)) + (f" | {listed(given)}" if given else "")
        term = read_term(f"{self._stems[kind]}({inside})")
        call = Call.of(term)
        return self.stated.get(call.key, call).term if call else term

    def mass_of(self, values: Mapping[Term, Term], given: Sequence[Term]) -> Term:
        events = [b.compare(variable, "=", value) for variable, value in values.items()]
        return self.call("mass", events, given=given)

    def opposite(self, event: Term) -> Term | None:
        """The complement of a plain event, or the reverse. `X = 0` is only the likely one of `X = 1`."""
        meaning = event_of(event)
        if meaning.op == "not":
            return meaning.args[0] if meaning.args[0].op == "sym" else None
        if event.op == "eq" and event.args[1] in (b.ZERO, b.ONE):
            return b.compare(event.args[0], "=", b.num(1 - event.args[1].number))
        if meaning.op != "sym":
            return None
        written = (item for call in self._known for item in (*call.items, *call.given))
        own = (item for item in written if event_of(item) is Term("not", (meaning,)))
        return next(own, b.power(event, b.sym("c")))
