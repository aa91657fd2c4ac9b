"""The claims that a link makes once custom has given its names their meanings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from statistics import pvariance, variance

from derive.reading.definitions import is_closed, reached
from derive.reading.facts import Convention, Extent, Facts, InDomain, Said, Setting
from derive.reading.heads import is_a_log_density
from derive.reading.links import UNREAD, Link
from derive.reading.prose import cues
from derive.reading.shorthands import customary_definitions
from derive.reading.stance import Stance, has_words
from derive.reading.statistics import divergences, integrals, likelihoods, maxima, moments, odds, regression
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.context import Context
from derive.reading.statistics.models import Problem, Sides, method_in, named_laws, unhatted
from derive.reading.statistics.names import spelling
from derive.reading.statistics.posteriors import POSTERIOR, asks_for_a_mode, moment_in_words, posterior
from derive.reading.statistics.quantiles import scripted, tail_setting, tail_used
from derive.reading.statistics.quantities import quantities_spelt
from derive.reading.statistics.relevance import is_in_another_unit, may_be_converted, names_another_method
from derive.reading.statistics.restrictions import outside
from derive.reading.statistics.setting import now, setting
from derive.reading.statistics.value import ALWAYS, LAPSED, Value, combined
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.domains import POSITIVE, REAL, SIZE
from derive.terms.fold import folded
from derive.terms.probability import is_conditioned, operator_of, operators, rows_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, rewrite, subterms

_ENDS = "the ends of the interval"
# These change if a parameter is restricted, or the sample is not seen whole.
_OF_THE_WHOLE_MODEL = ("the maximum likelihood estimate", "the Fisher information", "the Cramér-Rao bound")
_SUPPOSED = Stance.INTRODUCED | Stance.HYPOTHESIS | Stance.CASE | Stance.DECLARED
_UNSURE = Stance.UNREAD_CONDITION | Stance.VARIED
# What still bears on a link whose left side is known for sure
_KEPT = (
    Stance.NARROWED
    | Stance.DENIED
    | Stance.QUESTIONED
    | Stance.CODE
    | Stance.NEAREST
    | Stance.UP_TO_A_CONSTANT
)


@dataclass(frozen=True)
class Customary:
    meaning: str  # in words
    likely: list[Link]
    rivals: list[Link]  # under conventions that only stop a refutation
    is_sure: bool  # the text means one of these, if the provisos hold
    provisos: tuple[Link, ...] = ()  # nothing is confirmed if one of these fails
    is_claim: bool = False  # a stated law fixes its left side, so it is no definition
    needs: tuple[Link, ...] = ()  # nor if one of these does
    bars: tuple[Link, ...] = ()  # nor if one of these holds


def customary(link: Link) -> Customary | None:
    if link.sign not in ("=", "≈") or link.arrow or link.is_unread:
        return None
    values = Values(Context(link.facts, link.words, link.left, link.right))
    problem, supposed = Problem(values, link.right), link.is_first and _SUPPOSED in link
    if (moment := moments.with_moments(problem, link.left)) is not link.left:  # it may rest on an X̄
        problem.facts = link.facts.granting(customary_definitions(link.facts.sure, (moment, link.right)))
    meaning, found = ("", ()) if supposed else _by_a_law(problem, link)
    if meaning in _OF_THE_WHOLE_MODEL and values.context.is_varied:
        return None
    sign, is_claim = link.sign if is_closed(link.right) else "=", bool(sides := list(found))
    if not sides:
        meaning, sides = _numbers(values, link, supposed=supposed)
    if not (sides or supposed):
        meaning, sides = _by_letters(values.context)
    if not sides:
        return _rewritten(problem, link) or _named_probability(values.context, link)
    stance = link.stance & _KEPT | Stance.CUSTOMARY | Stance.DERIVED
    plain = replace(link.alone(UNREAD, UNREAD, sign), stance=stance, opening=UNREAD)
    links = [(replace(plain, facts=_granting(link.facts, one)).between(*one[:2]), one) for one in sides]
    likely, rivals = ([claim for claim, one in links if one.likely is kind] for kind in (True, False))
    provisos = tuple(plain.between(*pair) for pair in {one.provided for one in sides} if pair)
    needs = tuple(_of_positive_letters(claim, x) for claim, one in links if one.likely for x in one.needs)
    bars = tuple(_of_positive_letters(claim, x) for claim, one in links if one.likely for x in one.bars)
    is_sure = _is_sure(link, values.context, sides)
    return Customary(meaning, likely, rivals, is_sure, provisos, is_claim, needs, bars)


def _of_positive_letters(link: Link, comparison: Term) -> Link:
    """The letters of a likelihood are counts, sums and spreads, and so positive unless the text says more."""
    bodies = (found.body for _, found in reached(link.facts.sure, comparison) if found)
    loose = (x.name for x in free_symbols(comparison, *bodies) if not x.args and not x.name.accents)
    positive = [Said(InDomain(name, POSITIVE)) for name in loose if name not in link.facts.sure.domains]
    compared = replace(link, facts=link.facts.plus(positive, 0), sign=b.SIGNS[comparison.op])
    return compared.between(*comparison.args)


def _in_range(problem: Problem, left: Term, found: Iterable[Sides]) -> list[Sides]:
    """An equation for an estimate may have a root that the range of the parameter rules out."""
    bars = outside(problem.right, problem.facts.sure.domains.get(unhatted(left).name, REAL))
    return [one._replace(bars=(*one.bars, *bars)) for one in found]


def _is_sure(link: Link, context: Context, sides: list[Sides]) -> bool:
    """Terse notes may pass for a foreign language, but then the words of the line are all known."""
    return (
        all(one.sure for one in [one for one in sides if one.likely] or sides)
        and (_UNSURE not in link or cues.is_only("statistics.assumes-a-convention", context.lead))
        and (Stance.FOREIGN not in link or (has_words(context.lead) and not has_unknown_words(context.lead)))
        and not may_be_converted(context.samples, _units(link))
        and not names_another_method(link.words.rpartition(cues.FORMULA)[0])
    )


def _units(link: Link) -> list[str]:
    """Those of its sides, and the word after it."""
    after = link.words.rpartition(cues.FORMULA)[2]
    return [side.unit for side in link.sides if side.unit] + re.findall(r"^\s*(\w+)", after)


def _granting(facts: Facts, sides: Sides) -> Facts:
    terms = (sides.left, sides.right)
    facts = facts.granting(customary_definitions(facts.sure, terms)) if operators(*terms) else facts
    # A sample has at least one member.
    sizes = (size for law in facts.sure.laws if law.op == "probability.identical" for size in law.args[1:])
    loose = [size.name for size in sizes if size.op == "sym" and size.name not in facts.sure.domains]
    domains = [
        *(InDomain(name, SIZE) for name in loose),
        *(InDomain(x.name, POSITIVE) for x in sides.positive),
        *_of_parameters(facts),
    ]
    return facts.plus(list(map(Said, domains)), 0).granting(sides.granted)


def _of_parameters(facts: Facts) -> Iterator[InDomain]:
    """What a stated law allows its letters, so that no counterexample has a probability of 2."""
    for law in named_laws(facts.sure):
        row = DISTRIBUTIONS.get(rows_of(law)[0][0])
        for letter, domain in zip(law.args[1:], row.parameters if row else (), strict=False):
            if letter.op == "sym" and domain.high == 1 and letter.name not in facts.sure.domains:
                yield InDomain(letter.name, domain)


def _by_a_law(problem: Problem, link: Link) -> tuple[str, Iterable[Sides]]:
    """What custom takes the left side for, and the claims that the link may then make."""
    left, context = link.left, problem.context
    name, kind = spelling(left), operator.kind if (operator := operator_of(left)) else ""
    inner = left.args[0] if kind and left.args and is_conditioned(left.args[0]) else left
    calls = [part for part in subterms(left) if part.op == "call"]
    if left.name == POSTERIOR:
        return "the posterior", posterior(problem, left.args[0], "parameters")
    if left.name == moments.LIMIT:
        return "the central limit theorem and the delta method", moments.limit(problem, left.args[0])
    if (informed := likelihoods.as_information(left)) is not left:
        call = next(part for part in subterms(informed) if part.op == "call")
        return "the Fisher information", likelihoods.information(problem, informed, call)
    if kind in ("expect", "variance") and ("|" in inner.name or setting(link.facts, "updated")):
        return "the posterior moment", posterior(problem, inner.args[0], kind, _given(inner))
    if problem.stated and name and not calls and (named := moment_in_words(problem)):
        return "the posterior moment", named
    if is_a_log_density(link.facts.sure, left, link.right) and "(#)" not in left.args[0].name:
        return "the density of the stated law", likelihoods.log_density(problem, left.args[0])
    if asks_for_a_mode(context):
        return "the posterior mode", posterior(problem, unhatted(left), "mode")
    if kind == "divergence" and len(left.args) == 2:
        return "the divergence of the named laws", divergences.divergence(problem, link)
    if kind == "entropy" and len(left.args) == 1 and (found := list(divergences.entropy(problem, link))):
        return "the entropy of the named law", found
    if regression.is_fitted(context):
        return "least squares", regression.claims(problem)
    is_first_order = context.says("delta") or (link.sign == "≈" and not is_closed(link.right))
    if kind == "variance" and len(left.args) == 1 and is_first_order:
        return "the delta method", moments.delta_method(problem, left)
    is_lettered = len(calls) == 1 and re.fullmatch(r"[IJi](_\w+)?\(.*\)", spelling(calls[0]))
    if is_lettered and context.says("information"):
        return "the Fisher information", likelihoods.information(problem, left, *calls)
    if re.fullmatch(r"(ell|l|lnL)(_n)?\(.*\)", name) and context.says("log-likelihood"):
        return "the log-likelihood", likelihoods.likelihood(problem, calls[0], "sum")
    if re.fullmatch(r"L(_n)?\(.*\)", name) and context.says_here("likelihood"):
        return "the likelihood", likelihoods.likelihood(problem, left, "prod")
    if likelihoods.is_a_bound(left):
        return "the Cramér-Rao bound", likelihoods.bound(problem, left)
    if re.fullmatch(r"(hat)?OR(_\w+)?", name):
        return "the logistic model", odds.odds_ratio(problem)
    if name.startswith(("hat", "tilde")) and (context.says_here("moments") or method_in(left) == "moments"):
        return "the method of moments", _in_range(problem, left, likelihoods.by_moments(problem, left))
    if name.startswith("hat") and (context.says("mle") or problem.is_maximising):
        if (joint := maxima.claims(problem, left)) is not None:
            return "the maximum of the likelihood", _in_range(problem, left, joint)
        return "the maximum likelihood estimate", _in_range(
            problem, left, likelihoods.estimate(problem, left)
        )
    if not calls or Stance.ASSUMED | Stance.EXPLAINS in link or context.says_before("posterior"):
        return "", ()
    # In `μ = E(X) = 0.8`, the first sign only gives the moment a name.
    is_first = link.opening is None or bool(spelling(link.opening) and not operators(link.opening))
    is_claimed = is_first and (link.sign == "=" or is_closed(link.right))
    if is_claimed and (found := list(integrals.claims(problem, moments.with_moments(problem, left)))):
        # After "≈" the number may come from a rule of thumb.
        return "the density", [one._replace(sure=one.sure and link.sign == "=") for one in found]
    return "the stated law", moments.fixed_moment(problem, left) if link.is_first and link.sign == "=" else ()


def _by_letters(context: Context) -> tuple[str, list[Sides]]:
    """A formula that books agree on, where there are no numbers to try it with."""
    if found := list(regression.by_letters(context)):
        return "least squares", found
    return "the table", list(odds.of_a_table(context))


def _given(call: Term) -> tuple[Term, ...]:
    """What stands after the bar."""
    given = call.args[1:]
    return (b.compare(given[0], "=", given[1]),) if re.search(r"\|#=#\W?$", call.name) else given


def borne_out_by(link: Link) -> Iterator[Said]:
    """Once custom has confirmed a line, its section keeps to custom, and the data are still those."""
    yield Said(Setting("customary", True), Extent.SECTION)
    context = Context(link.facts, link.words, link.left)
    point, value = scripted(link.left), figure(link.right)
    if point and point.areas and value and not context.named_ends and (tail := tail_used(point, value.value)):
        yield Said(Setting(tail_setting(point), tail))
    if link.left.op in ("ln", "log") and link.left.args[0].op == "call":
        yield Said(Setting("of-the-law", link.left.args[0]))
    found = Values(context).of(link.left)
    if _divides_by_freedom(context, link.right):
        yield Said(Convention("divides_by_freedom", True), Extent.DOCUMENT)
    if any(LAPSED < one.since < ALWAYS and one.term.op != "num" for one in found[:1]):
        yield Said(Setting("borne-out", now(link.facts)), Extent.SECTION)


def _divides_by_freedom(context: Context, claimed: Term) -> bool:
    """Whether a confirmed variance or deviation of listed data is not also that with the divisor n."""
    power = {"s": 0.5, "s^2": 1}.get(spelling(context.head))
    if not power or len(context.samples) != 1 or context.says("by-count") or context.says("population"):
        return False
    own, rival = (float(way(context.samples[0].values)) ** power for way in (variance, pvariance))
    shown = figure(claimed)
    return not shown or abs(rival - shown.value) > 2 * abs(own - shown.value) + claimed.unit


def _numbers(values: Values, link: Link, *, supposed: bool) -> tuple[str, list[Sides]]:
    lefts = values.of(link.left)
    if not lefts and is_closed(link.right):
        lefts = values.by_its_words()
    pairs = combined(lambda *sides: Term("row", sides), lefts, values.of(link.right) if lefts else [])
    pairs = [pair for pair in pairs if pair.since != LAPSED or _is_particular(link.right)]
    # The text may suppose any mean, but no quantile.
    pairs = [pair for pair in pairs if not supposed or pair.since == ALWAYS]
    # Elsewhere ± gives two roots.
    is_interval = b.PLUS_MINUS in subterms(link.both) and (
        link.right.op == "matrix" or values.context.is_statistical
    )
    pairs = [one for pair in pairs for one in _as_intervals(pair) if one is pair or is_interval]
    if not any(pair.likely for pair in pairs) or not (meaning := pairs[0].custom):
        return "", []
    if pairs[0].since != ALWAYS and is_in_another_unit(values.context.samples, _units(link)):
        return "", []
    # A formula after a name defines it, whatever custom says.
    claims = is_closed(link.right) or not link.head or b.PLUS_MINUS in subterms(link.right)
    # Books do not differ on the rates of a test.
    rows = (row for row, is_plain, _ in quantities_spelt(spelling(link.left)) if is_plain)
    claims |= any("test(" in row.formulas for row in rows) or bool(
        regression.textbook_formula(values.context)
    )
    return meaning, [
        Sides(pair.term.args[0], pair.term.args[1], pair.likely, claims and values.is_sure(pair))
        for pair in pairs
        if not values.context.is_ruled_out(pair)
    ]


def _is_particular(term: Term) -> bool:
    """Whether it is a number that the data of another exercise would not give by luck."""
    return is_closed(term) and any(part.number.denominator > 2 or part.number > 10 for part in subterms(term))


def numbers_for(context: Context) -> list[Value]:
    """What custom makes of the left side of a hole, from data in scope, the likeliest first."""
    values = Values(context)
    found = values.of(context.head) or values.by_its_words()
    found = [one for one in found if one.likely and values.context.is_meant(one)]
    if context.is_another_estimate:
        return []
    if found and b.PLUS_MINUS in subterms(found[0].term):
        is_interval = values.context.says("interval")
        return [replace(one, term=ends_of(one.term, (-1, 1)), custom=_ENDS) for one in found if is_interval]
    return found if found and found[0].custom else []


def ends_of(term: Term, signs: tuple[int, int]) -> Term:
    """With each sign for its ±, if it has one."""

    def signed(part: Term, sign: int) -> Term:
        if part.op != "mul" or part.args[0] is not b.PLUS_MINUS:
            return part
        return b.mul(*part.args[1:]) if sign > 0 else b.neg(b.mul(*part.args[1:]))

    rows = [[rewrite(term, partial(signed, sign=sign))] for sign in signs]
    return b.matrix(rows) if b.PLUS_MINUS in subterms(term) else term


def _as_intervals(pair: Value) -> Iterator[Value]:
    """`a ± b` beside a pair of numbers is the two ends of an interval."""
    signed = [b.PLUS_MINUS in subterms(side) for side in pair.term.args]
    if not any(signed):
        yield pair
    elif all(signed) or any(side.op == "matrix" for side in pair.term.args):
        for signs in ((-1, 1), (1, -1)):
            sides = tuple(ends_of(side, signs) for side in pair.term.args)
            yield (ends := replace(pair, term=Term("row", sides), custom=pair.custom or _ENDS))
            yield from _cut_off(ends)


def _cut_off(ends: Value) -> Iterator[Value]:
    """An interval for a share or a size may be cut off at 0, and one for a share at 1."""
    found, claimed = ends.term.args
    cells = [folded(row.args[0]) for row in claimed.args] if claimed.op == found.op == "matrix" else []
    if cells[:1] == [b.ZERO] or cells[1:] == [b.ONE]:
        low, high = found.args[0].args[0], found.args[-1].args[0]
        for cut in ([[b.apply("max", low, b.ZERO)], [high]], [[low], [b.apply("min", high, b.ONE)]]):
            yield replace(ends, term=Term("row", (b.matrix(cut), claimed)), likely=False)


def _rewritten(problem: Problem, link: Link) -> Customary | None:
    """Shorthands that the usual rules can judge once they are written out."""
    left, right = (moments.with_moments(problem, side) for side in (link.left, link.right))
    if (left, right) == (link.left, link.right):
        return None
    written_out = link.between(left, right)
    facts = link.facts.granting(customary_definitions(link.facts.sure, (left, right)))
    return Customary("the customary definition", [replace(written_out, facts=facts, sides=())], [], True)


def _named_probability(context: Context, link: Link) -> Customary | None:
    """ "The p-value is P(X ≥ 10) = 0.02" is a result, as it would be after "so"."""
    operator = operator_of(link.left)
    if not (operator and operator.kind == "mass" and link.is_first and is_closed(link.right)):
        return None
    is_named = cues.has("statistics.probability-is", context.lead) and not context.is_qualified
    is_barred = _SUPPOSED | _UNSURE | Stance.FOREIGN | Stance.DERIVED in link
    if not is_named or is_barred or re.search(r"\d", context.lead):
        return None
    return Customary("the stated law", [replace(link, stance=link.stance | Stance.DERIVED)], [], True)
