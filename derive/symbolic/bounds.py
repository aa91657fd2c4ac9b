"""Bounds that sign analysis alone does not settle. Each rule reduces a bound to simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from math import floor

from derive.symbolic.calculus import by_derivatives, is_smooth
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.inequalities import has_sign
from derive.symbolic.search import Search
from derive.terms import build as b
from derive.terms.build import ONE, ZERO
from derive.terms.claims import Assumptions
from derive.terms.domains import NON_NEGATIVE, POSITIVE, REAL
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, fresh, rewrite, substitute, subterms, unnamed

# Rules applied one after the other, and the norms that one triangle inequality may join.
MAX_RULES, MAX_NORMS = 4, 4
MAX_DENSITIES = 4  # whose ratio to the weights is tried
MAX_PLACES = 3  # at which an extreme is tried
_RISING = ("exp", "ln", "sqrt", "sigmoid", "softplus", "tanh", "sinh", "atan", "erf", "normcdf")
JUMPS = ("cases", "sign", "floor", "ceil", *b.CONDITIONS)
_EXTREMES = {"maxover": "≤", "minover": "≥"}


def by_rules(large: Term, sign: str, small: Term, assumptions: Assumptions) -> str | None:
    """How `large sign small` follows, for "≥" or ">", where sign analysis has failed."""
    large, small = (rewrite(without_derivatives(side), _as_sum) for side in (large, small))
    conditions = tuple(rewrite(without_derivatives(c), _as_sum) for c in assumptions.conditions)
    return _Bound(large, sign, small, replace(assumptions, conditions=conditions), MAX_RULES).method()


def _as_sum(term: Term) -> Term:
    """An inner product, written out so that it can be bounded term by term."""
    if term.op != "matmul" or term.shape or len(term.args) != 2 or not all(arg.shape for arg in term.args):
        return term
    (row, column), index = term.args, fresh("k", term)
    return b.over(
        "sum", b.mul(b.entry(row, ONE, index), b.entry(column, index)), index, ONE, b.length(column)
    )


def tangent(gap: Term, means: Mapping[Term, Term]) -> Term:
    """The gap, a function of the means of some quantities, moved along its tangent to the quantities.

    The mean of the result is the gap, so the gap is not negative if the result never is. For a linear gap
    that compares term by term, and for a convex function of a mean it is Jensen's inequality.
    """
    moves = (b.mul(b.diff(gap, mean), b.sub(quantity, mean)) for mean, quantity in means.items())
    return without_derivatives(b.add(gap, *moves))


def with_signs(assumptions: Assumptions, means: Mapping[Term, Term]) -> Assumptions:
    """A mean has the sign that its quantity always has."""
    domains = dict(assumptions.domains)
    for mean, quantity in means.items():
        if has_sign(quantity, "≥", assumptions):
            domains[mean.name] = POSITIVE if has_sign(quantity, ">", assumptions) else NON_NEGATIVE
    return replace(assumptions, domains=domains)


class _Bound:
    def __init__(self, large: Term, sign: str, small: Term, assumptions: Assumptions, depth: int) -> None:
        self.large, self.sign, self.small = unnamed(large), sign, unnamed(small)
        self.gap, self.assumptions, self.depth = b.sub(large, small), assumptions, depth

    def method(self) -> str | None:
        rules: dict[str, Callable[[], bool]] = {
            "taking each extreme where it is attained": self._by_extremes,
            "case analysis": self._by_cases,
            "monotonicity": self._by_monotonicity,
            "induction": self._by_induction,
            "the variance of a vector": self._by_spread,
            "bounding each outcome": self._by_outcomes,
            "bounding each term": self._by_terms,
            "derivatives": lambda: by_derivatives(self.gap, self.sign, self.assumptions),
        }
        return next((name for name, rule in rules.items() if rule()), None) if self.depth else None

    def follows(
        self, large: Term, small: Term, assumptions: Assumptions | None = None, sign: str = ""
    ) -> bool:
        assumptions, sign = assumptions or self.assumptions, sign or self.sign
        return has_sign(b.sub(large, small), sign, assumptions) or bool(
            _Bound(large, sign, small, assumptions, self.depth - 1).method()
        )

    def _by_cases(self) -> bool:
        """For each of the two values of a maximum or a minimum."""
        choice = next((t for t in self._outermost("max", "min") if len(t.args) == 2), None)
        return choice is not None and all(
            self.follows(
                substitute(self.large, {choice: chosen}),
                substitute(self.small, {choice: chosen}),
                self.assumptions.supposing(b.compare(chosen, "≥" if choice.op == "max" else "≤", other)),
            )
            for chosen, other in (choice.args, choice.args[::-1])
        )

    def _by_extremes(self) -> bool:
        """An extreme that lowers the gap is one of its members. One that raises it is past any member."""
        folds = [fold for fold in self._outermost(*_EXTREMES) if fold.name]
        if not folds or self.sign != "≥" or contains(self.gap, *JUMPS):
            return False
        assumptions = self._sized(folds[0])
        for size in self._outermost("abs"):
            if contains(size, *_EXTREMES) and self._moves(size, "≤"):
                gaps = (
                    substitute(self.gap, {size: inside}) for inside in (size.args[0], b.neg(size.args[0]))
                )
                return all(self._then(gap, assumptions) for gap in gaps)
        for fold in folds:
            if self._moves(fold, _EXTREMES[fold.op]):
                index = fresh("place", self.gap, *assumptions.conditions)
                within = b.compare(fold.args[2], "≤", index), b.compare(index, "≤", fold.args[3])
                return self._then(self._at(fold, index), assumptions.supposing(*within))
        for fold in folds:
            ends = (c.args for c in assumptions.conditions if c.op == "le" and c.args[1] is fold.args[3])
            places = [index for index, _ in ends if has_sign(b.sub(index, fold.args[2]), "≥", assumptions)]
            places = [
                index
                for index in places
                if index.name.letter.startswith(("place", "member")) or _is_whole(index, assumptions)
            ]
            if places and self._moves(fold, "≥" if fold.op == "maxover" else "≤"):
                return any(
                    self._then(self._at(fold, index), assumptions) for index in places[::-1][:MAX_PLACES]
                )
        return False

    def _at(self, fold: Term, index: Term) -> Term:
        return substitute(self.gap, {fold: substitute(fold.args[0], {fold.args[1]: index})})

    def _moves(self, part: Term, sign: str) -> bool:
        """Whether the gap is linear in a part, with a slope of this sign."""
        value = b.sym("extreme")
        gap = substitute(self.gap, {part: value})
        slope = without_derivatives(b.diff(gap, value))
        flat = without_derivatives(b.diff(slope, value))
        is_inside = any(
            value.name in free_names(t) for t in subterms(gap) if t.op in ("abs", "max", "min", *_EXTREMES)
        )
        return (
            not is_inside
            and has_sign(flat, "=", self.assumptions)
            and has_sign(slope, sign, self.assumptions)
        )

    def _then(self, gap: Term, assumptions: Assumptions) -> bool:
        """With one extreme less, which costs no depth."""
        rest = _Bound(gap, self.sign, ZERO, assumptions, self.depth)
        return has_sign(gap, self.sign, assumptions) or bool(rest.method())

    def _member(self, fold: Term) -> tuple[Term, list[Term]]:
        """Any index in the range of a fold, and how each fold over that range bounds its member there."""
        index = b.sym(f"member {self.depth}")
        facts = [b.compare(fold.args[2], "≤", index), b.compare(index, "≤", fold.args[3])]
        for other in self._outermost("sum", *_EXTREMES):
            member = substitute(other.args[0], {other.args[1]: index})
            bounds = other.op in _EXTREMES or (fold.op != "sum" and has_sign(member, "≥", self.assumptions))
            if other.args[2:] == fold.args[2:] and bounds:
                facts.append(b.compare(member, _EXTREMES.get(other.op, "≤"), other))
                if other.op == "maxover" and has_sign(member, "≥", self.assumptions):
                    facts += [b.compare(_squared(member), "≤", _squared(other)), b.compare(other, "≥", ZERO)]
        return index, facts

    def _outermost(self, *ops: str) -> list[Term]:
        """The scalar parts with these ops that no binder encloses, and that have no infinite limit."""
        found, seen, waiting = [], set(), [self.gap]
        while waiting:
            if (part := unnamed(waiting.pop())) in seen:
                continue
            seen.add(part)
            if part.op in ops and not part.shape and not any(contains(end, "const") for end in part.args[2:]):
                found.append(part)
            elif part.op not in b.BINDERS:
                waiting += part.args
        return found

    def _by_monotonicity(self) -> bool:
        large, small = self.large, self.small
        if large.op == small.op and large.op in _RISING:
            real = [
                b.compare(side.args[0], "≥", ZERO) for side in (large, small) if side.op in ("ln", "sqrt")
            ]
            return self.follows(large.args[0], small.args[0], self.assumptions.supposing(*real))
        if small.op == "sqrt" and has_sign(large, "≥", self.assumptions):
            return self.follows(_squared(large), small.args[0])
        if large.op == "sqrt":
            return self.follows(large.args[0], _squared(small))
        if (merged := _with_one_logarithm(self.gap)) and has_sign(merged, self.sign, self.assumptions):
            return True
        for side, other in ((large, small), (small, large)):
            # A sum of logarithms is better compared as it stands.
            alone = free_names(side) and not any(contains(t, "ln", "log") for t in self._outermost("sum"))
            for inner, outer in _undone(side, other, self.assumptions) if alone else ():
                if self.follows(inner, outer) if side is large else self.follows(outer, inner):
                    return True
        return False

    def _by_spread(self) -> bool:
        """The squared length of a mean falls short of the mean of the squares by a sum of squares."""
        means = [part for part in subterms(self.gap) if part.op == "sum" and part.name and ONE in part.shape]
        for mean in (mean for mean in means[:MAX_PLACES] if free_names(mean) <= free_names(self.gap)):
            if (found := _weighted(mean.args[0])) and has_sign(found[0], ">", self.assumptions):
                gap = b.sub(found[1], mean)
                square = b.trace(b.matmul(*(gap, b.transpose(gap))[:: 1 if gap.shape[1] is ONE else -1]))
                spread = b.over("sum", b.mul(found[0], square), *mean.args[1:])
                if self.sign == "≥" and has_sign(b.sub(self.gap, spread), "≥", self.assumptions):
                    return True
        return False

    def _by_outcomes(self) -> bool:
        """As `_by_terms`, for expectations that were spelt out, whose weights are their leading factors."""
        sums = [total for total in self._outermost("sum") if total.name and _weighted(total.args[0])]
        if not sums or self.sign != "≥":
            return False
        sums = [total for total in self._outermost("sum") if total.args[2:] == sums[0].args[2:]]
        index, facts = self._member(sums[0])
        bodies = {total: substitute(total.args[0], {total.args[1]: index}) for total in sums}
        splits = {total: found for total, body in bodies.items() if (found := _weighted(body))}
        assumptions = self._sized(sums[0])
        for weight in dict.fromkeys(weight for weight, _ in splits.values()):
            whole = b.sub(b.over("sum", weight, index, *sums[0].args[2:]), ONE)
            if not (has_sign(weight, ">", assumptions) and has_sign(whole, "=", assumptions)):
                continue
            means = {total: b.sym(f"mean {self.depth} {k}") for k, total in enumerate(sums)}
            own = {total: rest for total, (factor, rest) in splits.items() if factor is weight}
            quantities = {
                mean: substitute(own.get(total) or b.div(bodies[total], weight), means)
                for total, mean in means.items()
            }
            inside = with_signs(assumptions.supposing(*(substitute(f, means) for f in facts)), quantities)
            each = tangent(substitute(self.gap, means), quantities)
            # The ratio of another density to this one has a mean of 1, as Gibbs' inequality needs.
            ratios = self._ratios(each, weight, index, sums[0], assumptions)
            scales = (1, -1) if contains(each, "ln", "log") else (-2,)
            shifts = (b.mul(b.num(scale), b.sub(ratio, ONE)) for ratio in ratios for scale in scales)
            for term in chain([each], (b.add(each, shift) for shift in shifts)):
                if self.follows(*self._with_plain_values(term, inside)):
                    return True
        return False

    def _ratios(
        self, each: Term, weight: Term, index: Term, total: Term, assumed: Assumptions
    ) -> Iterator[Term]:
        own = weight.args[-1] if weight.op == "mul" else weight
        named = [part for part in subterms(each) if part.op == "named" and index.name in free_names(part)]
        for other in [part for part in named if part.args[0].op == "call" and not part.shape][:MAX_DENSITIES]:
            whole = b.over("sum", substitute(weight, {own: other}), index, *total.args[2:])
            if other is not own and has_sign(b.sub(whole, ONE), "=", assumed):
                yield b.div(other, own)

    def _with_plain_values(self, gap: Term, assumptions: Assumptions) -> tuple[Term, Term, Assumptions]:
        """With a symbol for each unspecified number, which the rules for one variable need."""
        if contains(gap, *_EXTREMES) or any(part.op == "sum" and part.name for part in _outside_names(gap)):
            return gap, ZERO, assumptions
        parts = [part for part in _outside_names(gap) if not part.shape and _is_unspecified(part)]
        values = {part: b.sym(f"value {self.depth} {k}") for k, part in enumerate(parts)}
        assumptions = with_signs(assumptions, {value: part for part, value in values.items()})
        kept = tuple(substitute(c, values) for c in assumptions.conditions if not contains(c, *b.BINDERS))
        return substitute(gap, values), ZERO, replace(assumptions, conditions=kept)

    def _by_terms(self) -> bool:
        """Sums over one range are means under some weights, and `tangent` leaves a bound on one term."""
        sums = self._outermost("sum")
        sums = [total for total in sums if total.args[2:] == sums[0].args[2:]]
        count = b.add(sums[0].args[3], b.neg(sums[0].args[2]), ONE) if sums else ZERO
        if not sums or not has_sign(count, ">", self._sized(sums[0])):
            return False
        index, facts = self._member(sums[0])
        means = {total: b.sym(f"mean {self.depth} {k}") for k, total in enumerate(sums)}
        means |= {
            fold: b.sym(f"extreme {self.depth} {k}") for k, fold in enumerate(self._outermost(*_EXTREMES))
        }
        gap = substitute(self.gap, means)
        assumptions = self._sized(sums[0])
        conditions = (*assumptions.conditions, *facts)
        assumptions = replace(assumptions, conditions=tuple(substitute(c, means) for c in conditions))
        members = {means[total]: substitute(total.args[0], {total.args[1]: index}) for total in sums}
        bodies = {mean: substitute(member, means) for mean, member in members.items()}
        logs = [t.args[0] for body in bodies.values() for t in _unconditional(body) if t.op in ("ln", "log")]
        counted = any(t is sums[0].args[3] for t in subterms(gap))
        is_continuous = self.sign == "≥" and not contains(self.gap, *JUMPS)
        weights = [b.div(ONE, count), *(self._weights(sums[0], index, bodies) if is_continuous else ())]
        # Weights that the text gives come first, and even ones unless the gap has no use for the count.
        for weight in sorted(weights, key=lambda w: (w.op == "div", (w is weights[0]) != counted)):
            quantities = {mean: b.div(body, weight) for mean, body in bodies.items()}
            # A weight of 0 is the limit of small ones, and so is a logarithm's argument under it.
            positive = [b.compare(term, ">", ZERO) for term in (weight, *logs)]
            inside = with_signs(assumptions.supposing(*positive), quantities)
            each = tangent(gap, quantities)
            # The ratio of two sets of weights has a mean of 1, which is all that Gibbs' inequality needs.
            others = [other for other in weights if other is not weight and weight.op != "div" and logs]
            shifted = (b.add(each, b.div(other, weight), b.neg(ONE)) for other in others)
            if any(self.follows(term, ZERO, inside) for term in (*shifted, each)):
                return True
        return False

    def _sized(self, total: Term) -> Assumptions:
        """With the domains that use gives to sizes and limits, which outlive the sums that showed it."""
        return replace(self.assumptions, domains=Search((self.gap, total), self.assumptions).domains)

    def _weights(self, total: Term, index: Term, bodies: dict[Term, Term]) -> Iterator[Term]:
        """Those that are never negative and add up to 1: a stated family, or the terms of a sum over it."""
        families = [t for t in subterms(*bodies.values()) if t.op in ("sym", "entry") and index in t.args]
        domains = self._sized(total).domains
        for family in dict.fromkeys(families):
            symbol = family.args[0] if family.op == "entry" else family
            domain = domains.get(symbol.name, REAL)
            if (
                symbol.op != "sym"
                or domain.whole
                or domain.values
                or not has_sign(family, "≥", self.assumptions)
            ):
                continue
            whole = b.over("sum", family, index, *total.args[2:])
            if has_sign(b.sub(whole, ONE), "=", self.assumptions):
                yield family
            elif len(bodies) > 1:
                yield from (b.div(family, mean) for mean, body in bodies.items() if body is family)

    def _by_induction(self) -> bool:
        """On the upper limit of a sum of known terms: the gap starts right, and never shrinks."""
        sums = self._outermost("sum")
        if len(sums) != 1 or (n := sums[0].args[3]).op != "sym" or free_names(self.gap) != {n.name}:
            return False
        (total,), domain = sums, self._sized(sums[0]).domains.get(n.name, REAL)
        body, index, low, _ = total.args
        if n.name in free_names(body) or low.op != "num" or domain.low is None or domain.low < low.number - 1:
            return False
        following, so_far = b.add(n, ONE), b.sym("sum so far")
        gap = substitute(self.gap, {total: so_far})
        after = substitute(gap, {n: following, so_far: b.add(so_far, substitute(body, {index: following}))})
        start = b.num(floor(domain.low) + (domain.low_open or domain.low % 1 > 0))
        onward = Assumptions({n.name: replace(NON_NEGATIVE, low=start.number)})
        return (
            is_smooth(gap, {n.name}, onward)
            and has_sign(substitute(self.gap, {n: start}), self.sign, Assumptions())
            and self.follows(after, gap, onward, "≥")
        )


def _is_whole(index: Term, assumptions: Assumptions) -> bool:
    return index.op == "sym" and assumptions.domains.get(index.name, REAL).whole


def _weighted(body: Term) -> tuple[Term, Term] | None:
    """A summand as its density, with any base measure, and the rest."""
    measure: tuple[Term, ...] = ()
    if body.op == "mul" and body.args[0].op == "sym" and len(body.args) == 2:
        measure, body = body.args[:1], body.args[1]
    if body.op != "mul" or body.args[0].op != "named":
        return None
    return b.mul(*measure, body.args[0]), b.mul(*body.args[1:])


def _is_unspecified(term: Term) -> bool:
    """A call, a member of a family, or a density."""
    if term.op == "named":
        return term.args[1].op == "div" and term.args[1].args[1].op in ("sum", "call")
    return term.op == "call" or (term.op == "sym" and bool(term.args))


def _outside_names(term: Term) -> list[Term]:
    """The parts that stand under no binder and in nothing unspecified."""
    found: dict[Term, None] = {}
    waiting = [term]
    while waiting:
        if (part := waiting.pop()) not in found:
            found[part] = None
            if not (_is_unspecified(part) or part.op in b.BINDERS):
                waiting += part.args[part.op == "named" :]
    return list(found)


def _squared(term: Term) -> Term:
    term = unnamed(term)
    if term.op in ("mul", "div"):
        return term.with_args(tuple(map(_squared, term.args)))
    return term.args[0] if term.op == "sqrt" else b.power(term, b.TWO)


def _with_one_logarithm(gap: Term) -> Term | None:
    """With a difference of two logarithms as that of a ratio, which has tangent bounds of its own."""
    parts = folded(gap).args if folded(gap).op == "add" else ()
    added = [part for part in parts if part.op == "ln"]
    taken = [part for part in parts if folded(b.neg(part)).op == "ln"]
    if len(added) != 1 or len(taken) != 1:
        return None
    ratio = b.div(added[0].args[0], folded(b.neg(taken[0])).args[0])
    return b.add(b.apply("ln", ratio), *(part for part in parts if part not in added + taken))


def _undone(side: Term, other: Term, assumptions: Assumptions) -> Iterator[tuple[Term, Term]]:
    """Both sides, with the last step towards a logarithm on one of them undone."""
    if side.op == "ln" or (side.op == "log" and has_sign(b.sub(side.args[1], ONE), ">", assumptions)):
        yield side.args[0], b.power(side.args[1] if side.op == "log" else b.E, other)
    elif side.op == "softplus":
        yield b.add(ONE, b.apply("exp", side.args[0])), b.apply("exp", other)
    elif (
        side.op == "div" and contains(side.args[0], "ln", "log") and has_sign(side.args[1], ">", assumptions)
    ):
        yield side.args[0], b.mul(other, side.args[1])
    elif (
        side.op == "mul" and len(logs := [arg for arg in side.args if unnamed(arg).op in ("ln", "log")]) == 1
    ):
        scale = b.mul(*(arg for arg in side.args if arg is not logs[0]))
        if has_sign(scale, ">", assumptions):
            yield logs[0], b.div(other, scale)


def _unconditional(term: Term) -> list[Term]:
    """The parts that are worked out whenever the term is."""
    return [] if contains(term, "cases", *b.BINDERS) else list(subterms(term))
