"""What tends where: "as x → 0", "for large n"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.notation import syntax as s
from derive.notation.trees import core
from derive.reading.definitions import is_closed
from derive.reading.facts import Extent, Said, Tends
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions, ReaderFor
from derive.reading.prose.sentences import Sentence
from derive.reading.written.nodes import Unread
from derive.terms.build import INFINITY, ZERO
from derive.terms.term import TooDeep

_POINTS = {"large": INFINITY, "small": ZERO}
# As in "n is sufficiently large"
MAX_LINKING_WORDS = 3


def limits_in(sentence: Sentence, reader_for: ReaderFor) -> Iterator[Said]:
    """An arrow to another symbol is a limit only after a word such as "as", and else a map."""
    if not any(sign.text == "→" for chain in sentence.chains for sign in chain.signs):
        return
    for statement in sentence.statements():
        left, right = statement.chain.members[0], statement.chain.members[-1]
        if [sign.text for sign in statement.chain.signs] == ["→"] and left and right:
            with suppress(Unread, TooDeep):
                read = reader_for(statement.chain).term
                variable, point = read(left), read(_without_side(right))
                is_point = is_closed(point) or (
                    point.op == "sym" and cues.ends_with("tends", statement.before)
                )
                if variable.op == "sym" and is_point:
                    yield Said(
                        Tends(variable.name, point), _extent(statement.before), not statement.is_doubted
                    )


def _without_side(node: s.Node) -> s.Node:
    """`0^+` is 0."""
    is_one_sided = isinstance(node, s.Scripted) and not isinstance(node.sup, s.Number | s.Signed)
    return core(node) if is_one_sided and isinstance(core(node), s.Number) else node


def regimes_in(text: Mentions) -> Iterator[Said]:
    for cue, point in _POINTS.items():
        for found in cues.find(cue, text.text):
            names = [
                one.name
                for mention in text.all
                if _describes(text, found, mention)
                for one in mention.subjects
            ]
            extent, sure = _extent(text.text[: found.start()]), not text.wording.doubts(*found.span())
            yield from (Said(Tends(name, point), extent, sure) for name in names)


def _describes(text: Mentions, word: re.Match[str], mention: Mention) -> bool:
    """ "Large n" and "n is large" do, but "a large matrix A" and "A is a large matrix" do not."""
    start, end = mention.span
    if word.end() <= start:
        return not text.text[word.end() : start].strip()
    between, rest = text.text[end : word.start()], text.text[word.end() :].lstrip()
    is_linked = len(between.split()) <= MAX_LINKING_WORDS and not re.search(f"[,，{cues.FORMULA}]", between)
    is_last = not rest[:1].isalpha() or any(
        cues.at(cue, rest, 0) for cue in ("derive", "and", "is", "ends-description")
    )
    return (
        is_linked and is_last and not mention.is_object and not text.wording.unknown_words(end, word.start())
    )


def _extent(before: str) -> Extent:
    return Extent.PARAGRAPH if cues.has("assume", before) else Extent.SENTENCE
