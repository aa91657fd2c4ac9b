"""Arithmetic with any words for units, as in `6 boxes × 12 eggs/box = 72 eggs`.

If the units of all sides agree, no conversion can hide in them, and only the numbers are left to check.
"""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, takewhile

from derive.notation import vocabulary as words
from derive.notation.tokens import JOINING, NOTHING, SCRIPTS, STARTS_OPERAND, WIDE, Token, token_at

_UNIT = re.compile(r"(?:([A-Za-z]{2,})|(?=/|per ))(?: ?(?:/|\bper\b) ?([A-Za-z]{2,}))?")
_NO_UNITS = words.CONNECTIVES | words.ARITHMETIC_WORDS | words.MULTIPLIERS.keys() | words.GREEK_NAMES
_ENDS_SIDE = ("relation", "separator", "stop", "prose", "row")
_MAX_TOKENS = 200  # of one calculation

Units = Counter[str]  # each with its exponent


class _Disagree(Exception):
    pass


def without_agreeing_units(tokens: list[Token]) -> list[Token]:
    if not any(one.kind == "number" and _is_word(after) for one, after in pairwise(tokens)):
        return tokens
    settled: list[Token] = []
    at = 0
    while at < len(tokens):
        sides = None
        if tokens[at].kind in ("number", "open", "command") and _may_start(tokens, at):
            with suppress(_Disagree):
                sides = _Sides(tokens[at : at + _MAX_TOKENS])
        settled += sides.kept if sides else [tokens[at]]
        at += sides.at if sides else 1
    return settled


def _may_start(tokens: list[Token], at: int) -> bool:
    before = token_at(tokens, at - 1)
    if before.kind == "relation":  # the side before it may be in another unit
        earlier = takewhile(
            lambda token: token.kind not in _ENDS_SIDE, tokens[max(at - _MAX_TOKENS, 0) : at - 1][::-1]
        )
        return not any(token.kind == "number" for token in earlier)
    return before.kind in _ENDS_SIDE or before is NOTHING or (before.raw.isalpha() and len(before.raw) > 1)


def _is_word(token: Token) -> bool:
    """A word, and no product of letters."""
    is_typed = token.kind == "name" and not token.tex and (len(token.text) > 2 or token.text in words.UNITS)
    return token.kind == "text" or (is_typed and 0 < token.gap < WIDE)


def _singular(word: str) -> str:
    """Or some stem that it shares with its plural."""
    return word.replace("feet", "foot").rstrip("siey") if len(word) > 2 else word


class _Sides:
    """Reads the sides of one chain from its start, and keeps the tokens that are no units."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at = tokens, 0
        self.kept: list[Token] = []
        self.last: list[Token] = []  # the unit after the latest number
        first = self._sum()
        if len(self.kept) == self.at or len(self.kept) == 1 or self._next.text not in ("=", "≈"):
            raise _Disagree
        while self._next.text in ("=", "≈"):
            self._take()
            if self._sum() != first:
                raise _Disagree
        goes_on = self._next.kind in JOINING | SCRIPTS | STARTS_OPERAND | {
            "relation",
            "postfix",
            "close",
            "}",
        }
        if (
            goes_on and not _is_word(self._next) and self._next.text not in _NO_UNITS
        ) or self.at >= _MAX_TOKENS:
            raise _Disagree
        if self._next.text in words.ARITHMETIC_WORDS - {"of", "over"}:
            raise _Disagree
        self.kept += [replace(token, kind="prose") for token in self.last]

    @property
    def _next(self) -> Token:
        return token_at(self.tokens, self.at)

    def _take(self, kind: str = "") -> Token:
        if kind and self._next.kind != kind:
            raise _Disagree
        self.kept.append(self._next)
        self.at, self.last = self.at + 1, []
        return self.kept[-1]

    def _sum(self) -> Units:
        units = self._product()
        while self._next.kind == "plus":
            self._take()
            if self._product() != units:
                raise _Disagree
        return units

    def _product(self) -> Units:
        units = self._factor()
        while self._next.text in ("×", "·", "*", "/") or (self._next.raw == "x" and not self._next.tex):
            sign = self._take()
            if sign.raw == "x":
                self.kept[-1] = replace(sign, kind="operator", text="×")
            (units.subtract if sign.text == "/" else units.update)(self._factor())
        return units

    def _factor(self) -> Units:
        if self._next.kind == "open":
            units = self._enclosed("open", "close")
        elif self._next.text == "frac":
            self._take()
            units = self._enclosed("{", "}")
            units.subtract(self._enclosed("{", "}"))
        else:
            self._take("number")
            units = Counter()
        units.update(self._unit())
        return units

    def _enclosed(self, opener: str, closer: str) -> Units:
        self._take(opener)
        units = self._sum()
        self._take(closer)
        return units

    def _unit(self) -> Units:
        """The longest phrase that is one: `eggs`, `eggs per box` or `/box`."""
        first = self._next
        for count in (3, 2, 1) if _is_word(first) or first.raw == "/" else ():
            phrase = self.tokens[self.at : self.at + count]
            if not all(t.kind == "text" or not t.tex or t.raw == "/" for t in phrase):
                continue
            found = _UNIT.fullmatch("".join(" " * bool(t.gap) + t.text for t in phrase).strip())
            named = [word for word in found.groups() if word] if found else []
            if (
                found
                and named
                and all(word not in _NO_UNITS and (word in words.UNITS or word[2:]) for word in named)
            ):
                self.at, self.last = self.at + len(phrase), phrase
                units = Counter(map(_singular, filter(None, found.groups()[:1])))
                units.subtract(map(_singular, filter(None, found.groups()[1:])))
                return units
        return Counter()
