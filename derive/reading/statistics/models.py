"""The law that a parameter stands in, and the sample as a claim about that parameter writes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from derive.reading.definitions import is_closed
from derive.reading.facts import Facts, View
from derive.reading.letters import SAMPLE_SIZES
from derive.reading.prose import cues
from derive.reading.resolve.laws import settled
from derive.reading.scope import OPEN, Definition, Scope
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.densities import Density
from derive.reading.statistics.laws import Distributed
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import placeholder
from derive.reading.statistics.restrictions import is_compared, is_narrowed, stated_ends
from derive.reading.statistics.setting import definitions_in_scope, fact_of, setting
from derive.reading.statistics.value import Value
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.domains import Domain
from derive.terms.fold import folded
from derive.terms.names import PLACE
from derive.terms.probability import rows_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, rewrite, substitute, subterms

INDEX, SIZES = b.sym("i"), tuple(map(b.sym, SAMPLE_SIZES))


class Sides(NamedTuple):
    left: Term
    right: Term
    likely: bool = True
    sure: bool = True
    granted: tuple[Definition, ...] = ()  # for names that only its sides use
    provided: tuple[Term, Term] | None = None  # it is sure if these are equal, and void if they differ
    positive: tuple[Term, ...] = ()  # letters that are so by their meaning
    needs: tuple[Term, ...] = ()  # comparisons: it is not confirmed if one of them fails somewhere
    bars: tuple[Term, ...] = ()  # nor if one of these holds throughout


class Model(NamedTuple):
    """One way to read the law that a parameter stands in."""

    row: str
    place: int
    subject: Term
    parameters: tuple[Term, ...]
    likely: bool

    @property
    def argument(self) -> Term:
        """The parameter of the law, such as the `2λ` of `Poisson(2λ)`."""
        return self.parameters[self.place]

    @property
    def domain(self) -> Domain:
        """What the law allows its argument."""
        return DISTRIBUTIONS[self.row].parameters[self.place]

    @property
    def values(self) -> dict[Term, Term]:
        return dict(zip(map(placeholder, "pq"), self.parameters, strict=False))


class Observations:
    """The sample as the right side of a link writes it: `x̄`, `Σ x_i` or `x_{(n)}`, or one count `k`."""

    def __init__(self, right: Term, subject: Term, sizes: Sequence[Term], taken: Set[str]) -> None:
        """`sizes` may stand for its size. The letters in `taken`, in lower case, are those of other data."""
        symbols = [part for part in subterms(right) if part.op == "sym"]
        own = [one for one in symbols if one.name.letter.lower() == subject.name.letter.lower()]
        family = [one for one in symbols if one.name.accents == ("bar",) or one.name.subscript == (PLACE,)]
        usual = (one for one in family if one.name.letter in "xXyYk" and one.name.letter.lower() not in taken)
        family = [*(one for one in family if one in own), *usual]
        letter = (family or own or [subject])[0].name.letter
        limits = [part.args[3] for part in subterms(right) if part.op in ("sum", "prod")]
        counts = [one for one in limits if one in sizes] or [one for one in sizes if one in symbols]
        self.count = (counts or sizes)[0]
        self.is_single = not subject.args and not family and not limits
        self.one = b.sym(letter) if self.is_single else b.sym(f"{letter}_{{{PLACE}}}", INDEX)
        # With another letter, or with many values for one variable, the text may have other data in mind.
        is_its = letter.lower() in (subject.name.letter.lower(), "x", "k") and (
            self.is_single or bool(subject.args)
        )
        self.names = {self.one.name, *[self.count.name] * (not self.is_single)} if is_its else set()
        self.right = rewrite(right, self._written_out)

    def over(self, op: str, body: Term) -> Term:
        return body if self.is_single else b.over(op, body, INDEX, b.ONE, self.count)

    @property
    def mean(self) -> Term:
        return self.one if self.is_single else b.div(self.over("sum", self.one), self.count)

    def _written_out(self, part: Term) -> Term:
        letter = self.one.name.letter
        if part.op in ("sum", "prod", "maxover", "minover") and part.args[3] is OPEN:
            return b.over(
                part.op, part.args[0], INDEX if part.args[1] is OPEN else part.args[1], b.ONE, self.count
            )
        extremes = {f"{letter}_({self.count.name})": "maxover", f"{letter}_(1)": "minover"}
        if part.op == "sym" and spelling(part) in extremes:
            return self.over(extremes[spelling(part)], self.one)
        return self.mean if part.op == "sym" and spelling(part) == f"bar{letter}" else part

    def formula(self, term: Term) -> Term:
        # The mean goes under other sums, and so has an index of its own.
        mean = rewrite(self.mean, lambda part: b.sym("j") if part is INDEX else part)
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


class Problem:
    """What the left side of a link is claimed to equal, under the laws that the text has stated."""

    def __init__(self, values: Values, right: Term) -> None:
        self.values, self.context, self.facts, self.right = values, values.context, values.facts, right
        self.stated: tuple[Distributed, ...] = setting(self.facts, "laws") or ()
        self.densities: tuple[Density, ...] = setting(self.facts, "densities") or ()

    def models(self, parameter: Term) -> Iterator[Model]:
        """From the latest law that rests on it, if just one parameter of that law does."""
        names, law = free_names(parameter), next(resting_on(laws_of(self.facts), parameter), None)
        for row, likely in rows_of(law) if law else ():
            assert law
            subject, *parameters = law.args
            if row == "normal" and parameters[1] is b.power(parameter, b.TWO):
                row, parameters = "normal, by its standard deviation", [parameters[0], parameter]
            places = [place for place, one in enumerate(parameters) if names & free_names(one)]
            if len(places) == 1 and names.isdisjoint(
                free_names(substitute(parameters[places[0]], {parameter: b.PI}))
            ):
                yield Model(row, places[0], subject, tuple(parameters), likely)

    def sample(self, subject: Term, written: Term | None = None) -> Observations:
        laws, defined = laws_of(self.facts), definitions_in_scope(self.facts)
        others = [*(law.args[0] for law in laws), *(one.head for one in defined if not is_closed(one.body))]
        taken = {one.name.letter.lower() for one in others if one.op == "sym" and not one.name.accents}
        return Observations(written or self.right, subject, self._sizes(subject, laws), taken)

    def of_the_data(self, term: Term, subject: Term) -> list[Value]:
        """Where `X` and `Y` each have a law, `x̄` says nothing of the law of `Y`."""
        own = subject.name.letter.lower()
        letters = {law.args[0].name.letter.lower() for law in laws_of(self.facts)}
        return self.values.of(term, own if letters & {"x", "y"} - {own} else "")

    def _sizes(self, subject: Term, laws: list[Term]) -> list[Term]:
        """The stated size. Beside a number, or with none stated, also a usual letter with no other use."""
        ranges = self.facts.view(View.LOCAL).ranges
        stated = list(self.facts.sure.ranges.get(subject.name, ())[1:])
        if subject.name in ranges and stated and not is_closed(stated[0]):
            return stated
        own = [law for law in laws if law.args[0] is subject and subject.args][:1]
        used = set(subterms(*own, *(end for law in laws for end in ranges.get(law.args[0].name, ()))))
        return [*stated, *(one for one in SIZES if one not in used)] or list(SIZES)

    def is_closed_world(self, right: Term, *known: Term, names: Set[str]) -> bool:
        """Whether the right side has no symbol but those of the model, and no words vary that model."""
        names = set(names).union(*map(free_names, known), (r"\pi", "e"))
        is_varied = self.context.is_varied or self._is_outdated(known)
        return free_names(right) <= names and not (contains(right, "call") or is_varied)

    @property
    def is_maximising(self) -> bool:
        """Whether the line gives an estimate of maximum likelihood: by its own words, or as one of a list."""
        context = self.context
        if context.says_here("mle") or method_in(context.head) == "mle":
            return True
        is_another = has_unknown_words(context.lead) or context.says_before("own-estimate")
        return bool(setting(self.facts, "maximising")) and not (is_another or context.in_force(context.head))

    def _is_outdated(self, model: tuple[Term, ...]) -> bool:
        """A density that is written out in a later paragraph than the law may be that of a new exercise."""
        laws, known = fact_of(self.facts, "laws"), self.facts.definitions
        densities = (group[0] for key, group in known.items() if re.match(r"[fp](_.*)?\(", key))
        densities = (one for one in densities if one.head is not setting(self.facts, "of-the-law"))
        later = (one for one in densities if laws and one.line and one.paragraph_end > laws.paragraph_end)
        return any(self.facts.in_scope(one) and one.body not in subterms(*model) for one in later)

    def is_restricted(self, parameter: Term, model: Model) -> bool:
        """Whether the text allows the parameter fewer values than the law does."""
        scope, limits = (
            self.facts.sure,
            {model.domain.low, model.domain.high, *[0] * (model.row == "uniform")},
        )
        # In `Bernoulli(θ/2)`, θ < 1 is no end of the law. `1/θ` has no value at its end.
        there = {
            x: folded(substitute(model.argument, {parameter: b.num(x)}))
            for x in stated_ends(scope, parameter)
        }
        usual = {x for x, value in there.items() if (value.number if value.op == "num" else x) in limits}
        return is_narrowed(scope, parameter, usual) or is_compared(
            scope.conditions, parameter, {model.subject.name}
        )

    @property
    def sole_unknown(self) -> Term | None:
        """Of the latest law."""
        unknowns = {x for law in laws_of(self.facts)[:1] for x in free_symbols(*law.args[1:])} - {*SIZES}
        return unknowns.pop() if len(unknowns) == 1 else None

    @property
    def target(self) -> Term | None:
        """What the text estimates: what it names, or else the one unknown, if words name nothing else."""
        return self.named_target or (None if self.context.says("other-target") else self.sole_unknown)

    @property
    def named_target(self) -> Term | None:
        aims = (aim for _, aim in setting(self.facts, "aims") or ())
        return setting(self.facts, "target") or next(aims, None)


def named_laws(scope: Scope) -> list[Term]:
    """The latest first."""
    return [law for law in reversed(scope.laws) if law.op == "probability.follows"]


def resting_on(laws: Iterable[Term], parameter: Term) -> Iterator[Term]:
    names = free_names(parameter)
    return (law for law in laws if names and names <= free_names(b.add(*law.args[1:])))


def method_in(estimate: Term) -> str:
    """What the label of `θ̂_{MLE}` or `θ̂_{MoM}` says: "mle", "moments", "other-estimator", or nothing."""
    label = spelling(estimate).partition("_")[2].lower()
    named = (method for method in ("mle", "moments") if cues.has(f"statistics.{method}-label", label))
    return next(named, "other-estimator" if label.isalpha() and label[1:] else "")


def laws_of(facts: Facts) -> list[Term]:
    """Those of formulas, then those of words, then those of data with no letter, each the latest first."""
    in_words = named_laws(facts.view(View.LOCAL))
    stated, unnamed = ((one.law for one in setting(facts, name) or ()) for name in ("laws", "unnamed"))
    return [settled(law, facts.sure) for law in (*stated, *in_words, *unnamed)]


def unhatted(estimate: Term) -> Term:
    """The parameter that `θ̂_{MLE}` or `σ̂²` estimates."""

    def rule(part: Term) -> Term:
        if part.op != "sym" or part.name.accents[:1] not in (("hat",), ("tilde",)):
            return part
        labels = tuple(item for item in part.name.subscript if not re.search("[A-Za-z]{2}", item))
        if part.args == (SIZES[0],):
            return b.sym(part.name.but(accents=part.name.accents[1:], subscript=()))
        return b.sym(part.name.but(accents=part.name.accents[1:], subscript=labels), *part.args)

    return rewrite(estimate, rule)
