"""What prose says of its symbols: "Q is a symmetric n × n matrix", "for positive a and b"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.reading.declarations import Description, describe
from derive.reading.facts import Afresh, Extent, HasProperty, Remark, RowsOf, Said, Topic
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions
from derive.reading.prose.stance import DESCRIPTIONS
from derive.reading.resolve import names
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
_IMPLYING_SYMMETRY = frozenset({Property.POSITIVE_DEFINITE, Property.DIAGONAL})
_OF_ROWS_OR_COLUMNS = frozenset({Property.ORTHOGONAL, Property.ONE_HOT, Property.SIMPLEX})
_INTRODUCING = frozenset("∈∼")


def introductions(text: Mentions) -> Iterator[Said]:
    """The names that a sentence takes anew: surely in "for all x", and perhaps in "let x be"."""
    for mention in text.all:
        if "=" in mention.signs or text.wording.doubts(*mention.span):
            continue
        phrases = (mention.before, *(() if mention.is_object else (mention.after,)))
        general = [found for phrase in phrases for found in cues.find("arbitrary", text.text, *phrase)]
        # "Any vector x" is new, but "any solution x" meets whatever the text has asked of it.
        sure = any(
            not text.wording.unknown_words(*phrase)
            for phrase in phrases
            if cues.first("arbitrary", text.text, *phrase)
        )
        if general or _is_introduced(text, mention):
            # Members of a family are not new for being spoken of all together.
            fresh = [subject for subject in mention.subjects if not subject.args or not general]
            yield from (
                Said(Afresh(subject.name), sure=sure)
                for subject in fresh
                if not any(i.op == "num" for i in subject.args)
            )


def _is_introduced(text: Mentions, mention: Mention) -> bool:
    openers = cues.find("introduce", text.text, 0, mention.span.start)
    if (
        not openers
        or mention.is_object
        or not mention.signs <= _INTRODUCING
        or cues.has("moreover", text.text)
    ):
        return False
    between = text.text[openers[-1].end() : mention.span.start]
    is_first = cues.FORMULA not in between and not cues.has("clause", between)
    return is_first or (
        cues.at("is", text.text, mention.span.end) is not None
        and not cues.has("where", between)
        and not cues.has("derive", between)
    )


def described(text: Mentions, scope: Scope, fresh: frozenset[str]) -> Iterator[Said]:
    """`fresh` are the names that the sentence introduces, to which no earlier domain applies."""
    bounded = {subject.name for mention in text.all if mention.signs for subject in mention.subjects}
    domains = {name: found for name, found in scope.domains.items() if name in bounded or name not in fresh}
    scope, previous = replace(scope, domains=domains), None
    for mention in text.all:
        for span in (mention.before, mention.after):
            if cues.find(DESCRIPTIONS, text[span]) or text.set_in(span) != Description():
                phrase = _Phrase(text, mention, span, scope)
                shapes = list(phrase.shapes())
                scope = phrase.scope = _with_shapes(scope, shapes)
                yield from (*shapes, *phrase.properties(), *phrase.domains())
        if previous:
            yield from _rows(text, previous, mention, scope)
        previous = mention


def _with_shapes(scope: Scope, shapes: list[Said]) -> Scope:
    new = {
        said.content.symbol.name: (said.content,) for said in shapes if isinstance(said.content, Declaration)
    }
    return replace(scope, declarations={**scope.declarations, **new}) if new else scope


def _rows(text: Mentions, matrix: Mention, rows: Mention, scope: Scope) -> Iterator[Said]:
    """ "X has rows x_i" ties a family of vectors to the matrix that was mentioned just before."""
    for axis in ("row", "column"):
        is_family = rows.subjects[0].args and matrix.subjects[-1].name in scope.declarations
        if is_family and cues.ends_with(f"{axis}s", text[rows.before], slack=1):
            yield Said(RowsOf(rows.subjects[0].name, matrix.subjects[-1], axis))


class _Phrase:
    """A noun phrase or a predicate, and what it says of one mention."""

    def __init__(self, text: Mentions, mention: Mention, span: Span, scope: Scope) -> None:
        self.text, self.mention, self.span, self.scope = text, mention, span, scope
        self.words, self.wording = text[span], text.wording
        self.is_predicate = span.start >= mention.span.end
        self.extent = self.wording.extent(mention.span.start)
        # What the predicate is really about, as in "the columns of Q are" and "the trace of A is".
        is_indirect = self.is_predicate and mention.is_object and cues.has("is", self.words)
        self.owner = " ".join(text.text[: mention.before.start].split()[-3:]) if is_indirect else ""

    def shapes(self) -> Iterator[Said]:
        denial = cues.first("not", self.words)
        words = self.words[: denial.start()] if denial else self.words
        sizes = self.text.set_in(Span(self.span.start, self.span.start + len(words))).sizes
        if sizes is None:
            kind = (
                "matrix"
                if self._names_a_covariance()
                else next((k for k in _SIZES if cues.has(k, words)), "")
            )
            sizes = _SIZES.get(kind)
        if not self.owner:
            said = Description(sizes, square=cues.has("square", words))
            yield from self._said(said, sure=True)

    def properties(self) -> Iterator[Said]:
        for kind in Property:
            for found in cues.find(kind, self.words):
                yield from self._property(kind, sure=self._affirms(found) and self._is_of_the_whole(kind))
        semidefinite = cues.find("semidefinite", self.words)
        for found in semidefinite or (
            cues.find("covariance", self.words) if self._names_a_covariance() else ()
        ):
            sure = self._affirms(found) and not self.owner
            yield from self._property(Property.SYMMETRIC, sure=sure)
            if not all(
                Property.POSITIVE_DEFINITE in self._known(subject.name) for subject in self.mention.subjects
            ) and not cues.has(Property.POSITIVE_DEFINITE, self.words):
                yield from self._property(Property.POSITIVE_DEFINITE, sure=False)

    def domains(self) -> Iterator[Said]:
        stated = self.text.set_in(self.span).domain
        sure = {True: stated, False: None}
        if stated and self.wording.doubts(self.span.end, self.span.end):
            sure = {True: None, False: stated}
        doubted = False
        for name, named in _DOMAINS.items():
            for found in cues.find(name, self.words):
                if self._is_of_the_values(found):
                    affirmed = self._affirms(found)
                    sure[affirmed] = (sure[affirmed] or named).meet(named) or sure[affirmed]
                    doubted |= self.wording.doubts(*self._place(found))
        # "For real σ > 0" keeps its bound.
        if sure[True] and not (sure[True] == d.REAL and self.mention.signs):
            yield from self._said(Description(domain=sure[True]), sure=True)
        elif sure[False]:
            # A word that we cannot place takes nothing away from a domain that was stated.
            for subject in self.mention.subjects:
                if doubted or subject.name not in self.scope.domains:
                    said = describe(self.scope, (subject,), Description(domain=sure[False]), weakly=True)
                    yield from (Said(found, self.extent, sure=False) for found in said)

    def _property(self, kind: Property, *, sure: bool) -> Iterator[Said]:
        if (
            kind is Property.ONE_HOT
            and cues.has("columns", self.words + self.owner)
            and not cues.has("vector", self.words)
        ):
            kind = Property.ONE_HOT_COLUMNS
        sayings = list(self._said(Description(properties=frozenset({kind})), sure=sure))
        yield from sayings
        for subject in self.mention.subjects:
            if not any(said.content == HasProperty(subject.name, kind) for said in sayings):
                yield Said(
                    Remark(subject.name, Topic.RESTRICTED), self.extent
                )  # as in "u and v are orthogonal"
            if kind is Property.SYMMETRIC and not sure:
                for stronger in sorted(self._known(subject.name) & _IMPLYING_SYMMETRY):
                    yield Said(HasProperty(subject.name, stronger), self.extent, sure=False)

    def _said(self, description: Description, *, sure: bool) -> Iterator[Said]:
        for found in describe(self.scope, self.mention.subjects, description, weakly=True):
            if not isinstance(found, Declaration):
                yield Said(found, self.extent, sure)
            elif not self.owner:
                yield Said(found, Extent.BLOCK if self.extent is Extent.SENTENCE else self.extent)

    def _known(self, name: str) -> frozenset[Property]:
        return self.scope.properties.get(name, frozenset())

    def _place(self, found: re.Match[str]) -> tuple[int, int]:
        return self.span.start + found.start(), self.span.start + found.end()

    def _affirms(self, found: re.Match[str]) -> bool:
        start, end = self._place(found)
        # After a comma, a noun phrase with no verb may well be the subject of the next clause.
        is_apart = self.is_predicate and "," in self.text.text[self.mention.span.end : self.span.start]
        subject = self.mention.span if self.is_predicate else None
        is_whole = self.wording.is_plain_after(end) or self._is_in_name_of_matrix(found)
        return (
            not is_apart
            and is_whole
            and self.wording.is_plain_before(start)
            and self.wording.states(start, end, subject)
        )

    def _is_in_name_of_matrix(self, found: re.Match[str]) -> bool:
        """As in "a symmetric adjacency matrix"."""
        noun = cues.first("matrix", self.words, found.end())
        return (
            noun is not None
            and len(self.words[found.end() : noun.start()].split()) == 1
            and not cues.has("or", self.words)
        )

    def _names_a_covariance(self) -> bool:
        capitals = all(names.is_capital(subject.name) for subject in self.mention.subjects)
        return capitals and not self.is_predicate and cues.ends_with("covariance", self.words)

    def _is_of_the_whole(self, kind: Property) -> bool:
        """Columns that are orthogonal need not have unit length, and rows say nothing of columns."""
        words = f"{self.owner} {self.words}"
        rows, columns = cues.has("rows", words), cues.has("columns", words)
        if kind is Property.ORTHOGONAL and (rows or columns):
            return columns and cues.has("orthonormal", words)
        return not self.owner or (
            kind in _OF_ROWS_OR_COLUMNS and (rows or (columns and kind is Property.ONE_HOT))
        )

    def _is_of_the_values(self, found: re.Match[str]) -> bool:
        """Not so in "X has variance 1", "the trace of A is positive" and "a probability vector"."""
        if any(
            cues.first(kind, self.words, found.start()) and cues.at(kind, self.words, found.start())
            for kind in (*Property, "semidefinite")
        ):
            return False
        if self.owner:
            return cues.has("entries", self.owner)
        is_possessed = self.is_predicate and cues.first("has", self.words, 0, found.start())
        return not is_possessed or cues.has("entries", self.words)
