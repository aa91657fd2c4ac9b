"""Functions with fixed names, and what they take as their argument."""

from __future__ import annotations

from collections.abc import Callable

from derive.notation import syntax as s
from derive.notation.trees import core, listed, word_of
from derive.reading.scope import OPEN
from derive.reading.written.applications import slots
from derive.reading.written.ellipsis import read_extreme
from derive.reading.written.interface import Cursor, Reading
from derive.reading.written.leibniz import leibniz
from derive.reading.written.nodes import Unread, bracket_of, is_operator
from derive.reading.written.symbols import is_transpose, subscript
from derive.terms import build as b
from derive.terms.functions import FUNCTIONS
from derive.terms.names import PLACE, Name
from derive.terms.term import Term
from derive.terms.walk import free_names

_SHORTHAND = ("diag", "softmax", "total", "mean")
# Each takes the arguments, and is keyed by the word and their count.
_BUILDERS: dict[tuple[str, int], Callable[..., Term]] = {
    ("log", 1): lambda x: b.log(x, OPEN, implied=True),
    ("log", 2): b.log,
    ("lg", 1): lambda x: b.log(x, b.num(10)),
    ("binomial", 2): lambda n, k: b.apply("binomial", n, k),
    ("trace", 1): b.trace,
    ("det", 1): b.det,
    ("inv", 1): lambda a: b.power(a, b.neg(b.ONE)),
    ("transpose", 1): b.transpose,
    ("norm", 1): lambda x: Term("norm", (x, b.TWO)),
    ("norm", 2): lambda x, order: Term("norm", (x, order), "2" * (order is b.TWO)),
    ("dot", 2): lambda x, y: b.mul(x, y, spelling="@"),
    ("outer", 2): lambda x, y: b.mul(x, b.transpose(y)),
    ("eye", 1): b.identity,
    ("ones", 1): lambda n: b.sym("1_{#}", n),
    ("zeros", 1): lambda n: b.sym(r"\mathbf{0}"),
    ("not", 1): lambda event: b.call(r"\neg #", event),
    **{(op, 1): lambda x, op=op: Term(op, (x,)) for op in _SHORTHAND},
}
_TRIGONOMETRIC = ("sin", "cos", "tan", "cot")
_ANGLES = ("asin", "acos", "atan", "acot")
MAX_RADIANS = 7  # a larger plain number may be an angle in degrees
_REDEFINABLE = frozenset({"sigmoid", "softplus", "relu", "logit", "sign", "erf"})
_LOGARITHMS = ("log", "ln", "lg")


def read_function(cursor: Cursor, node: s.Node) -> Term:
    reader, word = cursor.reader, word_of(node)
    scripts = node if isinstance(node, s.Scripted) else s.Scripted(node.span, node)
    exponent = scripts.sup
    if _is_minus_one(exponent) and f"a{word}" in FUNCTIONS:
        word, exponent = f"a{word}", None
    elif _is_minus_one(exponent):
        word, exponent = "logit" if word == "sigmoid" else f"{word}^{{-1}}", None
    if word in ("max", "min") and node is not scripts and (whole := read_extreme(reader, word, cursor.next)):
        cursor.take()
        return whole
    arguments, outer = _arguments(cursor, word)
    if word in _TRIGONOMETRIC and arguments[0].number > MAX_RADIANS and reader.choose("degrees", False):
        arguments = [b.mul(arguments[0], b.div(b.PI, b.num(180)))]
    if scripts.sub and word == "log" and len(arguments) == 1:
        term = b.log(arguments[0], reader.term(scripts.sub))
    elif word == "lg" and len(arguments) == 1 and not scripts.sub and reader.choose("base-two", False):
        term = b.log(arguments[0], b.TWO)
    else:
        term = _as_defined(reader, word, arguments) or built(word, arguments)
        if scripts.sub:
            term = _subscripted(cursor, term, scripts.sub)
    if word in _ANGLES and not free_names(term) and reader.choose("degrees", False):
        term = b.mul(term, b.div(b.num(180), b.PI))
    for _ in range(scripts.primes):
        term = Term("prime", (term,))
    term = reader.raised(term, exponent) if exponent else term
    return reader.wrapped(term, outer) if outer else term


def own_version(term: Term) -> Term | None:
    """The call that stands for `sigmoid(x)` and its like, where an author defines one afresh."""
    return _call(term.op, list(term.args)) if term.op in _REDEFINABLE else None


def _call(word: str, arguments: list[Term]) -> Term:
    return b.call(Name.of(word, "mathrm", brackets=f"({','.join(PLACE * len(arguments))})"), *arguments)


def _as_defined(reader: Reading, word: str, arguments: list[Term]) -> Term | None:
    call = _call(word, arguments)
    return call if word in _REDEFINABLE and call.name in reader.scope.definitions else None


def built(word: str, arguments: list[Term]) -> Term:
    if builder := _BUILDERS.get((word, len(arguments))):
        return builder(*arguments)
    if word in FUNCTIONS and len(arguments) == 1:
        return b.apply(word, *arguments)
    if word in ("max", "min") and len(arguments) > 1:
        return b.apply(word, *arguments)
    if word in _SHORTHAND:
        return Term(word, (b.matrix([[argument] for argument in arguments]),))
    return _call(word, arguments)


def _subscripted(cursor: Cursor, term: Term, script: s.Node) -> Term:
    items, indices = subscript(cursor.reader, script)
    if term.op == "softmax" and items == (PLACE,):
        return Term("entry", (term, *indices))
    if term.op == "call":
        return b.call(term.name.but(subscript=items), *indices, *term.args)
    raise Unread(script.span, "a subscript on this function is not understood")


def _is_minus_one(node: s.Node | None) -> bool:
    only = node.terms[0] if isinstance(node, s.Signed) and node.signs == ("-",) else None
    return isinstance(only, s.Number) and only.value == 1


def _arguments(cursor: Cursor, word: str) -> tuple[list[Term], s.Node | None]:
    """The arguments, and the node whose scripts act on the result."""
    reader, node = cursor.reader, cursor.next
    bracket = bracket_of(node)
    if node is None or bracket is None or bracket.inside is None:
        return [_bare_argument(cursor, word)], None
    if _bracket_opens_argument(cursor, word, node):
        return [cursor.adjacent(stop_at_operators=True)], None
    cursor.take()
    if isinstance(bracket.inside, s.Separated) and set(bracket.inside.separators) != {","}:
        template, terms = slots(reader, bracket.inside)
        return [b.call(template, *terms)], node
    return [reader.term(item) for item in listed(bracket.inside)], node


def _bracket_opens_argument(cursor: Cursor, word: str, node: s.Node) -> bool:
    """`log (1-p)^k` is the logarithm of a power, but `sin(x)^2` is the square of a sine."""
    if isinstance(node, s.Postfix) and word in _LOGARITHMS:
        return True
    if not (isinstance(node, s.Scripted) and node.sup and isinstance(core(node), s.Bracket)):
        return False
    if is_transpose(node.sup):
        return word in (*_LOGARITHMS, "trace", "det")
    if word not in _LOGARITHMS:
        return word == "trace" and cursor.reader.choose("power-inside", _is_minus_one(node.sup))
    squared = isinstance(node.sup, s.Number)
    if cursor.reader.typed and squared:
        return False
    typed, bracket = cursor.reader.typed, bracket_of(node)
    # Brackets around a sum are needed for its power. Around a letter they may belong to the function.
    either = not squared and (typed or not (bracket and isinstance(bracket.inside, s.Signed)))
    return cursor.reader.choose("power-inside", not squared and not typed, confirms=either)


def _is_score(cursor: Cursor, start: int, argument: Term) -> bool:
    r"""In `\nabla \log p(x) R(x)`, the logarithm is that of the density alone."""
    before = cursor.items[start - 2] if start > 1 else None
    first, second = (
        part.op == "call" and part.name.letter in ("p", "q", "P", r"\pi") for part in argument.args[:2]
    )
    return (
        first and not second and bool(before and (word_of(before) in ("nabla", "partial") or leibniz(before)))
    )


def _bare_argument(cursor: Cursor, word: str) -> Term:
    reader = cursor.reader
    if word in ("sqrt", "cbrt", "not"):
        return cursor.factor()
    start = cursor.at
    argument = cursor.adjacent(stop_at_operators=True)
    if argument.op == "mul" and _is_score(cursor, start, argument):
        if reader.choose("score", True, confirms=True):
            cursor.at = start
            return cursor.factor()
    elif argument.op == "mul" and reader.choose("short-argument", False):
        cursor.at = start
        return cursor.factor()
    by_function = any(map(word_of, cursor.items[cursor.at + 1 : cursor.at + 2]))  # as in `ln x / ln 2`
    if is_operator(cursor.next, "/") and reader.choose("long-argument", False, confirms=not by_function):
        cursor.take()
        return b.div(argument, cursor.adjacent(stop_at_operators=True), "/")
    return argument
