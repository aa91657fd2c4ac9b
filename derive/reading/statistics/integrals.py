"""Moments and probabilities as integrals: under a written density, and of the extremes of a sample."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.definitions import is_closed, meanings
from derive.reading.facts import View
from derive.reading.prose import cues
from derive.reading.scope import OPEN, Definition
from derive.reading.statistics import moments, quantiles
from derive.reading.statistics.densities import Density, Range
from derive.reading.statistics.models import Problem, Sides, laws_of
from derive.reading.statistics.names import spelling
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.fold import folded
from derive.terms.probability import likely_rows, operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, fresh, substitute, subterms

_AS_WRITTEN = "by definition"
_OTHER_LAW = ("conditional", "changes", "another")  # the cues that may point to one
# The laws whose extremes have moments in closed form
_WITH_EXTREMES = ("uniform", "exponential", "exponential, by its mean")


class Integrated(NamedTuple):
    term: Term
    density: Density
    reason: str


def integrated(problem: Problem, term: Term) -> Integrated | None:
    """With each moment and probability in it written out, if all are of one variable that has a density."""
    calls, context = [call for call, _ in operators(term)], problem.context
    if not calls or context.says("variant") or any(map(context.says_before, _OTHER_LAW)):
        return None
    opened = {call: _with_extremes(problem, call) for call in calls}
    for subject, density, reason in _densities(problem, substitute(term, opened)):
        written = {call: _written_out(opened[call], subject, density) for call in calls}
        if all(written.values()):
            whole = substitute(term, {call: one for call, one in written.items() if one})
            return None if subject in free_symbols(whole) else Integrated(whole, density, reason)
    return None


def _with_extremes(problem: Problem, term: Term) -> Term:
    """With the formula of an estimator such as `T = (n + 1) M / n`, where M is an extreme."""
    if not any(law.op == "probability.identical" for law in problem.facts.sure.laws):
        return term
    opened = moments.opened(problem, term, used := list[Definition]())
    has_one = any(_extreme(problem, part) for part in subterms(opened))
    return opened if has_one and all(problem.facts.in_scope(one) for one in used) else term


def claims(problem: Problem, left: Term) -> Iterator[Sides]:
    """A formula that does not add up to 1 was misread, or still lacks its constant."""
    if found := integrated(problem, left):
        known = free_names(found.term)
        sure = free_names(problem.right) - {r"\pi", "e"} <= known and not contains(problem.right, "call")
        sure &= found.density.is_current and not problem.context.says_here("asymptotic")
        sure &= not cues.has("statistics.in-units", found.density.words)
        # A number may be how the text gives a parameter its value.
        unknowns = [b.sym(name) for name in known - {r"\pi", "e"}] * is_closed(problem.right)
        sure &= all(map(problem.context.in_force, unknowns))
        # A line that is right for every value of the constant is right for the true one.
        is_open = any(not problem.context.in_force(one) for one in found.density.constants)
        provided = (found.density.over(b.ONE), b.ONE) if found.reason == _AS_WRITTEN and not is_open else None
        yield Sides(found.term, problem.right, sure=sure and not is_open, provided=provided)


def _densities(problem: Problem, term: Term) -> Iterator[tuple[Term, Density, str]]:
    named = {law.args[0].name.stem for law in laws_of(problem.facts)}
    drawn = {law.args[0].name for law in problem.facts.sure.laws if law.op == "probability.identical"}
    for part in subterms(term):
        known = meanings(problem.facts.sure, part) if part.op == "sym" else []
        if extreme := _extreme(problem, part):
            yield part, *extreme
        elif part.op == "sym" and part.name.is_capital and not (known or part.name in named):
            own = [
                one for one in problem.densities if one.variable.name == part.name.but(subscript=()).lower()
            ]
            own *= not part.name.subscript or part.name in drawn
            yield from ((part, one, _AS_WRITTEN) for one in own[:1] if one.range and not one.is_negative)


def _extreme(problem: Problem, term: Term) -> tuple[Density, str] | None:
    """That of `X_{(n)}`, `X_{(1)}` or `max_i X_i`, for independent draws."""
    laws = problem.facts.view(View.LOCAL).laws
    draws = [law.args for law in laws if law.op == "probability.identical"]
    if not draws or len(draws[-1]) != 2 or term.op not in ("sym", "maxover", "minover"):
        return None
    (member, count), letter = draws[-1], draws[-1][0].name.letter
    law = next((one for one in laws_of(problem.facts) if one.args[0].name == member.name), None)
    rows = likely_rows(law) if law else []
    is_independent = any(one.op == "probability.independent" and member in subterms(one) for one in laws)
    if not (law and is_independent and len(rows) == 1 and rows[0] in _WITH_EXTREMES):
        return None
    if term.op == "sym":
        ranks = {f"{letter}_({spelling(count)})": "maxover", f"{letter}_(1)": "minover"}
        op = ranks.get(spelling(term))
    else:
        is_of_all = term.args[0].name == member.name and term.args[3] in (OPEN, count)
        op = term.op if is_of_all and term.args[2] in (OPEN, b.ONE) else None
    row, x = DISTRIBUTIONS[rows[0]], fresh(letter.lower(), law, count)
    if not (op and row.cumulative):
        return None
    below = row.cumulative(x, *law.args[1:])
    is_complement = below.op == "add" and below.args[0] is b.ONE and below.args[1].op == "neg"
    above = below.args[1].args[0] if is_complement else b.sub(b.ONE, below)
    others = b.power(below if op == "maxover" else above, b.sub(count, b.ONE))
    density = Density(
        x, b.mul(count, others, row.density(x, *law.args[1:])), Range(*row.support(*law.args[1:]))
    )
    return density, f"the density of the {'largest' if op == 'maxover' else 'smallest'}"


def _written_out(call: Term, subject: Term, density: Density) -> Term | None:
    operator = operator_of(call)
    if not operator or operator.sub or subject not in subterms(call):
        return None
    if operator.kind == "mass":
        return _area(call, subject, density) if quantiles.compares(call) else None
    weight = substitute(call.args[0], {subject: density.variable})
    is_random = any(one.name.is_capital or one.name.accents for one in free_symbols(weight))
    if operator.slots != "#" or is_random or contains(weight, "call"):
        return None
    mean = density.over(weight)
    variance = b.sub(density.over(b.power(weight, b.TWO)), b.power(mean, b.TWO))
    return {"expect": mean, "variance": variance, "deviation": b.apply("sqrt", variance)}.get(operator.kind)


def _area(call: Term, subject: Term, density: Density) -> Term | None:
    """Between numbers that are inside the range."""
    signs, rises, whole = quantiles.signs_of(call), set(quantiles.rises(call)), density.range
    if not whole or subject not in call.args or len(rises) > 1:
        return None
    args, signs = (call.args, signs) if True in rises else (call.args[::-1], signs[::-1])
    if (place := args.index(subject)) != 1 and len(args) == 3:
        return None
    # A strict bound on a whole number leaves that number out.
    up, down = (b.num(int(whole.is_discrete and sign in "<>")) for sign in (signs[0], signs[-1]))
    low = folded(b.add(args[0], up)) if place else whole.low
    high = folded(b.sub(args[-1], down)) if args[place + 1 :] else whole.high
    ends = [folded(end) for end in (whole.low, low, high, whole.high) if b.INFINITY not in subterms(end)]
    numbers = [x.number for x in ends if x.op == "num" and not (whole.is_discrete and x.number % 1)]
    is_inside = len(numbers) == len(ends) and numbers == sorted(numbers)
    return density.over(b.ONE, low, high) if is_inside else None
