"""A claim with its probability spelt out, and the ordinary claim that a known distribution makes of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.engines.probability.facts import Fixed, by_probabilities, by_values
from derive.evaluate.probability.grounding import Grounding
from derive.evaluate.probability.known import table_world
from derive.kernel.claims import proved
from derive.kernel.conditions import claim_of
from derive.reading.probability.laws import Laws
from derive.reading.probability.lifting import Lifter
from derive.reading.probability.meanings import MEANINGS
from derive.symbolic.probability.closing import Closing
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Assumptions, Claim
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.domains import POSITIVE, REAL, Domain
from derive.terms.probability import Operator, Unmodelled
from derive.terms.probability_model import Follows, Model
from derive.terms.term import Term
from derive.terms.walk import free_names, label_of, rewrite, subterms

_SIGNS = {r"\pm": Domain(Fraction(-1), Fraction(1), whole=True, values=(Fraction(-1), Fraction(1)))}
_UNITS = {"bits": b.TWO, "nats": b.E, "hartleys": b.num(10)}


def bases(claim: Claim, calls: dict[Term, Operator], laws: Laws) -> list[Term]:
    """The bases that an entropy may be meant in: the stated unit and those of the claim's own logarithms."""
    if not any(found.kind in c.INFORMATION for found in calls.values()):
        return [b.E]
    logarithms = [part for part in subterms(claim.left, claim.right) if part.op in ("log", "ln")]
    written = [part.args[1] if part.op == "log" else b.E for part in logarithms]
    stated = [_UNITS[law.name] for law in laws.of("said") if law.name in _UNITS][:1]
    is_pure = not any(
        part.op in ("num", "matrix") and part is not b.ZERO for part in subterms(claim.left, claim.right)
    )
    return list(dict.fromkeys([*stated, *written]))[:3] or [b.TWO, b.E][: 1 if is_pure else 2]


class Case:
    """Raises Unmodelled, or NeedsSize."""

    def __init__(
        self, claim: Claim, calls: dict[Term, Operator], laws: Laws, base: Term, *, defined: bool
    ) -> None:
        self.written, self.laws = claim, laws
        self.lift = Lifter(MEANINGS, (claim.left, claim.right), calls, laws, base, defined=defined)
        self.sides = (self.lift(claim.left), self.lift(claim.right))
        assumptions = replace(claim.assumptions, laws=(), domains={**claim.assumptions.domains, **_SIGNS})
        self.claim = replace(claim, left=self.sides[0], right=self.sides[1], assumptions=assumptions)
        self.variables = c.variables_in(*self.sides)
        self.model = self._model()
        self.varying = self._varying()
        tied = "function" in laws.said and any(found.kind in c.INFORMATION for found in calls.values())
        self.loose = self.lift.found.loose or tied or laws.is_distant(self.variables)
        self.unit_unknown = False  # stated entropies were used, whose unit may not be the claim's

    def _varying(self) -> list[Term]:
        """Under ∝, the values before the bar of the probability on the left, or at the head of the chain."""
        if label_of(self.written.left) in self.lift.calls:
            return self.lift.found.targets
        free = c.free_values(b.add(*self.sides)) if self.written.varying else ()
        named = [value for value in free if value.args[1] in self.written.varying]
        return named if len(named) < len(free) else []

    def _model(self, *more: Term) -> Model:
        found = self.lift.found
        symbols = {
            variable: found.symbols.get(variable, variable) for variable in c.variables_in(*self.sides, *more)
        }
        return self.laws.model(symbols, frozenset(found.events), found.continuous)

    def readings(self) -> Iterator[tuple[Model, bool]]:
        """The model under each way to read its named distributions, and whether that way is likely."""
        parameters: list[Term] = []
        for _ in range(2):  # a parameter may be a variable with a distribution of its own
            stated, _likely = next(self.laws.readings(c.variables_in(*self.sides, *parameters)))
            parameters = [self.lift(one) for law in stated.values() for one in law.parameters]
        model = self._model(*parameters)
        for stated, likely in self.laws.readings(model.variables):
            means, variances, follows = dict(model.means), dict(model.variances), {}
            for variable, (row, written) in stated.items():
                own = tuple(map(self.lift, written))
                if model.symbols[variable].shape or (
                    row.name != "categorical" and any(one.shape for one in own)
                ):
                    row = DISTRIBUTIONS["multivariate normal"] if row.name.startswith("normal") else row
                    if row.vector and row.moment and not any(map(c.is_lifted, own)):
                        means[variable] = row.moment(1, *own)
                        variances.update({variable: own[1]} if own[1:] else {})
                elif not row.vector:
                    follows[variable] = Follows(row, own)
            yield replace(model, follows=follows, means=means, variances=variances), likely

    def with_moments(self, model: Model) -> Model:
        """In place of each named distribution, any that has its mean and variance."""
        means, variances = dict(model.means), dict(model.variances)
        for variable, (row, parameters) in model.follows.items():
            if row.moment and not any(map(c.is_lifted, parameters)):
                if row.moments_below:
                    need = b.compare(b.TWO, "<", row.moments_below(*parameters))
                    _check_existence([need], self.claim.assumptions)
                means[variable] = row.moment(1, *parameters)
                variances[variable] = b.sub(row.moment(2, *parameters), b.power(means[variable], b.TWO))
        return replace(model, follows={}, means=means, variances=variances)

    def closed(self, model: Model) -> Claim | None:
        """The ordinary claim, if a table, stated probabilities or named distributions fix both sides."""
        for attempt in (self._by_table, self._by_formulas, self._by_facts, self._by_values):
            try:
                if claim := attempt(model):
                    return claim
            except Unmodelled:
                continue
        return None

    def _by_table(self, _: Model) -> Claim | None:
        for world in map(table_world, self.laws.of("table")):
            known = set(self.variables) <= set(world.variables) and not self.lift.found.events - self._binary(
                world.supports
            )
            plain = all(part.name == "p" for part in subterms(*self.sides) if part.op == c.MASS)
            if known and plain and self.variables and not any(map(c.free_values, self.sides)):
                left, right = (Grounding(world).term(side, {}) for side in self.sides)
                return replace(self.claim, left=left, right=right)
        return None

    @staticmethod
    def _binary(supports: dict[Term, list[Term]]) -> set[Term]:
        return {variable for variable, values in supports.items() if set(values) == {b.ZERO, b.ONE}}

    def _by_formulas(self, model: Model) -> Claim | None:
        if any(part.shape for part in subterms(*self.sides) if c.is_lifted(part)):
            return self._by_vector_moments(model)
        close, claim = Closing(model), self.claim
        if claim.sign == "∝" and (targets := self.varying):
            left, right = (close.kernel(side, targets) for side in self.sides)
            claim = replace(claim, varying=tuple(target.args[1] for target in targets))
        else:
            left, right = map(close, self.sides)
        domains = dict(claim.assumptions.domains)
        for name, domain in (
            *_parameter_domains([*model.follows.values(), *self.lift.found.named]),
            *close.domains.items(),
        ):
            domains[name] = domains.get(name, REAL).meet(domain) or domain
        ends = [row.support(*own) for row, own in model.follows.values() if "uniform" in row.name]
        ordered = [b.compare(low, "<", high) for low, high in ends if free_names(low) | free_names(high)]
        needs = [close(need) for need in close.normal.needs[:]]
        _check_existence(needs, claim.assumptions)
        conditions = (*claim.assumptions.conditions, *close.conditions, *ordered, *filter(free_names, needs))
        assumptions = replace(claim.assumptions, domains=domains, conditions=tuple(dict.fromkeys(conditions)))
        return replace(claim, left=left, right=right, assumptions=assumptions)

    def _by_vector_moments(self, model: Model) -> Claim | None:
        """Only the mean of a vector is put in here; the rest is left to small distributions."""

        def mean(term: Term) -> Term:
            own = term.args[-1] if term.op == c.TOTAL else term
            plain = own.op == c.VALUE and term is c.total(b.mul(c.mass("p", {own.args[0]: own}), own), [own])
            known = model.means.get(own.args[0]) if plain else None
            return known if known and known.shape == term.shape else term

        left, right = (rewrite(side, mean) for side in self.sides)
        return (
            None if c.is_lifted(left) or c.is_lifted(right) else replace(self.claim, left=left, right=right)
        )

    def _by_facts(self, _: Model) -> Claim | None:
        fixed = by_probabilities(self.written, self.lift) if self.variables else None
        return self._from(fixed)

    def _by_values(self, model: Model) -> Claim | None:
        fixed = by_values(self.written, self.lift, model) if self.variables else None
        self.unit_unknown = bool(fixed) and any(one.kind in c.INFORMATION for one in self.lift.calls.values())
        return self._from(fixed)

    def _from(self, fixed: Fixed | None) -> Claim | None:
        if not fixed:
            return None
        self.loose |= fixed.loose
        return replace(self.claim, left=fixed.sides[0], right=fixed.sides[1])


class NoMoment(Exception):
    """The claim speaks of a moment that its distribution does not have."""


def _check_existence(needs: list[Term], assumptions: Assumptions) -> None:
    """An author who gives a parameter no range means one in which the moment exists."""
    for need in needs:
        if free_names(need) <= assumptions.domains.keys() and not proved(claim_of(need, assumptions)):
            raise NoMoment


def _parameter_domains(named: list[Follows]) -> Iterator[tuple[str, Domain]]:
    for row, parameters in named:
        for parameter, domain in zip(parameters, row.parameters, strict=True):
            if parameter.op == "pow" and parameter.args[1] is b.TWO and domain is POSITIVE:
                parameter = parameter.args[0]
            symbol = parameter.args[1] if parameter.op == c.VALUE else parameter
            if symbol.op == "sym" and domain is not REAL:
                yield symbol.name, domain
