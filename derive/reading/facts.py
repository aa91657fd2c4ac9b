"""What the text has said so far: immutable facts, each with its origin, its scope and its sureness.

Some facts widen what a symbol may be (it is a matrix), and some narrow it (x > 0, A is symmetric). A link is
confirmed under every widening fact that might apply, and under only those narrowing facts that are sure and
in scope. It is refuted only if no fact at all would save it.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, reduce
from typing import Any, TypeVar

from derive.reading.definitions import define, forget, is_value, meanings
from derive.reading.resolve.names import family
from derive.reading.scope import END, Declaration, Definition, Scope
from derive.terms.claims import Claim, Property
from derive.terms.domains import Domain
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, subterms

# Only the latest of these are read with a link, since each costs time on every link.
MAX_CONDITIONS, MAX_LAWS, MAX_EQUATIONS = 16, 32, 12
# More of each are kept, since some are not sure and some may be withdrawn.
MAX_KEPT = 64
# Facts on one subject that are kept, so that an outer one comes back when an inner scope closes.
MAX_SHADOWED = 3


@dataclass(frozen=True)
class InDomain:
    name: str
    domain: Domain


@dataclass(frozen=True)
class HasProperty:
    name: str
    property: Property


@dataclass(frozen=True)
class Condition:
    """A written comparison that is assumed: `k < n`, `Σ p_i = 1`."""

    term: Term


@dataclass(frozen=True)
class Equation:
    """An equation that is no identity, and that later lines may be steps from."""

    left: Term
    right: Term
    line: int
    faulty: bool = False  # it was refuted, or was meant as an identity and is none


@dataclass(frozen=True)
class Premise:
    """A comparison that a line states. Later lines may be argued from it."""

    term: Term
    general: frozenset[Term]  # it holds for every value of these symbols
    line: int
    name: str = ""  # of the property that it spells out
    limits: tuple[Term, ...] = ()  # or for those that meet these
    is_certain: bool = True  # as against "with high probability"
    subject: Term | None = None  # the function that has that property
    label: str = ""  # by which the text cites it
    is_settled: bool = True  # it was assumed or confirmed
    proved_by: int = 0  # for the claim of a theorem, the last sentence of its proof
    is_identity: bool = False  # the definitions give it, so it adds something only when it is summed


@dataclass(frozen=True)
class Membership:
    """What `∈` says of one symbol, where a domain for its whole family does not hold all of that."""

    symbol: Term
    domain: Domain | None  # None if the set was not read
    bounds: tuple[Term, ...] = ()  # on its entries, from `x ∈ [0, b]^n`


@dataclass(frozen=True)
class Range:
    """Of an index (`j`) or a family (`x_{#}`)."""

    name: str
    low: Term
    high: Term


@dataclass(frozen=True)
class RowsOf:
    name: str
    matrix: Term
    axis: str  # "row", "column", "diagonal", "eigenvalues" or "singular values"


@dataclass(frozen=True)
class Tends:
    name: str
    point: Term


@dataclass(frozen=True)
class Law:
    """What is random, and how. See `derive.terms.probability`."""

    term: Term
    afterwards: Term | None = None  # what is left of it once its scope has closed


@dataclass(frozen=True)
class Convention:
    name: str  # a field of `Scope`
    value: Any


@dataclass(frozen=True)
class Setting:
    """Data, a confidence level or the like. See `derive.reading.statistics.setting`."""

    name: str
    value: Any


class Topic(Enum):
    UNREAD = auto()  # words that we did not read speak of the symbol
    RESTRICTED = auto()  # they give it a property that no sample can be given, such as commuting
    UNDECIDED = auto()  # it stands in a line that was not decided, and that may constrain it
    OTHER_MEANING = auto()  # they give it a meaning that is not the customary one
    ROUNDED = auto()  # a constant, as after "π ≈ 3.14"
    COMPLEX = auto()
    OTHER_ARITHMETIC = auto()  # as in a finite field
    MATRICES = auto()  # its symbols may be matrices, though none is named
    NONCOMMUTING = auto()  # operators, or the members of a group
    DEPENDENT = auto()  # words make it a function of something
    VARYING = auto()  # or of the data, or of the symbols that they name
    WORKED_OUT = auto()  # likewise, but it may be the mean or the like of a law, which is not random
    NONLINEAR = auto()  # a map that may be so
    USUAL_FUNCTIONS = auto()  # the subject is one in which Φ, Γ and σ mean what they usually do
    SUMMATION = auto()  # repeated indices are summed
    FROZEN = auto()  # a derivative may hold some part fixed
    NUMBERED = auto()  # its superscript counts layers or steps
    STOCHASTIC = auto()  # a differential may be that of a random process
    GENERIC = auto()  # a constant whose value may change from line to line
    CYCLIC = auto()  # indices may wrap around
    CONVOLUTION = auto()  # which `*` may stand for
    SYMMETRY = auto()  # some matrix may be symmetric


@dataclass(frozen=True)
class Remark:
    """Something said that we cannot compute with. With no name, it may be of any symbol."""

    name: str
    topic: Topic
    sources: frozenset[str] = frozenset()  # the letters, in lower case, of what it is worked out from


@dataclass(frozen=True)
class Afresh:
    """The name is introduced anew. If that is sure, what narrowed it is dropped; if not, put in doubt."""

    name: str


@dataclass(frozen=True)
class Withdrawn:
    """An earlier law or remark no longer holds."""

    proposition: Law | Remark


@dataclass(frozen=True)
class Reopened:
    """Words such as "otherwise" put in doubt all that has narrowed any symbol."""


@dataclass(frozen=True)
class Changed:
    """Words have changed what the name stands for. Its definitions end, and all else about it is in doubt."""

    name: str


Proposition = (
    Declaration
    | InDomain
    | HasProperty
    | Condition
    | Equation
    | Premise
    | Membership
    | Range
    | RowsOf
    | Tends
    | Law
    | Convention
    | Setting
    | Remark
)
Undoing = Afresh | Changed | Reopened
Kind = TypeVar("Kind", bound=Proposition)
_OUTLASTING = (Declaration, Range, RowsOf)  # they say what kind of thing a name is

_ASSUMED: tuple[type[Proposition], ...] = (InDomain, HasProperty, Condition, Law)


class Extent(Enum):
    SENTENCE = auto()
    PARAGRAPH = auto()
    BLOCK = auto()  # the innermost example, theorem with its proof, list item or section
    SECTION = auto()
    DOCUMENT = auto()


@dataclass(frozen=True)
class Said:
    """What a reader of formulas or of words hands in."""

    content: Proposition | Definition | Undoing | Withdrawn
    extent: Extent = Extent.BLOCK
    sure: bool = True


@dataclass(frozen=True)
class Place:
    """Where a sentence stands. Each end is the number of the last sentence of something around it."""

    number: int = 0
    section: int = 0
    paragraph_end: int = END
    block_end: int = END
    section_end: int = END
    in_theorem: bool = False  # in the statement of one, and not in its proof
    questioned: bool = False  # in a quiz, or in a list of mistakes
    chapter_start: int = 0  # the first sentence under the last heading of the top level

    def renumbered(self, numbers: Sequence[int]) -> Place:
        """With `numbers[n]` for sentence `n`."""
        names = ("number", "paragraph_end", "block_end", "section_end", "chapter_start")
        changes: dict[str, Any] = {name: numbers[getattr(self, name)] for name in names}
        return replace(self, **changes)

    def end_of(self, extent: Extent) -> int:
        ends = (self.number, self.paragraph_end, self.block_end, self.section_end, END)
        return ends[extent.value - 1]


@dataclass(frozen=True)
class Fact:
    proposition: Proposition
    line: int  # 0 for what the configuration says
    until: int  # the last sentence of its scope
    sure: bool
    paragraph_end: int


class View(Enum):
    LOCAL = auto()  # what is sure and in scope
    SURE = auto()  # that, and the widening facts of this chapter's closed scopes
    BOOK = auto()  # and those of earlier chapters
    AFFIRMED = auto()  # all that was surely said, in whichever scope
    POSSIBLE = auto()  # all that might apply


@dataclass(frozen=True)
class Facts:
    place: Place = Place()
    stated: Mapping[Hashable, tuple[Fact, ...]] = field(default_factory=dict)  # by subject, the latest first
    definitions: Mapping[str, tuple[Definition, ...]] = field(default_factory=dict)
    corroborated: frozenset[int] = frozenset()  # the `order` of each definition that has confirmed a link
    # And of each that the passage at hand has stated or used. A paragraph with no link ends a passage.
    at_hand: frozenset[int] = frozenset()
    passage_start: int = 0  # the number of its first sentence
    count: int = 0  # of the definitions so far
    # The views so far. They are shared for as long as only definitions, equations and remarks change.
    views: dict[View, Scope] = field(default_factory=dict, compare=False, repr=False)

    # Adding

    def at(self, place: Place) -> Facts:
        stated = self.stated if place.number <= self.place.paragraph_end else _pruned(self.stated, place)
        return replace(self, place=place, stated=stated, views={})

    def without_sentences(self, numbers: range) -> Facts:
        """Without all that the paragraphs of these sentences said, but for conventions."""
        stated = {
            subject: tuple(
                f for f in facts if f.paragraph_end not in numbers or isinstance(f.proposition, Convention)
            )
            for subject, facts in self.stated.items()
        }
        said = [d for found in self.definitions.values() for d in found if d.paragraph_end in numbers]
        kept = {subject: facts for subject, facts in stated.items() if facts}
        return replace(self.without(said), stated=kept, views={})

    def in_new_passage(self) -> Facts:
        return replace(self, at_hand=frozenset(), passage_start=self.place.number)

    def borne_out(self, definitions: Iterable[Definition]) -> Facts:
        """These have confirmed a link."""
        used = {found.order for found in definitions}
        return (
            replace(self, corroborated=self.corroborated | used, at_hand=self.at_hand | used)
            if used
            else self
        )

    def plus(self, sayings: Iterable[Said], line: int) -> Facts:
        facts = self
        for said in sayings:
            facts = facts._with(said, line)
        return facts

    def granting(self, definitions: Iterable[Definition]) -> Facts:
        """With definitions that no line states."""
        scope = reduce(define, definitions, self._defined)
        return self if scope.definitions is self.definitions else replace(self, definitions=scope.definitions)

    def without(self, definitions: Iterable[Definition]) -> Facts:
        return replace(self, definitions=forget(self._defined, list(definitions)).definitions)

    def revised(self, old: Definition, new: Definition) -> Facts:
        return replace(self, definitions=define(forget(self._defined, [old]), new).definitions)

    def _with(self, said: Said, line: int) -> Facts:
        content, until = said.content, self.place.end_of(said.extent)
        if isinstance(content, Definition):
            placed = replace(content, line=line, section=self.place.section, order=self.count + 1)
            return self._with_definition(
                replace(placed, doubtful=not said.sure, until=until, paragraph_end=self.place.paragraph_end)
            )
        if isinstance(content, Afresh):
            return self._afresh(content.name, sure=said.sure)
        if isinstance(content, Changed):
            ended = (d for key in (content.name, f"{content.name}(#)") for d in self.definitions.get(key, ()))
            return self.without(ended)._afresh(content.name, sure=False)
        if isinstance(content, Reopened):
            assumed = (f for kind in _ASSUMED for _, f in self.current(kind) if f.sure and f.line)
            return self.plus([Said(fact.proposition, said.extent, sure=False) for fact in assumed], line)
        stated = dict(self.stated)
        if isinstance(content, Withdrawn):
            stated.pop(_subject(content.proposition), None)
        else:
            content = replace(content, line=line) if isinstance(content, Declaration | Premise) else content
            earlier = stated.pop(subject := _subject(content), ())
            outer = [fact for fact in earlier if fact.until > until][: MAX_SHADOWED - 1]
            stated[subject] = (Fact(content, line, until, said.sure, self.place.paragraph_end), *outer)
        is_laid_out = not isinstance(content, Equation | Membership | Premise | Remark | Setting)
        return replace(self, stated=stated, views={} if is_laid_out else self.views)

    def _with_definition(self, new: Definition) -> Facts:
        scope = self._defined
        values = [old for old in meanings(scope, new.head) if is_value(old)]
        # What was said of a name's old meaning is no premise about its new one.
        replaces = not new.solved and meanings(scope, new.head)
        stale = [p for p, _ in self.current(Premise) if new.head.name.head in names_in(p)] if replaces else []
        stated = (
            {k: v for k, v in self.stated.items() if v[0].proposition not in stale} if stale else self.stated
        )
        if values and not new.solved:
            scope = forget(scope, [old for old in values if old.head is new.head and old.until <= new.until])
            scope = _without_shown(scope) if is_value(new) and not new.supposed else scope
        at_hand = self.at_hand | {new.order}
        return replace(
            self, stated=stated, definitions=define(scope, new).definitions, count=new.order, at_hand=at_hand
        )

    def _afresh(self, name: str, *, sure: bool) -> Facts:
        stated = {}
        for subject, facts in self.stated.items():
            if not (_narrows(facts[0].proposition) and name in names_in(facts[0].proposition)):
                stated[subject] = facts
            elif not sure:
                stated[subject] = tuple(replace(fact, sure=False) for fact in facts)
        closed = self.place.number - 1
        old = () if sure else self.definitions.get(name, ())
        kept = tuple(replace(found, until=min(found.until, closed)) for found in old)
        definitions = {key: found for key, found in {**self.definitions, name: kept}.items() if found}
        return replace(self, stated=stated, definitions=definitions, views={})

    # Asking

    def in_scope(self, fact: Fact | Definition) -> bool:
        return self.place.number <= fact.until

    def in_chapter(self, fact: Fact | Definition) -> bool:
        return self.place.chapter_start <= fact.until

    def is_reliable(self, *definitions: Definition) -> bool:
        """Each is sure, in scope, and either part of this passage or a formula that confirmed a link."""
        return all(
            not found.doubtful
            and self.in_scope(found)
            and (
                found.order in self.at_hand
                or not found.line
                or (found.order in self.corroborated and not is_value(found))
            )
            for found in definitions
        )

    def current(self, kind: type[Kind]) -> Iterator[tuple[Kind, Fact]]:
        """The propositions of one kind that are in scope, sure or not, the latest first."""
        for subject, facts in reversed(self.stated.items()):  # type: ignore[call-overload]
            if subject[0] is kind and (fact := next(filter(self.in_scope, facts), None)):
                yield fact.proposition, fact

    def ever(self, kind: type[Kind]) -> Iterator[tuple[Kind, Fact]]:
        """Likewise, in any scope."""
        for subject, facts in reversed(self.stated.items()):  # type: ignore[call-overload]
            if subject[0] is kind:
                yield (fact := self.ruling(facts)).proposition, fact  # type: ignore[misc]

    def remarks(self, names: Iterable[str], *, general: bool = True) -> frozenset[Topic]:
        subjects = {*names, *[""] * general}
        return frozenset(found.topic for found in self.remarked if found.name in subjects)

    @cached_property
    def remarked(self) -> tuple[Remark, ...]:
        return tuple(found for found, _ in self.current(Remark))

    @cached_property
    def described_here(self) -> frozenset[str]:
        """The families that words gave a property, or that this paragraph says something unread of."""
        here = self.place.paragraph_end
        named = [
            found.name
            for found, fact in self.current(Remark)
            if found.topic is Topic.RESTRICTED or (found.topic is Topic.UNREAD and fact.paragraph_end == here)
        ]
        named += [found.name for found, _ in self.current(HasProperty) if found.property is Property.ONE_HOT]
        return frozenset(map(family, named))

    def was_ever(self, topic: Topic, names: Iterable[str]) -> bool:
        """Whether it was said of one of these names, in any scope, since that was introduced."""
        return any((Remark, name, topic) in self.stated for name in names)

    def lines_behind(self, claim: Claim) -> Iterator[int]:
        """Of the facts that a claim's shapes and assumptions come from."""
        assumed, symbols = claim.assumptions, free_symbols(claim.left, claim.right)
        tied = frozenset().union(*map(free_names, assumed.conditions))
        random = frozenset().union(*map(free_names, assumed.laws))
        relevant: dict[type, Collection[str]] = {
            Declaration: [symbol.name for symbol in symbols if symbol.shape],
            InDomain: assumed.domains,
            HasProperty: assumed.properties,
            Tends: assumed.tends,
            Condition: tied,
            Range: tied,
            Law: random,
        }
        for fact in map(self.ruling, self.stated.values()):
            names = relevant.get(type(fact.proposition))
            if names and self._seen(fact, View.BOOK) and not names_in(fact.proposition).isdisjoint(names):
                yield fact.line

    @cached_property
    def sure(self) -> Scope:
        return self.view(View.SURE)

    def view(self, view: View) -> Scope:
        """All views have all the definitions, which a reading chooses among."""
        if view not in self.views:
            seen = (self._seen(self.ruling(facts), view) for facts in self.stated.values())
            self.views[view] = _laid_out(filter(None, seen), self.place, self.definitions)
        scope = self.views[view]
        return (
            scope if scope.definitions is self.definitions else replace(scope, definitions=self.definitions)
        )

    def ruling(self, facts: tuple[Fact, ...]) -> Fact:
        """Of those on one subject, the latest that is in scope, or else the latest."""
        return facts[0] if len(facts) == 1 else next(filter(self.in_scope, facts), facts[0])

    def _seen(self, fact: Fact, view: View) -> Proposition | None:
        found = fact.proposition
        if self.place.number <= fact.until:
            widens = view in (View.SURE, View.BOOK) and isinstance(found, _OUTLASTING)
            return found if fact.sure or widens or view is View.POSSIBLE else None
        if (
            view is View.LOCAL
            or (view is View.SURE and not self.in_chapter(fact))
            or isinstance(found, Convention | Tends)
            or not (fact.sure or view is View.POSSIBLE)
        ):
            return None
        if isinstance(found, Law) and view is not View.POSSIBLE:
            return Law(found.afterwards) if found.afterwards else None
        return found if view not in (View.SURE, View.BOOK) or isinstance(found, _OUTLASTING) else None

    @property
    def _defined(self) -> Scope:
        return Scope(self.definitions)


def _pruned(stated: Mapping[Any, tuple[Fact, ...]], place: Place) -> dict[Hashable, tuple[Fact, ...]]:
    """Without what no link will read again, so that a long document costs no more for each sentence."""
    # By kind, and by whether it is in scope. Other kinds have one subject for each name, and so stay few.
    room: dict[tuple[type, bool], int] = {
        (kind, is_open): MAX_KEPT for kind in (Condition, Law) for is_open in (True, False)
    }
    room |= {(Equation, True): MAX_KEPT, (Equation, False): 0, (Remark, False): 0}
    room |= {(Premise, True): MAX_KEPT, (Premise, False): MAX_KEPT, (Convention, False): 0}
    kept = dict(stated)
    for subject, facts in reversed(list(stated.items())):
        group = subject[0], place.number <= facts[-1].until
        if group == (Premise, False) and not _may_be_cited(facts[0].proposition):
            del kept[subject]
        elif group in room and subject[-1] is not Topic.COMPLEX:
            room[group] -= 1
            if room[group] < 0:
                del kept[subject]
    return kept


def _may_be_cited(proposition: Proposition) -> bool:
    return isinstance(proposition, Premise) and bool(proposition.label or proposition.proved_by)


def _narrows(proposition: Proposition) -> bool:
    if isinstance(proposition, Remark):
        return proposition.topic not in (Topic.COMPLEX, Topic.OTHER_MEANING)
    return isinstance(proposition, InDomain | HasProperty | Condition | Equation | Premise | Tends)


def _subject(proposition: Proposition) -> tuple[object, ...]:
    """A later proposition with the same subject replaces an earlier one."""
    match proposition:
        case Declaration(symbol=symbol) | Membership(symbol=symbol):
            return type(proposition), symbol
        case HasProperty(name=name, property=kind) | Remark(name=name, topic=kind):
            return type(proposition), name, kind
        case Condition(term=term):
            # Two equations in the same quantities would rarely hold together.
            return Condition, free_names(term) if term.op == "eq" else frozenset(term.args)
        case Equation(left=left, right=right):
            return Equation, left, right
        case Law(term=term) | Premise(term=term):
            return type(proposition), term
    return type(proposition), proposition.name


def names_in(proposition: Proposition) -> frozenset[str]:
    match proposition:
        case Declaration(symbol=term) | Membership(symbol=term) | Condition(term=term) | Law(term=term):
            return free_names(term)
        case Equation(left=left, right=right):
            return free_names(left) | free_names(right)
        case Premise(term=term, general=general):
            functions = (part.name.head for part in subterms(term) if part.op == "call")
            return free_names(term).union(functions).difference(symbol.name for symbol in general)
    return frozenset([proposition.name])


def _laid_out(
    propositions: Iterable[Proposition], place: Place, definitions: Mapping[str, tuple[Definition, ...]]
) -> Scope:
    tables: dict[str, dict[str, Any]] = {
        name: {} for name in ("declarations", "domains", "properties", "ranges", "rows", "tends")
    }
    conditions, laws, conventions = [], [], {}
    for found in propositions:
        match found:
            case Declaration(symbol=symbol):
                tables["declarations"][symbol.name] = (found, *tables["declarations"].get(symbol.name, ()))
            case InDomain():
                tables["domains"][found.name] = found.domain
            case HasProperty(name=name):
                tables["properties"][name] = tables["properties"].get(name, frozenset()) | {found.property}
            case Range():
                tables["ranges"][found.name] = found.low, found.high
            case RowsOf():
                tables["rows"][found.name] = found.matrix, found.axis
            case Tends():
                tables["tends"][found.name] = found.point
            case Condition():
                conditions.append(found.term)
            case Law():
                laws.append(found.term)
            case Convention():
                conventions[found.name] = found.value
    lists = {"conditions": tuple(conditions[-MAX_CONDITIONS:]), "laws": tuple(laws[-MAX_LAWS:])}
    fields: dict[str, Any] = {**tables, **lists, **conventions}
    return Scope(definitions, section=place.section, sentence=place.number, **fields)


def _without_shown(scope: Scope) -> Scope:
    """A formula's printed value belongs to the numbers of its example."""
    definitions = {
        key: tuple(found if is_value(found) else replace(found, shown=None) for found in group)
        if any(found.shown for found in group)
        else group
        for key, group in scope.definitions.items()
    }
    return replace(scope, definitions=definitions)
