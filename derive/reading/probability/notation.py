"""How one claim uses `p` and `P`: which symbols are values or events, and which distributions differ."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import event_of
from derive.reading.probability.slots import NeedsSize, Slots, is_distribution, slots_of, subscript_of
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.probability import Operator, Unmodelled
from derive.terms.term import Term
from derive.terms.walk import label_of, subterms

# A subscript that names variables, as in `f_{X|Y}`
VARIABLES = re.compile(r"[A-Z][A-Z,| ]*")


class Notation:
    """How one claim uses `p`: its values, its events, and how many distributions it has."""

    def __init__(self, calls: dict[Term, Operator], laws: Laws) -> None:
        self.values: dict[Term, Term] = {}
        self.equated: set[Term] = set()  # the variables that are set equal to something
        self.distributions: set[str] = set()
        self.events = {c.variable_of(symbol) for law in laws.of("exclusive") for symbol in law.args}
        self.subscripts: dict[str, set[str]] = {}
        parts = subterms(*calls)
        self.plain = frozenset(
            part.name for part in parts if part.op == "sym" and part.name.font != "mathcal"
        )
        args = [arg for call, operator in calls.items() if operator.kind == "mass" for arg in call.args]
        for root in (arg.args[0] for arg in args if arg.op == "pow" and arg.args[1] is b.TWO):
            if root in args or (root.op == "sym" and laws.about("follows", c.variable_of(root))):
                raise Unmodelled("both a variable and its square have a density")
        self._keep_apart(calls)
        for call, operator in calls.items():
            try:
                self._note(operator, slots_of(call, operator))
            except NeedsSize:
                continue
        self._keep_laws_apart(calls)

    def _keep_laws_apart(self, calls: dict[Term, Operator]) -> None:
        """As with masses, for the distributions under its means and in its divergences."""
        alike: dict[object, set[tuple[str, str]]] = {}
        for call, operator in calls.items():
            with suppress(NeedsSize, Unmodelled):
                for stem, sub, variables in _laws_in(operator, slots_of(call, operator)):
                    alike.setdefault((_letter(stem), variables), set()).add((stem, sub))
        for names in alike.values():
            if len({sub for _, sub in names}) < len(names):
                raise Unmodelled("two spellings of a letter may be different distributions")
            for stem, sub in names:
                if sub or len(names) > 1:
                    self.subscripts.setdefault(_letter(stem), set()).add(sub)

    def _keep_apart(self, calls: dict[Term, Operator]) -> None:
        """Names that we would read alike are different things, if the claim sets them side by side."""
        masses = [(call, found) for call, found in calls.items() if found.kind == "mass"]
        for (call, one), (other_call, other) in combinations(masses, 2):
            alike = one.slots == other.slots and _arguments(call, one) == _arguments(other_call, other)
            if (
                alike
                and _letter(one.stem) == _letter(other.stem)
                and not VARIABLES.search(one.sub + other.sub)
            ):
                if one.stem != other.stem and {one.stem, other.stem} & {"p", "q", "f"}:
                    raise Unmodelled("two functions of the same values may be different distributions")
                self.subscripts.setdefault(_letter(one.stem), set()).update((one.sub, other.sub))
        parameters = {
            (found.sub, call.args[: found.sub.count("#")])
            for call, found in calls.items()
            if found.kind in c.MOMENTS and found.sub and _is_parameter(call, found)
        }
        if len(parameters) > 1:
            raise Unmodelled("moments are taken at different values of a parameter")

    def _note(self, operator: Operator, slots: Slots) -> None:
        items = [item for found in slots.lists for item in found]
        if operator.kind in c.INFORMATION:
            self.distributions.update(
                item.name for item in items if item.op == "sym" and is_distribution(item)
            )
        if operator.kind == "mass":
            if operator.sub and not VARIABLES.fullmatch(operator.sub):
                self.subscripts.setdefault(_letter(operator.stem), set()).add(operator.sub)
            items = named_items(operator, [*items, *slots.given])
        for item in items if operator.kind == "mass" else slots.given:
            self._note_event(event_of(item, self.plain), False)

    def _note_event(self, event: Term, negated: bool) -> None:
        if event.op in ("and", "or", "not"):
            for part in event.args:
                self._note_event(part, negated or event.op != "and")
        elif event.op == "sym" and negated:
            self.events.add(c.variable_of(event))
        elif event.op == "sym":
            self.values.setdefault(event, event)
        elif event.op == "eq":
            variable, value = label_of(event.args[0]), event.args[1]
            self.equated.add(variable)
            if variable.op == value.op == "sym" and not c.is_capital(value):
                self.values[value] = variable

    def measure(self, stem: str, sub: str, below: Sequence[Term] = ()) -> str:
        """`p_θ` is `p`, unless the claim has `p_φ` too."""
        letter = _letter(stem)
        several = len(self.subscripts.get(letter, set()) | {sub}) > 1 or "#" in sub or "mathrm" in sub
        return f"{letter}_{{{sub}{','.join(map(repr, below))}}}" if sub and several else letter

    def owner(self, index: Term) -> Term | None:
        """The variable whose values a sum runs through."""
        if index in self.values:
            return self.values[index]
        return next((s for s in self.values if c.variable_of(s) is c.variable_of(index)), None)

    def lists_values(self, member: Term, body: Term) -> bool:
        """Whether the member of a family is a value, and some probability of it is a factor of the body."""
        body = body.args[0] if body.op in ("neg", "div", "sum") else body
        if body.op in ("mul", "neg", "div", "sum", "add"):
            return any(self.lists_values(member, part) for part in body.args)
        found = c.operator_of(body)
        return found is not None and found.kind == "mass" and member in body.args


def _arguments(call: Term, operator: Operator) -> tuple[Term, ...]:
    return call.args[operator.sub.count("#") :]


def _laws_in(operator: Operator, slots: Slots) -> Iterator[tuple[str, str, frozenset[Term]]]:
    """The stem, the subscript and the variables of each distribution that an operator is taken under."""
    if operator.kind in c.INFORMATION:
        laws = subterms(*(item for found in slots.lists for item in found), *slots.given)
    elif operator.kind in c.MOMENTS and (law := subscript_of(operator, slots.below)[1]):
        laws = iter([label_of(law)])
    else:
        return
    for law in laws:
        if law.op == "sym" and is_distribution(law):
            yield law.name.stem, ",".join(law.name.subscript), frozenset()
        elif operator.kind in c.MOMENTS and (inner := c.operator_of(law)) and inner.kind == "mass":
            yield inner.stem, inner.sub, frozenset(map(c.variable_of, _arguments(law, inner)))


def _is_parameter(call: Term, operator: Operator) -> bool:
    """Whether the subscript of a moment names neither a distribution nor one of its variables."""
    variables, distribution = subscript_of(operator, call.args[: operator.sub.count("#")])
    inside = {c.variable_of(part) for part in subterms(*_arguments(call, operator), labels=True)}
    return distribution is None and inside.isdisjoint(map(c.variable_of, variables))


def _letter(stem: str) -> str:
    return "q" if stem in ("q", "Q") else "p"


def named_items(operator: Operator, items: list[Term]) -> list[Term]:
    """`f_{X|Y}(a|b)` is `f(X = a|Y = b)`."""
    letters = re.findall("[A-Z]", operator.sub) if VARIABLES.fullmatch(operator.sub) else []
    if len(letters) > len(items):
        raise Unmodelled("a density has fewer arguments than variables")
    pairs = [b.compare(b.sym(letter), "=", item) for letter, item in zip(letters, items, strict=False)]
    return [*pairs, *items[len(pairs) :]]
