"""The axes that a text names for its formula, in words or as in `mean(x, dim=0)`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.documents.model import Document, Maths
from derive.notation import syntax as s
from derive.notation.trees import core, factors_of, listed
from derive.reading.prose import cues
from derive.reading.prose.axes import named_axes, operators_in
from derive.reading.resolution import NamedAxes
from derive.source import Text
from derive.testing.excerpts import Bearing
from derive.testing.passage import Passage

_OPERATORS = {"var": "variance", "std": "deviation", "prod": "product", "total": "sum"}


def axis_arguments(passage: Passage) -> Iterator[NamedAxes]:
    for head, bracket in (pair for node in passage.nodes for pair in pairwise(map(core, factors_of(node)))):
        match head, listed(bracket.inside) if isinstance(bracket, s.Bracket) else ():
            case s.Name(text=name) | s.Word(text=name), (array, s.Related(members=(s.Name() as key, axis))):
                kinds = operators_in(_OPERATORS.get(name.lower(), name.lower()))
                place = passage.source[axis.span]
                if cues.has("axes.axis", key.text) and kinds and place.lstrip("-").isdigit():
                    offsets = range(array.span.end, axis.span.end)
                    yield NamedAxes(f"{key.text}={place}", kinds, (int(place),), offsets)


def without_arguments(document: Document, arguments: Sequence[NamedAxes]) -> Document:
    """The reader takes `mean(x)`. All else keeps its place in the source."""
    dropped = {offset for one in arguments for offset in one.offsets}

    def shortened(maths: Maths) -> Maths:
        kept = (maths.text[k : k + 1] for k, at in enumerate(maths.text.starts) if at not in dropped)
        return maths if dropped.isdisjoint(maths.text.starts) else replace(maths, text=Text.join(kept))

    pieces = (shortened(one) if isinstance(one, Maths) else one for one in document.pieces)
    return replace(document, pieces=tuple(pieces))


def axes_in(passage: Passage, arguments: Sequence[NamedAxes]) -> tuple[NamedAxes, ...]:
    """Closer words overrule others. Those that may be about another formula leave the axis open."""
    said = [p for p in named_axes(passage.text) if not any(p.offsets.start in a.offsets for a in arguments)]
    found: list[NamedAxes] = []
    for bearing in (Bearing.OWN, Bearing.GENERAL, Bearing.UNSURE):
        phrases = [p for p in (*arguments, *said) if passage.bearing_at(p.offsets.start) is bearing]
        if bearing is not Bearing.OWN:
            phrases = [_from_afar(p, bearing) for p in phrases if p.operators or p.places is not None]
            phrases = [p for p in phrases if not any(_overrules(own, p) for own in found)]
        found += phrases
    return tuple(found)


def _from_afar(phrase: NamedAxes, bearing: Bearing) -> NamedAxes:
    return phrase if bearing is Bearing.GENERAL and phrase.operators else replace(phrase, places=None)


def _overrules(own: NamedAxes, other: NamedAxes) -> bool:
    return not own.operators or bool(own.operators & other.operators)
