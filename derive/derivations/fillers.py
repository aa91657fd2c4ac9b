"""The table of who answers a hole. A new kind of hole is a new row."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import chain

from derive.derivations import statistics
from derive.derivations.constraints import optimum_of
from derive.derivations.forms import Forms
from derive.derivations.gradients import derivative_in, differentiate
from derive.derivations.inference.delta import by_delta_method, is_delta
from derive.derivations.inference.estimates import estimate, is_estimate
from derive.derivations.inference.information import (
    as_a_bound,
    by_its_name,
    information,
    informations,
    is_bound,
    with_information,
)
from derive.derivations.inference.integrals import as_integral, integrate
from derive.derivations.inference.models import laws_in
from derive.derivations.inference.posteriors import is_posterior, posterior
from derive.derivations.numbers import finish
from derive.derivations.odds import is_odds_ratio, odds_ratio
from derive.derivations.optima import optimise
from derive.derivations.plain import simplify, written_out
from derive.derivations.posing import Question
from derive.derivations.solving import solved, solved_together
from derive.derivations.surface import Stuck, as_written, depends, length, visible
from derive.derivations.working import Line, Worked, Working
from derive.engines.budget import RANDOM_HOLE_STEPS, Exhausted, allowance
from derive.engines.steps import decide_step
from derive.evaluate.numbers import is_closed
from derive.kernel.objectives import OPTIMA, variables_and_bounds
from derive.policy.judge import confirmation_of
from derive.reading.definitions import meanings, reached
from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import probability_calls
from derive.reading.resolution import Choices
from derive.reading.scope import Definition
from derive.reading.statistics.setting import leaves_its_law
from derive.terms import build as b
from derive.terms.printer import latex, plain
from derive.terms.probability import operators
from derive.terms.term import Term, TooDeep
from derive.terms.walk import contains, free_names, free_symbols, label_of, rewrite, substitute, subterms

# The most equations that are solved together.
MAX_SYSTEM = 3


def _with_name(question: Question, term: Term) -> Term:
    """In `H = formula = ?` the working starts from `H`."""
    first = question.members[0]
    is_new = len(question.members) > 1 and first.op == "sym" and term.op != "named"
    if not is_new or depends(term, first):
        return term
    return b.named(b.sym(first.name, *first.args, shape=term.shape), term)


def _with_information(question: Question) -> Worked:
    call = informations(question)[0]
    worked = information(question, call)
    if call is question.asked and not any(meanings(question.scope, x) for x in free_symbols(worked.exact)):
        return worked
    rest = answer(with_information(question, call, worked.exact))
    return replace(rest, lines=(*worked.lines, *rest.lines))


def _from_upstream(question: Question) -> tuple[Forms, list[Term]] | None:
    """A loss with no formula, whose gradient by `Y` is named `G`, moves as the inner product of the two."""
    if question.asked.op != "diff" or meanings(question.scope, loss := question.asked.args[0]):
        return None
    known = [found[0] for found in question.scope.definitions.values()]
    upstream = [
        found
        for found in known
        if found.head.op == "sym" and found.body.op == "diff" and found.body.args[0] is loss
        if any(part is question.asked.args[1] for part, _ in reached(question.scope, found.body.args[1]))
    ]
    if len(upstream) != 1 or loss.op != "sym" or upstream[0].body.args[1] is question.asked.args[1]:
        return None
    forms, (output, variable) = question.posed(upstream[0].body.args[1], question.asked.args[1])
    given = b.sym(upstream[0].head.name, *upstream[0].head.args, shape=output.shape)
    inner = b.matmul(b.transpose(given), output) if output.shape else b.mul(given, output)
    top = b.named(loss, b.trace(inner) if inner.shape else inner)
    return forms, [b.diff(top, variable, question.asked.name)]


def _derivative(question: Question) -> Worked:
    forms, (term,) = _from_upstream(question) or question.posed(question.asked)
    if term.op == "transpose" and term.args[0].op == "diff" and not question.scope.layout:
        # Where the text has no convention, a Jacobian has a row for each output.
        forms, (term,) = question.posed(question.asked, choices=replace(question.choices, layout="numerator"))
    term = rewrite(term, lambda t: b.named(t.args[0], t) if t.op == "transpose" and t.name == "layout" else t)
    working = Working(forms)
    result = differentiate(working, term)
    if operators(result) and not derivative_in(term):  # `E[∂²ℓ/∂θ²]` goes on as an expectation
        with suppress(Stuck):
            rest = _probability(replace(question, members=(as_written(result),)))
            return replace(rest, lines=(*working.lines, *rest.lines))
    return replace(finish(working, result), graph=derivative_in(term))


def _optimum_within(forms: Forms, optimum: Term, whole: Term) -> Term:
    rest = rewrite(whole, lambda part: b.filled(b.ONE, part.shape) if part.op in OPTIMA else part)
    if stray := next((v for v in variables_and_bounds(optimum)[0] if depends(rest, v)), None):
        raise Stuck(f"{plain(stray)} also stands outside the objective; put the objective in brackets")
    return optimise(forms, optimum).exact


def _plain(question: Question) -> Worked:
    forms, (term,) = question.posed(question.asked)
    term = rewrite(term, lambda part: _optimum_within(forms, part, term) if part.op in OPTIMA else part)
    worked = simplify(forms, _with_name(question, term))
    is_same = latex(forms.tidy(term)) == latex(worked.exact) and length(worked.exact) >= length(term)
    if not worked.rounded and (is_same or latex(worked.exact) == latex(question.asked)):
        missing = ", ".join(map(plain, free_symbols(term)))
        raise Stuck(f"no simpler form was found, and nothing gives a value to {missing}")
    _require_progress(forms, term, worked.exact)
    return worked


def _require_progress(forms: Forms, asked: Term, result: Term) -> None:
    """Putting definitions or numbers into a function that has no meaning only restates the question."""
    opened = written_out(asked)
    for call in (part for part in visible(result) if part.op == "call"):
        is_restated = opened is not asked and forms.key(forms.tidy(opened)) == forms.key(written_out(result))
        if is_restated or asked.op == "call" or not free_names(call):
            raise Stuck(f"nothing says what {plain(call)} is")


def _both_signs(question: Question) -> Worked:
    """`5 ± 2` is the pair of its ends."""
    signs = {
        part: b.mul(*part.args[1:])
        for part in subterms(question.asked)
        if part.op == "mul" and part.args[0] is b.PLUS_MINUS
    }
    ends = [
        substitute(question.asked, {signed: way(size) for signed, size in signs.items()})
        for way in (b.neg, b.add)
    ]
    forms, (pair,) = question.posed(b.matrix([[end] for end in ends]))
    if len(signs) > 1 or not is_closed(pair):
        raise Stuck("it has two values; ask for each sign apart")
    return finish(Working(forms), pair, pair)


def _equations_for(question: Question) -> list[tuple[Term, Term, Definition | None]]:
    """The equations that hold the unknown, latest first. With none, a definition that holds it is one."""

    def holds_it(*sides: Term) -> bool:
        return any(part is question.asked for part, _ in reached(question.scope, Term("row", sides)))

    stated = [sides for sides in reversed(question.equations) if holds_it(*sides)]
    defined = [
        d for found in question.scope.definitions.values() for d in found if d.head is not question.asked
    ]
    latest = sorted(defined, key=lambda d: -d.order)
    # `S(m) = 1/2` gives a value to a call, and is an equation for its argument.
    usable = [d for d in latest if not d.parameters and holds_it(d.body, *[d.head] * (d.head.op == "call"))]
    sources = {(d.head, d.body): d for d in usable}
    return [(*sides, sources.get(sides)) for sides in (*stated, *sources)]


def _is_unknown(question: Question) -> bool:
    defined = [found for found in meanings(question.scope, question.asked) if not found.solved]
    return question.asked.op == "sym" and not defined and bool(_equations_for(question))


def _unknown(question: Question) -> Worked:
    (left, right, source), *_ = _equations_for(question)
    # An equation that is being solved is not also assumed.
    others = tuple(c for c in question.scope.conditions if c.op != "eq" or c.args not in question.equations)
    question = replace(question, scope=replace(question.scope, conditions=others))
    choices = replace(question.choices, uses=lambda found: not found.solved and found is not source)
    forms, (left, right, unknown) = question.posed(left, right, question.asked, choices=choices)
    if unknown.op != "sym" or unknown.shape:
        raise Stuck("only an equation in a single number can be solved")
    if len(free_names(b.sub(left, right))) > 1 and (worked := _system(question, choices)):
        return worked
    working = Working(forms.without(lambda name: source is not None and label_of(name) is source.head))
    working.pose(left, right, "the equation")
    found = solved(working, unknown)
    if not found:
        raise Stuck(f"the equation has no solution for {plain(unknown)} in its domain")
    if len(found) == 1:
        return finish(working, found[0])
    last = working.lines[-1]
    either = Term("or", tuple(b.compare(unknown, "=", root) for root in found))
    premise = b.compare(last.left or left, "=", last.right)
    finding = decide_step(premise, either, forms.assumptions, both_ways=True, unknown=unknown)
    if not (verdict := confirmation_of(finding)):
        raise Stuck("the roots could not be confirmed")
    answer = Term("or", (found[0], *either.args[1:]))
    line = Line(unknown, "=", answer, "solve", verdict, arrow=True)
    return Worked((*working.lines, line), answer)


def _system(question: Question, choices: Choices) -> Worked | None:
    """The latest equations, if they have as many unknowns between them as they are many."""
    for count in range(2, min(len(question.equations), MAX_SYSTEM) + 1):
        written = [side for equation in question.equations[-count:] for side in equation]
        with suppress(Stuck):
            forms, (unknown, *sides) = question.posed(question.asked, *written, choices=choices)
            unknowns = sorted(free_symbols(*sides), key=lambda symbol: symbol is unknown)
            if len(unknowns) == count and unknown in unknowns and not any(u.shape for u in unknowns):
                working = Working(forms)
                equations = [(sides[k], sides[k + 1], "the equation") for k in range(0, len(sides), 2)]
                value = solved_together(working, equations, unknowns)[-1]
                if working.lines[-1].left is unknown:
                    return finish(working, value)
    return None


def _is_statistic(question: Question) -> bool:
    """The `p` of an equation that was just stated is no p-value."""
    is_posed = question.asked.op == "sym" and question.asked in subterms(*chain(*question.equations[-1:]))
    return not is_posed and statistics.is_statistic(question)


def _reached(question: Question) -> list[Term]:
    return [question.asked, *(found.body for _, found in reached(question.scope, question.asked) if found)]


def _is_derivative(question: Question) -> bool:
    return any(contains(term, "diff", "prime") for term in _reached(question))


def _is_probability(question: Question) -> bool:
    """Whether it holds a probability, a moment or an entropy that the text gives no formula for."""
    if not operators(*_reached(question)):
        return False
    resolved = question.read(question.asked)
    calls = probability_calls(resolved.terms, Laws(resolved.assumptions))
    return any(part in calls for part in subterms(*resolved.terms))


def _probability(question: Question) -> Worked:
    from derive.derivations.probability.writing import work_out

    try:
        return work_out(question)
    except Stuck:
        with suppress(Stuck):  # `P(A) + P(A)` needs no distribution
            if question.asked.op == "add":
                return _plain(question)
        raise


def _require_moments(question: Question, result: Term) -> None:
    """A moment that the stated law fixes, such as `E[1/X̄]`, is no answer until it is worked out."""
    for call, operator in operators(result):
        drawn = {law.args[0].name.letter for law in laws_in(question.scope)}
        letters = {x.name.letter for x in free_symbols(call) if x.name.is_capital}
        is_plain = operator.slots == "#" and not contains(call.args[0], "call") and len(letters) == 1
        if is_plain and operator.kind in ("expect", "variance") and letters <= drawn:
            raise Stuck(f"no closed form was found for {plain(call)}")


@dataclass(frozen=True)
class Filler:
    kind: str
    applies: Callable[[Question], bool]
    work: Callable[[Question], Worked]  # raises Stuck


# The first row that applies is used.
FILLERS = (
    Filler("fitted line", statistics.is_fitted_line, statistics.fitted_line),
    Filler("posterior", is_posterior, posterior),
    Filler("statistic", _is_statistic, statistics.work_out),
    Filler("interval", lambda question: b.PLUS_MINUS in subterms(question.asked), _both_signs),
    Filler("optimum", lambda question: question.asked.op in OPTIMA, optimum_of),
    Filler("estimate", is_estimate, estimate),
    Filler("information", lambda question: bool(informations(question)), _with_information),
    Filler("Cramér-Rao bound", is_bound, lambda question: answer(as_a_bound(question))),
    Filler("odds ratio", is_odds_ratio, odds_ratio),
    Filler("delta method", is_delta, lambda question: by_delta_method(question, answer)),
    Filler("density", lambda question: bool(as_integral(question)), integrate),
    Filler("unknown", _is_unknown, _unknown),
    Filler("derivative", _is_derivative, _derivative),
    Filler("probability", _is_probability, _probability),
    Filler("withheld", lambda question: bool(statistics.why_withheld(question)), statistics.refuse),
    Filler("simplification", lambda question: True, _plain),
)


def answer(question: Question) -> Worked:
    """Raises Stuck."""
    if question.sign == "∼" and not is_posterior(question):
        raise Stuck("the text gives no prior, and no distribution of the data that rests on it")
    if question.context and leaves_its_law(question.context.facts) and not is_posterior(question):
        raise Stuck("the words put it in other circumstances than those of the stated distribution")
    question = by_its_name(question) or question
    try:
        # To check a step on a moment, sums or integrals may be nested once for each draw.
        with allowance(RANDOM_HOLE_STEPS) if operators(*_reached(question)) else nullcontext():
            worked = next(row for row in FILLERS if row.applies(question)).work(question)
    except Exhausted:
        raise Stuck("working it out takes more work than one hole is allowed") from None
    except (TooDeep, RecursionError):
        raise Stuck("the definitions nest too deeply") from None
    if b.PLUS_MINUS in subterms(worked.exact):
        raise Stuck("it has two values; ask for each sign apart")
    if not worked.lines:
        raise Stuck("there is nothing to work out")
    _require_moments(question, worked.exact)
    return worked
