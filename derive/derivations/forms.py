"""The search for a short form: cancel, factor, multiply out, and fold back into the author's names."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from derive.derivations.algebra import addends
from derive.derivations.expansion import Expander
from derive.derivations.rational import Quotients
from derive.derivations.style import Style
from derive.derivations.surface import (
    Stuck,
    definition,
    is_shorthand,
    length,
    parts,
    replaced,
    shortest,
    visible,
    with_parts,
)
from derive.engines.decide import holds_numerically
from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.claims import Assumptions, Claim
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import free_names, label_of, substitute, subterms

# Each round takes the best single change; textbook forms are reached in three or four.
MAX_ROUNDS = 8
# Longer terms are only tidied.
MAX_SEARCHED = 400
_ARITHMETIC = frozenset({"add", "neg", "mul", "div", "pow", "sqrt"})


class Forms(Expander):
    """`names` are the quantities that may be folded back, inner ones first."""

    def __init__(self, assumptions: Assumptions, style: Style, names: Sequence[Term] = ()) -> None:
        super().__init__(assumptions, style)
        self.names = tuple(names)
        self._short: dict[Term, Term] = {}

    def without(self, unwanted: Callable[[Term], bool]) -> Forms:
        other = copy(self)  # which shares what has been tidied
        other.names, other._short = tuple(name for name in self.names if not unwanted(name)), {}
        return other if other.names != self.names else self

    def short(self, term: Term) -> Term:
        term = self.tidy(term)
        if term not in self._short:
            self._short[term] = term  # a search that comes back here stops
            best = self._searched(term) if parts(term) and length(term) <= MAX_SEARCHED else term
            self._short[term] = self._short[best] = best
        return self._short[term]

    def _searched(self, term: Term) -> Term:
        best = self.folded(term)
        for _ in range(MAX_ROUNDS):
            best = shortest(self._inside(best), best)
            better = shortest(best, *map(self.folded, dict.fromkeys(self._candidates(best))))
            if better is best:
                break
            best = better
        return best

    def _inside(self, term: Term) -> Term:
        """With short forms under every function, Σ and matrix product."""

        def rule(part: Term) -> Term | None:
            if part.op in _ARITHMETIC and not (part.op == "pow" and part.args[0] is b.E):
                return None
            inner = with_parts(part, self.short)
            return ONE if self._adds_to_one(inner) else inner

        return self.tidy(replaced(term, rule))

    def _adds_to_one(self, term: Term) -> bool:
        """Probabilities and one-hot labels do."""
        if term.op == "matmul" and any(factor.op == "filled" for factor in term.args):
            return holds_numerically(Claim(term, "=", ONE, self.assumptions))
        plain = term.op == "sum" and term.args[0].op in ("sym", "entry", "named") and not term.shape
        return plain and holds_numerically(Claim(term, "=", ONE, self.assumptions))

    def _candidates(self, term: Term) -> Iterator[Term]:
        if term.op not in _ARITHMETIC | {"sum", "matmul"}:
            return
        wide = self.expanded(term, sums=False)
        yield wide
        yield from (self.with_logs_joined(wide), self.under_one_root(term))
        totals = [part for part in visible(term) if part.op == "sum"]
        # A sum of squares about the mean says more than its expansion.
        if totals and not any(inner in totals for total in totals for inner in visible(total.args[0])):
            yield self._inside(self.expanded(term))
            yield self._inside(self.with_sums_joined(wide))
        for form in dict.fromkeys((term, wide)):
            if form.op == "add" and any(part.op == "matmul" and part.shape for part in visible(form)):
                yield from (self._inside(self.with_matrix_outside(form, end)) for end in (0, -1))
            if not (form.shape and self._has_unlike_denominators(form)):
                with suppress(Stuck):
                    yield self._compact(self.factored(form))
        if term.op == "add":
            yield self.plus(*map(self.short, term.args))
            yield self.times(*self.common(term))
        else:
            scale, powers = self.split(term)
            yield self.times(b.num(scale), *[self.raised(self._bracket(base), e) for base, e in powers])
        everywhere = term
        for name in self._instances(term):
            with suppress(Stuck):
                yield from (found := [self._compact(form) for form in self._through(term, name)])
                if found and _indices(name):
                    everywhere = next(self._through(everywhere, name), everywhere)
        yield everywhere

    def _has_unlike_denominators(self, term: Term) -> bool:
        """A mean gradient plus a penalty reads worse over one denominator."""
        splits = [self.split(part)[1] for part in addends(term)]
        return len({frozenset(x for x, e in powers if e.number < 0 and not x.shape) for powers in splits}) > 1

    def _compact(self, product: Term) -> Term:
        """`(1 - h)(1 + h)` is shorter as `1 - h^2`."""
        brackets = [base for base, exponent in self.split(product)[1] if base.op == "add" and exponent is ONE]
        for pair in combinations(brackets, 2):
            both = self.times(*pair)
            if len(addends(wide := self.expanded(both, sums=False))) == 2:
                return self.times(wide, self.over(product, both))
        return product

    def _bracket(self, base: Term) -> Term:
        return self.short(base) if base.op == "add" else base

    def factored(self, term: Term) -> Term:
        """As one fraction in lowest terms, in factors."""
        scale, powers = self.split(term)
        pieces = []
        for base, exponent in powers:
            if base.op == "add":
                common, rest = self.common(base)
                field = Quotients(self)
                base = self.times(common, field.term(field.of(rest)))
            pieces.append(self.raised(base, exponent))
        return self.times(b.num(scale), *pieces)

    def common(self, total: Term) -> tuple[Term, Term]:
        """The factors that every term has, to the lowest power, and what is left of the sum."""
        first, *others = [self.split(part)[1] for part in total.args]
        shared = []
        for base, exponent in first:
            found = [e for powers in others for other, e in powers if self.key(other) == self.key(base)]
            gaps = [self.minus(e, exponent) for e in found]
            if len(found) == len(others) and all(gap.op == "num" for gap in gaps):
                shared.append(
                    (base, self.plus(exponent, b.num(min([Fraction(0), *(gap.number for gap in gaps)]))))
                )
        common = self.product(Fraction(1), shared)
        return common, self.plus(*[self.over(part, common) for part in total.args])

    # Folding

    def folded(self, term: Term) -> Term:
        """With a name wherever its definition stands as it is."""
        for _ in range(MAX_ROUNDS):
            known = {
                self.key(body): name
                for name in self._instances(term)
                if (body := self._meaning(name)).op not in ("sym", "num") and length(name) <= length(body) + 1
            }
            new = self.tidy(replaced(term, lambda part: known.get(self.key(part))))  # noqa: B023
            if new is term:
                break
            term = new
        return term

    def _meaning(self, name: Term) -> Term:
        if name.op == "named":
            return self.tidy(definition(name))
        meaning = FUNCTIONS[name.op].meaning
        return self.tidy(meaning(name.args[0])) if meaning else name

    def _instances(self, term: Term) -> list[Term]:
        """The names that the term could hold, those of a family at each index that it has."""
        shown = list(visible(term))
        indices = [i for part in shown for i in _indices(part) if i.op in ("sym", "num") and i is not ONE]
        available = free_names(term) | {index.name for index in indices} | _bound(shown)
        found = []
        for name in self.names:
            own = [index for index in _indices(name) if index.op == "sym"]
            others = [i for i in dict.fromkeys(indices) if len(own) == 1 or i not in own]
            variants = [_at_index(name, index, i) for index in own for i in others]
            found += [one for one in (name, *variants) if _needs(one) <= available]
        return list(dict.fromkeys(found))

    def _through(self, term: Term, name: Term) -> Iterator[Term]:
        """Solve the name's definition for one of its atoms, and put that in."""
        body = self._meaning(name)
        if body.op not in _ARITHMETIC or is_shorthand(name) or {"ln", "log"} & {t.op for t in visible(body)}:
            return
        field, (scale, powers) = Quotients(self), self.split(term)
        named, factors = field.of(name), [self.product(Fraction(1), [power]) for power in powers]
        held = {factor: field.of(factor).free_symbols for factor in factors}
        meaning = field.of(body)
        own = [x for x, atom in field.atoms.items() if meaning.has(x) and _is_eliminable(atom, body)]
        if not (touched := [factor for factor in factors if not held[factor].isdisjoint(own)]):
            return
        rest = self.product(scale, [p for p, f in zip(powers, factors, strict=True) if f not in touched])
        target = field.of(self.times(*touched))
        for atom in [x for x in own if target.has(x)][:2]:
            if (value := field.eliminated(atom, meaning - named, target)) is not None:
                yield self.times(field.term(value), rest)
        if self._divides(body, term):
            yield self.times(self.factored(self.over(term, body)), name)

    def _divides(self, body: Term, term: Term) -> bool:
        bases = {self.key(base) for base, _ in self.split(term)[1]}
        return all(self.key(base) in bases for base, _ in self.split(body)[1])


def _is_eliminable(atom: Term, body: Term) -> bool:
    """Solving for a plain symbol must not divide by another, which may be 0."""
    return bool(parts(atom)) or any(part in (atom, b.neg(atom)) for part in addends(body))


def _indices(term: Term) -> tuple[Term, ...]:
    shown = label_of(term)
    return shown.args if shown.op == "sym" else term.args[1:] if term.op == "entry" else ()


@lru_cache(maxsize=1 << 10)
def _at_index(name: Term, own: Term, index: Term) -> Term:
    return substitute(name, {own: index})


@lru_cache(maxsize=1 << 10)
def _needs(term: Term) -> frozenset[str]:
    """The symbols of a name, apart from sizes."""
    ends = [end for part in subterms(term) for end in (part.args[2:] if part.op == "sum" else part.shape)]
    return free_names(term).difference(*map(free_names, ends))


def _bound(shown: list[Term]) -> frozenset[str]:
    return frozenset().union(*[free_names(part.args[0]) for part in shown if part.op == "sum"])
