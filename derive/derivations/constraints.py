"""An optimum under one equation: by elimination, or by a Lagrange multiplier over a family."""

from __future__ import annotations

from dataclasses import replace

from derive.derivations.forms import Forms
from derive.derivations.numbers import finish
from derive.derivations.optima import optimise
from derive.derivations.posing import Question
from derive.derivations.slopes import Forward
from derive.derivations.solving import solved
from derive.derivations.surface import Stuck, depends, new_index, unfolded, visible
from derive.derivations.working import Line, Worked, Working
from derive.kernel.objectives import variables_and_bounds
from derive.policy.verdicts import Verdict
from derive.reading.definitions import meanings
from derive.reading.statistics.maxima import logarithm
from derive.terms import build as b
from derive.terms.domains import POSITIVE, REAL
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, fresh, rewrite, substitute, unnamed

_CURVATURE = {"argmax": "<", "argmin": ">"}
_NOT_SEPARABLE = "the objective must be a sum of terms that each curve one way, and the constraint linear"


def optimum_of(question: Question) -> Worked:
    asked = question.asked
    variables, bounds = variables_and_bounds(asked)
    stems = {symbol.name.stem for symbol in free_symbols(*variables)}
    # An equation that adds up all the unknowns of an estimate ties them, with no word to say so.
    wholes = (x for x in question.equations if question.is_estimate and {*x[0].args} == {*variables})
    stated = [*(question.equations if question.says("constraint") else wholes)]
    stated += [(bound.args[0], bound.args[1]) for bound in bounds if bound.op == "eq"]
    constraints = [
        gap
        for gap in dict.fromkeys(b.sub(*sides) for sides in stated)
        if not contains(gap, "diff", "prime") and any(x.name.stem in stems for x in free_symbols(gap))
    ]
    if not constraints:
        forms, (term,) = question.posed(asked)
        is_estimate = question.is_estimate or bool(question.says("likelihood", "log-likelihood", "mle"))
        return optimise(forms, unnamed(term), is_estimate=is_estimate)
    if constraints[1:] or any(bound.op != "eq" for bound in bounds):
        raise Stuck("an optimum is worked out under one equation, and no further constraint")
    # The constraint is imposed by hand, so it is not also assumed.
    conditions = tuple(one for one in question.scope.conditions if one.op != "eq")
    question = replace(question, scope=replace(question.scope, conditions=conditions))
    objective = asked.args[0]
    body = next((d.body for d in meanings(question.scope, objective) if d.head is objective), objective)
    if question.is_estimate and body.op == "mul" and variables[2:]:
        body = logarithm(body)  # of a likelihood, which has the same maximum
    forms, (objective, gap) = question.posed(body, constraints[0])
    objective = unfolded(objective, lambda name: any(x.name.stem in stems for x in free_symbols(name)))
    members = [x for x in free_symbols(gap) if x.name.stem in stems and x.args and x.args[0].op == "sym"]
    if members and not variables[1:]:
        index = variables[0].args[0] if variables[0].args else members[0].args[0]
        return _by_multiplier(forms, asked.op, objective, gap, members[0], index)
    if len(variables) > 2 and _are_shares(forms, objective, variables):
        return _by_multiplier_over_a_list(
            forms, asked.op, objective, gap, variables, is_estimate=question.is_estimate
        )
    return _by_elimination(forms, asked, objective, gap, variables)


def _only_root(working: Working, unknown: Term) -> Term:
    roots = solved(working, unknown)
    if len(roots) != 1:
        raise Stuck(f"no single value was found for {plain(unknown)}")
    return roots[0]


def _by_elimination(forms: Forms, asked: Term, objective: Term, gap: Term, variables: list[Term]) -> Worked:
    *kept, last = variables
    working = Working(forms)
    working.pose(gap.args[0], gap.args[1].args[0], "the constraint")
    is_plain = all(x.op == "sym" and not x.shape for x in variables) and kept and depends(gap, last)
    if not is_plain or depends(slope := Forward(forms, last).slope(forms.tidy(gap)), last):
        raise Stuck(f"the constraint must be linear in {plain(last)}, and leave a variable free")
    value = _only_root(working, last)
    if not any(working.check(slope, sign, b.ZERO) for sign in "<>"):
        raise Stuck(f"the constraint does not always fix {plain(last)}")
    # The range of the last variable is left out, so a best value that is inside it is the best one there too.
    inner = optimise(forms, Term(asked.op, (substitute(objective, {last: value}), *kept)))
    if inner.remark:
        raise Stuck("no closed form was found")
    found = [row[0] for row in b.rows_of(inner.exact)] if kept[1:] else [inner.exact]
    there = substitute(value, dict(zip(kept, found, strict=True)))
    result, domain = forms.short(there), forms.assumptions.domains.get(last.name, REAL)
    ends = ((domain.low, ">" if domain.low_open else "≥"), (domain.high, "<" if domain.high_open else "≤"))
    is_inside = all(end is None or working.check(result, sign, b.num(end)) for end, sign in ends)
    if not (is_inside and (verdict := working.check(there, "=", result))):
        raise Stuck(f"the best value of {plain(last)} could not be shown to be in its range")
    line = Line(last, "=", result, "put it into the constraint", verdict)
    return Worked((*working.lines, *inner.lines, line), b.matrix([[x] for x in (*found, result)]))


def _by_multiplier(forms: Forms, op: str, objective: Term, gap: Term, member: Term, index: Term) -> Worked:
    """A sum of concave terms is largest, on a plane, where its Lagrangian is stationary."""
    multiplier, place = fresh(r"\lambda", objective, gap), new_index(objective, gap)
    own = member.with_args((place,))
    logs = [part.args[0].name for part in visible(objective) if part.op in ("ln", "log")]
    weights = [x for x in free_symbols(objective) if x.args and x.name != member.name]
    # Shares under a logarithm are positive, and so are the counts that weigh them.
    implied = {str(x.name): POSITIVE for x in (member, *weights) if member.name in logs}
    assumptions = forms.assumptions.with_domains({**implied, **forms.assumptions.domains})
    forms = Forms(assumptions, forms.style, [name for name in forms.names if not depends(name, member)])
    working, slope = Working(forms), Forward(forms, own).slope
    name = fresh(r"\mathcal{L}", objective, gap)
    lagrangian = b.named(name, b.sub(objective, b.mul(multiplier, gap)))
    working.lines.append(Line(name, "=", lagrangian.args[1], "the Lagrangian", Verdict.GIVEN))
    score = slope(forms.tidy(lagrangian.args[1]))
    is_separate = all(x is own for x in free_symbols(score) if x.name == member.name)
    is_linear = not depends(slope(forms.tidy(gap)), own)
    if not (is_separate and is_linear and working.check(slope(score), _CURVATURE[op], b.ZERO)):
        raise Stuck(_NOT_SEPARABLE)
    ends = next(part.args[2:] for part in visible(gap) if part.op == "sum")
    within = assumptions.supposing(b.compare(ends[0], "≤", place), b.compare(place, "≤", ends[1]))
    working.forms = forms = Forms(within, forms.style, forms.names)
    working.chain(b.diff(lagrangian, own), (score, "differentiate"))
    working.pose(score, b.ZERO, "set the slope to zero, and solve")
    share = _only_root(working, own)
    each = substitute(share, {place: member.args[0]})
    sides = [forms.tidy(_with_member(side, member, each)) for side in (gap.args[0], gap.args[1].args[0])]
    working.pose(sides[0], sides[1], "put it into the constraint")
    value = _only_root(working, multiplier)
    result = forms.short(substitute(share, {multiplier: value}))
    is_inside = member.name not in assumptions.domains or working.check(result, ">", b.ZERO)
    there = substitute(score, {own: result, multiplier: value})
    if not (is_inside and (verdict := working.check(there, "=", b.ZERO))):
        raise Stuck("no stationary point could be confirmed inside the range")
    result = substitute(result, {place: index})
    working.lines.append(Line(member.with_args((index,)), "=", result, _why_optimal(op), verdict))
    return finish(working, result)


def _are_shares(forms: Forms, objective: Term, variables: list[Term]) -> bool:
    """Whether each stands alone under a logarithm, and the text gives it no range of its own."""
    logged = {part.args[0] for part in visible(objective) if part.op in ("ln", "log")}
    ranges = (forms.assumptions.domains.get(x.name, POSITIVE) for x in variables)
    is_tied = any(depends(one, x) for one in forms.assumptions.conditions for x in variables)
    return logged >= set(variables) and all(one == POSITIVE for one in ranges) and not is_tied


def _by_multiplier_over_a_list(
    forms: Forms, op: str, objective: Term, gap: Term, variables: list[Term], *, is_estimate: bool
) -> Worked:
    """As for a family, with a score equation for each of `p_1`, `p_2` and `p_3`."""
    multiplier = fresh(r"\lambda", objective, gap)
    counts = {str(x.name): POSITIVE for x in free_symbols(objective) if is_estimate}
    assumptions = forms.assumptions.with_domains(
        {**counts, **forms.assumptions.domains, **{str(x.name): POSITIVE for x in variables}}
    )
    working = Working(forms := Forms(assumptions, forms.style))
    lagrangian = b.named(fresh(r"\mathcal{L}", objective, gap), b.sub(objective, b.mul(multiplier, gap)))
    working.lines.append(Line(lagrangian.args[0], "=", lagrangian.args[1], "the Lagrangian", Verdict.GIVEN))
    scores, shares = [], {}
    for x in variables:
        slope = Forward(forms, x).slope
        score = slope(forms.tidy(lagrangian.args[1]))
        is_separate = not any(depends(score, other) for other in variables if other is not x)
        is_linear = not depends(slope(forms.tidy(gap)), x)
        if not (is_separate and is_linear and working.check(slope(score), _CURVATURE[op], b.ZERO)):
            raise Stuck(_NOT_SEPARABLE)
        working.pose(score, b.ZERO, "set the slope to zero, and solve")
        scores.append(score)
        shares[x] = _only_root(working, x)
    left, right = (forms.tidy(substitute(side, shares)) for side in (gap.args[0], gap.args[1].args[0]))
    working.pose(left, right, "put them into the constraint")
    values = {multiplier: _only_root(working, multiplier)}
    values |= {x: forms.short(substitute(share, values)) for x, share in shares.items()}
    is_stationary = all(working.check(substitute(score, values), "=", b.ZERO) for score in scores)
    is_inside = all(working.check(values[x], ">", b.ZERO) for x in variables)
    if not (is_stationary and is_inside and (verdict := working.check(substitute(gap, values), "=", b.ZERO))):
        raise Stuck("no stationary point could be confirmed inside the range")
    working.lines += [Line(x, "=", values[x], _why_optimal(op), verdict) for x in variables]
    return Worked(tuple(working.lines), b.matrix([[values[x]] for x in variables]))


def _why_optimal(op: str) -> str:
    return f"the objective is {'concave' if op == 'argmax' else 'convex'}, so this is the optimum"


def _with_member(term: Term, member: Term, value: Term) -> Term:
    return rewrite(term, lambda part: value if part is member else part)
