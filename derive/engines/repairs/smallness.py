"""Whether a repair shows a slip, and not luck or a substitution that was never read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import NamedTuple

from derive.engines.findings import Repair
from derive.engines.repairs.candidates import counting_names, mentions, tied_names
from derive.engines.repairs.sites import sides_of, unsigned, written_parts
from derive.evaluate.numbers import is_closed
from derive.terms.build import ZERO, neg
from derive.terms.claims import Claim
from derive.terms.decimals import figure
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import free_names, label_of, subterms

_BORROWING = ("factor", "term", "symbol", "operator")
# By kind, the weight that an edit must leave untouched: in its side, and in both sides together.
# A kind with few variants seldom holds by luck, and a kind that draws on the other side often does.
LEAST_WEIGHTS = {
    "direction": (1, 3),
    **dict.fromkeys(("sign", "transpose"), (2, 5)),
    **dict.fromkeys(("number", "exponent", "order", "ratio", "bracket"), (1, 4)),
    **dict.fromkeys(("index", "limit", "function"), (1, 6)),
    **dict.fromkeys(_BORROWING, (3, 7)),
}
# Authors go wrong in what they work out, which is on the right.
LEFT_SIDE_EXTRA = 2
# The most that a defined quantity or a number weighs, however long it is.
MAX_DEFINED_WEIGHT = MAX_DIGITS = 4
_UNWRITTEN = ("add", "mul", "matmul", "div", "neg", "pow")


class Change(NamedTuple):
    """A repair with the side that it edits, and the other side."""

    repair: Repair
    own: Term
    other: Term
    tied: frozenset[str]  # the names that an equation, a law or a property speaks of


def is_small(claim: Claim, repair: Repair, *, renames: bool = True) -> bool:
    """With `renames` off, the caller knows that the text has made no two of its names equal."""
    sides = sides_of(claim)
    change = Change(repair, sides[repair.side], sides[1 - repair.side], tied_names(claim.assumptions))
    return not any(applies(change) for applies in (*OTHER_EXPLANATIONS, *(RENAMINGS if renames else ())))


def _luck(change: Change) -> bool:
    """Short sides are easily made to agree."""
    repair, own, other, _ = change
    if repair.kind not in LEAST_WEIGHTS:
        return True
    least_own, least_total = LEAST_WEIGHTS[repair.kind]
    cost = changed_weight(repair)
    kept = kept_weight(own, repair) - (0 if repair.side else LEFT_SIDE_EXTRA)
    return kept < max(least_own, cost) or max(weight(own), kept + cost) - cost + weight(other) < least_total


def _the_point_of_the_line(change: Change) -> bool:
    """Nobody writes one thing on both sides, so the difference is what the line says."""
    repair, other = change.repair, change.other
    if repair.kind in _BORROWING:
        return _unordered(repair.mended) == _unordered(other)
    return repair.mended is other and repair.kind not in ("sign", "number")


def _a_property_of_a_function(change: Change) -> bool:
    """Sides that differ only inside an unspecified function may say that it is even, or symmetric."""
    repair, own, other, _ = change
    calls = [{part for part in subterms(side) if part.op == "call"} for side in (own, repair.mended)]
    return any(not operator_of(call) for call in calls[0] - calls[1]) and _tokens(own) == _tokens(other)


def _unordered(term: Term) -> Hashable:
    """The same for any order of summands and of factors."""
    if term.op in ("add", "mul"):
        return term.op, frozenset(Counter(map(_unordered, term.args)).items())
    return term if term.op == "named" or not term.args else (term.op, term.name, *map(_unordered, term.args))


def _another_name(change: Change) -> bool:
    """A quantity that the edit removes from the link may be tied to the rest by words that were not read."""
    repair, own, other, _ = change
    lost = mentions(own) - mentions(repair.mended) - mentions(other)
    return bool(lost - counting_names(own) if repair.kind in ("index", "limit") else lost)


def _a_special_value(change: Change) -> bool:
    """An edit that moves in the whole other side, or cancels a name, fits a value that was put in unseen."""
    repair, own, other, _ = change
    if repair.kind not in _BORROWING:
        return False
    moved = set(written_parts(repair.old)) ^ set(written_parts(repair.new))
    return other in moved or not mentions(own) - counting_names(own) <= mentions(other) | change.tied


def _left_out_on_purpose(change: Change) -> bool:
    """A whole summand or factor that a step drops, with all trace of it, is one that is 0 or 1."""
    repair, own, other, _ = change
    if repair.kind not in ("term", "factor") or other.op not in ("add", "mul"):
        return False
    restored = set(map(unsigned, other.args)) & set(written_parts(repair.new)) - set(written_parts(own))
    known = mentions(own) | counting_names(other)
    return any(not mentions(part) <= known for part in restored)


def _an_equation_to_solve(change: Change) -> bool:
    """A side that is set to a number is made constant by any edit that cancels it."""
    return change.repair.kind != "direction" and bool(figure(change.other)) and not is_closed(change.own)


def _a_part_vanishes(change: Change) -> bool:
    """That would fit almost anything."""

    def degenerate(side: Term) -> int:
        return sum(
            (part.op in ("mul", "div", "pow") and ZERO in part.args)
            or (part.op == "div" and part.args[0] is part.args[1])
            or (part.op == "sum" and change.repair.kind == "symbol" and _has_equal_terms(part))
            or (part.op == "add" and any(neg(arg) in part.args for arg in part.args))
            for part in written_parts(side)
        )

    return change.repair.kind != "sign" and degenerate(change.repair.mended) > degenerate(change.own)


def _has_equal_terms(total: Term) -> bool:
    return total.args[1].name not in free_names(total.args[0])


RENAMINGS = (_another_name, _a_special_value)
OTHER_EXPLANATIONS: tuple[Callable[[Change], bool], ...] = (
    _luck,
    _the_point_of_the_line,
    _a_property_of_a_function,
    _left_out_on_purpose,
    _an_equation_to_solve,
    _a_part_vanishes,
)


def weight(term: Term) -> int:
    """How much is written, counting what a definition stands for."""
    return sum(map(_own_weight, written_parts(term)))


def _own_weight(part: Term) -> int:
    if part.op == "num":
        return len(_digits(part))
    if part.op in ("named", "carried"):
        inside = subterms(part.args[part.op == "named"])
        return max(1, min(MAX_DEFINED_WEIGHT, sum(not t.args or t.op == "sym" for t in inside)))
    return 0 if part.op in _UNWRITTEN else 2 if part.op in ("diff", "sum", "prod", "integral", "limit") else 1


def kept_weight(own: Term, repair: Repair) -> int:
    """What the edit leaves of its side."""
    return max(_tokens(side).total() for side in (own, repair.mended)) - changed_weight(repair)


def changed_weight(repair: Repair) -> int:
    """What the edit takes out or puts in, whichever is more."""
    before, after = _tokens(repair.old), _tokens(repair.new)
    return max((before - after).total(), (after - before).total())


def _tokens(term: Term) -> Counter[object]:
    tokens: Counter[object] = Counter()
    for part in written_parts(term):
        if part.op == "num":
            tokens.update(_digits(part))
        elif part.op not in (*_UNWRITTEN, "transpose", "inverse"):
            symbol = label_of(part)
            tokens[part if part.op == "carried" else (symbol.op, symbol.name)] += 1
            tokens.update(symbol.args if symbol.op == "sym" else ())
    return tokens


def _digits(number: Term) -> list[tuple[int, str]]:
    """The first few digits with their powers of ten, less the zeros at the end."""
    mantissa, power = f"{float(min(abs(number.number), Fraction(10**300))):.{MAX_DIGITS - 1}e}".split("e")
    digits = mantissa.replace(".", "").rstrip("0") or "0"
    return [(int(power) - place, digit) for place, digit in enumerate(digits)]
