"""How the formulas are to be taken: the base of `log`, the layout, and the norm."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from derive.notation import syntax as s
from derive.reading.facts import Convention, Extent, Said
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.wording import Wording
from derive.terms.build import INFINITY, ONE, TWO, E, num

_BASES = {"base-e": E, "base-2": TWO, "base-10": num(10)}
_NORMS = {"norm-1": ONE, "norm-2": TWO, "norm-max": INFINITY}
_LAYOUTS = {"numerator": "numerator", "denominator": "denominator"}


def conventions_in(sentence: Sentence, wording: Wording) -> Iterator[Said]:
    yield from _convention("log_base", _BASES, wording, Extent.DOCUMENT)
    yield from _convention("layout", _LAYOUTS, wording, Extent.DOCUMENT)
    if any(map(_is_bare_norm, sentence.chains)):
        yield from _convention("norm", _NORMS, wording, Extent.SECTION)


def _convention(name: str, values: Mapping[str, Any], wording: Wording, usual: Extent) -> Iterator[Said]:
    """A sentence that names two values compares them, and chooses neither."""
    named = [(cue, found) for cue in values if (found := cues.first(cue, wording.text))]
    stated = [(cue, found) for cue, found in named if not wording.doubts(*found.span())]
    if len(stated) == 1:
        cue, found = stated[0]
        is_local = cues.first("suppose", wording.text, 0, found.start())
        yield Said(Convention(name, values[cue]), Extent.PARAGRAPH if is_local else usual)


def _is_bare_norm(chain: s.Chain) -> bool:
    return not chain.signs and isinstance(chain.members[0], s.Bracket) and chain.members[0].opener == "‖"
