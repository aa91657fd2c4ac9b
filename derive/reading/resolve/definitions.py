"""Opening a definition: templates, recurrences and cycles."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from derive.reading.resolve import names
from derive.reading.resolve.idioms import implied_definitions, one_sample
from derive.reading.resolve.matching import STEPS_PER_TERM, match, offset, parts_of, whole_number
from derive.reading.resolve.record import Record
from derive.reading.scope import Definition
from derive.terms.build import PI, PLUS_MINUS, ZERO, E, carried, named, sym
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import free_names, rewrite, substitute
from derive.terms.work import spend

# A sum over listed values is written out, and a recurrence is followed, for this many terms.
MAX_UNROLLED = 64
CONSTANTS = {"e": E, r"\pi": PI}
ARGUMENT = r"\xi"  # the stem of the names that arguments get, to be differentiated by


_RESPONSES = ("y", "Y", "t")
_NOISES = (r"\epsilon", r"\varepsilon")


class Restart(Exception):
    """What was learnt about a cycle or a recurrence changes terms that are already expanded."""


class Definitions(ABC):
    def __init__(self, record: Record, terms: Sequence[Term]) -> None:
        self.record = record
        self.scope = record.scope
        self.done: dict[frozenset[str], dict[Term, Term]] = {}
        self.hidden: frozenset[str] = frozenset()
        self.memo = self.done.setdefault(self.hidden, {})
        self.opening: list[tuple[Definition, Term]] = []
        self.cyclic: set[int] = set()
        self.floors: dict[tuple[str, Term], Fraction] = {}  # where each recurrence stops
        self.signed: dict[Term, int] = {}  # the definitions with a ± that were opened, numbered
        self.arguments: dict[Term, Term] = {}
        written = parts_of(*terms)
        self.mentions_t = sym("T") in written or "T" in self.scope.domains or record.is_known("T")
        self.primes_transpose = any(map(self._shows_transposing_prime, written))
        self.calls = [part for part in written if part.op == "call"]
        derivatives = [part for part in written if part.op == "diff"]
        self.variables = {part.args[1].name for part in derivatives if part.args[1].op == "sym"}
        self.differentiated = {part.args[0].name.head for part in derivatives}
        self.implied = implied_definitions(self.scope, terms) if derivatives else ()
        self.folded = self._folded(derivatives)

    @abstractmethod
    def expand(self, term: Term) -> Term:
        """The term with its definitions put in."""

    def _shows_transposing_prime(self, part: Term) -> bool:
        """One prime that is surely a transpose, as in `(AB)'` or `X'X`, makes them all so."""
        if part.op == "mul":
            pairs = pairwise(factor.name for factor in part.args if factor.op == "sym")
            return any(
                second.is_capital and first == second.but(primes=second.primes + 1) for first, second in pairs
            )
        if part.op == "sym" and part.name.primes and not self.record.is_known(part.name):
            return self.record.looks_like_array(Term("sym", part.args, names.unprimed(part.name)))
        return part.op == "transpose" and part.name == "'"

    def _inside(self, term: Term) -> Term:
        return term.with_args(tuple([self.expand(arg) for arg in term.args]))

    def _hide(self, hidden: frozenset[str]) -> None:
        self.hidden = hidden
        self.memo = self.done.setdefault(hidden, {})

    def _hiding(self, variables: Sequence[Term], body: Term) -> Term:
        outer = self.hidden
        self._hide(outer | {v.name for v in variables if self._means_something(v.name)})
        try:
            return self.expand(body)
        finally:
            self._hide(outer)

    def _means_something(self, name: str) -> bool:
        known = name in self.scope.definitions or self.record.known_twin(name) != name
        return known or name in CONSTANTS or bool(self._function(name))

    def _definitions(self, key: str) -> list[Definition]:
        implied = [one for one in self.implied if one.head.name == key]
        stated = [one for one in self.record.definitions(key) if id(one) not in self.cyclic]
        return [one for one in stated if not self._is_observed(one)] + implied

    def _is_observed(self, definition: Definition) -> bool:
        """`y = Xβ + ε` models data, which stay fixed when a loss is differentiated by `β`."""
        name, body = definition.head.name, definition.body
        if not self.variables or body.op != "add" or name in self.differentiated:
            return False
        noise = body.args[-1].name
        return name.letter in _RESPONSES and noise.letter in _NOISES and noise not in self.variables

    def _function(self, name: str) -> Definition | None:
        """The latest definition of a function of this name."""
        spend(len(self.scope.definitions) // 32)
        keys = [key for key in self.scope.definitions if key != name and Name(key).head == name]
        varied = name in self.differentiated
        found = [
            one
            for key in keys
            for one in self._definitions(key)
            if one.parameters or (varied and all(argument.op == "sym" for argument in one.head.args))
        ]
        return max(found, key=lambda one: one.order, default=None)

    def _folded(self, derivatives: list[Term]) -> dict[Term, Term]:
        """A derivative by `z = wx + b` finds `z` wherever `wx + b` is written out."""
        return {
            definition.body: variable
            for variable in (part.args[1] for part in derivatives if part.args[1].op == "sym")
            for definition in self._definitions(variable.name)[:1]
            if definition.head is variable
            and definition.body.op in ("add", "mul")
            and free_names(definition.body)
        }

    def _defined(self, term: Term) -> Term | None:
        for definition in self._definitions(term.name if term.op in ("sym", "call") else term.op):
            values = match(definition, term)
            if values is not None:
                return self._open(definition, term, {k: v for k, v in values.items() if k is not v})
        return None

    def _open(self, definition: Definition, head: Term, values: dict[Term, Term]) -> Term | None:
        if any(other is definition and at is head for other, at in self.opening):
            self.cyclic.add(id(definition))
            raise Restart
        if not self._descends(definition, head):
            return None
        self.record.used[id(definition)] = definition
        spend(len(parts_of(definition.body)) + len(self.opening) // 8)
        body = self._with_own_sign(self._body(definition), definition.head)
        numbers = all(whole_number(value) is not None for value in values.values())
        by_value = head.op == "call" and values and not (numbers and self._recurs(definition))
        values = (
            {parameter: self.expand(value) for parameter, value in values.items()} if by_value else values
        )
        self.opening.append((definition, head))
        try:
            body = self._applied(body, values) if by_value else self.expand(substitute(body, values))
        finally:
            del self.opening[-1:]
        return named(head, carried(body, definition.shown) if definition.shown else body)

    def _body(self, definition: Definition) -> Term:
        name = definition.head.name.head
        if definition in self.implied:
            self.record.remarks.append(
                f"${names.shown(definition.head)}$ is read as the argument of the outer function"
            )
        if self.record.choices.one_sample and name in self.differentiated:
            sampled = one_sample(definition.body)
            if sampled is not definition.body:
                self.record.remarks.append(f"the mean ${name}$ is read for one sample")
                self.record.open_choices.add("one_sample")
                return sampled
        return definition.body

    def _with_own_sign(self, body: Term, head: Term) -> Term:
        """`s = ±1` and `t = ±1` need not take the same sign."""
        if PLUS_MINUS.name not in free_names(body):
            return body
        self.record.guessed = True
        if self.signed.setdefault(head, len(self.signed)) == 0:
            return body
        return substitute(
            body, {PLUS_MINUS: sym(PLUS_MINUS.name.but(subscript=(str(self.signed[head] + 1),)))}
        )

    def _recurs(self, definition: Definition) -> bool:
        name = definition.head.name
        return bool(definition.parameters) and any(part.name == name for part in parts_of(definition.body))

    def _descends(self, definition: Definition, head: Term) -> bool:
        """A recurrence is followed down to the lowest term that the link names, or else for one step."""
        depth = sum(other is definition for other, _ in self.opening)
        if not definition.parameters or not head.args or not (depth or self._recurs(definition)):
            return True
        pairs = zip(definition.head.args, head.args, strict=True)
        index = next(
            (at for written, at in pairs if offset(written)[0] in definition.parameters), head.args[0]
        )
        base, shift = offset(index)
        if base is ZERO:
            starts = [whole_number(one.head.args[0]) for one in self._definitions(head.name)]
            if any(start is not None and 0 < shift - start <= MAX_UNROLLED for start in starts):
                return depth <= MAX_UNROLLED
        key = (head.name, base)
        if not depth and shift < self.floors.setdefault(key, shift - 1):
            self.floors[key] = shift
            raise Restart
        floor = self.floors.get(key, shift)
        return floor < shift <= floor + MAX_UNROLLED and depth < MAX_UNROLLED

    def _applied(self, body: Term, values: dict[Term, Term]) -> Term:
        """The body of a function at other arguments, which reach inside the definitions that it uses."""
        body = self._hiding(list(values), body)
        inside = parts_of(body)
        spend(STEPS_PER_TERM * len(inside))
        varied = {part.args[1] for part in inside if part.op == "diff"}
        values = {p: self._named_argument(p, value) if p in varied else value for p, value in values.items()}
        for part in inside:
            for owner, indices in names.owners(part) if part.op == "sym" else ():
                whole = next((p for p in values if p.name in (owner.name, names.twin(owner.name))), None)
                if whole and not owner.args and (self.record.looks_like_array(whole) or whole not in inside):
                    values[part] = Term("entry", (values[whole], *indices))
        entries = {old: new for old, new in values.items() if old.args and new.op == "entry"}
        if entries:  # their indices may be bound, which `substitute` would respect
            holes = {
                old: Term("entry", (self._hole(new.args[0]), *new.args[1:])) for old, new in entries.items()
            }
            body = rewrite(body, lambda part: holes.get(part, part))
            values = {old: new for old, new in values.items() if old not in entries}
            values |= {self._hole(new.args[0]): new.args[0] for new in entries.values()}
        return substitute(body, values)

    def _hole(self, key: Term) -> Term:
        return self.arguments.setdefault(key, sym(f"{ARGUMENT}_{{{len(self.arguments) + 1}}}"))

    def _named_argument(self, key: Term, value: Term) -> Term:
        return named(self._hole(Term("call", (key, value))), value)
