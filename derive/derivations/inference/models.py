"""The sample that a hole is worked out from, and its likelihood."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import factorial

from derive.derivations.algebra import without_units
from derive.derivations.posing import Question
from derive.derivations.surface import Stuck, as_written
from derive.derivations.working import Line
from derive.engines.decide import holds_numerically
from derive.policy.verdicts import Verdict
from derive.reading.definitions import define, forget, meanings
from derive.reading.prose import cues
from derive.reading.resolve.laws import settled
from derive.reading.scope import Definition, Scope
from derive.reading.statistics.densities import DENSITY_LETTERS, Range
from derive.reading.statistics.models import INDEX, named_laws, resting_on
from derive.reading.statistics.restrictions import is_compared, is_narrowed, stated_ends
from derive.reading.statistics.setting import setting
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.distributions import DISTRIBUTIONS, Distribution
from derive.terms.domains import BINARY, COUNT, POSITIVE, PROBABILITY, REAL, SIZE, Domain
from derive.terms.printer import plain
from derive.terms.probability import likely_rows, variable_of
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, rewrite, substitute, subterms

# Up to this shape, the constant of a beta density is written as a product.
MAX_WHOLE_SHAPE = 4
_VARIED = "words that were not read may change the model; write its likelihood"
_USUAL_SUPPORTS = (PROBABILITY, POSITIVE, Domain(Fraction(1)), REAL, BINARY, COUNT, SIZE)


def laws_in(scope: Scope) -> list[Term]:
    return [settled(law, scope) for law in named_laws(scope)]


def law_with(scope: Scope, parameter: Term) -> Term | None:
    return next(resting_on(laws_in(scope), parameter), None)


def row_of(law: Term) -> Distribution:
    first, *others = likely_rows(law)
    if others:
        ways = " or ".join(row.partition(", ")[2] or "by its rate" for row in (first, *others))
        raise Stuck(f"it depends on whether the distribution of {plain(law.args[0])} is meant {ways}")
    if DISTRIBUTIONS[first].vector:
        raise Stuck("it is worked out only for the distribution of a single number")
    return DISTRIBUTIONS[first]


@dataclass(frozen=True)
class Sampled:
    """Observations from one law, in written terms. `count` is None where there is one observation."""

    row: Distribution
    parameters: tuple[Term, ...]
    observed: Term
    count: Term | None
    subject: Term  # the random variable, or the argument of a stated density

    @staticmethod
    def of(scope: Scope, law: Term) -> Sampled:
        subject, *parameters = law.args
        own = variable_of(subject)
        if not subject.args:
            is_named = bool(meanings(scope, own)) or own.name in scope.domains
            return Sampled(row_of(law), tuple(parameters), own if is_named else subject, None, subject)
        ends = scope.ranges.get(own.name) or scope.ranges.get(subject.name)
        listed = [d.body for d in meanings(scope, b.sym(own.name.stem)) if d.body.op == "matrix"]
        taken = free_names(b.add(*parameters))
        usual = next(b.sym(letter) for letter in "nmN" if letter not in taken)
        count = b.num(sum(map(len, b.rows_of(listed[0])))) if listed else ends[1] if ends else usual
        at = {subject.args[0]: INDEX}
        parameters = [rewrite(one, lambda part: at.get(part, part)) for one in parameters]
        return Sampled(row_of(law), tuple(parameters), own.with_args((INDEX,)), count, subject)

    @property
    def density(self) -> Term:
        short = _beta_with_a_whole_shape(self.observed, self.parameters) if self.row.name == "beta" else None
        return without_units(short or self.row.density(self.observed, *self.parameters))

    def over_the_sample(self, op: str, each: Term) -> Term:
        return b.over(op, each, INDEX, b.ONE, self.count) if self.count else each

    def over_the_support(self, term: Term) -> Term:
        """The expectation of a term in the subject."""
        body = b.mul(term, self.row.density(self.subject, *self.parameters))
        ends = self.row.support(*self.parameters)
        return b.over("sum" if self.row.discrete else "integral", without_units(body), self.subject, *ends)

    @property
    def mean(self) -> Term:
        total = self.over_the_sample("sum", self.observed)
        return b.mul(b.div(b.ONE, self.count), total) if self.count else total

    @property
    def unknowns(self) -> list[Term]:
        """The parameters that are not sizes, each as a symbol or as the square that the law has."""
        pairs = zip(self.parameters, self.row.parameters, strict=True)
        free = [one for one, domain in pairs if not domain.whole]
        found = [x for one in free for x in ([one] if _is_square(one) else free_symbols(one))]
        return [x for x in dict.fromkeys(found) if not (x.op == "sym" and x.args) and x is not INDEX]

    def setting(self, scope: Scope) -> Scope:
        """With the ranges that the law implies, and `x̄` for the mean of the sample."""
        domains = {self.observed.name: self._range, **({self.count.name: SIZE} if self.count else {})}
        for one, domain in zip(self.parameters, self.row.parameters, strict=True):
            is_plain = _is_square(one) or (one.op == "div" and one.args[0] is b.ONE and domain is POSITIVE)
            symbol = one.args[one.op == "div"] if is_plain else one
            if symbol.op == "sym" and domain is not REAL:
                domains[symbol.name] = domain
        met = {str(name): d.meet(scope.domains.get(name, REAL)) or d for name, d in domains.items() if name}
        scope = replace(scope, domains={**scope.domains, **met})
        bar = b.sym(rf"\bar{{{self.observed.name.stem}}}")
        if self.count and self.count.op == "sym":
            scope = define(forget(scope, meanings(scope, bar)), Definition(bar, self.mean, order=1 << 30))
        return scope

    def require_whole_range(self, scope: Scope, parameter: Term, *, but_for_ends: bool = False) -> None:
        """Raises Stuck if the text allows the parameter fewer values than the law does."""
        for symbol in free_symbols(parameter):
            usual = self.setting(Scope()).domains.get(symbol.name, REAL)
            is_bounded = symbol in subterms(*self.row.support(*self.parameters))
            ends = stated_ends(scope, symbol) if but_for_ends else {usual.low, usual.high, *[0] * is_bounded}
            bounds = (one for one in scope.conditions if one.op != "eq")
            data = {self.observed.name, self.subject.name}
            if is_narrowed(scope, symbol, ends) or is_compared(bounds, symbol, data):
                raise Stuck(f"the text restricts {plain(symbol)}, and that is not worked out")

    @property
    def _range(self) -> Domain:
        low, high = self.row.support(*self.parameters)
        if high is b.ONE and low is b.ZERO:
            return BINARY if self.row.discrete else PROBABILITY
        if self.row.discrete:
            return SIZE if low is b.ONE else COUNT
        return Domain(low.number, low_open=True) if low.op == "num" else REAL


def require_unvaried(question: Question) -> None:
    if question.says("variant") or (question.context and question.context.is_varied):
        raise Stuck(_VARIED)


def sample_from(question: Question, law: Term, parameter: Term) -> Sampled:
    """The observations must be independent, and all there is to know of the parameter."""
    bearing = resting_on(laws_in(question.scope), parameter)
    if len({variable_of(one.args[0]).name.stem for one in bearing}) > 1:
        raise Stuck(f"more than one distribution depends on {plain(parameter)}; write the likelihood")
    if question.context and setting(question.context.facts, "varied"):
        raise Stuck(_VARIED)
    if law.args[0].args and any(cues.has("probability.dependent", text) for text in question.words):
        raise Stuck("the observations may not be independent; write the likelihood")
    return Sampled.of(question.scope, law)


def model_of(question: Question, parameter: Term) -> Sampled | None:
    """From a named law, or else from a density that the text gives by a formula."""
    if law := law_with(question.scope, parameter):
        return sample_from(question, law, parameter)
    scope, names = question.scope, free_names(parameter)
    densities = [
        found
        for group in scope.definitions.values()
        for found in group[:1]
        if found.head.op == "call"
        and found.head.name.letter in DENSITY_LETTERS
        and found.head.args[0].op == "sym"
        if names <= free_names(found.body) and found.head.args[0].name not in names
    ]
    if not densities or not question.says("density"):
        return None
    stated = max(densities, key=lambda found: found.order)
    x, *others = stated.head.args
    each = b.sym(f"{x.name.stem}_{{#}}", INDEX)
    own, count = tuple(others or [parameter]), (scope.ranges.get(each.name) or (b.ONE, b.sym("n")))[1]

    def density(*args: Term) -> Term:
        return substitute(stated.body, dict(zip((x, *own), args, strict=True)))

    # A range over which it adds up to 1, whatever the parameter, is its support.
    known = scope.domains.get(x.name) or scope.domains.get(each.name)
    bare = replace(question, scope=replace(scope, conditions=()))
    for domain in filter(None, (known, *_USUAL_SUPPORTS)):
        row = Distribution("", "", (REAL,) * len(own), partial(_ends, domain), density, discrete=domain.whole)
        model = Sampled(row, own, each, count, x)
        resolved = bare.read(model.over_the_support(b.ONE))
        unstated = dict.fromkeys(free_names(resolved.terms[0]), PROBABILITY)
        assumptions = resolved.assumptions.with_domains({**unstated, **resolved.assumptions.domains})
        if holds_numerically(Claim(resolved.terms[0], "=", b.ONE, assumptions)):
            return model
    raise Stuck(f"no range of {plain(x)} that is free of {plain(parameter)} makes the density add up to 1")


def _beta_with_a_whole_shape(x: Term, shapes: tuple[Term, ...]) -> Term | None:
    """Its density with no gamma function, as `θ x^{θ-1}` for Beta(θ, 1)."""
    for whole, other in (shapes, shapes[::-1]):
        if whole.op == "num" and whole.number in range(1, MAX_WHOLE_SHAPE + 1):
            rising = [b.add(other, b.num(k)) for k in range(int(whole.number))]
            pairs = zip((x, b.sub(b.ONE, x)), shapes, strict=True)
            powers = [b.power(base, b.sub(shape, b.ONE)) for base, shape in pairs if shape is not b.ONE]
            return b.div(b.mul(*rising, *powers), b.num(factorial(len(rising) - 1)))
    return None


def _ends(domain: Domain, *_: Term) -> tuple[Term, Term]:
    return Range.of(domain)[:2]


def _is_square(term: Term) -> bool:
    return term.op == "pow" and term.args[0].op == "sym" and term.args[1] is b.TWO


def with_log_likelihood(
    question: Question, model: Sampled, unknowns: list[Term]
) -> tuple[Question, Term, Line]:
    """The question with `ℓ` defined, `ℓ` at its arguments, and the line that defines it."""
    scope = model.setting(question.scope)
    # A value given to a parameter is where the result is wanted, and no part of the model.
    scope = forget(scope, [found for x in free_symbols(*unknowns) for found in meanings(scope, x)])
    name = b.call(rf"\ell({','.join('#' * len(unknowns))})", *unknowns)
    inner = replace(question, scope=scope, members=(name,), equations=())
    # A variance stays σ², under the logarithm too.
    squares = {one: b.sym(f"{one.args[0].name}^2") for one in model.parameters if _is_square(one)}
    whole = replace(model, parameters=tuple(squares.get(one, one) for one in model.parameters))
    forms, (density,) = inner.posed(whole.density)
    each = forms.with_logs_spread(forms.style.log(density))
    each = substitute(each, {symbol: square for square, symbol in squares.items()})
    written = model.over_the_sample("sum", each)
    scope = define(forget(scope, meanings(scope, name)), Definition(name, as_written(written)))
    inner = replace(inner, scope=scope)
    (typed,) = inner.read(name).terms
    family = model.row.name.partition(",")[0]
    reason = f"the {family} log-likelihood" if family else "the log-likelihood"
    return inner, name, Line(name, "=", typed.args[1], reason, Verdict.GIVEN)
