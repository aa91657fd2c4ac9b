"""Numbers with words on them: the multiplier of `36k`, and the units in `1200 steps * 0.25 s`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby, pairwise

from derive.notation import vocabulary as words
from derive.notation.tokens import JOINING, WIDE, Token, token_at
from derive.source import Span

_ARITHMETIC = JOINING | {"number", "open", "close", "^", "relation", "postfix"}
_WORDS = frozenset({"name", "word", "text"})
_EAST_ASIAN = tuple(sorted((word for word in words.MULTIPLIERS if word >= "\u3000"), key=len, reverse=True))
_MAY_MATTER = (*words.MULTIPLIERS, *words.MULTIPLYING_LETTERS, *sorted(words.UNITS))
# Nobody abbreviates a number that is already this long.
_MAX_SCALED_DIGITS = 12


def settle_quantities(tokens: list[Token]) -> list[Token]:
    if not any(a.kind == "number" and b.text.startswith(_MAY_MATTER) for a, b in pairwise(tokens)):
        return tokens
    tokens = list(_with_multiplying_words(tokens))
    settled: list[Token] = []
    for is_calculation, group in groupby(range(len(tokens)), lambda index: _is_calculation(tokens, index)):
        run = [tokens[index] for index in group]
        has_link = is_calculation and any(token.text in ("=", "≈", "∼") for token in run)
        settled += _without_inner_units(_with_multiplying_letters(run)) if has_link else run
    return settled


def _follows_number(tokens: list[Token], index: int) -> bool:
    token, before = tokens[index], token_at(tokens, index - 1)
    is_script = token_at(tokens, index - 2).kind in ("^", "_")
    is_plain = before.kind == "number" and not is_script
    return is_plain and token.kind in _WORDS and token.gap < WIDE


def _is_calculation(tokens: list[Token], index: int) -> bool:
    token, after = tokens[index], token_at(tokens, index + 1)
    if token.kind in _ARITHMETIC:
        return True
    if after.kind in ("^", "_", "index") or (after.kind == "open" and not after.gap):
        return False
    if _follows_number(tokens, index):
        return token.text in words.UNITS or token.text in (
            words.LETTER_UNITS if token.gap else words.MULTIPLYING_LETTERS
        )
    return _is_rate(tokens, index)


def _is_rate(tokens: list[Token], index: int) -> bool:
    """The last word of `0.25 s/step`."""
    is_per = token_at(tokens, index - 1).raw == "/" and index > 1 and _follows_number(tokens, index - 2)
    return is_per and _singular(tokens[index]) in words.COUNTED and bool(tokens[index - 2].gap)


def _singular(unit: Token) -> str:
    return unit.text.removesuffix("s") if len(unit.text) > 2 else unit.text


# Multipliers


def _with_multiplying_words(tokens: list[Token]) -> Iterator[Token]:
    taken = -1
    for index, token in enumerate(tokens):
        after = token_at(tokens, index + 1)
        word = _multiplying_word(tokens, index + 1) if after.raw else ""
        if word and (word == after.text or not after.tex):
            taken = index + 1
            rest = after.text[len(word) :]
            cut = after.span.start + len(word) if rest else after.span.end
            yield _scaled(
                token, replace(after, text=word, raw=word, span=Span(after.span.start, cut)), tokens, index
            )
            if rest:
                yield replace(after, text=rest, raw=rest, span=Span(cut, after.span.end), gap=0)
        elif index != taken:
            yield token


def _multiplying_word(tokens: list[Token], index: int) -> str:
    """Not in `3万5千` or `2 million 300`, which are sums, nor in `1/2 million`."""
    if not _follows_number(tokens, index) or not _can_scale(tokens[index - 1]):
        return ""
    text, after = tokens[index].text, token_at(tokens, index + 1)
    word = text if text in words.MULTIPLIERS else next((w for w in _EAST_ASIAN if text.startswith(w)), "")
    goes_on = word == text and (after.kind == "number" or after.text in words.MULTIPLIERS)
    earlier = token_at(tokens, index - 2)
    return "" if goes_on or "分之" in text or earlier.text.endswith(_EAST_ASIAN) else word


def _can_scale(number: Token) -> bool:
    return len(number.text) <= _MAX_SCALED_DIGITS and "e" not in number.text.lower()


def _with_multiplying_letters(run: list[Token]) -> list[Token]:
    """`k` multiplies by a thousand only where it cannot be an unknown: not in `2k + 1 = 7` or `3k = 12`."""
    letters = {
        index for index, token in enumerate(run) if token.text in words.MULTIPLYING_LETTERS and not token.gap
    }
    if not letters or not all(index and _can_scale(run[index - 1]) for index in letters):
        return run
    sides = [list(side) for is_sign, side in groupby(run, lambda t: t.kind == "relation") if not is_sign]
    is_result = any(_stands_alone(run, index - 1, index) for index in letters)
    has_working = any(token.kind in JOINING | {"^"} for side in sides[:-1] for token in side[1:])
    is_long = len(letters) > 1 or any(token.kind == "number" and len(token.text) > 2 for token in run)
    mixes = len({run[index].text.upper() for index in letters}) > 1
    is_spelled_out = run[-1].text.endswith("000") and run[-2].kind == "relation"
    if not has_working or not ((is_result and is_long) or mixes or is_spelled_out) or run[0].kind in JOINING:
        return run
    if mixes and any(run[index].text == "B" for index in letters):
        run = [replace(run[0], guessed=True), *run[1:]]  # it may be bytes
    return [
        _scaled(token, run[index + 1], run, index) if index + 1 in letters else token
        for index, token in enumerate(run)
        if index not in letters
    ]


def _stands_alone(tokens: list[Token], first: int, last: int) -> bool:
    return token_at(tokens, first - 1).kind == "relation" and token_at(tokens, last + 1).kind not in JOINING


def _scaled(number: Token, word: Token, tokens: list[Token], index: int) -> Token:
    """It may also hold for the whole line, as in `1 + 2 = 3 million`, or count in powers of 1024."""
    power = words.MULTIPLIERS.get(word.text) or words.MULTIPLYING_LETTERS[word.text]
    raw = number.raw + " " * bool(word.gap) + word.raw
    whole = replace(number, raw=raw, span=number.span.through(word.span))
    exact = f"{number.text}e{power}"
    rounded = exact if "." in number.text else f"{number.text}.e{power}"
    is_rounded = _stands_alone(tokens, index, index + 1) and len(number.text.strip("0")) > 1
    others = [number.text, rounded]
    if word.text in words.MULTIPLYING_LETTERS:
        binary = Decimal(number.text) * 1024 ** (power // 3)
        others.append(f"{binary:.{max(len(number.text.replace('.', '')) - 2, 1)}e}")
    rivals = tuple((replace(whole, text=text),) for text in others)
    return replace(whole, text=rounded if is_rounded else exact, rivals=rivals)


# Units


def _without_inner_units(run: list[Token]) -> list[Token]:
    """Units may go where no conversion can hide in them. That of the result stays."""
    last_sign = max(index for index, token in enumerate(run) if token.kind == "relation")
    places = [index for index, token in enumerate(run) if token.kind in _WORDS]
    units = [run[index] for index in places]
    if not any(token_at(run, index + 1).kind in JOINING or _ends_working(run, index) for index in places):
        return run
    if any(unit.text in words.MULTIPLYING_LETTERS for unit in units) or all(len(u.text) == 1 for u in units):
        return run
    has_sum = any(token.kind == "plus" for token in run)
    measures = {_singular(unit) for unit in units if has_sum or _singular(unit) not in words.COUNTED}
    if len(measures) > 1:
        return run
    dropped = {index for index in places if index < last_sign or index + 1 < len(run)}
    dropped |= {index - 1 for index in dropped if _is_rate(run, index)}
    kept = [token for index, token in enumerate(run) if index not in dropped]
    result = run[-1].text if places[-1] == len(run) - 1 else ""
    if measures and not (result and _singular(run[-1]) in measures):
        kept[0] = replace(kept[0], guessed=True)  # the result may be in another unit
    return kept


def _ends_working(run: list[Token], index: int) -> bool:
    """The unit of `3 * 4 bytes =`."""
    return token_at(run, index + 1).kind == "relation" and token_at(run, index - 2).kind in JOINING
