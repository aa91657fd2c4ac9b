r"""`\hat\theta = ?`: the maximum likelihood estimate, or that of the method of moments."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.derivations.constraints import optimum_of
from derive.derivations.inference.models import (
    Sampled,
    law_with,
    model_of,
    require_unvaried,
    with_log_likelihood,
)
from derive.derivations.numbers import finish
from derive.derivations.optima import LIKELIHOOD_LETTERS
from derive.derivations.plain import closed_form
from derive.derivations.posing import Question
from derive.derivations.slopes import Forward
from derive.derivations.solving import solved
from derive.derivations.surface import Stuck, as_written, definition
from derive.derivations.working import Line, Worked, Working
from derive.evaluate.numbers import is_closed
from derive.policy.verdicts import Verdict
from derive.reading.definitions import forget, is_value, meanings, reached
from derive.reading.scope import Definition
from derive.reading.statistics.models import INDEX, method_in, unhatted
from derive.reading.statistics.setting import setting
from derive.reading.statistics.values import Values
from derive.reading.statistics.variants import UNDER_THE_NULL
from derive.terms import build as b
from derive.terms.domains import SIZE
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms

_E = b.sym("e")


def _wanted(question: Question) -> list[Term]:
    """The parameters whose estimates are asked for, if that is all that is asked."""
    asked = question.asked
    cells = [cell for row in b.rows_of(asked) for cell in row] if asked.op == "matrix" else [asked]
    is_fresh = all(
        (x.op == "sym" or (x.op == "pow" and x.args[1] is b.TWO))
        and unhatted(x) is not x
        and not any(
            found.section == question.scope.section
            for _, found in reached(question.scope, x, values=True)
            if found
        )
        for x in cells
    )
    return list(map(unhatted, cells)) if is_fresh else []


def _method(question: Question) -> str | None:
    return method_in(question.asked) or question.says("mle", "moments", "other-estimator")


def _stated_likelihood(question: Question, parameter: Term) -> Definition | None:
    scope = question.scope
    known = [
        found for group in scope.definitions.values() for found in group if found.section == scope.section
    ]
    stems = {free_symbols(parameter)[0].name.stem}
    fitting = [
        found
        for found in known
        if found.head.op in ("sym", "call")
        and found.head.name.letter in LIKELIHOOD_LETTERS
        and stems <= {symbol.name.stem for symbol in free_symbols(found.body, *found.head.args)}
        and not is_value(found)
    ]
    return max(fitting, key=lambda found: found.order, default=None)


def _formula_of(question: Question, parameter: Term) -> Term | None:
    """Of a quantity that is a function of the parameter of a law."""
    found = [
        d.body
        for d in meanings(question.scope, parameter)
        if law_with(question.scope, substitute(d.body, {_E: b.E}))
    ]
    return found[0] if found and len(free_symbols(found[0])) - (_E in subterms(found[0])) == 1 else None


def is_estimate(question: Question) -> bool:
    wanted = _wanted(question)
    if not wanted or _method(question) not in ("mle", "moments"):
        return False
    sources = (_stated_likelihood, _formula_of, model_of)
    return any(source(question, wanted[0]) for source in sources)


def _by_invariance(question: Question, formula: Term) -> Worked:
    (parameter,) = [symbol for symbol in free_symbols(formula) if symbol is not _E]
    worked = _estimate(question, [parameter])
    if worked.remark:
        raise Stuck(f"no closed form was found for the estimate of {plain(parameter)}")
    forms, (typed,) = question.posed(formula)
    put = substitute(typed, {parameter: worked.exact})
    Working(forms).require(put, result := forms.short(put))
    return Worked((*worked.lines, Line(question.asked, "=", result, "by invariance", Verdict.GIVEN)), result)


def _without_hypotheses(question: Question, parameter: Term) -> Question:
    """The scope takes what is only to be tested for a value or a range."""
    if not (context := question.context):
        return question
    if context.leaves_out_the_null(_stated_likelihood(question, parameter)):
        raise Stuck(UNDER_THE_NULL)
    is_tied = setting(context.facts, "ties") and not context.says_before("unconstrained")
    if is_tied or context.leaves_out_the_null():
        return question
    stated = setting(context.facts, "hypotheses") or ()
    if any(sign not in ("=", "≠") for _, sign in stated):
        raise Stuck("a one-sided hypothesis may or may not restrict the estimate")
    values = [found for subject, _ in stated for found in meanings(question.scope, subject)]
    return replace(question, scope=forget(question.scope, values))


def estimate(question: Question) -> Worked:
    wanted = _wanted(question)
    question = _without_hypotheses(question, wanted[0])
    formula = None if wanted[1:] else _formula_of(question, wanted[0])
    worked = _by_invariance(question, formula) if formula else _estimate(question, wanted)
    if worked.rounded or worked.remark or worked.exact.shape:
        return worked
    with suppress(Stuck):  # the text may give the sample mean
        forms, (valued,) = question.posed(_with_the_data(question, as_written(worked.exact)))
        if is_closed(valued):
            return finish(Working(forms, list(worked.lines)), valued, valued)
    return worked


def _with_the_data(question: Question, estimate: Term) -> Term:
    """Those that are listed in words or in a table, if there is one way to read them."""
    if not (context := question.context):
        return estimate
    found = [one for one in Values(context).of(estimate) if one.likely]
    return found[0].term if len(found) == 1 and found[0].sure and context.is_meant(found[0]) else estimate


def _estimate(question: Question, wanted: list[Term]) -> Worked:
    stated = _stated_likelihood(question, wanted[0]) if _method(question) == "mle" else None
    model = None if stated else model_of(question, wanted[0])
    if model:
        require_unvaried(question)
        is_free = not any(x in subterms(*model.row.support(*model.parameters)) for x in wanted)
        # The ends that come with a written density are those of its own parameter.
        has_ends = is_free and (_method(question) == "mle" or not model.row.name)
        model.require_whole_range(question.scope, b.add(*wanted), but_for_ends=has_ends)
    if model and _method(question) == "moments":
        return _by_moments(question, model, wanted)
    lead: tuple[Line, ...] = ()
    if stated:
        own = list(stated.head.args) if stated.head.op == "call" and not wanted[0].name.indices else wanted
        own = own[: stated.head.name.brackets.replace("|", ";").partition(";")[0].count("#") or None]
        if wanted[0].args and wanted[0].args[0].op == "num":  # `p_2` is estimated with `p_1` and `p_3`
            own = [x for x in free_symbols(stated.body) if x.name == wanted[0].name or x in wanted]
        if not set(wanted) <= set(own):
            raise Stuck(f"the likelihood is not written as a function of {plain(wanted[0])}")
        counts = {
            str(x.name): SIZE for x in free_symbols(stated.body) if x.name.letter == "n" and x not in own
        }
        inner = replace(question, scope=replace(question.scope, domains={**counts, **question.scope.domains}))
        name, unknowns = stated.head, _unknown(question, own, wanted)
    elif model:
        roots = {b.power(x, b.TWO): x for x in wanted}
        unknowns = _unknown(question, [roots.get(x, x) for x in model.unknowns], wanted)
        inner, name, line = with_log_likelihood(question, model, unknowns)
        lead = (line,)
        if any(x in subterms(*model.row.support(*model.parameters)) for x in unknowns):
            return _at_the_edge(inner, model, line, unknowns, question.asked)
        inner = replace(inner, equations=question.equations)
    else:
        raise Stuck("the method of moments needs a distribution")
    op = "argmin" if stated and question.says("negated") else "argmax"
    worked = optimum_of(replace(inner, members=(Term(op, (name, *unknowns)),), is_estimate=True))
    lines = (*lead, *worked.lines)
    if worked.remark or unknowns == wanted:
        return replace(worked, lines=lines)
    values = dict(zip(unknowns, (row[0] for row in b.rows_of(worked.exact)), strict=True))
    return Worked(lines, b.matrix([[values[x]] for x in wanted]) if wanted[1:] else values[wanted[0]])


def _unknown(question: Question, parameters: list[Term], wanted: list[Term]) -> list[Term]:
    """The others are estimated too, unless they have values or are said to be known."""
    is_lifted = question.context and setting(question.context.facts, "known") == frozenset()
    if question.says("unknown", "known") == "known" and not (wanted[1:] or is_lifted):
        return wanted
    if not set(wanted) <= set(parameters):
        raise Stuck(f"{plain(wanted[0])} is no parameter of the distribution")
    valued = [x for x in parameters if any(meanings(question.scope, part) for part in subterms(x))]
    return [x for x in parameters if x in wanted or x not in valued]


def _at_the_edge(question: Question, model: Sampled, line: Line, unknowns: list[Term], asked: Term) -> Worked:
    """An end of the support must cover the sample, and the likelihood is best where it only just does."""
    ends = model.row.support(*model.parameters)
    unknown, *others = unknowns
    if others or unknown not in ends or free_names(unknown) & free_names(ends[unknown is ends[0]]):
        raise Stuck("only one end of a range, with the other known, is estimated")
    forms, (name,) = question.posed(line.left or b.ZERO)
    forms.assumptions = forms.assumptions.supposing(b.compare(ends[0], "<", ends[1]))
    is_upper, working = unknown is ends[1], Working(forms, [line])
    slope = forms.short(Forward(forms, unknown).slope(forms.tidy(definition(name))))
    working.chain(b.diff(name, unknown, "d"), (slope, "differentiate"))
    if not (verdict := working.check(slope, "<" if is_upper else ">", b.ZERO)):
        raise Stuck(f"the likelihood could not be shown to be monotone in {plain(unknown)}")
    extreme = model.over_the_sample("maxover" if is_upper else "minover", model.observed)
    (value,) = question.read(extreme).terms
    reason = f"it {'falls' if is_upper else 'rises'}, so take the nearest value that covers the sample"
    working.lines.append(Line(asked, "=", value, reason, verdict))
    return finish(working, value)


def _by_moments(question: Question, model: Sampled, wanted: list[Term]) -> Worked:
    (unknown, *others), moment = _unknown(question, model.unknowns, wanted), model.row.moment
    if others or unknown.op != "sym" or INDEX in subterms(*model.parameters):
        raise Stuck("the method of moments is worked out for one parameter, from the mean")
    inner = replace(question, scope=model.setting(question.scope), members=(unknown,))
    written = moment(1, *model.parameters) if moment else model.over_the_support(model.subject)
    forms, (expected, mean) = inner.posed(written, model.mean)
    working = Working(forms)
    if not moment:
        integral, expected = expected, forms.short(closed_form(working, expected))
        working.chain(integral, (expected, "the mean of the law"))
    working.pose(forms.short(expected), forms.short(mean), "match the mean of the law to that of the sample")
    if len(found := solved(working, unknown)) != 1:
        raise Stuck(f"the mean does not fix {plain(unknown)}")
    return finish(working, found[0])
