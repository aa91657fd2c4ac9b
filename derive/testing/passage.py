"""The text that speaks of a formula, parted into its words and its maths."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from typing import NamedTuple

from derive.documents.model import Document, Maths, flattened
from derive.notation import syntax as s
from derive.notation.stream import parse_formula
from derive.notation.trees import listed, nodes_of, sides_at
from derive.reading.formula import read_term
from derive.reading.prose import cues
from derive.reading.written.nodes import Unread
from derive.source import Span
from derive.terms.term import Term
from derive.testing.excerpts import Bearing, Excerpt


class Phrase(NamedTuple):
    words: re.Match[str]
    span: Span
    chains: list[s.Chain]  # one for each of its formulas


class Passage:
    def __init__(self, document: Document, excerpt: Excerpt | None = None) -> None:
        self.source, self.excerpt = document.source, excerpt
        self.text = excerpt.text() if excerpt else document.source.text
        pieces = (piece for piece in flattened(document.pieces) if isinstance(piece, Maths))
        self.maths = {p.extent: p for p in pieces if p.extent and self.bearing_at(p.extent.start)}
        items = (item for maths in self.maths.values() for item in parse_formula(maths.text))
        self.chains = sorted(
            (one for one in items if isinstance(one, s.Chain)), key=lambda one: one.span.start
        )
        self.nodes = nodes_of(self.chains)
        # The symbols that stand before a ∈, as they are written.
        subjects = (node for left, _ in sides_at("∈", self.chains) for node in listed(left))
        self.declared = {self.source[node.span] for node in subjects}
        masked = list(cues.lowered(self.text))
        for low, high in self.maths:
            masked[low:high] = cues.FORMULA.rjust(high - low)
        self._masked = "".join(masked)

    @cached_property
    def is_padded(self) -> bool:
        return cues.has("code.zero-padded", self.text)

    def bearing_at(self, offset: int) -> Bearing:
        return self.excerpt.bearing_at(offset) if self.excerpt else Bearing.OWN

    def find(self, pattern: str) -> Iterator[Phrase]:
        """In lower case, where § stands for a formula and a space for any white space."""
        every, starts = sorted(self.maths), [chain.span.start for chain in self.chains]
        ends = [extent.end for extent in every]
        for found in re.finditer(pattern.replace(" ", r"\s+"), self._masked, re.M):
            extents = every[bisect_right(ends, found.start()) : bisect_right(ends, found.end())]
            span = reduce(Span.through, extents, Span(*found.span()))
            chains = self.chains[bisect_left(starts, span.start) : bisect_left(starts, span.end)]
            if len(chains) == len(extents):
                yield Phrase(found, span, chains)

    def subjects(self, *chains: s.Chain) -> Iterator[Term]:
        """What stands on their left sides."""
        for node in (node for chain in chains for node in listed(chain.members[0])):
            with suppress(Unread):
                yield read_term(self.source[node.span])
