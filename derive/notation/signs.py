"""Signs and commands of TeX whose role depends on what stands around them."""

from __future__ import annotations

import unicodedata
from dataclasses import replace

from derive.notation.tokens import (
    ENDS_OPERAND,
    JOINING,
    OPAQUE,
    SCRIPTS,
    STARTS_OPERAND,
    Token,
    make_opaque,
    partners,
    token_at,
)

_ENDS_ROW = ("nothing", "row", "label", "end")
_MAY_BE_LABEL = frozenset({"relation", "arrow", "prose", "plus", "operator", "bar", "separator", "?"})
_BARS = ("|", "‖")
_LATTICE = (r"\wedge", r"\vee", "∧", "∨")
_ENDS_CLAUSE = frozenset({"row", "arrow", "text", "prose"})


def settle_roles(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.tex and token.kind in _MAY_BE_LABEL:
            _settle_sign(tokens, index)
    _settle_lattice(tokens)
    _settle_sized_bars(tokens)
    _settle_lone_bars(tokens)
    unknown = [index for index, token in enumerate(tokens) if token.kind == "unknown" and token.tex]
    roles = [_role_of_command(tokens, index) for index in unknown]
    for index, role in zip(unknown, roles, strict=True):
        token = tokens[index]
        if role == "symbol":
            token.kind, token.text, token.note = "name", token.text[1:], "unknown"
        elif role == "layout":
            token.kind = ""
        elif role:
            make_opaque(token, f"`{token.raw}`" if role == "sign" else "")
    return _with_ranges_listed([token for token in tokens if token.kind])


def _settle_sign(tokens: list[Token], index: int) -> None:
    token, before, after = (token_at(tokens, index + step) for step in (0, -1, 1))
    is_braced = before.kind == "{" and after.kind == "}" and token_at(tokens, index - 2).kind in SCRIPTS
    if before.kind in SCRIPTS or is_braced:
        if token.text not in "*+-·∘:" and not token.note:  # as in `V^\perp`
            token.kind, token.text = "word", token.raw.lstrip("\\")
    elif token.kind == "operator" and after.kind in SCRIPTS and token.text != "·" and before.kind != "{":
        make_opaque(token, f"`{token.raw}` with a script")
    elif (
        token.kind == "operator"
        and (mark := before if before.kind != "{" else token_at(tokens, index - 2)).kind == "accent"
    ):
        make_opaque(token, f"`{token.raw}` under `{mark.raw}`")
    elif token.raw in (r"\Box", r"\square") and (
        before.kind in JOINING | {"relation"} or after.kind == "name"
    ):
        make_opaque(token, f"`{token.raw}`")
    elif token.text == "=" and token.kind == "relation":
        _settle_equals(tokens, index)
    elif token.raw == r"\hookrightarrow" and before.kind in ("row", "&", "quad") and after.kind in JOINING:
        token.kind = ""  # it marks a row that goes on


def _settle_equals(tokens: list[Token], index: int) -> None:
    r"""`\vcentcolon=` and `\hat{=}` are signs of definition that are set from pieces."""
    sign, before, after = (token_at(tokens, index + step) for step in (0, -1, 1))
    braced = before.kind == "{" and after.kind == "}"
    mark = token_at(tokens, index - 1 - braced)
    if mark.kind == "accent" and mark.text in ("hat", "dot"):
        pieces, sign.text = [mark, *((before, after) if braced else ())], ":="
    elif (
        before.kind == "separator" and before.text == ":" and token_at(tokens, index - 2).kind not in SCRIPTS
    ):
        pieces, sign.text = [before], ":="
    elif after.kind == "separator" and after.text == ":":
        pieces, sign.text = [after], "=:"
    else:
        return
    for piece in pieces:
        piece.kind = ""


def _settle_lattice(tokens: list[Token]) -> None:
    r"""`a \wedge b` is "and" only where statements stand beside it. Else it is a minimum, or a wedge."""
    if not any(token.raw in _LATTICE for token in tokens):
        return
    openers = {closer: opener for opener, closer in partners(tokens).items()}
    opened = set(openers.values())
    first_sign = next((index for index, token in enumerate(tokens) if token.kind == "relation"), 0)
    statement_follows = [False]
    for index in reversed(range(len(tokens))):
        token, before = tokens[index], token_at(tokens, index - 1)
        if index in openers:
            statement_follows.append(False)
        elif index in opened and len(statement_follows) > 1:
            holds_statement = statement_follows.pop()
            statement_follows[-1] |= holds_statement and before.raw in _LATTICE
        elif token.raw in _LATTICE and token.kind == "prose":
            is_event = len(statement_follows) > 1 and before.text.isupper()  # as in `P(A \wedge B)`
            if before.kind in ENDS_OPERAND and not (
                (statement_follows[-1] and first_sign < index) or is_event
            ):
                make_opaque(token, f"`{token.raw}`")
        elif token.kind == "relation":
            statement_follows[-1] = before.kind not in ("row", "&")
        elif token.kind in _ENDS_CLAUSE:
            statement_follows[-1] = False


def _settle_sized_bars(tokens: list[Token]) -> None:
    r"""In `E[X \left| Y \right.]` and `E[\left. X \right| Y]` the empty half only sizes a middle bar."""
    if all(token.text for token in tokens):
        return
    for start, end in partners(tokens).items():
        opener, closer, after = tokens[start], tokens[end], token_at(tokens, end + 1)
        if opener.kind != "open":
            continue
        if opener.text in _BARS and not closer.text and token_at(tokens, start - 1).kind in ENDS_OPERAND:
            if after.kind == "close":
                opener.kind, closer.kind = "bar", ""
        elif closer.text in _BARS and not opener.text and after.kind in STARTS_OPERAND | {"text"}:
            opener.kind, closer.kind = "", "bar"


def _settle_lone_bars(tokens: list[Token]) -> None:
    r"""The bars of `|ψ⟩` and `⟨ψ|` are brackets, and that of `f \bigr|_0` closes nothing."""
    levels: list[tuple[Token | None, list[Token]]] = [(None, [])]  # each opener, and the bars since
    for index, token in enumerate([*tokens, token_at(tokens, -1)]):
        is_end = token.kind in ("close", "}", "nothing", "row")
        while is_end and token.text != "⟩" and (bra := levels[-1][0]) and bra.text == "⟨" and levels[-1][1]:
            levels.pop()[1][0].kind = "close"
        opener, bars = levels[-1]
        if token.kind in ("open", "{"):
            levels.append((token, []))
        elif token.kind == "bar" and token.text == "|":
            bars.append(token)
        elif token.kind == "close" and token.text == "⟩" and bars and not (opener and opener.text == "⟨"):
            bars.pop().kind = "open"
        elif token.kind == "close" and token.text == "|" and not (opener and opener.text in "|⟨"):
            token.kind = "bar" if token_at(tokens, index + 1).kind == "_" else "close"
        elif token.kind in ("close", "}") and opener:
            levels.pop()


def _role_of_command(tokens: list[Token], index: int) -> str:
    """Of a command that nothing defines, and that has no argument in braces."""
    token, before, after = (token_at(tokens, index + step) for step in (0, -1, 1))
    if not (token.text.startswith("\\") and token.text[1:].isalpha()):
        return "sign" if len(token.text) == 1 and unicodedata.category(token.text) in ("Sm", "So") else ""
    if before.text in (".", ",") and after.kind in _ENDS_ROW and token_at(tokens, index - 2).text != "dots":
        return "layout"  # the formula has ended
    return "symbol" if _is_symbol(tokens, index) else "atom"


def _is_symbol(tokens: list[Token], index: int) -> bool:
    """Whether an unknown command stands where no operator could, and takes no argument in braces."""
    before, after = token_at(tokens, index - 1), token_at(tokens, index + 1)
    if before.kind in ("^", "_", "unknown") or after.kind == "unknown" or after.note == OPAQUE:
        return False  # `x^\\tr` is as likely a transpose as a power
    is_raised = after.kind == "^" and token_at(tokens, index + 2).kind == "number"
    if is_raised and token_at(tokens, index + 3).kind in STARTS_OPERAND:
        return False  # a function, as in `\sen^2 x`
    if before.kind in ENDS_OPERAND | {"text", "bar"}:
        if after.kind == "^" or (after.raw == "(" and after.span.start == tokens[index].span.end):
            return True
        return before.kind == "number" and after.kind not in STARTS_OPERAND | {"plus", "text", "bar", "_"}
    if before.kind in ("nothing", "row", "&", "quad") and after.kind in (
        "nothing",
        "row",
        "&",
        "quad",
        "plus",
    ):
        return before.kind == "nothing" and after.kind == "plus"
    return after.text == "(" or after.kind not in STARTS_OPERAND | {"text", "bar"}


def _with_ranges_listed(tokens: list[Token]) -> list[Token]:
    """`k = 1 ⋯ K` is `k = 1, …, K`, and no product."""
    for at in reversed([index for index, token in enumerate(tokens) if token.text == "dots"]):
        before, name, sign, first, dots, last = (token_at(tokens, at + step) for step in range(-4, 2))
        is_index = name.kind == "name" and name.text.islower() and before.kind not in JOINING | {"^", "_"}
        if is_index and sign.text == "=" and first.text.isdigit() and last.kind in STARTS_OPERAND:
            comma = replace(dots, kind="separator", text=",", raw="")
            tokens[at : at + 1] = comma, dots, replace(comma)
    return tokens
