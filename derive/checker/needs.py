"""What is left to show of an undecided link, once all that its sides share is stripped."""

from __future__ import annotations

from derive.checker.chains import Checked
from derive.checker.naming import spellings_in
from derive.checker.spelling import Manuscript
from derive.policy import rules
from derive.policy.verdicts import Verdict
from derive.reading.definitions import is_closed
from derive.reading.differences import OPTIMA, Difference, descent, holds_an_order, is_any_constant, summands
from derive.reading.links import IDENTITY
from derive.reading.written.opaque import is_part
from derive.terms import build as b
from derive.terms.printer import latex, plain
from derive.terms.probability import MOMENTS, operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, subterms, written_size

# What is left is worth saying if it is at most this share of the link.
MAX_SHARE = 0.7
_ARITHMETIC = ("add", "neg", "mul", "div")


def needs(checked: Checked, manuscript: Manuscript) -> str | None:
    judgement, whole = checked.judgement, checked.link
    is_open = judgement.verdict is Verdict.UNKNOWN and judgement.rule not in (*rules.CAVEATS, *rules.BARS)
    link = whole.with_parts_named if is_open and whole.sign in "=<≤>≥" else None
    if link is None or holds_an_order(link.both) or any(map(is_any_constant, subterms(link.both))):
        return None
    rest = None
    for difference in descent(link):
        if _asks_too_much(difference):
            break
        rest = difference if _can_be_printed(difference.both) else rest
    if rest is None or written_size(rest.both) > MAX_SHARE * written_size(link.both):
        return None
    left, right = _with_identity(rest.left, rest.right), _with_identity(rest.right, rest.left)
    typed = whole.sides[0].reader.typed
    spellings = {} if typed else spellings_in([side.node for side in whole.sides], manuscript.written)
    return (plain if typed else latex)(b.compare(left, rest.sign, right), spellings)


def _asks_too_much(difference: Difference) -> bool:
    """`E[X + Y] = E[X]` would hold if `Y = 0`, and `A v = λ v` if `A = λ`, but that is seldom why."""
    sides, around = difference.both.args, difference.around
    operators = filter(None, map(operator_of, around))
    if is_closed(difference.both) or any(found.kind not in MOMENTS for found in operators):
        return True
    if all(term.op in ("add", "neg") for term in around):
        return False
    vanishes = any(side in (b.ZERO, b.ONE, *summands(other)) for side, other in (sides, sides[::-1]))
    inside = any(term.op not in _ARITHMETIC for term in around)
    return (vanishes and inside) or all(side.op in ("sym", "num") for side in sides)


def _can_be_printed(term: Term) -> bool:
    """A term keeps neither the range of an optimum nor what could not be read."""
    return not any(is_part(part) or part.op in OPTIMA or "@" in part.name[1:] for part in subterms(term))


def _with_identity(side: Term, other: Term) -> Term:
    """Matrices that drop out of a product come to `I`."""
    capitals = all(symbol.name.is_capital for symbol in free_symbols(other))
    matrices = other.op == "mul" and capitals and contains(other, "transpose", "pow")
    return IDENTITY if side is b.ONE and matrices else side
