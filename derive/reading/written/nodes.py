"""Small questions about syntax nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from derive.notation import syntax as s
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


def children(node: s.Node) -> Sequence[s.Node]:
    match node:
        case s.Run() | s.Separated():
            return node.items
        case s.Signed():
            return node.terms
        case s.Scripted():
            return [part for part in (node.base, node.sub, node.sup) if part]
        case s.Accented() | s.Postfix():
            return (node.base,)
        case s.Bracket():
            return (node.inside,) if node.inside else ()
        case s.Command():
            return node.arguments
        case s.Related():
            return node.members
        case s.Matrix():
            return [cell for row in node.rows for cell in row]
        case s.Cases():
            return [part for branch in node.branches for part in branch if part]
    return ()


def descendants(node: s.Node) -> Iterator[s.Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(children(node)))


def core(node: s.Node) -> s.Node:
    """The node under its scripts and postfix signs."""
    while isinstance(node, s.Scripted | s.Postfix):
        node = node.base
    return node


def with_core(node: s.Node, new: s.Node) -> s.Node:
    if isinstance(node, s.Scripted | s.Postfix):
        return replace(node, base=with_core(node.base, new), span=Span(new.span.start, node.span.end))
    return new


def word_of(node: s.Node | None) -> str:
    """The fixed word that a node is, under any scripts."""
    inner = core(node) if node else None
    return inner.text if isinstance(inner, s.Word) else ""


def is_letter(node: s.Node | None, *letters: str) -> bool:
    return isinstance(node, s.Name) and node.text in letters


def is_operator(node: s.Node | None, *signs: str) -> bool:
    return isinstance(node, s.Operator) and (not signs or node.text in signs)


def bracket_of(node: s.Node | None, openers: str = "([{") -> s.Bracket | None:
    """The bracket that a node is, under any scripts."""
    inner = core(node) if node else None
    return inner if isinstance(inner, s.Bracket) and inner.opener and inner.opener in openers else None


def factors_of(node: s.Node) -> tuple[s.Node, ...]:
    return node.items if isinstance(node, s.Run) else (node,)


def run_of(items: Sequence[s.Node]) -> s.Node:
    return items[0] if len(items) == 1 else s.Run(items[0].span.through(items[-1].span), tuple(items))


def listed(node: s.Node | None) -> tuple[s.Node, ...]:
    """The items of a list with commas; any other node is a list of one."""
    if isinstance(node, s.Separated) and set(node.separators) == {","}:
        return node.items
    return (node,) if node else ()


def letters_of(name: s.Name) -> list[s.Name]:
    start, end = name.span
    in_place = end - start == len(name.text)
    return [
        s.Name(Span(start + i, start + i + 1) if in_place else name.span, letter, name.font)
        for i, letter in enumerate(name.text)
    ]


def has_unit_factor(node: s.Node) -> bool:
    return any(isinstance(part, s.Name) and part.font == "unit" for part in descendants(node))
