"""Links with "≈" or with a remainder such as O(x^3). With free symbols they are confirmed or left open."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive.engines.decimals import figures, is_rounded
from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open
from derive.engines.identities import equation
from derive.engines.numbers import entries, is_closed, listed, paired, shown
from derive.kernel.claims import within
from derive.kernel.orders import DISTANCES, Order, order_proof, seems_right
from derive.terms.build import INFINITY, ONE, ZERO, add, diff, div, mul, num, power, sub
from derive.terms.claims import Claim
from derive.terms.domains import REAL
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms, unnamed

# Where no digits say how near is meant: a gap within the first share holds, and one past the second fails.
NEAR_SHARE, FAR_SHARE = Fraction(1, 100), Fraction(1, 2)
# Terms of an approximation, each of which must outweigh its error.
MAX_TERMS = 8

# Whether the remainder vanishes beside its order, or only stays bounded.
_ORDERS = {"O(#)": False, r"\mathcal{O}(#)": False, "o(#)": True, r"\mathcal{o}(#)": True}
_COUNTS = frozenset("nNmMkKdDT")
_SMALL = ("h", r"\epsilon", r"\varepsilon", r"\delta", r"\Delta", r"\eta")
_UNCONFIRMED = Open("approximation", "an approximation, with no order of error that could be confirmed")


def remainders(claim: Claim) -> list[Term]:
    return [part for part in subterms(claim.left, claim.right) if part.op == "call" and part.name in _ORDERS]


def approximately(claim: Claim, quick: bool = False) -> Finding:
    finding = equation(claim, quick)
    if is_closed(claim.left, claim.right):
        has_digits = figures(claim.right) or is_rounded(claim.right)
        return _nearly(claim, finding) if isinstance(finding, Fails) and not has_digits else finding
    if isinstance(finding, Holds):
        return finding
    gap, assumptions = sub(claim.left, claim.right), claim.assumptions
    if regime := _regime(claim):
        words = "the error is smaller than each term as " + listed(_heading(*pair) for pair in regime.items())
        attempts = [
            (
                [
                    Order(div(gap, s), v, p, True, assumptions)
                    for v, p in regime.items()
                    for s in _scales(side, v, p)
                ],
                words,
            )
            for side in (claim.right, claim.left)
        ]
    else:
        attempts = [
            (
                [Order(div(gap, power(v, num(degree))), v, ZERO, True, assumptions)],
                f"right to order {degree} as {_heading(v, ZERO)}",
            )
            for v in _scalars(claim.right)
            if (degree := _degree(claim.right, v)) and _reaches(claim, v, ZERO)
        ]
    findings = (_expansion(orders, words, quick) for orders, words in attempts)
    return next((found for found in findings if found is not _UNCONFIRMED), _UNCONFIRMED)


def _regime(claim: Claim) -> dict[Term, Term]:
    """Where the text says that the claim's symbols go."""
    tends = claim.assumptions.tends
    return {
        symbol: tends[symbol.name]
        for symbol in _scalars(sub(claim.left, claim.right))
        if symbol.name in tends
    }


def _reaches(claim: Claim, variable: Term, point: Term) -> bool:
    """Whether the stated range lets the variable tend to 0, or to infinity."""
    domain = claim.assumptions.domains.get(variable.name, REAL)
    if point is INFINITY:
        return domain.high is None
    return not domain.whole and (Fraction(0) in domain or 0 in (domain.low, domain.high))


def _scales(side: Term, variable: Term, point: Term) -> list[Term]:
    """What the error of an approximation must be small beside: its size, its change, and each of its terms.

    A ratio that tends to 1 is too little, since `1 - 1/n ≈ 1 + 1/n` has that.
    """
    if side is ZERO:
        return [ONE]
    sums = [part for part in subterms(side) if part.op == "add" and free_names(part) <= free_names(side)]
    shorter = [
        substitute(side, {part: add(*part.args[:k], *part.args[k + 1 :])})
        for part in sums
        if variable.name in free_names(part)
        for k in range(len(part.args))
    ]
    distance = variable if INFINITY in subterms(point) else sub(variable, point)
    change = [mul(distance, diff(side, variable))] if variable.name in free_names(side) else []
    return [side, *change, *(sub(side, rest) for rest in shorter)] if len(shorter) <= MAX_TERMS else [ZERO]


def _heading(variable: Term, point: Term) -> str:
    return f"{latex(variable)} → {'∞' if point is INFINITY else latex(point)}"


def _expansion(orders: list[Order], words: str, quick: bool) -> Finding:
    proof = None
    for order in () if quick else orders:
        if not (proof := order_proof(order)):
            break
    if not proof and not all(map(seems_right, orders)):
        return _UNCONFIRMED
    return Holds(proof, "expansion", words) if proof or quick else UNPROVED


def _nearly(claim: Claim, fails: Fails) -> Finding:
    left, right = entries(claim.left), entries(claim.right)
    if not left or not right:
        return _UNCONFIRMED
    share = max(abs(a - b) / max(abs(a), abs(b)) for a, b in paired(left, right) if a or b)
    if share <= NEAR_SHARE:
        proof = within(claim, NEAR_SHARE * max(map(abs, left + right)))
        return Holds(proof, "near", f"the sides differ by {shown(100 * share, 2)}%")
    return fails if share > FAR_SHARE else _UNCONFIRMED


def with_remainder(claim: Claim, quick: bool = False) -> Finding:
    (remainder, *others) = remainders(claim)
    order, regime = remainder.args[0], _regime(claim)
    summands = claim.right.args if claim.right.op == "add" else (claim.right,)
    if others or remainder not in summands or remainders(replace(claim, right=ZERO)):
        return _UNCONFIRMED
    if not regime and len(variables := _scalars(order)) == 1:
        point = _usual_limit(variables[0], order, len(summands) > 1)
        regime = {variables[0]: point} if _reaches(claim, variables[0], point) else {}
    if not regime:
        return _UNCONFIRMED
    ratio = div(sub(claim.left, substitute(claim.right, {remainder: ZERO})), order)
    orders = [Order(ratio, *pair, _ORDERS[remainder.name], claim.assumptions) for pair in regime.items()]
    headings = listed(_heading(*pair) for pair in regime.items())
    return _expansion(orders, f"the remainder has that order as {headings}", quick)


def _usual_limit(variable: Term, order: Term, ends_a_series: bool) -> Term:
    small = variable.name.startswith(_SMALL) or (ends_a_series and variable.name not in _COUNTS)
    near_zero = entries(substitute(order, {variable: num(DISTANCES[0])})) if small else None
    return ZERO if near_zero and abs(near_zero[0]) < 1 else INFINITY


def _scalars(term: Term) -> list[Term]:
    return [symbol for symbol in free_symbols(term) if not symbol.shape and not symbol.args]


def _degree(term: Term, variable: Term) -> int | None:
    """As a polynomial in the variable, or None if it is not written as one."""
    term = unnamed(term)
    if term is variable or variable.name not in free_names(term):
        return int(term is variable)
    found = [_degree(arg, variable) for arg in term.args]
    degrees = [degree for degree in found if degree is not None]
    if len(degrees) < len(found):
        return None
    if term.op in ("add", "neg"):
        return max(degrees)
    if term.op in ("mul", "matmul") or (term.op == "div" and not degrees[1]):
        return sum(degrees)
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].number in range(1, 21):
        return degrees[0] * int(term.args[1].number)
    return None
