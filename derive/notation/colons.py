"""`12 : 4 + 1 = 4` divides. A proportion has a colon on every side, and a label is no calculation."""

from __future__ import annotations

from itertools import groupby

from derive.notation.prose import is_connective
from derive.notation.tokens import Token, token_at

_ARITHMETIC = frozenset({"number", "plus", "operator", "open", "close", "relation", "^"})


def settle_colons(tokens: list[Token]) -> None:
    for is_arithmetic, group in groupby(range(len(tokens)), lambda index: _is_arithmetic(tokens, index)):
        if is_arithmetic:
            indices = list(group)
            _settle_run([tokens[index] for index in indices], token_at(tokens, indices[0] - 1))


def _is_arithmetic(tokens: list[Token], index: int) -> bool:
    token, before, after = (token_at(tokens, index + step) for step in (0, -1, 1))
    if token.raw != ":":
        return token.kind in _ARITHMETIC
    return token.gap == after.gap and before.kind in ("number", "close") and after.kind in ("number", "open")


def _settle_run(run: list[Token], before: Token) -> None:
    sides = [list(side) for is_sign, side in groupby(run, lambda t: t.kind == "relation") if not is_sign]
    colons_by_side = [[index for index, token in enumerate(side) if token.raw == ":"] for side in sides]
    if all(colons_by_side):
        return
    follows_word = before.kind not in ("nothing", "arrow", "separator") and not is_connective(before)
    for side, colons in zip(sides, colons_by_side, strict=True):
        may_be_label = side[0] is run[0] and colons[:1] == [1]
        if (may_be_label and follows_word) or not all(_divides(side, index) for index in colons):
            continue
        for index in colons:
            side[index].kind, side[index].text = "operator", "/"
        if may_be_label and before.kind == "nothing":  # it may number the line
            side[0].rivals = side[1].rivals = ((),)


def _divides(side: list[Token], colon: int) -> bool:
    before, after = token_at(side, colon - 1), token_at(side, colon + 1)
    is_numbering = before.kind == "close" and colon <= 3  # as in `(1) :`
    is_time = not after.gap and before.kind == after.kind == "number"
    has_fraction = any(token.raw in ("/", "÷") for token in side)  # which binds more tightly than a colon
    return not (is_numbering or is_time or has_fraction)
