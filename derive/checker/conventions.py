"""What holds for a whole document or section before its first sentence is read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.checker.settings import Settings
from derive.notation import syntax as s
from derive.notation.trees import descendants, factors_of, word_of
from derive.reading.facts import Convention, Extent, InDomain, Said
from derive.reading.letters import LIMITS_OF_SUMS
from derive.reading.prose.sentences import Sentence
from derive.reading.readings import BASES
from derive.reading.scope import Scope
from derive.reading.sides import ReaderFor
from derive.reading.written.nodes import Unread, is_letter
from derive.reading.written.stems import stem_of
from derive.reading.written.symbols import is_transpose, read_symbol
from derive.terms.domains import SIZE


def configured(settings: Settings) -> Iterator[Said]:
    if settings.log_base:
        yield Said(Convention("log_base", BASES[("e", "2", "10").index(settings.log_base)]), Extent.DOCUMENT)
    if settings.layout:
        yield Said(Convention("layout", settings.layout), Extent.DOCUMENT)


def of_section(section: Sequence[Sentence], scope: Scope, reader_for: ReaderFor) -> Iterator[Said]:
    """Which names it transposes, and which it counts with."""
    transposed, counts = set(), set()
    for chain in (chain for sentence in section for chain in sentence.chains):
        nodes = (node for member in chain.members if member for node in descendants(member))
        for node in (node for node in nodes if isinstance(node, s.Scripted) and node.sup):
            if word_of(node) in ("sum", "prod") and node.sup and is_letter(node.sup, *LIMITS_OF_SUMS):
                counts.add(stem_of(node.sup) or "")
            elif node.sup and is_transpose(factors_of(node.sup)[-1]):
                reader = reader_for(chain)
                with suppress(Unread):
                    if symbol := read_symbol(reader, reader.split(node)[-1]):
                        transposed.add(symbol.name)
    yield Said(Convention("transposed", frozenset(transposed)), Extent.SECTION)
    yield from (Said(InDomain(name, SIZE), Extent.SECTION) for name in sorted(counts - scope.domains.keys()))
