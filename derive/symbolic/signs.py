"""The signs that a polynomial can have, from domains, conditions and what must hold for a side to be real."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, inf

from derive.symbolic.quotients import cleared, divide, factored, meaning
from derive.symbolic.ring import Atom, Monomial, Number, Poly, Ring, Undefined, ratio
from derive.symbolic.spans import ABOVE, ANY, BELOW, EVERYTHING, NIL, Span, flipped, multiplied

# Stated inequalities are chained this far: `1 ≤ j ≤ k < n` needs three.
MAX_CHAIN = 3
# Longer polynomials get interval arithmetic alone.
MAX_TERMS = 60


def atom_span(ring: Ring, atom: Atom) -> Span:
    known: Span | None = ring.case.signs.get(atom)
    if known is None:
        if atom.op == "index":
            low, high = map(span, atom.args)
            known = Span(low.low, high.high)
            if not atom.whole:
                known = Span(min(low.low, high.low), max(low.high, high.high), True, True)
        else:
            known = span(atom.args[0]) if atom.op == "base" else atom.span()
        known = ring.case.signs[atom] = known.meet(ring.case.spans.get(atom, EVERYTHING))
    return known


def span(poly: Poly) -> Span:
    total = Span(0, 0)
    poly.ring.spend(2 * sum(map(len, poly.terms)))
    for monomial, scale in poly.terms.items():
        part = Span(scale, scale)
        for atom, exponent in monomial:
            factor = (
                EVERYTHING if _lawless(poly.ring, atom, exponent) else atom_span(poly.ring, atom).to(exponent)
            )
            part = factor if part.low == part.high == 1 else part.times(factor)
        total = total.plus(part)
        if total.low == -inf and total.high == inf:
            break
    return total


def _lawless(ring: Ring, atom: Atom, exponent: Number) -> bool:
    """A phase alone need not be real, so its square may be negative; the reciprocal of gamma may be 0."""
    if atom.op == "gamma":
        return exponent < 0 and not positive(atom.args[0])
    return atom.op == "phase" and (exponent != 1 or not atom.wrap)


def signs(poly: Poly) -> int:
    if (value := poly.constant) is not None:
        return ABOVE if value > 0 else BELOW if value else NIL
    memo = poly.ring.case.signs
    known: int | None = memo.get(poly)
    if known is None:
        memo[poly] = known = span(poly).signs
        linear = all(len(m) == 1 and m[0][1] == 1 for m in poly.terms if m)
        if len(poly.terms) <= MAX_TERMS:
            for method in (_from_facts,) if linear else (_from_facts, _from_factors, _from_square):
                if known in (ABOVE, BELOW, NIL):
                    break
                memo[poly] = known = known & method(poly)
    return known


def positive(poly: Poly) -> bool:
    return signs(poly) == ABOVE


def not_negative(poly: Poly) -> bool:
    return not signs(poly) & BELOW


def nonzero(poly: Poly) -> bool:
    return not signs(poly) & NIL


def is_zero(poly: Poly) -> bool:
    if not poly:
        return True
    numerator, removed = cleared(poly)
    # A base such as an indicator may be 0 on a whole region, where its reciprocal was never used.
    return not numerator and all(
        nonzero(atom.args[0]) for atom, _ in removed if atom.op == "base" and jumps(atom.args[0])
    )


def jumps(poly: Poly) -> bool:
    """Whether it holds a step, and so may be 0 on a whole region without being 0 everywhere."""
    return any(atom.jumps for atom in poly.atoms())


def _from_facts(poly: Poly) -> int:
    case = poly.ring.case
    facts = list(case.facts.items())
    if not facts and not case.nonzero and _independent(poly):
        return ANY
    for variable in sorted(poly.free):
        if variable.op == "index" and (variable.whole or not_negative(variable.args[1] - variable.args[0])):
            (low, high), value = variable.args, poly.ring.of(variable)
            facts += [(value - low, not variable.whole), (high - value, not variable.whole)]
    result = ANY
    if case.nonzero and monic(poly) in case.nonzero:
        result = BELOW | ABOVE
    if facts:
        result &= _chained(poly, facts, MAX_CHAIN) & flipped(_chained(-poly, facts, MAX_CHAIN))
    return result


def _independent(poly: Poly) -> bool:
    """Whether it is the difference of two indices with one range, as in most deltas."""
    atoms = poly.atoms()
    return (
        len(atoms) == len(poly.terms) == 2
        and atoms[0].op == atoms[1].op == "index"
        and atoms[0].args == atoms[1].args
    )


def _chained(poly: Poly, facts: list[tuple[Poly, bool]], depth: int) -> int:
    """Take away positive multiples of facts until what is left is plainly not negative."""
    result = ANY
    for place, (fact, strict) in enumerate(facts):
        shared = (ratio(poly.terms[m], c) for m, c in fact.terms.items() if m and m in poly.terms)
        if (scale := next((scale for scale in shared if scale > 0), None)) is None:
            continue
        poly.ring.spend(len(poly.terms))
        rest = poly - fact * scale
        left = span(rest).signs
        if left & BELOW and depth > 1:
            left &= _chained(rest, facts[:place] + facts[place + 1 :], depth - 1)
        if not left & BELOW:
            if strict or left == ABOVE:
                return ABOVE
            result = NIL | ABOVE
    return result


def _from_factors(poly: Poly) -> int:
    ring, (scale, factors) = poly.ring, factored(poly)
    if len(factors) == 1 and factors[0][1] == 1 and monic(meaning(ring, factors[0][0])) == monic(poly):
        return ANY
    return multiplied(signs(ring.number(scale)), _monomial_signs(ring, factors)) if scale else NIL


def _monomial_signs(ring: Ring, monomial: Monomial) -> int:
    result = ABOVE
    for atom, exponent in monomial:
        own = signs(meaning(ring, atom))
        if _lawless(ring, atom, exponent):
            return ANY
        if exponent % 2 != 1:
            own = own & NIL | ABOVE
        result = multiplied(result, own & ~NIL if exponent < 0 and own != NIL else own)
    return result


def _from_square(poly: Poly) -> int:
    """Complete the square in one atom: a x² + b x + c = a (x + b/2a)² + (c - b²/4a)."""
    for atom in poly.atoms():
        groups = poly.by_power(atom)
        if (
            atom.wrap
            or atom.op == "phase"
            or not {1, 2} <= groups.keys() <= {0, 1, 2}
            or len(groups[2].terms) > 1
        ):
            continue
        if (lead := signs(groups[2])) in (ABOVE, BELOW):
            rest = signs(groups.get(0, poly.ring.zero) - divide(groups[1] ** 2, groups[2] * 4))
            return ANY if rest & flipped(lead) else lead | rest & NIL
    return ANY


def monic(poly: Poly) -> Poly:
    return poly * ratio(1, poly.terms[poly.ring.leading(poly)]) if poly else poly


def assume(poly: Poly, allowed: int) -> None:
    """Learn that the sign is one of those allowed. If it cannot be, the case is empty."""
    possible = signs(poly)
    if not possible & allowed:
        raise Undefined
    if not possible & ~allowed:
        return
    case, allowed = poly.ring.case, allowed & possible
    if allowed == BELOW | ABOVE:
        case.nonzero.add(monic(poly))
    if not allowed & BELOW:
        _learn(poly, allowed == ABOVE)
    if not allowed & ABOVE:
        _learn(-poly, allowed == BELOW)
    case.signs.clear()


def _learn(poly: Poly, strict: bool) -> None:
    ring = poly.ring
    if strict and poly.whole:
        poly, strict = poly - 1, False
    varying = [(monomial, scale) for monomial, scale in poly.terms.items() if monomial]
    if len(varying) == 1 and (atom := Poly(ring, {varying[0][0]: 1}).atom):
        scale = varying[0][1]
        end = Fraction(-poly.offset, scale)
        edge = (ceil(end) if scale > 0 else floor(end)) if atom.whole and end.denominator > 1 else end
        strict = strict and edge == end
        limit = Span(edge, inf, low_open=strict) if scale > 0 else Span(-inf, edge, high_open=strict)
        ring.case.spans[atom] = limit.meet(ring.case.spans.get(atom, EVERYTHING))
        return
    ring.case.facts[poly] = strict or ring.case.facts.get(poly, False)
    # Factors that are known to be positive hide the one that is not.
    scale, factors = factored(poly)
    unknown = [(a, e) for a, e in factors if _monomial_signs(ring, ((a, e),)) != ABOVE]
    if len(factors) > 1 and len(unknown) == 1 and unknown[0][1] % 2 == 1:
        _learn(meaning(ring, unknown[0][0]) * (1 if scale > 0 else -1), strict)
