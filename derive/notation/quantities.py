"""Numbers with words on them: the multiplier of `36k`, and the units in `1200 steps * 0.25 s`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby, pairwise

from derive.notation import vocabulary as words
from derive.notation.dimensions import without_agreeing_units
from derive.notation.tokens import JOINING, WIDE, Token, token_at
from derive.source import Span

_ARITHMETIC = JOINING | {"number", "open", "close", "^", "relation", "postfix"}
_CURRENCIES = ("$", r"\$", "€", "£", "¥", "₹")  # a bare dollar after a number more likely ends a formula
_WORDS = frozenset({"name", "word", "text"})
_EAST_ASIAN = tuple(sorted((word for word in words.MULTIPLIERS if word >= "\u3000"), key=len, reverse=True))
_MAY_MATTER = (*words.MULTIPLIERS, *words.MULTIPLYING_LETTERS, *sorted(words.UNITS))
_PREFIXED = re.compile(
    r"milli(?!on)|micro|nano|pico|femto|centi|hecto|kilo|mega|giga|(?:kib|meb|gib|teb)i|^(?:deci|tera|peta)"
    r"|\b(?:[pnµμumckMGT]|[KMGT]i)(?:[mgsAVWJNFHLlBbΩ]|Hz|Pa|eV|Wh|mol|[Oo]hm|bit|bps)\b"
)
_SI_PREFIX = r"(?:\\(?:femto|pico|nano|micro|milli|centi|deci|hecto|kilo|mega|giga|tera|kibi|mebi|gibi) *)?"
_SI_FACTOR = re.compile(
    rf"[ .~]*(?P<per>\\per *|/)?(?P<before>\\(?:square|cubic)\b *)?(?P<unit>{_SI_PREFIX}\\?[A-Za-z]+) *"
    r"(?P<after>\\squared|\\cubed|\^[23])?"
)
# Nobody abbreviates a number that is already this long.
_MAX_SCALED_DIGITS = 12
# Each conversion at the end of a chain is set aside in turn.
_MAX_CONVERTED_SIGNS = 6


def settle_quantities(tokens: list[Token]) -> list[Token]:
    if any(token.raw in _CURRENCIES or token.text == "%" for token in tokens):
        tokens = list(_with_shares(_without_currency(tokens)))
    tokens = without_agreeing_units(tokens)
    if not any(a.kind == "number" and b.text.startswith(_MAY_MATTER) for a, b in pairwise(tokens)):
        return tokens
    tokens = list(_with_multiplying_words(tokens))
    variables = {token.text for index, token in enumerate(tokens) if not _follows_number(tokens, index)}
    settled: list[Token] = []
    for is_calculation, group in groupby(range(len(tokens)), lambda index: _is_calculation(tokens, index)):
        run = [tokens[index] for index in group]
        has_link = is_calculation and any(token.text in ("=", "≈", "∼") for token in run)
        settled += _without_inner_units(_with_multiplying_letters(run, variables)) if has_link else run
    for index, token in enumerate(settled):
        if _follows_number(settled, index) and token_at(settled, index - 2).kind == "relation":
            _add_conversions(settled[index - 1], token)
    return settled


def _without_currency(tokens: list[Token]) -> list[Token]:
    """Amounts in one currency are plain numbers. With two, a rate of exchange may be left unsaid."""
    if len({token.raw[-1] for token in tokens if token.raw in _CURRENCIES}) != 1:
        return tokens
    kept: list[Token] = []
    for index, token in enumerate(tokens):
        before, after = token_at(tokens, index - 1), token_at(tokens, index + 1)
        if token.kind == "number" and before.raw in _CURRENCIES and not token.gap and kept[-1:] == [before]:
            kept[-1] = replace(token, gap=before.gap)
        elif not (token.raw in _CURRENCIES[1:] and before.kind == "number" and after.kind != "number"):
            kept.append(token)
    return kept


def _with_shares(tokens: list[Token]) -> Iterator[Token]:
    """`15% of 2400` is a product."""
    for index, token in enumerate(tokens):
        between = token_at(tokens, index - 1).text == "%" and token_at(tokens, index + 1).kind == "number"
        is_of = between and token.text.strip() in ("of", "von")
        yield replace(token, kind="operator", text="×") if is_of else token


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
    """Not in `3万5千` or `2 million 300`, which are sums."""
    if not _follows_number(tokens, index) or not _can_scale(tokens[index - 1]):
        return ""
    text, after = tokens[index].text, token_at(tokens, index + 1)
    word = text if text in words.MULTIPLIERS else next((w for w in _EAST_ASIAN if text.startswith(w)), "")
    goes_on = word == text and (after.kind == "number" or after.text in words.MULTIPLIERS)
    earlier = token_at(tokens, index - 2)
    return "" if goes_on or "分之" in text or earlier.text.endswith(_EAST_ASIAN) else word


def _can_scale(number: Token) -> bool:
    return len(number.text) <= _MAX_SCALED_DIGITS and "e" not in number.text.lower()


def _with_multiplying_letters(run: list[Token], variables: set[str]) -> list[Token]:
    letters = {i for i, token in enumerate(run) if token.text in words.MULTIPLYING_LETTERS and not token.gap}
    names = {run[index].text for index in letters}
    if not letters or names & variables or not _multiply(run, letters):
        return run
    may_be_bytes = "B" in names and len(names) > 1
    may_be_variable = all(len(run[index - 1].text) == 1 or run[index].tex for index in letters)
    run = [replace(run[0], guessed=may_be_bytes or may_be_variable), *run[1:]]
    return [
        _scaled(token, run[index + 1], run, index) if index + 1 in letters else token
        for index, token in enumerate(run)
        if index not in letters
    ]


def _multiply(run: list[Token], letters: set[int]) -> bool:
    """`k` is a thousand only where it is hardly an unknown: not in `2k + 1 = 7` or `3k = 12`."""
    last_sign = max(index for index, token in enumerate(run) if token.kind == "relation")
    has_working = any(token.kind in JOINING | {"^"} for token in run[1:last_sign])
    if not has_working or run[0].kind in JOINING or not all(i and _can_scale(run[i - 1]) for i in letters):
        return False
    if len({run[index].text.upper() for index in letters}) > 1:
        return True
    is_long = any(token.kind == "number" and len(token.text) > 2 for token in run)
    is_product = not any(token.kind == "plus" for token in run)
    if any(_stands_alone(run, index - 1, index) for index in letters):
        return is_long or (is_product and len(letters) > 1)
    return is_product and run[-1].text.endswith("000") and run[-2].kind == "relation"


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
    if token_at(tokens, index - 1).text == "/" and not number.gap:
        whole.guessed = True  # `1/2 million` is half a million
    return replace(whole, text=rounded if is_rounded else exact, rivals=rivals)


# Units


def has_prefix(unit: str) -> bool:
    return bool(_PREFIXED.search(unit))


def is_scaled(unit: str) -> bool:
    """Whether it is a multiple of another unit, as `mV`, `kibibyte` and `hours` are."""
    return has_prefix(unit) or unit.removesuffix("s") in words.CONVERSIONS


def unit_powers(written: str) -> list[tuple[str, int]]:
    r"""Each unit in `\kilo\meter\per\second\squared` with its exponent, or none if it holds anything else."""
    factors = list(_SI_FACTOR.finditer(written))
    if sum(len(found[0]) for found in factors) < len(written) or any(f["per"] == "/" for f in factors[:-1]):
        return []
    powers = []
    for found in factors:
        raised = found["before"] or found["after"]
        exponent = 1 if not raised else 2 if "square" in raised or "2" in raised else 3
        powers.append((re.sub(r"[\\ ]", "", found["unit"]), -exponent if found["per"] else exponent))
    return powers


def unit_named(unit: str) -> str:
    """The same for `Bit` and `bits`, but not for `m` and `ms`, or `mV` and `MV`."""
    return unit.lower().removesuffix("s") if len(unit) > 2 and unit[1:].islower() else unit


def _without_inner_units(run: list[Token], *, converted: bool = False) -> list[Token]:
    """Units may go where no conversion can hide in them. That of the result stays."""
    last_sign = max(index for index, token in enumerate(run) if token.kind == "relation")
    places = [index for index, token in enumerate(run) if token.kind in _WORDS]
    units = [run[index] for index in places]
    if not any(token_at(run, index + 1).kind in JOINING or _ends_working(run, index) for index in places):
        return run
    may_be_variables = not converted and all(len(unit.text) == 1 for unit in units)
    if may_be_variables or any(unit.text in words.MULTIPLYING_LETTERS for unit in units):
        return run
    has_sum = any(token.kind == "plus" for token in run)
    measures = {_singular(unit) for unit in units if has_sum or _singular(unit) not in words.COUNTED}
    if len(measures) > 1:
        signs = sum(token.kind == "relation" for token in run)
        converts = 1 < signs <= _MAX_CONVERTED_SIGNS  # as in `… = 300 s = 5 min`
        return _without_inner_units(run[:last_sign], converted=True) + run[last_sign:] if converts else run
    dropped = {index for index in places if index < last_sign or index + 1 < len(run)}
    dropped |= {index - 1 for index in dropped if _is_rate(run, index)}
    kept = [token for index, token in enumerate(run) if index not in dropped]
    result = run[-1].text if places[-1] == len(run) - 1 else ""
    if result in words.LETTER_UNITS:
        kept[-1] = replace(kept[-1], kind="unit")
    if not (result and _singular(run[-1]) in map(_singular, units[:-1])) and (measures or result):
        kept[0] = replace(kept[0], guessed=True)  # the result may be in another unit
    return kept


def _add_conversions(result: Token, unit: Token) -> None:
    """In `1024 * 4 = 4 KB` the working is in bytes."""
    if result.rivals or not _can_scale(result):
        return
    rounded = replace(result, text=result.text if "." in result.text else f"{result.text}.e0")
    times = replace(result, kind="operator", text="*")
    factors = words.CONVERSIONS.get(_singular(unit), ())
    result.rivals = tuple((rounded, times, replace(result, text=factor)) for factor in factors)


def _ends_working(run: list[Token], index: int) -> bool:
    """The unit of `3 * 4 bytes =`."""
    return token_at(run, index + 1).kind == "relation" and token_at(run, index - 2).kind in JOINING
