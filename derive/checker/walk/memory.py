"""What the walk carries from one statement to the next."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from derive.reading.definitions import define, forget, is_closed, is_value, meanings, reached
from derive.reading.readings import Equation
from derive.reading.resolve import names
from derive.reading.scope import Definition, Scope
from derive.reading.written.lexicon import Lexicon
from derive.source import Source, Span
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import subterms

if TYPE_CHECKING:
    from derive.checker.walk.links import Checked

MAX_EQUATIONS = 12  # an older one is too far back for a line to lean on it unsaid


class Slope(NamedTuple):
    """The last derivative that was worked out."""

    value: Term
    variable: Term
    line: int


@dataclass
class Memory:
    source: Source
    lexicon: Lexicon
    scope: Scope = field(default_factory=Scope)
    equations: tuple[Equation, ...] = ()  # the latest first
    previous: Equation | None = None  # what the last statement came to, if that was an equation
    previous_followed: bool = False  # and that followed from the one before it
    decimals: set[Term] = field(default_factory=set)
    rounded: frozenset[Term] = frozenset()  # the decimals that first stood as results
    stated_base: Term | None = None
    loss: Term | None = None  # what `dz` is the derivative of, once the text has shown that
    opening: Term | None = None  # the first member of the last chain, which a later row may go on with
    in_theorem: bool = False
    goals: list[Definition | Equation] = field(default_factory=list)  # what a theorem claims before its proof
    claimed: dict[Term, Checked] = field(default_factory=dict)  # the theorem's link for each of its names
    foreign: bool = False  # the section's prose is in a language that has no table of cues
    described: bool = False  # this sentence has said something of its symbols that was read
    restricted: dict[str, int] = field(default_factory=dict)  # the lines that gave names an unread property
    quiz: bool = False  # the formulas since the last prose are questions
    slope: Slope | None = None
    lone_link: bool = False  # the whole document is one link, so it can only be meant as a claim
    count: int = 0

    def line(self, span: Span) -> int:
        return self.source.place(span.start).line

    def definition(self, head: Term, body: Term, span: Span, *, solved: bool = False) -> Definition:
        self.count += 1
        parameters = _parameters(self.scope, head, body)
        return Definition(
            head, body, parameters, None, self.line(span), self.scope.section, self.count, solved
        )

    def define(self, definition: Definition) -> None:
        earlier = meanings(self.scope, definition.head)
        if is_value(definition) and not definition.solved and any(map(is_value, earlier)):
            self._drop_shown()
        superseded = [found for found in earlier if is_value(found) and found.head is definition.head]
        self.scope = define(forget(self.scope, [] if definition.solved else superseded), definition)

    def revise(self, old: Definition, new: Definition) -> None:
        self.scope = define(forget(self.scope, [old]), new)

    def _drop_shown(self) -> None:
        """A formula's printed value belongs to the numbers of its example."""
        definitions = {
            key: tuple(found if is_value(found) else replace(found, shown=None) for found in group)
            if any(found.shown for found in group)
            else group
            for key, group in self.scope.definitions.items()
        }
        self.scope = replace(self.scope, definitions=definitions)

    def remember(self, equation: Equation, *, followed: bool = False) -> None:
        self.equations = (equation, *self.equations[: MAX_EQUATIONS - 1])
        self.previous, self.previous_followed = equation, followed

    def note_decimals(self, term: Term, *, worked_out: bool) -> None:
        new = {part for part in subterms(term) if part.unit} - self.decimals
        self.decimals |= new
        if worked_out and new:
            self.rounded |= new

    def open_goals(self) -> list[Definition]:
        stated = (goal for goal in self.goals if isinstance(goal, Definition))
        return [goal for goal in stated if goal in meanings(self.scope, goal.head)]

    def start_section(self) -> None:
        scope = self.scope
        self.scope = replace(
            scope, section=scope.section + 1, log_base=self.stated_base, settled_layouts={}, norm=None
        )
        self.equations, self.previous, self.slope, self.in_theorem = (), None, None, False
        self.decimals, self.rounded = set(), frozenset()
        self.restricted, self.quiz = {}, False

    def start_proof(self) -> None:
        """A proof must not lean on the equation that it is to prove."""
        self.equations = tuple(equation for equation in self.equations if equation not in self.goals)
        self.previous, self.in_theorem = None, False


def _parameters(scope: Scope, head: Term, body: Term) -> tuple[Term, ...]:
    plain = [arg for arg in head.args if arg.op == "sym"]
    if head.op == "sym":
        # In `a_n = a_0 + n/2` the subscripts tell a posterior from a prior.
        prior = any(
            part.op == "sym" and any(i.op == "num" and not i.number for i in part.args)
            for part in subterms(body)
        )
        return tuple(
            arg
            for arg in plain
            if not arg.args
            and not (prior and arg.name == "n")
            and not names.is_capital(arg.name)
            and not is_closed(body)
        )
    if head.op != "call" or not plain:
        return ()
    if operators(head) and not any(map(_is_value_name, plain)) and operators(body):
        return ()
    used = {name for part, _ in reached(scope, body) for name in (part.name, names.family(part.name))}
    return tuple(arg for arg in plain if {arg.name, names.twin(arg.name)} & used)


def _is_value_name(symbol: Term) -> bool:
    """`p(x)` is defined for every x, while `H(X)` is about one variable."""
    return not names.is_capital(symbol.name) and not names.is_word(symbol.name)
