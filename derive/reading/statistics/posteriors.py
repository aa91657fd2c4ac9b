"""The posterior of a conjugate prior."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.reading.definitions import is_closed
from derive.reading.prose import cues
from derive.reading.resolve.laws import settled
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.context import Context
from derive.reading.statistics.models import Model, Problem, Sides
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import formulas, placeholder
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.fold import folded
from derive.terms.probability import rows_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, substitute

POSTERIOR = r"\mathrm{posterior}(#)"
# In the notation of `quantities.py`, where the parameters of the law of the data are p and q.
# By the rows of the prior, whose parameters are a and b, and of the data: the parameters of the posterior.
POSTERIORS = {
    ("beta", "Bernoulli", 0): "a + sum; b + count - sum",
    ("beta", "binomial", 1): "a + sum; b + count * p - sum",
    ("beta", "geometric, counting trials", 0): "a + count; b + sum - count",
    ("beta", "geometric, counting failures", 0): "a + count; b + sum",
    ("gamma", "Poisson", 0): "a + sum; b + count",
    ("gamma, by its scale", "Poisson", 0): "a + sum; b / (count * b + 1)",
    ("gamma", "exponential", 0): "a + count; b + sum",
    ("normal", "normal", 0): "(a / b + sum / q) / (1 / b + count / q); 1 / (1 / b + count / q)",
}
MODES = {
    "beta": "(a - 1) / (a + b - 2)",
    "gamma": "(a - 1) / b",
    "gamma, by its scale": "(a - 1) * b",
    "normal": "a",
}


def posterior(
    problem: Problem, parameter: Term, wanted: str, given: tuple[Term, ...] = ()
) -> Iterator[Sides]:
    """By the prior and the data, or else as the text has stated it."""
    latest = next((one for one in problem.stated if one.law.args[0] is parameter), None)
    own = latest.given if latest and wanted == "parameters" else given  # the line itself is the latest
    found = list(_conjugate(problem, parameter, wanted, own))
    if not found and wanted == "mode" and latest and not re.search(r"\d", problem.context.lead):
        # The value after the bar of a stated posterior may have been one of several.
        found = [one._replace(sure=False) for one in _conjugate(problem, parameter, wanted, latest.given)]
    if wanted == "mode":  # where the formula leaves the range, the mode is an end of it
        found = [one._replace(sure=one.sure and problem.right not in (b.ZERO, b.ONE)) for one in found]
    is_current = latest not in (problem.context.outdated or ())
    if latest and latest.given and given and is_current and latest.law.name in DISTRIBUTIONS:
        # Only a posterior that cannot be worked out is taken on trust.
        stated = summary_of(latest.law.name, list(latest.law.args[1:]), wanted)
        trusted = not any(one.likely for one in found)
        found.append(
            Sides(stated, problem.right, trusted, sure=is_closed(stated) and is_closed(problem.right))
        )
    yield from found


def _conjugate(problem: Problem, parameter: Term, wanted: str, given: tuple[Term, ...]) -> Iterator[Sides]:
    prior = next((one.law for one in problem.stated if one.law.args[0] is parameter and not one.given), None)
    models = [one for one in problem.models(parameter) if one.argument is parameter]
    if (
        not prior
        or why_unknown(problem.context)
        or any(problem.is_restricted(parameter, one) for one in models)
    ):
        return
    if tallied := problem.context.says("tallied") and not any(problem.models(parameter)):
        models = [Model("Bernoulli", 0, b.sym("x"), (parameter,), True)]
    letters = {one.name.letter.lower() for one in free_symbols(*given)}
    for model in models:
        if given and not tallied and letters.isdisjoint({model.subject.name.letter.lower(), "d", "data"}):
            return
        sample = problem.sample(model.subject)
        known = {**model.values, **dict(zip(map(placeholder, "ab"), prior.args[1:], strict=False))}
        for row, likely in rows_of(settled(prior, problem.facts.sure)):
            if terms := [substitute(x.term, known) for x in formulas(POSTERIORS.get((row, *model[:2]), ""))]:
                sure = problem.is_closed_world(sample.right, *known.values(), names=sample.names)
                shapes = shapes_of(row, terms) if wanted == "mode" and is_closed(problem.right) else ()
                shapes = [_at_the_value(one, model.subject, given) for one in shapes]
                worked = (x.left for one in shapes for x in _updated(problem, one, model, prior, sure=sure))
                if any(x.op == "num" and x.number < 1 for x in map(folded, worked)):
                    return
                summary = _at_the_value(summary_of(row, terms, wanted), model.subject, given)
                found = _updated(problem, summary, model, prior, sure=sure)
                yield from (one._replace(likely=one.likely and likely and model.likely) for one in found)


def why_unknown(context: Context) -> str:
    """Why the prior and the latest data may not give the posterior."""
    if context.outdated is not None:
        return "data were given twice; state the prior that the latest ones update"
    is_unclear = context.says("tallied") and not context.counted
    return "the outcome that is counted may not be the one whose chance is the parameter" * is_unclear


def successes(context: Context) -> Term:
    """How often the outcome of the parameter came up."""
    counted = placeholder("successes")
    return b.sub(placeholder("size"), counted) if context.counted == "opposite" else counted


def _at_the_value(term: Term, subject: Term, given: tuple[Term, ...]) -> Term:
    """With the 13 of `θ | Y = 13`."""
    if [(one.op, *one.args[:1]) for one in given] != [("eq", subject)] or subject.args:
        return term
    return substitute(term, {placeholder("sum"): given[0].args[1], placeholder("count"): b.ONE})


def _updated(problem: Problem, term: Term, model: Model, prior: Term, *, sure: bool) -> Iterator[Sides]:
    context, values, right = problem.context, problem.values, problem.right
    sample = problem.sample(model.subject)
    if not is_closed(right):
        yield Sides(sample.formula(term), sample.right, sure=sure)
        return
    total, count, size = map(placeholder, ("sum", "count", "size"))
    letter = sample.one.name.letter
    own = b.sym(letter.lower() if context.in_force(b.sym(letter.lower())) else letter)
    ways = []
    if model.row == "Bernoulli" or (model.row == "binomial" and context.says("tallied")):
        ways.append({total: successes(context), count: size if model.row == "Bernoulli" else b.ONE})
    if sample.is_single and not context.says("tallied"):
        ways.append({total: own, count: b.ONE})
    ways.append({total: b.mul(size, placeholder("mean")), count: size})
    worked = (problem.of_the_data(substitute(term, known), model.subject) for known in ways)
    found = next(filter(None, worked), [])
    for value in found:
        yield Sides(value.term, right, value.likely, sure and values.is_sure(value))
    if not found and right.op == "matrix" and sample.is_single and model.row != "Bernoulli":
        # With the count given in words, the first parameter shows what it was taken to be.
        known = {total: b.sub(right.args[0].args[0], prior.args[1]), count: b.ONE}
        sure &= not (context.says_here("changes") or context.says_here("another") or context.is_qualified)
        yield Sides(substitute(term, known), right, False, sure and not context.says_before("elsewhere"))


def moment_in_words(problem: Problem) -> list[Sides]:
    """Any name after "the posterior variance is", if there is one prior and nothing else is spoken of."""
    context, cued = problem.context, {"expect": "posterior-mean-is", "variance": "posterior-variance-is"}
    priors = {one.law.args[0] for one in problem.stated if any(problem.models(one.law.args[0]))}
    kinds = [kind for kind, cue in cued.items() if len(priors) == 1 and context.says_before(cue)]
    if not kinds or cues.FORMULA in context.lead or has_unknown_words(context.lead):
        return []
    return list(posterior(problem, priors.pop(), kinds[0]))


def asks_for_a_mode(context: Context) -> bool:
    name = spelling(context.head)
    return name.startswith("hat") and (name.lower().endswith("_map") or context.says_here("posterior-mode"))


def shapes_of(row: str, parameters: Sequence[Term]) -> Sequence[Term]:
    """With one of these below 1, the mode is at an end of the range, and not where `MODES` has it."""
    return parameters[: {"beta": 2, "normal": 0}.get(row, 1)]


def summary_of(row: str, parameters: Sequence[Term], wanted: str) -> Term:
    """Of a conjugate posterior."""
    moment = DISTRIBUTIONS[row].moment
    if wanted == "mode":
        (formula,) = formulas(MODES[row])
        return substitute(formula.term, dict(zip(map(placeholder, "ab"), parameters, strict=True)))
    if wanted == "parameters" or not moment:
        return b.matrix([[parameter] for parameter in parameters])
    mean = moment(1, *parameters)
    return mean if wanted == "expect" else b.sub(moment(2, *parameters), b.power(mean, b.TWO))
