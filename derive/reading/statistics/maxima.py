"""Where a likelihood is largest, if the text writes it out, or ties its parameters, or has several laws."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.reading.definitions import is_closed
from derive.reading.facts import Equation, Facts, View
from derive.reading.scope import OPEN, Definition
from derive.reading.statistics.models import Problem, Sides, laws_of, unhatted
from derive.reading.statistics.moments import degree
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import placeholder
from derive.reading.statistics.restrictions import is_narrowed
from derive.reading.statistics.setting import definitions_in_scope, setting
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.fold import folded
from derive.terms.probability import likely_rows
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, rewrite, substitute, subterms

_FREE = b.sym("u'")
# The likelihood of a sample from these rests on its mean alone, and that from a normal law nearly so.
_BY_THEIR_MEAN = ("Poisson", "Bernoulli", "exponential", "exponential, by its mean", "normal")


def claims(problem: Problem, left: Term) -> list[Sides] | None:
    """None if one law with no ties says all. The ties must leave one parameter free, or be that of shares."""
    parameter, context, facts, right = unhatted(left), problem.context, problem.facts, problem.right
    ties = () if context.says_before("unconstrained") else setting(facts, "ties") or ()
    ties, tied = (ties, free_symbols(*ties)) if parameter in free_symbols(*ties) else ((), (parameter,))
    joint = _of_laws(problem, tied)
    written = None if joint else _written(problem, parameter, is_tied=bool(ties))
    if context.leaves_out_the_null(written) and not _hold_the_null(ties, facts):
        return []
    objective = joint or (written and _as_a_logarithm(written))
    if not objective:
        return [] if any(x.op == "eq" for x in ties) and any(problem.models(parameter)) else None
    is_varied = setting(facts, "varied") or setting(facts, "variant") is True
    if is_varied or context.says_here("other-estimator") or _is_restricted(facts, tied, ties):
        return []
    data = set(free_symbols(objective)) - {*tied}
    sure = problem.is_maximising and data.issuperset(free_symbols(right)) and not contains(right, "call")
    counts = dict(_counts(objective))
    is_whole = [({*x.args[0].args}, x.args[0].op, x.args[1]) for x in ties] == [({*counts}, "add", b.ONE)]
    if parameter in counts and len(counts) > 1 and (is_whole or not ties):
        if not (is_whole or all(map(is_a_share, counts))):
            return []
        return [Sides(b.div(counts[parameter], b.add(*counts.values())), right, sure=sure and is_whole)]
    if (others := _eliminated(ties, [one for one in tied if one is not parameter])) is None:
        return []
    along = substitute(substitute(objective, others), {parameter: _FREE})
    # Any other letter may be a parameter that is estimated too. With one term, the maximum is at an end.
    sure &= all(re.fullmatch(r"[^pqr]|\\sigma", one.name.letter) for one in data)
    sure &= along.op == "add" and sum(_FREE in subterms(one) for one in along.args) > 1
    if is_closed(right):
        values = problem.values.of(substitute(along, {_FREE: b.PI}))
        return _as_a_number(along, right, sure=sure and any(map(problem.values.is_sure, values)))
    if not _has_one_root(along):
        return []
    # At an end of its range, as for counts that are all 0, the slope need not be 0.
    ends = dict.fromkeys(x.args[0] for x in subterms(along) if x.op in ("ln", "log") and _FREE in subterms(x))
    head, score = b.call(r"\mathrm{score}(#)", _FREE), b.mul(Term("diff", (along, _FREE), r"\partial"), *ends)
    whole = b.call(r"\ell^{*}(#)", _FREE)
    granted = (Definition(head, score, (_FREE,)), Definition(whole, along, (_FREE,)))
    return [Sides(head.with_args((right,)), b.ZERO, True, sure, granted, needs=(bends_down(whole, right),))]


def _as_a_number(along: Term, right: Term, *, sure: bool) -> list[Sides]:
    best = Term("argmax", (substitute(along, {_FREE: b.sym("u")}), b.sym("u")))
    # A rounded estimate is also right if the slope turns from rising to falling within its last digit.
    head, half = b.call(r"\ell^{*}(#)", _FREE), b.num(right.unit / 2)
    around = (way(b.num(right.number), half) for way in (b.sub, b.add))
    turn = b.sub(*(b.apply("sign", Term("prime", (head.with_args((x,)),))) for x in around))
    near = [Sides(turn, b.TWO, True, sure, (Definition(head, along, (_FREE,)),))] * bool(right.unit)
    return [Sides(best, right, sure=sure), *near]


def of_listed_data(problem: Problem, parameter: Term, density: Term, *, sure: bool) -> Iterator[Sides]:
    """`density` is that of the observation `x`. A constant stands for the parameter while the data go in."""
    if is_narrowed(problem.facts.sure, parameter, {0}) or _is_restricted(problem.facts, [parameter], ()):
        return
    each = substitute(logarithm(density), {b.sym("x"): placeholder("x"), parameter: b.INFINITY})
    for value in problem.values.of(Term("total", (each,))):
        along = substitute(value.term, {b.INFINITY: _FREE})
        if value.likely and not problem.context.is_ruled_out(value):
            is_sure = sure and problem.values.is_sure(value) and _has_one_root(along)
            yield from _as_a_number(along, problem.right, sure=is_sure)


def is_a_share(parameter: Term) -> bool:
    """Whether its letter says that it adds up to 1 with its like, where the text does not."""
    name = parameter.name
    return name.letter in ("p", "q", "r") or (name.letter in (r"\pi", r"\theta") and bool(name.subscript))


def bends_down(objective: Term, at: Term) -> Term:
    """That a function does at a point. The comparison has a value only where the function has one."""
    there = objective.with_args((at,))
    return b.compare(b.add(Term("prime", (Term("prime", (there,)),)), b.mul(b.ZERO, there)), "≤", b.ZERO)


def _hold_the_null(ties: Sequence[Term], facts: Facts) -> bool:
    subjects = {subject for subject, _ in setting(facts, "hypotheses") or ()}
    return any(not subjects or tie.args[0] in subjects for tie in ties)


def _has_one_root(objective: Term) -> bool:
    """Whether its slope is 0 at one point at most, as for the usual laws. Else a root proves nothing."""
    logs = {x for x in subterms(objective) if x.op in ("ln", "log") and _FREE in subterms(x)}
    rest = substitute(objective, dict.fromkeys(logs, b.ONE))
    inverse = rewrite(rest, lambda x: b.mul(*x.args) if x.op == "div" else x)
    order, ends = degree(inverse, _FREE.name), {end for log in logs for end in _zeros(log.args[0])}
    return order is not None and None not in ends and len(ends) + order <= 2


def _zeros(term: Term) -> Iterator[Term | None]:
    """Of each linear factor, and None for any other factor that varies."""
    if degree(term, _FREE.name) == 1:
        low, high = (substitute(term, {_FREE: x}) for x in (b.ZERO, b.ONE))
        yield b.ZERO if term.op == "mul" and _FREE in term.args else folded(b.div(low, b.sub(low, high)))
    elif term.op in ("mul", "div") or (term.op == "pow" and _FREE not in subterms(term.args[1])):
        yield from (zero for arg in term.args for zero in _zeros(arg))
    elif _FREE in subterms(term):
        yield None


def _is_restricted(facts: Facts, tied: Sequence[Term], ties: Sequence[Term]) -> bool:
    """Whether the text says more of the parameters than the ties, and the range of a share or a rate."""
    stated = [*(one.args for one in facts.sure.conditions), *(one.args for one in ties if one.op != "eq")]
    stated += [(one.left, one.right) for one, _ in facts.current(Equation)]
    stated += [(one.head, one.body) for one in definitions_in_scope(facts)]
    own = {*tied}
    others = {one for one in stated if own.issuperset(free_symbols(*one) or [OPEN])}
    others -= {one.args for one in ties if one.op == "eq"}
    is_tied = any(b.ZERO not in one and not contains(Term("row", one), "call", "diff") for one in others)
    return is_tied or any(is_narrowed(facts.sure, one, {0, 1}) for one in tied)


def _written(problem: Problem, parameter: Term, *, is_tied: bool) -> Definition | None:
    """The latest `ℓ` or `L`. One that sums over a sample is left to the law of that."""
    known = (x for x in definitions_in_scope(problem.facts) if re.match(r"(ell|l|L)(\(|$)", spelling(x.head)))
    found = max(known, key=lambda one: one.order, default=None)
    if not found or found.doubtful or parameter not in subterms(found.body):
        return None
    is_of_a_law = any(problem.models(parameter)) and not is_tied
    if is_of_a_law or contains(found.body, "sum", "prod", "call") or problem.context.says("minimised"):
        return None
    return found


def _as_a_logarithm(found: Definition) -> Term:
    is_product = found.head.name.letter == "L" and found.body.op not in ("add", "neg")
    return logarithm(found.body) if is_product else found.body


def logarithm(term: Term) -> Term:
    if term.op == "mul":
        return b.add(*map(logarithm, term.args))
    if term.op == "div":
        return b.sub(*map(logarithm, term.args))
    if term.op == "pow":
        return b.mul(term.args[1], logarithm(term.args[0]))
    return term.args[0] if term.op == "exp" else b.apply("ln", term)


def _of_laws(problem: Problem, parameters: Sequence[Term]) -> Term | None:
    """The log-likelihood of two or more independent variables or samples that rest on the parameters."""
    tied, laws = {*parameters}, laws_of(problem.facts)[::-1]
    bearing = {law.args[0]: law for law in laws if tied & {*subterms(*law.args[1:])}}
    apart = (x for x in problem.facts.view(View.LOCAL).laws if x.op == "probability.independent")
    if len(bearing) < 2 or not any({*subterms(law)} >= bearing.keys() for law in apart):
        return None
    parts = []
    for law in bearing.values():
        (subject, *values), rows = law.args, likely_rows(law)
        row, is_sample = DISTRIBUTIONS.get(rows[0]), bool(free_symbols(*subject.args))
        ends = problem.facts.sure.ranges.get(subject.name) if is_sample else None
        if not row or rows[1:] or row.vector or tied & {*subterms(*row.support(*values))}:
            return None
        if is_sample and not (ends and rows[0] in _BY_THEIR_MEAN and tied.isdisjoint(subterms(*values[1:]))):
            return None
        own = b.sym(subject.name.but(accents=("bar",), subscript=())) if is_sample else subject
        small = b.sym(own.name.but(letter=own.name.letter.lower()), *own.args)
        is_small = small in subterms(problem.right) or problem.context.in_force(small)
        each = logarithm(row.density(small if is_small else own, *values))
        parts.append(b.mul(ends[1], each) if ends else each)
    return b.add(*parts)


def _counts(objective: Term) -> Iterator[tuple[Term, Term]]:
    """Each share with its count, if it is `Σ n_k log p_k` term by term."""
    found = []
    for part in objective.args if objective.op == "add" else ():
        *count, log = part.args if part.op == "mul" else (part,)
        if log.op in ("ln", "log") and log.args[0].op == "sym":
            found.append((log.args[0], b.mul(*count) if count else b.ONE))
        elif not is_closed(part):
            return
    shares = {share for share, _ in found}
    if len(shares) == len(found) and shares.isdisjoint(subterms(*(count for _, count in found))):
        yield from found


def _eliminated(ties: Sequence[Term], unknowns: list[Term]) -> dict[Term, Term] | None:
    """Each unknown by one tie, which must be linear. No tie may be left over."""
    gaps, found = [b.sub(*tie.args) for tie in ties], dict[Term, Term]()
    for unknown in unknowns:
        slopes = ((gap, _coefficient(gap, unknown)) for gap in gaps)
        gap, slope = next(((gap, slope) for gap, slope in slopes if slope), (OPEN, 0))
        if not slope:
            return None
        value = {unknown: b.div(substitute(gap, {unknown: b.ZERO}), b.num(-slope))}
        found = {x: substitute(y, value) for x, y in found.items()} | value
        gaps = [substitute(one, value) for one in gaps if one is not gap]
    return None if gaps else found


def _coefficient(gap: Term, unknown: Term) -> Fraction:
    """0 unless the gap is linear in all its symbols."""
    symbols = free_symbols(gap)
    if degree(substitute(gap, dict.fromkeys(symbols, _FREE)), _FREE.name) != 1:
        return Fraction(0)
    low, high = (
        folded(substitute(gap, dict.fromkeys(symbols, b.ZERO) | {unknown: x})) for x in (b.ZERO, b.ONE)
    )
    return high.number - low.number if low.op == high.op == "num" else Fraction(0)
