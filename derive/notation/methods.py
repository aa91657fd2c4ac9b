"""NumPy's methods become the functions that they stand for: `x.sum()` is `total(x)`."""

from __future__ import annotations

from dataclasses import replace

from derive.notation.tokens import SCRIPTS, TIGHT, Token, partners, token_at

# Each one moves all that it applies to. A line with more is left as code.
_MAX_METHODS = 20
_PARTS = SCRIPTS | {"name", "word", "number", "index", "accent"}


def with_methods_as_calls(tokens: list[Token]) -> list[Token]:
    for _ in range(_MAX_METHODS):
        at = next((index for index, token in enumerate(tokens) if token.kind == "method"), None)
        if at is None:
            return tokens
        tokens = _called(tokens, at)
    return [replace(token, kind="code") if token.kind == "method" else token for token in tokens]


def _called(tokens: list[Token], at: int) -> list[Token]:
    closers = partners(tokens)
    method, end = tokens[at], closers.get(at + 1)
    start = _receiver_start(tokens, at, {closer: opener for opener, closer in closers.items()})
    if end is None or start == at or (method.text == "dot") != (end > at + 2):
        return [*tokens[:at], replace(method, kind="code"), *tokens[at + 1 :]]
    first = tokens[start]
    opening = [
        Token("word", method.text, first.span, gap=first.gap, tex=False),
        Token("open", "(", first.span, tex=False),
        replace(first, gap=TIGHT),
    ]
    comma = [replace(method, kind="separator", text=",", raw=f"{method.raw}(")] * (end > at + 2)
    closer = tokens[end] if comma else replace(tokens[end], raw=f"{method.raw}()")
    call = [*opening, *tokens[start + 1 : at], *comma, *tokens[at + 2 : end], closer]
    return [*tokens[:start], *call, *tokens[end + 1 :]]


def _receiver_start(tokens: list[Token], start: int, openers: dict[int, int]) -> int:
    """Back over names, calls and indices that touch. A power binds less tightly than a method."""
    while not tokens[start].gap:
        before = token_at(tokens, start - 1)
        if before.kind == "close" and start - 1 in openers:
            start = openers[start - 1]
        elif before.raw not in ("**", "^") and before.kind in _PARTS:
            start -= 1
        else:
            break
    return start
