"""Rules out most edits in floats, so that only a few reach the deciders. It is never evidence."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache

from derive.engines.repairs.candidates import Wanted, counting_names, tied_names
from derive.engines.repairs.sites import Candidate, View, sides_of, written_parts
from derive.evaluate.numbers import is_closed
from derive.evaluate.screen import POINTS, Screen
from derive.evaluate.space import Space
from derive.kernel.lemmas import differentiated
from derive.terms.build import INFINITY, add, div, mul, num, sym
from derive.terms.claims import Claim
from derive.terms.decimals import figure, is_rounded
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms
from derive.terms.work import Exhausted, share

Pair = tuple[float, float]

# Rounded sides pass within this share of their size, or within the last digit of a result.
ROUGH_SHARE = 0.02
# The most names that one edit brings into a side or takes out of it.
MAX_LONE_NAMES = 2
# The work of finding the points, which is small unless conditions or integrals are hard.
POINT_STEPS = 4_000
_NUDGE = num(Fraction(1, 16))


class Sieve:
    """Compares the sides of a claim, and edited sides in their place, in one view."""

    def __init__(self, claim: Claim, view: View, seen: Claim) -> None:
        self.claim, self.view, self.seen = claim, view, seen
        self._written, self._sides = sides_of(claim), sides_of(seen)
        self.is_rough = any(map(is_rounded, self._sides)) or (claim.sign == "≈" and is_closed(*self._sides))
        self._unit = max((float(shown.unit) for shown in map(figure, self._sides) if shown), default=0.0)
        self._inverts = not self.is_rough and any(contains(side, "inverse") for side in self._sides)
        # One point is enough for an equation, unless it happens to hide the fault.
        for count in (POINTS,) if self._inverts or claim.sign not in "=≈∝" else (1, POINTS):
            self._screen = Screen(seen, count)
            self.agrees = self._screen.agrees(*self._sides)  # None if they never both have a value
            if not self.agrees:
                break

    def rules_out(self, candidate: Candidate) -> bool:
        """A first look, which does not build the edited side."""
        side, site, new, _ = candidate
        plain = self._sides[side] is self._written[side] and not self.is_rough
        return plain and self._screen.rules_out(new, site.path(), self._sides[1 - side])

    def passes(self, side: int, mended: Term) -> bool:
        if (own := self.view(mended)) is None:
            return False
        if self._inverts:  # floats invert a singular matrix too, so one point must do
            return any(map(_are_close, self._points(own, self._sides[1 - side])))
        if not self.is_rough:
            return bool(self._screen.agrees(own, self._sides[1 - side]))
        pairs = self._pairs(own, self._sides[1 - side])
        return bool(pairs) and all(
            abs(a - b) <= max(ROUGH_SHARE * max(abs(a), abs(b)), self._unit, 1e-12) for a, b in pairs
        )

    def gap(self, side: int, mended: Term) -> float | None:
        own = self.view(mended)
        pairs = self._pairs(own, self._sides[1 - side]) if own is not None else []
        return sum(a - b for a, b in pairs) if pairs else None

    def gaps(self) -> list[float]:
        """The left side less the right, for each entry at each point."""
        return [a - b for a, b in self._pairs(*self._sides)]

    def is_zero(self, term: Term) -> bool:
        seen = self.view(term)
        values = [x for entries in self._screen.values(seen) for x in entries or ()] if seen else []
        return bool(values) and max(map(abs, values)) < 1e-12

    def _pairs(self, first: Term, second: Term) -> list[Pair]:
        return [pair for pairs in self._points(first, second) for pair in pairs]

    def _points(self, first: Term, second: Term) -> Iterator[list[Pair]]:
        """At each point where both have a value, entry beside entry."""
        for a, b in zip(self._screen.values(first), self._screen.values(second), strict=True):
            if a and b:
                yield [(a[k % len(a)], b[k % len(b)]) for k in range(max(len(a), len(b)))]

    def wanted(self) -> Wanted:
        """The sides that one edit could mend. Unrelated sides have none, and so cost no search.

        If only one side moves with a symbol, the edit brings it into the other or makes it drop out.
        """
        if self.agrees is None:  # a slip can leave a side with no real value
            has_value = [any(self._screen.values(side)) for side in self._sides]
            return {side: frozenset() for side in (1, 0) if has_value[1 - side]}
        lone = [self._lone_names(side) for side in (0, 1)]
        return {
            side: frozenset(lone[1 - side]) & free_names(self._written[1 - side])
            for side in (1, 0)
            if len(lone[1 - side]) <= MAX_LONE_NAMES and self._may_lose(side, lone[side])
        }

    def _may_lose(self, side: int, names: list[str]) -> bool:
        """To cancel, a symbol must be written twice or stand under an operator. One may be a stray."""
        own = self._written[side]
        atoms = [part for part in written_parts(own) if part.op in ("sym", "named")]
        once = [name for name in names if sum(name in free_names(atom) for atom in atoms) < 2]
        return len(once) < 2 or contains(own, "diff", "call")

    def _lone_names(self, side: int) -> list[str]:
        own, assumptions = self._sides[side], self.seen.assumptions
        names = free_names(own) - free_names(self._sides[1 - side]) - counting_names(own)
        names -= tied_names(assumptions)
        lone: list[str] = []
        for name in sorted(names):
            domain = assumptions.domains.get(name)
            if len(lone) <= MAX_LONE_NAMES and not (domain and domain.whole):
                lone += [name] * (self._screen.agrees(own, _nudged(own, frozenset([name]))) is False)
        return lone


def _are_close(pairs: list[Pair]) -> bool:
    scale = max(abs(x) for pair in pairs for x in pair)
    return all(abs(a - b) <= 1e-7 * scale for a, b in pairs)


def _nudged(term: Term, names: frozenset[str]) -> Term:
    """The term at a slightly larger value of each of the names."""

    @cache
    def visit(part: Term) -> Term:
        if names.isdisjoint(free_names(part)):
            return part
        if part.op == "sym":
            return add(part, _NUDGE) if part.name in names else part
        variable = {"named": 0, "diff": 1, "at": 1}.get(part.op)
        return part.with_args(tuple(a if k == variable else visit(a) for k, a in enumerate(part.args)))

    return visit(term)


def sieves(claim: Claim) -> Iterator[Sieve]:
    """The cheapest view first. Each later one sees some edits to hold that the earlier ones cannot."""
    for view, seen in _views(claim):
        left, right = map(view, sides_of(claim))
        if left is None or right is None:
            continue
        conditions = seen.assumptions.conditions
        # Most steps need none of the equations around them, and points that meet those are hard to find.
        easy = tuple(term for term in conditions if not contains(term, "eq"))
        for kept in dict.fromkeys([easy, conditions]):
            ordinary = Claim(left, "=", right, replace(seen.assumptions, conditions=kept, laws=()))
            if kept is easy or Space((left, right), ordinary.assumptions).has_equations:
                sieve = None
                with suppress(Exhausted), share(POINT_STEPS):
                    sieve = Sieve(claim, view, ordinary)
                yield from [sieve] if sieve else []


def _views(claim: Claim) -> Iterator[tuple[View, Claim]]:
    if operators(claim.left, claim.right):
        from derive.engines.repairs.probability import views

        if found := list(views(claim, _comparable)):
            yield from found
            return
    view: View = _as_it_is
    if any(contains(side, "antiderivative") for side in sides_of(claim)):
        view = _slopes(claim)
    if all(any(map(_is_estimated, subterms(side))) for side in sides_of(claim)):
        yield _comparable(claim, lambda side: view(_without_operators(side))), claim
    yield _comparable(claim, view), claim


def _as_it_is(side: Term) -> Term:
    return side


def _slopes(claim: Claim) -> View:
    integral = next(part for part in subterms(claim.left, claim.right) if part.op == "antiderivative")

    def view(side: Term) -> Term | None:
        slopes = None if integral.args[1].shape else differentiated(Claim(side, "=", integral))
        return slopes.left if slopes else None

    return view


def _comparable(claim: Claim, view: View) -> View:
    """Under ∝, a side over itself at another value of what varies, so that constant factors drop out."""
    if claim.sign != "∝":
        return view
    stated = frozenset(symbol.name for symbol in free_symbols(*claim.varying))
    names = stated or free_names(claim.left) & free_names(claim.right)
    names -= counting_names(claim.left) | counting_names(claim.right)

    def ratio(side: Term) -> Term | None:
        seen = view(side)
        return None if seen is None else div(seen, _nudged(seen, names))

    return ratio


def _is_estimated(term: Term) -> bool:
    endless = term.op in ("sum", "prod") and any(INFINITY in subterms(end) for end in term.args[2:])
    return endless or term.op in ("integral", "limit", "argmax", "argmin")


@lru_cache(maxsize=1 << 10)
def _without_operators(term: Term) -> Term:
    """Each integral as its body times an unknown for its range, so that steps inside it still hold."""
    term = term.with_args(tuple([_without_operators(arg) for arg in term.args]))
    if not _is_estimated(term):
        return term
    if term.shape != term.args[0].shape:
        return term
    return mul(sym(f"{term.op} {[end.digest for end in term.args[2:]]}"), term.args[0])
