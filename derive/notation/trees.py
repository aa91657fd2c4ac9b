"""Builds nodes so that untidy spellings give the same tree as tidy ones."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive.notation.syntax import (
    Accented,
    Bracket,
    Command,
    Name,
    Node,
    Number,
    Related,
    Run,
    Scripted,
    Separated,
    Signed,
    Word,
)
from derive.notation.vocabulary import UPRIGHT_BY_CUSTOM
from derive.source import Span


def run_of(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else Run(items[0].span.through(items[-1].span), tuple(items))


def with_script(span: Span, base: Node, kind: str, script: Node) -> Node:
    """A second script of the same kind wraps the first, and so does a subscript on `{X^T}`."""
    if kind == "^":
        if isinstance(base, Scripted) and base.sup is None:
            return Scripted(span, base.base, base.sub, script, base.primes)
        return Scripted(span, base, None, script)
    if isinstance(base, Scripted) and base.sub is None:
        return Scripted(span, base.base, script, base.sup, base.primes)
    return Scripted(span, base, script)


def with_primes(span: Span, base: Node, count: int) -> Node:
    if isinstance(base, Scripted) and base.sup is None:
        return Scripted(span, base.base, base.sub, None, base.primes + count)
    return Scripted(span, base, primes=count)


def with_accent(span: Span, accent: str, base: Node) -> Node:
    r"""The accent goes on the letter, but `\overline{x^2}` is not the square of a mean."""
    if isinstance(base, Scripted) and isinstance(base.base, Name | Accented):
        is_label = base.sup is None or isinstance(base.sup, Bracket)
        if is_label or accent != "bar":
            return replace(base, span=span, base=Accented(span, accent, base.base))
    return Accented(span, accent, base)


def with_font(span: Span, font: str, node: Node, variant: str) -> Node:
    if isinstance(node, Number) and font != "upright" and not node.unit and node.value in (0, 1):
        return Name(span, str(node.value), font)
    return replace(_restyled(node, font, variant), span=span)


def _restyled(node: Node, font: str, variant: str) -> Node:
    match node:
        case Name():
            kept = node.font if font == "upright" and node.font else font
            is_custom = font == "upright" and (
                node.font or len(node.text) > 1 or node.text in UPRIGHT_BY_CUSTOM
            )
            own = node.variant or ("" if is_custom else variant)
            return Name(node.span, node.text, kept, node.splittable and font == "bold", own)
        case Scripted() | Accented():
            return replace(node, base=_restyled(node.base, font, variant))
        case Run() | Separated():
            return replace(node, items=tuple([_restyled(item, font, variant) for item in node.items]))
        case Signed():
            return replace(node, terms=tuple([_restyled(term, font, variant) for term in node.terms]))
        case Bracket() if node.inside is not None:
            return replace(node, inside=_restyled(node.inside, font, variant))
    return node


def derivative(span: Span, partial: bool, order: Node | None, arguments: list[Node]) -> Node:
    r"""The fraction that `\dv` or `\pdv` stands for."""
    mark: Node = Word(span, "partial") if partial else Name(span, "d", "upright")
    function, variables = (arguments[:1], arguments[1:]) if len(arguments) > 1 else ([], arguments)
    if isinstance(variables[-1], Separated):
        variables = [*variables[:-1], *variables[-1].items]
    if isinstance(order, Related):  # `order=2`
        order = order.members[-1]
    if order is not None:
        variables = [with_script(variable.span, variable, "^", order) for variable in variables]
    elif len(variables) > 1:
        order = Number(span, Fraction(len(variables)), Fraction(0))
    above = [mark if order is None else Scripted(span, mark, None, order), *function]
    below = [part for variable in variables for part in (mark, variable)]
    return Command(span, "frac", (run_of(above), run_of(below)))
