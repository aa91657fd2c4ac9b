"""What prose says that we cannot compute with, and that a verdict has to allow for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.notation.syntax import Name, Number, Scripted
from derive.notation.trees import listed
from derive.reading.facts import Extent, HasProperty, Remark, Said, Topic
from derive.reading.prose import cues
from derive.reading.prose.descriptions import implying
from derive.reading.prose.mentions import Mention, Mentions
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.wording import DESCRIPTIONS, PAUSE
from derive.reading.scope import Scope
from derive.reading.written.stems import stem_of
from derive.terms.claims import Property

# What a word may say of any symbol, and for how long
_GENERAL = {
    "symmetry": (Topic.SYMMETRY, Extent.SECTION),
    "bitwise": (Topic.OTHER_ARITHMETIC, Extent.PARAGRAPH),
    "works-in": (Topic.OTHER_ARITHMETIC, Extent.SECTION),
    "ties": (Topic.UNREAD, Extent.PARAGRAPH),
    "frozen": (Topic.FROZEN, Extent.PARAGRAPH),
    "stochastic-calculus": (Topic.STOCHASTIC, Extent.SECTION),
    "cyclic": (Topic.CYCLIC, Extent.BLOCK),
    "convolution": (Topic.CONVOLUTION, Extent.BLOCK),
    "two-valued": (Topic.RESTRICTED, Extent.PARAGRAPH),
    "usual-functions": (Topic.USUAL_FUNCTIONS, Extent.SECTION),
    "summation": (Topic.SUMMATION, Extent.DOCUMENT),
}
_NEXT_WORD = re.compile(r"\s*[^\W\d_]+")


def topics_in(text: Mentions, *, heading: bool) -> Iterator[Said]:
    named = [subject.name for mention in text.all for subject in mention.subjects]
    if cues.has("restricts", text.text):
        yield from (Said(Remark(name, Topic.RESTRICTED)) for name in named)
    if cues.has("generic-constant", text.text):
        yield from (
            Said(Remark(name, Topic.GENERIC), Extent.DOCUMENT) for name in named if name.letter in "cCK"
        )
    for found in cues.find("complex", text.text):
        yield from (Said(Remark(name, Topic.COMPLEX)) for name in _described_at(text, found.start()) or [""])
    if any(not _described_at(text, found.start()) for found in cues.find("matrix", text.text)):
        yield Said(Remark("", Topic.MATRICES), Extent.SECTION if heading else Extent.PARAGRAPH)
    for cue, (topic, extent) in _GENERAL.items():
        yield from [Said(Remark("", topic), extent)] * cues.has(cue, text.text)
    for found in cues.find("noncommuting", text.text):
        yield from (
            Said(Remark(name, Topic.NONCOMMUTING)) for name in named if not text.wording.doubts(*found.span())
        )
    for found in cues.find("nonlinear", text.text):
        yield from (Said(Remark(name, Topic.NONLINEAR)) for name in _described_at(text, found.start()))
    if any(_is_reason_in_words(text.text, found.end()) for found in cues.find("because", text.text)):
        yield Said(Remark("", Topic.UNREAD), Extent.SENTENCE)


def numbered_above(sentence: Sentence) -> Iterator[Said]:
    """As after "let $x^k$ be the k-th iterate"."""
    lone = (one for one in sentence.statements() if not one.chain.signs)
    for statement in (one for one in lone if cues.starts_with("numbered", one.after)):
        raised = (item for item in listed(statement.chain.members[0]) if isinstance(item, Scripted))
        stems = (stem_of(item.base) for item in raised if isinstance(item.sup, Name | Number))
        yield from (Said(Remark(stem, Topic.NUMBERED), Extent.SECTION) for stem in stems if stem)


def unattached(text: Mentions, scope: Scope) -> Iterator[Said]:
    """A property whose subject is no symbol: "they are orthonormal", "we no longer assume symmetry"."""
    for found in cues.find((*Property, "being-symmetric"), text.text):
        if any(mention.before.start <= found.start() < mention.after.end for mention in text.all):
            continue
        if text.wording.doubts(*found.span()):
            denied = {kind for kind in Property if cues.has(kind, found[0])} or {Property.SYMMETRIC}
            for name, kinds in scope.properties.items():
                for kind in sorted(kinds & implying(denied)):
                    yield Said(HasProperty(name, kind), text.wording.extent(found.start()), sure=False)
        elif cues.ends_with("is", text.text[: found.start()], slack=1):
            yield Said(Remark("", Topic.UNREAD), Extent.PARAGRAPH)
        elif earlier := [mention for mention in text.all if mention.span.end <= found.start()]:
            yield from (Said(Remark(subject.name, Topic.UNREAD)) for subject in earlier[-1].subjects)


def _described_at(text: Mentions, position: int) -> list[str]:
    return [
        subject.name
        for mention in text.all
        if any(start <= position < end for start, end in mention.phrases)
        for subject in mention.subjects
    ]


def _is_reason_in_words(text: str, start: int) -> bool:
    ends = (PAUSE.search(text, start), cues.first("derive", text, start))
    clause = text[start : min((end.start() for end in ends if end), default=len(text))]
    return cues.FORMULA not in clause and any(map(str.isalpha, clause))


def is_unread(text: Mentions, mention: Mention) -> bool:
    """Whether words that we cannot account for are the noun phrase or the predicate of a mention."""
    wording, end = text.wording, mention.span.end
    if mention.signs - {"∈"}:  # most words around "x = 2" are about the equation
        is_qualified = "∼" in mention.signs and cues.starts_with("probability.qualified", text.text[end:])
        return is_qualified or bool(cues.at("is", text.text, end) and wording.unknown_words(*mention.after))
    if _has_unread_noun(text, mention) or cues.ends_with("refers-back", text[mention.after].rstrip(" .,")):
        return True
    next_word = _NEXT_WORD.match(text.text, end)
    unknown = wording.unknown_words(*mention.after) or (
        next_word and wording.unknown_words(*next_word.span())
    )
    if not mention.is_object:
        return bool(unknown)
    # "The rows of P sum to one" and "the eigenvalues of A are positive" restrict the matrix.
    if cues.find(("entries", "rows", "columns"), text[mention.owner]):
        return bool(unknown)
    predicate = text[mention.after]
    return bool(
        wording.unknown_words(*mention.owner)
        and (unknown or cues.find(DESCRIPTIONS, predicate))
        and cues.has("is", predicate)
    )


def _has_unread_noun(text: Mentions, mention: Mention) -> bool:
    if determiners := cues.find("determiner", text.text, *mention.before):
        return bool(text.wording.unknown_words(determiners[-1].end(), mention.span.start))
    # With no determiner, the word before a symbol is more likely a verb.
    is_noun = cues.ends_with("locally", text.text[: mention.before.start]) or text.wording.is_mostly_unknown()
    return is_noun and bool(text.wording.unknown_words(*mention.before))
