"""What a stated law or density fixes: the likelihood, estimates and Fisher information."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.definitions import is_closed, meanings
from derive.reading.scope import Definition
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.aims import THE_MEAN
from derive.reading.statistics.densities import Density, Range
from derive.reading.statistics.maxima import bends_down, is_a_share, of_listed_data
from derive.reading.statistics.models import INDEX, Model, Observations, Problem, Sides, unhatted
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import formulas, placeholder
from derive.reading.statistics.restrictions import outside
from derive.reading.statistics.setting import definitions_in_scope, fact_of, setting
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, rewrite, substitute, subterms

# In the notation of `quantities.py`. A law's parameters are p and q.
# By distribution and place of the parameter: its estimate, and the information in one observation.
ESTIMATES = {
    ("Bernoulli", 0): ("mean", "1 / (p * (1 - p))"),
    ("binomial", 1): ("mean / p", "p / (q * (1 - q))"),
    ("Poisson", 0): ("mean", "1 / p"),
    ("geometric, counting trials", 0): ("1 / mean", "1 / (p**2 * (1 - p))"),
    ("geometric, counting failures", 0): ("1 / (1 + mean)", "1 / (p**2 * (1 - p))"),
    ("exponential", 0): ("1 / mean", "1 / p**2"),
    ("exponential, by its mean", 0): ("mean", "1 / p**2"),
    ("normal", 0): ("mean", "1 / q"),
    ("normal", 1): ("total((x - mean)**2) / count; known: total((x - p)**2) / count", "1 / (2 * q**2)"),
    ("normal, by its standard deviation", 0): ("mean", "1 / q**2"),
    ("normal, by its standard deviation", 1): (
        "sqrt(total((x - mean)**2) / count); known: sqrt(total((x - p)**2) / count)",
        "2 / q**2",
    ),
    ("gamma", 1): ("p / mean", "p / q**2"),
    ("gamma, by its scale", 1): ("mean / p", "p / q**2"),
    ("uniform", 0): ("smallest", ""),
    ("uniform", 1): ("largest", ""),
}
_X, _PLACE = b.sym("x"), placeholder("x")


def estimate(problem: Problem, left: Term) -> Iterator[Sides]:
    """Of maximum likelihood. That of a function of the parameter is that function of the estimate."""
    parameter, context = unhatted(left), problem.context
    sure = problem.is_maximising
    models = [] if _density(problem, parameter) else list(problem.models(parameter))
    if context.says_here("other-estimator") or any(problem.is_restricted(parameter, one) for one in models):
        return
    for model in models:
        yield from _by_law(problem, parameter, model, sure=sure)
    yield from _stationary(problem, parameter, sure=sure, is_likely=not models)
    if is_closed(problem.right) and (density := _written_density(problem, parameter)):
        yield from of_listed_data(problem, parameter, density, sure=sure)
    elif density := _density(problem, parameter):
        yield from _by_score(problem, parameter, density, problem.sample(_observed(problem)), sure=sure)
    yield from _shares(problem, parameter, sure=sure or context.says_here("stationary"))


def _by_law(problem: Problem, parameter: Term, model: Model, *, sure: bool) -> Iterator[Sides]:
    sample, row = problem.sample(model.subject), DISTRIBUTIONS.get(model.row)
    is_alike = not any(one.args for one in free_symbols(*model.parameters))
    if row and not (is_alike and model[:2] in ESTIMATES):
        others = {one for one in free_symbols(*model.parameters) if not one.args} - {parameter, INDEX}
        density = row.density(_X, *model.parameters)
        if not (row.vector or parameter in subterms(*row.support(*model.parameters))):
            found = _by_score(problem, parameter, density, sample, sure=sure and not others)
            yield from (one._replace(likely=model.likely) for one in found)
        return
    right = substitute(model.argument, {parameter: sample.right})
    ways = formulas(ESTIMATES.get(model[:2], ("",))[0])
    # Only the spread of a normal law has a second formula, for a mean that is known.
    mean, known = model.parameters[0], setting(problem.facts, "known") or ()
    is_said = len(ways) > 1 and (mean in known or THE_MEAN in known or spelling(mean).endswith("_0"))
    has_its_mean = is_said or (len(ways) > 1 and is_closed(mean))
    sure &= not (is_said and has_unknown_words(problem.context.lead))
    for formula in ways[1:] if has_its_mean else ways:
        likely = model.likely and (has_its_mean or not formula.cue)
        term = substitute(formula.term, model.values)
        if is_closed(problem.right):
            for value in problem.of_the_data(term, model.subject):
                is_sure, bars = sure and problem.values.is_sure(value), outside(right, model.domain)
                yield Sides(value.term, right, likely and value.likely, is_sure, bars=bars)
        else:
            whole = problem.is_closed_world(sample.right, *model.parameters, names=sample.names)
            yield Sides(sample.formula(term), right, likely, sure and whole)


def _density(problem: Problem, parameter: Term) -> Term | None:
    """The formula of `f(x; θ)`, unless a named law came after it."""
    calls = (b.call(f"{letter}(#{mark}#)", _X, parameter) for letter in "fp" for mark in ";|")
    found = next((one for call in calls for one in problem.context.in_force(call)), None)
    if not found or found.head.args != (_X, parameter):
        return _written_density(problem, parameter)
    if found.doubtful or contains(found.body, "cases", "call"):
        return None
    laws = fact_of(problem.facts, "laws")
    is_replaced = laws and laws.paragraph_end >= found.paragraph_end
    is_logged = found.head is setting(problem.facts, "logged") and not setting(problem.facts, "strayed")
    return None if (is_replaced or is_logged) and any(problem.models(parameter)) else found.body


def _written_density(problem: Problem, parameter: Term) -> Term | None:
    """One that words call a density, whose only unknown is the parameter, and whose range is free of it."""
    if not problem.densities or any(problem.models(parameter)):
        return None
    variable, body, ends, *_ = problem.densities[0]
    if not ends or parameter in subterms(ends.low, ends.high):
        return None
    is_alone = free_names(body) - {variable.name, "e", r"\pi"} == {parameter.name} and parameter.op == "sym"
    return substitute(body, {variable: _X}) if is_alone else None


def _observed(problem: Problem) -> Term:
    """One observation from the written density."""
    return b.sym(f"{problem.densities[0].variable.name if problem.densities else 'x'}_{{#}}", INDEX)


def _by_score(
    problem: Problem, parameter: Term, density: Term, sample: Observations, *, sure: bool
) -> Iterator[Sides]:
    """The score is 0 at the estimate, unless that is an end of the data."""
    if sample.one.name in free_names(sample.right) and not contains(
        sample.right, "maxover", "minover", "call"
    ):
        # As f'/f, it has a value at an estimate of the wrong sign too.
        each = substitute(density, {_X: sample.one})
        score = sample.over("sum", b.div(_slope(each, parameter), each))
        head = b.call(r"\mathrm{score}(#)", parameter)
        sure &= problem.is_closed_world(sample.right, density, names=sample.names)
        root = rewrite(sample.right, lambda part: b.sym("j") if part is INDEX else part)
        there, granted = head.with_args((root,)), (Definition(head, score, (parameter,)),)
        # A root is no maximum if the score rises through it, or if the density is negative there.
        rises = b.compare(Term("prime", (there,)), ">", b.ZERO)
        is_negative = b.compare(sample.over("sum", substitute(each, {parameter: root})), "<", b.ZERO)
        written = (one for one in problem.densities[:1] if one.range)
        wholes = (one.over(b.ONE) for one in written if substitute(one.body, {one.variable: _X}) is density)
        needs = tuple(b.compare(whole, "=", b.ONE) for whole in wholes)
        yield Sides(there, b.ZERO, True, sure, granted, needs=needs, bars=(rises, is_negative))


def _slope(term: Term, variable: Term) -> Term:
    return Term("diff", (term, variable), r"\partial")


def by_moments(problem: Problem, left: Term) -> Iterator[Sides]:
    """At that estimate, the law has the mean of the sample. Other moments may be matched instead."""
    parameter = unhatted(left)
    for model in problem.models(parameter):
        row, sample = DISTRIBUTIONS.get(model.row), problem.sample(model.subject)
        mean = row.moment(1, *model.parameters) if row and row.moment else b.ZERO
        if parameter not in subterms(mean) or problem.is_restricted(parameter, model):
            continue
        there = substitute(mean, {parameter: sample.right})
        if is_closed(problem.right):
            for value in problem.of_the_data(placeholder("mean"), model.subject):
                yield Sides(value.term, there, model.likely and value.likely, problem.values.is_sure(value))
        else:
            rest = substitute(sample.right, {sample.over("sum", sample.one): b.ONE})
            sure = problem.is_closed_world(rest, names=sample.names - {sample.one.name})
            yield Sides(sample.mean, there, model.likely, sure and problem.sole_unknown is parameter)


def _stationary(problem: Problem, parameter: Term, *, sure: bool, is_likely: bool) -> Iterator[Sides]:
    """With no law, the slope of the log-likelihood that the text gives is 0 at the estimate."""
    calls = (b.call(f"{letter}(#)", parameter) for letter in (r"\ell", "l"))
    known = (one for call in calls for one in meanings(problem.facts.sure, call))
    found = next(filter(problem.facts.in_scope, known), None)
    family = found and next((one for one in subterms(found.body) if one.op == "sym" and one.args), None)
    if found and family:
        sample = problem.sample(family)
        is_likely &= not found.doubtful
        sure &= is_likely and not contains(found.body, "call")
        slope = Term("prime", (found.head.with_args((sample.right,)),))
        sure &= problem.is_closed_world(sample.right, found.body, names=sample.names)
        needs = () if problem.context.says("minimised") else (bends_down(found.head, sample.right),)
        yield Sides(slope, b.ZERO, is_likely, sure, needs=needs)


def _shares(problem: Problem, share: Term, *, sure: bool) -> Iterator[Sides]:
    """Probabilities that maximise `Σ n_k log p_k` are in proportion to the counts."""
    for found in definitions_in_scope(problem.facts) if share.args else ():
        for part in (found.body, *found.body.args[: found.body.op == "add"]):
            count, log = (
                part.args[0].args if part.op == "sum" and len(part.args[0].args) == 2 else (part, part)
            )
            if log.op in ("ln", "log") and log.args[0].name == share.name and count.args == part.args[1:2]:
                if not _add_up_to_one(problem, share, found.body, part):
                    return
                whole = part.with_args((count, *part.args[1:]))
                stated = [one.head for group in problem.facts.definitions.values() for one in group]
                closed = problem.is_closed_world(problem.right, whole, share, *stated, names=set())
                yield Sides(b.div(count.with_args(share.args), whole), problem.right, sure=sure and closed)
                return


def _add_up_to_one(problem: Problem, share: Term, objective: Term, counted: Term) -> bool:
    """By a tie, a Lagrangian's term or the letter. `counted` is the `Σ n_k log p_k` of the objective."""

    def without_the_tie(part: Term) -> Term:
        sides = [one.args[0] if one.op == "neg" else one for one in part.args]
        is_gap = part.op == "eq" or (part.op == "add" and sum(one.op == "neg" for one in part.args) == 1)
        sums = [one for one in sides if one.op == "sum" and one.args[0].name == share.name]
        return b.ZERO if is_gap and len(sides) == 2 and b.ONE in sides and sums else part

    # The slope of a Lagrangian is a step of the working, and no tie.
    ties = (one for one in setting(problem.facts, "ties") or () if not contains(one, "diff"))
    said = substitute(Term("row", (objective, *ties)), {counted: b.ZERO})
    is_said = share.name in free_names(said)
    return share.name not in free_names(rewrite(said, without_the_tie)) if is_said else is_a_share(share)


def size_in(call: Term) -> Term | None:
    """The 10 of `I_{10}(θ)`, and the n of `I_n(θ)`."""
    if call.name.indices:
        return call.args[0]
    label = "".join(call.name.subscript)
    return b.sym(label) if len(label) == 1 and (label.islower() or label == "N") and label != "x" else None


def information(problem: Problem, left: Term, call: Term) -> Iterator[Sides]:
    """Of one observation or of the whole sample. `left` may be a bound such as `1 / (n I(θ))`."""
    parameter, size, says = call.args[-1], size_in(call), problem.context.says_here
    for one, model, provided in in_one_observation(problem, parameter) if call.name.brackets == "(#)" else ():
        count = size or problem.sample(model.subject, b.add(left, problem.right)).count
        is_counted = count in subterms(*model.parameters) or (not size and count in subterms(left))
        of_one = is_counted or (not size and says("one-observation"))
        of_all = not of_one and bool(size or says("whole-sample"))
        sure = problem.is_closed_world(problem.right, *model.parameters, count, names={"n"})
        sure &= not (count in subterms(*model.parameters) and says("one-observation"))
        sure &= not says("observed") and (not is_closed(problem.right) or not free_names(one))
        likely = model.likely and (of_all or bool(model.subject.args))
        for value, is_likely in [(one, model.likely)] * (not of_all) + [(b.mul(count, one), likely)] * (
            not of_one
        ):
            yield Sides(substitute(left, {call: value}), problem.right, is_likely, sure, provided=provided)


def as_information(term: Term) -> Term:
    """With `I(θ)` for minus the mean curvature of `log f(X; θ)`, and for the mean square of its slope."""

    def rule(part: Term) -> Term:
        if part.op == "neg" and part.args[0].op == "neg" and part.args[0].args[0].name.letter == "I":
            return part.args[0].args[0]
        operator = operator_of(part)
        if not (operator and operator.slots == "#" and operator.kind in ("expect", "variance")):
            return part
        body, by = part.args[-1], list[Term]()
        is_negated, is_squared = body.op == "neg", body.op == "pow" and body.args[1] is b.TWO
        body = body.args[0] if is_negated or is_squared else body
        while body.op == "diff":
            body, by = body.args[0], [*by, body.args[1]]
        density = body.args[0] if body.op in ("ln", "log") else body
        is_density = density is not body and re.fullmatch(r"[fp]\(X(_[1i])?[;|].+\)", spelling(density))
        order = len(by) * (1 + is_squared) * (1 + (operator.kind == "variance"))
        if not is_density or order != 2 or {*by} != {density.args[-1]}:
            return part
        call = b.call("I_{#}(#)", b.ONE, by[0]) if density.args[0].args else b.call("I(#)", by[0])
        return call if is_negated == (len(by) == 2) or operator.kind == "variance" else b.neg(call)

    return rewrite(term, rule) if contains(term, "diff") else term


def in_one_observation(
    problem: Problem, parameter: Term
) -> Iterator[tuple[Term, Model, tuple[Term, Term] | None]]:
    if density := _density(problem, parameter):
        if (ends := _support(problem)) and parameter not in subterms(ends.low, ends.high):
            curvature = _slope(_slope(b.apply("ln", density), parameter), parameter)
            mean, whole = map(Density(_X, density, ends).over, (b.neg(curvature), b.ONE))
            yield mean, Model("", 0, b.sym("x_{#}", INDEX), (whole,), True), (whole, b.ONE)
        return
    for model in problem.models(parameter):
        is_plain, (_, known) = model.argument is parameter, ESTIMATES.get(model[:2], ("", ""))
        for formula in formulas(known) if is_plain or parameter.op == "sym" else ():
            one, rate = substitute(formula.term, model.values), _slope(model.argument, parameter)
            if not any(symbol.args for symbol in free_symbols(one)):
                yield one if is_plain else b.mul(one, b.power(rate, b.TWO)), model, None


def _support(problem: Problem) -> Range | None:
    if problem.densities and problem.densities[0].range:
        return problem.densities[0].range
    domains = (problem.facts.sure.domains.get(name) for name in ("x", "x_{#}"))
    return next((Range.of(domain) for domain in domains if domain), None)


def is_a_bound(term: Term) -> bool:
    return bool(re.fullmatch(r"CRL?B(\(.*\))?", spelling(term)))


def bound_on(problem: Problem, left: Term) -> tuple[Term, Term] | None:
    """`g'(θ)² / I_n(θ)` for the one unknown of the latest law, and the call in it."""
    unknown, target = problem.sole_unknown, left.args[0] if left.op == "call" else problem.target
    if not (unknown and target and free_names(target) - {"e"} == {unknown.name}):
        return None
    call = b.call("I_{n}(#)", unknown)
    return b.div(b.ONE if target is unknown else b.power(_slope(target, unknown), b.TWO), call), call


def bound(problem: Problem, left: Term) -> Iterator[Sides]:
    """Only a target that the text names is sure."""
    if found := bound_on(problem, left):
        sure = left.op == "call" or bool(problem.named_target) or problem.context.is_customary
        yield from (one._replace(sure=sure and one.sure) for one in information(problem, *found))


def log_density(problem: Problem, call: Term) -> Iterator[Sides]:
    """`log f(x; θ)` for one observation. Terms without the parameter are often left out."""
    if len(call.args) < 2:
        return
    value, parameter, right = call.args[0], call.args[-1], problem.right
    for model in problem.models(parameter) if value.op == "sym" else ():
        if (row := DISTRIBUTIONS.get(model.row)) and value.name.lower()[0] == model.subject.name.lower()[0]:
            own = b.apply("ln", row.density(value, *model.parameters))
            sure = problem.is_closed_world(right, value, *model.parameters, names=set())
            sure &= not setting(problem.facts, "strayed")  # it may be how another law is brought in
            # `log(xp + (1 - x)(1 - p))` need only agree at the values that x takes.
            logs = (x.args[0] for x in subterms(right) if x.op in ("ln", "log") and x.args[0].op == "add")
            sure &= not (has_unknown_words(problem.context.lead) or value in subterms(*logs))
            yield Sides(own, right, model.likely, sure)
            yield Sides(_slope(own, parameter), _slope(right, parameter), likely=False)


def likelihood(problem: Problem, call: Term, op: str) -> Iterator[Sides]:
    parameter = call.args[call.name.indices]
    ways = [
        (DISTRIBUTIONS[one.row].density(_PLACE, *one.parameters), one.subject, one.parameters, one.likely)
        for one in problem.models(parameter)
        if one.row in DISTRIBUTIONS
    ]
    if written := _written_density(problem, parameter):
        ways = [(substitute(written, {_X: _PLACE}), _observed(problem), (parameter,), True)]
    for each, subject, parameters, likely in ways:
        sample = problem.sample(subject)
        density = substitute(each, {_PLACE: sample.one})
        whole = sample.over(op, b.apply("ln", density) if op == "sum" else density)
        sure = problem.is_closed_world(sample.right, density, *parameters, names=sample.names)
        sure &= sample.one.name in free_names(sample.right) and not problem.context.says_here("rescaled")
        yield Sides(whole, sample.right, likely, sure)
        # Terms without the parameter are often left out.
        logs = [side if op == "sum" else b.apply("ln", side) for side in (whole, sample.right)]
        slope, claimed = (_slope(side, free_symbols(parameter)[0]) for side in logs)
        yield Sides(slope, claimed, likely=False)
