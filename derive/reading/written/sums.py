"""Terms joined by plus and minus, and the operators that reach across those signs."""

from __future__ import annotations

from derive.notation import syntax as s
from derive.notation.trees import descendants, factors_of, run_of, word_of
from derive.reading.written import ellipsis
from derive.reading.written.interface import Reading
from derive.reading.written.leibniz import is_glyph, leibniz, with_d_apart
from derive.reading.written.nodes import is_operator
from derive.source import Span
from derive.terms import build as b
from derive.terms.build import PLUS_MINUS as PLUS_MINUS
from derive.terms.term import Term
from derive.terms.walk import contains, free_names

_AWAITING = frozenset({"sum", "prod", "int", "lim", "max", "min", "argmax", "argmin"})
_REACHING = frozenset({"sum", "prod", "lim", "nabla", "partial"})
Part = tuple[str, s.Node]


def read_sum(reader: Reading, node: s.Signed) -> Term:
    parts = _with_brackets_put_back(reader, list(zip(node.signs, node.terms, strict=True)))
    parts = _with_long_reach(reader, parts)
    if any(word_of(term) == "dots" for _, term in parts):
        return ellipsis.read_series(reader, parts)
    terms: list[tuple[str, Term]] = []
    for sign, part in parts:
        term = reader.term(part)
        longer = _reaching(terms[-1][1], signed(sign, term)) if terms else None
        if longer and reader.choose("sum-reach", True):
            terms[-1] = terms[-1][0], longer
        else:
            terms.append((sign, term))
    return b.add(*(signed(sign, term) for sign, term in terms))


def signed(sign: str, term: Term) -> Term:
    if sign in ("±", "∓"):
        term = b.mul(PLUS_MINUS, term)
    return b.neg(term) if sign in ("-", "∓") else term


def _reaching(earlier: Term, term: Term) -> Term | None:
    """`earlier` with `term` inside the sum, limit or optimum that ends it, if the term uses that variable."""
    if earlier.op == "mul":
        inner = _reaching(earlier.args[-1], term)
        return earlier.with_args((*earlier.args[:-1], inner)) if inner else None
    if earlier.op not in ("sum", "limit", "argmax", "argmin", "maximum", "minimum"):
        return None
    body, variable, *limits = earlier.args
    inner = _reaching(body, term)
    bound = {
        part.name for part in earlier.args[1 : 2 if earlier.op in b.BINDERS else None] if part.op == "sym"
    }
    if not inner and not bound & _names_used(term):
        return None
    inner = inner or b.add(*(body.args if body.op == "add" else (body,)), term)
    return earlier.with_args((inner, variable, *limits))


def _names_used(term: Term) -> frozenset[str]:
    """A later optimum binds its own variable, and one over π reaches over whatever holds a `π(a|s)`."""
    if term.op in ("maximum", "minimum"):
        return _names_used(term.args[0]) - {variable.name for variable in term.args[1:]}
    if not contains(term, "maximum", "minimum", "call") or term.op in b.BINDERS:
        return free_names(term)
    return frozenset([term.name.head] * (term.op in ("call", "sym"))).union(*map(_names_used, term.args))


def _with_long_reach(reader: Reading, parts: list[Part]) -> list[Part]:
    """In `Σ 2k - 1` and `∂/∂w wx + b`, a less likely reading gives the operator the later terms too."""
    result: list[Part] = []
    start = None  # where the operand of the last such operator begins
    for sign, term in parts:
        own = _operand_start(factors_of(term))
        if start and own is None and reader.choose("operator-reach", False):
            result[-1] = result[-1][0], _enclosing(factors_of(result[-1][1]), start, sign, term)
        else:
            result.append((sign, term))
            start = own
    return result


def _operand_start(items: tuple[s.Node, ...]) -> int | None:
    """The place after the last operator, or 0 if a bracket shows how far that operator reaches."""
    for place in range(len(items) - 1, 0, -1):
        derivative = leibniz(items[place - 1])
        if word_of(items[place - 1]) in _REACHING or (derivative and not derivative.body):
            return 0 if place == len(items) - 1 and isinstance(items[place], s.Bracket) else place
    return None


def _with_brackets_put_back(reader: Reading, parts: list[Part]) -> list[Part]:
    """Authors leave them out of `∫ x + 1 dx`, and type `p/1-p` for `p/(1-p)`."""
    result: list[Part] = []
    for sign, term in parts:
        before = factors_of(result[-1][1]) if result else ()
        opened = _open_integral(before)
        if before and sign in "+-" and word_of(before[-1]) in _AWAITING:
            minus = s.Operator(Span(before[-1].span.end, term.span.start), sign)
            result[-1] = result[-1][0], run_of([*before, minus, *factors_of(term)])
        elif opened is not None and any(_has_differential(later) for _, later in parts[len(result) :]):
            result[-1] = result[-1][0], _enclosing(before, opened + 1, sign, term)
        elif (
            _ends_in_divisor(before) and _touches(before[-1], term) and _meant_as_divisor(reader, before[-1])
        ):
            result[-1] = result[-1][0], _enclosing(before, len(before) - 1, sign, term)
        else:
            result.append((sign, term))
    return result


def _enclosing(items: tuple[s.Node, ...], start: int, sign: str, term: s.Node) -> s.Node:
    """The run with `term` bracketed to its items from `start`, and any differential left outside."""
    later = with_d_apart(factors_of(term), every=True) if _has_differential(term) else list(factors_of(term))
    cut = next((i for i, item in enumerate(later[:-1]) if i and is_glyph(item)), len(later))
    first, second = run_of(items[start:]), run_of(later[:cut])
    span = first.span.through(second.span)
    inside = s.Signed(span, ("", sign), (first, second))
    return run_of([*items[:start], s.Bracket(span, "(", inside, ")"), *later[cut:]])


def _open_integral(items: tuple[s.Node, ...]) -> int | None:
    starts = [i for i, item in enumerate(items[:-1]) if word_of(item) == "int"]
    return starts[-1] if starts and not _has_differential(run_of(items[starts[-1] :])) else None


def _has_differential(node: s.Node) -> bool:
    if any(isinstance(item, s.Bracket) and isinstance(item.inside, s.Separated) for item in factors_of(node)):
        return True  # a calculator's int(f, x)
    return any(is_glyph(piece) for part in descendants(node) for piece in with_d_apart([part], every=True))


def _ends_in_divisor(items: tuple[s.Node, ...]) -> bool:
    return len(items) > 2 and is_operator(items[-2], "/") and isinstance(items[-1], s.Number)


def _touches(first: s.Node, second: s.Node) -> bool:
    return second.span.start - first.span.end == 1


def _meant_as_divisor(reader: Reading, divisor: s.Node) -> bool:
    """Nobody divides by 1, so `a/1-p` lost its brackets. Any other divisor is read as written."""
    return (
        isinstance(divisor, s.Number)
        and divisor.value == 1
        and reader.choose("slash-one", True, confirms=True)
    )
