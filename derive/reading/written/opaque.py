r"""Each part of a formula that has no meaning for us becomes an unspecified function of what it holds.

Such a part may be a matrix, an operator or a delimiter. So it takes in all that it may reach, and
`derive.reading.atoms` sees to it that nothing commutes with it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction

from derive.documents.load import read_text
from derive.notation import syntax as s
from derive.notation.stream import parse_document
from derive.notation.trees import children, core, descendants, factors_of, listed, run_of, word_of
from derive.reading.written.leibniz import leibniz
from derive.reading.written.nodes import bracket_of, is_letter, is_operator
from derive.source import Span
from derive.terms.names import letters_in
from derive.terms.term import Term

_OPTIMA = frozenset({"max", "min", "argmax", "argmin"})
# These reach over the signs of a sum, so that its terms cannot be taken apart.
_REACHING = _OPTIMA | {"dots", "int", "sum", "prod", "lim"}
_LIMITS = (r"\limsup", r"\liminf")
_ORDERS = ("O", "o", "Omega", "Theta")
_PART = "part "  # no author's name holds a number after a space
_SET = " set"
_ARGUMENT = re.compile(r"\{((?:[^{}]|\{[^{}]*\})*)\}")
# Naming asks of each level whether it reads, which takes time in proportion to size times depth.
MAX_NODES = 2_000


def is_part(term: Term) -> bool:
    return term.op == "call" and term.name.letter.startswith(_PART)


def is_set(term: Term) -> bool:
    """A part that does not cancel against itself."""
    return is_part(term) and term.name.letter.endswith(_SET)


class Parts:
    """The functions of one link. Parts that are written alike, but for their values, get the same one."""

    def __init__(self, is_read: Callable[[s.Node], bool]) -> None:
        self.is_read = is_read
        self.names: dict[object, str] = {}

    def named(self, node: s.Node) -> s.Node:
        """The node, with a function in the place of each part that is not read."""
        if self.is_read(node):
            return node
        return next(filter(self.is_read, self._named_inside(node)), None) or self._part(node)

    def _named_inside(self, node: s.Node) -> Iterator[s.Node]:
        match node:
            case s.Signed() if _can_be_taken_apart(node, self.is_read):
                yield replace(node, terms=tuple(map(self.named, node.terms)))
            case s.Bracket(inside=inside) if inside and not isinstance(inside, s.Separated | s.Related):
                if node.opener != "{" or not any(word_of(part) == "dots" for part in descendants(node)):
                    yield replace(node, inside=self.named(inside))
            case s.Command() if not leibniz(node):
                yield replace(node, arguments=tuple(map(self.named, node.arguments)))
            case s.Scripted(base=s.Bracket() | s.Matrix()):
                yield replace(node, base=self.named(node.base))
            case s.Run() if not _is_loose(node):
                yield run_of(self._factors(node.items))

    def _factors(self, items: tuple[s.Node, ...]) -> list[s.Node]:
        """A bracket takes the name before it, and an operator all that follows it."""
        done: list[s.Node] = []
        for place, item in enumerate(items):
            inner, rest = core(item), run_of(items[place:])
            if _is_undefined(inner) or word_of(item) == "dots":
                scaled = place == 1 and _is_number(items[0]) and not word_of(item)
                return [items[0], self._part(rest)] if scaled else [self._part(run_of(items))]
            if word_of(item) in _OPTIMA and not self.is_read(run_of([item, _one(item)])):
                done.append(_unconstrained(item))
            elif _is_limit(inner) or (word_of(item) == "int" and not self.is_read(rest)):
                return [*done, self._part(rest)]
            elif word_of(item) or is_operator(item) or leibniz(item) or self.is_read(item):
                done.append(item)
            elif found := next(filter(self.is_read, self._named_inside(item)), None):
                done.append(found)
            else:
                applied = done and not isinstance(inner, s.Matrix) and _may_be_applied(done[-1])
                done.append(self._part(run_of([done.pop(), item]) if applied else item))
        return done

    def _part(self, node: s.Node) -> s.Node:
        """Its arguments are the values that it holds, and then its other letters."""
        if _is_many_valued(node):
            return node
        values: list[s.Node] = []
        template = self._template(node, values)
        name = self.names.setdefault(template, f"{_PART}{len(self.names) + 1}")
        name += _SET if bracket_of(factors_of(node)[0], "{") else ""
        values += [s.Name(node.span, letter.lstrip("\\")) for letter in sorted(set(_letters(node, values)))]
        listing = s.Separated(node.span, (*values, _one(node), _one(node)), (",",) * (len(values) + 1))
        call = s.Name(node.span, name, "upright"), s.Bracket(node.span, "(", listing, ")")
        return s.Bracket(node.span, "(", s.Run(node.span, call), ")")

    def _template(self, node: s.Node, values: list[s.Node]) -> object:
        """Its spelling, with a blank for each value. These are added to the list."""

        def blanked(part: s.Node | None) -> object:
            if part is None or isinstance(part, s.Separated | s.Related) or not self.is_read(part):
                return part and self._template(part, values)
            values.append(part)
            return "#"

        match node:
            case s.Run(items=(first, *rest)) if _is_limit(core(first)) and not any(
                map(is_operator, rest[:1])
            ):
                return spelling(first), blanked(run_of(rest))
            case s.Run():
                return tuple(self._template(item, values) for item in node.items)
            case s.Signed():
                return node.signs, *[self._template(term, values) for term in node.terms]
            case s.Scripted():
                return self._template(node.base, values), spelling((node.sub, node.sup, node.primes))
            case s.Bracket():
                return node.opener, blanked(node.inside), node.closer
            case s.Separated():
                return node.separators, *map(blanked, node.items)
            case s.Related():
                return node.signs, *map(blanked, node.members)
            case s.Matrix():
                return s.Matrix, *[tuple(map(blanked, row)) for row in node.rows]
            case s.Command() if not leibniz(node):
                return (node.name,), *map(blanked, node.arguments)
            case s.Opaque(subject=""):
                pieces = enumerate(_ARGUMENT.split(node.text))
                return s.Opaque, *[
                    blanked(f) if n % 2 and (f := _calculation(p)) else (p,) for n, p in pieces
                ]
        return spelling(node)


def _calculation(text: str) -> s.Node | None:
    """The argument of an undefined command, if it is surely a value and no name or label."""
    if not re.search(r"[\w)}] *[-+] *[\w(\\]", text) or "$" in text:
        return None
    match parse_document(read_text(f"${text}$")):
        case [s.Chain(members=(node,)), *_]:
            return node
    return None


def _letters(node: s.Node, values: list[s.Node]) -> Iterator[str]:
    """Those that stand outside the values."""
    if any(node is factor for value in values for factor in (value, *factors_of(value))):
        return
    if isinstance(node, s.Opaque):
        yield from letters_in(node.text)
    elif isinstance(node, s.Name):
        yield from node.text if node.splittable else [node.text]
    for child in children(node):
        yield from _letters(child, values)


def _one(place: s.Node) -> s.Node:
    return s.Number(place.span, Fraction(1), Fraction(0))


def _is_undefined(node: s.Node) -> bool:
    return isinstance(node, s.Opaque) and not node.subject


def _is_limit(node: s.Node) -> bool:
    return isinstance(node, s.Opaque) and node.text in _LIMITS


def _may_be_applied(node: s.Node) -> bool:
    return isinstance(core(node), s.Name | s.Accented | s.Word)


def _unconstrained(optimum: s.Node) -> s.Node:
    """`max` over its variables alone. `ranges_agree` tells whether two sides agree on the rest."""
    if not isinstance(optimum, s.Scripted):
        return optimum
    below = [
        item.members[len(item.members) == 3] if isinstance(item, s.Related) else item
        for item in listed(optimum.sub)
    ]
    return replace(optimum, sub=below[0], sup=None) if len(below) == 1 else optimum


def ranges_agree(*nodes: s.Node) -> bool:
    """Whether every `max`, `argmin` and their like gives a variable the same range."""
    ranges: dict[object, object] = {}
    for part in (part for node in nodes for part in descendants(node)):
        if isinstance(part, s.Scripted) and part.sub and word_of(part) in _OPTIMA:
            plain = _unconstrained(part)
            names = descendants(plain.sub if isinstance(plain, s.Scripted) and plain.sub else part.sub)
            variable = next((spelling(name) for name in names if isinstance(name, s.Name)), None)
            written = spelling((part.sub, part.sup))
            if ranges.setdefault(variable, written) != written:
                return False
    return True


def _can_be_taken_apart(node: s.Signed, is_read: Callable[[s.Node], bool]) -> bool:
    if any(map(_is_loose, node.terms)) or "dots" in map(word_of, node.terms):
        return False
    reaches = [any(word_of(f) in _REACHING or _is_limit(core(f)) for f in factors_of(t)) for t in node.terms]
    if not any(reaches) or all(reaches[reaches.index(True) :]):
        return True
    # Whether a later term uses the operator's variable shows only if both are read.
    return all(map(is_read, node.terms[reaches.index(True) :]))


def _is_many_valued(node: s.Node) -> bool:
    """A class such as `O(n)` does not cancel against itself."""
    return is_letter(core(factors_of(node)[0]), *_ORDERS)


def _is_loose(term: s.Node) -> bool:
    r"""Whether a sign with no argument stands beside a factor. It may bind less tightly than `+`."""
    factors = factors_of(term)
    return len(factors) > 1 and any(
        isinstance(inner := core(factor), s.Opaque)
        and not inner.text.endswith(("}", ")", "]", "`", *_LIMITS))
        for factor in factors
    )


def _is_number(node: s.Node) -> bool:
    parts = node.arguments if isinstance(node, s.Command) and node.name == "frac" else (node,)
    return all(isinstance(part, s.Number) for part in parts)


def spelling(value: object) -> object:
    """A tree without its positions."""
    if isinstance(value, Span):
        return None
    if is_dataclass(value):
        return type(value), *[spelling(getattr(value, field.name)) for field in fields(value)]
    return tuple(map(spelling, value)) if isinstance(value, tuple) else value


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
