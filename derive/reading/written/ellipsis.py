"""Dots between terms or factors become a sum or product, if one pattern fits all that is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, takewhile

from derive.notation import syntax as s
from derive.notation.trees import listed, word_of
from derive.reading.written.interface import Reading
from derive.reading.written.nodes import Unread, is_operator
from derive.source import Span
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, fresh, substitute, subterms

# An endless series needs this many written terms before its pattern counts as shown.
MIN_TERMS_OF_SERIES = 3
_STEPS = (1, -1, 2, -2, 3, -3)
_STARTS = (1, 0, 2, 3)


def read_series(reader: Reading, parts: Sequence[tuple[str, s.Node]]) -> Term:
    dots = next(i for i, (_, node) in enumerate(parts) if word_of(node) == "dots")
    terms = [(b.neg if sign == "-" else b.add)(reader.term(node)) for sign, node in parts[:dots]]
    later = [(b.neg if sign == "-" else b.add)(reader.term(node)) for sign, node in parts[dots + 1 :]]
    span = parts[dots][1].span
    if later:
        negated = parts[dots][0] == "-"
        if not (negated and terms and terms[-1].op != "neg" and later[0].op != "neg"):
            with suppress(Unread):
                return b.add(*_filled("sum", terms, later, span))
        return b.add(*_as_written(terms, negated, later, span))
    return (
        _endless(terms)
        or _endless_by_steps(terms)
        or b.add(*terms, b.call("O(#)", terms[-1] if terms else b.ONE))
    )


def read_product(reader: Reading, items: Sequence[s.Node]) -> Term:
    sides = [list(group) for dots, group in groupby(items, lambda item: word_of(item) == "dots") if not dots]
    span = next(item.span for item in items if word_of(item) == "dots")
    if len(sides) != 2 or word_of(items[0]) == "dots":
        raise Unread(span, "these dots do not stand between two factors")
    first, last = (_factors(reader, side, span) for side in sides)
    return b.mul(*_filled("prod", first, last, span))


def read_extreme(reader: Reading, word: str, node: s.Node | None) -> Term | None:
    """`max(x_1, …, x_n)`, where the members are those of one family."""
    items = listed(node.inside) if isinstance(node, s.Bracket) and node.opener in "({" else ()
    if len(items) < 3 or [word_of(item) == "dots" for item in items] != [
        *[False] * (len(items) - 2),
        True,
        False,
    ]:
        return None
    first, last = [reader.term(item) for item in items[:-2]], [reader.term(items[-1])]
    if any(one.op != "sym" for one in (*first, *last)):
        return None
    whole, *rest = _filled(f"{word}over", first, last, items[-2].span)
    return None if rest else whole


def _factors(reader: Reading, items: list[s.Node], span: Span) -> list[Term]:
    items = items[is_operator(items[0]) : len(items) - is_operator(items[-1])]
    if not items:
        raise Unread(span, "these dots do not stand between two factors")
    term = reader.terms(items)
    return list(term.args) if term.op == "mul" else [term]


def _filled(op: str, first: list[Term], last: list[Term], span: Span) -> list[Term]:
    """Terms before and after those of the pattern, such as a bias, stay as they are."""
    index = fresh("k", *first, *last)
    for end in range(len(last)):
        for pattern, high, start, count in _patterns(first, last[end], index):
            below = [substitute(pattern, {index: b.sub(high, b.num(end - j))}) for j in range(end)]
            further = last[end + 1 : end + 2]
            goes_on = further and folded(further[0]) is folded(
                substitute(pattern, {index: b.add(high, b.ONE)})
            )
            if list(map(folded, below)) == list(map(folded, last[:end])) and not goes_on:
                return [*first[:-count], b.over(op, pattern, index, b.num(start), high), *last[end + 1 :]]
    # A product of matrices has an order, which `prod` does not keep.
    arrays = op == "prod" and any(
        s.name.is_capital or s.name.is_bold for s in free_symbols(last[0]) if s.args
    )
    for count in range(0 if arrays else len(first), 0, -1):
        for pattern, high in _interpolated(first[-count:], last[0], index):
            after = [
                folded(substitute(pattern, {index: b.add(high, b.num(1 + j))})) for j in range(len(last))
            ]
            more = sum(
                1
                for _ in takewhile(
                    lambda pair: pair[0] is folded(pair[1]), zip(after, last[1:], strict=False)
                )
            )
            whole = b.over(op, pattern, index, b.ONE, folded(b.add(high, b.num(more))))
            return [*first[:-count], whole, *last[more + 1 :]]
    raise Unread(span, "no pattern was found for these dots")


def _interpolated(written: list[Term], final: Term, index: Term) -> Iterator[tuple[Term, Term]]:
    """A general term whose indices and exponents move by equal steps, and where it ends. It starts at 1."""
    moving = _moving(written[-1], final)
    if not moving:
        return
    start, end = next((pair for pair in moving if pair[2]), moving[0])[:2]
    gap = folded(b.sub(end, start))
    before = _moving(written[-2], written[-1]) if written[1:] else None
    # One written term shows no step, unless it is an indexed one.
    sizes = {abs(folded(b.sub(new, old)).number) for old, new, _ in before or ()} - {0}
    if not written[1:] and not any(is_index for _, _, is_index in moving):
        return
    falls = all(_coefficient(part) < 0 for part in _summands(gap) if part.op != "num" or gap.op == "num")
    for size in sorted(sizes | {1}):
        for step in (-size, size) if falls else (size, -size):
            steps = folded(b.div(gap, b.num(step)))
            pattern = _stepped(written[-1], final, steps, b.sub(index, b.num(len(written))))
            is_count = steps.op != "num" or (steps.number > 0 and steps.number.denominator == 1)
            if pattern and is_count and _fits(pattern, index, 1, list(map(folded, written))):
                yield pattern, folded(b.add(steps, b.num(len(written))))


def _aligned(first: Term, last: Term) -> tuple[Term, Term] | None:
    """With the exponents of 1 and the powers of 0 that one of them leaves out."""
    if (first.op == "pow") != (last.op == "pow") and "mul" not in (first.op, last.op):
        return (first, b.power(last, b.ONE)) if first.op == "pow" else (b.power(first, b.ONE), last)
    ones, others = (list(term.args) if term.op == "mul" else [term] for term in (first, last))
    for short, long in ((ones, others), (others, ones)):
        if len(long) == len(short) + 1:
            short.insert(0, b.power(long[0].args[0] if long[0].op == "pow" else long[0], b.ZERO))
    first, last = (
        b.mul(*factors, spelling=last.name if last.op == "mul" else "") for factors in (ones, others)
    )
    alike = (first.op, first.name, len(first.args)) == (last.op, last.name, len(last.args))
    return (first, last) if alike and first.args else None


def _counts(term: Term, place: int) -> bool:
    """Whether this argument is an index or an exponent."""
    return place == 1 if term.op == "pow" else term.op in ("sym", "call") and place < term.name.indices


def _moving(first: Term, last: Term) -> list[tuple[Term, Term, bool]] | None:
    """Each index or exponent in which they differ, and whether it is an index. None if more differs."""
    if first is last:
        return []
    if not (pair := _aligned(first, last)):
        return None
    found = []
    for place, (old, new) in enumerate(zip(pair[0].args, pair[1].args, strict=True)):
        counts = old is not new and _counts(pair[0], place)
        if (inner := [(old, new, pair[0].op != "pow")] if counts else _moving(old, new)) is None:
            return None
        found += inner
    return found


def _stepped(first: Term, last: Term, steps: Term, taken: Term) -> Term | None:
    """The term that is `first` when no step is taken, and `last` after so many."""
    if first is last or not (pair := _aligned(first, last)):
        return first
    parts = []
    for place, (old, new) in enumerate(zip(pair[0].args, pair[1].args, strict=True)):
        ends = ((size, b.add(old, b.mul(b.num(size), steps))) for size in _STEPS)
        if old is new or not _counts(pair[0], place):
            parts.append(_stepped(old, new, steps, taken))
        else:
            size = next((size for size, end in ends if folded(b.sub(end, new)) is b.ZERO), None)
            parts.append(folded(b.add(old, b.mul(b.num(size), taken))) if size else None)
    return None if None in parts else pair[0].with_args(tuple(filter(None, parts)))


def _summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def _coefficient(term: Term) -> Fraction:
    first = term.args[0] if term.op == "mul" else term
    return first.number if first.op == "num" else Fraction(1)


def _as_written(first: list[Term], negated: bool, last: list[Term], span: Span) -> list[Term]:
    """With one slip among indexed terms, the dots stand for those between, and the rest stay."""
    index = fresh("k", *first, *last)
    final = last[0].args[0] if last[0].op == "neg" else last[0]
    for high in {
        arg: None for part in subterms(final) if part.op == "sym" for arg in part.args if arg.op == "sym"
    }:
        pattern = substitute(final, {high: index})
        misfits = sum(not _fits(pattern, index, 1 + j, [folded(term)]) for j, term in enumerate(first))
        if len(first) > 1 and misfits + negated + (final is not last[0]) == 1:
            between = b.over("sum", pattern, index, b.num(len(first) + 1), b.sub(high, b.ONE))
            return [*first, b.neg(between) if negated else between, *last]
    raise Unread(span, "no pattern was found for these dots")


def _patterns(first: list[Term], final: Term, index: Term) -> Iterator[tuple[Term, Term, int, int]]:
    """Each general term that ends at `final`, with its last and first index and the terms it covers."""
    if not first:
        return
    known = free_names(first[-1])
    ends = [symbol for symbol in free_symbols(final) if not symbol.args and symbol.name not in known]
    ends += [part for part in subterms(final) if part.op == "num" and part.number.denominator == 1]
    for count in range(len(first), 0, -1):
        written = [folded(term) for term in first[-count:]]
        for high in ends:
            pattern = substitute(final, {high: index})
            # One written term shows no step, unless it is an indexed one.
            if count > 1 or (len(first) == 1 or pattern.op != "sym" or pattern.args):
                for start in _STARTS:
                    if _fits(pattern, index, start, written):
                        yield pattern, high, start, count
        yield from _descending(written, final, index, count)


def _descending(
    written: list[Term], final: Term, index: Term, count: int
) -> Iterator[tuple[Term, Term, int, int]]:
    """Plain arithmetic progressions: `n (n-1) ⋯ 1`, `2 + 4 + ⋯ + 100`."""
    if count < 2:
        return
    step = folded(b.sub(written[1], written[0]))
    pattern = b.add(written[0], b.mul(step, index))
    if (
        step.op == "num"
        and step.number
        and not contains(final, "pow", "div")
        and _fits(pattern, index, 0, written)
    ):
        high = folded(b.mul(b.num(1 / step.number), b.sub(final, written[0])))
        if high.op != "num" or high.number.denominator == 1:
            yield pattern, high, 0, count


def _fits(pattern: Term, index: Term, start: int, written: list[Term]) -> bool:
    return all(
        folded(substitute(pattern, {index: b.num(start + j)})) is term for j, term in enumerate(written)
    )


def _endless(terms: list[Term]) -> Term | None:
    """Generalise the last two terms, with signs that stay or alternate, and check on those before."""
    if len(terms) < MIN_TERMS_OF_SERIES:
        return None
    index = fresh("k", *terms)
    sizes = [term.args[0] if term.op == "neg" else term for term in terms[-2:]]
    last = len(terms) - 1
    for geometric in (False, True):
        pattern = _generalised(sizes[0], sizes[1], b.sub(index, b.num(last)), geometric)
        if pattern is None:
            continue
        if (terms[-1].op == "neg") != (terms[-2].op == "neg"):
            pattern = b.mul(b.power(b.neg(b.ONE), b.add(index, b.num(last % 2))), pattern)
        pattern = b.neg(pattern) if terms[-1].op == "neg" else pattern
        for start in range(len(terms) - MIN_TERMS_OF_SERIES + 1):
            if _fits(pattern, index, start, [folded(term) for term in terms[start:]]):
                return b.add(*terms[:start], b.over("sum", pattern, index, b.num(start), b.INFINITY))
    return None


def _endless_by_steps(terms: list[Term]) -> Term | None:
    """Two terms show the pattern if a symbol stands in an index or exponent that moves by 1."""
    moving = _moving(*terms[-2:]) if terms[1:] else None
    if not moving or not any(free_names(old) for old, _, _ in moving):
        return None
    index = fresh("k", *terms)
    for start in range(len(terms) - 1):
        pattern = _stepped(terms[-2], terms[-1], b.ONE, b.sub(index, b.num(len(terms) - 2 - start)))
        if pattern and _fits(pattern, index, 0, [folded(term) for term in terms[start:]]):
            return b.add(*terms[:start], b.over("sum", pattern, index, b.ZERO, b.INFINITY))
    return None


def _generalised(before: Term, last: Term, steps: Term, geometric: bool) -> Term | None:
    if before is last:
        return last
    if before.op == last.op == "num" and before.number:
        if geometric:
            return b.mul(last, b.power(b.num(Fraction(last.number, before.number)), steps))
        return b.add(last, b.mul(b.num(last.number - before.number), steps))
    if last.op == "pow" and before.op != "pow":
        before = b.power(before, b.ONE)
    if (before.op, before.name, len(before.args)) != (last.op, last.name, len(last.args)) or not last.args:
        return None
    parts = [
        _generalised(old, new, steps, geometric) for old, new in zip(before.args, last.args, strict=True)
    ]
    return None if None in parts else last.with_args(tuple(filter(None, parts)))
