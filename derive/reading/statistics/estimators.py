"""What a stated law fixes: likelihoods, estimates, Fisher information, bias and conjugate posteriors."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from derive.reading.definitions import is_closed, meanings
from derive.reading.facts import Facts, View
from derive.reading.probability.conventions import follows
from derive.reading.scope import OPEN, Definition
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import formulas, placeholder
from derive.reading.statistics.setting import Distributed, fact_of, setting
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.names import PLACE
from derive.terms.probability import ROW_SEPARATOR, UNLIKELY, is_conditioned, operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, rewrite, substitute, subterms

POSTERIOR = r"\mathrm{posterior}(#)"
_INDEX, _SIZES = b.sym("i"), tuple(map(b.sym, "nNm"))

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
# Of a law with the parameters p and q from one with a and b, in nats
DIVERGENCES = {
    "Bernoulli": "p * ln(p / a) + (1 - p) * ln((1 - p) / (1 - a))",
    "Poisson": "p * ln(p / a) + a - p",
    "geometric, counting trials": "ln(p / a) + (1 - p) / p * ln((1 - p) / (1 - a))",
    "geometric, counting failures": "ln(p / a) + (1 - p) / p * ln((1 - p) / (1 - a))",
    "exponential": "ln(p / a) + a / p - 1",
    "exponential, by its mean": "ln(a / p) + p / a - 1",
    "normal": "(ln(b / q) + (q + (p - a)**2) / b - 1) / 2",
}


class Sides(NamedTuple):
    left: Term
    right: Term
    likely: bool = True
    sure: bool = True
    granted: tuple[Definition, ...] = ()  # for names that only its sides use


class Model(NamedTuple):
    """One way to read the law that a parameter stands in."""

    row: str
    place: int
    subject: Term
    parameters: tuple[Term, ...]
    likely: bool

    @property
    def values(self) -> dict[Term, Term]:
        return dict(zip(map(placeholder, "pq"), self.parameters, strict=False))


class Observations:
    """The sample as the right side of a link writes it: `x̄`, `Σ x_i` or `x_{(n)}`, or one count `k`."""

    def __init__(self, right: Term, subject: Term) -> None:
        symbols = [part for part in subterms(right) if part.op == "sym"]
        own = [one for one in symbols if one.name.letter.lower() == subject.name.letter.lower()]
        family = [one for one in symbols if one.name.accents == ("bar",) or one.name.subscript == (PLACE,)]
        family = [one for one in family if one in own or one.name.letter in "xXyYk"]
        letter = (family or own or [subject])[0].name.letter
        limits = [part.args[3] for part in subterms(right) if part.op in ("sum", "prod")]
        self.count = next((one for one in (*limits, *symbols) if one in _SIZES), _SIZES[0])
        self.is_single = not subject.args and not family and not limits
        self.one = b.sym(letter) if self.is_single else b.sym(f"{letter}_{{{PLACE}}}", _INDEX)
        # With another letter, or with many values for one variable, the text may have other data in mind.
        is_its = letter.lower() in (subject.name.letter.lower(), "x", "k") and (
            self.is_single or bool(subject.args)
        )
        self.names = {self.one.name, *[self.count.name] * (not self.is_single)} if is_its else set()
        self.right = rewrite(right, self._written_out)

    def over(self, op: str, body: Term) -> Term:
        return body if self.is_single else b.over(op, body, _INDEX, b.ONE, self.count)

    @property
    def mean(self) -> Term:
        return self.one if self.is_single else b.div(self.over("sum", self.one), self.count)

    def _written_out(self, part: Term) -> Term:
        letter = self.one.name.letter
        if part.op in ("sum", "prod", "maxover", "minover") and part.args[3] is OPEN:
            return b.over(
                part.op, part.args[0], _INDEX if part.args[1] is OPEN else part.args[1], b.ONE, self.count
            )
        extremes = {f"{letter}_({self.count.name})": "maxover", f"{letter}_(1)": "minover"}
        if part.op == "sym" and spelling(part) in extremes:
            return self.over(extremes[spelling(part)], self.one)
        return self.mean if part.op == "sym" and spelling(part) == f"bar{letter}" else part

    def formula(self, term: Term) -> Term:
        # The mean goes under other sums, and so has an index of its own.
        mean = rewrite(self.mean, lambda part: b.sym("j") if part is _INDEX else part)
        values = {
            "mean": mean,
            "x": self.one,
            "sum": self.over("sum", self.one),
            "count": b.ONE if self.is_single else self.count,
            "largest": self.over("maxover", self.one),
            "smallest": self.over("minover", self.one),
        }
        known = {placeholder(key): value for key, value in values.items()}
        return rewrite(term, lambda t: self.over("sum", t.args[0]) if t.op == "total" else known.get(t, t))


class Estimators:
    def __init__(self, values: Values, right: Term) -> None:
        self.values, self.facts, self.right = values, values.facts, right
        self.stated: tuple[Distributed, ...] = setting(self.facts, "laws") or ()

    def sides(self, left: Term) -> tuple[str, list[Sides]]:
        """What custom takes the left side for, and the claims that the link may then make."""
        name, says = spelling(left), self.values.says
        operator = operator_of(left)
        if left.name == POSTERIOR:
            return "the posterior", list(self._posterior(left.args[0], "parameters"))
        if operator and operator.kind == "divergence" and len(left.args) == 2:
            return "the divergence of the named laws", list(self._divergence(left))
        if operator and operator.kind == "variance" and says("delta") and len(left.args) == 1:
            return "the delta method", list(self._delta(left.args[0]))
        if operator and operator.kind in ("expect", "variance") and left.args:
            inner = left.args[0] if is_conditioned(left.args[0]) else left
            found = self._posterior(inner.args[0], operator.kind, inner.args[1:]) if "|" in inner.name else ()
            return "the posterior moment", list(found)
        calls = [part for part in subterms(left) if part.op == "call"]
        if len(calls) == 1 and re.fullmatch(r"[IJi](_\w)?\(.*\)", spelling(calls[0])) and says("information"):
            return "the Fisher information", list(self._information(left, *calls))
        if re.fullmatch(r"(ell|l|lnL)(_n)?\(.*\)", name) and says("log-likelihood"):
            return "the log-likelihood", list(
                self._likelihood(left if left.op == "call" else left.args[0], "sum")
            )
        if name == "CRLB":
            return "the Cramér-Rao bound", list(self._bound())
        if re.fullmatch(r"L(_n)?\(.*\)", name) and self.values.says_here("likelihood"):
            return "the likelihood", list(self._likelihood(left, "prod"))
        if name.startswith("hat") and (says("mle") or re.search("_(MLE?|mle)", name)):
            return "the maximum likelihood estimate", list(self._estimate(left))
        return "", []

    def _models(self, parameter: Term) -> Iterator[Model]:
        """From the latest law that has it as a parameter."""
        laws = _laws(self.facts)
        squared = b.power(parameter, b.TWO)
        for law in (law for law in laws if free_names(parameter) <= free_names(b.add(*law.args[1:]))):
            subject, *parameters = law.args
            for row in law.name.split(ROW_SEPARATOR):
                likely, row = not row.startswith(UNLIKELY), row.lstrip(UNLIKELY)
                if row == "normal" and parameters[1] is squared:
                    row, parameters = "normal, by its standard deviation", [parameters[0], parameter]
                if (
                    parameters.count(parameter) == 1
                    and sum(parameter in subterms(p) for p in parameters) == 1
                ):
                    yield Model(row, parameters.index(parameter), subject, tuple(parameters), likely)
            return

    def _is_closed_world(self, right: Term, *known: Term, names: Set[str]) -> bool:
        """Whether the right side has no symbol but those of the model, and no words vary that model."""
        names = set(names).union(*map(free_names, known), (r"\pi", "e"))
        calls = any(part.op == "call" for part in subterms(right))
        # A density that is written out after the law may be that of a new exercise.
        laws = fact_of(self.facts, "laws")
        densities = (
            group[0] for key, group in self.facts.definitions.items() if re.match(r"[fp](_.*)?\(", key)
        )
        later = (one for one in densities if laws and one.line and one.paragraph_end > laws.paragraph_end)
        is_outdated = any(map(self.facts.in_scope, later))
        return free_names(right) <= names and not (calls or is_outdated or self.values.says("variant"))

    def _estimate(self, left: Term) -> Iterator[Sides]:
        parameter = unhatted(left)
        sure = self.values.says_here("mle") or "_" in spelling(left)
        if self.values.says_here("other-estimator"):
            return
        domain = self.facts.sure.domains.get(parameter.name)
        for model in self._models(parameter):
            usual = DISTRIBUTIONS[model.row].parameters[model.place]
            if domain and not {domain.low, domain.high} <= {None, usual.low, usual.high}:
                return  # on a narrower range, the estimate may be an end of it
            sample = Observations(self.right, model.subject)
            for formula in formulas(ESTIMATES.get((model.row, model.place), ("",))[0]):
                likely = model.likely and (not formula.cue or self.values.says(formula.cue))
                term = substitute(formula.term, model.values)
                if is_closed(self.right):
                    for value in self.values.of(term):
                        yield Sides(
                            value.term,
                            self.right,
                            likely and value.likely,
                            sure and self.values.is_sure(value),
                        )
                    continue
                whole = self._is_closed_world(sample.right, *model.parameters, names=sample.names)
                yield Sides(sample.formula(term), sample.right, likely, sure and whole)
        yield from self._stationary(parameter, sure=sure)
        yield from self._by_density(parameter, sure=sure)
        yield from self._shares(parameter, sure=sure or self.values.says_here("stationary"))

    def _stationary(self, parameter: Term, *, sure: bool) -> Iterator[Sides]:
        """With no law, the slope of the log-likelihood that the text gives is 0 at the estimate."""
        calls = (b.call(f"{letter}(#)", parameter) for letter in (r"\ell", "l"))
        known = (one for call in calls for one in meanings(self.facts.sure, call) if self.facts.in_scope(one))
        found = next(known, None)
        family = found and next((one for one in subterms(found.body) if one.op == "sym" and one.args), None)
        if found and family:
            sample = Observations(self.right, family)
            is_likely = not (found.doubtful or any(self._models(parameter)))
            sure &= is_likely and not contains(found.body, "call")
            slope = Term("prime", (found.head.with_args((sample.right,)),))
            yield Sides(
                slope,
                b.ZERO,
                is_likely,
                sure=sure and self._is_closed_world(sample.right, found.body, names=sample.names),
            )

    def _by_density(self, parameter: Term, *, sure: bool) -> Iterator[Sides]:
        """The same for a sample from a density `f(x; θ)`, unless the estimate is an end of the data."""
        calls = (b.call(f"{letter}(#{mark}#)", b.sym("x"), parameter) for letter in "fp" for mark in ";|")
        found = next((one for call in calls for one in self.values.in_force(call)), None)
        sample = Observations(self.right, b.sym("x_{#}", _INDEX))
        if (
            not found
            or found.doubtful
            or found.head.args != (b.sym("x"), parameter)
            or any(self._models(parameter))
        ):
            return
        if sample.one.name not in free_names(sample.right) or contains(
            b.add(sample.right, found.body), "maxover", "minover", "cases", "call"
        ):
            return
        head = b.call(r"\ell^{*}(#)", parameter)
        whole = sample.over("sum", b.apply("ln", substitute(found.body, {b.sym("x"): sample.one})))
        sure &= self._is_closed_world(sample.right, found.body, names=sample.names)
        slope = Term("prime", (head.with_args((sample.right,)),))
        yield Sides(slope, b.ZERO, True, sure, (Definition(head, whole, (parameter,)),))

    def _divergence(self, call: Term) -> Iterator[Sides]:
        named = {one.law.args[0]: one.law for one in reversed(setting(self.facts, "named") or ())}
        first, second = (named.get(arg) or follows(arg, arg, self.values.words) for arg in call.args)
        if not first or not second or first.name != second.name:
            return
        parameters = dict(zip(map(placeholder, "pq"), first.args[1:], strict=False))
        parameters |= dict(zip(map(placeholder, "ab"), second.args[1:], strict=False))
        sure = self._is_closed_world(self.right, *parameters.values(), names=set())
        for row in first.name.split(ROW_SEPARATOR):
            for formula in formulas(DIVERGENCES.get(row.lstrip(UNLIKELY), "")):
                nats = substitute(formula.term, parameters)
                yield Sides(nats, self.right, not row.startswith(UNLIKELY), sure)
                yield Sides(b.div(nats, b.apply("ln", b.TWO)), self.right, likely=False)

    def _delta(self, function: Term) -> Iterator[Sides]:
        """`Var(g(θ̂)) ≈ g'(θ)² Var(θ̂)`, with the slope at the parameter or at its estimate."""
        estimates = [symbol for symbol in free_symbols(function) if unhatted(symbol) is not symbol]
        if len(estimates) != 1 or function is estimates[0]:
            return
        spread, parameter = b.call(r"\mathrm{Var}(#)", *estimates), unhatted(*estimates)
        slope = Term("diff", (substitute(function, {estimates[0]: parameter}), parameter), r"\partial")
        known = [one for one in meanings(self.facts.sure, spread)[:1] if self.facts.in_scope(one)]
        names = free_names(function).union(*(free_names(one.body) for one in known), free_names(parameter))
        sure = bool(known) and free_names(self.right) <= names and not is_closed(self.right)
        for right in dict.fromkeys([self.right, substitute(self.right, {estimates[0]: parameter})]):
            yield Sides(b.mul(b.power(slope, b.TWO), spread), right, sure=sure)

    def _shares(self, share: Term, *, sure: bool) -> Iterator[Sides]:
        """Probabilities that maximise `Σ n_k log p_k` are in proportion to the counts."""
        known = (
            one for group in self.facts.definitions.values() for one in group if self.facts.in_scope(one)
        )
        for found in known if share.args else ():
            for part in (found.body, *found.body.args[: found.body.op == "add"]):
                count, log = (
                    part.args[0].args if part.op == "sum" and len(part.args[0].args) == 2 else (part, part)
                )
                if (
                    log.op in ("ln", "log")
                    and log.args[0].name == share.name
                    and count.args == part.args[1:2]
                ):
                    whole = part.with_args((count, *part.args[1:]))
                    stated = [one.head for group in self.facts.definitions.values() for one in group]
                    closed = self._is_closed_world(self.right, whole, share, *stated, names=set())
                    yield Sides(b.div(count.with_args(share.args), whole), self.right, sure=sure and closed)
                    return

    def _information(self, left: Term, call: Term) -> Iterator[Sides]:
        """Of one observation or of the whole sample. `left` may be a bound such as `1 / (n I(θ))`."""
        label, says = spelling(call).partition("(")[0].partition("_")[2], self.values.says_here
        for model in self._models(call.args[-1]) if call.name.brackets == "(#)" else ():
            count = Observations(b.add(left, self.right), model.subject).count
            is_counted = count in subterms(*model.parameters) or (count in subterms(left) and label != "n")
            of_one = is_counted or (label != "n" and (label == "1" or says("one-observation")))
            of_all = not of_one and (label == "n" or says("whole-sample"))
            sure = self._is_closed_world(self.right, *model.parameters, names={count.name})
            sure &= not (count in subterms(*model.parameters) and says("one-observation"))
            sure &= not says("observed") and not is_closed(self.right)
            for formula in formulas(ESTIMATES.get((model.row, model.place), ("", ""))[1]):
                one = substitute(formula.term, model.values)
                if not of_all:
                    yield Sides(substitute(left, {call: one}), self.right, model.likely, sure)
                if not of_one:
                    likely = model.likely and (of_all or bool(model.subject.args))
                    yield Sides(substitute(left, {call: b.mul(count, one)}), self.right, likely, sure)

    def _bound(self) -> Iterator[Sides]:
        """For the one unknown of the latest law. Not sure, since it may be meant for a function of that."""
        if unknown := _sole_unknown(self.values):
            call = b.call("I_{n}(#)", unknown)
            yield from (one._replace(sure=False) for one in self._information(b.div(b.ONE, call), call))

    def _likelihood(self, call: Term, op: str) -> Iterator[Sides]:
        parameter = call.args[call.name.indices]
        for model in self._models(parameter):
            sample = Observations(self.right, model.subject)
            density = DISTRIBUTIONS[model.row].density(sample.one, *model.parameters)
            whole = sample.over(op, b.apply("ln", density) if op == "sum" else density)
            sure = self._is_closed_world(sample.right, *model.parameters, names=sample.names)
            sure &= sample.one.name in free_names(sample.right) and not self.values.says_here("rescaled")
            yield Sides(whole, sample.right, model.likely, sure)
            # Terms without the parameter are often left out.
            logs = [side if op == "sum" else b.apply("ln", side) for side in (whole, sample.right)]
            slope, written = (Term("diff", (side, free_symbols(parameter)[0]), r"\partial") for side in logs)
            yield Sides(slope, written, likely=False)

    def _posterior(self, parameter: Term, wanted: str, given: tuple[Term, ...] = ()) -> Iterator[Sides]:
        """By the prior and the data, or else as the text has stated it."""
        found = list(self._conjugate(parameter, wanted, given))
        latest = next((one for one in self.stated if one.law.args[0] is parameter), None)
        if latest and latest.given and given and latest.law.name in DISTRIBUTIONS:
            # Only a posterior that cannot be worked out is taken on trust.
            stated = _summary(latest.law.name, list(latest.law.args[1:]), wanted)
            trusted = not any(one.likely for one in found)
            found.append(Sides(stated, self.right, trusted, sure=is_closed(stated) and is_closed(self.right)))
        yield from found

    def _conjugate(self, parameter: Term, wanted: str, given: tuple[Term, ...]) -> Iterator[Sides]:
        prior = next((one.law for one in self.stated if one.law.args[0] is parameter and not one.given), None)
        for model in self._models(parameter) if prior else ():
            assert prior
            letters = {one.name.letter.lower() for one in free_symbols(*given)}
            if given and letters.isdisjoint({model.subject.name.letter.lower(), "d", "data"}):
                return
            sample = Observations(self.right, model.subject)
            known = {**model.values, **dict(zip(map(placeholder, "ab"), prior.args[1:], strict=False))}
            for row in prior.name.split(ROW_SEPARATOR):
                likely, row = model.likely and not row.startswith(UNLIKELY), row.lstrip(UNLIKELY)
                terms = [
                    substitute(one.term, known) for one in formulas(POSTERIORS.get((row, *model[:2]), ""))
                ]
                if terms:
                    whole = self._is_closed_world(sample.right, *known.values(), names=sample.names)
                    yield from self._updated(_summary(row, terms, wanted), sample, likely, whole, prior)

    def _updated(
        self, term: Term, sample: Observations, likely: bool, sure: bool, prior: Term
    ) -> Iterator[Sides]:
        if not is_closed(self.right):
            yield Sides(sample.formula(term), sample.right, likely, sure)
            return
        letter = sample.one.name.letter
        total = b.sym(letter.lower() if self.values.in_force(b.sym(letter.lower())) else letter)
        known = {placeholder("sum"): total, placeholder("count"): b.ONE}
        if not sample.is_single:
            known = {placeholder("sum"): b.mul(placeholder("size"), placeholder("mean"))}
            known[placeholder("count")] = placeholder("size")
        found = self.values.of(substitute(term, known))
        for value in found:
            yield Sides(value.term, self.right, likely and value.likely, sure and self.values.is_sure(value))
        if not found and self.right.op == "matrix" and sample.is_single:
            # With the count given in words, the first parameter shows what it was taken to be.
            known[placeholder("sum")] = b.sub(self.right.args[0].args[0], prior.args[1])
            sure &= not (self.values.says_here("changes") or self.values.is_qualified)
            sure &= not self.values.says_before("elsewhere")
            yield Sides(substitute(term, known), self.right, likely=False, sure=sure)


def _laws(facts: Facts) -> list[Term]:
    """Those of formulas and then those of words, each the latest first."""
    in_words = (law for law in facts.view(View.LOCAL).laws[::-1] if law.op == "probability.follows")
    return [*(one.law for one in setting(facts, "laws") or ()), *in_words]


def _summary(row: str, parameters: list[Term], wanted: str) -> Term:
    moment = DISTRIBUTIONS[row].moment
    if wanted == "parameters" or not moment:
        return b.matrix([[parameter] for parameter in parameters])
    mean = moment(1, *parameters)
    return mean if wanted == "expect" else b.sub(moment(2, *parameters), b.power(mean, b.TWO))


def unhatted(estimate: Term) -> Term:
    """The parameter that `θ̂_{MLE}` or `σ̂²` estimates."""

    def rule(part: Term) -> Term:
        if part.op != "sym" or part.name.accents[:1] not in (("hat",), ("tilde",)):
            return part
        labels = tuple(item for item in part.name.subscript if not re.search("[A-Za-z]{2}", item))
        if part.args == (_SIZES[0],):
            return b.sym(part.name.but(accents=part.name.accents[1:], subscript=()))
        return b.sym(part.name.but(accents=part.name.accents[1:], subscript=labels), *part.args)

    return rewrite(estimate, rule)


def with_moments(values: Values, term: Term) -> Term:
    """With `Bias` and `MSE` as expectations."""

    def rule(part: Term) -> Term:
        word = part.name.letter.lower() if part.op == "call" and len(part.args) == 1 else ""
        if (
            word not in ("bias", "mse")
            or values.in_force(part)
            or not (target := _target(values, *part.args))
        ):
            return part
        if word == "bias":
            return b.sub(b.call("E(#)", *part.args), target)
        return b.call("E(#)", b.power(b.sub(part.args[0], target), b.TWO))

    return rewrite(term, rule)


def _target(values: Values, estimate: Term) -> Term | None:
    """What it estimates: its name without the hat, or else the one unknown of the latest law."""
    if spelling(estimate).lower() == "s^2":
        return b.power(b.sym(r"\sigma"), b.TWO)
    if estimate.name.accents == ("bar",):
        return b.call("E(#)", b.sym(estimate.name.but(accents=(), subscript=(PLACE,)), b.ONE))
    if unhatted(estimate) is not estimate:
        return unhatted(estimate)
    # Words such as "an estimator of e^{-λ}" would name another target.
    return None if values.says("other-target") else _sole_unknown(values)


def _sole_unknown(values: Values) -> Term | None:
    unknowns = {one for law in _laws(values.facts)[:1] for one in free_symbols(*law.args[1:])} - set(_SIZES)
    return unknowns.pop() if len(unknowns) == 1 else None
