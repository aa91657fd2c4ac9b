"""The one formula that code is held to, with all that its text says."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.documents.load import read_text
from derive.reading.prose import cues
from derive.reading.resolution import Choices, NamedAxes
from derive.reading.resolve.batches import POWER
from derive.reading.resolve.names import declared_sizes, family
from derive.reading.scope import Scope
from derive.source import Span
from derive.terms.build import ZERO, E
from derive.terms.domains import Domain
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms
from derive.testing.bodies import all_definitions
from derive.testing.dependence import Rival
from derive.testing.interleaving import PLACE
from derive.testing.passage import Passage
from derive.testing.prose import counts_from


@dataclass(frozen=True)
class Source:
    scope: Scope
    term: Term
    resolved: bool = False  # whether the term has its shapes and definitions already
    mentions: tuple[Term, ...] = ()  # written terms: the result's left side, then the other formulas
    numbered: Mapping[Term, Domain] = field(default_factory=dict)  # domains of symbols such as `β_1`
    passage: Passage = field(default_factory=lambda: Passage(read_text("")))
    axes: tuple[NamedAxes, ...] = ()  # that its words name
    rarer: frozenset[str] = frozenset()  # the notations that take their less likely meaning
    reduction: str = ""  # the words by which the result is reduced to one number, if it is
    batch: tuple[Term, ...] = ()  # the indices of the sample, which the text leaves out
    is_docstring: bool = False
    from_zero: frozenset[str] = frozenset()  # the free indices that count from 0
    batch_sizes: frozenset[Term] = frozenset()  # those that its words say are of a batch
    statement: Span | None = None  # where the formula stands
    rivals: tuple[Rival, ...] = ()

    @property
    def words(self) -> str:
        return self.passage.text

    @property
    def written(self) -> str:
        return self.passage.source[self.statement] if self.statement else ""

    @property
    def choices(self) -> Choices:
        fills_from_zero = ZERO in self.scope.ranges.get(PLACE.name, ())[:1]
        return Choices(
            log_base=self.scope.log_base or E,
            layout=self.scope.layout or "denominator",
            batches=True,
            axes=self.axes,
            rarer=self.rarer | ({POWER} if self.is_by_entries else set()),
            from_zero=counts_from(0, "numbers", self.words),
            zero_indices=self.from_zero | ({PLACE.name} if fills_from_zero else set()),
        )

    @property
    def is_by_entries(self) -> bool:
        return cues.has("code.by-entries", self.words)

    @property
    def head(self) -> Term:
        return self.mentions[0] if self.mentions else self.term

    @property
    def parts(self) -> list[Term]:
        """Of the term and of all definitions."""
        bodies = (one.body for one in all_definitions(self.scope))
        return list(subterms(self.term, *bodies))

    @property
    def result_sizes(self) -> tuple[Term, ...]:
        """The symbols in the declared shape of a result that is given by its entries."""
        is_entry = self.head.op == "sym" and self.head.args
        return free_symbols(*declared_sizes(self.scope, family(self.head.name))) if is_entry else ()

    @property
    def ranges(self) -> dict[Term, tuple[Term, Term]]:
        """Those that are stated for the indices of the result."""
        return {k: self.scope.ranges[k.name] for k in self.indices if k.name in self.scope.ranges}

    @property
    def indices(self) -> list[Term]:
        """As on the left side, so that `C_{ij} = A_{ji}` is a transpose."""
        return [*self.batch, *(index for symbol in free_symbols(self.head) for index in symbol.args)]
