"""What goes into resolving written terms, and what comes out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.reading.scope import Definition
from derive.terms.build import E
from derive.terms.claims import Assumptions
from derive.terms.term import Term


@dataclass(frozen=True)
class NamedAxes:
    """A phrase such as "over the last axis"."""

    words: str
    operators: frozenset[str]  # the kinds that it is about; all, if it names none
    # Each is a place, or the letters that its size may have. All axes if empty, and None if unread.
    places: tuple[int | str, ...] | None
    offsets: range
    are_kept: bool = False  # as in "per channel": the operator runs along the other axes


@dataclass(frozen=True)
class Choices:
    """One way to settle what the text leaves open."""

    uses: Callable[[Definition], bool] = lambda definition: not definition.solved
    log_base: Term = E
    layout: str = "denominator"
    direct: bool = False  # a partial derivative holds the other named quantities fixed
    one_sample: bool = False  # a mean over samples, differentiated by an unindexed quantity, is read for one
    scalars: bool = False  # symbols of no declared shape are scalars, however they are set or used
    # Arrays of any number of axes stay whole, and act as in array code. Only the numeric back end knows them.
    batches: bool = False
    axes: tuple[NamedAxes, ...] = ()  # of those, the ones that a mean, a norm or a softmax runs along
    rarer: frozenset[str] = frozenset()  # the `batches.QUESTIONS` that take their less likely answer
    from_zero: bool = False  # an `argmax` along an axis counts from 0
    zero_indices: frozenset[str] = frozenset()  # free indices that count from 0, as then do their axes


@dataclass(frozen=True)
class Resolved:
    terms: tuple[Term, ...]
    assumptions: Assumptions
    used: tuple[Definition, ...] = ()
    remarks: tuple[str, ...] = ()  # idioms and conventions that were applied, in words for the verdict
    # The Choices that made a difference ("log_base", "layout", "direct", "one_sample", "scalars"),
    # and "refitted" if some symbol had to be given a less likely shape.
    open_choices: frozenset[str] = frozenset()
    layouts: tuple[tuple[str, str], ...] = ()  # the layout in which each kind of derivative was read
    guessed: bool = False  # a shape or a range was inferred that the text does not fix
    # The symbols of each derivative whose dependence the text does not state.
    # Each such derivative is an unspecified function here, never 0.
    unlinked: tuple[Term, ...] = ()
    tentative: bool = False  # a failure may be ours, as where a compound matrix was read as any matrix


@dataclass(frozen=True)
class Unresolved:
    code: str  # "shape-clash" if declared shapes clash; else "shape-unclear", "unsupported" or "over-limit"
    message: str
