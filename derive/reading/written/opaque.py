r"""Each part of a sum that has no meaning for us becomes one symbol, so that equal parts cancel.

Such a part may be a matrix, an operator or a delimiter. So it is only ever added, or scaled by a number:
nothing commutes with it, distributes over it or is simplified inside it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace

from derive.notation import syntax as s
from derive.reading.written.nodes import (
    bracket_of,
    core,
    descendants,
    factors_of,
    is_letter,
    is_operator,
    run_of,
    word_of,
)
from derive.source import Span

# These reach over the signs of a sum, so that its terms cannot be taken apart.
_REACHING = frozenset({"dots", "int", "sum", "prod", "lim", "max", "min", "argmax", "argmin"})
_ORDERS = ("O", "o", "Omega", "Theta")


class Parts:
    """The symbols of one link. Parts that are written alike get the same one."""

    def __init__(self) -> None:
        self.symbols: dict[object, str] = {}
        self.uses = 0

    @property
    def may_cancel(self) -> bool:
        return self.uses >= 2 * len(self.symbols) > 0

    def named(self, node: s.Node, is_read: Callable[[s.Node], bool]) -> s.Node:
        """The node, with a symbol in the place of each term that is not read."""
        if is_read(node) or _is_many_valued(node):
            return node
        match node:
            case s.Signed() if _can_be_taken_apart(node, is_read):
                return replace(node, terms=tuple(self.named(term, is_read) for term in node.terms))
            case s.Bracket(opener="(" | "[", inside=s.Signed() as inside) if node.closer in ")]":
                return replace(node, inside=self.named(inside, is_read))
            case s.Command(name="frac", arguments=(top, s.Number() as bottom)):
                return replace(node, arguments=(self.named(top, is_read), bottom))
            case s.Run(items=(first, *rest)) if _is_number(first) and not (
                is_operator(rest[0]) or _is_loose(node)
            ):
                return replace(node, items=(first, self.named(run_of(rest), is_read)))
        self.uses += 1
        name = self.symbols.setdefault(_spelling(node), f"part {len(self.symbols) + 1}")
        return s.Name(node.span, name, "upright")


def _can_be_taken_apart(node: s.Signed, is_read: Callable[[s.Node], bool]) -> bool:
    if any(map(_is_loose, node.terms)) or "dots" in map(word_of, node.terms):
        return False
    reaches = [not _REACHING.isdisjoint(map(word_of, factors_of(term))) for term in node.terms]
    if not any(reaches) or all(reaches[reaches.index(True) :]):
        return True
    # Whether a later term uses the operator's variable shows only if both are read.
    return all(map(is_read, node.terms[reaches.index(True) :]))


def _is_many_valued(node: s.Node) -> bool:
    """A set, or a class such as `O(n)`, does not cancel against itself."""
    return any(
        bracket_of(factor, "{") or is_letter(core(factor), *_ORDERS) for factor in factors_of(node)[:1]
    )


def _is_loose(term: s.Node) -> bool:
    r"""Whether a sign with no argument stands beside a factor. It may bind less tightly than `+`."""
    factors = factors_of(term)
    return len(factors) > 1 and any(
        isinstance(inner := core(factor), s.Opaque) and not inner.text.endswith(("}", ")", "]", "`"))
        for factor in factors
    )


def _is_number(node: s.Node) -> bool:
    parts = node.arguments if isinstance(node, s.Command) and node.name == "frac" else (node,)
    return all(isinstance(part, s.Number) for part in parts)


def _spelling(value: object) -> object:
    """A tree without its positions."""
    if isinstance(value, Span):
        return None
    if is_dataclass(value):
        return type(value), *[_spelling(getattr(value, field.name)) for field in fields(value)]
    return tuple(map(_spelling, value)) if isinstance(value, tuple) else value


def is_undefined_name(node: s.Node) -> bool:
    r"""Whether it is like `\vect{x}_i` or `\loss{w}(x)`, which a formula may define."""
    head, *rest = factors_of(node)
    while isinstance(head, s.Accented) or (
        isinstance(head, s.Scripted) and not isinstance(head.sup, s.Number)
    ):
        head = head.base
    if not isinstance(head, s.Opaque) or head.subject or len(rest) > 1:
        return False
    brackets = all(isinstance(part, s.Bracket) and bracket_of(part) for part in rest)
    calculates = set(head.text) & set("+-=^|") or any(
        isinstance(p, s.Signed) for r in rest for p in descendants(r)
    )
    return brackets and not calculates
