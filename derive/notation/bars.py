"""Decides, by position, whether each bar opens, closes, separates or says where something is evaluated."""

from __future__ import annotations

from dataclasses import replace

from derive.notation.tokens import CLOSING, ENDS_OPERAND, OPENING, Token, token_at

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
    bars = _split_doubles(tokens, indices)
    left = {sign: sum(bar.text == sign for _, bar in bars) for sign in "|‖"}
    opened: list[str] = []
    for index, bar in bars:
        before = (
            roles[index][-1] if index in roles else roles.get(index - 1, [token_at(tokens, index - 1)])[-1]
        )
        if not _ends_operand(before, token_at(tokens, index - 2)):
            kind = "open"
        elif opened and opened[-1] == bar.text:
            kind = "close"
        elif token_at(tokens, index + 1).kind in ("_", "^"):
            kind = "evaluated"
        else:
            kind = "separator" if left[bar.text] % 2 else "open"
        if kind == "open":
            opened.append(bar.text)
        elif kind == "close":
            opened.pop()
        left[bar.text] -= 1
        roles.setdefault(index, []).append(replace(bar, kind=kind))


def _ends_operand(token: Token, before: Token) -> bool:
    if token.kind in ("operator", "plus"):
        return (before.kind in ("^", "open") and token.kind == "operator") or before.kind == "^"
    return token.kind in ENDS_OPERAND or token.kind == "text" or token.text in _VALUE_WORDS


def _split_doubles(tokens: list[Token], indices: list[int]) -> list[tuple[int, Token]]:
    """`||` is two bars in `|a||b|` and `||a| - |b||`."""
    bars: list[tuple[int, Token]] = []
    doubles = sum(tokens[index].raw == "||" for index in indices)
    singles = 0
    for place, index in enumerate(indices):
        bar = tokens[index]
        nested = place == 0 and len(indices) > 2 and tokens[indices[1]].raw == "|"
        nested = nested and token_at(tokens, indices[1] - 1).kind in ENDS_OPERAND
        if bar.raw == "||" and (singles % 2 or nested or (doubles < 0 and place == len(indices) - 1)):
            bars += [(index, replace(bar, text="|"))] * 2
            doubles = -1 if nested else doubles
        else:
            bars.append((index, bar))
            singles += bar.text == "|"
    return bars
