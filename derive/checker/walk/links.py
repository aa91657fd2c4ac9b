"""Puts two sides, their sign and all that the walk remembers into a link that can be examined."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

from derive.checker.walk.cases import Case
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side
from derive.engines.decide import holds_numerically
from derive.notation.syntax import Arrow, Sign
from derive.policy.judge import Judgement, spare_work
from derive.reading.definitions import define, is_closed, meanings
from derive.reading.readings import Link, Reading, has_open_base, readings
from derive.reading.resolve import implied_definitions
from derive.reading.scope import OPEN
from derive.reading.shorthands import tentative_definitions
from derive.source import Edit, Span
from derive.terms import build as b
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, rewrite, subterms

_BASE_OF_UNIT = {
    **dict.fromkeys(("bit", "bits", "比特", "비트", "shannons", "sh"), b.TWO),
    **dict.fromkeys(("nat", "nats", "奈特"), b.E),
    **dict.fromkeys(("hartley", "hartleys", "dit", "dits", "ban", "bans"), b.num(10)),
}
_BASES = (b.E, b.TWO, b.num(10))


@dataclass
class Checked:
    """A link with its verdict, not yet put into words."""

    mark: Sign | Arrow
    extent: Span
    judgement: Judgement
    sides: tuple[Side, Side] | None = None
    link: Link | None = None
    token: Span | None = None
    edit: Edit | None = None


def link_of(memory: Memory, left: Side, sign: str, right: Side, case: Case, base: Term | None) -> Link:
    assert left.term
    assert right.term

    def reread(flips: frozenset[str]) -> tuple[Term, Term] | None:
        first, second = left.reread(flips), right.reread(flips)
        return with_antiderivatives(first, second) if first and second else None

    terms = with_antiderivatives(left.term, right.term)
    scope = memory.scope
    if contains(Term("row", terms), "diff"):
        for implied in implied_definitions(scope, terms):
            scope = memory.scope = define(scope, replace(implied, implied=True))
    for tentative in tentative_definitions(scope, terms, memory.loss):
        scope = define(scope, tentative)
    doubts = {doubt: ok and right.reader.doubts.get(doubt, True) for doubt, ok in left.reader.doubts.items()}
    return Link(
        terms[0],
        sign,
        terms[1],
        case.applied(scope),
        right.reader.doubts | doubts,
        reread,
        case.values,
        base,
        memory.rounded,
        memory.equations,
        line=memory.line(right.node.span),
    )


def with_antiderivatives(left: Term, right: Term) -> tuple[Term, Term]:
    """An integral with no limits is indefinite if its variable stays free, and else over everything."""
    open_ones = [part for part in subterms(left, right) if part.op == "integral" and part.args[2] is OPEN]
    if not open_ones:
        return left, right
    free = free_names(left) | free_names(right)

    def rule(part: Term) -> Term:
        indefinite = part.op == "integral" and part.args[2] is OPEN and part.args[1].name in free
        indefinite = indefinite and not operators(part)
        return b.antiderivative(*part.args[:2]) if indefinite else part

    return rewrite(left, rule), rewrite(right, rule)


def varying_in(head: Term | None, right: Term) -> tuple[Term, ...]:
    """Under ∝, what stands before the bar of `p(θ|x)`, or else every symbol that the right side kept."""
    if head is None or not (head.op == "call" or head.op.startswith("probability.")):
        return free_symbols(right)
    slots = head.name[head.name.rfind("(") :].replace(";", "|").split("|")[0].count("#")
    skipped = head.name[: head.name.rfind("(")].count("#")
    return free_symbols(*head.args[skipped : skipped + slots]) or free_symbols(right)


def base_of_chain(memory: Memory, sides: list[Side | None], case: Case) -> tuple[Term | None, bool]:
    """The one base of every plain `log` in a chain of hand arithmetic, and whether the text states it."""
    terms = [side.term for side in sides if side and side.term]
    pairs = [
        (left, right)
        for left, right in itertools.pairwise(sides)
        if left and right and left.term and right.term and is_closed(right.term)
    ]
    if contains(Term("row", tuple(terms)), "diff", "prime", "integral"):
        return None, False
    if not pairs or not (has_open_base(*terms) or _uses_open_base(memory, terms)):
        return None, False
    if any(
        part.op == "div" and part.args[1] is b.log(b.TWO, OPEN, implied=True) for part in subterms(*terms)
    ):
        return b.E, False
    units = [
        _BASE_OF_UNIT[side.unit.lower()] for side in sides if side and side.unit.lower() in _BASE_OF_UNIT
    ]
    if len(set(units)) == 1:
        return units[0], True
    if memory.stated_base and not any(contains(term, "exp") for term in terms):
        return memory.stated_base, True
    scores = {base: sum(_holds(link_of(memory, a, "=", c, case, base)) for a, c in pairs) for base in _BASES}
    best = [base for base in _BASES if scores[base] == max(scores.values())]
    settled = memory.scope.log_base
    if len(best) == 1:
        memory.scope = replace(memory.scope, log_base=settled or best[0])
    return (settled if settled in best else best[0]), False


def _uses_open_base(memory: Memory, terms: list[Term]) -> bool:
    heads = (part for term in terms for part in subterms(term) if part.op in ("sym", "call"))
    return any(has_open_base(found.body) for head in heads for found in meanings(memory.scope, head)[:1])


def _holds(link: Link) -> bool:
    with spare_work():
        reading = next(readings(link))
        return isinstance(reading, Reading) and holds_numerically(reading.claim)
    return False


def with_base(term: Term, base: Term | None) -> Term:
    if base is None:
        return term
    return rewrite(
        term, lambda t: t.with_args((t.args[0], base)) if t.op == "log" and t.args[1] is OPEN else t
    )
