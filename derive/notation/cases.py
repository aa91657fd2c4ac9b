"""Parts a row of a `cases` environment into its value and its condition."""

from __future__ import annotations

from derive.notation import vocabulary as words
from derive.notation.tokens import Token, partners


def split_branch(row: list[list[Token]]) -> tuple[list[Token], list[Token] | None]:
    """The condition comes without its "if", and is None for "otherwise"."""
    value, *rest = [cell for cell in row if cell]
    condition = [token for cell in rest for token in cell]
    if not condition:
        cut = _condition_start(value)
        value, condition = value[:cut], value[cut:]
    if any(map(is_otherwise, condition)):
        return value, None
    start = 0
    while start < len(condition) and _leads_condition(condition[start]):
        start += 1
    return value, condition[start:]


def _condition_start(tokens: list[Token]) -> int:
    closers = partners(tokens)
    index = 0
    while index < len(tokens) and not (index and _leads_condition(tokens[index])):
        index = closers.get(index, index) + 1
    return index


def _leads_condition(token: Token) -> bool:
    return token.kind == "separator" or opens_condition(token)


def opens_condition(token: Token) -> bool:
    return _spelling(token) in words.IF_WORDS or is_otherwise(token)


def is_otherwise(token: Token) -> bool:
    return _spelling(token) in words.OTHERWISE


def _spelling(token: Token) -> str:
    return token.text.lower().strip(" .,:")
