"""Whether a comparison follows from hypotheses and lemmas: over its atoms, or else term by term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from derive.reading.resolve.matching import offset
from derive.symbolic.arithmetic import RELATIONS, Answer, Arithmetic, Model, Solver
from derive.symbolic.conditions import ENTRY, places
from derive.symbolic.consequences import Known, factors_of, in_range, shape_compared, with_consequences
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.inequalities import has_sign
from derive.symbolic.lemmas import Lemma
from derive.symbolic.parts import count_of, summands, with_body
from derive.symbolic.ring import Effort, GiveUp, OverBudget, Poly
from derive.symbolic.search import Search
from derive.symbolic.signs import is_zero
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, ZERO
from derive.terms.claims import Assumptions
from derive.terms.term import Term
from derive.terms.walk import (
    free_names,
    label_of,
    rewrite,
    substitute,
    subterms,
    unnamed,
)

MAX_DEPTH = 3  # of sums within sums
# A bound is sharp if it can be this many times nearer to equality than a rival is beyond it.
SHARPNESS = 20
_ROUNDING = Fraction(1, 10**12)  # of a root in a model


def reasons(
    goal: Term, known: Sequence[Known], assumptions: Assumptions, solver: Solver, depth: int = 0
) -> list[Known] | None:
    """What the goal follows from, or None if it was not shown to."""
    with suppress(GiveUp):
        if (core := Problem(goal, known, assumptions, solver, depth).core(goal)) is not None:
            return core
    if depth == MAX_DEPTH or goal.op not in RELATIONS or goal.op == "ne":
        return None
    if goal.op == "eq" and not any(one.indices for one in known):
        return None  # the normal form has compared the sums already
    index = b.sym(f"term {depth}")
    for fold, each, rest in _term_by_term(goal, index):
        inside = assumptions.supposing(*in_range(fold, index))
        variables = {
            part.args[1] for part in subterms(goal) if part.op == "sum" and part.args[2:] == fold.args[2:]
        }
        there = [one.at(own, index) for one in known for own in one.indices if own in variables]
        if (first := reasons(each, [*there, *known], inside, solver, depth + 1)) is None:
            continue
        if (second := reasons(rest, known, assumptions, solver, MAX_DEPTH)) is not None:
            return first + second
    return None


def _term_by_term(goal: Term, index: Term) -> Iterator[tuple[Term, Term, Term]]:
    """A sum of the goal, a comparison for one of its terms, and what is then left to show."""
    pieces = list(summands(b.sub(*goal.args)))
    sums = [part for _, part in pieces if part.op == "sum"]
    for fold in {total.args[2:]: total for total in sums}.values():
        alike = [
            (scale, part) for scale, part in pieces if part.op == "sum" and part.args[2:] == fold.args[2:]
        ]
        each = b.add(
            *(b.mul(scale, substitute(part.args[0], {part.args[1]: index})) for scale, part in alike)
        )
        rest = b.add(*(b.mul(scale, part) for scale, part in pieces if (scale, part) not in alike))
        weak = b.WEAKER.get(goal.op, goal.op)
        yield fold, Term(weak, (each, ZERO)), Term(goal.op, (rest, ZERO))
        # Or each term takes a share of the rest: an even one, or that of its weight.
        weights = [f for f in factors_of(fold.args[0]) if f.op == "named" and label_of(f).op == "call"][:1]
        if rest is not ZERO and goal.op == weak and INFINITY not in fold.args:
            weight = weights[0] if weights else b.div(ONE, count_of(fold))
            share = b.mul(substitute(weight, {fold.args[1]: index}), rest)
            left_over = b.mul(b.sub(ONE, with_body(fold, weight)), rest)
            last = Term(weak, (left_over, ZERO)) if weights else b.compare(count_of(fold), "≥", ONE)
            yield fold, Term(weak, (b.add(each, share), ZERO)), last


class Problem:
    """A goal with all that may bear on it, in one normal form. Goals of the same parts can be asked too."""

    def __init__(
        self, goal: Term, known: Sequence[Known], assumptions: Assumptions, solver: Solver, depth: int = 0
    ) -> None:
        self.solver, self.models = solver, list[Model]()
        self.shape, self.assumptions = shape_compared(goal), assumptions
        self._plain_terms: dict[Term, Term] = {}
        self.defined = _not_always_real(goal)
        self.rewrites = {one: found for one in known if (found := _as_rewrite(one))}
        fitting = [
            one for one in known if shape_compared(one.term) in ((), self.shape) and one not in self.rewrites
        ]
        self.solved = [one for one in known if one not in fitting and one.term.op == "eq" and not one.indices]
        facts = with_consequences(
            self._rewritten(goal), [self._known(one) for one in fitting], assumptions, depth
        )
        assumptions = assumptions.supposing(*(one.term for one in self.solved if one not in self.rewrites))
        sides = [self._plain(term) for term in (goal, *(one.term for one in facts))]
        self.lowering = Search(sides, assumptions).entered(Effort(aligned=True))
        self.arithmetic = Arithmetic(self.lowering.ring)
        (self.place, _), *others = (
            places(self.lowering, ENTRY, *goal.args) if self.shape else [(self.lowering.top, [])]
        )
        if others:
            raise GiveUp
        # Signs that one part teaches simplify the others, so all are lowered before any is translated.
        self._gaps(goal)
        facts = [one for one in facts if self._lowers(one.term)]
        self.lowering.ring.case.memo.clear()
        self.facts: dict[str, Known] = {}
        for one in facts:
            with suppress(GiveUp):
                if any(self._gaps(one.term)):
                    self.facts.setdefault(self._formula(one.term), one)
        self.stated = list(self._stated(assumptions))

    def core(self, goal: Term) -> list[Known] | None:
        """As few facts as leave no exception to the goal. They do not contradict each other."""
        if goal.op in ("eq", "le", "ge") and is_zero(self.gap(goal)):
            return self.solved
        denied = f"(not {self._formula(goal)})"
        linear = [text for text, one in self.facts.items() if _is_linear(one)]
        for texts in [linear, [*self.facts]][: 1 + (len(linear) < len(self.facts))]:
            answer = self._check([denied], texts)
            if answer.is_impossible:
                needed = self._fewest([denied], texts)
                if self._check([], needed).is_impossible:
                    return None
                return [*self.solved, *(self.facts[text] for text in needed)]
        self.models += [answer.model] if answer.model is not None else []
        return None

    def gap(self, comparison: Term) -> Poly:
        """It is at least 0 where a bound holds."""
        (gap,) = self._gaps(comparison)
        return -gap if comparison.op in ("lt", "le") else gap

    def slack(self, bound: Term) -> Fraction | None:
        """The least by which it holds at the exceptions to the goals so far, if those speak of its parts."""
        values = (self.arithmetic.value(self.gap(bound), model) for model in self.models)
        known = (-abs(value) if bound.op == "eq" else value for value in values if value is not None)
        return min((value if abs(value) > _ROUNDING else Fraction(0) for value in known), default=None)

    def is_sharp(self, bound: Term, rival: Term) -> bool:
        """Whether the facts let the bound come near to equality where the rival fails."""
        own, other = self.gap(bound), self.gap(rival)
        near = [
            self.arithmetic.compared(other, "lt"),
            self.arithmetic.compared(own * SHARPNESS + other, "le"),
        ]
        return self._check([*near, self._formula(bound)], [*self.facts]).model is not None

    def _fewest(self, kept: list[str], texts: list[str]) -> list[str]:
        """Of texts that cannot hold with those kept, by halving. The earlier are preferred."""
        if not texts or (answer := self._check(kept, [])).is_impossible:
            return []
        if len(texts) == 1 or answer.model is None:  # where Z3 gives up once, it does at every halving
            return texts
        first, second = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        second = self._fewest([*kept, *first], second)
        return [*self._fewest([*kept, *second], first), *second]

    def _check(self, facts: list[str], premises: list[str]) -> Answer:
        return self.solver.check(self.arithmetic.text([*facts, *premises, *self.stated]))

    # From terms to formulas

    def _known(self, one: Known) -> Known:
        return replace(one, term=self._rewritten(one.term))

    def _rewritten(self, term: Term) -> Term:
        """An equation holds at one point, and so is not used under a derivative."""
        if not self.rewrites:
            return term
        kept = {part: part for part in subterms(term) if part.op == "diff"}
        return substitute(term, kept | dict(self.rewrites.values()))

    def _plain(self, term: Term) -> Term:
        if term not in self._plain_terms:
            self._plain_terms[term] = rewrite(without_derivatives(self._rewritten(term)), self._whole_power)
        return self._plain_terms[term]

    def _whole_power(self, part: Term) -> Term:
        """The normal form takes the logarithm of a base. Where that may be 0, the power is kept whole."""
        if part.op != "pow" or part.shape or not free_names(part.args[1]):
            return part
        base, (count, more) = part.args[0], offset(part.args[1])
        if more < 0 or more.denominator > 1 or has_sign(base, ">", self.assumptions):
            return part
        return b.mul(b.call("power(#,#)", base, count), b.power(base, b.num(more)))

    def _lowers(self, term: Term) -> bool:
        try:
            self._gaps(term)
        except OverBudget:
            raise
        except GiveUp:
            return False
        return True

    def _gaps(self, term: Term) -> list[Poly]:
        if term.op not in RELATIONS:
            return [gap for part in term.args for gap in self._gaps(part)]
        # That a premise has a logarithm at some point does not show that the point is in its domain.
        with self.lowering.guarded(not _not_always_real(term) <= self.defined):
            left, right = self.lowering.values(self._plain(term).args, self.place)
        return [left - right]

    def _formula(self, term: Term) -> str:
        if term.op in RELATIONS:
            return self.arithmetic.compared(self._gaps(term)[0], term.op)
        if term.op not in b.CONDITIONS:
            raise GiveUp
        return f"({term.op} {' '.join(map(self._formula, term.args))})"

    def _stated(self, assumptions: Assumptions) -> Iterator[str]:
        """The normal form keeps only what it can use of these."""
        for condition in assumptions.conditions:
            with suppress(GiveUp):
                if condition.op in RELATIONS and not shape_compared(condition):
                    yield self._formula(condition)


def _not_always_real(term: Term) -> set[Term]:
    """Its logarithms and its roots, less the lengths of vectors."""
    parts = (part for part in subterms(term) if part.op in ("ln", "log", "sqrt", "asin"))
    return {part for part in parts if part.op != "sqrt" or part.args[0].op not in ("matmul", "trace")}


def _is_linear(one: Known) -> bool:
    return not isinstance(one.source, Lemma) or one.source.is_linear


def _as_rewrite(one: Known) -> tuple[Term, Term] | None:
    """From an equation that gives a vector as a function's value or gradient, which no normal form solves."""
    if one.term.op != "eq" or one.indices or not (shape := shape_compared(one.term)):
        return None
    for old, new in (one.term.args, one.term.args[::-1]):
        if unnamed(old).op in ("call", "diff") and old.shape and old not in subterms(new):
            return unnamed(old), new if new.shape else b.filled(new, shape)
    return None
