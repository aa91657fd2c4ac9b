"""What prose says of its symbols: "Q is a symmetric n × n matrix", "for positive a and b"."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from derive.reading.declarations import Description, describe
from derive.reading.facts import Extent, HasProperty, InDomain, Remark, Said, Topic
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions
from derive.reading.prose.wording import DESCRIPTIONS
from derive.reading.scope import OPEN, Declaration, Scope
from derive.source import Span
from derive.terms import domains as d
from derive.terms.claims import Property

_DOMAINS = {
    "real": d.REAL,
    "positive": d.POSITIVE,
    "non-negative": d.NON_NEGATIVE,
    "negative": d.Domain(high=d.POSITIVE.low, high_open=True),
    "integer": d.INTEGER,
    "count": d.COUNT,
    "probability": d.PROBABILITY,
    "binary": d.BINARY,
}
_SIZES = {"matrix": (OPEN, OPEN), "vector": (OPEN,), "scalar": ()}
_STRONGER = {
    Property.SYMMETRIC: (Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE, Property.DIAGONAL),
    Property.POSITIVE_SEMIDEFINITE: (Property.POSITIVE_DEFINITE,),
}
_CROSS = re.compile(r"_\{[A-Za-z],?[A-Za-z]\}")  # `Σ_{xy}` is not even square
_LOOKAHEAD = 12  # characters
_NEED_A_NORM = frozenset({Property.UNIT, Property.ORTHOGONAL})
_POSSESSED = frozenset(
    {
        Property.FULL_COLUMN_RANK,
        Property.FULL_ROW_RANK,
        Property.POSITIVE_DETERMINANT,
        Property.UNIT,
        Property.SIMPLEX,
    }
)
_OF_EACH_ROW = frozenset({Property.ONE_HOT, Property.SIMPLEX})


def described(text: Mentions, scope: Scope, fresh: Container[str]) -> Iterator[Said]:
    """`fresh` are the names that the sentence introduces, to which no earlier domain applies."""
    bounded = {subject.name for mention in text.all if mention.signs for subject in mention.subjects}
    domains = {name: found for name, found in scope.domains.items() if name in bounded or name not in fresh}
    scope = replace(scope, domains=domains)
    for mention in text.all:
        for span in (mention.before, mention.after):
            if cues.find(DESCRIPTIONS, text[span]) or text.set_in(span) != Description():
                shapes = list(_Phrase(text, mention, span, scope).shapes())
                scope = with_described(scope, shapes)
                phrase = _Phrase(text, mention, span, scope)
                yield from (*shapes, *phrase.properties(), *phrase.domains())


def implying(kinds: set[Property]) -> set[Property]:
    """Those that are in doubt if these are."""
    return kinds.union(*(_STRONGER.get(kind, ()) for kind in kinds))


def with_described(scope: Scope, sayings: Sequence[Said]) -> Scope:
    """With the shapes that these sayings give."""
    declared = [said.content for said in sayings if isinstance(said.content, Declaration)]
    new: dict[str, tuple[Declaration, ...]] = {found.symbol.name: (found,) for found in declared}
    return replace(scope, declarations={**scope.declarations, **new}) if new else scope


class _Phrase:
    """A noun phrase or a predicate, and what it says of one mention."""

    def __init__(self, text: Mentions, mention: Mention, span: Span, scope: Scope) -> None:
        self.text, self.mention, self.span, self.scope = text, mention, span, scope
        self.words, self.wording = text[span], text.wording
        self.is_predicate = span.start >= mention.span.end
        self.extent = self.wording.extent(mention.span.start)
        # What the predicate is really about, as in "the columns of Q are" and "the trace of A is".
        self.owner = text[mention.owner] if self.is_predicate and cues.has("is", self.words) else ""

    def shapes(self) -> Iterator[Said]:
        denial = cues.first("not", self.words)
        words = self.words[: denial.start()] if denial else self.words
        sizes = self.text.set_in(Span(self.span.start, self.span.start + len(words))).sizes
        if sizes is None:
            named = (kind for kind in _SIZES if cues.has(kind, words))
            sizes = _SIZES.get("matrix" if self._covariance() else next(named, ""))
        return self._said(Description(sizes, square=cues.has("square", words)), sure=True)

    def properties(self) -> Iterator[Said]:
        for kind in Property:
            named = self._covariance() if kind is Property.POSITIVE_SEMIDEFINITE else None
            if found := self._first(kind) or named:
                yield from self._property(
                    kind, sure=self._affirms(found) and self._is_of_the_whole(kind, found)
                )

    def domains(self) -> Iterator[Said]:
        named = [
            (domain, self._affirms(found), self.wording.doubts(*self._place(found)))
            for name, domain in _DOMAINS.items()
            for found in cues.find(name, self.words)
            if self._is_of_the_values(found)
        ]
        if listed := self.text.set_in(self.span).domain:
            doubted = self.wording.doubts(self.span.end, self.span.end)
            named.insert(0, (listed, not doubted and not self.owner, doubted))
        if affirmed := [domain for domain, sure, _ in named if sure]:
            # "For real σ > 0" keeps its bound.
            bounded = self.mention.signs and any(s.name in self.scope.domains for s in self.mention.subjects)
            if (domain := _meet(affirmed)) != d.REAL or not bounded:
                yield from self._said(Description(domain=domain), sure=True)
        elif named:
            # A word that we cannot place takes nothing away from a domain that was stated.
            kept = () if any(doubted for *_, doubted in named) else self.scope.domains
            sayings = self._said(Description(domain=_meet([domain for domain, *_ in named])), sure=False)
            yield from (
                s for s in sayings if not (isinstance(s.content, InDomain) and s.content.name in kept)
            )

    def _property(self, kind: Property, *, sure: bool) -> Iterator[Said]:
        by_columns = cues.has("columns", f"{self.owner} {self.words}") and not cues.has("vector", self.words)
        kind = Property.ONE_HOT_COLUMNS if kind is Property.ONE_HOT and by_columns else kind
        sayings = list(self._said(Description(properties=frozenset({kind})), sure=sure))
        yield from sayings
        for name in (subject.name for subject in self.mention.subjects):
            # It was not of a matrix, as in "u and v are orthogonal".
            if not any(said.content == HasProperty(name, kind) for said in sayings):
                yield Said(Remark(name, Topic.RESTRICTED), self.extent)
            if not sure:
                for stronger in sorted(self._known(name) & implying({kind}) - {kind}):
                    yield Said(HasProperty(name, stronger), self.extent, sure=False)

    def _said(self, description: Description, *, sure: bool) -> Iterator[Said]:
        for found in describe(self.scope, self.mention.subjects, description, weakly=True):
            if not isinstance(found, Declaration):
                yield Said(found, self.extent, sure)
            elif not self.owner:
                yield Said(found, Extent.BLOCK if self.extent is Extent.SENTENCE else self.extent)

    def _first(self, kind: Property) -> re.Match[str] | None:
        """The words after the phrase may rule a cue out, as in "the projection of y"."""
        found = cues.first(kind, self.text.text[self.span.start : self.span.end + _LOOKAHEAD])
        return found if found and found.end() <= len(self.words) else None

    def _known(self, name: str) -> frozenset[Property]:
        return self.scope.properties.get(name, frozenset())

    def _place(self, found: re.Match[str]) -> Span:
        return Span(self.span.start + found.start(), self.span.start + found.end())

    def _covariance(self) -> re.Match[str] | None:
        """ "The covariance Σ" is a matrix, and "the covariance c" a number."""
        capitals = all(s.name.is_capital and not _CROSS.search(s.name) for s in self.mention.subjects)
        is_named = capitals and not self.is_predicate and cues.ends_with("covariance", self.words)
        return cues.first("covariance", self.words) if is_named else None

    def _affirms(self, found: re.Match[str]) -> bool:
        start, end = self._place(found)
        # After a comma, a noun phrase with no verb may well be the subject of the next clause.
        if self.is_predicate and "," in self.text.text[self.mention.span.end : self.span.start]:
            return False
        if self._is_one_of_a_pair():
            return False
        is_whole = self._is_in_name_of_matrix(found) or (
            self.wording.is_plain_after(end) and self._leads_to_subject(end)
        )
        subject = self.mention.span if self.is_predicate else None
        return is_whole and self.wording.is_plain_before(start) and self.wording.states(start, end, subject)

    def _is_one_of_a_pair(self) -> bool:
        """As in "μ and σ are the mean and standard deviation", where each subject has its own noun."""
        if len(self.mention.subjects) < 2:
            return False
        if self.is_predicate:
            return cues.has("and", self.words) and cues.has("apposition", self.words)
        joint = cues.find("and", self.text.text, max(0, self.span.start - 5), self.span.start)
        return bool(joint) and not self.wording.is_plain_before(joint[0].start())

    def _leads_to_subject(self, end: int) -> bool:
        """Not so in "a positive event (Y = 1)" and "the probability assigned y"."""
        between = self.text.text[end : self.mention.span.start]
        return not re.search("[()（）]", between) and not self.wording.strange_words(
            end, self.mention.span.start
        )

    def _is_in_name_of_matrix(self, found: re.Match[str]) -> bool:
        """As in "a diagonal matrix" and "a symmetric adjacency matrix", whatever follows."""
        noun = cues.first("matrix", self.words, found.start()) or cues.first(
            "vector", self.words, *found.span()
        )
        return noun is not None and len(self.words[found.end() : noun.start()].split()) <= 1

    def _is_of_the_whole(self, kind: Property, found: re.Match[str]) -> bool:
        """Columns that are orthogonal need not have unit length, and rows say nothing of columns."""
        words = f"{self.owner} {self.words}"
        rows, columns = cues.has("rows", words), cues.has("columns", words)
        if kind is Property.ORTHOGONAL and (rows or columns) and not self._is_in_name_of_matrix(found):
            return columns and cues.has("orthonormal", words)
        if kind in _NEED_A_NORM and cues.first("other-norm", self.text.text, self._place(found).end):
            return False
        # "A matrix whose square is symmetric" and "A has a diagonal Gram matrix" speak of something else.
        is_possessed = self.is_predicate and cues.first("has", self.words, 0, found.start())
        is_own = not self.owner and (not is_possessed or kind in _POSSESSED)
        return is_own or (rows and kind in _OF_EACH_ROW) or (columns and kind is Property.ONE_HOT)

    def _is_of_the_values(self, found: re.Match[str]) -> bool:
        """Not so in "a probability vector", "the trace of A is positive" and "X has variance 1"."""
        if any(
            other.start() <= found.start() < other.end() for other in cues.find(tuple(Property), self.words)
        ):
            return False
        if self.owner:
            return cues.has("entries", self.owner)
        is_possessed = self.is_predicate and cues.first("has", self.words, 0, found.start())
        return not is_possessed or cues.has("entries", self.words)


def _meet(domains: Sequence[d.Domain]) -> d.Domain:
    met = domains[0]
    for domain in domains[1:]:
        met = met.meet(domain) or met
    return met
