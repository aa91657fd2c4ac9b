"""The posterior of a conjugate prior, whose parameters SymPy finds from the slope of its logarithm."""

from __future__ import annotations

from dataclasses import replace

from derive.derivations import proposals
from derive.derivations.algebra import addends, is_negative
from derive.derivations.inference.models import law_with, laws_in, row_of, sample_from
from derive.derivations.numbers import finish
from derive.derivations.posing import Question
from derive.derivations.probability.calls import Call
from derive.derivations.slopes import Forward
from derive.derivations.surface import Stuck, depends, unfolded
from derive.derivations.working import Line, Worked, Working
from derive.policy.verdicts import Verdict
from derive.reading.definitions import define, meanings
from derive.reading.probability.slots import NeedsSize
from derive.reading.resolve.laws import settled
from derive.reading.scope import Definition
from derive.reading.statistics.models import unhatted
from derive.reading.statistics.posteriors import (
    MODES,
    asks_for_a_mode,
    shapes_of,
    successes,
    summary_of,
    why_unknown,
)
from derive.reading.statistics.quantities import placeholder
from derive.reading.statistics.setting import setting
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.distributions import Distribution
from derive.terms.domains import POSITIVE
from derive.terms.fold import folded
from derive.terms.printer import plain
from derive.terms.probability import Unmodelled, is_conditioned, law, operator_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, substitute, subterms

_NAMES = {"normal": "N"}


def _is_mode(question: Question) -> bool:
    return bool(question.context and asks_for_a_mode(question.context) and question.sign != "∼")


def _is_updated(question: Question) -> bool:
    """Whether words make `E[θ]` a moment of the posterior."""
    operator, context = operator_of(question.asked), question.context
    is_moment = operator and operator.kind in ("expect", "variance") and question.asked.args[0].op == "sym"
    return bool(is_moment and context and setting(context.facts, "updated"))


def _conditional(question: Question) -> tuple[Term, Term] | None:
    r"""The parameter and the data in `E[\theta | y]`, `Var(\theta | y)` or `\theta | y`."""
    if is_conditioned(question.asked):
        return question.asked.args[0], question.asked.args[1]
    if _is_mode(question) or _is_updated(question):
        parameter = unhatted(question.asked) if _is_mode(question) else question.asked.args[0]
        data = law_with(question.scope, parameter)
        return parameter, b.sym(data.args[0].name.stem.lower() if data else "x")
    operator = operator_of(question.asked)
    if not operator or operator.kind not in ("expect", "variance"):
        return None
    try:
        call = Call.of(question.asked)
    except NeedsSize:  # `x_1, ..., x_n` is the whole sample
        parameter, *given = free_symbols(*question.asked.args)
        return (parameter, b.sym(given[0].name.stem)) if given else None
    except Unmodelled:
        return None
    return (call.items[0], call.given[0]) if call and len(call.items) == len(call.given) == 1 else None


def _with_a_tally(question: Question, parameter: Term, given: Term) -> Question:
    """ "7 successes in 10 trials" is a binomial count, whatever letter the hole has for it."""
    context, stated = question.context, law_with(question.scope, parameter)
    if not (context and context.says("tallied")) or given.op != "sym" or meanings(question.scope, given):
        return question
    tally = [Values(context).of(term) for term in (successes(context), placeholder("size"))]
    if not all(len(found) == 1 and context.is_meant(found[0]) for found in tally):
        return question
    count, size = (folded(found[0].term) for found in tally)
    if stated and (stated.name, stated.args[1]) not in (("Bernoulli", parameter), ("binomial", size)):
        return question
    laws = (
        *(one for one in question.scope.laws if one is not stated),
        law("follows", given, size, parameter, name="binomial"),
    )
    return replace(question, scope=define(replace(question.scope, laws=laws), Definition(given, count)))


def is_posterior(question: Question) -> bool:
    if not (found := _conditional(question)) or found[0].op != "sym":
        return False
    scope, given = _with_a_tally(question, *found).scope, free_symbols(found[1])[:1]
    has_prior, data = any(one.args[0] is found[0] for one in laws_in(scope)), law_with(scope, found[0])
    return bool(
        has_prior and data and given and given[0].name.letter.lower() == data.args[0].name.letter.lower()
    )


def _prior(question: Question, parameter: Term) -> Term:
    """The scope keeps only the latest law of a letter, which may be a posterior."""
    stated = setting(question.context.facts, "laws") or () if question.context else ()
    own = [one for one in stated if one.law.args[0] is parameter]
    if not (own and own[0].given):
        return next(one for one in laws_in(question.scope) if one.args[0] is parameter)
    if not (prior := next((one.law for one in own if not one.given), None)):
        raise Stuck(f"the text gives no prior for {plain(parameter)}")
    return settled(prior, question.scope)


def posterior(question: Question) -> Worked:
    parameter, given = _conditional(question) or (b.ZERO, b.ZERO)
    if question.context and (cause := why_unknown(question.context)):
        raise Stuck(cause)
    question = _with_a_tally(question, parameter, given)
    scope = question.scope
    prior = _prior(question, parameter)
    if row_of(prior).name == "uniform" and prior.args[1:] == (b.ZERO, b.ONE):
        prior = Term(prior.op, (parameter, b.ONE, b.ONE), "beta")
    row, model = row_of(prior), sample_from(question, law_with(scope, parameter) or prior, parameter)
    if given.op in b.CONDITIONS and (given.op != "eq" or model.count):
        raise Stuck("a posterior is worked out from the value of one observation, or from a whole sample")
    if parameter in subterms(*model.row.support(*model.parameters)):
        raise Stuck(f"the support of the data depends on {plain(parameter)}")
    model.require_whole_range(scope, parameter)
    scope = model.setting(scope)
    if given.args and given.op == "sym":
        model = replace(model, observed=given, count=None)
    elif not model.count:
        known = (found.body for name in (given, model.subject) for found in meanings(scope, name))
        values = [value for value in known if value.op == "num"]
        model = replace(model, observed=given.args[1] if given.op == "eq" else next(iter(values), given))
    if row.parameters[0] is POSITIVE:
        scope = replace(
            scope, domains={x.name: POSITIVE for x in prior.args[1:] if x.op == "sym"} | {**scope.domains}
        )
    inner = replace(question, scope=replace(scope, laws=()), members=(parameter,))
    forms, (before, each, *_) = inner.posed(
        row.density(parameter, *prior.args[1:]), model.density, model.mean
    )

    def slope(density: Term) -> Term:
        opened = unfolded(density, lambda name: depends(name, parameter))
        return Forward(forms, parameter).slope(forms.with_logs_spread(forms.style.log(opened)))

    sample = forms.expanded(forms.tidy(model.over_the_sample("sum", slope(each))))
    places = [b.sym(f"parameter {place}") for place in range(len(row.parameters))]
    wanted, general = forms.plus(slope(before), sample), slope(row.density(parameter, *places))
    found = proposals.matched(b.sub(wanted, general), parameter, places)
    values = [b.add(*sorted(addends(forms.short(value)), key=is_negative)) for value in found]
    fitted = substitute(general, dict(zip(places, values, strict=False)))
    working = Working(forms)
    if not values or not (verdict := working.check(wanted, "=", fitted)):
        raise Stuck(f"the prior of {plain(parameter)} is not conjugate to the distribution of the data")
    data = b.call("#|#", parameter, given)
    kernel = forms.tidy(row.density(parameter, *values))
    powers = [power for power in forms.split(kernel)[1] if depends(b.power(*power), parameter)]
    updated = _written(row, values)
    density, shape = b.call("p(#|#)", parameter, given), forms.product(b.ONE.number, powers)
    working.lines.append(Line(density, "∝", shape, "prior times likelihood", verdict))
    working.lines.append(Line(data, "∼", updated, "read off the parameters", verdict))
    operator = operator_of(question.asked)
    if _is_mode(question):
        shapes = shapes_of(row.name, values)
        if row.name not in MODES or not all(working.check(shape, ">", b.ONE) for shape in shapes):
            raise Stuck("the mode may be at an end of the range")
    elif not (operator and row.moment):
        return Worked(tuple(working.lines), updated)
    kind = operator.kind if operator and not _is_mode(question) else "mode"
    moment = summary_of(row.name, values, kind)
    working.require(moment, result := forms.short(moment))
    reason = f"the {'mean' if kind == 'expect' else kind} of that distribution"
    working.lines.append(Line(question.asked, "=", result, reason, Verdict.GIVEN))
    return finish(working, result)


def _written(row: Distribution, values: list[Term]) -> Term:
    family = row.name.partition(",")[0]
    name = _NAMES.get(family, rf"\mathrm{{{family.capitalize()}}}")
    return b.call(f"{name}({','.join('#' * len(values))})", *values)
