r"""`\arg\max` and `\arg\min`: the log-likelihood, the score, its root, and why that is the optimum."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from derive.derivations.forms import Forms
from derive.derivations.gradients import differentiate, formula_of
from derive.derivations.numbers import finish
from derive.derivations.slopes import Forward, jacobian
from derive.derivations.solving import NoClosedForm, solved, solved_together
from derive.derivations.surface import (
    Stuck,
    depends,
    is_quantity,
    length,
    replaced,
    shortest,
    unfolded,
)
from derive.derivations.working import Line, Worked, Working
from derive.engines.decide import decide, holds_numerically
from derive.kernel.objectives import Goal, is_likelihood, posed, variables_and_bounds
from derive.policy.judge import confirmation_of
from derive.policy.verdicts import Verdict
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.optima import is_concave
from derive.symbolic.prove import safely
from derive.terms import build as b
from derive.terms.build import ZERO
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import COUNT, REAL, SIZE, Domain
from derive.terms.fold import folded
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, subterms

NO_CLOSED_FORM = "the root of the score equations, for which no closed form was found"
ONE_OF_THE_ROOTS = "the best root of the score equations, which may have several and no closed form"
LIKELIHOOD_LETTERS = ("L", "l", r"\ell")


def optimise(forms: Forms, term: Term, *, is_estimate: bool = False) -> Worked:
    """Only the parameter of a likelihood gets a range that the text does not state.

    For an estimate, the score equations are a result even where their root is not shown to be the optimum.
    """
    is_open = not (is_estimate or _is_named_likelihood(term))
    goal = posed(term, _with_widest_domains(term, forms.assumptions) if is_open else forms.assumptions)
    if goal is None:
        raise Stuck("the objective must depend on each variable, and a range must have numbers for its ends")
    names = [
        name for name in forms.names if not any(depends(name, v) for v in term.args[1:] if v.op == "pow")
    ]
    counts = [part.args[3] for part in subterms(term) if part.op in ("sum", "prod") and part.args[2] is b.ONE]
    domains = {count.name: SIZE for count in counts if count.op == "sym"} | {**goal.assumptions.domains}
    tallies = [part.args[0] for part in subterms(term) if part.op == "factorial"]
    domains = {tally.name: COUNT for tally in tallies if tally.op == "sym"} | domains
    assumptions = replace(goal.assumptions, domains=domains)
    variables, bounds = variables_and_bounds(term)
    assumed = [x for x in variables if x.op == "sym" and x.name not in forms.assumptions.domains]
    optimum = _Optimum(Forms(assumptions, forms.style, names), term, goal, is_estimate=not is_open)
    return optimum.worked([] if is_open or bounds else assumed)


def _is_named_likelihood(term: Term) -> bool:
    """By its form, or as `L(θ)` and `P(D | p)` are. `P(x)` may be a profit, and `L(x)` a length."""
    name, variables = label_of(term.args[0]).name, free_symbols(*variables_and_bounds(term)[0])
    are_parameters = all(x.name.letter in ("p", "q") or x.name.letter.startswith("\\") for x in variables)
    is_named = (name.letter in LIKELIHOOD_LETTERS and are_parameters) or "|" in name.brackets
    return is_named or contains(term.args[0], "prod", "binomial", "factorial")


def _with_widest_domains(term: Term, assumptions: Assumptions) -> Assumptions:
    """A variable with no stated range takes every value at which the objective has one."""
    restricted = [
        part.args[0]
        for part in subterms(term.args[0])
        if part.op in ("ln", "log", "sqrt") or (part.op == "pow" and not _is_whole(part.args[1], assumptions))
    ]
    factors = {
        folded(f) for base in restricted for f in (base.args if base.op in ("mul", "div") else (base,))
    }
    domains = {
        str(variable.name): Domain(
            Fraction(0) if variable in factors else None,
            Fraction(1) if folded(b.sub(b.ONE, variable)) in factors else None,
            low_open=variable in factors,
            high_open=folded(b.sub(b.ONE, variable)) in factors,
        )
        for variable in variables_and_bounds(term)[0]
        if variable.op == "sym" and not variable.shape
    }
    return assumptions.with_domains({**domains, **assumptions.domains})


def _is_whole(exponent: Term, assumptions: Assumptions) -> bool:
    value = folded(exponent)
    domain = assumptions.domains.get(value.name, REAL)
    return value.number.denominator == 1 if value.op == "num" else domain.whole


def _taken_range(domain: Domain) -> str:
    if domain.low != 0:
        return ""
    return ", among probabilities" if domain.high == 1 else ", among positive values"


class _Optimum:
    def __init__(self, forms: Forms, term: Term, goal: Goal, *, is_estimate: bool) -> None:
        self.is_estimate = is_estimate
        self.forms, self.term, self.goal, self.variables = forms, term, goal, goal.variables
        self.working = Working(forms)
        self.largest = term.op == "argmax"
        self.kind = "maximum" if self.largest else "minimum"
        self.clamped: Verdict | None = None  # of a root that is kept within the range
        self.objective, self.formula = self._objective()

    def _moves(self, term: Term) -> bool:
        return any(depends(term, variable) for variable in self.variables)

    def _objective(self) -> tuple[Term, Term]:
        """What is differentiated, as it is named and as it is written out."""
        forms, objective = self.forms, self.goal.objective
        formula = forms.tidy(
            unfolded(formula_of(objective), lambda name: self._moves(name) and not is_quantity(name))
        )
        if self.largest and is_likelihood(objective):
            logarithm, spread = forms.style.log(objective), forms.with_logs_spread(forms.style.log(formula))
            if self.working.aside(logarithm, (spread, "the logarithm has the same maximum")):
                return logarithm, spread
        spread = forms.with_logs_spread(formula)
        reason = "spread the logarithms"
        if spread is not formula and self.working.aside(objective, (spread, reason)):
            return objective, spread
        return objective, forms.tidy(formula_of(objective))

    def _slope(self, term: Term, variable: Term) -> Term:
        lone = free_names(self.formula) == {variable.name}
        return b.diff(term, variable, r"\nabla" if variable.shape else "d" if lone else r"\partial")

    def _score(self, variable: Term) -> Term:
        forms = self.forms.without(lambda name: name is self.goal.objective)
        if variable.shape:
            named = self.objective if self.objective.op == "named" else b.named(self.objective, self.formula)
            return differentiate(Working(forms, self.working.lines), self._slope(named, variable))
        raw = Forward(forms, variable).slope(self.formula)
        short = forms.short(raw)
        score = short if 2 * length(short) <= length(raw) else raw
        self.working.chain(self._slope(self.objective, variable), (raw, "differentiate"), (score, "simplify"))
        return score

    def worked(self, assumed: list[Term]) -> Worked:
        """`assumed` are the variables whose range the text does not state."""
        scores = [self._score(variable) for variable in self.variables]
        count = len(self.working.lines)
        try:
            value, reason = self._located(scores)
        except NoClosedForm:
            if not (is_sure := self._curves_one_way()) and not self.is_estimate:
                raise
            del self.working.lines[count:]
            for score in scores:
                self.working.pose(score, ZERO, "solve this score equation numerically")
            first, *others = (b.compare(score, "=", ZERO) for score in scores)
            equations = Term("and", (first, *others)) if others else first
            remark = NO_CLOSED_FORM if is_sure else ONE_OF_THE_ROOTS
            return Worked(tuple(self.working.lines), equations, remark=remark)
        if not (verdict := self.working.check(self.term, "=", value) or self.clamped):
            raise Stuck(f"{plain(value)} is stationary, but could not be confirmed as the {self.kind}")
        reason += "".join(_taken_range(self.goal.domain(variable)) for variable in assumed[:1])
        self.working.lines.append(Line(self.term, "=", value, reason, verdict))
        return finish(self.working, value)

    def _curves_one_way(self) -> bool:
        """Then any stationary point is the optimum."""
        height = without_derivatives(self.goal.objective if self.largest else b.neg(self.goal.objective))
        return bool(safely(lambda: is_concave(height, self.variables, self.forms.assumptions) or None))

    def _located(self, scores: list[Term]) -> tuple[Term, str]:
        if len(scores) > 1:
            if any(variable.shape for variable in self.variables):
                raise Stuck("an optimum over a vector and another variable at once is not worked out")
            equations = [(score, ZERO, "set the slope to zero, and solve") for score in scores]
            values = solved_together(self.working, equations, self.variables)
            return b.matrix([[value] for value in values]), f"the only stationary point, and the {self.kind}"
        (score,), (variable,) = scores, self.variables
        if variable.shape:
            return self._linear(score, variable)
        if end := self._end(score, variable):
            return end
        self.working.pose(score, ZERO, "set the slope to zero, and solve")
        found = solved(self.working, variable) if depends(score, variable) else []
        if len(found) == 1 and self.working.check(self.term, "=", found[0]):
            self._require_inside(found[0], variable)
            return self._short(found[0]), self._why(score, variable, found[0])
        domain = self.goal.domain(variable)
        if len(found) == 1 and free_names(found[0]) and (kept := self._within(found[0], variable, domain)):
            return kept, "the root if it is in the range, and else the nearest end"
        ends = [self.forms.style.number(end) for end in (domain.low, domain.high) if end is not None]
        best = [
            value for value in dict.fromkeys([*found, *ends]) if self.working.check(self.term, "=", value)
        ]
        if best[1:]:
            raise Stuck(f"the {self.kind} is reached at {' and at '.join(map(plain, best))}")
        if best:
            return best[0], "the best of the stationary points and the ends of the range"
        hint = f"; {plain(variable)} has no stated range" * (domain == REAL)
        raise Stuck(f"no {self.kind} was found: no stationary point or end of the range is best{hint}")

    def _require_inside(self, root: Term, variable: Term) -> None:
        """Data are taken to give an estimate that is positive, or below 1. Any other bound may be passed."""
        domain = self.goal.domain(variable)
        for end, sign in ((domain.low, "≥"), (domain.high, "≤")):
            is_usual = end is None or (self.is_estimate and (end == 0 or (end == 1 and domain.low == 0)))
            if not (is_usual or self.working.check(root, sign, b.num(end or 0))):
                raise Stuck(f"{plain(root)} may be outside the range, and then there is no {self.kind}")

    def _within(self, root: Term, variable: Term, domain: Domain) -> Term | None:
        """What rises up to its root, and falls after it, is best at the nearest value that is allowed."""
        assumptions = self.forms.assumptions
        others = {name: one for name, one in assumptions.domains.items() if name != variable.name}
        claim = Claim(self.term, "=", root, replace(assumptions, domains=others))
        wide = posed(self.term, claim.assumptions)
        is_wider = wide and wide.domain(variable).meet(domain) == domain
        if not (wide and is_wider and (verdict := confirmation_of(decide(claim)))):
            return None
        value = self._short(root)
        limits = wide.domain(variable)
        for op, end, limit in (("max", domain.low, limits.low), ("min", domain.high, limits.high)):
            if end is not None and end != limit:
                if end not in domain:
                    return None
                value = b.apply(op, value, self.forms.style.number(end))
        self.clamped = verdict if self._curves_one_way() else None
        return value if self.clamped else None

    def _short(self, root: Term) -> Term:
        return shortest(self.forms.without(self._moves).short(root), root)

    def _sign_of(self, term: Term) -> str | None:
        claims = (Claim(term, sign, ZERO, self.forms.assumptions) for sign in "<>")
        return next((claim.sign for claim in claims if holds_numerically(claim)), None)

    def _end(self, score: Term, variable: Term) -> tuple[Term, str] | None:
        """A slope of one sign leads to an end of the range."""
        sign, domain = self._sign_of(score), self.goal.domain(variable)
        end = domain.high if (sign == ">") == self.largest else domain.low
        if sign is None or end is None:
            return None
        value = self.forms.style.number(end)
        if not self.working.check(self.term, "=", value):
            return None
        slope = "positive" if sign == ">" else "negative"
        return value, f"the slope is always {slope}, so the {self.kind} is on the boundary"

    def _why(self, score: Term, variable: Term, root: Term) -> str:
        """Show the curvature: everywhere if it has one sign, else at the root."""
        forms, wanted = self.forms.without(self._moves), "≤" if self.largest else "≥"
        opened = unfolded(score, self._moves)
        curvature = Forward(forms, variable).slope(forms.tidy(opened))
        if 3 * length(short := forms.short(curvature)) <= 2 * length(curvature):
            curvature = short
        second = self._slope(self._slope(self.objective, variable), variable)
        reason = f"differentiate again; it is never {'positive' if self.largest else 'negative'}"
        if self.working.check(curvature, wanted, ZERO) and self.working.aside(second, (curvature, reason)):
            return f"{'concave' if self.largest else 'convex'}, so the root is the {self.kind}"
        with suppress(Stuck):
            factored = forms.factored(forms.expanded(forms.tidy(opened), only=variable))
            self.working.aside(second.args[0], (factored, "in factors, to show its sign"))
        return (
            f"the slope turns from {'rising to falling' if self.largest else 'falling to rising'} only here"
        )

    def _linear(self, score: Term, variable: Term) -> tuple[Term, str]:
        """The normal equations: the gradient of a quadratic is `H w + g(0)`."""
        forms = self.forms.without(self._moves)
        if variable.shape[1] is not b.ONE:
            raise Stuck("an optimum is worked out over numbers or one column vector, not over a matrix")
        opened = forms.tidy(unfolded(score, self._moves))
        hessian = forms.short(jacobian(forms, opened, variable))
        if depends(hessian, variable) or hessian is ZERO:
            raise NoClosedForm(variable)
        start = forms.tidy(replaced(opened, {variable: ZERO}.get))
        scale = _scale(forms, hessian)
        matrix, side = (forms.short(forms.over(part, scale)) for part in (hessian, forms.negated(start)))
        root = forms.short(forms.dot(forms.tidy(b.inverse(matrix)), side))
        self.working.pose(score, ZERO, "set the gradient to zero, and solve")
        self.working.follows(forms.dot(matrix, variable), side, "collect terms", variable)
        self.working.follows(variable, root, "multiply by the inverse", variable)
        self.working.aside(
            self._slope(self._slope(self.objective, variable), variable), (hessian, "the Hessian")
        )
        definite = "negative" if self.largest else "positive"
        return root, f"the Hessian is {definite} definite, so the root is the {self.kind}"


def _scale(forms: Forms, matrix: Term) -> Term:
    """The scalar in front of the first term."""
    scalar = forms.scalar_and_array(matrix)[0]
    inner = forms.scalar_and_array(matrix)[1]
    return forms.times(scalar, _scale(forms, inner.args[0])) if inner.op == "add" else scalar
