"""The readings of one link: those that may confirm it, and those that can only stop a refutation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from derive.reading.definitions import is_closed, is_particular, is_value, meanings, reached
from derive.reading.facts import MAX_EQUATIONS, Equation, Fact, View
from derive.reading.letters import SAMPLE_SIZES
from derive.reading.links import Link
from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve import names, resolve
from derive.reading.scope import OPEN, Declaration, Definition, Scope, key_of
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

# Each doubt about the notation is flipped alone, and then all together. A link with more is left as it reads.
MAX_DOUBTS = 5
# Earlier meanings, sections and equations are tried one at a time, the nearest first.
MAX_EARLIER = 4
# A value from a closed scope confirms only a number past this, which is too particular to fit by luck.
MAX_COMMON_NUMBER = 10
BASES = (b.E, b.TWO, b.num(10))

Uses = Callable[[Definition], bool]
Answers = dict[int, tuple[Definition, bool]]  # of a `Uses`, by the identity of each definition
Caveat = tuple[str, str]  # a code and a message

_DIRECT = ("other-reading", "it holds only if the other named quantities are held fixed")
_SCALARS = ("other-reading", "it holds only if its symbols are scalars; say what their shapes are")
_NOTATION = (
    "other-reading",
    "it holds only under a less likely reading of its notation; brackets or a product sign would settle it",
)
AT_VALUES = ("other-reading", "it holds at values given earlier, and not in general")
_AT_SOLUTION = ("other-reading", "it holds at the solution found earlier, and not in general")
_OTHER_BASE = ("log-base", "it holds only in another base than this section uses; write the base")
_OUT_OF_SCOPE = (
    "out-of-scope",
    "it holds only under something said elsewhere, or not said for sure; state it here",
)


@dataclass(frozen=True)
class Reading:
    claim: Claim
    resolved: Resolved
    choices: Choices
    scope: Scope
    caveat: Caveat | None = None  # why it cannot confirm the link
    follows: Equation | None = None  # an earlier equation that it assumes


# A reading that is made only when it is wanted, with the caveat that it will have.
Option = tuple[Caveat | None, Callable[[], "Reading | Unresolved | None"]]


class Readings:
    def __init__(self, link: Link) -> None:
        self.link, self.facts = link, link.facts
        self.scope = scope = _with_sample_size(link.facts.sure, link.both)
        uses = self.values if link.is_numeric else self.formulas
        natural = scope.base_is_inferred and contains(
            link.both, "diff", "prime", "integral", "antiderivative"
        )
        self.base = link.log_base or (None if natural else scope.log_base)
        self.first = Choices(uses, self.base or b.E, scope.layout or "denominator")
        self._results: list[tuple[object, Answers, Resolved | Unresolved]] = []

    @cached_property
    def likeliest(self) -> Reading | Unresolved:
        reading = self.read(self.first)
        if isinstance(reading, Reading) and "one_sample" in reading.resolved.open_choices:
            self.first = replace(self.first, one_sample=True)
            return self.read(self.first)
        return reading

    @cached_property
    def plain(self) -> Reading | None:
        """With no definition put in, if the sides are written in the same symbols and so may need none."""
        link = self.link
        alike = free_names(link.left) == free_names(link.right) and not link.has_derivative
        return (
            self._without_definitions(replace(self.scope, conditions=()))
            if alike and self._has_facts
            else None
        )

    @property
    def _has_facts(self) -> bool:
        first = self.likeliest
        return isinstance(first, Unresolved) or bool(self._used or first.claim.assumptions.conditions)

    def confirming(self) -> Iterator[Reading]:
        """The others that may confirm the link, the likelier first."""
        return self._made(option for option in self._options() if not option[0])

    def doubtful(self) -> Iterator[Reading]:
        return self._made(option for option in self._options() if option[0])

    def as_matrices(
        self, reading: Reading, symbols: list[Term], vectors: Iterable[Term] = ()
    ) -> Reading | Unresolved:
        declared: dict[str, tuple[Declaration, ...]] = {
            symbol.name: (Declaration(symbol, (OPEN, OPEN)),) for symbol in symbols
        }
        declared |= {symbol.name: (Declaration(symbol, (OPEN,)),) for symbol in vectors}
        scope = replace(reading.scope, declarations={**reading.scope.declarations, **declared})
        return self.read(replace(reading.choices, scalars=False), scope)

    def read(
        self, choices: Choices, scope: Scope | None = None, link: Link | None = None
    ) -> Reading | Unresolved:
        link, scope = link or self.link, scope or self.scope
        is_bound = link.sign in "<≤>≥"
        terms = (b.compare(link.left, link.sign, link.right),) if is_bound else (link.left, link.right)
        resolved = self._resolved(scope, terms, choices, same_shape=not is_bound)
        if isinstance(resolved, Unresolved):
            return resolved
        left, right = resolved.terms[0].args if is_bound else resolved.terms
        if _transposes_in_vain(link.both, left, right):
            return Unresolved(
                "shape-unclear", "its shapes fit only if the vectors that it transposes are numbers"
            )
        claim = Claim(left, link.sign, right, resolved.assumptions, scope.rounded, link.varying)
        return Reading(claim, resolved, choices, scope)

    def _resolved(
        self, scope: Scope, terms: tuple[Term, ...], choices: Choices, *, same_shape: bool
    ) -> Resolved | Unresolved:
        """Many options differ only on definitions that this link never asks about. One result serves them."""
        question = terms, scope, replace(choices, uses=bool)
        for earlier, answers, resolved in self._results:
            if earlier == question and all(choices.uses(found) == used for found, used in answers.values()):
                return resolved
        asked: Answers = {}

        def uses(found: Definition) -> bool:
            if id(found) not in asked:
                asked[id(found)] = found, choices.uses(found)
            return asked[id(found)][1]

        resolved = resolve(scope, terms, replace(choices, uses=uses), same_shape=same_shape)
        if isinstance(resolved, Resolved) or resolved.code != "over-limit":
            self._results.append((question, asked, resolved))
        return resolved

    # Which definitions are put in

    def formulas(self, found: Definition) -> bool:
        """A formula may be from far back, since two do not agree by luck. A value or an alias may not."""
        if self.facts.in_scope(found):
            plain = _is_plain_value(found) and not self._starts_a_recurrence(found)
            return found.supposed or not (found.solved or plain)
        return self.facts.in_chapter(found) and self._outlasts(found)

    def _starts_a_recurrence(self, found: Definition) -> bool:
        kin = self.scope.definitions.get(found.head.name, ()) if found.head.args else ()
        return any(other.parameters and self.facts.in_scope(other) for other in kin)

    def _outlasts(self, found: Definition) -> bool:
        narrows = is_value(found) or found.body.op == "sym" or found.supposed or found.narrows
        # A formula for an expectation narrows a distribution, while one for a mass function names it.
        narrows = narrows or any(operator.kind == "expect" for _, operator in operators(found.head))
        return not (found.solved or found.doubtful or narrows or self._is_general(found))

    def values(self, found: Definition) -> bool:
        if self.formulas(found) or found.solved:
            return self.formulas(found)
        # A 0 or a 1 makes a symbol vanish, so that any number fits.
        particular = self._shows_a_particular_number and found.body not in (b.ZERO, b.ONE)
        return is_value(found) and (self.facts.in_scope(found) or (particular and not found.supposed))

    @cached_property
    def _shows_a_particular_number(self) -> bool:
        sides = [side for side in (self.link.left, self.link.right) if is_closed(side)]
        numbers = [part.number for part in subterms(*sides) if part.op == "num"]
        return len(numbers) > 2 or any(n.denominator > 2 or n > MAX_COMMON_NUMBER for n in numbers)

    def _is_general(self, found: Definition) -> bool:
        """A rule with f or b on both sides is about any, and not the one that another section worked with."""
        name, sides = found.head.name, (self.link.left, self.link.right)
        is_letter = len(name.head) == 1 and name.head.islower()
        if found.head.op == "sym" and (found.head.args or self.link.has_derivative):
            return False
        spellings = (name, name.head)
        return is_letter and all(any(part.name in spellings for part in subterms(side)) for side in sides)

    # The other readings

    @property
    def _left_open(self) -> frozenset[str]:
        first = self.likeliest
        return first.resolved.open_choices if isinstance(first, Reading) else frozenset({"layout", "scalars"})

    @property
    def _used(self) -> tuple[Definition, ...]:
        return self.likeliest.resolved.used if isinstance(self.likeliest, Reading) else ()

    def _options(self) -> Iterator[Option]:
        yield from self._with_earlier_chapters()
        yield from self._nearer()
        yield from self._conventions()
        yield from self._notations()
        yield from self._with_values()
        yield from self._earlier_meanings()
        yield from self._with_fewer_facts()
        yield from self._with_equations()
        yield from self._with_all_that_might_apply()

    def _made(self, options: Iterable[Option]) -> Iterator[Reading]:
        """Readings that come to the same are left out."""
        seen = [self.likeliest.claim] if isinstance(self.likeliest, Reading) else []
        seen += [self.plain.claim] if self.plain else []
        for caveat, make in options:
            if isinstance(reading := make(), Reading) and reading.claim not in seen:
                seen.append(reading.claim)
                yield replace(reading, caveat=caveat)

    def _option(self, caveat: Caveat | None = None, scope: Scope | None = None, **changes: Any) -> Option:
        return caveat, partial(self.read, replace(self.first, **changes), scope)

    def _with_earlier_chapters(self) -> Iterator[Option]:
        """Their formulas and shapes come second, so that a chapter reads as it would alone."""
        if self.facts.place.chapter_start:
            book = _with_sample_size(self.facts.view(View.BOOK), self.link.both)

            def uses(found: Definition) -> bool:
                return self.first.uses(found) or (not self.facts.in_scope(found) and self._outlasts(found))

            yield self._option(scope=book, uses=uses)

    def _nearer(self) -> Iterator[Option]:
        """Books reuse their letters, so shapes and formulas from a closed scope may be of something else."""
        local = _with_sample_size(self.facts.view(View.LOCAL), self.link.both)
        kin = {
            spell(names.family(name))
            for name in self.link.names
            for spell in (str, names.twin, names.capital)
        }
        old = self.scope.declarations.keys() - local.declarations.keys()
        scopes = [local, self.scope] if any(names.family(name) in kin for name in old) else [self.scope]
        used = self._used or filter(None, (found for _, found in reached(self.scope, self.link.both)))
        closed = (found for found in used if self.facts.in_chapter(found) and not self.facts.in_scope(found))
        sections = sorted({found.section for found in closed}, reverse=True)
        for scope in scopes:
            for section in sections[:MAX_EARLIER]:
                yield self._option(scope=scope, uses=self._since(section))
        if len(scopes) > 1:
            yield self._option(scope=local)

    def _since(self, section: int) -> Uses:
        return lambda found: (
            self.first.uses(found) and (found.section > section or self.facts.in_scope(found))
        )

    def _conventions(self) -> Iterator[Option]:
        link, left_open = self.link, self._left_open
        if "layout" in left_open and not self.scope.layout and link.has_derivative:
            yield self._option(layout="numerator")
        if "log_base" in left_open:
            shown = link.is_numeric or any(
                part.op == "pow" and part.args[0] in BASES for part in subterms(link.both)
            )
            for base in BASES if shown else BASES[:1]:
                yield self._option(
                    _OTHER_BASE
                    if self.base and (link.is_numeric or not self.scope.base_is_inferred)
                    else None,
                    log_base=base,
                )
        if "direct" in left_open:
            chained = any(sum(part.op == "diff" for part in subterms(side)) > 1 for side in link.both.args)
            yield self._option(None if chained else _DIRECT, direct=True)
        if "scalars" in left_open and not (isinstance(self.likeliest, Unresolved) and _has_matrix(link.both)):
            yield self._option(_SCALARS if len(capitals_in(link.both)) > 1 else None, scalars=True)

    def _notations(self) -> Iterator[Option]:
        doubts = dict(islice(self.link.doubts.items(), MAX_DOUBTS))
        for flips in [[doubt] for doubt in doubts] + [list(doubts)] * (len(doubts) > 1):
            yield None if all(map(doubts.get, flips)) else _NOTATION, partial(self._flipped, frozenset(flips))

    def _flipped(self, flips: frozenset[str]) -> Reading | Unresolved | None:
        link = self.link.reread(flips)
        return self.read(self.first, link=link) if link else None

    def _with_values(self) -> Iterator[Option]:
        link, facts = self.link, self.facts
        first = self.likeliest
        terms = (first.claim.left, first.claim.right) if isinstance(first, Reading) else (link.both,)
        keys = {key_of(part) for part in subterms(*terms, labels=True)} | link.names
        keys |= {names.twin(key) for key in keys} | {names.family(key) for key in keys}
        known = [found for key in keys for found in self.scope.definitions.get(key, ())]
        if not any(found.solved or is_value(found) or not self.formulas(found) for found in known):
            return
        # A general formula must not pass because it happens to hold at the numbers of an example. So a
        # value is put in only where the right side has put it in, or where its own paragraph is at work.
        kept = {part.name for part, _ in reached(self.scope, link.right, values=True)}

        alike = (
            free_names(link.left) == free_names(link.right) and len(kept) == 1
        )  # an identity, by its looks

        def put_in(found: Definition) -> bool:
            replaced = link.is_numeric or (found.head.name not in kept and not operators(link.right))
            near = facts.place.number <= found.paragraph_end and not link.has_derivative and not alike
            return self.formulas(found) or (self.values(found) and (replaced or near))

        def solved(found: Definition) -> bool:
            return found.solved and (facts.in_scope(found) or (is_particular(found) and not found.doubtful))

        at_solution = _AT_SOLUTION if link.has_derivative else None
        yield self._option(uses=self.formulas if link.is_numeric else put_in)
        yield self._option(at_solution, uses=lambda d: self.formulas(d) or (solved(d) and not is_value(d)))
        yield self._option(
            at_solution,
            uses=lambda d: put_in(d) or (solved(d) and (link.is_numeric or d.head.name not in kept)),
        )

        yield self._option(AT_VALUES, uses=lambda d: self.formulas(d) or (is_value(d) and not d.solved))
        yield self._option(
            AT_VALUES, uses=lambda d: self.formulas(d) or d.solved or d.body.op == "sym" or is_value(d)
        )

    def _earlier_meanings(self) -> Iterator[Option]:
        """A name that was given a second meaning may be used in the first."""
        doubtful = [found for found in self._used if found.doubtful]
        if len(doubtful) > 1:
            yield self._option(uses=lambda found: self.first.uses(found) and not found.doubtful)
        for latest in sorted(self._used, key=lambda found: (not found.doubtful, -found.order))[
            : 2 * MAX_EARLIER
        ]:
            known = meanings(self.scope, latest.head)[:MAX_EARLIER]
            for count in range(1, len(known) + latest.doubtful):
                dropped = (latest, *known[:count])
                uses = partial(_uses_but, self.first.uses, dropped)
                yield self._option(None if latest.doubtful else _OUT_OF_SCOPE, uses=uses)

    def _with_fewer_facts(self) -> Iterator[Option]:
        """Plain algebra, for when a condition or a definition gets in the way."""
        first = self.likeliest
        plain = replace(self.scope, conditions=())
        if self.scope.conditions and (isinstance(first, Unresolved) or first.claim.assumptions.conditions):
            yield self._option(scope=plain)
        if not self.link.has_derivative and (self._used or isinstance(first, Unresolved)):
            yield None, partial(self._without_definitions, plain)

    def _without_definitions(self, scope: Scope) -> Reading | None:
        random = frozenset().union(*map(free_names, scope.laws))
        if operators(self.link.both) and any(free_names(found.body) & random for found in self._used):
            return None  # without its definition, a random quantity would be taken for a constant
        reading = self.read(
            replace(self.first, uses=lambda d: self.first.uses(d) and _has_matrix(d.body)), scope
        )
        if not isinstance(reading, Reading):
            return None
        first = self.likeliest
        named = subterms(first.claim.left, first.claim.right) if isinstance(first, Reading) else ()
        arrays = {part.args[0].name for part in named if part.op == "named" and part.shape}
        parts = subterms(reading.claim.left, reading.claim.right)
        return None if any(part.name in arrays and not part.shape for part in parts) else reading

    def _with_equations(self) -> Iterator[Option]:
        link = self.link
        recent = islice(self.facts.current(Equation), MAX_EQUATIONS) if not link.has_derivative else ()
        tied = (
            (equation, fact)
            for equation, fact in recent
            if ties(equation, link.names) and {equation.left, equation.right} != {link.left, link.right}
        )
        for equation, fact in islice(tied, MAX_EARLIER):
            yield _caveat_of(equation, fact), partial(self._under, equation)

    def _under(self, equation: Equation) -> Reading | Unresolved:
        conditions = (*self.scope.conditions, b.compare(equation.left, "=", equation.right))
        reading = self.read(self.first, replace(self.scope, conditions=conditions))
        return replace(reading, follows=equation) if isinstance(reading, Reading) else reading

    def _with_all_that_might_apply(self) -> Iterator[Option]:
        possible = _with_sample_size(self.facts.view(View.POSSIBLE), self.link.both)
        yield self._option(_OUT_OF_SCOPE, replace(possible, conditions=self.scope.conditions))
        # Conditions from several scopes may contradict each other, so each is tried alone.
        closed = [
            c
            for c in possible.conditions
            if c not in self.scope.conditions and free_names(c) & self.link.names
        ]
        for condition in closed[::-1][:MAX_EARLIER]:
            yield self._option(_OUT_OF_SCOPE, replace(possible, conditions=(condition,)))


def _caveat_of(equation: Equation, fact: Fact) -> Caveat | None:
    if equation.faulty:
        return "follows-a-fault", f"it holds only if line {equation.line} does, which fails"
    return None if fact.sure else _OUT_OF_SCOPE


def ties(equation: Equation, met: frozenset[str]) -> bool:
    """Whether an equation constrains these names, with at most one other."""
    own = {symbol.name for symbol in free_symbols(equation.left, equation.right)}
    return len(own - met) <= 1 and bool(own & met)


def capitals_in(term: Term) -> list[Term]:
    """The symbols that are set as matrices customarily are."""
    return [s for s in free_symbols(term) if s.name.is_bold or s.name.is_capital]


def _transposes_in_vain(written: Term, *typed: Term) -> bool:
    """Whether it transposes bold symbols, and none of them was given a shape, as `b bᵀ = b b` would need."""
    turned = [part.args[0] for part in subterms(written) if part.op == "transpose" and part.name != "'"]
    bold = {symbol.name for symbol in free_symbols(*turned) if symbol.name.is_bold}
    return bool(bold) and not any(part.shape for part in subterms(*typed))


def _has_matrix(term: Term) -> bool:
    return contains(term, "matrix", "transpose")


def _is_plain_value(found: Definition) -> bool:
    """An explicit matrix gives its name a shape, and `P(A)` or `f(0)` has no other meaning."""
    return is_value(found) and found.head.op == "sym" and not _has_matrix(found.body)


def _uses_but(uses: Uses, dropped: tuple[Definition, ...], found: Definition) -> bool:
    return uses(found) and found not in dropped


def _with_sample_size(scope: Scope, both: Term) -> Scope:
    """A sum with no limits runs over the sample, if the link names its size: `Σ (x_i - μ) = Σ x_i - nμ`."""
    sizes = [name for name in SAMPLE_SIZES if name in free_names(both)]
    if not sizes or "i" in scope.ranges:
        return scope
    bodies = [found.body for _, found in reached(scope, both) if found]
    sums = [part for part in subterms(both, *bodies) if part.op in ("sum", "prod")]
    if not any(part.args[3] is OPEN for part in sums) or any(part.args[3].name in sizes for part in sums):
        return scope
    return replace(scope, ranges={**scope.ranges, "i": (b.ONE, b.sym(sizes[0]))})
