"""What the stated laws say of the variables of one claim, in the form that both back ends use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.terms.distributions import Distribution
from derive.terms.domains import Domain
from derive.terms.term import Term


class Independence(NamedTuple):
    """The groups are mutually independent once the given variables are known."""

    groups: tuple[tuple[Term, ...], ...]
    given: tuple[Term, ...] = ()


class Follows(NamedTuple):
    row: Distribution
    parameters: tuple[Term, ...]


@dataclass(frozen=True)
class Model:
    variables: tuple[Term, ...]
    symbols: Mapping[Term, Term] = field(default_factory=dict)  # each variable as the author writes it
    events: frozenset[Term] = frozenset()  # variables that are 1 if they happen, and else 0
    independences: tuple[Independence, ...] = ()
    uncorrelated: tuple[Independence, ...] = ()
    exclusive: tuple[tuple[Term, ...], ...] = ()
    partitions: tuple[tuple[Term, ...], ...] = ()  # exclusive events of which one must happen
    functions: Mapping[Term, tuple[Term, ...]] = field(default_factory=dict)  # fixed by these variables
    copies: Mapping[Term, Term] = field(default_factory=dict)  # distributed as this other variable is
    follows: Mapping[Term, Follows] = field(default_factory=dict)
    means: Mapping[Term, Term] = field(default_factory=dict)
    variances: Mapping[Term, Term] = field(default_factory=dict)
    domains: Mapping[Term, Domain] = field(default_factory=dict)
    continuous: bool = False  # masses are densities, and totals are integrals

    def allows(self, happening: Sequence[Term]) -> bool:
        """Whether these events can happen while no others do."""
        apart = all(sum(event in happening for event in events) < 2 for events in self.exclusive)
        return apart and all(any(event in happening for event in events) for events in self.partitions)
