"""Moments of estimators, exact or by the delta method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.reading.definitions import is_closed, is_value, meanings
from derive.reading.facts import View
from derive.reading.scope import Definition
from derive.reading.statistics import sampling
from derive.reading.statistics.models import Problem, Sides, laws_of, unhatted
from derive.reading.statistics.names import spelling
from derive.reading.statistics.posteriors import summary_of
from derive.reading.statistics.setting import setting
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.fold import folded
from derive.terms.names import PLACE, Name
from derive.terms.probability import likely_rows, operator_of
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, rewrite, substitute, subterms

LIMIT = r"\mathrm{limit}(#)"
MAX_OPENED = 12  # definitions under one moment


def delta_method(problem: Problem, variance: Term) -> Iterator[Sides]:
    """`Var(g(θ̂)) ≈ g'(θ)² Var(θ̂)`, with the slope at the parameter or at its estimate."""
    function, context = variance.args[0], problem.context
    estimates = [symbol for symbol in free_symbols(function) if symbol.name.accents]
    estimate = estimates[0] if len(estimates) == 1 else function
    if function is estimate or not (centre := _centre(problem, estimate)):
        return
    spread, place = variance.with_args((estimate,)), b.sym("u'")
    head = b.call(r"g^{*}(#)", place)
    granted = (Definition(head, substitute(function, {estimate: place}), (place,)),)
    slope = Term("prime", (head.with_args((centre,)),))
    linear = b.mul(b.power(slope, b.TWO), spread)
    stated = [one.body for one in context.in_force(spread)[:1]]
    known = set().union(*map(free_names, stated)) if stated else _fixing(problem, spread)
    sure = known is not None and problem.is_closed_world(problem.right, function, centre, names=known)
    sure &= context.says("delta") and not is_closed(problem.right)
    for right in dict.fromkeys([problem.right, substitute(problem.right, {estimate: centre})]):
        # With no slope at the centre, the first order says nothing.
        yield Sides(linear, right, sure=sure, granted=granted, bars=(b.compare(slope, "=", b.ZERO),))


def limit(problem: Problem, estimator: Term) -> Iterator[Sides]:
    """The centre and the variance in `√n (g(T) - g(θ)) → N(0, g'(θ)² v)`, by the limit of T itself."""
    stated, place = setting(problem.facts, "limit"), b.sym("u'")
    if stated and stated.estimator in subterms(*estimator.args):
        estimate, (centre, variance) = stated.estimator, list[Term | None](stated[1:])
    else:
        estimator = _in_the_mean(problem, estimator)
        estimate = next(filter(sampling.is_a_mean, free_symbols(estimator)), place)
        centre, variance = (_of_one_draw(problem, estimate, kind) for kind in ("expect", "variance"))
        kinds = {law.op for law in problem.facts.view(View.LOCAL).laws}
        if not kinds >= {"probability.identical", "probability.independent"}:
            return
    if not (centre and variance):
        return
    head, function = b.call(r"g^{*}(#)", place), substitute(estimator, {estimate: place})
    there, granted = head.with_args((centre,)), (Definition(head, function, (place,)),)
    pair = b.matrix([[there], [b.mul(b.power(Term("prime", (there,)), b.TWO), variance)]])
    function, right = (opened(problem, term, [], calls=True) for term in (function, problem.right))
    sure = problem.is_closed_world(b.add(right, function), centre, variance, function, names=set())
    # A capital may be a matrix, or random.
    sure &= not any(x.name.accents or x.name.is_capital for x in free_symbols(function, right))
    yield Sides(pair, problem.right, sure=sure, granted=granted)


def _in_the_mean(problem: Problem, term: Term) -> Term:
    """With `1 / X̄` for an estimator that was given that formula."""
    known = (one for x in free_symbols(term) for one in problem.context.in_force(x)[:1])
    return substitute(term, {x.head: x.body for x in known if any(map(sampling.is_a_mean, subterms(x.body)))})


def _centre(problem: Problem, estimate: Term) -> Term | None:
    if unhatted(estimate) is not estimate:
        return unhatted(estimate)
    return _of_one_draw(problem, estimate, "expect")


def _of_one_draw(problem: Problem, estimate: Term, kind: str) -> Term | None:
    """The mean or the variance of each of the draws behind `X̄`."""
    member = estimate.name.but(accents=(), subscript=(PLACE,))
    for law in (law for law in laws_of(problem.facts) if law.args[0].name == member):
        rows = list(map(DISTRIBUTIONS.get, likely_rows(law)))
        is_plain = len(rows) == 1 and rows[0] and rows[0].moment
        return summary_of(likely_rows(law)[0], law.args[1:], kind) if is_plain else None
    return _stated_moments(problem, member).get(kind)


def _stated_moments(problem: Problem, name: str) -> dict[str, Term]:
    facts = (law.args for law in problem.facts.view(View.LOCAL).laws if law.op == "probability.fact")
    return {
        operator.kind: value
        for call, value in facts
        if (operator := operator_of(call)) and [one.name for one in call.args] == [name]
    }


def fixed_moment(problem: Problem, left: Term) -> Iterator[Sides]:
    """`Var(X̄) = …` defines nothing, once the law of the sample is known."""
    left, context = with_moments(problem, left), problem.context
    if is_closed(problem.right) and sampling.moments(problem.facts, left):
        return  # it is worked out as a number
    if (names := _fixing(problem, left)) is None:
        return
    sure = problem.is_closed_world(problem.right, names=names) and not context.says_here("asymptotic")
    if is_closed(problem.right):  # it may be how the text gives a parameter its value
        sure &= all(context.in_force(b.sym(name)) for name in names) and not context.says_before("elsewhere")
    opened(problem, left, used := list[Definition]())
    yield Sides(
        left, problem.right, sure=sure and (context.says("sample") or not any(one.doubtful for one in used))
    )


def _fixing(problem: Problem, moment: Term) -> set[str] | None:
    """The names in which a moment of one sample can be written, if what is in scope fixes it."""
    scope, used = problem.facts.view(View.LOCAL), list[Definition]()
    names = free_names(moment := opened(problem, moment, used))
    if len(used) > MAX_OPENED or not all(problem.facts.in_scope(one) and not one.solved for one in used):
        return None
    laws = [law for law in scope.laws if law.op in ("probability.follows", "probability.identical")]
    random = {law.args[0].name for law in laws}
    if len(drawn := names & random) != 1:
        return None if drawn else _fixing_by_moments(scope.laws, moment)
    own = [law for law in laws if law.args[0].name in drawn]
    moments = _stated_moments(problem, *drawn)
    known = set().union(*map(free_names, (*moments.values(), *(one for law in own for one in law.args[1:]))))
    groups = (free_names(law) for law in scope.laws if law.op == "probability.independent")
    if known & random or (own[0].args[0].args and not any(drawn <= group for group in groups)):
        return None
    order = degree(moment, *drawn)
    is_named = any(law.op == "probability.follows" for law in own)
    if order is None or not (is_named or (order <= len(moments) and "expect" in moments)):
        return None
    fixed = names - drawn
    # A capital or a hat that nothing defines may be random too.
    is_plain = all(
        Name(one) == "N" or not (Name(one).is_capital or Name(one).accents) for one in fixed - known
    )
    return {*known, *fixed} if is_plain else None


def _fixing_by_moments(laws: Sequence[Term], moment: Term) -> set[str] | None:
    """Likewise for a few independent variables, each with a stated mean and variance."""
    symbols = set(free_symbols(moment))
    stated = {
        (operator.kind, law.args[0].args): law.args[1]
        for law in laws
        if law.op == "probability.fact" and (operator := operator_of(law.args[0]))
    }
    drawn = {one for one in symbols if all((kind, (one,)) in stated for kind in ("expect", "variance"))}
    groups = (law.args for law in laws if law.op == "probability.independent" and not law.args[0].args)
    if len(drawn) < 2 or not any(
        drawn <= {x for one in args if len(one.args) == 1 for x in one.args} for args in groups
    ):
        return None
    order = degree(substitute(moment, dict.fromkeys(drawn, b.sym("X"))), "X")
    may_be_random = any(one.name.is_capital or one.name.accents for one in symbols - drawn)
    if order is None or order > 2 or may_be_random:
        return None
    values = (value for (_, args), value in stated.items() if drawn.issuperset(args))
    return set(free_names(b.add(*values, *symbols - drawn)))


def opened(problem: Problem, term: Term, used: list[Definition], *, calls: bool = False) -> Term:
    """With the formula of each name put in. Their definitions are added to `used`."""
    known = meanings(problem.facts.sure, term) if term.op in ("sym", "pow", *["call"] * calls) else []
    if known and not is_value(known[0]) and len(used) <= MAX_OPENED:
        used.append(known[0])
        body = substitute(known[0].body, dict(zip(known[0].parameters, term.args, strict=False)))
        return opened(problem, body, used, calls=calls)
    return term.with_args(tuple(opened(problem, arg, used, calls=calls) for arg in term.args))


def degree(term: Term, name: str) -> int | None:
    """The highest moment of one draw that it needs. None if it is no polynomial in the draws."""
    if term.op == "sym":
        return int(term.name == name)
    degrees = [own for arg in term.args if (own := degree(arg, name)) is not None]
    kind = operator.kind if (operator := operator_of(term)) and "|" not in term.name else term.op
    if len(degrees) < len(term.args) or kind == "call":
        return None
    if not any(degrees) or kind in ("add", "neg", "sum", "expect"):
        return max(degrees, default=0)
    if kind in ("mul", "covariance", "variance", "deviation"):
        return sum(degrees) * (2 if len(degrees) == 1 else 1)
    if kind == "pow" and term.args[1].number in range(1, 5):
        return degrees[0] * int(term.args[1].number)
    return degrees[0] if kind == "div" and not degrees[1] else None


def with_moments(problem: Problem, term: Term) -> Term:
    """With `Bias` and `MSE` as expectations."""

    def rule(part: Term) -> Term:
        word = part.name.letter.lower() if part.op == "call" and len(part.args) == 1 else ""
        is_estimator = word == "b" and part.args[0].name.accents == ("hat",) and not part.name.subscript
        if is_estimator and problem.context.in_force(part.args[0]) and laws_of(problem.facts):
            word = "bias"
        is_shorthand = word in ("bias", "mse") and not problem.context.in_force(part)
        if not (is_shorthand and (target := _target(problem, *part.args))):
            return part
        if word == "bias":
            return b.sub(b.call("E(#)", *part.args), target)
        return b.call("E(#)", b.power(b.sub(part.args[0], target), b.TWO))

    return rewrite(term, rule)


def _target(problem: Problem, estimate: Term) -> Term | None:
    """What words say that it estimates, or its name without the hat, or else what the text aims at."""
    aims: Sequence[tuple[Term, Term]] = setting(problem.facts, "aims") or ()
    if stated := next((aim for one, aim in aims if one is estimate), None):
        return stated
    if spelling(estimate).lower() == "s^2":
        variance = b.power(b.sym(r"\sigma"), b.TWO)
        return None if _aims_elsewhere(problem, variance) else variance
    if estimate.name.accents == ("bar",):
        mean = b.call("E(#)", b.sym(estimate.name.but(accents=(), subscript=(PLACE,)), b.ONE))
        own = _of_one_draw(problem, estimate, "expect") or b.sym(r"\mu")
        return None if _aims_elsewhere(problem, own) else mean
    if (parameter := unhatted(estimate)) is not estimate:
        # The subscripts of `p̂_1` and `p̂_2` may only tell two estimators of `p` apart.
        laws = problem.facts.view(View.LOCAL).laws
        known = set(subterms(*laws))
        bare = b.sym(parameter.name.but(subscript=())) if parameter.op == "sym" else parameter
        return bare if parameter not in known and bare in known else parameter
    return problem.target or _mean_of_draws(problem, estimate)


def _aims_elsewhere(problem: Problem, usual: Term) -> bool:
    """Whether the text estimates something else than the usual target, which rests on the same parameters."""
    if not (named := problem.named_target):
        return problem.context.says("other-target") and not problem.context.says("moment-target")
    return folded(named) is not folded(usual) and not free_names(named).isdisjoint(free_names(usual))


def _mean_of_draws(problem: Problem, estimate: Term) -> Term | None:
    """A weighted sum of draws with the mean μ estimates μ, unless words name something else."""
    whole = opened(problem, estimate, [])
    means = {
        name: mean for name in free_names(whole) if (mean := _stated_moments(problem, name).get("expect"))
    }
    if len(means) != 1 or problem.context.says("other-target"):
        return None
    ((name, mean),) = means.items()
    return mean if mean.op == "sym" and degree(whole, name) == 1 else None
