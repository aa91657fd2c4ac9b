"""The names that a sentence takes anew, as in "for all x" and "let x be", or changes, as in "we halve x"."""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.definitions import is_value
from derive.reading.prose import cues
from derive.reading.prose.mentions import DECLARING, Mention, Mentions
from derive.reading.prose.wording import PAUSE
from derive.reading.scope import Scope

MAX_OBJECT_WORDS = 7  # between a verb and its symbol, as in "add noise to each entry of A"


def introduced(text: Mentions) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is surely new."""
    for mention in text.all:
        general = [phrase for phrase in mention.phrases if cues.first("arbitrary", text.text, *phrase)]
        if (
            "=" in mention.signs
            or not (general or _is_let(text, mention))
            or text.wording.doubts(*mention.span)
        ):
            continue
        # "Any vector x" is new, but "any solution x" meets whatever the text has asked of it.
        sure = any(not text.wording.unknown_words(*phrase) for phrase in general)
        for subject in mention.subjects:
            # A family is not new for being spoken of as a whole, nor for getting one more member.
            if not subject.args or not (general or any(index.op == "num" for index in subject.args)):
                yield subject.name, sure


def _is_let(text: Mentions, mention: Mention) -> bool:
    openers = cues.find("introduce", text.text, 0, mention.span.start)
    if not openers or mention.is_object or not mention.signs <= DECLARING or cues.has("moreover", text.text):
        return False
    between = text.text[openers[-1].end() : mention.span.start]
    if cues.FORMULA not in between:
        return not cues.has("clause", between)
    # A later subject of the same "let", as in "let A be a matrix and x be a vector".
    return bool(cues.at("is", text.text, mention.span.end)) and not cues.find(("where", "derive"), between)


def changed(text: Mentions, scope: Scope) -> Iterator[str]:
    """The names that are the object or the subject of a verb of change."""
    words = text.text
    named = [mention for mention in text.all if cues.at("is-changed", words, mention.span.end)]
    for verb in cues.find(("change", "next-action"), words):
        if cues.ends_with("not", words[: verb.start()], slack=1) or cues.has("inspects", verb[0]):
            continue
        later = [mention for mention in text.all if mention.span.start >= verb.end()]
        named += [one for one in later[:1] if _leads_to_object(words[verb.end() : one.span.start])]
        if cues.at("it", words, verb.end()):
            latest = max(
                (group[0] for group in scope.definitions.values()), key=lambda d: d.order, default=None
            )
            yield from [latest.head.name] if latest and is_value(latest) else []
    yield from (subject.name for mention in named if not mention.signs for subject in mention.subjects)


def _leads_to_object(between: str) -> bool:
    """Not so in "we scale the loss by η", where η is the means."""
    is_near = len(between.split()) <= MAX_OBJECT_WORDS and not PAUSE.search(between)
    return is_near and cues.FORMULA not in between and not cues.find(("by-means", "is", "derive"), between)
