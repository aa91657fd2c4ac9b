"""Notation that may mean something other than it says. It may be confirmed, and is never refuted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from derive.notation import vocabulary as words
from derive.notation.cases import opens_condition
from derive.notation.chains import Draft
from derive.notation.layout import Part
from derive.notation.prose import is_connective, is_foreign
from derive.notation.syntax import Chain, Item, Number, Words
from derive.notation.tokens import CLOSING, ENDS_OPERAND, NOTHING, OPENING, Token, token_at, written

# As in `2 to the 3`. More words than this between two numbers are a sentence.
_MAX_LINKING_WORDS = 2
# Scripts with no spaces make one token of a whole phrase.
_MAX_LINKING_CHARACTERS = 3
# Longer sides are calculations, and none of the idioms below.
_MAX_IDIOM_TOKENS = 30
_IDIOMS = re.compile(
    r"^(?:[2-9]|[0-9]{2})[0-9.,]* ?[-+−] ?[0-9.,]+ ?%$"  # `50 + 10%` adds a tenth of 50
    r"|[×x] ?10[−–][0-9]"  # an exponent that fell to the line
    r"|\b0x[0-9]"  # hexadecimal
    r"|^\+ "  # what came before it is a picture, or code
)
_MODULUS = re.compile(r"\\?\(?[pb]?mod(?:ulo)?\b")
_WRITTEN_MODULUS = re.compile(r"\(?\\?[pb]?mod(?:ulo)? ?\{?([1-9][0-9]{0,17})\}?\)?")
_CONGRUENT = ("≡", r"\equiv")
_KEEPS_WHOLE = frozenset("+-×·*^(){}!")
_GROUPS_NUMBERS = frozenset({"plus", "operator", "open", "close", "^", "{", "}", "postfix"})
_RANGE = re.compile(r"([0-9]+(?:\.[0-9]+)?)[-–]([0-9]+(?:\.[0-9]+)?)")
_RATIO = re.compile(r"[0-9]+ : [0-9]+")
_ANGLES = re.compile(r"[-+*/×0-9. ]+°[-+*/×0-9.° ]*")
_TWO_STATEMENTS = re.compile(r"[0-9.,]+ [-/] \S")


def mark_guesses(parts: list[Part]) -> None:
    """For the chains of one formula, in LaTeX or typed."""
    drafts = [part for part in parts if isinstance(part, Draft)]
    tokens = [token for part in parts if isinstance(part, list) for token in part]
    tokens += [token for draft in drafts for token in draft.tokens()]
    modular = any(_MODULUS.match(token.text) for token in tokens)
    for draft in drafts:
        if not draft.signs:
            continue
        if modular:
            _settle_modulus(draft)
        for sign in draft.signs if modular else ():
            sign.text = sign.text.replace(":=", "=")  # `≡` defines nothing here
        if modular or _is_congruence(draft) or _converts_unit(draft):
            draft.signs[0].guessed = True
        draft.worded = frozenset(place for place, side in enumerate(draft.sides) if _has_words(side))
        _doubt_percent(draft)


def _settle_modulus(draft: Draft) -> None:
    """Between whole numbers, `17 ≡ 2 (mod 5)` and `17 mod 5 = 2` are congruences that can be worked out."""
    for place, side in enumerate(draft.sides):
        cut = next((at for at, token in enumerate(side) if _MODULUS.match(token.text)), 0)
        cut -= token_at(side, cut - 1).kind == "open"
        found = _WRITTEN_MODULUS.fullmatch("".join(token.text for token in side[cut:])) if cut > 0 else None
        if not found or not _is_whole(side[:cut]):
            continue
        modulus, last = int(found[1]), len(draft.signs)
        if place == last:
            signs = [at for at, sign in enumerate(draft.signs) if sign.raw in _CONGRUENT] or [last - 1]
        else:  # a remainder, which binds as a product does
            result = "".join(token.text for token in draft.sides[place + 1])
            is_least = result.isdecimal() and len(result) <= len(found[1]) and int(result) < modulus
            signs = [place] * (is_least and not place and all(t.kind != "plus" for t in _outside(side)))
        signs = [at for at in signs if draft.signs[at].text in ("=", ":=")]
        others = {at: [one for one in (at, at + 1) if one != place] for at in signs}
        signs = [at for at in signs if all(_is_whole(draft.sides[one]) for one in others[at])]
        if min(place, last - 1) in signs:
            draft.sides[place] = side[:cut]
            draft.moduli |= dict.fromkeys(signs, modulus)


def _outside(side: list[Token]) -> Iterator[Token]:
    depths = accumulate((token.kind in OPENING) - (token.kind in CLOSING) for token in side)
    return (token for token, depth in zip(side, depths, strict=True) if not depth)


def _is_whole(side: list[Token]) -> bool:
    return bool(side) and all(token.text.isdecimal() or token.text in _KEEPS_WHOLE for token in side)


def _is_congruence(draft: Draft) -> bool:
    """`≡` beside whole numbers, with the modulus stated elsewhere."""
    whole = any(all(t.text.isdigit() or t.kind in _GROUPS_NUMBERS for t in side) for side in draft.sides)
    return (
        whole
        and len(draft.sides[0]) > 0
        and any(s.raw in _CONGRUENT for s in draft.signs)
        and (any(token.kind == "number" for token in draft.sides[0]))
    )


def _converts_unit(draft: Draft) -> bool:
    """`4 hours = 4 × 60 = 240 minutes`"""
    return (
        0 in draft.units
        and len(draft.sides[0]) == 1
        and draft.sides[0][0].kind == "number"
        and (1 not in draft.units)
    )


def _has_words(side: list[Token]) -> bool:
    r"""Words beside a value are no factor: `20 \text{ feet}`, `\text{last digit of } 7`."""
    for before, token, after in zip([NOTHING, *side], side, [*side[1:], NOTHING], strict=False):
        if token.kind in ("text", "name") and token.note == "upright" and len(token.raw) > 1:
            if opens_condition(token):
                continue
            is_unit = before.kind in ENDS_OPERAND and (token.gap > 0 or token.text in words.UNITS)
            if (is_unit and after.kind != "open") or (len(token.text) > 1 and after.kind == "number"):
                return True
    return False


def after_words(before: Item | None, item: Item) -> Item:
    """In `a tenth of $40 = 0.1 × 40$` the first side begins in the words."""
    match before, item:
        case Words(text=text), Chain(members=(Number(), _, *_)) as chain:
            if text.rpartition(" ")[2] in words.ARITHMETIC_WORDS:
                return replace(chain, guessed=chain.guessed | {0})
    return item


def mark_typed_guesses(draft: Draft, words_before: list[Token]) -> None:
    if not draft.sides[0] or not draft.side:
        return
    texts = [written(side) if len(side) <= _MAX_IDIOM_TOKENS else "" for side in draft.sides]
    is_tight = not any(sign.gap for sign in draft.signs)
    if (
        _may_follow_operator(draft.sides[0][0], words_before)
        or any(_IDIOMS.search(text) for text in texts)
        or ((ends := _RANGE.fullmatch(texts[-1])) and float(ends[1]) < float(ends[2]))
        or (_RATIO.fullmatch(texts[0]) and texts[-1].endswith("%"))
        or (_ANGLES.fullmatch(texts[0]) and "°" not in texts[-1])
        or (is_tight and any(_TWO_STATEMENTS.match(text) for text in texts[1:-1]))
    ):
        draft.sides[0][0].guessed = True


def _may_follow_operator(first: Token, words_before: list[Token]) -> bool:
    """In any language, a word or a sign between two numbers may be an operator that we do not know."""
    if first.kind not in ("number", "open") or first.tex:
        return False
    for count, word in enumerate(reversed(words_before[-_MAX_LINKING_WORDS - 1 :])):
        if word.kind == "number" or word.text == "%":
            return count > 0
        is_sentence = word.text >= "\u3000" and is_foreign(word) and len(word.text) > _MAX_LINKING_CHARACTERS
        if is_sentence or word.text in ",;:.()[]" or (count == 0 and is_connective(word)):
            return False
    return False


def _doubt_percent(draft: Draft) -> None:
    """In `100 - 35 = 65%` and `0.2 × 100 = 20%` the sign only names the unit of the result."""
    for working, result in pairwise(draft.sides):
        texts = [token.text for token in working]
        if not result or result[-1].text != "%" or "%" in texts or len(working) < 2:
            continue
        is_whole = not any(text in ("/", "frac") or text.startswith("0.") for text in texts)
        is_scaled = any("100" in pair and {*pair} & {"×", "·", "*"} for pair in pairwise(texts))
        if is_whole or is_scaled:
            result[-1] = replace(result[-1], rivals=((),))
