"""The readings of a link, each with its expectations, densities and extrema spelt out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.reading.definitions import meanings, reached
from derive.reading.measures.spelling import spell
from derive.reading.readings import Readings
from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve.matching import match
from derive.reading.scope import Definition, Scope
from derive.terms.term import Term
from derive.terms.walk import substitute, subterms, written_size
from derive.terms.work import spend

_PARTS_PER_STEP = 8
_EXCHANGED = "a derivative is taken to pass under a sum, an integral or an expectation"


def _unrolled(scope: Scope, sides: Sequence[Term], choices: Choices) -> tuple[Definition, Term] | None:
    """A function that is defined through itself, as by Bellman's equations, is opened once on the left."""
    left, right = sides
    if left.op != "call" or not any(part.name == left.name for part in subterms(right)):
        return None
    found = next(filter(choices.uses, meanings(scope, left)), None)
    values = match(found, left) if found else None
    if (
        not found
        or values is None
        or not any(part.name == left.name for part, _ in reached(scope, found.body))
    ):
        return None
    return found, substitute(found.body, values)


class SpeltReadings(Readings):
    """A reading that leaves out something true of its quantities has the open choice "partial"."""

    def _resolved(
        self, scope: Scope, terms: tuple[Term, ...], choices: Choices, *, same_shape: bool
    ) -> Resolved | Unresolved:
        sides = terms if same_shape else terms[0].args
        unrolled = _unrolled(scope, sides, choices)
        if unrolled:
            uses = choices.uses
            sides = (unrolled[1], sides[1])
            choices = replace(choices, uses=lambda found: found is not unrolled[0] and uses(found))
        spelling = spell(scope, sides, choices, measured=not same_shape)
        if spelling is None:
            return Unresolved("unsupported", "there is nothing to spell out")
        spelt = spelling.terms if same_shape else [terms[0].with_args(tuple(spelling.terms))]
        found = replace(spelling, terms=list(spelt)).resolved(choices, same_shape=same_shape)
        record = spelling.record
        if isinstance(found, Unresolved):
            return found
        # Later stages walk the sides as trees, so definitions that share their parts are paid for in full.
        spend(written_size(*found.terms) // _PARTS_PER_STEP)
        return replace(
            found,
            used=tuple(
                sorted((*spelling.used, *(unrolled or ())[:1]), key=lambda definition: definition.order)
            ),
            remarks=tuple(
                dict.fromkeys((*record.remarks, *found.remarks, *[_EXCHANGED] * spelling.exchanges))
            ),
            open_choices=found.open_choices.union(
                record.open_choices, ["partial"] * spelling.is_partial, ["symmetric"] * spelling.has_noise
            ),
            guessed=found.guessed or record.guessed,
        )
