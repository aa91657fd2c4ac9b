"""Factors side by side: products, quotients, and how far each function and operator reaches."""

from __future__ import annotations

from collections.abc import Sequence

from derive.notation import syntax as s
from derive.notation.trees import core, with_core, word_of
from derive.reading.definitions import is_quantity, sole_variable
from derive.reading.scope import OPEN
from derive.reading.written import applications, brackets, builtins, ellipsis, operators
from derive.reading.written.interface import Reading
from derive.reading.written.leibniz import leibniz, with_d_apart, with_slashes_as_fractions
from derive.reading.written.nodes import Unread, bracket_of, is_letter, is_operator
from derive.reading.written.stems import GREEK, spelled, stem_of
from derive.source import Span
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import subterms

_PRODUCTS = {"·": "·", "×": "×", "*": "*", "@": "@", "⊙": "⊙", "∘": "⊙"}
_OPAQUE = {"∩": r"# \cap #", "∪": r"# \cup #", "∖": r"# \setminus #"}


def read_run(reader: Reading, items: Sequence[s.Node]) -> Term:
    if len(items) == 1 and isinstance(only := items[0], s.Number):
        return b.num(only.value, only.unit)
    if (
        len(items) == 1
        and isinstance(only, s.Name)
        and not only.splittable
        and only.font != "unknown"
        and not only.variant
        and (len(only.text) == 1 or only.text in GREEK)
    ):
        return b.sym(spelled(only.text, only.font))
    if any(isinstance(item, s.Word) and item.text == "dots" for item in items) and len(items) > 1:
        return ellipsis.read_product(reader, items)
    cursor = RunCursor(reader, items)
    term = cursor.product()
    if cursor.next:
        raise Unread(cursor.next.span, "this was not expected here")
    return term


class RunCursor:
    """A place in a run. Each method reads on from it."""

    def __init__(self, reader: Reading, items: Sequence[s.Node]) -> None:
        self.reader = reader
        items = _with_increments(reader, items)
        self.items = with_slashes_as_fractions(items) if len(items) > 2 else items
        self.at = 0

    @property
    def next(self) -> s.Node | None:
        return self.items[self.at] if self.at < len(self.items) else None

    def take(self) -> s.Node:
        if self.next is None:
            raise Unread(self.items[-1].span, "an operator with nothing to act on is not compared")
        self.at += 1
        return self.items[self.at - 1]

    def since(self, start: int) -> Span:
        return self.items[start].span.through(self.items[self.at - 1].span)

    def product(self) -> Term:
        start = self.at
        term = self.adjacent()
        while isinstance(operator := self.next, s.Operator):
            self.at += 1
            if operator.text == "/":
                term = self._quotient(term)
            else:
                term = _joined(self.reader, term, operator, self.adjacent())
            self.reader.found(term, self.since(start))
        return term

    def adjacent(self, *, stop_at_operators: bool = False) -> Term:
        """Factors with no sign between them; an argument also ends at the next function."""
        start = self.at
        factors = [self.factor()]
        while self.next and not is_operator(self.next):
            if stop_at_operators and (self.at_function() or self._at_differential()):
                break
            previous, following = self.items[self.at - 1], self.next
            if isinstance(previous, s.Number) and isinstance(following, s.Number):
                raise Unread(following.span, "two numbers stand side by side", "unreadable")
            factors.append(self.factor())
            if _is_mixed_number(previous, following):
                alone = len(factors) == 2 and (self.next is None or is_operator(self.next))
                if self.reader.choose("mixed-number", alone, confirms=True):
                    factors[-2:] = [b.add(*factors[-2:])]
        return self.reader.found(b.mul(*factors), self.since(start))

    def at_function(self) -> bool:
        return word_of(self.next) not in ("", "infinity") or bool(self.next and leibniz(self.next))

    def _at_differential(self) -> bool:
        """As the `dt` that ends `cos t dt`."""
        rest = with_d_apart(self.items[self.at : self.at + 3], every=True)
        is_last = len(rest) == 2 and is_letter(rest[0], "d") and bool(stem_of(core(rest[1])))
        return is_last and self.reader.choose("differential", True, confirms=True)

    def _quotient(self, top: Term) -> Term:
        """`a/bc` divides by both, but `1/2 x` and `a/b (c + d)` go on multiplying."""
        numbers = isinstance(self.items[self.at - 2], s.Number) and isinstance(self.next, s.Number)
        bottom = [self.factor()]
        while self.next and not is_operator(self.next) and not self.at_function():
            touching = self.items[self.at - 1].span.end == self.next.span.start
            bracketed = bracket_of(self.items[self.at - 1]) or bracket_of(self.next)
            either = touching or not self.reader.typed  # TeX does not show a space
            if not self.reader.choose(
                "slash-reach", not numbers and not bracketed and touching, confirms=either
            ):
                break
            bottom.append(self.factor())
        quotient = b.div(top, b.mul(*bottom), "/")
        return b.mul(quotient, self.adjacent()) if self.next and not is_operator(self.next) else quotient

    def factor(self) -> Term:
        start = self.at
        term = self._factor()
        while isinstance(bar := self.next, s.Scripted) and _is_bare_bar(bar):
            self.at += 1
            term = brackets.evaluated(self.reader, term, bar)
        return self.reader.found(term, self.since(start))

    def _factor(self) -> Term:
        node = self.take()
        if is_operator(node, "-", "+"):
            return b.neg(self.adjacent()) if is_operator(node, "-") else self.adjacent()
        if word := word_of(node):
            if word in operators.READERS:
                return operators.READERS[word](self, node)
            if word not in ("infinity", "hole", "dots", "empty", "bullet", "star", "plus", "minus"):
                return builtins.read_function(self, node)
        if (derivative := leibniz(node)) and not derivative.body:
            variables = [self.reader.term(variable) for variable in derivative.variables]
            return operators.differentiated(self, variables, derivative.glyph)
        if derivative and (slope := applications.derivative_at(self, derivative)):
            return slope
        parts = self.reader.split(node, applied=bool(bracket_of(self.next, "(")))
        if len(parts) > 1:
            self.items[self.at - 1 : self.at] = parts
            node = parts[0]
        return applications.read_application(self, node) or self.reader.atom(node)


def _with_increments(reader: Reading, items: Sequence[s.Node]) -> list[s.Node]:
    """`Δx` is one quantity, unless the text gives Δ a meaning of its own."""
    joined: list[s.Node] = []
    for item in items:
        letter = core(item)
        is_single = isinstance(letter, s.Accented) or (isinstance(letter, s.Name) and not letter.splittable)
        if joined and is_letter(joined[-1], "Delta") and is_single and stem_of(letter):
            is_number = is_quantity(reader.scope, b.sym(r"\Delta"))
            if reader.choose("increment", not is_number, confirms=is_number):
                # `Δx²` is the square of a change, or the change of a square.
                reader.guesses |= isinstance(item, s.Scripted) and isinstance(item.sup, s.Number)
                item = with_core(item, s.Accented(joined.pop().span.through(letter.span), "Delta", letter))
        joined.append(item)
    return joined


def _is_bare_bar(node: s.Scripted) -> bool:
    return isinstance(node.base, s.Bracket) and node.base.inside is None and brackets.is_evaluation(node)


def _is_mixed_number(whole: s.Node, part: s.Node) -> bool:
    match whole, part:
        case s.Number(unit=0), s.Command(name="frac", arguments=(s.Number() as top, s.Number() as bottom)):
            return top.value < bottom.value and not top.unit and not bottom.unit
    return False


def _joined(reader: Reading, left: Term, operator: s.Operator, right: Term) -> Term:
    maps = (side.name in (r"\pi", "h", *applications.USUAL_FUNCTIONS) for side in (left, right))
    if operator.text == "∘" and all(maps):
        raise Unread(operator.span, "a composition of functions is not compared", "unsupported")
    if spelling := _PRODUCTS.get(operator.text):
        earlier = left.args if left.op == "mul" and left.name == spelling else (left,)
        return b.mul(*earlier, right, spelling=spelling)
    if operator.text in _OPAQUE:
        return b.call(_OPAQUE[operator.text], left, right)
    if operator.text == "⊗":
        if reader.choose("outer-product", False):
            return b.mul(left, Term("transpose", (right,), r"\top"))
        return Term("kron", (left, right))
    if operator.text == "⊘":
        return b.div(left, right)
    raise Unread(operator.span, "this sign was not expected here", "unreadable")


def read_derivative(reader: Reading, fraction: s.Command) -> Term | None:
    derivative = leibniz(fraction)
    if not (derivative and derivative.body):
        return None
    term = reader.terms(list(derivative.body))
    for variable in reversed(derivative.variables):
        term = Term("diff", (term, reader.term(variable)), derivative.glyph)
    return term


def primed(reader: Reading, term: Term, span: Span) -> Term:
    """A prime on a bracket: its derivative by its one variable, or else its transpose."""
    if term.op == "call" and [part.op for part in term.args] == ["sym"]:  # f(2x)' is not f'(2x)
        return Term("prime", (term,))
    variable = sole_variable(reader.scope, term)
    array = _looks_like_array(reader, term)
    reader.guesses |= variable is None and not array  # `(uv)'` may be a derivative by what is not named
    linear = not any(part.op not in ("sym", "add", "neg", "mul") for part in subterms(term))
    if reader.choose("prime", variable is not None and not array, confirms=array or linear):
        return Term("diff", (term, variable or OPEN), "d")
    return b.transpose(term, "'")


def _looks_like_array(reader: Reading, term: Term) -> bool:
    if term.op in ("add", "neg", "mul", "transpose", "sum") or (
        term.op == "pow" and term.args[1].op == "neg"
    ):
        return any(_looks_like_array(reader, arg) for arg in term.args[: 1 if term.op == "sum" else None])
    declared = any(found.sizes for found in reader.scope.declarations.get(term.name, ())[:1])
    return term.op == "matrix" or (
        term.op == "sym" and (declared or term.name.is_capital or term.name.is_bold)
    )
