"""What hypotheses and lemmas say of the sums and extremes of an argument."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from derive.symbolic.arithmetic import RELATIONS
from derive.symbolic.inequalities import has_sign
from derive.symbolic.lemmas import LEMMAS, Lemma
from derive.symbolic.parts import Parts, summands, with_body
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE
from derive.terms.claims import Assumptions, Hypothesis
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, label_of, substitute, subterms

MAX_FOLDS, MAX_WEIGHTS = 6, 3


@dataclass(frozen=True)
class Known:
    term: Term
    source: Hypothesis | Lemma | None  # None for what a maximum or a minimum means
    indices: tuple[Term, ...] = ()

    def at(self, index: Term, value: Term) -> Known:
        rest = tuple(other for other in self.indices if other is not index)
        return Known(substitute(self.term, {index: value}), self.source, rest)


def known_from(hypotheses: Sequence[Hypothesis]) -> list[Known]:
    return [Known(one.term, one, one.indices) for one in hypotheses]


def in_range(fold: Term, index: Term) -> list[Term]:
    ends = [b.compare(fold.args[2], "≤", index), b.compare(index, "≤", fold.args[3])]
    return [end for end in ends if INFINITY not in subterms(end)]


def shape_compared(comparison: Term) -> tuple[Term, ...]:
    return next((side.shape for side in comparison.args if side.shape), ())


def with_consequences(goal: Term, known: list[Known], assumptions: Assumptions, depth: int) -> list[Known]:
    """Those that speak of no bound index, with what the rest say of the sums and extremes at hand."""
    facts = [one for one in known if not one.indices]
    general = [one for one in known if len(one.indices) == 1]
    parts = Parts([goal, *(one.term for one in facts)])
    extremes = parts.with_op("maxover", "minover")[:MAX_FOLDS]
    members = {fold: _member(fold) for fold in extremes}
    places = {fold: b.sym(f"place {depth} {number}") for number, fold in enumerate(extremes)}
    for fold, place in places.items():
        attained = b.compare(fold, "=", substitute(fold.args[0], {fold.args[1]: place}))
        facts += [Known(Term("and", (attained, *in_range(fold, place))), None)] * (INFINITY not in fold.args)
        facts += [one.at(fold.args[1], place) for one in general if fold.args[1] in one.indices]
    free = [index for index in _indices(goal) if index.name in free_names(goal)]
    for fold, index in product(extremes, [*places.values(), *free]):
        outside = (Term("not", (end,)) for end in in_range(fold, index))
        facts.append(Known(Term("or", (*outside, members[fold].at(fold.args[1], index).term)), None))
    parts = Parts([goal, *(one.term for one in facts), *_left_by_telescoping(parts, general)])
    lemmas = () if goal.op == "eq" else LEMMAS
    facts += [Known(term, lemma) for lemma in lemmas for term in dict.fromkeys(lemma.instances(parts))]
    for total in Parts([goal, *(one.term for one in facts)]).with_op("sum")[:MAX_FOLDS]:
        index = total.args[1]
        alike = [
            members[fold].at(fold.args[1], index) for fold in extremes if fold.args[2:] == total.args[2:]
        ]
        for one in (*(one for one in general if index in one.indices), *alike):
            facts += [Known(term, one.source) for term in _summed(one.term, total, assumptions)]
    return facts


def _left_by_telescoping(parts: Parts, general: list[Known]) -> Iterator[Term]:
    """The lengths at the far end of a sum, which a bound drops since they are not negative."""
    for total, one in product(parts.with_op("sum")[:MAX_FOLDS], general):
        index, last = total.args[1], total.args[3]
        if index in one.indices and last is not INFINITY:
            later = (x for x in Parts([one.term]).lengths if b.add(index, ONE) in subterms(x.of))
            yield from (substitute(length.at(length.of), {index: last}) for length in later)


def _member(fold: Term) -> Known:
    """An extreme bounds each of its members."""
    return Known(b.compare(fold.args[0], "≤" if fold.op == "maxover" else "≥", fold), None, (fold.args[1],))


def _indices(term: Term) -> tuple[Term, ...]:
    indexed = (part for part in subterms(term) if part.op in ("sym", "entry", "call"))
    plain = (index for part in indexed for index in part.args[part.op == "entry" :] if index.op == "sym")
    return tuple(index for index in free_symbols(*plain) if not index.shape and not index.args)[:MAX_FOLDS]


def _summed(comparison: Term, total: Term, assumptions: Assumptions) -> Iterator[Term]:
    """It holds at each index, and so holds summed: as it is, and with the weights that the sum has."""
    if comparison.op not in RELATIONS or comparison.op == "ne" or shape_compared(comparison):
        return
    index, own = total.args[1], set(subterms(comparison))
    weights = [ONE] * (INFINITY not in total.args)
    for scale, part in summands(total.args[0]):
        factors = [
            f for f in (*factors_of(scale), *factors_of(part)) if index.name in free_names(f) and not f.shape
        ]
        foreign = [f for f in factors if not _is_in(f, own)]
        weights += [b.mul(*foreign)] if foreign else []
    inside = assumptions.supposing(*in_range(total, index))
    for weight in list(dict.fromkeys(weights))[:MAX_WEIGHTS]:
        if weight is ONE or comparison.op == "eq" or has_sign(weight, "≥", inside):
            sides = tuple(with_body(total, b.mul(weight, side)) for side in comparison.args)
            yield Term(b.WEAKER.get(comparison.op, comparison.op), sides)


def factors_of(term: Term) -> Iterator[Term]:
    if term.op in ("mul", "neg"):
        for arg in term.args:
            yield from factors_of(arg)
    elif term.op == "div":
        yield from factors_of(term.args[0])
        yield b.div(ONE, term.args[1])
    elif term.op == "abs" and term.args[0].op == "mul":
        yield from (b.apply("abs", factor) for factor in factors_of(term.args[0]))
    else:
        yield term


def _is_in(factor: Term, parts: set[Term]) -> bool:
    """Whether it holds a family or a function that stands among the parts."""
    return any(
        label_of(part).args and label_of(part).op in ("sym", "call") and part in parts
        for part in subterms(factor)
    )
