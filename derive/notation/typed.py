"""What is particular to maths typed amid prose: signs with two meanings, and which chains to believe."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.notation import vocabulary as words
from derive.notation.chains import Draft
from derive.notation.colons import settle_colons
from derive.notation.guesses import mark_typed_guesses
from derive.notation.layout import Part
from derive.notation.methods import with_methods_as_calls
from derive.notation.prose import is_connective, is_foreign, is_word
from derive.notation.tokens import (
    ENDS_OPERAND,
    JOINING,
    SPACED,
    STARTS_OPERAND,
    WIDE,
    Token,
    token_at,
)
from derive.source import Span

# Prose with none of these holds no chain, and is not even tokenised.
MAY_HOLD_MATHS = re.compile(r"[=<>≈≃≅≒≠≤≥⩽⩾≦≧∝∈∉∼~←→⟶⇒⇔⟹⟺∴≔≜≡⊥＝＜＞～\\]|\bin (?:[\[({]|[RNZℝ]\b)")
PROGRAM_LINE = re.compile(
    r"\s*(?:>>>|(?:def|class) \w+[(:]|(?:assert|import|return) (?!.* [=≈] )|from \S+ import |print\("
    r"|(?:if|elif|while) [^,]*:\s*$|for \w+(?:, ?\w+)* in \S+.*:\s*$)"
)
# How far back from an argument the name of its function is looked for.
_CALL_TOKENS = 40
_BEFORE_COUNTS = ("in", "In", "at", "At", "on", "by", "to", "from", "the")
_CALCULATION = JOINING | {"open", "^", "word"}
_CROSSES = ("x", "X", "х")  # the last is Cyrillic
_INDEXED_X = re.compile(r"(?<![0-9)])x[0-9]|x1\b.{0,40}x2\b|\.[0-9]+x[12]\b")


_UNKNOWN_X = re.compile(r"(?<![A-Za-z])[xX](?![A-Za-z]| [0-9(])")


def settle_signs(tokens: list[Token], line: str) -> list[Token]:
    """`3 x 4` is a product, `5!=120` a factorial and `+-2` two numbers."""
    has_indexed_x = bool(_INDEXED_X.search(line))
    has_shape = "∈" in line or " in R" in line
    has_unknown_x = bool(_UNKNOWN_X.search(line))
    tokens = _with_limits(tokens) if "lim" in line else tokens
    tokens = with_methods_as_calls(tokens)
    factorials = line.count("!")
    settled: list[Token] = []
    for index, token in enumerate(tokens):
        before, after = token_at(settled, len(settled) - 1), token_at(tokens, index + 1)
        by_bracket = before.kind in ("number", "close") and after.kind == "open" and token.gap and after.gap
        if token.raw in _CROSSES and (
            (by_bracket and not has_unknown_x) or _is_times(before, token, after, has_indexed_x, has_shape)
        ):
            token.kind, token.text = "operator", "×"
            if after.kind == "index":
                after.kind = "number"
        elif token.raw in ("x", "×") and not token.gap and after.raw in words.COMPARATIVES:
            token.kind = "prose"
        elif token.raw == "!=" and not token.gap and (before.kind == "number" or factorials > 1):
            start, end = token.span
            settled.append(replace(token, kind="postfix", text="!", raw="!", span=Span(start, start + 1)))
            token = replace(token, text="=", raw="=", span=Span(end - 1, end))
        elif (before.raw, token.text, token.gap) == ("+", "-", 0) and (
            after.gap or token_at(tokens, index - 2).kind not in ENDS_OPERAND
        ):
            token = replace(settled.pop(), text="±", raw="+-", span=before.span.through(token.span))
        settled.append(token)
    if ":" in line:
        settle_colons(settled)
    return _without_term_labels(settled)


def _without_term_labels(tokens: list[Token]) -> list[Token]:
    """In `attn 4d + mlp 8d` each term has a word that says what it counts."""
    labels = [index for index in range(len(tokens)) if _may_be_label(tokens, index)]
    later = [index for index in labels if token_at(tokens, index - 1).text == "+"]
    if not later or labels[0] == later[0] or len({tokens[index].text for index in labels}) < len(labels):
        return tokens
    for index in later:
        tokens[index + 1].guessed = True
    dropped = set(later)
    return [token for index, token in enumerate(tokens) if index not in dropped]


def _may_be_label(tokens: list[Token], index: int) -> bool:
    token, after = tokens[index], token_at(tokens, index + 1)
    is_plain = is_word(token) and not is_connective(token) and token.text not in words.ARITHMETIC_WORDS
    return is_plain and after.kind == "number" and after.gap == SPACED


def _with_limits(tokens: list[Token]) -> list[Token]:
    """`lim x->0 f` is `lim_{x->0} f`."""
    found: list[Token] = []
    end = -1
    for index, token in enumerate(tokens):
        found.append(token)
        if token.text == "lim" and token_at(tokens, index + 2).text == "→":
            end = index + 3
            while end + 1 < len(tokens) and not tokens[end + 1].gap:
                end += 1
            found += [Token(kind, kind, token.span, tex=False) for kind in "_{"]
        elif index == end:
            found.append(Token("}", "}", token.span, tex=False))
    return found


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
    words_before: list[Token] = []
    for index, part in enumerate(parts):
        if isinstance(part, Draft):
            if part.signs:
                mark_typed_guesses(part, words_before)
            words_before = [] if part.signs else part.tokens()
            before = parts[index - 1] if index else None
            after = parts[index + 1] if index + 1 < len(parts) else None
            vetted += _vetted(
                part,
                before[-1] if isinstance(before, list) else None,
                after[0] if isinstance(after, list) else None,
                has_prose,
            )
        else:
            words_before += part if isinstance(part, list) else []
            vetted.append(part)
    return vetted


def _vetted(draft: Draft, before: Token | None, after: Token | None, has_prose: bool) -> list[Part]:
    gloss = [[draft.signs.pop(), *draft.sides.pop()]] if _ends_in_gloss(draft, after) else []
    draft.units.pop(len(draft.sides), None)  # that of the gloss
    tokens = draft.tokens()
    if not tokens:
        return [*gloss]
    if not _is_maths(draft, opens_line=before is None):
        return [tokens, *gloss]
    _doubt_start(draft, before)
    _doubt_end(draft, None if gloss else after, has_prose)
    _settle_units(draft)
    is_doubtful = any(token.kind == "doubt" for token in draft.tokens())
    if is_doubtful and not any(token.tex or token.kind in _CALCULATION for token in tokens):
        return [tokens, *gloss]
    return [draft, *gloss]


def _ends_in_gloss(draft: Draft, after: Token | None) -> bool:
    """`n = number of samples` says in words what `n` is."""
    if not draft.signs or after is None or not after.raw.isalpha() or after.gap == WIDE:
        return False
    if not draft.side:
        return not draft.signs[-1].tex
    is_phrase = after.raw == "of" or not (is_connective(after) or is_foreign(after))
    return len(draft.side) == 1 and is_word(draft.side[0]) and is_phrase


def _is_maths(draft: Draft, *, opens_line: bool) -> bool:
    tokens = draft.tokens()
    if any(token.tex for token in tokens):
        return True
    if not draft.signs or _is_code(tokens):
        return False
    if not all(draft.sides[1:-1]) or (len(draft.signs) == 1 and not draft.side):
        return False
    if not draft.sides[0]:
        return len(draft.signs) > 1 or (opens_line and draft.signs[0].text in ("=", "≈", "≤", "≥", "∝"))
    if any(sign.text in ("=", ":=", "≈", "∝") for sign in draft.signs):
        return True
    return bool(draft.side) and not all(token.kind == "relation" or is_word(token) for token in tokens)


def _is_code(tokens: list[Token]) -> bool:
    """Attributes, strings and keyword arguments. `(a+b).c` is maths, though we cannot read it."""
    depth = 0
    for index, token in enumerate(tokens):
        before, after = token_at(tokens, index - 1), token_at(tokens, index + 1)
        is_string = token.raw in ("'", '"') and before.kind in ("open", "separator", "relation")
        depth += (token.kind == "open") - (token.kind == "close")
        is_keyword = depth > 0 and token.raw == "=" and not token.gap and _is_keyword(tokens, index - 1)
        if (
            token.kind == "code"
            or token.raw in ("None", "True", "False")
            or is_string
            or is_keyword
            or (token.kind == "stop" and len(after.raw) > 1)
        ):
            return True
    return False


def _is_keyword(tokens: list[Token], index: int) -> bool:
    """A word that follows another argument, unless the call is a probability."""
    is_probability = any(
        token.raw in ("P", "p", "Pr", "E", "H", "|") for token in tokens[max(0, index - _CALL_TOKENS) : index]
    )
    follows = token_at(tokens, index - 1).kind in ("separator", "_")
    return follows and len(tokens[index].raw) > 2 and not is_probability


def _doubtful(token: Token) -> Token:
    return replace(token, kind="doubt")


def _doubt_start(draft: Draft, word: Token | None) -> None:
    side = draft.sides[0]
    if not side:
        if word is not None and (word.raw[-1:].isalnum() or word.raw in ")]）"):
            side.append(_doubtful(word))
        return
    first = side[0]
    if word is not None and word.raw == "." and word.gap and first.kind == "number":
        side.insert(0, _doubtful(word))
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
        is_operator = word.raw.endswith(words.ARITHMETIC_BEFORE) or word.raw.lower() in words.ARITHMETIC_WORDS
        is_cut = is_operator and first.kind == "number"
    else:
        second = token_at(side, 1)
        spaced_pair = first.kind in ENDS_OPERAND and second.kind in STARTS_OPERAND and second.gap > 0
        may_be_phrase = spaced_pair or (is_word(first) and second.kind in JOINING and second.gap > 0)
        introduces = is_connective(word) and not (first.kind == "number" and word.raw in _BEFORE_COUNTS)
        is_cut = word.raw.lower() in words.ARITHMETIC_WORDS or (may_be_phrase and not introduces)
    if is_cut or is_lone_count:
        side.insert(0, _doubtful(word))


def _doubt_end(draft: Draft, word: Token | None, has_prose: bool) -> None:
    side = draft.side
    if not side or (side[-1].tex and (word is None or word.raw != "percent")):
        return
    last = side[-1]
    exclaims = len(side) == 2 and side[0].kind == "number" and last.raw[:1] == "!"
    if exclaims and (has_prose or last.text == "!!"):
        side[-1] = _doubtful(last)
    if word is None or word.gap == WIDE or word.kind == "unit":
        return
    is_cut = word.raw.lower() in words.ARITHMETIC_WORDS and word.raw not in ("de", "von", "of", "por", "over")
    is_phrase = len(side) > 1 and is_word(last) and word.raw.isalpha() and not is_connective(word)
    is_cut = (is_cut and word.raw not in ("из", "от")) or word.raw in words.MULTIPLIERS
    if is_cut or word.raw.startswith(words.ARITHMETIC_AFTER) or (is_phrase and not is_foreign(word)):
        side.append(_doubtful(word))


def _settle_units(draft: Draft) -> None:
    """In `3 x 4 ft = 144 in` the unit may belong to one factor alone."""
    last = draft.side
    is_measure = (
        len(last) == 2 and last[0].kind == "number" and last[1].gap and last[1].raw in words.LETTER_UNITS
    )
    if is_measure and draft.signs and all(token.kind != "name" for token in draft.sides[-2]):
        draft.units[len(draft.signs)] = last.pop()
    for index in list(draft.units):
        side = draft.sides[index]
        if index < len(draft.signs) and any(token.kind in JOINING for token in side[1:]):
            side.append(_doubtful(draft.units.pop(index)))
