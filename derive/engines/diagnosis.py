"""Explains a failure: a counterexample to check by hand, and what unstated fact would make the link true."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from derive.engines.findings import Fails
from derive.evaluate.compare import at_any_size, compare, compare_at
from derive.evaluate.numbers import listed, shown_point
from derive.evaluate.outcomes import Agrees
from derive.evaluate.points import sample_space
from derive.evaluate.space import Space
from derive.kernel.claims import counterexample
from derive.kernel.lemmas import differentiated
from derive.kernel.objectives import OPTIMA
from derive.terms.build import BINDERS, ONE
from derive.terms.claims import Assumptions, Claim, Property
from derive.terms.domains import POSITIVE, PROBABILITY, SIZE, Domain
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

# Past this many symbols or matrices, they are not tried one at a time.
MAX_SUSPECTS = 8

_DOMAINS: tuple[tuple[Domain, str], ...] = (
    (POSITIVE, "{} > 0"),
    (PROBABILITY, "0 < {} < 1"),
    (SIZE, "whole numbers {}"),
)
# Weakest first, so that the message asks for no more than it must.
_SQUARE = (Property.SYMMETRIC, Property.POSITIVE_DETERMINANT, Property.POSITIVE_DEFINITE, Property.ORTHOGONAL,
           Property.IDEMPOTENT, Property.DIAGONAL)  # fmt: skip
_OBLONG = (Property.ORTHOGONAL, Property.SIMPLEX, Property.ONE_HOT, Property.ONE_HOT_COLUMNS)
_VECTOR = (Property.UNIT, Property.SIMPLEX, Property.ONE_HOT)


def diagnose(claim: Claim, fails: Fails) -> Fails:
    if claim.sign in "≠∝" or any(contains(side, *OPTIMA) for side in (claim.left, claim.right)):
        return fails
    slopes = differentiated(claim) or claim
    noun = "side" if slopes is claim else "side's derivative"
    exact = replace(slopes, sign=claim.sign.replace("≈", "="))
    witness = fails.witness or counterexample(exact)
    if witness and (values := witness.values):
        where = f"at {shown_point(values.point)} " if values.point else ""
        message = f"{where}the left {noun} is {values.left}, the right {noun} {values.right}"
        fails = replace(fails, message=message, counterexample=values.point or None, witness=witness)

    def holds(assumptions: Assumptions, wanted: Claim = exact) -> bool:
        narrowed = replace(wanted, assumptions=assumptions)
        return all(isinstance(compare(narrowed, thorough=thorough), Agrees) for thorough in (False, True))

    sides = (exact.left, exact.right)
    if domain := unstated_domain(free_symbols(*sides), sides, claim.assumptions, holds):
        return replace(fails, true_if=domain, only_for_unstated_domain=True)
    small = at_any_size(exact) or exact  # a large matrix with a property is slow to draw
    trials = (t for t in _with_properties(sides, small.assumptions) if _is_promising(small, t[1]))
    return replace(fails, true_if=next((words for words, narrowed in trials if holds(narrowed, small)), ""))


def _is_promising(claim: Claim, assumptions: Assumptions) -> bool:
    """At one point, drawn with no search: a property may clash with the stated ones, and leave no point."""
    points = sample_space(Space((claim.left, claim.right), assumptions), 1, real=False)
    return any(isinstance(compare_at(claim, point), Agrees) for point in points)


def unstated_domain(
    symbols: Sequence[Term],
    terms: Sequence[Term],
    assumptions: Assumptions,
    holds: Callable[[Assumptions], bool],
    count: int = len(_DOMAINS),
) -> str:
    """Words such as "true for x > 0", if it holds once symbols with no stated domain are narrowed.

    Only the first `count` narrower domains are tried.
    """
    parts = list(subterms(*terms))
    counted = [t for part in parts for t in (*part.shape, *(part.args if part.op == "sym" else ()))]
    counted += [
        t for part in parts if part.op in BINDERS - {"integral", "limit", "at"} for t in part.args[2:]
    ]
    stated = set(assumptions.domains).union(assumptions.properties, *map(free_names, counted))
    loose = {t.name: t for t in (*symbols, *(p for p in parts if p.op == "call")) if t.name not in stated}

    def holds_for(names: Iterable[str], domain: Domain) -> bool:
        return holds(assumptions.with_domains(dict.fromkeys(names, domain)))

    for domain, wording in _DOMAINS[:count]:
        names = [name for name, term in loose.items() if term.op == "sym" or not domain.whole]
        if names and holds_for(names, domain):
            for name in list(loose)[:MAX_SUSPECTS]:
                fewer = [other for other in names if other != name]
                if fewer and holds_for(fewer, domain):
                    names = fewer
            return "true for " + wording.format(", ".join(latex(loose[name]) for name in names))
    return ""


def _with_properties(sides: Sequence[Term], assumptions: Assumptions) -> Iterator[tuple[str, Assumptions]]:
    matrices = list({s.name: s for s in free_symbols(*sides) if s.shape}.values())[:MAX_SUSPECTS]
    squares = [symbol for symbol in matrices if symbol.shape[0] is symbol.shape[1]]
    trials = [
        ([symbol], wanted)
        for symbol in matrices
        for wanted in (_SQUARE if symbol in squares else _VECTOR if ONE in symbol.shape else _OBLONG)
    ]
    if len(squares) > 1:
        trials.append((squares, Property.SYMMETRIC))
    for symbols, wanted in trials:
        known = assumptions.properties
        more = {str(symbol.name): known.get(symbol.name, frozenset()) | {wanted} for symbol in symbols}
        wording = f"true if {listed(map(latex, symbols))} {'are' if symbols[1:] else 'is'} {wanted}"
        yield wording, replace(assumptions, properties={**known, **more})
