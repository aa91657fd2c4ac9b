"""Tokens, which the lexer makes and every later stage reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.source import Span

# The room before a token. TeX's own spaces are no room at all to the reader.
TIGHT, SPACED, WIDE = 0, 1, 2

OPAQUE = "opaque"  # the note on a name that stands for a part with no meaning for us

OPENING = frozenset({"open", "{", "begin"})
CLOSING = frozenset({"close", "}", "end"})
JOINING = frozenset({"plus", "operator"})
SCRIPTS = frozenset({"^", "_"})
ENDS_OPERAND = frozenset({"number", "name", "close", "}", "end", "prime", "postfix", "index"})
STARTS_OPERAND = frozenset({"number", "name", "word", "open", "{", "accent", "font", "command", "begin"})


@dataclass(slots=True)
class Token:
    """`kind` is a key of the vocabulary's table of symbols, or one of these:

    "number", "name", "index" (the digits of typed `x1`), "{" and "}" (TeX's braces), "begin" and "end",
    "text" (words in a formula that may yet be a name), "unit", "label", "evaluated" (the bar of `f |_0`),
    "doubt" (words that may be part of a side), "method" (the `.sum` of `x.sum()`), "code" and "unknown".
    """

    kind: str
    text: str
    span: Span
    raw: str = ""
    gap: int = TIGHT
    tex: bool = True
    note: str = ""  # the font of a name, or the reason on a relation
    splittable: bool = False
    rivals: tuple[tuple[Token, ...], ...] = ()  # what may stand in its place, in less likely readings
    guessed: bool = False  # words beside it were dropped
    subject: str = ""  # what an opaque part is, in words for a reader; "" for a command that nothing defines


NOTHING = Token("nothing", "", Span(0, 0))


def make_opaque(token: Token, subject: str = "") -> Token:
    token.kind, token.note, token.subject = "name", OPAQUE, subject
    return token


def token_at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def rival_readings(tokens: Sequence[Token]) -> list[list[Token]]:
    """The tokens with every first rival in its place, then with every second, and so on."""
    count = max((len(token.rivals) for token in tokens), default=0)
    return [
        [part for token in tokens for part in (token.rivals[at] if at < len(token.rivals) else (token,))]
        for at in range(count)
    ]


def extent(tokens: Sequence[Token]) -> Span:
    return tokens[0].span.through(tokens[-1].span)


def written(tokens: Sequence[Token]) -> str:
    """The tokens as words for a reader."""
    parts = []
    for token in tokens:
        in_words = token.tex and token.kind in ("text", "prose", "unit")
        parts.append(f" {token.text} " if in_words else " " * token.gap + token.raw)
    return " ".join("".join(parts).split())


def partners(tokens: Sequence[Token]) -> dict[int, int]:
    """The index of the closer of each opener that has one. No bracket reaches over an aligned sign."""
    found: dict[int, int] = {}
    walls: list[int] = []
    brackets: list[list[int]] = [[]]
    for index, token in enumerate(tokens):
        kind = token.kind
        if kind == "open":
            brackets[-1].append(index)
        elif kind == "close":
            if brackets[-1]:
                found[brackets[-1].pop()] = index
        elif kind in OPENING:
            walls.append(index)
            brackets.append([])
        elif kind in CLOSING:
            if walls:
                found[walls.pop()] = index
                brackets.pop()
        elif kind == "relation" and index and tokens[index - 1].kind in ("&", "row"):
            brackets[-1].clear()
    return found
