"""The signs that a formula borrows from code, as tokens that the parser takes."""

from __future__ import annotations

from dataclasses import replace

from derive.notation.latex import tokenise
from derive.notation.tokens import ENDS_OPERAND, SCRIPTS, STARTS_OPERAND, Token, partners, token_at
from derive.notation.vocabulary import IF_WORDS, PARITIES
from derive.source import Text

# The sign, the function, and the spelling of an index that wraps around.
# It binds as a product does, but in `a + b (mod n)` as a sum does.
MODULO = "mod"


def settle_code_signs(tokens: list[Token]) -> list[Token]:
    tokens = list(tokens)
    for start, end in partners(tokens).items():
        inside = tokens[start:end]
        if inside[0].kind == "open" and sum(token.kind == "relation" for token in inside) > 1:
            tokens[start:end] = [_tex(",", token)[0] if token.text == "and" else token for token in inside]
    for at in reversed(range(len(tokens))):
        before, token, after = (token_at(tokens, at + step) for step in (-1, 0, 1))
        *lead, last = token.text.split() or [""]
        if token.kind != "text" or last not in PARITIES or before.kind in SCRIPTS:
            tokens[at : at + 1] = _respelt(
                before, token, after, is_script=token_at(tokens, at - 2).kind in SCRIPTS
            )
        elif before.kind in ENDS_OPERAND and IF_WORDS.isdisjoint(lead):
            tokens[at : at + 1] = _parity(token, last)
        elif after.kind == "name":
            tokens[at : at + 2] = [*_tex(r"\text{if }", token), after, *_parity(after, last)]
    return tokens


def _tex(source: str, at: Token) -> list[Token]:
    return tokenise(Text.standing_for(source, at.span), typed=False, decimal_comma=False)


def _parity(at: Token, word: str) -> list[Token]:
    return [Token("plus", MODULO, at.span), *_tex(f"2 = {PARITIES[word]}", at)]


def _is_percentage(before: Token, sign: Token, after: Token) -> bool:
    r"""`5\% x` has one. The sign of a remainder has the same room on both sides, as in `17 \% k`."""
    is_midway = sign.span.start - before.span.end == after.span.start - sign.span.end
    return before.kind == "number" and after.kind != "number" and not is_midway


def _respelt(before: Token, token: Token, after: Token, *, is_script: bool) -> list[Token]:
    if token.kind == "name" and not token.tex and token.splittable:  # the `lr` of `\text{if x > lr}`
        return [replace(token, splittable=False, note="upright")]
    if token.text == "==":
        return _tex("=", token)
    if token.text == before.text == "=":
        return []
    if token.raw.startswith(r"\pmod"):
        return [Token("plus", MODULO, token.span), *_tex(token.raw.removeprefix(r"\pmod"), token)]
    is_word = token.kind == "text" and token.text == MODULO and after.text != "("
    is_sign = token.raw == r"\%" and (is_script or not _is_percentage(before, token, after))
    if token.raw in (r"\bmod", r"\mod") or ((is_word or is_sign) and after.kind in STARTS_OPERAND):
        return [token] if before.kind in SCRIPTS else [Token("operator", MODULO, token.span)]
    if token.raw.startswith("..") and before.kind == "number" and after.kind in ("name", "number"):
        return _tex(r", \dots,", token)  # as in `{0..K-1}`
    if token.raw == ":":  # a dot stands for the end that a slice leaves open
        low = before.kind in ("open", "{") or before.text == ","
        high = after.kind in ("close", "}") or after.text == ","
        dot = [replace(token, kind="word", text="bullet")]
        return [*dot * (low and not high), token, *dot * (high and not low)]
    return [token]
