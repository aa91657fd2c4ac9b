"""The earlier lines that a link may rest on, each taken at the points that the link speaks of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from derive.reading.definitions import reached
from derive.reading.facts import Condition, Facts, Premise
from derive.reading.generality import unmet_limits
from derive.reading.links import Link
from derive.reading.resolve.matching import match, with_indices_gathered
from derive.reading.scope import Definition
from derive.reading.stance import Stance
from derive.terms.build import COMPARISONS, WEAKER, ZERO, sub
from derive.terms.printer import latex
from derive.terms.probability import operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms

# The latest premises are tried, each at its likeliest points.
MAX_PREMISES, MAX_TRIED, MAX_POINTS, MAX_INSTANCES = 32, 48, 4, 8
# So many quantities that a link does not speak of may come in with one instance.
MAX_NEW = 3


@dataclass(frozen=True)
class Instance:
    term: Term  # a written comparison
    premise: Premise
    values: Mapping[Term, Term]
    indices: tuple[Term, ...] = ()  # those of the link's sums, at every value of which it holds
    is_averaged: bool = False  # it is the mean of a comparison that holds at every outcome

    def __str__(self) -> str:
        premise = self.premise
        is_tag = premise.label.isalnum() and len(premise.label) < 4
        source = premise.name or (f"({premise.label})" if is_tag else f"line {premise.line}")
        moved = {old: new for old, new in self.values.items() if old is not new}
        at = [latex(new) if premise.name else f"{latex(old)} = {latex(new)}" for old, new in moved.items()]
        return f"{source} at {', '.join(at)}" if at else source


def instances_for(link: Link, *, named: bool = True) -> list[Instance]:
    """The likeliest first: those that it cites, and then those that bring in the fewest new quantities."""
    premises = list(islice((p for p in _premises(link) if named or not p.name), MAX_PREMISES))
    if not premises:
        return []
    targets = _quantities(link.facts, link.both)
    found = _ranked(link, premises, targets)
    # One step may need two premises, of which the second speaks only of what the first brought in.
    wider = _quantities(link.facts, Term("row", (link.both, *(one.term for one in found[:2]))))
    unused = [premise for premise in premises if all(one.premise is not premise for one in found)]
    further = _ranked(link, unused, wider) if len(wider) > len(targets) else []
    return list({(one.term, one.indices): one for one in (*found, *further)}.values())[:MAX_INSTANCES]


def _premises(link: Link) -> Iterator[Premise]:
    facts, own = link.facts, {link.left, link.right}
    for condition, fact in facts.current(Condition):
        if fact.sure and condition.term.op in COMPARISONS.values() and _values_in(condition.term):
            yield Premise(condition.term, frozenset(), fact.line)
    stated = [
        (premise, fact)
        for premise, fact in facts.ever(Premise)
        if fact.sure or premise.label in link.citations
    ]
    for premise, fact in sorted(
        stated, key=lambda pair: (pair[0].label not in link.citations, not pair[0].name)
    ):
        cited = premise.label in link.citations or (premise.proved_by and Stance.CITING in link)
        in_force = facts.place.number > premise.proved_by and (
            cited or (facts.in_scope(fact) and not premise.proved_by)
        )
        # No line vouches for its own copy or for the next row. Only a settled one vouches for a theorem.
        repeats = set(premise.term.args) == own if link.is_first else premise.term.args[1] is link.left
        if in_force and (premise.is_settled if Stance.GOAL in link else not repeats):
            yield premise


def _quantities(facts: Facts, term: Term) -> dict[Term, None]:
    """The symbols, the functions' values and their gradients that it speaks of, also through definitions."""
    parts = (*subterms(term, *_bodies(facts, term)), *(part for part, _ in reached(facts.sure, term)))
    return dict.fromkeys(with_indices_gathered(part) for part in parts if part.op in ("sym", "call", "diff"))


def _bodies(facts: Facts, term: Term) -> list[Term]:
    return [found.body for part, found in reached(facts.sure, term) if found and part is found.head]


def _values_in(term: Term) -> list[Term]:
    """The members of families and the values of functions, which tell instances apart."""
    return [part for part in subterms(term) if part.op in ("sym", "call", "diff") and part.args]


def _ranked(link: Link, premises: Sequence[Premise], targets: Mapping[Term, None]) -> list[Instance]:
    known = {target.name for target in targets if target.op != "diff"}
    folds = subterms(link.both, *_bodies(link.facts, link.both))
    bound = {part.args[1]: part for part in folds if part.op in ("sum", "prod", "maxover", "minover")}
    found: list[tuple[tuple[object, ...], Instance]] = []
    for premise in premises:
        own = {part.name for part in subterms(premise.term) if part.op in ("sym", "call")}
        if known.isdisjoint(own.difference(symbol.name for symbol in premise.general)):
            continue
        for values in _points(premise, targets, free_names(link.both)):
            term = with_indices_gathered(substitute(premise.term, values))
            if any(index.number < 0 for part in _values_in(term) if part.op == "sym" for index in part.args):
                continue
            new = sum(part not in targets for part in _values_in(term))
            moved = any(old is not new for old, new in values.items())
            indices = tuple(index for index in free_symbols(*values.values()) if index in bound)
            # What an earlier line brings in under a sum may telescope away.
            is_summed = indices and not premise.name and own <= known | {index.name for index in indices}
            if premise.is_identity and not is_summed:
                continue
            is_cited = premise.label in link.citations
            rank = premise.is_identity, not is_cited, 0 if is_summed else new, not is_summed, moved
            is_free = all(index.name in free_names(link.both) for index in indices)
            is_captured = any(index.name in own and index not in premise.general for index in indices)
            for within in dict.fromkeys([*[indices] * (not is_captured), *[()] * is_free]):
                unmet = unmet_limits(premise, values, {index: bound[index] for index in within})
                guarded = Term("or", (*(Term("not", (limit,)) for limit in unmet), term)) if unmet else term
                found += [(rank, Instance(guarded, premise, values, within))] * (new <= MAX_NEW)
    return [one for _, one in sorted(found, key=lambda pair: pair[0])]


def _points(premise: Premise, targets: Mapping[Term, None], free: frozenset[str]) -> list[dict[Term, Term]]:
    """Values of its general symbols at which most of its quantities are among the targets."""
    general = sorted(premise.general, key=lambda symbol: symbol.name)
    parts = [part for part in _values_in(premise.term) if not set(general).isdisjoint(subterms(part))]
    options: dict[Term, dict[Term, None]] = {symbol: {} for symbol in general}
    for part, target in product(parts, targets):
        if part.name == target.name:
            for symbol, value in (match(Definition(part, part, tuple(general)), target) or {}).items():
                options[symbol] |= {value: None} if value.number >= 0 else {}
    for symbol in general:
        options[symbol] = options[symbol] or dict.fromkeys([symbol] * (symbol.name in free or not parts))

    def met(values: Mapping[Term, Term]) -> int:
        return sum(with_indices_gathered(substitute(part, values)) in targets for part in parts)

    choices = islice(product(*options.values()), MAX_TRIED)
    points = [dict(zip(general, one, strict=True)) for one in choices if len(set(one)) == len(one)]
    points.sort(key=met, reverse=True)
    most = max(map(met, points), default=0)
    return [point for point in points if met(point) >= max(most - (len(general) > 1), len(parts) / 3)][
        :MAX_POINTS
    ]


def in_expectation(link: Link, instances: Iterable[Instance]) -> list[Instance]:
    """What always holds holds on average, under each expectation that the link takes of its quantities."""
    means = [call for call, found in operators(link.both) if found.kind == "expect" and found.slots == "#"]
    outside = _quantities(link.facts, substitute(link.both, dict.fromkeys(means, ZERO)))
    averaged = []
    for one in (one for one in instances if one.premise.is_certain and one.term.op != "or"):
        varying = {part for part in _values_in(one.term) if not operator_of(part)} - outside.keys()
        own = {call.name for call, _ in operators(one.term)}
        takers = {
            c.name: c for c in means if c.name not in own and varying & _quantities(link.facts, c).keys()
        }
        sign = WEAKER.get(one.term.op, one.term.op)
        gaps = (mean.with_args((*mean.args[:-1], sub(*one.term.args))) for mean in takers.values())
        averaged += [replace(one, term=Term(sign, (gap, ZERO)), is_averaged=True) for gap in gaps] or [one]
    return averaged
