"""What varies under each expectation, though the notation does not say so.

To let a constant vary loses a proof, and to hold a random quantity fixed makes a false one. So a quantity
varies unless the link shows that it is fixed: it is a rate, it is given, or it stands outside as well.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.reading.measures.binding import EXPECTED, UNION, listed_variables
from derive.reading.measures.functions import is_operated
from derive.reading.measures.variables import (
    POLICY,
    Slot,
    is_customary,
    is_probability,
    letter_of,
    parted,
    variable_of,
)
from derive.reading.resolve.matching import offset, parts_of
from derive.reading.scope import OPEN, Scope
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.probability import Unmodelled, is_conditioned, operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, label_of, subterms
from derive.terms.work import spend

_RATES = (r"\gamma", r"\lambda", r"\alpha", r"\beta", r"\eta")
_CONSTANTS = (*_RATES, "a", "b", "c", "n", "N", "T", "L", r"\mu", r"\sigma", r"\theta", r"\phi", POLICY)
_RANDOM = ("X", "Y", "Z", r"\xi")
_STEPS = ("t", "k", "n")
_LAWS = ("p", "q", "P", "Q", "D", POLICY, r"\theta", r"\mu", r"\nu", r"\rho", r"\phi")


class Average(NamedTuple):
    """The operator of an expectation that names no density: `E`, `E_t`, `E_x`, `E_q` or `E[· | x]`."""

    name: Name
    scripts: tuple[Term, ...]
    given: tuple[Slot, ...]

    def of(self, body: Term) -> Term:
        given = (part for slot in self.given for part in dict.fromkeys(slot) if part)
        return b.call(self.name, *self.scripts, body, *given)

    @property
    def listed(self) -> list[Term]:
        """The symbols of its subscript."""
        text = ",".join(item for item in self.name.subscript if item != "#")
        return [*listed_variables(text), *map(variable_of, self.scripts)]

    @property
    def step(self) -> Term | None:
        """The t of `E_t`, which is given all that came before."""
        bases = [offset(script)[0] for script in self.listed]
        return self.listed[0] if len(bases) == 1 and bases[0].name in _STEPS else None

    @property
    def names_a_law(self) -> bool:
        return not self.step and any(symbol.name.letter in _LAWS for symbol in self.listed)

    @property
    def is_total(self) -> bool:
        return not self.given and (self.names_a_law or not self.name.subscript)

    @property
    def knows_a_history(self) -> bool:
        """Whether it is given more than a list of plain variables."""
        variables = [label_of(slot.variable) for slot in self.given if slot.variable]
        return not variables or any(v.args or v.name.font == "mathcal" for v in variables)


def average_of(term: Term) -> tuple[Average, Term] | None:
    """The operator and what it acts on."""
    operator = operator_of(term)
    if operator is None or operator.kind != "expect" or operator.stem == r"\langle":
        return None
    start = term.name.indices
    if is_conditioned(inner := term.args[-1]) and operator.slots == "#":
        term = b.call(term.name.but(brackets=f"({inner.name})"), *term.args[:start], *inner.args)
    found = parted(term)
    if found is None or len(found.outcomes) != 1 or found.outcomes[0].variable is not found.outcomes[0].value:
        raise Unmodelled("an expectation is given something that is no variable")
    name = Name.of("E", "mathbb", subscript=term.name.subscript, brackets=term.name.brackets)
    return Average(name, term.args[:start], found.given), term.args[start]


def is_over_a_space(term: Term) -> bool:
    """Whether a binder runs through all the values of a variable, as against the places of a sequence."""
    if term.op not in ("sum", "integral", "maxover", "minover") or term.args[2] is not OPEN:
        return False
    body, variable, _, limit = term.args
    if term.name:
        return True
    whole = limit is OPEN or is_whole_set(limit.name, variable)
    calls = (part for part in subterms(body) if part.op == "call" and not average_of(part))
    return whole and any(variable in call.args[call.name.indices :] for call in calls)


def is_whole_set(name: Name, variable: Term) -> bool:
    """`𝒜` holds every a, while `𝒟` may hold only some x."""
    return name.letter.lower() in (variable.name.letter.lower(), r"\omega") or name.font == "mathbb"


# An operator: an average, or the letter that a sum or an integral runs through
Over = Average | Name


class Draws:
    def __init__(self, scope: Scope, terms: Sequence[Term]) -> None:
        self.scope = scope
        said = [law for law in scope.laws if law.op in ("probability.random", "probability.follows")]
        self.said = {s.name.stem for law in said for s in law.args[: 1 if law.name else None]}
        self.constant = {s.name for law in scope.laws if law.op == "probability.constant" for s in law.args}
        self.places: dict[Term, set[frozenset[Over]]] = {}  # the operators around each occurrence
        self.bodies: dict[tuple[Over, Term], set[Term]] = {}  # the quantities under each expectation
        self.conditions: set[tuple[Name, Term]] = set()  # what the density of a letter is given
        self.forced: set[tuple[Over, Term]] = set()
        self._seen: dict[tuple[Term, frozenset[Over], frozenset[Term]], set[Term]] = {}
        for term in terms:
            # A comparison with no expectation holds for every outcome, and so fixes nothing.
            if term.op not in b.CONDITIONS or any(map(average_of, parts_of(term))):
                self._quantities(term, frozenset(), frozenset())
        for (over, body), inside in sorted(self.bodies.items(), key=lambda item: len(item[1])):
            self._force(over, body, inside)

    def _quantities(self, term: Term, around: frozenset[Over], bound: frozenset[Term]) -> set[Term]:
        key = term, around, bound
        if key not in self._seen:
            spend(1)
            self._seen[key] = set(self._found(term, around, bound))
        return self._seen[key]

    def _found(self, term: Term, around: frozenset[Over], bound: frozenset[Term]) -> Iterator[Term]:
        if average := average_of(term):
            inside = self._quantities(average[1], around | {average[0]}, bound)
            self.bodies[average] = inside
            yield from inside
        elif variables := bound_by(term):
            letter = letter_of(variables[0])
            sums = is_over_a_space(term) and term.op in ("sum", "integral")
            own = bound.union(map(variable_of, variables))
            inside = self._quantities(term.args[0], around | {letter} if sums else around, own)
            if term.name == EXPECTED and term.args[0].op == "mul":
                self.bodies[letter, term] = inside
            yield from inside
        else:
            own_name = quantity_of(term)
            if own_name and own_name not in bound:
                self.places.setdefault(own_name, set()).add(around)
                yield own_name
            if density := parted(term):
                letters = [letter_of(slot.value) for slot in density.outcomes if slot.value]
                slots = (*density.given, *(density.outcomes if is_customary(density) else ()))
                given = [s for slot in slots if slot.value for s in subterms(slot.value)]
                self.conditions.update((letter, variable_of(s)) for letter in letters for s in given)
            for part in _values_in(term):
                yield from self._quantities(part, around, bound)

    def _force(self, over: Over, body: Term, inside: set[Term]) -> None:
        """Nobody takes the expectation of a constant."""
        if any(self.varies(quantity, over) for quantity in inside):
            return
        if not isinstance(over, Average) and body.args[1] in subterms(*body.args[0].args[1:]):
            return
        loose = [q for q in inside if not self._is_given(q, over) and q.name not in self.constant]
        likely = [quantity for quantity in loose if quantity.name.stem not in _CONSTANTS]
        if isinstance(over, Average) and not any(self._is_given(q, over) for q in inside):
            likely = likely or [quantity for quantity in loose if not self._stands_outside(quantity)]
        symbols = [quantity for quantity in likely if quantity.op == "sym"]
        self.forced.update((over, quantity) for quantity in symbols or likely)

    def _is_given(self, quantity: Term, over: Over) -> bool:
        if not isinstance(over, Average):
            return (over, quantity) in self.conditions
        if any(part and variable_of(part) is quantity for slot in over.given for part in slot):
            return True
        if over.step is None or quantity.op != "sym" or len(quantity.args) != 1:
            return False
        (base, lag), (now, shift) = offset(quantity.args[0]), offset(over.step)
        is_state = any(found.parameters for found in self.scope.definitions.get(quantity.name, ()))
        return base is now and lag < shift + is_state

    def _stands_outside(self, quantity: Term) -> bool:
        return any(
            not any(isinstance(o, Average) for o in around) for around in self.places.get(quantity, ())
        )

    def varies(self, quantity: Term, over: Over) -> bool:
        name, places = quantity.name, self.places.get(quantity, set())
        if not places or self._is_given(quantity, over) or name in self.constant:
            return False
        if (over, quantity) in self.forced:
            return True
        if not isinstance(over, Average):
            is_plain = quantity.op == "sym" and (name.stem not in _CONSTANTS or bool(quantity.args))
            return is_plain and name.stem not in _RATES and all(over in around for around in places)
        is_listed = not over.step and not over.names_a_law
        if is_listed and any(s in subterms(quantity) or s.name == name.stem for s in over.listed):
            return True
        forced = over.is_total and any(other is quantity for _, other in self.forced)
        is_random = name.stem in self.said or (quantity.op == "sym" and name.stem in _RANDOM)
        if forced or (is_random and not (is_listed and over.listed)):
            return True
        if name.stem in _RATES or (name.superscript == "*" and quantity.op == "sym"):
            return False
        if quantity.op == "call" and not (quantity.args or name.accents):
            return False
        if over.is_total or not over.knows_a_history:
            return not self._stands_outside(quantity)
        return all(over in around for around in places)


def quantity_of(term: Term) -> Term | None:
    """A symbol, or a function without its arguments. The value of a density is never random in itself."""
    if term.op == "sym":
        return variable_of(term)
    if term.op != "call" or is_probability(term) or "|" in term.name.brackets or term.name.stem == UNION:
        return None
    return b.call(term.name.head, *term.args[: term.name.indices])


def _values_in(term: Term) -> tuple[Term, ...]:
    """The arguments that are neither indices nor labels."""
    if term.op == "named":
        return term.args[1:]
    if term.op == "call":
        return term.args[term.name.indices + is_operated(term) :]
    return () if term.op == "sym" else term.args[:1] if term.op == "entry" else term.args
