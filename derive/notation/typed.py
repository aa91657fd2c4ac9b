"""What is particular to maths typed amid prose: signs with two meanings, and which chains to believe."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.notation import vocabulary as words
from derive.notation.chains import Draft
from derive.notation.layout import Part
from derive.notation.prose import is_connective, is_foreign, is_word
from derive.notation.tokens import ENDS_OPERAND, JOINING, STARTS_OPERAND, WIDE, Token, token_at
from derive.source import Span

# Prose with none of these holds no chain, and is not even tokenised.
MAY_HOLD_MATHS = re.compile(r"[=<>≈≃≅≒≠≤≥⩽⩾≦≧∝∈∉∼~←→⟶⇒⇔⟹⟺∴≔≜≡⊥＝＜＞～\\]|\bin (?:[\[({]|[RNZℝ]\b)")
PROGRAM_LINE = re.compile(
    r"\s*(?:>>>|(?:def|class) \w+[(:]|(?:assert|import|return) |from \S+ import |print\("
    r"|(?:if|elif|while) [^,]*:\s*$|for \w+(?:, ?\w+)* in \S+.*:\s*$)"
)
_INDEXED_X = re.compile(r"(?<![0-9)])x[0-9]|x1\b.{0,40}x2\b|\.[0-9]+x[12]\b")


def settle_signs(tokens: list[Token], line: str) -> list[Token]:
    """`3 x 4` is a product, `5!=120` a factorial and `+-2` two numbers."""
    has_indexed_x = bool(_INDEXED_X.search(line))
    has_shape = "∈" in line or " in R" in line
    factorials = line.count("!")
    settled: list[Token] = []
    for index, token in enumerate(tokens):
        before, after = token_at(settled, len(settled) - 1), token_at(tokens, index + 1)
        if token.raw in ("x", "X") and _is_times(before, token, after, has_indexed_x, has_shape):
            token.kind, token.text = "operator", "×"
            if after.kind == "index":
                after.kind = "number"
        elif token.raw == "!=" and not token.gap and (before.kind == "number" or factorials > 1):
            start, end = token.span
            settled.append(replace(token, kind="postfix", text="!", raw="!", span=Span(start, start + 1)))
            token = replace(token, text="=", raw="=", span=Span(end - 1, end))
        elif (before.raw, token.text, token.gap) == ("+", "-", 0) and (
            after.gap or token_at(tokens, index - 2).kind not in ENDS_OPERAND
        ):
            token = replace(settled.pop(), text="±", raw="+-", span=before.span.through(token.span))
        settled.append(token)
    return settled


def _is_times(before: Token, token: Token, after: Token, has_indexed_x: bool, has_shape: bool) -> bool:
    if bool(token.gap) != bool(after.gap):
        return False
    if has_shape and token.gap and before.kind in ("name", "number") and after.kind in ("name", "number"):
        return not is_word(before) and not is_word(after)
    if before.kind not in ("number", "postfix", "close"):
        return False
    if after.kind == "index":
        return len(after.text) > 1 or (before.kind != "close" and not has_indexed_x)
    return after.kind == "number"


def vet(parts: list[Part]) -> list[Part]:
    """Chains that are not maths become words, and sides that prose may have cut become doubtful."""
    vetted: list[Part] = []
    has_prose = any(isinstance(part, list) and part[0].raw.isalpha() for part in parts)
    for index, part in enumerate(parts):
        if not isinstance(part, Draft):
            vetted.append(part)
        elif _is_maths(part, opens_line=index == 0):
            before = parts[index - 1] if index else None
            after = parts[index + 1] if index + 1 < len(parts) else None
            _doubt_start(part, before[-1] if isinstance(before, list) else None)
            _doubt_end(part, after[0] if isinstance(after, list) else None, has_prose)
            _doubt_units(part)
            vetted.append(part)
        else:
            vetted.append(part.tokens())
    return vetted


def _is_maths(draft: Draft, *, opens_line: bool) -> bool:
    tokens = draft.tokens()
    if any(token.tex for token in tokens):
        return True
    if not draft.signs or any(
        token.kind in ("code", "stop") and not _is_product_dot(draft) for token in tokens
    ):
        return False
    if not all(draft.sides[1:-1]) or (len(draft.signs) == 1 and not draft.side):
        return False
    if not draft.sides[0]:
        return len(draft.signs) > 1 or (opens_line and draft.signs[0].text in ("=", "≈", "≤", "≥", "∝"))
    if any(sign.text in ("=", ":=", "≈", "∝") for sign in draft.signs):
        return True
    return not all(token.kind == "relation" or is_word(token) for token in tokens)


def _is_product_dot(draft: Draft) -> bool:
    """`(a+b).c` is maths that we cannot read. `X.shape` is code."""
    tokens = draft.tokens()
    return not any(
        token.kind == "code" or (token.kind == "stop" and len(token_at(tokens, index + 1).raw) > 1)
        for index, token in enumerate(tokens)
    )


def _doubtful(token: Token) -> Token:
    return replace(token, kind="doubt")


def _doubt_start(draft: Draft, word: Token | None) -> None:
    side = draft.sides[0]
    if not side:
        if word is not None and (word.raw[-1:].isalnum() or word.raw in ")]）"):
            side.append(_doubtful(word))
        return
    first = side[0]
    if word is None or first.tex or first.gap == WIDE or not word.raw[-1:].isalpha():
        return
    if (
        len(side) == 1
        and first.kind == "name"
        and (is_word(first) or word.text not in words.ARITHMETIC_WORDS)
    ):
        return
    is_lone_count = len(side) == 1 and first.kind == "number" and "." not in first.text
    if is_foreign(word):
        is_cut = word.raw.endswith(words.ARITHMETIC_BEFORE) and first.kind == "number"
    else:
        second = token_at(side, 1)
        spaced_pair = first.kind in ENDS_OPERAND and second.kind in STARTS_OPERAND and second.gap > 0
        may_be_phrase = spaced_pair or (is_word(first) and second.kind in JOINING and second.gap > 0)
        is_cut = word.raw.lower() in words.ARITHMETIC_WORDS or (may_be_phrase and not is_connective(word))
    if is_cut or is_lone_count:
        side.insert(0, _doubtful(word))


def _doubt_end(draft: Draft, word: Token | None, has_prose: bool) -> None:
    side = draft.side
    if not side or side[-1].tex:
        return
    last = side[-1]
    exclaims = len(side) == 2 and side[0].kind == "number" and last.raw[:1] == "!"
    if exclaims and (has_prose or last.text == "!!"):
        side[-1] = _doubtful(last)
    if word is None or word.gap == WIDE or word.kind == "unit":
        return
    is_cut = word.raw.lower() in words.ARITHMETIC_WORDS and word.raw not in ("de", "von", "of", "por", "over")
    is_phrase = len(side) > 1 and is_word(last) and word.raw.isalpha() and not is_connective(word)
    if is_cut or word.raw.startswith(words.ARITHMETIC_AFTER) or (is_phrase and not is_foreign(word)):
        side.append(_doubtful(word))


def _doubt_units(draft: Draft) -> None:
    """In `3 x 4 ft = 144 in` the unit may belong to one factor alone."""
    for index in list(draft.units):
        side = draft.sides[index]
        if index < len(draft.signs) and any(token.kind in JOINING for token in side[1:]):
            side.append(_doubtful(draft.units.pop(index)))
