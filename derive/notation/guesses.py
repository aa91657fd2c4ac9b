"""Typed arithmetic that may mean something other than it says. It may be confirmed, and is never refuted."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.notation.chains import Draft
from derive.notation.prose import is_connective, is_foreign
from derive.notation.tokens import Token, written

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
_RANGE = re.compile(r"([0-9]+(?:\.[0-9]+)?)[-–]([0-9]+(?:\.[0-9]+)?)")
_RATIO = re.compile(r"[0-9]+ : [0-9]+")
_ANGLES = re.compile(r"[-+*/×0-9. ]+°[-+*/×0-9.° ]*")
_TWO_STATEMENTS = re.compile(r"[0-9.,]+ [-/] \S")


def mark_guesses(draft: Draft, words_before: list[Token]) -> None:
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
    _doubt_percent(draft)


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
    """In `100 - 35 = 65%` every number is a percentage."""
    if [token.kind for token in draft.side] != ["number", "postfix"] or len(draft.sides) < 2:
        return
    is_whole = not any(token.text in ("%", "/") or token.text.startswith("0.") for token in draft.sides[-2])
    if draft.side[1].text == "%" and is_whole and len(draft.sides[-2]) > 1:
        draft.side[1] = replace(draft.side[1], rivals=((),))
