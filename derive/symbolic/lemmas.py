"""Named inequalities. A row makes instances from the parts of an argument, which are real where those are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, permutations, product
from typing import NamedTuple

from derive.reading.resolve.shorthand import inner, norm
from derive.symbolic.parts import MAX_PAIRED, Length, Parts, count_of, signed_pieces, summands, with_body
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, TWO, ZERO
from derive.terms.term import Term
from derive.terms.walk import label_of, substitute, subterms, unnamed


def _at_most(small: Term, large: Term, *provided: Term) -> Term:
    bound = b.compare(small, "≤", large)
    return Term("or", (*(Term("not", (term,)) for term in provided), bound)) if provided else bound


def _squares(parts: Parts) -> Iterator[Term]:
    for length in parts.lengths:
        yield _at_most(ZERO, length.at(length.of))
    for total in parts.with_op("sum"):
        if label_of(body := total.args[0]).op == "pow" and label_of(body).args[1] is TWO:
            yield _at_most(ZERO, total)


def _triangle(parts: Parts) -> Iterator[Term]:
    sides = [one for one in parts.lengths if one.of.shape and not one.squared]
    for trio in combinations(sides, 3):
        u, v, w = (signed_pieces(one.of) for one in trio)
        closes = any(
            not any(u[key] + first * v[key] + second * w[key] for key in (*u, *v, *w))
            for first, second in product((1, -1), repeat=2)
        )
        for one in trio if closes and len({one.order for one in trio}) == 1 else ():
            yield _at_most(one.at(one.of), b.add(*(other.at(other.of) for other in trio if other is not one)))
    for length in (one for one in parts.lengths if not one.squared):
        pieces = list(summands(length.of))
        if all(piece.shape == length.of.shape for _, piece in pieces) and length.of.shape:
            sizes = (b.mul(b.apply("abs", scale), length.at(piece)) for scale, piece in pieces)
            yield _at_most(length.at(length.of), b.add(*sizes))


def _sums_inside(parts: Parts) -> Iterator[tuple[Length, Term, Term]]:
    """Each length of a multiple of a sum, with the factor and the sum."""
    for length in parts.lengths:
        (scale, total), *others = summands(length.of)
        if not others and total.op == "sum":
            yield length, scale, total


def _triangle_for_sums(parts: Parts) -> Iterator[Term]:
    for length, scale, total in _sums_inside(parts):
        if not length.squared:
            yield _at_most(length.at(length.of), with_body(total, length.at(b.mul(scale, total.args[0]))))


def _young(parts: Parts) -> Iterator[Term]:
    for u, v in (pair for pair in parts.pairs if pair[0].squared and pair[1].squared):
        for dot in (inner(u.of, v.of), b.neg(inner(u.of, v.of))):
            yield _at_most(b.mul(TWO, dot), b.add(u.at(u.of), v.at(v.of)))


def _cauchy_schwarz(parts: Parts) -> Iterator[Term]:
    for u, v in (pair for pair in parts.pairs if pair[0].order is TWO):
        dot = inner(u.of, v.of)
        if u.squared and v.squared:
            yield _at_most(b.power(dot, TWO), b.mul(u.at(u.of), v.at(v.of)))
        else:
            yield from (_at_most(p, b.mul(norm(u.of, TWO), norm(v.of, TWO))) for p in (dot, b.neg(dot)))


def _cauchy_schwarz_for_sums(parts: Parts) -> Iterator[Term]:
    for length, scale, total in _sums_inside(parts):
        if length.squared and INFINITY not in total.args:
            squares = with_body(total, length.at(b.mul(scale, total.args[0])))
            yield _at_most(length.at(length.of), b.mul(count_of(total), squares))
    squared = [total for total in parts.with_op("sum") if total.args[0].op == "pow"]
    for first, second in combinations([s for s in squared if s.args[0].args[1] is TWO][:MAX_PAIRED], 2):
        if first.args[2:] == second.args[2:]:
            other = substitute(second.args[0].args[0], {second.args[1]: first.args[1]})
            products = with_body(first, b.mul(first.args[0].args[0], other))
            yield _at_most(b.power(products, TWO), b.mul(first, second))


def _holder(parts: Parts) -> Iterator[Term]:
    for u, v in permutations([one for one in parts.lengths if one.order is not TWO][:MAX_PAIRED], 2):
        if (u.order, v.order) == (ONE, INFINITY) and u.of.shape == v.of.shape:
            yield _at_most(b.apply("abs", inner(u.of, v.of)), b.mul(u.at(u.of), v.at(v.of)))


def _products_of_matrices(parts: Parts) -> Iterator[Term]:
    for length in (one for one in parts.lengths if one.order is TWO):
        if (chain := unnamed(length.of)).op == "matmul" and chain.shape:
            pieces = chain.args[0], b.matmul(*chain.args[1:])
            yield _at_most(length.at(chain), b.mul(*map(length.at, pieces)))


def _above_its_tangent(parts: Parts) -> Iterator[Term]:
    for value, exponent in parts.exponentials:
        yield _at_most(b.add(ONE, exponent), value)
    for value in parts.powers if parts.exponentials else ():
        base, exponent = value.args
        grown = b.apply("exp", b.mul(exponent, b.sub(base, ONE)))
        yield _at_most(value, grown, _at_most(ZERO, base), _at_most(ZERO, exponent))


def _below_its_tangent(parts: Parts) -> Iterator[Term]:
    for value in parts.with_op("ln", "log"):
        if value.op == "ln" or value.args[1] is b.E:
            is_real = b.compare(value.args[0], ">", ZERO)
            yield _at_most(value, b.sub(value.args[0], ONE), is_real)
            yield _at_most(b.sub(ONE, b.div(ONE, value.args[0])), value, is_real)


def _powers(parts: Parts) -> Iterator[Term]:
    for value in parts.powers:
        base, exponent = value.args
        yield _at_most(ZERO, value, _at_most(ZERO, base))
        yield _at_most(value, ONE, _at_most(ZERO, base), _at_most(base, ONE), _at_most(ZERO, exponent))
        yield _at_most(ONE, value, _at_most(ONE, base), _at_most(ZERO, exponent))
    for first, second in permutations(parts.powers[:MAX_PAIRED], 2):
        (u, m), (v, n) = first.args, second.args
        if m is n:
            yield _at_most(first, second, _at_most(ZERO, u), _at_most(u, v), _at_most(ZERO, m))
        elif u is v:
            yield _at_most(first, second, b.compare(u, ">", ZERO), _at_most(u, ONE), _at_most(n, m))


def _bernoulli(parts: Parts) -> Iterator[Term]:
    for value in parts.powers:
        base, exponent = value.args
        line = b.add(ONE, b.mul(exponent, b.sub(base, ONE)))
        yield _at_most(line, value, _at_most(ZERO, base), _at_most(ONE, exponent))


def _below_an_integral(parts: Parts) -> Iterator[Term]:
    for total in parts.with_op("sum"):
        _, index, low, high = total.args
        divisors = [part.args[1] for part in subterms(total.args[0]) if part.op == "div"]
        below = set(subterms(*divisors)) if low is ONE and high is not INFINITY else set()
        if (root := b.apply("sqrt", index)) in below:
            yield _at_most(with_body(total, b.div(ONE, root)), b.sub(b.mul(TWO, b.apply("sqrt", high)), ONE))
        elif index in below:
            yield _at_most(with_body(total, b.div(ONE, index)), b.add(ONE, b.apply("ln", high)))


class Lemma(NamedTuple):
    name: str  # as a verdict cites it; "" if it is too plain to mention
    instances: Callable[[Parts], Iterator[Term]]
    example: str  # a bound that it proves, for vectors u, v and w_i, a matrix A and positive numbers
    is_linear: bool = True  # it is tried before those that multiply unknowns


# fmt: off
LEMMAS = (
    Lemma("", _squares, r"a - \|u - v\|^2 \le a"),
    Lemma("", _powers, r"\left(\frac{a}{a + 1}\right)^k \le 1"),
    Lemma("the triangle inequality", _triangle, r"\|u\|_1 - \|v\|_1 \le \|u - v\|_1"),
    Lemma("the triangle inequality", _triangle_for_sums,
          r"\|a \sum_{i=1}^n w_i\| \le a \sum_{i=1}^n \|w_i\|"),
    Lemma("Young's inequality", _young, r"\|u + v\|^2 \le 2 \|u\|^2 + 2 \|v\|^2"),
    Lemma("the Cauchy-Schwarz inequality", _cauchy_schwarz_for_sums,
          r"\|\sum_{i=1}^n w_i\|^2 \le n \sum_{i=1}^n \|w_i\|^2"),
    Lemma("Hölder's inequality", _holder, r"u^\top v \le \|u\|_1 \|v\|_\infty"),
    Lemma("the bound on the norm of a product", _products_of_matrices, r"\|A u\| \le \|A\|_F \|u\|"),
    Lemma(r"1 + x \le e^x", _above_its_tangent, r"\left(1 + \frac{a}{k}\right)^k \le e^a"),
    Lemma(r"\ln x \le x - 1", _below_its_tangent, r"c \ln(a / c) \le a - c"),
    Lemma("comparison with an integral", _below_an_integral,
          r"\sum_{t=1}^n \frac{a}{\sqrt t} \le 2 a \sqrt n"),
    Lemma("Bernoulli's inequality", _bernoulli, r"1 + (k + 1) a \le (1 + a)^{k + 1}"),
    Lemma("the Cauchy-Schwarz inequality", _cauchy_schwarz, r"2 u^\top v \le a \|u\|^2 + \|v\|^2 / a",
          is_linear=False),
)
# fmt: on
