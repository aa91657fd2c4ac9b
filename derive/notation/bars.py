"""Decides, by position, whether each bar opens, closes, separates or says where something is evaluated."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from derive.notation.tokens import CLOSING, ENDS_OPERAND, JOINING, OPENING, SCRIPTS, Token, token_at

_VALUE_WORDS = frozenset({"top", "dots", "infinity", "dagger", "empty"})


def resolve_bars(tokens: list[Token]) -> list[Token]:
    roles: dict[int, list[Token]] = {}
    levels: list[list[int]] = [[]]
    for index, token in enumerate(tokens):
        if token.kind == "bar":
            levels[-1].append(index)
        elif token.kind in OPENING:
            levels.append([])
        elif token.kind in CLOSING and len(levels) > 1:
            _resolve_level(tokens, levels.pop(), roles)
        elif token.kind in ("separator", "&", "row"):
            _resolve_level(tokens, levels[-1], roles)
            levels[-1] = []
    for level in levels:
        _resolve_level(tokens, level, roles)
    return [part for index, token in enumerate(tokens) for part in roles.get(index, (token,))]


def _resolve_level(tokens: list[Token], indices: list[int], roles: dict[int, list[Token]]) -> None:
    left = Counter(tokens[index].text for index in indices)
    opened: list[str] = []
    for place, index in enumerate(indices):
        bars = [tokens[index]]
        before = roles.get(index - 1, [token_at(tokens, index - 1)])[-1]
        if bars[0].raw == "||" and (opened[-1:] == ["|"] or _opens_twice(tokens, indices[place : place + 2])):
            bars = [replace(bars[0], text="|")] * 2
            left.update({"|": 2, "‖": -1})
        for bar in bars:
            if not _ends_operand(before, roles.get(index - 2, [token_at(tokens, index - 2)])[-1]):
                kind = "open"
            elif opened[-1:] == [bar.text]:
                kind = "close"
            elif token_at(tokens, index + 1).kind in SCRIPTS:
                kind = "evaluated"
            else:
                kind = "separator" if left[bar.text] % 2 else "open"
            if kind == "open":
                opened.append(bar.text)
            elif kind == "close":
                opened.pop()
            left[bar.text] -= 1
            before = replace(bar, kind=kind)
            roles.setdefault(index, []).append(before)


def _ends_operand(token: Token, before: Token) -> bool:
    if token.kind in JOINING:  # as in `x^*` and `f(\cdot | y)`
        return before.kind == "^" or (before.kind == "open" and token.kind == "operator")
    return token.kind in ENDS_OPERAND or token.kind == "text" or token.text in _VALUE_WORDS


def _opens_twice(tokens: list[Token], pair: list[int]) -> bool:
    """The first `||` of `||a| - |b||`."""
    if len(pair) < 2 or token_at(tokens, pair[0] - 1).kind in ENDS_OPERAND:
        return False
    return tokens[pair[1]].raw == "|" and tokens[pair[1] - 1].kind in ENDS_OPERAND
