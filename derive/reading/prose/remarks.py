"""What prose says that we cannot compute with, and that a verdict has to allow for."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from derive.reading.facts import Extent, Remark, Said, Topic
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions
from derive.reading.prose.stance import FUNCTIONS
from derive.reading.scope import Definition, Scope
from derive.source import Span
from derive.terms import build as b

_SIGMOID = r"\sigma(#)"
_ARGUMENT = b.sym("z")
_CLAUSE_END = re.compile("[,，;；:：.。]")


def remarks_in(text: Mentions, scope: Scope, understood: Container[str], *, heading: bool) -> Iterator[Said]:
    """`understood` are the names whose distribution the words have given."""
    restricts = cues.has("restricts", text.text)
    for mention in text.all:
        extent = text.wording.extent(mention.span.start)
        names = [subject.name for subject in mention.subjects]
        if restricts:
            yield from (Said(Remark(name, Topic.RESTRICTED)) for name in names)
        if _is_in_phrases(text, mention, "complex"):
            yield from (Said(Remark(name, Topic.COMPLEX)) for name in names)
        if function := list(_function(text, mention, scope)):
            yield from function
        elif _is_spoken_of(text, mention):
            yield from (Said(Remark(name, Topic.UNREAD), extent) for name in names if name not in understood)
    if _gives_reason_in_words(text.text):
        yield Said(Remark("", Topic.UNREAD), Extent.SENTENCE)
    if _names_none(text, "complex"):
        yield Said(Remark("", Topic.COMPLEX))
    if _names_none(text, "matrix"):
        yield Said(Remark("", Topic.MATRICES), Extent.SECTION if heading else Extent.PARAGRAPH)
    if cues.has("symmetry", text.text):
        yield Said(Remark("", Topic.SYMMETRY), Extent.SECTION)


def _phrases(mention: Mention) -> tuple[Span, ...]:
    return (mention.before,) if mention.is_object else (mention.before, mention.after)


def _is_in_phrases(text: Mentions, mention: Mention, cue: str) -> bool:
    places = [found.start() for found in cues.find(cue, text.text)]
    return any(start <= place < end for start, end in _phrases(mention) for place in places)


def _names_none(text: Mentions, cue: str) -> bool:
    """Whether a word occurs other than in the description of a symbol."""
    phrases = [phrase for mention in text.all for phrase in _phrases(mention)]
    return any(
        not any(start <= found.start() < end for start, end in phrases) for found in cues.find(cue, text.text)
    )


def _is_spoken_of(text: Mentions, mention: Mention) -> bool:
    """Whether words that we cannot account for are its noun phrase or its predicate."""
    wording, (start, end) = text.wording, mention.span
    is_stated = bool(mention.signs - {"∈"})  # the words around "x = 2" are about the equation
    if wording.unknown_words(*mention.after) and not (is_stated and not cues.at("is", text.text, end)):
        return True
    if is_stated:
        return False
    next_word = re.compile(r"\s*[^\W\d_]+").match(text.text, end)
    if next_word and not mention.is_object and wording.unknown_words(*next_word.span()):
        return True
    # With no determiner, the word before a symbol is more likely a verb.
    heads = cues.find("determiner", text.text, *mention.before)
    if heads:
        return bool(wording.unknown_words(heads[-1].end(), start))
    is_noun_phrase = (
        cues.ends_with("locally", text.text[: mention.before.start]) or wording.is_mostly_unknown()
    )
    return is_noun_phrase and bool(wording.unknown_words(*mention.before))


def _gives_reason_in_words(text: str) -> bool:
    for cue in cues.find("because", text):
        ends = (_CLAUSE_END.search(text, cue.end()), cues.first("derive", text, cue.end()))
        clause = text[cue.end() : min((end.start() for end in ends if end), default=len(text))]
        if cues.FORMULA not in clause and any(map(str.isalpha, clause)):
            return True
    return False


def _function(text: Mentions, mention: Mention, scope: Scope) -> Iterator[Said]:
    """A function that is given its meaning in words: "let σ be the tanh activation", "with ReLU as σ"."""
    name = mention.subjects[0].name
    if mention.signs or len(mention.subjects) > 1 or name not in text.lexicon.applied:
        return
    head = b.call(f"{name}(#)", _ARGUMENT)
    phrases = list(_phrases(mention))
    lead = text.text[: mention.before.start]
    if cues.ends_with("as", lead):
        phrases.append(Span(max((found.end() for found in _CLAUSE_END.finditer(lead)), default=0), len(lead)))
    named = [
        (function, found, phrase)
        for function in FUNCTIONS
        for phrase in phrases
        for found in cues.find(f"function-{function}", text.text, *phrase)
    ]
    if len(named) == 1 and _is_all_it_says(text, mention, *named[0][1:]):
        if head.name != _SIGMOID or named[0][0] != "sigmoid" or _SIGMOID in scope.definitions:
            yield Said(
                Definition(head, b.apply(named[0][0], _ARGUMENT), (_ARGUMENT,)), _lasting(text, mention)
            )
    elif named or any(cues.first("activation", text.text, *phrase) for phrase in phrases):
        yield from (Said(Remark(restricted, Topic.RESTRICTED)) for restricted in (name, head.name))


def _lasting(text: Mentions, mention: Mention) -> Extent:
    return text.wording.extent(mention.span.start)


def _is_all_it_says(text: Mentions, mention: Mention, found: re.Match[str], phrase: Span) -> bool:
    wording, (start, end) = text.wording, found.span()
    is_whole = wording.is_plain_after(end) or cues.at("activation", text.text, end)
    subject = mention.span if phrase == mention.after else None
    return bool(is_whole) and wording.is_plain_before(start) and wording.states(start, end, subject)
