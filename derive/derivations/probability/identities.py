"""The formulas by which a textbook gets one quantity from others. Each is only a proposal until verified."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from sympy.utilities.iterables import multiset_partitions

from derive.derivations.algebra import addends, without_units
from derive.derivations.forms import Forms
from derive.derivations.probability.calls import Call, Vocabulary
from derive.reading.probability.roles import event_of
from derive.terms import build as b
from derive.terms.build import ONE, TWO
from derive.terms.term import Term
from derive.terms.walk import contains, substitute

Proposals = Iterator[tuple[Term, str]]  # a formula, and its reason
LINEAR, SCALED, UNCORRELATED = "expectation is linear", "constants come out squared", "no covariance"
OF_A_SUM = "the variance of a sum"
# These are an answer even where the text gives no values.
REDUCTIONS = frozenset({LINEAR, SCALED, UNCORRELATED, OF_A_SUM})
# Enough for the variance of a sample variance.
MAX_SUMS = 4


class Identities:
    def __init__(
        self,
        words: Vocabulary,
        algebra: Forms,
        is_random: Callable[[Term], bool],
        opened: Callable[[Term], Term],
    ) -> None:
        """`opened` puts in the formula of each name that is made of random variables."""
        self.words, self.algebra, self.is_random, self.opened = words, algebra, is_random, opened

    def __call__(self, call: Call) -> Proposals:
        rule = getattr(self, f"_{call.kind}", None)
        yield from rule(call) if rule else ()

    # Probabilities

    def _p(self, events: Sequence[Term], given: Sequence[Term] = ()) -> Term:
        return self.words.call("mass", events, given=given)

    def _mass(self, call: Call) -> Proposals:
        p, events, given = self._p, call.items, call.given
        if len(events) == 1 and (other := self.words.opposite(events[0])):
            yield b.sub(ONE, p([other], given)), "the complement"
        if given:
            if any(known.term is p(given, events) for known in self.words.stated.values()):
                yield b.div(b.mul(p(given, events), p(events)), p(given)), "the rule of Bayes"
            yield b.div(p([*events, *given]), p(given)), "by definition"
            yield p(events), "independence"
        elif len(events) > 1:
            yield from self._meet(events[:1], events[1:])
        elif events[0].name == r"# \cup #":
            first, second = events[0].args
            yield b.add(p([first]), p([second])), "exclusive events"
            yield b.add(p([first]), p([second]), b.neg(p([first, second]))), "inclusion and exclusion"
        elif causes := self._causes(events[0]):
            yield b.add(*[b.mul(p(events, [cause]), p([cause])) for cause in causes]), "total probability"

    def _meet(self, first: Sequence[Term], rest: Sequence[Term]) -> Proposals:
        p = self._p
        yield b.mul(p(first, rest), p(rest)), "the product rule"
        yield b.mul(p(rest, first), p(first)), "the product rule"
        yield b.mul(p(first), p(rest)), "independence"

    def _causes(self, event: Term) -> list[Term]:
        """The events given which the text states the probability of this one, or of its complement."""
        either = {event_of(one) for one in (event, self.words.opposite(event)) if one}
        stated = [call for call in self.words.stated.values() if call.kind == "mass" and len(call.given) == 1]
        causes = [
            call.given[0] for call in stated if len(call.items) == 1 and event_of(call.items[0]) in either
        ]
        return list(dict.fromkeys(causes))

    # Moments

    def _of(self, kind: str, *items: Term, given: Sequence[Term] = ()) -> Term:
        return self.words.call(kind, items, given=given)

    def _pieces(self, term: Term) -> list[tuple[Term, Term]]:
        """Each addend as its constant and its random factor."""
        pieces = []
        for part in addends(self.algebra.expanded(self.algebra.tidy(term), sums=False)):
            powers = [power for power in self.algebra.split(part)[1] if self.is_random(b.power(*power))]
            random = self.algebra.product(Fraction(1), powers)
            pieces.append((self.algebra.over(part, random), random))
        return pieces

    def _sample(self, pieces: list[tuple[Term, Term]]) -> tuple[Term, Term, Term] | None:
        """Of a multiple of one sum: the factor, the number of terms, and the first of them."""
        if len(pieces) != 1 or (total := pieces[0][1]).op != "sum" or total.args[2] is not ONE:
            return None
        return pieces[0][0], total.args[3], substitute(total.args[0], {total.args[1]: ONE})

    def _over_a_sample(self, term: Term) -> Term | None:
        """The mean of a polynomial in sums over a sample, by the ways in which their indices can coincide."""
        algebra, scales = self.algebra, dict[Term, Term]()
        for part in addends(algebra.expanded(algebra.tidy(term))) if contains(term, "sum") else ():
            powers = [power for power in algebra.split(part)[1] if self.is_random(b.power(*power))]
            if any(x.op != "sum" or x.args[2] is not ONE or e.number not in range(1, 5) for x, e in powers):
                return None
            sums = [x for x, e in powers for _ in range(int(e.number))]
            if len(sums) > MAX_SUMS or len({x.args[3] for x in sums}) > 1:
                return None
            draws = [substitute(x.args[0], {x.args[1]: ONE}) for x in sums]
            scale = algebra.over(part, algebra.product(Fraction(1), powers))
            for groups in multiset_partitions(len(sums)) if sums else [[]]:
                ways = [algebra.minus(sums[0].args[3], b.num(taken)) for taken in range(len(groups))]
                moments = [self._of("expect", algebra.times(*[draws[k] for k in group])) for group in groups]
                product = algebra.times(*sorted(moments, key=repr))
                scales[product] = algebra.plus(scales.get(product, b.ZERO), algebra.times(scale, *ways))
        means = [algebra.times(algebra.short(scale), product) for product, scale in scales.items()]
        return algebra.plus(*means) if means else None

    def _expect(self, call: Call) -> Proposals:
        if len(call.items) > 1 or call.given:
            return
        pieces = self._pieces(call.items[0])
        if sample := self._sample(pieces):
            scale, count, member = sample
            yield (
                without_units(b.mul(scale, count, self._of("expect", member))),
                "each term has the same mean",
            )
        elif [scale for scale, _ in pieces] != [ONE]:
            means = [(scale, ONE if x is ONE else self._of("expect", x)) for scale, x in pieces]
            yield self.algebra.plus(*[self.algebra.times(*pair) for pair in means]), LINEAR
        elif (x := pieces[0][1]).op == "pow" and x.args[1] is TWO:
            mean, spread = (self._of(kind, x.args[0]) for kind in ("expect", "variance"))
            yield b.add(spread, b.power(mean, TWO)), "the variance plus the squared mean"
        elif x.op == "mul":
            yield b.mul(*[self._of("expect", factor) for factor in x.args]), UNCORRELATED
        if formula := self._over_a_sample(self.opened(call.items[0])):
            yield formula, "multiply out; different draws are independent"

    def _variance(self, call: Call) -> Proposals:
        if len(call.items) > 1:
            return
        (x,), times = call.items, self.algebra.times
        pieces = [piece for piece in self._pieces(x) if piece[1] is not ONE]
        if sample := self._sample(pieces):
            scale, count, member = sample
            spread = b.mul(times(scale, scale), count, self._of("variance", member))
            yield without_units(spread), "like terms, no covariance"
        elif pieces and pieces != [(ONE, self.algebra.tidy(x))] and not call.given:
            own = [times(scale, scale, self._of("variance", part)) for scale, part in pieces]
            yield b.add(*own), UNCORRELATED if own[1:] else SCALED
            pairs = combinations(pieces, 2)
            mixed = [times(TWO, s, t, self._of("covariance", u, v)) for (s, u), (t, v) in pairs]
            yield b.add(*own, *mixed), OF_A_SUM
        square, mean = (self._of("expect", part, given=call.given) for part in (b.power(x, TWO), x))
        yield b.sub(square, b.power(mean, TWO)), "the mean square less the squared mean"

    def _deviation(self, call: Call) -> Proposals:
        yield b.apply("sqrt", self._of("variance", *call.items, given=call.given)), "by definition"

    def _covariance(self, call: Call) -> Proposals:
        both, *means = (self._of("expect", x, given=call.given) for x in (b.mul(*call.items), *call.items))
        yield b.sub(both, b.mul(*means)), "the mean product less the product of the means"

    def _correlation(self, call: Call) -> Proposals:
        spread = b.mul(*[self._of("variance", x) for x in call.items])
        yield b.div(self._of("covariance", *call.items), b.apply("sqrt", spread)), "by definition"

    # Information

    def _h(self, items: Sequence[Term], given: Sequence[Term] = ()) -> Term:
        return self.words.call("entropy", items, given=given)

    def _entropy(self, call: Call) -> Proposals:
        h, items, given = self._h, call.items, call.given
        if given:
            yield b.sub(h(sorted([*items, *given], key=repr)), h(given)), "the chain rule"
            yield b.sub(h(items), self.words.call("information", items, given)), "less what is learnt"
        for first, rest in ((items[:1], items[1:]), (items[1:], items[:1])) if items[1:] else ():
            yield b.add(h(first, given), h(rest, [*first, *given])), "the chain rule"
            yield b.add(h(first, given), h(rest, given)), "independence"

    def _information(self, call: Call) -> Proposals:
        lists = call.lists if call.lists[1:] else [(item,) for item in call.items]
        for first, second in (lists, lists[::-1]) if len(lists) == 2 else ():
            yield b.sub(self._h(first, call.given), self._h(first, [*second, *call.given])), "by definition"
