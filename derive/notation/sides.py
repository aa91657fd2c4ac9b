"""Reads one side to its end. If that fails, says why, and which one-token edits would mend it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from derive.notation import vocabulary as words
from derive.notation.bars import resolve_bars
from derive.notation.parser import ParseError, Parser
from derive.notation.prose import is_word
from derive.notation.syntax import Node, Unreadable, Word
from derive.notation.tokens import NOTHING, SPACED, Token, extent, partners, written
from derive.source import Span

# A sum of 5,000 terms fits, and is read in a fraction of a second.
MAX_TOKENS = 40_000
# Each edit that is tried parses the side again.
_MAX_MENDED_TOKENS = 300
_MAX_MENDS = 12
_OPENERS = {closer: opener for opener, closer in words.CLOSERS.items()}
_LAYOUT = frozenset({"quad", "label"})
_PARTS_EVENTS = frozenset({"bar", "separator", "relation"})
_EVENT_SIGNS = frozenset({"∩", "∪", "not"})
_RESULTS = {"+": "positive", "-": "negative"}  # of a test, as in `P(+ | ill)`
_IN_PHRASES = frozenset({"name", "number", "text", "prose", "index"})
_INNER_WORDS = {
    "and": ("separator", ","),
    "with": ("separator", ","),
    "or": ("operator", "∪"),
    "not": ("word", "not"),
}


def read_side(tokens: list[Token]) -> Node:
    span = extent(tokens)
    if len(tokens) > MAX_TOKENS:
        return Unreadable(span, tokens[0].span, "over-limit", f"a side has more than {MAX_TOKENS} tokens")
    if len(tokens) == 1 and tokens[0].kind == "?":
        return Word(span, "hole")
    tokens = _prepared(tokens)
    try:
        return Parser(tokens).side()
    except ParseError as error:
        return Unreadable(span, error.token.span, error.code, str(error), _mended(tokens, error))


def _prepared(tokens: list[Token]) -> list[Token]:
    """Without the row breaks and spaces inside brackets, and with each bar given its role."""
    kept = []
    grids = 0
    has_bar = False
    stacked = False
    for before, token in zip([NOTHING, *tokens], tokens, strict=False):
        if before.kind == "quad":
            token.gap = token.gap or SPACED
        kind = token.kind
        grids += (kind == "begin") - (kind == "end")
        has_bar = has_bar or kind == "bar"
        stacked = stacked or token.text == "substack"
        if kind in ("text", "prose") and token.text in _INNER_WORDS:
            kind, text = _INNER_WORDS[token.text]
            kept.append(replace(token, kind=kind, text=text))
        elif kind not in _LAYOUT and (grids or stacked or kind not in ("row", "&")):
            kept.append(token)
    kept = _with_events_named(kept or tokens)
    return resolve_bars(kept) if has_bar else kept


def _with_events_named(tokens: list[Token]) -> list[Token]:
    """The words of `P(at least one 6 | fair die)` are two names."""
    starts = [at for at, token in enumerate(tokens[:-1]) if token.text in ("P", "Pr", "p")]
    closers = partners(tokens) if starts else {}
    named: list[Token] = []
    done = 0
    for start in starts:
        if start >= done and tokens[start + 1].kind == "open" and (end := closers.get(start + 1)):
            named += tokens[done : start + 2]
            for _, group in groupby(
                tokens[start + 2 : end],
                lambda token: token.kind in _PARTS_EVENTS or token.text in _EVENT_SIGNS,
            ):
                named += _as_name(list(group))
            done = end
    return named + tokens[done:]


def _as_name(phrase: list[Token]) -> list[Token]:
    first = phrase[0]
    if len(phrase) == 1:
        return [replace(first, kind="name", text=_RESULTS[first.text])] if first.text in _RESULTS else phrase
    if len(phrase) == 2 and first.kind in ("name", "text") and phrase[1].text in _RESULTS:
        return [
            replace(
                first,
                kind="name",
                text=f"{first.text} {_RESULTS[phrase[1].text]}",
                span=extent(phrase),
                splittable=False,
            )
        ]
    has_word = any(t.kind in ("text", "prose") or (is_word(t) and len(t.text) > 2) for t in phrase)
    if not has_word or not all(map(_may_be_in_phrase, phrase)):
        return phrase
    return [replace(first, kind="name", text=written(phrase), span=extent(phrase), splittable=False)]


def _may_be_in_phrase(token: Token) -> bool:
    if token.tex:  # where a letter outside `\text` is a variable
        return token.kind in ("number", "text", "prose")
    return token.kind in _IN_PHRASES or token.raw in ("%", "-", "+") or token.raw.isalpha()


def _mended(tokens: list[Token], error: ParseError) -> tuple[tuple[Span, str, Node], ...]:
    if error.code not in ("unbalanced-bracket", "doubled-sign") or len(tokens) > _MAX_MENDED_TOKENS:
        return ()
    mended = []
    for span, text, edited in _edits(tokens, error.token):
        try:
            mended.append((span, text, Parser(edited).side()))
        except ParseError:
            continue
        if len(mended) == _MAX_MENDS:
            break
    return tuple(mended)


def _edits(tokens: list[Token], culprit: Token) -> Iterator[tuple[Span, str, list[Token]]]:
    at = next((index for index, token in enumerate(tokens) if token is culprit), None)
    if at is None:
        return
    if culprit.kind in ("plus", "operator"):
        for index in (at, at - 1):
            yield tokens[index].span, "", tokens[:index] + tokens[index + 1 :]
        return
    if culprit.kind not in ("open", "close"):
        return
    for index, token in enumerate(tokens):
        if token.kind == culprit.kind and token.text == culprit.text:
            yield token.span, "", tokens[:index] + tokens[index + 1 :]
    yield from _insertions(tokens, at)


def _insertions(tokens: list[Token], at: int) -> Iterator[tuple[Span, str, list[Token]]]:
    """The missing bracket, at each end of a term where it could stand."""
    culprit = tokens[at]
    closing = culprit.kind == "open"
    sign = (words.CLOSERS if closing else _OPENERS).get(culprit.text, "")
    if not sign or sign not in "()[]":
        return
    text = (r"\right" if closing else r"\left") * culprit.raw.startswith((r"\left", r"\right")) + sign
    for index in range(len(tokens), at + 1, -1) if closing else range(at):
        if closing:
            fits = index == len(tokens) or tokens[index].kind in ("plus", "}", "close")
        else:
            fits = index == 0 or tokens[index - 1].kind in ("plus", "{", "open")
        if fits:
            offset = tokens[index - 1].span.end if closing else tokens[index].span.start
            added = Token("close" if closing else "open", sign, Span(offset, offset))
            yield added.span, text, [*tokens[:index], added, *tokens[index:]]
