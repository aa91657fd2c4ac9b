"""Bounds that hold for every distribution. Each method ends in a bound between ordinary terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from derive.symbolic.bounds import tangent, with_signs
from derive.symbolic.probability import polynomials as p
from derive.symbolic.probability.normal import Normaliser
from derive.symbolic.prove import prove
from derive.symbolic.search import FAILURES
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import NON_NEGATIVE, POSITIVE, REAL, Domain
from derive.terms.probability import MASS, TOTAL, VALUE, free_values
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import bound_by, substitute, subterms

# Each event doubles the cells of a joint table, and each value the divergences that are tried.
MAX_EVENTS, MAX_VALUES = 4, 3
_CORRELATION = Domain(Fraction(-1), Fraction(1))


class Excess:
    """What is claimed to be 0 or not negative, in normal form."""

    def __init__(self, term: Term, model: Model, assumptions: Assumptions) -> None:
        self.written, self.model, self.assumptions = term, model, assumptions
        self.normal = Normaliser(model)
        self.polynomial = self.normal(term)
        self.term = p.term_of(self.polynomial)

    def by_algebra(self, term: Term, sign: str = "≥", assumptions: Assumptions | None = None) -> str | None:
        if any(bound_by(part) for part in subterms(term)):
            return None  # an atom may depend on the index
        plain, assumptions = self._plain(term, assumptions or self.assumptions)
        return prove(Claim(plain, sign, b.ZERO, assumptions))

    def _plain(self, term: Term, assumptions: Assumptions) -> tuple[Term, Assumptions]:
        """With a symbol for each mass, total and value."""
        names = {atom: b.sym(f"atom {k}") for k, atom in enumerate(_atoms(term))}
        domains = {
            str(symbol.name): POSITIVE if atom.op == MASS else self.model.domains.get(atom.args[0], REAL)
            for atom, symbol in names.items()
            if atom.op == MASS or (atom.op == VALUE and atom.args[0] in self.model.domains)
        }
        return substitute(term, names), replace(assumptions, domains={**domains, **assumptions.domains})

    def bound(self) -> str | None:
        methods = {
            "by Gibbs' inequality": self._by_divergence,
            "by adding up the cells of a table": self._by_cells,
            "by the Cauchy-Schwarz inequality": self._by_correlation,
            "by Markov's inequality": self._by_tails,
            "by a bound at each value": self._by_tangent,
        }
        return self.by_algebra(self.term) or next(
            (name for name, method in methods.items() if method()), None
        )

    def _by_divergence(self) -> bool:
        """Whether it is a positive multiple of the mean of ln(w/v), for conditional masses w and v."""
        totals = [atom for atom in _atoms(self.term) if atom.op == TOTAL]
        masses = [part for part in subterms(*totals) if part.op == MASS]
        if not totals or not any(part.op == "ln" for part in subterms(*totals)):
            return False
        widest = max(totals, key=lambda total: len(total.args))
        bound = {value.args[0]: c.value(value.args[0], b.sym("summed")) for value in widest.args[1:]}
        free = {value.args[0]: value for value in free_values(self.term) if value.args[0] not in bound}
        if len(bound) + len(free) > MAX_VALUES + 1:
            return False
        givens = [dict(pairs) for k in range(len(free) + 1) for pairs in combinations(free.items(), k)]
        options = [
            b.div(c.mass(measure, bound | given), c.mass(measure, given))
            for measure in dict.fromkeys(mass.name for mass in masses)
            for given in givens
        ]
        return any(
            self._is_multiple(c.total(b.mul(w, b.apply("ln", b.div(w, v))), bound.values()))
            for w, v in product(options, repeat=2)
            if w is not v
        )

    def _is_multiple(self, term: Term) -> bool:
        lemma = self.normal(term)
        if not lemma or len(lemma) != len(self.polynomial):
            return False
        units = {t for key in self.polynomial for t, _ in key if p.is_positive_logarithm(t)}
        scales = [p.atom(unit, -1) for unit in units] or [p.constant(1)]
        lemma = p.times(lemma, scales[0])
        ratios = {self.polynomial.get(key, 0) / number for key, number in lemma.items()}
        return len(ratios) == 1 and min(ratios) > 0

    def _by_cells(self) -> bool:
        """That a variable has a value is an event, and every probability is a sum of cells of their table."""
        masses = _atoms(self.term)
        if not masses or any(mass.op != MASS or mass.name != masses[0].name for mass in masses):
            return False

        def literal(variable: Term, value: Term) -> tuple[tuple[Term, Term], bool]:
            denied = variable in self.model.events and value is b.ZERO
            return (variable, b.ONE if denied else value), not denied

        points = {mass: [literal(*pair) for pair in c.point_of(mass).items()] for mass in masses}
        events = list(dict.fromkeys(event for point in points.values() for event, _ in point))
        dense = self.model.continuous and any(variable not in self.model.events for variable, _ in events)
        if dense or len(events) > MAX_EVENTS:
            return False
        cells = {
            happens: b.sym(f"cell {k}")
            for k, happens in enumerate(product((True, False), repeat=len(events)))
        }
        shares = {
            mass: b.div(
                b.add(
                    *(
                        cell
                        for happens, cell in cells.items()
                        if all(happens[events.index(e)] == t for e, t in point)
                    )
                ),
                b.add(*cells.values()),
            )
            for mass, point in points.items()
        }
        domains = {**self.assumptions.domains, **{str(cell.name): POSITIVE for cell in cells.values()}}
        return bool(
            self.by_algebra(substitute(self.term, shares), "≥", replace(self.assumptions, domains=domains))
        )

    def _mean(self, quantity: Term) -> Term:
        values = free_values(quantity)
        return c.total(b.mul(c.mass("p", {value.args[0]: value for value in values}), quantity), values)

    def _by_correlation(self) -> bool:
        """Second moments of two variables are written through two spreads and a correlation."""
        values = [c.value(variable, b.sym("any")) for variable in c.numeric_variables(self.term)]
        if len(values) != 2:
            return False
        x, y = values
        moments = [
            p.term_of(self.normal(self._mean(t))) for t in (x, y, b.mul(x, x), b.mul(y, y), b.mul(x, y))
        ]
        if any(moment.op != TOTAL for moment in moments[2:]):
            return False
        s, t, rho = b.sym("spread 1"), b.sym("spread 2"), b.sym("correlation")
        domains = {**self.assumptions.domains, s.name: POSITIVE, t.name: POSITIVE, rho.name: _CORRELATION}
        for m, n in (moments[:2], (b.ZERO, b.ZERO)):
            forms = [
                b.add(b.mul(*one), b.mul(*two))
                for one, two in (((m, m), (s, s)), ((n, n), (t, t)), ((m, n), (rho, s, t)))
            ]
            term = substitute(self.term, dict(zip(moments[2:], forms, strict=True)))
            if self.by_algebra(term, "≥", replace(self.assumptions, domains=domains)):
                return True
        return False

    def _by_tails(self) -> bool:
        """The probability of `u ≥ a` is at most the mean of u²/a², if a is positive."""
        for total in (atom for atom in _atoms(self.written) if atom.op == TOTAL):
            factors = total.args[0].args if total.args[0].op == "mul" else ()
            tests = [factor for factor in factors if factor.op in ("ge", "gt")]
            if len(tests) != 1 or len(factors) != 2 or free_values(total) or free_values(tests[0].args[1]):
                continue
            size, threshold = tests[0].args
            square = b.power(b.div(size.args[0] if size.op == "abs" else size, threshold), b.TWO)
            most = substitute(total, {tests[0]: square})
            slack = b.sym("slack")
            term = p.term_of(self.normal(substitute(self.written, {total: b.sub(most, slack)})))
            more = self.assumptions.with_domains({slack.name: NON_NEGATIVE})
            if self.by_algebra(p.term_of(self.normal(threshold))) and self.by_algebra(term, "≥", more):
                return True
        return False

    def _by_tangent(self) -> bool:
        """Every total is a mean under one distribution, and `tangent` leaves a bound at each value."""
        totals = [atom for atom in _atoms(self.term) if atom.op == TOTAL]
        found = [(total, next(_as_mean(total), None)) for total in totals]
        kinds = {mean[0] for _, mean in found if mean}
        if len(kinds) != 1 or any(bound_by(part) for part in subterms(self.term)):
            return False
        (given,) = kinds
        means = {b.sym(f"mean {k}"): mean[1] for k, (_, mean) in enumerate(found) if mean}
        weight = given.args[0]
        names = {total: b.mul(weight, b.sym(f"mean {k}")) for k, (total, mean) in enumerate(found) if mean}
        row, assumptions = self._plain(
            Term("row", (substitute(self.term, names), *means.values())), self.assumptions
        )
        quantities = dict(zip(means, row.args[1:], strict=True))
        # A mean of a logarithm is real only if its argument is positive.
        logs = [q.args[0] for q in quantities.values() if q.op == "ln"]
        positive = (b.compare(argument, ">", b.ZERO) for argument in logs)
        assumptions = assumptions.supposing(*positive)
        with suppress(*FAILURES):
            return bool(
                prove(
                    Claim(tangent(row.args[0], quantities), "≥", b.ZERO, with_signs(assumptions, quantities))
                )
            )
        return False


def _as_mean(total: Term) -> Iterator[tuple[Term, Term]]:
    """The mass of what is given, named by its measure, and the quantity whose mean the total holds."""
    body, *bound = total.args
    factors = body.args if body.op == "mul" else (body,)
    names = {value: c.value(value.args[0], b.sym("each")) for value in bound}
    if len(set(names.values())) < len(bound):
        return
    for weight in factors:
        point = c.point_of(weight) if weight.op == MASS else {}
        given = {variable: value for variable, value in point.items() if value not in bound}
        is_whole = all(point.get(value.args[0]) is value for value in bound)
        if is_whole and not any(value in bound for other in given.values() for value in free_values(other)):
            quantity = c.with_values(b.mul(*(f for f in factors if f is not weight)), names)
            yield Term("row", (c.mass(weight.name, given),), weight.name), quantity


def _atoms(term: Term) -> list[Term]:
    """The outermost masses, totals and values."""
    if term.op in (MASS, TOTAL, VALUE):
        return [term]
    return list(dict.fromkeys(atom for arg in term.args if c.is_lifted(arg) for atom in _atoms(arg)))
