"""The claims that a link makes once custom has given its names their meanings."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from derive.reading.definitions import is_closed
from derive.reading.facts import Facts
from derive.reading.links import UNREAD, Link
from derive.reading.prose.sentences import Statement
from derive.reading.scope import END
from derive.reading.shorthands import customary_definitions
from derive.reading.sides import ReaderFor
from derive.reading.stance import Stance, stance_of
from derive.reading.statistics.estimators import POSTERIOR, Estimators, Sides, with_moments
from derive.reading.statistics.setting import distributed
from derive.reading.statistics.values import LAPSED, Value, Values, combined
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import rewrite, subterms

_ENDS = "the ends of the interval"
_SUPPOSED = Stance.INTRODUCED | Stance.HYPOTHESIS | Stance.CASE | Stance.DECLARED
_UNSURE = Stance.UNREAD_CONDITION | Stance.FOREIGN | Stance.VARIED
# What still bears on a link whose left side is known for sure
_KEPT = Stance.DENIED | Stance.QUESTIONED | Stance.CODE | Stance.NEAREST | Stance.UP_TO_A_CONSTANT


@dataclass(frozen=True)
class Customary:
    meaning: str  # in words
    likely: list[Link]
    rivals: list[Link]  # under conventions that only stop a refutation
    is_sure: bool  # the text means one of these


def customary(link: Link) -> Customary | None:
    if link.sign not in ("=", "≈") or link.arrow or link.is_unread:
        return None
    values = Values(link.facts, link.words, link.left, link.right)
    supposed = link.is_first and _SUPPOSED in link
    meaning, sides = ("", []) if supposed else Estimators(values, link.right).sides(link.left)
    sign = link.sign if is_closed(link.right) else "="
    if not sides:
        meaning, sides = _numbers(values, link, supposed=supposed)
    if not sides:
        return _rewritten(values, link)
    stance = link.stance & _KEPT | Stance.CUSTOMARY | Stance.DERIVED
    plain = replace(link.alone(UNREAD, UNREAD, sign), stance=stance, opening=UNREAD)
    likely, rivals = (
        [
            replace(plain, facts=plain.facts.granting(one.granted)).between(*one[:2])
            for one in sides
            if one.likely is kind
        ]
        for kind in (True, False)
    )
    is_sure = all(one.sure for one in [one for one in sides if one.likely] or sides) and _UNSURE not in link
    return Customary(meaning, likely, rivals, is_sure)


def _numbers(values: Values, link: Link, *, supposed: bool) -> tuple[str, list[Sides]]:
    lefts = values.of(link.left)
    if not lefts and is_closed(link.right):
        lefts = values.by_its_words()
    pairs = combined(lambda *sides: Term("row", sides), lefts, values.of(link.right) if lefts else [])
    pairs = [pair for pair in pairs if pair.since != LAPSED or _is_particular(link.right)]
    # The text may suppose any mean, but no quantile.
    pairs = [pair for pair in pairs if not supposed or pair.since == END]
    # Elsewhere ± gives two roots.
    is_interval = b.PLUS_MINUS in subterms(link.both) and (link.right.op == "matrix" or values.is_statistical)
    pairs = [one for pair in pairs for one in _as_intervals(pair) if one is pair or is_interval]
    if not any(pair.likely for pair in pairs) or not (meaning := pairs[0].custom):
        return "", []
    # A formula after a name defines it, whatever custom says.
    claims = is_closed(link.right) or not link.head or b.PLUS_MINUS in subterms(link.right)
    return meaning, [
        Sides(pair.term.args[0], pair.term.args[1], pair.likely, claims and values.is_sure(pair))
        for pair in pairs
    ]


def _is_particular(term: Term) -> bool:
    """Whether it is a number that the data of another exercise would not give by luck."""
    return is_closed(term) and any(part.number.denominator > 2 or part.number > 10 for part in subterms(term))


def numbers_for(link: Link) -> list[Value]:
    """What custom makes of the left side of a hole, from data in scope, the likeliest first."""
    values = Values(link.facts, link.words, link.left)
    found = values.of(link.left) or values.by_its_words()
    found = [one for one in found if one.likely and values.is_meant(one)]
    if found and b.PLUS_MINUS in subterms(found[0].term):
        is_interval = values.says("interval")
        return [replace(one, term=_ends(one.term, (-1, 1)), custom=_ENDS) for one in found if is_interval]
    return found if found and found[0].custom else []


def _ends(term: Term, signs: tuple[int, int]) -> Term:
    """With each sign for its ±, if it has one."""

    def signed(part: Term, sign: int) -> Term:
        if part.op != "mul" or part.args[0] is not b.PLUS_MINUS:
            return part
        return b.mul(*part.args[1:]) if sign > 0 else b.neg(b.mul(*part.args[1:]))

    rows = [[rewrite(term, partial(signed, sign=sign))] for sign in signs]
    return b.matrix(rows) if b.PLUS_MINUS in subterms(term) else term


def _as_intervals(pair: Value) -> Iterator[Value]:
    """`a ± b` beside a pair of numbers is the two ends of an interval."""
    signed = [b.PLUS_MINUS in subterms(side) for side in pair.term.args]
    if not any(signed):
        yield pair
    elif all(signed) or any(side.op == "matrix" for side in pair.term.args):
        for signs in ((-1, 1), (1, -1)):
            sides = tuple(_ends(side, signs) for side in pair.term.args)
            yield replace(pair, term=Term("row", sides), custom=pair.custom or _ENDS)


def _rewritten(values: Values, link: Link) -> Customary | None:
    """Shorthands that the usual rules can judge once they are written out."""
    left, right = (with_moments(values, side) for side in (link.left, link.right))
    if (left, right) == (link.left, link.right):
        return None
    written_out = link.between(left, right)
    facts = link.facts.granting(customary_definitions(link.facts.sure, (left, right)))
    return Customary("the customary definition", [replace(written_out, facts=facts, sides=())], [], True)


def posterior_in(statement: Statement, facts: Facts, reader_for: ReaderFor) -> Link | None:
    """`θ | y ∼ Beta(a, b)` as a link between the parameters that it should have and those that it has."""
    with suppress(Unread):
        if (stated := distributed(statement, reader_for)) and stated.given:
            subject, *parameters = stated.law.args
            left, right = b.call(POSTERIOR, subject), b.matrix([[parameter] for parameter in parameters])
            return Link(left, "=", right, facts, stance_of(statement), words=statement.before)
    return None
