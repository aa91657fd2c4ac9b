"""A sign typed beside a formula, as in `Step 2 - $4 + 9 = 13$`: part of it, punctuation, or in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from derive.notation import vocabulary as words
from derive.notation.prose import is_connective, is_word
from derive.notation.tokens import JOINING, Token, token_at

# How many tokens beyond the sign can tell whether the text there is maths.
_REACH = 12


def settle_seams(pieces: Sequence[list[Token]]) -> list[Token]:
    """The tokens of neighbouring formulas and stretches of prose, in one list."""
    tokens = [token for piece in pieces for token in piece]
    ends = list(accumulate(map(len, pieces)))
    signs: dict[int, list[tuple[list[Token], bool]]] = {}
    for piece, end in zip(pieces, ends, strict=True):
        for place, leads in ((end - len(piece) - 1, True), (end, False)) if piece and piece[0].tex else ():
            if (sign := token_at(tokens, place)).kind in JOINING and not sign.tex:
                signs.setdefault(place, []).append((piece, leads))
    for place, formulas in signs.items():
        formula, leads = max(formulas, key=lambda found: _is_statement(found[0]))
        beyond = tokens[max(place - _REACH, 0) : place][::-1] if leads else tokens[place + 1 : place + _REACH]
        sign = tokens[place]
        is_dash = sign.raw == "-" and token_at(tokens, place + 1).span.start > sign.span.end
        if len(formulas) == 2 and all(_is_statement(piece) for piece, _ in formulas):
            sign.kind = "prose" if is_dash else "doubt"
            for piece, _ in formulas:
                piece[0].guessed = True
        elif _is_statement(formula):
            _beside_statement(sign, formula, beyond, leads=leads, is_dash=is_dash)
        elif is_dash and len(formulas) == 1 and _is_label(beyond, leads=leads):
            sign.kind = "doubt"
    return tokens


def _is_statement(formula: list[Token]) -> bool:
    """Whether it has a sign of its own with a side to its left and right, outside any brackets."""
    depths = accumulate((t.kind in ("open", "{")) - (t.kind in ("close", "}")) for t in formula)
    inner = list(zip(formula, depths, strict=True))[1:-1]
    return any(token.kind == "relation" and not depth for token, depth in inner)


def _up_to_words(beyond: list[Token]) -> tuple[list[Token], Token]:
    """What may be maths, and the word or the punctuation that ends it."""
    maths = list(takewhile(lambda t: not is_word(t) and t.kind not in ("separator", "stop", "arrow"), beyond))
    return maths, token_at(beyond, len(maths))


def _is_label(beyond: list[Token], *, leads: bool) -> bool:
    """The `Step 2` before a dash, or the `2 marks` after one."""
    maths, word = _up_to_words(beyond)
    if len(maths) != 1 or maths[0].kind != "number" or not is_word(word) or is_connective(word):
        return False
    if leads:
        return word.text.istitle() or word.text in words.NUMBERED_WORDS
    return word.text not in words.UNITS


def _beside_statement(
    sign: Token, formula: list[Token], beyond: list[Token], *, leads: bool, is_dash: bool
) -> None:
    maths, word = _up_to_words(beyond)
    kinds = {token.kind for token in maths}
    if not leads and "relation" in kinds:
        return  # the chain goes on, as in `$x = 5$ - 2 = 3`
    is_apart = leads or not maths or _is_label(beyond, leads=False)
    if not is_dash or not is_apart or kinds & (JOINING | {"relation"}):
        sign.kind = "doubt"
        return
    is_sure = word.text.lower() in words.NUMBERED_WORDS if maths else not (leads and is_connective(word))
    if not is_sure:  # the formula may be confirmed as it stands, and the dash may save it
        edge = formula[0 if leads else -1]
        joined = [replace(token) for token in (edge, sign, *maths)]
        edge.rivals, edge.guessed = (*edge.rivals, tuple(joined[::-1] if leads else joined)), True
    sign.kind = "prose"
