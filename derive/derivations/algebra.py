"""Tidying: like terms and like factors are merged in the order of writing. Nothing is multiplied out."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import partial
from math import prod

from sympy import Rational

from derive.derivations import proposals
from derive.derivations.style import Style
from derive.derivations.surface import Stuck, is_shorthand, parts, uses, visible, with_parts
from derive.terms import build as b
from derive.terms.build import ONE, ZERO, E
from derive.terms.claims import Assumptions
from derive.terms.fold import MAX_BITS, MAX_EXPONENT, folded
from derive.terms.term import Term
from derive.terms.walk import label_of, substitute

Power = tuple[Term, Term]  # a base and its exponent
HALF = b.num(Fraction(1, 2))
_AT_ZERO = {"sin": ZERO, "cos": ONE, "tan": ZERO, "tanh": ZERO, "sigmoid": HALF, "factorial": ONE}
_POSITIVE = frozenset({"exp", "sigmoid", "cosh", "softplus", "factorial"})


def number(term: Term) -> Fraction | None:
    if term.op == "neg" and term.args[0].op == "num":
        return -term.args[0].number
    return term.number if term.op == "num" else None


def is_natural_log(term: Term) -> bool:
    return term.op == "ln" or (term.op == "log" and term.args[1] is E)


def addends(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else () if term is ZERO else (term,)


def is_negative(term: Term) -> bool:
    return term.op == "neg" or term.number < 0


def without_units(term: Term) -> Term:
    """With no factor 1 and no term that is 0, and otherwise as it is written."""
    term = with_parts(term, without_units)
    if term.shape or term.op not in ("add", "mul", "neg", "div"):
        return term
    if (value := folded(term)) in (ZERO, ONE):
        return value
    if term.op == "mul":
        rest = b.mul(*[factor for factor in term.args if number(factor) not in (1, -1)])
        is_negated = sum(number(factor) == -1 for factor in term.args) % 2
        return ZERO if ZERO in term.args else b.neg(rest) if is_negated else rest
    if term.op == "div":
        return term.args[0] if term.args[1] is ONE else term
    return b.add(*[part for part in term.args if part is not ZERO]) if term.op == "add" else term


class Algebra:
    """`tidy` takes any term. The other methods take tidy terms and return them."""

    def __init__(self, assumptions: Assumptions, style: Style) -> None:
        self.assumptions, self.style = assumptions, style
        self._tidied: dict[Term, Term] = {}
        self._products: dict[tuple[Term, ...], Term] = {}
        self._sums: dict[tuple[Term, ...], Term] = {}
        self._keys: dict[Term, Hashable] = {}
        self._split: dict[Term, tuple[Fraction, list[Power]]] = {}

    def tidy(self, term: Term) -> Term:
        if term not in self._tidied:
            self._tidied[term] = getattr(self, f"tidy_{term.op}", self._by_arithmetic)(term)
        return self._tidied[term]

    def key(self, term: Term) -> Hashable:
        """The same for tidy terms that differ only in order, spelling or the letter of an index."""
        if term not in self._keys:
            self._keys[term] = self._key(term)
        return self._keys[term]

    def _key(self, term: Term) -> Hashable:
        if not parts(term):
            return term.number.as_integer_ratio() if term.op == "num" else (term.op, label_of(term))
        if term.op in ("sum", "prod"):
            index = b.sym(f"index {sum(part.op in ('sum', 'prod') for part in visible(term))}")
            return (term.op, self.key(substitute(term.args[0], {term.args[1]: index})), *term.args[2:])
        keys = tuple([self.key(part) for part in parts(term)])
        if is_shorthand(term):
            return (term.args[0].op, keys, term.args[0].args[len(keys) :])
        if term.op in ("add", "mul", "eq"):
            return (term.op, frozenset(keys))
        return (term.op, term.name if term.op == "call" else "", keys, term.shape)

    def is_positive(self, term: Term) -> bool:
        """By its form and the stated domains alone."""
        if term.op == "sym":
            domain = self.assumptions.domains.get(term.name)
            return bool(domain and domain.low is not None and domain.low >= 0 and Fraction(0) not in domain)
        if term.op in ("add", "mul", "div"):
            return all(map(self.is_positive, term.args))
        if term.op in ("pow", "sqrt", "sum", "prod", "entry", "named", "carried"):
            return self.is_positive(term.args[term.op == "named"])
        return term.op in _POSITIVE or term.op == "const" or term.number > 0

    # Products

    def split(self, term: Term) -> tuple[Fraction, list[Power]]:
        """The number in front, and the other factors."""
        if term not in self._split:
            self._split[term] = self._factors(term)
        return self._split[term]

    def _factors(self, term: Term) -> tuple[Fraction, list[Power]]:
        if term.op == "num":
            return term.number, []
        if term.op in ("neg", "mul", "div"):
            scale, powers = Fraction(-1 if term.op == "neg" else 1), []
            for place, arg in enumerate(term.args):
                inner, found = self.split(arg)
                below = term.op == "div" and place == 1
                scale *= 1 / inner if below else inner
                powers += [(base, self.negated(e)) for base, e in found] if below else found
            return scale, powers
        if term.op in ("exp", "sqrt"):
            return Fraction(1), [(E, term.args[0]) if term.op == "exp" else (term.args[0], HALF)]
        return Fraction(1), [(term.args[0], term.args[1]) if term.op == "pow" else (term, ONE)]

    def times(self, *factors: Term) -> Term:
        if factors not in self._products:
            split = [self.split(factor) for factor in factors]
            scale = prod([inner for inner, _ in split if inner != 1], start=Fraction(1))
            self._products[factors] = self.product(scale, [power for _, found in split for power in found])
        return self._products[factors]

    def over(self, top: Term, bottom: Term) -> Term:
        return self.times(top, self.raised(bottom, b.num(-1)))

    def negated(self, term: Term) -> Term:
        if term.op == "add":
            return self.plus(*map(self.negated, term.args))
        return self.style.number(-term.number) if term.op == "num" else self.times(b.num(-1), term)

    def raised(self, base: Term, exponent: Term) -> Term:
        scale, powers = self.split(base)
        value = number(exponent)
        if not scale and value is not None and value < 0:
            raise Stuck("it divides by zero")
        whole = value is not None and value.denominator == 1
        if base is E:
            return self._exponential(exponent)
        if whole or (scale > 0 and all(self.is_positive(inner) for inner, _ in powers)):
            scaled = [(inner, self.times(e, exponent)) for inner, e in powers]
            if whole or len(powers) + (scale != 1) < 2 or self._is_plain_root(scaled):
                return self.product(Fraction(1), [(self.style.number(scale), exponent), *scaled])
        return self.product(Fraction(1), [(base, exponent)])

    def _is_plain_root(self, powers: list[Power]) -> bool:
        return any(e.op == "num" and e.number.denominator == 1 for _, e in powers)

    def _exponential(self, exponent: Term) -> Term:
        powers = []
        for part in addends(exponent):
            scale, found = self.split(part)
            logs = [base for base, e in found if is_natural_log(base) and e is ONE]
            if len(logs) == 1 and (len(found) == 1 or (part is exponent and logs[0].args[0].op == "num")):
                rest = self.product(scale, [power for power in found if power[0] is not logs[0]])
                powers.append(self.raised(logs[0].args[0], rest))
            else:
                powers.append(self.style.exp(part))
        return self.times(*powers)

    def product(self, scale: Fraction, powers: Iterable[Power]) -> Term:
        merged: dict[Hashable, Power] = {}
        for base, exponent in powers:
            key = self.key(base)
            if key not in merged and merged and exponent.op == "num" and exponent.number.denominator == 1:
                opposite = self.flipped(base)
                if opposite and self.key(opposite) in merged:
                    key, scale = self.key(opposite), -scale if exponent.number % 2 else scale
            known = merged.get(key)
            merged[key] = (known[0], self.plus(known[1], exponent)) if known else (base, exponent)
        kept, released = [], []
        for base, exponent in merged.values():
            if (value := _exact_power(base, exponent)) is not None:
                scale *= value
            elif base.op in ("mul", "div", "neg", "pow") and exponent is ONE:
                released.append(base)
            elif exponent is not ZERO:
                kept.append((base, exponent))
        written = self._written(scale, kept) if scale else ZERO
        return self.times(written, *released) if released else written

    def flipped(self, term: Term) -> Term | None:
        """Minus the term, if it is or holds a difference that can be turned round."""
        if term.op == "add":
            return self.negated(term) if any(map(is_negative, term.args)) else None
        if term.op in ("sum", "transpose", "matmul", "mul"):
            for place, arg in enumerate(term.args[:1] if term.op == "sum" else term.args):
                if not _is_complement(arg) and (turned := self.flipped(arg)):
                    return term.with_args((*term.args[:place], turned, *term.args[place + 1 :]))
        return None

    def _written(self, scale: Fraction, powers: list[Power]) -> Term:
        for place, (base, exponent) in enumerate(powers if scale < 0 else ()):
            if number(exponent) in (1, -1) and not _is_complement(base) and (turned := self.flipped(base)):
                powers[place], scale = (turned, exponent), -scale
                break
        if not powers:
            return self.style.number(scale)
        above, below = [], []
        for base, exponent in _in_order(powers):
            if base is not E and is_negative(exponent):
                below.append(self._power(base, self.negated(exponent)))
            else:
                above.append(self._power(base, exponent))
        size = self.style.number(abs(scale))
        top, bottom = (size, ONE) if size.unit else map(b.num, abs(scale).as_integer_ratio())
        above, below = [top] * (top is not ONE) + above, [bottom] * (bottom is not ONE) + below
        result = _fraction(above, below)
        return b.neg(result) if scale < 0 else result

    def _power(self, base: Term, exponent: Term) -> Term:
        if base is E:
            return self.style.exp(exponent)
        if exponent.op == "num" and exponent.number == HALF.number:
            return b.apply("sqrt", base)
        return base if exponent is ONE else b.power(base, exponent)

    # Sums

    def plus(self, *terms: Term) -> Term:
        if terms not in self._sums:
            self._sums[terms] = self._merged(terms)
        return self._sums[terms]

    def _merged(self, terms: tuple[Term, ...]) -> Term:
        merged: dict[Hashable, tuple[Fraction, list[Power]]] = {}
        for part in (part for term in terms for part in addends(term)):
            scale, powers = self.split(part)
            key = frozenset((self.key(base), self.key(e)) for base, e in powers)
            known, powers = merged.get(key, (Fraction(0), powers))
            merged[key] = (known + scale, powers)
        kept = [self.product(scale, powers) for scale, powers in merged.values() if scale]
        if len(kept) > 1 and any(part.op == "add" for part in kept):
            return self.plus(*kept)
        first = next((part for part in kept if not is_negative(part)), None)
        if first:
            kept = [first, *(part for part in kept if part is not first)]
        return b.add(*kept[:1], *sorted(kept[1:], key=lambda part: number(part) is not None))

    def minus(self, first: Term, second: Term) -> Term:
        return self.plus(first, self.negated(second))

    def summed(self, body: Term, index: Term, low: Term, high: Term) -> Term:
        """Factors that do not change go in front, and a Kronecker delta picks its term."""
        scale, powers = self.split(body)
        inside = [power for power in powers if uses(power[0], index) or uses(power[1], index)]
        outside = self.product(scale, [power for power in powers if power not in inside])
        if not inside:
            return self.times(self.plus(high, self.minus(ONE, low)), outside)
        total = b.over("sum", self.product(Fraction(1), inside), index, low, high)
        picks = any(part.op == "eq" and index in part.args for part in visible(total))
        if picks and total not in self._tidied:
            self._tidied[total] = total  # where SymPy leaves a delta, so do we
            self._tidied[total] = self.tidy(proposals.picked(total))
        return self.times(outside, self._tidied[total] if picks else total)

    # One rule for each op

    def tidy_sum(self, term: Term) -> Term:
        return self.summed(self.tidy(term.args[0]), *term.args[1:])

    def tidy_eq(self, term: Term) -> Term:
        first, second = map(self.tidy, term.args)
        if first is second or first.op == second.op == "num":
            return ONE if first is second else ZERO
        return term.with_args((first, second))

    def tidy_ln(self, term: Term) -> Term:
        argument = self.tidy(term.args[0])
        scale, powers = self.split(argument)
        if scale == 1 and all(base is E for base, _ in powers):
            return self.plus(*[exponent for _, exponent in powers])
        if not powers and scale.numerator == 1 and not argument.unit:
            return self.negated(self.style.log(b.num(scale.denominator)))
        return self.style.log(argument)

    def tidy_log(self, term: Term) -> Term:
        if term.args[1] is E:
            return self.tidy_ln(term)
        argument = self.tidy(term.args[0])
        return ZERO if argument is ONE else term.with_args((argument, term.args[1]))

    def _by_arithmetic(self, term: Term) -> Term:
        rules: dict[str, Callable[..., Term]] = {
            "num": lambda: self.style.number(term.number),
            "add": self.plus,
            "neg": self.negated,
            "mul": self.times,
            "div": self.over,
            "pow": self.raised,
            "exp": partial(self.raised, E),
            "sqrt": partial(self.raised, exponent=HALF),
        }
        if term.op in rules:
            return rules[term.op](*map(self.tidy, term.args))
        term = with_parts(term, self.tidy)
        if term.op == "abs" and self.is_positive(term.args[0]):
            return term.args[0]
        return _AT_ZERO[term.op] if term.op in _AT_ZERO and term.args[0] is ZERO else term


def _exact_power(base: Term, exponent: Term) -> Fraction | None:
    if base.op == "num" and ONE in (base, exponent):
        return base.number
    if base.op != "num" or exponent.op != "num" or abs(exponent.number) > MAX_EXPONENT:
        return None
    ends, degree = base.number.as_integer_ratio(), exponent.number.denominator
    if max(map(abs, ends)).bit_length() > MAX_BITS or degree > MAX_EXPONENT or (degree > 1 and ends[0] < 0):
        return None
    power = Rational(base.number) ** Rational(exponent.number)
    return Fraction(int(power.p), int(power.q)) if power.is_Rational else None


def _is_complement(term: Term) -> bool:
    """`1 - p`, which reads best as it is."""
    return term.op == "add" and len(term.args) == 2 and term.args[0] is ONE and term.args[1].op == "neg"


def _in_order(powers: list[Power]) -> list[Power]:
    ordered = sorted(powers, key=_rank)
    for power in [power for power in ordered if _is_complement(power[0])]:
        if own := [other for other in ordered if other[0] is power[0].args[1].args[0]]:
            place = min(ordered.index(power), ordered.index(own[0]))
            ordered = [other for other in ordered if other not in (own[0], power)]
            ordered[place:place] = [own[0], power]
    return ordered


def _rank(power: Power) -> int:
    """Numbers and `n` come first, then scalars, functions, arrays, and last what runs on to the right."""
    base = power[0]
    if base.op in ("sum", "prod"):
        return 6
    if base.shape or power[1].shape:
        return 4 if base.op in ("diff", "matmul") else 5
    if base is E or base.op not in ("num", "const", "sym", "named", "add", "entry", "diff", "eq"):
        return 3
    return 0 if base.op == "num" else 1 if base.op == "const" or base.name == "n" else 2


def _fraction(above: list[Term], below: list[Term]) -> Term:
    """Arrays and long sums stand beside a fraction of scalars, not on top of it."""
    arrays = [factor for factor in above if factor.shape]
    ones = [factor for factor in arrays if factor.op == "filled"]
    if ones and b.mul(*above, *below).shape == b.mul(*(f for f in above + below if f not in ones)).shape:
        above = [factor for factor in above if factor not in ones]
    elif sorted(array.shape.index(ONE) if ONE in array.shape else 2 for array in arrays) == [0, 1]:
        column, row = sorted(arrays, key=lambda vector: vector.shape[0] is ONE)
        above = [factor for factor in above if not factor.shape] + [b.matmul(column, row)]
    if not below:
        return b.mul(*above)
    if any(factor.shape for factor in below):
        scalars = [factor for factor in below if not factor.shape]
        entries = b.div(b.mul(*arrays), b.mul(*[factor for factor in below if factor.shape]))
        return _fraction([*(factor for factor in above if not factor.shape), entries], scalars)
    beside = [f for f in above if f.shape or f.op in ("diff", "prod")]
    if not any(factor.op in ("sum", "add") for factor in below):
        long = ("sum", "ln", "log") if all(factor.op == "num" for factor in below) else ("sum",)
        beside = [f for f in above if f in beside or f.op in long]
    return b.mul(b.div(b.mul(*[f for f in above if f not in beside]), b.mul(*below)), *beside)
