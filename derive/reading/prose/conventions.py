"""How the formulas are to be taken: the base of `log`, the layout, the norm, and what tends where."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from derive.notation import syntax as s
from derive.reading.definitions import is_closed
from derive.reading.facts import Convention, Extent, Said, Tends
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mentions, ReaderFor
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.stance import Wording
from derive.reading.written.nodes import Unread, core
from derive.terms.build import INFINITY, ONE, TWO, ZERO, E, num
from derive.terms.term import TooDeep

_BASES = {"base-e": E, "base-2": TWO, "base-10": num(10)}
_NORMS = {"norm-1": ONE, "norm-2": TWO, "norm-max": INFINITY}
_LAYOUTS = {"numerator": "numerator", "denominator": "denominator"}
_REGIMES = {"large": INFINITY, "small": ZERO}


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


def limits_in(sentence: Sentence, reader_for: ReaderFor) -> Iterator[Said]:
    """ "As x → 0". An arrow to another symbol is a limit only after such a word, and else a map."""
    if not any(sign.text == "→" for chain in sentence.chains for sign in chain.signs):
        return
    for statement in sentence.statements():
        chain = statement.chain
        if [sign.text for sign in chain.signs] != ["→"] or not (chain.members[0] and chain.members[1]):
            continue
        with suppress(Unread, TooDeep):
            read, target = reader_for(chain).term, chain.members[1]
            is_one_sided = (
                isinstance(target, s.Scripted)
                and isinstance(core(target), s.Number)
                and not isinstance(target.sup, s.Number | s.Signed)
            )
            variable, point = read(chain.members[0]), read(core(target) if is_one_sided else target)
            is_limit = is_closed(point) or (point.op == "sym" and cues.ends_with("tends", statement.before))
            if variable.op == "sym" and is_limit:
                yield Said(Tends(variable.name, point), _extent(statement.before), not statement.is_doubted)


def regimes_in(text: Mentions) -> Iterator[Said]:
    """ "For large n", "where ε is small"."""
    for cue, point in _REGIMES.items():
        for found in cues.find(cue, text.text):
            for mention in text.all:
                is_before = (
                    not text.text[found.end() : mention.span.start].strip()
                    and found.end() <= mention.span.start
                )
                is_after = (
                    mention.span.end <= found.start()
                    and not mention.is_object
                    and _is_predicate(text, mention.span.end, *found.span())
                )
                if is_before or is_after:
                    extent, sure = _extent(text.text[: found.start()]), not text.wording.doubts(*found.span())
                    yield from (
                        Said(Tends(subject.name, point), extent, sure) for subject in mention.subjects
                    )


def _is_predicate(text: Mentions, subject_end: int, start: int, end: int) -> bool:
    between, rest = text.text[subject_end:start], text.text[end:].lstrip()
    is_last = not rest[:1].isalpha() or any(
        cues.at(cue, rest, 0) for cue in ("derive", "and", "is", "ends-description")
    )
    return (
        is_last
        and len(between.split()) < 4
        and not any(mark in between for mark in ",，§")
        and not text.wording.unknown_words(subject_end, start)
    )


def _extent(before: str) -> Extent:
    return Extent.PARAGRAPH if cues.has("assume", before) else Extent.SENTENCE
