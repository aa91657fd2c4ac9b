"""Bounds in one variable: a function that is not negative at a centre, and only rises away from it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.inequalities import LEMMA_STEPS, has_sign
from derive.symbolic.solve import solve
from derive.terms import build as b
from derive.terms.build import ONE, ZERO
from derive.terms.claims import Assumptions
from derive.terms.domains import REAL, Domain
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, free_symbols, substitute, subterms

# Taylor's bounds on sine and cosine need this many derivatives.
MAX_DERIVATIVES = 4
MAX_VARIABLES = 2
_SMOOTH = frozenset(
    {"sym", "num", "const", "named", "carried", "add", "neg", "mul", "matmul", "transpose", "trace", "entry"}
    | {"tabulate", "filled", "matrix", "row", "exp", "expm1", "sin", "cos", "atan", "sinh", "cosh", "tanh"}
    | {"asinh", "sigmoid", "softplus", "erf", "erfc", "normcdf"}
)
_ORDERS = ("lt", "le", "gt", "ge")


def by_derivatives(gap: Term, sign: str, assumptions: Assumptions) -> bool:
    """Whether `gap sign 0`, for "≥" or ">", in any one of its symbols."""
    names = free_names(gap)
    scalars = [s for s in free_symbols(gap) if not s.shape and free_names(s) <= names]
    counts = frozenset().union(*(free_names(t) for part in subterms(gap) for t in _counts(part)))
    variables = [symbol for symbol in scalars if symbol.name not in counts]
    variables.sort(key=lambda symbol: assumptions.domains.get(symbol.name, REAL).whole)
    for symbol in variables[:MAX_VARIABLES]:
        x = b.sym("variable")
        body = substitute(gap, {symbol: x})
        domains = {**assumptions.domains, x.name: assumptions.domains.get(symbol.name, REAL)}
        conditions = [substitute(condition, {symbol: x}) for condition in assumptions.conditions]
        # Where a logarithm is not real, nothing is claimed.
        conditions += [b.compare(t.args[0], ">", ZERO) for t in subterms(body) if _is_log_of_a_line(t, x)]
        line = Line(body, x, replace(assumptions, domains=domains, conditions=tuple(conditions)))
        if line.is_smooth() and any(line.rises_from(c, sign) for c in _centres(line, scalars, symbol)):
            return True
    return False


def _counts(term: Term) -> tuple[Term, ...]:
    limits = term.args[2:] if term.op in ("sum", "prod", "maxover", "minover") else ()
    return (*term.shape, *limits, *(term.args if term.op == "sym" else term.args[1:] * (term.op == "entry")))


def _is_log_of_a_line(term: Term, x: Term) -> bool:
    return term.op in ("ln", "log") and free_names(term.args[0]) == {x.name} and _is_linear(term.args[0], x)


def _is_linear(term: Term, x: Term) -> bool:
    moving = [arg for arg in term.args if x.name in free_names(arg)]
    if term.op == "mul" or (term.op == "div" and x.name not in free_names(term.args[1])):
        return len(moving) <= 1 and all(_is_linear(arg, x) for arg in moving)
    return not moving or (term.op in ("add", "neg", *_ORDERS) and all(_is_linear(arg, x) for arg in moving))


def _centres(line: Line, scalars: list[Term], own: Term) -> Iterator[Term]:
    """Plain values at which the gap closes, then the ends of the range and the stationary points."""
    ends = [b.num(end) for end in (line.domain.low, line.domain.high) if end is not None]
    middle = [b.num((ends[0].number + ends[1].number) / 2)] if ends[1:] else []
    plain = dict.fromkeys(
        [ZERO, ONE, *middle, *ends, *(s for s in scalars[: 2 * MAX_VARIABLES] if s is not own)]
    )
    yield from (c for c in plain if has_sign(line.at(line.body, c), "=", line.assumptions))
    yield from ends
    yield from solve(b.diff(line.body, line.x), ZERO, line.x, line.assumptions).values


class Line:
    """A function on the inside of an interval. A bound there extends to an end by continuity."""

    def __init__(self, body: Term, x: Term, assumptions: Assumptions) -> None:
        self.body, self.x = body, x
        self.domain = assumptions.domains.get(x.name, REAL)
        # A condition that is not linear may cut the interval in two, and leaving it out is always safe.
        conditions = tuple(c for c in assumptions.conditions if _is_linear(c, x))
        inside = Domain(self.domain.low, self.domain.high, low_open=True, high_open=True)
        self.stated = assumptions
        self.assumptions = replace(
            assumptions, domains={**assumptions.domains, x.name: inside}, conditions=conditions
        )

    def at(self, term: Term, value: Term) -> Term:
        return b.at(term, self.x, value)

    def is_smooth(self) -> bool:
        return is_smooth(self.body, {self.x.name}, self.assumptions)

    def rises_from(self, centre: Term, sign: str = "≥", *, level: bool = False) -> bool:
        """`level` says that the function is known to be 0 at the centre."""
        if not self._reaches(centre):
            return False
        start = self.at(self.body, centre)
        strict = sign == ">" and not has_sign(start, ">", self.assumptions)
        if strict and not has_sign(b.sub(self.x, centre), "≠", self.stated):
            return False
        if not level and not has_sign(start, "≥", self.assumptions):
            return False
        return all(self._rises(centre, way, ">" if strict else "≥") for way in (1, -1))

    def is_least_at(self, centre: Term) -> bool:
        """Whether the slope is 0 at a centre inside the interval, and rises once it is scaled by a positive
        factor. A likelihood is seldom concave in a variance or a probability, but is so in its logarithm.
        """
        low, high = self.domain.low, self.domain.high
        scales = [ONE]
        if low is not None:
            above = b.sub(self.x, b.num(low))
            scales += [above, b.mul(above, above if high is None else b.sub(b.num(high), self.x))]
        slope = without_derivatives(b.diff(self.body, self.x))
        return (
            self._reaches(centre)
            and has_sign(self.at(slope, centre), "=", self.assumptions, 4 * LEMMA_STEPS)
            and any(has_sign(b.diff(b.mul(scale, slope), self.x), "≥", self.assumptions) for scale in scales)
        )

    def _reaches(self, centre: Term) -> bool:
        """Whether the centre is in the interval or at its end, and the function is smooth there too."""
        ends = [
            b.compare(self.x, sign, b.num(end))
            for sign, end in (("≥", self.domain.low), ("≤", self.domain.high))
            if end is not None
        ]
        limits = [c for c in (*ends, *self.assumptions.conditions) if self.x.name in free_names(c)]
        gaps = [self.at(b.sub(*(c.args if c.op in ("gt", "ge") else c.args[::-1])), centre) for c in limits]
        others = tuple(c for c in self.assumptions.conditions if c not in limits)
        there = replace(self.assumptions, conditions=others)
        touched = [gap for gap in gaps if not has_sign(gap, ">", there)]
        needs = _needs(self.body, {self.x.name}) if touched else []
        return all(has_sign(gap, "≥", there) for gap in touched) and all(
            has_sign(self.at(term, centre), sign, there) for term, sign in needs
        )

    def _rises(self, centre: Term, way: int, sign: str) -> bool:
        away = b.mul(b.num(way), b.sub(self.x, centre))
        if has_sign(away, "≤", self.assumptions):
            return True
        beyond = self.assumptions.supposing(b.compare(away, ">", ZERO))
        slope, rises, lifts = self.body, False, sign == "≥"
        for _ in range(MAX_DERIVATIVES):
            slope = folded(without_derivatives(b.mul(b.num(way), b.diff(slope, self.x))))
            if not rises and has_sign(slope, sign, beyond):
                return True
            # A slope that is only never negative is enough, once the function has left its start.
            rises = rises or (sign == ">" and has_sign(slope, "≥", beyond))
            if not has_sign(self.at(slope, centre), "≥", self.assumptions):
                return False
            lifts = lifts or has_sign(self.at(slope, centre), ">", self.assumptions)
            if rises and lifts:
                return True
        return False


def is_smooth(term: Term, names: set[str], assumptions: Assumptions) -> bool:
    """Whether it has derivatives of every order by these names, throughout the assumptions."""
    return all(has_sign(part, sign, assumptions) for part, sign in _needs(term, names))


def _needs(term: Term, names: set[str]) -> list[tuple[Term, str]]:
    """The signs that parts must have for the term to be smooth."""
    needs: list[tuple[Term, str]] = []
    seen, waiting = {term}, [term]
    while waiting:
        part = waiting.pop()
        args = part.args[1:] if part.op == "named" else part.args
        if names.isdisjoint(free_names(part)):
            continue
        if part.op == "div":
            needs.append((args[1], "≠"))
        elif part.op in ("ln", "sqrt", "gammafn", "lgamma") or (part.op == "log" and not free_names(args[1])):
            needs.append((args[0], ">"))
        elif part.op == "pow":
            exponent = args[1].args[0] if args[1].op == "neg" else args[1]
            whole = exponent.op == "num" and exponent.number.denominator == 1
            if not (whole and exponent is args[1] and exponent.number >= 0):
                needs.append((args[0], "≠" if whole else ">"))
        elif part.op not in _SMOOTH and (part.op not in ("sum", "prod") or contains(args[3], "const")):
            return [(ZERO, "≠")]
        if bound := bound_by(part):  # what is assumed of a free index says nothing of a bound one
            args = (substitute(args[0], {i: b.sym(f"any {i.name}") for i in bound}),)
        waiting += [arg for arg in args if arg not in seen]
        seen.update(args)
    return needs
