"""All that the words of one sentence say, with its laws."""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.facts import Afresh, Law, Said
from derive.reading.probability.context import distributed_by, laws_in
from derive.reading.prose.conventions import conventions_in, limits_in, regimes_in
from derive.reading.prose.descriptions import described, introductions
from derive.reading.prose.mentions import Mentions, ReaderFor
from derive.reading.prose.remarks import remarks_in
from derive.reading.prose.sentences import Sentence
from derive.reading.scope import Scope


def said_in(sentence: Sentence, scope: Scope, reader_for: ReaderFor) -> Iterator[Said]:
    """`scope` is what was sure before, with the sentence's own formula declarations. Each `Afresh` comes first."""
    if not any(map(str.isalpha, sentence.text)):
        yield from laws_in(sentence, scope, reader_for, {})
        yield from limits_in(sentence, reader_for)
        return
    text = Mentions(sentence, reader_for)
    introduced = list(introductions(text))
    fresh = {said.content.name: said.sure for said in introduced if isinstance(said.content, Afresh)}
    laws = list(laws_in(sentence, scope, reader_for, fresh))
    distributed = {
        symbol.name
        for said in laws
        if isinstance(said.content, Law) and said.sure
        for symbol in distributed_by(said.content.term)
    }
    yield from introduced
    yield from described(text, scope, frozenset(fresh))
    yield from laws
    yield from remarks_in(text, scope, distributed, heading=sentence.heading)
    yield from conventions_in(sentence, text.wording)
    yield from limits_in(sentence, reader_for)
    yield from regimes_in(text)
