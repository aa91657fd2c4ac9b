"""What stands between an operator's brackets, and below it."""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.probability import Operator, Unmodelled, is_capital, is_conditioned, letter_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, label_of

# Sums and lists are written out up to this many terms.
MAX_WRITTEN_OUT = 12
_SIGNS = {"=": "=", "<": "<", ">": ">", r"\le ": "≤", r"\ge ": "≥", r"\ne ": "≠"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
# The result of a test, as in `P(- | D)` and `P(T^- | D)`, which is the complement of the positive one
_NEGATIVE = re.compile(r"negative(?=\}$)|(?<=\^\{)-(?=\}$)")
_MARK = re.compile(r"(\\\||[,;|])")


class NeedsSize(Exception):
    """A list or a sum of random variables has to be written out, and its length is this symbol."""

    def __init__(self, limit: Term) -> None:
        symbols = free_symbols(limit)
        if not symbols or symbols[0].args:
            raise Unmodelled("a list of random variables has no plain length")
        self.size = symbols[0]


class Slots(NamedTuple):
    """Lists of items, each a term or a comparison. The lists are parted by `;` or `‖`."""

    lists: list[list[Term]]
    given: list[Term]
    below: tuple[Term, ...]  # the arguments in the subscript


def slots_of(call: Term, operator: Operator) -> Slots:
    count = operator.sub.count("#")
    template, args = operator.slots, call.args[count:]
    if template == "#" and is_conditioned(args[0]):
        template, args = args[0].name, args[0].args
    pending = iter(args)
    lists: list[list[Term | None]] = [[]]
    given: list[Term | None] | None = None
    for piece in _MARK.split(template):
        if piece == "|" or (piece == ";" and operator.kind == "mass"):
            given = given or []
        elif piece in (";", r"\|") and given is None:
            lists.append([])
        elif not _MARK.fullmatch(piece):
            terms = [next(pending) for _ in range(piece.count("#"))]
            if operator.kind == "mass" and piece in ("#", "#=#"):
                terms[-1] = _as_value(terms[-1], alone=piece == "#")
            item = _item(piece, terms)
            (lists[-1] if given is None else given).append(item)
    return Slots([_without_dots(items) for items in lists], _without_dots(given or []), call.args[:count])


def _as_value(term: Term, *, alone: bool) -> Term:
    """Among values, `e` is the evidence, `σ²` tells σ, and the script of `θ^{t-1}` counts steps."""
    if term is b.E:
        return b.sym("e")
    if alone and term.op == "sym" and (positive := _NEGATIVE.sub(_opposite, term.name)) != term.name:
        return b.power(b.sym(positive), b.sym("c"))
    base = label_of(term.args[0]) if term.op == "pow" and alone else None
    if base is None or base.op != "sym" or is_capital(base):
        return term
    script = term.args[1]
    if script.op == "num" and len(letter_of(base)) == 1:
        return term  # a true power, as in p(x²)
    return base if script is b.TWO else b.sym(f"{base.name}^{{#}}", *base.args, script, shape=base.shape)


def _opposite(result: re.Match[str]) -> str:
    return "+" if result[0] == "-" else "positive"


def _item(piece: str, terms: list[Term]) -> Term | None:
    if piece == r"\dots":
        return None
    if piece == r"\emptyset":
        return Term("or")
    if set(_SIGN.split(piece)) != {"#"}:
        raise Unmodelled("an argument is neither a variable nor a comparison")
    parts = [b.compare(terms[i], _SIGNS[sign], terms[i + 1]) for i, sign in enumerate(_SIGN.findall(piece))]
    return terms[0] if not parts else parts[0] if len(parts) == 1 else Term("and", tuple(parts))


def _without_dots(items: list[Term | None]) -> list[Term]:
    result: list[Term] = []
    for place, item in enumerate(items):
        if item is not None:
            result.append(item)
            continue
        ends = [label_of(end) for end in (*result[-1:], *items[place + 1 : place + 2]) if end]
        if len(ends) != 2 or ends[0].name != ends[1].name or any(len(end.args) != 1 for end in ends):
            raise Unmodelled("a list with dots is not one family")
        first, last = (whole(end.args[0]) for end in ends)
        step = 1 if first <= last else -1
        result += [ends[0].with_args((b.num(i),)) for i in written_out(first, last, step)[1:-1]]
    return result


def whole(limit: Term) -> int:
    number = folded(limit.args[1] if limit.op == "named" else limit)
    if number.op != "num" or number.number.denominator != 1:
        raise NeedsSize(limit)
    return int(number.number)


def written_out(first: int, last: int, step: int = 1) -> range:
    if abs(last - first) > MAX_WRITTEN_OUT:
        raise Unmodelled("there are too many random variables to write out")
    return range(first, last + step, step)


def subscript_of(operator: Operator, below: tuple[Term, ...]) -> tuple[list[Term], Term | None]:
    """The variables and the distribution in `E_{x ∼ p}`, `E_{q(z)}`, `E_q` and `E_X`."""
    if not operator.sub:
        return [], None
    pending = iter(below)
    before, _, after = operator.sub.rpartition("∼")
    variables = [_term(text) for text in before.split(",") if before]
    pieces = [after] if "(" in after else after.split(",")
    terms = [next(pending) if piece == "#" else _term(piece) for piece in pieces]
    is_decorated = terms[0].op == "sym" and terms[0].name.letter in ("p", "q")  # as `p'` and `q^*` are
    if before or terms[0].op == "call" or is_distribution(terms[0]) or is_decorated:
        return variables, terms[0]
    return terms, None


def _term(text: str) -> Term:
    from derive.reading.formula import read_term
    from derive.reading.written.nodes import Unread

    try:
        return read_term(text)
    except Unread:
        raise Unmodelled("a subscript is neither a variable nor a distribution") from None


def is_distribution(term: Term) -> bool:
    """`p`, `Q` or `q_φ`, or a quantity that is defined from those or as a list."""
    if term.op == "named":
        return is_distribution(term.args[1])
    if term.op in ("add", "mul", "div"):
        return any(map(is_distribution, term.args))
    return term.op == "matrix" or (term.op == "sym" and term.name.but(subscript=()) in ("p", "P", "q", "Q"))
