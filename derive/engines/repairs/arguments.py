"""The search for one slip of the pen in a bound.

Any bound follows once it is weakened enough, and authors loosen bounds by facts that they leave unsaid. So an
edit counts only if the mended bound is sharp, and the written one fails where such facts would hold.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple

from derive.engines.algebra import holds_numerically
from derive.engines.arguments import by_hypotheses, by_values, steps_for, without_laws
from derive.engines.budget import decided
from derive.engines.findings import Fails, Repair
from derive.engines.identities import equation, inequality
from derive.engines.questions import question
from derive.engines.repairs.candidates import counting_names, mentions
from derive.engines.repairs.edits import FEW_VARIANTS, MANY_VARIANTS, Edit
from derive.engines.repairs.search import with_repair
from derive.engines.repairs.sites import Material, Site, sites, written_parts
from derive.engines.repairs.smallness import changed_weight
from derive.kernel.arguments import assuming
from derive.terms import build as b
from derive.terms.build import REVERSED
from derive.terms.claims import Claim, Hypothesis
from derive.terms.domains import POSITIVE, REAL, SIZE, Domain
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, subterms
from derive.terms.work import Exhausted, metered, spend

if TYPE_CHECKING:
    from derive.symbolic.entailment import Problem

# Edits that are looked at, and of those that hold at every exception so far, edits put to the solver.
MAX_EDITS, MAX_ASKED = 150, 8
EDIT_STEPS = 20
MAX_CHANGE = 2  # symbols and digits
_KINDS = ("sign", "number", "term", "operator", "factor", "ratio", "exponent")
_ARITHMETIC = ("add", "neg", "mul", "div", "pow", "exp", "sqrt")
# These change a bound in the same way at small and at large values.
_EVEN_KINDS = ("sign", "number", "direction", "operator")
_SMALL, _LARGE, _MANY = Domain(high=Fraction(1, 8)), Domain(low=Fraction(1)), Domain(low=Fraction(4))


class Slip(NamedTuple):
    claim: Claim  # under the hypotheses that the mended bound needs
    fails: Fails
    repair: Repair
    hypotheses: tuple[Hypothesis, ...]


@question
def slip_in_step(claim: Claim, hypotheses: Sequence[Hypothesis]) -> Slip | None:
    from derive.symbolic.search import FAILURES

    with suppress(Exhausted, *FAILURES), metered(steps_for(claim)):
        for repair in _sharp_repairs(_as_is_usual(without_laws(claim), in_regime=True), hypotheses):
            mended = with_repair(claim, repair)
            if (found := by_hypotheses(mended, hypotheses)) is None:
                continue
            is_number = repair.kind == "factor" and _symbols(repair.old) == _symbols(repair.new)
            is_even = repair.kind in _EVEN_KINDS or is_number or claim.sign == "="
            return (
                _exception(claim, repair, found.hypotheses)
                if is_even or _is_stronger(claim, mended)
                else None
            )
    return None


def _exception(claim: Claim, repair: Repair, hypotheses: tuple[Hypothesis, ...]) -> Slip | None:
    """A bound that is a little too strong fails only near where its hypotheses hold with equality."""
    met = [replace(h, term=Term("eq", h.term.args)) if h.term.op in ("le", "ge") else h for h in hypotheses]
    for chosen in dict.fromkeys([hypotheses if repair.kind == "direction" else tuple(met), hypotheses]):
        conditional = _as_is_usual(by_values(assuming(claim, chosen)), in_regime=True)
        if isinstance(
            fails := decided(partial(equation if claim.sign == "=" else inequality, conditional)), Fails
        ):
            return Slip(conditional, fails, repair, hypotheses)
    return None


def _sharp_repairs(claim: Claim, hypotheses: Sequence[Hypothesis]) -> Iterator[Repair]:
    """Each edit that does not follow leaves an exception, which rules out others at no cost."""
    from derive.symbolic.arithmetic import Solver
    from derive.symbolic.consequences import known_from
    from derive.symbolic.entailment import Problem
    from derive.symbolic.ring import GiveUp

    goal = _comparison(claim)
    problem = Problem(goal, known_from(hypotheses), claim.assumptions, Solver())
    if problem.core(goal) is not None or not problem.models:
        return
    if goal.op != "eq" and any(_may_be_dropped(problem, goal, term) for term in _terms(claim.left)):
        return
    asked = 0
    for repair, is_in_an_exponent in _edits(claim):
        spend(EDIT_STEPS)
        bound = _comparison(with_repair(claim, repair))
        with suppress(GiveUp):
            slack = problem.slack(bound)
            # An edit to an exponent makes a new quantity, of which the exceptions say nothing.
            if slack < 0 if slack is not None else not is_in_an_exponent:
                continue
            own = (
                problem
                if slack is not None
                else Problem(bound, known_from(hypotheses), claim.assumptions, problem.solver)
            )
            if (repair.kind == "direction" or goal.op == "eq" or own.is_sharp(bound, goal)) and own.core(
                bound
            ) is not None:
                yield repair
            if (asked := asked + 1) == MAX_ASKED:
                return


def _may_be_dropped(problem: Problem, goal: Term, term: Term) -> bool:
    """Whether the bound follows without a term of its left side, whose sign words may have given."""
    has_any_sign = (
        contains(term, "call", "matmul")
        and problem.core(Term(b.WEAKER.get(goal.op, goal.op), (b.ZERO, term))) is None
    )
    return (
        has_any_sign and problem.core(goal.with_args((b.sub(goal.args[0], term), goal.args[1]))) is not None
    )


def _edits(claim: Claim) -> Iterator[tuple[Repair, bool]]:
    """Of the signs, numbers and plain symbols around the quantities that the bound is about."""
    if claim.sign in REVERSED:
        yield Repair(1, claim.right, claim.right, claim.right, "direction", small=True), False
    found: dict[Term, Repair] = {}
    material = Material(claim, 1, frozenset())
    carried = set(_terms(claim.left)) & set(_terms(claim.right))
    sealed = carried | {part for part in subterms(claim.right) if part.op not in _ARITHMETIC}
    places = [
        site
        for site in islice(sites(claim.right, sealed), MAX_EDITS)
        if site.term not in carried and site.term is not b.E
    ]
    edits = sorted(
        (e for e in (*FEW_VARIANTS, *MANY_VARIANTS) if e.kind in _KINDS), key=lambda e: _KINDS.index(e.kind)
    )
    for edit, site in product(edits, places):
        for new in (
            edit.variants(site, material) if edit.kind in _EVEN_KINDS[:2] or _is_plain(site, edit) else ()
        ):
            repair = Repair(1, site.term, new, site.replaced(new), edit.kind, small=True)
            is_odd = (
                new is b.ZERO
                or (b.ZERO in written_parts(new) and b.ZERO not in written_parts(site.term))
                or new.shape != site.term.shape
                or (new.op == "sqrt" and new.args[0].op != "sym")
            )
            if not (is_odd or repair.mended in found or repair.mended is claim.left) and _changes_little(
                repair
            ):
                raised = any(term.op == "exp" or (term.op == "pow" and place) for term, place in site.path())
                recounted = (
                    edit.kind in ("number", "factor")
                    and mentions(new) == mentions(site.term)
                    and not any(
                        part.op == "sym" and list(written_parts(new)).count(part) > 1
                        for part in written_parts(new)
                    )
                )
                yield found.setdefault(repair.mended, repair), raised and recounted
            if len(found) == MAX_EDITS:
                return


def _symbols(term: Term) -> list[Term]:
    return [part for part in written_parts(term) if part.op == "sym"]


def _terms(side: Term) -> tuple[Term, ...]:
    return side.args if side.op == "add" else ()


def _is_plain(site: Site, edit: Edit) -> bool:
    if edit.kind == "term":
        return not edit.borrows and site.under == "div"  # as in T + 1
    return edit.kind == "factor" or _is_coefficient(site.term)


def _is_coefficient(term: Term) -> bool:
    return all(part.op in (*_ARITHMETIC, "sym", "num") and not part.shape for part in subterms(term))


def _changes_little(repair: Repair) -> bool:
    changed = set(written_parts(repair.old)) ^ set(written_parts(repair.new))
    return changed_weight(repair) <= MAX_CHANGE and all(
        part.op in (*_ARITHMETIC, "sym", "num") and not part.name.is_word for part in changed
    )


def _comparison(claim: Claim) -> Term:
    return b.compare(claim.left, claim.sign, claim.right)


def _is_stronger(claim: Claim, mended: Claim) -> bool:
    """Whether its right side is tighter everywhere. `η² ≤ η` is no slip for `η² ≤ η²`, but needs `η ≤ 1`."""
    both = replace(claim, left=claim.right, sign="≤" if claim.sign in "<≤" else "≥", right=mended.right)
    counts = {name: SIZE for name in counting_names(claim.left) if name not in claim.assumptions.domains}
    both = replace(both, assumptions=both.assumptions.with_domains(counts))
    return holds_numerically(_as_is_usual(by_values(both), in_regime=False))


def _as_is_usual(claim: Claim, *, in_regime: bool) -> Claim:
    """With each number positive. In the usual regime, counts are large and fractions of 1 are small."""
    if claim.sign == "=":
        return claim
    terms = (claim.left, claim.right, *claim.assumptions.conditions)
    symbols = [symbol for symbol in free_symbols(*terms) if not symbol.shape]
    sizes = {size.name for symbol in free_symbols(*terms) for size in symbol.shape}
    counts = counting_names(claim.left) | counting_names(claim.right)
    domains = dict(claim.assumptions.domains)
    for symbol in symbols:
        stated = domains.get(symbol.name, REAL)
        usual = stated if stated.values or symbol.name in counts else stated.meet(POSITIVE) or stated
        if symbol.name.is_capital and stated.high is None and symbol.name not in sizes:
            usual = usual.meet(_LARGE) or usual  # a constant that bounds something
        if in_regime and not stated.values and symbol.name not in sizes:
            if stated.high == 1:
                usual = usual.meet(_SMALL) or usual
            elif stated.whole or stated.low == 1 or symbol.name in counting_names(claim.right):
                usual = usual.meet(_MANY) or usual
        domains[symbol.name] = usual
    return replace(claim, assumptions=claim.assumptions.with_domains(domains))
