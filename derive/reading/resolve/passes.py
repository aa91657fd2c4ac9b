"""The passes in order: definitions, shapes, ranges, derivatives, assumptions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve.assumptions import assume, stated_conditions
from derive.reading.resolve.dependence import settle_derivatives
from derive.reading.resolve.expansion import Expansion
from derive.reading.resolve.kinds import is_gradient
from derive.reading.resolve.laws import laws_for
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.ranges import Ranges, index_conditions
from derive.reading.resolve.record import CountsFromZero, Record, Refusal
from derive.reading.resolve.search import fit
from derive.reading.resolve.shaping import Shaping
from derive.reading.resolve.sizes import Clash
from derive.reading.resolve.spectra import spelt_out
from derive.reading.scope import ALL, OPEN, Scope
from derive.terms.term import Term, TooDeep
from derive.terms.walk import contains, free_names
from derive.terms.work import Exhausted, counting, meter, share

_DEFAULT = Choices()
# Templates can multiply out without end. This bounds a caller that has no meter of its own.
MAX_STEPS = 300_000


def resolve(
    scope: Scope, terms: Sequence[Term], choices: Choices = _DEFAULT, *, same_shape: bool = True
) -> Resolved | Unresolved:
    """Type the sides of one link or, without `same_shape`, separate terms and comparisons.

    It charges the work meter, and so may raise `Exhausted`.
    """
    outcome = _attempt(scope, terms, choices, same_shape)
    if (
        isinstance(outcome, Unresolved)
        and outcome.code in ("shape-unclear", "unsupported")
        and len(terms) > 1
    ):
        # A clash of declared shapes is a fault whatever else cannot be read.
        for term in terms:
            alone = _attempt(scope, [term], choices, same_shape)
            if isinstance(alone, Unresolved) and alone.code == "shape-clash":
                return alone
    return outcome


def _attempt(
    scope: Scope, terms: Sequence[Term], choices: Choices, same_shape: bool
) -> Resolved | Unresolved:
    try:
        with counting(), share(MAX_STEPS):
            return _Link(Record(scope, choices), terms).resolved(same_shape)
    except Exhausted:
        if meter().left < 0:
            raise
        meter().cut_short = True
        return Unresolved("over-limit", "putting in the definitions takes more work than is allowed")
    except Refusal as refusal:
        return Unresolved(refusal.code, refusal.message)
    except (TooDeep, RecursionError):
        return Unresolved("over-limit", "the definitions nest too deeply")


class _Link:
    def __init__(self, record: Record, written: Sequence[Term]) -> None:
        self.record = record
        self.written = written
        self.expansion = Expansion(record, written)
        self.shaping: Shaping | None = None

    def resolved(self, same_shape: bool) -> Resolved:
        record = self.record
        terms = self.expansion(self.written)
        if self.expansion.has_arrays(*terms) or any(
            part.op == "tangent" or (part.op == "diff" and is_gradient(part)) for part in parts_of(*terms)
        ):
            self.shaping, terms = fit(self.expansion, terms, same_shape)
        used, remarks, open_choices = dict(record.used), list(record.remarks), set(record.open_choices)
        conditions = stated_conditions(record, terms, self._aside)
        laws = [found for law in laws_for(record.scope, terms) if (found := self._aside(law)) is not None]
        # What was only read to find the assumptions is no part of how the link was read.
        record.used, record.remarks, record.open_choices = used, remarks, open_choices
        count, stated = len(terms), len(terms) + len(conditions)
        everything = self._settled([*terms, *conditions, *laws])
        everything = Ranges(record, everything, self._limit).closed(everything)
        everything = spelt_out(record, everything) if self.shaping else everything
        terms, conditions, laws = everything[:count], everything[count:stated], everything[stated:]
        if contains(Term("row", tuple(terms)), "diff"):
            terms = settle_derivatives(record, terms)
        record.guessed |= any(_is_used_apart(one.head, terms) for one in used.values())
        ranges = Ranges(record, terms, self._limit)
        if OPEN in ranges.parts or ALL in ranges.parts:
            self._refuse_open(ranges.parts)
        conditions += [*record.conditions, *index_conditions(ranges, terms)]
        return Resolved(
            tuple(terms),
            assume(record, terms, conditions, laws),
            tuple(sorted(record.used.values(), key=lambda definition: definition.order)),
            tuple(dict.fromkeys(record.remarks)),
            frozenset(record.open_choices),
            tuple(record.layouts.items()),
            record.guessed,
            tuple(dict.fromkeys(record.unlinked)),
            record.tentative,
        )

    def _refuse_open(self, parts: list[Term]) -> None:
        if any(
            not part.op.startswith("probability.") and (OPEN in part.args or ALL in part.args)
            for part in parts
        ):
            raise Refusal("unsupported", "a range or a variable is left open")

    def _settled(self, terms: list[Term]) -> list[Term]:
        return self.shaping.sizes.settled(terms) if self.shaping else terms

    def _limit(self, written: Term) -> Term:
        return self.expansion([written])[0]

    def _aside(self, written: Term) -> Term | None:
        """A condition or a law, with the link's definitions and shapes."""
        try:
            terms = self.expansion([written])
            if self.shaping:
                with suppress(CountsFromZero):
                    return self.shaping.typed(terms[0])
            if self.expansion.has_arrays(*terms):
                shaping, terms = fit(
                    Expansion(Record(self.record.scope, self.record.choices), terms), terms, False
                )
                return shaping.sizes.settled(terms)[0]
            return terms[0]
        except (Clash, Refusal):
            self.record.guessed |= any(
                not free_names(written).isdisjoint(free_names(t)) for t in self.written
            )
            return None


def _is_used_apart(head: Term, terms: Sequence[Term]) -> bool:
    """Whether `σ²` was replaced by its definition while a lone `σ` is still free."""
    return head.op == "pow" and any(head.args[0].name in free_names(term) for term in terms)
