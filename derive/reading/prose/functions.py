"""A function that is given its meaning in words: "let σ be the tanh activation", "with ReLU as σ"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.facts import Remark, Said, Topic
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions
from derive.reading.prose.wording import FUNCTIONS, PAUSE
from derive.reading.scope import Definition, Scope
from derive.source import Span
from derive.terms import build as b

_USUAL_NAMES = frozenset({r"\sigma", r"\phi", r"\varphi", "f", "g"})
_ARGUMENT = b.sym("z")
_SIGMOID = b.call(r"\sigma(#)", _ARGUMENT)


def function_named(text: Mentions, mention: Mention, scope: Scope) -> Iterator[Said]:
    name = mention.subjects[0].name
    if mention.signs or mention.subjects[1:] or not (name in text.lexicon.applied or name in _USUAL_NAMES):
        return
    head, phrases = b.call(f"{name}(#)", _ARGUMENT), list(mention.phrases)
    lead = text.text[: mention.before.start]
    if cues.ends_with("as", lead):
        phrases.append(Span(max((found.end() for found in PAUSE.finditer(lead)), default=0), len(lead)))
    named = [
        (function, found)
        for function in FUNCTIONS
        for phrase in phrases
        for found in cues.find(f"function-{function}", text.text, *phrase)
    ]
    if len(named) == 1 and _is_affirmed(text, mention, named[0][1]):
        function = named[0][0]
        # With no definition, σ is read as the sigmoid anyway.
        if head is not _SIGMOID or function != "sigmoid" or head.name in scope.definitions:
            definition = Definition(head, b.apply(function, _ARGUMENT), (_ARGUMENT,))
            yield Said(definition, text.wording.extent(mention.span.start))
    elif named or any(cues.first("activation", text.text, *phrase) for phrase in phrases):
        yield from (Said(Remark(restricted, Topic.RESTRICTED)) for restricted in (name, head.name))


def _is_affirmed(text: Mentions, mention: Mention, found: re.Match[str]) -> bool:
    """Not so "a leaky ReLU" or "the sigmoid of the score"."""
    wording, (start, end) = text.wording, found.span()
    is_whole = wording.is_plain_after(end) or bool(cues.at("activation", text.text, end))
    is_applied = cues.at("preposition", text.text, end)
    subject = mention.span if start >= mention.span.end else None
    return (
        is_whole and not is_applied and wording.is_plain_before(start) and wording.states(start, end, subject)
    )
