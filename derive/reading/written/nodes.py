"""Small questions about syntax nodes."""

from __future__ import annotations

from itertools import takewhile

from derive.notation import syntax as s
from derive.notation.trees import core, descendants
from derive.source import Span


class Unread(Exception):
    """A construct that parses, but to which we can give no meaning."""

    def __init__(self, span: Span, message: str, code: str = "unsupported") -> None:
        super().__init__(message)
        self.span, self.message, self.code = span, message, code


def not_compared(node: s.Opaque) -> Unread:
    if node.subject:
        return Unread(node.span, f"{node.subject} is not compared")
    return Unread(node.span, undefined_in(node), "unknown-command")


def undefined_in(*nodes: s.Node) -> str:
    """Names the first command that nothing defines, if there is one."""
    for part in (part for node in nodes for part in descendants(node)):
        if (isinstance(part, s.Opaque) and not part.subject) or (
            isinstance(part, s.Name) and part.font == "unknown"
        ):
            name = "".join(takewhile(str.isalpha, part.text.lstrip("\\")))
            return f"unknown command `\\{name}`; define it as a macro"
    return ""


def is_letter(node: s.Node | None, *letters: str) -> bool:
    return isinstance(node, s.Name) and node.text in letters


def is_operator(node: s.Node | None, *signs: str) -> bool:
    return isinstance(node, s.Operator) and (not signs or node.text in signs)


def bracket_of(node: s.Node | None, openers: str = "([{") -> s.Bracket | None:
    """The bracket that a node is, under any scripts."""
    inner = core(node) if node else None
    return inner if isinstance(inner, s.Bracket) and inner.opener and inner.opener in openers else None


def letters_of(name: s.Name) -> list[s.Name]:
    start, end = name.span
    in_place = end - start == len(name.text)
    return [
        s.Name(Span(start + i, start + i + 1) if in_place else name.span, letter, name.font)
        for i, letter in enumerate(name.text)
    ]


def has_unit_factor(node: s.Node) -> bool:
    return any(isinstance(part, s.Name) and part.font == "unit" for part in descendants(node))
