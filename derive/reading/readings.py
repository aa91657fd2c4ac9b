"""The plausible readings of one link, the likeliest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from derive.reading.definitions import is_closed, is_value, meanings, reached
from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve import names, resolve
from derive.reading.scope import OPEN, Definition, Scope, key_of
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms
from derive.terms.work import spend

# Each doubt about the notation is flipped alone, and then all together. A link with more is left as it reads.
MAX_DOUBTS = 5
# Earlier meanings and earlier equations are tried one at a time, the nearest first.
MAX_EARLIER = 4
REACH = 24  # lines: about a screen
_GENERIC = ("f(", "g(", "h(")
STEPS_PER_PART = 8  # resolving a part of a term takes as long as this many steps of evaluation
_SAMPLE_SIZES = ("n", "N", "m")


@dataclass(frozen=True)
class Equation:
    """An earlier equation that is no identity, and that later lines may lean on."""

    left: Term
    right: Term
    line: int


@dataclass(frozen=True)
class Link:
    left: Term
    sign: str
    right: Term
    scope: Scope
    doubts: dict[str, bool] = field(default_factory=dict)
    reread: Callable[[frozenset[str]], tuple[Term, Term] | None] = lambda flips: None
    pinned: tuple[Definition, ...] = ()  # the values of a case, as in "if y = 1"
    log_base: Term | None = None  # the one base of its chain
    rounded: frozenset[Term] = frozenset()
    equations: tuple[Equation, ...] = ()
    varying: tuple[Term, ...] = ()
    line: int = 0
    tried: list[Reading] = field(default_factory=list, compare=False)  # filled as its readings are made

    def is_far(self, line: int) -> bool:
        """Books reuse their letters, so what was said there may be of something else."""
        return self.line - line > REACH

    @property
    def is_plain_arithmetic(self) -> bool:
        return is_closed(self.left) and is_closed(self.right)


@dataclass(frozen=True)
class Reading:
    claim: Claim
    resolved: Resolved
    choices: Choices
    doubt: str = ""  # if it holds only so, why that does not confirm the link
    follows: Equation | None = None


def readings(link: Link) -> Iterator[Reading | Unresolved]:
    """The first is the one that a refutation must rest on. Readings that come to the same are left out."""
    seen: set[tuple[object, ...]] = set()
    link.tried.clear()
    for reading in _Ranking(link).all():
        key: tuple[object, ...] = (reading,)
        if isinstance(reading, Reading):
            key = (reading.claim.left, reading.claim.right, reading.claim.assumptions.conditions)
        if key not in seen:
            seen.add(key)
            link.tried.extend([reading] if isinstance(reading, Reading) else [])
            yield reading


def without_definitions(link: Link) -> Reading | Unresolved:
    """Plain algebra, for when a definition gets in the way of reading the link."""
    return _Ranking(link).read(Choices(lambda definition: _has_matrix(definition.body)))


def under_equation(link: Link, equation: Equation) -> Reading | Unresolved:
    ranking = _Ranking(link)
    return ranking.under(equation, Choices(ranking.formulas))


def _has_matrix(term: Term) -> bool:
    return contains(term, "matrix", "transpose")


class _Ranking:
    def __init__(self, link: Link) -> None:
        self.both = Term("row", (link.left, link.right))
        self.link = _with_sample_size(link, self.both)
        self.calculus = contains(self.both, "diff", "prime")
        self.numeric = is_closed(link.left) or is_closed(link.right)

    def formulas(self, definition: Definition) -> bool:
        if definition in self.link.pinned:
            return True
        if self._is_old_example(definition):
            return False
        if definition.body.op == "sym" and definition.section < self.link.scope.section:
            return False  # `X = v` in another section named a value, and no formula
        return not definition.solved and (not is_value(definition) or _is_general(definition))

    def values(self, definition: Definition) -> bool:
        return definition in self.link.pinned or not (definition.solved or self._is_old_example(definition))

    def _is_old_example(self, definition: Definition) -> bool:
        """A rule with f on both sides is about any f, and not the one that another section worked with."""
        name, link = definition.head.name, self.link
        if not name.startswith(_GENERIC) or definition.section == link.scope.section:
            return False
        return all(
            any(part.name in (name, name[0]) for part in subterms(side)) for side in (link.left, link.right)
        )

    def read(self, choices: Choices, link: Link | None = None, doubt: str = "") -> Reading | Unresolved:
        link = link or self.link
        if link.sign in ("=", "≈", "∝", "≠"):
            resolved = resolve(link.scope, (link.left, link.right), choices)
            sides = () if isinstance(resolved, Unresolved) else resolved.terms
        else:
            resolved = resolve(
                link.scope, (b.compare(link.left, link.sign, link.right),), choices, same_shape=False
            )
            sides = () if isinstance(resolved, Unresolved) else resolved.terms[0].args
        if isinstance(resolved, Unresolved):
            return resolved
        spend(STEPS_PER_PART * sum(1 for _ in subterms(*sides)))
        claim = Claim(sides[0], link.sign, sides[1], resolved.assumptions, link.rounded, link.varying)
        return Reading(claim, resolved, choices, doubt)

    def all(self) -> Iterator[Reading | Unresolved]:
        link, scope = self.link, self.link.scope
        natural = self.calculus or contains(self.both, "integral", "antiderivative")
        base = link.log_base or (b.E if natural or not self.numeric else scope.log_base) or b.E
        first = Choices(self.values if self.numeric else self.formulas, base, scope.layout or "denominator")
        principal = self.read(first)
        if isinstance(principal, Reading) and "one_sample" in principal.resolved.open_choices:
            first = replace(first, one_sample=True)
            principal = self.read(first)
        yield principal
        yield from self._conventions(first, principal)
        yield from self._other_notations(first)
        yield from self._other_definitions(first, principal)
        if isinstance(principal, Unresolved) and principal.code == "shape-unclear":
            yield from self._without_old_shapes(first)
        if not self.calculus:
            yield from self._with_equations(first)

    def _without_old_shapes(self, first: Choices) -> Iterator[Reading | Unresolved]:
        """Books reuse their letters, so shapes that do not fit may belong to another passage."""
        scope = replace(self.link.scope, declarations={}, properties={}, rows={})
        for fresh in (scope, replace(scope, transposed=frozenset())):
            reading = self.read(first, replace(self.link, scope=fresh))
            if isinstance(reading, Reading):
                scalar = not any(part.shape for part in subterms(reading.claim.left, reading.claim.right))
                yield replace(reading, doubt=_SCALARS if scalar and _may_not_commute(self.both) else "")

    def _conventions(self, first: Choices, principal: Reading | Unresolved) -> Iterator[Reading | Unresolved]:
        scope = self.link.scope
        failed = isinstance(principal, Unresolved)
        left_open = (
            {"layout", "scalars"} if isinstance(principal, Unresolved) else principal.resolved.open_choices
        )
        if "layout" in left_open and not scope.layout and self.calculus:
            yield self.read(replace(first, layout="numerator"))
        if "log_base" in left_open and not self.link.log_base:
            doubled = any(part.op == "pow" and part.args[0] is b.TWO for part in subterms(self.both))
            for base in (scope.log_base or (b.TWO if doubled else None), b.E):
                if base and not self.numeric:
                    yield self.read(replace(first, log_base=base))
        if "direct" in left_open:
            chained = any(_derivatives_in(side) > 1 for side in (self.link.left, self.link.right))
            yield self.read(replace(first, direct=True), doubt="" if chained else _DIRECT)
        if "scalars" in left_open and not (failed and _has_matrix(self.both)):
            yield self.read(
                replace(first, scalars=True), doubt=_SCALARS if _may_not_commute(self.both) else ""
            )

    def _other_notations(self, first: Choices) -> Iterator[Reading | Unresolved]:
        doubts = list(self.link.doubts)[:MAX_DOUBTS]
        for flips in [[doubt] for doubt in doubts] + [doubts] * (len(doubts) > 1):
            if sides := self.link.reread(frozenset(flips)):
                confirms = all(self.link.doubts[flip] for flip in flips)
                flipped = replace(self.link, left=sides[0], right=sides[1])
                yield self.read(first, flipped, "" if confirms else _NOTATION)

    def _other_definitions(
        self, first: Choices, principal: Reading | Unresolved
    ) -> Iterator[Reading | Unresolved]:
        scope = self.link.scope
        if not scope.definitions:
            return
        used = principal.resolved.used if isinstance(principal, Reading) else ()
        if self._has_other_meanings(principal):
            yield from self._with_values(first, used)
        yield from self._earlier_meanings(first, used)
        if any(self.link.is_far(found.line) for found in used if found.line):
            near = self.read(
                replace(first, uses=lambda d: first.uses(d) and not (d.line and self.link.is_far(d.line)))
            )
            if (
                isinstance(near, Reading)
                and not near.resolved.unlinked
                and near.claim.left.shape == _shape(principal)
            ):
                yield near

    def _has_other_meanings(self, principal: Reading | Unresolved) -> bool:
        sides = (
            (principal.claim.left, principal.claim.right) if isinstance(principal, Reading) else (self.both,)
        )
        keys = {key_of(part) for part in subterms(*sides, labels=True)}
        keys |= {names.twin(key) for key in keys} | {names.family(key) for key in keys}
        definitions = self.link.scope.definitions
        return any(found.solved or is_value(found) for key in keys for found in definitions.get(key, ()))

    def _with_values(self, first: Choices, used: tuple[Definition, ...]) -> Iterator[Reading | Unresolved]:
        # A general formula must not pass because it happens to hold at the numbers of an example.
        general = not self.numeric and (self.calculus or any(not is_value(found) for found in used))
        doubt = _AT_VALUES if general and not self._puts_numbers_in() else ""
        yield self.read(replace(first, uses=self.formulas if self.numeric else self.values), doubt=doubt)
        solved = replace(
            first, uses=lambda found: self.formulas(found) or (found.solved and not is_value(found))
        )
        yield self.read(solved, doubt=_AT_SOLUTION if self.calculus else "")
        yield self.read(
            replace(first, uses=lambda found: found.solved or self.values(found)),
            doubt=_AT_SOLUTION if self.calculus else doubt,
        )

    def _earlier_meanings(
        self, first: Choices, used: tuple[Definition, ...]
    ) -> Iterator[Reading | Unresolved]:
        scope = self.link.scope
        if sum(found.doubtful for found in used) > 1:
            yield self.read(replace(first, uses=lambda found: first.uses(found) and not found.doubtful))
        for latest in [found for found in used if found.doubtful][::-1][:MAX_EARLIER]:
            dropped = [latest]
            for _ in meanings(scope, latest.head)[:MAX_EARLIER]:
                yield self.read(replace(first, uses=_except(first.uses, tuple(dropped))))
                dropped = meanings(scope, latest.head)[: len(dropped) + 1]

    def _puts_numbers_in(self) -> bool:
        """Whether the right side has numbers in the place of all the symbols that have values."""
        found = reached(self.link.scope, self.link.right, values=True)
        return not any(definition and is_value(definition) for _, definition in found)

    def _with_equations(self, first: Choices) -> Iterator[Reading | Unresolved]:
        link = self.link
        met: set[str] = {part.name for part, _ in reached(link.scope, self.both)} if link.equations else set()
        near = [e for e in link.equations if _ties(e, met) and {e.left, e.right} != {link.left, link.right}]
        for equation in near[:MAX_EARLIER]:
            yield self.under(equation, first)

    def under(self, equation: Equation, choices: Choices) -> Reading | Unresolved:
        link = self.link
        conditions = (*link.scope.conditions, b.compare(equation.left, "=", equation.right))
        reading = self.read(choices, replace(link, scope=replace(link.scope, conditions=conditions)))
        return replace(reading, follows=equation) if isinstance(reading, Reading) else reading


def _with_sample_size(link: Link, both: Term) -> Link:
    """A sum with no limits runs over the sample, if the link names its size: `Σ (x_i - μ) = Σ x_i - nμ`."""
    sizes = [name for name in _SAMPLE_SIZES if name in free_names(both)]
    if not sizes or "i" in link.scope.ranges:
        return link
    bodies = [found.body for _, found in reached(link.scope, both) if found]
    sums = [part for part in subterms(both, *bodies) if part.op in ("sum", "prod")]
    if not any(part.args[3] is OPEN for part in sums) or any(part.args[3].name in sizes for part in sums):
        return link
    return replace(
        link, scope=replace(link.scope, ranges={**link.scope.ranges, "i": (b.ONE, b.sym(sizes[0]))})
    )


def _shape(reading: Reading | Unresolved) -> tuple[Term, ...]:
    return reading.claim.left.shape if isinstance(reading, Reading) else ()


def _ties(equation: Equation, met: set[str]) -> bool:
    own = {symbol.name for symbol in free_symbols(equation.left, equation.right)}
    return bool(own) and len(own - met) <= 1 and len(own & met) > 0


def _except(
    uses: Callable[[Definition], bool], dropped: tuple[Definition, ...]
) -> Callable[[Definition], bool]:
    return lambda definition: uses(definition) and definition not in dropped


def _is_general(definition: Definition) -> bool:
    """An explicit matrix gives its name a shape, and `P(A)` or `f(0)` has no other meaning."""
    return _has_matrix(definition.body) or definition.head.op != "sym"


def _derivatives_in(term: Term) -> int:
    return sum(part.op == "diff" for part in subterms(term))


def _may_not_commute(term: Term) -> bool:
    letters = {name.split("_")[0] for name in free_names(term)}
    return sum("mathbf" in name or name.lstrip("\\")[0].isupper() for name in letters) > 1


def has_open_base(*terms: Term) -> bool:
    return any(part.op == "log" and part.args[1] is OPEN for part in subterms(*terms))


_DIRECT = "it holds only if the other named quantities are held fixed"
_SCALARS = "it holds only if its symbols are scalars; say what their shapes are"
_NOTATION = (
    "it holds only under a less likely reading of its notation; brackets or a product sign would settle it"
)
_AT_VALUES = "it holds at the values given earlier, and not in general"
_AT_SOLUTION = "it holds at the solution found earlier, and not in general"
