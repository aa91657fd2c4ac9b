"""Multiplying out, spreading logarithms, and the reverse for sums and matrix products."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from math import prod

from derive.derivations import proposals
from derive.derivations.algebra import HALF, addends, is_natural_log
from derive.derivations.arrays import ArrayAlgebra, chain_of
from derive.derivations.surface import depends, replaced, uses
from derive.symbolic.derivatives import shaped
from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.term import Term
from derive.terms.walk import substitute

# A product that would have more terms than this stays in brackets.
MAX_EXPANDED = 64
_OF_PRODUCTS = ("num", "const", "mul", "div", "pow", "sqrt", "exp", "prod")


def _base(log: Term) -> Term:
    return b.E if is_natural_log(log) else log.args[1]


class Expander(ArrayAlgebra):
    def expanded(self, term: Term, *, sums: bool = True, only: Term | None = None) -> Term:
        """With `sums` a Σ is split too. With `only`, what does not hold that symbol is kept."""
        if not term.args or (only and not depends(term, only)):
            return term

        def inside(part: Term) -> tuple[Term, ...]:
            return addends(self.expanded(part, sums=sums, only=only))

        if term.op == "add":
            return self.plus(*[piece for part in term.args for piece in inside(part)])
        if term.op == "sum" and sums:
            pieces = addends(self.expanded(term.args[0], only=only))
            return self.plus(*[self.summed(piece, *term.args[1:]) for piece in pieces])
        if term.op == "transpose":
            return self.plus(*map(self.transposed, inside(term.args[0])))
        if term.op == "matmul":
            rows = [[self.tidy(shaped(piece, arg.shape)) for piece in inside(arg)] for arg in term.args]
            fits = prod(map(len, rows)) <= MAX_EXPANDED
            return self.plus(*[self.dot(*choice) for choice in product(*rows)]) if fits else term
        scale, powers = self.split(term)
        if powers == [(term, ONE)]:
            return term
        rows = []
        for base, exponent in powers:
            is_opened = exponent.number in range(1, MAX_EXPANDED) and (not only or depends(base, only))
            count = int(exponent.number) * is_opened
            rows += [list(inside(base))] * count or [[self.product(Fraction(1), [(base, exponent)])]]
        if prod(map(len, rows)) > MAX_EXPANDED:
            return term
        return self.plus(*[self.times(b.num(scale), *choice) for choice in product(*rows)])

    def with_logs_spread(self, term: Term) -> Term:
        """Right only where the factors are positive, so the result must be verified."""

        def is_whole(part: Term) -> bool:
            scale, powers = self.split(self.tidy(part))
            is_plain = all(base.op in ("sym", "const") and exponent is ONE for base, exponent in powers)
            is_circle = is_plain and b.PI in dict(powers)  # `2 π v` stays together
            return scale < 0 or is_circle or bool(part.unit) or part.op not in _OF_PRODUCTS

        def rule(part: Term) -> Term | None:
            return proposals.spread(part, is_whole) if is_natural_log(part) else None

        return self.tidy(replaced(term, rule))

    def with_logs_joined(self, term: Term) -> Term:
        """`log a - log b` as `log(a/b)`."""
        logs: list[tuple[Term, Term]] = []
        rest = []
        for part in addends(term):
            scale, powers = self.split(part)
            log = powers[0][0] if abs(scale) == 1 and len(powers) == 1 and powers[0][1] is ONE else ONE
            if log.op in ("ln", "log") and (not logs or _base(log) is _base(logs[0][0])):
                logs.append((log, self.raised(log.args[0], b.num(scale))))
            else:
                rest.append(part)
        if not logs:
            return term
        first, inside = logs[0][0], self.times(*[factor for _, factor in logs])
        return self.plus(self.tidy(first.with_args((inside, *first.args[1:]))), *rest)

    def under_one_root(self, term: Term) -> Term:
        scale, powers = self.split(term)
        roots = [power for power in powers if abs(power[1].number) == HALF.number]
        if len(roots) < 2:
            return term
        inside = self.product(Fraction(1), [(base, b.num(2 * exponent.number)) for base, exponent in roots])
        return self.product(scale, [*(power for power in powers if power not in roots), (inside, HALF)])

    def with_sums_joined(self, term: Term) -> Term:
        """Terms that are sums over one range go under one Σ."""
        bodies: dict[tuple[Term, ...], tuple[Term, list[Term]]] = {}
        rest = []
        for part in addends(term):
            scale, powers = self.split(part)
            totals = [base for base, exponent in powers if base.op == "sum" and exponent is ONE]
            if len(totals) != 1:
                rest.append(part)
                continue
            body, own = totals[0].args[:2]
            index, found = bodies.setdefault(totals[0].args[2:], (own, []))
            if uses(part, index):
                return term
            outside = self.product(scale, [power for power in powers if power[0] is not totals[0]])
            found.append(self.times(outside, substitute(body, {own: index})))
        joined = [self.summed(self.plus(*found), index, *ends) for ends, (index, found) in bodies.items()]
        return self.plus(*joined, *rest)

    def with_matrix_outside(self, term: Term, end: int) -> Term:
        """`Ax + Ay` as `A(x + y)`, where `end` is 0 for a common first factor and -1 for a last."""
        groups: dict[object, list[tuple[Term, tuple[Term, ...]]]] = {}
        for place, part in enumerate(addends(term)):
            scalar, array = self.scalar_and_array(part)
            chain = chain_of(array)
            groups.setdefault(self.key(chain[end]) if array.shape else place, []).append((scalar, chain))
        pieces = []
        for group in groups.values():
            common = group[0][1][end]
            if len(group) == 1:
                pieces.append(self.dot(group[0][0], *group[0][1]))
                continue
            size = common.shape[1 + end]
            unit = ONE if size is ONE else b.identity(size)
            rests = [(scalar, (chain[:-1] if end else chain[1:]) or (unit,)) for scalar, chain in group]
            inner = self.plus(*[self.dot(scalar, *rest) for scalar, rest in rests])
            pieces.append(self.dot(inner, common) if end else self.dot(common, inner))
        return self.plus(*pieces)
