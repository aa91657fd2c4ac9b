"""What the symbols of some terms are for, and which conditions bear on them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from derive.terms.build import INFINITY, compare
from derive.terms.claims import Assumptions
from derive.terms.domains import COUNT, REAL, SIZE, Domain
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms, unnamed

FOLDS = ("sum", "prod", "maxover", "minover")
# Symbols under these ops are whole numbers if the result has to be one.
_WHOLE_OPS = frozenset({"add", "neg", "mul", "max", "min", "pow", "div"})
# A literal size or index above this says nothing about which indices to try.
MAX_LITERAL_INDEX = 30


class Role(Enum):
    """Why a symbol is a whole number. A later role overrides an earlier one."""

    COUNT = auto()  # under a factorial, in a binomial, or the exponent of a negative number
    INDEX = auto()
    LIMIT = auto()
    SIZE = auto()


class Condition(NamedTuple):
    term: Term
    indices: tuple[str, ...] = ()  # it holds at all values of these
    ranges: tuple[Term, ...] = ()  # that meet these


class Space:
    def __init__(self, terms: Sequence[Term], assumptions: Assumptions) -> None:
        self.terms, self.assumptions = tuple(terms), assumptions
        self.names = frozenset().union(*map(free_names, terms))
        self.parts = list(subterms(*terms))
        self.ops = {part.op for part in self.parts}
        self.work = 0  # what the trials at its points have cost so far, in subterms
        self.roles: dict[str, Role] = {}
        self._domains: dict[str, Domain] = {}
        self._is_range: dict[Term, bool] = {}
        self.learn_roles(self.parts)
        stated = self._relevant([part for term in assumptions.conditions for part in conjuncts(term)])
        in_conditions = list(subterms(*stated))
        self._everything = self.parts + in_conditions
        self.learn_roles(in_conditions)
        self.free = self.names.union(*map(free_names, stated))
        self.implied_ranges = self._implied_ranges(stated)
        self.conditions = self._quantified(stated + self.implied_ranges)
        self.has_equations = any(part.op == "eq" for term in stated for part in _alternatives(term))
        self.is_closed = not self.names and "call" not in self.ops

    def learn_roles(self, parts: Sequence[Term]) -> None:
        for part in parts:
            if part.args or part.shape:
                for term, role in _whole_places(part):
                    for name in _whole_names(term):
                        if name not in self.roles or self.roles[name].value < role.value:
                            self.roles[name] = role

    def domain(self, name: str) -> Domain:
        if name not in self._domains:
            self._domains[name] = _narrowed(self.assumptions.domains.get(name), self.roles.get(name))
        return self._domains[name]

    def with_role(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles and name in self.free]

    @cached_property
    def is_estimated(self) -> bool:
        return is_estimated(*self.terms)

    @cached_property
    def decaying(self) -> frozenset[str]:
        """The unspecified functions that are summed or integrated over an infinite range."""
        unbounded = [
            part.args[0] for part in self.parts if part.op in ("sum", "integral") and _is_unbounded(part)
        ]
        return frozenset(part.name for part in subterms(*unbounded) if part.op == "call")

    @cached_property
    def discounts(self) -> list[str]:
        """The γ of an endless `Σ γ^k r_k`. Such terms have no pattern, so each must be added."""
        found: dict[str, None] = {}
        for series in (part for part in self.parts if part.op == "sum" and _is_unbounded(part)):
            moving = [part for part in subterms(series.args[0]) if series.args[1].name in free_names(part)]
            raised = (part.args[0] for part in moving if part.op == "pow" and part.args[1] in moving)
            bases = [factor for base in raised for factor in (base.args if base.op == "mul" else (base,))]
            if any(part.op == "sym" and part.args for part in moving):
                found.update((x.name, None) for x in bases if x.op == "sym" and not (x.args or x.shape))
        return [name for name in found if name in self.names and name not in self.roles]

    @cached_property
    def landmarks(self) -> list[Fraction]:
        """The literals, near which the behaviour of a formula tends to change."""
        return [part.number for part in self._everything if part.op == "num" and abs(part.number) < 10**100]

    @cached_property
    def literal_reach(self) -> int:
        """The highest index that a literal calls for."""
        places = [
            term for part in self._everything for term, role in _whole_places(part) if role != Role.COUNT
        ]
        numbers = [part.number for part in subterms(*places) if part.op == "num"]
        return int(max([number for number in numbers if number <= MAX_LITERAL_INDEX], default=0))

    def _relevant(self, conditions: list[Term]) -> list[Term]:
        """Those tied to the terms by a chain of shared names."""
        if not conditions:
            return []
        reached = set(self.names | _calls(self.parts))
        waiting = {term: _subjects(term) for term in conditions}
        while tied := [term for term, names in waiting.items() if names & reached]:
            for term in tied:
                reached |= waiting.pop(term) | free_names(term)
        return [term for term in dict.fromkeys(conditions) if term not in waiting]

    def _quantified(self, conditions: list[Term]) -> list[Condition]:
        spare = [name for name in self.with_role(Role.INDEX) if name not in self.names]
        spare = [name for name in spare if "#" not in name]
        ranges = [term for term in conditions if self.is_range(term) and free_names(term) & set(spare)]
        found = []
        for term in conditions:
            if term not in ranges:
                indices = tuple(name for name in spare if name in free_names(term))
                own = [r for r in ranges if free_names(r).intersection(spare) <= set(indices)]
                found.append(Condition(term, indices, tuple(own)))
        return found

    def is_range(self, condition: Term) -> bool:
        """Whether a condition is about whole numbers alone."""
        if condition not in self._is_range:
            parts = list(subterms(condition))
            whole = all(
                not p.args and not p.shape and self.domain(p.name).whole for p in parts if p.op == "sym"
            )
            self._is_range[condition] = whole and not _calls(parts)
        return self._is_range[condition]

    def own_ranges(self, index: str) -> list[Term]:
        """The conditions on an index that speak of no other."""
        others = set(self.with_role(Role.INDEX)) - {index}
        ranges = [c.term for c in self.conditions if self.is_range(c.term) and index in free_names(c.term)]
        return [term for term in ranges if not free_names(term) & others]

    def _implied_ranges(self, stated: list[Term]) -> list[Term]:
        """Where the range of a free index has no stated end, it takes that of a sum over the same family."""
        indices = self.with_role(Role.INDEX)
        if not indices:
            return []
        parts = list(subterms(*self.terms, *stated, labels=True))
        ranges: dict[Term, list[Term]] = {}
        for fold in parts:
            if fold.op not in FOLDS:
                continue
            body, variable, low, high = fold.args
            inside = list(subterms(body, labels=True))
            places = {place for place, index in _indexings(inside) if index is variable}
            ends = [end for end in (low, high) if free_names(end) <= self.free.difference(indices)]
            ends = [end for end in ends if INFINITY not in subterms(end)]
            for place, index in _indexings(parts):
                if place in places and index.name in indices and index not in ranges:
                    has_low, has_high = self._stated_ends(index.name, stated)
                    ranges[index] = [compare(low, "≤", index)] * (low in ends and not has_low)
                    ranges[index] += [compare(index, "≤", high)] * (high in ends and not has_high)
        return [condition for pair in ranges.values() for condition in pair]

    def _stated_ends(self, index: str, stated: list[Term]) -> tuple[bool, bool]:
        domain = self.assumptions.domains.get(index, REAL)
        below, above = domain.low is not None, domain.high is not None
        others = set(self.with_role(Role.INDEX)) - {index}
        for term in stated:
            names = free_names(term)
            if index in names and not names & others and term.op != "ne" and self.is_range(term):
                is_order = term.op in ("lt", "le", "gt", "ge")
                is_smaller = (index in free_names(term.args[0])) == (term.op in ("lt", "le"))
                below, above = below or not (is_order and is_smaller), above or not is_order or is_smaller
        return below, above


def is_estimated(*terms: Term) -> bool:
    return any(part.op in ("integral", "limit") or _is_unbounded(part) for part in subterms(*terms))


def _subjects(condition: Term) -> frozenset[str]:
    """What a condition is about. One on a family or a matrix is not about its sizes or indices."""
    parts = list(subterms(condition))
    names = free_names(condition) | _calls(parts)
    if any(part.op == "sym" and (part.args or part.shape) for part in parts):
        places = [term for part in parts for term, role in _whole_places(part) if role is not Role.COUNT]
        return names.difference(*map(_whole_names, places)) or names
    return names


def conjuncts(condition: Term) -> list[Term]:
    if condition.op != "and":
        return [condition]
    return [part for arg in condition.args for part in conjuncts(arg)]


def _alternatives(condition: Term) -> list[Term]:
    if condition.op not in ("and", "or"):
        return [condition]
    return [part for arg in condition.args for part in _alternatives(arg)]


def _calls(parts: list[Term]) -> frozenset[str]:
    return frozenset(part.name for part in parts if part.op == "call")


def _indexings(parts: list[Term]) -> Iterator[tuple[tuple[str, int], Term]]:
    for part in parts:
        if part.op == "sym":
            for place, index in enumerate(part.args):
                if index.op == "sym":
                    yield (part.name, place), index
        elif part.op == "eq":
            yield from ((("=", 0), side) for side in part.args if side.op == "sym" and not side.args)


def _is_unbounded(term: Term) -> bool:
    return term.op in (*FOLDS, "integral", "at") and INFINITY in subterms(*term.args[2:])


def _whole_places(term: Term) -> list[tuple[Term, Role]]:
    places = [(size, Role.SIZE) for size in term.shape]
    if term.op == "sym" or (term.op == "eq" and term.name == "delta"):
        places += [(index, Role.INDEX) for index in term.args]
    elif term.op == "named" and term.args[0].op == "sym":
        places += [(index, Role.INDEX) for index in term.args[0].args]
    elif term.op == "entry":
        places += [(index, Role.INDEX) for index in term.args[1:]]
    elif term.op in FOLDS:
        places += [(end, Role.LIMIT) for end in term.args[2:]]
    elif term.op in ("factorial", "binomial"):
        places += [(arg, Role.COUNT) for arg in term.args]
    elif term.op == "polygamma":
        places.append((term.args[0], Role.COUNT))
    elif term.op == "pow" and _is_negative_literal(unnamed(term.args[0])):
        places.append((term.args[1], Role.COUNT))
    return places


def _is_negative_literal(term: Term) -> bool:
    return term.args[0].op == "num" if term.op == "neg" else term.op == "num" and term.number < 0


def _whole_names(term: Term) -> list[str]:
    if term.op == "sym":
        return [term.name]
    inner = unnamed(term.args[0] if term.op == "entry" else term)
    return [part.name for part in _through_arithmetic(inner) if part.op == "sym"]


def _through_arithmetic(term: Term) -> list[Term]:
    found = {term: None}
    waiting = [term]
    while waiting:
        if (part := waiting.pop()).op in _WHOLE_OPS:
            new = [arg for arg in map(unnamed, part.args) if arg not in found]
            found.update(dict.fromkeys(new))
            waiting += new
    return list(found)


def _narrowed(stated: Domain | None, role: Role | None) -> Domain:
    """The stated domain, cut down to whole numbers where the role needs them, with closed whole ends."""
    if role is None and (stated is None or not stated.whole):
        return stated or REAL
    if role is Role.COUNT and stated == REAL:
        return REAL
    default = SIZE if role in (Role.SIZE, Role.LIMIT) else COUNT
    domain = default if stated is None else stated
    if role is not None and domain.low is None and not domain.whole:
        domain = domain.meet(default) or domain
    if domain.values:
        return domain
    low, high = domain.low, domain.high
    if low is not None:
        low = Fraction(math.floor(low) + 1 if domain.low_open else math.ceil(low))
    if high is not None:
        high = Fraction(math.ceil(high) - 1 if domain.high_open else math.floor(high))
    if low is not None and high is not None and low > high:
        return replace(domain, whole=False)
    return Domain(low, high, whole=True)
