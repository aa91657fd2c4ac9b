"""Walks trees, and builds nodes so that untidy spellings give the same tree as tidy ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from derive.notation import syntax as s
from derive.notation.vocabulary import UPRIGHT_BY_CUSTOM
from derive.source import Span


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


def nodes_of(chains: Sequence[s.Chain]) -> list[s.Node]:
    return [node for chain in chains for side in chain.members if side for node in descendants(side)]


def sides_at(sign: str, chains: Sequence[s.Chain]) -> list[tuple[s.Node, s.Node]]:
    """The two ends of each chain whose first sign is this."""
    ends = ((c.members[0], c.members[-1]) for c in chains if c.signs and c.signs[0].text == sign)
    return [(left, right) for left, right in ends if left and right]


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


def factors_of(node: s.Node) -> tuple[s.Node, ...]:
    return node.items if isinstance(node, s.Run) else (node,)


def listed(node: s.Node | None) -> tuple[s.Node, ...]:
    """The items of a list with commas; any other node is a list of one."""
    if isinstance(node, s.Separated) and set(node.separators) == {","}:
        return node.items
    return (node,) if node else ()


def is_index(node: s.Node) -> bool:
    return isinstance(node, s.Command) and node.name == "index"


def rebuilt(node: s.Node, rule: Callable[[s.Node], s.Node]) -> s.Node:
    """With the rule applied to every node, the innermost first."""

    def within(part: Any) -> Any:
        if type(part) is tuple:
            return tuple(map(within, part))
        return rebuilt(part, rule) if isinstance(part, s.Node) else part

    parts = {field.name: within(getattr(node, field.name)) for field in fields(node) if children(node)}
    return rule(replace(node, **parts))


def run_of(items: Sequence[s.Node]) -> s.Node:
    return items[0] if len(items) == 1 else s.Run(items[0].span.through(items[-1].span), tuple(items))


def with_script(span: Span, base: s.Node, kind: str, script: s.Node) -> s.Node:
    """A second script of the same kind wraps the first, and so does a subscript on `{X^T}`."""
    if kind == "^":
        if isinstance(base, s.Scripted) and base.sup is None:
            return s.Scripted(span, base.base, base.sub, script, base.primes)
        return s.Scripted(span, base, None, script)
    if isinstance(base, s.Scripted) and base.sub is None:
        return s.Scripted(span, base.base, script, base.sup, base.primes)
    return s.Scripted(span, base, script)


def with_primes(span: Span, base: s.Node, count: int) -> s.Node:
    if isinstance(base, s.Scripted) and base.sup is None:
        return s.Scripted(span, base.base, base.sub, None, base.primes + count)
    return s.Scripted(span, base, primes=count)


def with_accent(span: Span, accent: str, base: s.Node) -> s.Node:
    r"""The accent goes on the letter, but `\overline{x^2}` is not the square of a mean."""
    if isinstance(base, s.Scripted) and isinstance(base.base, s.Name | s.Accented):
        is_label = base.sup is None or isinstance(base.sup, s.Bracket)
        if is_label or accent != "bar":
            return replace(base, span=span, base=s.Accented(span, accent, base.base))
    return s.Accented(span, accent, base)


def with_font(span: Span, font: str, node: s.Node, variant: str) -> s.Node:
    if isinstance(node, s.Number) and font != "upright" and not node.unit and node.value in (0, 1):
        return s.Name(span, str(node.value), font)
    return replace(_restyled(node, font, variant), span=span)


def _restyled(node: s.Node, font: str, variant: str) -> s.Node:
    match node:
        case s.Name():
            kept = node.font if font == "upright" and node.font else font
            is_custom = font == "upright" and (
                node.font or len(node.text) > 1 or node.text in UPRIGHT_BY_CUSTOM
            )
            own = node.variant or ("" if is_custom else variant)
            return s.Name(node.span, node.text, kept, node.splittable and font == "bold", own)
        case s.Scripted() | s.Accented():
            return replace(node, base=_restyled(node.base, font, variant))
        case s.Run() | s.Separated():
            return replace(node, items=tuple([_restyled(item, font, variant) for item in node.items]))
        case s.Signed():
            return replace(node, terms=tuple([_restyled(term, font, variant) for term in node.terms]))
        case s.Bracket() if node.inside is not None:
            return replace(node, inside=_restyled(node.inside, font, variant))
    return node


def derivative(span: Span, partial: bool, order: s.Node | None, arguments: list[s.Node]) -> s.Node:
    r"""The fraction that `\dv` or `\pdv` stands for."""
    mark: s.Node = s.Word(span, "partial") if partial else s.Name(span, "d", "upright")
    function, variables = (arguments[:1], arguments[1:]) if len(arguments) > 1 else ([], arguments)
    if isinstance(variables[-1], s.Separated):
        variables = [*variables[:-1], *variables[-1].items]
    if isinstance(order, s.Related):  # `order=2`
        order = order.members[-1]
    if order is not None:
        variables = [with_script(variable.span, variable, "^", order) for variable in variables]
    elif len(variables) > 1:
        order = s.Number(span, Fraction(len(variables)), Fraction(0))
    above = [mark if order is None else s.Scripted(span, mark, None, order), *function]
    below = [part for variable in variables for part in (mark, variable)]
    return s.Command(span, "frac", (run_of(above), run_of(below)))
