"""Cuts a formula into rows of atoms, and decides which `\\text` is a name, a unit or words."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from typing import NamedTuple

from derive.notation import vocabulary as words
from derive.notation.cases import is_otherwise, opens_condition
from derive.notation.tokens import (
    ENDS_OPERAND,
    JOINING,
    SCRIPTS,
    STARTS_OPERAND,
    Token,
    make_opaque,
    partners,
    token_at,
)

_BINDS = JOINING | SCRIPTS | {"relation"}
_BLANK = ("&", "quad")
# As in "square metres". More words than this after a number are a remark.
_MAX_UNIT_WORDS = 2
_OPPOSITES = (({"<", "≤"}, {">", "≥"}), ({"="}, {"≠"}), ({"∈"}, {"∉"}))
_MAX_TAG_TOKENS = 5
_TAG = re.compile(r"(?:[A-Z]\.?)?[0-9][0-9.]*[a-z]?'?|[a-hA-H]|[ivx]{2,4}|[IVX]{1,4}|i|\*+|dagger")


@dataclass(slots=True)
class Atom:
    """A token outside all brackets, or a bracket with all that it holds."""

    kind: str
    tokens: list[Token]

    @property
    def first(self) -> Token:
        return self.tokens[0]


def rows_of(tokens: list[Token]) -> list[list[Atom]]:
    tokens = _without_layout_environments(tokens)
    closers = partners(tokens)
    rows: list[list[Atom]] = [[]]
    index = 0
    while index < len(tokens):
        token = tokens[index]
        end = closers.get(index, index)
        if token.kind == "row":
            rows.append([])
        elif end > index and _is_remark(tokens, index, end, rows[-1]):
            tokens[end] = replace(tokens[end], kind="prose", tex=False)
            rows[-1].append(Atom("prose", [replace(token, kind="prose", tex=False)]))
            end = index
        else:
            rows[-1].append(Atom(token.kind, tokens[index : end + 1]))
        index = end + 1
    rows = [_without_labels(row) for row in _with_branches_joined([row for row in rows if not _is_gap(row)])]
    for row in rows:
        _settle_texts(row)
        _settle_leader(row)
    return rows


def _is_gap(row: list[Atom]) -> bool:
    """An empty row, or the dots between two steps of a chain."""
    shown = [atom.first for atom in row if atom.kind not in (*_BLANK, "label")]
    return not row or (len(shown) == 1 and (shown[0].kind, shown[0].text) == ("word", "dots"))


def _with_branches_joined(rows: list[list[Atom]]) -> list[list[Atom]]:
    r"""`y &= 1 && \text{if } x > 0 \\ &= 0 && \text{otherwise}` is one value by cases, and no chain."""
    joined: list[list[Atom]] = []
    at = 0
    while at < len(rows):
        branches = [first] if (first := _branch(rows[at])) else []
        for row in islice(rows, at + 1, None) if first else ():
            if not (later := _branch(row)) or len(later.head) > 1:
                break
            branches.append(later)
        if first and _are_alternatives([branch.condition for branch in branches]):
            joined.append([*rows[at][: rows[at].index(first.head[-1]) + 1], _cases(branches)])
        else:
            joined += rows[at : at + max(len(branches), 1)]
        at += max(len(branches), 1)
    return joined


class _Branch(NamedTuple):
    head: list[Atom]  # up to and with the sign
    value: list[Token]
    condition: list[Token]  # from its "if" on, if it has one


def _branch(row: list[Atom]) -> _Branch | None:
    sign = next((at for at, atom in enumerate(row) if atom.kind == "relation"), len(row))
    start = next((at for at in range(sign + 1, len(row)) if row[at].kind not in _BLANK), len(row))
    cut = next((at for at in range(start + 1, len(row)) if _ends_value(row[at])), 0)
    if not cut or row[sign].first.text != "=" or any(atom.kind == "relation" for atom in row[start:cut]):
        return None
    head = [atom for atom in row[: sign + 1] if atom.kind not in (*_BLANK, "label")]
    value = [token for atom in row[start:cut] for token in atom.tokens]
    rest = [token for atom in row[cut:] if atom.kind not in (*_BLANK, "label") for token in atom.tokens]
    # The brackets of a remark are prose.
    condition = [t for t in dropwhile(lambda t: t.text == ",", rest) if t.kind != "prose" or t.tex]
    is_test = any(token.kind == "relation" for token in condition)
    return _Branch(head, value, condition) if is_test or any(map(opens_condition, condition[:1])) else None


def _ends_value(atom: Atom) -> bool:
    return atom.kind in (*_BLANK, "separator", "prose") or (
        atom.kind == "text" and opens_condition(atom.first)
    )


def _are_alternatives(conditions: list[list[Token]]) -> bool:
    """They end in "otherwise", or test the same thing in different ways. Else they are reasons for steps."""
    if len(conditions) < 2:
        return False
    worded = all(opens_condition(condition[0]) for condition in conditions)
    tests = [condition[opens_condition(condition[0]) :] for condition in conditions]
    signs = [{token.text for token in test if token.kind == "relation"} for test in tests]
    if is_otherwise(conditions[-1][0]):
        return worded or all(signs[:-1])
    subjects = {next((token.text for token in test if token.kind == "name"), "") for test in tests}
    distinct = len({tuple(token.text for token in test) for test in tests}) == len(tests)
    used = set().union(*signs)
    are_bare = not any(token.kind in ("text", "prose") for test in tests for token in test)
    opposed = any(used & one and used & other for one, other in _OPPOSITES) and are_bare
    return all(signs) and distinct and len(subjects) == 1 and (worded or opposed)


def _cases(branches: list[_Branch]) -> Atom:
    tokens = [Token("begin", "cases", branches[0].value[0].span)]
    for _, value, condition in branches:
        tokens += [
            *value,
            Token("&", "&", value[-1].span),
            *condition,
            Token("row", "row", condition[-1].span),
        ]
    return Atom("begin", [*tokens, Token("end", "cases", tokens[-1].span)])


def _without_labels(row: list[Atom]) -> list[Atom]:
    r"""In `4 \text{ (red)} + 6 \text{ (blue)} = 10` the words only say what each term counts."""
    return [
        atom
        for at, atom in enumerate(row)
        if not (
            atom.kind == "text"
            and atom.first.text[0] + atom.first.text[-1] == "()"
            and 0 < at < len(row) - 1
            and row[at - 1].tokens[-1].kind in ENDS_OPERAND
            and row[at + 1].kind in JOINING | {"relation"}
        )
    ]


def _without_layout_environments(tokens: list[Token]) -> list[Token]:
    """Environments that hold statements, and not values, become plain rows."""
    if not any(token.kind == "begin" for token in tokens):
        return list(tokens)
    tokens = list(tokens)
    closers = partners(tokens)
    index = 0
    while index < len(tokens):
        end = closers.get(index, index)
        if tokens[index].kind == "begin" and _holds_statements(tokens, index, end):
            for at in (index, end):
                tokens[at] = replace(tokens[at], kind="row")
            end = index
        elif _opens_system(tokens, index, end, closers):
            for at in (index, index + 1, end - 1, end):
                tokens[at] = replace(tokens[at], kind="row")
            end = index + 1
        index = end + 1
    return tokens


def _holds_statements(tokens: list[Token], start: int, end: int) -> bool:
    name = tokens[start].text
    if name not in words.MATRIX_BRACKETS and name not in words.CASES:
        return True
    stands_alone = token_at(tokens, start - 1).kind in (
        "nothing",
        "row",
        "arrow",
        "quad",
        "text",
        "prose",
        "label",
    )
    is_followed = token_at(tokens, end + 1).kind in _BINDS
    if not stands_alone or is_followed:
        return False
    inside = tokens[start:end]
    has_branches = name in words.CASES and any(token.text in words.IF_WORDS for token in inside)
    return not has_branches and any(token.kind == "relation" for token in inside)


def _opens_system(tokens: list[Token], start: int, end: int, closers: dict[int, int]) -> bool:
    if tokens[start].kind != "open" or closers.get(start + 1) != end - 1 or tokens[start + 1].kind != "begin":
        return False
    one_sided = not (tokens[start].text and tokens[end].text)
    return one_sided and token_at(tokens, start - 1).kind not in _BINDS | ENDS_OPERAND | {"&"}


def _is_remark(tokens: list[Token], start: int, end: int, row: list[Atom]) -> bool:
    r"""`\quad (\text{by parts})`, `\; (x > 0)` and `\quad (3)`."""
    opener = tokens[start]
    if opener.kind != "open" or opener.text not in ("(", "[") or not opener.tex:
        return False
    before = next((atom.kind for atom in reversed(row) if atom.kind not in _BLANK), "nothing")
    apart = bool(row) and row[-1].kind in _BLANK
    after = token_at(tokens, end + 1).kind
    if before in _BINDS or after in _BINDS | {"open", "name", "command", "word"}:
        return False
    if not (apart or opener.gap or before in ("nothing", "separator")):
        return False
    inside = tokens[start + 1 : end]
    if before != "nothing" and _is_tag(inside, ends_row=after in ("nothing", "row", "label")):
        if apart:
            return True
        for token in tokens[start : end + 1]:  # after a thin space it is a factor, or else a tag
            token.rivals = ((),)
    depth = 0
    for token in inside:
        depth += (token.kind in ("open", "{", "begin")) - (token.kind in ("close", "}", "end"))
        if not depth and (
            token.kind in ("relation", "prose") or (token.kind == "text" and _is_phrase(token, inside))
        ):
            return True
    return False


def _is_tag(inside: list[Token], *, ends_row: bool) -> bool:
    """The number or the letter of an equation: `(3)`, `(2.1a)`, `(ii)`, `(*)`."""
    if len(inside) > _MAX_TAG_TOKENS:
        return False
    if len(inside) == 1 and inside[0].kind == "number":
        return True
    return ends_row and bool(_TAG.fullmatch("".join(token.text for token in inside)))


def _is_phrase(text: Token, inside: list[Token]) -> bool:
    return len(inside) == 1 or " " in text.text or _is_connective(text)


def _is_connective(token: Token) -> bool:
    first = token.text.split()[0].strip(",:;") if token.text.strip() else ""
    return (not first.isupper() and first.lower() in words.CONNECTIVES) or not first[:1].isalnum()


def _settle_leader(row: list[Atom]) -> None:
    r"""The dots of `\quad \cdots (1)` lead to the number of the equation."""
    if not row or [token.kind for token in row[-1].tokens] != ["open", "number", "close"]:
        return
    start = len(row) - 1
    while start > 1 and row[start - 1].first.text == "dots":
        start -= 1
    is_apart = row[start - 1].kind in _BLANK or (row[start].first.gap and row[start].first.tex)
    if start < len(row) - 1 and is_apart and row[start - 1].kind not in JOINING:
        for atom in row[start:]:
            atom.kind = "prose"


def _settle_texts(row: list[Atom]) -> None:
    solid = [index for index, atom in enumerate(row) if atom.kind not in ("&", "label")]
    for place, index in enumerate(solid):
        if row[index].kind == "text":
            before = row[solid[place - 1]] if place else None
            after = row[solid[place + 1]] if place + 1 < len(solid) else None
            in_own_column = index > 0 and row[index - 1].kind == "&"
            row[index].kind = _role(row[index].first, before, after, in_own_column)
            if row[index].kind == "opaque":
                make_opaque(row[index].first, f"`{row[index].first.text}` in this place")
                row[index].kind = "name"
            elif row[index].kind == "doubt":
                row[index].tokens = [replace(row[index].first, kind="doubt")]


def _role(text: Token, before: Atom | None, after: Atom | None, in_own_column: bool) -> str:
    left = before.kind if before else "nothing"
    right = after.kind if after else "nothing"
    if left in SCRIPTS or left in ("accent", "font", "command") or right in SCRIPTS:
        return "name"
    after_number = before is not None and (left == "number" or before.first.text in ("%", "frac"))
    connective = _is_connective(text) or text.text.endswith(":")
    if text.text in words.ARITHMETIC_WORDS and left not in _BINDS and left != "nothing" and text.gap:
        return "doubt"
    is_unit = text.text in words.UNITS or (after_number and text.gap and not connective)
    if (
        is_unit
        and left not in _BINDS | {"nothing", "quad", "separator"}
        and len(text.text.split()) <= _MAX_UNIT_WORDS
    ):
        return "opaque" if right in JOINING else "unit"
    if connective and after_number and after and after.first.text in ("+", "×", "·"):
        return "doubt"  # the words stand inside a calculation
    if connective and left in _BINDS:
        return "name" if right in _BINDS | {"nothing"} else "opaque" if " " in text.text else "prose"
    if connective:
        return "prose"
    if left in _BINDS or right in _BINDS:
        return "name"
    if text.raw.startswith(r"\operatorname") and right in STARTS_OPERAND - {"open"}:
        return "opaque"  # an operator that we do not know
    if in_own_column or (" " in text.text and right != "open") or not text.text.isascii():
        return "prose"
    if right == "open" or (right == "name" and left == "nothing" and text.text.isupper()):
        return "name"
    return "prose" if text.gap or left in ("nothing", "quad", "separator", "prose", "arrow") else "name"
