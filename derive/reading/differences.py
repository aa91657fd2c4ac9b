"""Strips what two sides share, one operator at a time. If what is left holds, so does the link.

Equality passes through any operator. A bound passes through those that keep or reverse the order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.reading.definitions import variables_of
from derive.reading.facts import Afresh, Said
from derive.reading.links import UNREAD, Link
from derive.reading.prose import cues
from derive.reading.scope import OPEN, Scope
from derive.reading.signs import is_positive
from derive.reading.written.opaque import is_part
from derive.terms import build as b
from derive.terms.names import letters_in
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, free_symbols, rewrite, subterms

OPTIMA = ("argmax", "argmin", "maximum", "minimum")
INCREASING = ("exp", "ln", "log", "sqrt", "sigmoid", "tanh", "softplus")
_KEEP_ORDER = ("sum", "integral", "maximum", "minimum", "maxover", "minover", "limit")
_ORDERS = frozenset({"O", "o", r"\Omega", r"\Theta"})
_TURNED = str.maketrans("<≤>≥", ">≥<≤")


@dataclass(frozen=True)
class Difference:
    left: Term
    sign: str
    right: Term
    around: tuple[Term, ...] = ()  # the parts of the left side that it was taken from, the outermost first

    @property
    def both(self) -> Term:
        return Term("row", (self.left, self.right))

    def inside(self, left: Term, right: Term, *, turned: bool = False) -> Difference:
        return Difference(
            left, self.sign.translate(_TURNED) if turned else self.sign, right, (*self.around, self.left)
        )


def whole(link: Link) -> Difference:
    return Difference(link.left, link.sign, link.right)


@lru_cache(maxsize=1 << 10)
def unspelt(term: Term) -> Term:
    """Without the spellings that never change a value."""

    def rule(part: Term) -> Term:
        if part.op == "mul":  # between two vectors or functions, these are other products
            plain = part.name not in ("⊙", "×", "*") or sum(bool(free_names(f)) for f in part.args) < 2
        elif part.op == "diff":  # of f(x, t), a total derivative is not a partial one
            plain = part.args[0].op != "call" or len(part.args[0].args) < 2
        else:
            plain = part.op in ("transpose", "div")
        return Term(part.op, part.args) if plain else part

    return rewrite(term, rule)


def _names_bound_by(scope: Scope, term: Term, body: Term) -> frozenset[str]:
    """A subscript may bind. A part that was not read may bind anything, and a derivative moves it."""
    if is_part(term) or term.op in ("diff", "prime") or OPEN in bound_by(term):
        own = [arg for arg in term.args if arg.op == "sym"]
        return frozenset(symbol.name for symbol in (*own, *variables_of(scope, body)))
    if term.op == "call":
        below = frozenset().union(*map(free_names, term.args[: term.name.indices]))
        letters = letters_in(" ".join(term.name.subscript))
        return below | {symbol.name for symbol in free_symbols(body) if symbol.name.letter in letters}
    variables = term.args[1:] if term.op in (*OPTIMA, "antiderivative") else bound_by(term)
    return frozenset().union(*map(free_names, variables))


def narrowed(link: Link, difference: Difference) -> list[Difference]:
    """The differences just inside this one. There are none if its sides share nothing."""
    left, right = difference.left, difference.right
    if "add" in (left.op, right.op) and (rest := _without_shared_terms(difference)):
        return [rest]
    if "mul" in (left.op, right.op) and (rest := _without_shared_factors(link, difference)):
        return [rest]
    if difference.sign == "=" and (gathered := _under_one_integral(difference)):
        return [gathered]
    first, second = unspelt(left), unspelt(right)
    if (first.op, first.name, len(first.args)) != (
        second.op,
        second.name,
        len(second.args),
    ) or left.op == "sym":
        return []
    places = [place for place, arg in enumerate(first.args) if arg is not second.args[place]]
    if not all(_is_value(left, right, place) for place in places):
        return []
    if difference.sign != "=" and not (len(places) == 1 and _keeps_order(link, difference, places[0])):
        return []
    return [difference.inside(left.args[at], right.args[at], turned=left.op == "neg") for at in places]


def descent(link: Link) -> Iterator[Difference]:
    """Ever smaller differences, for as long as one alone is left."""
    found = [whole(link)]
    while len(found := narrowed(link, found[0])) == 1:
        yield found[0]


def _is_value(left: Term, right: Term, place: int) -> bool:
    """As against a variable that is bound there, or that says which density `p(x)` is."""
    if left.op in (*OPTIMA, "diff", "antiderivative") or (bound_by(left) and place == 1):
        return place == 0
    found, args = operator_of(left), (left.args[place], right.args[place])
    is_name = found and (
        place < left.name.indices or (found.kind == "mass" and any(a.op == "sym" for a in args))
    )
    return not is_name and OPEN not in args


def _keeps_order(link: Link, difference: Difference, place: int) -> bool:
    term, found = difference.left, operator_of(difference.left)
    if term.op == "div":
        return place == 0 and is_positive(link, term.args[1])
    if found:
        return found.kind == "expect" and place == term.name.indices
    is_strict = difference.sign in "<>"
    if term.op in _KEEP_ORDER:
        return place == 0 and (term.op == "sum" or not is_strict) and not _runs_backwards(term)
    base = term.args[1] if term.op == "log" else OPEN
    return place == 0 and term.op in (*INCREASING, "neg") and (base is OPEN or base.number > 1)


def _runs_backwards(term: Term) -> bool:
    """Whether an integral's limits may be the wrong way round."""
    if term.op != "integral" or OPEN in term.args[2:]:
        return False
    low, high = term.args[2:]
    rises = high is b.INFINITY or low is b.neg(b.INFINITY)
    return not (rises or (low.op == high.op == "num" and low.number < high.number))


def with_full_reach(term: Term) -> Term:
    r"""With the terms that follow a `\max` or an `\arg\min` inside it, as its author means them."""

    def rule(part: Term) -> Term:
        place = next((n for n, arg in enumerate(part.args[:-1]) if arg.op in OPTIMA), None)
        if part.op != "add" or place is None or contains(b.add(*part.args[place + 1 :]), *OPTIMA):
            return part
        body, *variables = (optimum := part.args[place]).args
        inside = b.add(*summands(body), *part.args[place + 1 :])
        return b.add(*part.args[:place], optimum.with_args((inside, *variables)))

    return rewrite(term, rule) if contains(term, *OPTIMA) else term


def holds_an_order(term: Term) -> bool:
    return any(part.op == "call" and part.name.letter in _ORDERS for part in subterms(term))


def is_any_constant(term: Term) -> bool:
    """As in `+ const`."""
    term = term.args[0] if term.op == "neg" else term
    return term.op == "sym" and cues.is_only("any-constant", term.name.letter)


def summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in summands(arg)] if term.op == "add" else [term]


def _without_shared_terms(difference: Difference) -> Difference | None:
    left, right = summands(difference.left), summands(difference.right)
    own, other = _unmatched(left, right), _unmatched(right, left)
    return difference.inside(b.add(*own), b.add(*other)) if len(own) < len(left) else None


def _unmatched(terms: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    counts = Counter(map(unspelt, others))
    rest = []
    for term in terms:
        counts[unspelt(term)] -= 1
        rest += [term] * (counts[unspelt(term)] < 0)
    return rest


def _without_shared_factors(link: Link, difference: Difference) -> Difference | None:
    """Only at the two ends, since factors may not commute."""
    sides = (difference.left, difference.right)
    spellings = {side.name for side in sides if side.op == "mul"}
    if "⊙" in spellings and len(spellings) > 1:
        return None
    left, right = (list(side.args) if side.op == "mul" else [side] for side in sides)
    count, spelling = len(left), max(spellings)
    for end in (0, -1):
        while left and right and unspelt(left[end]) is unspelt(right[end]):
            if difference.sign != "=" and not is_positive(link, left[end], or_zero=difference.sign in "≤≥"):
                break
            del left[end], right[end]
    rests = (b.mul(*factors, spelling=spelling) for factors in (left, right))
    return difference.inside(*rests) if len(left) < count else None


def _under_one_integral(difference: Difference) -> Difference | None:
    """The integrands, each with the constant factors that stand before its integral."""
    sides = difference.left, difference.right
    factors = [side.args if side.op == "mul" and side.name != "⊙" else (side,) for side in sides]
    first, second = (own[-1] for own in factors)
    if not first.op == second.op == "integral" or first.args[1:] != second.args[1:]:
        return None
    outside = Term("row", tuple(factor for own in factors for factor in own[:-1]))
    letters = {symbol.name.letter for symbol in free_symbols(first.args[1])}
    if not outside.args or OPEN in first.args[1:2] or any(map(is_part, subterms(outside))):
        return None
    if any(part.name.letter in letters for part in subterms(outside)):
        return None
    left, right = (b.mul(*own[:-1], own[-1].args[0]) for own in factors)
    return Difference(left, "=", right, (*difference.around, first))


def as_link(link: Link, difference: Difference) -> Link:
    """A step in the middle of a chain, under the facts that still hold inside the operators around it."""
    facts = link.facts
    bound = {
        name for term in difference.around for name in _names_bound_by(facts.sure, term, difference.both)
    }
    if bound:
        facts = facts.plus([Said(Afresh(name)) for name in sorted(bound)], 0)
        known = (found for group in facts.definitions.values() for found in group)
        facts = facts.without(d for d in known if (d.solved or d.supposed) and bound & free_names(d.body))
    part = replace(link, facts=facts).alone(difference.left, difference.right, difference.sign)
    return replace(part, opening=UNREAD, varying=link.varying)
