"""Recognising `dy/dx`, `∂²f/∂x∂y` and the `dx` of an integral in a syntax tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.notation import syntax as s
from derive.notation.trees import core, factors_of, run_of, with_core, word_of
from derive.reading.written.nodes import bracket_of, is_letter, is_operator
from derive.source import Span

MAX_ORDER = 12  # a higher derivative is written with a symbolic order, which is not read


@dataclass(frozen=True)
class Leibniz:
    glyph: str
    body: tuple[s.Node, ...]  # empty for an operator, as in d/dx
    variables: tuple[s.Node, ...]  # one for each order


def is_glyph(node: s.Node) -> bool:
    if isinstance(node, s.Scripted):
        return not node.sub and is_glyph(node.base)
    return word_of(node) == "partial" or (
        isinstance(node, s.Name) and node.text == "d" and node.font != "bold"
    )


def with_d_apart(items: Sequence[s.Node], *, every: bool = False) -> list[s.Node]:
    """Part a leading `d` from the letters that touch it; with `every`, any `d` before a last letter too."""
    result: list[s.Node] = []
    for item in items:
        name = core(item)
        cut = -1
        if isinstance(name, s.Name) and name.splittable:
            cut = len(name.text) - 2 if every and name.text[-2] == "d" else -(name.text[0] != "d")
        if cut < 0 or not isinstance(name, s.Name):
            result.append(item)
            continue
        if cut:
            result += with_d_apart([_piece(name, 0, cut)], every=True)
        result += [_piece(name, cut, cut + 1), with_core(item, _piece(name, cut + 1, len(name.text)))]
    return result


def _piece(name: s.Name, start: int, end: int) -> s.Name:
    text = name.text[start:end]
    in_place = name.span.end - name.span.start == len(name.text)
    span = Span(name.span.start + start, name.span.start + end) if in_place else name.span
    return s.Name(span, text, splittable=len(text) > 1 and text not in _GREEK_WORDS)


_GREEK_WORDS = frozenset(
    {"alpha", "beta", "gamma", "theta", "lambda", "mu", "sigma", "phi", "tau", "rho", "eta"}
)


def leibniz(fraction: s.Node) -> Leibniz | None:
    if not (isinstance(fraction, s.Command) and fraction.name == "frac"):
        return None
    top, bottom = fraction.arguments
    glyph, *body = with_d_apart(factors_of(top)[:1]) + list(factors_of(top)[1:])
    if not is_glyph(glyph) or (body and is_operator(body[0])):
        return None
    partial = word_of(glyph) == "partial"
    order = _order(glyph)
    groups: list[list[s.Node]] = []
    for item in factors_of(bottom) if partial else with_d_apart(factors_of(bottom), every=order > 1):
        if is_glyph(item) and (word_of(item) == "partial" or not partial) and (not groups or groups[-1][1:]):
            groups.append([item])
        elif groups and not is_operator(item):
            groups[-1].append(item)
        else:
            return None
    if not order or not all(group[1:] for group in groups):
        return None
    variables = _repeated(groups, order)
    return Leibniz(r"\partial" if partial else "d", tuple(body), variables) if variables else None


def _order(node: s.Node) -> int:
    if not (isinstance(node, s.Scripted) and node.sup):
        return 1
    whole = isinstance(node.sup, s.Number) and node.sup.value.denominator == 1
    return (
        int(node.sup.value) if isinstance(node.sup, s.Number) and whole and node.sup.value <= MAX_ORDER else 0
    )


def _repeated(groups: list[list[s.Node]], order: int) -> tuple[s.Node, ...]:
    """In a first derivative `∂σ²` is by the square; in a second it is twice by σ."""
    variables: list[s.Node] = []
    for glyph, *items in groups:
        variable = run_of(items)
        times = _order(glyph)
        if order > len(groups) and times == 1 and isinstance(variable, s.Scripted) and _order(variable) > 1:
            times = _order(variable)
            variable = replace(variable, sup=None) if variable.sub or variable.primes else variable.base
        variables += [variable] * times
    return tuple(variables) if len(variables) == order else ()


def with_slashes_as_fractions(items: Sequence[s.Node]) -> list[s.Node]:
    """Make one fraction of each `dy/dx`, so that it binds tighter than its neighbours."""
    result = list(items)
    position = 0
    while position < len(result):
        found = _slash_derivative(result, position) if is_operator(result[position], "/") else None
        if found:
            start, end, fraction = found
            result[start:end] = [fraction]
            position = start
        position += 1
    return result


def _slash_derivative(items: list[s.Node], slash: int) -> tuple[int, int, s.Node] | None:
    starts = [i for i in range(max(slash - 4, 0), slash) if is_glyph(with_d_apart([items[i]])[0])]
    if not starts or any(map(is_operator, items[starts[-1] : slash])):
        return None
    top = items[starts[-1] : slash]
    end = slash + 1
    while end < min(len(items), slash + 8):
        end += 1
        span = top[0].span.through(items[end - 1].span)
        fraction = s.Command(span, "frac", (run_of(top), run_of(items[slash + 1 : end])))
        if leibniz(fraction):
            if is_letter(top[-1], "d") and bracket_of(items[end - 1]):
                return None
            return starts[-1], end, fraction
    return None
