"""Tells the words of a typed line from its maths. A side whose edge is in doubt gets a "doubt" token."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.notation import vocabulary as words
from derive.notation.quantities import has_prefix
from derive.notation.tokens import (
    ENDS_OPERAND,
    JOINING,
    SCRIPTS,
    SPACED,
    STARTS_OPERAND,
    WIDE,
    Token,
    extent,
    partners,
    token_at,
    written,
)

_BINDS = JOINING | SCRIPTS | {"relation"}
_BINDS_BACK = _BINDS | {"index", "prime"}
_SHORT_WORDS = words.SHORT_WORDS | words.UNITS
_VOWEL = re.compile(r"[aeiou]")
_FOREIGN_UNIT = re.compile("|".join(sorted(unit for unit in words.UNITS if not unit.isascii())))
_ENUMERATOR = re.compile(r"[a-z]?[0-9]{1,3}(?:\.[0-9]+)?[a-z]?|[a-h]|[ivx]{2,4}|i")
_FRACTION = re.compile(r"[0-9]+(?: ?/ ?[0-9]+)?")
_PUNCTUATION = frozenset('"“”‘«»—…#$&【】《》「」『』▪►▶◦●○■□†§')
# Brackets longer than this are not searched for words: each search reads all that they hold.
_MAX_REMARK_TOKENS = 200


def mark_prose(tokens: list[Token], *, all_maths: bool = False) -> list[Token]:
    """With `all_maths`, only words that join statements are prose."""
    tokens = _joined_words(tokens)
    _mark_brackets(tokens)
    closers = partners(tokens)
    marked: list[Token] = []
    index = 0
    while index < len(tokens):
        end = closers.get(index, index)
        token = tokens[index]
        if token.gap == WIDE and not token.tex:
            marked.append(replace(token, kind="quad", text="quad", raw=""))
        if (
            end == index
            and not token.tex
            and (not all_maths or is_connective(token) or token.text in words.UNITS)
        ):
            token.kind = _role(tokens, index)
        marked += _phrases_joined(tokens[index : end + 1]) if end > index else [token]
        index = end + 1
    return marked


def is_foreign(token: Token) -> bool:
    return token.text[:1] >= "\u0400" and token.text[:1].isalpha()


def is_word(token: Token) -> bool:
    """Letters that read as a word, and not as a symbol or a product of symbols."""
    text = token.text
    if token.kind != "name" or token.tex or text in words.GREEK_NAMES or "_" in text:
        return False
    return not text.isascii() or len(text) > 2 or is_connective(token) or text in _SHORT_WORDS


def is_connective(token: Token) -> bool:
    return token.text in words.CONNECTIVES or (
        token.text.istitle() and token.text.lower() in words.CONNECTIVES
    )


def _joined_words(tokens: list[Token]) -> list[Token]:
    """`log-odds` and `don't` are one word, and `1.5비트이고` has a unit."""
    joined: list[Token] = []
    for token in tokens:
        if not token.tex and len(joined) > 1 and _is_one_word(joined[-2], joined[-1], token):
            parts = [*joined[-2:], token]
            text = written(parts)
            kind = "prose" if parts[1].kind == "prime" else "name"
            joined[-2:] = [Token(kind, text, extent(parts), text, parts[0].gap, tex=False)]
        elif joined and joined[-1].kind == "number" and (unit := _FOREIGN_UNIT.match(token.text)):
            joined.append(replace(token, kind="unit", text=unit[0]))
        else:
            joined.append(token)
    return joined


def _is_one_word(left: Token, middle: Token, right: Token) -> bool:
    if (
        middle.gap
        or right.gap
        or not (left.raw[-1:].isalpha() and right.raw.isalpha() and right.raw.isascii())
    ):
        return False
    if len(left.raw) > _MAX_REMARK_TOKENS or left.tex or not left.raw.isascii():
        return False
    if middle.kind == "prime":
        return (len(left.raw) > 1 or left.raw == "I") and right.raw in ("s", "t", "ll", "re", "ve", "d", "m")
    parts = (left.raw, right.raw)
    if middle.raw != "-" or right.kind != "name" or any(part in words.GREEK_NAMES for part in parts):
        return False
    return left.kind in ("name", "word") and any(len(part) > 3 and _VOWEL.search(part) for part in parts)


def _phrases_joined(tokens: list[Token]) -> list[Token]:
    """Inside brackets `heavy rain` is one name."""
    joined: list[Token] = []
    for token in tokens:
        if joined and is_word(token) and token.text in ("and", "or", "not"):
            joined.append(replace(token, kind="text"))
        elif joined and is_word(token) and is_word(joined[-1]) and len(joined[-1].text) < _MAX_REMARK_TOKENS:
            text = written([joined[-1], token])
            joined[-1] = replace(
                joined[-1], text=text, raw=text, span=extent([joined[-1], token]), splittable=False
            )
        else:
            joined.append(token)
    return joined


# Brackets


def _mark_brackets(tokens: list[Token]) -> None:
    closers = partners(tokens)
    paired = {*closers, *closers.values()}
    inside_until = -1
    for index, token in enumerate(tokens):
        if token.tex or index <= inside_until:
            continue
        if index in closers:
            if token.kind == "open" and _is_aside(tokens, index, closers):
                token.kind = tokens[closers[index]].kind = "prose"
            else:
                inside_until = closers[index]
        elif index not in paired and token.kind in ("open", "close") and _is_stray(tokens, index):
            token.kind = "prose"


def _is_stray(tokens: list[Token], index: int) -> bool:
    """The bracket of `a)` or `:)`, or half of a pair around words that were cut into pieces."""
    before, after = token_at(tokens, index - 1), token_at(tokens, index + 1)
    if tokens[index].kind == "open":
        return is_word(after) or after.kind == "nothing"
    opens_line = token_at(tokens, index - 2).kind not in _BINDS and after.kind not in _BINDS - {"plus"}
    return (
        (opens_line and bool(_ENUMERATOR.fullmatch(before.raw)))
        or before.kind == "separator"
        or is_word(before)
    )


def _is_aside(tokens: list[Token], start: int, closers: dict[int, int]) -> bool:
    end = closers[start]
    opener, before, after = tokens[start], token_at(tokens, start - 1), token_at(tokens, end + 1)
    is_attached = not opener.gap and before.kind in ENDS_OPERAND | SCRIPTS | {"word"}
    if is_attached and not is_foreign(before) and opener.raw.isascii() and before.kind != "number":
        return False
    if end - start > _MAX_REMARK_TOKENS:
        return before.kind not in _BINDS and after.kind not in _BINDS and not is_attached
    inside = _outermost(tokens, start, closers)
    word_count = sum(is_word(token) or token.kind == "prose" for token in inside)
    is_bound = before.kind in _BINDS or (after.kind in _BINDS and not after.gap) or after.kind == "operator"
    if is_bound or (before.kind == "word" and not word_count):
        return False
    if any(token.kind in ("relation", "arrow", "?") for token in inside):
        return not (len(before.text) == 1 and before.text in "PE")
    if word_count:
        return (word_count > 1 and not any(token.kind in JOINING for token in inside)) or _is_apart(
            inside, after
        )
    content = written(tokens[start + 1 : end])
    ends_clause = after.kind in ("nothing", "stop", "separator") or is_word(after)
    follows_result = before.kind == "number" and token_at(tokens, start - 2).kind == "relation"
    if follows_result and opener.gap != WIDE:
        return _comments_on_result(before, opener, content, ends_clause) or (
            bool(opener.gap and after.gap) and after.kind == "number" and content in "abcdefgh"
        )
    if not _ENUMERATOR.fullmatch(content.rstrip("%")):
        return False
    is_tag = opener.gap > 0 and before.kind != "word" and ends_clause
    return is_tag or (before.kind in ("nothing", "prose") and after.gap > 0 and after.kind not in _BINDS)


def _comments_on_result(result: Token, opener: Token, content: str, ends_clause: bool) -> bool:
    """`0.4 (40%)`, `0.375 (3/8)` and the footnote of `12[3]`."""
    is_fraction = opener.gap > 0 and "." in result.text and bool(_FRACTION.fullmatch(content))
    is_footnote = opener.text == "[" and content.isdigit()
    return ends_clause and (content.endswith(("%", "％")) or is_fraction or is_footnote)


def _is_apart(inside: list[Token], after: Token) -> bool:
    has_sum = any(token.kind in JOINING for token in inside)
    is_phrase = any(is_connective(token) or is_foreign(token) for token in inside)
    return is_phrase or (not has_sum and after.kind != "relation")


def _outermost(tokens: list[Token], start: int, closers: dict[int, int]) -> list[Token]:
    found = []
    index = start + 1
    while index < closers[start]:
        found.append(tokens[index])
        index = closers.get(index, index) + 1
    return found


# Tokens outside brackets, from left to right


def _role(tokens: list[Token], index: int) -> str:
    token = tokens[index]
    before, after = token_at(tokens, index - 1), token_at(tokens, index + 1)
    if token.kind == "name":
        return _name_role(tokens, index)
    if token.kind == "word":
        return _function_role(tokens, index)
    if token.kind == "number" and before.kind == "prose" and before.text.lower() in words.NUMBERED_WORDS:
        return "prose" if token.text.isdigit() and after.gap and after.kind in STARTS_OPERAND else "number"
    if token.kind in JOINING:
        return "prose" if _is_dash(tokens, index) else token.kind
    if token.kind == "unknown" and not token.raw.startswith("\\"):
        is_inside = before.kind in ENDS_OPERAND and after.kind in STARTS_OPERAND and after.gap == token.gap
        is_ornament = token.text in _PUNCTUATION or token.text >= "\u2600"
        if token.text in '"$' and before.kind == "relation":
            return "code"
        return (
            "prose"
            if is_ornament or not (is_inside or before.kind in _BINDS or after.kind in _BINDS)
            else "unknown"
        )
    if token.kind in ("prime", "postfix", "index", "_", "^") and before.kind in ("prose", "nothing", "unit"):
        return "prose"
    if token.kind == "prime" and (token.gap or before.kind == "relation"):
        return "code" if before.kind == "relation" else "prose"
    if token.kind == "postfix" and token.text[0] == "!" and (token.gap or "." in before.text):
        return "prose"
    if token.kind in ("&", "row") or (token.raw == "**" and after.kind not in STARTS_OPERAND | {"plus"}):
        return "prose"
    return token.kind


def _is_dash(tokens: list[Token], index: int) -> bool:
    """A bullet, or a dash before a remark."""
    token, before, after = tokens[index], token_at(tokens, index - 1), token_at(tokens, index + 1)
    if before.kind == "nothing":
        return after.gap > 0 and token.raw in "–•*·"
    if token.raw == "-" and "-" in (before.raw, after.raw):
        return is_word(token_at(tokens, index + 2)) if after.raw == "-" else before.kind == "prose"
    if token.text != "-" or not token.gap or not after.gap or not is_word(after):
        return False
    beyond = token_at(tokens, index + 2)
    if after.text.lower() in words.COMMENTS and before.kind in ("number", "postfix", "close", "unit"):
        return beyond.kind not in _BINDS_BACK
    return is_connective(after) or token.raw == "–" or (is_word(beyond) and not is_connective(beyond))


def _function_role(tokens: list[Token], index: int) -> str:
    token, before, after = tokens[index], token_at(tokens, index - 1), token_at(tokens, index + 1)
    if token.text == "dots":
        in_series = before.kind in JOINING | {"separator", "relation"} or after.kind in JOINING | {
            "separator"
        }
        return (
            "word"
            if in_series or (not token.gap and not after.gap and after.kind in STARTS_OPERAND)
            else "prose"
        )
    if not token.raw.isalpha() or before.kind in _BINDS or after.kind in _BINDS_BACK:
        return "word"
    has_argument = after.kind in STARTS_OPERAND | {"bar"} and not is_foreign(after)
    if is_word(after):
        has_argument = has_argument and token_at(tokens, index + 2).kind in _BINDS
    return "word" if has_argument or (before.kind in ENDS_OPERAND and not token.gap) else "prose"


def _name_role(tokens: list[Token], index: int) -> str:
    token, before, after = tokens[index], token_at(tokens, index - 1), token_at(tokens, index + 1)
    if before.kind in SCRIPTS or before.kind == "accent":
        return "name"
    is_result = before.kind == "number" and token_at(tokens, index - 2).kind == "relation"
    if (
        is_result
        and token.gap == SPACED
        and has_prefix(token.text)
        and after.kind not in _BINDS_BACK | {"open"}
    ):
        return "unit"
    if not is_word(token):
        is_article = token.text in ("a", "A", "I") or len(token.text) == 2 or token.text in ("y", "e", "o")
        starts_phrase = is_word(after) and after.gap and (not is_connective(after) or token.text == "I")
        loose = token.gap and before.kind not in _BINDS | {"word"}
        return (
            "prose" if is_article and starts_phrase and loose and not _is_call(tokens, index + 1) else "name"
        )
    if token.text == "in" and _is_membership(tokens, index):
        token.text = "∈"
        return "relation"
    after_value = before.kind in ENDS_OPERAND and token.gap < WIDE
    binds_back = after.kind in _BINDS_BACK and not _is_dash_or_sign(tokens, index + 1)
    if is_connective(token):
        return "name" if _is_symbol(token, before, after, binds_back) else "prose"
    if token.text in words.UNITS and after_value and not _is_call(tokens, index):
        return "doubt" if after.kind in JOINING and binds_back else "unit"
    if _is_call(tokens, index) and not is_foreign(token):
        return "name"
    if after_value and binds_back and (token.gap or is_foreign(token)):
        return "name" if after.kind in SCRIPTS | {"index"} or _starts_statement(tokens, index) else "doubt"
    glued = after_value and not token.gap and token.text.isascii()
    return "name" if glued or binds_back or before.kind in _BINDS | {"word"} else "prose"


def _is_symbol(token: Token, before: Token, after: Token, binds_back: bool) -> bool:
    """Whether a connective is a name or a product after all, as in `ax + by` and `2at`."""
    if len(token.text) > 2:
        return before.kind in JOINING and before.text != "-" and binds_back
    if before.kind in _BINDS:
        return not is_word(after) or (before.text != "-" and before.kind in JOINING and is_connective(after))
    if before.kind == "number" and not token.gap:
        return True
    return binds_back and token.text != "so" and (not after.gap or before.kind == "nothing")


def _starts_statement(tokens: list[Token], index: int) -> bool:
    """The second name of `step=0 loss=1.4`."""
    return token_at(tokens, index + 1).kind == token_at(tokens, index - 2).kind == "relation"


def _is_dash_or_sign(tokens: list[Token], index: int) -> bool:
    """After a word, the minus of `gives -2` belongs to the number."""
    token, before, after = tokens[index], tokens[index - 1], token_at(tokens, index + 1)
    if token.kind != "plus":
        return False
    return (
        (token.gap > 0 and not after.gap)
        or (is_foreign(before) and token.text == "-")
        or _is_dash(tokens, index)
    )


def _is_call(tokens: list[Token], index: int) -> bool:
    after = token_at(tokens, index + 1)
    return after.kind == "open" and not after.gap


def _is_membership(tokens: list[Token], index: int) -> bool:
    """`x in R^n` and `p in [0, 1]`, but not `x in the sum`."""
    before, after, beyond = (token_at(tokens, index + step) for step in (-1, 1, 2))
    if before.kind not in ("name", "index", "}") or tokens[index].gap != SPACED:
        return False
    if after.kind == "open":
        return any(token.text == "," for token in tokens[index + 2 : index + 7])
    return after.kind == "name" and after.text in ("R", "N", "Z", "RR") and beyond.kind != "open"
