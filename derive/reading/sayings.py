"""All that the words of one sentence say, with its laws."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.reading.declarations import Description, describe
from derive.reading.facts import Afresh, Changed, Extent, Law, Remark, Reopened, Said, Topic
from derive.reading.letters import COVARIANCES
from derive.reading.probability.context import distributed_by, laws_in
from derive.reading.prose import cues
from derive.reading.prose.conventions import conventions_in
from derive.reading.prose.dependence import dependence_in
from derive.reading.prose.descriptions import described, with_described
from derive.reading.prose.factors import taken_apart
from derive.reading.prose.functions import function_named
from derive.reading.prose.introductions import changed, introduced
from derive.reading.prose.mentions import Mentions, ReaderFor
from derive.reading.prose.regimes import limits_in, regimes_in
from derive.reading.prose.remarks import is_unread, numbered_above, topics_in, unattached
from derive.reading.prose.sentences import Sentence
from derive.reading.scope import Scope
from derive.terms.claims import Property
from derive.terms.probability import ROW_SEPARATOR

_NORMAL = frozenset({"normal", "multivariate normal"})
_COVARIANCE = Description(properties=frozenset({Property.POSITIVE_SEMIDEFINITE}))


def said_in(sentence: Sentence, scope: Scope, reader_for: ReaderFor) -> Iterator[Said]:
    """`scope` is what was sure before, with what its formulas declare. `Undoing` comes first."""
    if not any(map(str.isalpha, sentence.text)):
        yield from _with_covariances(laws_in(sentence, scope, reader_for, {}), scope)
        yield from limits_in(sentence, reader_for)
        return
    text = Mentions(sentence, reader_for)
    fresh = dict(sorted(introduced(text)))
    yield from (Said(Afresh(name), sure=sure) for name, sure in fresh.items())
    yield from _changes(text, scope)
    yield from [Said(Reopened(), Extent.PARAGRAPH)] * cues.has("reopens", text.text)
    descriptions = list(described(text, scope, fresh))
    yield from descriptions
    yield from taken_apart(sentence, text, with_described(scope, descriptions), reader_for)
    laws = list(laws_in(sentence, scope, reader_for, fresh))
    yield from _with_covariances(laws, scope)
    yield from _meanings(text, scope, laws)
    yield from topics_in(text, heading=sentence.heading)
    yield from numbered_above(sentence)
    yield from dependence_in(text)
    yield from unattached(text, scope)
    yield from conventions_in(sentence.spelt())
    yield from limits_in(sentence, reader_for)
    yield from regimes_in(text)


def _with_covariances(laws: Iterable[Said], scope: Scope) -> Iterator[Said]:
    """The matrix of a normal law is a covariance matrix, with no word to say so."""
    for said in laws:
        yield said
        law = said.content.term if isinstance(said.content, Law) else None
        if not law or _NORMAL.isdisjoint(law.name.split(ROW_SEPARATOR)):
            continue
        spread = law.args[-1]
        is_declared = any(found.sizes[1:] for found in scope.declarations.get(spread.name, ())[:1])
        is_customary = spread.name.letter in COVARIANCES or (spread.name.is_bold and spread.name.is_capital)
        if spread.op == "sym" and (is_declared or is_customary):
            found = describe(scope, (spread,), _COVARIANCE, weakly=True)
            yield from (replace(said, content=one) for one in found)


def _changes(text: Mentions, scope: Scope) -> Iterator[Said]:
    names = list(changed(text, scope))
    yield from (Said(Changed(name)) for name in names)
    for name in names:
        laws = (law for law in scope.laws if any(symbol.name == name for symbol in distributed_by(law)))
        yield from (Said(Law(law), sure=False) for law in laws)


def _meanings(text: Mentions, scope: Scope, laws: list[Said]) -> Iterator[Said]:
    """Other words about a symbol name a function or a distribution, or else go unread."""
    stated = [said.content.term for said in laws if isinstance(said.content, Law) and said.sure]
    distributed = {symbol.name for law in stated for symbol in distributed_by(law)}
    for mention in text.all:
        if function := list(function_named(text, mention, scope)):
            yield from function
        elif is_unread(text, mention):
            # The sentences after "for a stochastic P" may go on about the same P.
            extent = text.wording.extent(mention.span.start)
            extent = Extent.PARAGRAPH if extent is Extent.SENTENCE else extent
            unread = [subject.name for subject in mention.subjects if subject.name not in distributed]
            yield from (Said(Remark(name, Topic.UNREAD), extent) for name in unread)
